//! Preemption within a leaf queue: who is starved there, and who has more than its share.
//!
//! Shares are users' under Capacity's settings, and applications' under Fair's. A claimant is below
//! its share and a victim stays above its own, so what is taken cannot be claimed back. The one
//! exception, a higher priority over a lower, also runs one way.

use frugal_config::{IntraQueueOrder, IntraQueuePreemption, Policy};
use frugal_model::{PartitionId, QueueId, Resources};
use rustc_hash::FxHashMap;

use super::{EQUAL, Want, share_of};
use crate::ledger::{AccountId, App};
use crate::view::{View, limits};

/// The leaves in which an application might gain by preempting.
pub(crate) type Leaves<'a> = FxHashMap<QueueId, Leaf<'a>>;

/// One leaf queue in one partition.
pub(crate) struct Leaf<'a> {
    view: View<'a>,
    partition: PartitionId,
    pub terms: IntraQueuePreemption,
    /// What its users or applications divide.
    whole: Resources,
    /// The weights of all its users, whether or not they ask for anything.
    user_weights: f64,
    /// The most of the partition that it loses at once.
    most_lost: f64,
    first_arrival: u64,
    /// The lowest priority that has a task.
    lowest_priority: i32,
    /// Whether anyone with a task has more than its share.
    has_surplus: bool,
}

pub(crate) fn leaves<'a>(view: View<'a>, partition: PartitionId, wants: &[Want]) -> Leaves<'a> {
    let mut queues = Vec::from_iter(wants.iter().map(|want| want.request.app.queue));
    queues.sort_by_key(|queue| queue.0);
    queues.dedup();
    let leaves = queues.into_iter().filter_map(|it| Some((it, Leaf::new(view, it, partition)?)));
    let mut leaves = Leaves::from_iter(leaves);
    if leaves.is_empty() {
        return leaves;
    }
    for app in view.ledger.apps().values() {
        if let Some(leaf) = leaves.get_mut(&app.queue) {
            leaf.first_arrival = leaf.first_arrival.min(app.arrival);
        }
    }
    for app in view.ledger.apps().values().filter(|app| app.running_tasks() > 0) {
        if let Some(leaf) = leaves.get_mut(&app.queue) {
            leaf.lowest_priority = leaf.lowest_priority.min(app.priority);
            leaf.has_surplus |= leaf.surplus(app, leaf.used_by(app)) > EQUAL;
        }
    }
    leaves
}

impl<'a> Leaf<'a> {
    fn new(view: View<'a>, id: QueueId, partition: PartitionId) -> Option<Self> {
        let (queue, account) = (&view.config.queues[id.0], view.account(id));
        let terms = queue.intra_queue_preemption.filter(|_| queue.preemptable)?;
        let share = |size| share_of(view, partition, size);
        let (used, guarantee) =
            (account.usage(partition).all, view.bounds(id, partition).guarantee);
        if account.apps < 2 || share(used) < terms.minimum_threshold * share(guarantee) {
            return None;
        }
        let whole = match terms.order {
            IntraQueueOrder::FairShare { .. } => {
                Resources::new(limits::fair_share(view, id, partition).memory_mb(), 0)
            }
            _ if share(used) < share(guarantee) => guarantee,
            _ => used + view.config.minimum_allocation,
        };
        Some(Self {
            view,
            partition,
            terms,
            whole,
            user_weights: account.users.keys().map(|user| queue.user_weight(user)).sum(),
            most_lost: terms.max_allowable_limit.map_or(f64::MAX, |it| it * share(guarantee)),
            first_arrival: u64::MAX,
            lowest_priority: i32::MAX,
            has_surplus: false,
        })
    }

    /// The account whose use is measured against a share: the application's own, or its user's.
    pub fn account(&self, app: &App) -> AccountId {
        match self.terms.order {
            IntraQueueOrder::FairShare { .. } => app.account,
            _ => app.user_account,
        }
    }

    pub fn used_by(&self, app: &App) -> Resources {
        self.view.account(self.account(app)).usage(self.partition).all
    }

    /// Whether the application could gain by preempting here, while its account `has` this much.
    pub fn is_starved(&self, app: &App, has: Resources) -> bool {
        let outranks_some = app.priority > self.lowest_priority;
        match self.terms.order {
            IntraQueueOrder::PriorityFirst if outranks_some => true,
            IntraQueueOrder::UserLimitFirst if outranks_some => self.has_surplus,
            _ => self.has_surplus && self.is_short(app, has),
        }
    }

    /// Whether the leaf may lose more, when the plan already takes `lost` from it.
    pub fn may_lose_more(&self, lost: Resources) -> bool {
        self.share(lost) < self.most_lost - EQUAL
    }

    /// Whether `claimant`, whose account `has` this much, may take from `victim` so much that the
    /// victim's account `keeps` only this.
    pub fn may_take(&self, claimant: &App, has: Resources, victim: &App, keeps: Resources) -> bool {
        let outranks = claimant.priority > victim.priority;
        let is_entitled = match self.account(claimant) == self.account(victim) {
            true => outranks,
            false => self.is_short(claimant, has),
        };
        let surplus = self.surplus(victim, keeps);
        is_entitled
            && match self.terms.order {
                IntraQueueOrder::UserLimitFirst => surplus > EQUAL,
                IntraQueueOrder::PriorityFirst => outranks || surplus > EQUAL,
                // The line would hand the room back to a higher priority.
                IntraQueueOrder::FairShare { .. } => {
                    surplus > -EQUAL && claimant.priority >= victim.priority
                }
            }
    }

    fn is_short(&self, app: &App, has: Resources) -> bool {
        let goal = match self.terms.order {
            IntraQueueOrder::FairShare { threshold } if self.is_first_come(app) => {
                threshold * self.due(app)
            }
            // No more than under the Fair Scheduler, which gives each application the same.
            IntraQueueOrder::FairShare { threshold } => {
                let apps = self.view.account(app.queue).apps;
                threshold * self.due(app).min(self.share(self.whole) / apps as f64)
            }
            _ => self.due(app),
        };
        self.share(has) < goal - EQUAL
    }

    fn surplus(&self, app: &App, has: Resources) -> f64 {
        self.share(has) - self.due(app)
    }

    /// The share of the partition that is due to the application's account.
    fn due(&self, app: &App) -> f64 {
        let Self { view, partition, whole, user_weights, .. } = *self;
        match self.terms.order {
            IntraQueueOrder::FairShare { .. } if self.is_first_come(app) => {
                if app.arrival == self.first_arrival { self.share(whole) } else { 0.0 }
            }
            // As the line divides it: between users, and then between each one's applications.
            IntraQueueOrder::FairShare { .. } => {
                self.share(whole) / user_weights / view.account(app.user_account).apps as f64
            }
            // The Capacity Scheduler's user limit among all users, and not only those that ask.
            _ => {
                let part = view.queue(app).minimum_user_share.max(1.0 / user_weights.max(EQUAL));
                let step = view.config.minimum_allocation;
                let limit =
                    whole.part(part).rounded_up(step).scaled(limits::user_weight(view, app));
                self.share(limit).min(self.share(limits::user_cap(view, app, partition)))
            }
        }
    }

    fn is_first_come(&self, app: &App) -> bool {
        self.view.queue(app).policy == Some(Policy::FirstCome)
    }

    fn share(&self, size: Resources) -> f64 {
        share_of(self.view, self.partition, size)
    }
}
