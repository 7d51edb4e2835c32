//! The nodes' speeds and cores, from the times of like tasks on different nodes and in different
//! crowds.
//!
//! A task's work is its node's speed times the core time that it had: `min(1, cores / busy)` of its
//! duration. Like tasks have like work, so `ln(core time) = ln(work) - ln(speed) + noise`, which
//! is fitted by Huber's robust least squares. Nodes of one size are taken to have as many cores,
//! and that number is the one that fits best.

use std::collections::BTreeMap;

use super::crowd::{Crowd, Span};
use crate::trace::Board;

/// A task further than this from its like, in log time, counts less.
const SCATTER: f64 = 0.1;
/// A node is drawn towards those of its size as if by this many tasks.
const PULL: f64 = 0.3;
/// Cores other than the vcores must lower the misfit to this part.
const CLEARLY_BETTER: f64 = 0.9;
const CORES: [u32; 14] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128];
const ROUNDS: usize = 40;
const MOST_SAMPLES: usize = 50_000;
const MOST_OF_A_KIND: usize = 200;
/// The time of a shorter task is mostly overhead.
const SHORTEST_MS: u64 = 100;

struct Sample {
    kind: usize,
    node: usize,
    span: Span,
}

struct Evidence<'a> {
    crowds: &'a [Crowd],
    samples: Vec<Sample>,
    /// The position of each node's size among the sizes.
    sizes: Vec<usize>,
}

struct Fit {
    /// For each size.
    cores: Vec<f64>,
    /// For each node.
    log_speeds: Vec<f64>,
    /// For each size.
    misfits: Vec<f64>,
}

/// Sets each node's speed and cores from `kinds` of like tasks. The middle node's speed is 1.
/// Returns how many tasks told of each node.
pub(super) fn infer(nodes: &mut [Board], crowds: &[Crowd], kinds: Vec<Vec<Span>>) -> Vec<usize> {
    let mut declared = BTreeMap::new();
    let sizes = Vec::from_iter(nodes.iter().map(|it| {
        let next = declared.len();
        *declared.entry((it.memory_mb, it.vcores)).or_insert(next)
    }));
    let mut vcores = vec![1.0; declared.len()];
    declared.iter().for_each(|(&(_, count), &size)| vcores[size] = count.max(1) as f64);
    let evidence = Evidence { crowds, samples: samples(kinds), sizes };

    // A change to one size alone may not help where all of them are wrong.
    let as_declared = evidence.improve(evidence.fit(vcores.clone()));
    let from_one = evidence.improve(evidence.fit(vec![1.0; vcores.len()]));
    let is_better = from_one.misfit() < CLEARLY_BETTER * as_declared.misfit();
    let mut best = if is_better { from_one } else { as_declared };
    // Where the tasks do not tell, the vcores stand.
    for (size, &cores) in vcores.iter().enumerate() {
        let declared = evidence.refit(&best, size, cores);
        best = if best.beats(&declared, size) { best } else { declared };
    }

    let mut sorted = best.log_speeds.clone();
    sorted.sort_by(f64::total_cmp);
    let mut counts = vec![0; nodes.len()];
    evidence.samples.iter().for_each(|it| counts[it.node] += 1);
    for (at, node) in nodes.iter_mut().enumerate() {
        node.speed = (best.log_speeds[at] - sorted[sorted.len() / 2]).exp().clamp(0.01, 100.0);
        node.cores = best.cores[evidence.sizes[at]];
    }
    counts
}

/// A bounded number of the tasks that have a like.
fn samples(mut kinds: Vec<Vec<Span>>) -> Vec<Sample> {
    for spans in &mut kinds {
        spans.retain(|it| it.node.is_some() && (it.until - it.from).0 >= SHORTEST_MS);
        *spans =
            spans.iter().copied().step_by(spans.len().div_ceil(MOST_OF_A_KIND).max(1)).collect();
    }
    kinds.retain(|it| it.len() > 1);
    let step = kinds.iter().map(Vec::len).sum::<usize>().div_ceil(MOST_SAMPLES).max(1);
    let samples = kinds.into_iter().step_by(step).enumerate().flat_map(|(kind, spans)| {
        spans.into_iter().filter_map(move |span| Some(Sample { kind, node: span.node?, span }))
    });
    samples.collect()
}

