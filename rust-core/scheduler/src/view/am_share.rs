//! Which applications a stock scheduler would have started: the oldest, within the
//! ApplicationMasters' share and the limits on running applications.

use std::array;

use frugal_config::Format;
use frugal_model::{AppId, PartitionId, QueueId, Resources};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Request, View, limits, user_limit};
use crate::hold::{Hold, Until};
use crate::ledger::{AccountId, App};
use crate::wait::Wait;

/// The applications to admit now, in first-come order.
pub(crate) fn admissible(view: View) -> Vec<AppId> {
    if view.recovering || view.ledger.unadmitted().next().is_none() {
        return Vec::new();
    }
    let mut admitted = Admitted::default();
    view.ledger
        .active()
        .filter(|it| it.admission.is_admitted)
        .for_each(|it| admitted.add(view, it));
    // One refusal speaks for all of a user's applications that are alike.
    let mut refused = FxHashSet::default();
    let admissible = view.ledger.unadmitted().filter(|app| {
        let master = app.admission.master.map(|(partition, size)| (partition, size.0));
        let kind = (app.user_account, master, app.asking, app.master.is_some());
        let fits = !refused.contains(&kind) && admitted.has_room_for(view, app);
        match fits {
            true => admitted.add(view, app),
            false => _ = refused.insert(kind),
        }
        fits
    });
    admissible.map(|app| app.id).collect()
}

/// The admitted applications, whether or not their ApplicationMasters run yet.
#[derive(Default)]
struct Admitted<'a> {
    /// What those take.
    masters: FxHashMap<(AccountId, PartitionId), Resources>,
    /// The ones that the ledger does not count as active yet.
    new: Vec<&'a App>,
}

impl<'a> Admitted<'a> {
    /// One that no node could hold takes nothing.
    fn add(&mut self, view: View, app: &'a App) {
        self.new.extend((!app.is_active()).then_some(app));
        let could_start =
            |&(partition, size): &(PartitionId, _)| view.cluster()[partition].could_hold(size);
        let Some((partition, size)) = app.admission.master.filter(could_start) else { return };
        for account in [app.queue.into(), app.user_account] {
            *self.masters.entry((account, partition)).or_default() += size;
        }
    }

    /// Whether one more is within the limits. An unmanaged ApplicationMaster takes no share.
    fn has_room_for(&self, view: View, app: &App) -> bool {
        let is_within_share = match app.admission.master {
            Some((partition, size)) => fits(view, app, partition, size, |account| {
                self.masters.get(&(account, partition)).copied().unwrap_or_default()
            }),
            None => app.asking,
        };
        is_within_share && (app.master.is_some() || check_running(view, app, &self.new).is_ok())
    }
}

/// Whether the request's ApplicationMaster is within the share beside those that run.
pub(crate) fn has_room_now(request: Request) -> bool {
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

/// The operator's limits on how many applications run at once, with these `also` running.
pub(crate) fn check_running(view: View, app: &App, also: &[&App]) -> Result<(), Hold> {
    let is_reached = |most: Option<usize>, counts: &dyn Fn(&App) -> bool| {
        let others = view.ledger.active().chain(also.iter().copied());
        let others = others.filter(|it| it.id != app.id && counts(it));
        most.is_some_and(|most| others.count() >= most)
    };
    let is_full = |&queue: &QueueId| {
        let is_below = |other: &App| view.queues_above(other).any(|above| above == queue);
        is_reached(view.config.queues[queue.0].max_running, &is_below)
    };
    if let Some(queue) = view.queues_above(app).find(is_full) {
        return Err(Until::Change.because(Wait::QueueRunsEnough(queue)));
    }
    let user = &app.submission.user;
    match is_reached(view.config.max_running_of(user), &|other| other.submission.user == *user) {
        true => Err(Until::Change.because(Wait::UserRunsEnough)),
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
    let is_idle = view.account(queue).apps == 0;
    let own = if is_idle { Resources::ZERO } else { limits::fair_share(view, queue, partition) };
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
    let users = user_limit::users_with_a_wish(view, app, partition);
    let part = factor * limits::user_weight(view, app) * queue.minimum_user_share.max(1.0 / users);
    let guarantee = view.bounds(app.queue, partition).guarantee;
    guarantee.scaled(part * queue.master_share.share).rounded_up(view.config.minimum_allocation)
}
