//! How long a task will take, on which node.
//!
//! A task is an amount of *work*: the milliseconds that it takes at speed 1. A node has a [`Speed`].
//! Only their quotient can be observed, so a node learns by comparison: from how its tasks did
//! against tasks of the same [`Kind`] on other nodes.

mod cpu_use;
pub(crate) mod distance;
mod evidence;
mod kind;
mod learned;
mod outline;
mod prior;
mod recurring;
mod speed;

use std::collections::VecDeque;

use frugal_config::{Config, Method};
use frugal_model::{AppId, Hardware, Millis, NodeId, Outcome, Resources, Role, Submission};
use rustc_hash::FxHashMap;

use self::evidence::Evidence;
use self::kind::{Kind, Sample};
pub(crate) use self::learned::Host;
pub use self::learned::Learned;
pub use self::outline::Outline;
use self::recurring::LastRuns;
pub(crate) use self::recurring::Tally;
use self::speed::Observation;
use crate::ledger::{Container, Ledger, Limit, Node, Rating, Tenant};

/// A task's success is believed if no failure shows within this many heartbeats of its end.
const DOUBT_HEARTBEATS: u64 = 3;
/// Launching takes up to a heartbeat or two on any node, so shorter tasks say nothing of speed.
const SHORTEST_TELLING_HEARTBEATS: u64 = 2;
/// The work of a task of which nothing is known.
const GUESS_HEARTBEATS: u64 = 10;
/// About so many of the latest tasks make the usual work.
const USUAL_TASKS: f64 = 16.0;
const KINDS_KEPT: usize = 32;
const UNSLOWED: f64 = 0.95;

/// A task that seems to have succeeded, or was stopped when it was already slow.
struct Finished {
    tenant: Tenant,
    size: Resources,
    sample: Sample,
}

#[derive(Default)]
struct History {
    outline: Outline,
    kinds: Vec<Kind>,
    tallies: Vec<Tally>,
    last_run: Vec<Tally>,
    /// The master's life at full speed, in the last run that succeeded. It is stored as a tally.
    span: Option<Tally>,
    unconfirmed: VecDeque<Finished>,
    /// When a task in each role last seemed to have failed.
    doubts: Vec<(Role, Millis)>,
}

pub(crate) struct Estimator {
    heartbeat: Millis,
    /// Whether nodes are told apart at all.
    rates_nodes: bool,
    /// Whether a task's distance from its data is taken out of its time.
    learns_distance: bool,
    nodes: FxHashMap<NodeId, Evidence>,
    /// Hosts that have no node now, the longest gone first.
    absent: Vec<Host>,
    apps: FxHashMap<AppId, History>,
    last_runs: LastRuns,
    usual_work_ms: f64,
    /// How many tasks that is the mean of.
    tasks_timed: f64,
}

/// Answering.
impl Estimator {
    pub fn new(config: &Config) -> Self {
        Self {
            heartbeat: config.heartbeat,
            rates_nodes: config.uses(Method::Index),
            learns_distance: config.uses(Method::Tss),
            nodes: FxHashMap::default(),
            absent: Vec::new(),
            apps: FxHashMap::default(),
            last_runs: LastRuns::default(),
            usual_work_ms: (config.heartbeat * GUESS_HEARTBEATS).as_f64(),
            tasks_timed: 0.0,
        }
    }

    /// All that is known of a node of this size. The ledger keeps a copy, for its index.
    pub fn rating(&self, node: NodeId, capacity: Resources) -> Rating {
        if !self.rates_nodes {
            return prior::equal(capacity);
        }
        self.nodes.get(&node).unwrap_or(&Evidence::default()).rating(capacity, self.heartbeat)
    }

    pub fn hardware(&self, node: NodeId) -> Option<&Hardware> {
        self.nodes.get(&node)?.hardware()
    }

    pub fn outline(&self, app: AppId) -> Outline {
        self.apps.get(&app).map(|history| history.outline).unwrap_or_default()
    }

    /// Whether the job hook has chosen where its maps should run.
    pub fn is_planned(&self, app: AppId) -> bool {
        self.outline(app).maps.is_some()
    }

    /// The factor by which the work of a task of this kind grows where the
    /// [prior](distance::prior) is `distance`.
    pub fn stretch(&self, app: AppId, priority: i32, size: Resources, distance: f64) -> f64 {
        let kind = self.kind(app, priority, size).filter(|_| !self.is_planned(app));
        kind.map_or(1.0 + distance, |kind| kind.stretch(distance))
    }

