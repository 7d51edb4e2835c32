//! Sharing, where a claim needs two runs or a figure that a scenario cannot state.

use frugal_sim::{ContainerReport, JobState, Report, Scenario};

fn play(text: &str) -> Report {
    let report = frugal_sim::run(&Scenario::parse("test", text).unwrap());
    let all_finished = report.jobs.iter().all(|job| job.state == JobState::Finished);
    assert!(report.passed() && all_finished, "{report}");
    report
}

fn without(method: &str, text: &str) -> Report {
    play(&format!("set yarn.scheduler.frugal.disable={method}\n{text}"))
}

fn tasks<'a>(report: &'a Report, job: &'a str) -> impl Iterator<Item = &'a ContainerReport> {
    report.containers.iter().filter(move |it| it.job.starts_with(job) && it.role != "am")
}

/// The time for which these containers were held between two moments, in all.
fn held_ms<'a>(containers: impl Iterator<Item = &'a ContainerReport>, from: u64, to: u64) -> u64 {
    containers
        .map(|it| it.ended_ms.unwrap().0.min(to).saturating_sub(it.granted_ms.0.max(from)))
        .sum()
}

#[test]
fn reserved_room_is_used_and_the_large_tasks_start_no_later() {
    // Each of four nodes has 2 GB free until its blocker ends.
    let text = "set yarn.scheduler.minimum-allocation-mb=256
                set yarn.scheduler.capacity.maximum-am-resource-percent=0.5
                node n count=4 memory=4G
                node masters memory=768M speed=4 agent=on
                job blocker user=other am=256M
                  maps 4 memory=2G time=200s,210s,220s,230s
                job large user=one am=256M at=5s
                  tasks 4 memory=3G time=30s
                job short user=two am=256M at=10s tags=frugal.borrow=yes
                  maps 300 time=7s,9s,12s";
    let (lending, idling) = (play(text), without("lending", text));
    let starts = |report| Vec::from_iter(tasks(report, "large").map(|it| it.granted_ms.0));
    let (from, to) = (12_000, starts(&lending)[0]);
    let used = |report| {
        let useful = tasks(report, "short").filter(|it| !it.recalled);
        held_ms(useful, from, to) as f64 / (8 * (to - from)) as f64
    };
    let delays =
        starts(&lending).into_iter().zip(starts(&idling)).map(|(a, b)| a.saturating_sub(b));
    let delay_ms = delays.max().unwrap();
    println!("used {:.3} against {:.3}; delay {delay_ms} ms", used(&lending), used(&idling));
    assert!(used(&lending) >= 0.9 && used(&idling) < 0.01);
    assert!(delay_ms <= 2000);
}

#[test]
fn two_users_streams_of_gangs_get_equal_shares_on_evenly_loaded_nodes() {
    // Only one gang fits at a time. The first user submits first, and its gangs are longer.
    let report = play(
        "set yarn.scheduler.capacity.maximum-am-resource-percent=0.4
         set yarn.scheduler.capacity.root.default.minimum-user-limit-percent=50
         node n count=4 memory=4G
         job long count=15 user=one tags=frugal.gang=8
           tasks 8 time=40s together=yes
         job short count=30 user=two at=1s tags=frugal.gang=8
           tasks 8 time=20s together=yes",
    );
    let [one, two] = ["long", "short"].map(|job| held_ms(tasks(&report, job), 0, 900_000) as f64);
    println!("shares {:.3} and {:.3}", one / (one + two), two / (one + two));
    assert!((0.45..=0.55).contains(&(one / (one + two))));
    for job in &report.jobs {
        let peers = |node: &str| {
            let all = report.containers.iter();
            all.filter(|it| it.job == job.name && it.role != "am" && it.node == node).count()
        };
        let loads = Vec::from_iter(report.nodes.iter().map(|node| peers(&node.name)));
        assert!(loads.iter().all(|load| (1..=3).contains(load)), "{}: {loads:?}", job.name);
    }
}

#[test]
fn a_turn_that_a_job_does_not_need_goes_to_the_least_work_left() {
    // The reducers could only idle until the long map ends.
    let text = "set yarn.scheduler.capacity.maximum-am-resource-percent=1
                node n memory=6G cores=8
                job sort user=one
                  maps 2 time=5s,100s
                  reduces 3 time=5s
                job grep user=two at=3s
                  maps 12 time=12s";
    let ends =
        |report: Report| Vec::from_iter(report.jobs.iter().map(|job| job.ended_ms.unwrap().0));
    let (giving, keeping) = (ends(play(text)), ends(without("altruism", text)));
    assert!(giving[0] <= keeping[0] && giving[1] < keeping[1], "{giving:?} against {keeping:?}");
}
