//! The operator's limits: each queue's ceiling, and what one user may have of a queue.
//!
//! The formulas are the Capacity Scheduler's, so a job that fits there fits here.

use std::cmp::{self, Ordering};

use super::progress::{Horizon, Need};
use super::{Request, View};
use crate::config::Method;
use crate::ledger::{AccountId, App};
use crate::wait::Wait;
use crate::{PartitionId, QueueId, Resources};

const SHIPPED_USER_LIMIT_FACTOR: f64 = 1.0;

pub(crate) fn check(request: Request) -> Result<(), Wait> {
    check_together(request, request.size())
}

/// The same for containers of this `total`, of which the request's is the last.
pub(crate) fn check_together(request: Request, total: Resources) -> Result<(), Wait> {
    let Request { view, app, partition, .. } = request;
    let room = match view.lending {
        Some(_) if lends_beyond_limit(view, app) => {
            let used = view.account(app.user_account).usage(partition).all;
            let cap = view.cluster()[partition].capacity;
            room_under(view, partition, used, user_limit(view, app, partition, cap))
        }
        _ if app.hints.gang.is_some() && is_only_user_at_work(view, app, partition) => {
            // Waiting gangs would otherwise each hold the other's user to half of the queue.
            let usage = view.account(app.user_account).usage(partition);
            room_under(view, partition, usage.all, user_cap(view, app, partition))
        }
        _ => user_room(view, app, partition),
    };
    if !room.is_some_and(|room| (total - request.size()).fits_in(room)) {
        return Err(Wait::UserLimit);
    }
    let is_full = |&queue: &QueueId| {
        let lacks_room =
            is_capped(view, queue, partition) && !total.fits_in(queue_room(view, queue, partition));
        lacks_room || (app.reserved.is_empty() && view.barred.contains(&(queue, partition)))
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
    let (ceiling, nodes) = (view.bounds(queue, partition).ceiling, &view.cluster()[partition]);
    // Any queue may use idle nodes of a label that is not exclusive.
    let is_guest =
        ceiling == Resources::ZERO && partition != PartitionId::DEFAULT && !nodes.exclusive;
    if is_guest { nodes.capacity } else { ceiling }
}

/// What the Fair Scheduler would give a leaf among the queues that now have applications. Only
/// the `drf` policy divides more than memory, and of any other type this is the ceiling.
pub(crate) fn fair_share(view: View, leaf: QueueId, partition: PartitionId) -> Resources {
    let nodes = &view.cluster()[partition];
    let is_active = |queue| queue == leaf || view.account(queue).apps > 0;
    let share = view.config.shares_among(&nodes.name, nodes.capacity, is_active)[leaf.0];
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

/// What an application could take of a partition now, were its free room all on one node.
pub(crate) fn free_room(view: View, app: &App, partition: PartitionId) -> Resources {
    let of_user = user_room(view, app, partition).unwrap_or_default();
    room_under_ceilings(view, app, partition).min(of_user)
}

pub(crate) fn queue_room(view: View, queue: QueueId, partition: PartitionId) -> Resources {
    ceiling(view, queue, partition) - view.account(queue).usage(partition).all
}

/// What is left of the user's limit, or nothing once the user is over it. Until then the user may
/// have one more container of any size.
pub(crate) fn user_room(view: View, app: &App, partition: PartitionId) -> Option<Resources> {
    let usage = view.account(app.user_account).usage(partition);
    // If loans counted, they would keep out the user's containers that cannot borrow.
    let has_loans = usage.lent != Resources::ZERO && lends_beyond_limit(view, app);
    let used = if has_loans { usage.all - usage.lent } else { usage.all };
    room_under(
        view,
        partition,
        used,
        user_limit(view, app, partition, user_cap(view, app, partition)),
    )
}

/// How many more of the request's containers are wanted, and within its user's limit.
pub(crate) fn containers_allowed(request: Request) -> i64 {
    let Request { view, app, partition, .. } = request;
    let of_user = user_room(view, app, partition).map_or(0, |room| room.holds(request.size()) + 1);
    of_user.min(request.ask.demand.count.into())
}

/// How many more of them the ceilings allow.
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

fn is_only_user_at_work(view: View, app: &App, partition: PartitionId) -> bool {
    let [of_queue, of_user] =
        [app.queue.into(), app.user_account].map(|it| view.account(it).usage(partition));
    of_queue.all - of_queue.masters == of_user.all - of_user.masters
}

/// The shipped file spells the factor out, so finding it there shows no choice.
fn lends_beyond_limit(view: View, app: &App) -> bool {
    view.queue(app).user_limit_factor == Some(SHIPPED_USER_LIMIT_FACTOR)
        && view.config.uses(Method::Lending)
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

/// The weight of the queue's users that ask for tasks, counting this application's, and what they
/// use.
pub(crate) fn active_users(view: View, app: &App, partition: PartitionId) -> (f64, Resources) {
    users_that(view, app, partition, |it| it == app.user_account || is_asking(view, app, it))
}

/// The weight of those users, and of the ones whose applications have all yet to start.
pub(crate) fn users_with_a_wish(view: View, app: &App, partition: PartitionId) -> f64 {
    let is_pending = |user| view.account(user).apps > 0 && view.account(user).running == 0;
    let counts = |it| it == app.user_account || is_asking(view, app, it) || is_pending(it);
    users_that(view, app, partition, counts).0
}

/// To an admitted application, a user does not count whose applications all run on loan. To one
/// that is stuck, nor does a user who can have nothing until applications end.
fn is_asking(view: View, app: &App, user: AccountId) -> bool {
    let asking = view.account(user).asking;
    let is_theirs = |other: &&App| other.user_account == user && other.asking;
    let borrowers = || {
        let loans = view.ledger.lasting_loans().iter().map(|id| &view.ledger.containers()[id]);
        let masters = loans.filter(|it| it.is_master()).filter_map(|it| it.tenant);
        let apps = masters.map(|tenant| &view.ledger.apps()[&tenant.app]);
        apps.filter(is_theirs).filter(|other| !other.admission.is_admitted).count()
    };
    let could_go_on = || {
        let mut needs = view.ledger.active().filter(is_theirs).flat_map(|it| Need::all(view, it));
        needs.any(|need| need.is_met_at(Horizon::Executors))
    };
    asking > 0
        && (!app.admission.is_admitted || asking > borrowers())
        && (!(app.may_be_gathering() && view.is_quiet(app)) || could_go_on())
}

fn users_that(
    view: View,
    app: &App,
    partition: PartitionId,
    count: impl Fn(AccountId) -> bool,
) -> (f64, Resources) {
    let users = view.account(app.queue).users.iter().filter(|&(_, &it)| count(it));
    users.fold((0.0, Resources::ZERO), |(weight, used), (name, &user)| {
        (weight + view.queue(app).user_weight(name), used + view.account(user).usage(partition).all)
    })
}

/// Where every user may have all of the queue, the limit grows with each grant until it is `cap`.
pub(crate) fn user_limit(
    view: View,
    app: &App,
    partition: PartitionId,
    cap: Resources,
) -> Resources {
    match view.queue(app).minimum_user_share {
        1.0.. => cap,
        _ => limit_among(view, app, partition, cap, active_users(view, app, partition)),
    }
}

/// The limit as the Capacity Scheduler tells it: beyond the queue's guarantee it is only one
/// container ahead of what is used, and a user who asks for nothing has no equal part.
pub(crate) fn told_user_limit(view: View, app: &App, partition: PartitionId) -> Resources {
    let asking = users_that(view, app, partition, |user| view.account(user).asking > 0);
    limit_among(view, app, partition, user_cap(view, app, partition), asking)
}

fn limit_among(
    view: View,
    app: &App,
    partition: PartitionId,
    cap: Resources,
    (users, used_by_them): (f64, Resources),
) -> Resources {
    let step = view.config.minimum_allocation;
    let by_share = |a: &Resources, b: &Resources| compare(view, partition, *a, *b);
    let (whole, promised) = (view.cluster()[partition].capacity, guarantee(view, app, partition));
    let used_share = view.account(app.queue).usage(partition).all.dominant_share(whole);
    let used = whole.part(used_share).rounded_up(step);
    let in_queue = if by_share(&used, &promised).is_lt() { promised } else { used + step };
    let equal_part = (used_by_them + step).part(if users > 0.0 { 1.0 / users } else { 0.0 });
    let least_part = in_queue.part(view.queue(app).minimum_user_share);
    let limit = cmp::max_by(least_part, equal_part, by_share).rounded_up(step);
    cmp::min_by(weighted(view, app, limit), cap, by_share)
}

fn weighted(view: View, app: &App, limit: Resources) -> Resources {
    limit.scaled(user_weight(view, app)).rounded_down(view.config.minimum_allocation)
}

fn guarantee(view: View, app: &App, partition: PartitionId) -> Resources {
    view.bounds(app.queue, partition).guarantee.max(view.config.minimum_allocation)
}
