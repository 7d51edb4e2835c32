//! How long a task will take, on which node.
//!
//! A task is an amount of *work*: the milliseconds that it takes at speed 1. A node has a [`Speed`].
//! Only their quotient can be observed, so a node learns by comparison: from how its tasks did
//! against tasks of the same [`Kind`] on other nodes.

mod kind;
mod prior;
mod speed;

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use self::kind::{Kind, Sample};
use self::prior::{Appetite, CpuUse, Report};
pub use self::speed::Speed;
use self::speed::{Lesson, Lessons};
use crate::ledger::{App, Container, Ledger, Node, Tenant};
use crate::workload::Role;
use crate::{AppId, Millis, NodeId, Resources};

/// A task's success is believed if no failure shows within this many heartbeats of its end.
const DOUBT_HEARTBEATS: u64 = 3;
/// Launching takes up to a heartbeat or two on any node, so shorter tasks say nothing of speed.
const SHORTEST_TELLING_HEARTBEATS: u64 = 2;
/// The work of a task of which nothing is known.
const GUESS_HEARTBEATS: u64 = 10;
const LESSON_HALF_LIFE_HEARTBEATS: u64 = 600;
const APPETITE_HEARTBEATS: u64 = 60;
const KINDS_KEPT: usize = 32;

#[derive(Default)]
struct Evidence {
    cpu: CpuUse,
    lessons: Lessons,
}

/// A task that seems to have succeeded.
struct Unconfirmed {
    tenant: Tenant,
    size: Resources,
    sample: Sample,
}

#[derive(Default)]
struct History {
    kinds: Vec<Kind>,
    unconfirmed: VecDeque<Unconfirmed>,
    /// When a task in each role last seemed to have failed.
    doubts: Vec<(Role, Millis)>,
}

pub(crate) struct Estimator {
    heartbeat: Millis,
    appetite: Appetite,
    nodes: FxHashMap<NodeId, Evidence>,
    apps: FxHashMap<AppId, History>,
}

/// Answering.
impl Estimator {
    pub fn new(heartbeat: Millis) -> Self {
        Self {
            heartbeat,
            appetite: Appetite::default(),
            nodes: FxHashMap::default(),
            apps: FxHashMap::default(),
        }
    }

    /// All that is known of a node of this size. The ledger keeps a copy, for its index.
    pub fn speed(&self, node: NodeId, capacity: Resources) -> Speed {
        let nothing = Evidence::default();
        let evidence = self.nodes.get(&node).unwrap_or(&nothing);
        let half_life = self.heartbeat * LESSON_HALF_LIFE_HEARTBEATS;
        evidence
            .lessons
            .fit(prior::speed(capacity, &evidence.cpu), half_life)
    }

    /// The work of a task of this kind, once one has succeeded.
    pub fn work_ms(&self, app: AppId, priority: i32, size: Resources) -> Option<f64> {
        let mut kinds = self.apps.get(&app)?.kinds.iter();
        kinds
            .find(|kind| kind.priority == priority && kind.size == size)?
            .work_ms
    }

    /// The work of a task that nothing like has finished, given that one has done `done_ms`.
    /// Without knowing more, a task is halfway through.
    pub fn guess_work_ms(&self, done_ms: f64) -> f64 {
        (self.heartbeat * GUESS_HEARTBEATS)
            .as_f64()
            .max(2.0 * done_ms)
    }

    /// The work that a running task has done.
    pub fn done_ms(now: Millis, node: &Node, tenant: &Tenant) -> f64 {
        let crowd = node.load.crowd_since(tenant.start, now);
        (now - tenant.start.at).as_f64() * node.speed.rate(crowd)
    }

    /// The work that a running task has left. One that has overrun is expected to overrun as far
    /// again.
    pub fn left_ms(&self, now: Millis, node: &Node, tenant: &Tenant, size: Resources) -> f64 {
        let done_ms = Self::done_ms(now, node, tenant);
        let work_ms = self.work_ms(tenant.app, tenant.priority, size);
        (work_ms.unwrap_or_else(|| self.guess_work_ms(done_ms)) - done_ms).abs()
    }
}

/// Learning.
impl Estimator {
    /// Takes a heartbeat's CPU use, and tells whether the node's speed has changed.
    pub fn observe_cpu(&mut self, now: Millis, node: &Node, busy_vcores: f32) -> bool {
        let report = Report {
            at: now,
            busy_vcores: busy_vcores.into(),
            tasks: i64::from(node.load.tasks).min(node.capacity.vcores().max(1)) as f64,
        };
        let cpu = &mut self.nodes.entry(node.id).or_default().cpu;
        cpu.observe(
            report,
            &mut self.appetite,
            self.heartbeat * APPETITE_HEARTBEATS,
        )
    }

