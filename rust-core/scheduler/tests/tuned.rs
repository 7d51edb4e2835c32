//! Where the engine meets the job hook and the agent, and what it passes on to the next engine.

use frugal_scheduler::*;

const MAPS: AskKey = AskKey { priority: 20, request: 0 };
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
        let engine = Engine::new(Config::default());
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
        self.app = AppId(self.app.0 + 1);
        let submission = Box::new(Submission {
            queue: "default".into(),
            application_type: "MAPREDUCE".into(),
            tags: Vec::from_iter(outline.tag()),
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

    fn speed(&self, nth: u32) -> f64 {
        self.engine.speed(NodeId(nth)).unwrap().one_task
    }
}

fn planned(seconds: u64) -> Outline {
    Outline { maps: Some(Millis(1000 * seconds)), shuffle_mb: None }
}

fn nodes(grants: &[Grant]) -> Vec<u32> {
    let mut nodes = Vec::from_iter(grants.iter().map(|grant| grant.node.0));
    nodes.sort_unstable();
    nodes
}

#[test]
fn planned_maps_go_to_their_hosts_where_others_would_keep_to_the_fast_node() {
    for (outline, expected) in [(Outline::default(), [1, 1, 1]), (planned(20), [1, 2, 2])] {
        let mut rig = Rig::new(&[4.0, 0.1]);
        rig.submit(outline);
        assert_eq!(nodes(&rig.ask(MAPS, &[1, 2, 2])), expected);
    }
}

#[test]
fn a_planned_map_whose_node_has_left_runs_elsewhere_at_once() {
    let mut rig = Rig::new(&[1.0, 1.0, 1.0]);
    rig.submit(planned(20));
    rig.tell(Event::NodeRemoved { node: NodeId(3) });
    assert_eq!(rig.ask(MAPS, &[1, 2, 3]).len(), 3);
}

#[test]
fn planned_maps_teach_no_speeds() {
    let mut rig = Rig::new(&[1.0, 1.0]);
    rig.run_lopsided(planned(20));
    assert_eq!(rig.speed(1), rig.speed(2));
    rig.run_lopsided(Outline::default());
    assert!(rig.speed(1) > 1.2 * rig.speed(2));
}

#[test]
fn a_reducer_whose_shuffle_is_known_starts_in_time_to_fetch_and_no_sooner() {
    for (shuffle_mb, earliest, latest) in [(None, 0, 0), (Some(10), 85, 95)] {
        let mut rig = Rig::new(&[4.0, 4.0]);
        rig.submit(Outline { shuffle_mb, ..planned(100) });
        assert_eq!(rig.ask(MAPS, &[1]).len(), 1);
        let mut grants = rig.ask(REDUCERS, &[0]);
        while grants.is_empty() && rig.now < Millis(100_000) {
            grants = rig.wait(1);
        }
        assert!((earliest..=latest).contains(&(rig.now.0 / 1000)), "{:?}", rig.now);
    }
}

#[test]
fn a_node_under_strain_takes_fewer_tasks_loses_none_and_says_why() {
    let mut rig = Rig::new(&[4.0]);
    rig.submit(Outline::default());
    let running = rig.ask(MAPS, &[0, 0, 0]);
    rig.probe(1, 4.0, Some(Strain { cause: Cause::Throttling, most_tasks: 2 }));
    assert_eq!(rig.ask(MAPS, &[0, 0, 0]), []);
    assert!(rig.engine.nodes()[0].notes[0].contains("throttled by heat"));
    assert_eq!(rig.engine.nodes()[0].tasks, 3);

    rig.end(running[0]);
    assert_eq!(rig.wait(2), []);
    rig.end(running[1]);
    assert_eq!(rig.wait(2).len(), 1);
    rig.probe(1, 4.0, None);
    assert_eq!(rig.wait(2).len(), 2);
}

#[test]
fn speeds_outlast_a_node_and_an_engine_but_not_a_change_of_machine() {
    let mut rig = Rig::new(&[1.0, 1.0]);
    rig.run_lopsided(Outline::default());
    let (learned, saved) = (rig.speed(2), rig.engine.learning("\"save\"").unwrap());
    assert!(learned < 0.9);

    rig.tell(Event::NodeRemoved { node: NodeId(2) });
    rig.add(2, 1.0);
    assert_eq!(rig.speed(2), learned);

    let restore = format!("{{\"restore\": {saved}}}");
    for (quota, expected) in [(1.0, learned), (0.5, 0.5)] {
        let (mut before_nodes, mut after_nodes) = (Rig::new(&[]), Rig::new(&[1.0, quota]));
        before_nodes.engine.learning(&restore).unwrap();
        before_nodes.add(2, quota);
        after_nodes.engine.learning(&restore).unwrap();
        for found in [before_nodes.speed(2), after_nodes.speed(2)] {
            assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
        }
    }
    let mut next = Rig::new(&[]);
    next.engine.learning(&restore).unwrap();
    assert!(next.engine.learning("\"save\"").unwrap().contains("total_work_ms"));
}
