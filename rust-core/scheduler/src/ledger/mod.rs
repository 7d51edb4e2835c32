//! The state of the cluster. Stages read it; only the methods of this module change it.
//!
//! They trust their arguments: [`Engine::handle`](crate::Engine::handle) has checked each id.

mod account;
mod app;
mod ask;
mod audit;
mod batch;
mod booking;
mod cluster;
mod container;
mod node;
mod partition;
mod requeue;
mod reservations;
mod tags;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use account::{Account, AccountId, Accounts, Holder, Usage};
pub(crate) use app::{App, Calls, Course, Master, Recalls, Seen};
pub(crate) use ask::{Ask, Demand};
pub use audit::{AppBook, AskBook, Books, ContainerBook, NodeBook};
pub(crate) use batch::{Batch, Wave};
pub(crate) use cluster::Cluster;
pub(crate) use container::{Container, Loan, Tenant};
pub(crate) use node::{Load, Mark, Node, Reservation, Status};
pub(crate) use partition::Partition;
pub(crate) use tags::{Spot, Tags};

use crate::config::{Bounds, Method};
use crate::constraint::{Attributes, Terms};
use crate::estimator::Rating;
use crate::hints::Hints;
use crate::wait::{Stall, Wait};
use crate::workload::{Role, Workload};
use crate::{
    Ailment, AppId, AskKey, Config, ContainerId, Millis, NodeId, PartitionId, Place, QueueId,
    Resources, Submission,
};

pub(crate) struct Ledger {
    cluster: Cluster,
    /// Every node, so that one can be drawn at random.
    roster: Vec<NodeId>,
    /// Each queue's, by partition. They are worked out again once nodes or queues have changed.
    bounds: OnceCell<FxHashMap<PartitionId, Vec<Bounds>>>,
    accounts: Accounts,
    apps: FxHashMap<AppId, App>,
    containers: FxHashMap<ContainerId, Container>,
    tags: Tags,
    /// The nodes that are out of the cluster because they are unhealthy.
    ailing: Vec<Ailment>,
    /// The applications that wait for a faster node.
    choosy: FxHashSet<AppId>,
    /// Those that have reserved nodes,
    reservers: BTreeSet<AppId>,
    /// those that are tagged as gangs,
    gangs: BTreeSet<AppId>,
    /// and those that have run before.
    recurring: BTreeSet<AppId>,
    /// What all open nodes can do in a millisecond, as of the last tick.
    supply: f64,
    /// The containers that are lent, and have not ended.
    loans: BTreeSet<ContainerId>,
    /// When an application last ended beside another.
    last_shared: Option<Millis>,
    /// How many applications have a reason to wait.
    stalled: usize,
    /// How many tasks run away from their data.
    remote_readers: usize,
    /// The most of each type that any task has asked for.
    largest_task: Resources,
    /// Counts submissions and masters, to order them.
    sequence: u64,
    grants: i64,
}

/// Reading.
impl Ledger {
    pub fn new(config: &Config) -> Self {
        Self {
            cluster: Cluster::default(),
            roster: Vec::new(),
            bounds: OnceCell::new(),
            accounts: Accounts::new(config),
            apps: FxHashMap::default(),
            containers: FxHashMap::default(),
            tags: Tags::default(),
            ailing: Vec::new(),
            choosy: FxHashSet::default(),
            reservers: BTreeSet::new(),
            gangs: BTreeSet::new(),
            recurring: BTreeSet::new(),
            supply: 0.0,
            loans: BTreeSet::new(),
            last_shared: None,
            stalled: 0,
            remote_readers: 0,
            largest_task: Resources::ZERO,
            sequence: 0,
            grants: 0,
        }
    }

    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    pub fn bounds(&self, config: &Config, partition: PartitionId) -> &[Bounds] {
        let all = self.bounds.get_or_init(|| {
            let partitions = self.cluster.partitions();
            partitions.map(|(id, it)| (id, config.bounds(&it.name, it.capacity))).collect()
        });
        &all[&partition]
    }

    pub fn accounts(&self) -> &Accounts {
        &self.accounts
    }

    pub fn apps(&self) -> &FxHashMap<AppId, App> {
        &self.apps
    }

