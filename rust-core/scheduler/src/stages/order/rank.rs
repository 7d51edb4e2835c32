//! Who goes first among the children of a queue, a user or a pool.
//!
//! Down to the user, a rank depends on what an account holds and on nothing that a job says, so
//! neither asking more often nor a false tag wins anything. A user's jobs then pool their shares,
//! and spend them in the order of their [work](super::work).

use std::cmp::Reverse;

use frugal_config::{Config, Policy};
use frugal_model::{QueueId, Resources};

use crate::ledger::{AccountId, Holder, Ledger};

/// Lower goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    priority: Reverse<i64>,
    /// Its share, or in a pool the cost of its work: the bits of a float that is not negative,
    /// which sort as it does.
    share: u64,
    arrival: u64,
}

/// What shares are measured against. Only ranks by the same one can be compared.
#[derive(Default)]
pub(crate) struct Yardstick {
    whole: Resources,
    /// Each queue's guarantee over all partitions, as a share of that.
    guarantees: Vec<f64>,
}

impl Yardstick {
    pub fn new(config: &Config, ledger: &Ledger) -> Self {
        let whole = ledger.cluster().capacity();
        let guarantee = |queue: usize| {
            let parts = ledger.cluster().partitions().map(|(id, _)| ledger.bounds(config, id));
            let sum = parts.fold(Resources::ZERO, |sum, bounds| sum + bounds[queue].guarantee);
            config.charge(sum).dominant_share(whole)
        };
        Self { whole, guarantees: (0..config.queues.len()).map(guarantee).collect() }
    }

    pub fn rank(
        &self,
        config: &Config,
        ledger: &Ledger,
        id: AccountId,
        first_child: Option<Rank>,
    ) -> Option<Rank> {
        let account = &ledger.accounts()[id];
        let share_of = |used: Resources| (used + account.reserved).dominant_share(self.whole);
        let share = || share_of(account.total(|usage| usage.all));
        // If masters counted, a stream of newcomers would always go ahead of a running job.
        let tasks_share = || share_of(account.total(|usage| usage.all - usage.masters));
        let if_fair = |queue: QueueId, share: f64| match config.queues[queue.0].policy {
            Some(Policy::FirstCome) => 0.0,
            _ => share,
        };
        let (rank, share) = match account.holder {
            Holder::Queue(queue) => {
                // The offset ranks idle queues by their guarantees, and those with none last.
                let used = (share() + 1e-9) / self.guarantees.get(queue.0)?.max(1e-18);
                let within = i64::from(used < 1.0) << i32::BITS;
                let priority = Reverse(within + i64::from(config.queues[queue.0].priority));
                (Rank { priority, ..first_child? }, used)
            }
            Holder::User(queue) => (first_child?, if_fair(queue, share() / account.weight)),
            Holder::Pool => (first_child?, tasks_share() / account.apps.max(1) as f64),
            Holder::App(app) => {
                let app = &ledger.apps()[&app];
                let rank =
                    Rank { priority: Reverse(app.priority.into()), share: 0, arrival: app.arrival };
                (rank, if app.pooled { app.cost } else { if_fair(app.queue, tasks_share()) })
            }
        };
        Some(Rank { share: share.to_bits(), ..rank })
    }
}
