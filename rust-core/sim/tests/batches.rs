//! Small batches on unequal nodes, against the best schedule there is and against a linear bound.
//!
//! Each node runs one task at a time. Each job has run once before, which is all that the engine is
//! told of its times. The optimum and the bound pay nothing for masters or heartbeats.

use fastrand::Rng;
use frugal_sim::Scenario;
use microlp::{ComparisonOp, OptimizationDirection, Problem};

const SEEDS: u64 = 60;
const SPEEDS: [f64; 3] = [1.9, 1.0, 0.6];
/// Each job's earlier run is over within this many seconds.
const APART_S: usize = 400;

#[derive(Clone, Copy)]
struct Job {
    weight: f64,
    maps: u32,
    map_s: f64,
    /// Its one reducer follows all of its maps.
    reducer_s: f64,
}

impl Job {
    fn draw(rng: &mut Rng) -> Self {
        Self {
            weight: [1.0, 2.0, 4.0][rng.usize(..3)],
            maps: rng.u32(1..=3),
            map_s: rng.u32(20..=120).into(),
            reducer_s: rng.u32(20..=120).into(),
        }
    }

    fn work_s(&self) -> f64 {
        f64::from(self.maps) * self.map_s + self.reducer_s
    }
}

#[test]
fn weighted_completion_time_is_near_the_optimum() {
    let (mut worst_to_bound, mut mean_to_optimum) = (0.0_f64, 0.0);
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let jobs = Vec::from_iter((0..rng.usize(3..=4)).map(|_| Job::draw(&mut rng)));
        let (found, bound) = (frugal(&jobs), linear_bound(&jobs));
        let mut optimum = found;
        search(&jobs, &mut vec![Progress::default(); jobs.len()], [0.0; 3], 0.0, &mut optimum);
        assert!(
            bound <= optimum + 1e-6 && optimum < found,
            "seed {seed}: {bound} {optimum} {found}"
        );
        worst_to_bound = worst_to_bound.max(found / bound);
        mean_to_optimum += found / optimum / SEEDS as f64;
    }
    println!(
        "at worst {worst_to_bound:.2} of the bound; on average {mean_to_optimum:.3} of the optimum"
    );
    assert!(worst_to_bound <= 3.0 && mean_to_optimum <= 1.2);
}

fn frugal(jobs: &[Job]) -> f64 {
    let mut text = "set yarn.resource-types=slot\n".to_owned();
    for (nth, speed) in SPEEDS.iter().enumerate() {
        text += &format!("node n{nth} memory=16G slot=1 speed={speed} agent=on\n");
    }
    for run in ["earlier", "batch"] {
        for (nth, Job { weight, maps, map_s, reducer_s }) in jobs.iter().enumerate() {
            let at = APART_S * if run == "batch" { jobs.len() } else { nth };
            text += &format!(
                "job {run}{nth} name=job{nth} at={at}s tags=frugal.weight={weight}
                 maps {maps} time={map_s}s slot=1
                 reduces 1 time={reducer_s}s slot=1\n"
            );
        }
    }
    let report = frugal_sim::run_unaudited(&Scenario::parse("batch", &text).unwrap());
    let took =
        report.jobs[jobs.len()..].iter().map(|it| it.ended_ms.unwrap() - it.submitted_ms.unwrap());
    took.zip(jobs).map(|(ms, job)| job.weight * ms.0 as f64 / 1000.0).sum()
}

/// The usual relaxation in completion times: no job ends before its critical path on the fastest
/// node, and no set of jobs ends sooner than on one machine as fast as all the nodes together.
fn linear_bound(jobs: &[Job]) -> f64 {
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let path_s = |job: &Job| (job.map_s + job.reducer_s) / SPEEDS[0];
    let ends = Vec::from_iter(
        jobs.iter().map(|job| problem.add_var(job.weight, (path_s(job), f64::INFINITY))),
    );
    let capacity: f64 = SPEEDS.iter().sum();
    for set in 1..1_usize << jobs.len() {
        let members = (0..jobs.len()).filter(|nth| set >> nth & 1 == 1);
        let terms = Vec::from_iter(members.map(|nth| (ends[nth], jobs[nth].work_s() / capacity)));
        let (sum, squares) =
            terms.iter().fold((0.0, 0.0), |(sum, squares), (_, it)| (sum + it, squares + it * it));
        problem.add_constraint(terms, ComparisonOp::Ge, (sum * sum + squares) / 2.0);
    }
    problem.solve().unwrap().objective()
}

#[derive(Clone, Copy, Default)]
struct Progress {
    started: u32,
    /// When the last of those tasks ends.
    ends_s: f64,
}

/// Tries every task on every node, in the order of their starts, and lowers `best` to the optimum.
fn search(
    jobs: &[Job],
    progress: &mut [Progress],
    free_s: [f64; 3],
    last_start_s: f64,
    best: &mut f64,
) {
    let earliest_end = |job: &Job, it: &Progress| match job.maps.checked_sub(it.started) {
        None => it.ends_s,
        Some(left) => {
            let map_s = if left > 0 { job.map_s / SPEEDS[0] } else { 0.0 };
            it.ends_s.max(last_start_s + map_s) + job.reducer_s / SPEEDS[0]
        }
    };
    let bound: f64 =
        jobs.iter().zip(&*progress).map(|(job, it)| job.weight * earliest_end(job, it)).sum();
    if bound >= *best {
        return;
    }
    let open =
        Vec::from_iter((0..jobs.len()).filter(|&nth| progress[nth].started <= jobs[nth].maps));
    if open.is_empty() {
        *best = bound;
    }
    for (nth, node) in
        open.into_iter().flat_map(|nth| (0..SPEEDS.len()).map(move |node| (nth, node)))
    {
        let (job, before) = (jobs[nth], progress[nth]);
        let (start_s, work_s) = match before.started < job.maps {
            true => (free_s[node], job.map_s),
            false => (free_s[node].max(before.ends_s), job.reducer_s),
        };
        if start_s >= last_start_s {
            let mut free_s = free_s;
            free_s[node] = start_s + work_s / SPEEDS[node];
            progress[nth] =
                Progress { started: before.started + 1, ends_s: before.ends_s.max(free_s[node]) };
            search(jobs, progress, free_s, start_s, best);
            progress[nth] = before;
        }
    }
}
