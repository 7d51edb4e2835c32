//! Packing beside pacing, which would otherwise spend the same time again.

use frugal_scheduler::energy::*;
use frugal_scheduler::*;

use crate::{MAPS, Rig};

#[test]
fn a_packed_node_keeps_its_speed_and_one_that_is_left_free_slows_down() {
    let mut rig = Rig::new(&[4.0, 4.0]);
    rig.submit_as("YARN", vec!["frugal.deadline=1h".into()]);
    let trial = rig.ask(MAPS, &[0])[0];
    rig.wait(1);
    rig.end(trial);
    rig.tell(Event::AppHeartbeat { app: rig.app });
    let packed = rig.ask(MAPS, &[0; 40])[0].node;

    let steps = [(900, 6.35, 1.68), (1300, 8.04, 1.24), (2000, 13.2, 1.0)];
    let steps = steps.map(|(mhz, watts, cpu)| Step { mhz, watts, cpu, io: 1.0, shuffle: cpu });
    let activity = Activity {
        jobs: [("job1".into(), Use { joules: 0.0, demand: Demand::default() })].into(),
        profile: Some(Profile { version: 1, idle_watts: 3.9, steps: steps.into() }),
        ..Activity::default()
    };
    for node in [NodeId(1), NodeId(2)] {
        let is_slowed = rig.lease(node, &activity).mhz.contains_key("job1");
        assert_eq!(is_slowed, node != packed);
    }
}
