//! Joins machines, masters and the ResourceManager, and moves the clock from step to step.

mod jobs;
mod nodes;

use std::collections::BTreeMap;
use std::mem;

use frugal_scheduler::Millis;

use self::jobs::Run;
use crate::check;
use crate::expect::Judge;
use crate::machine::Machine;
use crate::manager::Manager;
use crate::records::Serial;
use crate::report::{JobReport, Report, Verdict};
use crate::scenario::{Happening, Scenario};

/// With nothing working and nothing to come for this long, the jobs that are left are stuck.
const STUCK_AFTER: Millis = Millis(15 * 60_000);

/// Something due at a moment. A timer that names a machine's life or a master's container is
/// void once that is over.
#[derive(Clone, Copy)]
enum Step {
    Happen(Happening),
    NodeHeartbeat { node: usize, life: u32 },
    NodeExpiry { node: usize, life: u32 },
    TaskExit { node: usize },
    MasterHeartbeat { job: usize, container: Serial },
    MasterExit { job: usize, container: Serial },
    Judge { expectation: usize },
    WakeEngine,
}

struct Cluster<'a> {
    scenario: &'a Scenario,
    manager: Manager<'a>,
    machines: Vec<Machine>,
    runs: Vec<Run<'a>>,
    jobs: Vec<JobReport>,
    jobs_left: usize,
    /// Steps by their time, then in the order in which they were planned.
    agenda: BTreeMap<(Millis, u64), Step>,
    planned: u64,
    /// The times of the scenario's own steps, in order.
    scripted: Vec<Millis>,
    /// The last moment at which anything but a heartbeat is known to be due.
    active_until: Millis,
    verdicts: Vec<Verdict>,
}

/// Plays a scenario until its jobs are over or stuck, it says to stop, or an invariant breaks.
pub fn run(scenario: &Scenario) -> Report {
    play(scenario, true)
}

/// The same run, for long workloads. Grants are still checked, but the books are not compared
/// after every step, which takes most of the time.
pub fn run_unaudited(scenario: &Scenario) -> Report {
    play(scenario, false)
}

fn play(scenario: &Scenario, audits: bool) -> Report {
    let mut cluster = Cluster::new(scenario);
    cluster.step_to_end(audits);
    for (at, expectation) in scenario.expectations.iter().enumerate() {
        if expectation.at.is_none() {
            cluster.judge(at);
        }
    }
    Report::new(scenario, cluster.manager, cluster.jobs, cluster.verdicts)
}

impl<'a> Cluster<'a> {
    fn new(scenario: &'a Scenario) -> Self {
        let mut cluster = Self {
            scenario,
            manager: Manager::new(scenario),
            machines: scenario.nodes.iter().map(Machine::new).collect(),
            runs: scenario.jobs.iter().map(|_| Run::default()).collect(),
            jobs: scenario.jobs.iter().map(JobReport::new).collect(),
            jobs_left: scenario.jobs.len(),
            agenda: BTreeMap::new(),
            planned: 0,
            scripted: Vec::new(),
            active_until: Millis(0),
            verdicts: scenario.expectations.iter().map(Verdict::new).collect(),
        };
        for &(at, happening) in &scenario.script {
            cluster.plan(at, Step::Happen(happening));
        }
        for (expectation, it) in scenario.expectations.iter().enumerate() {
            if let Some(at) = it.at {
                cluster.plan(at, Step::Judge { expectation });
            }
        }
        cluster.scripted = cluster.agenda.keys().map(|&(at, _)| at).collect();
        cluster
    }

    fn step_to_end(&mut self, audits: bool) {
        let last_judged = self.scenario.expectations.iter().filter_map(|it| it.at).max();
        while let Some((at, step)) = self.next_step() {
            let is_over = self.jobs_left == 0 && Some(at) > last_judged;
            if is_over || at > self.active_until + STUCK_AFTER {
                return;
            }
            self.manager.now = at;
            match step {
                Step::Happen(Happening::Stop) => return,
                Step::Happen(Happening::Restart) => self.manager.restart(),
                Step::Happen(Happening::Node(node, what)) => self.happen_to_node(node, what),
                Step::Happen(Happening::Job(job, what)) => self.happen_to_job(job, what),
                Step::NodeHeartbeat { node, life } => self.node_heartbeat(node, life),
                Step::NodeExpiry { node, life } => self.expire(node, life),
                Step::TaskExit { node } => self.collect_exits(node),
                Step::MasterHeartbeat { job, container } => self.master_heartbeat(job, container),
                Step::MasterExit { job, container } => self.master_exit(job, container),
                Step::Judge { expectation } => self.judge(expectation),
                Step::WakeEngine => {}
            }
            self.manager.schedule();
            while self.carry_out_recalls() {
                self.manager.schedule();
            }
            for container in mem::take(&mut self.manager.new_masters) {
                self.launch_master(container);
            }
            let manager = &mut self.manager;
            if audits {
                let checked = check::step(self.scenario, &manager.records, at, &manager.engine);
                manager.violations.extend(checked.err());
            }
            // After the first, the books differ anyway.
            manager.violations.truncate(1);
            if !manager.violations.is_empty() {
                return;
            }
        }
    }

    fn next_step(&mut self) -> Option<(Millis, Step)> {
        let due = self.agenda.first_key_value().map(|(&(at, _), _)| at);
        match self.manager.engine.next_wake() {
            Some(wake) if due.is_none_or(|due| wake < due) => Some((wake, Step::WakeEngine)),
            _ => self.agenda.pop_first().map(|((at, _), step)| (at, step)),
        }
    }

    fn plan(&mut self, at: Millis, step: Step) {
        if !matches!(step, Step::NodeHeartbeat { .. } | Step::MasterHeartbeat { .. }) {
            self.active_until = self.active_until.max(at);
        }
        self.planned += 1;
        self.agenda.insert((at, self.planned), step);
    }

    fn judge(&mut self, expectation: usize) {
        let judge = Judge { manager: &self.manager, jobs: &self.jobs };
        let claim = &self.scenario.expectations[expectation].claim;
        self.verdicts[expectation].failure = judge.weigh(claim).err();
    }

    fn now(&self) -> Millis {
        self.manager.now
    }
}
