//! Micro-batches of tiny tasks on the 13 standard boards, beside requests for a whole large node.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use fastrand::Rng;
use frugal_scheduler::config::Setting;
use frugal_scheduler::{Millis, Role, Submission};
use frugal_sim::trace::{Board, Replay, Tasks, TracedJob};
use frugal_sim::{ContainerReport, JobState, Report, Scenario};

const BATCHES: u64 = 30;
const DEADLINE_S: u64 = 10;
const EVERY: Millis = Millis(12_000);
const SMALL_MB: i64 = 512;
const LARGE_MB: i64 = 6144;

fn job(name: &str, at: Millis, tags: Vec<String>, tasks: Tasks) -> TracedJob {
    TracedJob {
        job: Submission {
            id: name.into(),
            name: name.into(),
            user: name.into(),
            queue: "default".into(),
            application_type: "YARN".into(),
            tags,
            at: None,
            is_restartable: true,
        },
        submitted_ms: at,
        record: Default::default(),
        master_mb: SMALL_MB,
        master_work_ms: None,
        runs_ms: Millis(0),
        tasks: vec![tasks],
    }
}

fn play(work: Millis, off: &str) -> Report {
    let mut rng = Rng::with_seed(work.0);
    let batches = (0..BATCHES).map(|nth| (EVERY * nth, rng.u64(40..=400)));
    let arrivals_ms = Vec::from_iter(batches.flat_map(|(at, n)| iter::repeat_n(at, n as usize)));
    let tiny = Tasks::new(Role::Task, SMALL_MB, vec![work; arrivals_ms.len()]);
    let tags = vec![format!("frugal.deadline={DEADLINE_S}s")];
    let stream = job("stream", Millis(0), tags, Tasks { arrivals_ms, ..tiny });
    let arrivals_ms = Vec::from_iter((0..12).map(|nth| Millis(29_000) * nth));
    let large = Tasks::new(Role::Task, LARGE_MB, vec![Millis(30_000); arrivals_ms.len()]);
    let large = job("large", Millis(4400), Vec::new(), Tasks { arrivals_ms, ..large });

    let (key, source) = ("yarn.scheduler.frugal.disable".into(), "the test".into());
    let setting = Setting { key, value: off.into(), source, is_final: false };
    let replay = Replay::new(Board::standard(), vec![stream, large]);
    let report =
        frugal_sim::run_unaudited(&Scenario::of_replay(&replay, None, vec![setting]).unwrap());
    assert!(report.passed() && report.jobs.iter().all(|it| it.state == JobState::Finished));
    report
}

/// The most tasks that any scheduler could end on one board in time, by trying every number of
/// starts at each of the master's calls.
struct Search<'a> {
    board: &'a Board,
    work_ms: f64,
    /// How many fit beside the other containers, at each call.
    slots: &'a [usize],
    best: usize,
}

impl Search<'_> {
    /// `running` is the work that is left of each task, least first.
    fn go_on(&mut self, call: usize, started: usize, running: &[f64]) {
        let (capacity, to_come) = (self.board.speed * self.board.cores, &self.slots[call..]);
        let spare_ms = capacity * 1000.0 * to_come.len() as f64 - running.iter().sum::<f64>();
        if to_come.is_empty() {
            self.best = self.best.max(started - running.len());
        } else if started + ((spare_ms / self.work_ms) as usize).min(to_come.iter().sum())
            > self.best
        {
            let mut counts = Vec::from_iter(0..=to_come[0].saturating_sub(running.len()));
            counts.sort_by_key(|it| it.abs_diff((capacity * 999.0 / self.work_ms) as usize));
            for count in counts {
                let tasks = running.iter().copied().chain(iter::repeat_n(self.work_ms, count));
                self.go_on(call + 1, started + count, &self.a_second_later(tasks.collect()));
            }
        }
    }

    fn a_second_later(&self, mut running: Vec<f64>) -> Vec<f64> {
        let mut time_ms = 1000.0;
        while let Some(&least_ms) = running.first().filter(|_| time_ms > 0.0) {
            let rate = self.board.speed * (self.board.cores / running.len() as f64).min(1.0);
            let done_ms = least_ms.min(time_ms * rate);
            time_ms -= least_ms / rate;
            running.retain(|&left_ms| left_ms > done_ms);
            running.iter_mut().for_each(|left_ms| *left_ms -= done_ms);
        }
        running
    }
}

/// The fewest nodes on which a batch could have ended in time, with hindsight.
fn fewest_nodes(others: &[&ContainerReport], asked: Millis, work: Millis, tasks: usize) -> usize {
    let mut known = BTreeMap::new();
    let mut most = Vec::from_iter(Board::standard().iter().map(|board| {
        let slots = Vec::from_iter((0..DEADLINE_S).map(|call| {
            let at = asked + Millis(1000 * call);
            let here = others.iter().filter(|it| it.node == board.name);
            let held = here.filter(|it| it.granted_ms <= at && it.ended_ms > Some(at));
            ((board.memory_mb - held.map(|it| it.memory_mb).sum::<i64>()) / SMALL_MB) as usize
        }));
        *known.entry((board.memory_mb, slots.clone())).or_insert_with(|| {
            let mut search = Search { board, work_ms: work.0 as f64, slots: &slots, best: 0 };
            search.go_on(0, 0, &[]);
            search.best
        })
    }));
    most.sort_by(|a, b| b.cmp(a));
    (1..=most.len()).find(|&nodes| most[..nodes].iter().sum::<usize>() >= tasks).unwrap()
}

/// For each batch: how long it took, and its nodes over the fewest possible.
fn batches(report: &Report, work: Millis) -> (Vec<Millis>, Vec<f64>) {
    let (mut batches, mut others) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for container in &report.containers {
        match container.asked_ms.filter(|_| container.job == "stream") {
            Some(asked) => batches.entry(asked).or_default().push(container),
            None => others.push(container),
        }
    }
    let batches = batches.into_iter().map(|(asked, tasks)| {
        let took = tasks.iter().filter_map(|it| it.ended_ms).max().unwrap() - asked;
        let nodes = BTreeSet::from_iter(tasks.iter().map(|it| &it.node)).len();
        (took, nodes as f64 / fewest_nodes(&others, asked, work, tasks.len()) as f64)
    });
    batches.unzip()
}

#[test]
fn every_batch_ends_in_time_on_nearly_the_fewest_nodes() {
    let mut wasteful = 0;
    for work in [300, 500, 800].map(Millis) {
        for off in ["packing", ""] {
            let (times, ratios) = batches(&play(work, off), work);
            let late = times.iter().filter(|it| it.0 > 1000 * DEADLINE_S).count();
            let mean = ratios.iter().sum::<f64>() / BATCHES as f64;
            let worst = ratios.iter().copied().fold(0.0, f64::max);
            println!(
                "{} ms, off: {off:7}. Late: {late}. Nodes over the fewest: {mean:.2} on average, \
                 {worst:.2} at worst",
                work.0
            );
            if off.is_empty() {
                assert_eq!(late, 0);
                wasteful += ratios.iter().filter(|&&ratio| ratio > 1.25).count();
            }
        }
    }
    // One batch fits three nodes only if a wave ends in the very millisecond of the next call.
    assert!(wasteful <= 1, "{wasteful} batches had over 1.25 times the fewest nodes");
}
