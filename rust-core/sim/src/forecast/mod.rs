//! What Frugal would change for a cluster that runs the Capacity or Fair Scheduler.
//!
//! `history` turns the cluster's records into a scenario: `course` finds when each job was busy,
//! `speeds` what that says of the nodes, and so what work the jobs had. The scenario is played under
//! a model of the stock scheduler and under the engine. How near the first comes to the record sets
//! the least gain that `figures` will claim for the second.

mod course;
mod crowd;
mod figures;
mod history;
mod memory;
mod speeds;

use std::collections::BTreeMap;
use std::{panic, thread};

use frugal_scheduler::Millis;
use frugal_scheduler::config::{Facts, Format, Policy};
use serde::Serialize;

pub use self::figures::{Application, Comparison, Spread, Timing};
use self::history::{History, Played};
pub use self::memory::{Memory, MemoryUse};
use crate::scenario::hardware;
use crate::stock::Terms;
use crate::trace::{Archive, Warnings};
use crate::{JobReport, JobState, Report, Scenario};

/// The share for ApplicationMasters of a stock scheduler that has been tuned.
const TUNED_MASTER_SHARE: f64 = 0.5;

/// A cluster's history, as it was and as it might have been.
#[derive(Clone, Debug, Serialize)]
pub struct Forecast {
    /// The stock scheduler that the cluster ran.
    pub scheduler: Format,
    /// The first submission of a job that is compared, in milliseconds since 1970.
    pub from_ms: Millis,
    /// The last end of one.
    pub until_ms: Millis,
    /// All the jobs that are compared.
    pub all: Comparison,
    /// Those of each queue.
    pub queues: BTreeMap<String, Comparison>,
    /// Those of each user.
    pub users: BTreeMap<String, Comparison>,
    /// What each step gives.
    pub layers: Layers,
    /// The memory that they wasted.
    pub memory: Memory,
    /// How many of them have no record of their tasks, and so keep their running times.
    pub jobs_without_tasks: usize,
    /// How many more applications are played only as load.
    pub background_jobs: usize,
    /// The jobs that end under the model of the stock scheduler and not under Frugal, with why.
    pub unfinished: BTreeMap<String, String>,
    /// The nodes, as they are played.
    pub nodes: Vec<InferredNode>,
    /// The jobs that are compared, in the order of their submission.
    pub applications: Vec<Application>,
}

/// Each is none if a job that is compared did not finish there.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Layers {
    /// The model of the stock scheduler, with half of each queue for ApplicationMasters, fair
    /// ordering, no default user limit and no limit on a heartbeat's containers.
    pub tuned_stock: Option<Layer>,
    /// Frugal's scheduler, which starts with nothing learned.
    pub scheduler: Option<Layer>,
    /// The same with a node agent that reports the speeds and cores that were inferred.
    pub scheduler_and_agent: Option<Layer>,
}

/// One more simulation of all the jobs.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Layer {
    /// Their mean completion time.
    pub mean_s: f64,
    /// As in [`Comparison::gain`].
    pub gain: Option<f64>,
}

/// A node, and what its tasks' times say of it.
#[derive(Clone, Debug, Serialize)]
pub struct InferredNode {
    /// Its id.
    pub name: String,
    /// The memory that it offers.
    pub memory_mb: i64,
    /// The vcores that it offers.
    pub vcores: i64,
    /// How many tasks it runs before they slow each other.
    pub cores: f64,
    /// The rate of a task that has a core to itself, against the middle node's.
    pub speed: f64,
    /// How many of its tasks that rests on.
    pub tasks: usize,
}

