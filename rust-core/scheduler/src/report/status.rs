//! The queues and the jobs, as `frugal status` and the Scheduler page show them.

use std::mem;

use frugal_model::{Millis, QueueId};
use serde::{Deserialize, Serialize};

use super::survey::{Gather, Slice, SliceEnd, Survey};
use super::{Figures, explain};
use crate::ledger::{AccountId, App, Usage};
use crate::view::View;

/// The cluster at a glance. Sizes are sums over all node labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// A parent comes before its children.
    pub queues: Vec<QueueStatus>,
    /// The oldest comes first.
    pub jobs: Vec<JobStatus>,
    /// What has happened so far.
    pub figures: Figures,
}

/// One queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueStatus {
    /// From the root.
    pub path: String,
    /// Whether it takes no new application.
    pub stopped: bool,
    /// What it is promised.
    pub guarantee_mb: i64,
    /// What it may never pass.
    pub ceiling_mb: i64,
    /// What its containers take.
    pub used_mb: i64,
    /// The part of that which is lent.
    pub lent_mb: i64,
    /// The applications in it and below it.
    pub jobs: usize,
}

/// One application.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobStatus {
    /// YARN's id for it.
    pub id: String,
    /// As its user wrote it.
    pub name: String,
    /// Who submitted it.
    pub user: String,
    /// Its queue's path.
    pub queue: String,
    /// How many it has, its master's among them.
    pub containers: usize,
    /// How many more it asks for.
    pub wanted: u64,
    /// What its containers take.
    pub used_mb: i64,
    /// The part of that which is lent.
    pub lent_mb: i64,
    /// Why it waits, if it does and the reader may know.
    pub reason: Option<Reason>,
}

/// Why an application waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    /// See [`Wait::code`](crate::Wait::code).
    pub code: String,
    /// As in its diagnostics.
    pub text: String,
    /// For how long it has wanted a container and got none, for this reason or others.
    pub for_ms: Millis,
}

impl Survey<Status> {
    /// Every queue and application.
    pub fn status() -> Self {
        Self::of(Rows::default())
    }
}

#[derive(Clone, Default)]
struct Rows {
    queues: Vec<QueueStatus>,
    /// Each with its place among the submissions.
    jobs: Vec<(u64, JobStatus)>,
    figures: Figures,
}

impl Gather for Rows {
    type Report = Status;

    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd> {
        let view = slice.sources.view;
        while let Some(id) = slice.next_queue()? {
            self.queues.push(queue(view, id));
        }
        while let Some(app) = slice.next_app()? {
            self.jobs.push((app.arrival, JobStatus::of(view, app)));
        }
        self.figures = slice.sources.figures();
        Ok(())
    }

    fn take(&mut self) -> Status {
        let Self { queues, mut jobs, figures } = mem::take(self);
        jobs.sort_by_key(|&(arrival, _)| arrival);
        Status { queues, jobs: jobs.into_iter().map(|(_, job)| job).collect(), figures }
    }
}

fn usage(view: View, account: AccountId) -> Usage {
    let mut sum = Usage::default();
    view.cluster().partitions().for_each(|(id, _)| sum.add(view.account(account).usage(id)));
    sum
}

fn queue(view: View, id: QueueId) -> QueueStatus {
    let bounds = || view.cluster().partitions().map(move |(it, _)| view.bounds(id, it));
    let (queue, usage) = (&view.config.queues[id.0], usage(view, id.into()));
    QueueStatus {
        path: queue.path.clone(),
        stopped: queue.stopped,
        guarantee_mb: bounds().map(|it| it.guarantee.memory_mb()).sum(),
        ceiling_mb: bounds().map(|it| it.ceiling.memory_mb()).sum(),
        used_mb: usage.all.memory_mb(),
        lent_mb: usage.lent.memory_mb(),
        jobs: view.account(id).apps,
    }
}

impl JobStatus {
    pub(crate) fn of(view: View, app: &App) -> Self {
        let (job, usage) = (&app.submission, usage(view, app.account));
        let reason = app.wait().zip(explain::explain(view, app)).map(|(wait, text)| Reason {
            code: wait.code().into(),
            text,
            for_ms: app.waits.since.map_or(Millis(0), |since| view.now - since),
        });
        Self {
            id: job.id.clone(),
            name: job.name.clone(),
            user: job.user.clone(),
            queue: view.queue(app).path.clone(),
            containers: app.containers.len(),
            wanted: app.wanted().map(|(_, ask)| u64::from(ask.demand.count)).sum(),
            used_mb: usage.all.memory_mb(),
            lent_mb: usage.lent.memory_mb(),
            reason,
        }
    }
}
