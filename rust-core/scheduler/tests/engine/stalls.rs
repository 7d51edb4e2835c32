//! The ResourceManager's own delay makes no node silent.

use frugal_scheduler::*;

use crate::{MAPS, Rig};

/// One full node, and a map that waits for it. The node then says nothing for five seconds, in which
/// the engine is woken as it asks, or is not.
fn grants_after_silence(is_woken: bool) -> usize {
    let mut rig = Rig::new(&[4.0]);
    rig.submit(Outline::default());
    let running = rig.ask(MAPS, &[0; 17]);
    for _ in 0..5 {
        rig.now = rig.now + Millis(1000);
        if is_woken {
            rig.wait(0);
        }
    }
    rig.end(running[0]);
    rig.wait(0).len()
}

#[test]
fn a_node_is_silent_only_for_the_time_in_which_it_could_have_been_heard() {
    assert_eq!([true, false].map(grants_after_silence), [0, 1]);
}

#[test]
fn a_backlog_of_heartbeats_silences_only_the_node_that_has_stopped() {
    let mut rig = Rig::new(&[4.0; 21]);
    // Twenty nodes report each second, but a round of them takes up to five to read.
    for round_seconds in [1, 1, 3, 5, 5, 5, 2, 1, 1] {
        for node in (1..=20).map(NodeId) {
            rig.now = rig.now + Millis(50 * round_seconds);
            rig.wait(0);
            rig.tell(Event::NodeHeartbeat { node, draining: false, busy_vcores: None });
        }
    }
    assert_eq!(rig.engine.figures().silences, 1);
}
