//! Which lent tasks end, because their room is needed?

use frugal_model::{ContainerId, NodeId, QueueId, Resources};
use rustc_hash::FxHashSet;

use super::victims;
use super::victims::Fate;
use crate::estimator::Estimator;
use crate::view::{Request, View, limits, loans, user_limit};

/// The loans to end so that those who have reserved these nodes can start there.
pub(crate) fn for_nodes(view: View, nodes: impl Iterator<Item = NodeId>) -> Vec<ContainerId> {
    let (mut due, mut gangs) = (Vec::new(), FxHashSet::default());
    for node in nodes.filter_map(|node| view.cluster().get(node)) {
        let Some(holder) = loans::holder(view, node) else { continue };
        match holder.app.hints.gang {
            None if node.usage.lent != Resources::ZERO && loans::is_due(holder, node) => {
                due.push((holder, node));
            }
            Some(_) if gangs.insert(holder.app.id) && loans::is_due(holder, node) => {
                due.extend(holder.reserved_nodes().map(|node| (holder, node)));
            }
            _ => {}
        }
    }
    let recalls = due.into_iter().filter_map(|(holder, node)| {
        let lack = node.reservation?.size - node.free();
        Some(cheapest(holder, node.containers.iter().copied(), lack).0)
    });
    recalls.flatten().collect()
}

/// The loans to end so that a request can start under the ceiling of `queue`.
pub(crate) fn for_ceiling(request: Request, queue: QueueId) -> Vec<ContainerId> {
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
    let wanted = request.size().scaled(user_limit::containers_allowed(request) as f64);
    let loans = view.ledger.loans().iter().copied().filter(is_under_it);
    let (recalls, freed) = cheapest(request, loans, wanted - room);
    if request.size().fits_in(room + freed) { recalls } else { Vec::new() }
}

/// Those of the containers whose recall makes up for `lack`, as far as any can, with the least work
/// lost; and the room that then frees, together with that of any that are leaving already.
fn cheapest(
    request: Request,
    containers: impl Iterator<Item = ContainerId>,
    lack: Resources,
) -> (Vec<ContainerId>, Resources) {
    let view = request.view;
    let (mut freed, mut possible, mut loans) = (Resources::ZERO, Resources::ZERO, Vec::new());
    for id in containers {
        let container = &view.ledger.containers()[&id];
        if container.is_leaving() {
            freed += container.size;
        } else if let Some(tenant) =
            container.tenant.filter(|_| loans::may_recall(request, container))
        {
            let node = &view.cluster()[container.node];
            loans.push((Estimator::done_ms(view.now, node, &tenant, request.limit), id));
            possible += container.size;
        }
    }
    loans.sort_by(|a, b| a.0.total_cmp(&b.0));
    let goal = lack.min(freed + possible);
    if goal.fits_in(freed) {
        return (Vec::new(), freed);
    }
    let recalls = victims::fewest(loans.iter().map(|&(_, id)| id), |id, fate| {
        match fate {
            Fate::Ends => freed += view.ledger.containers()[&id].size,
            Fate::Stays => freed -= view.ledger.containers()[&id].size,
        }
        goal.fits_in(freed)
    });
    (recalls.unwrap_or_default(), freed)
}
