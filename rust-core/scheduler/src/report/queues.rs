//! The queues, as an operator's tools show them: each limit is the one that the stages enforce.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;

use frugal_config::{Config, Portions, ratio};
use frugal_model::{PartitionId, QueueId, Resources};
use serde::Serialize;

use super::survey::{Gather, Slice, SliceEnd, Survey};
use crate::ledger::App;
use crate::view::{View, am_share, limits, user_limit};

/// One queue, with what the Capacity Scheduler's REST report and metrics say of one.
#[derive(Clone, Serialize)]
pub struct QueueReport {
    path: String,
    parent: Option<QueueId>,
    priority: i32,
    default_priority: i32,
    max_applications: usize,
    max_running: Option<usize>,
    user_limit_factor: Option<f64>,
    minimum_user_share: f64,
    master_share: f64,
    /// The nodes without a label come first.
    partitions: Vec<Standing>,
    users: Vec<UserReport>,
}

/// A queue in one partition.
#[derive(Clone, Serialize)]
struct Standing {
    label: String,
    /// They are solved for all queues at once, after the last slice.
    #[serde(flatten)]
    portions: Option<Portions>,
    used_of_guarantee: f64,
    used_of_partition: f64,
    masters_limit: Resources,
}

#[derive(Clone, Serialize)]
struct UserReport {
    name: String,
    weight: f64,
    is_asking: bool,
    /// Among the nodes without a label.
    limit: Resources,
    /// In each partition.
    masters_limits: Vec<Resources>,
}

impl Survey<Vec<QueueReport>> {
    /// Every queue, in the order of the settings.
    pub fn queues() -> Self {
        Self::of(Queues::default())
    }
}

#[derive(Clone, Default)]
struct Queues {
    config: Option<Arc<Config>>,
    /// Each with its label and capacity, as of the first slice, so that all rows have the same.
    partitions: Vec<(PartitionId, String, Resources)>,
    queues: Vec<QueueReport>,
    /// By the queue's path and the user's name.
    users: BTreeMap<String, BTreeMap<String, UserReport>>,
}

impl Gather for Queues {
    type Report = Vec<QueueReport>;

    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd> {
        let view = slice.sources.view;
        if slice.is_first {
            self.config = Some(Arc::clone(slice.sources.config));
            let partitions = view.cluster().partitions();
            self.partitions.extend(partitions.map(|(id, it)| (id, it.name.clone(), it.capacity)));
        }
        while let Some(id) = slice.next_queue()? {
            slice.spend(self.partitions.len());
            self.queues.push(self.queue(view, id));
        }
        while let Some(app) = slice.next_app()? {
            // A user's limits are the same for all of its applications in a queue.
            let (path, name) = (&view.queue(app).path, &app.submission.user);
            if !self.users.get(path).is_some_and(|users| users.contains_key(name)) {
                slice.spend(view.account(app.queue).users.len());
                let user = self.user(view, app);
                self.users.entry(path.clone()).or_default().insert(name.clone(), user);
            }
        }
        Ok(())
    }

    fn take(&mut self) -> Vec<QueueReport> {
        let Self { config, partitions, mut queues, mut users } = mem::take(self);
        let config = config.unwrap_or_default();
        for (at, (_, label, capacity)) in partitions.iter().enumerate() {
            for (queue, portions) in queues.iter_mut().zip(config.portions(label, *capacity)) {
                queue.partitions[at].portions = Some(portions);
            }
        }
        for queue in &mut queues {
            queue.users.extend(users.remove(&queue.path).unwrap_or_default().into_values());
        }
        queues
    }
}

impl Queues {
    fn partitions(&self) -> impl Iterator<Item = PartitionId> {
        self.partitions.iter().map(|&(id, ..)| id)
    }

    fn queue(&self, view: View, id: QueueId) -> QueueReport {
        let queue = &view.config.queues[id.0];
        QueueReport {
            path: queue.path.clone(),
            parent: queue.parent,
            priority: queue.priority,
            default_priority: queue.default_priority,
            max_applications: limits::applications(view, id).all,
            max_running: queue.max_running,
            user_limit_factor: queue.user_limit_factor,
            minimum_user_share: queue.minimum_user_share,
            master_share: queue.master_share.share,
            partitions: self.partitions().map(|it| standing(view, id, it)).collect(),
            users: Vec::new(),
        }
    }

    fn user(&self, view: View, app: &App) -> UserReport {
        let cap = limits::user_cap(view, app, PartitionId::DEFAULT);
        let masters_limit = |id| {
            am_share::user_masters_limit(view, app, id)
                .min(am_share::masters_limit(view, app.queue, id))
        };
        UserReport {
            name: app.submission.user.clone(),
            weight: limits::user_weight(view, app),
            is_asking: view.account(app.user_account).asking > 0,
            limit: user_limit::present(view, app, PartitionId::DEFAULT, cap),
            masters_limits: self.partitions().map(masters_limit).collect(),
        }
    }
}

fn standing(view: View, queue: QueueId, id: PartitionId) -> Standing {
    let (partition, guarantee) = (&view.cluster()[id], view.bounds(queue, id).guarantee);
    let used = view.account(queue).usage(id).all.dominant_share(partition.capacity);
    // As under Capacity, a queue without a guarantee is measured against the smallest container.
    let due = view.config.charge(guarantee.max(view.config.minimum_allocation));
    Standing {
        label: partition.name.clone(),
        portions: None,
        used_of_guarantee: ratio(used, due.dominant_share(partition.capacity)),
        used_of_partition: used,
        masters_limit: am_share::masters_limit(view, queue, id),
    }
}
