//! The applications that could use room, in the order of their claim to it.
//!
//! The line has the shape of the accounts: queues, then users, then applications. At each level
//! the first in [`Rank`] goes ahead.

use std::collections::BTreeMap;
use std::mem;

use frugal_config::Config;
use frugal_model::{AppId, MAX_RESOURCE_TYPES, PartitionId, Resources};

use crate::ledger::{AccountId, App, Cluster, Holder, Ledger};
use crate::stages::order::rank::{Rank, Yardstick};
use crate::view::SAMPLED;

#[derive(Default)]
struct Entry {
    /// Its key among its parent's children, while it is one of them.
    rank: Option<Rank>,
    /// In order. A new rank mostly moves a child a short way, which a vector does faster than a tree.
    children: Vec<(Rank, AccountId)>,
    /// The least of each type that any of an application's asks needs, while it is in line.
    least: Option<Resources>,
    /// Whether it has had its turn in this pass.
    aside: bool,
}

impl Entry {
    fn move_child(&mut self, child: AccountId, old: Option<Rank>, new: Option<Rank>) {
        let children = &mut self.children;
        let place = |rank| children.partition_point(|&it| it < (rank, child));
        match (old.map(place), new.map(|rank| (place(rank), (rank, child)))) {
            (None, None) => {}
            (None, Some((to, new))) => children.insert(to, new),
            (Some(from), None) => _ = children.remove(from),
            (Some(from), Some((to, new))) if to > from => {
                children.copy_within(from + 1..to, from);
                children[to - 1] = new;
            }
            (Some(from), Some((to, new))) => {
                children.copy_within(to..from, to + 1);
                children[to] = new;
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Line {
    entries: Vec<Entry>,
    /// The accounts that have had their turn in this round: those that lack only room,
    aside: Vec<AccountId>,
    /// and those that a limit or their own choice holds back.
    declined: Vec<AccountId>,
    /// Those that stay aside until the next tick, or until one of their applications changes.
    resting: Vec<AccountId>,
    /// How many applications in line have each least size.
    sizes: BTreeMap<[i64; MAX_RESOURCE_TYPES], usize>,
    yardstick: Yardstick,
}

impl Line {
    /// The application whose turn it is.
    pub fn head(&self, ledger: &Ledger) -> Option<AppId> {
        self.head_below(ledger, AccountId::ROOT, None)
    }

    /// The first application of each user in the queue of `app`, as if that one were not in line.
    pub fn heads_beside(&self, ledger: &Ledger, app: &App) -> impl Iterator<Item = AppId> {
        let users = self.entries[app.queue.0].children.iter();
        users.filter_map(|&(_, user)| self.head_below(ledger, user, Some(app.id)))
    }

    fn head_below(&self, ledger: &Ledger, account: AccountId, but: Option<AppId>) -> Option<AppId> {
        match ledger.accounts()[account].holder {
            Holder::App(app) => (Some(app) != but).then_some(app),
            _ => {
                let mut children = self.entries.get(account.0)?.children.iter();
                children.find_map(|&(_, child)| self.head_below(ledger, child, but))
            }
        }
    }

    /// Whether anyone in line might fit in room that is reserved and idle.
    pub fn might_borrow(&self, cluster: &Cluster) -> bool {
        self.any_size(cluster, |id, size| cluster.with_idle_room(id, size).next().is_some())
    }

    /// Whether anyone in line might fit anywhere. It ends a pass over a full cluster at once.
    pub fn might_fit(&self, cluster: &Cluster) -> bool {
        self.any_size(cluster, |id, size| cluster.with_room(id, size).next().is_some())
    }

    fn any_size(&self, cluster: &Cluster, fits: impl Fn(PartitionId, Resources) -> bool) -> bool {
        self.sizes.keys().any(|&size| cluster.partitions().any(|(id, _)| fits(id, Resources(size))))
    }

    /// Puts an application where it now belongs, or takes it out if it wants nothing.
    pub fn join(&mut self, config: &Config, ledger: &Ledger, app: &App) {
        let sizes = app.wanted().map(|(_, ask)| ask.demand.size);
        self.set_least(app.account, sizes.reduce(Resources::min));
        if !self.resting.is_empty() {
            ledger.accounts().upwards(app.account).for_each(|it| self.entry(it).aside = false);
        }
        self.renew(config, ledger, app.account);
    }

    pub fn leave(&mut self, config: &Config, ledger: &Ledger, app: &App) {
        self.set_least(app.account, None);
        self.renew(config, ledger, app.account);
    }

    /// Passes over an account and all below it, until [`Self::end_round`]. One that has `declined`
    /// would not have taken any room.
    pub fn set_aside(
        &mut self,
        config: &Config,
        ledger: &Ledger,
        account: AccountId,
        declined: bool,
    ) {
        self.entry(account).aside = true;
        if declined { &mut self.declined } else { &mut self.aside }.push(account);
        self.renew(config, ledger, account);
    }

    /// How many have lacked room in this round.
    pub fn refusals(&self) -> usize {
        self.aside.len()
    }

    /// Puts those back that have had their turn. Where many have declined, they rest instead: else
    /// every event would ask them all again.
    pub fn end_round(&mut self, config: &Config, ledger: &Ledger) {
        let goal = if self.declined.len() > SAMPLED { &mut self.resting } else { &mut self.aside };
        goal.append(&mut self.declined);
        while let Some(account) = self.aside.pop() {
            self.entry(account).aside = false;
            self.renew(config, ledger, account);
        }
    }

    /// Every application must then join again.
    pub fn end_rest(&mut self) {
        for account in mem::take(&mut self.resting) {
            self.entry(account).aside = false;
        }
    }

    /// Measures shares against a new size of cluster. Every application must then join again.
    pub fn rescale(&mut self, config: &Config, ledger: &Ledger) {
        self.yardstick = Yardstick::new(config, ledger);
    }

    /// Ranks an account again, and all those above it.
    pub fn renew(&mut self, config: &Config, ledger: &Ledger, mut account: AccountId) {
        self.entry(account);
        while let Some(parent) = ledger.accounts()[account].parent {
            let new = self.rank(config, ledger, account);
            let old = mem::replace(&mut self.entries[account.0].rank, new);
            self.entry(parent).move_child(account, old, new);
            account = parent;
        }
    }

    fn rank(&self, config: &Config, ledger: &Ledger, id: AccountId) -> Option<Rank> {
        let entry = &self.entries[id.0];
        let first_child = entry.children.first().map(|&(rank, _)| rank);
        let is_in_line = !entry.aside && (first_child.is_some() || entry.least.is_some());
        is_in_line.then(|| self.yardstick.rank(config, ledger, id, first_child))?
    }

    fn set_least(&mut self, account: AccountId, new: Option<Resources>) {
        let old = mem::replace(&mut self.entry(account).least, new);
        if old == new {
            return;
        }
        if let Some(size) = new {
            *self.sizes.entry(size.0).or_default() += 1;
        }
        if let Some(size) = old {
            let alike = self.sizes.entry(size.0).or_default();
            *alike -= 1;
            if *alike == 0 {
                self.sizes.remove(&size.0);
            }
        }
    }

    #[inline]
    fn entry(&mut self, account: AccountId) -> &mut Entry {
        if self.entries.len() <= account.0 {
            self.entries.resize_with(account.0 + 1, Entry::default);
        }
        &mut self.entries[account.0]
    }
}
