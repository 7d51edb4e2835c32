//! MapReduce's job histories, as its `EventWriter` writes them: a line that names the encoding, a
//! line with the Avro schema, and then the events.

mod avro;
mod conf;
mod served;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use frugal_scheduler::config::Setting;
use frugal_scheduler::{Millis, Role, Submission};
use serde::Deserialize;

use self::avro::Schema;
pub use self::served::read as read_served;
use super::record::{self, Attempt, Framework, Host, Hosts, Part, Record};
use super::source::Source;
use super::stays::Run;
use super::{Tasks, TracedJob, Warnings, clock, split_tags};
use crate::ScenarioError;

const LARGEST_SCHEMA: usize = 1 << 20;
const MOST_ATTEMPTS: usize = 2_000_000;
const JOB_COUNTERS: &str = "org.apache.hadoop.mapreduce.JobCounter";
const TASK_COUNTERS: &str = "org.apache.hadoop.mapreduce.TaskCounter";
const SLOW_START: &str = "mapreduce.job.reduce.slowstart.completedmaps";
const NO_SUBMISSION: &str = "it has no JOB_SUBMITTED event";

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    /// One entry, under the name of its record.
    event: BTreeMap<String, Fields>,
}

/// The fields that matter, of any event. A time that is not known is 0 or -1.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields {
    jobid: Option<String>,
    job_name: Option<String>,
    user_name: Option<String>,
    job_queue_name: Option<String>,
    submit_time: Option<i64>,
    launch_time: Option<i64>,
    uberized: Option<bool>,
    taskid: Option<String>,
    attempt_id: Option<String>,
    start_time: Option<i64>,
    finish_time: Option<i64>,
    shuffle_finish_time: Option<i64>,
    tracker_name: Option<String>,
    node_manager_host: Option<String>,
    total_counters: Option<Counters>,
    /// A task's. In the event of one that did not succeed they are in a union, and are passed over.
    counters: Option<Counters>,
}

#[derive(Deserialize)]
struct Counters {
    #[serde(default)]
    groups: Vec<CounterGroup>,
}

#[derive(Deserialize)]
struct CounterGroup {
    name: String,
    counts: Vec<Counter>,
}

#[derive(Deserialize)]
struct Counter {
    name: String,
    value: i64,
}

#[derive(Default)]
struct History {
    submitted: Option<(Millis, Submission)>,
    queue: Option<String>,
    master_started: Option<Millis>,
    launched: Option<Millis>,
    is_uber: bool,
    master_host: Option<Host>,
    hosts: Hosts,
    /// When and where each attempt started.
    attempts: BTreeMap<String, (Millis, Host)>,
    /// Each map's last success, and each reducer's.
    tasks: [BTreeMap<String, Attempt>; 2],
    /// The maps' attempts that came to nothing.
    wasted: Vec<Attempt>,
    /// Those of `JobCounter`, which only a job that succeeded has.
    counters: BTreeMap<String, i64>,
    last: Millis,
    has_ended: bool,
}

/// Reads a history, and the job's settings if they lie beside its `path`.
pub(super) fn read(
    source: &mut Source,
    path: &Path,
    warnings: &mut Warnings,
) -> Result<TracedJob, ScenarioError> {
    let mut history = History::default();
    let encoding = source.line(warnings)?.unwrap_or_default();
    let schema = source.line(warnings)?.filter(|it| it.len() <= LARGEST_SCHEMA);
    let schema = schema.and_then(|it| serde_json::from_str::<serde_json::Value>(&it).ok());
    let schema = schema.filter(|it| it["fields"].is_array());
    let schema = schema.ok_or_else(|| source.bad_line("a job history has its Avro schema here"))?;
    match &*encoding {
        "Avro-Json" => history.read_json(source, warnings)?,
        "Avro-Binary" => history.read_binary(source, &Schema::new(&schema), warnings)?,
        _ => return Err(source.bad_file("a job history starts with Avro-Json or Avro-Binary")),
    }
    let (submitted, job) =
        history.submitted.clone().ok_or_else(|| source.bad_file(NO_SUBMISSION))?;
    if history.last - submitted >= clock::LONGEST && !clock::is_unset(submitted, history.last) {
        return Err(source.bad_file("the job lasts over 115 days"));
    }
    if !history.has_ended {
        warnings.add(source.bad_file("the job had not ended, and is played to its last event"));
    }
    let beside = format!("{}_conf.xml", job.id.replace('/', ""));
    let settings = match path.with_file_name(&beside) {
        conf if conf.is_file() => conf::read(&conf)?,
        _ => {
            warnings.add(source.bad_file(format!(
                "{beside} is not beside it, so its ApplicationMaster has Hadoop's default size"
            )));
            Vec::new()
        }
    };
    history.job(&settings).map_err(|why| source.bad_file(why))
}

