//! Frugal's own record of what ran.

use std::collections::BTreeMap;
use std::mem;

use frugal_scheduler::{ContainerRecord, Millis, Outcome, Role, Submission};
use serde::Deserialize;

use super::input::{MOST_JOBS, too_many};
use super::source::Source;
use super::stays::{self, Run, Stay};
use super::{Tasks, TracedJob, Warnings, clock};
use crate::ScenarioError;

const LARGEST_MB: i64 = 1 << 30;
/// How the ResourceManager starts each line.
const START: &str = "{\"version\":";

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

/// Each job's submission and records, by its id.
#[derive(Default)]
pub(super) struct ContainerLog(BTreeMap<String, (Submission, Vec<ContainerRecord>)>);

impl ContainerLog {
    pub fn read(
        &mut self,
        source: &mut Source,
        warnings: &mut Warnings,
    ) -> Result<(), ScenarioError> {
        while let Some(line) = source.line(warnings)? {
            // A write that failed leaves no line break before the next record.
            let (before, last) = line.split_at(line.rfind(START).unwrap_or(0));
            for text in [before, last].into_iter().filter(|it| !it.is_empty()) {
                let Some(mut record) = record(text, source, warnings)? else {
                    continue;
                };
                let job = mem::take(&mut record.job);
                record.node = String::new();
                self.0.entry(job.id.clone()).or_insert((job, Vec::new())).1.push(record);
            }
            if self.0.len() > MOST_JOBS {
                return Err(source.bad_file(too_many()));
            }
        }
        Ok(())
    }

    pub fn jobs(self, warnings: &mut Warnings) -> impl Iterator<Item = TracedJob> {
        self.0.into_values().map(|(submission, mut records)| {
            let latest = records.iter().map(|it| it.submitted_ms).max().unwrap_or_default();
            for _ in records.extract_if(.., |it| clock::is_unset(it.submitted_ms, latest)) {
                let id = &submission.id;
                warnings.add(format!("a record of job {id:?} is left out: {}", clock::UNSET));
            }
            records.sort_by_key(|record| record.granted_ms);
            job(submission, &records)
        })
    }
}

fn record(
    text: &str,
    source: &mut Source,
    warnings: &mut Warnings,
) -> Result<Option<ContainerRecord>, ScenarioError> {
    let record = match source.json(text, warnings)? {
        Some(Versioned { version: ContainerRecord::VERSION }) => source.json(text, warnings)?,
        Some(Versioned { version }) => {
            return Err(
                source.bad_line(format!("version {version} of the log needs a newer Frugal"))
            );
        }
        None => None,
    };
    let Some(record @ ContainerRecord { submitted_ms, granted_ms, ended_ms, .. }) = record else {
        return Ok(None);
    };
    let first = submitted_ms.min(granted_ms).min(ended_ms);
    let last = submitted_ms.max(granted_ms).max(ended_ms);
    let why = if clock::is_unset(first, last) {
        clock::UNSET
    } else if record.work_ms.max(last - first) >= clock::LONGEST {
        "it lasts over 115 days"
    } else if (1..LARGEST_MB).contains(&record.memory_mb)
        && (0..LARGEST_MB).contains(&record.vcores)
    {
        return Ok(Some(record));
    } else {
        return Err(source.bad_line("no container has that size"));
    };
    source.skip(why, warnings).map(|()| None)
}

/// Tasks count if they succeeded, and executors however they ended.
fn job(job: Submission, records: &[ContainerRecord]) -> TracedJob {
    let master = records.iter().find(|it| it.role == Role::Master);
    let end = records.iter().map(|it| it.ended_ms).max().unwrap_or_default();
    let counts = |it: &&ContainerRecord| match it.role {
        Role::Master => false,
        Role::Executor => true,
        _ => it.outcome == Outcome::Succeeded,
    };
    let (mut groups, mut places) = (Vec::<Vec<&ContainerRecord>>::new(), BTreeMap::new());
    for record in records.iter().filter(counts) {
        // A MapReduce job has one size for each role.
        let has_sizes = !matches!(record.role, Role::Map | Role::Reducer);
        let kind = (record.role as u8, has_sizes.then_some((record.memory_mb, record.vcores)));
        let at = *places.entry(kind).or_insert(groups.len());
        groups.resize_with(places.len(), Vec::new);
        groups[at].push(record);
    }
    let mut tasks = Vec::from_iter(groups.iter().map(|group| tasks(group, end)));
    tasks.sort_by_key(|tasks| tasks.role == Role::Reducer);
    // The log may begin after a job's maps.
    if tasks.first().is_some_and(|first| first.role == Role::Reducer) {
        tasks[0].role = Role::Map;
    }
    let idle_master = master.filter(|_| tasks.is_empty());
    TracedJob {
        job,
        submitted_ms: records.iter().map(|it| it.submitted_ms).min().unwrap_or_default(),
        master_mb: master.unwrap_or(&records[0]).memory_mb,
        master_work_ms: master.filter(|_| idle_master.is_none()).map(|it| it.work_ms),
        runs_ms: idle_master.map_or(Millis(0), |it| it.ended_ms - it.granted_ms),
        tasks,
        record: Default::default(),
    }
}

fn tasks(group: &[&ContainerRecord], end: Millis) -> Tasks {
    let stays = group.iter().map(|it| Stay {
        from: it.granted_ms,
        until: it.ended_ms,
        was_preempted: it.role == Role::Executor && it.recalled,
    });
    let wanted = group.iter().zip(stays::wanted_until(&Vec::from_iter(stays), end));
    let runs = wanted.filter_map(|(it, until)| {
        let late_ms = it.ended_ms - it.granted_ms - it.early_ms;
        let speed = it.work_ms.as_f64() / late_ms.as_f64().max(1.0);
        let more_ms = Millis(((until? - it.ended_ms).as_f64() * speed) as u64).min(clock::LONGEST);
        Some(Run { early_ms: it.early_ms, late_ms, work_ms: it.work_ms + more_ms })
    });
    Tasks::of_runs(group[0].role, group[0].memory_mb, group[0].vcores, &Vec::from_iter(runs))
}
