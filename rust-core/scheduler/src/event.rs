//! What the engine is told, and what it answers.

use frugal_config::Config;
use frugal_model::constraint::{Attributes, SchedulingRequest};
use frugal_model::{
    Ailment, AppId, AskKey, ContainerId, Hardware, Locality, Millis, NodeId, Outcome, Owner,
    PartitionId, Place, Resources, Submission,
};
use thiserror::Error;

use crate::energy::{Activity, Stages};
use crate::estimator::Learned;

/// Something that happened in the cluster. Sizes are as Hadoop holds them, already rounded.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "a variant's text covers its fields")]
pub enum Event {
    /// A node label exists, or its exclusivity changed. Requests without a label may use the
    /// nodes of a partition that is not exclusive.
    PartitionDeclared { partition: PartitionId, name: String, exclusive: bool },
    /// A node registered, which counts as a heartbeat. `name` appears in reasons.
    NodeAdded {
        node: NodeId,
        name: String,
        host: Place,
        rack: Place,
        partition: PartitionId,
        capacity: Resources,
    },
    /// A node's size or label changed. Its containers stay.
    NodeChanged { node: NodeId, partition: PartitionId, capacity: Resources },
    /// A node reported. It is `draining` while it is being decommissioned. `busy_vcores` is the
    /// CPU that its containers use, if it measures that.
    NodeHeartbeat { node: NodeId, draining: bool, busy_vcores: Option<f32> },
    /// A node's agent described its machine, for the first time or again.
    NodeProbed { node: NodeId, hardware: Hardware },
    /// Replaces a node's attributes.
    NodeDescribed { node: NodeId, attributes: Attributes },
    /// A node's agent said what the node has done. [`Engine::lease`](crate::Engine::lease) then has
    /// its answer.
    NodeWorked { node: NodeId, activity: Box<Activity> },
    /// Replaces the list of unhealthy nodes. They are no part of the cluster, and appear in reasons.
    NodesAiling { nodes: Vec<Ailment> },
    /// A node is gone, with any containers that it still has.
    NodeRemoved { node: NodeId },

    /// An application was submitted. One that is `recovered` was accepted before, so a stopped or
    /// full queue still takes it. Earlier applications win ties, so recover them in the order of
    /// their submission.
    AppAdded { app: AppId, submission: Box<Submission>, priority: i32, recovered: bool },
    /// An application's priority changed. Higher is served first.
    AppPrioritised { app: AppId, priority: i32 },
    /// An application goes on in another leaf queue, with all that it holds.
    AppMoved { app: AppId, queue: String },
    /// An application's master called `allocate`, and has had every earlier grant.
    AppHeartbeat { app: AppId },
    /// A Spark application of this user said how its stages stand.
    StagesReported { user: String, stages: Box<Stages> },
    /// An attempt ended: its asks and blacklist are void. Its containers end by their own events.
    AttemptEnded { app: AppId },
    /// An application reported success at this time, and is about to be removed.
    AppSucceeded { app: AppId, at: Millis },
    /// An application is over. Any containers that it still has end as interrupted.
    AppRemoved { app: AppId },

    /// Sets an ask's `*` row: `count` more containers are wanted in all. Without
    /// `relax_locality` they may go only to the racks and hosts of its other rows. `master` marks
    /// the ask for the application master's own container.
    Asked {
        app: AppId,
        key: AskKey,
        count: u32,
        size: Resources,
        partition: PartitionId,
        relax_locality: bool,
        master: bool,
    },
    /// Sets a host's or a rack's row of an ask, before or after its `*` row. A rack without
    /// `relax_locality` stands only for the hosts that have rows.
    AskedAt { app: AppId, key: AskKey, place: Place, count: u32, relax_locality: bool },
    /// Sets the tags and the constraint of an ask that wants containers. It follows each
    /// [`Event::Asked`] of that ask.
    Constrained { app: AppId, key: AskKey, terms: Box<SchedulingRequest> },
    /// Replaces the hosts and racks that an application will not use.
    Blacklisted { app: AppId, places: Vec<Place> },

