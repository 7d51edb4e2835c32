//! The figures by which runs are compared.

use std::collections::BTreeMap;

use frugal_scheduler::Hints;
use serde::Serialize;

use crate::records::Records;
use crate::report::{JobReport, JobState};
use crate::scenario::{Group, Job, Role, Scenario};

/// Figures over a run's finished jobs. Times are in seconds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// Over all of them.
    pub all: Times,
    /// Over each user's.
    pub users: BTreeMap<String, Times>,
    /// From the first submission to the last end.
    pub makespan: f64,
    /// The part of the nodes' usable CPU, over the makespan, that went to tasks that succeeded.
    pub cpu_use: f64,
    /// The part of their memory that containers held.
    pub memory_use: f64,
    /// Jain's index over the users' mean slowdowns, which is 1 when those are equal.
    pub fairness_of_users: f64,
    /// The same over the jobs' slowdowns.
    pub fairness_of_jobs: f64,
    /// How many containers were loans.
    pub loans: usize,
    /// How many of those were recalled.
    pub recalls: usize,
    /// How many jobs had a deadline.
    pub deadlines: usize,
    /// How many of those ended by it.
    pub deadlines_met: usize,
}

/// Some jobs' times from submission to end.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Times {
    /// How many jobs there were.
    pub jobs: usize,
    /// The mean.
    pub mean: f64,
    /// The mean, with each job counting for its `frugal.weight`.
    pub weighted_mean: f64,
    /// The median.
    pub median: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The longest.
    pub longest: f64,
    /// The mean of each job's time over the least that it could take on the empty cluster.
    pub mean_slowdown: f64,
}

#[derive(Clone, Copy)]
struct Sample {
    seconds: f64,
    weight: f64,
    slowdown: f64,
}

impl Summary {
    pub(crate) fn of(
        scenario: &Scenario,
        reports: &[JobReport],
        records: &Records,
    ) -> Option<Self> {
        let pairs = scenario.jobs.iter().zip(reports);
        let finished = pairs.filter(|(_, report)| report.state == JobState::Finished);
        let spans = finished.filter_map(|(job, it)| Some((job, it.submitted_ms?, it.ended_ms?)));
        let (first, last) =
            (spans.clone().map(|it| it.1).min()?, spans.clone().map(|it| it.2).max()?);
        let makespan_ms = (last - first).0.max(1) as f64;

        let capacity = scenario.usable_capacity();
        let fastest = scenario.nodes.iter().map(|node| node.speed).fold(0.0, f64::max);
        let mut by_user = BTreeMap::<&str, Vec<Sample>>::new();
        for (job, from, to) in spans.clone() {
            let took_ms = (to - from).0 as f64;
            by_user.entry(&job.user).or_default().push(Sample {
                seconds: took_ms / 1000.0,
                weight: Hints::read(&job.tags).unwrap_or_default().weight,
                slowdown: took_ms / least_ms(job, fastest, capacity).max(1.0),
            });
        }
        let all = Vec::from_iter(by_user.values().flatten().copied());
        let users = BTreeMap::from_iter(
            by_user.into_iter().map(|(user, it)| (user.to_owned(), Times::of(it))),
        );

        let deadline = |job: &Job| Hints::read(&job.tags).ok()?.deadline;
        let deadlines_met =
            spans.clone().filter(|(job, from, to)| Some(*to - *from) <= deadline(job)).count();
        let work_ms: f64 = spans.flat_map(|(job, ..)| &job.groups).map(Group::work_ms).sum();
        let held = records.history.iter().map(|it| {
            let until = it.ended.map_or(last, |(at, _)| at.min(last));
            (until - it.granted.max(first)).0 as f64 * it.size.memory_mb() as f64
        });
        let memory_mb: i64 = scenario.nodes.iter().map(|node| node.capacity.memory_mb()).sum();
        Some(Self {
            makespan: makespan_ms / 1000.0,
            cpu_use: work_ms / (capacity * makespan_ms),
            memory_use: held.sum::<f64>() / (memory_mb as f64 * makespan_ms),
            fairness_of_users: jain(users.values().map(|times| times.mean_slowdown)),
            fairness_of_jobs: jain(all.iter().map(|sample| sample.slowdown)),
            loans: records.history.iter().filter(|it| it.loan).count(),
            recalls: records.history.iter().filter(|it| it.loan && it.recalled).count(),
            deadlines: scenario.jobs.iter().filter_map(deadline).count(),
            deadlines_met,
            all: Times::of(all),
            users,
        })
    }
}

impl Times {
    fn of(mut samples: Vec<Sample>) -> Self {
        samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let count = samples.len() as f64;
        let sum = |part: fn(&Sample) -> f64| samples.iter().map(part).sum::<f64>();
        let percentile = |part| percentile(&samples, part).seconds;
        Self {
            jobs: samples.len(),
            mean: sum(|it| it.seconds) / count,
            weighted_mean: sum(|it| it.weight * it.seconds) / sum(|it| it.weight),
            median: percentile(0.5),
            p95: percentile(0.95),
            longest: percentile(1.0),
            mean_slowdown: sum(|it| it.slowdown) / count,
        }
    }
}

/// The least of some `sorted` values that this `part` of them do not exceed.
pub(crate) fn percentile<T: Copy>(sorted: &[T], part: f64) -> T {
    sorted[(part * sorted.len() as f64).ceil() as usize - 1]
}

/// A bound on a job's time: its master's start, then each phase's longest task or its total work.
fn least_ms(job: &Job, fastest: f64, capacity: f64) -> f64 {
    let phases = job.groups.iter().map(|group| {
        let longest = group.times.iter().take(group.count).max().map_or(0.0, |it| it.0 as f64);
        let least_ms = (longest / fastest).max(group.work_ms() / capacity);
        (group.role, group.delay.0 as f64 + least_ms * (1.0 - group.early_part))
    });
    let tasks_ms =
        phases.fold(
            0.0,
            |so_far, (role, ms)| if role == Role::Reduce { so_far + ms } else { ms.max(so_far) },
        );
    job.start_up(fastest).0 as f64 + tasks_ms.max(job.runs.0 as f64)
}

fn jain(values: impl Iterator<Item = f64> + Clone) -> f64 {
    let squares: f64 = values.clone().map(|it| it * it).sum();
    values.clone().sum::<f64>().powi(2) / (values.count() as f64 * squares)
}
