//! Memory that containers held and made no use of.

use std::collections::BTreeMap;

use frugal_scheduler::Millis;
use serde::Serialize;

use crate::Report;
use crate::scenario::{Job, Role};
use crate::trace::record::{Framework, Part, Record};

/// The memory of the tasks and executors whose use is recorded.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct MemoryUse {
    /// How many containers they are.
    pub containers: usize,
    /// What they held.
    pub held_gb_hours: f64,
    /// The part of that which was above each one's peak.
    pub unused_gb_hours: f64,
}

/// Figures in GB-hours.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Memory {
    /// Of all jobs. It is recorded, and no scheduler changes it.
    pub all: MemoryUse,
    /// The same by user.
    pub users: BTreeMap<String, MemoryUse>,
    /// What reducers really held before their last map ended.
    pub early_reducers_gb_hours: f64,
    /// The same, simulated under Frugal.
    pub frugal_early_reducers_gb_hours: f64,
}

fn gb_hours(memory_mb: i64, time: Millis) -> f64 {
    memory_mb as f64 / 1024.0 * time.as_f64() / 3.6e6
}

impl Memory {
    /// Adds what really happened to a job.
    pub(super) fn add(&mut self, job: &Job, record: &Record) {
        let size_mb =
            |role| job.groups.iter().find(|it| it.role == role).map(|it| it.size.memory_mb());
        let maps_end = record.maps_end();
        for it in &record.attempts {
            let is_reducer = matches!(it.part, Part::Reducer(_));
            if let Some(size_mb) = size_mb(if is_reducer { Role::Reduce } else { Role::Map }) {
                self.add_container(&job.user, size_mb, it.peak_mb, it.until - it.from);
                let early = if is_reducer { maps_end.min(it.until) - it.from } else { Millis(0) };
                self.early_reducers_gb_hours += gb_hours(size_mb, early);
            }
        }
        if let Framework::Spark(spark) = &record.framework {
            for it in &spark.executors {
                self.add_container(&job.user, it.memory_mb, it.peak_mb, it.removed - it.added);
            }
        }
    }

    fn add_container(&mut self, user: &str, size_mb: i64, peak_mb: Option<u32>, time: Millis) {
        let Some(peak_mb) = peak_mb else {
            return;
        };
        for sum in [&mut self.all, self.users.entry(user.to_owned()).or_default()] {
            sum.containers += 1;
            sum.held_gb_hours += gb_hours(size_mb, time);
            sum.unused_gb_hours += gb_hours((size_mb - i64::from(peak_mb)).max(0), time);
        }
    }
}

/// For each job of a simulation, what its reducers held before its last map ended.
pub(super) fn early_reducers(report: &Report) -> BTreeMap<&str, f64> {
    let of = |role: Role| report.containers.iter().filter(move |it| it.role == role.name());
    let mut maps_ends = BTreeMap::<&str, Option<Millis>>::new();
    for map in of(Role::Map) {
        let end = maps_ends.entry(&map.job).or_default();
        *end = map.ended_ms.max(*end);
    }
    let mut held = BTreeMap::new();
    for it in of(Role::Reduce) {
        let until = maps_ends.get(&*it.job).copied().flatten().min(it.ended_ms);
        let early = until.unwrap_or_default() - it.granted_ms;
        *held.entry(&*it.job).or_default() += gb_hours(it.memory_mb, early);
    }
    held
}
