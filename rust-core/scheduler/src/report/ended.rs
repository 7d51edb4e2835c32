//! What is kept of a job that has ended, and the same in words.

use frugal_model::Millis;
use serde::{Deserialize, Serialize};

use super::text::{count, duration};
use crate::ledger::Waits;

/// A run within this factor of the usual is as usual.
const AS_USUAL: f64 = 1.15;

/// One job of the history. It is stored, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EndedJob {
    /// YARN's id for it.
    pub id: String,
    /// As its user wrote it, cut short if it is long.
    pub name: String,
    /// Who submitted it.
    pub user: String,
    /// The queue that it was submitted to.
    pub queue: String,
    /// The same for each run of a recurring job.
    pub identity: u64,
    /// Whether it reported success.
    pub succeeded: bool,
    /// When it was submitted.
    pub submitted_ms: Millis,
    /// From then to its end.
    pub took_ms: Millis,
    /// The first part of that, which passed before a restart and which nothing below covers.
    pub unseen_ms: Millis,
    /// The time until its first ApplicationMaster had a container.
    pub start_ms: Option<Millis>,
    /// The time for which it wanted more containers than it had, the longest first.
    pub waits: Vec<Waited>,
    /// The nodes on which its tasks took much longer than elsewhere, the slowest first.
    pub slow_nodes: Vec<SlowNode>,
    /// How many of its containers failed.
    pub failures: u32,
    /// The nodes with the most of those, each with how many.
    pub failures_on: Vec<(String, u32)>,
    /// How many of its loans were recalled.
    pub recalled: u32,
    /// How many of its containers were preempted.
    pub preempted: u32,
    /// The time for which both kinds had run, in all.
    pub lost_ms: Millis,
    /// The median time of its latest earlier runs that succeeded.
    pub usual_ms: Option<Millis>,
    /// How many runs that is of.
    pub usual_runs: usize,
}

/// An application's time under one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waited {
    /// See [`Wait::code`](crate::Wait::code).
    pub code: String,
    /// In all.
    pub for_ms: Millis,
}

/// A node that held a job up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlowNode {
    /// Its name.
    pub node: String,
    /// How many of the job's maps or plain tasks succeeded there.
    pub tasks: u32,
    /// Their mean time,
    pub mean_ms: Millis,
    /// and that of the others.
    pub elsewhere_ms: Millis,
}

impl Waited {
    pub(super) fn all(now: Millis, waits: &Waits) -> Vec<Self> {
        let waits = waits.by_reason(now).into_iter();
        waits.map(|(code, for_ms)| Self { code: code.into(), for_ms }).collect()
    }

    /// Such as "50 s in all: 40 s no-room, 10 s user-limit". Waits of under a second are left out.
    pub fn in_words(waits: &[Self]) -> Option<String> {
        let waits = waits.iter().filter(|it| it.for_ms >= Millis(1000));
        let total = waits.clone().map(|it| it.for_ms).reduce(|sum, time| sum + time)?;
        let each = waits.map(|it| format!("{} {}", duration(it.for_ms), it.code));
        Some(format!("{} in all: {}", duration(total), Vec::from_iter(each).join(", ")))
    }
}

impl EndedJob {
    /// How it ended, and then where its time went.
    pub fn sentences(&self) -> Vec<String> {
        let unseen = (self.unseen_ms > Millis(0)).then(|| {
            format!(
                "Its first {} were before a restart, and are not known.",
                duration(self.unseen_ms)
            )
        });
        let slow = self.slow_nodes.iter().map(|it| {
            let (tasks, mean) = (count(it.tasks, "task"), duration(it.mean_ms));
            let elsewhere = duration(it.elsewhere_ms);
            format!(
                "{} was slow: {tasks} took {mean} each, against {elsewhere} elsewhere.",
                it.node
            )
        });
        let first = [Some(self.outcome()), unseen, Some(self.waiting())].into_iter().flatten();
        first.chain(slow).chain(self.failing()).chain(self.losses()).collect()
    }

    fn outcome(&self) -> String {
        let how = if self.succeeded { "succeeded" } else { "ended without success" };
        let usual = self.usual_ms.map_or(String::new(), |usual| {
            let ratio = self.took_ms.as_f64() / usual.as_f64().max(1.0);
            let is_usual = (1.0 / AS_USUAL..AS_USUAL).contains(&ratio);
            let against = if is_usual { "about".into() } else { format!("{ratio:.1} times") };
            let runs = count(self.usual_runs, "earlier run");
            format!(", {against} its usual {} ({runs})", duration(usual))
        });
        format!("It {how} after {}{usual}.", duration(self.took_ms))
    }

    fn waiting(&self) -> String {
        let Some(waits) = Waited::in_words(&self.waits) else {
            return "It got its containers at once.".into();
        };
        let start =
            self.start_ms.filter(|&time| time >= Millis(1000)).map_or(String::new(), |time| {
                format!(" Its ApplicationMaster started after {}.", duration(time))
            });
        format!("It waited for containers for {waits}.{start}")
    }

    fn failing(&self) -> Option<String> {
        let places = self.failures_on.iter().map(|(node, count)| format!(", {count} on {node}"));
        let places = String::from_iter(places);
        (self.failures > 0)
            .then(|| format!("{} failed{places}.", count(self.failures, "container")))
    }

    fn losses(&self) -> Option<String> {
        let kinds = [(self.recalled, "recalled loan"), (self.preempted, "preempted container")];
        let kinds = kinds.into_iter().filter(|&(lost, _)| lost > 0);
        let kinds = kinds.map(|(lost, kind)| count(lost, kind)).reduce(|a, b| a + " and " + &b)?;
        Some(format!("It lost {} of container time with {kinds}.", duration(self.lost_ms)))
    }
}
