//! The order within a user's pool (MSJO): least work left for its weight first.
//!
//! That order alone would starve a large job, so its cost falls ever faster while it is passed.

use super::forecast::Forecast;
use super::{Request, View};
use crate::estimator::Tally;
use crate::ledger::{App, Demand};
use crate::wait::Wait;
use crate::workload::{Role, Workload};
use crate::{AppId, Resources};

/// A job's delay is measured against its own time, or against this many heartbeats if that is more.
const LEAST_TIME_HEARTBEATS: u64 = 120;
/// A job that has tasks running keeps its lead over one that is not this many times smaller, since
/// two like jobs end soonest one after the other.
const LEAD: f64 = 1.5;
/// This part of what a job has had counts as still to come, so that one which never ends cannot
/// stay in front.
const SPENT_PART: f64 = 0.05;

const HEARTBEATS_TO_ASK: u64 = 3;
/// Only a task of this much work is worth holding back for that long.
const LONG_HEARTBEATS: u64 = 15;
/// Room is scarce when no more nodes than this have any.
const SCARCE_NODES: usize = 4;
const JOBS_COMPARED: usize = 32;

/// Lower is served first.
pub(crate) fn cost(view: View, app: &App, left_ms: f64) -> f64 {
    let passed_ms = app.admission.passed_ms;
    let unpassed_ms = (view.now - app.submitted).as_f64() - passed_ms + left_ms;
    let least_ms = (view.config.heartbeat * LEAST_TIME_HEARTBEATS).as_f64();
    // The cost has halved once younger jobs have doubled its time, and four times at triple.
    let delay = passed_ms / unpassed_ms.max(least_ms);
    let lead = if app.running_tasks() > 0 { LEAD } else { 1.0 };
    (left_ms + SPENT_PART * app.spent_ms) / (app.hints.weight * lead * (delay * delay).exp2())
}

/// The jobs that wait, each with the part of its pool's room that younger jobs now hold.
pub(crate) fn passed(view: View) -> Vec<(AppId, f64)> {
    let mut apps = Vec::from_iter(view.ledger.active().filter(|app| app.pooled));
    apps.sort_by_key(|app| (app.user_account, app.arrival));
    let held_mb = |app: &App| view.account(app.account).total(|usage| usage.all).memory_mb();
    let mut passed = Vec::new();
    for pool in apps.chunk_by(|a, b| a.user_account == b.user_account) {
        let all_mb: i64 = pool.iter().map(|app| held_mb(app)).sum();
        let mut younger_mb = all_mb;
        for app in pool {
            younger_mb -= held_mb(app);
            if app.wants_anything() && younger_mb > 0 {
                passed.push((app.id, younger_mb as f64 / all_mb as f64));
            }
        }
    }
    passed
}

/// Holds back a long task for a moment, where room is scarce and a job that comes first is about to
/// ask for it: by its last run, for its first tasks or for its reducers.
pub(super) fn check_successor(request: Request) -> Result<(), Wait> {
    let Request { view, app, .. } = request;
    let is_about_to_ask = |other: &&App| {
        other.pooled
            && other.user_account == app.user_account
            && other.master.is_some()
            && other.running_tasks() == 0
            && !other.wants_anything()
            && other.left_ms > 0.0
            && !view.has_been(HEARTBEATS_TO_ASK, other.seen.active_at)
    };
    let mut others = view.ledger.recurring().take(JOBS_COMPARED).filter(is_about_to_ask);
    let gives_way = app.pooled
        && request.role().is_one_task()
        && others.any(|other| other.priority >= app.priority && other.cost < app.cost)
        && view.cluster().with_room(request.partition, request.size()).nth(SCARCE_NODES).is_none()
        && Forecast::work_ms(request) >= (view.config.heartbeat * LONG_HEARTBEATS).as_f64();
    if gives_way { Err(Wait::JobAhead) } else { Ok(()) }
}

/// The work of its tasks that have no container yet, in milliseconds of the whole cluster.
pub(crate) fn left_ms(view: View, app: &App) -> f64 {
    if app.workload == Workload::Executors {
        return f64::INFINITY;
    }
    waiting(view, app)
        .fold(0.0, |sum, tasks| sum + tasks.total_work_ms * view.cluster().share_of_one(tasks.size))
}

/// Each kind of its tasks that have no container yet. Those that it has not
/// asked for count only if its last run had them.
pub(crate) fn waiting<'a>(view: View<'a>, app: &'a App) -> impl Iterator<Item = Tally> {
    let asked = app.wanted().map(move |(key, ask)| {
        // With a guess of its own, a new job would seem smaller than its like that run already.
        let work_ms = match view.estimator.has_measured(app.id) {
            true => Forecast::work_ms(Request::new(view, app, key, ask.demand.partition)),
            false => view.estimator.usual_work_ms(),
        };
        let Demand { count: tasks, size, role, .. } = ask.demand;
        Tally {
            role,
            priority: key.priority,
            size,
            tasks,
            total_work_ms: f64::from(tasks) * work_ms,
        }
    });
    let to_come = view.estimator.last_run(app.id).iter().filter(|tally| match tally.role {
        Role::Reducer => !app.seen.has_reducers,
        _ => app.seen.largest_task == Resources::ZERO,
    });
    asked.chain(to_come.copied())
}
