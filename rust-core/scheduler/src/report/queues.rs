//! The queues, as an operator's tools show them: each limit is the one that the stages enforce.

use std::collections::BTreeMap;

use frugal_config::{Portions, ratio};
use frugal_model::{PartitionId, QueueId, Resources};
use serde::Serialize;

use crate::ledger::{App, Partition};
use crate::view::{View, am_share, limits, user_limit};

#[derive(Serialize)]
struct QueueReport<'a> {
    path: &'a str,
    parent: Option<QueueId>,
    priority: i32,
    default_priority: i32,
    max_applications: usize,
    max_running: Option<usize>,
    user_limit_factor: Option<f64>,
    minimum_user_share: f64,
    master_share: f64,
    /// The nodes without a label come first.
    partitions: Vec<Standing<'a>>,
    users: Vec<UserReport<'a>>,
}

/// A queue in one partition.
#[derive(Serialize)]
struct Standing<'a> {
    label: &'a str,
    #[serde(flatten)]
    portions: Portions,
    used_of_guarantee: f64,
    used_of_partition: f64,
    masters_limit: Resources,
}

#[derive(Serialize)]
struct UserReport<'a> {
    name: &'a str,
    weight: f64,
    is_asking: bool,
    /// Among the nodes without a label.
    limit: Resources,
    /// In each partition.
    masters_limits: Vec<Resources>,
}

/// Every queue, in the order of the settings.
pub(crate) fn queues(view: View) -> impl Serialize {
    let queues = view.config.queues.iter().zip((0..).map(QueueId));
    let mut reports: Vec<_> = queues
        .map(|(queue, id)| QueueReport {
            path: &queue.path,
            parent: queue.parent,
            priority: queue.priority,
            default_priority: queue.default_priority,
            max_applications: limits::applications(view, id).all,
            max_running: queue.max_running,
            user_limit_factor: queue.user_limit_factor,
            minimum_user_share: queue.minimum_user_share,
            master_share: queue.master_share.share,
            partitions: Vec::new(),
            users: Vec::new(),
        })
        .collect();
    for (id, partition) in view.cluster().partitions() {
        let portions = view.config.portions(&partition.name, partition.capacity);
        for (at, report) in reports.iter_mut().enumerate() {
            report.partitions.push(standing(view, QueueId(at), id, partition, portions[at]));
        }
    }
    // A user's limits are the same for all of its applications in a queue.
    let apps = view.ledger.apps().values();
    let users: BTreeMap<_, _> =
        apps.map(|app| ((app.queue.0, &app.submission.user), app)).collect();
    for ((queue, _), app) in users {
        reports[queue].users.push(user(view, app));
    }
    reports
}

fn standing<'a>(
    view: View,
    queue: QueueId,
    id: PartitionId,
    partition: &'a Partition,
    portions: Portions,
) -> Standing<'a> {
    let whole = partition.capacity;
    let used = view.account(queue).usage(id).all.dominant_share(whole);
    // As under Capacity, a queue without a guarantee is measured against the smallest container.
    let due = view.config.charge(portions.guarantee.size.max(view.config.minimum_allocation));
    Standing {
        label: &partition.name,
        portions,
        used_of_guarantee: ratio(used, due.dominant_share(whole)),
        used_of_partition: used,
        masters_limit: am_share::masters_limit(view, queue, id),
    }
}

fn user<'a>(view: View, app: &'a App) -> UserReport<'a> {
    let cap = limits::user_cap(view, app, PartitionId::DEFAULT);
    let masters_limit = |(id, _)| {
        am_share::user_masters_limit(view, app, id)
            .min(am_share::masters_limit(view, app.queue, id))
    };
    UserReport {
        name: &app.submission.user,
        weight: limits::user_weight(view, app),
        is_asking: view.account(app.user_account).asking > 0,
        limit: user_limit::present(view, app, PartitionId::DEFAULT, cap),
        masters_limits: view.cluster().partitions().map(masters_limit).collect(),
    }
}