    /// The same for a task that has its container.
    pub fn stretch_of(&self, tenant: &Tenant, size: Resources) -> f64 {
        match self.distance_of(tenant) {
            0.0 => 1.0,
            distance => self.stretch(tenant.app, tenant.priority, size, distance),
        }
    }

    /// Planned splits name the hosts that they were cut for, and not those with their data.
    fn distance_of(&self, tenant: &Tenant) -> f64 {
        let counts = tenant.distance > 0.0 && self.learns_distance && !self.is_planned(tenant.app);
        if counts { tenant.distance.into() } else { 0.0 }
    }

    /// How long a task should take, if it is one of a job's unequal maps.
    fn planned(&self, tenant: &Tenant) -> Option<Millis> {
        (tenant.role == Role::Map).then(|| self.outline(tenant.app).maps).flatten()
    }

    /// What sets the pace of tasks of this kind.
    pub fn limit(&self, app: AppId, priority: i32, size: Resources) -> Limit {
        self.kind(app, priority, size).map_or(Limit::Cpu, |kind| kind.limit)
    }

    /// What the job's tasks came to when it last ran.
    pub fn last_run(&self, app: AppId) -> &[Tally] {
        self.apps.get(&app).map_or(&[], |history| &history.last_run)
    }

    /// How long the job took at full speed, from its master's grant, when it last succeeded.
    pub fn span_ms(&self, app: AppId) -> Option<f64> {
        Some(self.apps.get(&app)?.span?.total_work_ms)
    }

    /// The mean work of the latest tasks, of whatever job.
    pub fn usual_work_ms(&self) -> f64 {
        self.usual_work_ms
    }

    /// Whether any task of the job has been timed, in this run or its last.
    pub fn has_measured(&self, app: AppId) -> bool {
        self.apps.get(&app).is_some_and(|it| !(it.tallies.is_empty() && it.last_run.is_empty()))
    }

    /// The work of a task of this kind, if one has been timed in this run or the last.
    pub fn measured_work_ms(&self, app: AppId, priority: i32, size: Resources) -> Option<f64> {
        let known = self.kind(app, priority, size).and_then(|kind| kind.work_ms);
        known.or_else(|| self.tallied_work_ms(app, priority, size))
    }

    /// The most that one lately had on this node, which holds even if the node is misjudged.
    pub fn longest_work_ms(
        &self,
        app: AppId,
        priority: i32,
        size: Resources,
        node: &Node,
    ) -> Option<f64> {
        self.kind(app, priority, size)?.longest_work_ms(node)
    }

    fn tallied_work_ms(&self, app: AppId, priority: i32, size: Resources) -> Option<f64> {
        let History { tallies, last_run, .. } = self.apps.get(&app)?;
        [tallies, last_run].into_iter().find_map(|it| Tally::mean_work_ms(it, priority, size))
    }

    /// The work of a task of this kind. Until a success is believed, it is that of the tasks that
    /// seem to have succeeded, or of the job's last run. With neither it is a guess: at least that
    /// of the job's maps, and twice what a running one has `done_ms`.
    pub fn work_ms(
        &self,
        app: AppId,
        priority: i32,
        size: Resources,
        done_ms: impl FnOnce() -> f64,
    ) -> f64 {
        let known = self.kind(app, priority, size).and_then(|kind| kind.work_ms);
        known.unwrap_or_else(|| {
            if let Some(likely) = self.tallied_work_ms(app, priority, size) {
                return likely.max(2.0 * done_ms() - likely).max(1.0);
            }
            let kinds = self.apps.get(&app).into_iter().flat_map(|history| &history.kinds);
            let of_maps = kinds.filter(|kind| kind.role == Role::Map).find_map(|kind| kind.work_ms);
            let guess = of_maps.unwrap_or((self.heartbeat * GUESS_HEARTBEATS).as_f64());
            guess.max(2.0 * done_ms())
        })
    }

    /// The work that a running task has done.
    pub fn done_ms(now: Millis, node: &Node, tenant: &Tenant, limit: Limit) -> f64 {
        let crowd = node.load.crowd_since(tenant.start, now);
        node.load.worked_ms(tenant.start, now) * node.rating.speed(limit).rate(crowd)
    }

