//! The engine alone, in a cluster where everything waits at once.
//!
//! `cargo run --release -p frugal-scheduler --example crowded -- NODES QUEUES PENDING [SECONDS]`
//!
//! Each queue runs MapReduce jobs whose maps name hosts and racks, and more jobs are pending behind
//! the ApplicationMasters' share. In one further queue, a job of 6 GB maps and a gang wait for room
//! that the others borrow. A reader asks for the status once a second. Time is virtual.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use std::{env, hint, mem};

use fastrand::Rng;
use frugal_scheduler::config::{Facts, Setting};
use frugal_scheduler::*;

const MASTER: AskKey = AskKey { priority: 0, request: 0 };
const MAPS: AskKey = AskKey { priority: 20, request: 0 };
const NODE: Resources = Resources::new(8192, 8);
const NODES_IN_A_RACK: u32 = 40;
const MAPS_OF_A_JOB: u32 = 100;
/// The large job and the gang come once the cluster is full.
const WARM_UP_SECONDS: u64 = 20;

#[derive(Clone, Copy)]
struct Job {
    queue: u32,
    maps: u32,
    map_mb: i64,
    is_gang: bool,
}

struct World {
    engine: Engine,
    now: Millis,
    rng: Rng,
    /// By node: each task, its job, and when it ends.
    tasks: Vec<Vec<(ContainerId, AppId, Millis)>>,
    /// Each job with the number of its maps that have yet to succeed.
    jobs: BTreeMap<AppId, (Job, u32)>,
    /// The jobs that have an ApplicationMaster, and whether that has asked for its maps.
    masters: BTreeMap<AppId, (ContainerId, bool)>,
    submitted: u32,
    batch: Vec<Event>,
    grants: u64,
    calls: Vec<Duration>,
}

impl World {
    fn new(nodes: u32, queues: u32) -> Self {
        let names = Vec::from_iter((0..=queues).map(|queue| format!("q{queue}")));
        let weight = |queue| if queue == 0 { queues } else { 1 };
        let weights =
            (0..=queues).map(|it| (format!("q{it}.capacity"), format!("{}w", weight(it))));
        let limits = (1..=queues).map(|it| (format!("q{it}.user-limit-factor"), "4".into()));
        let shares = (1..=queues).map(|it| {
            (
                format!("q{it}.maximum-capacity"),
                format!("{}", (400.0 / f64::from(queues)).min(100.0)),
            )
        });
        let settings =
            weights.chain(limits).chain(shares).chain([("queues".into(), names.join(","))]);
        let setting = |key: String, value| Setting {
            key: format!("yarn.scheduler.capacity.{key}"),
            value,
            source: "the example".into(),
            is_final: false,
        };
        let settings = settings.map(|(key, value)| setting(format!("root.{key}"), value));
        let most = setting("maximum-applications".into(), "1000000".into());
        let facts = Facts { settings: settings.chain([most]).collect(), ..Facts::default() };
        let batch = (0..nodes).map(|nth| Event::NodeAdded {
            node: NodeId(nth),
            name: format!("node-{nth}:1"),
            host: host(nth),
            rack: rack(nth),
            partition: PartitionId::DEFAULT,
            capacity: NODE,
        });
        Self {
            engine: Engine::new(Config::read(&facts).expect("the settings are valid").0),
            now: Millis(0),
            rng: Rng::with_seed(1),
            tasks: vec![Vec::new(); nodes as usize],
            jobs: BTreeMap::new(),
            masters: BTreeMap::new(),
            submitted: 0,
            batch: batch.collect(),
            grants: 0,
            calls: Vec::new(),
        }
    }

    fn submit(&mut self, job: Job) {
        self.submitted += 1;
        let app = AppId(self.submitted);
        let gang = job.is_gang.then(|| format!("frugal.gang={}", job.maps));
        let submission = Box::new(Submission {
            id: format!("application_{}", app.0),
            name: format!("job {}", app.0),
            user: format!("user-{}-{}", job.queue, job.map_mb),
            queue: format!("q{}", job.queue),
            application_type: "MAPREDUCE".into(),
            tags: Vec::from_iter(gang.into_iter().chain(["frugal.borrow=yes".into()])),
            is_restartable: true,
            at: None,
        });
        self.jobs.insert(app, (job, job.maps));
        self.batch.push(Event::AppAdded { app, submission, priority: 0, recovered: false });
        self.ask(app, MASTER, 1, 2048);
        self.call();
    }

    fn ask(&mut self, app: AppId, key: AskKey, count: u32, mb: i64) {
        let (size, partition, master) =
            (Resources::new(mb, 1), PartitionId::DEFAULT, key == MASTER);
        self.batch.push(Event::Asked {
            app,
            key,
            count,
            size,
            partition,
            relax_locality: true,
            master,
        });
    }

    /// An ApplicationMaster's heartbeat. Its first asks for all its maps, each on three hosts.
    fn allocate(&mut self, app: AppId) {
        let (job, left) = self.jobs[&app];
        if left == 0 {
            let (container, _) = self.masters.remove(&app).expect("it has called");
            self.jobs.remove(&app);
            self.batch.extend([Event::ContainerVacated { container }, Event::AppRemoved { app }]);
            return self.submit(job);
        }
        if self.masters.get_mut(&app).is_some_and(|(_, has_asked)| !mem::replace(has_asked, true)) {
            let mut rows = BTreeMap::<Place, u32>::new();
            for _ in (0..3 * job.maps).filter(|_| !job.is_gang) {
                let node = self.rng.u32(..self.tasks.len() as u32);
                [host(node), rack(node)]
                    .into_iter()
                    .for_each(|it| *rows.entry(it).or_default() += 1);
            }
            let row = |(place, count)| Event::AskedAt {
                app,
                key: MAPS,
                place,
                count,
                relax_locality: true,
            };
            self.batch.extend(rows.into_iter().map(row));
            self.ask(app, MAPS, job.maps, job.map_mb);
        }
        self.batch.push(Event::AppHeartbeat { app });
        self.call();
    }

