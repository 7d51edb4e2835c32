//! Lend: who may use room meanwhile, and when is it taken back? (CategoryS)
//!
//! Reserved room, and room beyond the shipped user limit, would idle. It is lent to MapReduce's
//! maps, which lose nothing but their own work when they are recalled. A request gets lent room
//! back by reserving its node: once the loans are all that is in its way, they are recalled.
//!
//! A map may have side effects, so only one that is known to [tolerate](tolerates_recall) a second
//! run is recalled. Any other borrows only while nobody else is there, and is left to end.

use frugal_config::Method;
use frugal_model::{Millis, NodeId, Resources, Role};

use crate::ledger::{App, Container, Loan, Node};
use crate::view::timeline::Forecast;
use crate::view::{Request, Round, View, limits, user_limit};

/// A job is large if one of its containers takes more than this part of the average node.
const LARGE: f64 = 1.0 / 3.0;
/// A job stops borrowing when it has had this many more recalls than loans that succeeded.
const STRIKES: u32 = 3;
/// Maps that cannot be recalled borrow once no other user or queue has been active for this long,
const ALONE_HEARTBEATS: u64 = 300;
/// if they take no longer than this.
const SHORT_HEARTBEATS: u64 = 90;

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

/// Whether the job has said that its tasks may run twice, or the operator has for its queue.
pub(super) fn tolerates_recall(view: View, app: &App) -> bool {
    app.hints.borrows.unwrap_or_else(|| may_be_preempted(view, app))
}

/// Whether its lasting containers may be loans. Once one has been recalled, or an attempt has ended,
/// it goes on only as under a stock scheduler, so nothing is recalled again and again.
pub(super) fn may_stay_on_loan(view: View, app: &App) -> bool {
    view.config.uses(Method::Admission)
        && !app.admission.has_restarted
        && app.hints.borrows.unwrap_or_else(|| {
            app.workload.resumes_its_work()
                || (may_be_preempted(view, app) && app.workload.survives_preemption())
        })
}

/// Whether its ApplicationMaster could be recalled, and start again with no work repeated.
pub(super) fn can_move(Request { view, app, .. }: Request) -> bool {
    may_stay_on_loan(view, app) && app.submission.is_restartable && app.workload.resumes_its_work()
}

fn may_be_preempted(view: View, app: &App) -> bool {
    view.config.preemption.is_some() && view.queue(app).preemptable
}

/// Whether its user has long had the cluster alone, and whoever comes would soon have the room back.
fn will_not_be_missed(request: Request) -> bool {
    let Request { view, app, .. } = request;
    let alone_since = view.ledger.one_user_since(app);
    alone_since.is_some_and(|since| since == Millis(0) || view.has_been(ALONE_HEARTBEATS, since))
        && request.measured_work_ms().is_some_and(|work_ms| {
            let fastest = view.cluster().open(request.partition).next();
            let speed = fastest.map_or(1.0, |node| request.speed_of(node).one_task);
            work_ms / speed <= view.heartbeats_ms(SHORT_HEARTBEATS)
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

/// Whether the request may have this container ended.
pub(super) fn may_recall(request: Request, container: &Container) -> bool {
    let loan = container
        .tenant
        .filter(|it| it.loan == Loan::Lent && !it.lasting && it.app != request.app.id);
    loan.is_some_and(|tenant| {
        let borrower = &request.view.ledger.apps()[&tenant.app];
        let is_owed = outranks(request, container.size)
            || (!request.ask.is_for_copies
                && limits::is_beyond_limit(request.view, borrower, request.partition));
        is_owed && tolerates_recall(request.view, borrower)
    })
}

/// Whether it needs more at once than a borrower of this size does.
fn outranks(request: Request, size: Resources) -> bool {
    !request.ask.is_for_copies
        && (request.app.hints.gang.is_some() || !request.size().fits_in(size))
}

/// The request that `node` is reserved for.
pub(super) fn holder<'a>(view: View<'a>, node: &Node) -> Option<Request<'a>> {
    let held = node.reservation?;
    let app = &view.ledger.apps()[&held.app];
    app.asks.contains_key(&held.key).then(|| Request::new(view, app, held.key, node.partition))
}

/// How long it should be until `size` fits on `node`, if the request recalls the loans that it may.
pub(crate) fn ready_ms<'a>(forecast: Forecast<'a>, node: &'a Node, size: Resources) -> f64 {
    forecast.on(node).ready_ms(size, |container| may_recall(forecast.request, container))
}

/// Whether what is reserved on `node` fits once the loans that the request may recall have left.
fn is_ready(request: Request, node: &Node) -> bool {
    let going = request.view.ledger.containers_on(node);
    let going = going.filter(|it| it.is_leaving() || may_recall(request, it));
    let room = going.fold(node.free(), |room, it| room + it.size);
    node.reservation.is_some_and(|held| held.size.fits_in(room))
}

/// Whether the holder of `node` needs it now. A gang needs none of its nodes until all are ready.
pub(super) fn is_due(holder: Request, node: &Node) -> bool {
    holder.app.unready_node.is_none() && is_ready(holder, node)
}

/// One of the nodes that a gang has reserved where more than loans is in its way. The search goes on
/// from the last such node, so it visits each node about once while the gang gathers.
pub(crate) fn unready_node(view: View, gang: &App) -> Option<NodeId> {
    let from = gang.unready_node.unwrap_or(NodeId(0));
    let mut nodes = gang.reserved.range(from..).chain(gang.reserved.range(..from)).copied();
    nodes.find(|&node| {
        let node = &view.cluster()[node];
        !holder(view, node).is_some_and(|holder| is_ready(holder, node))
    })
}
