//! The engine alone, under the load of the ResourceManager's throughput benchmark.
//!
//! `cargo run --release -p frugal-scheduler --example throughput -- NODES APPS [CONTAINERS]`
//!
//! A run repeats exactly, so a change that only makes the engine faster leaves the checksum alone.

use std::hash::Hasher;
use std::time::{Duration, Instant};
use std::{env, fs, mem};

use frugal_scheduler::*;
use rustc_hash::FxHasher;

const MAPS: AskKey = AskKey { priority: 20, request: 0 };
const SIZE: Resources = Resources::new(1024, 1);
const SLOTS: u32 = 8;
const USERS: u32 = 10;
const CONTAINERS: u32 = 1_000_000;

/// Full nodes, on which a task ends in the second heartbeat after its grant.
struct Load {
    engine: Engine,
    now: Millis,
    /// By node: what runs, and what has been granted since its heartbeat.
    nodes: Vec<[Vec<ContainerId>; 2]>,
    decisions: Vec<Decision>,
    grants: u64,
    checksum: FxHasher,
    /// The time spent in choosing and booking grants.
    deciding: Duration,
}

impl Load {
    fn new(nodes: u32, apps: u32) -> Self {
        let mut load = Self {
            engine: Engine::new(Config::default()),
            now: Millis(0),
            nodes: vec![Default::default(); nodes as usize],
            decisions: Vec::new(),
            grants: 0,
            checksum: FxHasher::default(),
            deciding: Duration::ZERO,
        };
        for nth in 0..nodes {
            load.tell(Event::NodeAdded {
                node: NodeId(nth),
                name: format!("node-{nth}:1"),
                host: Place(u64::from(nth) + 1),
                rack: Place(u64::from(nth / 40) + (1 << 32)),
                partition: PartitionId::DEFAULT,
                capacity: Resources::new(1024 * i64::from(SLOTS), SLOTS.into()),
            });
        }
        for app in 0..apps {
            let submission = Box::new(Submission {
                user: format!("user-{}", app % USERS),
                queue: "default".into(),
                application_type: "MAPREDUCE".into(),
                ..Submission::default()
            });
            load.tell(Event::AppAdded {
                app: AppId(app),
                submission,
                priority: 0,
                recovered: false,
            });
        }
        load
    }

    fn tell(&mut self, event: Event) {
        self.engine.handle(self.now, event).expect("the load is sound");
    }

    fn schedule(&mut self) {
        let start = Instant::now();
        self.engine.schedule(self.now, &mut self.decisions);
        self.deciding += start.elapsed();
        for decision in self.decisions.drain(..) {
            if let Decision::Grant(grant) = decision {
                self.nodes[grant.node.0 as usize][1].push(grant.container);
                self.grants += 1;
                self.checksum.write_u32(grant.app.0);
                self.checksum.write_u32(grant.node.0);
            }
        }
    }

    /// One second, in which every master and every node calls.
    fn round(&mut self, apps: u32) {
        let (start, nodes) = (self.now, self.nodes.len() as u32);
        let (count, partition) = (2 * (nodes * SLOTS).div_ceil(apps), PartitionId::DEFAULT);
        for app in (0..apps).map(AppId) {
            self.tell(Event::AppHeartbeat { app });
            let (key, size) = (MAPS, SIZE);
            self.tell(Event::Asked {
                app,
                key,
                count,
                size,
                partition,
                relax_locality: true,
                master: false,
            });
            self.schedule();
        }
        for nth in 0..nodes {
            self.now = start + Millis(1000 * u64::from(nth + 1) / u64::from(nodes));
            let [running, granted] = &mut self.nodes[nth as usize];
            for container in mem::replace(running, mem::take(granted)) {
                self.tell(Event::ContainerEnded { container, outcome: Outcome::Succeeded });
                self.tell(Event::ContainerVacated { container });
            }
            self.tell(Event::NodeHeartbeat {
                node: NodeId(nth),
                draining: false,
                busy_vcores: None,
            });
            self.schedule();
        }
    }
}

fn resident() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or("?").trim().to_owned()
}

fn main() {
    let numbers = Vec::from_iter(env::args().skip(1).filter_map(|it| it.parse().ok()));
    let (nodes, apps, containers) = match numbers[..] {
        [nodes @ (1..), apps @ (1..)] => (nodes, apps, CONTAINERS),
        [nodes @ (1..), apps @ (1..), containers @ (1..)] => (nodes, apps, containers),
        _ => {
            eprintln!("usage: throughput NODES APPS [CONTAINERS]");
            std::process::exit(2);
        }
    };
    let mut load = Load::new(nodes, apps);
    for _ in 0..2 {
        let (start, before) = (Instant::now(), load.grants);
        while load.grants < before + u64::from(containers) {
            load.round(apps);
        }
        let rate = |time: Duration| (load.grants - before) as f64 / time.as_secs_f64();
        println!(
            "{:.0} decisions a second, {:.0} whole containers; {} resident; checksum {:x}",
            rate(mem::take(&mut load.deciding)),
            rate(start.elapsed()),
            resident(),
            load.checksum.finish(),
        );
    }
}
