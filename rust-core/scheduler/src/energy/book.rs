//! What each node and each job has used, since the engine was built.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;
use std::sync::Arc;

use frugal_model::{AppId, Millis, NodeId, Submission};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::matching::Clusters;
use super::{Activity, Demand, Reference, Stage};
use crate::ledger::{App, Delay, Node};

const ENDED_KEPT: usize = 1000;

/// Energy, by how it is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Joules {
    /// On nodes that have a meter.
    pub measured: f64,
    /// On those that have only a profile.
    pub modelled: f64,
}

/// What a node draws now.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draw {
    /// The mean since its agent last looked.
    pub watts: f64,
    /// Whether that is from a meter.
    pub is_measured: bool,
    /// The ceiling that the agent has set, if it has.
    pub cap_mhz: Option<u32>,
}

/// What `frugal energy` shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Energy {
    /// Of all nodes, those that have left too.
    pub joules: Joules,
    /// Those whose agents post, by name.
    pub nodes: Vec<NodeEnergy>,
    /// Those that run, and the last that ended, by id.
    pub jobs: Vec<JobEnergy>,
}

/// One node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeEnergy {
    /// Its name.
    pub name: String,
    /// Idle power included.
    pub joules: Joules,
    /// Nothing without a meter or a profile.
    pub draw: Option<Draw>,
    /// Why it does not measure or pace as its operator asked.
    pub problem: Option<String>,
}

/// One application.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobEnergy {
    /// YARN's id for it.
    pub id: String,
    /// As its user wrote it.
    pub name: String,
    /// Its share of its nodes'.
    pub joules: Joules,
    /// What its containers did.
    pub demand: Demand,
    /// What it is like, once it has shown that.
    pub reference: Option<Reference>,
}

pub(crate) struct Job {
    /// Nothing once it has ended. Its nodes' last posts come after that.
    pub app: Option<AppId>,
    pub submission: Arc<Submission>,
    pub demand: Demand,
    pub reference: Option<Reference>,
    pub delay: Delay,
    /// What its plugin last said, and when.
    pub stages: Vec<Stage>,
    pub stages_at: Millis,
    joules: Joules,
}

#[derive(Default)]
pub(crate) struct Book {
    pub joules: Joules,
    nodes: FxHashMap<NodeId, NodeEnergy>,
    jobs: BTreeMap<String, Job>,
    ended: VecDeque<String>,
    clusters: Clusters,
}

impl Joules {
    fn add(&mut self, joules: f64, is_measured: bool) {
        *(if is_measured { &mut self.measured } else { &mut self.modelled }) += joules;
    }
}

impl Book {
    pub fn job(&self, id: &str) -> Option<&Job> {
        self.jobs.get(id)
    }

    pub fn job_mut(&mut self, id: &str) -> Option<&mut Job> {
        self.jobs.get_mut(id)
    }

    pub fn draw(&self, node: NodeId) -> Option<Draw> {
        self.nodes.get(&node)?.draw
    }

    pub fn open(&mut self, app: &App) {
        let job = Job {
            app: Some(app.id),
            submission: Arc::clone(&app.submission),
            demand: Demand::default(),
            reference: None,
            delay: Delay::default(),
            stages: Vec::new(),
            stages_at: Millis(0),
            joules: Joules::default(),
        };
        self.jobs.insert(app.submission.id.clone(), job);
    }

    pub fn close(&mut self, app: &App) {
        let id = &app.submission.id;
        let Some(job) = self.jobs.get_mut(id).filter(|job| job.app == Some(app.id)) else { return };
        (job.app, job.stages) = (None, Vec::new());
        self.clusters.add(&job.demand);
        self.ended.push_back(id.clone());
        if self.ended.len() > ENDED_KEPT
            && let Some(oldest) = self.ended.pop_front()
        {
            self.jobs.remove(&oldest);
        }
    }

    pub fn forget_node(&mut self, node: NodeId) {
        self.nodes.remove(&node);
    }

    pub fn note(&mut self, node: NodeId, activity: &Activity) {
        let is_measured = activity.draw.is_some_and(|draw| draw.is_measured);
        let own = self.nodes.entry(node).or_default();
        (own.draw, own.problem) = (activity.draw, activity.problem.clone());
        own.joules.add(activity.joules, is_measured);
        self.joules.add(activity.joules, is_measured);
        for (id, used) in &activity.jobs {
            if let Some(job) = self.jobs.get_mut(id) {
                job.joules.add(used.joules, is_measured);
                job.demand += used.demand;
                job.reference = self.clusters.matching(&job.demand);
            }
        }
    }

    /// Nothing until its agent has posted.
    pub fn of_node(&self, node: &Node) -> Option<NodeEnergy> {
        Some(NodeEnergy { name: node.name.clone(), ..self.nodes.get(&node.id)?.clone() })
    }

    pub fn first_job(&self, from: Bound<&String>) -> Option<&Job> {
        self.jobs.range::<String, _>((from, Bound::Unbounded)).next().map(|(_, job)| job)
    }
}

impl Job {
    /// Nothing until an agent has seen it work.
    pub fn energy(&self) -> Option<JobEnergy> {
        (self.demand.cpu_ms > 0.0).then(|| JobEnergy {
            id: self.submission.id.clone(),
            name: self.submission.name.clone(),
            joules: self.joules,
            demand: self.demand,
            reference: self.reference,
        })
    }
}