    /// How long a task will still run at its node's present load. One that has overrun is expected
    /// to overrun as far again.
    pub fn time_left_ms(&self, now: Millis, node: &Node, container: &Container) -> f64 {
        let Some(tenant) = &container.tenant else {
            return 0.0;
        };
        if let Some(planned) = self.planned(tenant) {
            return (planned.as_f64() - node.load.worked_ms(tenant.start, now)).abs();
        }
        let kind = self.kind(tenant.app, tenant.priority, container.size);
        let limit = kind.map_or(Limit::Cpu, |kind| kind.limit);
        let done_ms = Self::done_ms(now, node, tenant, limit);
        let guess = || self.work_ms(tenant.app, tenant.priority, container.size, || done_ms);
        let work_ms = kind.and_then(|kind| kind.work_ms).unwrap_or_else(guess);
        (work_ms * self.stretch_of(tenant, container.size) - done_ms).abs()
            / node.present_rate(limit)
    }

    fn kind(&self, app: AppId, priority: i32, size: Resources) -> Option<&Kind> {
        let mut kinds = self.apps.get(&app)?.kinds.iter();
        kinds.find(|kind| kind.priority == priority && kind.size == size)
    }
}

/// Learning.
impl Estimator {
    pub fn open_app(&mut self, app: AppId, job: &Submission) {
        let history = self.apps.entry(app).or_default();
        history.last_run = self.last_runs.of(job);
        history.span = history.last_run.extract_if(.., |it| it.role == Role::Master).last();
        history.outline = Outline::read(&job.tags);
    }

    pub fn observe_hardware(&mut self, node: &Node, hardware: Hardware) {
        self.nodes.entry(node.id).or_default().set_hardware(node.capacity, hardware);
    }

    /// Takes a heartbeat's CPU use, and tells whether the node's rating may have changed.
    pub fn observe_cpu(&mut self, node: &Node, busy_vcores: f32) -> bool {
        let cpu_use = &mut self.nodes.entry(node.id).or_default().cpu_use;
        cpu_use.observe(busy_vcores.into(), &node.load, node.capacity.vcores())
    }

