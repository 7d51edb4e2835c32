//! The ResourceManager's own books, which owe nothing to the engine's.

use std::collections::{BTreeMap, BTreeSet};

use frugal_scheduler::{
    AskKey, ContainerId, Locality, Millis, NodeId, Outcome, Place, QueueId, Resources,
};

use crate::scenario::{self, Role};

/// A container's position in [`Records::history`]. Unlike its id, it outlasts a restart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Serial(pub usize);

/// Nodes and applications are kept by their positions in the scenario.
#[derive(Default)]
pub(crate) struct Records {
    pub nodes: BTreeMap<usize, Node>,
    pub apps: BTreeMap<usize, App>,
    /// The containers that take room on a node.
    pub occupants: BTreeMap<ContainerId, Serial>,
    /// Those of them that have not ended, each after its job.
    pub running: BTreeSet<(usize, Serial)>,
    /// Every container ever granted.
    pub history: Vec<Container>,
}

pub(crate) struct Node {
    pub id: NodeId,
    pub capacity: Resources,
    pub last_heartbeat: Millis,
    pub draining: bool,
    /// Ended containers whose room its next heartbeat frees.
    pub dying: Vec<Serial>,
}

pub(crate) struct App {
    pub queue: QueueId,
    pub priority: i32,
    pub submitted: Millis,
    /// Whether an attempt of it has ended.
    pub has_restarted: bool,
    pub attempt: Attempt,
}

#[derive(Default)]
pub(crate) struct Attempt {
    pub asks: BTreeMap<AskKey, Ask>,
    pub blacklist: Vec<Place>,
    /// What its master has yet to hear.
    pub granted: Vec<Serial>,
    pub interrupted: Vec<Serial>,
    pub lost_nodes: Vec<usize>,
}

#[derive(Default)]
pub(crate) struct Ask {
    pub size: Resources,
    pub master: bool,
    /// By host, by rack, and at [`Place::ANY`].
    pub rows: BTreeMap<Place, Row>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Row {
    pub count: u32,
    pub relax_locality: bool,
}

pub(crate) struct Container {
    pub id: ContainerId,
    pub job: usize,
    pub node: usize,
    pub key: AskKey,
    pub role: Role,
    pub size: Resources,
    pub locality: Locality,
    pub loan: bool,
    /// When its master was first told that it would be preempted.
    pub warned: Option<Millis>,
    pub recalled: bool,
    pub granted: Millis,
    /// When its master asked for the task that it runs, once that is launched.
    pub asked: Option<Millis>,
    pub launched: bool,
    pub ended: Option<(Millis, Outcome)>,
}

impl Records {
    /// The containers that take room, ended or not.
    pub fn occupying(&self) -> impl Iterator<Item = (Serial, &Container)> {
        let serials = self.occupants.values();
        serials.map(|&serial| (serial, &self.history[serial.0]))
    }

    /// The containers that count against their applications.
    pub fn live(&self) -> impl Iterator<Item = (Serial, &Container)> {
        self.occupying().filter(|(_, it)| it.ended.is_none())
    }

    /// The same of one job, the oldest first.
    pub fn live_of(&self, job: usize) -> impl Iterator<Item = (Serial, &Container)> {
        let own = self.running.range((job, Serial(0))..(job + 1, Serial(0)));
        own.map(|&(_, serial)| (serial, &self.history[serial.0]))
    }
}

impl Ask {
    pub fn row(&self, place: Place) -> Row {
        self.rows.get(&place).copied().unwrap_or_default()
    }
}

/// The rows that a grant of this locality counts against, the narrowest first.
pub(crate) fn rows_met(locality: Locality, node: &scenario::Node) -> impl Iterator<Item = Place> {
    let wider = match locality {
        Locality::Host => 0,
        Locality::Rack => 1,
        Locality::Any => 2,
    };
    [node.host, node.rack, Place::ANY].into_iter().skip(wider)
}