impl History {
    fn read_json(
        &mut self,
        source: &mut Source,
        warnings: &mut Warnings,
    ) -> Result<(), ScenarioError> {
        while let Some(line) = source.line(warnings)? {
            if let Some(event) = source.json(&line, warnings)? {
                self.take(event, source, warnings)?;
            }
        }
        Ok(())
    }

    fn read_binary(
        &mut self,
        source: &mut Source,
        schema: &Schema,
        warnings: &mut Warnings,
    ) -> Result<(), ScenarioError> {
        let mut line_break = [0];
        if source.read_exact(&mut line_break).is_ok() && line_break != *b"\n" {
            return Err(source.bad_file("it is binary, and was changed by being copied as text"));
        }
        while !source.peek().is_empty() {
            match schema.decode(&mut *source).and_then(|it| serde_json::from_value(it).ok()) {
                Some(event) => self.take(event, source, warnings)?,
                None => {
                    // Nothing marks where the next event starts.
                    warnings.add(source.bad_file("an event is torn, so the rest is left out"));
                    break;
                }
            }
        }
        source.finish(warnings)
    }

    fn take(
        &mut self,
        event: Event,
        source: &mut Source,
        warnings: &mut Warnings,
    ) -> Result<(), ScenarioError> {
        let Event { kind, mut event } = event;
        let fields = event.pop_first().map(|(_, it)| it).unwrap_or_default();
        let ended = self.tasks[0].len() + self.tasks[1].len() + self.wasted.len();
        if self.attempts.len() + ended > MOST_ATTEMPTS {
            return Err(source.bad_file(format!("the job has over {MOST_ATTEMPTS} attempts")));
        }
        match self.note(&kind, fields) {
            Ok(()) => Ok(()),
            Err(why) => source.skip(&format!("{kind}: {why}"), warnings),
        }
    }