    /// Notes a container that exited with status 0. It teaches once [`Self::confirm`] believes it.
    pub fn observe_success(&mut self, now: Millis, node: &Node, container: &Container) {
        let Some(tenant) = container.tenant.filter(|tenant| tenant.timed) else {
            return;
        };
        let window = self.heartbeat * DOUBT_HEARTBEATS;
        let history = self.apps.entry(tenant.app).or_default();
        let mut doubts = history.doubts.iter();
        if doubts.any(|&(role, at)| role == tenant.role && now <= at + window) {
            return;
        }
        history.unconfirmed.push_back(Unconfirmed {
            tenant,
            size: container.size,
            sample: Sample {
                node: node.id,
                took: now - tenant.start.at,
                crowd: node.load.crowd_since(tenant.start, now),
            },
        });
    }

    /// Notes that some task in this role may have failed. Which one is unknown, so none that ends
    /// about now teaches.
    pub fn doubt(&mut self, now: Millis, app: AppId, role: Role) {
        let history = self.apps.entry(app).or_default();
        history.unconfirmed.retain(|task| task.tenant.role != role);
        history.doubts.retain(|&(other, _)| other != role);
        history.doubts.push((role, now));
    }

    /// Learns from the tasks whose failure the application would have reported by `now`.
    pub fn confirm(&mut self, now: Millis, app: AppId, ledger: &mut Ledger) {
        self.learn_until(now - self.heartbeat * DOUBT_HEARTBEATS, now, app, ledger);
    }

    /// Learns from an application's last tasks, and forgets it.
    pub fn close_app(&mut self, now: Millis, app: AppId, ledger: &mut Ledger) {
        self.learn_until(now, now, app, ledger);
        self.apps.remove(&app);
    }

    pub fn forget_node(&mut self, node: NodeId) {
        self.nodes.remove(&node);
    }

    fn learn_until(&mut self, ended_by: Millis, now: Millis, app: AppId, ledger: &mut Ledger) {
        let is_due = |task: &Unconfirmed| task.tenant.start.at + task.sample.took <= ended_by;
        let has_due = |history: &History| history.unconfirmed.front().is_some_and(is_due);
        if !self.apps.get(&app).is_some_and(has_due) {
            return;
        }
        let mut history = self.apps.remove(&app).unwrap_or_default();
        let user = user_hash(&ledger.apps()[&app]);
        let due = history
            .unconfirmed
            .iter()
            .take_while(|task| is_due(task))
            .count();
        for task in history.unconfirmed.drain(..due) {
            let kind = kind_of(&mut history.kinds, &task);
            kind.push(task.sample);
            if kind.longest() >= self.heartbeat * SHORTEST_TELLING_HEARTBEATS {
                self.teach(now, kind, user, ledger);
            }
        }
        for kind in &mut history.kinds {
            kind.update_work(ledger.cluster());
        }
        self.apps.insert(app, history);
    }

    /// Each node is refitted before the next comparison; otherwise both sides of a difference
    /// would move by all of it.
    fn teach(&mut self, now: Millis, kind: &mut Kind, user: u64, ledger: &mut Ledger) {
        while let Some((sample, rate)) = kind.next_comparison(ledger.cluster()) {
            self.nodes
                .entry(sample.node)
                .or_default()
                .lessons
                .push(Lesson {
                    ln_rate: rate.ln(),
                    ln_crowd: sample.crowd.ln(),
                    user,
                    at: now,
                });
            let capacity = ledger.cluster()[sample.node].capacity;
            ledger.set_speed(sample.node, self.speed(sample.node, capacity));
        }
    }
}

fn user_hash(app: &App) -> u64 {
    FxBuildHasher.hash_one(&app.user)
}

fn kind_of<'a>(kinds: &'a mut Vec<Kind>, task: &Unconfirmed) -> &'a mut Kind {
    let is_its = |kind: &Kind| kind.priority == task.tenant.priority && kind.size == task.size;
    let at = kinds.iter().position(is_its).unwrap_or_else(|| {
        if kinds.len() == KINDS_KEPT {
            kinds.remove(0);
        }
        kinds.push(Kind::new(task.tenant.priority, task.size));
        kinds.len() - 1
    });
    &mut kinds[at]
}

/// Keeps `items` to `limit` by dropping the oldest item of the source that has the most, so that a
/// busy source cannot crowd out the rest.
fn trim_fairly<T, S: PartialEq>(items: &mut Vec<T>, limit: usize, source: impl Fn(&T) -> S) {
    if items.len() > limit {
        let peers = |item: &T| {
            items
                .iter()
                .filter(|other| source(other) == source(item))
                .count()
        };
        let oldest = (0..items.len()).rev().max_by_key(|&at| peers(&items[at]));
        items.remove(oldest.unwrap_or(0));
    }
}
