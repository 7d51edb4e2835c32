//! The state of the cluster. Stages read it; only the methods of this module change it.
//!
//! They trust their arguments: [`Engine::handle`](crate::Engine::handle) has checked each id.

mod account;
mod admission;
mod app;
mod applications;
mod ask;
mod audit;
mod batch;
mod booking;
mod cluster;
mod container;
mod delay;
mod membership;
mod node;
mod partition;
mod rating;
mod requeue;
mod reservations;
mod tags;
mod waits;

use std::cell::OnceCell;
use std::collections::{BTreeSet, VecDeque};
use std::ops::Bound;

pub(crate) use account::{Account, AccountId, Accounts, Holder, Usage};
pub(crate) use admission::{Admission, JobSize, Seniority};
pub(crate) use app::{App, Calls, Deadline, Master, Recalls, Seen};
pub(crate) use ask::{Ask, Demand};
pub(crate) use audit::Recount;
pub use audit::{AppBook, AskBook, Books, ContainerBook, NodeBook};
pub(crate) use batch::{Batch, Wave};
pub(crate) use cluster::Cluster;
pub(crate) use container::{Container, Loan, Placement, Tenant};
pub(crate) use delay::Delay;
use frugal_config::{Bounds, Config};
use frugal_model::{Ailment, AppId, ContainerId, Millis, NodeId, PartitionId, QueueId, Resources};
pub(crate) use node::{Load, Mark, Node, Reservation, Status, host_of};
pub(crate) use partition::{Partition, Staying};
pub(crate) use rating::{CLEARLY_FASTER, Limit, Rating};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use tags::{Spot, Tags};
pub(crate) use waits::Waits;

pub(crate) struct Ledger {
    cluster: Cluster,
    /// Every node, so that one can be drawn at random.
    roster: Vec<NodeId>,
    /// The nodes and the applications in order, so that a report can go on where it stopped.
    node_ids: BTreeSet<NodeId>,
    app_ids: BTreeSet<AppId>,
    /// Each queue's, by partition. They are worked out again once nodes or queues have changed.
    bounds: OnceCell<FxHashMap<PartitionId, Vec<Bounds>>>,
    /// The same of the leaves' fair shares, which also change as leaves gain or lose all work.
    fair_shares: OnceCell<FxHashMap<PartitionId, Vec<Resources>>>,
    accounts: Accounts,
    apps: FxHashMap<AppId, App>,
    containers: FxHashMap<ContainerId, Container>,
    tags: Tags,
    /// The nodes that are out of the cluster because they are unhealthy.
    ailing: Vec<Ailment>,
    /// The applications that wait for a faster node.
    delayed: FxHashSet<AppId>,
    /// Those that are admitted or have a master, and those that are not admitted.
    active: BTreeSet<(QueueId, AppId)>,
    unadmitted: BTreeSet<(Seniority, AppId)>,
    askers: BTreeSet<admission::Asker>,
    /// Of the jobs that ended last, the newest first.
    recent_sizes: VecDeque<JobSize>,
    /// Where the latest lasting containers went, the newest first.
    lasting_nodes: VecDeque<NodeId>,
    /// The applications that have reserved nodes,
    reservers: BTreeSet<AppId>,
    /// those that are tagged as gangs,
    gangs: BTreeSet<AppId>,
    /// and those that have run before.
    recurring: BTreeSet<AppId>,
    /// What all open nodes can do in a millisecond, as of the last tick.
    supply: f64,
    /// The tasks that are lent, and have not ended,
    loans: BTreeSet<ContainerId>,
    /// and the lasting containers.
    lasting_loans: BTreeSet<ContainerId>,
    /// When an application last ended beside another.
    last_shared: Option<Millis>,
    /// When one last ended beside another user's or another queue's.
    last_contested: Millis,
    /// How many applications have a reason to wait.
    stalled: usize,
    /// How many tasks run away from their data.
    remote_readers: usize,
    /// The most of each type that a task of a running or recent job has asked for.
    largest_task: Resources,
    recent_tasks: VecDeque<Resources>,
    /// Counts submissions, to order them.
    sequence: u64,
    grants: i64,
    last_end: Millis,
}

