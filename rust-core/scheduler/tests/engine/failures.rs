//! Maps that fail with status 0, and the nodes that are blamed for them.

use frugal_scheduler::*;

use crate::{MAPS, RETRIES, Rig};

/// Three nodes, with eight maps of one job on each.
fn started() -> (Rig, [Vec<Grant>; 3]) {
    let mut config = Config::default();
    config.container_log = Some("/log".into());
    let mut rig = Rig::under(config, &[4.0; 3]);
    rig.submit(Outline::default());
    let maps = rig.ask(MAPS, &[[1, 2, 3]; 8].concat());
    rig.wait(4);
    let on = |nth| Vec::from_iter(maps.iter().copied().filter(|it| it.node == NodeId(nth)));
    (rig, [on(1), on(2), on(3)])
}

/// Ends maps with status 0, and asks for as many retries in the next call.
fn fail(rig: &mut Rig, maps: &[Grant]) -> Vec<Grant> {
    maps.iter().for_each(|&map| rig.end(map));
    rig.wait(1);
    rig.ask(RETRIES, &vec![0; maps.len()])
}

fn succeed(rig: &mut Rig, maps: &[Grant]) {
    rig.wait(20);
    maps.iter().for_each(|&map| rig.end(map));
    rig.wait(4);
}

fn outcomes(rig: &mut Rig) -> Vec<(Outcome, bool)> {
    rig.engine.take_records().iter().map(|it| (it.outcome, it.doubtful)).collect()
}

fn states(rig: &Rig) -> Vec<String> {
    rig.engine.report(Survey::nodes()).into_iter().map(|node| node.status).collect()
}

#[test]
fn a_node_whose_maps_are_all_retried_is_logged_reported_and_ranked_last() {
    let (mut rig, [broken, second, third]) = started();
    fail(&mut rig, &broken);
    rig.wait(4);
    assert_eq!(outcomes(&mut rig), vec![(Outcome::Failed, false); broken.len()]);
    assert_eq!(states(&rig), ["open"; 3], "nothing shows yet that the job can succeed");

    succeed(&mut rig, &[second, third].concat());
    assert!(outcomes(&mut rig).iter().all(|&it| it == (Outcome::Succeeded, false)));
    let node = rig.engine.report(Survey::nodes()).remove(0);
    assert_eq!((node.status.as_str(), node.index, node.class.as_str()), ("failing", 0.0, "slow"));
    assert!(node.notes[0].contains(&format!("last {} tasks failed", broken.len())), "{node:?}");
    assert_eq!(rig.engine.report(Survey::census()).nodes["failing"], 1);
}

#[test]
fn a_job_that_fails_on_every_node_and_now_and_then_succeeds_condemns_none() {
    let (mut rig, mut maps) = started();
    let lucky = maps[2].split_off(6);
    fail(&mut rig, &maps.concat());
    succeed(&mut rig, &lucky);
    assert_eq!(states(&rig), ["open"; 3]);
}

#[test]
fn one_bad_task_that_keeps_returning_to_a_node_does_not_condemn_it() {
    let (mut rig, [first, second, third]) = started();
    succeed(&mut rig, &[second, third].concat());
    first[1..].iter().for_each(|&map| rig.end(map));
    rig.tell(Event::Blacklisted { app: rig.app, places: vec![Place(2), Place(3)] });
    let mut attempt = vec![first[0]];
    for _ in 0..4 {
        rig.wait(10);
        assert_eq!(attempt[0].node, NodeId(1));
        attempt = fail(&mut rig, &attempt);
    }
    rig.wait(10);
    assert_eq!(states(&rig), ["open"; 3]);
}

#[test]
fn of_two_maps_that_end_together_the_shorter_has_failed_and_an_equal_one_is_doubtful() {
    let (mut rig, [first, second, _]) = started();
    rig.end(second[0]);
    let retry = fail(&mut rig, &first[..1]);
    rig.wait(5);
    assert_eq!(outcomes(&mut rig), [(Outcome::Failed, false), (Outcome::Succeeded, true)]);

    rig.end(second[1]);
    fail(&mut rig, &retry);
    rig.wait(5);
    assert_eq!(outcomes(&mut rig), [(Outcome::Succeeded, false), (Outcome::Failed, false)]);
}

#[test]
fn the_attempt_that_ends_a_job_has_failed_though_it_is_not_retried() {
    let (mut rig, [first, ..]) = started();
    let retry = fail(&mut rig, &first[..1]);
    rig.wait(5);
    rig.end(retry[0]);
    rig.tell(Event::AppRemoved { app: rig.app });
    assert_eq!(outcomes(&mut rig).iter().filter(|it| it.0 == Outcome::Failed).count(), 2);
}

#[test]
fn a_retry_for_a_lost_nodes_output_blames_no_map() {
    let (mut rig, [first, ..]) = started();
    rig.nodes = 2;
    rig.tell(Event::NodeRemoved { node: NodeId(3) });
    outcomes(&mut rig);
    fail(&mut rig, &first[..1]);
    rig.wait(5);
    assert_eq!(outcomes(&mut rig), [(Outcome::Succeeded, false)]);
}

#[test]
fn a_retry_is_not_put_down_to_the_map_that_answered_it() {
    let (mut rig, [first, ..]) = started();
    let retry = fail(&mut rig, &first[..1]);
    rig.wait(2);
    rig.end(retry[0]);
    rig.wait(5);
    assert_eq!(outcomes(&mut rig), [(Outcome::Failed, false), (Outcome::Succeeded, false)]);
}
