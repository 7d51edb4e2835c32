//! Draws a scenario.

use fastrand::Rng;
use frugal_sim::{Report, Scenario};

use crate::common::{below, one_in, pick};

const CAPACITY: &str = "set yarn.scheduler.capacity";
/// Jobs arrive and faults happen until then.
const CALM_S: u32 = 120;

pub fn parse(text: &str) -> Scenario {
    Scenario::parse("random", text).unwrap_or_else(|error| panic!("{text}\n\n{error}"))
}

/// Every job but a misfit could run alone on the first node, which is never lost for good.
pub struct Draft<'a> {
    pub rng: &'a mut Rng,
    pub lines: Vec<String>,
    /// The memory of each node, in GB. The first is the largest, and has GPUs and no label.
    nodes: Vec<u32>,
    /// Those that may be lost, shrunk or blacklisted for good. No job depends on them.
    spare_nodes: Vec<usize>,
    /// Each with the memory that one user may have of it, in GB.
    leaves: Vec<(String, f64)>,
    unlabelled_gb: u32,
    has_label: bool,
    jobs: usize,
}

impl<'a> Draft<'a> {
    pub fn new(rng: &'a mut Rng) -> Self {
        let mut draft = Self {
            rng,
            lines: Vec::new(),
            nodes: Vec::new(),
            spare_nodes: Vec::new(),
            leaves: Vec::new(),
            unlabelled_gb: 0,
            has_label: false,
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

    /// Plays it, with every invariant checked after every step.
    pub fn play(&self) -> Report {
        let text = self.lines.join("\n");
        let report = frugal_sim::run(&parse(&text));
        assert!(report.passed(), "\n{text}\n\n{report}");
        report
    }

    pub fn sometimes(&mut self, chances: u32, key: &str, values: &[&str]) {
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
        self.sometimes(3, "maximum-am-resource-percent", &["0.05", "0.3", "0.5", "1"]);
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
            self.has_label |= is_labelled;
            if !is_first && !is_labelled && one_in(self.rng, 2) {
                self.spare_nodes.push(node);
            } else if !is_labelled {
                self.unlabelled_gb += gb;
            }
        }
    }

    fn add_queue(&mut self, path: String, guarantee: f64, ceiling: f64) {
        if path != "root" && (path.matches('.').count() == 2 || !one_in(self.rng, 4)) {
            // Under any scheduler, a master that alone passes its user's limit gets no task.
            let own_gb = guarantee * f64::from(self.unlabelled_gb);
            let factor = if own_gb < 2.0 { -1 } else { pick(self.rng, &[1, 1, 2, -1]) };
            let limit_gb = if factor < 0 { f64::INFINITY } else { own_gb * f64::from(factor) };
            self.sometimes(1, &format!("{path}.user-limit-factor"), &[&factor.to_string()]);
            self.sometimes(4, &format!("{path}.minimum-user-limit-percent"), &["25", "50"]);
            self.sometimes(5, &format!("{path}.ordering-policy"), &["fifo"]);
            return self.leaves.push((path, limit_gb));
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

    /// Starts a job. It returns the largest task that fits beside its master, in GB, and how many
    /// tasks of 1 GB it can have at once.
    fn start_job(&mut self) -> (u32, u32) {
        let (queue, limit_gb) = pick(self.rng, &self.leaves);
        let master_gb = pick(self.rng, &[1, 1, 2]);
        let latest_s = pick(self.rng, &[0, 20, CALM_S - 1]);
        self.lines.push(format!(
            "job j{} am={master_gb}G queue={queue} user=u{} priority={} at={}s heartbeat={} runs={}s",
            self.jobs,
            self.rng.u32(..3),
            pick(self.rng, &[0, 0, 0, 1, 2]),
            self.rng.u32(..=latest_s),
            pick(self.rng, &["1s", "1s", "300ms", "3s"]),
            pick(self.rng, &[0, 0, 30]),
        ));
        self.jobs += 1;
        let most_gb = self.nodes[0] - master_gb;
        (most_gb, most_gb.min((limit_gb - f64::from(master_gb) + 1.0) as u32))
    }

    /// Peers that do nothing until all of them run.
    pub fn add_gang(&mut self, is_tagged: bool) {
        let size = self.start_job().1.min(self.rng.u32(1..=6));
        let (role, delay_s) = (pick(self.rng, &["tasks", "executors"]), self.delay_s());
        if is_tagged {
            self.lines.last_mut().unwrap().push_str(&format!(" tags=frugal.gang={size}"));
        }
        self.lines.push(format!("  {role} {size} time=10s together=yes delay={delay_s}s"));
    }

    /// A job whose executors stay long after the others would have ended.
    pub fn add_service(&mut self) {
        let gb = self.start_job().0.min(self.rng.u32(1..=2));
        let (count, delay_s) = (self.rng.u32(1..=2), self.delay_s());
        let time = pick(self.rng, &["2m", "5m", "15m"]);
        self.lines.push(format!("  executors {count} memory={gb}G time={time} delay={delay_s}s"));
    }

    /// How late a job asks.
    fn delay_s(&mut self) -> u32 {
        pick(self.rng, &[0, 0, 0, 8, 20, 70])
    }

    fn add_job(&mut self) {
        let (most_gb, _) = self.start_job();
        // Only with a deadline are tiny tasks packed.
        let (deadline, borrow) = (" tags=frugal.deadline=40s", " tags=frugal.borrow=yes");
        let option =
            pick(self.rng, &[deadline, deadline, borrow, borrow, " attempts=1", "", "", ""]);
        self.lines.last_mut().unwrap().push_str(option);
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
                4 if matches!(*role, "tasks" | "executors") => format!("delay={}s", self.delay_s()),
                _ => String::new(),
            };
            let gb = if one_in(self.rng, 3) { self.rng.u32(1..=most_gb) } else { 1 };
            // Uneven times make every estimate wrong.
            let times = pick(self.rng, &["1s", "5s", "12s", "3s,4s,40s", "20s,500ms"]);
            let count = self.rng.u32(..if *role == "reduces" { 5 } else { 16 });
            self.lines.push(format!("  {role} {count} memory={gb}G time={times} {wish}"));
        }
    }

    /// A job with requests for a label that may be full, and for none.
    pub fn add_labelled_job(&mut self) {
        if self.has_label {
            self.start_job();
            let count = self.rng.u32(1..=4);
            self.lines.push(format!("  tasks {count} time=12s label=x\n  tasks {count} time=5s"));
        }
    }

    /// Nodes that are lost, shrunk, strained or blacklisted, and stay so.
    pub fn add_lasting_troubles(&mut self) {
        for _ in 0..self.rng.u32(..4) {
            let (node, job) = (below(self.rng, self.nodes.len()), below(self.rng, self.jobs));
            let is_spare = self.spare_nodes.contains(&node);
            let trouble = match self.rng.u32(..6) {
                0 | 1 if is_spare => format!("{} n{node}", pick(self.rng, &["leave", "crash"])),
                2 if is_spare => format!("resize n{node} 1G"),
                3 | 4 if is_spare => format!("blacklist j{job} n{node}"),
                5 => "restart".to_owned(),
                _ => format!("strain n{node} {}", self.rng.u32(1..=3)),
            };
            self.lines.push(format!("at {}s {trouble}", self.rng.u32(..CALM_S)));
        }
    }

    /// Jobs that may never fit, and are killed when the faults stop.
    pub fn add_misfits(&mut self) {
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

    pub fn add_faults(&mut self) {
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
