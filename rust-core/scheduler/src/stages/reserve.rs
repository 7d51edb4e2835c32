//! Reserve: it fits nowhere, so what is held for it?
//!
//! Small containers would take each piece of room as it frees, and a large one would never start.
//! So an ask reserves the node that should have room soonest. The node keeps only as much as one
//! container needs, and what is reserved counts as the application's share, so it reserves no more
//! than it could have been granted.

use std::cmp;

use super::admit::Permit;
use super::progress::{Horizon, Need, Room};
use super::{Request, View, admit, gang, lend, limits};
use crate::ledger::{App, Node, Reservation};
use crate::wait::Wait;
use crate::workload::Role;
use crate::{NodeId, Resources};

/// A job is large if one of its containers takes more than this part of the average node.
const LARGE: f64 = 1.0 / 3.0;
const NODES_COMPARED: usize = 32;
/// Only a starved job looks at more nodes than this for one that suits it.
const NODES_TRIED: usize = 512;
/// A reservation moves to a node that should be ready in this part of the time.
const CLEARLY_SOONER: f64 = 0.5;

/// Why an application is being considered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Turn {
    /// It is first in line, and someone could use the room that there is.
    Contested,
    /// It is first in line in the review that comes once a heartbeat interval.
    Review,
    /// It only needs a reason.
    Out,
}

pub(crate) fn is_large(view: View, app: &App) -> bool {
    let (size, cluster) = (app.seen.largest_task, view.cluster());
    app.hints.gang.is_some()
        || (!size.fits_in(view.config.minimum_allocation)
            && size.dominant_share(cluster.capacity()) * cluster.node_count() as f64 > LARGE)
}

/// Why no node has room: the obstacle on the node that comes nearest.
pub(crate) fn obstacle(request: Request, permit: &Permit) -> Wait {
    const NEAREST_LAST: [Wait; 5] = [
        Wait::NoOpenNode,
        Wait::NoAllowedNode,
        Wait::MastersInTheWay,
        Wait::LastRoom,
        Wait::OlderFirst,
    ];
    let size = request.size();
    let beside_masters = Room::at(request.view, request.app, Horizon::Executors);
    // A map that yields to an older application may still borrow what is reserved for that.
    let matters = |objection, node| {
        objection != Wait::OlderFirst || request.role() != Role::Map || request.has_room_on(node)
    };
    let mut nearest = Wait::NoOpenNode;
    for node in request.view.cluster().open(request.partition) {
        let wait = if !node.is_open(request.view.now) || !size.fits_in(node.capacity) {
            Wait::NoOpenNode
        } else if request.locality_at(node).is_none() {
            Wait::NoAllowedNode
        } else if !size.fits_in(beside_masters.on(node)) {
            Wait::MastersInTheWay
        } else if let Some(objection) = permit.objection(node).filter(|&it| matters(it, node)) {
            objection
        } else {
            return Wait::NoRoom;
        };
        nearest =
            cmp::max_by_key(nearest, wait, |it| NEAREST_LAST.iter().position(|own| own == it));
    }
    nearest
}

/// A node that could be reserved.
#[derive(Clone, Copy)]
struct Prospect {
    ready_ms: f64,
    /// The part of the container that it has no room for yet.
    lack: f64,
    node: NodeId,
}

impl Prospect {
    fn of(request: Request, node: &Node) -> Self {
        let size = request.size();
        let lack = (size - node.free() - node.usage.lent).dominant_share(size);
        Self { ready_ms: ready_ms(request, node, size), lack, node: node.id }
    }

    /// A move never gives up room that was gathered, so wrong estimates cannot starve a request.
    fn is_clearly_better(self, held: Self) -> bool {
        self.ready_ms < CLEARLY_SOONER * held.ready_ms
            && (self.lack <= held.lack || held.ready_ms.is_infinite())
    }
}

