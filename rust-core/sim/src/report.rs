//! What came of a run, as data and as text.

use std::collections::BTreeMap;
use std::fmt;

use frugal_scheduler::{ContainerRecord, Millis};
use serde::Serialize;

use crate::manager::{Manager, app_id};
use crate::scenario::{Expectation, Job, Scenario};
use crate::summary::Summary;

/// What came of a run. Every time is in virtual milliseconds from its start.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// Always true: these figures are no measurement.
    pub simulated: bool,
    /// When the run ended.
    pub ended_ms: Millis,
    /// The settings that are not applied, or act differently.
    pub notices: Vec<String>,
    /// Figures over the jobs that finished, if any did.
    pub summary: Option<Summary>,
    /// The jobs, in the order of the file.
    pub jobs: Vec<JobReport>,
    /// The nodes, in the order of the file.
    pub nodes: Vec<NodeReport>,
    /// Every container, in the order of the grants.
    pub containers: Vec<ContainerReport>,
    /// The expectations, in the order of the file.
    pub expectations: Vec<Verdict>,
    /// The invariants that the engine broke, which ended the run.
    pub violations: Vec<String>,
    /// What the engine wrote for the container log, if the settings name one.
    #[serde(skip)]
    pub log: Vec<ContainerRecord>,
}

/// One job.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct JobReport {
    /// Its name in the file.
    pub name: String,
    /// How it ended.
    pub state: JobState,
    /// When it was submitted.
    pub submitted_ms: Option<Millis>,
    /// When its first master was granted.
    pub started_ms: Option<Millis>,
    /// When it ended.
    pub ended_ms: Option<Millis>,
    /// Why it was rejected, or what it still waits for.
    pub reason: Option<String>,
}

/// How a job ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum JobState {
    /// The run ended first.
    Unfinished,
    /// Every task succeeded.
    Finished,
    /// A task or its master failed too often.
    Failed,
    /// The scenario killed it.
    Killed,
    /// Its queue did not take it, or its gang could never start.
    Rejected,
}

/// One node.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NodeReport {
    /// Its name in the file.
    pub name: String,
    /// The engine's estimate at the end. Only its ratio to another node's means anything.
    pub learned_speed: Option<f64>,
}

/// One container.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ContainerReport {
    /// The job's name.
    pub job: String,
    /// `am`, `maps`, `reduces`, `tasks` or `executors`.
    pub role: &'static str,
    /// The node's name.
    pub node: String,
    /// Its memory, after rounding.
    pub memory_mb: i64,
    /// Whether its room was lent.
    pub loan: bool,
    /// Whether it was recalled or preempted.
    pub recalled: bool,
    /// When its master asked for the task that it ran.
    pub asked_ms: Option<Millis>,
    /// When it was granted.
    pub granted_ms: Millis,
    /// When it ended.
    pub ended_ms: Option<Millis>,
}

/// One `expect` line.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    /// Its number in the file.
    pub line: usize,
    /// The line itself.
    pub text: String,
    /// What was found instead; none if it was met.
    pub failure: Option<String>,
}

impl JobReport {
    pub(crate) fn new(job: &Job) -> Self {
        Self {
            name: job.name.own.clone(),
            state: JobState::Unfinished,
            submitted_ms: None,
            started_ms: None,
            ended_ms: None,
            reason: None,
        }
    }
}

impl Verdict {
    pub(crate) fn new(expectation: &Expectation) -> Self {
        Self {
            line: expectation.line,
            text: expectation.text.clone(),
            failure: Some("the run ended before then".to_owned()),
        }
    }
}

