//! `frugal simulate`, as a user runs it.

use std::fs;

use crate::{assert_says, frugal_in, site, write};

const SCENARIO: &str = "node pi memory=4G\njob grep\n  maps 3 time=10s\n";

/// The exit status, and all that was printed.
fn frugal(arguments: &[&str], file_text: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mine.scenario"), file_text).unwrap();
    frugal_in(folder.path(), arguments, &[])
}

#[test]
fn it_prints_job_times_and_what_ran_where_as_simulated() {
    let (status, printed) = frugal(&["simulate", "mine.scenario"], SCENARIO);
    assert_eq!(status, 0);
    for part in ["Simulated", "12.0 s  finished", "1 grep.am, 3 grep.maps"] {
        assert!(printed.contains(part), "{part:?} is not in: {printed}");
    }
}

#[test]
fn the_json_has_every_container() {
    let (_, printed) = frugal(&["simulate", "--json", "mine.scenario"], SCENARIO);
    let report: serde_json::Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(report["simulated"], true);
    assert_eq!(report["jobs"][0]["ended_ms"], 12_000);
    assert_eq!(report["containers"].as_array().unwrap().len(), 4);
}

#[test]
fn a_problem_exits_with_1_and_wrong_usage_with_2() {
    for (file, last_line, cause) in [
        ("mine.scenario", "expect grep finishes before 5s", "it was at 12.0 s"),
        ("mine.scenario", "at soon crash pi", "mine.scenario:4: \"soon\""),
        ("absent.scenario", "", "absent.scenario: "),
    ] {
        let (status, printed) = frugal(&["simulate", file], &format!("{SCENARIO}{last_line}"));
        assert!(status == 1 && printed.contains(cause), "{status}: {printed}");
    }
    assert_eq!(frugal(&["simulate"], "").0, 2);
    assert_eq!(frugal(&[], "").0, 2);
}

const TRACE: &str = "<b>\t0\t0\t1000\t0\t0\nlarge\t5\t5\t6710886400\t1000\t0\n";

#[test]
fn a_trace_gives_the_same_figures_on_every_run() {
    let arguments = ["simulate", "mine.scenario", "--users", "2", "--weights", "1,4"];
    let (status, printed) = frugal(&arguments, TRACE);
    assert_eq!(status, 0);
    for part in ["Simulated", "Nodes: 13", "SLOWDOWN", "user2", "Makespan", "Fairness"] {
        assert!(printed.contains(part), "{part:?} is not in: {printed}");
    }
    assert_eq!(frugal(&arguments, TRACE).1, printed);
}

#[test]
fn a_trace_runs_under_the_operators_queues_and_nodes_and_is_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name).display().to_string();
    let queues =
        "<property><name>yarn.scheduler.capacity.root.queues</name><value>etl</value></property>";
    fs::write(file("yarn-site.xml"), "<configuration/>").unwrap();
    fs::write(file("capacity-scheduler.xml"), format!("<configuration>{queues}</configuration>"))
        .unwrap();
    let part = serde_json::json!({"value": 1, "source": "size"});
    let nodes = serde_json::json!({"nodes": [{
        "name": "server:8041", "memory_mb": 8192, "vcores": 8, "used_memory_mb": 0, "tasks": 0,
        "status": "open", "class": "fast", "class_source": "size", "index": 1, "cpu": part,
        "memory": part, "disk": part, "network": part, "speed": {"one_task": 2, "capacity": 16},
    }]});
    fs::write(file("nodes.json"), nodes.to_string()).unwrap();
    let (conf, cluster, svg) = (file(""), file("nodes.json"), file("run.svg"));
    let arguments = ["simulate", "mine.scenario", "--conf", &conf, "--cluster", &cluster];

    let (status, printed) = frugal(&arguments, TRACE);
    assert!(status == 1 && printed.contains("no queue \"default\""), "{printed}");
    let (status, printed) = frugal(
        &[&arguments[..], &["--queues", "etl", "--deadlines", "3", "--svg", &svg]].concat(),
        TRACE,
    );
    assert!(status == 0 && printed.contains("Nodes: 1."), "{printed}");
    let picture = fs::read_to_string(svg).unwrap();
    assert!(picture.contains("server:8041") && picture.contains("&lt;b&gt;"));

    fs::remove_file(file("capacity-scheduler.xml")).unwrap();
    let mut makespans = ["100.0%", "40.0%"].into_iter().map(|most| {
        let queue = format!("<queue name='etl'><maxResources>{most}</maxResources></queue>");
        fs::write(file("fair-scheduler.xml"), format!("<allocations>{queue}</allocations>"))
            .unwrap();
        let (status, json) =
            frugal(&[&arguments[..], &["--queues", "etl", "--json"]].concat(), TRACE);
        assert_eq!(status, 0, "{json}");
        serde_json::from_str::<serde_json::Value>(&json).unwrap()["summary"]["makespan"]
            .as_f64()
            .unwrap()
    });
    assert!(makespans.next() < makespans.next(), "the Fair file's ceiling slows the jobs");

    let no_minimum =
        ["mb=256", "vcores=0"].map(|it| format!("--set=yarn.scheduler.minimum-allocation-{it}"));
    let more = ["--queues", "etl", "--json", &no_minimum[0], &no_minimum[1]];
    let (_, json) = frugal(&[&arguments[..], &more].concat(), TRACE);
    let report: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(report["containers"][0]["memory_mb"], 1024, "Fair rounds to its increment");
}

