//! Checks the ledger against itself, and lays it out for a check against Hadoop's objects.

use std::fmt::Debug;
use std::mem;

use frugal_model::{AppId, AskKey, ContainerId, NodeId, PartitionId, Resources, Role};
use serde::Serialize;

use super::{AccountId, App, Holder, Ledger, Node, Usage};

/// What the engine believes exists. Charges and use have no vcores where those are not counted.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Books {
    /// Every node.
    pub nodes: Vec<NodeBook>,
    /// Every container that takes room on a node.
    pub containers: Vec<ContainerBook>,
    /// Every application.
    pub apps: Vec<AppBook>,
}

/// One node in the [`Books`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NodeBook {
    /// Its id.
    pub node: NodeId,
    /// What it offers.
    pub capacity: Resources,
    /// What its containers take.
    pub used: Resources,
}

/// One container in the [`Books`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ContainerBook {
    /// Its id.
    pub container: ContainerId,
    /// Where it is.
    pub node: NodeId,
    /// Whose it is; nobody's once it has ended.
    pub app: Option<AppId>,
    /// The room that it takes.
    pub charge: Resources,
}

/// One application in the [`Books`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AppBook {
    /// Its id.
    pub app: AppId,
    /// What its live containers take.
    pub used: Resources,
    /// What it still wants.
    pub asks: Vec<AskBook>,
}

/// One ask in the [`Books`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AskBook {
    /// Which ask.
    pub key: AskKey,
    /// The count of its `*` row, which is above zero.
    pub count: u32,
}

impl Books {
    /// With its containers.
    pub(crate) fn add_node(&mut self, ledger: &Ledger, node: &Node) {
        self.nodes.push(NodeBook { node: node.id, capacity: node.capacity, used: node.usage.all });
        let held = node.containers.iter().zip(ledger.containers_on(node));
        self.containers.extend(held.map(|(&id, held)| ContainerBook {
            container: id,
            node: held.node,
            app: held.tenant.map(|tenant| tenant.app),
            charge: held.size,
        }));
    }

    pub(crate) fn add_app(&mut self, ledger: &Ledger, app: &App) {
        let asks = app.wanted().map(|(key, ask)| AskBook { key, count: ask.demand.count });
        let used = ledger.accounts[app.account].total(|usage| usage.all);
        self.apps.push(AppBook { app: app.id, used, asks: asks.collect() });
    }
}

/// Works out every running total again from the containers, and names each that differs. It takes
/// all nodes, then all applications, then all accounts, and the ledger may change between any two.
#[derive(Clone, Default)]
pub(crate) struct Recount {
    pub faults: Vec<String>,
    /// How many changes the accounts had had when it began.
    began: u64,
    /// By the account's position.
    sums: Vec<Sum>,
    containers: usize,
    loans: usize,
    remote_readers: usize,
}

/// What one account should hold.
#[derive(Clone, Default)]
struct Sum {
    usage: Vec<(PartitionId, Usage)>,
    containers: usize,
    maps: u32,
    reserved: Resources,
    reservations: usize,
    /// All, those that ask, and those that have a container.
    apps: [usize; 3],
}

impl Recount {
    pub fn new(ledger: &Ledger) -> Self {
        Self { began: ledger.accounts.changes(), ..Self::default() }
    }

    fn check(&mut self, is_sound: bool, subject: impl Debug, fault: &str) {
        if !is_sound {
            self.faults.push(format!("{subject:?}: {fault}"));
        }
    }

    /// Adds to the sums of an application's account and of all above it.
    fn add(&mut self, ledger: &Ledger, app: &App, add: impl Fn(&mut Sum)) {
        for AccountId(at) in ledger.accounts.upwards(app.account) {
            if self.sums.len() <= at {
                self.sums.resize_with(at + 1, Sum::default);
            }
            add(&mut self.sums[at]);
        }
    }