    fn note(&mut self, kind: &str, it: Fields) -> Result<(), &'static str> {
        const LACKS: &str = "it lacks a field";
        let time = |ms: Option<i64>| ms.map(|it| Millis(it.max(0).unsigned_abs())).ok_or(LACKS);
        let latest = self.last;
        let sound = |ms| {
            time(ms).and_then(|at| (!clock::is_unset(at, latest)).then_some(at).ok_or(clock::UNSET))
        };
        let at = match kind {
            "JOB_SUBMITTED" => {
                let job = Submission {
                    id: it.jobid.ok_or(LACKS)?,
                    name: it.job_name.ok_or(LACKS)?,
                    user: it.user_name.ok_or(LACKS)?,
                    ..Submission::default()
                };
                self.queue = it.job_queue_name;
                self.submitted.insert((time(it.submit_time)?, job)).0
            }
            "JOB_QUEUE_CHANGED" => {
                self.queue = Some(it.job_queue_name.ok_or(LACKS)?);
                latest
            }
            "AM_STARTED" => {
                self.master_host = it.node_manager_host.map(|it| self.hosts.get(it));
                *self.master_started.get_or_insert(sound(it.start_time)?)
            }
            "JOB_INITED" => {
                self.is_uber = it.uberized == Some(true);
                *self.launched.insert(sound(it.launch_time)?)
            }
            "MAP_ATTEMPT_STARTED" | "REDUCE_ATTEMPT_STARTED" => {
                let started = sound(it.start_time)?;
                let host = self.hosts.get(it.tracker_name.unwrap_or_default());
                self.attempts.insert(it.attempt_id.ok_or(LACKS)?, (started, host));
                started
            }
            "MAP_ATTEMPT_FINISHED" | "REDUCE_ATTEMPT_FINISHED" => {
                let started = self.attempts.remove(&it.attempt_id.ok_or(LACKS)?);
                let ((from, host), until) =
                    (started.ok_or("its start is missing")?, sound(it.finish_time)?);
                if clock::is_unset(from, until) {
                    return Err(clock::UNSET);
                }
                let fetched = time(it.shuffle_finish_time).unwrap_or(from).max(from).min(until);
                let is_reducer = kind.starts_with("REDUCE");
                let part = if is_reducer { Part::Reducer(fetched) } else { Part::Map };
                // The last sample, and since Hadoop 2.9 the largest too.
                let bytes = counts(it.counters, TASK_COUNTERS).filter_map(|(name, value)| {
                    name.contains("PHYSICAL_MEMORY_BYTES").then_some(value)
                });
                let peak_mb = bytes.max().and_then(record::measured_mb);
                let attempt = Attempt { part, host, from, until, peak_mb };
                self.tasks[usize::from(is_reducer)].insert(it.taskid.ok_or(LACKS)?, attempt);
                until
            }
            "MAP_ATTEMPT_FAILED" | "MAP_ATTEMPT_KILLED" => {
                let started = it.attempt_id.and_then(|it| self.attempts.remove(&it));
                if let Some(((from, host), until)) = started.zip(sound(it.finish_time).ok()) {
                    self.wasted.push(Attempt {
                        part: Part::Nothing,
                        host,
                        from,
                        until,
                        peak_mb: None,
                    });
                }
                latest
            }
            "JOB_FINISHED" | "JOB_FAILED" | "JOB_KILLED" | "JOB_ERROR" => {
                self.counters = counts(it.total_counters, JOB_COUNTERS).collect();
                self.has_ended = true;
                sound(it.finish_time)?
            }
            _ => latest,
        };
        self.last = latest.max(at);
        Ok(())
    }

    fn job(self, settings: &[Setting]) -> Result<TracedJob, &'static str> {
        let (submitted, job) = self.submitted.ok_or(NO_SUBMISSION)?;
        let [master, map, reducer] = frugal_tuning::requests(settings).map(|it| {
            let vcores = setting(settings, &it.vcores_key).and_then(|it| it.trim().parse().ok());
            (it.memory_mb.min(1 << 30).cast_signed(), vcores.unwrap_or(1))
        });
        let last_map = self.tasks[0].values().map(|it| it.until).max();
        let groups = [(Role::Map, "MAPS", map), (Role::Reducer, "REDUCES", reducer)];
        let groups =
            groups.into_iter().zip(&self.tasks).filter(|(_, it)| !it.is_empty() && !self.is_uber);
        let tasks = Vec::from_iter(groups.map(|((role, plural, (memory_mb, vcores)), tasks)| {
            let maps_end = last_map.filter(|_| role == Role::Reducer).unwrap_or_default();
            let runs = tasks.values().map(|&Attempt { from: started, until: ended, .. }| {
                let late_ms = (ended - started.max(maps_end)).min(clock::LONGEST);
                Run { early_ms: maps_end - started, late_ms, work_ms: late_ms }
            });
            let granted = |unit| {
                let total = self.counters.get(&format!("{unit}_MILLIS_{plural}"))?;
                let each = total.checked_div(*self.counters.get(&format!("MILLIS_{plural}"))?);
                each.filter(|&it| it > 0)
            };
            // A job whose input is empty has only reducers.
            let role = if last_map.is_some() { role } else { Role::Map };
            let (memory_mb, vcores) =
                (granted("MB").unwrap_or(memory_mb), granted("VCORES").unwrap_or(vcores));
            Tasks::of_runs(role, memory_mb, vcores, &Vec::from_iter(runs))
        }));
        let start_up =
            self.launched.zip(self.master_started).map(|(ready, started)| ready - started);
        let runs_ms = self.last - self.launched.unwrap_or(submitted);
        let attempts = self.tasks.into_iter().flat_map(BTreeMap::into_values).chain(self.wasted);
        let slow_start = setting(settings, SLOW_START).and_then(|it| it.trim().parse().ok());
        let record = Record {
            launched: self.master_started,
            registered: self.launched,
            ended: self.has_ended.then_some(self.last),
            master_host: self.master_host,
            memory_seconds: None,
            attempts: attempts.filter(|_| !self.is_uber).collect(),
            framework: Framework::MapReduce { slow_start },
        };
        Ok(TracedJob {
            job: Submission {
                id: job.id.replacen("job_", "application_", 1),
                queue: self.queue.unwrap_or("default".into()),
                application_type: "MAPREDUCE".into(),
                tags: split_tags(setting(settings, "mapreduce.job.tags")),
                ..job
            },
            submitted_ms: submitted,
            master_mb: master.0,
            master_work_ms: start_up.filter(|&it| it < clock::LONGEST),
            runs_ms: if tasks.is_empty() && runs_ms < clock::LONGEST { runs_ms } else { Millis(0) },
            tasks,
            record,
        })
    }
}

/// The counters of one group, by name.
fn counts(counters: Option<Counters>, group: &str) -> impl Iterator<Item = (String, i64)> {
    let own = counters.into_iter().flat_map(|it| it.groups).filter(move |it| it.name == group);
    own.flat_map(|it| it.counts).map(|it| (it.name, it.value))
}

fn setting<'a>(settings: &'a [Setting], key: &str) -> Option<&'a str> {
    settings.iter().rfind(|it| it.key == key).map(|it| &*it.value)
}
