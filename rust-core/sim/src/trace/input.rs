//! Reads files of any format into one list of jobs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use frugal_scheduler::Millis;

use super::container_log::ContainerLog;
use super::files::{self, Log};
use super::format::Format;
use super::source::Source;
use super::{Board, TracedJob, Warnings, applications, clock, jhist, spark, swim};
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
        for log in files::logs(paths)? {
            let source = &mut Source::open(&log.parts[0])?;
            match source.format() {
                Ok(Format::Scenario) if log.is_named && paths.len() == 1 => {
                    return source.text(LARGEST_SCENARIO).map(Self::Scenario);
                }
                Ok(Format::ContainerLog) => found.container_log.read(source, warnings)?,
                Ok(Format::Swim) => swim::read(source, &mut found.undated, warnings)?,
                _ => found.read_stock(&log, source, warnings)?,
            }
        }
        Ok(Self::Trace(found.merge(warnings)))
    }
}

/// What a stock cluster has recorded: its lists of nodes and applications, and its jobs' logs.
#[derive(Default)]
pub struct Archive {
    /// Those of the last list that was read.
    pub(crate) nodes: Vec<Board>,
    found: Found,
}

impl Archive {
    /// Adds files and folders, but for what is in the folder `except`.
    pub fn read(
        &mut self,
        paths: &[impl AsRef<Path>],
        except: &Path,
        warnings: &mut Warnings,
    ) -> Result<(), ScenarioError> {
        let except = except.canonicalize().ok();
        for log in files::logs(paths)? {
            let folder = log.parts[0].parent().and_then(|it| it.canonicalize().ok());
            if !log.is_named && folder == except {
                continue;
            }
            let source = &mut Source::open(&log.parts[0])?;
            match source.format() {
                Ok(Format::Nodes) => self.nodes = Board::read_list(source, warnings)?,
                Ok(format @ (Format::ContainerLog | Format::Scenario | Format::Swim)) => {
                    let why = format!("{}. frugal simulate takes that", format.misplaced());
                    leave_out(source.bad_file(why), log.is_named, warnings)?;
                }
                _ => self.found.read_stock(&log, source, warnings)?,
            }
        }
        Ok(())
    }

    /// Adds a job that was read from a server.
    pub fn add(&mut self, job: TracedJob) -> Result<(), String> {
        self.found.histories.add(job)
    }

    /// The listed applications of this type that have ended, were submitted in the last `span` of
    /// the records, and have no log yet.
    pub fn lacking(&self, kind: &str, span: Millis) -> Vec<String> {
        let logged = BTreeSet::from_iter(self.found.histories.list.iter().map(|it| &*it.job.id));
        let start = self.start_of(span);
        let wanted = self.found.listed.ended().filter(|&(id, own, submitted)| {
            own.eq_ignore_ascii_case(kind) && submitted >= start && !logged.contains(id)
        });
        // An id becomes part of an address.
        let is_plain = |id: &&str| id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        wanted.map(|(id, ..)| id).filter(is_plain).map(String::from).collect()
    }

    /// The jobs that ran in the last `span` of the records, and the applications that still run.
    pub(crate) fn jobs(mut self, span: Millis, warnings: &mut Warnings) -> [Vec<TracedJob>; 2] {
        let start = self.start_of(span);
        if self.found.listed.ended().next().is_none() {
            warnings
                .add("no application that has ended is listed, so Spark jobs' waits are not known");
        }
        self.found.listed.keep_from(start);
        let running = self.found.listed.take_running();
        let ids = BTreeSet::from_iter(running.iter().map(|it| &it.job.id));
        let is_over = |it: &TracedJob| it.record.ended.is_some_and(|ended| ended <= start);
        self.found.histories.list.retain(|it| !is_over(it) && !ids.contains(&it.job.id));
        [self.found.merge(warnings), running]
    }

    /// The moment that is `span` before the last submission of a job that has ended.
    pub(crate) fn start_of(&self, span: Millis) -> Millis {
        let logged = self.found.histories.list.iter().filter(|it| it.record.ended.is_some());
        let listed = self.found.listed.ended().map(|(.., submitted)| submitted);
        logged.map(|it| it.submitted_ms).chain(listed).max().unwrap_or_default() - span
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
    /// Reads a list of applications, a job history or an event log, and names any other file.
    fn read_stock(
        &mut self,
        Log { parts, is_named }: &Log,
        source: &mut Source,
        warnings: &mut Warnings,
    ) -> Result<(), ScenarioError> {
        let job = match source.format() {
            Ok(Format::Applications) => return self.listed.read(source),
            Ok(Format::Spark) => spark::read(source, &parts[1..], warnings),
            Ok(Format::JobHistory) => jhist::read(source, &parts[0], warnings),
            other => Err(source.bad_file(other.map_or_else(|why| why, Format::misplaced))),
        };
        match job {
            Ok(job) => self.histories.add(job).map_err(|why| source.bad_file(why)),
            Err(fault) => leave_out(fault, *is_named, warnings),
        }
    }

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
