//! Tasks that should take about equally long: one application's, of one priority and size.

use crate::ledger::Cluster;
use crate::{Millis, NodeId, Resources};

const SAMPLES_KEPT: usize = 16;

/// One task that succeeded.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub node: NodeId,
    pub took: Millis,
    pub crowd: f64,
}

impl Sample {
    /// Its work, by what is now believed of its node.
    fn work_ms(&self, cluster: &Cluster) -> Option<f64> {
        let rate = cluster.get(self.node)?.speed.rate(self.crowd);
        Some(self.took.as_f64().max(1.0) * rate)
    }
}

struct Entry {
    sample: Sample,
    /// Whether its own node has learned from it.
    taught: bool,
    /// Whether another node has learned by comparison with it. That happens once, so that one long
    /// task cannot make every task elsewhere look quick.
    witnessed: bool,
}

pub(super) struct Kind {
    pub priority: i32,
    pub size: Resources,
    /// The typical task's time at speed 1.
    pub work_ms: Option<f64>,
    entries: Vec<Entry>,
}

impl Kind {
    pub fn new(priority: i32, size: Resources) -> Self {
        Self {
            priority,
            size,
            work_ms: None,
            entries: Vec::new(),
        }
    }

    pub fn push(&mut self, sample: Sample) {
        self.entries.push(Entry {
            sample,
            taught: false,
            witnessed: false,
        });
        super::trim_fairly(&mut self.entries, SAMPLES_KEPT, |entry| entry.sample.node);
    }

    pub fn longest(&self) -> Millis {
        let times = self.entries.iter().map(|entry| entry.sample.took);
        times.max().unwrap_or_default()
    }

    /// The newest sample that can now be compared with other nodes' samples, and the rate at which
    /// its node must have run it. Each is returned once.
    pub fn next_comparison(&mut self, cluster: &Cluster) -> Option<(Sample, f64)> {
        self.entries
            .retain(|entry| cluster.get(entry.sample.node).is_some());
        let mut untaught = self
            .entries
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, own)| !own.taught);
        let (own, witness) = untaught.find_map(|(at, own)| {
            let can_witness =
                |other: &Entry| !other.witnessed && other.sample.node != own.sample.node;
            Some((at, self.entries.iter().position(can_witness)?))
        })?;
        self.entries[own].taught = true;
        self.entries[witness].witnessed = true;

        let sample = self.entries[own].sample;
        let elsewhere = self.median_work_ms(cluster, |other| other.node != sample.node)?;
        Some((sample, elsewhere / sample.took.as_f64().max(1.0)))
    }

    pub fn update_work(&mut self, cluster: &Cluster) {
        self.work_ms = self.median_work_ms(cluster, |_| true).or(self.work_ms);
    }

    fn median_work_ms(&self, cluster: &Cluster, include: impl Fn(&Sample) -> bool) -> Option<f64> {
        let samples = self
            .entries
            .iter()
            .map(|entry| entry.sample)
            .filter(include);
        let mut works: Vec<f64> = samples
            .filter_map(|sample| sample.work_ms(cluster))
            .collect();
        works.sort_by(f64::total_cmp);
        let upper = works.get(works.len() / 2)?;
        Some((works[(works.len() - 1) / 2] * upper).sqrt())
    }
}
