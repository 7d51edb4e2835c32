//! MapReduce's job histories, as its `EventWriter` writes them: a line that names the encoding, a
//! line with the Avro schema, and then the events.

mod avro;
mod conf;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use frugal_scheduler::config::Setting;
use frugal_scheduler::{Millis, Role, Submission};
use serde::Deserialize;

use self::avro::Schema;
use super::source::Source;
use super::stays::Run;
use super::{Tasks, TracedJob, Warnings, clock, split_tags};
use crate::ScenarioError;

const LARGEST_SCHEMA: usize = 1 << 20;
const MOST_ATTEMPTS: usize = 2_000_000;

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
    total_counters: Option<Counters>,
}

#[derive(Deserialize)]
struct Counters {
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
    /// When each attempt started.
    attempts: BTreeMap<String, Millis>,
    /// The start and end of each map's last success, and of each reducer's.
    tasks: [BTreeMap<String, (Millis, Millis)>; 2],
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
        history.submitted.take().ok_or_else(|| source.bad_file("it has no JOB_SUBMITTED event"))?;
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
    Ok(history.job(submitted, job, &settings))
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
        if self.attempts.len() + self.tasks[0].len() + self.tasks[1].len() > MOST_ATTEMPTS {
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
            "AM_STARTED" => *self.master_started.get_or_insert(sound(it.start_time)?),
            "JOB_INITED" => {
                self.is_uber = it.uberized == Some(true);
                *self.launched.insert(sound(it.launch_time)?)
            }
            "MAP_ATTEMPT_STARTED" | "REDUCE_ATTEMPT_STARTED" => {
                let started = sound(it.start_time)?;
                self.attempts.insert(it.attempt_id.ok_or(LACKS)?, started);
                started
            }
            "MAP_ATTEMPT_FINISHED" | "REDUCE_ATTEMPT_FINISHED" => {
                let started = self.attempts.remove(&it.attempt_id.ok_or(LACKS)?);
                let (started, ended) =
                    (started.ok_or("its start is missing")?, sound(it.finish_time)?);
                if clock::is_unset(started, ended) {
                    return Err(clock::UNSET);
                }
                let tasks = &mut self.tasks[usize::from(kind.starts_with("REDUCE"))];
                tasks.insert(it.taskid.ok_or(LACKS)?, (started, ended));
                ended
            }
            "JOB_FINISHED" | "JOB_FAILED" | "JOB_KILLED" | "JOB_ERROR" => {
                let groups = it.total_counters.into_iter().flat_map(|it| it.groups);
                let own = groups.filter(|it| it.name == "org.apache.hadoop.mapreduce.JobCounter");
                self.counters =
                    own.flat_map(|it| it.counts).map(|it| (it.name, it.value)).collect();
                self.has_ended = true;
                sound(it.finish_time)?
            }
            _ => latest,
        };
        self.last = latest.max(at);
        Ok(())
    }

    fn job(self, submitted: Millis, job: Submission, settings: &[Setting]) -> TracedJob {
        let [master, map, reducer] = frugal_tuning::requests(settings).map(|it| {
            let vcores = setting(settings, &it.vcores_key).and_then(|it| it.trim().parse().ok());
            (it.memory_mb.min(1 << 30).cast_signed(), vcores.unwrap_or(1))
        });
        let last_map = self.tasks[0].values().map(|&(_, ended)| ended).max();
        let groups = [(Role::Map, "MAPS", map), (Role::Reducer, "REDUCES", reducer)];
        let groups =
            groups.into_iter().zip(&self.tasks).filter(|(_, it)| !it.is_empty() && !self.is_uber);
        let tasks = Vec::from_iter(groups.map(|((role, plural, (memory_mb, vcores)), tasks)| {
            let maps_end = last_map.filter(|_| role == Role::Reducer).unwrap_or_default();
            let runs = tasks.values().map(|&(started, ended)| {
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
        TracedJob {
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
        }
    }
}

fn setting<'a>(settings: &'a [Setting], key: &str) -> Option<&'a str> {
    settings.iter().rfind(|it| it.key == key).map(|it| &*it.value)
}
