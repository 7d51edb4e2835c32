//! Two-step scheduling (TSS): a short task goes to a node with its data, unless the backlog there
//! costs more than moving the data would. Then it spills.
//!
//! Short tasks come in streams, where another takes the place of each that ends. So a node is
//! judged by its present crowd, and by what one more task does to that crowd.

use fastrand::Rng;

use super::admit::Permit;
use super::forecast::Forecast;
use super::gate::Gate;
use super::place::Offer;
use super::{Request, patience};
use crate::config::Method;
use crate::wait::Wait;
use crate::{Locality, Place};

/// A task is short up to this much work.
const SHORT_HEARTBEATS: u64 = 5;
/// How many of an ask's places are looked at for one task,
const PLACES_TRIED: usize = 16;
/// and how many other nodes.
const PROBES: usize = 3;
/// No short task spills while so many tasks for each vcore read from other nodes.
const SPILLS_FOR_A_VCORE: f64 = 0.75;

pub(super) fn applies(request: Request) -> bool {
    let Request { view, app, ask, .. } = request;
    let is_short = |work_ms| work_ms <= (view.config.heartbeat * SHORT_HEARTBEATS).as_f64();
    ask.places().len() > 0
        && ask.demand.relax_locality
        && request.role().is_one_task()
        && view.config.uses(Method::Tss)
        && !view.estimator.is_planned(app.id)
        && !view.is_owed(app)
        && request.measured_work_ms().is_some_and(is_short)
}

/// The offer to take, which may be a better one than `offer`, or why the task waits for its data.
pub(super) fn check<'a>(
    request: Request<'a>,
    permit: &Permit,
    gate: Gate,
    offer: Offer<'a>,
) -> Result<Offer<'a>, Wait> {
    let Request { view, app, ask, key, .. } = request;
    let held = app.stall.filter(|it| it.main.key == key && it.main.wait.is_for_a_call());
    if let Some(stall) = held.filter(|_| !app.calls.is_unanswered) {
        return Err(stall.main.wait);
    }
    let (cluster, mut rng) = (view.cluster(), Rng::with_seed(view.ledger.grants()));
    let places = ask.places_from(Place(rng.u64(..))).take(PLACES_TRIED);
    let hosts = places.flat_map(|place| cluster.at(place).take_while(move |it| it.host == place));
    let homes = Vec::from_iter(hosts.filter_map(|node| Offer::at(request, permit, node)));
    if homes.is_empty() {
        return patience::check(request, permit, gate, offer);
    }
    let probes = (0..PROBES).filter_map(|_| rng.choice(view.ledger.roster()));
    let probes = probes.filter_map(|&node| Offer::at(request, permit, &cluster[node]));

    let forecast = Forecast::new(request);
    let is_ready = |it: &Offer| request.can_start_on(it.node, gate);
    let ready = homes.iter().copied().chain(probes).filter(is_ready).chain([offer]);
    let prices = ready.map(|it| (Price::of(request, forecast, it), it));
    let cheapest = prices.min_by(|(a, _), (b, _)| a.cost_ms.total_cmp(&b.cost_ms));
    let (price, best) = cheapest.expect("the offer is among them");
    let waited_ms = ask.delayed_since.map_or(0.0, |since| (view.now - since).as_f64());
    if best.locality == Locality::Host || waited_ms >= price.cost_ms {
        return Ok(best);
    }

    // A grant made later reaches the application only with its next heartbeat.
    let horizon_ms = price.time_ms - view.config.heartbeat.as_f64();
    let mut to_do = f64::from(ask.demand.count);
    for &home in homes.iter().filter(|home| !is_ready(home)) {
        let wanted = f64::from(ask.count_at(home.node.host));
        to_do -= forecast.tasks_within(home, horizon_ms).clamp(0.0, wanted);
        if to_do <= 0.0 {
            return Err(Wait::NearData(home.node.id));
        }
    }
    let limit = SPILLS_FOR_A_VCORE * cluster.backed().vcores().max(1) as f64;
    if view.ledger.remote_readers() as f64 >= limit { Err(Wait::SpillLimit) } else { Ok(best) }
}

struct Price {
    /// How long the task takes.
    time_ms: f64,
    /// That, and the time that the node's other tasks lose, which is as much as it loses to them.
    cost_ms: f64,
}

impl Price {
    fn of(request: Request, forecast: Forecast, offer: Offer) -> Self {
        let stretch = offer.distance_cost(request);
        let alone_ms = stretch * forecast.work_ms / request.speed_of(offer.node).one_task;
        let time_ms = stretch * forecast.time_on(offer.node).as_f64();
        Self { time_ms, cost_ms: time_ms + (time_ms - alone_ms) }
    }
}
