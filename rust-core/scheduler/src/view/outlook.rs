//! What a job has left to do, from the tasks that are known of.

use frugal_model::{PartitionId, Resources, Role};

use super::timeline::Forecast;
use super::{Request, SAMPLED, View};
use crate::estimator::Tally;
use crate::ledger::{App, Container, Demand, Node};

/// Tasks that can all run at once.
#[derive(Clone, Copy, Default)]
struct Phase {
    work_ms: f64,
    /// The time of the longest.
    tail_ms: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Left {
    /// The work of its tasks without a container.
    pub waiting_ms: f64,
    /// The time that its slowest running task has left.
    pub running_ms: f64,
    /// Reducers come second.
    phases: [Phase; 2],
}

impl Left {
    /// Nothing for executors, whose work YARN cannot see.
    pub fn of(view: View, app: &App) -> Option<Self> {
        if !app.workload.shows_its_tasks() {
            return None;
        }
        let fastest = view.cluster().open(PartitionId::DEFAULT).next();
        let fastest = fastest.map_or(1.0, |node| node.rating.cpu.one_task);
        let mut left = Self { waiting_ms: 0.0, running_ms: 0.0, phases: Default::default() };
        for tasks in waiting(view, app).filter(|tasks| tasks.role != Role::Master) {
            left.waiting_ms += tasks.total_work_ms;
            let each_ms = tasks.total_work_ms / f64::from(tasks.tasks) / fastest;
            left.add(tasks.role, tasks.total_work_ms, each_ms);
        }
        let stands_for = (app.containers.len() as f64 / SAMPLED as f64).max(1.0);
        for (node, container, role) in running(view, app) {
            let time_ms = view.estimator.time_left_ms(view.now, node, container);
            left.running_ms = left.running_ms.max(time_ms);
            let work_ms = time_ms * node.rating.cpu.rate(node.load.tasks.max(1).into());
            left.add(role, stands_for * work_ms, time_ms);
        }
        Some(left)
    }

    /// The same, but nothing until one of its tasks has been timed.
    pub fn measured(view: View, app: &App) -> Option<Self> {
        view.estimator.has_measured(app.id).then(|| Self::of(view, app)).flatten()
    }

    fn add(&mut self, role: Role, work_ms: f64, time_ms: f64) {
        let phase = &mut self.phases[usize::from(role == Role::Reducer)];
        phase.work_ms += work_ms;
        phase.tail_ms = phase.tail_ms.max(time_ms);
    }

    /// The work of all its tasks.
    pub fn all_ms(self) -> f64 {
        self.phases.iter().map(|phase| phase.work_ms).sum()
    }

    /// The least time that it needs, with every node to itself.
    pub fn alone_ms(self, view: View) -> f64 {
        let supply = view.ledger.supply().max(f64::MIN_POSITIVE);
        self.phases.iter().map(|phase| phase.tail_ms.max(phase.work_ms / supply)).sum()
    }
}

/// Some of its running tasks: all, unless it has many.
pub(crate) fn running<'a>(
    view: View<'a>,
    app: &'a App,
) -> impl Iterator<Item = (&'a Node, &'a Container, Role)> {
    view.running_sample(app).filter_map(|(node, container)| {
        let role = container.tenant?.role;
        role.is_one_task().then_some((node, container, role))
    })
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