impl Forecast {
    /// For the jobs that were submitted in the last `span` of the records, under these settings.
    pub fn of(
        archive: Archive,
        span: Millis,
        facts: &Facts,
        warnings: &mut Warnings,
    ) -> Result<Self, String> {
        let History { scenario, nodes, jobs } = History::of(archive, span, facts, warnings)?;
        let [stock, tuned, frugal, with_agent] = play(&scenario, facts)?;

        let (mut compared, mut unfinished) = (Vec::new(), BTreeMap::new());
        for (at, Played { traced, .. }) in jobs.iter().enumerate().filter(|it| it.1.is_compared) {
            let why =
                |it: &JobReport| it.reason.clone().unwrap_or_else(|| format!("it is {}", it.state));
            match [&stock, &frugal].map(|it| it.jobs[at].state == JobState::Finished) {
                [true, true] => compared.push(at),
                [true, false] => {
                    _ = unfinished.insert(traced.job.id.clone(), why(&frugal.jobs[at]))
                }
                [false, _] => warnings.add(format!(
                    "{} is left out, as it does not end under the model of {}: {}",
                    traced.job.id,
                    scenario.config.format,
                    why(&stock.jobs[at])
                )),
            }
        }
        let applications = Vec::from_iter(compared.iter().filter_map(|&at| {
            let job = &scenario.jobs[at];
            Some(Application {
                id: job.name.own.clone(),
                name: job.title.clone(),
                user: job.user.clone(),
                queue: job.queue.clone(),
                recorded: jobs[at].recorded()?,
                stock_model: jobs[at].simulated(&stock.jobs[at])?,
                frugal: jobs[at].simulated(&frugal.jobs[at])?,
            })
        }));
        if applications.is_empty() {
            let why = unfinished
                .first_key_value()
                .map(|(id, why)| format!(". Under Frugal, {id}: {why}"));
            return Err(format!("no job ends in both simulations{}", why.unwrap_or_default()));
        }
        let all = Comparison::of(&Vec::from_iter(&applications));
        let layer = |report: &Report| {
            let times =
                compared.iter().map(|&at| Some(jobs[at].simulated(&report.jobs[at])?.completion_s));
            let mean_s = times.sum::<Option<f64>>()? / compared.len() as f64;
            Some(Layer { mean_s, gain: all.gain_of(mean_s) })
        };

        let (mut memory, early) = (Memory::default(), memory::early_reducers(&frugal));
        for &at in &compared {
            memory.add(&scenario.jobs[at], &jobs[at].traced.record);
            memory.frugal_early_reducers_gb_hours +=
                early.get(&*jobs[at].traced.job.id).unwrap_or(&0.0);
        }
        let ends = compared.iter().filter_map(|&at| jobs[at].traced.record.ended);
        Ok(Self {
            scheduler: scenario.config.format,
            from_ms: jobs[compared[0]].traced.submitted_ms,
            until_ms: ends.max().unwrap_or_default(),
            all,
            queues: by(&applications, |it| &it.queue),
            users: by(&applications, |it| &it.user),
            layers: Layers {
                tuned_stock: layer(&tuned),
                scheduler: layer(&frugal),
                scheduler_and_agent: layer(&with_agent),
            },
            memory,
            jobs_without_tasks: compared.iter().filter(|&&at| !jobs[at].has_tasks).count(),
            background_jobs: jobs.iter().filter(|it| !it.is_compared).count(),
            unfinished,
            nodes,
            applications,
        })
    }
}

/// Under the stock scheduler as it is and tuned, and under Frugal without the agent and with it.
fn play(frugal: &Scenario, facts: &Facts) -> Result<[Report; 4], String> {
    let stock =
        Scenario { stock: Some(Terms::read(facts, frugal.config.format)), ..frugal.clone() };
    let mut tuned = Scenario { stock: Some(Terms::UNLIMITED), ..frugal.clone() };
    for queue in tuned.config.queues.iter_mut().filter(|it| it.is_leaf) {
        queue.master_share.share = queue.master_share.share.max(TUNED_MASTER_SHARE);
        queue.user_limit_factor = queue.user_limit_factor.filter(|&it| it != 1.0);
        queue.policy = Some(Policy::Fair);
    }
    let mut with_agent = frugal.clone();
    for node in &mut with_agent.nodes {
        node.hardware = Some(hardware(node.cores, node.speed));
    }
    let reports = thread::scope(|scope| {
        let runs = [&stock, &tuned, frugal, &with_agent]
            .map(|it| scope.spawn(|| crate::run_unaudited(it)));
        runs.map(|it| it.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    });
    match reports.iter().find_map(|it| it.violations.first()) {
        Some(violation) => Err(format!("a simulation broke an invariant: {violation}")),
        None => Ok(reports),
    }
}

fn by(all: &[Application], key: fn(&Application) -> &String) -> BTreeMap<String, Comparison> {
    let mut groups = BTreeMap::<&String, Vec<&Application>>::new();
    all.iter().for_each(|it| groups.entry(key(it)).or_default().push(it));
    groups.into_iter().map(|(name, jobs)| (name.clone(), Comparison::of(&jobs))).collect()
}

impl Played {
    fn recorded(&self) -> Option<Timing> {
        let record = &self.traced.record;
        Some(timing(self.traced.submitted_ms, record.launched, record.ended?))
    }

    fn simulated(&self, job: &JobReport) -> Option<Timing> {
        let freed = job.ended_ms.filter(|_| job.state == JobState::Finished)?;
        Some(timing(job.submitted_ms?, job.started_ms, freed - self.linger))
    }
}

fn timing(submitted: Millis, launched: Option<Millis>, ended: Millis) -> Timing {
    let seconds = |at: Millis| (at - submitted).as_f64() / 1000.0;
    Timing { completion_s: seconds(ended), wait_s: launched.map(seconds) }
}