#[test]
fn jobs_go_where_the_rules_of_the_scheduler_in_force_put_them() {
    let folder = tempfile::tempdir().unwrap();
    let fair = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";
    let class = format!("yarn.resourcemanager.scheduler.class={fair}");
    let there = "yarn.scheduler.fair.allocation.file=/etc/elsewhere/pools.xml";
    write(folder.path(), "trace", TRACE);
    write(folder.path(), "conf/yarn-site.xml", site(&[&class, there]));
    write(
        folder.path(),
        "conf/capacity-scheduler.xml",
        site(&["yarn.scheduler.capacity.root.queues=old"]),
    );
    let run = |rules: &str, more: &[&str]| {
        let queues = "<queue name='users' type='parent'><maxChildResources>1024 mb, 9 vcores</maxChildResources></queue>";
        let file = format!(
            "<allocations>{queues}<queuePlacementPolicy>{rules}</queuePlacementPolicy></allocations>"
        );
        write(folder.path(), "conf/pools.xml", file);
        frugal_in(
            folder.path(),
            &[&["simulate", "trace", "--conf", "conf", "--users", "2"], more].concat(),
            &[],
        )
    };
    let (status, printed) =
        run("<rule name='nestedUserQueue'><rule name='default' queue='users'/></rule>", &[]);
    assert_eq!(status, 1, "a master fills each user's queue: {printed}");
    assert_says(
        &printed,
        &["root.users.user1", "root.users.user2", "names FairScheduler, which is not simulated"],
    );
    let (status, printed) = run("<rule name='primaryGroup'/>", &[]);
    assert!(status == 0 && printed.contains("one group of the same name"), "{printed}");
    let (status, printed) = run("<rule name='reject'/>", &[]);
    assert!(
        status == 1 && printed.contains("placement rules reject a submission by \"user2\""),
        "{printed}"
    );
    let (status, printed) = run("<rule name='user'/>", &["--set", &class]);
    assert!(status == 1 && printed.contains("runs Frugal, and no other"), "{printed}");
}

#[test]
fn without_a_configuration_the_queues_of_a_trace_become_one() {
    let (status, printed) = frugal(
        &["simulate", "mine.scenario"],
        include_str!("../../../sim/tests/recorded/json.jhist"),
    );
    assert_eq!(status, 0);
    assert_says(&printed, &["warning: without --conf all jobs share one queue", "\"root.etl\""]);
}

#[test]
fn a_message_about_a_huge_value_is_short_and_keeps_its_cause() {
    let trace = format!("{TRACE}a\t{}\t0\t0\t0\t0\n", "é".repeat(100_000));
    let (status, printed) = frugal(&["simulate", "mine.scenario"], &trace);
    assert!(status == 1 && printed.chars().count() < 700, "{}", printed.len());
    assert_says(&printed, &["mine.scenario:3: \"ééé", "é\" is not a number"]);
}

#[test]
fn it_tells_its_version() {
    let version = format!("frugal {}\n", env!("CARGO_PKG_VERSION"));
    assert_eq!(frugal(&["--version"], ""), (0, version));
}
