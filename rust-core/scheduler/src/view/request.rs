//! A resource request, as one container that is to be found a node.

use frugal_config::Method;
use frugal_model::{AskKey, Locality, PartitionId, Place, Resources, Role, Speed};

use super::{View, constraints};
use crate::estimator::distance;
use crate::hold::{Hold, Waiting};
use crate::ledger::{App, Ask, Container, Limit, Node, Placement, Tenant};

/// What it adds to a reducer's work to fetch all of its input, on a node whose link and CPU are in
/// balance.
const FETCH_COST: f64 = 0.1;

/// One container of one ask, to be found in one partition.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub view: View<'a>,
    pub app: &'a App,
    pub key: AskKey,
    pub ask: &'a Ask,
    pub partition: PartitionId,
    /// What sets the pace of its tasks.
    pub limit: Limit,
}

impl<'a> Request<'a> {
    pub fn new(view: View<'a>, app: &'a App, key: AskKey, partition: PartitionId) -> Self {
        let ask = &app.asks[&key];
        let limit = view.estimator.limit(app.id, key.priority, ask.demand.size);
        Self { view, app, key, ask, partition, limit }
    }

    pub fn held(self, hold: Hold) -> Waiting {
        Waiting { key: self.key, partition: self.partition, hold }
    }

    /// The factor by which the distance from its data adds to a task's work.
    pub fn stretch_at(self, Offer { node, locality }: Offer) -> f64 {
        let Self { view, app, key, ask, .. } = self;
        if ask.places().len() > 0 {
            let prior = distance::prior(locality, node);
            view.estimator.stretch(app.id, key.priority, self.size(), prior)
        } else if self.role() == Role::Reducer {
            let here = app.maps.done_on.get(&node.id).copied().unwrap_or(0);
            let elsewhere = 1.0 - f64::from(here) / f64::from(app.maps.done.max(1));
            1.0 + FETCH_COST * elsewhere * node.rating.link_burden()
        } else {
            1.0
        }
    }

    /// How fast `node` is for its tasks.
    pub fn speed_of(self, node: &Node) -> Speed {
        node.rating.speed(self.limit)
    }

    /// The work of its tasks, if any has been timed.
    pub fn measured_work_ms(self) -> Option<f64> {
        self.view.estimator.measured_work_ms(self.app.id, self.key.priority, self.size())
    }

    /// Whether it is for a reducer that would have to wait for maps, and the gate is in use.
    pub fn is_early_reducer(self) -> bool {
        self.role() == Role::Reducer
            && self.app.has_unfinished_maps()
            && self.view.config.uses(Method::Gate)
    }

    pub fn is_own_map(self, container: &Container) -> bool {
        container.tenant.is_some_and(|tenant| tenant.app == self.app.id && tenant.role == Role::Map)
    }

    pub fn running_sample(self) -> impl Iterator<Item = (&'a Node, &'a Container)> + Clone {
        self.view.running_sample(self.app)
    }

    /// How many tasks it would share `node` with. A reducer works once its job's maps have gone.
    pub fn others_on(self, node: &Node) -> u32 {
        if !self.is_early_reducer() {
            return node.load.tasks;
        }
        let maps = self.view.ledger.containers_on(node).filter(|other| self.is_own_map(other));
        node.load.tasks - maps.count() as u32
    }

    /// Whether a container runs a task like its own.
    pub fn is_like(self, tenant: &Tenant) -> bool {
        (tenant.app, tenant.role, tenant.priority) == (self.app.id, self.role(), self.key.priority)
    }

    pub fn size(self) -> Resources {
        self.ask.demand.size
    }

    pub fn role(self) -> Role {
        self.ask.demand.role
    }

    /// Whether its container might stay until the application ends.
    pub fn is_lasting(self) -> bool {
        self.app.may_keep(self.role(), self.key)
    }

    /// How near `node` is, or nothing if the container may not go there whatever its room.
    pub fn locality_at(self, node: &Node) -> Option<Locality> {
        self.locality_beside(node, &[])
    }

    /// The same, once the application's `peers` have been granted.
    pub fn locality_beside(self, node: &Node, peers: &[Placement]) -> Option<Locality> {
        let usable = node.partition == self.partition
            && self.is_open(node)
            && !self.app.shuns(node)
            && constraints::allow(self.view, self.app, self.ask, node, peers);
        usable.then(|| self.ask.locality_at(node)).flatten()
    }

    /// A failing node is probed with a task that can afford to fail once. Anything else may go
    /// there only for a job that has long stood still, since that may need this very node.
    pub fn is_open(self, node: &Node) -> bool {
        let Self { view, app, key, .. } = self;
        let may_probe =
            || matches!(self.role(), Role::Map | Role::Task) && !app.workload.retries_maps_at(key);
        node.is_open(view.heard_until) && (!node.is_failing || may_probe() || view.is_quiet(app))
    }

    pub fn has_room_on(self, node: &Node) -> bool {
        self.size().fits_in(node.available_to(self.app.id, self.key))
    }

    /// Whether as much of `size` as `node` holds has room beside its lasting containers, and would
    /// have none beside this one too.
    pub fn spoils(self, node: &Node, size: Resources) -> bool {
        let (size, room) = (size.min(node.capacity), node.capacity - node.usage.lasting);
        size.fits_in(room) && !size.fits_in(room - self.size())
    }

    /// The nodes of the hosts among these of its places.
    pub fn hosts(self, places: impl Iterator<Item = Place>) -> impl Iterator<Item = &'a Node> {
        let cluster = self.view.cluster();
        places.flat_map(move |place| cluster.at(place).take_while(move |it| it.host == place))
    }

    /// The nodes that are reserved for its application.
    pub fn reserved_nodes(self) -> impl Iterator<Item = &'a Node> {
        self.app.reserved.iter().map(move |&node| &self.view.cluster()[node])
    }
}

/// A node that a container may use.
#[derive(Clone, Copy)]
pub(crate) struct Offer<'a> {
    pub node: &'a Node,
    pub locality: Locality,
}

/// So many containers of one ask.
#[derive(Clone, Copy)]
pub(crate) struct Members<'a> {
    pub request: Request<'a>,
    pub count: u32,
}

impl<'a> Members<'a> {
    /// The most urgent containers that the application asks for, up to the size of its gang.
    pub fn of_gang(view: View<'a>, app: &'a App) -> Vec<Self> {
        let mut missing = app.hints.gang.unwrap_or(0);
        let members = app.gang_asks().map(|(key, ask)| {
            let count = ask.demand.count.min(missing);
            missing -= count;
            Self { request: Request::new(view, app, key, ask.demand.partition), count }
        });
        members.take_while(|members| members.count > 0).collect()
    }
}
