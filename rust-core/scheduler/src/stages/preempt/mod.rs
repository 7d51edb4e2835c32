//! Preempt: whose containers make way for a queue that has less than its due?
//!
//! Only where the operator turned it on. The plan is made anew once a heartbeat interval, and a
//! container ends once it has been in every plan for the length of its warning.

mod due;
mod plan;

use rustc_hash::FxHashMap;

use self::due::Want;
use self::plan::Plan;
pub(crate) use self::plan::Step;
use super::View;
use crate::config::Preemption;
use crate::{ContainerId, Millis, PartitionId, QueueId};

/// Each plan is for this many applications at most.
const CLAIMANTS: usize = 32;
/// Shares that differ by less than this are equal.
const EQUAL: f64 = 1e-7;

/// Since when each claim of a leaf queue, by its position, has been unmet in a partition.
pub(crate) type Shortfalls = FxHashMap<(QueueId, PartitionId, usize), Millis>;

/// Since when each container has been warned.
pub(crate) type Warnings = FxHashMap<ContainerId, Millis>;

/// The containers to end, each group for the sake of one that waits, and the shortfalls of now.
pub(crate) fn plan(
    view: View,
    terms: Preemption,
    shortfalls: &Shortfalls,
    warnings: &Warnings,
) -> (Vec<Step>, Shortfalls) {
    let (mut steps, mut lasting) = (Vec::new(), Shortfalls::default());
    for (partition, _) in view.cluster().partitions() {
        let share = |size| due::share_of(view, partition, size);
        let used = |queue: QueueId| share(view.account(queue).usage(partition).all);
        let apps = view.ledger.apps().values();
        let mut wants = Vec::from_iter(apps.filter_map(|app| Want::of(view, app, partition)));
        if wants.is_empty() || used(QueueId(0)) < terms.least_use {
            continue;
        }
        let dues = due::shares(view, partition, &wants);

        // How much a queue may have by preempting.
        let mut goal = |queue: QueueId| {
            let claims = view.config.queues[queue.0].claims.iter().enumerate();
            let ripe = claims.filter_map(|(at, claim)| {
                let goal = (claim.share * dues[queue.0]).max(share(claim.size)).min(dues[queue.0]);
                let key = (used(queue) < goal - EQUAL).then_some((queue, partition, at))?;
                let since = shortfalls.get(&key).copied().unwrap_or(view.now);
                lasting.insert(key, since);
                (view.now >= since + claim.after).then_some(goal)
            });
            ripe.reduce(f64::max)
        };
        wants.sort_by_key(|want| (-i64::from(want.request.app.priority), want.request.app.arrival));
        let claimants = wants.iter().filter_map(|&it| Some((it, goal(it.request.app.queue)?)));
        let claimants = Vec::from_iter(claimants);
        if !claimants.is_empty() {
            let mut plan = Plan::new(view, partition, &dues, warnings);
            claimants.iter().take(CLAIMANTS).for_each(|&(want, goal)| plan.serve(want, goal));
            steps.extend(plan.steps());
        }
    }
    (steps, lasting)
}
