//! Who uses what: one tree of accounts, from the root queue through users to applications.

use std::iter;
use std::ops::Index;

use frugal_config::Config;
use frugal_model::{AppId, PartitionId, QueueId, Resources};
use rustc_hash::FxHashMap;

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
    /// Those of a user's jobs that put their shares together, and are served by their work.
    Pool,
    App(AppId),
}

/// The sum of some containers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub all: Resources,
    /// Containers that may stay until their application ends, masters among them.
    pub lasting: Resources,
    pub masters: Resources,
    /// Loans that are tasks.
    pub lent: Resources,
}

impl Usage {
    const NONE: Self = Self {
        all: Resources::ZERO,
        lasting: Resources::ZERO,
        masters: Resources::ZERO,
        lent: Resources::ZERO,
    };

    pub fn add(&mut self, other: &Self) {
        self.all += other.all;
        self.lasting += other.lasting;
        self.masters += other.masters;
        self.lent += other.lent;
    }

    pub fn subtract(&mut self, other: &Self) {
        self.all -= other.all;
        self.lasting -= other.lasting;
        self.masters -= other.masters;
        self.lent -= other.lent;
    }
}

pub(crate) struct Account {
    pub holder: Holder,
    pub parent: Option<AccountId>,
    /// For a user, how many times another's share it is due.
    pub weight: f64,
    /// How many applications are at or below it.
    pub apps: usize,
    /// How many of them ask for containers other than a master's.
    pub asking: usize,
    /// How many of them have a container.
    pub running: usize,
    /// A leaf queue's users, by name.
    pub users: FxHashMap<String, AccountId>,
    /// The room that is being gathered for them. It counts towards their place in line.
    pub reserved: Resources,
    /// For a user, what its gangs' ended containers have lately had, as in [`App::spent_ms`].
    ///
    /// [`App::spent_ms`]: super::App::spent_ms
    pub gangs_spent_ms: f64,
    /// The [`Accounts::changes`] at its last change.
    pub(super) changed: u64,
    pool: Option<AccountId>,
    by_partition: Vec<(PartitionId, Usage)>,
}

impl Account {
    fn new(holder: Holder, parent: Option<AccountId>, changed: u64) -> Self {
        Self {
            holder,
            parent,
            weight: 1.0,
            apps: 0,
            asking: 0,
            running: 0,
            users: FxHashMap::default(),
            reserved: Resources::ZERO,
            gangs_spent_ms: 0.0,
            changed,
            pool: None,
            by_partition: Vec::new(),
        }
    }

    pub fn usage(&self, partition: PartitionId) -> &Usage {
        let found = self.by_partition.iter().find(|(id, _)| *id == partition);
        found.map_or(&Usage::NONE, |(_, usage)| usage)
    }

    /// One part of its usage, over all partitions.
    pub fn total(&self, part: impl Fn(&Usage) -> Resources) -> Resources {
        let parts = self.by_partition.iter().map(|(_, usage)| part(usage));
        parts.fold(Resources::ZERO, |sum, part| sum + part)
    }

    /// Adds what an application's former account held.
    pub(super) fn take_over(&mut self, former: &Self) {
        self.asking += former.asking;
        self.running += former.running;
        self.reserved += former.reserved;
        for (partition, usage) in &former.by_partition {
            self.usage_mut(*partition).add(usage);
        }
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
    changes: u64,
}

impl Accounts {
    pub(super) fn new(config: &Config, changes: u64) -> Self {
        let queues = config.queues.iter().enumerate();
        let all = queues.map(|(at, queue)| {
            Account::new(Holder::Queue(QueueId(at)), queue.parent.map(Into::into), changes)
        });
        Self { all: all.collect(), closed: Vec::new(), changes }
    }

    /// Counts the changes to any account, so that an audit can tell which have stayed as they were.
    pub(super) fn changes(&self) -> u64 {
        self.changes
    }

    /// An account and all those above it.
    pub fn upwards(&self, from: AccountId) -> impl Iterator<Item = AccountId> {
        iter::successors(Some(from), |&account| self[account].parent)
    }

    /// Every position in the tree; closed accounts are empty.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = AccountId> {
        (0..self.all.len()).map(AccountId)
    }

    /// Opens an application's account, and its user's if that is new. Returns them in that order.
    pub(super) fn open(
        &mut self,
        config: &Config,
        app: AppId,
        queue: QueueId,
        user: &str,
        pooled: bool,
    ) -> (AccountId, AccountId) {
        let known = self.all[queue.0].users.get(user).copied();
        let user_account = known.unwrap_or_else(|| {
            let account = self.insert(Holder::User(queue), queue.into());
            self.all[account.0].weight = config.queues[queue.0].user_weight(user).max(1e-9);
            self.all[queue.0].users.insert(user.to_owned(), account);
            account
        });
        if pooled && self[user_account].pool.is_none() {
            self.all[user_account.0].pool = Some(self.insert(Holder::Pool, user_account));
        }
        let parent = self[user_account].pool.filter(|_| pooled).unwrap_or(user_account);
        let account = self.insert(Holder::App(app), parent);
        self.update_upwards(account, |account| account.apps += 1);
        (account, user_account)
    }

    /// Closes an application's empty account, and its user's if it was the last.
    pub(super) fn close(&mut self, account: AccountId, queue: QueueId, user: &str) {
        self.update_upwards(account, |account| account.apps -= 1);
        self.closed.push(account);
        let user_account = &self.all[self.all[queue.0].users[user].0];
        if user_account.apps == 0 {
            self.closed.extend(user_account.pool);
            self.closed.extend(self.all[queue.0].users.remove(user));
        }
    }

    pub(super) fn update_upwards(&mut self, from: AccountId, update: impl Fn(&mut Account)) {
        self.changes += 1;
        let mut next = Some(from);
        while let Some(AccountId(at)) = next {
            update(&mut self.all[at]);
            self.all[at].changed = self.changes;
            next = self.all[at].parent;
        }
    }

    pub(super) fn get_mut(&mut self, account: AccountId) -> &mut Account {
        &mut self.all[account.0]
    }

    pub(super) fn fade_gang_times(&mut self, factor: f64) {
        self.all.iter_mut().for_each(|account| account.gangs_spent_ms *= factor);
    }

    fn insert(&mut self, holder: Holder, parent: AccountId) -> AccountId {
        let account = Account::new(holder, Some(parent), self.changes);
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
