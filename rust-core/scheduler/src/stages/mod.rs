//! The stages of a decision. Each reads the cluster and proposes; none changes the ledger.
//!
//! [`order`] says whose turn it is. [`consider`] then takes that application's asks through the
//! others, and ends with a place for one container, or for a whole gang, or with the reason why
//! there is none.

pub(crate) mod admit;
pub(crate) mod altruism;
mod constraints;
mod copies;
mod crowd;
pub(crate) mod deadline;
pub(crate) mod forecast;
pub(crate) mod gang;
pub(crate) mod gate;
pub(crate) mod lend;
pub(crate) mod limits;
pub(crate) mod order;
pub(crate) mod outlook;
pub(crate) mod pace;
pub(crate) mod pack;
pub(crate) mod patience;
pub(crate) mod place;
pub(crate) mod preempt;
mod progress;
pub(crate) mod recall;
pub(crate) mod reserve;
mod skew;
mod two_step;
pub(crate) mod work;

use std::iter;

use self::gate::Gate;
use self::lend::Terms;
use self::progress::{Horizon, Need};
use crate::config::{Bounds, Method, Queue};
use crate::estimator::{Estimator, Limit};
use crate::ledger::{Account, AccountId, App, Ask, Cluster, Container, Ledger, Node};
use crate::wait::{Stall, Wait, Waiting};
use crate::workload::{Role, Workload};
use crate::{AskKey, Config, Locality, Millis, NodeId, PartitionId, QueueId, Resources, Speed};

/// How many of an application's containers stand for all of them, where a stage needs their times.
const SAMPLED: usize = 32;
/// A job with no grant and no task's end for this many heartbeats is stuck, or has nothing to do.
const QUIET_HEARTBEATS: u64 = 30;
/// A master that has asked for nothing is taken to be starting for this many heartbeats,
const LAUNCH_HEARTBEATS: u64 = 60;
/// or for this many after its own first one.
const FIRST_ASK_HEARTBEATS: u64 = 5;

/// Where one container could go.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub key: AskKey,
    pub node: NodeId,
    pub locality: Locality,
    pub loan: bool,
}

/// What to grant, all together.
pub(crate) enum Proposal {
    One(Placement),
    Gang(Vec<Placement>),
}

/// A place for one container of the application's most urgent ask that can have one, or why there
/// is none. No reason means that it wants nothing.
pub(crate) fn consider(view: View, app: &App) -> Result<Proposal, Option<Stall>> {
    if gang::awaited(app).is_some() {
        return gang::propose(view, app).map_err(|waiting| Some(Stall::and(None, waiting)));
    }
    let mut stall: Option<Stall> = None;
    // In each partition, the most urgent request that lacks room.
    let mut short: Vec<Request> = Vec::new();
    let maps_first = app.workload == Workload::MapReduce && gate::puts_maps_first(view.config);
    let goes_last = |ask: &Ask| maps_first && ask.demand.role == Role::Reducer;
    let first = app.wanted().filter(|(_, ask)| !goes_last(ask));
    for (key, ask) in first.chain(app.wanted().filter(|(_, ask)| goes_last(ask))) {
        for partition in view.partitions_for(ask) {
            let mut urgent = short.iter().filter(|it| it.key.priority < key.priority);
            if urgent.any(|&it| it.partition == partition && will_get_room(it)) {
                continue;
            }
            let request = Request::new(view, app, key, partition);
            let wait = match propose(request, stall.map(|stall| stall.main.wait)) {
                Ok(placement) => return Ok(Proposal::One(placement)),
                Err(wait) => wait,
            };
            let waiting = Waiting { key, partition, wait };
            if wait.is_for_room() && short.iter().all(|it| it.partition != partition) {
                short.push(request);
            }
            stall = Some(Stall::and(stall, waiting));
            if matches!(wait, Wait::FasterNode(_)) || wait.is_for_a_call() {
                break;
            }
        }
    }
    Err(stall.map(|stall| admit::add_idle_masters(view, app, stall)))
}

/// Less urgent containers may depend on one that lacks room, so they leave that room to it, unless
/// it has no prospect of any.
fn will_get_room(request: Request) -> bool {
    let is_patient = !request.view.is_quiet(request.app);
    Need::of(request).is_met_at(if is_patient { Horizon::Executors } else { Horizon::Loans })
}

/// The stages, in order, for one ask in one partition. `so_far` is why earlier asks wait.
fn propose(request: Request, so_far: Option<Wait>) -> Result<Placement, Wait> {
    if request.view.recovering {
        return Err(Wait::Recovery);
    }
    place::check_size(request)?;
    let permit = admit::check(request)?;
    let gate = gate::check(request, so_far)?;
    limits::check(request)?;
    let offer = match pack::seat(request, &permit)? {
        Some(seat) => seat,
        None => earliest_finish(request, &permit, gate)?,
    };
    work::check_successor(request)?;
    gang::check_turn(request)?;
    Ok(Placement {
        key: request.key,
        node: offer.node.id,
        locality: offer.locality,
        loan: permit.is_loan_on(offer.node) || lend::is_loan(request, offer.node),
    })
}

/// The node where one container should end first, unless waiting is better than any.
fn earliest_finish<'a>(
    request: Request<'a>,
    permit: &admit::Permit,
    gate: Gate,
) -> Result<place::Offer<'a>, Wait> {
    let offer =
        place::best(request, permit, gate).ok_or_else(|| no_offer(request, permit, gate))?;
    copies::check(request, offer)?;
    match two_step::applies(request) {
        true => two_step::check(request, permit, gate, offer),
        false => patience::check(request, permit, gate, offer),
    }
}

