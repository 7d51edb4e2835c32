//! The jobs that ended last, and what is noted of the running ones until they join them.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use frugal_model::{AppId, Millis, NodeId, Outcome, Role};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::ended::{EndedJob, SlowNode, Waited};
use super::survey::{Gather, Slice, SliceEnd, Survey};
use super::text::{node_name, shortened};
use crate::health::Ended;
use crate::ledger::{App, Cluster};
use crate::view::SAMPLED;

const JOBS_KEPT: usize = 1000;
const LONGEST_NAME: usize = 200;
const NODES_NAMED: usize = 3;
const RUNS_COMPARED: usize = 5;
/// A node is slow for a job whose tasks take so many times as long there as elsewhere.
const SLOW: f64 = 1.5;

/// Jobs that have ended, in a form that can be stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    version: u32,
    /// The oldest first.
    pub jobs: Vec<EndedJob>,
}

/// Why a stored [`History`] cannot be used.
#[derive(Debug, Error)]
pub enum Unreadable {
    /// It is damaged.
    #[error("{0}")]
    Damaged(#[from] serde_json::Error),
    /// A later release wrote it.
    #[error("its format is version {0}, which needs a newer Frugal")]
    Version(u32),
}

impl History {
    const VERSION: u32 = 1;

    /// Reads what was stored.
    pub fn read(text: &str) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Heading {
            version: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        let mut history: Self = match serde_json::from_str(text)? {
            Heading { version: Self::VERSION } => serde_json::from_str(text)?,
            Heading { version } => return Err(Unreadable::Version(version)),
        };
        history.jobs.drain(..history.jobs.len().saturating_sub(JOBS_KEPT));
        Ok(history)
    }
}

#[derive(Default)]
pub(crate) struct Chronicle {
    running: FxHashMap<AppId, Notes>,
    ended: VecDeque<Arc<EndedJob>>,
    /// How many of those each user has.
    users: FxHashMap<String, usize>,
}

#[derive(Default)]
struct Notes {
    /// When a recovered application came back.
    recovered: Option<Millis>,
    succeeded: Option<Millis>,
    tasks: Times,
    /// Some of the nodes, among them the slowest.
    nodes: Vec<(NodeId, Times)>,
    failures: u32,
    failures_on: Vec<(NodeId, u32)>,
    recalled: u32,
    preempted: u32,
    lost: Millis,
}

/// Of tasks that succeeded.
#[derive(Clone, Copy, Default)]
struct Times {
    count: u32,
    total: Millis,
}

impl Times {
    fn add(&mut self, took: Millis) {
        *self = Self { count: self.count.saturating_add(1), total: self.total + took };
    }

    fn mean(self) -> Millis {
        Millis(self.total.0 / u64::from(self.count.max(1)))
    }
}

impl Chronicle {
    pub fn note_recovered(&mut self, now: Millis, app: AppId) {
        self.notes(app).recovered = Some(now);
    }

    pub fn note_success(&mut self, at: Millis, app: AppId) {
        self.notes(app).succeeded = Some(at);
    }

    pub fn has_succeeded(&self, app: AppId) -> bool {
        self.running.get(&app).is_some_and(|notes| notes.succeeded.is_some())
    }

    pub fn note_recall(&mut self, app: AppId) {
        self.notes(app).recalled += 1;
    }

    pub fn note_preemption(&mut self, app: AppId) {
        self.notes(app).preempted += 1;
    }

    pub fn note_end<T>(&mut self, ended: &Ended<T>) {
        let notes = self.notes(ended.app);
        match (ended.outcome, ended.role) {
            (Outcome::Succeeded, Role::Map | Role::Task) => notes.time(ended.node, ended.took),
            (Outcome::Failed, _) => notes.fail(ended.node),
            (Outcome::Interrupted, _) if ended.was_recalled => notes.lost = notes.lost + ended.took,
            _ => {}
        }
    }

    pub fn close(&mut self, now: Millis, app: &App, cluster: &Cluster) {
        let (notes, job) = (self.running.remove(&app.id).unwrap_or_default(), &app.submission);
        let identity = job.identity();
        let earlier = self.ended.iter().rev().filter(|it| it.identity == identity && it.succeeded);
        let mut runs = Vec::from_iter(earlier.take(RUNS_COMPARED).map(|it| it.took_ms));
        runs.sort();
        self.keep(Arc::new(EndedJob {
            id: job.id.clone(),
            name: shortened(&job.name, LONGEST_NAME),
            user: job.user.clone(),
            queue: job.queue.clone(),
            identity,
            succeeded: notes.succeeded.is_some(),
            submitted_ms: app.submitted,
            took_ms: notes.succeeded.unwrap_or(now) - app.submitted,
            unseen_ms: notes.recovered.unwrap_or_default() - app.submitted,
            start_ms: app.started.map(|started| started - app.submitted),
            waits: Waited::all(now, &app.waits),
            slow_nodes: notes.slow_nodes(cluster),
            failures: notes.failures,
            failures_on: notes.most_failures(cluster),
            recalled: notes.recalled,
            preempted: notes.preempted,
            lost_ms: notes.lost,
            usual_ms: runs.get(runs.len().saturating_sub(1) / 2).copied(),
            usual_runs: runs.len(),
        }));
    }

