//! Jobs that ran somewhere, read from the files that they left.

mod applications;
mod boards;
mod clock;
mod codec;
mod container_log;
mod files;
mod format;
mod input;
mod jhist;
mod placement;
pub(crate) mod record;
mod source;
mod spark;
mod stays;
mod swim;
mod warnings;

use frugal_scheduler::{Millis, Role, Submission};
use serde::Serialize;

pub use self::boards::Board;
pub(crate) use self::boards::usable_capacity;
pub use self::input::{Archive, Input};
pub use self::jhist::read_served;
pub use self::placement::Queues;
pub use self::record::Record;
pub use self::warnings::Warnings;
use crate::Scenario;

/// Jobs on a cluster. As JSON, it is what the replay harness runs.
#[derive(Serialize)]
pub struct Replay {
    /// The nodes.
    pub nodes: Vec<Board>,
    /// The jobs, in the order of submission and from time 0.
    pub jobs: Vec<TracedJob>,
}

/// One job of a trace.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TracedJob {
    /// Whose it is, and what it is called.
    pub job: Submission,
    /// When it was submitted.
    pub submitted_ms: Millis,
    /// The size of its master.
    pub master_mb: i64,
    /// What its master did before its first call, at speed 1, if that is known.
    pub master_work_ms: Option<Millis>,
    /// The least that its master runs after that.
    pub runs_ms: Millis,
    /// Its maps and then its reducers, or its other containers.
    pub tasks: Vec<Tasks>,
    /// What really happened to it.
    #[serde(skip)]
    pub record: Record,
}

/// Containers of one role and size.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tasks {
    /// What they are for.
    pub role: Role,
    /// The memory of each.
    pub memory_mb: i64,
    /// The vcores of each.
    pub vcores: i64,
    /// How long after the master's first call they are asked for.
    pub delay_ms: Millis,
    /// The part of a reducer's work that need not wait for the last map.
    pub early_part: f64,
    /// The time of each on a free core of speed 1.
    pub work_ms: Vec<Millis>,
    /// How much later than `delay_ms` each is asked for, in order, if not all together.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arrivals_ms: Vec<Millis>,
    /// The position of the node that has each one's data, if that is known.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub homes: Vec<usize>,
    /// The part that it adds to a task's work to run on another node than that.
    pub remote_part: f64,
}

impl Tasks {
    /// Containers of one vcore that are asked for at once, on any node.
    pub fn new(role: Role, memory_mb: i64, work_ms: Vec<Millis>) -> Self {
        Self {
            role,
            memory_mb,
            vcores: 1,
            delay_ms: Millis(0),
            early_part: 0.0,
            work_ms,
            arrivals_ms: Vec::new(),
            homes: Vec::new(),
            remote_part: 0.0,
        }
    }
}

impl TracedJob {
    fn containers(&self) -> usize {
        self.tasks.iter().map(|it| it.work_ms.len()).sum()
    }

    fn work_ms(&self) -> Millis {
        self.tasks.iter().flat_map(|it| &it.work_ms).fold(Millis(0), |sum, &it| sum + it)
    }
}

fn split_tags(list: Option<&str>) -> Vec<String> {
    let tags = list.unwrap_or_default().split(',').map(str::trim);
    tags.filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

impl Replay {
    /// Moves the jobs' times to start at 0.
    pub fn new(nodes: Vec<Board>, mut jobs: Vec<TracedJob>) -> Self {
        let first = jobs.iter().map(|job| job.submitted_ms).min().unwrap_or_default();
        jobs.iter_mut().for_each(|job| job.submitted_ms = job.submitted_ms - first);
        Self { nodes, jobs }
    }

    /// Gives each job a deadline of so many times what it takes with the nodes to itself.
    pub fn set_deadlines(&mut self, times: f64) -> Result<(), String> {
        for traced in &mut self.jobs {
            traced.job.tags.retain(|tag| !tag.to_lowercase().contains("frugal.deadline"));
            let mut alone = Self::new(self.nodes.clone(), vec![traced.clone()]);
            alone.jobs[0].job.queue = "default".into();
            let report = crate::run_unaudited(&Scenario::of_replay(&alone, None, Vec::new())?);
            let cannot = || format!("job {:?} does not finish even alone", traced.job.id);
            let seconds = report.summary.ok_or_else(cannot)?.makespan;
            traced.job.tags.push(format!("frugal.deadline={:.0}ms", 1000.0 * times * seconds));
        }
        Ok(())
    }

    /// Stretches the gaps between jobs so that their work is this part of the usable CPU.
    pub fn set_load(&mut self, load: f64) {
        let tasks = || self.jobs.iter().flat_map(|job| &job.tasks);
        let work_ms: f64 = self.jobs.iter().map(|job| job.work_ms().as_f64()).sum();
        let nodes = self.nodes.iter().map(|it| (it.speed, it.cores, it.memory_mb));
        let span_ms =
            work_ms / (load * usable_capacity(nodes, tasks().map(|it| it.memory_mb).min()));
        let last_ms = self.jobs.last().map_or(1, |job| job.submitted_ms.0.max(1)) as f64;
        for job in &mut self.jobs {
            job.submitted_ms = Millis((job.submitted_ms.0 as f64 / last_ms * span_ms) as u64);
        }
    }
}
