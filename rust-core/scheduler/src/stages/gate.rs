//! Gate: is it worth starting now?
//!
//! A reducer cannot finish before the last map, so until then it may have only what the job's maps
//! leave: room that no waiting map would take, and cores that no running map needs. Whatever the
//! threshold, the gate is open once no map waits or runs, and maps never wait for reducers. So it
//! cannot deadlock a job.

use frugal_config::{Config, FetchThreshold, Method};
use frugal_model::{AskKey, Millis, Resources, Role};

use crate::hold::{Hold, Until};
use crate::ledger::{App, Node};
use crate::view::progress::{Horizon, Need};
use crate::view::scale::{NEARLY, ROUGH, ROUND_TRIP};
use crate::view::timeline::Forecast;
use crate::view::{Request, View};
use crate::wait::Wait;

/// The work of starting a reducer, and of its fetching a megabyte.
const START_MS: f64 = 5000.0;
const FETCH_MS_PER_MB: f64 = 20.0;

/// The nodes on which a container may start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gate {
    Open,
    /// Maps run and none waits: wherever it will not slow them.
    BesideMaps,
    /// The same, for a reducer with so much to fetch from maps that have so long to run: not before
    /// its fetching would end about as they do, and by then even beside them, if the link is what
    /// takes that long.
    InTimeToFetch {
        mb: u64,
        maps_left: Millis,
    },
    /// Maps have turned down all the room that there is: wherever that is not for want of a core.
    OnSpareCores,
    /// Maps wait for room: only where one of this size could never run.
    WhereNoMapFits(Resources),
}

/// Whether a job's maps are offered room before its reducers, against the job's own priorities.
pub(crate) fn puts_maps_first(config: &Config) -> bool {
    config.uses(Method::Gate) && config.fetch_threshold == FetchThreshold::Auto
}

/// `so_far` is what the requests that were considered before this one wait for.
pub(crate) fn check(request: Request, so_far: Option<Until>) -> Result<Gate, Hold> {
    let Request { view, app, .. } = request;
    if !request.is_early_reducer() {
        return Ok(Gate::Open);
    }
    let maps_first = Until::MapsEnd.because(Wait::MapsFirst);
    if let FetchThreshold::Share(share) = view.config.fetch_threshold {
        return (share_of_maps_done(app) >= share).then_some(Gate::Open).ok_or(maps_first);
    }
    let map = app.maps.size.unwrap_or_default();
    let mut sizes = view.cluster()[request.partition].node_sizes();
    match so_far {
        _ if app.recalls.awaited > 0 => Err(maps_first),
        _ if !app.awaits_maps() => Ok(beside_maps(request)),
        Some(Until::OriginalIsLate) => Ok(Gate::BesideMaps),
        Some(Until::FasterNode) => Ok(Gate::OnSpareCores),
        Some(Until::Room) if sizes.any(|size| !map.fits_in(size)) => Ok(Gate::WhereNoMapFits(map)),
        _ => Err(maps_first),
    }
}

/// The asks for maps of which it has changed whether any node could take them. Reducers do not
/// wait for maps that none could.
pub(crate) fn review_maps(view: View, app: &App) -> Vec<(AskKey, bool)> {
    let maps = app.wanted().filter(|(_, ask)| ask.demand.role == Role::Map);
    let changes = maps.filter_map(|(key, ask)| {
        let is_possible = |partition| {
            Need::of(Request::new(view, app, key, partition)).is_met_at(Horizon::Applications)
        };
        let is_impossible = app.wants(Role::Reducer) && !view.partitions_for(ask).any(is_possible);
        (is_impossible != ask.is_impossible).then_some((key, is_impossible))
    });
    changes.collect()
}

fn beside_maps(request: Request) -> Gate {
    let outline = request.view.estimator.outline(request.app.id);
    outline.shuffle_mb.map_or(Gate::BesideMaps, |mb| Gate::InTimeToFetch {
        // Planned maps all end together, so until then there is nothing to fetch.
        mb: if outline.maps.is_some() { 0 } else { mb },
        maps_left: Millis(Forecast::new(request).maps_left_ms.unwrap_or(0.0) as u64),
    })
}

fn share_of_maps_done(app: &App) -> f64 {
    let maps = app.wanted().filter(|(_, ask)| ask.demand.role == Role::Map && !ask.is_impossible);
    let waiting: f64 = maps.map(|(_, ask)| f64::from(ask.demand.count)).sum();
    let done = f64::from(app.maps.done);
    done / (done + waiting + f64::from(app.maps.running))
}

impl Gate {
    pub fn allows(self, request: Request, node: &Node) -> bool {
        let cpu = node.rating.cpu;
        let has_spare_core = || cpu.rate(f64::from(node.load.tasks + 1)) >= NEARLY * cpu.one_task;
        match self {
            Self::Open => true,
            Self::BesideMaps => has_spare_core() || own_maps_are_ending(request, node),
            Self::InTimeToFetch { mb, maps_left } => {
                let (mb, left_ms) = (mb as f64, maps_left.as_f64());
                let link_ms = 8.0 * mb / node.rating.network.unwrap_or(1.0);
                let cpu_ms = (START_MS + FETCH_MS_PER_MB * mb) / cpu.one_task;
                // One that ends its fetching late delays its job, and an early one only holds room.
                let is_due = left_ms <= ROUGH * (cpu_ms + link_ms);
                left_ms < link_ms || (is_due && Self::BesideMaps.allows(request, node))
            }
            Self::OnSpareCores => has_spare_core(),
            Self::WhereNoMapFits(map) => !map.fits_in(node.capacity),
        }
    }
}

fn own_maps_are_ending(request: Request, node: &Node) -> bool {
    let view = request.view;
    let soon_ms = view.heartbeats_ms(ROUND_TRIP);
    let mut maps =
        view.ledger.containers_on(node).filter(|container| request.is_own_map(container));
    maps.all(|map| view.estimator.time_left_ms(view.now, node, map) <= soon_ms)
}
