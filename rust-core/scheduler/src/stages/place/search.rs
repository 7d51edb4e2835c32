//! The node with room where a container should finish first, by that node's speed, its load and its
//! distance from the data.
//!
//! Only the first few nodes of the index and of the request's own hosts are compared, so the cost
//! does not grow with the cluster.

use frugal_config::Method;
use frugal_model::{Locality, Role};

use crate::hold::Hold;
use crate::ledger::{CLEARLY_FASTER, Limit, Node};
use crate::stages::filter::{Filter, Unfit};
use crate::view::scale::FEW;
use crate::view::{Offer, Request, Round, SAMPLED, TRIED, View};

/// How much each executor that an application has on a node counts against one more.
const CROWDING_COST: f64 = 0.5;
/// How much it counts against a node if none of its free resources are of the container's kind.
const SHAPE_COST: f64 = 0.25;

/// The best node that passes the filter now.
pub(super) fn best<'a>(filter: &Filter<'a>) -> Result<Offer<'a>, Hold> {
    let request = filter.request;
    let Request { view, app, ask, partition, .. } = request;
    let (cluster, size) = (view.cluster(), request.size());
    let mut search = Search { filter, best: None, furthest: None };
    let idle = || cluster.with_idle_room(partition, size);
    match app.reserved.len() {
        0 => 0,
        1..=SAMPLED => search.compare(request.reserved_nodes()),
        _ => search.compare(idle().filter(|node| app.reserved.contains(&node.id))),
    };
    if view.is_lending() {
        // A loan that is not timely here is made in the next round, so this one need not look far.
        search.compare(idle().take(if view.round == Round::TimelyLoans {
            2 * FEW
        } else {
            SAMPLED
        }));
    }
    if request.limit == Limit::Disk {
        // The index ranks by CPU.
        search.compare(cluster.by_speed(partition, Limit::Disk).take(TRIED));
    }
    let mut there_may_be_more = true;
    if ask.demand.relax_locality {
        let mut with_room = cluster.with_room(partition, size);
        let tried = if filter.minds_crowds { SAMPLED } else { usize::MAX };
        let is_enough = search.compare(with_room.by_ref().take(tried)) == search.width();
        there_may_be_more = is_enough || with_room.next().is_some();
        if there_may_be_more && !is_enough {
            search.compare(cluster.uncrowded(partition, size));
        }
    }
    if there_may_be_more && minds_whole_nodes(request) {
        search.compare(view.ledger.lasting_nodes());
    }
    // In a full cluster, fewer nodes have room than the request names.
    if there_may_be_more && cluster[partition].count_with_room() < ask.places().len() {
        for level in [Locality::Host, Locality::Rack] {
            let nodes = cluster.with_room(partition, size);
            if search.is_further_than(level) {
                search.compare(nodes.filter(|node| ask.locality_at(node) == Some(level)));
            }
        }
    } else if there_may_be_more {
        if search.is_further_than(Locality::Host) {
            search.compare(request.hosts(ask.places()));
        }
        if search.is_further_than(Locality::Rack) {
            let rack = |place| cluster.at(place).take_while(move |node| node.rack == place);
            search.compare(ask.places().flat_map(rack).take(TRIED));
        }
    }
    search.best.map(|(offer, _)| offer).ok_or_else(|| filter.hold(search.furthest))
}

/// For a map that the job hook has cut for its host, that host, if it has room.
pub(super) fn as_planned<'a>(filter: &Filter<'a>) -> Option<Offer<'a>> {
    let request @ Request { view, app, ask, .. } = filter.request;
    let has_hosts = request.role() == Role::Map && ask.places().len() > 0 && !ask.is_for_copies;
    if !has_hosts || !view.estimator.is_planned(app.id) {
        return None;
    }
    let mut search = Search { filter, best: None, furthest: None };
    let hosts = request.hosts(ask.places());
    search.compare(hosts.filter(|node| ask.locality_at(node) == Some(Locality::Host)));
    search.best.map(|(offer, _)| offer)
}

struct Search<'f, 'a> {
    filter: &'f Filter<'a>,
    best: Option<(Offer<'a>, Merit)>,
    furthest: Option<Unfit>,
}

impl<'a> Search<'_, 'a> {
    /// Compares the first nodes that pass, and tells how many those were.
    fn compare(&mut self, nodes: impl Iterator<Item = &'a Node>) -> usize {
        let mut count = 0;
        for node in nodes {
            match self.filter.now(node) {
                Err(unfit) => self.furthest = self.furthest.max(Some(unfit)),
                Ok(offer) => {
                    let merit = Merit::of(self.filter, offer);
                    if self.best.is_none_or(|(_, so_far)| merit > so_far) {
                        self.best = Some((offer, merit));
                    }
                    count += 1;
                }
            }
            if count == self.width() {
                break;
            }
        }
        count
    }

    fn width(&self) -> usize {
        if self.filter.request.role().is_one_task() { FEW } else { SAMPLED }
    }

    fn is_further_than(&self, level: Locality) -> bool {
        self.best.is_none_or(|(offer, _)| offer.locality > level)
    }
}

/// Higher is better, field by field.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Merit {
    /// An ApplicationMaster in the way of its own tasks would hang its job.
    spares_its_tasks: bool,
    /// It starts and steers its whole job, so it keeps off the slowest nodes.
    is_quick_enough: bool,
    rate: f64,
}

impl Merit {
    fn of(filter: &Filter, offer: Offer) -> Self {
        let (request, node) = (filter.request, offer.node);
        let Request { view, app, .. } = request;
        let mut cost = request.stretch_at(offer) / shape(request, node);
        if request.role() == Role::Executor {
            let own = node.containers.iter().filter(|id| app.containers.contains(id));
            cost *= 1.0 + CROWDING_COST * own.count() as f64;
        }
        if minds_whole_nodes(request) && request.spoils(node, view.config.largest_charge()) {
            cost *= CLEARLY_FASTER;
        }
        let is_master = request.role() == Role::Master;
        Self {
            spares_its_tasks: !is_master || filter.permit.spares_its_tasks(node),
            is_quick_enough: !is_master || !is_among_slowest(view, node),
            rate: request.speed_of(node).appeal(request.others_on(node)) / cost,
        }
    }
}

/// A container that may stay for days could keep node-sized work off a node for as long, so it takes
/// a whole node only if that is clearly better.
fn minds_whole_nodes(request: Request) -> bool {
    !request.app.workload.shows_its_tasks() && request.view.config.uses(Method::Shape)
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
