//! Spark's event logs. YARN sees only executors, so each becomes a container that is asked for when
//! it was added, and whose work is the time for which it was wanted.

mod allocation;
mod sizes;

use std::collections::BTreeMap;
use std::mem;
use std::path::PathBuf;

use frugal_scheduler::{Millis, Role, Submission};
use serde::Deserialize;

use self::sizes::{Profile, Properties};
use super::record::{self, Attempt, Framework, Host, Hosts, Part, Record, Spark};
use super::source::Source;
use super::stays::{self, Stay};
use super::{Tasks, TracedJob, Warnings, clock, split_tags};
use crate::ScenarioError;

/// Executors that were added within one such span are asked for together.
const SPAN_MS: u64 = 10_000;
/// Little of a log is kept, so it may be of any size that is not out of all proportion to its file.
const MOST_TIMES_PACKED: u64 = 200;
const MOST_EXECUTORS: usize = 500_000;
/// Of an application with more tasks or stages than this, only the executors are kept.
const MOST_TASKS: usize = 2_000_000;

/// Spark writes many more kinds of event, and any listener may add its own.
#[derive(Deserialize)]
struct Kind {
    #[serde(rename = "Event")]
    name: String,
}

const KINDS: [&str; 9] = [
    "ApplicationStart",
    "ApplicationEnd",
    "EnvironmentUpdate",
    "ResourceProfileAdded",
    "ExecutorAdded",
    "ExecutorRemoved",
    "StageSubmitted",
    "TaskEnd",
    "BlockManagerAdded",
];

/// The fields that matter, of any of those kinds.
#[derive(Deserialize)]
struct Event {
    #[serde(rename = "Timestamp")]
    at: Option<Millis>,
    #[serde(rename = "App Name")]
    name: Option<String>,
    #[serde(rename = "App ID")]
    id: Option<String>,
    #[serde(rename = "User")]
    user: Option<String>,
    #[serde(rename = "Executor ID")]
    executor: Option<String>,
    #[serde(rename = "Executor Info")]
    executor_info: Option<ExecutorInfo>,
    #[serde(rename = "Removed Reason")]
    reason: Option<String>,
    #[serde(rename = "Task Info")]
    task_info: Option<TaskInfo>,
    #[serde(rename = "Task Executor Metrics")]
    metrics: Option<Metrics>,
    #[serde(rename = "Stage ID")]
    stage: Option<u32>,
    #[serde(rename = "Stage Info")]
    stage_info: Option<StageInfo>,
    #[serde(rename = "Spark Properties")]
    properties: Option<Properties>,
    #[serde(rename = "Resource Profile Id")]
    profile: Option<u32>,
    #[serde(rename = "Executor Resource Requests")]
    requests: Option<Profile>,
}

#[derive(Deserialize)]
struct ExecutorInfo {
    #[serde(rename = "Host")]
    host: Option<String>,
    #[serde(rename = "Total Cores")]
    cores: u16,
    #[serde(rename = "Resource Profile Id", default)]
    profile: u32,
}

#[derive(Deserialize)]
struct TaskInfo {
    #[serde(rename = "Finish Time")]
    finished: Millis,
    #[serde(rename = "Launch Time")]
    launched: Option<Millis>,
    #[serde(rename = "Host")]
    host: Option<String>,
    #[serde(rename = "Executor ID")]
    executor: Option<String>,
    #[serde(rename = "Failed", default)]
    has_failed: bool,
    #[serde(rename = "Killed", default)]
    was_killed: bool,
}

#[derive(Deserialize)]
struct StageInfo {
    #[serde(rename = "Stage ID")]
    id: u32,
    #[serde(rename = "Submission Time")]
    submitted: Option<Millis>,
}

/// Resident bytes, which are 0 without `spark.executor.processTreeMetrics.enabled`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Metrics {
    #[serde(rename = "ProcessTreeJVMRSSMemory")]
    java: i64,
    #[serde(rename = "ProcessTreePythonRSSMemory")]
    python: i64,
    #[serde(rename = "ProcessTreeOtherRSSMemory")]
    other: i64,
}

struct Executor {
    profile: u32,
    cores: u16,
    host: Option<Host>,
    peak_mb: Option<u32>,
    added: Millis,
    /// When, and whether it was preempted.
    removed: Option<(Millis, bool)>,
}

#[derive(Default)]
struct Application {
    start: Option<(Millis, Event)>,
    properties: Properties,
    profiles: BTreeMap<u32, Profile>,
    executors: BTreeMap<String, Executor>,
    /// When the driver's own block manager was added, which is about when its master registered.
    registered: Option<Millis>,
    stages: BTreeMap<u32, Millis>,
    attempts: Vec<Attempt>,
    hosts: Hosts,
    first_date: Option<Millis>,
    last: Millis,
    has_ended: bool,
}

