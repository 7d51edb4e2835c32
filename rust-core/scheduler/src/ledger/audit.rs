//! Checks the ledger against itself, and lays it out for a check against Hadoop's objects.

use std::collections::BTreeSet;

use frugal_model::{AppId, AskKey, ContainerId, NodeId, PartitionId, Resources, Role};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{AccountId, Ledger, Usage};

/// What the engine believes exists, in the order of the ids. Charges and use have no vcores
/// where those are not counted.
#[derive(Clone, Debug, PartialEq, Serialize)]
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

impl Ledger {
    pub(crate) fn books(&self) -> Books {
        let nodes = self.cluster.nodes().map(|node| NodeBook {
            node: node.id,
            capacity: node.capacity,
            used: node.usage.all,
        });
        let containers = self.containers.iter().map(|(&id, held)| ContainerBook {
            container: id,
            node: held.node,
            app: held.tenant.map(|tenant| tenant.app),
            charge: held.size,
        });
        let apps = self.apps.values().map(|app| {
            let asks = app.wanted().map(|(key, ask)| AskBook { key, count: ask.demand.count });
            AppBook {
                app: app.id,
                used: self.accounts[app.account].total(|usage| usage.all),
                asks: asks.collect(),
            }
        });
        let mut books = Books {
            nodes: nodes.collect(),
            containers: containers.collect(),
            apps: apps.collect(),
        };
        books.nodes.sort_by_key(|book| book.node);
        books.containers.sort_by_key(|book| book.container);
        books.apps.sort_by_key(|book| book.app);
        books
    }

    /// Works out every running total again from the containers, and names each that differs.
    pub(crate) fn audit(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let mut check = |sound: bool, subject: &dyn std::fmt::Debug, fault: &str| {
            if !sound {
                faults.push(format!("{subject:?}: {fault}"));
            }
        };
        self.audit_nodes(&mut check);
        self.audit_apps(&mut check);
        self.audit_accounts(&mut check);
        faults
    }

    fn audit_nodes(&self, check: &mut impl FnMut(bool, &dyn std::fmt::Debug, &str)) {
        for node in self.cluster.nodes() {
            let (mut usage, mut tasks) = (Usage::default(), 0);
            for container in self.containers_on(node) {
                check(container.node == node.id, &node.id, "lists another's container");
                usage.add(&container.usage());
                tasks += u32::from(container.is_busy());
            }
            check(usage == node.usage, &node.id, "use differs from its containers");
            check(tasks == node.load.tasks, &node.id, "load differs from its containers");
            if let Some(reservation) = node.reservation {
                let claimed =
                    self.apps.get(&reservation.app).map(|app| app.reserved.contains(&node.id));
                check(claimed == Some(true), &node.id, "is reserved for nobody");
            }
        }
        let listed: usize = self.cluster.nodes().map(|node| node.containers.len()).sum();
        check(listed == self.containers.len(), &listed, "containers on nodes are not all of them");
        let lent = self.containers.iter().filter(|(_, it)| it.usage().lent != Resources::ZERO);
        let lent = BTreeSet::from_iter(lent.map(|(&id, _)| id));
        check(lent == self.loans, &self.loans, "are not the containers that are lent");
        let tenants = self.containers.values().filter_map(|it| it.tenant);
        let remote = tenants.filter(|it| it.distance > 0.0).count();
        check(remote == self.remote_readers, &remote, "remote readers are miscounted");
        for partition in self.cluster.misindexed() {
            check(false, &partition, "index differs from its nodes");
        }
    }

    fn audit_apps(&self, check: &mut impl FnMut(bool, &dyn std::fmt::Debug, &str)) {
        for app in self.apps.values() {
            let tenants = app.containers.iter().filter_map(|id| self.containers.get(id)?.tenant);
            let own: Vec<_> = tenants.filter(|tenant| tenant.app == app.id).collect();
            let maps = own.iter().filter(|tenant| tenant.role == Role::Map).count();
            check(own.len() == app.containers.len(), &app.id, "lists another's container");
            check(maps == app.maps.running as usize, &app.id, "miscounts its maps");
            let is_listed = self.reservers.contains(&app.id);
            check(is_listed != app.reserved.is_empty(), &app.id, "is misfiled as a reserver");
            for &node in &app.reserved {
                let reservation = self.cluster.get(node).and_then(|node| node.reservation);
                let owner = reservation.map(|reservation| reservation.app);
                check(owner == Some(app.id), &app.id, "claims a node that it has not reserved");
            }
        }
    }

    fn audit_accounts(&self, check: &mut impl FnMut(bool, &dyn std::fmt::Debug, &str)) {
        let mut sums: FxHashMap<(AccountId, PartitionId), Usage> = FxHashMap::default();
        for container in self.containers.values() {
            let Some(tenant) = container.tenant else {
                continue;
            };
            let partition = self.cluster[container.node].partition;
            for account in self.accounts.upwards(self.apps[&tenant.app].account) {
                sums.entry((account, partition)).or_default().add(&container.usage());
            }
        }
        let mut counts: FxHashMap<AccountId, (usize, usize, usize)> = FxHashMap::default();
        for app in self.apps.values() {
            for account in self.accounts.upwards(app.account) {
                let (apps, asking, running) = counts.entry(account).or_default();
                *apps += 1;
                *asking += usize::from(app.asking);
                *running += usize::from(!app.containers.is_empty());
            }
        }
        let mut reserved: FxHashMap<AccountId, Resources> = FxHashMap::default();
        for reservation in self.cluster.nodes().filter_map(|node| node.reservation) {
            let owner = self.apps.get(&reservation.app).into_iter();
            for account in owner.flat_map(|app| self.accounts.upwards(app.account)) {
                *reserved.entry(account).or_default() += reservation.size;
            }
        }
        for id in self.accounts.ids() {
            let account = &self.accounts[id];
            let held = reserved.get(&id).copied().unwrap_or_default();
            check(held == account.reserved, &account.holder, "miscounts its reservations");
            let counted = counts.get(&id).copied().unwrap_or_default();
            let counts_agree = counted == (account.apps, account.asking, account.running);
            check(counts_agree, &account.holder, "miscounts its applications");
            for (partition, _) in self.cluster.partitions() {
                let sum = sums.get(&(id, partition)).copied().unwrap_or_default();
                let balanced = sum == *account.usage(partition);
                check(balanced, &account.holder, "account differs from its containers");
            }
        }
    }
}
