//! Frugal's own record of what ran.

use std::collections::BTreeMap;

use frugal_scheduler::{ContainerRecord, Millis, Outcome, Role};
use serde::Deserialize;

use super::text::{self, Fault, Lines};
use super::{Tasks, TracedJob};

const LARGEST_MB: i64 = 1 << 30;
const LONGEST: Millis = Millis(10_000_000_000);

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

pub(super) fn recognises(mut lines: Lines) -> bool {
    lines.next().is_some_and(|(_, line)| line.starts_with('{'))
}

pub(super) fn read(lines: Lines) -> Result<Vec<ContainerRecord>, Fault> {
    let record = |line @ (number, _)| {
        let Versioned { version } = text::json(line)?;
        if version != ContainerRecord::VERSION {
            return Err(Fault::Line(
                number,
                format!("version {version} of the log needs a newer Frugal"),
            ));
        }
        let record: ContainerRecord = text::json(line)?;
        let is_possible = (1..LARGEST_MB).contains(&record.memory_mb)
            && (0..LARGEST_MB).contains(&record.vcores)
            && record.work_ms.max(record.ended_ms - record.submitted_ms) < LONGEST;
        is_possible
            .then_some(record)
            .ok_or(Fault::Line(number, "no container has that size or time".into()))
    };
    lines.map(record).collect()
}

pub(super) fn jobs(records: Vec<ContainerRecord>) -> impl Iterator<Item = TracedJob> {
    let mut by_job = BTreeMap::<String, Vec<ContainerRecord>>::new();
    for record in records {
        by_job.entry(record.job.id.clone()).or_default().push(record);
    }
    by_job.into_values().map(|mut records| {
        records.sort_by_key(|record| record.granted_ms);
        job(&records)
    })
}

/// Tasks count if they succeeded, and executors however they ended.
fn job(records: &[ContainerRecord]) -> TracedJob {
    let master = records.iter().find(|it| it.role == Role::Master);
    let counts = |it: &&ContainerRecord| match it.role {
        Role::Master => false,
        Role::Executor => true,
        _ => it.outcome == Outcome::Succeeded,
    };
    let mut groups = Vec::<Vec<&ContainerRecord>>::new();
    for record in records.iter().filter(counts) {
        // A MapReduce job has one size for each role.
        let is_alike = |other: &ContainerRecord| {
            other.role == record.role
                && (matches!(record.role, Role::Map | Role::Reducer)
                    || (other.memory_mb, other.vcores) == (record.memory_mb, record.vcores))
        };
        match groups.iter_mut().find(|group| is_alike(group[0])) {
            Some(group) => group.push(record),
            None => groups.push(vec![record]),
        }
    }
    let mut tasks = Vec::from_iter(groups.iter().map(|group| tasks(group)));
    tasks.sort_by_key(|tasks| tasks.role == Role::Reducer);
    // The log may begin after a job's maps.
    if tasks.first().is_some_and(|first| first.role == Role::Reducer) {
        tasks[0].role = Role::Map;
    }
    let idle_master = master.filter(|_| tasks.is_empty());
    TracedJob {
        job: records[0].job.clone(),
        submitted_ms: records.iter().map(|it| it.submitted_ms).min().unwrap_or_default(),
        master_mb: master.unwrap_or(&records[0]).memory_mb,
        master_work_ms: master.filter(|_| idle_master.is_none()).map(|it| it.work_ms),
        runs_ms: idle_master.map_or(Millis(0), |it| it.ended_ms - it.granted_ms),
        tasks,
    }
}

/// A reducer that started early is taken to have done as much again before the last map ended, or
/// what it could have done in the time that it had, if that is less.
fn tasks(group: &[&ContainerRecord]) -> Tasks {
    let early_work_ms = |it: &ContainerRecord| {
        let late_ms = (it.ended_ms - it.granted_ms - it.early_ms).0.max(1);
        it.work_ms.0 as f64 * (it.early_ms.0 as f64 / late_ms as f64).min(1.0)
    };
    let work_ms =
        Vec::from_iter(group.iter().map(|it| it.work_ms + Millis(early_work_ms(it) as u64)));
    let total_ms: f64 = work_ms.iter().map(|it| it.0 as f64).sum();
    Tasks {
        vcores: group[0].vcores.max(1),
        early_part: group.iter().map(|it| early_work_ms(it)).sum::<f64>() / total_ms.max(1.0),
        ..Tasks::new(group[0].role, group[0].memory_mb, work_ms)
    }
}
