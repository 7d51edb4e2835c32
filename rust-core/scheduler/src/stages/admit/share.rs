//! Which applications a stock scheduler would have started: the oldest, within the
//! ApplicationMasters' share and the limits on running applications.

use std::array;

use rustc_hash::FxHashMap;

use crate::config::Format;
use crate::ledger::{AccountId, App};
use crate::stages::{Request, View, limits};
use crate::wait::Wait;
use crate::{PartitionId, QueueId, Resources};

/// What the ApplicationMasters of admitted applications take, whether or not they run yet.
#[derive(Default)]
pub(crate) struct Admitted(FxHashMap<(AccountId, PartitionId), Resources>);

impl Admitted {
    pub fn count(view: View) -> Self {
        let mut admitted = Self::default();
        let apps = view.ledger.active().filter(|app| app.admission.is_admitted);
        apps.for_each(|app| admitted.add(view, app));
        admitted
    }

    /// One that no node could hold takes nothing.
    pub fn add(&mut self, view: View, app: &App) {
        let could_start =
            |&(partition, size): &(PartitionId, _)| view.cluster()[partition].could_hold(size);
        let Some((partition, size)) = app.admission.master.filter(could_start) else { return };
        for account in [app.queue.into(), app.user_account] {
            *self.0.entry((account, partition)).or_default() += size;
        }
    }

    /// Whether one more is within the limits. An unmanaged ApplicationMaster takes no share.
    pub fn has_room_for(&self, view: View, app: &App) -> bool {
        let is_within_share = match app.admission.master {
            Some((partition, size)) => fits(view, app, partition, size, |account| {
                self.0.get(&(account, partition)).copied().unwrap_or_default()
            }),
            None => app.asking,
        };
        is_within_share && (app.master.is_some() || check_running(view, app).is_ok())
    }
}

/// Whether the request's ApplicationMaster is within the share beside those that run.
pub(super) fn has_room_now(request: Request) -> bool {
    let Request { view, app, partition, .. } = request;
    fits(view, app, partition, request.size(), |it| view.account(it).usage(partition).masters)
}

/// A queue may always start one ApplicationMaster.
fn fits(
    view: View,
    app: &App,
    partition: PartitionId,
    size: Resources,
    taken_of: impl Fn(AccountId) -> Resources,
) -> bool {
    let in_queue = taken_of(app.queue.into());
    in_queue == Resources::ZERO
        || ((in_queue + size).fits_in(masters_limit(view, app.queue, partition))
            && (taken_of(app.user_account) + size)
                .fits_in(user_masters_limit(view, app, partition)))
}

/// The operator's limits on how many applications run at once.
pub(super) fn check_running(view: View, app: &App) -> Result<(), Wait> {
    let is_reached = |most: Option<usize>, counts: &dyn Fn(&App) -> bool| {
        let others = view.ledger.active().filter(|it| it.id != app.id && counts(it));
        most.is_some_and(|most| others.count() >= most)
    };
    let is_full = |&queue: &QueueId| {
        let is_below = |other: &App| view.queues_above(other).any(|above| above == queue);
        is_reached(view.config.queues[queue.0].max_running, &is_below)
    };
    if let Some(queue) = view.queues_above(app).find(is_full) {
        return Err(Wait::QueueRunsEnough(queue));
    }
    let user = &app.submission.user;
    match is_reached(view.config.max_running_of(user), &|other| other.submission.user == *user) {
        true => Err(Wait::UserRunsEnough),
        false => Ok(()),
    }
}

pub(crate) fn masters_limit(view: View, queue: QueueId, partition: PartitionId) -> Resources {
    let share = view.config.queues[queue.0].master_share.share;
    let ceiling = limits::ceiling(view, queue, partition);
    if view.config.format == Format::Capacity {
        return ceiling.scaled(share).rounded_up(view.config.minimum_allocation);
    }
    // As under the Fair Scheduler, the ceiling stands in for a share of nothing.
    let own = limits::fair_share(view, queue, partition);
    Resources(array::from_fn(|at| {
        let whole = if own.0[at] > 0 { own.0[at] } else { ceiling.0[at] };
        (whole as f64 * share - 1e-3).ceil() as i64
    }))
}

pub(crate) fn user_masters_limit(view: View, app: &App, partition: PartitionId) -> Resources {
    let queue = view.queue(app);
    let Some(factor) = queue.user_limit_factor else {
        return masters_limit(view, app.queue, partition);
    };
    let users = limits::users_with_a_wish(view, app, partition);
    let part = factor * limits::user_weight(view, app) * queue.minimum_user_share.max(1.0 / users);
    let guarantee = view.bounds(app.queue, partition).guarantee;
    guarantee.scaled(part * queue.master_share.share).rounded_up(view.config.minimum_allocation)
}
