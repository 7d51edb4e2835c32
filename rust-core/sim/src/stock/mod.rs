//! A model of the Capacity and Fair Schedulers, which takes the engine's events in its place.
//!
//! As in Hadoop, containers are granted only on the node that has just reported. `limits` has the
//! queues' and users' limits, `order` whose turn it is, and `preemption` who makes way. Node labels,
//! priorities, locality delays and preemption within a queue are not modelled.

mod limits;
mod order;
mod preemption;
mod terms;

use std::collections::BTreeMap;
use std::mem;

use frugal_scheduler::config::{Bounds, Format};
use frugal_scheduler::{
    AppId, AskKey, Config, ContainerId, Decision, Event, Grant, Locality, Millis, NodeId, QueueId,
    Resources,
};

use self::limits::Usage;
use self::preemption::Monitor;
pub(crate) use self::terms::Terms;
use crate::scenario::MAP_PRIORITY;

pub(crate) struct Stock<'a> {
    config: &'a Config,
    terms: &'a Terms,
    total: Resources,
    bounds: Vec<Bounds>,
    nodes: BTreeMap<NodeId, Node>,
    /// A trace's jobs are numbered in the order of their submission.
    apps: BTreeMap<AppId, App>,
    containers: BTreeMap<ContainerId, Container>,
    granted: i64,
    /// Counts the changes that could let a node be given something.
    version: u64,
    /// The nodes that have reported since the last call of [`Stock::schedule`].
    reported: Vec<NodeId>,
    monitor: Monitor,
}

struct Node {
    capacity: Resources,
    free: Resources,
    /// The request that it is reserved for.
    reserved: Option<(AppId, AskKey)>,
    /// The version at which there was last nothing for it.
    settled: u64,
}

struct App {
    queue: QueueId,
    user: String,
    is_mapreduce: bool,
    master: Resources,
    /// Whether the limits on ApplicationMasters and running applications have let it in.
    is_active: bool,
    used: Resources,
    /// Only those that want containers, the most urgent first.
    asks: BTreeMap<AskKey, Ask>,
}

#[derive(Clone, Copy)]
struct Ask {
    count: u32,
    size: Resources,
    is_master: bool,
}

struct Container {
    /// None once it has ended.
    app: Option<AppId>,
    node: NodeId,
    size: Resources,
    is_master: bool,
}

impl<'a> Stock<'a> {
    pub fn new(config: &'a Config, terms: &'a Terms) -> Self {
        Self {
            config,
            terms,
            total: Resources::ZERO,
            bounds: config.bounds("", Resources::ZERO),
            nodes: BTreeMap::new(),
            apps: BTreeMap::new(),
            containers: BTreeMap::new(),
            granted: 0,
            version: 0,
            reported: Vec::new(),
            monitor: Monitor::default(),
        }
    }

