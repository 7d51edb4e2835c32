//! One queue, whichever file describes it.

use std::collections::BTreeMap;

use frugal_model::{Millis, QueueId, Resources};
use serde::Serialize;

use super::Access;
use super::bounds::Share;
use super::creation::Creation;
use super::intake::Intake;

pub(super) const ROOT: &str = "root";
pub(super) const EVERY_LABEL: &str = "*";
/// Deeper than any real tree, and shallow enough to walk by recursion.
pub(super) const MAX_DEPTH: usize = 32;
/// What Hadoop takes for no limit on a count.
pub(super) const UNLIMITED: usize = i32::MAX as usize;

/// One queue of the tree.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Queue {
    /// The full name, such as `root.default`.
    pub path: String,
    /// The shorter name that the stock scheduler also takes for it, if there is one.
    pub alias: Option<String>,
    /// The queue above; none for the root.
    pub parent: Option<QueueId>,
    /// Whether applications run in it. A queue that is no leaf may be without children.
    pub is_leaf: bool,
    /// Whether it was created on demand.
    pub created: bool,
    /// For a created leaf, how long it lasts without an application.
    pub idle_limit: Option<Millis>,
    /// The share of the unlabelled nodes that it is promised, from 0 to 1, as far as percentages
    /// and weights tell. [`Config::bounds`](super::Config::bounds) heeds absolute sizes too.
    pub guarantee: f64,
    /// Likewise the share that it may never pass.
    pub ceiling: f64,
    /// Its weight among its siblings, if it was given one.
    pub weight: Option<f64>,
    /// One user's limit as a multiple of the guarantee; none for no such limit.
    pub user_limit_factor: Option<f64>,
    /// The share of the queue, from 0 to 1, below which more users do not push one user's limit.
    pub minimum_user_share: f64,
    /// What its application masters may take.
    pub master_share: MasterShare,
    /// The order in which the operator wants applications of one priority served, if any.
    pub policy: Option<Policy>,
    /// Under the Fair Scheduler's settings, whether its share of vcores bounds the headroom.
    pub shares_vcores: bool,
    /// The largest container.
    pub maximum_allocation: Resources,
    /// How long its applications may last.
    pub lifetime: Lifetime,
    /// Whether it refuses new applications.
    pub stopped: bool,
    /// Who may use it.
    pub access: Access,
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
    /// How the applications of this leaf preempt each other, if they do and it is `preemptable`.
    pub intra_queue_preemption: Option<IntraQueuePreemption>,
    #[serde(skip)]
    pub(super) applications: Intake,
    /// Like `guarantee`, but the largest over all labels.
    #[serde(skip)]
    pub(super) largest_guarantee: f64,
    /// By label, with the empty one for nodes that have none.
    #[serde(skip)]
    pub(super) shares: BTreeMap<String, Share>,
    /// The terms on which queues are created below it, if any are.
    #[serde(skip)]
    pub(super) creation: Option<Creation>,
}

impl Queue {
    /// A queue that limits nothing.
    pub(super) fn open(path: String, parent: Option<QueueId>, largest: Resources) -> Self {
        Self {
            path,
            alias: None,
            parent,
            is_leaf: true,
            created: false,
            idle_limit: None,
            guarantee: 1.0,
            ceiling: 1.0,
            weight: None,
            user_limit_factor: None,
            minimum_user_share: 1.0,
            master_share: MasterShare { share: 1.0, is_ceiling: true },
            policy: None,
            shares_vcores: false,
            maximum_allocation: largest,
            lifetime: Lifetime::default(),
            stopped: false,
            access: Access::default(),
            accessible_labels: vec![EVERY_LABEL.to_owned()],
            default_label: None,
            default_priority: 0,
            priority: 0,
            max_running: None,
            user_weights: BTreeMap::new(),
            preemptable: true,
            claims: Vec::new(),
            intra_queue_preemption: None,
            applications: Intake::OPEN,
            largest_guarantee: 0.0,
            shares: BTreeMap::new(),
            creation: None,
        }
    }

    /// How many times the share of an ordinary user this one is due.
    pub fn user_weight(&self, user: &str) -> f64 {
        self.user_weights.get(user).copied().unwrap_or(1.0)
    }

    /// Whether its applications may ask for this label.
    pub fn reaches(&self, label: &str) -> bool {
        let mut own = self.accessible_labels.iter();
        label.is_empty() || own.any(|own| own == EVERY_LABEL || own == label)
    }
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

/// The terms of preemption within a leaf queue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct IntraQueuePreemption {
    /// Who may take from whom.
    pub order: IntraQueueOrder,
    /// How long an application is starved before it preempts.
    pub after: Millis,
    /// The part of its guarantee that the queue must use.
    pub minimum_threshold: f64,
    /// The part of its guarantee that may be preempted at once, if there is such a limit.
    pub max_allowable_limit: Option<f64>,
}

/// Who may take from whom within a leaf queue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum IntraQueueOrder {
    /// Only a user beyond the user limit loses containers.
    UserLimitFirst,
    /// So does an application of a lower priority.
    PriorityFirst,
    /// An application beyond its fair share loses them.
    FairShare {
        /// The part of its own share, from 0 to 1, below which an application is starved.
        threshold: f64,
    },
}

/// An order that the operator asked for.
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

/// How many seconds an application may last, where there is a limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Lifetime {
    /// For one that asks for nothing.
    pub usual: Option<i64>,
    /// Whatever it asks for.
    pub longest: Option<i64>,
}
