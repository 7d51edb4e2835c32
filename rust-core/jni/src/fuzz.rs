//! Damages sound inputs, and gives them to each parser that is Frugal's own and then to the code
//! that uses what it read. `FRUGAL_FUZZ=1000000` tries that many of each.

use std::{env, fs, panic};

use fastrand::Rng;
use frugal_scheduler::config::{Facts, File};
use frugal_scheduler::{AppId, Config, Millis};
use frugal_sim::trace::{Board, Input, Replay};

use crate::session::Session;
use crate::wire::tags::event::{APP_ADDED, APP_REMOVED, ASKED, CONTAINER_ENDED, CONTAINER_VACATED};
use crate::wire::tags::event::{APP_HEARTBEAT, NODE_ADDED, NODE_HEARTBEAT, NODE_PROBED};
use crate::{agent, survey, tuning};

const ODD_TEXTS: [&str; 16] = [
    "0",
    "-1",
    "1",
    "0.0001",
    "1e308",
    "-1e308",
    "4294967295",
    "18446744073709551615",
    "9223372036854775807",
    "null",
    "[]",
    "{}",
    "\"\"",
    "NaN",
    "\u{202e}é",
    "",
];
const ODD_WORDS: [i64; 9] =
    [0, -1, 1, 2, 9, i32::MAX as i64, u32::MAX as i64, (1 << 44) - 1, i64::MIN];

const FACTS: &str = r#"{"cores": [{"count": 4, "threads": 4, "design": "Cortex-A72", "max_mhz": 1500}],
    "memory_mb": 4096, "cpu_quota": 2.5, "link_mbit": 100, "celsius": 60.5, "throttled": false}"#;
const JOB: &str = r#"{"name": "j", "maps": 2, "reducers": 3, "input_bytes": 90000000, "tags": ["t"],
    "mapper": "org.apache.hadoop.mapreduce.Mapper", "reducer": "org.apache.hadoop.mapreduce.Reducer",
    "output_format": "org.apache.hadoop.mapred.TextOutputFormat", "output_scheme": "hdfs",
    "input_format": "org.apache.hadoop.mapred.TextInputFormat",
    "splits": [{"file": 0, "start": 0, "length": 60000000, "hosts": ["n1"]},
               {"file": 0, "start": 60000000, "length": 30000000, "hosts": ["n2"]}],
    "settings": [{"key": "mapreduce.map.memory.mb", "value": "512", "source": "mapred-site.xml"},
                 {"key": "mapreduce.map.java.opts", "value": "-Xmx 400 m", "source": "mapred-site.xml"}]}"#;
const OUTCOME: &str = r#"{"key": "k", "succeeded": true, "input_bytes": 90000000, "maps": 2,
    "counters": {"CPU_MILLISECONDS": 9000, "MAP_OUTPUT_BYTES": 500}, "reducers_cpu_ms": [800, 700]}"#;

/// Fails on a panic, and unless some damaged inputs were read and some refused.
fn fuzz<T: std::fmt::Debug>(damage: impl Fn(&mut Rng) -> T, is_read: impl Fn(&T) -> bool) {
    let tries = env::var("FRUGAL_FUZZ").map_or(1500, |tries| tries.parse().unwrap());
    let read = (0..tries).filter(|&seed| {
        let input = damage(&mut Rng::with_seed(seed));
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| is_read(&input)));
        outcome.unwrap_or_else(|_| panic!("seed {seed} gave {input:?}"))
    });
    assert!((1..tries).contains(&(read.count() as u64)));
}

/// Replaces, repeats or swaps a few words and numbers.
fn damaged(text: &str, random: &mut Rng) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || "._".contains(c);
    let letters = Vec::from_iter(text.chars());
    let tokens = letters.chunk_by(|&a, &b| is_in_word(a) && is_in_word(b));
    let mut tokens = Vec::from_iter(tokens.map(String::from_iter));
    let numbers = (0..tokens.len()).filter(|&at| tokens[at].parse::<f64>().is_ok());
    let numbers = Vec::from_iter(numbers);
    for _ in 0..random.u8(1..4) {
        let (at, other) = (random.usize(..tokens.len()), random.usize(..tokens.len()));
        match random.u8(..8) {
            0 => tokens.swap(at, other),
            1 => tokens[at] = tokens[other].repeat(random.usize(..300)),
            2 => tokens[at] = random.choice(ODD_TEXTS).unwrap().into(),
            _ => {
                tokens[*random.choice(&numbers).unwrap()] = random.choice(ODD_TEXTS).unwrap().into()
            }
        }
    }
    tokens.concat()
}

