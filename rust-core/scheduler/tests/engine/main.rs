//! The engine through its public calls, where a scenario file could not say enough.

mod copies;
mod failures;
mod history;
mod index;
mod pace;
mod packing;
mod progress;
mod reports;
mod stalls;
mod surveys;
mod tuned;

use frugal_scheduler::*;

const MAPS: AskKey = AskKey { priority: 20, request: 0 };
const RETRIES: AskKey = AskKey { priority: 5, request: 0 };
const REDUCERS: AskKey = AskKey { priority: 10, request: 0 };
const RACK: Place = Place(99);
const SIZE_MB: i64 = 512;

/// Nodes `n1`, `n2` and so on, which report every second, and one MapReduce job at a time.
struct Rig {
    engine: Engine,
    now: Millis,
    app: AppId,
    nodes: u32,
}

impl Rig {
    /// Each node has so many cores' worth of quota.
    fn new(quotas: &[f64]) -> Self {
        Self::under(Config::default(), quotas)
    }

    fn under(config: Config, quotas: &[f64]) -> Self {
        let engine = Engine::new(config);
        let mut rig = Self { engine, now: Millis(0), app: AppId(0), nodes: 0 };
        for &quota in quotas {
            rig.nodes += 1;
            rig.add(rig.nodes, quota);
        }
        rig
    }

    fn add(&mut self, nth: u32, quota: f64) {
        self.tell(Event::NodeAdded {
            node: NodeId(nth),
            name: format!("n{nth}:{}", 8000 + self.now.0),
            host: Place(nth.into()),
            rack: RACK,
            partition: PartitionId::DEFAULT,
            capacity: Resources::new(8192, 8),
        });
        self.probe(nth, quota, None);
    }

    fn probe(&mut self, nth: u32, quota: f64, strain: Option<Strain>) {
        let design = Some("Cortex-A72".into());
        let cores = vec![Cores { count: 4, threads: 4, design, max_mhz: Some(1500) }];
        let hardware = Hardware { cores, cpu_quota: Some(quota), strain, ..Hardware::default() };
        self.tell(Event::NodeProbed { node: NodeId(nth), hardware });
    }

    fn tell(&mut self, event: Event) {
        self.engine.handle(self.now, event).unwrap();
    }

    fn submit(&mut self, outline: Outline) {
        self.submit_as("MAPREDUCE", Vec::from_iter(outline.tag()));
    }

    fn submit_as(&mut self, application_type: &str, tags: Vec<String>) {
        self.app = AppId(self.app.0 + 1);
        let submission = Box::new(Submission {
            id: format!("job{}", self.app.0),
            queue: "default".into(),
            application_type: application_type.into(),
            tags,
            ..Submission::default()
        });
        self.tell(Event::AppAdded { app: self.app, submission, priority: 0, recovered: false });
    }

    /// Asks for a container on each of these hosts, or anywhere for a 0.
    fn ask(&mut self, key: AskKey, hosts: &[u64]) -> Vec<Grant> {
        let (app, count, relax_locality) = (self.app, hosts.len() as u32, true);
        let (size, partition) = (Resources::new(SIZE_MB, 1), PartitionId::DEFAULT);
        self.tell(Event::Asked { app, key, count, size, partition, relax_locality, master: false });
        for &host in hosts.iter().filter(|&&host| host > 0) {
            let on_host = hosts.iter().filter(|&&other| other == host).count() as u32;
            for (place, count) in [(Place(host), on_host), (RACK, count)] {
                self.tell(Event::AskedAt { app, key, place, count, relax_locality });
            }
        }
        self.wait(0)
    }

    /// The grants of the next so many seconds.
    fn wait(&mut self, seconds: u64) -> Vec<Grant> {
        let mut decisions = Vec::new();
        self.engine.schedule(self.now, &mut decisions);
        for _ in 0..seconds {
            self.now = self.now + Millis(1000);
            for node in (1..=self.nodes).map(NodeId) {
                self.tell(Event::NodeHeartbeat { node, draining: false, busy_vcores: None });
            }
            self.tell(Event::AppHeartbeat { app: self.app });
            self.engine.schedule(self.now, &mut decisions);
        }
        let grant =
            |decision| if let Decision::Grant(grant) = decision { Some(grant) } else { None };
        decisions.into_iter().filter_map(grant).collect()
    }

    fn end(&mut self, Grant { container, .. }: Grant) {
        self.tell(Event::ContainerEnded { container, outcome: Outcome::Succeeded });
        self.tell(Event::ContainerVacated { container });
    }

    /// Runs a map on each of two nodes, of which the second takes three times as long.
    fn run_lopsided(&mut self, outline: Outline) {
        self.submit(outline);
        let mut grants = self.ask(MAPS, &[1, 2]);
        grants.sort_by_key(|grant| grant.node.0);
        for (grant, seconds) in grants.into_iter().zip([10, 20]) {
            self.wait(seconds);
            self.end(grant);
        }
        self.wait(5);
        self.tell(Event::AppRemoved { app: self.app });
    }

    fn lease(&mut self, node: NodeId, activity: &energy::Activity) -> &energy::Lease {
        self.tell(Event::NodeWorked { node, activity: Box::new(activity.clone()) });
        self.engine.lease(node).unwrap()
    }

    fn speed(&self, nth: u32) -> f64 {
        self.engine.speed(NodeId(nth)).unwrap().one_task
    }
}