impl Report {
    pub(crate) fn new(
        scenario: &Scenario,
        mut manager: Manager,
        mut jobs: Vec<JobReport>,
        expectations: Vec<Verdict>,
    ) -> Self {
        for &job in manager.records.apps.keys() {
            jobs[job].reason = manager.engine.explain(app_id(job));
        }
        let log = manager.engine.take_records();
        let nodes = scenario.nodes.iter().enumerate();
        let nodes = nodes.map(|(at, node)| NodeReport {
            name: node.name.own.clone(),
            learned_speed: manager.learned_speed(at),
        });
        let containers = manager.records.history.iter().map(|it| ContainerReport {
            job: scenario.jobs[it.job].name.own.clone(),
            role: it.role.name(),
            node: scenario.nodes[it.node].name.own.clone(),
            memory_mb: it.size.memory_mb(),
            loan: it.loan,
            recalled: it.recalled,
            asked_ms: it.asked,
            granted_ms: it.granted,
            ended_ms: it.ended.map(|(at, _)| at),
        });
        Self {
            simulated: true,
            ended_ms: manager.now,
            notices: scenario.notices.iter().map(ToString::to_string).collect(),
            summary: Summary::of(scenario, &jobs, &manager.records),
            jobs,
            nodes: nodes.collect(),
            containers: containers.collect(),
            expectations,
            violations: manager.violations,
            log,
        }
    }

    /// Whether every invariant held and every expectation was met.
    pub fn passed(&self) -> bool {
        self.violations.is_empty() && self.expectations.iter().all(|it| it.failure.is_none())
    }

    fn write_jobs(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = column("job", self.jobs.iter().map(|job| &job.name));
        writeln!(f, "{:width$}  submitted    started      ended       took  state", "job")?;
        for job in &self.jobs {
            write!(f, "{:width$}", job.name)?;
            let took = job.ended_ms.zip(job.submitted_ms).map(|(to, from)| to - from);
            for time in [job.submitted_ms, job.started_ms, job.ended_ms, took] {
                write!(f, " {:>10}", time.map_or("-".to_owned(), seconds))?;
            }
            match &job.reason {
                Some(reason) => writeln!(f, "  {}: {reason}", job.state)?,
                None => writeln!(f, "  {}", job.state)?,
            }
        }
        Ok(())
    }

    fn write_nodes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ran = BTreeMap::<&str, BTreeMap<_, usize>>::new();
        for it in &self.containers {
            let on_node = ran.entry(&it.node).or_default();
            *on_node.entry((&it.job, it.role)).or_default() += 1;
        }
        let speeds = self.nodes.iter().filter_map(|node| node.learned_speed);
        let fastest = speeds.fold(0.0, f64::max);
        let width = column("node", self.nodes.iter().map(|node| &node.name));
        writeln!(f, "{:width$}  learned speed  ran", "node")?;
        for node in &self.nodes {
            let speed = node.learned_speed.map(|it| format!("{:.2}", it / fastest));
            let counts = ran.remove(&*node.name).unwrap_or_default().into_iter();
            let counts = counts.map(|((job, role), count)| format!("{count} {job}.{role}"));
            let counts = Vec::from_iter(counts).join(", ");
            let counts = if counts.is_empty() { "nothing" } else { &counts };
            let speed = speed.as_deref().unwrap_or("-");
            writeln!(f, "{:width$}  {speed:>13}  {counts}", node.name)?;
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Simulated, not measured: {} of virtual time.\n", seconds(self.ended_ms))?;
        for notice in &self.notices {
            writeln!(f, "{notice}\n")?;
        }
        self.write_jobs(f)?;
        writeln!(f)?;
        self.write_nodes(f)?;
        for violation in &self.violations {
            writeln!(f, "\nThe engine broke an invariant: {violation}")?;
        }
        let all = self.expectations.iter();
        let failed = Vec::from_iter(all.filter_map(|it| Some((it, it.failure.as_ref()?))));
        if let all @ 1.. = self.expectations.len() {
            writeln!(f, "\nExpectations met: {} of {all}.", all - failed.len())?;
        }
        for (verdict, failure) in failed {
            writeln!(f, "line {}: {}\n  but {failure}", verdict.line, verdict.text)?;
        }
        Ok(())
    }
}

impl fmt::Display for JobState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

pub(crate) fn seconds(time: Millis) -> String {
    format!("{:.1} s", time.0 as f64 / 1000.0)
}

fn column<'a>(heading: &str, names: impl Iterator<Item = &'a String>) -> usize {
    names.fold(heading.len(), |width, name| width.max(name.chars().count()))
}
