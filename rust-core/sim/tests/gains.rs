//! A rule earns its place: each has a switch, and a workload that loses when that is off.
//!
//! `cargo test -p frugal-sim --test gains -- --nocapture` prints the table.

use frugal_sim::Scenario;

macro_rules! scenario {
    ($name:literal) => {
        include_str!(concat!("../../../tests/scenarios/", $name, ".scenario"))
    };
}

#[derive(Clone, Copy)]
enum Measure {
    /// The mean time of the jobs whose names start so.
    Jobs(&'static str),
    /// The mean time from a task's request to its end.
    Tasks,
}

const ALL: Measure = Measure::Jobs("");

const RULES: [(&str, Measure, &str); 18] = [
    ("agent", ALL, scenario!("an-agent-places-the-first-job-well")),
    (
        "index",
        Measure::Jobs("twelve"),
        scenario!("a-fast-server-takes-every-task-once-it-is-known"),
    ),
    ("admission", ALL, scenario!("small-jobs-start-beside-large-ones-whatever-else-waits")),
    (
        "gate",
        ALL,
        "node n count=2 memory=4G
        job sort
          maps 40 time=20s
          reduces 4 time=5s",
    ),
    ("lending", ALL, scenario!("a-job-borrows-beyond-its-user-limit-until-someone-comes")),
    ("gangs", ALL, scenario!("a-gang-keeps-to-nodes-of-one-speed")),
    ("msjo", ALL, scenario!("the-job-with-least-work-for-its-weight-goes-first")),
    (
        "altruism",
        ALL,
        "node n count=2 memory=8G cores=8
        job skewed user=a
          maps 8 time=300s,10s,10s,10s,10s,10s,10s,10s
          reduces 8 time=10s
        job even user=b
          maps 200 time=10s",
    ),
    (
        "busy-cores",
        Measure::Jobs("short"),
        scenario!("a-job-does-not-crowd-the-cores-of-one-that-comes-first"),
    ),
    (
        "job-ahead",
        Measure::Jobs("today"),
        "set yarn.scheduler.capacity.maximum-am-resource-percent=1.0
        node n memory=4G
        job yesterday name=report
          maps 1 time=20s
          reduces 1 time=20s
        job warm name=archive at=1m
          maps 6 time=100s
        job today name=report at=10m
          maps 1 time=20s
          reduces 1 time=20s
        job archive name=archive at=603s
          maps 6 time=100s",
    ),
    ("faster-node", ALL, scenario!("the-last-tasks-wait-for-a-fast-node")),
    (
        "speculation",
        ALL,
        "set yarn.scheduler.capacity.maximum-am-resource-percent=1.0
        node fast memory=4G cores=1 agent=on
        node slow memory=4G cores=1 speed=0.6 agent=on
        job sort
          maps 2 time=40s
        job next at=41s user=other
          maps 1 time=20s
        at 45s speculate sort",
    ),
    ("shape", ALL, scenario!("drivers-share-a-node-and-leave-the-others-to-executors")),
    (
        "deadlines",
        Measure::Jobs("large"),
        scenario!("a-users-jobs-go-in-the-order-of-their-deadlines"),
    ),
    (
        "elastic",
        Measure::Jobs("urgent"),
        scenario!("a-job-at-risk-goes-before-a-smaller-one-without-a-deadline"),
    ),
    ("tss", Measure::Tasks, scenario!("short-tasks-learn-to-wait-for-data-that-is-dear-to-move")),
    (
        "failing-nodes",
        ALL,
        "node good count=3 memory=4G
        node broken memory=4G at=1s
        at 0s break broken 50s
        job grep count=8 every=4m
          maps 15 time=20s",
    ),
    (
        "packing",
        Measure::Jobs("whole"),
        "set yarn.scheduler.capacity.maximum-am-resource-percent=0.5
        node n count=5 memory=8G
        job stream tags=frugal.deadline=20s
          tasks 200 time=2500ms batch=40 every=20s
        job whole at=41s user=other
          tasks 2 memory=8G time=3s",
    ),
];

fn seconds(workload: &str, off: &str, measure: Measure) -> f64 {
    let text = format!("{workload}\nset yarn.scheduler.frugal.disable={off}");
    let report = frugal_sim::run_unaudited(&Scenario::parse("gains", &text).unwrap());
    let times = match measure {
        Measure::Jobs(name) => {
            let jobs = report.jobs.iter().filter(|job| job.name.starts_with(name));
            Vec::from_iter(jobs.map(|job| job.ended_ms.unwrap() - job.submitted_ms.unwrap()))
        }
        Measure::Tasks => Vec::from_iter(
            report.containers.iter().filter_map(|it| Some(it.ended_ms? - it.asked_ms?)),
        ),
    };
    times.iter().map(|time| time.as_f64() / 1000.0).sum::<f64>() / times.len() as f64
}

#[test]
fn each_rule_has_a_workload_that_is_a_twentieth_slower_without_it() {
    let idle = RULES.into_iter().filter_map(|(rule, measure, workload)| {
        let [on, off] = ["", rule].map(|off| seconds(workload, off, measure));
        println!("{rule:12} {on:7.1} s with it, {off:7.1} s without: {:.2}", off / on);
        (off < 1.05 * on).then_some(rule)
    });
    assert_eq!(Vec::from_iter(idle), [""; 0]);
}
