//! Streams of short tasks on the 13 standard boards, with most of their data on three.
//!
//! `cargo run --release -p frugal-sim --example short_tasks -- [FOLDER [SECONDS]]` prints simulated
//! response times with and without two-step scheduling, and writes the workloads for the replay
//! harness. A task has 2 seconds of work, unless that is given.

use std::error::Error;
use std::path::Path;
use std::{env, fs, iter};

use fastrand::Rng;
use frugal_scheduler::config::Setting;
use frugal_scheduler::{Millis, Role, Submission};
use frugal_sim::Scenario;
use frugal_sim::trace::{Board, Replay, Tasks, TracedJob};

/// The positions of the three boards that have most of the data.
const LAYOUTS: [(&str, [usize; 3]); 3] =
    [("fast", [0, 1, 2]), ("medium", [3, 4, 5]), ("mixed", [0, 3, 9])];
const HOT_PART: f64 = 0.8;
const REMOTE_PART: f64 = 0.5;
const LOAD: f64 = 0.7;
const CONTAINER_MB: i64 = 512;
const STREAMS: u64 = 3;
/// Tasks arrive for this many times the work of one.
const SPAN: f64 = 100.0;

/// Each stream is one application, whose tasks arrive at random.
fn workload(hot: [usize; 3], work: Millis, seed: u64) -> Replay {
    let (nodes, mut rng) = (Board::standard(), Rng::with_seed(seed));
    let cold = Vec::from_iter((0..nodes.len()).filter(|node| !hot.contains(node)));
    let usable = |it: &Board| it.speed * it.cores.min((it.memory_mb / CONTAINER_MB) as f64);
    let gap_ms = (STREAMS * work.0) as f64 / (LOAD * nodes.iter().map(usable).sum::<f64>());
    let streams = (0..STREAMS).map(|nth| {
        let times = iter::successors(Some(0.0), |at| Some(at - gap_ms * (1.0 - rng.f64()).ln()));
        let arrivals_ms = Vec::from_iter(
            times.take_while(|&at| at < SPAN * work.as_f64()).map(|at| Millis(at as u64)),
        );
        let homes = Vec::from_iter(arrivals_ms.iter().map(|_| {
            let among = if rng.f64() < HOT_PART { &hot[..] } else { &cold };
            among[rng.usize(..among.len())]
        }));
        let tasks = Tasks::new(Role::Task, CONTAINER_MB, vec![work; homes.len()]);
        TracedJob {
            job: Submission {
                id: format!("stream{nth}"),
                name: format!("stream{nth}"),
                user: "user".into(),
                queue: "default".into(),
                application_type: "YARN".into(),
                ..Submission::default()
            },
            // Their masters do not call in step.
            submitted_ms: Millis(nth * 1000 / STREAMS),
            master_mb: CONTAINER_MB,
            master_work_ms: None,
            runs_ms: Millis(0),
            tasks: vec![Tasks { arrivals_ms, homes, remote_part: REMOTE_PART, ..tasks }],
            record: Default::default(),
        }
    });
    Replay::new(nodes, streams.collect())
}

/// Each task's time from its ask to its end, shortest first.
fn responses(replay: &Replay, off: &str) -> Result<Vec<Millis>, String> {
    let setting = Setting {
        key: "yarn.scheduler.frugal.disable".into(),
        value: off.into(),
        source: "the example".into(),
        is_final: false,
    };
    let report = frugal_sim::run_unaudited(&Scenario::of_replay(replay, None, vec![setting])?);
    let times = report.containers.iter().filter_map(|it| Some(it.ended_ms? - it.asked_ms?));
    let mut times = Vec::from_iter(times);
    times.sort();
    Ok(times)
}

fn main() -> Result<(), Box<dyn Error>> {
    let work = Millis(1000 * env::args().nth(2).map_or(Ok(2), |it| it.parse())?);
    println!("Simulated seconds from a task's ask to its end.");
    println!("Workload  Method off  Median    99%");
    for (layout, hot) in LAYOUTS {
        for seed in 1..=3 {
            let (name, replay) = (format!("{layout}-{seed}"), workload(hot, work, seed));
            if let Some(folder) = env::args_os().nth(1) {
                fs::write(Path::new(&folder).join(&name), serde_json::to_string(&replay)?)?;
            }
            for off in ["", "tss"] {
                let times = responses(&replay, off)?;
                let [median, p99] = [50, 99].map(|at| times[times.len() * at / 100].0 as f64 / 1e3);
                println!("{name:9} {off:10} {median:7.2} {p99:6.2}");
            }
        }
    }
    Ok(())
}
