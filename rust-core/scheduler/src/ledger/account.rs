//! Who uses what: one tree of accounts, from the root queue through users to applications.

use std::iter;
use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::{AppId, Config, PartitionId, QueueId, Resources};

/// A position in the tree. It is reused once its account has closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AccountId(pub usize);

impl AccountId {
    pub const ROOT: Self = Self(0);
}

impl From<QueueId> for AccountId {
    fn from(queue: QueueId) -> Self {
        Self(queue.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holder {
    Queue(QueueId),
    /// One user within this leaf queue.
    User(QueueId),
    App(AppId),
}

/// The sum of some containers. Each field includes the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub all: Resources,
    /// Containers that may stay until their application ends.
    pub lasting: Resources,
    pub masters: Resources,
}

impl Usage {
    pub fn add(&mut self, other: &Self) {
        self.all += other.all;
        self.lasting += other.lasting;
        self.masters += other.masters;
    }

    pub fn subtract(&mut self, other: &Self) {
        self.all -= other.all;
        self.lasting -= other.lasting;
        self.masters -= other.masters;
    }
}

pub(crate) struct Account {
    pub holder: Holder,
    pub parent: Option<AccountId>,
    /// How many applications are at or below it.
    pub apps: usize,
    /// How many of them ask for containers other than a master's.
    pub asking: usize,
    /// A leaf queue's users, by name.
    pub users: FxHashMap<String, AccountId>,
    by_partition: Vec<(PartitionId, Usage)>,
}

impl Account {
    fn new(holder: Holder, parent: Option<AccountId>) -> Self {
        Self {
            holder,
            parent,
            apps: 0,
            asking: 0,
            users: FxHashMap::default(),
            by_partition: Vec::new(),
        }
    }

    pub fn usage(&self, partition: PartitionId) -> Usage {
        let found = self.by_partition.iter().find(|(id, _)| *id == partition);
        found.map_or_else(Usage::default, |&(_, usage)| usage)
    }

    /// One part of its usage, over all partitions.
    pub fn total(&self, part: impl Fn(&Usage) -> Resources) -> Resources {
        let parts = self.by_partition.iter().map(|(_, usage)| part(usage));
        parts.fold(Resources::ZERO, |sum, part| sum + part)
    }

    pub(super) fn usage_mut(&mut self, partition: PartitionId) -> &mut Usage {
        let known = self.by_partition.iter().position(|(id, _)| *id == partition);
        let at = known.unwrap_or_else(|| {
            self.by_partition.push((partition, Usage::default()));
            self.by_partition.len() - 1
        });
        &mut self.by_partition[at].1
    }
}

pub(crate) struct Accounts {
    all: Vec<Account>,
    closed: Vec<AccountId>,
}

impl Accounts {
    pub(super) fn new(config: &Config) -> Self {
        let queues = config.queues.iter().enumerate();
        let all = queues.map(|(at, queue)| {
            Account::new(Holder::Queue(QueueId(at)), queue.parent.map(Into::into))
        });
        Self { all: all.collect(), closed: Vec::new() }
    }

    /// An account and all those above it.
    pub fn upwards(&self, from: AccountId) -> impl Iterator<Item = AccountId> {
        iter::successors(Some(from), |&account| self[account].parent)
    }

    /// Every position in the tree; closed accounts are empty.
    pub fn ids(&self) -> impl Iterator<Item = AccountId> {
        (0..self.all.len()).map(AccountId)
    }

    /// Opens an application's account, and its user's if that is new. Returns them in that order.
    pub(super) fn open(
        &mut self,
        app: AppId,
        queue: QueueId,
        user: &str,
    ) -> (AccountId, AccountId) {
        let known = self.all[queue.0].users.get(user).copied();
        let user_account = known.unwrap_or_else(|| {
            let account = self.insert(Holder::User(queue), queue.into());
            self.all[queue.0].users.insert(user.to_owned(), account);
            account
        });
        let account = self.insert(Holder::App(app), user_account);
        self.update_upwards(account, |account| account.apps += 1);
        (account, user_account)
    }

    /// Closes an application's empty account, and its user's if it was the last.
    pub(super) fn close(&mut self, account: AccountId, queue: QueueId, user: &str) {
        self.update_upwards(account, |account| account.apps -= 1);
        self.closed.push(account);
        if self[self.all[queue.0].users[user]].apps == 0 {
            self.closed.extend(self.all[queue.0].users.remove(user));
        }
    }

    pub(super) fn update_upwards(&mut self, from: AccountId, update: impl Fn(&mut Account)) {
        let mut next = Some(from);
        while let Some(AccountId(at)) = next {
            update(&mut self.all[at]);
            next = self.all[at].parent;
        }
    }

    fn insert(&mut self, holder: Holder, parent: AccountId) -> AccountId {
        let account = Account::new(holder, Some(parent));
        if let Some(reused) = self.closed.pop() {
            self.all[reused.0] = account;
            return reused;
        }
        self.all.push(account);
        AccountId(self.all.len() - 1)
    }
}

impl Index<AccountId> for Accounts {
    type Output = Account;

    fn index(&self, account: AccountId) -> &Account {
        &self.all[account.0]
    }
}