    pub fn node(&mut self, ledger: &Ledger, node: &Node) {
        let (mut usage, mut tasks) = (Usage::default(), 0);
        for (id, container) in node.containers.iter().zip(ledger.containers_on(node)) {
            let own = container.usage();
            let is_lent = own.lent != Resources::ZERO;
            self.check(container.node == node.id, node.id, "lists another's container");
            self.check(is_lent == ledger.loans.contains(id), id, "is misfiled as a loan");
            usage.add(&own);
            tasks += u32::from(container.is_busy());
            self.containers += 1;
            self.loans += usize::from(is_lent);
            let Some(tenant) = container.tenant else { continue };
            let app = &ledger.apps[&tenant.app];
            self.check(app.containers.contains(id), app.id, "does not list its container");
            self.remote_readers += usize::from(tenant.distance > 0.0);
            self.add(ledger, app, |sum| {
                sum.containers += 1;
                sum.maps += u32::from(tenant.role == Role::Map);
                match sum.usage.iter_mut().find(|(id, _)| *id == node.partition) {
                    Some((_, usage)) => usage.add(&own),
                    None => sum.usage.push((node.partition, own)),
                }
            });
        }
        self.check(usage == node.usage, node.id, "use differs from its containers");
        self.check(tasks == node.load.tasks, node.id, "load differs from its containers");
        let Some(reservation) = node.reservation else { return };
        match ledger.apps.get(&reservation.app).filter(|app| app.reserved.contains(&node.id)) {
            Some(owner) => self.add(ledger, owner, |sum| {
                sum.reserved += reservation.size;
                sum.reservations += 1;
            }),
            None => self.check(false, node.id, "is reserved for nobody"),
        }
    }

    pub fn app(&mut self, ledger: &Ledger, app: &App) {
        let is_listed = ledger.reservers.contains(&app.id);
        self.check(is_listed != app.reserved.is_empty(), app.id, "is misfiled as a reserver");
        self.add(ledger, app, |Sum { apps: [all, asking, running], .. }| {
            *all += 1;
            *asking += usize::from(app.asking);
            *running += usize::from(!app.containers.is_empty());
        });
    }

    /// The sum of an account that has changed meanwhile is of no one moment, and proves nothing.
    pub fn account(&mut self, ledger: &Ledger, id: AccountId) {
        let sum = self.sums.get_mut(id.0).map(mem::take).unwrap_or_default();
        let account = &ledger.accounts[id];
        if account.changed > self.began {
            return;
        }
        let holder = account.holder;
        self.check(sum.reserved == account.reserved, holder, "miscounts its reservations");
        let apps = [account.apps, account.asking, account.running];
        self.check(sum.apps == apps, holder, "miscounts its applications");
        for (partition, _) in ledger.cluster.partitions() {
            let usage = sum.usage.iter().find(|(id, _)| *id == partition);
            let is_balanced = usage.map(|it| it.1).unwrap_or_default() == *account.usage(partition);
            self.check(is_balanced, holder, "account differs from its containers");
        }
        if let Holder::App(app) = holder
            && let Some(app) = ledger.apps.get(&app).filter(|app| app.account == id)
        {
            self.check(sum.containers == app.containers.len(), app.id, "lists another's container");
            self.check(sum.maps == app.maps.running, app.id, "miscounts its maps");
            let is_true = sum.reservations == app.reserved.len();
            self.check(is_true, app.id, "claims a node that it has not reserved");
        }
    }

    /// Only for a ledger that has not changed at all since the recount began. It visits every node.
    pub fn totals(&mut self, ledger: &Ledger) {
        for (what, counted, booked) in [
            ("nodes", ledger.node_ids.len(), ledger.cluster.node_count()),
            ("applications", ledger.app_ids.len(), ledger.apps.len()),
            ("containers", self.containers, ledger.containers.len()),
            ("loans", self.loans, ledger.loans.len()),
            ("remote readers", self.remote_readers, ledger.remote_readers),
        ] {
            self.check(counted == booked, what, "are miscounted");
        }
        for partition in ledger.cluster.misindexed() {
            self.check(false, partition, "index differs from its nodes");
        }
    }
}
