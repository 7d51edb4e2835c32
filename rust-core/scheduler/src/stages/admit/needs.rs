//! What a running application is expected to need, from the little that it has shown.

use crate::Resources;
use crate::ledger::{App, Node};
use crate::stages::{View, limits};
use crate::workload::Workload;

/// A master that has asked for nothing is taken to be starting for this many heartbeats,
const LAUNCH_HEARTBEATS: u64 = 60;
/// or for this many after its own first one.
const FIRST_ASK_HEARTBEATS: u64 = 5;
/// A task is rarely more than this many times the size of its master.
const LIKELY_TASK_IN_MASTERS: f64 = 4.0;

/// Whether its master runs, and has not yet had the time to say what it needs.
pub(super) fn is_starting(view: View, app: &App) -> bool {
    let has_had_time = app.master.is_none_or(|master| match master.first_heartbeat {
        Some(first) => view.has_been(FIRST_ASK_HEARTBEATS, first),
        None => view.has_been(LAUNCH_HEARTBEATS, master.granted),
    });
    !has_had_time && app.seen.largest_task == Resources::ZERO
}

/// Whether it might be collecting containers that can do nothing until it has them all. A
/// gang holds none meanwhile.
pub(super) fn may_be_gathering(view: View, app: &App) -> bool {
    let holds_on = app.workload != Workload::MapReduce && !app.seen.a_task_succeeded;
    holds_on && app.hints.gang.is_none() && (app.asking || is_starting(view, app))
}

/// The largest task that is likely of a job that has shown only the size of its master.
pub(super) fn likely_task(view: View, master: Resources) -> Resources {
    let likely = master.scaled(LIKELY_TASK_IN_MASTERS).max(view.ledger.largest_task());
    likely.min(view.config.largest_charge())
}

/// The task that `app` is expected to need room for.
pub(crate) fn expected_task(view: View, app: &App) -> Resources {
    // Nothing is kept for what a quiet job merely might ask. It may be waiting for the very
    // application that is held back.
    let quiet = view.is_quiet(app);
    let known = app.seen.largest_task;
    if is_starting(view, app) {
        likely_task(view, view.account(app.account).total(|usage| usage.masters))
    } else if (quiet && !app.asking && app.running_tasks() == 0)
        || !could_ever_run(view, app, known)
    {
        Resources::ZERO
    } else if app.workload == Workload::MapReduce && !app.seen.has_reducers && !quiet {
        // Reducers are commonly twice the size of maps, and are asked for later.
        (known + known).min(view.config.largest_charge())
    } else {
        known
    }
}

/// Whether `app` could have a container of this size if no other application ran. Room kept for
/// one that it could not would be kept for ever.
fn could_ever_run(view: View, app: &App, size: Resources) -> bool {
    let master = app.master.map(|master| &view.ledger.containers()[&master.container]);
    let holds = |node: &Node| {
        let own = master.filter(|master| master.node == node.id);
        let room = node.capacity - own.map_or(Resources::ZERO, |master| master.size);
        !app.shuns(node) && size.fits_in(room)
    };
    view.cluster().partitions().any(|(partition, nodes)| {
        let own = view.account(app.account).usage(partition).masters;
        let is_under = |queue| size.fits_in(limits::ceiling(view, queue, partition) - own);
        nodes.could_hold(size)
            && view.queues_above(app).all(is_under)
            && view.cluster().open(partition).any(holds)
    })
}
