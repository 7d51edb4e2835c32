//! From the time for which containers were held, to what their job wanted of them.

use std::collections::VecDeque;

use frugal_scheduler::{Millis, Role};

use super::Tasks;

/// An executor's time in its container.
#[derive(Clone, Copy)]
pub(super) struct Stay {
    pub from: Millis,
    pub until: Millis,
    pub was_preempted: bool,
}

/// For each of these executors of one size, in the order of their starts, until when its job wanted
/// it; or nothing, if it only replaced another.
///
/// One that was preempted is wanted for as long as its replacement is, which is the next to start.
/// Without one it is wanted to the job's `end`. Whether it is preempted again is for the scheduler.
pub(super) fn wanted_until(stays: &[Stay], end: Millis) -> Vec<Option<Millis>> {
    let mut preempted = Vec::from_iter((0..stays.len()).filter(|&at| stays[at].was_preempted));
    preempted.sort_by_key(|&at| stays[at].until);
    let mut preempted = VecDeque::from(preempted);
    // The executor that each stands in for, which is itself at first.
    let mut firsts = Vec::<usize>::new();
    let mut wanted = vec![None; stays.len()];
    for (at, stay) in stays.iter().enumerate() {
        let is_replacement =
            preempted.front().is_some_and(|&it| it < at && stays[it].until <= stay.from);
        let replaced = is_replacement.then(|| preempted.pop_front()).flatten();
        firsts.push(replaced.map_or(at, |it| firsts[it]));
        wanted[firsts[at]] =
            Some(if stay.was_preempted { end.max(stay.until) } else { stay.until });
    }
    wanted
}

/// One task's time in its container.
pub(super) struct Run {
    /// How long a reducer ran before the last map ended.
    pub early_ms: Millis,
    /// How long it ran otherwise.
    pub late_ms: Millis,
    /// What it did in that latter time, at speed 1.
    pub work_ms: Millis,
}

impl Tasks {
    /// A reducer that started early is taken to have done as much again before the last map ended,
    /// or what it could have done in the time that it had, if that is less.
    pub(super) fn of_runs(role: Role, memory_mb: i64, vcores: i64, runs: &[Run]) -> Self {
        let early_work_ms = |it: &Run| {
            it.work_ms.as_f64() * (it.early_ms.as_f64() / it.late_ms.as_f64().max(1.0)).min(1.0)
        };
        let work_ms =
            Vec::from_iter(runs.iter().map(|it| it.work_ms + Millis(early_work_ms(it) as u64)));
        let total_ms: f64 = work_ms.iter().map(|it| it.as_f64()).sum();
        Self {
            vcores: vcores.max(1),
            early_part: runs.iter().map(early_work_ms).sum::<f64>() / total_ms.max(1.0),
            ..Self::new(role, memory_mb, work_ms)
        }
    }
}
