//! Here now, or there later?
//!
//! A task that starts on a slow node, or far from its data, can end after one that waits. So the
//! best [`Slot`] of the moment is turned down when the timelines of better nodes have room for *all*
//! of the request's remaining tasks before that slot would end. Slow nodes therefore work while
//! there is plenty to do, and never set the end of a job. A request waits at most as long as the
//! slot would have cost, so a wrong estimate at worst doubles one task's time.
//!
//! For short tasks the better nodes are those with their data, which is two-step scheduling (TSS).
//! For a speculative copy, the slot to beat is that of the map which it copies.

use std::iter;

use fastrand::Rng;
use frugal_config::Method;
use frugal_model::{Locality, NodeId, Place, Role};

use super::search::is_among_slowest;
use crate::estimator::Estimator;
use crate::hold::{Hold, Until};
use crate::ledger::{CLEARLY_FASTER, Node};
use crate::stages::filter::Filter;
use crate::view::scale::{FEW, NEARLY, ROUGH, START_UP};
use crate::view::timeline::Forecast;
use crate::view::{Offer, Request, SAMPLED, TRIED};
use crate::wait::Wait;

/// A short task may spill to so many nodes that are drawn at random,
const PROBES: usize = 3;
/// unless so many tasks for each vcore already read from other nodes.
const SPILLS_FOR_A_VCORE: f64 = 0.75;

/// One task that starts now.
#[derive(Clone, Copy)]
struct Slot<'a> {
    offer: Offer<'a>,
    finish_ms: f64,
    /// The time that the node's other tasks lose to it.
    harm_ms: f64,
}

impl<'a> Slot<'a> {
    /// In a `stream`, another task takes the place of each that ends. So the node's crowd stays,
    /// and loses as much to the task as the task does to it.
    fn of(request: Request, forecast: Forecast<'a>, offer: Offer<'a>, stream: bool) -> Self {
        let stretch = request.stretch_at(offer);
        let alone_ms = stretch * forecast.work_ms / request.speed_of(offer.node).one_task;
        let finish_ms = match stream {
            true => stretch * forecast.time_on(offer.node).as_f64(),
            false => forecast.finish_ms(offer),
        };
        let harm_ms = if stream { finish_ms - alone_ms } else { 0.0 };
        Self { offer, finish_ms, harm_ms }
    }

    fn cost_ms(self) -> f64 {
        self.finish_ms + self.harm_ms
    }
}

/// The offer to take, which may be a better one than `offer`, or what to wait for.
pub(super) fn now_or_later<'a>(filter: &Filter<'a>, offer: Offer<'a>) -> Result<Offer<'a>, Hold> {
    let request @ Request { view, app, ask, key, .. } = filter.request;
    check_copy(request, offer)?;
    let mut rng = Rng::with_seed(view.ledger.grants());
    let homes = if is_short(request) { homes(filter, &mut rng) } else { Vec::new() };
    let stream = !homes.is_empty();
    let held = app.stall.filter(|it| it.main.key == key && it.until() == Until::NextCall);
    if let Some(stall) = held.filter(|_| stream && !app.calls.is_unanswered) {
        return Err(stall.main.hold);
    }
    let rivals = if stream { homes } else { faster_nodes(filter, offer) };
    if rivals.is_empty() {
        return Ok(offer);
    }

    let forecast = Forecast::new(request);
    let probes = (0..PROBES).filter(|_| stream).filter_map(|_| rng.choice(view.ledger.roster()));
    let others = rivals.iter().map(|it| it.node).chain(probes.map(|&it| &view.cluster()[it]));
    let ready = iter::once(offer).chain(others.filter_map(|node| filter.now(node).ok()));
    let slots = ready.map(|it| Slot::of(request, forecast, it, stream));
    let now = slots.min_by(|a, b| a.cost_ms().total_cmp(&b.cost_ms())).expect("the offer is one");
    let waited_ms = ask.delayed_since.map_or(0.0, |since| (view.now - since).as_f64());
    let has_waited = waited_ms >= now.cost_ms() && !request.is_early_reducer();
    if has_waited || (stream && now.offer.locality == Locality::Host) {
        return Ok(now.offer);
    }

    let mut later = rivals;
    later.retain(|rival| match stream {
        true => filter.now(rival.node).is_err(),
        false => rival.node.id != now.offer.node.id,
    });
    let spill_limit = SPILLS_FOR_A_VCORE * view.cluster().backed().vcores().max(1) as f64;
    match (first_to_wait_for(request, forecast, now, &later, stream), stream) {
        (Some(node), false) => Err(Until::FasterNode.because(Wait::FasterNode(node))),
        (Some(node), true) => Err(Until::NextCall.because(Wait::NearData(node))),
        (None, true) if view.ledger.remote_readers() as f64 >= spill_limit => {
            Err(Until::NextCall.because(Wait::SpillLimit))
        }
        (None, _) => Ok(now.offer),
    }
}

