//! What a job's tasks have come to so far, and what they came to the last time that it ran.

use frugal_model::{Resources, Role, Submission};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize};

const JOBS_KEPT: usize = 1024;
/// The master, maps, retried maps and reducers.
const TALLIES_STORED: usize = 4;

/// The tasks of one priority and size that seem to have succeeded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub role: Role,
    pub priority: i32,
    #[serde(deserialize_with = "amounts")]
    pub size: Resources,
    pub tasks: u32,
    pub total_work_ms: f64,
}

fn amounts<'de, D: Deserializer<'de>>(from: D) -> Result<Resources, D::Error> {
    Deserialize::deserialize(from).map(Resources)
}

impl Tally {
    pub(super) fn mean_work_ms(tallies: &[Self], priority: i32, size: Resources) -> Option<f64> {
        let tally = tallies.iter().find(|it| it.priority == priority && it.size == size)?;
        Some(tally.total_work_ms / f64::from(tally.tasks))
    }
}

/// The last run of each job. Jobs of different users are never the same, whatever their names.
#[derive(Default)]
pub(super) struct LastRuns {
    /// Each with its place among the runs so far.
    runs: FxHashMap<u64, (u64, Vec<Tally>)>,
    count: u64,
}

impl LastRuns {
    pub fn of(&self, job: &Submission) -> Vec<Tally> {
        self.runs.get(&job.identity()).map(|(_, tallies)| tallies.clone()).unwrap_or_default()
    }

    pub fn note(&mut self, job: &Submission, tallies: Vec<Tally>) {
        self.insert(job.identity(), tallies);
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<(u64, Vec<Tally>)> {
        let mut runs = Vec::from_iter(&self.runs);
        runs.sort_by_key(|(_, (place, _))| place);
        let first = |tallies: &[Tally]| tallies[..tallies.len().min(TALLIES_STORED)].to_vec();
        runs.into_iter().map(|(&job, (_, tallies))| (job, first(tallies))).collect()
    }

    /// Takes up stored runs, as older than its own.
    pub fn restore(&mut self, stored: Vec<(u64, Vec<Tally>)>) {
        let is_sound = |it: &Tally| {
            let is_possible = |amount| (0..1 << 40).contains(amount);
            it.tasks > 0
                && (0.0..1e15).contains(&it.total_work_ms)
                && it.size.0.iter().all(is_possible)
        };
        let own = self.all();
        let stored = stored.into_iter().rev().take(JOBS_KEPT).rev();
        for (job, mut tallies) in stored.chain(own) {
            tallies.retain(is_sound);
            tallies.truncate(TALLIES_STORED);
            self.insert(job, tallies);
        }
    }

    fn insert(&mut self, job: u64, tallies: Vec<Tally>) {
        self.count += 1;
        self.runs.insert(job, (self.count, tallies));
        if self.runs.len() > JOBS_KEPT {
            let oldest = self.runs.values().map(|&(place, _)| place).min();
            self.runs.retain(|_, &mut (place, _)| Some(place) != oldest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(user: &str, name: &str) -> Submission {
        Submission { user: user.into(), name: name.into(), ..Submission::default() }
    }

    #[test]
    fn the_job_that_ran_longest_ago_is_forgotten() {
        let tally = Tally {
            role: Role::Map,
            priority: 0,
            size: Resources::ZERO,
            tasks: 1,
            total_work_ms: 1.0,
        };
        let mut runs = LastRuns::default();
        for nth in 0..=JOBS_KEPT {
            runs.note(&job("etl", &format!("job{nth}")), vec![tally]);
        }
        assert_eq!([0, 1].map(|nth| runs.of(&job("etl", &format!("job{nth}"))).len()), [0, 1]);
    }
}
