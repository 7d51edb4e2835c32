//! Tasks that should take about equally long: one application's, of one priority and size.

use frugal_model::{Millis, NodeId, Resources, Role, Source};

use super::distance::Penalty;
use crate::ledger::{Cluster, Limit, Node};

const SAMPLES_KEPT: usize = 16;
/// Times that differ by less than this factor may do so by chance.
const UNEXPLAINED: f64 = 1.5;
/// Disks are blamed for a difference between nodes when they leave at most this part as much of it
/// unexplained as CPUs do, in logarithms.
const BETTER_EXPLAINED: f64 = 0.7;

/// One task that succeeded, or as much of a slow one as it was let run.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub node: NodeId,
    pub took: Millis,
    pub crowd: f64,
    /// The prior for what reading from another node added to it.
    pub distance: f64,
}

impl Sample {
    /// Its work, reading included, by what is now believed of its node.
    fn effort_ms(&self, node: &Node, limit: Limit) -> f64 {
        self.took.as_f64().max(1.0) * node.rating.speed(limit).rate(self.crowd)
    }
}

struct Entry {
    sample: Sample,
    /// Whether its own node has learned from it.
    taught: bool,
    /// The other nodes that have learned by comparison with it. Each does so once, so that one
    /// long task cannot make every task elsewhere look quick.
    witnessed_for: Vec<NodeId>,
}

pub(super) struct Kind {
    pub priority: i32,
    pub size: Resources,
    pub role: Role,
    pub limit: Limit,
    /// The typical task's time at speed 1.
    pub work_ms: Option<f64>,
    penalty: Penalty,
    entries: Vec<Entry>,
}

impl Kind {
    pub fn new(priority: i32, size: Resources, role: Role) -> Self {
        Self {
            priority,
            size,
            role,
            limit: Limit::Cpu,
            work_ms: None,
            penalty: Penalty::default(),
            entries: Vec::new(),
        }
    }

    /// Adds a sample, and drops those of nodes that have left.
    pub fn push(&mut self, sample: Sample, cluster: &Cluster) {
        self.learn_distance(sample, cluster);
        self.entries.push(Entry { sample, taught: false, witnessed_for: Vec::new() });
        self.entries.retain(|entry| cluster.get(entry.sample.node).is_some());
        super::trim_fairly(&mut self.entries, SAMPLES_KEPT, |entry| entry.sample.node);
    }

    /// The factor by which a task's work grows where the prior is `distance`.
    pub fn stretch(&self, distance: f64) -> f64 {
        1.0 + self.penalty.scale * distance
    }

    /// The most work that a recent task had on this node.
    pub fn longest_work_ms(&self, node: &Node) -> Option<f64> {
        let there = self.samples().filter(|sample| sample.node == node.id);
        there.map(|sample| self.work_of(sample, node, self.limit)).reduce(f64::max)
    }

    pub fn longest(&self) -> Millis {
        self.samples().map(|sample| sample.took).max().unwrap_or_default()
    }

    /// Whether a task took clearly longer than was expected on its node.
    pub fn finds_slow(&self, sample: Sample, cluster: &Cluster) -> bool {
        self.work_ms.is_some_and(|usual| {
            self.work_of(sample, &cluster[sample.node], self.limit) > UNEXPLAINED * usual
        })
    }

    /// Decides which part of a machine best explains how the nodes differ.
    pub fn find_limit(&mut self, cluster: &Cluster) {
        let has_known_disk =
            |sample: Sample| cluster[sample.node].rating.disk_source != Source::Assumed;
        let is_disk_bound = self.samples().any(has_known_disk) && {
            let [by_cpu, by_disk] =
                [Limit::Cpu, Limit::Disk].map(|limit| self.disagreement(cluster, limit));
            by_cpu > UNEXPLAINED.ln() && by_disk < BETTER_EXPLAINED * by_cpu
        };
        self.limit = if is_disk_bound { Limit::Disk } else { Limit::Cpu };
    }

    /// The newest sample that can now be compared with other nodes' samples, and the rate at which
    /// its node must have run it. Each is returned once.
    pub fn next_comparison(&mut self, cluster: &Cluster) -> Option<(Sample, f64)> {
        let mut untaught = self.entries.iter().enumerate().rev().filter(|(_, own)| !own.taught);
        let (own, witness) = untaught.find_map(|(at, own)| {
            let node = own.sample.node;
            let can_witness =
                |other: &Entry| other.sample.node != node && !other.witnessed_for.contains(&node);
            Some((at, self.entries.iter().position(can_witness)?))
        })?;
        let sample = self.entries[own].sample;
        self.entries[own].taught = true;
        self.entries[witness].witnessed_for.push(sample.node);

        let elsewhere = self.median_work_ms(cluster, self.limit, |node| node != sample.node)?;
        Some((sample, elsewhere * self.stretch(sample.distance) / sample.took.as_f64().max(1.0)))
    }

    pub fn update_work(&mut self, cluster: &Cluster) {
        self.work_ms = self.median_work_ms(cluster, self.limit, |_| true).or(self.work_ms);
    }

    /// Compares a sample with the last on its node that had its data there if this one had not, or
    /// the other way round.
    fn learn_distance(&mut self, sample: Sample, cluster: &Cluster) {
        let is_local = |it: &Sample| it.distance == 0.0;
        let differs = |it: &Sample| it.node == sample.node && is_local(it) != is_local(&sample);
        let other = self.samples().filter(differs).last();
        if let Some((other, node)) = other.zip(cluster.get(sample.node)) {
            let (near, far) = if is_local(&sample) { (sample, other) } else { (other, sample) };
            let ratio = far.effort_ms(node, self.limit) / near.effort_ms(node, self.limit);
            self.penalty.compare(ratio, far.distance);
        }
    }

    /// A sample's work, had its data been on its node.
    fn work_of(&self, sample: Sample, node: &Node, limit: Limit) -> f64 {
        sample.effort_ms(node, limit) / self.stretch(sample.distance)
    }

    /// The logarithm of the widest ratio between two nodes' ideas of the work.
    fn disagreement(&self, cluster: &Cluster, limit: Limit) -> f64 {
        let on_its_node =
            |sample: Sample| self.median_work_ms(cluster, limit, |node| node == sample.node);
        let works = self.samples().filter_map(on_its_node);
        let (least, most) = works.fold((f64::INFINITY, 0.0_f64), |(least, most), work| {
            (least.min(work), most.max(work))
        });
        (most / least).ln()
    }

    fn median_work_ms(
        &self,
        cluster: &Cluster,
        limit: Limit,
        on: impl Fn(NodeId) -> bool,
    ) -> Option<f64> {
        let samples = self.samples().filter(|sample| on(sample.node));
        let mut works: Vec<f64> =
            samples.map(|sample| self.work_of(sample, &cluster[sample.node], limit)).collect();
        works.sort_by(f64::total_cmp);
        let upper = works.get(works.len() / 2)?;
        Some((works[(works.len() - 1) / 2] * upper).sqrt())
    }

    fn samples(&self) -> impl Iterator<Item = Sample> {
        self.entries.iter().map(|entry| entry.sample)
    }
}
