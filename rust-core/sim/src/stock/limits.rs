//! What the stock schedulers let a queue, a user and their ApplicationMasters have.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use frugal_scheduler::config::Format;
use frugal_scheduler::{AppId, QueueId, Resources};

use super::{App, Stock};

/// What the applications hold, added up.
pub(super) struct Usage<'a> {
    /// At or below each queue.
    pub queues: Vec<Resources>,
    users: BTreeMap<(QueueId, &'a str), Resources>,
    /// The users who want more in each leaf.
    asking: BTreeSet<(QueueId, &'a str)>,
}

impl<'a> Usage<'a> {
    pub fn of(stock: &'a Stock) -> Self {
        let queues = vec![Resources::ZERO; stock.config.queues.len()];
        let mut usage = Self { queues, users: BTreeMap::new(), asking: BTreeSet::new() };
        for app in stock.apps.values().filter(|it| it.is_active) {
            stock.upwards(app.queue).for_each(|queue| usage.queues[queue.0] += app.used);
            *usage.users.entry((app.queue, &app.user)).or_default() += app.used;
            usage.asking.extend(app.next_ask().map(|_| (app.queue, &*app.user)));
        }
        usage
    }

    fn of_user(&self, app: &App) -> Resources {
        self.users.get(&(app.queue, &*app.user)).copied().unwrap_or_default()
    }
}

/// The applications that have been let in, and the size of their ApplicationMasters.
#[derive(Clone, Copy, Default)]
struct Masters {
    count: usize,
    size: Resources,
}

impl Stock<'_> {
    pub fn headroom(&self, id: AppId) -> Resources {
        let (usage, app) = (Usage::of(self), &self.apps[&id]);
        let own = match self.config.format {
            Format::Capacity => self.user_limit(&usage, app, Resources::ZERO) - usage.of_user(app),
            Format::Fair => self.shares()[app.queue.0] - usage.queues[app.queue.0],
        };
        own.min(self.room(&usage, app.queue)).max(Resources::ZERO)
    }

    /// Whether an application may have one more container. A user may end up one container over.
    pub(super) fn allows(&self, usage: &Usage, app: &App, size: Resources) -> bool {
        let is_within = |limit| usage.of_user(app).compare(limit, self.total).is_le();
        size.fits_in(self.room(usage, app.queue))
            && (self.config.format == Format::Fair || is_within(self.user_limit(usage, app, size)))
    }

    /// Lets in the oldest applications that the limits allow. A queue's first always may, and so
    /// may a user's.
    pub(super) fn activate(&mut self) {
        let shares = self.shares();
        let (mut queues, mut users) = (vec![Masters::default(); shares.len()], BTreeMap::new());
        let (active, waiting): (Vec<_>, Vec<_>) = self.apps.iter().partition(|it| it.1.is_active);
        let (mut running, mut admitted) = (BTreeMap::<&str, usize>::new(), Vec::new());
        for (&id, app) in active.into_iter().chain(waiting) {
            let user: &mut Masters = users.entry((app.queue, &app.user)).or_default();
            let running = running.entry(&app.user).or_default();
            let (of_queue, of_user) = self.master_limits(app.queue, shares[app.queue.0]);
            let fits =
                |held: Masters, limit| held.count == 0 || (held.size + app.master).fits_in(limit);
            let has_place = |at: QueueId| {
                self.config.queues[at.0].max_running.is_none_or(|most| queues[at.0].count < most)
            };
            let may_start = fits(queues[app.queue.0], of_queue)
                && fits(*user, of_user)
                && self.upwards(app.queue).all(has_place)
                && self.config.max_running_of(&app.user).is_none_or(|most| *running < most);
            if app.is_active || may_start {
                let add = |it: Masters| Masters { count: it.count + 1, size: it.size + app.master };
                self.upwards(app.queue).for_each(|at| queues[at.0] = add(queues[at.0]));
                (*user, *running) = (add(*user), *running + 1);
                admitted.push(id);
            }
        }
        for id in admitted {
            self.apps.entry(id).and_modify(|it| it.is_active = true);
        }
    }

    /// Each queue's share among those that have applications.
    pub(super) fn shares(&self) -> Vec<Resources> {
        let busy = BTreeSet::from_iter(self.apps.values().map(|it| it.queue));
        self.config.shares_among("", self.total, |queue| busy.contains(&queue))
    }

    /// A queue and those above it.
    pub(super) fn upwards(&self, queue: QueueId) -> impl Iterator<Item = QueueId> {
        iter::successors(Some(queue), |it| self.config.queues[it.0].parent)
    }

    /// What a queue may still take below its own maximum capacity and its parents'.
    fn room(&self, usage: &Usage, leaf: QueueId) -> Resources {
        let rooms = self.upwards(leaf).map(|it| self.bounds[it.0].ceiling - usage.queues[it.0]);
        rooms.fold(self.total, Resources::min)
    }

    /// What a leaf's ApplicationMasters may hold, and those of one of its users.
    fn master_limits(&self, leaf: QueueId, fair_share: Resources) -> (Resources, Resources) {
        let queue = &self.config.queues[leaf.0];
        let (bounds, part) = (self.bounds[leaf.0], queue.master_share.share);
        match self.config.format {
            Format::Capacity => {
                let whole = self.rounded(bounds.ceiling.scaled(part));
                let of_user = |factor: f64| self.rounded(bounds.guarantee.scaled(part * factor));
                (whole, queue.user_limit_factor.map_or(whole, of_user))
            }
            Format::Fair => (fair_share.scaled(part), self.total),
        }
    }

    /// Capacity's, for a user who asks for this `size`.
    fn user_limit(&self, usage: &Usage, app: &App, size: Resources) -> Resources {
        let queue = &self.config.queues[app.queue.0];
        let (guarantee, used) =
            (self.bounds[app.queue.0].guarantee.max(size), usage.queues[app.queue.0]);
        let capacity =
            if used.compare(guarantee, self.total).is_lt() { guarantee } else { used + size };
        let users = usage.asking.iter().filter(|(queue, _)| *queue == app.queue).count().max(1);
        let share = capacity.scaled(queue.minimum_user_share.max(1.0 / users as f64));
        let most = queue.user_limit_factor.map_or(self.total, |factor| guarantee.scaled(factor));
        self.rounded(share.min(most).scaled(queue.user_weight(&app.user)))
    }

    fn rounded(&self, limit: Resources) -> Resources {
        limit.rounded_up(self.config.charge(self.config.minimum_allocation))
    }
}
