//! Where the engine meets the job hook and the agent, and what it passes on to the next engine.

use frugal_scheduler::*;

use crate::{MAPS, REDUCERS, Rig};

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
    assert!(rig.engine.report(Survey::nodes())[0].notes[0].contains("throttled by heat"));
    assert_eq!(rig.engine.report(Survey::nodes())[0].tasks, 3);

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
    let (learned, saved) =
        (rig.speed(2), serde_json::to_string(&rig.engine.report(Survey::learned())).unwrap());
    assert!(learned < 0.9);

    rig.tell(Event::NodeRemoved { node: NodeId(2) });
    rig.add(2, 1.0);
    assert_eq!(rig.speed(2), learned);

    let restore = Event::Restored { learned: serde_json::from_str(&saved).unwrap() };
    for (quota, expected) in [(1.0, learned), (0.5, 0.5)] {
        let (mut before_nodes, mut after_nodes) = (Rig::new(&[]), Rig::new(&[1.0, quota]));
        before_nodes.tell(restore.clone());
        before_nodes.add(2, quota);
        after_nodes.tell(restore.clone());
        for found in [before_nodes.speed(2), after_nodes.speed(2)] {
            assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
        }
    }
    let mut next = Rig::new(&[]);
    next.tell(restore.clone());
    assert!(
        serde_json::to_string(&next.engine.report(Survey::learned()))
            .unwrap()
            .contains("total_work_ms")
    );
}