/// The first of the `later` nodes that would help, if together they end all that waits before `now`.
fn first_to_wait_for<'a>(
    request: Request<'a>,
    forecast: Forecast<'a>,
    now: Slot,
    later: &[Offer<'a>],
    stream: bool,
) -> Option<NodeId> {
    let Request { view, ask, .. } = request;
    let (margin, ahead_ms) =
        if stream { (1.0, 0.0) } else { (margin(request), work_ahead_ms(request)) };
    // A grant made later reaches the application only with its next heartbeat.
    let horizon_ms = margin * now.finish_ms - view.heartbeats_ms(1);
    let mut to_do = f64::from(ask.demand.count) + (ahead_ms / forecast.work_ms).ceil();
    let (all, mut first) = (to_do, None);
    for (read, &rival) in later.iter().enumerate() {
        // Timelines are dear, so the first few speak for the rest.
        let to_come = (all - to_do) * (later.len() - read) as f64 / read as f64;
        if read >= 2 * FEW && ROUGH * to_come < to_do {
            break;
        }
        let wanted = if stream { ask.count_at(rival.node.host).into() } else { f64::INFINITY };
        let tasks = forecast.tasks_within(rival, horizon_ms).clamp(0.0, wanted);
        first = first.or((tasks > 0.0).then_some(rival.node.id));
        to_do -= tasks;
        if to_do <= 0.0 {
            return first;
        }
    }
    None
}

/// The part of the time that waiting must promise to take at most. A reducer loses little by waiting while its job's maps still run.
fn margin(request: Request) -> f64 {
    if request.is_early_reducer() { 1.0 } else { NEARLY }
}

/// Whether its tasks each count for themselves, or are too short to be worth a plan for the job.
pub(super) fn is_short(request: Request) -> bool {
    let Request { view, app, ask, .. } = request;
    ask.places().len() > 0
        && ask.demand.relax_locality
        && request.role().is_one_task()
        && view.config.uses(Method::Tss)
        && !view.estimator.is_planned(app.id)
        && !view.is_owed(app)
        && request
            .measured_work_ms()
            .is_some_and(|ms| request.role() == Role::Task || ms <= view.heartbeats_ms(START_UP))
}

/// Some of the nodes that have the request's data.
fn homes<'a>(filter: &Filter<'a>, rng: &mut Rng) -> Vec<Offer<'a>> {
    let request = filter.request;
    let places = request.ask.places_from(Place(rng.u64(..))).take(SAMPLED);
    request.hosts(places).filter_map(|node| filter.ever(node)).collect()
}

