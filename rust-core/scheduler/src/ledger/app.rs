//! An application, over all of its attempts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use frugal_model::{
    AppId, AskKey, ContainerId, Hints, Millis, NodeId, Place, QueueId, Resources, Role, Submission,
};
use rustc_hash::FxHashSet;

use super::{AccountId, Admission, Ask, Batch, JobSize, Node, Seniority, Waits};
use crate::hold::{Stall, Until};
use crate::wait::Wait;
use crate::workload::{Maps, Workload};

/// The container that an application's master runs in.
#[derive(Clone, Copy)]
pub(crate) struct Master {
    pub container: ContainerId,
    pub granted: Millis,
    pub first_heartbeat: Option<Millis>,
}

pub(crate) struct App {
    pub id: AppId,
    pub queue: QueueId,
    pub submission: Arc<Submission>,
    pub hints: Hints,
    /// Whether it shares a [pool](super::Holder::Pool) with its user's other jobs.
    pub pooled: bool,
    pub account: AccountId,
    pub user_account: AccountId,
    /// A hash of its user's name. Unlike the account, it outlasts the user's last application.
    pub user: u64,
    pub workload: Workload,
    pub priority: i32,
    /// Its place among all submissions.
    pub arrival: u64,
    pub submitted: Millis,
    pub admission: Admission,

    pub asks: BTreeMap<AskKey, Ask>,
    pub blacklist: FxHashSet<Place>,
    /// Whether the accounts above it count it as asking.
    pub asking: bool,
    /// Why it got no more when it was last considered.
    pub stall: Option<Stall>,
    /// Since when it has waited for the same thing.
    pub held_since: Millis,
    pub waits: Waits,
    /// The nodes that are being emptied for it.
    pub reserved: BTreeSet<NodeId>,
    /// For a gang, one of those where more than loans is in its way.
    pub unready_node: Option<NodeId>,

    /// What its ended tasks have had, in milliseconds of the whole cluster.
    pub spent_ms: f64,
    /// What its tasks without a container should need, in the same unit, when it last changed.
    pub left_ms: f64,
    /// The most that it has seemed to be, once it has asked for tasks.
    pub size: Option<JobSize>,
    /// Its place in its pool, as of then.
    pub cost: f64,
    /// How it stands with its deadline, as of then.
    pub deadline: Deadline,
    /// For one of its asks, how many turns it could pass on and end no later.
    pub spare_turns: Option<(AskKey, u32)>,
    /// When its first master got a container, unless that was under an earlier engine.
    pub started: Option<Millis>,
    /// Whether it has had a container besides its master's.
    pub has_begun: bool,
    /// Whether it may have had one under an earlier engine.
    pub is_recovered: bool,
    /// Until when it takes any room that it can, because containers were preempted for it.
    pub owed_until: Millis,
    pub recalls: Recalls,
    pub calls: Calls,
    /// Only an application whose tasks might be packed has one.
    pub batch: Option<Box<Batch>>,

    pub master: Option<Master>,
    pub containers: FxHashSet<ContainerId>,
    pub maps: Maps,
    pub seen: Seen,
    /// The priorities at which a plain task of this attempt has succeeded. Such tasks end by
    /// themselves.
    pub ending_priorities: FxHashSet<i32>,
}

/// How an application stands with its deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Deadline {
    /// It has time to spare, or no deadline.
    Safe,
    /// It needs much of the cluster to end in time.
    AtRisk,
    /// Not even the whole cluster would do.
    Missed,
}

/// The rhythm of a master's calls, in which it asks and collects its grants.
#[derive(Clone, Copy, Default)]
pub(crate) struct Calls {
    pub last: Option<Millis>,
    /// The time between the last two.
    pub gap: Option<Millis>,
    /// Whether it has had no reason to wait since the last.
    pub is_unanswered: bool,
}

/// How an application's loans have gone.
#[derive(Clone, Copy, Default)]
pub(crate) struct Recalls {
    /// The occasions on which loans were recalled, less the loans that have since succeeded.
    pub strikes: u32,
    /// Until when further recalls belong to the last occasion.
    pub occasion_ends: Millis,
    /// For how many more of its heartbeats a recalled map is expected to be asked for again.
    pub awaited: u8,
}

/// What an application has shown of itself so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Seen {
    /// The most of each type that one container, other than the master's, has needed.
    pub largest_task: Resources,
    pub has_reducers: bool,
    /// Whether any of its tasks has succeeded, which shows that they end by themselves.
    pub a_task_succeeded: bool,
    /// When the first of the containers that it last started together ended.
    pub ending_since: Option<Millis>,
    /// When it last began to ask, got a container or ended one.
    pub active_at: Millis,
}

