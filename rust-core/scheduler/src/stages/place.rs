//! Place: where?
//!
//! On the node with room where the container should finish first, by that node's speed, its load
//! and its distance from the data. Only the first few nodes of the index and of the ask's own
//! hosts are compared, so the cost does not grow with the cluster.

use super::admit::Permit;
use super::gate::Gate;
use super::{Request, View};
use crate::config::Method;
use crate::estimator::{Limit, distance};
use crate::ledger::Node;
use crate::wait::Wait;
use crate::workload::Role;
use crate::{Locality, Resources};

/// What it adds to a reducer's work to fetch all of its input, on a node whose link and CPU are in
/// balance.
const FETCH_COST: f64 = 0.1;
/// How much each executor that an application has on a node counts against one more.
const CROWDING_COST: f64 = 0.5;
/// How much it counts against a node if none of its free resources are of the container's kind.
const SHAPE_COST: f64 = 0.25;
/// Nodes differ in speed when one is this much faster than the other.
pub(super) const CLEARLY_FASTER: f64 = 1.25;

/// The index ranks by CPU, so this many of the fastest disks are tried too where those set the pace.
const DISKS_TRIED: usize = 256;
/// After so many nodes, a task that minds crowds tries only those with a core to spare.
const CROWDED_TRIED: usize = 32;
const COMPARED_FOR_A_TASK: usize = 4;
const COMPARED_FOR_A_LASTING_CONTAINER: usize = 32;

/// A node that the container may use.
#[derive(Clone, Copy)]
pub(crate) struct Offer<'a> {
    pub node: &'a Node,
    pub locality: Locality,
}

impl<'a> Offer<'a> {
    pub fn at(request: Request, permit: &Permit, node: &'a Node) -> Option<Self> {
        let locality = request.locality_at(node)?;
        permit.allows(node).then_some(Self { node, locality })
    }

    /// The factor by which the distance from its data adds to the task's work.
    pub fn distance_cost(self, request: Request) -> f64 {
        let Request { view, app, key, ask, .. } = request;
        if ask.places().len() > 0 {
            let prior = distance::prior(self.locality, self.node);
            view.estimator.stretch(app.id, key.priority, request.size(), prior)
        } else if request.role() == Role::Reducer {
            let here = app.maps_done_on.get(&self.node.id).copied().unwrap_or(0);
            let elsewhere = 1.0 - f64::from(here) / f64::from(app.maps_done.max(1));
            1.0 + FETCH_COST * elsewhere * self.node.rating.link_burden()
        } else {
            1.0
        }
    }
}

/// Turns down a container that no node could hold even when empty.
pub(crate) fn check_size(request: Request) -> Result<(), Wait> {
    let (nodes, size) = (&request.view.cluster()[request.partition], request.size());
    if nodes.could_hold(size) {
        return Ok(());
    }
    let largest_mb = nodes.node_sizes().next().map_or(0, Resources::memory_mb);
    Err(Wait::TooLarge { largest_mb })
}

/// The best node that has room now.
pub(crate) fn best<'a>(request: Request<'a>, permit: &Permit, gate: Gate) -> Option<Offer<'a>> {
    let cluster = request.view.cluster();
    let compared = match request.role().is_one_task() {
        true => COMPARED_FOR_A_TASK,
        false => COMPARED_FOR_A_LASTING_CONTAINER,
    };
    let mut best: Option<(Offer, Merit)> = None;
    let mut compare = |nodes: &mut dyn Iterator<Item = &'a Node>| {
        let with_room = nodes.filter(|node| request.can_start_on(node, gate));
        let offers = with_room.filter_map(|node| Offer::at(request, permit, node));
        let mut count = 0;
        for offer in offers.take(compared) {
            let merit = merit(request, permit, offer);
            if best.is_none_or(|(_, so_far)| merit > so_far) {
                best = Some((offer, merit));
            }
            count += 1;
        }
        (count, best.map(|(offer, _)| offer.locality))
    };

    let (_, mut nearest) = compare(&mut request.reserved_nodes());
    if request.view.lending.is_some() {
        (_, nearest) = compare(&mut cluster.with_idle_room(request.partition, request.size()));
    }
    if request.limit == Limit::Disk {
        (_, nearest) =
            compare(&mut cluster.by_speed(request.partition, Limit::Disk).take(DISKS_TRIED));
    }
    let mut there_may_be_more = true;
    if request.ask.demand.relax_locality {
        let mut with_room = cluster.with_room(request.partition, request.size());
        let tried = if request.minds_crowds { CROWDED_TRIED } else { usize::MAX };
        let count;
        (count, nearest) = compare(&mut with_room.by_ref().take(tried));
        there_may_be_more = count == compared || with_room.next().is_some();
        if there_may_be_more && count < compared {
            (_, nearest) = compare(&mut cluster.uncrowded(request.partition, request.size()));
        }
    }
    for level in [Locality::Host, Locality::Rack] {
        let place_of = |node: &Node| {
            if level == Locality::Host { node.host } else { node.rack }
        };
        if there_may_be_more && nearest.is_none_or(|nearest| nearest > level) {
            let at = |place| cluster.at(place).take_while(move |node| place_of(node) == place);
            (_, nearest) = compare(&mut request.ask.places().flat_map(at));
        }
    }
    best.map(|(offer, _)| offer)
}

/// Higher is better, field by field.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Merit {
    /// A master in the way of its own tasks would hang its job.
    spares_its_tasks: bool,
    /// A master starts and steers its whole job, so it keeps off the slowest nodes.
    is_quick_enough: bool,
    rate: f64,
}

fn merit(request: Request, permit: &Permit, offer: Offer) -> Merit {
    let Request { view, app, .. } = request;
    let mut rate = request.speed_of(offer.node).appeal(request.others_on(offer.node))
        / offer.distance_cost(request)
        * shape(request, offer.node);
    if request.role() == Role::Executor {
        let own = offer.node.containers.iter().filter(|id| app.containers.contains(id));
        rate /= 1.0 + CROWDING_COST * own.count() as f64;
    }
    let is_master = request.role() == Role::Master;
    Merit {
        is_quick_enough: !is_master || !is_among_slowest(view, offer.node),
        spares_its_tasks: !is_master || permit.spares_its_tasks(offer.node),
        rate,
    }
}

/// 1 where the node's free resources are in the container's proportions, so that none is stranded.
fn shape(request: Request, node: &Node) -> f64 {
    let config = request.view.config;
    let has_one_limit = !config.counts_vcores && config.resource_types.len() == 2;
    if has_one_limit || !config.uses(Method::Shape) {
        return 1.0;
    }
    let whole = request.view.cluster()[request.partition].capacity;
    1.0 - SHAPE_COST * (1.0 - request.size().alignment(config.charge(node.free()), whole))
}

/// Whether some node of its partition is clearly faster, and none is clearly slower.
pub(super) fn is_among_slowest(view: View, node: &Node) -> bool {
    let mut speeds = view.cluster().open(node.partition).map(|other| other.rating.cpu.one_task);
    let own = node.rating.cpu.one_task;
    speeds.next().is_some_and(|fastest| fastest > own * CLEARLY_FASTER)
        && speeds.next_back().is_none_or(|slowest| own < slowest * CLEARLY_FASTER)
}