impl Evidence<'_> {
    /// Tries other numbers of cores, for one size after another.
    fn improve(&self, mut best: Fit) -> Fit {
        for size in (0..best.cores.len()).cycle().take(2 * best.cores.len()) {
            let own = self.crowds.iter().zip(&self.sizes).filter(|(_, it)| **it == size);
            let crowd = own.map(|(crowd, _)| crowd.largest()).max().unwrap_or(0);
            // Any number of cores beyond the largest crowd fits as well as that.
            let candidates = CORES.into_iter().filter(|&it| it < crowd).chain([crowd.max(1)]);
            let fits = candidates.map(|cores| self.refit(&best, size, cores.into()));
            let other = fits.min_by(|a, b| a.misfit().total_cmp(&b.misfit()));
            best = other.filter(|it| it.beats(&best, size)).unwrap_or(best);
        }
        best
    }

    fn refit(&self, fit: &Fit, size: usize, cores: f64) -> Fit {
        let mut all = fit.cores.clone();
        all[size] = cores;
        self.fit(all)
    }

    fn fit(&self, cores: Vec<f64>) -> Fit {
        let times = self.crowds.iter().zip(&self.sizes).map(|(crowd, &size)| crowd.on(cores[size]));
        let times = Vec::from_iter(times);
        let logs =
            Vec::from_iter(self.samples.iter().map(|it| times[it.node].of(it.span).max(1.0).ln()));
        let kinds = self.samples.last().map_or(0, |it| it.kind + 1);
        let (mut log_speeds, mut gaps) = (vec![0.0; self.sizes.len()], vec![0.0; logs.len()]);
        for _ in 0..ROUNDS {
            let weighed = || {
                let weights = gaps.iter().map(|gap: &f64| SCATTER / gap.abs().max(SCATTER));
                self.samples.iter().zip(&logs).zip(weights)
            };
            let works =
                weighed().map(|((it, log), weight)| (it.kind, log + log_speeds[it.node], weight));
            let works = means(kinds, works);
            let speeds =
                || weighed().map(|((it, log), weight)| (it.node, works[it.kind] - log, weight));
            let usual = speeds().map(|(node, speed, weight)| (self.sizes[node], speed, weight));
            let usual = means(cores.len(), usual);
            let pulls =
                self.sizes.iter().enumerate().map(|(node, &size)| (node, usual[size], PULL));
            log_speeds = means(self.sizes.len(), speeds().chain(pulls));
            let samples = self.samples.iter().zip(&logs);
            gaps = samples.map(|(it, log)| log + log_speeds[it.node] - works[it.kind]).collect();
        }
        let mut misfits = vec![0.0; cores.len()];
        for (sample, gap) in self.samples.iter().zip(gaps) {
            let near = gap.abs().min(SCATTER);
            misfits[self.sizes[sample.node]] += near * (gap.abs() - near / 2.0);
        }
        Fit { cores, log_speeds, misfits }
    }
}

impl Fit {
    fn misfit(&self) -> f64 {
        self.misfits.iter().sum()
    }

    /// Whether it is clearly better than one that differs in the cores of this size.
    fn beats(&self, other: &Self, size: usize) -> bool {
        other.misfit() - self.misfit() > (1.0 - CLEARLY_BETTER) * other.misfits[size] + 1e-6
    }
}

/// The weighted mean of each of `count` groups, from (group, value, weight). An empty one has 0.
fn means(count: usize, values: impl Iterator<Item = (usize, f64, f64)>) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); count];
    for (group, value, weight) in values {
        sums[group] = (sums[group].0 + value * weight, sums[group].1 + weight);
    }
    sums.into_iter().map(|(sum, weight)| if weight > 0.0 { sum / weight } else { 0.0 }).collect()
}
