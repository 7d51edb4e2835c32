//! The operator's settings, as the engine uses them.

mod access;
mod cluster;
mod facts;
mod frugal;
mod notices;
mod queues;
mod settings;
mod shares;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Serialize;

pub use self::facts::{ConfigError, Effect, Facts, File, Notice, ResourceType, Setting};
pub use self::frugal::{FetchThreshold, Method};
use self::settings::Settings;
use crate::{Millis, QueueId, Resources};

/// Everything that the operator decides.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Config {
    /// The time between a node's heartbeats. Every timer in the engine is a multiple of it.
    pub heartbeat: Millis,
    /// The name of each resource type, in the order of [`Resources`].
    pub resource_types: Vec<String>,
    /// Whether vcores are a limit. Memory and every further type always are.
    pub counts_vcores: bool,
    /// The smallest container, and the step in which sizes and limits are rounded.
    pub minimum_allocation: Resources,
    /// The largest container.
    pub maximum_allocation: Resources,
    /// The queue tree. The root is first, and a parent comes before its children.
    pub queues: Vec<Queue>,
    /// The highest priority that an application may have.
    pub max_priority: i32,
    /// When reducers may start.
    pub fetch_threshold: FetchThreshold,
    /// The methods that are turned off.
    pub disabled: Vec<Method>,
    /// The classes that the operator gave to hosts, by host name in lower case.
    pub node_classes: BTreeMap<String, String>,
    /// The file for the record of what ran, if one is kept.
    pub container_log: Option<String>,
    /// How queues take back what is due to them, if the operator turned that on.
    pub preemption: Option<Preemption>,
}

/// What one queue is promised of one partition, and what it may never pass there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// Siblings share in proportion to this, beyond it too.
    pub guarantee: Resources,
    /// The whole partition for a queue without a ceiling.
    pub ceiling: Resources,
}

/// The cluster's terms of preemption.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Preemption {
    /// The time from a container's warning to its end.
    pub warning: Millis,
    /// The part of a partition, from 0 to 1, that must be in use before anything there is preempted.
    pub least_use: f64,
}

/// What a leaf queue may preempt for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Claim {
    /// It may while it has less than this part, from 0 to 1, of its share of the moment,
    pub share: f64,
    /// or less than this, as far as that is within the same share,
    pub size: Resources,
    /// once it has been so for this long.
    pub after: Millis,
}

/// One queue of the tree.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Queue {
    /// The full name, such as `root.default`.
    pub path: String,
    /// The queue above; none for the root.
    pub parent: Option<QueueId>,
    /// The share of the whole cluster that it is promised, from 0 to 1.
    pub guarantee: f64,
    /// The share of the whole cluster that it may never pass, from 0 to 1.
    pub ceiling: f64,
    /// One user's limit as a multiple of the guarantee; none for no such limit.
    pub user_limit_factor: Option<f64>,
    /// The share of the queue, from 0 to 1, below which more users do not push one user's limit.
    pub minimum_user_share: f64,
    /// What its application masters may take.
    pub master_share: MasterShare,
    /// The order in which the operator wants applications of one priority served, if any.
    pub policy: Option<Policy>,
    /// The most applications that it holds at once.
    pub max_applications: usize,
    /// Whether it refuses new applications.
    pub stopped: bool,
    /// The node labels that its applications may ask for; `*` stands for all.
    pub accessible_labels: Vec<String>,
    /// The label of a request that names none.
    pub default_label: Option<String>,
    /// The priority of an application that names none.
    pub default_priority: i32,
    /// Among siblings that are all within their guarantees, or all beyond, higher goes first.
    pub priority: i32,
    /// The most applications that run at once at or below it.
    pub max_running: Option<usize>,
    /// The users whose share and limit in this leaf are a multiple of other users'.
    pub user_weights: BTreeMap<String, f64>,
    /// Whether containers in this leaf may be preempted.
    pub preemptable: bool,
    /// What this leaf may preempt for; any one is enough.
    pub claims: Vec<Claim>,
}

