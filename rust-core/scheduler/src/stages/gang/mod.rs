//! Gangs: containers that are granted together or not at all.
//!
//! A gang holds nothing while it waits but a reservation, and that is always for all of it. So two
//! gangs cannot each hold half of what the other needs.

mod seating;
mod turns;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use self::seating::{Seat, seat};
pub(super) use self::turns::{check_turn, goes_before};
use super::reserve::{self, Turn};
use super::{Proposal, Request, View, limits};
use crate::ledger::{AccountId, App, Ask, Container, Node};
use crate::wait::{Wait, Waiting};
use crate::workload::{Role, Workload};
use crate::{AskKey, NodeId, PartitionId, Resources};

/// So many containers of one ask.
#[derive(Clone, Copy)]
struct Members<'a> {
    request: Request<'a>,
    count: u32,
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
fn members<'a>(view: View<'a>, app: &'a App) -> Vec<Members<'a>> {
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
            seat(&members, seating::present(&members)).ok_or_else(|| obstacle(&members, last))?;
        if view.ledger.gangs().any(|other| is_ending(view, other)) {
            return Err(Wait::NoRoom);
        }
        check_turn(last)?;
        Ok(Proposal::Gang(placements))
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

fn obstacle(members: &[Members], last: Request) -> Wait {
    let beside_masters = || seat(members, seating::future(members, |_| true, is_master));
    match !last.app.reserved.is_empty() || beside_masters().is_some() {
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
    // Another gang runs, so it will end. Any other lasting container may stay for days.
    let may_stay = |container: &Container| {
        let is_lasting = container
            .tenant
            .is_some_and(|it| it.lasting && view.ledger.apps()[&it.app].hints.gang.is_none());
        is_master(container) || (is_lasting && !view.is_starved(app))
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

fn is_master(container: &Container) -> bool {
    container.tenant.is_some_and(|tenant| tenant.role == Role::Master)
}

/// How many containers of this size the application could have if no other ran.
pub(crate) fn most_members(view: View, app: &App, partition: PartitionId, size: Resources) -> i64 {
    let master = app.master.map(|master| &view.ledger.containers()[&master.container]);
    let on_node =
        |node: &Node| master.filter(|it| it.node == node.id).map_or(Resources::ZERO, |it| it.size);
    places(view, app, partition, size, on_node, |_| {
        view.account(app.account).usage(partition).masters
    })
}

/// How many containers of this size the application could have beside what is taken of each node
/// and of each account.
fn places(
    view: View,
    app: &App,
    partition: PartitionId,
    size: Resources,
    of_node: impl Fn(&Node) -> Resources,
    of_account: impl Fn(AccountId) -> Resources,
) -> i64 {
    let nodes = view.cluster().nodes().filter(|node| node.partition == partition);
    let on_nodes: i64 = nodes.map(|node| (node.capacity - of_node(node)).holds(size)).sum();
    let of_user = limits::user_cap(view, app, partition) - of_account(app.user_account);
    let rooms = view
        .queues_above(app)
        .map(|it| limits::ceiling(view, it, partition) - of_account(it.into()));
    rooms.map(|room| room.holds(size)).fold(on_nodes.min(of_user.holds(size) + 1), i64::min)
}

/// Whether one more master could keep an admitted gang from ever starting. Masters stay until their
/// applications end, and a waiting gang's master would stay for ever.
pub(super) fn is_endangered_by(master: Request, gang: &App) -> bool {
    let Request { view, partition, .. } = master;
    let members = members(view, gang);
    members.iter().filter(|it| it.request.partition == partition).any(|members| {
        let size = members.request.size();
        let spare = spare_places(view, gang, partition, size, &[]);
        let lost = master.size().dominant_share(size).ceil() as i64;
        // Masters that stay in the gang's way may be waiting for this very one, as launchers do.
        let is_hindered_anyway = || {
            let others = view.ledger.apps().values().filter(|it| it.id != gang.id);
            let ending =
                others.filter(|it| it.workload != Workload::Executors && !view.is_quiet(it));
            spare_places(view, gang, partition, size, &Vec::from_iter(ending)) < 0
        };
        spare < lost && (spare >= 0 || master.app.hints.gang.is_some() || !is_hindered_anyway())
    })
}

/// How many more places than it needs a gang has beside all masters but those that will have `gone`.
fn spare_places(
    view: View,
    gang: &App,
    partition: PartitionId,
    size: Resources,
    gone: &[&App],
) -> i64 {
    let masters = |account: AccountId| view.account(account).usage(partition).masters;
    let mut on_nodes = FxHashMap::<NodeId, Resources>::default();
    let mut in_accounts = FxHashMap::<AccountId, Resources>::default();
    for (app, master) in gone.iter().filter_map(|app| Some((app, app.master?))) {
        let (node, size) = (view.ledger.containers()[&master.container].node, masters(app.account));
        *on_nodes.entry(node).or_default() += size;
        for account in view.ledger.accounts().upwards(app.account) {
            *in_accounts.entry(account).or_default() += size;
        }
    }
    let of_node =
        |node: &Node| node.usage.masters - on_nodes.get(&node.id).copied().unwrap_or_default();
    let of_account = |it| masters(it) - in_accounts.get(&it).copied().unwrap_or_default();
    places(view, gang, partition, size, of_node, of_account)
        - i64::from(gang.hints.gang.unwrap_or(0))
}
