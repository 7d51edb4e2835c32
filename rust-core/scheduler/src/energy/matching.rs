//! Which reference workload is a job like? K-Means over what jobs were seen to demand.

use std::collections::VecDeque;
use std::ops::AddAssign;

use frugal_model::check_figure;
use serde::{Deserialize, Serialize};

use super::Reference;

/// Less CPU time than this is mostly the start of JVMs.
const TELLING_MS: f64 = 5000.0;
const JOBS_KEPT: usize = 64;
const ROUNDS: usize = 8;
/// Each reference counts as this many jobs, so that a cluster keeps its meaning.
const ANCHOR: f64 = 16.0;

/// The references' demands, from Hadoop's Pi, TeraGen and Terasort: the CPU's share, and the
/// megabytes streamed and spilled in a second of CPU time.
const SEEDS: [[f64; 3]; 3] = [[0.92, 6.0, 0.2], [0.62, 36.0, 0.2], [0.93, 46.0, 9.0]];

type Point = [f64; 3];

/// What some containers did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Demand {
    /// Their CPU time.
    pub cpu_ms: f64,
    /// That time, each part weighted by how nearly they had all the CPU that they could use.
    pub short_ms: f64,
    /// What they read and wrote, on sockets too.
    pub streamed_mb: f64,
    /// What they wrote to the node's own disks.
    pub spilled_mb: f64,
}

impl AddAssign for Demand {
    fn add_assign(&mut self, more: Self) {
        self.cpu_ms += more.cpu_ms;
        self.short_ms += more.short_ms;
        self.streamed_mb += more.streamed_mb;
        self.spilled_mb += more.spilled_mb;
    }
}

impl Demand {
    pub(super) fn check(&self) -> Result<(), String> {
        let figures = [self.cpu_ms, self.short_ms, self.streamed_mb, self.spilled_mb];
        figures.into_iter().try_for_each(|it| check_figure("a demand", it, 0.0..=1e12))
    }

    /// The part of their time in which a faster CPU would have helped.
    pub(crate) fn cpu_share(&self) -> f64 {
        (self.short_ms / self.cpu_ms.max(1.0)).min(1.0)
    }

    fn point(&self) -> Option<Point> {
        let per_second = |mb: f64| 1000.0 * mb / self.cpu_ms;
        (self.cpu_ms >= TELLING_MS).then(|| {
            scaled([self.cpu_share(), per_second(self.streamed_mb), per_second(self.spilled_mb)])
        })
    }
}

/// Rates differ by factors, so they are compared in logarithms.
fn scaled([cpu, streamed, spilled]: [f64; 3]) -> Point {
    [2.0 * cpu, streamed.ln_1p(), spilled.ln_1p()]
}

/// One cluster of jobs around each reference.
pub(super) struct Clusters {
    centres: [Point; 3],
    jobs: VecDeque<Point>,
}

impl Default for Clusters {
    fn default() -> Self {
        Self { centres: SEEDS.map(scaled), jobs: VecDeque::new() }
    }
}

impl Clusters {
    pub fn matching(&self, demand: &Demand) -> Option<Reference> {
        demand.point().map(|point| self.nearest(point))
    }

    /// Moves the centres to take in a job that has ended.
    pub fn add(&mut self, demand: &Demand) {
        let Some(point) = demand.point() else { return };
        self.jobs.truncate(JOBS_KEPT - 1);
        self.jobs.push_front(point);
        for _ in 0..ROUNDS {
            self.centres = Reference::ALL.map(|reference| {
                let members = self.jobs.iter().filter(|&&job| self.nearest(job) == reference);
                let (seed, count) = (scaled(SEEDS[reference as usize]), members.clone().count());
                std::array::from_fn(|axis| {
                    let sum: f64 = members.clone().map(|job| job[axis]).sum();
                    (ANCHOR * seed[axis] + sum) / (ANCHOR + count as f64)
                })
            });
        }
    }

    fn nearest(&self, point: Point) -> Reference {
        let distance = |reference: &Reference| -> f64 {
            self.centres[*reference as usize].iter().zip(point).map(|(a, b)| (a - b).powi(2)).sum()
        };
        let all = Reference::ALL.into_iter();
        all.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(Reference::Cpu)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn demand(share: f64, streamed_mb: f64, spilled_mb: f64) -> Demand {
        let seconds = 10.0;
        Demand {
            cpu_ms: 1000.0 * seconds,
            short_ms: 1000.0 * seconds * share,
            streamed_mb: streamed_mb * seconds,
            spilled_mb: spilled_mb * seconds,
        }
    }

    #[test]
    fn a_job_is_matched_once_it_has_shown_enough() {
        let clusters = Clusters::default();
        let jobs = [demand(0.95, 2.0, 0.0), demand(0.2, 300.0, 0.0), demand(0.8, 60.0, 20.0)];
        assert_eq!(jobs.map(|it| clusters.matching(&it)), Reference::ALL.map(Some));
        assert_eq!(clusters.matching(&Demand { cpu_ms: 900.0, ..jobs[1] }), None);
    }

    #[test]
    fn the_boundary_follows_the_jobs_of_a_cluster() {
        let mut clusters = Clusters::default();
        let between = demand(0.85, 24.0, 0.1);
        assert_eq!(clusters.matching(&between), Some(Reference::Io));
        for _ in 0..JOBS_KEPT {
            clusters.add(&demand(1.0, 14.0, 0.1));
            clusters.add(&demand(0.3, 400.0, 0.1));
        }
        assert_eq!(clusters.matching(&between), Some(Reference::Cpu));
    }
}
