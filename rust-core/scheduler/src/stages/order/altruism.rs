//! Altruism: a job passes on a turn that would not make it finish sooner.
//!
//! The job with the least work left gets that turn, whoever's it is. The giver stays first in line,
//! so it has room again as soon as it needs it. Only the giver's own tasks decide whether it gives.

use frugal_config::Method;
use frugal_model::Role;

use super::line::Line;
use crate::ledger::App;
use crate::view::timeline::{EARLY_PART, Forecast};
use crate::view::{Request, SAMPLED, View};

/// The application to serve in place of `app`, whose turn it is.
pub(crate) fn beneficiary<'a>(view: View<'a>, line: &Line, app: &App) -> Option<&'a App> {
    let applies = view.config.uses(Method::Altruism) && view.queue(app).policy.is_none();
    if !applies || !can_wait(view, app) {
        return None;
    }
    let others = line.heads_beside(view.ledger, app).take(SAMPLED);
    let others = others.map(|id| &view.ledger.apps()[&id]);
    others
        .filter(|other| other.priority >= app.priority)
        .filter(|other| other.left_ms.is_finite())
        .min_by(|a, b| a.left_ms.total_cmp(&b.left_ms))
}

fn can_wait(view: View, app: &App) -> bool {
    let mut asks = app.wanted();
    let (Some((key, ask)), None) = (asks.next(), asks.next()) else {
        return false;
    };
    let is_last_wave = ask.demand.count as usize <= app.running_tasks().min(SAMPLED);
    let has_many_waves = ask.demand.role != Role::Reducer && !is_last_wave;
    if has_many_waves || !app.seen.a_task_succeeded || !ask.demand.role.is_one_task() {
        return false;
    }
    let request = Request::new(view, app, key, ask.demand.partition);
    if request.is_early_reducer() {
        let forecast = Forecast::new(request);
        return forecast.maps_left_ms > Some(EARLY_PART * forecast.work_ms);
    }
    // A task that is stuck is expected to run on and on, and must not keep the others waiting.
    !view.is_quiet(app) && spare_turns(request) >= f64::from(ask.demand.count)
}

/// How many more tasks the room that it holds could finish before its slowest running task ends.
fn spare_turns(request: Request) -> f64 {
    let view = request.view;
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
    turns.sum()
}
