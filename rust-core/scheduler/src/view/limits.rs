//! The operator's fixed limits: each queue's maximum capacity, and the most that one user may have.
//!
//! The formulas are the Capacity Scheduler's, so a job that fits there fits here.

use std::cmp::Ordering;

use frugal_config::ApplicationLimits;
use frugal_model::{PartitionId, QueueId, Resources};

use super::{Request, View};
use crate::ledger::App;

/// How many applications a queue takes, and how many of one user.
pub(crate) fn applications(view: View, queue: QueueId) -> ApplicationLimits {
    let partitions = view.cluster().partitions();
    let standing = partitions.map(|(id, it)| (&*it.name, it.capacity, view.bounds(queue, id)));
    view.config.application_limits(queue, standing)
}

/// Whether a full queue will have room for `size` once its tasks have ended.
pub(crate) fn will_have_room(
    view: View,
    queue: QueueId,
    partition: PartitionId,
    size: Resources,
) -> bool {
    size.fits_in(ceiling(view, queue, partition) - view.account(queue).usage(partition).lasting)
}

pub(crate) fn ceiling(view: View, queue: QueueId, partition: PartitionId) -> Resources {
    let (ceiling, nodes) = (view.bounds(queue, partition).ceiling, &view.cluster()[partition]);
    // Any queue may use idle nodes of a label that is not exclusive.
    let is_guest =
        ceiling == Resources::ZERO && partition != PartitionId::DEFAULT && !nodes.exclusive;
    if is_guest { nodes.capacity } else { ceiling }
}

/// What the Fair Scheduler would give a leaf among the queues that now have applications. Only
/// the `drf` policy divides more than memory, and of any other type this is the ceiling.
pub(crate) fn fair_share(view: View, leaf: QueueId, partition: PartitionId) -> Resources {
    let share = view.ledger.fair_share(view.config, leaf, partition);
    let mut bounded = ceiling(view, leaf, partition);
    bounded.0[0] = share.memory_mb();
    if view.config.queues[leaf.0].shares_vcores { share } else { bounded }
}

/// Under a ceiling of the whole partition, the nodes are the limit.
pub(crate) fn is_capped(view: View, queue: QueueId, partition: PartitionId) -> bool {
    ceiling(view, queue, partition) != view.cluster()[partition].capacity
}

/// What is left under the lowest of the ceilings above an application.
pub(crate) fn room_under_ceilings(view: View, app: &App, partition: PartitionId) -> Resources {
    let rooms = view.queues_above(app).map(|queue| queue_room(view, queue, partition));
    rooms.reduce(Resources::min).unwrap_or_default().max(Resources::ZERO)
}

pub(crate) fn queue_room(view: View, queue: QueueId, partition: PartitionId) -> Resources {
    ceiling(view, queue, partition) - view.account(queue).usage(partition).all
}

/// How many more of the request's containers the ceilings allow.
pub(crate) fn containers_under_ceilings(request: Request) -> i64 {
    let Request { view, app, partition, .. } = request;
    let capped = view.queues_above(app).filter(|&queue| is_capped(view, queue, partition));
    capped
        .map(|queue| queue_room(view, queue, partition).holds(request.size()))
        .fold(i64::MAX, i64::min)
}

/// Whether its user has more than the limit allows, by borrowing.
pub(crate) fn is_beyond_limit(view: View, app: &App, partition: PartitionId) -> bool {
    let used = view.account(app.user_account).usage(partition).all;
    room_under(view, partition, used, user_cap(view, app, partition)).is_none()
}

pub(crate) fn room_under(
    view: View,
    partition: PartitionId,
    used: Resources,
    limit: Resources,
) -> Option<Resources> {
    let within = used.fits_in(limit) || compare(view, partition, used, limit).is_le();
    within.then(|| (limit - used).max(Resources::ZERO))
}

/// By the resource types that count, the dominant one first.
pub(crate) fn compare(view: View, partition: PartitionId, a: Resources, b: Resources) -> Ordering {
    view.config.charge(a).compare(view.config.charge(b), view.cluster()[partition].capacity)
}

/// The most that one user may have, however few others there are.
pub(crate) fn user_cap(view: View, app: &App, partition: PartitionId) -> Resources {
    let is_promised = view.bounds(app.queue, partition).guarantee != Resources::ZERO;
    let step = view.config.minimum_allocation;
    let cap = match view.queue(app).user_limit_factor {
        Some(factor) if is_promised => guarantee(view, app, partition).scaled(factor),
        _ => ceiling(view, app.queue, partition),
    };
    let whole = view.cluster()[partition].capacity;
    weighted(view, app, cap.rounded_up(step)).min(whole.rounded_up(step))
}

pub(crate) fn user_weight(view: View, app: &App) -> f64 {
    view.queue(app).user_weight(&app.submission.user)
}

pub(super) fn weighted(view: View, app: &App, limit: Resources) -> Resources {
    limit.scaled(user_weight(view, app)).rounded_down(view.config.minimum_allocation)
}

pub(super) fn guarantee(view: View, app: &App, partition: PartitionId) -> Resources {
    view.bounds(app.queue, partition).guarantee.max(view.config.minimum_allocation)
}