fn text(text: &str) -> Vec<i64> {
    let words = text
        .as_bytes()
        .chunks(8)
        .map(|bytes| bytes.iter().rev().fold(0, |word: i64, &byte| word << 8 | i64::from(byte)));
    [text.len() as i64].into_iter().chain(words).collect()
}

/// Two nodes, and a job whose maps run on both and end. The batches are ten seconds apart.
fn batches(facts: &str, tag: &str) -> Vec<Vec<i64>> {
    let node = |id, name| [&[NODE_ADDED, id][..], &text(name), &[id, 9, 0, 4096, 4]].concat();
    let probed = |id| [vec![NODE_PROBED, id], text(facts)].concat();
    let job = ["id", "name", "user", "default", "MAPREDUCE"].map(text).concat();
    let job = [vec![APP_ADDED, 1], job, vec![1], text(tag), vec![0, 1, 0, 0]].concat();
    let ask = |priority, count| vec![ASKED, 1, priority, 0, count, 1024, 1, 0, 1, 0];
    let beats = vec![NODE_HEARTBEAT, 1, 0, 900, NODE_HEARTBEAT, 2, 0, 900, APP_HEARTBEAT, 1];
    let end = |id| [&beats[..], &[CONTAINER_ENDED, id, 0, CONTAINER_VACATED, id]].concat();
    let start =
        [node(1, "n1:1"), node(2, "n2:1"), probed(1), probed(2), job, ask(20, 9), ask(10, 2)];
    vec![start.concat(), end(1), end(2), end(3), beats, vec![APP_REMOVED, 1]]
}

/// Whether every batch was read. The books must balance after each.
fn play(session: &mut Session, batches: &[Vec<i64>]) -> bool {
    batches.iter().zip(1..).all(|(batch, nth)| {
        let is_read =
            session.step(Millis(10_000 * nth), batch, Some(AppId(1)), &mut Vec::new()).is_ok();
        assert!(surveyed(session, "audit").contains(r#""problems":[]"#));
        surveyed(session, "prospect");
        is_read
    })
}

fn surveyed(session: &mut Session, topic: &str) -> String {
    let mut survey = survey::open(topic, "id").unwrap();
    while !session.gather(&mut *survey) {}
    survey.take().unwrap()
}

fn session() -> Session {
    Session::open("{}").unwrap()
}

fn seasoned() -> Session {
    let mut session = session();
    assert!(play(&mut session, &batches(FACTS, "")));
    session
}

#[test]
fn records_of_the_bridge() {
    let damage = |random: &mut Rng| {
        let mut all = batches(FACTS, "");
        for _ in 0..random.u8(1..4) {
            let batch = random.choice(all.iter_mut()).unwrap();
            *random.choice(batch.iter_mut()).unwrap() = random.choice(ODD_WORDS).unwrap();
        }
        all
    };
    fuzz(damage, |batches| play(&mut session(), batches));
}

#[test]
fn tags() {
    for tag in [
        "frugal.gang=3",
        "frugal.weight=2.5",
        "frugal.deadline=1 m 30 s",
        "frugal.slack=20%",
        "frugal-tuned:maps=9000:shuffle=60",
    ] {
        let is_read = |tag: &String| {
            play(&mut session(), &batches(FACTS, tag))
                && tag.contains('=')
                && !tag.contains("NaN")
                && frugal_scheduler::Hints::read(std::slice::from_ref(tag)).is_ok()
        };
        fuzz(|random| damaged(tag, random), is_read);
    }
}

#[test]
fn a_nodes_post() {
    let is_read = |post: &String| {
        agent::read_post(post).is_ok_and(|facts| play(&mut session(), &batches(&facts, "")))
    };
    fuzz(|random| damaged(FACTS, random), is_read);
}

#[test]
fn activity_and_stages() {
    let stages = r#"["user", {"id": "id", "stages": [{"id": 1, "running": [{"host": "n1", "age_ms": 900, "bytes": 7}]},
        {"id": 2, "parents": [1], "waiting": 3}]}]"#;
    let activity = r#"[1, {"joules": 9, "draw": {"watts": 3, "is_measured": true},
        "jobs": {"id": {"joules": 4, "demand": {"cpu_ms": 9000, "short_ms": 8000, "streamed_mb": 5}}},
        "profile": {"version": 1, "idle_watts": 1, "steps": [{"mhz": 500, "watts": 2, "cpu": 1.1, "io": 1, "shuffle": 1},
        {"mhz": 900, "watts": 8, "cpu": 1, "io": 1, "shuffle": 1}]}}]"#;
    let is_read = |[stages, activity]: &[String; 2]| {
        let (mut session, mut batches) = (session(), batches(FACTS, "frugal.slack=50%"));
        let rest = batches.split_off(1);
        play(&mut session, &batches);
        let taken =
            [("stages", stages), ("lease", activity)].map(|(it, post)| session.report(it, post));
        play(&mut session, &rest) && taken.iter().all(Result::is_ok)
    };
    fuzz(|random| [stages, activity].map(|it| damaged(it, random)), is_read);
}

