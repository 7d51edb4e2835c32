//! The operator's settings, as the engine uses them.
//!
//! `capacity` and `fair` each read one stock scheduler's settings into the same [`Config`].

#![forbid(unsafe_code)]

mod access;
mod bounds;
mod capacity;
mod cluster;
mod creation;
mod facts;
mod fair;
mod format;
mod frugal;
mod intake;
mod notices;
mod placement;
mod portions;
mod queue;
mod settings;
mod store;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use frugal_model::{Millis, QueueId, Resources};
use serde::Serialize;

pub use self::access::{Access, PriorityRule};
pub use self::bounds::{Bounds, water_level};
pub use self::facts::{ConfigError, Effect, Facts, File, Notice, ResourceType, Setting};
pub use self::format::Format;
pub use self::frugal::{FetchThreshold, Method};
pub use self::intake::ApplicationLimits;
pub use self::placement::Applicant;
use self::placement::Placement;
pub use self::portions::{Portion, Portions, ratio};
pub use self::queue::{
    Claim, IntraQueueOrder, IntraQueuePreemption, Lifetime, MasterShare, Policy, Queue,
};
use self::settings::Settings;
pub use self::settings::{java_float, java_long};
pub use self::store::Store;

/// Everything that the operator decides.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Config {
    /// Whose settings describe the queues.
    pub format: Format,
    /// The configuration store that holds them, if they are not in a file.
    pub store: Option<Store>,
    /// The time between a node's heartbeats. Every timer in the engine is a multiple of it.
    pub heartbeat: Millis,
    /// The name of each resource type, in the order of [`Resources`].
    pub resource_types: Vec<String>,
    /// Whether vcores are a limit. Memory and every further type always are.
    pub counts_vcores: bool,
    /// The smallest container, and the step in which limits are rounded.
    pub minimum_allocation: Resources,
    /// The step to which a container's size is rounded up.
    pub increment: Resources,
    /// The largest container.
    pub maximum_allocation: Resources,
    /// The queue tree. The root is first, and a parent comes before its children.
    pub queues: Vec<Queue>,
    /// Whether the queues' ACLs decide who may submit.
    pub guards_submission: bool,
    /// Whether they decide who may see, kill and move applications, and use a priority.
    pub guards_administration: bool,
    /// Whether [`Config::place`] looks at a user's groups.
    pub places_by_group: bool,
    /// The highest priority that an application may have.
    pub max_priority: i32,
    /// When reducers may start.
    pub fetch_threshold: FetchThreshold,
    /// The slack of a job that gives neither a slack nor a deadline.
    pub default_slack: f64,
    /// The methods that are turned off.
    pub disabled: Vec<Method>,
    /// The classes that the operator gave to hosts, by host name in lower case.
    pub node_classes: BTreeMap<String, String>,
    /// The file for the record of what ran, if one is kept.
    pub container_log: Option<String>,
    /// How queues take back what is due to them, if the operator turned that on.
    pub preemption: Option<Preemption>,
    /// Whether the ResourceManager must not start if a stored application's queue is gone.
    pub fails_fast: bool,
    /// Whether any queue's capacity is an absolute size.
    #[serde(skip)]
    has_sizes: bool,
    /// Outside its legacy mode, Capacity rounds a weight's share to the nearest unit.
    #[serde(skip)]
    rounds_weights: bool,
    #[serde(skip)]
    placement: Placement,
    #[serde(skip)]
    max_running: UserLimits,
}

/// The cluster's terms of preemption.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Preemption {
    /// The time from a container's warning to its end.
    pub warning: Millis,
    /// The part of a partition, from 0 to 1, that must be in use before anything there is preempted.
    pub least_use: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct UserLimits {
    by_name: BTreeMap<String, usize>,
    of_others: Option<usize>,
}

/// Hadoop's shipped settings.
impl Default for Config {
    fn default() -> Self {
        let shipped = Self::read(&Facts::default());
        shipped.expect("the shipped settings are valid").0
    }
}

impl Config {
    /// Interprets Hadoop's settings, and lists those that it does not apply or that act
    /// differently. It fails on one that is invalid, or without which an access rule would be lost.
    pub fn read(facts: &Facts) -> Result<(Self, Vec<Notice>), ConfigError> {
        let settings = Settings::new(&facts.settings);
        let (format, store) = format::choose(facts, &settings)?;
        let types = &facts.resource_types;
        let (minimum_allocation, maximum_allocation) = cluster::allocations(types, format)?;
        let max_priority = settings.integer("yarn.cluster.max-application-priority")?;
        let uses_acls = settings.is_on("yarn.acl.enable");
        let mut config = Self {
            format,
            store,
            heartbeat: cluster::heartbeat(&settings)?,
            resource_types: types.iter().map(|kind| kind.name.clone()).collect(),
            counts_vcores: true,
            minimum_allocation,
            increment: minimum_allocation,
            maximum_allocation,
            queues: Vec::new(),
            // The Fair Scheduler checks a submission whatever the switch says.
            guards_submission: uses_acls || format == Format::Fair,
            guards_administration: uses_acls,
            places_by_group: false,
            max_priority: max_priority.unwrap_or(0),
            fetch_threshold: frugal::fetch_threshold(&settings)?,
            default_slack: frugal::default_slack(&settings)?,
            disabled: frugal::disabled(&settings)?,
            node_classes: frugal::node_classes(&settings)?,
            container_log: frugal::container_log(&settings)?,
            preemption: None,
            fails_fast: false,
            has_sizes: false,
            rounds_weights: false,
            placement: Placement::Mappings(Default::default()),
            max_running: UserLimits::default(),
        };
        frugal::leave_to_java(&settings);
        match format {
            Format::Capacity => capacity::read(facts, &settings, &mut config)?,
            Format::Fair => fair::read(facts, &settings, &mut config)?,
        }
        config.places_by_group = config.placement.uses_groups();
        config.note_nominal_shares();
        format.give_aliases(&mut config.queues);
        Ok((config, notices::list(&settings, format)))
    }

    /// The queue with this path or alias.
    pub fn find_queue(&self, name: &str) -> Option<QueueId> {
        let is_named = |queue: &Queue| queue.path == name || queue.alias.as_deref() == Some(name);
        self.queues.iter().position(is_named).map(QueueId)
    }

    /// The most applications that this user runs at once, over all queues.
    pub fn max_running_of(&self, user: &str) -> Option<usize> {
        self.max_running.by_name.get(user).copied().or(self.max_running.of_others)
    }

    /// A size as the ResourceManager rounds it up, before the largest container caps it.
    pub fn rounded(&self, asked: Resources) -> Resources {
        asked.max(self.minimum_allocation).rounded_up(self.charge(self.increment))
    }

    /// The step of memory, under the format that sets it apart from the smallest container.
    pub fn increment_mb(&self) -> Option<u64> {
        (self.format == Format::Fair).then(|| self.increment.memory_mb().unsigned_abs())
    }

    /// Whether the method is on.
    pub fn uses(&self, method: Method) -> bool {
        !self.disabled.contains(&method)
    }

    /// The part of a size that counts against nodes and limits.
    pub fn charge(&self, mut size: Resources) -> Resources {
        size.0[1] *= i64::from(self.counts_vcores);
        size
    }

    /// The charge of the largest container that anyone may ask for.
    pub fn largest_charge(&self) -> Resources {
        self.charge(self.maximum_allocation)
    }

    /// Whether applications run in this queue.
    pub fn is_leaf(&self, queue: QueueId) -> bool {
        self.queues[queue.0].is_leaf
    }
}
