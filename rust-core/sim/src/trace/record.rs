//! What really happened to a job, as far as its logs tell. Moments are dates.

use std::collections::BTreeMap;
use std::sync::Arc;

use frugal_scheduler::Millis;

/// A job's course on the cluster that it ran on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// When its ApplicationMaster's container was launched.
    pub(crate) launched: Option<Millis>,
    /// When its ApplicationMaster had started up.
    pub(crate) registered: Option<Millis>,
    pub(crate) ended: Option<Millis>,
    pub(crate) master_host: Option<Host>,
    /// What the ResourceManager charged it for, in MB-seconds.
    pub(crate) memory_seconds: Option<u64>,
    pub(crate) attempts: Vec<Attempt>,
    pub(crate) framework: Framework,
}

impl Record {
    /// When its last map ended.
    pub(crate) fn maps_end(&self) -> Millis {
        let maps = self.attempts.iter().filter(|it| it.part == Part::Map);
        maps.map(|it| it.until).max().unwrap_or_default()
    }
}

/// A host's name, in lower case.
pub(crate) type Host = Arc<str>;

/// One attempt of a MapReduce or Spark task.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Attempt {
    pub part: Part,
    pub host: Host,
    pub from: Millis,
    pub until: Millis,
    /// The most memory that a MapReduce task was seen to use.
    pub peak_mb: Option<u32>,
}

/// What an attempt did for its job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Part {
    Map,
    /// With the end of its shuffle.
    Reducer(Millis),
    /// A task of this Spark stage.
    Stage(u32),
    /// It failed or was killed.
    Nothing,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Framework {
    /// No log of its own was read.
    #[default]
    Unknown,
    MapReduce {
        /// The share of the maps that ends before any reducer is asked for, if the job set it.
        slow_start: Option<f64>,
    },
    Spark(Box<Spark>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spark {
    pub allocation: Allocation,
    /// Whether its driver ran in its ApplicationMaster's container.
    pub is_in_cluster: bool,
    /// When its driver stopped waiting for executors, at the latest.
    pub waits_until: Millis,
    /// When each stage was submitted.
    pub stages: BTreeMap<u32, Millis>,
    /// In the order in which they were added.
    pub executors: Vec<Executor>,
}

/// How many executors a Spark driver asks for, and what it does with them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Allocation {
    pub least: usize,
    pub initial: usize,
    pub most: usize,
    /// How many must have started before the first stage does.
    pub quorum: usize,
    /// How long one that is not needed is kept.
    pub idle_limit: Millis,
    pub cores_per_task: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Executor {
    pub host: Option<Host>,
    pub memory_mb: i64,
    pub added: Millis,
    pub removed: Millis,
    /// The most that its processes were seen to use.
    pub peak_mb: Option<u32>,
}

/// The hosts that one log names, each held once.
#[derive(Default)]
pub(super) struct Hosts(BTreeMap<String, Host>);

impl Hosts {
    pub fn get(&mut self, name: String) -> Host {
        self.0.entry(name).or_insert_with_key(|name| host(name)).clone()
    }
}

/// The host of an address that may have a port.
pub(crate) fn host(address: &str) -> Host {
    let name = address.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    name.map_or(address, |(name, _)| name).trim().to_lowercase().into()
}

/// A count of bytes in MB, unless it is 0 for "not measured".
pub(super) fn measured_mb(bytes: i64) -> Option<u32> {
    u32::try_from(bytes >> 20).ok().filter(|&it| it > 0)
}
