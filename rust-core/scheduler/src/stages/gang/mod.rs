//! Gangs: containers that are granted together or not at all.
//!
//! A gang holds nothing while it waits but a reservation, and that is always for all of it. So two
//! gangs cannot each hold half of what the other needs.

mod seating;

use std::collections::BTreeMap;

use frugal_model::{NodeId, PartitionId, Resources};

use self::seating::{Seat, seat};
use super::order::gang_turns;
use super::reserve::{Reservations, Turn};
use super::{admit, reserve};
use crate::hold::{Hold, Until, Waiting};
use crate::ledger::{App, Container, Node, Placement};
use crate::view::progress::{Horizon, Need};
use crate::view::scale::ROUND_TRIP;
use crate::view::{Members, Request, View, limits, user_limit};
use crate::wait::Wait;

/// Places for the whole of an [awaited](App::awaited_gang) gang. Its reason, and so its reservation, is that of its
/// least urgent ask, since a reservation also serves the more urgent ones.
pub(super) fn propose(view: View, app: &App) -> Result<Vec<Placement>, Waiting> {
    let members = Members::of_gang(view, app);
    let last = members.last().expect("an awaited gang has asked").request;
    let placed = check(&members, last).and_then(|()| {
        let placements =
            seat(&members, seating::present(&members)).ok_or_else(|| obstacle(view, app))?;
        if view.ledger.gangs().any(|other| is_ending(view, other)) {
            return Err(Until::Room.because(Wait::NoRoom));
        }
        gang_turns::check(last)?;
        let loan = admit::check(last)?.is_loan;
        Ok(placements.into_iter().map(|it| Placement { loan, ..it }).collect())
    });
    placed.map_err(|hold| last.held(hold))
}

fn check(members: &[Members], last: Request) -> Result<(), Hold> {
    let Request { view, app, .. } = last;
    if view.recovering {
        return Err(Until::Change.because(Wait::Recovery));
    }
    if Some(members.iter().map(|it| it.count).sum()) < app.hints.gang {
        return Err(Until::GangIsWhole.because(Wait::GangIncomplete));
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
        return Err(Until::GangFits.because(Wait::GangTooLarge));
    }
    kinds().try_for_each(|kind| {
        let sizes = alike(kind[0].request).map(|it| it.request.size().scaled(it.count.into()));
        user_limit::check_together(kind[0].request, sizes.fold(Resources::ZERO, |sum, it| sum + it))
    })
}

/// Whether its peers have just begun to end. The first places that they free are on few nodes.
fn is_ending(view: View, gang: &App) -> bool {
    gang.seen.a_task_succeeded
        && !gang.asking
        && gang.running_tasks() > 0
        && gang.seen.ending_since.is_some_and(|since| !view.has_been(ROUND_TRIP, since))
}

fn obstacle(view: View, app: &App) -> Hold {
    let is_possible = || Need::all(view, app).iter().all(|it| it.is_met_at(Horizon::Executors));
    match !app.reserved.is_empty() || is_possible() {
        true => Until::Room.because(Wait::NoRoom),
        false => Until::GangFits.because(Wait::GangHindered),
    }
}

/// The room to reserve for a gang that lacks only room: for all of it, or none.
pub(crate) fn gather(view: View, app: &App, turn: Turn) -> Reservations {
    let members = Members::of_gang(view, app);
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
    Reservations { wanted: Vec::from_iter(plan), reviewed: Vec::from_iter(app.reserved.clone()) }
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
