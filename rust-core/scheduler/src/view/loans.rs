//! Which loans may be recalled, and for whom. Nothing runs twice unless its job is known to tolerate
//! that.

use frugal_config::Method;
use frugal_model::{NodeId, Resources};

use super::timeline::Forecast;
use super::{Request, View, limits};
use crate::ledger::{App, Container, Loan, Node};

/// Whether the job has said that its tasks may run twice, or the operator has for its queue.
pub(crate) fn tolerates_recall(view: View, app: &App) -> bool {
    app.hints.borrows.unwrap_or_else(|| may_be_preempted(view, app))
}

/// Whether its lasting containers may be loans. Once one has been recalled, or an attempt has ended,
/// it goes on only as under a stock scheduler, so nothing is recalled again and again.
pub(crate) fn may_stay_on_loan(view: View, app: &App) -> bool {
    view.config.uses(Method::Admission)
        && !app.admission.has_restarted
        && app.hints.borrows.unwrap_or_else(|| {
            app.workload.resumes_its_work()
                || (may_be_preempted(view, app) && app.workload.survives_preemption())
        })
}

/// Whether its ApplicationMaster could be recalled, and start again with no work repeated.
pub(crate) fn can_move(Request { view, app, .. }: Request) -> bool {
    may_stay_on_loan(view, app) && app.submission.is_restartable && app.workload.resumes_its_work()
}

fn may_be_preempted(view: View, app: &App) -> bool {
    view.config.preemption.is_some() && view.queue(app).preemptable
}

/// Whether the request may have this container ended.
pub(crate) fn may_recall(request: Request, container: &Container) -> bool {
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
pub(crate) fn outranks(request: Request, size: Resources) -> bool {
    !request.ask.is_for_copies
        && (request.app.hints.gang.is_some() || !request.size().fits_in(size))
}

/// The request that `node` is reserved for.
pub(crate) fn holder<'a>(view: View<'a>, node: &Node) -> Option<Request<'a>> {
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
pub(crate) fn is_due(holder: Request, node: &Node) -> bool {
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
