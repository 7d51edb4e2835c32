//! The operator's limits: each queue's ceiling, and what one user may have of a queue.
//!
//! The formulas are the Capacity Scheduler's, so a job that fits there fits here.

use super::{Request, View};
use crate::ledger::App;
use crate::wait::Wait;
use crate::{PartitionId, QueueId, Resources};

pub(crate) fn check(request: Request) -> Result<(), Wait> {
    let Request { view, app, partition, .. } = request;
    if user_room(view, app, partition).is_none() {
        return Err(Wait::UserLimit);
    }
    let is_full = |&queue: &QueueId| {
        // Under a ceiling of the whole cluster, the nodes are the limit.
        let lacks_room = view.config.queues[queue.0].ceiling < 1.0
            && !request.size().fits_in(queue_room(view, queue, partition));
        lacks_room || (app.reserved.is_none() && view.barred.contains(&(queue, partition)))
    };
    view.queues_above(app).find(is_full).map_or(Ok(()), |queue| Err(Wait::QueueCeiling(queue)))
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
    view.cluster()[partition].capacity.scaled(view.config.queues[queue.0].ceiling)
}

/// What is left under the lowest of the ceilings above an application.
pub(crate) fn room_under_ceilings(view: View, app: &App, partition: PartitionId) -> Resources {
    let rooms = view.queues_above(app).map(|queue| queue_room(view, queue, partition));
    rooms.reduce(Resources::min).unwrap_or_default().max(Resources::ZERO)
}

fn queue_room(view: View, queue: QueueId, partition: PartitionId) -> Resources {
    ceiling(view, queue, partition) - view.account(queue).usage(partition).all
}

/// What is left of the user's limit, or nothing once the user is over it. Until then the user may
/// have one more container of any size.
pub(crate) fn user_room(view: View, app: &App, partition: PartitionId) -> Option<Resources> {
    let whole = view.cluster()[partition].capacity;
    let used = view.account(app.user_account).usage(partition).all;
    let limit = user_limit(view, app, partition);
    let within = used.fits_in(limit)
        || used.dominant_share(whole) <= view.config.charge(limit).dominant_share(whole);
    within.then(|| (limit - used).max(Resources::ZERO))
}

/// The most that one user may have, however few others there are.
pub(crate) fn user_cap(view: View, app: &App, partition: PartitionId) -> Resources {
    let queue = view.queue(app);
    let cap = match queue.user_limit_factor {
        Some(factor) if queue.guarantee > 0.0 => guarantee(view, app, partition).scaled(factor),
        _ => ceiling(view, app.queue, partition),
    };
    cap.min(view.cluster()[partition].capacity).rounded_up(view.config.minimum_allocation)
}

/// How many of the queue's users ask for tasks, counting this application's, and what they use.
pub(crate) fn active_users(view: View, app: &App, partition: PartitionId) -> (f64, Resources) {
    let users = view.account(app.queue).users.values();
    let active = users.filter(|&&user| user == app.user_account || view.account(user).asking > 0);
    active.fold((0.0, Resources::ZERO), |(count, used), &user| {
        (count + 1.0, used + view.account(user).usage(partition).all)
    })
}

fn user_limit(view: View, app: &App, partition: PartitionId) -> Resources {
    let cap = user_cap(view, app, partition);
    let least_share = view.queue(app).minimum_user_share;
    if least_share >= 1.0 {
        return cap;
    }
    let step = view.config.minimum_allocation;
    let (users, used_by_them) = active_users(view, app, partition);
    let in_queue = view.account(app.queue).usage(partition).all + step;
    let equal_part = (used_by_them + step).scaled(1.0 / users);
    let least_part = in_queue.max(guarantee(view, app, partition)).scaled(least_share);
    equal_part.max(least_part).rounded_up(step).min(cap)
}

fn guarantee(view: View, app: &App, partition: PartitionId) -> Resources {
    let whole = view.cluster()[partition].capacity;
    whole.scaled(view.queue(app).guarantee).max(view.config.minimum_allocation)
}
