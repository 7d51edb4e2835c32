//! Reading traces, and playing them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use frugal_scheduler::{Millis, Role};
use frugal_sim::trace::{Board, Input, Replay, TracedJob, Warnings};
use frugal_sim::{Report, Scenario};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};
use tempfile::TempDir;

const SWIM: &str = "small\t10\t10\t8388608\t0\t5\nlarge\t40\t30\t671088640\t536870912\t9\n";
const SPARK: &str = include_str!("recorded/spark");
const HISTORY: &str = include_str!("recorded/json.jhist");
const BINARY_HISTORY: &[u8] = include_bytes!("recorded/binary.jhist");
/// The moment from which the recorded samples count.
const T: u64 = 1_700_000_000_000;

fn folder_of(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let file = folder.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }
    folder
}

/// The jobs, and the warnings with one on each line.
fn read_paths(paths: &[impl AsRef<Path>]) -> Result<(Vec<TracedJob>, String), String> {
    let mut warnings = Warnings::default();
    match Input::read(paths, &mut warnings).map_err(|error| error.to_string())? {
        Input::Trace(jobs) => Ok((jobs, warnings.lines().join("\n"))),
        Input::Scenario(_) => Err("a scenario".into()),
    }
}

fn read_folder(files: &[(&str, &[u8])]) -> Result<(Vec<TracedJob>, String), String> {
    read_paths(&[folder_of(files)])
}

fn read_warned(name: &str, content: impl AsRef<[u8]>) -> Result<(Vec<TracedJob>, String), String> {
    let folder = folder_of(&[(name, content.as_ref())]);
    read_paths(&[folder.path().join(name)])
}

fn read(name: &str, content: impl AsRef<[u8]>) -> Result<Vec<TracedJob>, String> {
    read_warned(name, content).map(|(jobs, _)| jobs)
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in: {text}");
}

fn zstd(text: &str) -> Vec<u8> {
    compress_to_vec(text.as_bytes(), CompressionLevel::Fastest)
}

/// Each group's delay, memory, vcores and work.
fn groups(job: &TracedJob) -> Vec<(u64, i64, i64, Vec<u64>)> {
    let groups = job.tasks.iter().map(|it| {
        (it.delay_ms.0, it.memory_mb, it.vcores, it.work_ms.iter().map(|it| it.0).collect())
    });
    groups.collect()
}

/// The Spark log with these events in place of its executors'.
fn spark_with(events: &[Value]) -> String {
    let lines = Vec::from_iter(SPARK.lines());
    let events = String::from_iter(events.iter().map(|it| format!("{it}\n")));
    format!("{}\n{events}{}\n", lines[..3].join("\n"), lines[6])
}

fn added(id: &str, second: u64, profile: u32) -> Value {
    let info = json!({"Total Cores": 1, "Resource Profile Id": profile});
    let at = T + 1000 * second;
    json!({"Event": "SparkListenerExecutorAdded", "Timestamp": at, "Executor ID": id, "Executor Info": info})
}

fn removed(id: &str, second: u64, reason: &str) -> Value {
    let at = T + 1000 * second;
    json!({"Event": "SparkListenerExecutorRemoved", "Timestamp": at, "Executor ID": id, "Removed Reason": reason})
}

/// A line of the container log, for a map of 4 s but for these fields.
fn record(job: &str, at: u64, fields: Value) -> String {
    let mut record = json!({
        "job": {"id": job, "name": job, "user": "u", "queue": "default", "type": "YARN", "tags": []},
        "submitted_ms": at, "role": "map", "priority": 20, "memory_mb": 512, "vcores": 0, "node": "n",
        "granted_ms": at, "ended_ms": at + 4000, "estimate_ms": null, "work_ms": 4000, "early_ms": 0,
        "loan": false, "recalled": false, "outcome": "succeeded",
    });
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    format!("{{\"version\":1,{}\n", &record.to_string()[1..])
}

fn play(nodes: Vec<Board>, jobs: Vec<TracedJob>) -> Report {
    frugal_sim::run(&Scenario::of_replay(&Replay::new(nodes, jobs), None, Vec::new()).unwrap())
}

