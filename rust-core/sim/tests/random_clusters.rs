//! Random clusters, queue trees, jobs and faults. Each is written as a scenario, so that a failure
//! prints a file for `frugal simulate`.

mod common;

use common::{below, for_each_seed, one_in, pick};
use fastrand::Rng;
use frugal_sim::{JobReport, JobState, Report, Scenario};

const CAPACITY: &str = "set yarn.scheduler.capacity";
const PREEMPTION: &str = "set yarn.resourcemanager.scheduler.monitor.enable=true";
/// Jobs arrive and faults happen until then. Afterwards the cluster is whole again.
const CALM_S: u32 = 120;

#[test]
fn every_job_that_fits_finishes_on_a_sound_cluster() {
    for_each_seed(100, |rng| {
        let draft = Draft::new(rng);
        draft.play(|state| state == JobState::Finished);
    });
}

#[test]
fn gangs_among_other_jobs_finish_or_are_refused_by_a_limit() {
    for_each_seed(100, |rng| {
        let mut draft = Draft::new(rng);
        for _ in 0..draft.rng.u32(1..=4) {
            draft.add_gang();
        }
        draft.play(|state| matches!(state, JobState::Finished | JobState::Rejected));
    });
}

#[test]
fn the_invariants_hold_under_faults_and_jobs_finish_once_they_stop() {
    for_each_seed(100, |rng| {
        let mut draft = Draft::new(rng);
        draft.add_misfits();
        draft.lines.extend(one_in(draft.rng, 3).then(|| PREEMPTION.to_owned()));
        draft.add_faults();
        let report = draft.play(|_| true);
        // Masters that start in room which a node then loses can be left in each other's way.
        let is_blocked = |job: &JobReport| job.reason.iter().any(|it| it.contains("masters leave"));
        let is_excused = draft.loses_room && report.jobs.iter().any(is_blocked);
        let all_ended = report.jobs.iter().all(|job| job.state != JobState::Unfinished);
        assert!(all_ended || is_excused, "\n{}\n\n{report}", draft.lines.join("\n"));
    });
}

#[test]
fn preemption_comes_to_rest_among_tasks_that_never_end() {
    for_each_seed(60, |rng| {
        let mut draft = Draft::new(rng);
        for line in draft.lines.iter_mut().filter(|line| line.contains(" time=")) {
            *line = line.replace(" time=", " time=100h #");
        }
        draft.lines.extend([PREEMPTION.to_owned(), "at 12m stop".to_owned()]);
        if one_in(draft.rng, 2) {
            let order = pick(draft.rng, &["userlimit_first", "priority_first"]);
            let key = "set yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption";
            draft.lines.push(format!("{key}.enabled=true\n{key}.preemption-order-policy={order}"));
            draft.sometimes(1, "minimum-user-limit-percent", &["10", "50", "100"]);
        }
        let report = draft.play(|_| true);
        let preempted = report.containers.iter().filter(|it| it.recalled);
        let last = preempted.filter_map(|it| it.ended_ms).max().unwrap_or_default();
        assert!(last.0 < 8 * 60_000, "\n{}\n\n{report}", draft.lines.join("\n"));
    });
}

struct Draft<'a> {
    rng: &'a mut Rng,
    lines: Vec<String>,
    /// The memory of each node, in GB. The first is the largest, and has GPUs and no label.
    nodes: Vec<u32>,
    leaves: Vec<String>,
    unlabelled_gb: u32,
    has_shipped_share: bool,
    /// Whether a node ends up smaller than it once was.
    loses_room: bool,
    jobs: usize,
}

impl<'a> Draft<'a> {
    fn new(rng: &'a mut Rng) -> Self {
        let mut draft = Self {
            rng,
            lines: Vec::new(),
            nodes: Vec::new(),
            leaves: Vec::new(),
            unlabelled_gb: 0,
            has_shipped_share: true,
            loses_room: false,
            jobs: 0,
        };
        draft.add_settings();
        draft.add_nodes();
        draft.add_queue("root".to_owned(), 1.0, 1.0);
        for _ in 0..draft.rng.u32(1..=8) {
            draft.add_job();
        }
        draft
    }

    fn play(&self, is_expected: impl Fn(JobState) -> bool) -> Report {
        let text = self.lines.join("\n");
        let scenario = Scenario::parse("random", &text);
        let scenario = scenario.unwrap_or_else(|error| panic!("{text}\n\n{error}"));
        let report: Report = frugal_sim::run(&scenario);
        let all_ended = report.jobs.iter().all(|job| is_expected(job.state));
        assert!(report.passed() && all_ended, "\n{text}\n\n{report}");
        report
    }

