//! A stage's refusal: what the request must wait for, and the reason that its user is given.

use std::iter;

use frugal_model::{AskKey, PartitionId, QueueId};

use crate::wait::Wait;

/// What would lift a refusal. The engine acts on this, and never on the [reason](Wait).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Until {
    /// Tasks end on the nodes that it can use,
    Room,
    /// or under this queue's maximum capacity,
    QueueRoom(QueueId),
    /// or within its user's limit.
    UserRoom,
    /// A faster node has room.
    FasterNode,
    /// The jobs that come before it have had the cores, or the room, that they need.
    JobsAhead,
    /// Its ApplicationMaster calls again. A grant could not start before then anyway, and by then
    /// more is known.
    NextCall,
    /// Nobody else has a use for the room.
    SpareRoom,
    /// Running applications no longer need the room to finish.
    OthersAreSafe,
    /// ApplicationMasters leave the nodes that it can use.
    MastersEnd,
    /// Its job's maps no longer need the room.
    MapsEnd,
    /// The map that it would copy is late.
    OriginalIsLate,
    /// It has asked for all of its gang.
    GangIsWhole,
    /// The nodes could hold its gang.
    GangFits,
    /// Another user's gang has had its turn.
    GangsTurn,
    /// Nodes, queues or other applications change.
    Change,
}

impl Until {
    pub fn because(self, reason: Wait) -> Hold {
        Hold { until: self, reason }
    }

    /// Whether it waits only for other containers to end.
    pub fn is_for_room(self) -> bool {
        matches!(self, Self::Room | Self::QueueRoom(_) | Self::UserRoom)
    }

    /// Whether it could have had room, and chose to wait for better.
    pub fn turns_room_down(self) -> bool {
        matches!(self, Self::FasterNode | Self::JobsAhead | Self::NextCall)
    }

    /// Whether the end of any task might lift it.
    pub fn keeps_its_turn(self) -> bool {
        self.is_for_room() || self.turns_room_down()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hold {
    pub until: Until,
    pub reason: Wait,
}

/// One request, and what holds it back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Waiting {
    pub key: AskKey,
    pub partition: PartitionId,
    pub hold: Hold,
}

/// Why an application got no container: its main hold, and one more if it has another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stall {
    pub main: Waiting,
    pub other: Option<Waiting>,
}

impl Stall {
    /// Adds a less urgent request's hold to those so far. The main one is the first that needs room
    /// kept for it, else the first that a task's end might lift, else the first that does not just
    /// follow from another.
    pub fn and(so_far: Option<Self>, next: Waiting) -> Self {
        let weight = |Waiting { hold: Hold { until, .. }, .. }| {
            (until.is_for_room(), until.keeps_its_turn(), until != Until::MapsEnd)
        };
        let Some(Self { main, other }) = so_far else {
            return Self { main: next, other: None };
        };
        let (main, lesser) = match weight(next) > weight(main) {
            true => (next, main),
            false => (main, next),
        };
        Self { main, other: other.or((lesser.hold != main.hold).then_some(lesser)) }
    }

    pub fn until(self) -> Until {
        self.main.hold.until
    }

    pub fn asks(&self) -> impl Iterator<Item = Waiting> {
        iter::once(self.main).chain(self.other)
    }
}
