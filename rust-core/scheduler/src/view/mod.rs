//! What the stages may read, and the questions about it that have one right answer: what the
//! operator's [`limits`] allow, whether an application can make [`progress`], which [`loans`] may be
//! recalled, what each queue is [`due`], and what a node's
//! [`timeline`] holds. There is no policy here.

pub(crate) mod am_share;
mod constraints;
pub(crate) mod due;
pub(crate) mod limits;
pub(crate) mod loans;
pub(crate) mod outlook;
pub(crate) mod progress;
mod request;
pub(crate) mod scale;
pub(crate) mod timeline;
pub(crate) mod user_limit;

use std::iter;

use frugal_config::{Bounds, Config, Queue};
use frugal_model::{Millis, PartitionId, QueueId, Resources, Role};

pub(crate) use self::request::{Members, Offer, Request};
use self::scale::{QUIET, START_UP};
use crate::estimator::Estimator;
use crate::ledger::{Account, AccountId, App, Ask, Cluster, Container, Ledger, Node};

/// So many containers, nodes or applications stand for all of them, so that the cost of a decision
/// does not grow with the cluster,
pub(crate) const SAMPLED: usize = 32;
/// and a search for such a sample looks at no more than this.
pub(crate) const TRIED: usize = 512;
/// A master that has asked for nothing is taken to be starting for this many heartbeats,
/// or for a start-up after its own first one.
const LAUNCH_HEARTBEATS: u64 = 60;

/// The room that a pass is offering. It goes through these in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Round {
    /// What is each application's own, in its turn.
    Turns,
    /// What would idle, since everyone in line has had a turn.
    Spare,
    /// What may be lent, to tasks that should end before it is needed,
    TimelyLoans,
    /// and to any.
    AnyLoans,
}

/// All that a stage may read.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub now: Millis,
    /// The nodes' heartbeats have been read up to this time.
    pub heard_until: Millis,
    pub config: &'a Config,
    pub ledger: &'a Ledger,
    pub estimator: &'a Estimator,
    pub recovering: bool,
    /// Queues whose room under the ceiling is kept, in this pass, for an ask that came first.
    pub barred: &'a [(QueueId, PartitionId)],
    pub round: Round,
}

impl<'a> View<'a> {
    pub fn cluster(self) -> &'a Cluster {
        self.ledger.cluster()
    }

    pub fn account(self, account: impl Into<AccountId>) -> &'a Account {
        &self.ledger.accounts()[account.into()]
    }

    pub fn queue(self, app: &App) -> &'a Queue {
        &self.config.queues[app.queue.0]
    }

    pub fn bounds(self, queue: QueueId, partition: PartitionId) -> Bounds {
        self.ledger.bounds(self.config, partition)[queue.0]
    }

    /// Some of an application's containers, each with its node: all of them, unless it has many.
    pub fn running_sample(
        self,
        app: &'a App,
    ) -> impl Iterator<Item = (&'a Node, &'a Container)> + Clone {
        app.containers.iter().take(SAMPLED).map(move |id| {
            let container = &self.ledger.containers()[id];
            (&self.cluster()[container.node], container)
        })
    }

    /// An application's queue and those above it.
    pub fn queues_above(self, app: &App) -> impl Iterator<Item = QueueId> + use<'a> {
        iter::successors(Some(app.queue), move |queue| self.config.queues[queue.0].parent)
    }

    pub fn is_lending(self) -> bool {
        self.round >= Round::TimelyLoans
    }

    /// The length of so many heartbeat intervals.
    pub fn heartbeats_ms(self, count: u64) -> f64 {
        (self.config.heartbeat * count).as_f64()
    }

    /// Whether at least this many heartbeats have passed since `moment`.
    pub fn has_been(self, heartbeats: u64, moment: Millis) -> bool {
        self.now >= moment + self.config.heartbeat * heartbeats
    }

    pub fn is_quiet(self, app: &App) -> bool {
        self.has_been(QUIET, app.seen.active_at)
    }

    /// Whether its master runs, and has not yet had the time to say what it needs.
    pub fn is_starting(self, app: &App) -> bool {
        let has_had_time = app.master.is_none_or(|master| match master.first_heartbeat {
            Some(first) => self.has_been(START_UP, first),
            None => self.has_been(LAUNCH_HEARTBEATS, master.granted),
        });
        !has_had_time && !app.asking && !app.has_begun
    }

    /// Whether containers have just been preempted for it.
    pub fn is_owed(self, app: &App) -> bool {
        self.now < app.owed_until
    }

    /// Whether it takes any room that it can, and no stage may hold it back for better. Either
    /// room was made for it, or it has long stood still: the tasks in its way may never end, and its
    /// own may be waiting for the next.
    pub fn is_overdue(self, app: &App) -> bool {
        self.is_owed(app)
            || (self.is_quiet(app) && (app.running_tasks() == 0 || !app.seen.a_task_succeeded))
    }

    /// Whether it has long asked for tasks and had none.
    pub fn is_starved(self, app: &App) -> bool {
        app.asking && app.running_tasks() == 0 && self.is_quiet(app)
    }

    /// An ask's own partition, then any that it may share. As under Capacity, only tasks without
    /// a label share.
    pub fn partitions_for(self, ask: &Ask) -> impl Iterator<Item = PartitionId> + use<'a> {
        let own = ask.demand.partition;
        let shares = own == PartitionId::DEFAULT && ask.demand.role != Role::Master;
        let others = self.cluster().partitions().filter(move |&(id, other)| {
            shares && id != own && !other.exclusive && other.capacity != Resources::ZERO
        });
        iter::once(own).chain(others.map(|(id, _)| id))
    }
}
