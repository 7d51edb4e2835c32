//! Finds the nodes that fail their tasks, and says when each is to be tried again.
//!
//! A node's failures since its last success are weighed against how the same jobs did elsewhere.
//! If a job has had `f` failures elsewhere and `s` successes, one more fails with the chance
//! `(f + 1) / (f + s + 2)`, or 1 while `s` is 0. The node is failing once the product of those
//! chances is below [`FALSE_ALARMS`] over the number of nodes. So a job that fails everywhere
//! condemns none.
//!
//! A failing node rests, takes one container as a probe, and rests again. Any success clears it.
//! Every rest ends, so a job that needs that very node is only delayed.

use frugal_model::{AppId, Millis, NodeId, Outcome, Role};
use rustc_hash::FxHashMap;

use super::Ended;
use crate::ledger::Node;
use crate::view::SAMPLED;
use crate::view::scale::{MEMORY, QUIET};

const FALSE_ALARMS: f64 = 0.001;
/// MapReduce blacklists a host after as many, so one job may never show more.
const FEWEST_FAILURES: u32 = 3;
/// At most one node in so many is held to be failing, or one of two.
const ONE_IN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Sound,
    Resting,
    /// It may have one container.
    AwaitsProbe,
}

pub(crate) struct Health {
    heartbeat: Millis,
    apps: FxHashMap<AppId, Score>,
    /// Of each node whose last task failed.
    streaks: FxHashMap<NodeId, Vec<Charge>>,
    failing: FxHashMap<NodeId, Failing>,
}

#[derive(Default)]
struct Score {
    successes: u64,
    failures: u64,
    /// The nodes whose streaks it has a part in.
    suspects: Vec<NodeId>,
}

/// One job's part in a streak.
struct Charge {
    app: AppId,
    failures: u32,
    /// That a sound node would have had them.
    chance: f64,
}

pub(crate) struct Failing {
    /// In a row.
    pub failures: u32,
    pub rests_until: Millis,
    /// In heartbeats. It doubles with each probe that fails.
    rest: u64,
    /// The first probe since the last failure.
    probed: Option<Millis>,
}

impl Health {
    pub fn new(heartbeat: Millis) -> Self {
        let (apps, streaks, failing) = Default::default();
        Self { heartbeat, apps, streaks, failing }
    }

    pub fn failing(&self, node: NodeId) -> Option<&Failing> {
        self.failing.get(&node)
    }

    pub fn standing(&self, now: Millis, node: NodeId) -> Standing {
        match self.failing.get(&node) {
            None => Standing::Sound,
            Some(failing) if now < failing.rests_until => Standing::Resting,
            Some(_) => Standing::AwaitsProbe,
        }
    }

    /// Takes an end whose outcome is settled, in a cluster of so many `nodes`. It returns those
    /// that are failing from now on.
    pub fn note<T>(&mut self, now: Millis, ended: &Ended<T>, nodes: usize) -> Vec<NodeId> {
        // Nothing shows whether a reducer has failed, or what an executor has done.
        let tells = matches!(ended.role, Role::Map | Role::Task);
        match ended.outcome {
            Outcome::Succeeded if tells => {
                self.forget_node(ended.node);
                self.apps.entry(ended.app).or_default().successes += 1;
            }
            Outcome::Failed if self.failing.contains_key(&ended.node) => {
                self.prolong(now, ended.node);
                return Vec::new();
            }
            // A task with a fault of its own fails each time, and its retries may share a node.
            Outcome::Failed if tells && !ended.is_retry => self.charge(ended.app, ended.node),
            _ => return Vec::new(),
        }
        let mut found = self.weigh(ended.app, nodes);
        found.retain(|&node| self.condemn(now, node, nodes));
        found
    }

    pub fn note_probe(&mut self, now: Millis, node: NodeId) {
        if let Some(failing) = self.failing.get_mut(&node) {
            failing.probed.get_or_insert(now);
            failing.rests_until = now + self.heartbeat * QUIET;
        }
    }

    /// A probe that has long kept running, as an executor does, clears its node too.
    pub fn review(&mut self, now: Millis, node: &Node) {
        let Some(failing) = self.failing.get_mut(&node.id) else { return };
        let has_lasted = |probed: &mut Millis| now >= *probed + self.heartbeat * MEMORY;
        if failing.probed.take_if(has_lasted).is_some() && !node.containers.is_empty() {
            self.forget_node(node.id);
        }
    }

    pub fn forget_node(&mut self, node: NodeId) {
        self.streaks.remove(&node);
        self.failing.remove(&node);
    }

    /// Its charges stand as they were last weighed.
    pub fn forget_app(&mut self, app: AppId) {
        self.apps.remove(&app);
    }

    fn prolong(&mut self, now: Millis, node: NodeId) {
        let Some(failing) = self.failing.get_mut(&node) else { return };
        if failing.probed.take().is_some() {
            failing.rest = MEMORY.min(2 * failing.rest);
        }
        failing.failures = failing.failures.saturating_add(1);
        failing.rests_until = now + self.heartbeat * failing.rest;
    }

    fn charge(&mut self, app: AppId, node: NodeId) {
        let score = self.apps.entry(app).or_default();
        score.failures += 1;
        if !score.suspects.contains(&node) && score.suspects.len() < SAMPLED {
            score.suspects.push(node);
        }
        let streak = self.streaks.entry(node).or_default();
        match streak.iter_mut().find(|charge| charge.app == app) {
            Some(charge) => charge.failures = charge.failures.saturating_add(1),
            None => streak.push(Charge { app, failures: 1, chance: 1.0 }),
        }
        streak.drain(..streak.len().saturating_sub(SAMPLED));
    }

    /// Weighs a job's charges anew, and returns the nodes whose streaks chance does not explain.
    fn weigh(&mut self, app: AppId, nodes: usize) -> Vec<NodeId> {
        let mut found = Vec::new();
        let Some(score) = self.apps.get_mut(&app).filter(|it| it.successes > 0) else {
            return found;
        };
        score.suspects.retain(|node| {
            let Some(streak) = self.streaks.get_mut(node) else { return false };
            let Some(own) = streak.iter_mut().find(|it| it.app == app) else { return false };
            let elsewhere = (score.failures - u64::from(own.failures)) as f64;
            let of_one = (elsewhere + 1.0) / (elsewhere + score.successes as f64 + 2.0);
            own.chance = of_one.powf(own.failures.into());
            let chance: f64 = streak.iter().map(|it| it.chance).product();
            let is_failing =
                length(streak) >= FEWEST_FAILURES && chance * (nodes as f64) < FALSE_ALARMS;
            found.extend(is_failing.then_some(*node));
            true
        });
        found
    }

    /// Whether the cluster can spare the node.
    fn condemn(&mut self, now: Millis, node: NodeId, nodes: usize) -> bool {
        if nodes < 2 || self.failing.len() >= (nodes / ONE_IN).max(1) {
            return false;
        }
        let failures = self.streaks.remove(&node).map_or(0, |streak| length(&streak));
        let rests_until = now + self.heartbeat * QUIET;
        self.failing.insert(node, Failing { failures, rests_until, rest: QUIET, probed: None });
        true
    }
}

fn length(streak: &[Charge]) -> u32 {
    streak.iter().fold(0, |sum, charge| sum.saturating_add(charge.failures))
}
