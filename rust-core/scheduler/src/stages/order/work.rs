//! The order within a user's pool (MSJO): least work left for its weight first.
//!
//! That order alone would starve a large job, so its cost falls ever faster while it is passed.

use frugal_model::AppId;

use crate::ledger::App;
use crate::view::scale::PATIENCE;
use crate::view::{View, outlook};

/// A job that has tasks running keeps its lead over one that is not this many times smaller, since
/// two like jobs end soonest one after the other.
const LEAD: f64 = 1.5;
/// This part of what a job has had counts as still to come, so that one which never ends cannot
/// stay in front.
const SPENT_PART: f64 = 0.05;

/// `(left + SPENT_PART × spent) / (weight × lead × 2^(delay²))`. Lower is served first.
pub(crate) fn cost(view: View, app: &App, left_ms: f64) -> f64 {
    let passed_ms = app.admission.passed_ms;
    let unpassed_ms = (view.now - app.submitted).as_f64() - passed_ms + left_ms;
    let least_ms = view.heartbeats_ms(PATIENCE);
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

/// The work of its tasks that have no container yet, in milliseconds of the whole cluster.
pub(crate) fn left_ms(view: View, app: &App) -> f64 {
    if !app.workload.shows_its_tasks() {
        return f64::INFINITY;
    }
    outlook::waiting(view, app)
        .fold(0.0, |sum, tasks| sum + tasks.total_work_ms * view.cluster().share_of_one(tasks.size))
}
