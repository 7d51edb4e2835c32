//! Is a speculative copy of a map worth its CPU?
//!
//! MapReduce copies a map that is slower than its average, without knowing the nodes or their load.
//! On unequal nodes that is mostly a map that is on time for its node, and the copy loses the race
//! after slowing its neighbours. A map that is really stuck overruns its estimate further and
//! further, so its copy does start.

use super::Request;
use super::forecast::Forecast;
use super::place::Offer;
use crate::estimator::Estimator;
use crate::ledger::{Container, Node};
use crate::wait::Wait;
use crate::{Millis, Role};

/// A copy should need at most this part of the time that the original has left.
const MARGIN: f64 = 0.5;

pub(super) fn check(request: Request, offer: Offer) -> Result<(), Wait> {
    let Request { view, app, ask, .. } = request;
    // Where the sample leaves maps out, the original may be one of those.
    let maps = request.running_sample().filter(|(_, container)| request.is_own_map(container));
    if !ask.is_for_copies || maps.clone().count() < app.running_maps as usize {
        return Ok(());
    }
    // Nothing says which map is copied, but it is one that has run for a good while.
    let aged = maps.filter_map(|(node, map)| Some((view.now - map.tenant?.start.at, node, map)));
    let oldest = aged.clone().map(|(age, ..)| age).max().unwrap_or_default();
    let originals = aged.filter(|&(age, ..)| age * 2 >= oldest);
    let forecast = Forecast::new(request);
    // Reducers are sure to need the room, and a copy of a map that is on time is only a bet.
    let is_worth_a_bet = |&(_, node, map): &(Millis, &Node, &Container)| {
        let done_ms = |tenant| Estimator::done_ms(view.now, node, &tenant, request.limit);
        !app.wants(Role::Reducer) || map.tenant.map(done_ms) > Some(forecast.work_ms)
    };
    let originals = originals.filter(is_worth_a_bet);
    let left = originals.map(|(_, node, map)| view.estimator.time_left_ms(view.now, node, map));
    match forecast.finish_ms(offer) <= MARGIN * left.fold(0.0, f64::max) {
        true => Ok(()),
        false => Err(Wait::NeedlessCopy),
    }
}
