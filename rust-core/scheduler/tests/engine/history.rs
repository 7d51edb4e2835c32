//! What `frugal why` says of a job that has ended, and of who is in a waiting one's way.

use frugal_scheduler::config::{Facts, Setting};
use frugal_scheduler::*;

use crate::{MAPS, Rig, SIZE_MB};

fn succeed(rig: &mut Rig) -> EndedJob {
    rig.tell(Event::AppSucceeded { app: rig.app, at: rig.now });
    rig.tell(Event::AppRemoved { app: rig.app });
    history(rig).jobs.pop().unwrap()
}

fn history(rig: &Rig) -> History {
    rig.engine.report(Survey::history(None))
}

fn why(rig: &Rig, id: &str) -> Prospect {
    rig.engine.report(Survey::prospect(id)).unwrap()
}

fn submit_to(rig: &mut Rig, queue: &str, user: &str) {
    rig.app = AppId(rig.app.0 + 1);
    let (id, queue, user) = (format!("job{}", rig.app.0), queue.into(), user.into());
    let application_type = "MAPREDUCE".into();
    let submission = Submission { id, queue, user, application_type, ..Submission::default() };
    let (app, submission) = (rig.app, Box::new(submission));
    rig.tell(Event::AppAdded { app, submission, priority: 0, recovered: false });
}

/// One node with room for 16 maps, under the queues `a` and `b` of 50% each.
fn two_queues(more: &[(&str, &str)]) -> Rig {
    let queues = [
        ("yarn.scheduler.capacity.root.queues", "a,b"),
        ("yarn.scheduler.capacity.root.a.capacity", "50"),
        ("yarn.scheduler.capacity.root.b.capacity", "50"),
        ("yarn.scheduler.capacity.root.a.user-limit-factor", "2"),
        ("yarn.scheduler.minimum-allocation-mb", "512"),
    ];
    let settings = queues.iter().chain(more).map(|&(key, value)| Setting {
        key: key.into(),
        value: value.into(),
        source: "test".into(),
        is_final: false,
    });
    let mut facts = Facts { settings: settings.collect(), ..Facts::default() };
    facts.read_resource_types();
    Rig::under(Config::read(&facts).unwrap().0, &[4.0])
}

#[test]
fn an_ended_job_has_its_waits_its_slow_node_and_its_usual_time() {
    let mut rig = Rig::new(&[4.0, 4.0]);
    for seconds in [20, 10, 90] {
        rig.submit(Outline::default());
        rig.wait(seconds);
        succeed(&mut rig);
    }
    rig.submit(Outline::default());
    let mut maps = rig.ask(MAPS, &[0; 32]);
    rig.ask(MAPS, &[0]);
    maps.sort_by_key(|map| map.node.0);
    rig.wait(10);
    rig.ask(MAPS, &[]);
    maps[..16].iter().for_each(|&map| rig.end(map));
    rig.wait(20);
    maps[16..].iter().for_each(|&map| rig.end(map));
    assert_eq!(
        succeed(&mut rig).sentences(),
        [
            "It succeeded after 30 s, 1.5 times its usual 20 s (3 earlier runs).",
            "It waited for containers for 10 s in all: 10 s no-room.",
            "n2:8000 was slow: 16 tasks took 30 s each, against 10 s elsewhere.",
        ]
    );
}

#[test]
fn the_history_is_bounded_and_one_user_cannot_crowd_out_another() {
    let mut rig = Rig::new(&[4.0]);
    for user in ["amy"].into_iter().chain(["ben"; 1100]) {
        submit_to(&mut rig, "default", user);
        rig.tell(Event::AppRemoved { app: rig.app });
    }
    let jobs = history(&rig).jobs;
    assert_eq!((jobs.len(), jobs[0].id.as_str(), jobs[1].id.as_str()), (1000, "job1", "job103"));
}