impl App {
    pub(super) fn note_size(&mut self, role: Role, size: Resources) {
        match role {
            Role::Master => return,
            Role::Map => self.maps.size = Some(size),
            Role::Reducer => self.seen.has_reducers = true,
            Role::Task | Role::Executor => {}
        }
        self.seen.largest_task = self.seen.largest_task.max(size);
    }

    /// The asks with containers still to grant, most urgent first.
    pub fn wanted(&self) -> impl Iterator<Item = (AskKey, &Ask)> {
        let asks = self.asks.iter().map(|(&key, ask)| (key, ask));
        asks.filter(|(_, ask)| ask.demand.count > 0)
    }

    pub fn wants_anything(&self) -> bool {
        self.wanted().next().is_some()
    }

    pub fn wants(&self, role: Role) -> bool {
        self.wanted().any(|(_, ask)| ask.demand.role == role)
    }

    pub fn has_unfinished_maps(&self) -> bool {
        self.maps.running > 0 || self.recalls.awaited > 0 || self.awaits_maps()
    }

    /// Whether it wants a map that some node could take.
    pub fn awaits_maps(&self) -> bool {
        self.wanted().any(|(_, ask)| ask.demand.role == Role::Map && !ask.is_impossible)
    }

    pub fn seniority(&self) -> Seniority {
        (Reverse(self.priority), self.arrival)
    }

    /// Whether it wants containers that may be able to do nothing until it has them all. A gang
    /// holds none meanwhile.
    pub fn may_be_gathering(&self) -> bool {
        let stays = |(key, ask): (AskKey, &Ask)| self.may_keep(ask.demand.role, key);
        self.hints.gang.is_none() && self.asking && self.wanted().any(stays)
    }

    /// The size of its gang, if that is what it must be granted next. Once a gang has run, a smaller
    /// request is for replacements, which are ordinary containers.
    pub fn awaited_gang(&self) -> Option<u32> {
        let size = self.hints.gang?;
        let asked: u64 = self.gang_asks().map(|(_, ask)| u64::from(ask.demand.count)).sum();
        let is_next = asked > 0 && self.running_tasks() == 0 && !self.wants(Role::Master);
        (is_next && (asked >= size.into() || !self.has_begun)).then_some(size)
    }

    /// The asks that could be for a gang's peers.
    pub fn gang_asks(&self) -> impl Iterator<Item = (AskKey, &Ask)> {
        self.wanted().filter(|(_, ask)| !matches!(ask.demand.role, Role::Master | Role::Reducer))
    }

    /// For when the maps that it wants may have no running original.
    pub(super) fn doubt_copies(&mut self) {
        self.asks.values_mut().for_each(|ask| ask.is_for_copies = false);
    }

    /// Whether its deadline is for each batch of its tasks, and not for all of it.
    pub fn has_tiny_batches(&self) -> bool {
        self.batch.as_ref().is_some_and(|batch| batch.wave.is_tiny)
    }

    /// Whether its master's next call is what it waits for.
    pub fn awaits_a_call(&self) -> bool {
        self.stall.is_some_and(|it| self.batch.is_some() || it.until() == Until::NextCall)
    }

    /// When it should have ended, or its batch.
    pub fn due(&self) -> Option<Millis> {
        let batch = self.batch.as_ref().filter(|_| self.has_tiny_batches());
        Some(batch.map_or(self.submitted, |batch| batch.asked) + self.hints.deadline?)
    }

    /// The part of its time that it may take longer. A packed batch has spent that on packing.
    pub fn slack(&self) -> Option<f64> {
        if self.has_tiny_batches() { Some(0.0) } else { self.hints.slack }
    }

    /// What it mainly waits for,
    pub fn until(&self) -> Option<Until> {
        self.stall.map(Stall::until)
    }

    /// and why.
    pub fn wait(&self) -> Option<Wait> {
        self.stall.map(|stall| stall.main.hold.reason)
    }

    /// Whether it is admitted, or runs on loan.
    pub fn is_active(&self) -> bool {
        self.admission.is_admitted || self.master.is_some()
    }

    /// How many containers it has besides its master's.
    pub fn running_tasks(&self) -> usize {
        self.containers.len() - usize::from(self.master.is_some())
    }

    pub fn shuns(&self, node: &Node) -> bool {
        self.blacklist.contains(&node.host) || self.blacklist.contains(&node.rack)
    }

    /// Whether a new container in this role might stay until the application ends.
    pub fn may_keep(&self, role: Role, key: AskKey) -> bool {
        match role {
            Role::Master | Role::Executor => true,
            Role::Task if self.workload.can_work_with_one_container() => false,
            Role::Task => !self.ending_priorities.contains(&key.priority),
            Role::Map | Role::Reducer => false,
        }
    }
}