    /// A container that this engine did not grant is running, after a restart or a rebuild. One
    /// without an `owner` has ended, and its node has yet to confirm that.
    ContainerRecovered {
        container: ContainerId,
        node: NodeId,
        size: Resources,
        owner: Option<Owner>,
    },
    /// A recovered container of this application has allocation tags.
    ContainerTagged { container: ContainerId, app: AppId, tags: Vec<String> },
    /// A container no longer counts against its application. It keeps its room on the node
    /// until [`Event::ContainerVacated`].
    ContainerEnded { container: ContainerId, outcome: Outcome },
    /// A container's room is free. If it had not ended, it ends as interrupted.
    ContainerVacated { container: ContainerId },

    /// The queues are now these. Every application's must still be a leaf, and the settings that
    /// are not about queues must be the same.
    Requeued { config: Box<Config> },
    /// What an earlier engine learned holds wherever this one knows nothing yet.
    Restored { learned: Box<Learned> },
    /// While `recovering`, nodes are still reporting what they run, and nothing is granted.
    Recovery { recovering: bool },
}

impl Event {
    /// The application that it comes from.
    pub(crate) fn app(&self) -> Option<AppId> {
        match *self {
            Self::AppAdded { app, .. }
            | Self::AppPrioritised { app, .. }
            | Self::AppMoved { app, .. }
            | Self::AppHeartbeat { app }
            | Self::AttemptEnded { app }
            | Self::AppSucceeded { app, .. }
            | Self::AppRemoved { app }
            | Self::Asked { app, .. }
            | Self::AskedAt { app, .. }
            | Self::Constrained { app, .. }
            | Self::Blacklisted { app, .. } => Some(app),
            _ => None,
        }
    }
}

/// Something for the caller to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    /// Start a container.
    Grant(Grant),
    /// Tell this container's master that it will be preempted. It comes once a heartbeat interval
    /// for as long as that holds.
    Warn(ContainerId, NodeId),
    /// End this container, on this node, as preempted: a loan, or one whose warning has run out.
    /// Recalls follow every grant of their batch.
    Recall(ContainerId, NodeId),
    /// The application's reason to wait changed or ended; [`Engine::explain`] has the text.
    /// It comes at most once a heartbeat interval for each application.
    ///
    /// [`Engine::explain`]: crate::Engine::explain
    ReasonChanged(AppId),
    /// The node has its first class, or a new one; [`Engine::class`] has it.
    ///
    /// [`Engine::class`]: crate::Engine::class
    ClassChanged(NodeId),
    /// The node fails tasks that succeed elsewhere, and gets only probes until one succeeds.
    NodeFailing(NodeId),
}

/// One container of an ask's size. The engine has booked it, and has lowered the ask's rows as
/// Hadoop does for this locality.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant {
    /// What later events call it.
    pub container: ContainerId,
    /// Who gets it.
    pub app: AppId,
    /// The ask that it serves.
    pub key: AskKey,
    /// Where it runs.
    pub node: NodeId,
    /// Which of the ask's rows it meets.
    pub locality: Locality,
    /// Whether it may be recalled. The caller keeps this with the container, for recovery.
    pub loan: bool,
}

/// Why an event was not taken. The engine is as it was before.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
pub enum Refusal {
    /// The application may not be submitted. The text is for its user.
    #[error("{0}")]
    Rejected(String),
    /// A size has a negative or absurd amount, or a container's has no memory.
    #[error("{0:?} is not a possible size")]
    BadSize(Resources),
    /// The event names something that the engine does not have.
    #[error("no such {0}")]
    Unknown(&'static str),
    /// The event adds something under an id that is taken.
    #[error("that {0} id is taken")]
    Taken(&'static str),
}