/// Reads a log, with the `later` parts that it has if it rolls.
pub(super) fn read(
    source: &mut Source,
    later: &[PathBuf],
    warnings: &mut Warnings,
) -> Result<TracedJob, ScenarioError> {
    let mut application = Application::default();
    application.read(source, warnings)?;
    for part in later {
        application.read(&mut Source::open(part)?, warnings)?;
    }
    let has_ended = application.has_ended;
    let job = application.job(source, warnings).map_err(|why| source.bad_file(why))?;
    if !has_ended {
        warnings
            .add(source.bad_file("the application had not ended, and is played to its last event"));
    }
    Ok(job)
}

impl Application {
    fn read(&mut self, source: &mut Source, warnings: &mut Warnings) -> Result<(), ScenarioError> {
        source.limit = source.limit.max(source.size.saturating_mul(MOST_TIMES_PACKED));
        while let Some(line) = source.line(warnings)? {
            let name = source.json(&line, warnings)?.map(|it: Kind| it.name).unwrap_or_default();
            if let Some(kind) = name.strip_prefix("SparkListener").filter(|it| KINDS.contains(it))
                && let Some(event) = source.json::<Event>(&line, warnings)?
            {
                match event.at.filter(|&at| clock::is_unset(at, self.last)) {
                    Some(_) if kind != "ApplicationStart" => source.skip(clock::UNSET, warnings)?,
                    _ => self.note(kind, event).map_err(|why| source.bad_line(why))?,
                }
            }
        }
        Ok(())
    }

    fn note(&mut self, kind: &str, mut event: Event) -> Result<(), String> {
        let at = event.at.or(event.task_info.as_ref().map(|it| it.finished));
        self.last = self.last.max(at.unwrap_or_default());
        self.first_date = self.first_date.or(at.filter(|&it| clock::is_date(it)));
        let lacks = |field| format!("the event lacks its {field:?}");
        let at = at.ok_or_else(|| lacks("Timestamp"));
        let executor = event.executor.take().ok_or_else(|| lacks("Executor ID"));
        match kind {
            "ApplicationStart" if self.start.as_ref().is_some_and(|(_, it)| it.id != event.id) => {
                return Err("a second application starts here. Give each its own file".into());
            }
            "ApplicationStart" => self.start = Some((at?, event)),
            "ApplicationEnd" => self.has_ended = at.map(|_| true)?,
            "EnvironmentUpdate" => {
                self.properties = event.properties.ok_or_else(|| lacks("Spark Properties"))?;
                self.properties
                    .master_mb()
                    .and(self.properties.executor_mb(&Profile::default()))?;
            }
            "ResourceProfileAdded" => self.profiles.extend(event.profile.zip(event.requests)),
            "ExecutorAdded" => {
                let info = event.executor_info.ok_or_else(|| lacks("Executor Info"))?;
                let ExecutorInfo { host, cores, profile } = info;
                let host = host.map(|it| self.hosts.get(it));
                let added =
                    Executor { profile, cores, host, peak_mb: None, added: at?, removed: None };
                self.executors.insert(executor?, added);
            }
            "BlockManagerAdded" => self.registered = self.registered.or(at.ok()),
            "StageSubmitted" if self.stages.len() < MOST_TASKS => {
                if let Some(StageInfo { id, submitted: Some(at) }) = event.stage_info {
                    self.stages.entry(id).or_insert(at);
                }
            }
            "TaskEnd" if self.attempts.len() <= MOST_TASKS => _ = self.note_task(event),
            "ExecutorRemoved" => {
                // YarnAllocator says "was preempted", or "a YARN event (e.g., preemption)".
                let removed = (at?, event.reason.is_some_and(|it| it.contains("preempt")));
                self.executors
                    .entry(executor?)
                    .and_modify(|it| it.removed = it.removed.or(Some(removed)));
            }
            _ => {}
        }
        match self.executors.len().max(self.profiles.len()) > MOST_EXECUTORS {
            true => Err(format!("the application has over {MOST_EXECUTORS} executors")),
            false => Ok(()),
        }
    }

