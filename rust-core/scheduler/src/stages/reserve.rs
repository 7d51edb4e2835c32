//! Reserve: it fits nowhere, so what is held for it?
//!
//! Small containers would take each piece of room as it frees, and a large one would never start.
//! So an ask reserves the node that should have room soonest. The node keeps only as much as one
//! container needs, and what is reserved counts as the application's share, so it reserves no more
//! than it could have been granted.

use std::cell::LazyCell;

use fastrand::Rng;
use frugal_model::{NodeId, Resources, Role};

use super::filter::Filter;
use super::gate::Gate;
use super::order::gang_turns;
use super::{admit, lend};
use crate::ledger::{Node, Reservation};
use crate::view::progress::{Horizon, Need, Room, room_on};
use crate::view::scale::{FEW, ROUGH};
use crate::view::timeline::Forecast;
use crate::view::{Request, SAMPLED, TRIED, limits, loans, user_limit};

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

/// A change to an application's reservations. Those that it does not name stay as they are.
#[derive(Default)]
pub(crate) struct Reservations {
    pub wanted: Vec<(NodeId, Resources)>,
    /// These go, unless they are wanted.
    pub reviewed: Vec<NodeId>,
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
    fn of<'a>(forecast: Forecast<'a>, node: &'a Node) -> Self {
        let size = forecast.request.size();
        let lack = (size - node.free() - node.usage.lent).dominant_share(size);
        Self { ready_ms: loans::ready_ms(forecast, node, size), lack, node: node.id }
    }

    /// A move never gives up room that was gathered, so wrong estimates cannot starve a request.
    fn is_clearly_better(self, held: Self) -> bool {
        ROUGH * self.ready_ms < held.ready_ms
            && (self.lack <= held.lack || held.ready_ms.is_infinite())
    }
}

/// What a request that lacks only room should have reserved now: at most one node more than it has.
pub(crate) fn plan<'a>(request: Request<'a>, turn: Turn) -> Reservations {
    let Request { view, app, .. } = request;
    let starved = view.is_starved(app);
    // In a pool, waiting long moves a job up the line instead.
    let is_urgent = turn == Turn::Contested || (starved && !app.pooled);
    // Out of turn it can only move a reservation, which among many is not worth the search.
    let has_few = (1..=SAMPLED).contains(&app.reserved.len());
    if turn == Turn::Out && !(has_few || (is_urgent && app.reserved.is_empty())) {
        return Reservations::default();
    }
    let Ok(permit) = admit::check(request) else {
        return Reservations { wanted: Vec::new(), reviewed: Vec::from_iter(app.reserved.clone()) };
    };
    let filter = Filter::new(request, permit, Gate::Open, false);
    let forecast = Forecast::new(request);
    let when_starved = LazyCell::new(|| room_when_starved(request));
    let room = |node| match starved {
        true => when_starved.on(node),
        false => room_on(view, app, Horizon::Loans, node),
    };
    let suits = |node: &&'a Node| {
        let fits_in = |room| request.size().fits_in(room);
        filter.ever(node).is_some()
            && (fits_in(node.capacity - node.usage.lasting) || fits_in(room(node)))
    };
    let under_ceilings = limits::containers_under_ceilings(request);
    let allowed = user_limit::containers_allowed(request).min(under_ceilings).max(1) as usize;
    let reviewed = to_review(request, allowed);
    let allowed = allowed - (app.reserved.len() - reviewed.len());
    let nodes = reviewed.iter().map(|&node| &view.cluster()[node]);
    let mut held = Vec::from_iter(nodes.filter(suits).map(|node| Prospect::of(forecast, node)));
    held.sort_by(|a, b| a.ready_ms.total_cmp(&b.ready_ms));
    held.truncate(allowed);

    let may_wait_for_more = match lend::is_large(view, app) {
        true => turn != Turn::Out || (is_urgent && held.is_empty()),
        false => is_urgent && held.is_empty(),
    };
    let is_free = |node: &&Node| {
        node.reservation.is_none_or(|it| turn != Turn::Out && displaces(request, node, it))
    };
    if let Some(next) = soonest(forecast, is_urgent, |node| is_free(node) && suits(node)) {
        let may_add = may_wait_for_more || (turn != Turn::Out && next.ready_ms == 0.0);
        if may_add && held.len() < allowed {
            held.push(next);
        } else if let Some(last) = held.last_mut().filter(|last| next.is_clearly_better(**last)) {
            *last = next;
        }
    }
    Reservations { wanted: held.iter().map(|it| (it.node, request.size())).collect(), reviewed }
}

/// Executors may stay for days, so only a starved job waits behind them. Even that does not wait
/// behind a job that is gathering, which will not end while the room for its last ones is reserved.
fn room_when_starved(Request { view, app, .. }: Request) -> Room {
    let mut room = Room::at(view, app, Horizon::Executors);
    let gathering = view.ledger.active().filter(|other| !Need::whole(view, other).is_empty());
    gathering.for_each(|other| room.keep_executors_of(other));
    room
}

/// Some of the application's nodes, others at each heartbeat, and enough to leave fewer than
/// `allowed`. All of them, if they are reserved for another request.
fn to_review(request: Request, allowed: usize) -> Vec<NodeId> {
    let Request { view, app, key, .. } = request;
    let first = request.reserved_nodes().next().and_then(|node| node.reservation);
    let is_current = first.is_some_and(|held| (held.key, held.size) == (key, request.size()));
    let excess = app.reserved.len().saturating_sub(allowed);
    let from = Rng::with_seed(view.now.0).choice(view.ledger.roster());
    let Some(from) = from.filter(|_| is_current && app.reserved.len() > SAMPLED + excess) else {
        return app.reserved.iter().copied().collect();
    };
    let nodes = app.reserved.range(from..).chain(app.reserved.range(..from));
    nodes.take(SAMPLED + excess).copied().collect()
}

/// The best of the nodes with idle or lent room, and where the request `is_urgent`, of full ones too.
fn soonest<'a>(
    forecast: Forecast<'a>,
    is_urgent: bool,
    suits: impl Fn(&&'a Node) -> bool,
) -> Option<Prospect> {
    let Request { view, app, partition, .. } = forecast.request;
    let cluster = view.cluster();
    let tried = if view.is_starved(app) { usize::MAX } else { TRIED };
    let newest_loans = view.ledger.loans().iter().rev();
    let sources: [&mut dyn Iterator<Item = &Node>; 4] = [
        &mut newest_loans.map(|id| &cluster[view.ledger.containers()[id].node]),
        &mut cluster.with_room(partition, Resources::ZERO),
        &mut cluster.with_idle_room(partition, Resources::ZERO),
        &mut cluster.open(partition).take_while(|_| is_urgent),
    ];
    let compared =
        sources.into_iter().flat_map(|nodes| nodes.take(tried).filter(&suits).take(2 * FEW));
    let prospects = compared.map(|node| Prospect::of(forecast, node));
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
        app.hints.gang.is_some() && gang_turns::goes_before(view, app, holder)
    } else {
        let is_smaller = app.hints.gang.is_some()
            || (lend::is_large(view, app) && !lend::is_large(view, holder));
        is_smaller && holder.asking && !view.is_starved(holder) && !held.size.fits_in(node.free())
    }
}
