//! How the time to decide on a packed batch grows with the batch.
//!
//! `cargo run --release -p frugal-scheduler --example packing`

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use frugal_scheduler::*;

const NODES: u32 = 10_000;
const APP: AppId = AppId(0);
/// How long a wave of tasks takes.
const WAVE: Millis = Millis(800);
const CALL: Millis = Millis(1000);
const RUNS: usize = 7;

/// One application, whose master calls once a second.
struct Stream {
    engine: Engine,
    now: Millis,
}

impl Stream {
    fn new() -> Self {
        let mut stream = Self { engine: Engine::new(Config::default()), now: Millis(0) };
        for nth in 0..NODES {
            stream.tell(Event::NodeAdded {
                node: NodeId(nth),
                name: format!("node-{nth}:1"),
                host: Place(u64::from(nth) + 1),
                rack: Place(1 << 32),
                partition: PartitionId::DEFAULT,
                capacity: Resources::new(8192, 4),
            });
        }
        let submission = Box::new(Submission {
            queue: "default".into(),
            application_type: "YARN".into(),
            tags: vec!["frugal.deadline=10s".into()],
            ..Submission::default()
        });
        stream.tell(Event::AppAdded { app: APP, submission, priority: 0, recovered: false });
        stream
    }

    fn tell(&mut self, event: Event) {
        self.engine.handle(self.now, event).expect("the event makes sense");
    }

    /// Runs a batch. Returns the time that its master's calls took, and how many nodes it had.
    fn run(&mut self, count: u32) -> (Duration, usize) {
        let mut ask = Some(Event::Asked {
            app: APP,
            key: AskKey { priority: 0, request: 0 },
            count,
            size: Resources::new(1024, 1),
            partition: PartitionId::DEFAULT,
            relax_locality: true,
            master: false,
        });
        let (mut took, mut nodes, mut left) = (Duration::ZERO, BTreeSet::new(), count);
        while left > 0 {
            let mut decisions = Vec::new();
            for node in (0..NODES).map(NodeId) {
                self.tell(Event::NodeHeartbeat { node, draining: false, busy_vcores: None });
            }
            // The tick visits every node whatever the batch, and would flatter the ratio.
            self.engine.schedule(self.now, &mut decisions);

            let (called, start) = (self.now, Instant::now());
            ask.take()
                .into_iter()
                .chain([Event::AppHeartbeat { app: APP }])
                .for_each(|it| self.tell(it));
            self.engine.schedule(self.now, &mut decisions);
            took += start.elapsed();

            self.now = called + WAVE;
            for decision in decisions {
                if let Decision::Grant(Grant { container, node, .. }) = decision {
                    self.tell(Event::ContainerEnded { container, outcome: Outcome::Succeeded });
                    self.tell(Event::ContainerVacated { container });
                    nodes.insert(node);
                    left -= 1;
                }
            }
            self.now = called + CALL;
        }
        (took, nodes.len())
    }
}

fn main() {
    println!("  Tasks  Nodes  Median ms  For a task, µs");
    for count in [800, 8000, 80_000] {
        let mut stream = Stream::new();
        stream.run(count);
        let mut runs = Vec::from_iter((0..RUNS).map(|_| stream.run(count)));
        runs.sort();
        let (took, nodes) = runs[RUNS / 2];
        let ms = took.as_secs_f64() * 1e3;
        println!("{count:7} {nodes:6} {ms:10.2} {:15.2}", ms * 1e3 / f64::from(count));
    }
}