    fn note_task(&mut self, event: Event) -> Option<()> {
        let (info, metrics) = (event.task_info?, event.metrics.unwrap_or_default());
        if let Some(executor) = info.executor.and_then(|it| self.executors.get_mut(&it)) {
            let bytes = metrics.java.saturating_add(metrics.python).saturating_add(metrics.other);
            executor.peak_mb = executor.peak_mb.max(record::measured_mb(bytes));
        }
        let is_useful = !info.has_failed && !info.was_killed;
        self.attempts.push(Attempt {
            part: event.stage.filter(|_| is_useful).map_or(Part::Nothing, Part::Stage),
            host: self.hosts.get(info.host?),
            from: info.launched.filter(|&it| !clock::is_unset(it, info.finished))?,
            until: info.finished,
            peak_mb: None,
        });
        Some(())
    }

    fn record(&mut self, began: Millis) -> Result<Record, String> {
        let executors = self.executors.values().map(|it| {
            Ok(record::Executor {
                host: it.host.clone(),
                memory_mb: self.memory_mb(it.profile)?,
                added: it.added.max(began),
                removed: it.removed.map_or(self.last, |(at, _)| at),
                peak_mb: it.peak_mb,
            })
        });
        let mut executors = executors.collect::<Result<Vec<_>, String>>()?;
        executors.sort_by_key(|it| it.added);
        let spark = Spark {
            allocation: self.properties.allocation(),
            is_in_cluster: self.properties.is_in_cluster(),
            waits_until: began + self.properties.patience(),
            stages: mem::take(&mut self.stages),
            executors,
        };
        let attempts = Some(mem::take(&mut self.attempts)).filter(|it| it.len() <= MOST_TASKS);
        Ok(Record {
            registered: self.registered.filter(|&it| it >= began),
            ended: self.has_ended.then_some(self.last),
            attempts: attempts.unwrap_or_default(),
            framework: Framework::Spark(Box::new(spark)),
            ..Record::default()
        })
    }

    /// Spark sizes the executors of profile 0 by the properties alone.
    fn memory_mb(&self, profile: u32) -> Result<i64, String> {
        let own = self.profiles.get(&profile).filter(|_| profile != 0);
        self.properties.executor_mb(own.unwrap_or(&Profile::default()))
    }

    fn job(mut self, source: &Source, warnings: &mut Warnings) -> Result<TracedJob, String> {
        let (mut began, start) =
            self.start.take().ok_or("it has no SparkListenerApplicationStart")?;
        if let Some(date) = self.first_date.filter(|&it| clock::is_unset(began, it)) {
            began = date;
            warnings.add(source.bad_file(format!("the start is left out: {}", clock::UNSET)));
        }
        if self.last - began >= clock::LONGEST {
            return Err("the application lasts over 115 days".into());
        }
        let (tasks, record) = (self.executors(began)?, self.record(began)?);
        let (name, properties) = (start.name.unwrap_or_default(), &self.properties);
        Ok(TracedJob {
            job: Submission {
                id: start.id.unwrap_or_else(|| name.clone()),
                name,
                user: start.user.unwrap_or_default(),
                queue: properties.get("yarn.queue").unwrap_or("default").to_owned(),
                application_type: "SPARK".to_owned(),
                at: None,
                is_restartable: true,
                tags: split_tags(properties.get("yarn.tags")),
            },
            submitted_ms: began,
            master_mb: properties.master_mb()?,
            master_work_ms: None,
            runs_ms: if tasks.is_empty() { self.last - began } else { Millis(0) },
            tasks,
            record,
        })
    }

    fn executors(&self, began: Millis) -> Result<Vec<Tasks>, String> {
        let mut alike = BTreeMap::<_, Vec<Stay>>::new();
        for it in self.executors.values() {
            let (until, was_preempted) = it.removed.unwrap_or((self.last, false));
            let from = if clock::is_unset(it.added, began) { began } else { it.added };
            alike.entry((it.cores, it.profile)).or_default().push(Stay {
                from,
                until,
                was_preempted,
            });
        }
        let mut groups = BTreeMap::<_, Vec<Millis>>::new();
        for (info, mut stays) in alike {
            stays.sort_by_key(|it| it.from);
            for (stay, until) in stays.iter().zip(stays::wanted_until(&stays, self.last)) {
                if let Some(until) = until {
                    let span = (stay.from - began).0 / SPAN_MS;
                    groups.entry((span, info)).or_default().push(until - stay.from);
                }
            }
        }
        let tasks = groups.into_iter().map(|((span, (cores, profile)), work_ms)| {
            let memory_mb = self.memory_mb(profile)?;
            Ok(Tasks {
                vcores: cores.max(1).into(),
                delay_ms: Millis(span * SPAN_MS),
                ..Tasks::new(Role::Executor, memory_mb, work_ms)
            })
        });
        tasks.collect()
    }
}
