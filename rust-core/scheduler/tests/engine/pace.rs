//! The leases that agents get.

use frugal_scheduler::energy::*;
use frugal_scheduler::*;

use crate::{MAPS, REDUCERS, Rig};

/// A board whose least energy is at 1300 MHz, and a server whose least is at the top.
const BOARD: (f64, [(u32, f64, f64); 4]) =
    (3.9, [(900, 6.35, 1.68), (1300, 8.04, 1.24), (1700, 10.27, 1.08), (2000, 13.2, 1.0)]);
const SERVER: (f64, [(u32, f64, f64); 4]) =
    (95.0, [(1200, 125.9, 2.22), (1800, 146.9, 1.45), (2300, 171.0, 1.12), (2301, 190.7, 1.0)]);

impl Rig {
    /// The ceiling for the latest job on a node, after its containers there did this.
    fn need(
        &mut self,
        node: u32,
        (idle_watts, rows): (f64, [(u32, f64, f64); 4]),
        demand: Demand,
    ) -> Option<u32> {
        let steps = rows.map(|(mhz, watts, cpu)| Step { mhz, watts, cpu, io: 1.0, shuffle: cpu });
        let id = format!("job{}", self.app.0);
        let activity = Activity {
            joules: 30.0,
            jobs: [(id.clone(), Use { joules: 20.0, demand })].into(),
            profile: Some(Profile { version: 1, idle_watts, steps: steps.into() }),
            ..Activity::default()
        };
        self.lease(NodeId(node), &activity).mhz.get(&id).copied()
    }

    fn board(&mut self, node: u32) -> Option<u32> {
        self.need(node, BOARD, Demand::default())
    }

    /// Starts a job with its master on the first node, and a task on each of these.
    fn start(&mut self, application_type: &str, tag: &str, hosts: &[u64]) -> Vec<Grant> {
        self.submit_as(application_type, vec![tag.into()]);
        let (app, key, size) =
            (self.app, AskKey { priority: 0, request: 0 }, Resources::new(512, 1));
        let partition = PartitionId::DEFAULT;
        self.tell(Event::Asked {
            app,
            key,
            count: 1,
            size,
            partition,
            relax_locality: true,
            master: true,
        });
        assert_eq!(self.wait(0)[0].node, NodeId(1));
        let mut grants = self.ask(MAPS, hosts);
        grants.sort_by_key(|grant| grant.node.0);
        grants
    }

    fn succeed(&mut self) {
        self.tell(Event::AppSucceeded { app: self.app, at: self.now });
        self.tell(Event::AppRemoved { app: self.app });
    }
}

#[test]
fn slack_buys_the_least_energy_within_it_and_a_server_races() {
    let needs = |tag| {
        let mut rig = Rig::new(&[4.0]);
        rig.start("MAPREDUCE", tag, &[1]);
        [BOARD, SERVER].map(|machine| rig.need(1, machine, Demand::default()))
    };
    assert_eq!(needs(""), [None, None]);
    assert_eq!(needs("frugal.slack=10%"), [Some(1700), None]);
    assert_eq!(needs("frugal.slack=500%"), [Some(1300), None]);
    assert_eq!(needs("frugal.deadline=1h"), [None, None], "nothing is known of it yet");
}

#[test]
fn of_steps_that_cost_much_the_same_the_fastest_is_taken() {
    let mut rig = Rig::new(&[4.0]);
    rig.start("MAPREDUCE", "frugal.slack=50%", &[1]);
    let flat = [(1200, 7.62, 1.312), (1300, 8.04, 1.236), (1400, 8.5, 1.177), BOARD.1[3]];
    assert_eq!(rig.need(1, (BOARD.0, flat), Demand::default()), Some(1400));
}

#[test]
fn a_job_that_waits_for_its_disk_runs_slower_within_the_same_slack() {
    let mut rig = Rig::new(&[4.0]);
    rig.start("MAPREDUCE", "frugal.slack=5%", &[1]);
    assert_eq!(rig.board(1), None);
    let demand = Demand { cpu_ms: 9000.0, short_ms: 900.0, streamed_mb: 900.0, spilled_mb: 0.0 };
    assert_eq!(rig.need(1, BOARD, demand), Some(1300));
    let energy = rig.engine.report(Survey::energy());
    assert_eq!(
        (energy.jobs[0].reference, energy.jobs[0].joules.modelled),
        (Some(Reference::Io), 40.0)
    );
    assert_eq!(rig.engine.figures().joules, Joules { measured: 0.0, modelled: 60.0 });
}