    fn sometimes(&mut self, chances: u32, key: &str, values: &[&str]) {
        if one_in(self.rng, chances) {
            let value = pick(self.rng, values);
            self.lines.push(format!("{CAPACITY}.{key}={value}"));
        }
    }

    fn add_settings(&mut self) {
        self.lines.extend([
            "set yarn.cluster.max-application-priority=2".to_owned(),
            "set yarn.nm.liveness-monitor.expiry-interval-ms=30000".to_owned(),
            "set yarn.resource-types=gpu".to_owned(),
        ]);
        let dominant = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";
        self.sometimes(4, "resource-calculator", &[dominant]);
        self.has_shipped_share = !one_in(self.rng, 3);
        if !self.has_shipped_share {
            self.sometimes(1, "maximum-am-resource-percent", &["0.05", "0.3", "0.5", "1"]);
        }
    }

    fn add_nodes(&mut self) {
        let largest = pick(self.rng, &[4, 6, 8]);
        for node in 0..=below(self.rng, 6) {
            let is_first = node == 0;
            let gb = if is_first { largest } else { self.rng.u32(1..=largest) };
            let is_labelled = !is_first && one_in(self.rng, 6);
            self.lines.push(format!(
                "node n{node} memory={gb}G vcores={} cores={} speed={} rack=/r{} gpu={}{}",
                if is_first { 8 } else { self.rng.u32(1..=8) },
                self.rng.u32(1..=8),
                pick(self.rng, &[0.3, 1.0, 1.0, 4.0]),
                self.rng.u32(..2),
                if is_first { 2 } else { 0 },
                if is_labelled { " label=x" } else { "" },
            ));
            self.nodes.push(gb);
            self.unlabelled_gb += if is_labelled { 0 } else { gb };
        }
    }

    fn add_queue(&mut self, path: String, guarantee: f64, ceiling: f64) {
        if path != "root" && (path.matches('.').count() == 2 || !one_in(self.rng, 4)) {
            // Under any scheduler, a master that alone passes its user's limit gets no task.
            let is_tiny = guarantee * f64::from(self.unlabelled_gb) < 2.0;
            let factors: &[_] = if is_tiny { &["-1"] } else { &["1", "1", "2", "-1"] };
            self.sometimes(1, &format!("{path}.user-limit-factor"), factors);
            self.sometimes(4, &format!("{path}.minimum-user-limit-percent"), &["25", "50"]);
            self.sometimes(5, &format!("{path}.ordering-policy"), &["fifo"]);
            return self.leaves.push(path);
        }
        let names = &["a", "b", "c"][..pick(self.rng, &[1, 1, 2, 3])];
        self.sometimes(1, &format!("{path}.queues"), &[&names.join(",")]);
        let weights = Vec::from_iter(names.iter().map(|_| pick(self.rng, &[1.0, 2.0, 5.0])));
        for (name, weight) in names.iter().zip(&weights) {
            let child = format!("{path}.{name}");
            self.sometimes(1, &format!("{child}.capacity"), &[&format!("{weight}w")]);
            // A ceiling leaves room for the largest job.
            let part = pick(self.rng, &[0.5, 0.75, 1.0, 1.0]);
            let is_roomy = ceiling * part * f64::from(self.unlabelled_gb) >= self.nodes[0].into();
            let part = if is_roomy && ceiling * part >= 0.5 { part } else { 1.0 };
            let percent = (part * 100.0).to_string();
            self.sometimes(1, &format!("{child}.maximum-capacity"), &[&percent]);
            let share = weight / weights.iter().sum::<f64>();
            self.add_queue(child, guarantee * share, ceiling * part);
        }
    }

    /// Starts a job, and returns the largest task, in GB, that fits beside its master.
    fn start_job(&mut self) -> u32 {
        let master_gb = pick(self.rng, &[1, 1, 2]);
        let latest_s = pick(self.rng, &[0, 20, CALM_S - 1]);
        self.lines.push(format!(
            "job j{} am={master_gb}G queue={} user=u{} priority={} at={}s heartbeat={} runs={}s",
            self.jobs,
            pick(self.rng, &self.leaves),
            self.rng.u32(..3),
            pick(self.rng, &[0, 0, 0, 1, 2]),
            self.rng.u32(..=latest_s),
            pick(self.rng, &["1s", "1s", "300ms", "3s"]),
            pick(self.rng, &[0, 0, 30]),
        ));
        self.jobs += 1;
        self.nodes[0] - master_gb
    }