    pub fn containers(&self) -> &FxHashMap<ContainerId, Container> {
        &self.containers
    }

    pub fn tags(&self) -> &Tags {
        &self.tags
    }

    pub fn ailing(&self) -> &[Ailment] {
        &self.ailing
    }

    pub fn largest_task(&self) -> Resources {
        self.largest_task
    }

    pub fn supply(&self) -> f64 {
        self.supply
    }

    pub fn roster(&self) -> &[NodeId] {
        &self.roster
    }

    pub fn remote_readers(&self) -> usize {
        self.remote_readers
    }

    /// How many containers it has granted.
    pub fn grants(&self) -> u64 {
        self.grants.unsigned_abs()
    }

    pub fn anyone_waits(&self) -> bool {
        self.stalled > 0
    }

    /// The applications that turn down room while they wait for a faster node.
    pub fn choosy(&self) -> impl Iterator<Item = &App> {
        self.choosy.iter().map(|id| &self.apps[id])
    }

    pub fn reservers(&self) -> &BTreeSet<AppId> {
        &self.reservers
    }

    pub fn gangs(&self) -> impl Iterator<Item = &App> {
        self.gangs.iter().map(|id| &self.apps[id])
    }

    /// The applications that have run before, newest first.
    pub fn recurring(&self) -> impl Iterator<Item = &App> {
        self.recurring.iter().rev().map(|id| &self.apps[id])
    }

    pub fn loans(&self) -> &BTreeSet<ContainerId> {
        &self.loans
    }

    /// Whether two applications have existed together since `moment`.
    pub fn was_shared_since(&self, moment: Millis) -> bool {
        self.apps.len() > 1 || self.last_shared >= Some(moment)
    }

    pub fn containers_on<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Container> {
        node.containers.iter().map(|id| &self.containers[id])
    }
}

/// Nodes.
impl Ledger {
    pub fn declare_partition(&mut self, id: PartitionId, name: String, exclusive: bool) {
        self.bounds.take();
        self.cluster.declare(id, name, exclusive);
    }

    pub fn add_node(&mut self, node: Node) {
        self.bounds.take();
        self.roster.push(node.id);
        self.cluster.insert(node);
    }

    /// Resizes or relabels a node. Its containers' charges follow it to its new partition.
    pub fn change_node(&mut self, id: NodeId, partition: PartitionId, capacity: Resources) {
        let mut node = self.cluster.remove(id);
        for container in node.containers.iter().map(|id| &self.containers[id]) {
            if let Some(tenant) = container.tenant {
                let (account, usage) = (self.apps[&tenant.app].account, container.usage());
                self.accounts.update_upwards(account, |account| {
                    account.usage_mut(node.partition).subtract(&usage);
                    account.usage_mut(partition).add(&usage);
                });
            }
        }
        node.partition = partition;
        node.capacity = capacity;
        self.bounds.take();
        self.cluster.insert(node);
    }

    pub fn trust(&mut self, id: NodeId, until: Millis, busy_vcores: Option<f32>) {
        self.cluster.trust(id, until, busy_vcores);
    }

    pub fn set_status(&mut self, id: NodeId, status: Status) {
        if self.cluster[id].status != status {
            self.cluster.update(id, |node| node.status = status);
        }
    }

    pub fn set_rating(&mut self, id: NodeId, rating: Rating) {
        self.cluster.update(id, |node| node.rating = rating);
    }

    pub fn slow_node(&mut self, now: Millis, id: NodeId, slowdown: f64, until: Millis) {
        self.cluster.update(id, |node| node.load.delay.set(now, slowdown, until));
    }

    pub fn recount_supply(&mut self) {
        let open = self.cluster.nodes().filter(|node| node.status == Status::Open);
        self.supply = open.map(|node| node.rating.cpu.capacity).sum();
    }

    pub fn set_attributes(&mut self, id: NodeId, attributes: Attributes) {
        self.cluster.update(id, |node| node.attributes = attributes);
    }

    pub fn set_ailing(&mut self, nodes: Vec<Ailment>) {
        self.ailing = nodes;
    }