#[test]
fn a_swim_line_becomes_tasks_by_its_bytes() {
    let jobs = read("t", SWIM).unwrap();
    let tasks = |job: &TracedJob| {
        Vec::from_iter(job.tasks.iter().map(|it| (it.role, it.work_ms.len(), it.work_ms[0].0)))
    };
    assert_eq!(tasks(&jobs[0]), [(Role::Map, 1, 6000)]);
    assert_eq!(tasks(&jobs[1]), [(Role::Map, 10, 13_000), (Role::Reducer, 2, 37_000)]);

    let mut replay = Replay::new(Board::standard(), jobs);
    replay.set_load(0.8);
    assert_eq!(replay.jobs[1].submitted_ms, Millis((210_000.0 / (0.8 * 49.2)) as u64));
}

#[test]
fn files_as_people_save_them_read_the_same() {
    for clean in [SWIM, SPARK, HISTORY] {
        let marked = format!("\u{feff}\n  {}", clean.replace('\n', " \r\n\r\n"));
        for text in [marked, clean.replace('\n', "\r"), clean.trim_end().to_owned()] {
            assert_eq!(read("t", &text), read("t", clean), "{text:?}");
        }
    }
    let headed = format!("May's jobs\njob\tsecond\tgap\tinput\tshuffle\toutput\n{SWIM}\t\t\n");
    for text in [headed, SWIM.replace('\t', ", "), SWIM.replace('\t', "  ")] {
        assert_eq!(read("t", &text), read("t", SWIM), "{text:?}");
    }
}

