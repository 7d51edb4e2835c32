//! Forecasts from made-up records, whose right answers can be worked out by hand. Times are seconds.

use std::fs;
use std::ops::RangeInclusive;

use frugal_scheduler::Millis;
use frugal_scheduler::config::{Facts, Setting};
use frugal_sim::forecast::Forecast;
use frugal_sim::trace::{Archive, Warnings};
use serde_json::{Value, json};
use tempfile::TempDir;

const DAY: Millis = Millis(86_400_000);
const FAIR: &str = "frugal.queues-from=fair";
const ANY_MASTERS: &str = "capacity.maximum-am-resource-percent=1";

fn date(second: u64) -> u64 {
    1_700_000_000_000 + 1000 * second
}

/// A cluster's records. Every container has 1 GB.
struct Records {
    folder: TempDir,
    apps: Vec<Value>,
}

/// A task's host, start and end.
type Ran = (&'static str, u64, u64);

impl Records {
    /// Nodes by their hosts and gigabytes, with a vcore for each.
    fn of(nodes: &[(&str, u64)]) -> Self {
        let nodes = Vec::from_iter(nodes.iter().map(|(host, size)| {
            json!({
                "id": format!("{host}.example.com:8041"), "state": "RUNNING", "usedMemoryMB": 0,
                "availMemoryMB": size * 1024, "usedVirtualCores": 0, "availableVirtualCores": size,
            })
        }));
        let records = Self { folder: TempDir::new().unwrap(), apps: Vec::new() };
        records.write("nodes", &[json!({"nodes": {"node": nodes}})], "");
        records
    }

    fn write(&self, name: &str, lines: &[Value], head: &str) {
        let lines = String::from_iter(lines.iter().map(|it| format!("{it}\n")));
        fs::write(self.folder.path().join(name), head.to_owned() + &lines).unwrap();
    }

    /// An application by its submission, launch and end, which held so many containers throughout.
    fn list(&mut self, [submitted, launched, ended]: [u64; 3], containers: u64) -> &mut Value {
        let held = containers * (ended - launched);
        self.apps.push(json!({
            "id": format!("application_1_{:04}", self.apps.len()), "name": "job", "user": "ann",
            "queue": "default", "applicationType": "YARN", "startedTime": date(submitted),
            "launchTime": date(launched), "finishedTime": date(ended),
            "memorySeconds": 1024 * held, "vcoreSeconds": held,
        }));
        self.apps.last_mut().unwrap()
    }

    /// A job whose maps each used 256 MB.
    fn map_reduce(&mut self, times @ [submitted, launched, ended]: [u64; 3], maps: &[Ran]) {
        let app = self.list(times, 1);
        app["applicationType"] = "MAPREDUCE".into();
        let id = app["id"].as_str().unwrap().replace("application", "job");
        let event = |kind: &str, fields: Value| json!({"type": kind, "event": {"record": fields}});
        let submission = json!({"jobid": id, "jobName": "job", "userName": "ann", "submitTime": date(submitted)});
        let mut events = vec![
            event("JOB_SUBMITTED", submission),
            event("JOB_INITED", json!({"launchTime": date(launched)})),
        ];
        let counts = json!([{"name": "PHYSICAL_MEMORY_BYTES", "value": 256 << 20}]);
        let counters = json!({"groups": [{"name": "org.apache.hadoop.mapreduce.TaskCounter", "counts": counts}]});
        for (nth, &(host, from, until)) in maps.iter().enumerate() {
            let attempt = json!({
                "taskid": nth.to_string(), "attemptId": nth.to_string(), "trackerName": host,
                "startTime": date(from), "finishTime": date(until), "counters": counters,
            });
            events.extend(
                ["MAP_ATTEMPT_STARTED", "MAP_ATTEMPT_FINISHED"]
                    .map(|it| event(it, attempt.clone())),
            );
        }
        events.push(event("JOB_FINISHED", json!({"finishTime": date(ended)})));
        self.write(&format!("{id}.jhist"), &events, "Avro-Json\n{\"fields\":[]}\n");
        let size = "<property><name>yarn.app.mapreduce.am.resource.mb</name><value>1024</value></property>";
        self.write(
            &format!("{id}_conf.xml"),
            &[],
            &format!("<configuration>{size}</configuration>"),
        );
    }

    /// A Spark application of one stage, from second 0, with these properties and `more` events.
    fn spark(&mut self, ended: u64, mut properties: Value, tasks: &[Ran], more: &[Value]) {
        let app = self.list([0, 0, ended], 1);
        app["applicationType"] = "SPARK".into();
        let id = app["id"].as_str().unwrap().to_owned();
        properties["spark.executor.memory"] = "640m".into();
        let mut events = vec![
            json!({"Event": "SparkListenerBlockManagerAdded", "Timestamp": date(0)}),
            json!({"Event": "SparkListenerEnvironmentUpdate", "Spark Properties": properties}),
            json!({"Event": "SparkListenerApplicationStart", "App ID": id, "Timestamp": date(0)}),
            executor_added("1", 1),
        ];
        events.extend(more.iter().cloned());
        events.extend(tasks.iter().map(|&(host, from, until)| {
            let info = json!({"Host": host, "Launch Time": date(from), "Finish Time": date(until)});
            json!({"Event": "SparkListenerTaskEnd", "Stage ID": 0, "Task Info": info})
        }));
        events.push(json!({"Event": "SparkListenerApplicationEnd", "Timestamp": date(ended)}));
        self.write(&id, &events, "");
    }

    /// Settings are without their `yarn.scheduler.`, unless they start with `yarn`.
    fn forecast(&self, settings: &[&str]) -> Forecast {
        self.write("apps", &[json!({"apps": {"app": self.apps}})], "");
        let mut facts = Facts::default();
        facts.settings.extend(settings.iter().map(|it| {
            let (key, value) = it.split_once('=').unwrap();
            let key =
                if key.starts_with("yarn") { key.into() } else { format!("yarn.scheduler.{key}") };
            Setting { key, value: value.into(), source: "test".into(), is_final: false }
        }));
        let (mut archive, warnings) = (Archive::default(), &mut Warnings::default());
        archive.read(&[self.folder.path()], "conf".as_ref(), warnings).unwrap();
        Forecast::of(archive, DAY, &facts, warnings).unwrap()
    }

    /// Each job's time under the model of the stock scheduler.
    fn modelled(&self, settings: &[&str]) -> Vec<f64> {
        self.forecast(settings).applications.iter().map(|it| it.stock_model.completion_s).collect()
    }
}

fn executor_added(id: &str, second: u64) -> Value {
    let info = json!({"Host": "a", "Total Cores": 1});
    json!({"Event": "SparkListenerExecutorAdded", "Timestamp": date(second), "Executor ID": id, "Executor Info": info})
}

/// So many tasks on a host, in waves of `abreast` that each take `each`.
fn waves(host: &'static str, from: u64, [count, abreast, each]: [u64; 3]) -> Vec<Ran> {
    let starts = (0..count).map(|nth| from + nth / abreast * each);
    starts.map(|start| (host, start, start + each)).collect()
}

#[track_caller]
fn assert_in(value: f64, range: RangeInclusive<f64>) {
    assert!(range.contains(&value), "{value} is not in {range:?}");
}

/// Four jobs of 100 s that came at once, and started every `gap`.
fn one_after_another(gap: u64) -> Records {
    let mut records = Records::of(&[("a", 8)]);
    for nth in 0..4 {
        records
            .map_reduce([0, nth * gap, nth * gap + 100], &[("a", nth * gap + 1, nth * gap + 99)]);
    }
    records
}

#[test]
fn jobs_behind_the_shipped_am_share_are_modelled_and_would_start_at_once() {
    let Forecast { all, layers, jobs_without_tasks, .. } = one_after_another(101).forecast(&[]);
    assert_in(all.model_error, -0.02..=0.02);
    assert_eq!((all.recorded.mean_wait_s, jobs_without_tasks), (Some(151.5), 0));
    assert_in(all.frugal.mean_wait_s.unwrap(), 0.0..=5.0);
    assert_in(all.gain.unwrap(), 0.57..=0.61);
    assert_in(layers.tuned_stock.unwrap().mean_s, 99.0..=105.0);
}

#[test]
fn no_gain_is_claimed_where_the_model_misses_the_record_by_more() {
    let Forecast { all, layers, .. } = one_after_another(1000).forecast(&[]);
    assert_in(all.frugal.mean_s, 99.0..=105.0);
    assert_in(all.model_error, -0.86..=-0.83);
    assert_eq!((all.gain, layers.scheduler_and_agent.unwrap().gain), (None, None));
}

#[test]
fn speeds_and_cores_are_inferred_from_like_tasks_and_put_to_use() {
    let mut records = Records::of(&[("fast", 4), ("slow", 3), ("idle", 3)]);
    // The fast node has one core for its four vcores.
    let maps =
        [waves("fast", 1, [4, 4, 40]), waves("fast", 41, [4, 1, 10]), waves("slow", 1, [3, 3, 80])];
    records.map_reduce([0, 0, 82], &maps.concat());
    let Forecast { nodes, .. } = records.forecast(&[]);
    let found = Vec::from_iter(nodes.iter().map(|it| (it.speed.round(), it.cores, it.tasks)));
    assert_eq!(found, [(8.0, 1.0, 8), (1.0, 3.0, 3), (1.0, 3.0, 0)]);
}

#[test]
fn memory_above_a_tasks_peak_is_wasted() {
    let mut records = Records::of(&[("a", 8)]);
    records.map_reduce([0, 0, 902], &waves("a", 1, [4, 4, 900]));
    let used = records.forecast(&[]).memory.users["ann"];
    assert_eq!((used.containers, used.held_gb_hours, used.unused_gb_hours), (4, 1.0, 0.75));
}

#[test]
fn a_small_job_waits_for_a_large_one_under_capacity_and_not_under_fair() {
    let mut records = Records::of(&[("a", 6)]);
    records.map_reduce([0, 0, 105], &waves("a", 1, [50, 5, 10]));
    records.map_reduce([5, 100, 112], &waves("a", 101, [1, 1, 10]));
    assert_in(records.modelled(&[ANY_MASTERS])[1], 100.0..=140.0);
    assert_in(records.modelled(&[FAIR])[1], 12.0..=30.0);
}

/// One job that fills the cluster for 1,000 s from queue `a`, and a later one of 50 s in `b`.
fn two_queues(settings: &[&str]) -> Vec<f64> {
    let mut records = Records::of(&[("a", 8)]);
    records.list([0, 0, 1000], 8)["queue"] = "root.a".into();
    records.list([100, 100, 150], 1)["queue"] = "b".into();
    let queues =
        ["capacity.root.queues=a,b", "capacity.root.a.capacity=50", "capacity.root.b.capacity=50"];
    records.modelled(&[&queues, settings].concat())
}

#[test]
fn the_model_of_capacity_has_user_limits_maximum_capacities_and_preemption() {
    let unlimited = "capacity.root.a.user-limit-factor=2";
    // Four tasks at a time, since a user may be one container over the limit.
    assert_in(two_queues(&[])[0], 2000.0..=2020.0);
    assert_in(two_queues(&[unlimited])[1], 950.0..=960.0);
    assert_in(two_queues(&[unlimited, "capacity.root.a.maximum-capacity=50"])[0], 3000.0..=3020.0);
    let preempting = [unlimited, "yarn.resourcemanager.scheduler.monitor.enable=true"];
    // It looks for 3 s, and warns for 15 s.
    assert_in(two_queues(&preempting)[1], 68.0..=73.0);
}

#[test]
fn spark_tasks_go_to_the_executors_that_the_driver_asked_for() {
    let time = |properties: Value| {
        let mut records = Records::of(&[("a", 8)]);
        // It had only one executor, so it waited 30 s for more.
        records.spark(230, properties, &waves("a", 30, [20, 1, 10]), &[]);
        records.forecast(&[]).all.frugal.mean_s
    };
    assert_in(time(json!({"spark.executor.instances": "1"})), 229.0..=233.0);
    assert_in(time(json!({"spark.executor.instances": "4"})), 50.0..=55.0);
    let most = "spark.dynamicAllocation.maxExecutors";
    assert_in(time(json!({"spark.dynamicAllocation.enabled": "true", most: "2"})), 130.0..=135.0);
}

#[test]
fn an_executor_that_was_preempted_does_not_leave_by_itself() {
    let mut records = Records::of(&[("a", 8)]);
    let reason = "Container on host: a was preempted.";
    let preempted = json!({
        "Event": "SparkListenerExecutorRemoved", "Timestamp": date(11), "Executor ID": "2", "Removed Reason": reason,
    });
    let tasks = [waves("a", 1, [19, 1, 10]), waves("a", 1, [1, 1, 10])].concat();
    records.spark(191, json!({}), &tasks, &[executor_added("2", 1), preempted]);
    assert_in(records.forecast(&[]).all.frugal.mean_s, 100.0..=105.0);
}

#[test]
fn an_application_that_still_runs_holds_its_room_and_old_jobs_are_not_compared() {
    let mut records = Records::of(&[("a", 8)]);
    let now = 10 * 86_400;
    records.list([0, 0, 100], 1);
    let service = records.list([1000, 1000, 1000], 0);
    (service["finishedTime"], service["allocatedMB"]) = (0.into(), 6144.into());
    service["runningContainers"] = 1.into();
    records.list([now, now, now + 1000], 1);
    records.list([now, now, now + 100], 2);
    let Forecast { applications, background_jobs, .. } = records.forecast(&[ANY_MASTERS]);
    assert_eq!((applications.len(), background_jobs), (2, 1));
    assert_in(applications[1].stock_model.completion_s, 1000.0..=1110.0);
}
