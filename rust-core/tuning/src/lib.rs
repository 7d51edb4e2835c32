//! Chooses a MapReduce job's settings from the hardware, the input and the cluster's present state.
//!
//! [`tune`] is a pure function. Each module is a rule or two, and writes to one `Draft`, which
//! refuses to change what the job set itself or what is `final`. A rule that a job's code
//! could notice asks `safety` first, which knows only the `classes` that are Hadoop's own.
//!
//! | Module | Chooses |
//! |---|---|
//! | `sizes` | Containers and heaps that fit the nodes |
//! | `splits` | Few splits, cut for their nodes where those are idle and known |
//! | `prefetch` | Whether maps fetch remote blocks ahead, and into how much memory |
//! | `buffers` | The sort buffer, and what a reducer keeps in memory |
//! | `jvm` | The collector, the compiler and the class archive |
//! | `pace` | Slow start, the master's heartbeat and compression |
//! | `tags` | What the scheduler is told, and whether the maps may borrow |
//!
//! ```
//! use frugal_tuning::{Cluster, Job, Node, tune};
//!
//! let nodes = vec![Node::of_size("pi-1", 768, 4), Node::of_size("pi-2", 768, 4)];
//! let cluster = Cluster { nodes, minimum_mb: 256, ..Cluster::default() };
//! let advice = tune(&Job { reducers: 1, ..Job::default() }, &cluster, None)?;
//! assert_eq!(advice.value("mapreduce.map.memory.mb").as_deref(), Some("768"));
//! # Ok::<(), frugal_tuning::Unsound>(())
//! ```

#![forbid(unsafe_code)]

mod buffers;
mod classes;
mod cluster;
mod container;
mod cost;
mod draft;
mod job;
mod jvm;
mod measures;
mod pace;
mod prefetch;
mod safety;
mod sizes;
mod splits;
mod store;
mod tags;

use frugal_scheduler::Outline;
use thiserror::Error;

pub use self::cluster::{Cluster, Node};
pub use self::container::{Request, requests};
use self::cost::Cost;
use self::draft::Draft;
pub use self::draft::{Advice, Change, Tuning};
pub use self::job::{Job, Split};
pub use self::measures::{Measured, Measures, Outcome};
pub use self::store::Stored;

const MB: f64 = (1 << 20) as f64;

/// Why a post or a stored file cannot be used.
#[derive(Debug, Error)]
pub enum Unsound {
    /// It is not JSON of the right shape.
    #[error("{0}")]
    Shape(#[from] serde_json::Error),
    /// A tuning that does not exist is turned off.
    #[error(
        "{} has {name:?}, which is neither all nor one of {}",
        draft::DISABLE,
        Tuning::NAMES.map(|(name, _)| name).join(", ")
    )]
    Name {
        /// As it was written.
        name: String,
    },
    /// A split ends past the largest file.
    #[error("a split has an impossible start or length")]
    Split,
    /// Another release wrote it.
    #[error("its format is version {0}, and this release reads version {v}", v = store::VERSION)]
    Version(u32),
}

/// What to change in a job, given what its `last` run measured.
pub fn tune(job: &Job, cluster: &Cluster, last: Option<&Measured>) -> Result<Advice, Unsound> {
    job.check()?;
    let mut draft = Draft::new(job)?;
    if safety::may_run_in_master(&draft) {
        let note = "The job stays as it is, since it may run in uber mode.";
        return Ok(Advice { notes: vec![note.into()], ..Advice::default() });
    }
    let cost = Cost::of(&draft, last.filter(|_| draft.uses(Tuning::History)));
    let cluster = cluster.for_job(&draft);

    sizes::choose(&mut draft, &cluster);
    let maps = splits::choose(&mut draft, &cluster, &cost);
    prefetch::choose(&mut draft, &cluster);
    buffers::choose(&mut draft, &cost);
    jvm::choose(&mut draft, &cost);
    pace::choose(&mut draft, &cluster, &cost);

    let shuffle_mb = cost.shuffle_mb_each().filter(|_| draft.uses(Tuning::SlowStart));
    let outline = Outline { maps, shuffle_mb: shuffle_mb.map(|mb| mb.ceil() as u64) };
    let tags = tags::choose(&draft, &cluster, outline);
    Ok(draft.finish(tags))
}
