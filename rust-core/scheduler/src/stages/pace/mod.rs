//! Pace: how fast must a node run for this job?
//!
//! Two things can be traded for energy. The job as a whole may take longer, within its deadline or
//! slack; the node's whole power is then charged for the longer time, so on a server racing wins.
//! And a node that would finish early may take until the others do; it is on anyway, so only its
//! power above idle counts.

mod skew;

use frugal_config::Method;
use frugal_model::Role;
use rustc_hash::FxHashMap;

use crate::energy::{Job, Profile, Reference, Step};
use crate::hold::Until;
use crate::ledger::{App, CLEARLY_FASTER, Node};
use crate::view::outlook::Left;
use crate::view::scale::ROUGH;
use crate::view::{SAMPLED, View, outlook};

/// A run may be this much longer than the job's last.
const LIKE_LAST_RUN: f64 = 1.05;
/// It takes a node about this long to follow a change.
const REACTION_HEARTBEATS: u64 = 3;
/// A slower step must leave at most this part of a faster one's energy. A profile leaves out the
/// daemons and the nodes that wait, and time in hand spares a job a costly sprint at its end.
const WORTHWHILE: f64 = 0.98;

/// What a job needs of one node.
pub(crate) struct Pace {
    pub step: Step,
    /// The factor by which the whole job takes longer.
    pub slowdown: f64,
    /// Whether the node is slower still, because it is early.
    pub is_early: bool,
}

/// Whether a job that has no time to give is waiting for the room that slower jobs would hold.
pub(crate) fn is_hurried(view: View) -> bool {
    let is_in_haste = |app: &App| {
        app.until().is_some_and(Until::is_for_room)
            && (app.due().is_some() || slack(view, app) == Some(0.0))
    };
    view.ledger.apps().len() > 1
        && view.ledger.anyone_waits()
        && view.ledger.active().any(is_in_haste)
}

pub(crate) fn choose(view: View, app: &App, job: &Job, node: &Node, profile: &Profile) -> Pace {
    let top = profile.top();
    let (reference, share) = match job.reference.filter(|_| view.config.uses(Method::Matching)) {
        Some(reference) => (reference, job.demand.cpu_share()),
        None => (Reference::Cpu, 1.0),
    };
    // Whatever it is like, the part of its time in which it was short of CPU stretches in full.
    let slowdown = |step: &Step| step.time(reference).max(1.0 + share * (step.cpu - 1.0));
    let above_idle = |step: &Step| slowdown(step) * share * (step.watts - profile.idle_watts);
    let whole = |step: &Step| above_idle(step) + slowdown(step) * profile.idle_watts;
    let best = |from: Step, most: f64, energy: &dyn Fn(&Step) -> f64| {
        let allowed = profile.steps.iter().filter(|it| it.mhz < from.mhz && slowdown(it) <= most);
        let steps = allowed.chain([&from]);
        let least = steps.clone().map(energy).fold(f64::INFINITY, f64::min);
        steps.rev().find(|it| WORTHWHILE * energy(it) <= least).copied().unwrap_or(from)
    };

    let allowed = allowance(view, app, job);
    let own = best(top, allowed, &whole);
    let lead = match app.workload.shows_its_tasks() {
        _ if has_nothing_on(view, app, node) => f64::INFINITY,
        _ if app.master.is_some_and(|it| node.containers.contains(&it.container)) => 1.0,
        false => skew::lead(view, job, node, allowed > 1.0),
        true => lead(view, app, node),
    };
    // An early node must still be clearly done before the last one.
    let step = best(own, slowdown(&own) * lead / CLEARLY_FASTER, &above_idle);
    Pace { step, slowdown: slowdown(&own), is_early: step != own && lead.is_finite() }
}

/// Nothing for a job that only has a deadline.
fn slack(view: View, app: &App) -> Option<f64> {
    app.slack().or(app.due().is_none().then_some(view.config.default_slack))
}

/// The factor by which the rest of the job may take longer than at full speed.
fn allowance(view: View, app: &App, job: &Job) -> f64 {
    let by_slack = slack(view, app).map_or(f64::INFINITY, |slack| 1.0 + slack);
    let Some(due) = app.due() else {
        return by_slack;
    };
    let time_ms = (due - view.now - view.config.heartbeat * REACTION_HEARTBEATS).as_f64();
    needed_ms(view, app, job).map_or(1.0, |ms| by_slack.min(time_ms / ms.max(1.0)))
}

/// A cautious estimate of the time that it has left at full speed.
fn needed_ms(view: View, app: &App, job: &Job) -> Option<f64> {
    let by_tasks = Left::measured(view, app).map(|left| left.alone_ms(view));
    let by_last_run = view.estimator.span_ms(app.id).zip(app.started).map(|(span_ms, started)| {
        LIKE_LAST_RUN * span_ms - ((view.now - started).as_f64() - job.delay.lost_ms(view.now))
    });
    match by_last_run.filter(|&ms| ms > 0.0) {
        Some(ms) => Some(ms.max(by_tasks.unwrap_or(0.0))),
        // With no task in sight, its next may be of any length.
        None => by_tasks.filter(|&ms| ms > 0.0).map(|ms| ROUGH * ms),
    }
}

/// Whether it neither runs on the node nor can be fetching from it.
fn has_nothing_on(view: View, app: &App, node: &Node) -> bool {
    let mut tenants = view.ledger.containers_on(node).filter_map(|it| it.tenant);
    let fetches = !app.workload.shows_its_tasks()
        || (app.seen.has_reducers && app.maps.done_on.contains_key(&node.id));
    !fetches && !tenants.any(|tenant| tenant.app == app.id)
}

/// How many times as long as on this node the job's last wave of tasks should take on its slowest.
fn lead(view: View, app: &App, node: &Node) -> f64 {
    let is_last_wave = !app.wants_anything() && app.containers.len() <= SAMPLED;
    if !is_last_wave || !app.seen.a_task_succeeded {
        return 1.0;
    }
    let mut ends = FxHashMap::<_, f64>::default();
    for (at, container, role) in outlook::running(view, app) {
        // Its reducers must have started and fetched by the end of the maps, and are not yet timed.
        if role == Role::Reducer && at.id == node.id {
            return 1.0;
        }
        if role != Role::Reducer {
            let end_ms = ends.entry(at.id).or_default();
            *end_ms = end_ms.max(view.estimator.time_left_ms(view.now, at, container));
        }
    }
    let reaction_ms = view.heartbeats_ms(REACTION_HEARTBEATS);
    let last_ms = ends.values().copied().fold(0.0, f64::max);
    ends.get(&node.id).map_or(1.0, |own_ms| last_ms / (own_ms + reaction_ms))
}
