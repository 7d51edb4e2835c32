//! Why a request waits, for people. No decision depends on it.

use frugal_model::{NodeId, QueueId};
use strum::{IntoStaticStr, VariantNames};

/// Why an ask got no container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Wait {
    /// The ResourceManager has restarted, and nodes are still reporting what they run.
    Recovery,
    /// No node is large enough.
    TooLarge {
        /// The most memory that any has, or 0 if there are none.
        largest_mb: i64,
    },

    /// This queue runs as many applications as it may.
    QueueRunsEnough(QueueId),
    /// Its user runs as many applications as they may.
    UserRunsEnough,
    /// Application masters have reached the share that the operator gave them.
    MasterShare,
    /// Its application master could start on loan, but the running jobs' tasks can use the room.
    TooManyMasters,
    /// An application that came first needs the room.
    OlderFirst,
    /// It would take the last room that other applications may need to finish.
    LastRoom,
    /// Its queue runs only masters that have long had no task, and that may be waiting for it.
    IdleMasters,

    /// It has asked for fewer containers than its gang has.
    GangIncomplete,
    /// The cluster or its limits could not hold its gang even when empty.
    GangTooLarge,
    /// Masters, closed nodes or its own wishes leave too few places for its gang.
    GangHindered,
    /// It is the turn of another user's gang.
    OtherGang,

    /// This queue is at its maximum capacity.
    QueueCeiling(QueueId),
    /// Its user is at the queue's limit for one user.
    UserLimit,

    /// It is for reducers, and the job's maps could use the room.
    MapsFirst,
    /// There is room on a slow node, but waiting for this one should finish sooner.
    FasterNode(NodeId),
    /// Its short tasks should end sooner with their data, as on this node, than by moving it.
    NearData(NodeId),
    /// As many tasks read from other nodes as may, and the nodes with its data are busy.
    SpillLimit,
    /// The nodes that its batch has should end it by its deadline.
    Packed,
    /// It is for a speculative copy of a map, which would not finish much before the original.
    NeedlessCopy,
    /// Every node with room has its cores busy with jobs that come first.
    BusyCores,
    /// A job of its user that comes first is about to ask for the room.
    JobAhead,
    /// The nodes with room are under strain, and run as many tasks as their agents allow.
    Strained,

    /// The nodes that it could use are full.
    NoRoom,
    /// They are full, and this one is being emptied for it.
    Reserved(NodeId),
    /// The nodes that are large enough are failing, silent or being decommissioned.
    NoOpenNode,
    /// Its blacklist, strict locality or constraint rules out every node that is large enough.
    NoAllowedNode,
    /// Every node that it could use has too much taken by application masters.
    MastersInTheWay,
}

impl Wait {
    /// Every [code](Self::code).
    pub const CODES: &[&str] = Self::VARIANTS;

    /// A short name, such as `no-room`. It is released, so no variant may be renamed.
    pub fn code(self) -> &'static str {
        self.into()
    }

    /// Whether one more node might lift it.
    pub(crate) fn is_for_nodes(self) -> bool {
        use Wait::*;
        matches!(
            self,
            TooLarge { .. }
                | LastRoom
                | GangTooLarge
                | GangHindered
                | Strained
                | NoRoom
                | Reserved(_)
                | NoOpenNode
                | NoAllowedNode
                | MastersInTheWay
        )
    }
}
