//! Reports are gathered in slices, and the engine goes on between them.

use frugal_scheduler::config::Facts;
use frugal_scheduler::*;
use serde::Serialize;
use serde_json::{Value, to_value};

use crate::{MAPS, Rig};

const WORK: usize = 40;

/// Full nodes, and as many jobs, which have timed tasks and wait for more.
fn busy(nodes: usize) -> (Rig, Vec<Grant>) {
    let mut rig = Rig::new(&vec![4.0; nodes]);
    let mut running = Vec::new();
    for _ in 0..nodes {
        rig.submit(Outline::default());
        running.extend(rig.ask(MAPS, &[0; 16]));
    }
    rig.wait(20);
    running.extract_if(.., |grant| grant.container.0 % 16 == 0).for_each(|grant| rig.end(grant));
    running.extend(rig.ask(MAPS, &vec![0; 4 * nodes]));
    let used =
        energy::Use { joules: 1.0, demand: energy::Demand { cpu_ms: 9.0, ..<_>::default() } };
    for nth in 1..=rig.nodes {
        let jobs = [(format!("job{nth}"), used)].into_iter().collect();
        rig.lease(NodeId(nth), &energy::Activity { joules: 2.0, jobs, ..<_>::default() });
    }
    (rig, running)
}

/// The report, its number of slices, and the most allocations in one of them.
fn in_slices<R: Serialize>(engine: &Engine, mut survey: Survey<R>) -> (Value, usize, u64) {
    let (mut is_complete, mut slices, mut most) = (false, 0, 0);
    while !is_complete {
        let slice = allocation_counter::measure(|| is_complete = engine.gather(&mut survey, WORK));
        // The first and the last may copy what the engine keeps a fixed number of.
        most = most.max(if slices == 0 || is_complete { 0 } else { slice.count_total });
        slices += 1;
    }
    (to_value(survey.take()).unwrap(), slices, most)
}

fn check<R: Serialize>([small, large]: &[Rig; 2], survey: impl Fn(&Rig) -> Survey<R>) {
    let (_, few, least) = in_slices(&small.engine, survey(small));
    let (report, many, most) = in_slices(&large.engine, survey(large));
    assert_eq!(report, to_value(large.engine.report(survey(large))).unwrap());
    assert!(many >= 3 * few && most <= 2 * least + 8, "{few} of {least}, and {many} of {most}");
}

#[test]
fn a_larger_cluster_takes_more_slices_of_the_same_work_for_the_same_report() {
    let rigs = [90, 450].map(|nodes| busy(nodes).0);
    check(&rigs, |_| Survey::audit());
    check(&rigs, |_| Survey::cluster());
    check(&rigs, |_| Survey::energy());
    check(&rigs, |_| Survey::learned());
    check(&rigs, |_| Survey::nodes());
    check(&rigs, |_| Survey::queues());
    check(&rigs, |_| Survey::status());
    check(&rigs, |rig| Survey::prospect(&format!("job{}", rig.app.0)));
    let (timeline, slices, _) = in_slices(&rigs[1].engine, Survey::timeline());
    assert_eq!(timeline, to_value(rigs[1].engine.report(Survey::timeline())).unwrap());
    assert!(slices > 1000 / (WORK + 16), "{slices}");
}

#[test]
fn a_job_that_stays_is_listed_once_while_others_come_and_go() {
    let (mut rig, _) = busy(60);
    let (mut survey, mut leavers) = (Survey::status(), (1..60).step_by(2));
    while !rig.engine.gather(&mut survey, 8) {
        leavers.next().into_iter().for_each(|app| rig.tell(Event::AppRemoved { app: AppId(app) }));
        rig.submit(Outline::default());
    }
    let listed = survey.take().jobs.into_iter().map(|job| job.id[3..].parse::<u32>().unwrap());
    let stayed = listed.filter(|nth| nth % 2 == 0 && *nth <= 60);
    assert_eq!(Vec::from_iter(stayed), Vec::from_iter((2..=60).step_by(2)));
}

#[test]
fn an_audit_takes_no_change_between_its_slices_for_a_fault() {
    let (mut rig, mut running) = busy(20);
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..10 {
        let mut survey = Survey::audit();
        while !rig.engine.gather(&mut survey, WORK) {
            rig.end(running.swap_remove(rng.usize(..running.len())));
            running.extend(rig.wait(0));
        }
        assert_eq!(survey.take().problems, [""; 0]);
    }
}

#[test]
fn new_queues_start_their_list_again() {
    let with = |queues: &str| {
        let text = format!("<allocations><queue name='default'/>{queues}</allocations>");
        let fair_file = Some(config::File { source: "fair".into(), text });
        Box::new(Config::read(&Facts { fair_file, ..Facts::default() }).unwrap().0)
    };
    let mut engine = Engine::new(*with("<queue name='a'/><queue name='b'/>"));
    let mut survey = Survey::status();
    assert!(!engine.gather(&mut survey, 3));
    engine.handle(Millis(0), Event::Requeued { config: with("<queue name='b'/>") }).unwrap();
    while !engine.gather(&mut survey, 3) {}
    assert_eq!(survey.take(), engine.report(Survey::status()));
}
