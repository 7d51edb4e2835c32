//! A job that comes first in its pool has no request for a moment, before its maps and before its
//! reducers. A long task that took the last room just then would keep it waiting.

use frugal_config::Method;

use crate::hold::{Hold, Until};
use crate::ledger::App;
use crate::view::scale::FEW;
use crate::view::timeline::Forecast;
use crate::view::{Request, SAMPLED};
use crate::wait::Wait;

const HEARTBEATS_TO_ASK: u64 = 3;
/// Only a task of this much work is worth holding back for that long.
const LONG_HEARTBEATS: u64 = 15;

/// Holds back a long task where room is scarce, if by its last run such a job is about to ask.
pub(crate) fn check(request: Request) -> Result<(), Hold> {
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
    let mut others = view.ledger.recurring().take(SAMPLED).filter(is_about_to_ask);
    let gives_way = app.pooled
        && request.role().is_one_task()
        && others.any(|other| other.priority >= app.priority && other.cost < app.cost)
        && view.config.uses(Method::JobAhead)
        && !view.is_owed(app)
        && view.cluster().with_room(request.partition, request.size()).nth(FEW).is_none()
        && Forecast::work_ms(request) >= view.heartbeats_ms(LONG_HEARTBEATS);
    if gives_way { Err(Until::JobsAhead.because(Wait::JobAhead)) } else { Ok(()) }
}
