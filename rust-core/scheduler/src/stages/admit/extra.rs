//! Does an extra ApplicationMaster pay?
//!
//! One that only waits for its tasks takes room from every other job. So it starts where room would
//! otherwise idle, or where its job is probably small and those that wait are large. Its size is
//! known only if it has run before. Otherwise it is taken to be like one of its user's recent jobs.

use frugal_config::Policy;
use frugal_model::{Resources, Role};

use crate::hold::Until;
use crate::ledger::{AccountId, App, JobSize};
use crate::view::scale::ROUGH;
use crate::view::{Request, Round, limits, user_limit};

/// No more start on a guess once this part of a limit is held by the user's extra ones that wait.
const MOST_WASTED: f64 = 0.02;
/// A wrong guess also slows the jobs that are yet to come, so its loss counts this many times.
const CAUTION: f64 = 3.0;
/// ApplicationMasters never borrow beyond this part of a limit. With nothing else to go by, a job's
/// first request is also expected to take this part.
const HALF: f64 = 0.5;

pub(super) fn pays(request: Request) -> bool {
    let Request { view, app, partition, .. } = request;
    let within_half = |account: AccountId, limit: Resources| {
        let masters = view.account(account).usage(partition).masters;
        (masters + request.size()).fits_in(limit.scaled(HALF))
    };
    let limit = limits::user_cap(view, app, partition);
    let is_crowded = !within_half(app.user_account, limit)
        || view
            .queues_above(app)
            .any(|queue| !within_half(queue.into(), limits::ceiling(view, queue, partition)));
    if is_crowded {
        return false;
    }
    let running = view.ledger.active_in(app.queue).filter(|it| it.master.is_some());
    let running = Vec::from_iter(running);
    let sizes = running.iter().filter_map(|it| it.size).chain(view.ledger.recent_sizes());
    let mut sizes = Vec::from_iter(sizes);
    let is_new_user = sizes.iter().all(|it| it.user != app.user);
    if !is_new_user {
        sizes.retain(|it| it.user == app.user);
    }

    let share = |size: Resources| size.dominant_share(view.cluster().capacity());
    let starting = running.iter().filter(|it| view.is_starting(it)).count();
    let widths: f64 = sizes.iter().map(|it| it.width.min(share(limit))).sum();
    let width = (widths + HALF * share(limit)) / (sizes.len() + 1) as f64;
    let about_to_be_asked = starting as f64 * width;
    let chance = chance_to_go_first(request, &running, &sizes);
    if view.round == Round::Spare {
        // Room is not idle if a job has turned it down for the moment, or needs more in one piece.
        // A job that lacks only cores can spare it to one that will probably soon be gone.
        let wants_it = |until: Until| match until {
            Until::JobsAhead => chance < HALF,
            _ => until.turns_room_down() || until == Until::Room,
        };
        let delayed = running.iter().filter(|it| it.until().is_some_and(wants_it));
        let asks = delayed.flat_map(|it| it.wanted());
        let asked: f64 =
            asks.map(|(_, it)| f64::from(it.demand.count) * share(it.demand.size)).sum();
        let free = user_limit::free_room(view, app, partition) - request.size();
        return asked + about_to_be_asked <= share(Resources::new(free.memory_mb(), 0));
    }
    if about_to_be_asked > share(limit) || view.queue(app).policy == Some(Policy::FirstCome) {
        return false;
    }
    let extra = running.iter().filter(|it| it.user == app.user && !it.admission.is_admitted);
    let waiting = extra.filter(|it| it.asking && it.running_tasks() == 0);
    let waiting = waiting.filter_map(|it| it.admission.master);
    if waiting.map(|(_, size)| share(size)).sum::<f64>() >= MOST_WASTED * share(limit) {
        return false;
    }
    // Users share equally, so one of whose jobs nothing is known does not wait behind another's.
    if is_new_user && view.account(app.user_account).running == 0 {
        return true;
    }
    // Both the gain and the loss grow with the time that it would otherwise wait to start. If it is
    // small it saves that time. If not, it slows every other job by its share for as long.
    let others = view.account(app.queue).apps - 1;
    chance > 0.0
        && chance >= CAUTION * (1.0 - chance) * others as f64 * share(request.size()) / share(limit)
}

/// How likely it is that the job would get its tasks before the largest job that now waits: its own
/// user's, if any does, since users share equally.
fn chance_to_go_first(request: Request, running: &[&App], sizes: &[JobSize]) -> f64 {
    let Request { view, app, .. } = request;
    let waiting = running.iter().filter(|it| it.asking && !it.wants(Role::Master));
    let waiting = waiting.filter(|it| it.wants(Role::Map) || !it.has_unfinished_maps());
    let own = waiting.clone().filter(|it| it.user_account == app.user_account).map(|it| it.cost);
    let of_others = || waiting.map(|it| it.left_ms / it.hints.weight).reduce(f64::max);
    let Some(most_ms) = own.reduce(f64::max).or_else(of_others).filter(|&it| it > 0.0) else {
        return 0.0;
    };
    let is_small = |work_ms: f64| ROUGH * work_ms / app.hints.weight < most_ms;
    if !view.estimator.last_run(app.id).is_empty() {
        return f64::from(is_small(app.left_ms));
    }
    let small = sizes.iter().filter(|size| is_small(size.work_ms)).count();
    // Laplace's rule, so that a few jobs prove little.
    (small + 1) as f64 / (sizes.len() + 2) as f64
}
