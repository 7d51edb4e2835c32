//! What people are told: the status, the timeline, and when a job should start and end.

use std::collections::VecDeque;

use frugal_scheduler::*;

use crate::{MAPS, Rig};

const TASK_SECONDS: u64 = 20;

/// One node with room for 16 maps, each of which takes as long however many run.
fn busy(maps: usize) -> (Rig, VecDeque<Grant>) {
    let mut rig = Rig::new(&[4.0]);
    rig.submit(Outline::default());
    let running = rig.ask(MAPS, &vec![0; maps]).into();
    (rig, running)
}

fn run_a_wave(rig: &mut Rig, running: &mut VecDeque<Grant>) {
    let late = rig.wait(TASK_SECONDS);
    running.drain(..).for_each(|grant| rig.end(grant));
    running.extend(late.into_iter().chain(rig.wait(0)));
}

#[test]
fn nothing_is_promised_until_a_task_has_been_timed() {
    let (rig, _) = busy(40);
    let prospect = rig.engine.report(Survey::prospect("job1")).unwrap();
    assert_eq!((prospect.job.containers, prospect.job.wanted, prospect.ends_in_ms), (16, 24, None));
    assert!(prospect.remedy.unwrap().contains("as tasks end"));
    assert_eq!(rig.engine.report(Survey::prospect("job2")), None);
}

#[test]
fn the_next_start_and_the_end_are_foreseen_within_a_fifth() {
    let (mut rig, mut running) = busy(96);
    run_a_wave(&mut rig, &mut running);
    let (then, prospect) = (rig.now, rig.engine.report(Survey::prospect("job1")).unwrap());
    while !running.is_empty() {
        run_a_wave(&mut rig, &mut running);
    }
    let is_near = |told: Option<Millis>, real: u64| told.unwrap().0.abs_diff(real) <= real / 5;
    assert!(is_near(prospect.starts_in_ms, 1000 * TASK_SECONDS), "{prospect:?}");
    assert!(is_near(prospect.ends_in_ms, (rig.now - then).0), "{prospect:?} at {:?}", rig.now);
}

#[test]
fn the_status_and_the_timeline_follow_grants_and_ends() {
    let (mut rig, mut running) = busy(20);
    let status = rig.engine.report(Survey::status());
    assert_eq!((status.queues[1].used_mb, status.queues[1].jobs), (8192, 1));
    assert_eq!(status.jobs[0].reason.as_ref().unwrap().code, "no-room");

    run_a_wave(&mut rig, &mut running);
    let status = rig.engine.report(Survey::status());
    assert_eq!((status.figures.grants, status.jobs[0].used_mb), (20, 2048));
    assert_eq!(status.jobs[0].reason, None);
    assert!(status.figures.estimate_error.is_some());
    let spans = serde_json::to_value(rig.engine.report(Survey::timeline())).unwrap();
    assert_eq!((spans.as_array().unwrap().len(), &spans[0]["from_ms"]), (20, &20_000.into()));
}
