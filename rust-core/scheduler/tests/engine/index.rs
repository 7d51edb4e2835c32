//! The Frugality Index, as operators see it.

use frugal_scheduler::*;

fn board(design: &str, mhz: u32, link_mbit: u32) -> Hardware {
    let cores = Cores { count: 4, threads: 4, design: Some(design.into()), max_mhz: Some(mhz) };
    Hardware {
        cores: vec![cores],
        disk: Some(Disk::SdCard),
        link_mbit: Some(link_mbit),
        ..Hardware::default()
    }
}

/// A Raspberry Pi 3, 4 and 5, whose node ids are their model numbers.
fn shelf(config: Config) -> Engine {
    let mut engine = Engine::new(config);
    let boards = [
        (3, 1024, board("Cortex-A53", 1200, 100)),
        (4, 4096, board("Cortex-A72", 1500, 1000)),
        (5, 8192, board("Cortex-A76", 2400, 1000)),
    ];
    for (model, memory_mb, hardware) in boards {
        let node = NodeId(model);
        let added = Event::NodeAdded {
            node,
            name: format!("Pi{model}:8041"),
            host: Place(model.into()),
            rack: Place(100),
            partition: PartitionId::DEFAULT,
            capacity: Resources::new(memory_mb, 4),
        };
        engine.handle(Millis(0), added).unwrap();
        engine.handle(Millis(0), Event::NodeProbed { node, hardware }).unwrap();
    }
    engine
}

fn reclassed(engine: &mut Engine, now: Millis) -> Vec<Decision> {
    let mut decisions = Vec::new();
    engine.schedule(now, &mut decisions);
    decisions
}

#[test]
fn three_generations_of_boards_fall_into_three_classes() {
    let nodes = shelf(Config::default()).report(Survey::nodes());
    let classes: Vec<_> = nodes.iter().map(|node| &*node.class).collect();
    assert_eq!(classes, ["slow", "medium", "fast"]);
    assert!((nodes[1].index - 1.0).abs() < 1e-9, "a Pi 4 is the unit");
    assert_eq!(nodes[1].cpu.source, Source::Agent);
}

#[test]
fn a_class_is_announced_once_and_again_only_after_a_clear_change() {
    let mut engine = shelf(Config::default());
    assert_eq!(reclassed(&mut engine, Millis(0)).len(), 3);

    let node = NodeId(4);
    let mut overclock = |now, mhz| {
        let hardware = board("Cortex-A72", mhz, 1000);
        engine.handle(now, Event::NodeProbed { node, hardware }).unwrap();
        reclassed(&mut engine, now)
    };
    assert_eq!(overclock(Millis(1000), 2150), [], "just past the boundary");
    assert_eq!(overclock(Millis(2000), 2800), [Decision::ClassChanged(node)]);
    assert_eq!(engine.class(node), Some("fast"));
}

#[test]
fn the_operators_class_stands() {
    let mut config = Config::default();
    config.node_classes.insert("pi5".into(), "kiosk".into());
    let engine = shelf(config);
    assert_eq!(engine.class(NodeId(5)), Some("kiosk"));
    assert_eq!(engine.report(Survey::nodes())[2].class_source, Source::Operator);
}