#[test]
fn a_bad_line_is_named_by_file_and_number() {
    for (text, cause) in [
        (SWIM.replace("\t40\t", "\tsoon\t"), "mine:2: \"soon\""),
        (SPARK.replace("\"Executor ID\"", "\"id\""), "mine:4: the event lacks its \"Executor ID\""),
        (format!("{SPARK}{}", SPARK.replace("_0003", "_0004")), "mine:10: a second application"),
        (SPARK.replace("2G", "lots"), "mine:2: spark.executor.memory: \"lots\""),
        ("{\"version\":2}".to_owned(), "mine:1: version 2"),
        ("{\"version\":1}".to_owned(), "mine:1: missing field"),
    ] {
        let error = read("mine", text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn swim_lines_may_end_in_paths_but_not_in_more_figures() {
    let with_paths = SWIM.replace('\n', "\tinputPath7\t\t/out/7\n");
    assert_eq!(read_warned("t", with_paths), read_warned("t", SWIM));
    assert_says(&read("t", SWIM.replace("8388608", "8,388,608")).unwrap_err(), "\"8,388,608\"");
    let (jobs, warnings) = read_warned("t", SWIM.replace('\n', "\t3\n")).unwrap();
    assert_eq!(jobs, []);
    assert_says(&warnings, "not 7");
}

#[test]
fn a_torn_line_costs_only_that_record() {
    let [a, b] = ["a", "b"].map(|job| record(job, T, json!({})));
    for (clean, torn, line) in [
        (SWIM.to_owned(), format!("{SWIM}\r\ncut\t50\t10"), 4),
        (SPARK.to_owned(), format!("{SPARK}{{\"Event\":"), 8),
        (HISTORY.to_owned(), format!("{HISTORY}{{\"type\":\"JOB"), HISTORY.lines().count() + 1),
        (format!("{a}{b}"), format!("{a}{}{b}", &a[..90]), 2),
        (format!("{a}{b}"), format!("{}{a}{b}", &a[90..]), 1),
    ] {
        let (jobs, warnings) = read_warned("mine", &torn).unwrap();
        assert_eq!(Ok(jobs), read("mine", clean), "{torn}");
        assert_says(&warnings, &format!("mine:{line}: a record is left out"));
    }
}

#[test]
fn a_clock_in_1970_costs_only_that_record() {
    let sound = record("sound", T, json!({}));
    let jumped = record("sound", 9, json!({"ended_ms": T}));
    for (clean, unset) in [
        (sound.clone(), record("early", 9, json!({})) + &sound),
        (sound.clone(), record("sound", 9, json!({})) + &sound),
        (sound.clone(), jumped + &sound),
        (spark_with(&[]), spark_with(&[added("1", 7, 0)]).replace("1700000007000", "7000")),
    ] {
        let (jobs, warnings) = read_warned("t", &unset).unwrap();
        assert_eq!(Ok(jobs), read("t", clean), "{unset}");
        assert_says(&warnings, "1970");
    }
    let (jobs, warnings) = read_warned("t", SPARK.replace("1700000005000", "5000")).unwrap();
    assert_eq!(jobs[0].submitted_ms, Millis(T + 7000));
    assert_says(&warnings, "1970");
    let (jobs, warnings) = read_warned("t", HISTORY.replace("1700000010000", "10000")).unwrap();
    assert_eq!(groups(&jobs[0])[0].3, [10_000]);
    assert_says(&warnings, "1970");
}

#[test]
fn times_in_seconds_are_warned_of() {
    let (_, warnings) = read_warned("t", record("a", T / 1000, json!({}))).unwrap();
    assert_says(&warnings, "look like seconds");
}

#[test]
fn traces_with_and_without_dates_start_together_and_years_are_not_played() {
    let (jobs, _) = read_folder(&[("a", SWIM.as_bytes()), ("b", SPARK.as_bytes())]).unwrap();
    assert_eq!(Vec::from_iter(jobs.iter().map(|it| it.submitted_ms.0 - T)), [5000, 15_000, 45_000]);

    let apart = record("old", T / 4 * 3, json!({})) + &record("new", T, json!({}));
    let replay = Replay::new(Board::standard(), read("t", apart).unwrap());
    assert_says(&Scenario::of_replay(&replay, None, Vec::new()).unwrap_err(), "span 4918 days");
}

#[test]
fn a_spark_log_becomes_its_executors_under_every_codec() {
    let jobs = read("t", SPARK).unwrap();
    assert_eq!(groups(&jobs[0]), [(0, 2432, 2, vec![60_000]), (20_000, 2432, 2, vec![10_000])]);

    let recorded = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/recorded/spark");
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(SPARK.as_bytes()).unwrap();
    let codecs = ["lz4", "lzf", "snappy", "zstd"];
    let packed = codecs.map(|codec| fs::read(recorded.with_extension(codec)).unwrap());
    for packed in packed.into_iter().chain([gzip.finish().unwrap()]) {
        assert_eq!(read_warned("t.inprogress", &packed), Ok((jobs.clone(), String::new())));
        let (cut, warnings) = read_warned("t.inprogress", &packed[..packed.len() - 30]).unwrap();
        assert_eq!(cut[0].job, jobs[0].job);
        assert_says(&warnings, "cut short");
        assert_says(&warnings, "had not ended");
        for length in 0..packed.len() {
            let mut damaged = packed.clone();
            damaged[length] ^= 0x55;
            assert!(read("t", damaged).map_or_else(|why| why.len() < 500, |jobs| jobs.len() <= 1));
        }
    }
    assert_eq!(play(Board::standard(), jobs).summary.unwrap().all.jobs, 1);
}

#[test]
fn a_rolling_spark_log_is_one_job_whose_parts_go_by_number() {
    let name = |part: &str| format!("eventlog_v2_application_1_3/{part}_application_1_3");
    let mut files =
        vec![(name("appstatus"), Vec::new()), (name(".events_1") + ".crc", b"crc\0".into())];
    let lines = ["{\"Event\":\"SparkListenerLogStart\"}\n"; 5]
        .into_iter()
        .chain(SPARK.split_inclusive('\n'));
    files.extend(
        (1..).zip(lines).map(|(nth, line)| (name(&format!("events_{nth}")) + ".zstd", zstd(line))),
    );
    let folder = folder_of(&Vec::from_iter(files.iter().map(|(name, bytes)| (&**name, &**bytes))));
    let whole = read_warned("t", SPARK);
    assert_eq!(read_paths(&[&folder]), whole);
    let listed = files.iter().filter(|(name, _)| !name.ends_with(".crc"));
    assert_eq!(read_paths(&Vec::from_iter(listed.map(|it| folder.path().join(&it.0)))), whole);

    fs::remove_file(folder.path().join(name("events_7") + ".zstd")).unwrap();
    assert_says(&read_paths(&[&folder]).unwrap_err(), "lacks events_7");
    let compacted = zstd(&String::from_iter(SPARK.split_inclusive('\n').take(3)));
    fs::write(folder.path().join(name("events_8") + ".zstd.compact"), compacted).unwrap();
    assert_eq!(read_paths(&[&folder]), whole);
}

#[test]
fn spark_containers_have_the_sizes_that_spark_asks_for() {
    for (properties, executor_mb, master_mb) in [
        ("executor.memory=10g executor.memoryOverheadFactor=0.25", 12_800, 896),
        ("executor.memoryOverhead=100 executor.memoryOverheadFactor=0.9", 1124, 896),
        ("yarn.executor.memoryOverhead=600 yarn.am.memory=2g", 1624, 2432),
        ("executor.minMemoryOverhead=1g memory.offHeap.size=1g", 2048, 896),
        ("memory.offHeap.enabled=true memory.offHeap.size=8589934592", 9600, 896),
        ("executor.pyspark.memory=1g", 1408, 896),
        ("executor.pyspark.memory=1g yarn.isPython=true", 2432, 896),
        ("submit.deployMode=cluster driver.memory=4g driver.memoryOverheadFactor=0.5", 1408, 6144),
    ] {
        let pairs =
            properties.split(' ').map(|it| format!("\"spark.{}\"", it.replace('=', "\":\"")));
        let text =
            SPARK.replace("\"spark.executor.memory\":\"2G\"", &Vec::from_iter(pairs).join(","));
        let job = &read("t", text).unwrap()[0];
        assert_eq!(
            (job.tasks[0].memory_mb, job.master_mb),
            (executor_mb, master_mb),
            "{properties}"
        );
    }
    let profile = json!({
        "Event": "SparkListenerResourceProfileAdded", "Resource Profile Id": 1,
        "Executor Resource Requests": {"memory": {"Resource Name": "memory", "Amount": 5000}},
    });
    let job = &read("t", spark_with(&[profile, added("1", 7, 0), added("2", 7, 1)])).unwrap()[0];
    assert_eq!(Vec::from_iter(job.tasks.iter().map(|it| it.memory_mb)), [2432, 5384]);
}

#[test]
fn a_preempted_executor_is_wanted_until_its_replacement_leaves_or_its_job_ends() {
    let preempted = "Container container_1_0003_01_000002 on host: w1 was preempted.";
    let text = spark_with(&[
        added("1", 7, 0),
        added("2", 8, 0),
        removed("1", 20, preempted),
        removed("2", 21, preempted),
        added("3", 40, 0),
        removed("3", 50, "Executor killed by driver."),
    ]);
    assert_eq!(groups(&read("t", text).unwrap()[0]), [(0, 2432, 1, vec![43_000, 59_000])]);

    let recalled = json!({"role": "executor", "recalled": true, "outcome": "interrupted"});
    let again = json!({"role": "executor", "granted_ms": T + 6000, "ended_ms": T + 10_000});
    let log = record("j", T, recalled) + &record("j", T, again);
    assert_eq!(groups(&read("t", log).unwrap()[0]), [(0, 512, 1, vec![10_000])]);
}

#[test]
fn a_job_history_becomes_its_successful_tasks_in_either_encoding() {
    let (jobs, warnings) = read_warned("t", HISTORY).unwrap();
    let TracedJob { job, submitted_ms, master_mb, master_work_ms, tasks, .. } = &jobs[0];
    let names = [&job.id, &job.name, &job.user, &job.queue];
    assert_eq!(names, ["application_1700000000000_0007", "tri à bulles", "ann", "root.etl"]);
    assert_eq!((submitted_ms.0, *master_mb, *master_work_ms), (T, 1536, Some(Millis(3000))));
    assert_eq!(groups(&jobs[0]), [(0, 768, 1, vec![10_000, 20_000]), (0, 2048, 2, vec![16_000])]);
    assert_eq!(tasks[1].early_part, 0.25);
    assert_says(&warnings, "job_1700000000000_0007_conf.xml is not beside it");
    assert_eq!(read("t", BINARY_HISTORY), Ok(jobs.clone()));
    assert_eq!(
        play(
            Board::standard(),
            Vec::from_iter(jobs.into_iter().map(|mut it| {
                it.job.queue = "default".into();
                it
            }))
        )
        .summary
        .unwrap()
        .all
        .jobs,
        1
    );

    let uber = &read("t", HISTORY.replace("\"uberized\":false", "\"uberized\":true")).unwrap()[0];
    assert_eq!((uber.tasks.len(), uber.runs_ms), (0, Millis(38_000)));
}

#[test]
fn a_history_that_is_cut_short_keeps_its_tasks_at_the_sizes_of_its_settings() {
    let property =
        |key, value| format!("<property><name>{key}</name><value>{value}</value></property>");
    let conf = format!(
        "<configuration>{}{}{}{}</configuration>",
        property("yarn.app.mapreduce.am.resource.mb", "700"),
        property("mapreduce.map.memory.mb", "600"),
        property("mapreduce.reduce.memory.mb", "-1"),
        property("mapreduce.job.tags", "a, b"),
    );
    let (jobs, warnings) = read_folder(&[
        ("2023/11/14/000000/job.jhist", &BINARY_HISTORY[..BINARY_HISTORY.len() - 20]),
        ("2023/11/14/000000/job_1700000000000_0007_conf.xml", conf.as_bytes()),
    ])
    .unwrap();
    assert_eq!((jobs[0].master_mb, &*jobs[0].job.tags.join("+")), (700, "a+b"));
    assert_eq!(groups(&jobs[0]), [(0, 600, 1, vec![10_000, 20_000]), (0, 1024, 1, vec![16_000])]);
    assert_says(&warnings, "an event is torn");
}

#[test]
fn no_schema_makes_a_binary_history_endless() {
    let record = |kind: Value| json!({"type": "record", "name": "E", "fields": [{"name": "f", "type": kind}]});
    for schema in [json!("E"), json!("null"), json!({"type": "array", "items": "null"})].map(record)
    {
        let file =
            [format!("Avro-Binary\n{schema}\n").as_bytes(), b"\xfe\xff\xff\xff\xff\x7f"].concat();
        assert_says(&read("t", file).unwrap_err(), "no JOB_SUBMITTED");
    }
}

#[test]
fn the_list_of_applications_completes_logs_and_stands_in_for_missing_ones() {
    let app = |nth: u32, started: u64, finished: u64| {
        json!({
            "id": format!("application_1700000000000_000{nth}"), "user": "bo", "name": "n",
            "queue": "root.b", "applicationType": "Apache Flink", "applicationTags": "",
            "startedTime": started, "launchTime": started + 10_000, "finishedTime": finished,
            "memorySeconds": 400 * 1024, "vcoreSeconds": 400,
        })
    };
    let apps =
        [app(3, T + 100, T + 70_000), app(4, T + 200, T + 110_200), app(5, T, 0), app(6, 0, 0)];
    let list = json!({"apps": {"app": apps}}).to_string();
    let files =
        [("apps.json", list.as_bytes()), ("log", SPARK.as_bytes()), ("log.copy", SPARK.as_bytes())];
    let (jobs, warnings) = read_folder(&files).unwrap();
    assert_eq!(jobs.len(), 2);
    assert_eq!((jobs[0].submitted_ms.0, &*jobs[0].job.queue), (T + 100, "root.b"));
    assert_eq!(jobs[0].tasks, read("t", SPARK).unwrap()[0].tasks);
    assert_eq!((jobs[1].master_mb, groups(&jobs[1])), (1024, vec![(0, 1024, 1, vec![100_000; 3])]));
    for part in
        ["is in 2 logs", "equal containers", "had not ended: 1", "may not see their times: 1"]
    {
        assert_says(&warnings, part);
    }
    for empty in [r#"{"apps":null}"#, r#"{"apps":{}}"#] {
        assert_eq!(read("t", empty), Ok(Vec::new()));
    }
}

#[test]
fn the_list_of_nodes_becomes_those_that_run() {
    let node = |id, state| {
        json!({
            "id": id, "state": state, "version": "3.4.2", "usedMemoryMB": 6144, "availMemoryMB": 2048,
            "usedVirtualCores": 6, "availableVirtualCores": -2,
        })
    };
    let list =
        json!({"nodes": {"node": [node("a:1", "RUNNING"), node("b:1", "LOST")]}}).to_string();
    let folder = folder_of(&[
        ("nodes", list.as_bytes()),
        ("none", b"{\"nodes\":null}"),
        ("log", SPARK.as_bytes()),
    ]);
    let mut warnings = Warnings::default();
    let mut nodes =
        |name| Board::read(&folder.path().join(name), &mut warnings).map_err(|it| it.to_string());
    let sizes =
        nodes("nodes").unwrap().into_iter().map(|it| (it.name, it.memory_mb, it.vcores, it.cores));
    assert_eq!(Vec::from_iter(sizes), [("a:1".into(), 8192, 4, 4.0)]);
    assert_says(&nodes("none").unwrap_err(), "no node");
    assert_says(&nodes("log").unwrap_err(), "it is a Spark event log");
    assert_says(&warnings.lines()[0], "b:1 is LOST");
    assert_says(&read("t", list).unwrap_err(), "goes with --cluster");
}

#[test]
fn any_other_file_is_named_for_what_it_is_and_is_passed_over_in_a_folder() {
    for (content, name) in [
        (&b""[..], "empty"),
        (b"PK\x03\x04\x14\0", "zip archive"),
        (b"\xff\xfej\0o\0b\0", "UTF-16"),
        (b"\x7fELF\x02\x01\0\0", "binary data"),
        (b"<?xml version='1.0'?>\n<apps><app/></apps>", "Accept: application/json"),
        (b"<configuration/>", "--conf"),
        (b"<html>Sign in</html>", "web page"),
        (b"{\"version\":1,\"engine\":{}}", "learned"),
        (b"{\"clusterMetrics\":{}}", "JSON, but no"),
        (b"{\n  \"Event\": \"SparkListenerLogStart\"\n}", "jq -c"),
        (b"Dear all,\nthe cluster is down.", "text, but no"),
        (&[b'['; 100_000], "JSON, but no"),
    ] {
        assert_says(&read("t", content).unwrap_err(), name);
        let (jobs, warnings) =
            read_folder(&[("log", SPARK.as_bytes()), ("other", content)]).unwrap();
        assert_eq!(jobs.len(), 1);
        assert_says(&warnings, name);
    }
}

#[test]
fn a_small_file_that_unpacks_to_gigabytes_is_refused_early() {
    // A frame of 3 GB, in blocks that each repeat one byte 128 K times.
    let flood = |byte: u8, window: u8| {
        let blocks = [0x02, 0x00, 0x10, byte].repeat(24_000);
        [&[0x28, 0xb5, 0x2f, 0xfd, 0, window][..], &blocks, &[1, 0, 0]].concat()
    };
    let (usual, huge) = (7 << 3, 21 << 3);
    for (file, cause) in [
        (flood(0, usual), "binary data"),
        (flood(b'\n', usual), "blanks"),
        (flood(0, huge), "window is over 100 MB"),
        ([zstd(SPARK), flood(b'a', usual)].concat(), ":8: the line is over 64 MB"),
        (
            [zstd(SPARK), zstd(&"\n".repeat(1 << 17)).repeat(90), zstd(SPARK)].concat(),
            "10 million lines",
        ),
        (zstd(&format!("{SPARK}{}", "x\n".repeat(2000))), "over 1000 lines are bad"),
        (zstd(&format!("{{\"apps\":{}", "[".repeat(100_000))), "not a whole list"),
    ] {
        assert_says(&read("t.zst", file).unwrap_err(), cause);
    }
}

#[test]
fn the_container_log_replays_to_the_times_that_it_recorded() {
    let text = "set yarn.scheduler.frugal.container-log=/ran
                node n count=2 memory=4G agent=on
                job sort tags=frugal.weight=2
                  maps 12 time=20s
                  reduces 2 time=15s
                job shell at=30s user=other
                  tasks 3 time=10s";
    let first = frugal_sim::run(&Scenario::parse("t", text).unwrap());
    assert_eq!(first.log.len(), first.containers.len());
    assert!(first.log.iter().all(|it| it.estimate_ms.is_some() == (it.role != Role::Master)));
    let lines = first.log.iter().map(|record| serde_json::to_string(record).unwrap() + "\n");
    let jobs = read("ran", String::from_iter(lines)).unwrap();
    assert_eq!(jobs[0].job.tags, ["frugal.weight=2"]);

    let board = Board { memory_mb: 4096, speed: 1.0, ..Board::standard().remove(0) };
    let again = play(vec![board; 2], jobs);
    for (first, again) in first.jobs.iter().zip(&again.jobs) {
        let ratio = again.ended_ms.unwrap().0 as f64 / first.ended_ms.unwrap().0 as f64;
        assert!((0.9..1.1).contains(&ratio), "{first:?} became {again:?}");
    }
}

/// A line as the first version of the format wrote it. Every later release must read it.
#[test]
fn version_1_of_the_container_log_opens() {
    let line = r#"{"version":1,"job":{"id":"application_1_0001","name":"grep","user":"etl","queue":"root.default","type":"MAPREDUCE","tags":[]},"submitted_ms":1000,"role":"map","priority":20,"memory_mb":512,"vcores":0,"node":"pi:1","granted_ms":4000,"ended_ms":9000,"estimate_ms":6000,"work_ms":2500,"early_ms":0,"loan":false,"recalled":false,"outcome":"succeeded"}"#;
    let jobs = read("ran", line).unwrap();
    assert_eq!((&*jobs[0].job.name, &*jobs[0].tasks[0].work_ms), ("grep", &[Millis(2500)][..]));
}