#[test]
fn a_stored_history_comes_before_what_the_next_engine_has_seen() {
    let mut old = Rig::new(&[4.0]);
    for _ in 0..2 {
        submit_to(&mut old, "default", "amy");
        succeed(&mut old);
    }
    let text = serde_json::to_string(&history(&old)).unwrap();
    let mut new = Rig::new(&[4.0]);
    submit_to(&mut new, "default", "ben");
    succeed(&mut new);
    new.engine.restore_history(History::read(&text).unwrap());
    let jobs = Vec::from_iter(history(&new).jobs.into_iter().map(|job| job.id + &job.user));
    assert_eq!(jobs, ["job2amy", "job1ben"]);

    let refusal = |text: &str| History::read(text).unwrap_err().to_string();
    assert!(refusal(&text[..text.len() / 2]).contains("EOF"));
    assert!(refusal(r#"{"version": 2}"#).contains("version 2"));
}

#[test]
fn the_clock_of_a_wait_runs_on_when_its_reason_changes() {
    let mut rig = Rig::new(&[4.0]);
    rig.submit(Outline::default());
    rig.ask(MAPS, &[0; 17]);
    rig.wait(68);
    rig.tell(Event::Blacklisted { app: rig.app, places: vec![Place(1)] });
    rig.wait(8);
    let Prospect { job, waits, .. } = why(&rig, "job1");
    let Reason { code, for_ms, .. } = job.reason.unwrap();
    assert_eq!((code.as_str(), for_ms), ("no-allowed-node", Millis(76_000)));
    assert_eq!(Waited::in_words(&waits).unwrap(), "76 s in all: 68 s no-room, 8 s no-allowed-node");
    assert_eq!(rig.engine.report(Survey::census()).waits["no-allowed-node"], (1, for_ms));
}

#[test]
fn both_sides_hear_of_a_preemption_before_it_comes_and_the_history_has_it() {
    let mut rig = two_queues(&[("yarn.resourcemanager.scheduler.monitor.enable", "true")]);
    submit_to(&mut rig, "a", "amy");
    let running = rig.ask(MAPS, &[0; 16]);
    submit_to(&mut rig, "b", "ben");
    rig.ask(MAPS, &[0]);
    rig.wait(5);
    let (claimant, victim) = (why(&rig, "job2"), why(&rig, "job1"));
    let holder = &claimant.holders.largest[0];
    assert_eq!((holder.id.as_str(), holder.used_mb), ("job1", 16 * SIZE_MB));
    let coming = claimant.preempts.unwrap();
    assert_eq!((coming.containers, victim.loses), (1, Some(coming)));

    let (due, mut decisions) = (rig.now + coming.in_ms, Vec::new());
    rig.wait(coming.in_ms.0 / 1000 - 1);
    rig.now = due;
    rig.engine.schedule(due, &mut decisions);
    let is_ended = |it: &&Grant| decisions.contains(&Decision::Recall(it.container, it.node));
    let container = running.iter().find(is_ended).unwrap().container;
    rig.tell(Event::ContainerEnded { container, outcome: Outcome::Interrupted });
    rig.app = AppId(1);
    let job = succeed(&mut rig);
    assert_eq!((job.preempted, job.recalled, job.lost_ms), (1, 0, due));
}

#[test]
fn a_priority_is_offered_only_where_it_may_be_raised_and_would_pass_someone() {
    let remedy = |highest, rivals| {
        let mut rig = two_queues(&[("yarn.cluster.max-application-priority", highest)]);
        for _ in 0..=rivals {
            submit_to(&mut rig, "a", "amy");
            rig.ask(MAPS, &[0; 17]);
        }
        why(&rig, "job1").remedy.unwrap()
    };
    let offers = [("0", 1), ("5", 0), ("5", 1)].map(|(it, n)| remedy(it, n).contains("priority"));
    assert_eq!(offers, [false, false, true]);
}

#[test]
fn another_queue_is_offered_only_if_one_could_take_the_job() {
    let remedy = |state| {
        let ceiling = ("yarn.scheduler.capacity.root.a.maximum-capacity", "50");
        let mut rig = two_queues(&[ceiling, ("yarn.scheduler.capacity.root.b.state", state)]);
        submit_to(&mut rig, "a", "amy");
        rig.ask(MAPS, &[0; 9]);
        why(&rig, "job1").remedy.unwrap()
    };
    let raised = "It goes on as tasks end, and sooner with that limit raised";
    assert_eq!(remedy("STOPPED"), format!("{raised}."));
    assert_eq!(remedy("RUNNING"), format!("{raised} or in another queue."));
}
