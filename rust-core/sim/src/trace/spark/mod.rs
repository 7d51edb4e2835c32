//! Spark's event logs. YARN sees only executors, so each becomes a container that is asked for when
//! it was added, and whose work is the time for which it was wanted.

mod sizes;

use std::collections::BTreeMap;
use std::path::PathBuf;

use frugal_scheduler::{Millis, Role, Submission};
use serde::Deserialize;

use self::sizes::{Profile, Properties};
use super::source::Source;
use super::stays::{self, Stay};
use super::{Tasks, TracedJob, Warnings, clock, split_tags};
use crate::ScenarioError;

/// Executors that were added within one such span are asked for together.
const SPAN_MS: u64 = 10_000;
/// Little of a log is kept, so it may be of any size that is not out of all proportion to its file.
const MOST_TIMES_PACKED: u64 = 200;
const MOST_EXECUTORS: usize = 500_000;

/// Spark writes many more kinds of event, and any listener may add its own.
#[derive(Deserialize)]
struct Kind {
    #[serde(rename = "Event")]
    name: String,
}

const KINDS: [&str; 8] = [
    "ApplicationStart",
    "ApplicationEnd",
    "EnvironmentUpdate",
    "ResourceProfileAdded",
    "ExecutorAdded",
    "ExecutorRemoved",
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
    #[serde(rename = "Spark Properties")]
    properties: Option<Properties>,
    #[serde(rename = "Resource Profile Id")]
    profile: Option<u32>,
    #[serde(rename = "Executor Resource Requests")]
    requests: Option<Profile>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct ExecutorInfo {
    #[serde(rename = "Total Cores")]
    cores: u16,
    #[serde(rename = "Resource Profile Id", default)]
    profile: u32,
}

#[derive(Deserialize)]
struct TaskInfo {
    #[serde(rename = "Finish Time")]
    finished: Millis,
}

struct Executor {
    info: ExecutorInfo,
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
                self.executors.insert(executor?, Executor { info, added: at?, removed: None });
            }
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
        let tasks = self.executors(began)?;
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
        })
    }

    fn executors(&self, began: Millis) -> Result<Vec<Tasks>, String> {
        let mut alike = BTreeMap::<_, Vec<Stay>>::new();
        for it in self.executors.values() {
            let (until, was_preempted) = it.removed.unwrap_or((self.last, false));
            let from = if clock::is_unset(it.added, began) { began } else { it.added };
            alike.entry(it.info).or_default().push(Stay { from, until, was_preempted });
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
        let usual = Profile::default();
        let tasks = groups.into_iter().map(|((span, info), work_ms)| {
            // Spark sizes the executors of profile 0 by the properties alone.
            let profile = self.profiles.get(&info.profile).filter(|_| info.profile != 0);
            let memory_mb = self.properties.executor_mb(profile.unwrap_or(&usual))?;
            Ok(Tasks {
                vcores: info.cores.max(1).into(),
                delay_ms: Millis(span * SPAN_MS),
                ..Tasks::new(Role::Executor, memory_mb, work_ms)
            })
        });
        tasks.collect()
    }
}
