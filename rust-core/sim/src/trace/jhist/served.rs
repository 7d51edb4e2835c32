//! A job's history as the JobHistory server's REST API tells it, turned back into its events.

use frugal_scheduler::config::Setting;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Counter, CounterGroup, Counters, Fields, History, MOST_ATTEMPTS};
use crate::trace::TracedJob;

/// Asks the server for a path below `/ws/v1/history/mapreduce/jobs/`.
pub type Get<'a> = &'a dyn Fn(&str) -> Result<String, String>;

#[derive(Deserialize)]
struct Answer<T> {
    #[serde(
        alias = "job",
        alias = "jobAttempts",
        alias = "jobCounters",
        alias = "jobTaskAttemptCounters",
        alias = "tasks",
        alias = "taskAttempts",
        alias = "conf"
    )]
    body: Option<T>,
}

#[derive(Deserialize)]
struct List<T> {
    #[serde(
        default = "Vec::new",
        alias = "jobAttempt",
        alias = "counterGroup",
        alias = "taskAttemptCounterGroup",
        alias = "task",
        alias = "taskAttempt",
        alias = "property"
    )]
    items: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Job {
    name: String,
    user: String,
    queue: String,
    submit_time: i64,
    start_time: i64,
    finish_time: i64,
    uberized: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MasterAttempt {
    node_id: String,
    start_time: i64,
}

#[derive(Deserialize)]
struct Task {
    id: String,
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TaskAttempt {
    id: String,
    state: String,
    node_http_address: Option<String>,
    start_time: i64,
    finish_time: i64,
    shuffle_finish_time: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Group {
    counter_group_name: String,
    #[serde(default)]
    counter: Vec<Count>,
}

#[derive(Deserialize)]
struct Count {
    name: String,
    #[serde(alias = "totalCounterValue")]
    value: i64,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    #[serde(default)]
    value: String,
}

/// Reads the job of this application. It takes five requests, and two more for each task.
pub fn read(application: &str, get: Get) -> Result<TracedJob, String> {
    let id = application.replacen("application_", "job_", 1);
    let job: Job = one(get, &id)?.ok_or("gave no job")?;
    let mut history = History::default();
    let mut note = |kind: &str, it| history.note(kind, it).map_err(|why| format!("{kind}: {why}"));
    let submission = Fields {
        jobid: Some(id.clone()),
        job_name: Some(job.name),
        user_name: Some(job.user),
        job_queue_name: Some(job.queue),
        submit_time: Some(job.submit_time),
        ..Fields::default()
    };
    note("JOB_SUBMITTED", submission)?;
    for it in list::<MasterAttempt>(get, &format!("{id}/jobattempts"))? {
        let (start_time, node_manager_host) = (Some(it.start_time), Some(it.node_id));
        note("AM_STARTED", Fields { start_time, node_manager_host, ..Fields::default() })?;
    }
    let (launch_time, uberized) = (Some(job.start_time), job.uberized);
    note("JOB_INITED", Fields { launch_time, uberized, ..Fields::default() })?;
    for task in list::<Task>(get, &format!("{id}/tasks"))?.into_iter().take(MOST_ATTEMPTS) {
        for (kind, fields) in events_of(&task, &id, get)? {
            note(&format!("{}_ATTEMPT_{kind}", task.kind), fields)?;
        }
    }
    let (finish_time, total_counters) = (Some(job.finish_time), Some(counters(get, &id)?));
    note("JOB_FINISHED", Fields { finish_time, total_counters, ..Fields::default() })?;

    let settings = list::<Property>(get, &format!("{id}/conf"))?.into_iter().map(|it| Setting {
        key: it.name,
        value: it.value,
        source: "job.xml".into(),
        is_final: false,
    });
    history.job(&Vec::from_iter(settings)).map_err(String::from)
}

fn events_of(task: &Task, job: &str, get: Get) -> Result<Vec<(&'static str, Fields)>, String> {
    let path = format!("{job}/tasks/{}/attempts", task.id);
    let mut events = Vec::new();
    for it in list::<TaskAttempt>(get, &path)? {
        // An attempt that never got a container has no host, or no times.
        if it.node_http_address.is_none() || it.start_time <= 0 || it.finish_time <= 0 {
            continue;
        }
        let has_succeeded = it.state == "SUCCEEDED";
        let start = Fields {
            attempt_id: Some(it.id.clone()),
            start_time: Some(it.start_time),
            tracker_name: it.node_http_address,
            ..Fields::default()
        };
        let counters = has_succeeded.then(|| counters(get, &format!("{path}/{}", it.id)));
        let end = Fields {
            counters: counters.transpose()?,
            taskid: Some(task.id.clone()),
            attempt_id: Some(it.id),
            finish_time: Some(it.finish_time),
            shuffle_finish_time: it.shuffle_finish_time,
            ..Fields::default()
        };
        events
            .extend([("STARTED", start), (if has_succeeded { "FINISHED" } else { "FAILED" }, end)]);
    }
    Ok(events)
}

fn counters(get: Get, owner: &str) -> Result<Counters, String> {
    let groups = list::<Group>(get, &format!("{owner}/counters"))?.into_iter().map(|group| {
        let counts = group.counter.into_iter().map(|it| Counter { name: it.name, value: it.value });
        CounterGroup { name: group.counter_group_name, counts: counts.collect() }
    });
    Ok(Counters { groups: groups.collect() })
}

fn list<T: DeserializeOwned>(get: Get, path: &str) -> Result<Vec<T>, String> {
    Ok(one::<List<T>>(get, path)?.map_or(Vec::new(), |it| it.items))
}

fn one<T: DeserializeOwned>(get: Get, path: &str) -> Result<Option<T>, String> {
    let answer = serde_json::from_str::<Answer<T>>(&get(path)?);
    answer.map(|it| it.body).map_err(|why| format!("its {path} is not as Hadoop's: {why}"))
}
