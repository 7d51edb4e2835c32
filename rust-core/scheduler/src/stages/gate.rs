//! Gate: is it worth starting now?
//!
//! A reducer cannot finish before the last map, so until then it may have only what the job's maps
//! leave: room that no waiting map would take, and cores that no running map needs. Whatever the
//! threshold, the gate is open once no map waits or runs, and maps never wait for reducers. So it
//! cannot deadlock a job.

use super::Request;
use crate::config::{FetchThreshold, Method};
use crate::ledger::{App, Node};
use crate::wait::Wait;
use crate::workload::Role;
use crate::{Config, Resources};

/// A reducer may start beside maps that will end within this many heartbeats, which is about how
/// long it takes to launch.
const LAUNCH_HEARTBEATS: u64 = 2;
/// A core is spare if one more task would run at this part of its full speed.
const UNHINDERED: f64 = 0.9;

/// The nodes on which a container may start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gate {
    Open,
    /// Maps run and none waits: wherever it will not slow them.
    BesideMaps,
    /// Maps have turned down all the room that there is: wherever that is not for want of a core.
    OnSpareCores,
    /// Maps wait for room: only where one of this size could never run.
    WhereNoMapFits(Resources),
}

/// Whether a job's maps are offered room before its reducers, against the job's own priorities.
pub(crate) fn puts_maps_first(config: &Config) -> bool {
    config.uses(Method::Gate) && config.fetch_threshold == FetchThreshold::Auto
}

/// `so_far` is why the asks that were considered before this one wait.
pub(crate) fn check(request: Request, so_far: Option<Wait>) -> Result<Gate, Wait> {
    let Request { view, app, .. } = request;
    if !request.is_early_reducer() {
        return Ok(Gate::Open);
    }
    if let FetchThreshold::Share(share) = view.config.fetch_threshold {
        return (share_of_maps_done(app) >= share).then_some(Gate::Open).ok_or(Wait::MapsFirst);
    }
    let map = app.seen.map_size.unwrap_or_default();
    let mut sizes = view.cluster()[request.partition].node_sizes();
    match so_far {
        _ if app.recalls.awaited > 0 => Err(Wait::MapsFirst),
        _ if !app.wants(Role::Map) => Ok(Gate::BesideMaps),
        Some(Wait::NeedlessCopy) => Ok(Gate::BesideMaps),
        Some(Wait::FasterNode(_)) => Ok(Gate::OnSpareCores),
        Some(Wait::NoRoom) if sizes.any(|size| !map.fits_in(size)) => Ok(Gate::WhereNoMapFits(map)),
        _ => Err(Wait::MapsFirst),
    }
}

fn share_of_maps_done(app: &App) -> f64 {
    let maps = app.wanted().filter(|(_, ask)| ask.demand.role == Role::Map);
    let waiting: f64 = maps.map(|(_, ask)| f64::from(ask.demand.count)).sum();
    let done = f64::from(app.maps_done);
    done / (done + waiting + f64::from(app.running_maps))
}

impl Gate {
    pub fn allows(self, request: Request, node: &Node) -> bool {
        let cpu = node.rating.cpu;
        let has_spare_core =
            || cpu.rate(f64::from(node.load.tasks + 1)) >= UNHINDERED * cpu.one_task;
        match self {
            Self::Open => true,
            Self::BesideMaps => has_spare_core() || own_maps_are_ending(request, node),
            Self::OnSpareCores => has_spare_core(),
            Self::WhereNoMapFits(map) => !map.fits_in(node.capacity),
        }
    }
}

fn own_maps_are_ending(request: Request, node: &Node) -> bool {
    let view = request.view;
    let soon_ms = (view.config.heartbeat * LAUNCH_HEARTBEATS).as_f64();
    let mut maps =
        view.ledger.containers_on(node).filter(|container| request.is_own_map(container));
    maps.all(|map| view.estimator.time_left_ms(view.now, node, map) <= soon_ms)
}
