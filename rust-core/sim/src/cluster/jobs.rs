//! What happens to jobs.

use std::mem;

use frugal_scheduler::{Millis, Outcome};

use super::{Cluster, Step};
use crate::master::{Master, Order};
use crate::records::Serial;
use crate::report::JobState;
use crate::scenario::{Bound, JobHappening, Role};

/// A job's attempts so far.
#[derive(Default)]
pub(super) struct Run<'a> {
    /// The latest master. Between attempts it holds what the next one recovers.
    pub master: Option<Master<'a>>,
    /// Where that master runs, while it does.
    container: Option<Serial>,
    /// Whether that master has yet to do the work of its start-up.
    is_starting: bool,
    failed_attempts: u32,
}

impl Cluster<'_> {
    pub(super) fn happen_to_job(&mut self, job: usize, what: JobHappening) {
        let (now, scenario) = (self.now(), self.scenario);
        let is_active = self.manager.records.apps.contains_key(&job);
        let run = &mut self.runs[job];
        match what {
            JobHappening::Submit => self.submit(job),
            JobHappening::Kill if is_active => self.finish(job, JobState::Killed),
            JobHappening::KillMaster if run.container.is_some() => {
                run.failed_attempts += 1;
                if run.failed_attempts < scenario.jobs[job].attempts {
                    self.retry(job);
                } else {
                    self.finish(job, JobState::Failed);
                }
            }
            JobHappening::Kill | JobHappening::KillMaster => {}
            JobHappening::KillTask => self.kill_newest_task(job),
            JobHappening::Speculate => run.master.iter_mut().for_each(|it| it.speculate(now)),
            JobHappening::LoseMap => run.master.iter_mut().for_each(|it| it.lose_map(now)),
            JobHappening::Blacklist(place) => {
                let unborn = || Master::new(scenario, job, now, None);
                run.master.get_or_insert_with(unborn).shun(place);
            }
            JobHappening::Prioritise(priority) => self.manager.prioritise(job, priority),
        }
    }

    fn submit(&mut self, job: usize) {
        self.jobs[job].submitted_ms = Some(self.now());
        let rejection = self.scenario.jobs[job].rejection.clone();
        match rejection.map_or_else(|| self.manager.submit(job), Err) {
            Ok(()) => self.manager.start_attempt(job),
            Err(reason) => {
                self.jobs[job].state = JobState::Rejected;
                self.jobs[job].reason = Some(reason);
                self.jobs_left -= 1;
            }
        }
    }

    pub(super) fn launch_master(&mut self, container: Serial) {
        let record = &self.manager.records.history[container.0];
        let (now, job, node) = (self.now(), record.job, record.node);
        let spec = &self.scenario.jobs[job];
        self.runs[job].container = Some(container);
        self.runs[job].is_starting = spec.starts_on_cpu;
        self.jobs[job].started_ms.get_or_insert(now);
        if spec.starts_on_cpu {
            self.machines[node].launch(now, container, spec.start_up(1.0), None, Bound::Cpu);
            self.plan_exit(node);
        } else {
            self.register(job, container, now + spec.start_up(self.scenario.nodes[node].speed));
        }
    }

    fn register(&mut self, job: usize, container: Serial, at: Millis) {
        let run = &mut self.runs[job];
        let master = Master::new(self.scenario, job, at, run.master.take()).housed(container);
        self.active_until = self.active_until.max(master.last_timer());
        run.master = Some(master);
        self.plan(at, Step::MasterHeartbeat { job, container });
    }

    /// A process of this job has ended. Tells if its container stays.
    pub(super) fn outlasts_process(&mut self, job: usize, container: Serial) -> bool {
        let (now, run) = (self.now(), &mut self.runs[job]);
        if run.container == Some(container) && mem::take(&mut run.is_starting) {
            self.register(job, container, now);
            return true;
        }
        run.master.as_mut().is_some_and(|it| it.process_ended(now, container))
    }

    pub(super) fn master_exit(&mut self, job: usize, container: Serial) {
        if self.runs[job].container == Some(container) {
            self.manager.end(container, Outcome::Succeeded);
            self.finish(job, JobState::Finished);
        }
    }

    pub(super) fn master_heartbeat(&mut self, job: usize, container: Serial) {
        let now = self.now();
        let is_up = self.machines[self.manager.records.history[container.0].node].is_up;
        let run = &mut self.runs[job];
        let is_alive = is_up && run.container == Some(container);
        let Some(master) = run.master.as_mut().filter(|_| is_alive) else {
            return;
        };
        if master.has_failed() {
            return self.finish(job, JobState::Failed);
        }
        if master.has_succeeded(now) {
            return match self.scenario.jobs[job].tail {
                Millis(0) => self.master_exit(job, container),
                tail => self.plan(now + tail, Step::MasterExit { job, container }),
            };
        }
        let answer = self.manager.allocate(job, master.call(now));
        master.hear(now, &answer, &self.manager.records);
        self.carry_out_orders(job);
        let next = now + self.scenario.jobs[job].heartbeat;
        self.plan(next, Step::MasterHeartbeat { job, container });
    }

    pub(super) fn carry_out_orders(&mut self, job: usize) {
        let now = self.now();
        let master = self.runs[job].master.as_mut();
        for (container, order) in master.map(|it| mem::take(&mut it.orders)).unwrap_or_default() {
            let record = &mut self.manager.records.history[container.0];
            let node = record.node;
            match order {
                Order::Launch { asked, work, withheld } => {
                    (record.launched, record.asked) = (true, Some(asked));
                    let spec = &self.scenario.jobs[job];
                    let bound = spec.groups[spec.group_at(record.key.priority)].bound;
                    self.machines[node].launch(now, container, work, withheld, bound);
                }
                // Its master has yet to hear of that end.
                Order::Run(..) if record.ended.is_some() => {}
                Order::Run(work, bound) => {
                    self.machines[node].launch(now, container, work, None, bound)
                }
                Order::Wake => self.machines[node].wake(now, container),
                Order::Kill => self.kill(container),
            }
            self.plan_exit(node);
        }
    }

    /// Kills the containers that were recalled. Tells if there were any.
    pub(super) fn carry_out_recalls(&mut self) -> bool {
        let recalled = mem::take(&mut self.manager.recalled);
        for &container in &recalled {
            self.kill(container);
            let job = self.manager.records.history[container.0].job;
            if self.runs[job].container != Some(container) {
                continue;
            }
            // Preemption costs no attempt, but Hadoop never restarts a job that allows only one.
            match self.scenario.jobs[job].attempts {
                1 => self.finish(job, JobState::Failed),
                _ => self.retry(job),
            }
        }
        !recalled.is_empty()
    }

    /// Ends the attempt and starts another.
    pub(super) fn retry(&mut self, job: usize) {
        self.end_attempt(job);
        self.manager.start_attempt(job);
    }

    fn finish(&mut self, job: usize, state: JobState) {
        self.end_attempt(job);
        self.manager.remove_app(job, state == JobState::Finished);
        self.runs[job].master = None;
        self.jobs[job].state = state;
        self.jobs[job].ended_ms = Some(self.now());
        self.jobs_left -= 1;
    }

    fn end_attempt(&mut self, job: usize) {
        self.runs[job].container = None;
        self.manager.end_attempt(job);
        let own = self.manager.records.live_of(job);
        for container in Vec::from_iter(own.map(|(serial, _)| serial)) {
            self.kill(container);
        }
    }

    fn kill_newest_task(&mut self, job: usize) {
        let live = self.manager.records.live_of(job);
        let tasks = live.filter(|(_, it)| it.role != Role::Master);
        if let Some(container) = tasks.map(|(serial, _)| serial).max() {
            self.manager.interrupt(container);
            self.kill(container);
        }
    }

    fn kill(&mut self, container: Serial) {
        let node = self.manager.records.history[container.0].node;
        self.manager.end(container, Outcome::Interrupted);
        self.machines[node].kill(self.manager.now, container);
        self.plan_exit(node);
    }
}
