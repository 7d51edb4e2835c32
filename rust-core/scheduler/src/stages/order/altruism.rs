//! Altruism: a job passes on a turn that would not make it finish sooner.
//!
//! The job with the least work left gets that turn, whoever's it is. The giver stays first in line,
//! so it has room again as soon as it needs it. Only the giver's own tasks decide whether it gives.

use frugal_config::Method;
use frugal_model::{AppId, AskKey, Role};

use crate::ledger::App;
use crate::view::timeline::{EARLY_PART, Forecast};
use crate::view::{Request, SAMPLED, View};

/// Which of the `others`, each first in line for its user, to serve in place of `app`.
pub(crate) fn beneficiary<'a>(
    view: View<'a>,
    app: &App,
    others: impl Iterator<Item = AppId>,
) -> Option<&'a App> {
    let applies = view.config.uses(Method::Altruism) && view.queue(app).policy.is_none();
    if !applies || !can_wait(view, app) {
        return None;
    }
    others
        .take(SAMPLED)
        .map(|id| &view.ledger.apps()[&id])
        .filter(|other| other.priority >= app.priority)
        .filter(|other| other.left_ms.is_finite())
        .min_by(|a, b| a.left_ms.total_cmp(&b.left_ms))
}

fn can_wait(view: View, app: &App) -> bool {
    let mut asks = app.wanted();
    let (Some((key, ask)), None) = (asks.next(), asks.next()) else {
        return false;
    };
    let request = || Request::new(view, app, key, ask.demand.partition);
    if ask.demand.role == Role::Reducer && app.seen.a_task_succeeded && request().is_early_reducer()
    {
        let forecast = Forecast::new(request());
        return forecast.maps_left_ms > Some(EARLY_PART * forecast.work_ms);
    }
    // A task that is stuck is expected to run on and on, and must not keep the others waiting.
    !view.is_quiet(app)
        && app.spare_turns.is_some_and(|(of, turns)| of == key && turns >= ask.demand.count)
}

/// For a job that is near the end of a request: how many more of those tasks the room that it holds
/// could finish before its slowest running one ends. It is worked out once a heartbeat interval.
pub(crate) fn spare_turns(view: View, app: &App) -> Option<(AskKey, u32)> {
    let (key, ask) = app.wanted().next().filter(|_| app.seen.a_task_succeeded)?;
    if ask.demand.count as usize > SAMPLED || !ask.demand.role.is_one_task() {
        return None;
    }
    let request = Request::new(view, app, key, ask.demand.partition);
    let running = request.running_sample();
    let alike = running.filter(|(_, it)| it.tenant.is_some_and(|it| request.is_like(&it)));
    let mut ends = Vec::with_capacity(SAMPLED);
    ends.extend(alike.map(|(node, it)| (node, view.estimator.time_left_ms(view.now, node, it))));
    let last_ms = ends.iter().map(|&(_, left_ms)| left_ms).fold(0.0, f64::max);
    let work_ms = Forecast::work_ms(request);
    let turns = ends.iter().map(|&(node, left_ms)| {
        let turn_ms = work_ms / node.present_rate(request.limit) + view.config.heartbeat.as_f64();
        ((last_ms - left_ms) / turn_ms).floor()
    });
    Some((key, turns.sum::<f64>() as u32))
}