    /// Takes up stored jobs, as older than its own.
    pub fn restore(&mut self, stored: History) {
        let own = mem::take(&mut self.ended);
        self.users.clear();
        let known = FxHashSet::from_iter(own.iter().map(|job| job.id.as_str()));
        let stored = stored.jobs.into_iter().filter(|job| !known.contains(job.id.as_str()));
        stored.map(Arc::new).chain(own.iter().cloned()).for_each(|job| self.keep(job));
    }

    /// The user who has the most gives up their oldest, so that nobody can crowd the others out.
    fn keep(&mut self, job: Arc<EndedJob>) {
        *self.users.entry(job.user.clone()).or_default() += 1;
        self.ended.push_back(job);
        if self.ended.len() <= JOBS_KEPT {
            return;
        }
        let most = self.users.values().max();
        let oldest = self.ended.iter().position(|job| self.users.get(&job.user) == most);
        if let Some(dropped) = oldest.and_then(|at| self.ended.remove(at)) {
            self.users.entry(dropped.user.clone()).and_modify(|count| *count -= 1);
            self.users.retain(|_, count| *count > 0);
        }
    }

    fn notes(&mut self, app: AppId) -> &mut Notes {
        self.running.entry(app).or_default()
    }
}

impl Notes {
    fn time(&mut self, node: NodeId, took: Millis) {
        let first = (node, Times { count: 1, total: took });
        self.tasks.add(took);
        if let Some((_, times)) = self.nodes.iter_mut().find(|(it, _)| *it == node) {
            times.add(took);
        } else if self.nodes.len() < SAMPLED {
            self.nodes.push(first);
        } else if took.as_f64() > SLOW * self.tasks.mean().as_f64()
            && let Some(quickest) = self.nodes.iter_mut().min_by_key(|(_, times)| times.mean())
            && quickest.1.mean() < took
        {
            *quickest = first;
        }
    }

    fn fail(&mut self, node: NodeId) {
        self.failures = self.failures.saturating_add(1);
        if let Some((_, count)) = self.failures_on.iter_mut().find(|(it, _)| *it == node) {
            *count = count.saturating_add(1);
        } else if self.failures_on.len() < SAMPLED {
            self.failures_on.push((node, 1));
        }
    }

    fn slow_nodes(&self, cluster: &Cluster) -> Vec<SlowNode> {
        let nodes = self.nodes.iter().filter_map(|&(node, there)| {
            let count = self.tasks.count - there.count;
            let elsewhere_ms = Times { count, total: self.tasks.total - there.total }.mean();
            (count > 0 && there.mean().as_f64() > SLOW * elsewhere_ms.as_f64()).then(|| {
                let node = node_name(cluster, node).into();
                SlowNode { node, tasks: there.count, mean_ms: there.mean(), elsewhere_ms }
            })
        });
        let mut nodes = Vec::from_iter(nodes);
        nodes.sort_by_key(|node| Reverse(node.mean_ms));
        nodes.truncate(NODES_NAMED);
        nodes
    }

    fn most_failures(&self, cluster: &Cluster) -> Vec<(String, u32)> {
        let mut nodes = self.failures_on.clone();
        nodes.sort_by_key(|&(_, count)| Reverse(count));
        let most = nodes.into_iter().take(NODES_NAMED);
        most.map(|(node, count)| (node_name(cluster, node).into(), count)).collect()
    }
}

impl Survey<History> {
    /// The jobs that ended last, or only the one with YARN's `id`.
    pub fn history(id: Option<&str>) -> Self {
        Self::of(Search { id: id.map(str::to_owned), found: Vec::new() })
    }
}

#[derive(Clone)]
struct Search {
    id: Option<String>,
    found: Vec<Arc<EndedJob>>,
}

impl Gather for Search {
    type Report = History;

    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd> {
        let is_sought = |job: &&Arc<EndedJob>| self.id.as_ref().is_none_or(|id| *id == job.id);
        self.found = slice.sources.history.ended.iter().filter(is_sought).cloned().collect();
        Ok(())
    }

    fn take(&mut self) -> History {
        let jobs = self.found.drain(..).map(Arc::unwrap_or_clone).collect();
        History { version: History::VERSION, jobs }
    }
}
