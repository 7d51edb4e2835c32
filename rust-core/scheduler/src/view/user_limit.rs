//! The user limit, which changes as a queue's users come and go, and the check of a grant against
//! it and the queues' maximum capacities. The formulas are the Capacity Scheduler's.

use std::cmp;

use frugal_config::Method;
use frugal_model::{PartitionId, QueueId, Resources};

use super::limits::{
    compare, guarantee, is_capped, queue_room, room_under, room_under_ceilings, user_cap, weighted,
};
use super::progress::{Horizon, Need};
use super::{Request, View};
use crate::hold::{Hold, Until};
use crate::ledger::{AccountId, App};
use crate::wait::Wait;

const SHIPPED_USER_LIMIT_FACTOR: f64 = 1.0;

pub(crate) fn check(request: Request) -> Result<(), Hold> {
    check_together(request, request.size())
}

/// The same for containers of this `total`, of which the request's is the last.
pub(crate) fn check_together(request: Request, total: Resources) -> Result<(), Hold> {
    let Request { view, app, partition, .. } = request;
    let room = match app.hints.gang {
        _ if view.is_lending() && lends_beyond_limit(view, app) => {
            let used = view.account(app.user_account).usage(partition).all;
            let cap = view.cluster()[partition].capacity;
            room_under(view, partition, used, present(view, app, partition, cap))
        }
        Some(_) if is_only_user_at_work(view, app, partition) => {
            // Waiting gangs would otherwise each hold the other's user to half of the queue.
            let usage = view.account(app.user_account).usage(partition);
            room_under(view, partition, usage.all, user_cap(view, app, partition))
        }
        _ => user_room(view, app, partition),
    };
    if !room.is_some_and(|room| (total - request.size()).fits_in(room)) {
        return Err(Until::UserRoom.because(Wait::UserLimit));
    }
    let is_full = |&queue: &QueueId| {
        let lacks_room =
            is_capped(view, queue, partition) && !total.fits_in(queue_room(view, queue, partition));
        lacks_room || (app.reserved.is_empty() && view.barred.contains(&(queue, partition)))
    };
    let full = view.queues_above(app).find(is_full);
    full.map_or(Ok(()), |queue| Err(Until::QueueRoom(queue).because(Wait::QueueCeiling(queue))))
}

/// What an application could take of a partition now, were its free room all on one node.
pub(crate) fn free_room(view: View, app: &App, partition: PartitionId) -> Resources {
    let of_user = user_room(view, app, partition).unwrap_or_default();
    room_under_ceilings(view, app, partition).min(of_user)
}

/// What is left of the user's limit, or nothing once the user is over it. Until then the user may
/// have one more container of any size.
pub(crate) fn user_room(view: View, app: &App, partition: PartitionId) -> Option<Resources> {
    let usage = view.account(app.user_account).usage(partition);
    // If loans counted, they would keep out the user's containers that cannot borrow.
    let has_loans = usage.lent != Resources::ZERO && lends_beyond_limit(view, app);
    let used = if has_loans { usage.all - usage.lent } else { usage.all };
    room_under(view, partition, used, present(view, app, partition, user_cap(view, app, partition)))
}

/// How many more of the request's containers are wanted, and within its user's limit.
pub(crate) fn containers_allowed(request: Request) -> i64 {
    let Request { view, app, partition, .. } = request;
    let of_user = user_room(view, app, partition).map_or(0, |room| room.holds(request.size()) + 1);
    of_user.min(request.ask.demand.count.into())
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

/// The weight of the queue's users that ask for tasks, counting this application's, and what they
/// use.
fn active_users(view: View, app: &App, partition: PartitionId) -> (f64, Resources) {
    users_that(view, app, partition, |it| it == app.user_account || is_asking(view, app, it))
}

/// The weight of those users, and of the ones whose applications have all yet to start.
pub(crate) fn users_with_a_wish(view: View, app: &App, partition: PartitionId) -> f64 {
    let is_pending = |user| view.account(user).apps > 0 && view.account(user).running == 0;
    let counts = |it| it == app.user_account || is_asking(view, app, it) || is_pending(it);
    users_that(view, app, partition, counts).0
}

/// To an admitted application, a user does not count whose applications all run on loan. To one
/// that is stuck, nor does a user who cannot go on until it or others have ended.
fn is_asking(view: View, app: &App, user: AccountId) -> bool {
    let asking = view.account(user).asking;
    let is_theirs = |other: &&App| other.user_account == user && other.asking;
    let borrowers = || {
        let theirs = view.ledger.active_in(app.queue).filter(is_theirs);
        theirs.filter(|other| !other.admission.is_admitted).count()
    };
    let could_go_on = || {
        let mut needs = view.ledger.active_in(app.queue).filter(is_theirs).flat_map(|other| {
            let whole = Need::whole(view, other);
            if whole.is_empty() { Need::all(view, other) } else { whole }
        });
        needs.any(|need| {
            let mut room = need.room(Horizon::Executors);
            room.keep_executors_of(app);
            need.is_met_in(&room)
        })
    };
    asking > 0
        && (!app.admission.is_admitted
            || view.ledger.lasting_loans().is_empty()
            || asking > borrowers())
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
pub(crate) fn present(view: View, app: &App, partition: PartitionId, cap: Resources) -> Resources {
    match view.queue(app).minimum_user_share {
        1.0.. => cap,
        _ => limit_among(view, app, partition, cap, active_users(view, app, partition)),
    }
}

/// The limit as the Capacity Scheduler tells it: beyond the queue's guarantee it is only one
/// container ahead of what is used, and a user who asks for nothing has no equal part.
pub(crate) fn as_told(view: View, app: &App, partition: PartitionId) -> Resources {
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
