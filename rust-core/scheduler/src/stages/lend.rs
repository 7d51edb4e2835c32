//! Lend: who may use room meanwhile, and when is it taken back? (CategoryS)
//!
//! Reserved room, and room beyond the shipped user limit, would idle. It is lent to MapReduce's
//! maps, which lose nothing but their own work when they are recalled. A request gets lent room
//! back by reserving its node: once the loans are all that is in its way, they are recalled.
//!
//! A map may have side effects, so only one that is known to [tolerate](tolerates_recall) a second
//! run is recalled. Any other borrows only while nobody else is there, and is left to end.

use frugal_model::{Millis, Role};

use crate::ledger::{App, Node};
use crate::view::loans::{holder, is_due, outranks, ready_ms, tolerates_recall};
use crate::view::scale::{MEMORY, PATIENCE};
use crate::view::timeline::Forecast;
use crate::view::{Request, Round, View, user_limit};

/// A job is large if one of its containers takes more than this part of the average node.
const LARGE: f64 = 1.0 / 3.0;
/// A job stops borrowing when it has had this many more recalls than loans that succeeded.
const STRIKES: u32 = 3;

/// The application's requests that may borrow.
pub(crate) fn requests<'a>(view: View<'a>, app: &'a App) -> impl Iterator<Item = Request<'a>> {
    let may_borrow = app.hints.borrows != Some(false)
        && app.hints.gang.is_none()
        && app.recalls.strikes < STRIKES;
    let maps = app.wanted().filter(move |(_, ask)| may_borrow && ask.demand.role == Role::Map);
    let requests = maps.flat_map(move |(key, ask)| {
        view.partitions_for(ask).map(move |partition| Request::new(view, app, key, partition))
    });
    requests.filter(move |&request| tolerates_recall(view, app) || will_not_be_missed(request))
}

/// A large job reserves room, and a small one borrows it.
pub(crate) fn is_large(view: View, app: &App) -> bool {
    let (size, cluster) = (app.seen.largest_task, view.cluster());
    app.hints.gang.is_some()
        || (!size.fits_in(view.config.minimum_allocation)
            && size.dominant_share(cluster.capacity()) * cluster.node_count() as f64 > LARGE)
}

/// Whether its user has long had the cluster alone, and whoever comes would soon have the room back.
fn will_not_be_missed(request: Request) -> bool {
    let Request { view, app, .. } = request;
    let alone_since = view.ledger.one_user_since(app);
    alone_since.is_some_and(|since| since == Millis(0) || view.has_been(MEMORY, since))
        && request.measured_work_ms().is_some_and(|work_ms| {
            let fastest = view.cluster().open(request.partition).next();
            let speed = fastest.map_or(1.0, |node| request.speed_of(node).one_task);
            work_ms / speed <= view.heartbeats_ms(PATIENCE)
        })
}

/// Whether the request may borrow the room that is reserved on `node`.
pub(super) fn offers<'a>(request: Request<'a>, node: &'a Node) -> bool {
    let view = request.view;
    let Some(held) = node.reservation.filter(|_| view.is_lending()) else {
        return false;
    };
    let Some(lender) = holder(view, node).filter(|_| held.app != request.app.id) else {
        return false;
    };
    let ends_in_time = || {
        let needed_ms = ready_ms(Forecast::new(lender), node, held.size);
        Forecast::new(request).time_on(node).as_f64() <= needed_ms
    };
    request.size().fits_in(node.free())
        && tolerates_recall(view, request.app)
        && !is_large(view, request.app)
        && outranks(lender, request.size())
        && !is_due(lender, node)
        && (view.round == Round::AnyLoans || ends_in_time())
}

pub(super) fn is_loan(request: Request, node: &Node) -> bool {
    let Request { view, app, partition, .. } = request;
    view.is_lending()
        && (!request.has_room_on(node) || user_limit::user_room(view, app, partition).is_none())
}