    /// Forgets a node that has no containers left.
    pub fn remove_node(&mut self, id: NodeId) {
        self.unreserve(id);
        self.bounds.take();
        self.roster.retain(|&other| other != id);
        self.cluster.remove(id);
    }
}

/// Whether a job shares a [pool](Holder::Pool) with its user's others.
fn is_pooled(config: &Config, queue: QueueId, workload: Workload, hints: Hints) -> bool {
    config.uses(Method::Msjo)
        && config.queues[queue.0].policy.is_none()
        && workload != Workload::Executors
        && hints.gang.is_none()
}

/// Applications and their asks.
impl Ledger {
    /// Adds an application of priority 0.
    pub fn add_app(
        &mut self,
        config: &Config,
        now: Millis,
        id: AppId,
        queue: QueueId,
        submission: Box<Submission>,
        mut hints: Hints,
    ) {
        hints.gang.take_if(|_| !config.uses(Method::Gangs));
        self.gangs.extend(hints.gang.map(|_| id));
        let workload = Workload::of(&submission.application_type);
        let pooled = is_pooled(config, queue, workload, hints);
        let (account, user_account) =
            self.accounts.open(config, id, queue, &submission.user, pooled);
        let may_pack = config.uses(Method::Packing)
            && workload == Workload::Tasks
            && hints.deadline.is_some()
            && hints.gang.is_none();
        self.sequence += 1;
        let app = App {
            id,
            queue,
            submitted: submission.at.map_or(now, |at| at.min(now)),
            submission: submission.into(),
            hints,
            pooled,
            account,
            user_account,
            workload,
            priority: 0,
            arrival: self.sequence,
            asks: BTreeMap::new(),
            blacklist: FxHashSet::default(),
            asking: false,
            stall: None,
            stalled_since: now,
            reserved: BTreeSet::new(),
            spent_ms: 0.0,
            left_ms: 0.0,
            cost: 0.0,
            course: Course::Easy,
            started: None,
            has_begun: false,
            is_recovered: false,
            owed_until: Millis(0),
            recalls: Recalls::default(),
            calls: Calls::default(),
            batch: may_pack.then(Box::default),
            master: None,
            containers: FxHashSet::default(),
            running_maps: 0,
            maps_done: 0,
            maps_lost: 0,
            maps_done_on: FxHashMap::default(),
            seen: Seen::default(),
        };
        self.apps.insert(id, app);
    }

    pub fn set_priority(&mut self, id: AppId, priority: i32) {
        self.app_mut(id).priority = priority;
    }

    pub fn set_work_left(&mut self, id: AppId, left_ms: f64, cost: f64, course: Course) {
        let app = self.app_mut(id);
        (app.left_ms, app.cost, app.course) = (left_ms, cost, course);
    }

    pub fn set_wave(&mut self, id: AppId, wave: Wave) {
        let app = self.app_mut(id);
        if wave.is_tiny {
            // Its time to spare goes to packing, so none is left for lower frequencies.
            app.hints.slack = Some(0.0);
        }
        if let Some(batch) = &mut app.batch {
            batch.wave = wave;
        }
    }

    pub fn note_recovered(&mut self, id: AppId) {
        self.app_mut(id).is_recovered = true;
    }

    pub fn assume_begun(&mut self, id: AppId) {
        self.app_mut(id).has_begun = true;
    }

    pub fn note_recurring(&mut self, id: AppId) {
        self.recurring.insert(id);
    }

    pub fn fade_gang_times(&mut self, factor: f64) {
        self.accounts.fade_gang_times(factor);
    }

    pub fn set_blacklist(&mut self, id: AppId, places: Vec<Place>) {
        self.app_mut(id).blacklist = places.into_iter().collect();
    }

    pub fn note_heartbeat(&mut self, now: Millis, id: AppId) {
        let app = self.app_mut(id);
        if let Some(master) = &mut app.master {
            master.first_heartbeat.get_or_insert(now);
        }
        let gap = app.calls.last.map(|last| now - last);
        app.calls = Calls { last: Some(now), gap, is_unanswered: true };
        app.recalls.awaited = app.recalls.awaited.saturating_sub(1);
        // It has had its chance to withdraw copies of the maps that ended.
        if app.running_maps == 0 {
            app.doubt_copies();
        }
    }