#[test]
fn a_recurring_job_is_paced_to_its_deadline_and_speeds_up_when_behind() {
    let mut rig = Rig::new(&[4.0]);
    rig.start("SPARK", "", &[1]);
    rig.wait(200);
    rig.succeed();

    rig.start("SPARK", "frugal.deadline=280s", &[1]);
    let mut needs = Vec::from_iter((0..93).map(|_| (rig.board(1), rig.wait(3)).0));
    assert_eq!((needs[0], needs[80], needs[92]), (Some(1300), Some(1300), None));
    needs.dedup();
    assert_eq!(needs.len(), 2);
}

#[test]
fn slowed_tasks_make_no_node_seem_slow() {
    let mut rig = Rig::new(&[4.0, 4.0]);
    let grants = rig.start("MAPREDUCE", "frugal.slack=50%", &[1, 2]);
    for (grant, looks) in grants.into_iter().zip([8, 2]) {
        (0..looks).for_each(|_| drop((rig.board(2), rig.wait(3))));
        rig.end(grant);
    }
    rig.wait(5);
    assert_eq!([rig.speed(1), rig.speed(2)], [1.0, 1.0]);
}

#[test]
fn without_slack_only_an_early_node_is_slowed() {
    let mut rig = Rig::new(&[4.0, 4.0, 4.0]);
    let first = rig.start("MAPREDUCE", "", &[1])[0];
    rig.wait(30);
    rig.ask(MAPS, &[2]);
    rig.wait(70);
    rig.ask(MAPS, &[3]);
    rig.end(first);
    assert_eq!([2, 3].map(|node| rig.board(node)), [Some(900), None]);
    assert!(rig.need(2, SERVER, Demand::default()).is_some());

    rig.ask(REDUCERS, &[0; 99]);
    assert_eq!(rig.board(2), None, "its reducers could use the node");
}

#[test]
fn nothing_is_slowed_while_a_job_without_slack_waits_for_room() {
    let mut rig = Rig::new(&[4.0]);
    rig.start("MAPREDUCE", "frugal.slack=50%", &[0; 15]);
    assert_eq!(rig.board(1), Some(1300));
    rig.submit(Outline::default());
    rig.ask(MAPS, &[0]);
    rig.app = AppId(1);
    assert_eq!(rig.board(1), None);
}

#[test]
fn a_spark_jobs_small_tasks_and_light_stages_are_slowed() {
    let task = |host: &str, bytes| RunningTask { host: host.into(), age_ms: Millis(2000), bytes };
    let stage =
        |id, parents: &[u32], running| Stage { id, parents: parents.into(), waiting: 0, running };
    let needs = |tag, stages: Vec<Stage>| {
        let mut rig = Rig::new(&[4.0, 4.0, 4.0]);
        rig.start("SPARK", tag, &[2, 3]);
        let post = Stages { id: "job1".into(), stages };
        let from =
            |user: &str| Event::StagesReported { user: user.into(), stages: post.clone().into() };
        assert!(rig.engine.handle(rig.now, from("another")).is_err());
        rig.tell(from(""));
        [2, 3].map(|node| rig.board(node))
    };
    let skewed = vec![stage(1, &[], vec![task("n2", Some(900)), task("n3", Some(300))])];
    assert_eq!(needs("", skewed.clone()), [None, Some(900)]);
    assert_eq!(needs("frugal.pace=no", skewed), [None, None]);

    let (heavy, light) =
        (stage(1, &[], vec![task("n2", None)]), stage(3, &[], vec![task("n3", None)]));
    let graph = vec![heavy, stage(2, &[1], vec![]), light, stage(4, &[2, 3], vec![])];
    assert_eq!(needs("", graph.clone()), [None, None]);
    assert_eq!(needs("frugal.slack=1%", graph), [None, Some(1300)]);
}
