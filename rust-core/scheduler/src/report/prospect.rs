//! When an application should get its next container, and when it should end. These figures are
//! for people.

use frugal_model::{Millis, PartitionId};
use serde::{Deserialize, Serialize};

use super::{JobStatus, explain};
use crate::hold::Waiting;
use crate::ledger::{App, Container};
use crate::view::outlook::Left;
use crate::view::timeline::Forecast;
use crate::view::{Request, View, limits, loans};
use crate::wait::Wait;

/// So many of the running applications are tried for the one that ends first.
const JOBS_COMPARED: usize = 64;

/// What `frugal why` says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prospect {
    /// Where it stands.
    pub job: JobStatus,
    /// What would end its wait, unless the reason says that itself.
    pub remedy: Option<String>,
    /// The time until its next container, if it waits and that can be told.
    pub starts_in_ms: Option<Millis>,
    /// The time until the tasks that are known of have ended, if their work is known.
    pub ends_in_ms: Option<Millis>,
    /// The time until its deadline, if it has one; 0 once that has passed.
    pub due_in_ms: Option<Millis>,
}

fn containers<'a>(view: View<'a>, app: &'a App) -> impl Iterator<Item = &'a Container> {
    app.containers.iter().map(move |id| &view.ledger.containers()[id])
}

struct Outlook<'a> {
    view: View<'a>,
    /// Those with measured tasks, the least work first.
    jobs: Vec<Left<'a>>,
}

impl Prospect {
    pub(crate) fn of(view: View, app: &App) -> Self {
        let apps = view.ledger.apps().values();
        let mut jobs = Vec::from_iter(apps.filter_map(|app| Left::measured(view, app)));
        jobs.sort_by(|a, b| a.all_ms().total_cmp(&b.all_ms()));
        let outlook = Outlook { view, jobs };
        let waiting = app.stall.map(|it| it.main).filter(|it| app.asks.contains_key(&it.key));
        let start_ms = waiting.and_then(|waiting| outlook.start_ms(app, waiting));
        let end_ms = Left::measured(view, app).and_then(|left| {
            let Some(waiting) = waiting.filter(|it| it.hold.reason != Wait::NeedlessCopy) else {
                return outlook.end_ms(left);
            };
            let request = Request::new(view, app, waiting.key, waiting.partition);
            let nodes = view.cluster().open(waiting.partition);
            let best = nodes.map(|node| request.speed_of(node).one_task).reduce(f64::max)?;
            let last_ms = start_ms? + Forecast::work_ms(request) / best;
            Some(outlook.end_ms(left)?.max(last_ms))
        });
        let time = |ms: Option<f64>| ms.filter(|ms| ms.is_finite()).map(|ms| Millis(ms as u64));
        Self {
            job: JobStatus::of(view, app),
            remedy: app.wait().and_then(explain::remedy).map(str::to_owned),
            starts_in_ms: time(start_ms),
            ends_in_ms: time(end_ms),
            due_in_ms: app.due().map(|due| due - view.now),
        }
    }
}

impl Outlook<'_> {
    /// The work that the nodes do in a millisecond, when they run only this application's tasks.
    fn rate(&self, app: &App) -> Option<f64> {
        let view = self.view;
        let size = app.seen.largest_task.max(view.config.charge(view.config.minimum_allocation));
        let partition = app.stall.map_or(PartitionId::DEFAULT, |stall| stall.main.partition);
        let rates = view.cluster().open(partition).map(|node| {
            let tasks = (node.capacity - node.usage.lasting).holds(size) as f64;
            tasks * node.rating.cpu.rate(tasks.max(1.0))
        });
        let whole = view.cluster()[partition].capacity;
        let ceiling = view.config.charge(limits::ceiling(view, app.queue, partition));
        Some(rates.sum::<f64>() * ceiling.dominant_share(whole)).filter(|&rate| rate > 0.0)
    }

    /// The jobs of its user that come before it take the nodes first. Any other job shares them
    /// equally with it, for as long as both have work.
    fn end_ms(&self, own: Left) -> Option<f64> {
        let others = self.jobs.iter().filter(|other| other.app.id != own.app.id);
        let shared = others.map(|other| match is_ahead(other.app, own.app) {
            Some(true) => other.all_ms(),
            Some(false) => 0.0,
            None => other.all_ms().min(own.all_ms()),
        });
        let is_placed = own.waiting_ms == 0.0;
        let work_ms = if is_placed { 0.0 } else { own.all_ms() + shared.sum::<f64>() };
        Some(own.running_ms.max(work_ms / self.rate(own.app)?))
    }

    fn start_ms(&self, app: &App, waiting: Waiting) -> Option<f64> {
        let view = self.view;
        let request = Request::new(view, app, waiting.key, waiting.partition);
        let forecast = Forecast::new(request);
        let ready_ms = |node| loans::ready_ms(forecast, node, request.size());
        match waiting.hold.reason {
            Wait::Reserved(_) if app.hints.gang.is_some() => {
                let held = request.reserved_nodes().filter_map(|it| Some((it, it.reservation?)));
                held.map(|(node, it)| loans::ready_ms(forecast, node, it.size)).reduce(f64::max)
            }
            Wait::Reserved(_) => request.reserved_nodes().map(ready_ms).reduce(f64::min),
            Wait::FasterNode(node) => view.cluster().get(node).map(ready_ms),
            Wait::NoRoom | Wait::BusyCores | Wait::JobAhead | Wait::Strained => {
                let nodes = view.cluster().open(waiting.partition);
                let usable = nodes.filter(|node| request.locality_at(node).is_some());
                let ahead = self.jobs.iter().filter(|it| is_ahead(it.app, app) == Some(true));
                let backlog_ms = ahead.map(|it| it.waiting_ms).sum::<f64>() / self.rate(app)?;
                Some(usable.map(ready_ms).reduce(f64::min)? + backlog_ms)
            }
            Wait::UserLimit => self.next_end_ms(|it| it.user_account == app.user_account),
            Wait::QueueCeiling(full) => {
                self.next_end_ms(|other| view.queues_above(other).any(|queue| queue == full))
            }
            Wait::MapsFirst => {
                let own = Left::measured(view, app)?;
                let reducers_ms = f64::from(request.ask.demand.count) * Forecast::work_ms(request);
                Some((own.waiting_ms - reducers_ms).max(0.0) / self.rate(app)?)
            }
            Wait::QueueRunsEnough(_)
            | Wait::UserRunsEnough
            | Wait::MasterShare
            | Wait::TooManyMasters
            | Wait::LastRoom
            | Wait::MastersInTheWay => {
                let running = self.jobs.iter().filter(|it| it.app.master.is_some());
                let others = running.filter(|it| it.app.id != app.id).take(JOBS_COMPARED);
                others.filter_map(|&it| self.end_ms(it)).reduce(f64::min)
            }
            _ => None,
        }
    }

    /// The time until the first task of these applications ends.
    fn next_end_ms(&self, counts: impl Fn(&App) -> bool) -> Option<f64> {
        let view = self.view;
        let jobs = self.jobs.iter().filter(|it| counts(it.app));
        let tasks = jobs.flat_map(|it| containers(view, it.app)).filter(|it| it.is_busy());
        let left =
            |it: &Container| view.estimator.time_left_ms(view.now, &view.cluster()[it.node], it);
        tasks.map(left).reduce(f64::min)
    }
}

/// Nothing unless both are in one pool.
fn is_ahead(one: &App, other: &App) -> Option<bool> {
    let share_a_pool = one.pooled && other.pooled && one.user_account == other.user_account;
    share_a_pool.then_some(one.cost < other.cost)
}