impl Ledger {
    pub fn new(config: &Config) -> Self {
        Self {
            cluster: Cluster::default(),
            roster: Vec::new(),
            node_ids: BTreeSet::new(),
            app_ids: BTreeSet::new(),
            bounds: OnceCell::new(),
            fair_shares: OnceCell::new(),
            accounts: Accounts::new(config, 0),
            apps: FxHashMap::default(),
            containers: FxHashMap::default(),
            tags: Tags::default(),
            ailing: Vec::new(),
            delayed: FxHashSet::default(),
            active: BTreeSet::new(),
            unadmitted: BTreeSet::new(),
            askers: BTreeSet::new(),
            recent_sizes: VecDeque::new(),
            reservers: BTreeSet::new(),
            gangs: BTreeSet::new(),
            last_end: Millis(0),
            recurring: BTreeSet::new(),
            lasting_nodes: VecDeque::new(),
            supply: 0.0,
            loans: BTreeSet::new(),
            lasting_loans: BTreeSet::new(),
            last_shared: None,
            last_contested: Millis(0),
            stalled: 0,
            remote_readers: 0,
            largest_task: Resources::ZERO,
            recent_tasks: VecDeque::new(),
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

    /// What the Fair Scheduler would give a leaf among those that have applications.
    pub fn fair_share(&self, config: &Config, leaf: QueueId, partition: PartitionId) -> Resources {
        let has_apps = |queue: QueueId| self.accounts[queue.into()].apps > 0;
        let solve = |nodes: &Partition| {
            config.shares_among(&nodes.name, nodes.capacity, |it| it == leaf || has_apps(it))
        };
        if !has_apps(leaf) {
            return solve(&self.cluster[partition])[leaf.0];
        }
        let all = || self.cluster.partitions().map(|(id, nodes)| (id, solve(nodes))).collect();
        self.fair_shares.get_or_init(all)[&partition][leaf.0]
    }

    /// For when nodes or queues have changed.
    fn forget_shares(&mut self) {
        self.bounds.take();
        self.fair_shares.take();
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

    pub fn first_node(&self, from: Bound<&NodeId>) -> Option<&Node> {
        self.node_ids.range((from, Bound::Unbounded)).next().map(|&id| &self.cluster[id])
    }

    pub fn first_app(&self, from: Bound<&AppId>) -> Option<&App> {
        self.app_ids.range((from, Bound::Unbounded)).next().map(|id| &self.apps[id])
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

    pub fn others_wait(&self, app: &App) -> bool {
        self.stalled > usize::from(app.stall.is_some())
    }

    /// The applications that turn down room while they wait for a faster node.
    pub fn delayed(&self) -> impl Iterator<Item = &App> {
        self.delayed.iter().map(|id| &self.apps[id])
    }

    pub fn reservers(&self) -> &BTreeSet<AppId> {
        &self.reservers
    }

    /// When a container last ended.
    pub fn last_end(&self) -> Millis {
        self.last_end
    }

    pub fn gangs(&self) -> impl Iterator<Item = &App> {
        self.gangs.iter().map(|id| &self.apps[id])
    }

    /// The applications that have run before, newest first.
    pub fn recurring(&self) -> impl Iterator<Item = &App> {
        self.recurring.iter().rev().map(|id| &self.apps[id])
    }

    /// The nodes that took the latest ApplicationMasters and executors.
    pub fn lasting_nodes(&self) -> impl Iterator<Item = &Node> {
        self.lasting_nodes.iter().filter_map(|&node| self.cluster.get(node))
    }

    pub fn loans(&self) -> &BTreeSet<ContainerId> {
        &self.loans
    }

    pub fn lasting_loans(&self) -> &BTreeSet<ContainerId> {
        &self.lasting_loans
    }

    /// Whether two applications have existed together since `moment`.
    pub fn was_shared_since(&self, moment: Millis) -> bool {
        self.apps.len() > 1 || self.last_shared >= Some(moment)
    }

    /// Since when all applications have been of the user and the queue of `app`, if they are.
    pub fn one_user_since(&self, app: &App) -> Option<Millis> {
        (self.accounts[app.user_account].apps == self.apps.len()).then_some(self.last_contested)
    }

    pub fn containers_on<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a Container> {
        node.containers.iter().map(|id| &self.containers[id])
    }
}