#[test]
fn a_jobs_posts() {
    let cluster = surveyed(&mut seasoned(), "cluster");
    let cluster = cluster.replacen('{', r#"{"most_tags":10,"#, 1);
    let job = JOB.replace(" 400 ", "400");
    let tune = |job: &str, measures: &str| tuning::tune("u", job, &cluster, measures);
    fuzz(
        |random| damaged(JOB, random).replace("-Xmx ", "-Xmx").replace(" m\"", "m\""),
        |job| tune(job, "[]").is_ok(),
    );

    let advice: serde_json::Value = serde_json::from_str(&tune(&job, "[]").unwrap()).unwrap();
    let outcome = OUTCOME.replace(r#""k""#, &advice["key"].to_string());
    let is_read = |outcome: &String| {
        let measures = tuning::measure("u", outcome, &cluster, "[]");
        // What was kept of one user's job must not spoil the next post.
        measures.map(|measures| tune(&job, &measures).unwrap()).is_ok()
    };
    fuzz(|random| damaged(&outcome, random), is_read);
}

#[test]
fn the_stored_file() {
    let file = tuning::store(&surveyed(&mut seasoned(), "learned"), "[]").unwrap();
    let is_read = |file: &String| {
        tuning::load(file).is_ok_and(|stored| {
            let stored: serde_json::Value = serde_json::from_str(&stored).unwrap();
            let mut next = session();
            next.report("restore", &stored["engine"].to_string()).is_ok()
                && play(&mut next, &batches(FACTS, ""))
        })
    };
    fuzz(|random| damaged(&file, random), is_read);
}

#[test]
fn a_fair_file() {
    let file = "<allocations><queue name='a'><weight>2</weight><maxAMShare>0.5</maxAMShare>
        <minResources>1024 mb, 1 vcores</minResources><queue name='b'><maxRunningApps>3</maxRunningApps>
        <maxResources>50 % memory, 25 % cpu</maxResources></queue></queue></allocations>";
    let is_read = |text: &String| {
        let fair_file = Some(File { source: "fair".into(), text: text.clone() });
        let read = Config::read(&Facts { fair_file, ..Facts::default() });
        read.map(|(config, _)| config.bounds("", frugal_scheduler::Resources::new(8192, 8))).is_ok()
    };
    fuzz(|random| damaged(file, random), is_read);
}

#[test]
fn traces() {
    let swim = "a\t10\t10\t8388608\t0\t5\nb\t40\t30\t671088640\t536870912\t9\n";
    let spark = r#"{"Event":"SparkListenerApplicationStart","App Name":"q","App ID":"a","Timestamp":5000,"User":"u"}
{"Event":"SparkListenerExecutorAdded","Timestamp":7000,"Executor ID":"1","Executor Info":{"Total Cores":2}}
{"Event":"SparkListenerApplicationEnd","Timestamp":67000}"#;
    let log = r#"{"version":1,"job":{"id":"j","name":"n","user":"u","queue":"default","type":"MAPREDUCE","tags":[]},"submitted_ms":5,"role":"map","priority":20,"memory_mb":512,"vcores":1,"node":"n:1","granted_ms":9,"ended_ms":900,"estimate_ms":800,"work_ms":700,"early_ms":0,"loan":false,"recalled":false,"outcome":"succeeded"}"#;
    let file = tempfile::NamedTempFile::new().unwrap();
    let is_read = |text: &String| {
        fs::write(&file, text).unwrap();
        let Ok(Input::Trace(jobs)) = Input::read(&[&file], &mut Default::default()) else {
            return false;
        };
        frugal_sim::Scenario::of_replay(&Replay::new(Board::standard(), jobs), None, Vec::new())
            .is_ok()
    };
    for trace in [swim, spark, log] {
        fuzz(|random| damaged(trace, random), is_read);
    }
}
