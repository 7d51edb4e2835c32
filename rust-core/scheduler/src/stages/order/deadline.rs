//! Deadlines: the order of a user's jobs that have one, and what each is given (elastic allocation).
//!
//! All of it acts within the user's pool, so a deadline takes nothing from another user.

use frugal_config::Method;

use crate::ledger::{App, Deadline};
use crate::view::View;
use crate::view::outlook::Left;
use crate::view::scale::{QUIET, ROUGH};

/// Puts a job before any that is not at risk.
const URGENCY: f64 = 1e-9;

/// A job is at risk once a wrong estimate, and the wait for running tasks to make room, could make it
/// late.
pub(crate) fn assess(view: View, app: &App) -> Deadline {
    // Between its last task and its removal a job may have ended in time.
    let is_active = !app.has_begun || app.running_tasks() > 0 || app.wants_anything();
    let Some(due) = app.due().filter(|_| is_active && view.ledger.supply() > 0.0) else {
        return app.deadline;
    };
    let time_ms = (due - view.now).as_f64();
    let alone_ms = Left::of(view, app).map_or(0.0, |left| left.alone_ms(view));
    let lead_ms = view.heartbeats_ms(QUIET);
    if time_ms == 0.0 || (alone_ms > time_ms && view.estimator.has_measured(app.id)) {
        Deadline::Missed
    } else if ROUGH * alone_ms + lead_ms > time_ms {
        Deadline::AtRisk
    } else {
        Deadline::Safe
    }
}

/// Its place in its pool, given the one that it has `by_work`.
///
/// The time to its deadline counts as that much work for one small container. So jobs with
/// deadlines go in their order, and one with time to spare lets small jobs pass. Jobs at risk may
/// not all be saved, and the most are if the smallest goes first.
pub(crate) fn cost(view: View, app: &App, deadline: Deadline, by_work: f64) -> f64 {
    let Some(due) = app.due().filter(|_| view.config.uses(Method::Deadlines)) else {
        return by_work;
    };
    let small = view.config.charge(view.config.minimum_allocation);
    match deadline {
        Deadline::AtRisk if view.config.uses(Method::Elastic) => URGENCY * by_work,
        Deadline::Missed if view.config.uses(Method::Elastic) => by_work,
        _ => (due - view.now).as_f64() * view.cluster().share_of_one(small),
    }
}
