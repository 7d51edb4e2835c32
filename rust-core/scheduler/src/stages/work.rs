//! The order within a user's pool (MSJO): least work left for its weight first.
//!
//! That order alone would starve a large job, so a job's work counts for less as it grows older.

use super::forecast::Forecast;
use super::{Request, View};
use crate::Resources;
use crate::estimator::Tally;
use crate::ledger::{App, Demand};
use crate::wait::Wait;
use crate::workload::{Role, Workload};

/// A job's work counts half at this age, a third at twice this age, and so on.
const AGEING_HEARTBEATS: u64 = 600;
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
    let age =
        (view.now - app.submitted).as_f64() / (view.config.heartbeat * AGEING_HEARTBEATS).as_f64();
    (left_ms + SPENT_PART * app.spent_ms) / (app.hints.weight * (1.0 + age))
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
        let work_ms = Forecast::work_ms(Request::new(view, app, key, ask.demand.partition));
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