    /// Peers that do nothing until all of them run. The first node alone could hold them.
    fn add_gang(&mut self) {
        let size = self.start_job().min(self.rng.u32(1..=4));
        self.lines.last_mut().unwrap().push_str(&format!(" tags=frugal.gang={size}"));
        self.lines.push(format!("  tasks {size} time=10s together=yes"));
    }

    fn add_job(&mut self) {
        let mut most_gb = self.start_job();
        // Only with a deadline are tiny tasks packed.
        if self.jobs.is_multiple_of(4) {
            self.lines.last_mut().unwrap().push_str(" tags=frugal.deadline=40s");
        }
        let roles = [
            &["maps", "reduces"][..],
            &["maps", "reduces"],
            &["maps"],
            &["tasks"],
            &["tasks", "tasks"],
            &["executors"],
            &[],
        ];
        for role in pick(self.rng, &roles) {
            let node = below(self.rng, self.nodes.len());
            let wish = match self.rng.u32(..8) {
                0 | 1 => format!("near=n{node} remote=0.5"),
                2 => "vcores=2".to_owned(),
                3 => "gpu=1".to_owned(),
                _ => String::new(),
            };
            let gb = if one_in(self.rng, 3) { self.rng.u32(1..=most_gb) } else { 1 };
            // Masters that a stock scheduler would start too leave room only for a reducer of
            // twice its maps' size. All others leave room for any.
            if *role == "maps" && (self.leaves.len() > 1 || !self.has_shipped_share) {
                most_gb = most_gb.min(2 * gb);
            }
            // Uneven times make every estimate wrong.
            let times = pick(self.rng, &["1s", "5s", "12s", "3s,4s,40s", "20s,500ms"]);
            let count = self.rng.u32(..if *role == "reduces" { 5 } else { 16 });
            self.lines.push(format!("  {role} {count} memory={gb}G time={times} {wish}"));
        }
    }

    /// Jobs that may never fit, and are killed when the faults stop.
    fn add_misfits(&mut self) {
        for _ in 0..self.rng.u32(..3) {
            let job = self.jobs;
            self.start_job();
            if one_in(self.rng, 3) {
                self.lines.last_mut().unwrap().push_str(" label=x");
            }
            let only = format!("only=n{}", below(self.rng, self.nodes.len()));
            let wish = pick(self.rng, &["memory=8G", "gpu=3", "vcores=4", "delay=20s", &only]);
            self.lines.push(format!("  tasks 9 time=8s {wish}"));
            let (at, node) = (self.rng.u32(..CALM_S), below(self.rng, self.nodes.len()));
            self.lines.push(format!("at {at}s blacklist j{job} n{node}"));
            self.lines.push(format!("at {CALM_S}s kill j{job}"));
        }
    }

    fn add_faults(&mut self) {
        for _ in 0..self.rng.u32(1..12) {
            let node = below(self.rng, self.nodes.len());
            let job = below(self.rng, self.jobs);
            let (fault, repair) = match self.rng.u32(..12) {
                0..=2 => {
                    let verb = pick(self.rng, &["leave", "crash", "drain"]);
                    (format!("{verb} n{node}"), Some(format!("join n{node}")))
                }
                3 => {
                    let (gb, was) = (self.rng.u32(1..=8), self.nodes[node]);
                    self.loses_room |= gb > was;
                    (format!("resize n{node} {gb}G"), Some(format!("resize n{node} {was}G")))
                }
                // A job would blacklist the first node for good, and may fit on no other.
                4 if node > 0 => (format!("break n{node} 3s"), Some(format!("mend n{node}"))),
                5 => (format!("speed n{node} {}", pick(self.rng, &[0.2, 8.0])), None),
                6 => ("restart".to_owned(), None),
                7 => (format!("prioritise j{job} {}", self.rng.u32(..3)), None),
                _ => {
                    let verbs = ["kill", "kill-am", "kill-task", "lose-map", "speculate"];
                    (format!("{} j{job}", pick(self.rng, &verbs)), None)
                }
            };
            let from_ms = self.rng.u32(..CALM_S * 1000);
            let to_ms = self.rng.u32(from_ms..=CALM_S * 1000);
            self.lines.push(format!("at {from_ms}ms {fault}"));
            self.lines.extend(repair.map(|repair| format!("at {to_ms}ms {repair}")));
        }
    }
}
