//! Reserve: it fits nowhere, so what is held for it?
//!
//! Small containers would take each piece of room as it frees, and a large one would never start.
//! So an ask reserves one node when room is about to go to someone behind it in line, or when its
//! job has long had nothing to run. The node keeps only as much room as the container needs.

use super::admit::Permit;
use super::{Request, admit};
use crate::NodeId;
use crate::Resources;
use crate::ledger::{Node, Usage};
use crate::wait::Wait;

/// A job that has had no task for this many heartbeats reserves even out of turn.
const STARVED_HEARTBEATS: u64 = 30;
const NODES_COMPARED: usize = 32;

/// Why no node has room: the obstacle on the node that comes nearest.
pub(crate) fn obstacle(request: Request, permit: &Permit) -> Wait {
    const NEAREST_LAST: [Wait; 4] =
        [Wait::NoOpenNode, Wait::NoAllowedNode, Wait::MastersInTheWay, Wait::LastRoom];
    let size = request.size();
    let mut nearest = 0;
    for node in request.view.cluster().open(request.partition) {
        let hurdles: [&dyn Fn() -> bool; 4] = [
            &|| node.is_open(request.view.now) && size.fits_in(node.capacity),
            &|| request.locality_at(node).is_some(),
            &|| size.fits_in(node.capacity - node.usage.masters),
            &|| permit.allows(node),
        ];
        match hurdles.iter().position(|is_cleared| !is_cleared()) {
            Some(hurdle) => nearest = nearest.max(hurdle),
            None => return Wait::NoRoom,
        }
    }
    NEAREST_LAST[nearest]
}

/// The node to keep reserved for an ask that lacks only room. It is `in_turn` when someone behind
/// it could use the room that there is.
pub(crate) fn choose(request: Request, in_turn: bool) -> Option<NodeId> {
    let Request { view, app, .. } = request;
    let starved = app.asking
        && app.running_tasks() == 0
        && view.has_been(STARVED_HEARTBEATS, app.seen.active_at);
    if !in_turn && !starved && app.reserved.is_none() {
        return None;
    }
    let permit = admit::check(request).ok()?;
    let choose_beside = |stay| nearest_to_ready(request, &permit, stay);
    // Executors may stay for days, so only a starved job waits behind them.
    choose_beside(|usage| usage.lasting)
        .or_else(|| starved.then(|| choose_beside(|usage| usage.masters))?)
}

/// Of the nodes that will have room beside the containers that `stay`: the one that it has
/// reserved already, else the one that lacks least.
fn nearest_to_ready(
    request: Request,
    permit: &Permit,
    stay: fn(&Usage) -> Resources,
) -> Option<NodeId> {
    let (cluster, size) = (request.view.cluster(), request.size());
    let suits = |node: &&Node| {
        node.reservation.is_none_or(|held| held.app == request.app.id)
            && size.fits_in(node.capacity - stay(&node.usage))
            && request.locality_at(node).is_some()
            && permit.allows(node)
    };
    let lack = |node: &Node| (size - node.free()).dominant_share(size);
    let least_lacking = |nodes: &mut dyn Iterator<Item = &Node>| {
        let compared = nodes.filter(suits).take(NODES_COMPARED);
        compared.min_by(|a, b| lack(a).total_cmp(&lack(b))).map(|node| node.id)
    };
    least_lacking(&mut request.reserved_node().into_iter())
        .or_else(|| least_lacking(&mut cluster.with_room(request.partition, Resources::ZERO)))
        .or_else(|| least_lacking(&mut cluster.open(request.partition)))
}
