//! The scenario format, and the simulator's own arithmetic.

use frugal_sim::{Report, Scenario};

const BASE: &str = "node pi count=2 memory=2G\njob grep\n  maps 3 time=10s,20s\n";

fn play(text: &str) -> Report {
    frugal_sim::run(&Scenario::parse("mine", text).unwrap())
}

#[test]
fn a_file_reads_the_same_however_it_was_saved_or_typed() {
    let untidy = "\u{feff}# it's mine\r\n\r\nJOB grep\r\tMaps 3  Time = 10S, 20000ms # two\r\n \
                  \r\nNode\u{a0}pi memory=2048mb count=2";
    assert_eq!(play(untidy), play(BASE));
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    for (line, cause) in [
        ("nod a memory=1G", "\"nod\""),
        ("node a", "memory= is missing"),
        ("node a memory=1024", "\"1024\" is not a size"),
        ("node a memory=1,5G", "\"1,5G\" is not a size"),
        ("node a memory=1G memory=2G", "twice"),
        ("node a memory=1G sped=2", "\"sped\""),
        ("node a memory=1G speed=0", "not a speed"),
        ("node PI2 memory=1G", "is taken"),
        ("job a am=64G", "maximum-allocation-mb"),
        ("job a priority=3", "max-application-priority"),
        ("tasks 1 time=1s", "maps and then reduces"),
        ("reduces -1 time=1s", "not a whole number"),
        ("at 1e30h stop", "not a time"),
        ("at 5s crash pie", "no node \"pie\""),
        ("expect grep finishes soon", "before, after"),
        ("expect grep.reduces starts", "has no reduces"),
        ("expect grep waits \"room", "not closed"),
        ("set mapreduce.job.reduces=1", "not a YARN setting"),
    ] {
        let error = Scenario::parse("mine", &format!("{BASE}{line}")).unwrap_err().to_string();
        assert!(error.starts_with("mine:4: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_refused_setting_is_named_with_its_line() {
    let text = format!("{BASE}set yarn.scheduler.capacity.root.default.capacity=many");
    let error = Scenario::parse("mine", &text).unwrap_err().to_string();
    assert!(error.contains("\"many\" (from line 4)"), "{error}");
}

#[test]
fn every_kind_of_expectation_can_fail() {
    let untrue = [
        "expect grep starts after 1s",
        "expect grep.maps last-starts before grep.am starts",
        "expect grep finishes before 5s",
        "expect grep runs all on pi1",
        "expect grep runs 5.. on pi",
        "at 5s expect grep holds ..3",
        "expect grep.maps peaks-at 2",
        "at 5s expect grep waits room",
        "expect grep is-rejected queue",
        "at 5s expect grep has-headroom 1G..",
        "expect speed pi1/pi2 10..",
        "at 2h expect grep holds 0",
    ];
    let report = play(&format!("{BASE}at 1h stop\n{}", untrue.join("\n")));
    assert_eq!(report.expectations.len(), untrue.len());
    for verdict in report.expectations {
        assert!(verdict.failure.is_some(), "{} was met", verdict.text);
    }
}

#[test]
fn busy_tasks_share_the_cores_and_follow_a_change_of_speed() {
    // Four tasks on two cores do 10 s of their 30 s by 12s, and the rest at twice the rate.
    let report = play(
        "node n memory=5G cores=2 speed=2
         job a
           executors 4 time=30s
         at 12s speed n 4",
    );
    let ends = report.containers[1..].iter().map(|it| it.ended_ms.unwrap().0);
    assert_eq!(Vec::from_iter(ends), [22_000; 4]);
}