    pub fn set_demand(&mut self, now: Millis, id: AppId, key: AskKey, demand: Demand) {
        let app = self.app_mut(id);
        if demand.count > 0 {
            app.seen.note(demand.role, demand.size);
            if !app.wants_anything() {
                app.seen.active_at = now;
                if let Some(batch) = &mut app.batch {
                    batch.asked = now;
                    batch.nodes.clear();
                }
            }
        }
        let is_copying = app.would_be_copying(key, demand);
        let ask = app.asks.entry(key).or_default();
        if demand.count > ask.demand.count && demand.role == Role::Map {
            ask.is_for_copies = is_copying;
            app.recalls.awaited = 0;
            app.maps_lost = app.maps_lost.saturating_sub(demand.count - ask.demand.count);
        }
        ask.demand = demand;
        ask.choosy_since.take_if(|_| demand.count == 0);
        self.largest_task = self.largest_task.max(self.apps[&id].seen.largest_task);
        self.tidy_ask(id, key);
    }

    pub fn set_row(&mut self, id: AppId, key: AskKey, place: Place, count: u32, relax: bool) {
        let ask = self.app_mut(id).asks.entry(key).or_default();
        ask.set_row(place, count, relax);
        self.tidy_ask(id, key);
    }

    pub fn set_terms(&mut self, id: AppId, key: AskKey, terms: Box<Terms>) {
        if let Some(ask) = self.app_mut(id).asks.get_mut(&key) {
            ask.terms = Some(terms);
        }
    }

    /// Records why an application waits, or that it no longer does.
    pub fn set_stall(&mut self, now: Millis, id: AppId, stall: Option<Stall>) {
        self.choosy.remove(&id);
        let app = self.app_mut(id);
        if app.wait() != stall.map(|stall| stall.main.wait) {
            app.stalled_since = now;
        }
        app.calls.is_unanswered = false;
        let old = mem::replace(&mut app.stall, stall);
        self.stalled = self.stalled + usize::from(stall.is_some()) - usize::from(old.is_some());
        for waiting in stall.iter().flat_map(Stall::asks) {
            let ask = self.app_mut(id).asks.get_mut(&waiting.key);
            let is_for_speed = matches!(waiting.wait, Wait::FasterNode(_));
            if let Some(ask) = ask.filter(|_| is_for_speed || waiting.wait.is_for_a_call()) {
                ask.choosy_since.get_or_insert(now);
                self.choosy.extend(is_for_speed.then_some(id));
            }
        }
    }

    pub fn end_attempt(&mut self, now: Millis, id: AppId) {
        for node in self.apps[&id].reserved.clone() {
            self.unreserve(node);
        }
        self.set_stall(now, id, None);
        let app = self.app_mut(id);
        (app.has_begun, app.is_recovered) = (false, false);
        app.asks.clear();
        app.blacklist.clear();
        self.recount_asking(id);
    }

    /// Forgets an application that has no asks or containers left.
    pub fn remove_app(&mut self, now: Millis, id: AppId) {
        if self.apps.len() > 1 {
            self.last_shared = Some(now);
        }
        self.gangs.remove(&id);
        self.recurring.remove(&id);
        let app = self.apps.remove(&id).expect("the application is known");
        self.accounts.close(app.account, app.queue, &app.submission.user);
    }

    fn app_mut(&mut self, id: AppId) -> &mut App {
        self.apps.get_mut(&id).expect("the application is known")
    }

    fn tidy_ask(&mut self, id: AppId, key: AskKey) {
        let asks = &mut self.app_mut(id).asks;
        if asks[&key].is_empty() {
            asks.remove(&key);
        }
        self.recount_asking(id);
    }

    fn recount_asking(&mut self, id: AppId) {
        let app = self.app_mut(id);
        let asking = app.wanted().any(|(_, ask)| ask.demand.role != Role::Master);
        if asking != app.asking {
            app.asking = asking;
            let account = app.account;
            self.accounts.update_upwards(account, |account| match asking {
                true => account.asking += 1,
                false => account.asking -= 1,
            });
        }
    }
}
