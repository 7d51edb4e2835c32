//! The stages in their order, for one application.

use frugal_model::{Resources, Role};

use super::filter::Filter;
use super::order::{gang_turns, job_ahead};
use super::{admit, gang, gate, lend, place};
use crate::hold::{Hold, Stall, Until};
use crate::ledger::{App, Ask, Placement};
use crate::view::progress::{Horizon, Need};
use crate::view::{Offer, Request, View, user_limit};
use crate::wait::Wait;

/// What to grant, all together.
pub(crate) enum Proposal {
    One(Placement),
    Gang(Vec<Placement>),
}

/// A node for one container of the application's most urgent request that can have one, or why
/// there is none. No stall means that it wants nothing.
pub(crate) fn for_app(view: View, app: &App) -> Result<Proposal, Option<Stall>> {
    if app.awaited_gang().is_some() {
        let seated = gang::propose(view, app).map(Proposal::Gang);
        return seated.map_err(|waiting| Some(Stall::and(None, waiting)));
    }
    let mut stall: Option<Stall> = None;
    // In each partition, the most urgent request that lacks room.
    let mut short: Vec<Request> = Vec::new();
    let goes_last =
        |ask: &Ask| ask.demand.role == Role::Reducer && gate::puts_maps_first(view.config);
    let first = app.wanted().filter(|(_, ask)| !goes_last(ask));
    for (key, ask) in first.chain(app.wanted().filter(|(_, ask)| goes_last(ask))) {
        for partition in view.partitions_for(ask) {
            let mut urgent = short.iter().filter(|it| it.key.priority < key.priority);
            if urgent.any(|&it| it.partition == partition && will_get_room(it)) {
                continue;
            }
            let request = Request::new(view, app, key, partition);
            let hold = match for_request(request, stall.map(Stall::until)) {
                Ok(placement) => return Ok(Proposal::One(placement)),
                Err(hold) => hold,
            };
            if hold.until.is_for_room() && short.iter().all(|it| it.partition != partition) {
                short.push(request);
            }
            stall = Some(Stall::and(stall, request.held(hold)));
            if matches!(hold.until, Until::FasterNode | Until::NextCall) {
                break;
            }
        }
    }
    Err(stall.map(|stall| admit::add_idle_masters(view, app, stall)))
}

/// A node for one of the application's maps, in a round of loans.
pub(crate) fn loan(view: View, app: &App) -> Option<Placement> {
    lend::requests(view, app).find_map(|request| for_request(request, None).ok())
}

/// One request in one partition. `so_far` is what the application's earlier requests wait for.
fn for_request(request: Request, so_far: Option<Until>) -> Result<Placement, Hold> {
    if request.view.recovering {
        return Err(Until::Change.because(Wait::Recovery));
    }
    check_size(request)?;
    let permit = admit::check(request)?;
    let gate = gate::check(request, so_far)?;
    user_limit::check(request)?;
    let filter = Filter::new(request, permit, gate, place::minds_crowds(request));
    let Offer { node, locality } = place::choose(&filter)?;
    job_ahead::check(request)?;
    gang_turns::check(request)?;
    let loan = filter.permit.is_loan_on(node) || lend::is_loan(request, node);
    Ok(Placement { key: request.key, node: node.id, locality, loan })
}

/// Turns down a container that no node could hold even when empty.
fn check_size(request: Request) -> Result<(), Hold> {
    let nodes = &request.view.cluster()[request.partition];
    if nodes.could_hold(request.size()) {
        return Ok(());
    }
    let largest_mb = nodes.node_sizes().next().map_or(0, Resources::memory_mb);
    Err(Until::Change.because(Wait::TooLarge { largest_mb }))
}

/// Less urgent containers may depend on one that lacks room, so they leave that room to it, unless
/// it has no prospect of any.
fn will_get_room(request: Request) -> bool {
    let is_patient = !request.view.is_quiet(request.app);
    Need::of(request).is_met_at(if is_patient { Horizon::Executors } else { Horizon::Loans })
}