/// All that an ask which lacks only room should have reserved now: at most one node more than it has.
pub(crate) fn plan(request: Request, turn: Turn) -> Vec<(NodeId, Resources)> {
    let Request { view, app, .. } = request;
    if gang::awaited(app).is_some() {
        return gang::gather(view, app, turn);
    }
    let starved = view.is_starved(app);
    // In a pool, waiting long moves a job up the line instead.
    let is_urgent = turn == Turn::Contested || (starved && !app.pooled);
    if turn == Turn::Out && !is_urgent && app.reserved.is_empty() {
        return Vec::new();
    }
    let Ok(permit) = admit::check(request) else {
        return Vec::new();
    };
    // Executors may stay for days, so only a starved job waits behind them.
    let mut room = Room::at(view, app, if starved { Horizon::Executors } else { Horizon::Loans });
    // Those of a job that is gathering will not end while the room for its last ones is reserved.
    for other in starved.then(|| view.ledger.active()).into_iter().flatten() {
        let whole = Need::whole(view, other);
        if !whole.is_empty() && whole.iter().all(|need| need.is_met_at(Horizon::Loans)) {
            room.keep_executors_of(other);
        }
    }
    let need = Need::of(request);
    let suits = |node: &&Node| need.could_use(&room, node) && permit.allows(node);
    let mut held =
        Vec::from_iter(request.reserved_nodes().filter(suits).map(|it| Prospect::of(request, it)));
    held.sort_by(|a, b| a.ready_ms.total_cmp(&b.ready_ms));
    let under_ceilings = limits::containers_under_ceilings(request);
    let allowed = limits::containers_allowed(request).min(under_ceilings).max(1) as usize;
    held.truncate(allowed);

    let may_wait_for_more = match is_large(view, app) {
        true => turn != Turn::Out || (is_urgent && held.is_empty()),
        false => is_urgent && held.is_empty(),
    };
    let is_free = |node: &&Node| {
        node.reservation.is_none_or(|it| turn != Turn::Out && displaces(request, node, it))
    };
    if let Some(next) = soonest(request, is_urgent, |node| is_free(node) && suits(node)) {
        let may_add = may_wait_for_more || (turn != Turn::Out && next.ready_ms == 0.0);
        if may_add && held.len() < allowed {
            held.push(next);
        } else if let Some(last) = held.last_mut().filter(|last| next.is_clearly_better(**last)) {
            *last = next;
        }
    }
    held.iter().map(|it| (it.node, request.size())).collect()
}

/// The best of the nodes with idle or lent room, and where the request `is_urgent`, of full ones too.
fn soonest(request: Request, is_urgent: bool, suits: impl Fn(&&Node) -> bool) -> Option<Prospect> {
    let Request { view, partition, .. } = request;
    let cluster = view.cluster();
    let tried = if view.is_starved(request.app) { usize::MAX } else { NODES_TRIED };
    let newest_loans = view.ledger.loans().iter().rev();
    let sources: [&mut dyn Iterator<Item = &Node>; 4] = [
        &mut newest_loans.map(|id| &cluster[view.ledger.containers()[id].node]),
        &mut cluster.with_room(partition, Resources::ZERO),
        &mut cluster.with_idle_room(partition, Resources::ZERO),
        &mut cluster.open(partition).take_while(|_| is_urgent),
    ];
    let compared =
        sources.into_iter().flat_map(|nodes| nodes.take(tried).filter(&suits).take(NODES_COMPARED));
    let prospects = compared.map(|node| Prospect::of(request, node));
    // Where nothing has been gathered, there is nothing to keep from others yet.
    let prospects = prospects.filter(|it| is_urgent || it.lack < 1.0);
    let key = |it: &Prospect| (it.ready_ms, it.lack);
    prospects.reduce(|best, next| if key(&next) < key(&best) { next } else { best })
}

/// Whether a request, in its turn, may take over another application's reservation.
pub(super) fn displaces(request: Request, node: &Node, held: Reservation) -> bool {
    let Request { view, app, .. } = request;
    let holder = &view.ledger.apps()[&held.app];
    if holder.id == app.id || view.is_owed(holder) {
        false
    } else if request.role() == Role::Master {
        // A job cannot borrow until its master runs, and that may live beside the large container.
        holder.hints.gang.is_none()
            && holder.reserved.len() > 1
            && request.size().fits_in(node.free())
            && (held.size + request.size()).fits_in(node.capacity - node.usage.masters)
    } else if holder.hints.gang.is_some() {
        app.hints.gang.is_some() && gang::goes_before(view, app, holder)
    } else {
        let is_smaller =
            app.hints.gang.is_some() || (is_large(view, app) && !is_large(view, holder));
        is_smaller && holder.asking && !view.is_starved(holder) && !held.size.fits_in(node.free())
    }
}

/// How long it should be until `size` fits on `node`, if nothing new starts there.
pub(crate) fn ready_ms(request: Request, node: &Node, size: Resources) -> f64 {
    let view = request.view;
    let ends = view.ledger.containers_on(node).map(|container| {
        let left_ms = match container.tenant {
            _ if container.is_leaving() || lend::may_recall(request, container) => 0.0,
            Some(tenant) if !tenant.role.is_one_task() => f64::INFINITY,
            _ => {
                view.estimator.time_left_ms(view.now, node, container)
                    + view.config.heartbeat.as_f64()
            }
        };
        (left_ms, container.size)
    });
    let mut ends = Vec::from_iter(ends.chain([(0.0, node.free())]));
    ends.sort_by(|a, b| a.0.total_cmp(&b.0));
    // What is free may be negative, so it is counted first.
    let mut room = Resources::ZERO;
    let mut times = ends.chunk_by(|a, b| a.0 == b.0);
    let ready = times.find(|together| {
        together.iter().for_each(|&(_, freed)| room += freed);
        size.fits_in(room)
    });
    ready.map_or(f64::INFINITY, |together| together[0].0)
}