impl Queue {
    pub(crate) fn user_weight(&self, user: &str) -> f64 {
        self.user_weights.get(user).copied().unwrap_or(1.0)
    }
}

/// One of the Capacity Scheduler's ordering policies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Policy {
    /// First come, first served.
    FirstCome,
    /// Equal shares.
    Fair,
}

/// The part of a queue, from 0 to 1, for application masters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MasterShare {
    /// The share itself.
    pub share: f64,
    /// Whether the operator chose it. Masters may pass the shipped share where that is safe.
    pub is_ceiling: bool,
}

/// Hadoop's shipped settings.
impl Default for Config {
    fn default() -> Self {
        let shipped = Self::read(&Facts::default());
        shipped.expect("the shipped settings are valid").0
    }
}

impl Config {
    /// Interprets Hadoop's settings, and lists those that it does not apply. It fails on one that
    /// is invalid, or without which an access rule or a queue's ceiling would be lost.
    pub fn read(facts: &Facts) -> Result<(Self, Vec<Notice>), ConfigError> {
        let settings = Settings::new(&facts.settings);
        access::check_origin(facts, &settings)?;
        let types = &facts.resource_types;
        let (minimum_allocation, maximum_allocation) = cluster::allocations(types)?;
        let max_priority = settings.integer("yarn.cluster.max-application-priority")?;
        let config = Self {
            heartbeat: cluster::heartbeat(&settings)?,
            resource_types: types.iter().map(|kind| kind.name.clone()).collect(),
            counts_vcores: cluster::counts_vcores(&settings)?,
            minimum_allocation,
            maximum_allocation,
            queues: queues::read(&settings)?,
            max_priority: max_priority.unwrap_or(0),
            fetch_threshold: frugal::fetch_threshold(&settings)?,
            disabled: frugal::disabled(&settings)?,
            node_classes: frugal::node_classes(&settings)?,
            container_log: frugal::container_log(&settings)?,
            preemption: None,
        };
        access::check_rules(&settings, &config)?;
        Ok((config, notices::list(&settings)))
    }

    /// The queue with this path, or the only one whose path ends in this name.
    pub fn find_queue(&self, name: &str) -> Option<QueueId> {
        let ids = |wanted: &dyn Fn(&str) -> bool| -> Vec<QueueId> {
            let all = (0..self.queues.len()).map(QueueId);
            all.filter(|id| wanted(&self.queues[id.0].path)).collect()
        };
        let by_path = ids(&|path| path == name);
        let by_name = ids(&|path| path.rsplit('.').next() == Some(name));
        match (by_path.as_slice(), by_name.as_slice()) {
            (&[id], _) | (_, &[id]) => Some(id),
            _ => None,
        }
    }

    /// The bounds of every queue, in order, in the partition with this label and capacity.
    pub fn bounds(&self, _label: &str, capacity: Resources) -> Vec<Bounds> {
        let of = |queue: &Queue| Bounds {
            guarantee: capacity.scaled(queue.guarantee),
            ceiling: capacity.scaled(queue.ceiling),
        };
        self.queues.iter().map(of).collect()
    }

    /// The most applications that this user runs at once, over all queues.
    pub fn max_running_of(&self, _user: &str) -> Option<usize> {
        None
    }

    pub(crate) fn uses(&self, method: Method) -> bool {
        !self.disabled.contains(&method)
    }

    /// The part of a size that counts against nodes and limits.
    pub(crate) fn charge(&self, mut size: Resources) -> Resources {
        size.0[1] *= i64::from(self.counts_vcores);
        size
    }

    /// The charge of the largest container that anyone may ask for.
    pub(crate) fn largest_charge(&self) -> Resources {
        self.charge(self.maximum_allocation)
    }

    /// Whether applications run in this queue.
    pub fn is_leaf(&self, queue: QueueId) -> bool {
        self.queues.iter().all(|other| other.parent != Some(queue))
    }
}
