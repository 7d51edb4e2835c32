//! Order and node together: would one more task only slow those that come first?
//!
//! Where memory holds more tasks than there are cores, serving a job first gains it nothing if the
//! jobs behind it then share its cores. So a task does not join a node whose cores are all busy,
//! unless they are busy with jobs that come after it. Tasks that leave their cores idle, as the
//! node's heartbeats show, keep nobody out.

use std::cmp::Reverse;

use frugal_config::Method;
use frugal_model::Role;

use crate::ledger::{App, Deadline, Limit, Node, Tenant};
use crate::view::scale::{MEMORY, START_UP};
use crate::view::{Request, View};

/// The part of a node's CPU from which it has none to spare.
const SATURATED: f64 = 0.8;
/// A job of this many times the work of another hardly feels it.
const FAR_LARGER: f64 = 10.0;

/// Whether the request would rather wait than slow down the jobs that come before it.
pub(super) fn is_minded(request: Request) -> bool {
    let Request { view, app, .. } = request;
    app.pooled
        && request.role().is_one_task()
        && view.config.uses(Method::BusyCores)
        && !view.is_overdue(app)
        && view.ledger.was_shared_since(view.now - view.config.heartbeat * MEMORY)
}

pub(super) fn allows(request: Request, node: &Node) -> bool {
    !node.is_crowded()
        || request.limit != Limit::Cpu
        || request.app.reserved.contains(&node.id)
        || !is_saturated(request.view, node)
        || !(is_needed_for_deadline(request, node) || has_had_its_part(request, node))
}

/// Whether a job of its user that is at risk, and comes first, has a task on the node.
fn is_needed_for_deadline(request: Request, node: &Node) -> bool {
    let Request { view, app, .. } = request;
    view.config.uses(Method::Elastic)
        && tenants(view, node).map(|tenant| &view.ledger.apps()[&tenant.app]).any(|other| {
            other.deadline == Deadline::AtRisk
                && other.user_account == app.user_account
                && other.priority >= app.priority
                && app.deadline != Deadline::AtRisk
        })
}

fn tenants<'a>(view: View<'a>, node: &'a Node) -> impl Iterator<Item = &'a Tenant> {
    let tenants = view.ledger.containers_on(node).filter_map(|it| it.tenant.as_ref());
    tenants.filter(|tenant| tenant.role.is_one_task())
}

/// A task is taken to use a core until it has run for long enough to show in a heartbeat.
fn is_saturated(view: View, node: &Node) -> bool {
    let new = tenants(view, node).filter(|it| !view.has_been(START_UP, it.start.at));
    let (new, tasks) = (new.count() as f64, f64::from(node.load.tasks));
    let vcores = node.capacity.vcores().max(1) as f64;
    node.load.busy_vcores.map(f64::from).is_some_and(|busy| {
        // Unequal tasks can teach too few cores, and a node that is never filled cannot correct that.
        let has_idle_vcore = view.estimator.hardware(node.id).is_none()
            && tasks < vcores
            && new < tasks
            && (SATURATED * (tasks - new)..=tasks / SATURATED).contains(&busy);
        !has_idle_vcore && busy / vcores + new / node.rating.cpu.cores() >= SATURATED
    })
}

/// Whether the tasks that come first fill the node, and its user has an equal part of those.
fn has_had_its_part(request: Request, node: &Node) -> bool {
    let Request { view, app, .. } = request;
    let place = |app: &App| (Reverse(app.priority), app.cost);
    let size = |app: &App| app.spent_ms + app.left_ms;
    let mut users = Vec::with_capacity(node.containers.len() + 1);
    users.push(app.user_account);
    let (mut all, mut own) = (0, 0);
    for tenant in tenants(view, node) {
        let other = &view.ledger.apps()[&tenant.app];
        // Between queues the guarantees decide, and those count containers.
        if other.queue != app.queue {
            return false;
        }
        let works_alongside = match tenant.role {
            _ if other.id == app.id && request.is_early_reducer() => tenant.role == Role::Reducer,
            Role::Reducer => !other.has_unfinished_maps(),
            _ => true,
        };
        let is_own = other.user_account == app.user_account;
        let comes_first = if is_own {
            place(other) <= place(app) && size(other) <= FAR_LARGER * size(app)
        } else {
            other.priority >= app.priority
        };
        if works_alongside && comes_first {
            (all, own) = (all + 1, own + usize::from(is_own));
            if !users.contains(&other.user_account) {
                users.push(other.user_account);
            }
        }
    }
    all >= node.full_crowd() as usize && own * users.len() >= all
}
