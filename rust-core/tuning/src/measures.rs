//! What each recurring job's last run measured.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use frugal_scheduler::Submission;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::{Cluster, Job, MB};

const JOBS_KEPT: usize = 1024;
/// A task's CPU counter includes about this much of its start.
const COUNTED_START_MS: f64 = 700.0;
const INDEX_BYTES: f64 = 16.0;
/// Figures for each megabyte say nothing of an input this many times larger or smaller.
const COMPARABLE: f64 = 16.0;

/// How a tuned job ended, as its client saw it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Outcome {
    /// From the job's [`Advice`](crate::Advice).
    pub key: String,
    /// Whether it succeeded. Only then is the rest given.
    pub succeeded: bool,
    /// The sum of its splits' lengths.
    pub input_bytes: u64,
    /// How many maps it had.
    pub maps: u32,
    /// Whether the maps' output was compressed.
    pub compressed: bool,
    /// Hadoop's task and job counters, by name.
    pub counters: BTreeMap<String, u64>,
    /// The CPU time of each reducer.
    pub reducers_cpu_ms: Vec<u64>,
}

/// One run, mostly for each megabyte of its input. Work is as in the estimator.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    /// Its input.
    pub input_mb: f64,
    /// The work of the maps.
    pub map_ms_per_mb: f64,
    /// The work of the longest reducer.
    pub reducer_ms_per_mb: f64,
    /// The megabytes of sort buffer that were filled.
    pub buffer_per_mb: f64,
    /// The megabytes that went to reducers, before compression.
    pub shuffle_per_mb: f64,
    /// The part of those that compression left, when it was last used.
    pub packs_to: Option<f64>,
    /// Whether any task failed.
    pub had_failures: bool,
    /// A hash of its user's name. The runs that were stored without one count as one user's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<u64>,
}

/// The last run of each user's jobs, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measures(Vec<(u64, Measured)>);

impl Job {
    /// The same for each run of a recurring job.
    pub(crate) fn key(&self) -> String {
        let name = Submission { name: self.name.clone(), ..Submission::default() }.identity();
        let job = (name, [&self.mapper, &self.reducer, &self.input_format], self.reducers);
        let hash = match &self.program {
            Some(program) => FxBuildHasher.hash_one((job, program)),
            None => FxBuildHasher.hash_one(job),
        };
        format!("{hash:016x}")
    }
}

impl Measures {
    /// What this user's last run of the job measured, if its input was comparable.
    pub fn of(&self, user: &str, job: &Job) -> Option<&Measured> {
        let growth = |last: &Measured| job.input_bytes as f64 / MB / last.input_mb;
        let last = &self.0[self.position(user, &job.key())?].1;
        Some(last).filter(|last| (1.0 / COMPARABLE..=COMPARABLE).contains(&growth(last)))
    }

    /// Keeps a run's figures. A failure forgets the job, so that its next run assumes nothing.
    pub fn note(&mut self, user: &str, outcome: &Outcome, cluster: &Cluster) {
        let last = self.position(user, &outcome.key).map(|at| self.0.remove(at).1);
        if outcome.succeeded && outcome.input_bytes > 0 {
            let measured = measure(user, outcome, last.as_ref(), cluster.core_speed());
            self.0.push((id(user, &outcome.key), measured));
            self.trim();
        }
    }

    /// Makes room by forgetting the oldest runs of whoever has the most.
    pub(crate) fn trim(&mut self) {
        let mut seen = BTreeMap::new();
        let mut ranked = Vec::from_iter(self.0.drain(..).rev().enumerate().map(|(age, run)| {
            let newer_of_its_user: &mut usize = seen.entry(run.1.user).or_default();
            *newer_of_its_user += 1;
            (*newer_of_its_user, age, run)
        }));
        ranked.sort_by_key(|&(rank, age, _)| (rank, age));
        ranked.truncate(JOBS_KEPT);
        ranked.sort_by_key(|&(_, age, _)| age);
        self.0.extend(ranked.into_iter().rev().map(|(_, _, run)| run));
    }

    fn position(&self, user: &str, key: &str) -> Option<usize> {
        let wanted = id(user, key);
        self.0.iter().position(|&(id, _)| id == wanted)
    }
}

fn id(user: &str, key: &str) -> u64 {
    FxBuildHasher.hash_one((user, key))
}

fn measure(user: &str, outcome: &Outcome, last: Option<&Measured>, core_speed: f64) -> Measured {
    let counter = |name: &str| outcome.counters.get(name).copied().unwrap_or(0) as f64;
    let input_mb = outcome.input_bytes as f64 / MB;
    let work_per_mb = |cpu_ms: f64, tasks: u32| {
        (cpu_ms - COUNTED_START_MS * f64::from(tasks)).max(0.0) * core_speed / input_mb
    };
    let reducers_ms = outcome.reducers_cpu_ms.iter().map(|&ms| ms as f64);
    let maps_ms = counter("CPU_MILLISECONDS") - reducers_ms.clone().sum::<f64>();

    let (emitted, sent) = (counter("MAP_OUTPUT_BYTES"), counter("MAP_OUTPUT_MATERIALIZED_BYTES"));
    let records = counter("MAP_OUTPUT_RECORDS");
    let is_combined = counter("COMBINE_INPUT_RECORDS") > 0.0;
    let left = if is_combined { counter("COMBINE_OUTPUT_RECORDS") / records.max(1.0) } else { 1.0 };
    let shuffle = if outcome.compressed { emitted * left.min(1.0) } else { sent };
    let packs_to = outcome.compressed.then(|| sent / shuffle.max(1.0));
    Measured {
        input_mb,
        map_ms_per_mb: work_per_mb(maps_ms, outcome.maps),
        reducer_ms_per_mb: work_per_mb(reducers_ms.fold(0.0, f64::max), 1),
        buffer_per_mb: (emitted + INDEX_BYTES * records) / MB / input_mb,
        shuffle_per_mb: shuffle / MB / input_mb,
        packs_to: packs_to.or(last.and_then(|last| last.packs_to)),
        had_failures: counter("NUM_FAILED_MAPS") + counter("NUM_FAILED_REDUCES") > 0.0,
        user: Some(FxBuildHasher.hash_one(user)),
    }
}