/// The other nodes that could beat `offer` if they were idle; none if even then they could not
/// take all the remaining tasks.
fn faster_nodes<'a>(filter: &Filter<'a>, offer: Offer<'a>) -> Vec<Offer<'a>> {
    let request @ Request { view, app, .. } = filter.request;
    let is_master = request.role() == Role::Master;
    let may_wait = (request.role().is_one_task()
        || (is_master && is_among_slowest(view, offer.node)))
        && view.config.uses(Method::FasterNode)
        && !view.is_owed(app)
        // A long request cannot count on room that others are in line for too.
        && (request.ask.demand.count as usize <= SAMPLED || !view.ledger.others_wait(app))
        && !app.reserved.contains(&offer.node.id);
    if !may_wait {
        return Vec::new();
    }
    let offered = request.speed_of(offer.node);
    let crowd = f64::from(request.others_on(offer.node) + 1);
    let to_beat = offered.rate(crowd) / request.stretch_at(offer) / margin(request);
    let fastest = || {
        let mut containers = 0;
        let nodes = view.cluster().by_speed(request.partition, request.limit);
        nodes.take(SAMPLED).take_while(move |node| {
            let one_task = request.speed_of(node).one_task;
            // A node that is no faster can only turn out to be less crowded, and will not while
            // other applications wait to fill it.
            let budget = match one_task > offered.one_task * CLEARLY_FASTER {
                true => 2 * TRIED,
                false if view.ledger.others_wait(app) => 0,
                false => 2 * SAMPLED,
            };
            let is_affordable = containers < budget;
            containers += node.containers.len().max(1);
            is_affordable && one_task > to_beat
        })
    };
    let suffice = |nodes: &mut dyn Iterator<Item = &Node>| {
        let capacity: f64 = nodes.map(|node| request.speed_of(node).capacity).sum();
        capacity / to_beat >= f64::from(request.ask.demand.count)
    };
    // Most grants are of a request with plenty still to do, and end here.
    if !suffice(&mut fastest()) {
        return Vec::new();
    }
    let others = fastest().filter(|node| node.id != offer.node.id);
    let rivals = others.filter_map(|node| filter.ever(node)).filter(|&rival| {
        request.speed_of(rival.node).one_task / request.stretch_at(rival) > to_beat
            && (!is_master || filter.permit.spares_its_tasks(rival.node))
    });
    let rivals = Vec::from_iter(rivals);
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
            f64::from(ask.demand.count) * Forecast::work_ms(theirs)
        })
        .sum()
}

/// MapReduce copies a map that is slower than its average, without knowing the nodes or their load.
/// On unequal nodes that is mostly a map that is on time for its node, and the copy loses the race
/// after slowing its neighbours. A map that is really stuck overruns its estimate further and
/// further, so its copy does start.
fn check_copy<'a>(request: Request<'a>, offer: Offer<'a>) -> Result<(), Hold> {
    let Request { view, app, ask, .. } = request;
    let maps = request.running_sample().filter(|(_, container)| request.is_own_map(container));
    let is_copy = ask.is_for_copies && view.config.uses(Method::Speculation);
    // Where the sample leaves maps out, the original may be one of those.
    if !is_copy || maps.clone().count() < app.maps.running as usize {
        return Ok(());
    }
    // Nothing says which map is copied, but it is one that has run for a good while.
    let aged = maps.filter_map(|(node, map)| Some((view.now - map.tenant?.start.at, node, map)));
    let oldest = aged.clone().map(|(age, ..)| age).max().unwrap_or_default();
    let forecast = Forecast::new(request);
    // Reducers are sure to need the room, and a copy of a map that is on time is only a bet.
    let originals = aged.filter(|&(age, node, map)| {
        let done_ms = |tenant| Estimator::done_ms(view.now, node, &tenant, request.limit);
        age * 2 >= oldest
            && (!app.wants(Role::Reducer) || map.tenant.map(done_ms) > Some(forecast.work_ms))
    });
    let left = originals.map(|(_, node, map)| view.estimator.time_left_ms(view.now, node, map));
    match ROUGH * forecast.finish_ms(offer) <= left.fold(0.0, f64::max) {
        true => Ok(()),
        false => Err(Until::OriginalIsLate.because(Wait::NeedlessCopy)),
    }
}
