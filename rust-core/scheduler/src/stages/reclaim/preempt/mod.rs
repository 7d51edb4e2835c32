//! Preempt: whose containers make way for a queue, or an application within one, that has less
//! than its due?
//!
//! Only where the operator turned it on. The plan is made anew once a heartbeat interval, and a
//! container ends once it has been in every plan for the length of its warning.

mod plan;

use frugal_config::Preemption;
use frugal_model::{AppId, ContainerId, Millis, PartitionId, QueueId};
use rustc_hash::FxHashMap;

pub(crate) use self::plan::Step;
use self::plan::{Goal, Plan};
use crate::view::due::{self, EQUAL, Want, within};
use crate::view::{SAMPLED, View};

/// Who has too little.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Starved {
    /// A leaf queue, by the claim at this position.
    Queue(QueueId, usize),
    /// An application, within its queue.
    App(AppId),
}

/// Since when each has had too little of a partition.
pub(crate) type Shortfalls = FxHashMap<(Starved, PartitionId), Millis>;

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
        let apps = view.ledger.active();
        let wants = Vec::from_iter(apps.filter_map(|app| Want::of(view, app, partition)));
        if wants.is_empty() || used(QueueId(0)) < terms.least_use {
            continue;
        }
        let dues = due::shares(view, partition, &wants);
        let leaves = within::leaves(view, partition, &wants);

        let mut has_lasted = |starved: Starved, after: Millis| {
            let since = shortfalls.get(&(starved, partition)).copied().unwrap_or(view.now);
            lasting.insert((starved, partition), since);
            view.now >= since + after
        };
        let mut goal = |want: Want| {
            let (app, due) = (want.request.app, dues[want.request.app.queue.0]);
            let claims = view.queue(app).claims.iter().enumerate();
            let ripe = claims.filter(|_| !want.is_at_own_limit).filter_map(|(at, claim)| {
                let goal = (claim.share * due).max(share(claim.size)).min(due);
                let is_short = used(app.queue) < goal - EQUAL;
                (is_short && has_lasted(Starved::Queue(app.queue, at), claim.after)).then_some(goal)
            });
            let of_queue = ripe.reduce(f64::max);
            let within = leaves.get(&app.queue).filter(|leaf| {
                leaf.is_starved(app, leaf.used_by(app))
                    && has_lasted(Starved::App(app.id), leaf.terms.after)
            });
            (of_queue.is_some() || within.is_some()).then_some(Goal { of_queue, within })
        };
        let mut claimants = Vec::from_iter(wants.iter().filter_map(|&it| Some((it, goal(it)?))));
        // What a queue wins goes first to those who would otherwise take it from their neighbours.
        claimants.sort_by_key(|(Want { request, .. }, goal)| {
            (-i64::from(request.app.priority), goal.within.is_none(), request.app.arrival)
        });
        if !claimants.is_empty() {
            let mut plan = Plan::new(view, partition, &dues, &leaves, warnings);
            claimants.iter().take(SAMPLED).for_each(|&(want, goal)| plan.serve(want, goal));
            steps.extend(plan.steps());
        }
    }
    (steps, lasting)
}
