//! A request that cannot be met holds back nothing that could.

use frugal_scheduler::*;

use crate::{MAPS, REDUCERS, Rig, SIZE_MB};

#[test]
fn a_map_for_an_unknown_host_does_not_hold_the_reducers() {
    let mut rig = Rig::new(&[4.0]);
    rig.submit(Outline::default());
    let (app, key, count) = (rig.app, MAPS, 1);
    let (size, partition) = (Resources::new(SIZE_MB, 1), PartitionId::DEFAULT);
    rig.tell(Event::Asked {
        app,
        key,
        count,
        size,
        partition,
        relax_locality: false,
        master: false,
    });
    rig.tell(Event::AskedAt { app, key, place: Place(77), count, relax_locality: true });

    let grants = rig.ask(REDUCERS, &[0]);
    assert_eq!(Vec::from_iter(grants.iter().map(|it| it.key)), [REDUCERS]);
}
