//! Spark's event logs. YARN sees only executors, so each becomes a container that is asked for when
//! it was added, and whose work is the time for which it stayed.

use std::collections::{BTreeMap, HashMap};

use frugal_scheduler::{Millis, Role, Submission};
use serde::Deserialize;

use super::text::{self, Fault, Lines};
use super::{Tasks, TracedJob};

/// Executors that were added within one such span are asked for together.
const SPAN_MS: u64 = 10_000;
/// Spark's defaults on YARN.
const HEAP: &str = "1g";
const CLIENT_MASTER_HEAP: &str = "512m";
const OVERHEAD: f64 = 0.1;
const LEAST_OVERHEAD_MB: f64 = 384.0;

/// The fields that matter, of any event. Spark writes many more.
#[derive(Deserialize)]
struct Event {
    #[serde(rename = "Event")]
    kind: String,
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
    #[serde(rename = "Task Info")]
    task_info: Option<TaskInfo>,
    #[serde(rename = "Spark Properties")]
    properties: Option<HashMap<String, String>>,
}

#[derive(Deserialize)]
struct ExecutorInfo {
    #[serde(rename = "Total Cores")]
    cores: u16,
}

#[derive(Deserialize)]
struct TaskInfo {
    #[serde(rename = "Finish Time")]
    finished: Millis,
}

struct Executor {
    added: Millis,
    removed: Option<Millis>,
    cores: u16,
}

pub(super) fn recognises(mut lines: Lines) -> bool {
    lines.next().is_some_and(|(_, line)| line.starts_with('{') && line.contains("\"Event\""))
}

pub(super) fn read(lines: Lines) -> Result<TracedJob, Fault> {
    let (mut start, mut last) = (None, Millis(0));
    let mut properties = (0, HashMap::new());
    let mut executors = BTreeMap::new();
    for line @ (number, _) in lines {
        let mut event: Event = text::json(line)?;
        let at = event.at.or(event.task_info.as_ref().map(|it| it.finished)).unwrap_or(last);
        last = last.max(at);
        match (event.kind.as_str(), event.executor.take()) {
            ("SparkListenerApplicationStart", _) => start = Some((at, event)),
            ("SparkListenerEnvironmentUpdate", _) => {
                properties = (number, event.properties.unwrap_or_default())
            }
            ("SparkListenerExecutorAdded", Some(id)) => {
                let cores = event.executor_info.map_or(1, |it| it.cores);
                executors.insert(id, Executor { added: at, removed: None, cores });
            }
            ("SparkListenerExecutorRemoved", Some(id)) => {
                executors.entry(id).and_modify(|it| it.removed = Some(at));
            }
            _ => {}
        }
    }
    let (began, start) =
        start.ok_or(Fault::File("it has no SparkListenerApplicationStart".into()))?;
    let (line, properties) = properties;
    let size =
        |role, heap| container_mb(&properties, role, heap).map_err(|why| Fault::Line(line, why));
    let get = |key: &str| properties.get(key).map(String::as_str);

    let mut groups = BTreeMap::<_, Vec<Millis>>::new();
    for it in executors.values() {
        let group = groups.entry(((it.added - began).0 / SPAN_MS, it.cores)).or_default();
        group.push(it.removed.unwrap_or(last) - it.added);
    }
    let executor_mb = size("executor", HEAP)?;
    let tasks = groups.into_iter().map(|((span, cores), work_ms)| Tasks {
        vcores: cores.max(1).into(),
        delay_ms: Millis(span * SPAN_MS),
        ..Tasks::new(Role::Executor, executor_mb, work_ms)
    });
    let name = start.name.unwrap_or_default();
    Ok(TracedJob {
        job: Submission {
            id: start.id.unwrap_or_else(|| name.clone()),
            name,
            user: start.user.unwrap_or_default(),
            queue: get("spark.yarn.queue").unwrap_or("default").to_owned(),
            application_type: "SPARK".to_owned(),
            at: None,
            is_restartable: true,
            tags: get("spark.yarn.tags")
                .into_iter()
                .flat_map(|it| it.split(','))
                .map(str::to_owned)
                .collect(),
        },
        submitted_ms: began,
        master_mb: match get("spark.submit.deployMode") {
            Some("cluster") => size("driver", HEAP)?,
            _ => size("yarn.am", CLIENT_MASTER_HEAP)?,
        },
        master_work_ms: None,
        runs_ms: if executors.is_empty() { last - began } else { Millis(0) },
        tasks: tasks.collect(),
    })
}

/// The heap of `spark.ROLE.memory`, and its overhead.
fn container_mb(
    properties: &HashMap<String, String>,
    role: &str,
    heap: &str,
) -> Result<i64, String> {
    let get = |key| properties.get(&format!("spark.{role}.{key}")).map(String::as_str);
    let heap_mb = megabytes(get("memory").unwrap_or(heap))?;
    let overhead_mb = get("memoryOverhead").map(megabytes).transpose()?;
    Ok((heap_mb + overhead_mb.unwrap_or((OVERHEAD * heap_mb).max(LEAST_OVERHEAD_MB))) as i64)
}

fn megabytes(size: &str) -> Result<f64, String> {
    let lower = size.trim().to_lowercase();
    let digits = lower.trim_end_matches(char::is_alphabetic);
    let power = match &lower[digits.len()..] {
        "b" => Some(-2),
        "k" | "kb" => Some(-1),
        "" | "m" | "mb" => Some(0),
        "g" | "gb" => Some(1),
        "t" | "tb" => Some(2),
        _ => None,
    };
    let mb = digits
        .parse::<u32>()
        .ok()
        .zip(power)
        .map(|(it, power)| f64::from(it) * 1024_f64.powi(power));
    mb.ok_or_else(|| format!("{size:?} is not a size such as 512m or 4g"))
}
