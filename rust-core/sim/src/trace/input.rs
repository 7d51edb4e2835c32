//! Reads files of any format into one list of jobs.

use std::collections::BTreeMap;
use std::path::Path;

use frugal_scheduler::Millis;

use super::container_log::ContainerLog;
use super::files::{self, Log};
use super::format::Format;
use super::source::Source;
use super::{TracedJob, Warnings, applications, clock, jhist, spark, swim};
use crate::ScenarioError;

const LARGEST_SCENARIO: u64 = 16 << 20;
pub(super) const MOST_JOBS: usize = 500_000;
pub(super) const MOST_CONTAINERS: usize = 20_000_000;

/// What the files for `frugal simulate` hold.
pub enum Input {
    /// A scenario's text.
    Scenario(String),
    /// A trace's jobs.
    Trace(Vec<TracedJob>),
}

/// Jobs, as long as they are few enough to hold.
#[derive(Default)]
pub(super) struct Jobs {
    list: Vec<TracedJob>,
    containers: usize,
}

#[derive(Default)]
struct Found {
    /// From Spark and MapReduce.
    histories: Jobs,
    /// One for all the files, since a job's lines may be in two.
    container_log: ContainerLog,
    listed: applications::List,
    /// Their times count from the start of their trace.
    undated: Jobs,
}

impl Input {
    /// Reads files and folders, and tells each file's format by its content.
    pub fn read(
        paths: &[impl AsRef<Path>],
        warnings: &mut Warnings,
    ) -> Result<Self, ScenarioError> {
        let mut found = Found::default();
        for Log { parts, is_named } in files::logs(paths)? {
            let mut source = Source::open(&parts[0])?;
            let source = &mut source;
            match source.format() {
                Ok(Format::Scenario) if is_named && paths.len() == 1 => {
                    return source.text(LARGEST_SCENARIO).map(Self::Scenario);
                }
                Ok(Format::Applications) => found.listed.read(source)?,
                Ok(Format::ContainerLog) => found.container_log.read(source, warnings)?,
                Ok(Format::Swim) => swim::read(source, &mut found.undated, warnings)?,
                Ok(format @ (Format::JobHistory | Format::Spark)) => {
                    let job = match format {
                        Format::Spark => spark::read(source, &parts[1..], warnings),
                        _ => jhist::read(source, &parts[0], warnings),
                    };
                    match job {
                        Ok(job) => found.histories.add(job).map_err(|why| source.bad_file(why))?,
                        Err(fault) => leave_out(fault, is_named, warnings)?,
                    }
                }
                other => {
                    let why = other.map_or_else(|why| why, Format::misplaced);
                    leave_out(source.bad_file(why), is_named, warnings)?;
                }
            }
        }
        Ok(Self::Trace(found.merge(warnings)))
    }
}

/// One bad file does not spoil a folder of them.
fn leave_out(
    fault: ScenarioError,
    is_named: bool,
    warnings: &mut Warnings,
) -> Result<(), ScenarioError> {
    if is_named {
        return Err(fault);
    }
    warnings.add(format!("{fault}. The file is left out"));
    Ok(())
}

impl Jobs {
    pub fn add(&mut self, job: TracedJob) -> Result<(), String> {
        self.containers += job.containers();
        if self.list.len() >= MOST_JOBS || self.containers > MOST_CONTAINERS {
            return Err(too_many());
        }
        self.list.push(job);
        Ok(())
    }
}

pub(super) fn too_many() -> String {
    format!("a trace may have {MOST_JOBS} jobs and {MOST_CONTAINERS} containers, and it has more")
}

impl Found {
    fn merge(self, warnings: &mut Warnings) -> Vec<TracedJob> {
        let mut jobs = self.histories.list;
        jobs.extend(self.container_log.jobs(warnings));
        let mut jobs = self.listed.complete(each_once(jobs, warnings), warnings);
        let latest = jobs.iter().map(|it| it.submitted_ms).max().unwrap_or_default();
        if clock::may_be_seconds(latest) {
            warnings.add("the times look like seconds since 1970, but are read as milliseconds");
        }
        for unset in jobs.extract_if(.., |it| clock::is_unset(it.submitted_ms, latest)) {
            warnings.add(format!("job {:?} is left out: {}", unset.job.id, clock::UNSET));
        }
        let first = jobs.iter().map(|it| it.submitted_ms).min();
        let origin = first.filter(|&it| clock::is_date(it)).unwrap_or(Millis(0));
        let undated = self.undated.list.into_iter();
        jobs.extend(undated.map(|it| TracedJob { submitted_ms: origin + it.submitted_ms, ..it }));
        jobs.sort_by_key(|job| job.submitted_ms);
        jobs
    }
}

/// An application may have a log for each attempt, and be in the container log too.
fn each_once(jobs: Vec<TracedJob>, warnings: &mut Warnings) -> Vec<TracedJob> {
    let mut by_id = BTreeMap::<String, Vec<TracedJob>>::new();
    for job in jobs {
        by_id.entry(job.job.id.clone()).or_default().push(job);
    }
    for (id, same) in
        by_id.iter_mut().filter(|(id, it)| id.starts_with("application_") && it.len() > 1)
    {
        warnings.add(format!("{id} is in {} logs, and only the fullest is played", same.len()));
        same.sort_by_key(|it| (it.work_ms(), it.submitted_ms));
        same.drain(..same.len() - 1);
    }
    by_id.into_values().flatten().collect()
}
