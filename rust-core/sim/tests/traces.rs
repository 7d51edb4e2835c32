//! Reading traces, and playing them.

use std::fs;

use frugal_scheduler::{Millis, Role};
use frugal_sim::trace::{Board, Input, Replay, TracedJob};
use frugal_sim::{Report, Scenario};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

const SWIM: &str = "small\t10\t10\t8388608\t0\t5\nlarge\t40\t30\t671088640\t536870912\t9\n";
const SPARK: &str = r#"{"Event":"SparkListenerLogStart","Spark Version":"3.5.0"}
{"Event":"SparkListenerEnvironmentUpdate","Spark Properties":{"spark.executor.memory":"2G"}}
{"Event":"SparkListenerApplicationStart","App Name":"q1","App ID":"app-1","Timestamp":5000,"User":"etl"}
{"Event":"SparkListenerExecutorAdded","Timestamp":7000,"Executor ID":"1","Executor Info":{"Total Cores":2}}
{"Event":"SparkListenerExecutorAdded","Timestamp":30000,"Executor ID":"2","Executor Info":{"Total Cores":2}}
{"Event":"SparkListenerExecutorRemoved","Timestamp":40000,"Executor ID":"2"}
{"Event":"SparkListenerApplicationEnd","Timestamp":67000}
"#;

fn read(name: &str, content: impl AsRef<[u8]>) -> Result<Vec<TracedJob>, String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(name);
    fs::write(&file, content).unwrap();
    match Input::read(&[file]).map_err(|error| error.to_string())? {
        Input::Trace(jobs) => Ok(jobs),
        Input::Scenario(_) => Err("a scenario".into()),
    }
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
    for clean in [SWIM, SPARK] {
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
        (format!("{SWIM}\ncut\t50\t10\n"), "mine:4: a SWIM line has six fields"),
        (SWIM.replace("\t40\t", "\tsoon\t"), "mine:2: \"soon\""),
        (format!("{SPARK}{{\"Event\":"), "mine:8: EOF"),
        (SPARK.replace("2G", "lots"), "mine:2: \"lots\""),
        ("{\"version\":2}".to_owned(), "mine:1: version 2"),
        ("{\"version\":1}".to_owned(), "mine:1: missing field"),
    ] {
        let error = read("mine", text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_spark_log_becomes_its_executors_whether_or_not_it_is_packed() {
    let jobs = read("t", SPARK).unwrap();
    let groups =
        jobs[0].tasks.iter().map(|it| (it.delay_ms.0, it.memory_mb, it.vcores, it.work_ms[0].0));
    assert_eq!(Vec::from_iter(groups), [(0, 2432, 2, 60_000), (20_000, 2432, 2, 10_000)]);

    let frames = SPARK
        .split_inclusive('\n')
        .flat_map(|it| compress_to_vec(it.as_bytes(), CompressionLevel::Fastest));
    assert_eq!(read("t.zstd", Vec::from_iter(frames)), Ok(jobs.clone()));
    assert_eq!(play(Board::standard(), jobs).summary.unwrap().all.jobs, 1);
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