    /// Notes a container's end. A success teaches once [`Self::confirm`] believes it, or at once
    /// if it was slow: failing cannot explain that, and its room is about to be offered. So does a
    /// task that was slow and then stopped, since a slow node's maps lose to their copies.
    pub fn observe_end(
        &mut self,
        now: Millis,
        container: &Container,
        outcome: Outcome,
        ledger: &mut Ledger,
    ) {
        let Some(tenant) = container.tenant.filter(|tenant| tenant.role.is_one_task()) else {
            return;
        };
        let node = &ledger.cluster()[container.node];
        if outcome == Outcome::Succeeded {
            self.tally(now, node, &tenant, container.size);
        }
        // What a lower frequency costs a task is too uncertain to judge its node by.
        let was_slowed =
            node.load.worked_ms(tenant.start, now) < UNSLOWED * (now - tenant.start.at).as_f64();
        let is_typical = tenant.timed && !was_slowed && self.planned(&tenant).is_none();
        if !is_typical || outcome == Outcome::Failed {
            return;
        }
        let task = Finished {
            tenant,
            size: container.size,
            sample: Sample {
                node: node.id,
                took: now - tenant.start.at,
                crowd: node.load.crowd_since(tenant.start, now),
                distance: self.distance_of(&tenant),
            },
        };
        let kind = self.kind(tenant.app, tenant.priority, container.size);
        let was_slow = kind.is_some_and(|kind| kind.finds_slow(task.sample, ledger.cluster()));
        if !was_slow && outcome != Outcome::Succeeded {
            return;
        }
        if kind.is_some_and(|kind| kind.limit == Limit::Cpu) {
            let (id, capacity) = (node.id, node.capacity);
            let cpu_use = &mut self.nodes.entry(id).or_default().cpu_use;
            if cpu_use.observe_end(was_slow, &node.load, capacity.vcores()) {
                ledger.set_rating(id, self.rating(id, capacity));
            }
        }
        // Only MapReduce hides a failure behind status 0.
        if was_slow || tenant.role == Role::Task {
            return self.learn(now, &task, ledger);
        }
        let window = self.heartbeat * DOUBT_HEARTBEATS;
        let history = self.apps.entry(tenant.app).or_default();
        let mut doubts = history.doubts.iter();
        if !doubts.any(|&(role, at)| role == tenant.role && now <= at + window) {
            history.unconfirmed.push_back(task);
        }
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

    /// Learns from an application's last tasks, and keeps only its tallies.
    pub fn close_app(&mut self, now: Millis, app: AppId, ledger: &mut Ledger) {
        self.learn_until(now, now, app, ledger);
        let History { span, tallies, last_run, .. } = self.apps.remove(&app).unwrap_or_default();
        let tasks = if tallies.is_empty() { last_run } else { tallies };
        if span.is_some() || !tasks.is_empty() {
            let all = span.into_iter().chain(tasks).collect();
            self.last_runs.note(&ledger.apps()[&app].submission, all);
        }
    }

    /// Notes a success after `took_ms`, of which lower frequencies cost at most `lost_ms`.
    pub fn observe_success(&mut self, app: AppId, took_ms: f64, lost_ms: f64) {
        let total_work_ms =
            self.span_ms(app).unwrap_or(took_ms).max(took_ms - lost_ms).min(took_ms);
        let (role, size) = (Role::Master, Resources::ZERO);
        self.apps.entry(app).or_default().span =
            Some(Tally { role, priority: 0, size, tasks: 1, total_work_ms });
    }

    fn tally(&mut self, now: Millis, node: &Node, tenant: &Tenant, size: Resources) {
        let Tenant { app, role, priority, .. } = *tenant;
        let work_ms = Self::done_ms(now, node, tenant, self.limit(app, priority, size))
            / self.stretch_of(tenant, size);
        self.tasks_timed = USUAL_TASKS.min(self.tasks_timed + 1.0);
        self.usual_work_ms += (work_ms - self.usual_work_ms) / self.tasks_timed;
        let tallies = &mut self.apps.entry(app).or_default().tallies;
        match tallies.iter().position(|it| it.priority == priority && it.size == size) {
            Some(at) => {
                tallies[at].tasks = tallies[at].tasks.saturating_add(1);
                tallies[at].total_work_ms += work_ms;
            }
            None if tallies.len() < KINDS_KEPT => {
                tallies.push(Tally { role, priority, size, tasks: 1, total_work_ms: work_ms });
            }
            None => {}
        }
    }

    fn learn_until(&mut self, ended_by: Millis, now: Millis, app: AppId, ledger: &mut Ledger) {
        let is_due = |task: &Finished| task.tenant.start.at + task.sample.took <= ended_by;
        while let Some(History { unconfirmed, .. }) = self.apps.get_mut(&app)
            && unconfirmed.front().is_some_and(is_due)
            && let Some(task) = unconfirmed.pop_front()
        {
            self.learn(now, &task, ledger);
        }
    }

    fn learn(&mut self, now: Millis, task: &Finished, ledger: &mut Ledger) {
        let app = task.tenant.app;
        let kind = kind_of(&mut self.apps.entry(app).or_default().kinds, task);
        kind.push(task.sample, ledger.cluster());
        if self.rates_nodes && kind.longest() >= self.heartbeat * SHORTEST_TELLING_HEARTBEATS {
            kind.find_limit(ledger.cluster());
            let user = ledger.apps()[&app].user;
            // Each node is refitted before the next comparison; otherwise both sides of a
            // difference would move by all of it.
            while let Some((sample, rate)) = kind.next_comparison(ledger.cluster()) {
                let evidence = self.nodes.entry(sample.node).or_default();
                evidence.observations(kind.limit).push(Observation {
                    ln_rate: rate.ln(),
                    ln_crowd: sample.crowd.ln(),
                    user,
                    at: now,
                });
                let capacity = ledger.cluster()[sample.node].capacity;
                ledger.set_rating(sample.node, evidence.rating(capacity, self.heartbeat));
            }
        }
        kind.update_work(ledger.cluster());
    }
}

fn kind_of<'a>(kinds: &'a mut Vec<Kind>, task: &Finished) -> &'a mut Kind {
    let is_its = |kind: &Kind| kind.priority == task.tenant.priority && kind.size == task.size;
    let at = kinds.iter().position(is_its).unwrap_or_else(|| {
        if kinds.len() == KINDS_KEPT {
            kinds.remove(0);
        }
        kinds.push(Kind::new(task.tenant.priority, task.size, task.tenant.role));
        kinds.len() - 1
    });
    &mut kinds[at]
}

/// Keeps `items` to `limit` by dropping the oldest item of the source that has the most, so that a
/// busy source cannot crowd out the rest.
fn trim_fairly<T, S: PartialEq>(items: &mut Vec<T>, limit: usize, source: impl Fn(&T) -> S) {
    if items.len() > limit {
        let sources = Vec::from_iter(items.iter().map(source));
        let later_peers =
            |&at: &usize| sources[at..].iter().filter(|&it| *it == sources[at]).count();
        let oldest = (0..items.len()).rev().max_by_key(later_peers);
        items.remove(oldest.unwrap_or(0));
    }
}
