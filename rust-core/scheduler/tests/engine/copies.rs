//! Which asks for maps are taken to be for speculative copies.

use frugal_scheduler::*;

use crate::{MAPS, Rig};

/// A job whose first six maps have run for 20 s, on nodes with cores to spare.
fn six_running() -> (Rig, Vec<Grant>) {
    let mut rig = Rig::new(&[4.0, 4.0, 4.0]);
    rig.submit(Outline::default());
    let maps = rig.ask(MAPS, &[0; 6]);
    rig.wait(20);
    (rig, maps)
}

#[test]
fn one_more_map_near_the_end_of_a_job_is_a_copy() {
    let (mut rig, maps) = six_running();
    maps[..3].iter().for_each(|&map| rig.end(map));
    assert_eq!(rig.ask(MAPS, &[0]), []);
    assert!(rig.engine.explain(rig.app).unwrap().contains("speculative copy"));
}

#[test]
fn a_job_with_a_limit_on_running_maps_gets_one_for_each_that_ends() {
    let (mut rig, mut maps) = six_running();
    maps.drain(..2).for_each(|map| rig.end(map));
    maps.extend(rig.ask(MAPS, &[0, 0]));
    for _ in 0..20 {
        assert_eq!(maps.len(), 6);
        rig.wait(3);
        rig.end(maps.remove(0));
        maps.extend(rig.ask(MAPS, &[0]));
    }
}

#[test]
fn the_first_maps_of_a_new_attempt_are_no_copies() {
    let (mut rig, maps) = six_running();
    maps[..3].iter().for_each(|&map| rig.end(map));
    rig.tell(Event::AttemptEnded { app: rig.app });
    assert_eq!(rig.ask(MAPS, &[0]).len(), 1);
}
