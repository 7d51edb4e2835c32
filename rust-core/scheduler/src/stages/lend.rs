//! Lend: who may use room meanwhile, and when is it taken back? (CategoryS)
//!
//! Reserved room, and room beyond the shipped user limit, would idle. It is lent to MapReduce's
//! maps, which lose nothing but their own work when they are recalled. A request gets lent room
//! back by reserving its node: once the loans are all that is in its way, they are recalled.
//!
//! A map may have side effects, so only one that is known to [tolerate](tolerates_recall) a second
//! run is recalled. Any other borrows only while nobody else is there, and is left to end.

use super::forecast::Forecast;
use super::{Placement, Request, View, limits, reserve};
use crate::estimator::Estimator;
use crate::ledger::{App, Container, Loan, Node};
use crate::workload::Role;
use crate::{ContainerId, Millis, QueueId, Resources};

/// A job stops borrowing when it has had this many more recalls than loans that succeeded.
const STRIKES: u32 = 3;
/// Maps that cannot be recalled borrow once no other user or queue has been active for this long,
const ALONE_HEARTBEATS: u64 = 300;
/// if they take no longer than this.
const SHORT_HEARTBEATS: u64 = 90;

/// Which maps may have reserved room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Terms {
    /// Those that should end before it is needed.
    Timely,
    Any,
}

/// A place for one of the application's maps, on the view's terms.
pub(crate) fn consider(view: View, app: &App) -> Option<Placement> {
    if app.hints.borrows == Some(false)
        || app.hints.gang.is_some()
        || app.recalls.strikes >= STRIKES
    {
        return None;
    }
    let maps = app.wanted().filter(|(_, ask)| ask.demand.role == Role::Map);
    let requests = maps.flat_map(|(key, ask)| {
        view.partitions_for(ask).map(move |partition| Request::new(view, app, key, partition))
    });
    let may_borrow =
        |&request: &Request| tolerates_recall(view, app) || will_not_be_missed(request);
    requests.filter(may_borrow).find_map(|request| super::propose(request, None).ok())
}

/// Whether the job has said that its tasks may run twice, or the operator has for its queue.
pub(super) fn tolerates_recall(view: View, app: &App) -> bool {
    app.hints.borrows.unwrap_or_else(|| may_be_preempted(view, app))
}

pub(super) fn may_be_preempted(view: View, app: &App) -> bool {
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
            work_ms / speed <= (view.config.heartbeat * SHORT_HEARTBEATS).as_f64()
        })
}

/// Whether the request may borrow the room that is reserved on `node`.
pub(super) fn offers(request: Request, node: &Node) -> bool {
    let view = request.view;
    let (Some(terms), Some(held)) = (view.lending, node.reservation) else {
        return false;
    };
    let Some(lender) = holder(view, node).filter(|_| held.app != request.app.id) else {
        return false;
    };
    let ends_in_time = || {
        let needed_ms = reserve::ready_ms(lender, node, held.size);
        Forecast::new(request).time_on(node).as_f64() <= needed_ms
    };
    request.size().fits_in(node.free())
        && tolerates_recall(view, request.app)
        && !reserve::is_large(view, request.app)
        && outranks(lender, request.size())
        && !is_due(lender, node)
        && (terms == Terms::Any || ends_in_time())
}

pub(super) fn is_loan(request: Request, node: &Node) -> bool {
    let Request { view, app, partition, .. } = request;
    view.lending.is_some()
        && (!request.has_room_on(node) || limits::user_room(view, app, partition).is_none())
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
fn holder<'a>(view: View<'a>, node: &Node) -> Option<Request<'a>> {
    let held = node.reservation?;
    let app = &view.ledger.apps()[&held.app];
    app.asks.contains_key(&held.key).then(|| Request::new(view, app, held.key, node.partition))
}

/// Whether `size` fits on `node` once the loans that the request may recall have left.
pub(super) fn is_ready(request: Request, node: &Node, size: Resources) -> bool {
    let going = request.view.ledger.containers_on(node);
    let going = going.filter(|it| it.is_leaving() || may_recall(request, it));
    size.fits_in(going.fold(node.free(), |room, it| room + it.size))
}

/// Whether the holder of `node` needs it now. A gang needs none of its nodes until all are ready.
fn is_due(holder: Request, node: &Node) -> bool {
    let ready = |node: &Node| node.reservation.is_some_and(|it| is_ready(holder, node, it.size));
    ready(node) && (holder.app.hints.gang.is_none() || holder.reserved_nodes().all(ready))
}

/// The loans to end so that an application can start on the nodes that it has reserved.
pub(crate) fn recalls_for_room(view: View, app: &App) -> Vec<ContainerId> {
    let nodes = app.reserved.iter().map(|&node| &view.cluster()[node]);
    let lent = nodes.filter(|node| node.usage.lent != Resources::ZERO);
    let recalls = lent.filter_map(|node| {
        let request = holder(view, node).filter(|&holder| is_due(holder, node))?;
        let lack = node.reservation?.size - node.free();
        Some(cheapest(request, node.containers.iter().copied(), lack).0)
    });
    recalls.flatten().collect()
}

/// The loans to end so that a request can start under the ceiling of `queue`.
pub(crate) fn recalls_for_ceiling(request: Request, queue: QueueId) -> Vec<ContainerId> {
    let Request { view, partition, .. } = request;
    let is_under_it = |id: &ContainerId| {
        let container = &view.ledger.containers()[id];
        let borrower = container.tenant.map(|tenant| &view.ledger.apps()[&tenant.app]);
        view.cluster()[container.node].partition == partition
            && borrower.is_some_and(|borrower| {
                view.queues_above(borrower).any(|above| above == queue)
                    && limits::is_beyond_limit(view, borrower, partition)
            })
    };
    let room = limits::queue_room(view, queue, partition);
    let wanted = request.size().scaled(limits::containers_allowed(request) as f64);
    let loans = view.ledger.loans().iter().copied().filter(is_under_it);
    let (recalls, freed) = cheapest(request, loans, wanted - room);
    if request.size().fits_in(room + freed) { recalls } else { Vec::new() }
}

/// Those of the containers whose recall makes up for `lack` with the least work lost, and the room
/// that they free together with any that are leaving already.
fn cheapest(
    request: Request,
    containers: impl Iterator<Item = ContainerId>,
    lack: Resources,
) -> (Vec<ContainerId>, Resources) {
    let view = request.view;
    let mut freed = Resources::ZERO;
    let mut loans = Vec::new();
    for id in containers {
        let container = &view.ledger.containers()[&id];
        if container.is_leaving() {
            freed += container.size;
        } else if let Some(tenant) = container.tenant.filter(|_| may_recall(request, container)) {
            let node = &view.cluster()[container.node];
            loans.push((
                Estimator::done_ms(view.now, node, &tenant, request.limit),
                id,
                container.size,
            ));
        }
    }
    loans.sort_by(|a, b| a.0.total_cmp(&b.0));
    loans.retain(|&(.., size)| {
        let helps = (lack - freed).types() & size.types() != 0;
        freed += if helps { size } else { Resources::ZERO };
        helps
    });
    (loans.into_iter().map(|(_, id, _)| id).collect(), freed)
}