/// Which of the stages left a request without a node.
fn no_offer(request: Request, permit: &admit::Permit, gate: Gate) -> Wait {
    let anywhere = |gate| place::best(Request { minds_crowds: false, ..request }, permit, gate);
    // A reducer must not reserve room, or hold its turn, against its own maps.
    if request.role() == Role::Reducer && request.app.awaits_maps() {
        Wait::MapsFirst
    } else if request.minds_crowds && anywhere(gate).is_some() {
        Wait::BusyCores
    } else if gate != Gate::Open && anywhere(Gate::Open).is_some() {
        Wait::MapsFirst
    } else {
        reserve::obstacle(request, permit)
    }
}

/// All that a stage may read.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub now: Millis,
    pub config: &'a Config,
    pub ledger: &'a Ledger,
    pub estimator: &'a Estimator,
    pub recovering: bool,
    /// Queues whose room under the ceiling is kept, in this pass, for an ask that came first.
    pub barred: &'a [(QueueId, PartitionId)],
    /// The terms on which room is on offer, once everyone has had what is their own.
    pub lending: Option<Terms>,
    /// Whether everyone in line has had a turn, so that the room which is left would idle.
    pub is_spare: bool,
}

impl<'a> View<'a> {
    pub fn cluster(self) -> &'a Cluster {
        self.ledger.cluster()
    }

    pub fn account(self, account: impl Into<AccountId>) -> &'a Account {
        &self.ledger.accounts()[account.into()]
    }

    pub fn queue(self, app: &App) -> &'a Queue {
        &self.config.queues[app.queue.0]
    }

    pub fn bounds(self, queue: QueueId, partition: PartitionId) -> Bounds {
        self.ledger.bounds(self.config, partition)[queue.0]
    }

    /// Some of an application's containers, each with its node: all of them, unless it has many.
    pub fn running_sample(
        self,
        app: &'a App,
    ) -> impl Iterator<Item = (&'a Node, &'a Container)> + Clone {
        app.containers.iter().take(SAMPLED).map(move |id| {
            let container = &self.ledger.containers()[id];
            (&self.cluster()[container.node], container)
        })
    }

    /// An application's queue and those above it.
    pub fn queues_above(self, app: &App) -> impl Iterator<Item = QueueId> + use<'a> {
        iter::successors(Some(app.queue), move |queue| self.config.queues[queue.0].parent)
    }

    /// Whether at least this many heartbeats have passed since `moment`.
    pub fn has_been(self, heartbeats: u64, moment: Millis) -> bool {
        self.now >= moment + self.config.heartbeat * heartbeats
    }

    pub fn is_quiet(self, app: &App) -> bool {
        self.has_been(QUIET_HEARTBEATS, app.seen.active_at)
    }

    /// Whether its master runs, and has not yet had the time to say what it needs.
    pub fn is_starting(self, app: &App) -> bool {
        let has_had_time = app.master.is_none_or(|master| match master.first_heartbeat {
            Some(first) => self.has_been(FIRST_ASK_HEARTBEATS, first),
            None => self.has_been(LAUNCH_HEARTBEATS, master.granted),
        });
        !has_had_time && !app.asking && !app.has_begun
    }

    /// Whether containers have just been preempted for it.
    pub fn is_owed(self, app: &App) -> bool {
        self.now < app.owed_until
    }

    /// Whether it has long asked for tasks and had none.
    pub fn is_starved(self, app: &App) -> bool {
        app.asking && app.running_tasks() == 0 && self.is_quiet(app)
    }

    /// An ask's own partition, then any that it may share. As under Capacity, only tasks without
    /// a label share.
    pub fn partitions_for(self, ask: &Ask) -> impl Iterator<Item = PartitionId> + use<'a> {
        let own = ask.demand.partition;
        let shares = own == PartitionId::DEFAULT && ask.demand.role != Role::Master;
        let others = self.cluster().partitions().filter(move |&(id, other)| {
            shares && id != own && !other.exclusive && other.capacity != Resources::ZERO
        });
        iter::once(own).chain(others.map(|(id, _)| id))
    }
}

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
    /// Whether it would rather wait than slow down the jobs that come before it.
    pub minds_crowds: bool,
}

impl<'a> Request<'a> {
    pub fn new(view: View<'a>, app: &'a App, key: AskKey, partition: PartitionId) -> Self {
        let ask = &app.asks[&key];
        let request = Self {
            view,
            app,
            key,
            ask,
            partition,
            limit: view.estimator.limit(app.id, key.priority, ask.demand.size),
            minds_crowds: crowd::is_minded(view, app, ask.demand.role),
        };
        // What a short task does to a crowd is part of its price.
        Self { minds_crowds: request.minds_crowds && !two_step::applies(request), ..request }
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
        let maps = self.view.ledger.containers_on(node).filter(|other| self.is_own_map(other));
        node.load.tasks - if self.is_early_reducer() { maps.count() as u32 } else { 0 }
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
        let usable = node.partition == self.partition
            && node.is_open(self.view.now)
            && !self.app.shuns(node)
            && constraints::allow(self, node, &[]);
        usable.then(|| self.ask.locality_at(node)).flatten()
    }

    pub fn has_room_on(self, node: &Node) -> bool {
        self.size().fits_in(node.available_to(self.app.id, self.key))
    }

    /// Whether it could start on `node` now, if it may use that node at all.
    pub fn can_start_on(self, node: &Node, gate: Gate) -> bool {
        (self.has_room_on(node) || lend::offers(self, node))
            && gate.allows(self, node)
            && crowd::allows(self, node)
    }

    /// The nodes that are reserved for its application.
    pub fn reserved_nodes(self) -> impl Iterator<Item = &'a Node> {
        self.app.reserved.iter().map(move |&node| &self.view.cluster()[node])
    }
}