    /// Takes what a trace can bring about. Its nodes stay, and its requests name no hosts.
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::NodeHeartbeat { node, .. } => return self.reported.push(node),
            Event::NodeAdded { node, capacity, .. } => {
                let capacity = self.config.charge(capacity);
                self.nodes
                    .insert(node, Node { capacity, free: capacity, reserved: None, settled: 0 });
                self.total += capacity;
                self.bounds = self.config.bounds("", self.total);
            }
            Event::AppAdded { app, submission, .. } => {
                let added = self.config.find_queue(&submission.queue).map(|queue| App {
                    queue,
                    is_mapreduce: submission.application_type == "MAPREDUCE",
                    user: submission.user,
                    master: Resources::ZERO,
                    is_active: false,
                    used: Resources::ZERO,
                    asks: BTreeMap::new(),
                });
                self.apps.extend(added.map(|it| (app, it)));
            }
            Event::Asked { app, key, count, size, master, .. } => {
                let ask = Ask { count, size: self.config.charge(size), is_master: master };
                self.ask(app, key, ask);
            }
            Event::AttemptEnded { app } => {
                _ = self.apps.entry(app).and_modify(|it| it.asks.clear())
            }
            Event::AppRemoved { app } => {
                self.apps.remove(&app);
                self.activate();
            }
            Event::ContainerEnded { container, .. } => {
                if let Some(ended) = self.containers.get_mut(&container)
                    && let Some(app) = ended.app.take().and_then(|it| self.apps.get_mut(&it))
                {
                    app.used -= ended.size;
                }
            }
            Event::ContainerVacated { container } => {
                if let Some(gone) = self.containers.remove(&container) {
                    self.node(gone.node).free += gone.size;
                }
            }
            _ => return,
        }
        self.version += 1;
    }

    pub fn queue_of(&self, app: AppId) -> Option<QueueId> {
        self.apps.get(&app).map(|it| it.queue)
    }

    pub fn schedule(&mut self, now: Millis, decisions: &mut Vec<Decision>) {
        for node in mem::take(&mut self.reported) {
            let version = self.version;
            if mem::replace(&mut self.node(node).settled, version) != version {
                self.fill(node, decisions);
            }
        }
        self.preempt(now, decisions);
    }

    fn ask(&mut self, id: AppId, key: AskKey, ask: Ask) {
        let Some(app) = self.apps.get_mut(&id) else {
            return;
        };
        app.asks.insert(key, ask);
        app.asks.retain(|_, it| it.count > 0);
        if ask.is_master {
            app.master = ask.size;
            self.activate();
        }
    }

    /// One heartbeat of a node.
    fn fill(&mut self, id: NodeId, decisions: &mut Vec<Decision>) {
        let Node { free: at_first, reserved, .. } = *self.node(id);
        if let Some((app, key)) = reserved
            && let Some(ask) = self.apps.get(&app).and_then(|it| it.asks.get(&key))
        {
            if ask.size.fits_in(at_first) {
                self.node(id).reserved = None;
                decisions.push(self.grant(id, app, key));
            }
            return;
        }
        self.node(id).reserved = None;
        let mut off_switch = 0;
        for _ in 0..self.terms.most_assignments {
            let Some((app, key)) = self.choose(id) else {
                return;
            };
            if !self.apps[&app].asks[&key].size.fits_in(self.nodes[&id].free) {
                self.node(id).reserved = Some((app, key));
                return;
            }
            // Maps are taken to be near their data, and nothing else has any.
            off_switch +=
                usize::from(!self.apps[&app].is_mapreduce || key.priority != MAP_PRIORITY);
            decisions.push(self.grant(id, app, key));
            let is_half_gone = 2 * self.nodes[&id].free.memory_mb() < at_first.memory_mb();
            if off_switch >= self.terms.most_off_switch || (self.terms.leaves_half && is_half_gone)
            {
                return;
            }
        }
    }

    /// The request that gets the node's room, or reserves it.
    fn choose(&self, id: NodeId) -> Option<(AppId, AskKey)> {
        let node = &self.nodes[&id];
        if !self.config.charge(self.config.minimum_allocation).fits_in(node.free)
            || self.apps.values().all(|it| it.next_ask().is_none())
        {
            return None;
        }
        let usage = Usage::of(self);
        self.line(&usage).into_iter().find_map(|(id, app)| {
            let (key, ask) = app.next_ask()?;
            let has_room = ask.size.fits_in(node.free)
                || (ask.size.fits_in(node.capacity) && self.may_reserve((id, key), ask));
            (has_room && self.allows(&usage, app, ask.size)).then_some((id, key))
        })
    }

    /// Fair reserves only for large containers, and on a twentieth of the nodes.
    fn may_reserve(&self, request: (AppId, AskKey), ask: Ask) -> bool {
        let most = match self.config.format {
            Format::Capacity => usize::MAX,
            Format::Fair if ask.size.memory_mb() < 2 * self.config.increment.memory_mb() => 0,
            Format::Fair => self.nodes.len().div_ceil(20),
        };
        let reserved = self.nodes.values().filter(|it| it.reserved == Some(request));
        reserved.count() < most.min(ask.count as usize)
    }

    fn grant(&mut self, node: NodeId, id: AppId, key: AskKey) -> Decision {
        let app = self.apps.get_mut(&id).expect("it was chosen");
        let ask @ Ask { size, is_master, .. } = app.asks[&key];
        app.used += size;
        self.ask(id, key, Ask { count: ask.count - 1, ..ask });
        self.node(node).free -= size;
        (self.granted, self.version) = (self.granted + 1, self.version + 1);
        let container = ContainerId(self.granted);
        self.containers.insert(container, Container { app: Some(id), node, size, is_master });
        Decision::Grant(Grant {
            container,
            app: id,
            key,
            node,
            locality: Locality::Any,
            loan: false,
        })
    }

    fn node(&mut self, id: NodeId) -> &mut Node {
        self.nodes.get_mut(&id).expect("nodes stay")
    }
}

impl App {
    fn next_ask(&self) -> Option<(AskKey, Ask)> {
        self.asks.first_key_value().filter(|_| self.is_active).map(|(&key, &ask)| (key, ask))
    }
}
