//! The second half of placing: is the best room of the moment worth taking?
//!
//! A task that starts on a slow node now can end after one that waits for a fast node. The offer
//! is turned down when other nodes should finish *all* of the ask's remaining tasks before the
//! offered node would finish this one. So slow nodes work while there is plenty to do, and never
//! set the end of a job. An ask waits at most as long as the offer would have taken, so a wrong
//! estimate at worst doubles one task's time.

use super::Request;
use super::admit::Permit;
use super::forecast::Forecast;
use super::gate::Gate;
use super::place::{CLEARLY_FASTER, Offer, is_among_slowest};
use crate::ledger::Node;
use crate::wait::Wait;
use crate::workload::Role;

/// Waiting must promise to take at most this part of the time, because estimates are rough.
const MARGIN: f64 = 0.85;
/// How many of the fastest nodes are looked at,
const RIVALS: usize = 32;
/// and how many containers on them: many where they are faster than the offer, and few where they
/// can only turn out to be less crowded.
const CONTAINERS_IF_FASTER: usize = 1024;
const CONTAINERS_IF_ALIKE: usize = 64;

/// The offer to take, which may be a better one than `offer`, or the node to wait for.
pub(crate) fn check<'a>(
    request: Request<'a>,
    permit: &Permit,
    gate: Gate,
    offer: Offer<'a>,
) -> Result<Offer<'a>, Wait> {
    let Request { view, app, ask, .. } = request;
    let may_wait = match request.role() {
        Role::Master => is_among_slowest(view, offer.node),
        role => role.is_one_task() && gate != Gate::AsPlanned,
    };
    if !may_wait || view.is_owed(app) || app.reserved.contains(&offer.node.id) {
        return Ok(offer);
    }
    let mut rivals = rivals(request, permit, offer);
    if rivals.is_empty() {
        return Ok(offer);
    }

    let forecast = Forecast::new(request);
    let timed = |offer: Offer<'a>| (forecast.finish_ms(offer), offer);
    let ready = rivals.iter().filter(|rival| request.can_start_on(rival.node, gate));
    let (offer_ms, offer) = ready
        .map(|&rival| timed(rival))
        .fold(timed(offer), |best, next| if next.0 < best.0 { next } else { best });
    rivals.retain(|rival| rival.node.id != offer.node.id);
    let waited_ms = ask.delayed_since.map_or(0.0, |since| (view.now - since).as_f64());
    if waited_ms >= offer_ms && !request.is_early_reducer() {
        return Ok(offer);
    }

    // A grant made later reaches the application only with its next heartbeat.
    let horizon_ms = margin(request) * offer_ms - view.config.heartbeat.as_f64();
    let mut to_do =
        f64::from(ask.demand.count) + (work_ahead_ms(request) / forecast.work_ms).ceil();
    let mut fastest = None;
    for rival in rivals {
        let tasks = forecast.tasks_within(rival, horizon_ms);
        if tasks > 0.0 {
            let fastest = *fastest.get_or_insert(rival.node.id);
            to_do -= tasks;
            if to_do <= 0.0 {
                return Err(Wait::FasterNode(fastest));
            }
        }
    }
    Ok(offer)
}

/// A reducer loses little by waiting while its job's maps still run.
fn margin(request: Request) -> f64 {
    if request.is_early_reducer() { 1.0 } else { MARGIN }
}

/// The other nodes that could beat `offer` if they were idle; none if even then they could not
/// take all the remaining tasks.
fn rivals<'a>(request: Request<'a>, permit: &Permit, offer: Offer) -> Vec<Offer<'a>> {
    let offered = request.speed_of(offer.node);
    let crowd = f64::from(request.others_on(offer.node) + 1);
    let to_beat = offered.rate(crowd) / offer.distance_cost(request) / margin(request);
    let is_safe = |node| request.role() != Role::Master || permit.spares_its_tasks(node);
    let fastest = || {
        let mut looked_at = 0;
        let nodes = request.view.cluster().by_speed(request.partition, request.limit);
        nodes.take(RIVALS).take_while(move |node| {
            let one_task = request.speed_of(node).one_task;
            let budget = match one_task > offered.one_task * CLEARLY_FASTER {
                true => CONTAINERS_IF_FASTER,
                false => CONTAINERS_IF_ALIKE,
            };
            let is_affordable = looked_at < budget;
            looked_at += node.containers.len().max(1);
            is_affordable && one_task > to_beat
        })
    };
    let suffice = |nodes: &mut dyn Iterator<Item = &Node>| {
        let capacity: f64 = nodes.map(|node| request.speed_of(node).capacity).sum();
        capacity / to_beat >= f64::from(request.ask.demand.count)
    };
    // Most grants are of an ask with plenty still to do, and end here.
    if !suffice(&mut fastest()) {
        return Vec::new();
    }
    let rivals: Vec<_> = fastest()
        .filter(|&node| {
            node.id != offer.node.id && request.size().fits_in(node.capacity) && is_safe(node)
        })
        .filter_map(|node| Offer::at(request, permit, node))
        .filter(|rival| {
            request.speed_of(rival.node).one_task / rival.distance_cost(request) > to_beat
        })
        .collect();
    if suffice(&mut rivals.iter().map(|rival| rival.node)) { rivals } else { Vec::new() }
}

/// The work of the other applications that began to wait for fast nodes no later than this one.
fn work_ahead_ms(request: Request) -> f64 {
    let Request { view, app, ask, .. } = request;
    let own_since = ask.delayed_since.unwrap_or(view.now);
    let others = view.ledger.delayed().filter(|other| other.id != app.id);
    let asks = others.flat_map(|other| other.wanted().map(move |(key, ask)| (other, key, ask)));
    asks.filter(|(.., ask)| ask.delayed_since.is_some_and(|since| since <= own_since))
        .map(|(other, key, ask)| {
            let theirs = Request::new(view, other, key, request.partition);
            f64::from(ask.demand.count) * Forecast::new(theirs).work_ms
        })
        .sum()
}