    fn node_heartbeat(&mut self, node: u32) {
        let now = self.now;
        for (container, app, _) in self.tasks[node as usize].extract_if(.., |it| it.2 <= now) {
            self.batch.push(Event::ContainerEnded { container, outcome: Outcome::Succeeded });
            self.batch.push(Event::ContainerVacated { container });
            self.jobs.entry(app).and_modify(|(_, left)| *left -= 1);
        }
        let busy_vcores = Some(self.tasks[node as usize].len() as f32);
        self.batch.push(Event::NodeHeartbeat { node: NodeId(node), draining: false, busy_vcores });
        self.call();
    }

    /// One crossing, as the ResourceManager makes it: events, a pass, and the text of new reasons.
    fn call(&mut self) {
        let (start, mut decisions) = (Instant::now(), Vec::new());
        for event in self.batch.drain(..) {
            self.engine.handle(self.now, event).expect("the load is sound");
        }
        self.engine.schedule(self.now, &mut decisions);
        for decision in &decisions {
            if let Decision::ReasonChanged(app) = decision {
                hint::black_box(self.engine.explain(*app));
            }
        }
        self.calls.push(start.elapsed());
        decisions.into_iter().for_each(|decision| self.carry_out(decision));
    }

    fn carry_out(&mut self, decision: Decision) {
        match decision {
            Decision::Grant(Grant { app, key: MASTER, container, .. }) => {
                self.masters.insert(app, (container, false));
            }
            Decision::Grant(Grant { app, node, container, .. }) => {
                let end = self.now + Millis(self.rng.u64(8_000..24_000));
                self.tasks[node.0 as usize].push((container, app, end));
                self.grants += 1;
            }
            // A recalled map is not asked for again, so it counts as done.
            Decision::Recall(container, node) => {
                let tasks = self.tasks[node.0 as usize].iter_mut();
                tasks.filter(|it| it.0 == container).for_each(|it| it.2 = self.now);
            }
            _ => {}
        }
    }

    /// Every node and every ApplicationMaster calls once. It returns the status's longest slice.
    fn second(&mut self) -> Duration {
        let (start, nodes) = (self.now, self.tasks.len());
        let masters = Vec::from_iter(self.masters.keys().copied());
        for node in 0..nodes {
            self.now = start + Millis((1000 * (node + 1) / nodes) as u64);
            self.node_heartbeat(node as u32);
            let [from, to] = [node, node + 1].map(|it| it * masters.len() / nodes);
            masters[from..to].iter().for_each(|&app| self.allocate(app));
        }
        let (mut survey, mut longest) = (Survey::status(), Duration::ZERO);
        loop {
            let start = Instant::now();
            let is_complete = self.engine.gather(&mut survey, SLICE_WORK);
            longest = longest.max(start.elapsed());
            if is_complete {
                hint::black_box(survey.take());
                return longest;
            }
        }
    }
}

fn host(node: u32) -> Place {
    Place(u64::from(node) + 1)
}

fn rack(node: u32) -> Place {
    Place(u64::from(node / NODES_IN_A_RACK) + (1 << 32))
}

fn main() {
    let numbers = Vec::from_iter(env::args().skip(1).filter_map(|it| it.parse().ok()));
    let (nodes, queues, pending, seconds) = match numbers[..] {
        [nodes @ (10..), queues @ (1..), pending] => (nodes, queues, pending, 40),
        [nodes @ (10..), queues @ (1..), pending, seconds @ (1..)] => {
            (nodes, queues, pending, seconds)
        }
        _ => {
            eprintln!("usage: crowded NODES QUEUES PENDING [SECONDS]");
            std::process::exit(2);
        }
    };
    let mut world = World::new(nodes, queues);
    let small =
        |nth| Job { queue: 1 + nth % queues, maps: MAPS_OF_A_JOB, map_mb: 1024, is_gang: false };
    (0..nodes / 5 + pending).for_each(|nth| world.submit(small(nth)));
    (0..WARM_UP_SECONDS).for_each(|_| _ = world.second());

    (world.grants, world.calls) = (0, Vec::new());
    world.submit(Job { queue: 0, maps: nodes / 4, map_mb: 6144, is_gang: false });
    world.submit(Job { queue: 0, maps: nodes * 2 / 5, map_mb: 4096, is_gang: true });
    let status = (0..seconds).map(|_| world.second()).max().unwrap_or_default();
    world.calls.sort();
    let (calls, figures) = (&world.calls, world.engine.figures());
    println!(
        "{} grants a second for {:.1}% of a core; calls: 99% in {:.2?}, the longest {:.1?}; status {status:.1?}\n\
         {} ApplicationMasters run and {} wait; {} loans, {} recalled",
        world.grants / u64::from(seconds),
        100.0 * calls.iter().sum::<Duration>().as_secs_f64() / f64::from(seconds),
        calls[calls.len() * 99 / 100],
        calls[calls.len() - 1],
        world.masters.len(),
        world.jobs.len() - world.masters.len(),
        figures.loans,
        figures.recalls,
    );
}
