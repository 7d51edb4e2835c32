//! Gangs: containers that are granted together or not at all.
//!
//! A gang holds nothing while it waits but a reservation, and that is always for all of it. So two
//! gangs cannot each hold half of what the other needs.

mod seating;
mod turns;

use std::collections::BTreeMap;

use self::seating::{Seat, seat};
pub(super) use self::turns::{check_turn, goes_before};
use super::progress::{Horizon, Need};
use super::reserve::{self, Turn};
use super::{Placement, Proposal, Request, View, admit, limits};
use crate::ledger::{App, Ask, Container, Node};
use crate::wait::{Wait, Waiting};
use crate::workload::Role;
use crate::{AskKey, NodeId, PartitionId, Resources};

/// So many containers of one ask.
#[derive(Clone, Copy)]
pub(super) struct Members<'a> {
    pub request: Request<'a>,
    pub count: u32,
}

/// The size of the gang, if that is what the application must be granted next. Once a gang has run,
/// a smaller ask is for replacements, which are ordinary containers.
pub(crate) fn awaited(app: &App) -> Option<u32> {
    let size = app.hints.gang?;
    let asked: u64 = asks(app).map(|(_, ask)| u64::from(ask.demand.count)).sum();
    let is_next = asked > 0 && app.running_tasks() == 0 && !app.wants(Role::Master);
    (is_next && (asked >= size.into() || !app.has_begun)).then_some(size)
}

fn asks(app: &App) -> impl Iterator<Item = (AskKey, &Ask)> {
    app.wanted().filter(|(_, ask)| !matches!(ask.demand.role, Role::Master | Role::Reducer))
}

/// The most urgent containers that it asks for, up to the size of its gang.
pub(super) fn members<'a>(view: View<'a>, app: &'a App) -> Vec<Members<'a>> {
    let mut missing = app.hints.gang.unwrap_or(0);
    let members = asks(app).map(|(key, ask)| {
        let count = ask.demand.count.min(missing);
        missing -= count;
        Members { request: Request::new(view, app, key, ask.demand.partition), count }
    });
    members.take_while(|members| members.count > 0).collect()
}

/// Places for the whole of an [`awaited`] gang. Its reason, and so its reservation, is that of its
/// least urgent ask, since a reservation also serves the more urgent ones.
pub(super) fn propose(view: View, app: &App) -> Result<Proposal, Waiting> {
    let members = members(view, app);
    let last = members.last().expect("an awaited gang has asked").request;
    let placed = check(&members, last).and_then(|()| {
        let placements =
            seat(&members, seating::present(&members)).ok_or_else(|| obstacle(view, app))?;
        if view.ledger.gangs().any(|other| is_ending(view, other)) {
            return Err(Wait::NoRoom);
        }
        check_turn(last)?;
        let loan = admit::check(last)?.is_loan;
        Ok(Proposal::Gang(placements.into_iter().map(|it| Placement { loan, ..it }).collect()))
    });
    placed.map_err(|wait| Waiting { key: last.key, partition: last.partition, wait })
}

fn check(members: &[Members], last: Request) -> Result<(), Wait> {
    let Request { view, app, .. } = last;
    if view.recovering {
        return Err(Wait::Recovery);
    }
    if Some(members.iter().map(|it| it.count).sum()) < app.hints.gang {
        return Err(Wait::GangIncomplete);
    }
    let alike = |request: Request| {
        members.iter().filter(move |it| it.request.partition == request.partition)
    };
    let is_too_large = |&Members { request, .. }: &Members| {
        let as_large = alike(request).filter(|it| request.size().fits_in(it.request.size()));
        let needed: i64 = as_large.map(|it| i64::from(it.count)).sum();
        most_members(view, app, request.partition, request.size()) < needed
    };
    // Asks of one size and partition mostly come together, and one of them speaks for the rest.
    let kinds = || {
        members.chunk_by(|a, b| {
            (a.request.size(), a.request.partition) == (b.request.size(), b.request.partition)
        })
    };
    if app.reserved.is_empty() && kinds().any(|kind| is_too_large(&kind[0])) {
        return Err(Wait::GangTooLarge);
    }
    kinds().try_for_each(|kind| {
        let sizes = alike(kind[0].request).map(|it| it.request.size().scaled(it.count.into()));
        limits::check_together(kind[0].request, sizes.fold(Resources::ZERO, |sum, it| sum + it))
    })
}

/// Whether its peers have just begun to end. The first places that they free are on few nodes.
fn is_ending(view: View, gang: &App) -> bool {
    const HEARTBEATS_TO_END: u64 = 2;
    gang.seen.a_task_succeeded
        && !gang.asking
        && gang.running_tasks() > 0
        && !view.has_been(HEARTBEATS_TO_END, gang.seen.active_at)
}

fn obstacle(view: View, app: &App) -> Wait {
    let is_possible = || Need::all(view, app).iter().all(|it| it.is_met_at(Horizon::Executors));
    match !app.reserved.is_empty() || is_possible() {
        true => Wait::NoRoom,
        false => Wait::GangHindered,
    }
}

/// The room to reserve for a gang that lacks only room: for all of it, or none.
pub(super) fn gather(view: View, app: &App, turn: Turn) -> Vec<(NodeId, Resources)> {
    let members = members(view, app);
    let request = members[0].request;
    let is_own = |node: &Node| app.reserved.contains(&node.id);
    let is_free = |node: &Node| {
        is_own(node) || node.reservation.is_none_or(|held| reserve::displaces(request, node, held))
    };
    // Another gang runs, so it will end. Any other lasting container may stay for days, and one of a
    // job that is gathering for as long as the room for the rest is reserved.
    let may_stay = |container: &Container| {
        let owner = container.tenant.filter(|it| it.lasting).map(|it| &view.ledger.apps()[&it.app]);
        container.is_master()
            || owner.is_some_and(|owner| {
                owner.hints.gang.is_none() && (!view.is_starved(app) || owner.may_be_gathering())
            })
    };
    let held = request.reserved_nodes().filter_map(|node| {
        let seat = Seat::future(view, node, may_stay);
        Some(Seat { room: seat.room.min(node.reservation?.size), ..seat })
    });
    let anew = || seat(&members, seating::future(&members, is_free, may_stay));
    let placements = seat(&members, held.collect()).or_else(|| (turn != Turn::Out).then(anew)?);
    let mut plan = BTreeMap::<NodeId, Resources>::new();
    for placement in placements.into_iter().flatten() {
        *plan.entry(placement.node).or_default() += app.asks[&placement.key].demand.size;
    }
    plan.into_iter().collect()
}

/// How many containers of this size the application could have if no other ran.
pub(crate) fn most_members(view: View, app: &App, partition: PartitionId, size: Resources) -> i64 {
    let master = app.master.map(|master| &view.ledger.containers()[&master.container]);
    let own = |node: &Node| master.filter(|it| it.node == node.id).map(|it| it.size);
    let nodes = view.cluster().nodes().filter(|node| node.partition == partition);
    let on_nodes: i64 =
        nodes.map(|node| (node.capacity - own(node).unwrap_or_default()).holds(size)).sum();
    let masters = view.account(app.account).usage(partition).masters;
    let of_user = (limits::user_cap(view, app, partition) - masters).holds(size) + 1;
    let rooms = view.queues_above(app).map(|it| limits::ceiling(view, it, partition) - masters);
    rooms.map(|room| room.holds(size)).fold(on_nodes.min(of_user), i64::min)
}
