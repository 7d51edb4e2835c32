//! `expect` lines.

use std::ops::RangeInclusive;

use frugal_scheduler::Millis;

use super::words::{self, Parsed, Words};
use super::{Role, Scenario};

/// Some jobs, or their containers of one role.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub jobs: Vec<usize>,
    pub role: Option<Role>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Milestone {
    Starts,
    LastStarts,
    Finishes,
}

#[derive(Clone, Debug)]
pub(crate) enum Moment {
    At(Millis),
    When(Subject, Milestone),
}

#[derive(Clone, Debug)]
pub(crate) enum Deadline {
    Before(Moment),
    After(Moment),
}

#[derive(Clone, Debug)]
pub(crate) enum Claim {
    Reaches(Subject, Milestone, Option<Deadline>),
    /// So many of its containers went to these nodes; all of them if there is no range.
    RunsOn(Subject, Option<RangeInclusive<f64>>, Vec<usize>),
    Holds(Subject, RangeInclusive<f64>),
    Peaks(Subject, RangeInclusive<f64>),
    Borrows(Subject, RangeInclusive<f64>),
    /// So many of its containers were recalled or preempted.
    Loses(Subject, RangeInclusive<f64>),
    /// Each of its tasks ended within this time of being asked for.
    Responds(Subject, Millis),
    Waits(Subject, String),
    Rejected(Subject, String),
    Headroom(Subject, RangeInclusive<f64>),
    /// The learned speed of one node over another's.
    Speed(usize, usize, RangeInclusive<f64>),
}

const MILESTONES: [(&str, Milestone); 3] = [
    ("starts", Milestone::Starts),
    ("last-starts", Milestone::LastStarts),
    ("finishes", Milestone::Finishes),
];

type Predicate = fn(&Scenario, Subject, &mut Words) -> Parsed<Claim>;

const PREDICATES: [(&str, Predicate); 12] = [
    ("starts", |it, who, words| it.reaches(who, Milestone::Starts, words)),
    ("last-starts", |it, who, words| it.reaches(who, Milestone::LastStarts, words)),
    ("finishes", |it, who, words| it.reaches(who, Milestone::Finishes, words)),
    ("runs", Scenario::runs_on),
    ("holds", |_, who, words| Ok(Claim::Holds(who, amount(words)?))),
    ("peaks-at", |_, who, words| Ok(Claim::Peaks(who, amount(words)?))),
    ("borrows", |_, who, words| Ok(Claim::Borrows(who, amount(words)?))),
    ("loses", |_, who, words| Ok(Claim::Loses(who, amount(words)?))),
    ("responds-within", |_, who, words| {
        Ok(Claim::Responds(who, words::time(&words.next("the time")?)?))
    }),
    ("waits", |_, who, words| Ok(Claim::Waits(who, words.next("the reason")?))),
    ("is-rejected", |_, who, words| Ok(Claim::Rejected(who, words.next("the reason")?))),
    ("has-headroom", |_, who, words| {
        let read = |word: &str| words::megabytes(word).map(|mb| mb as f64);
        Ok(Claim::Headroom(who, words::range(&words.next("the size")?, read)?))
    }),
];

impl Scenario {
    pub(super) fn read_claim(&self, words: &mut Words) -> Parsed<Claim> {
        if words.accept("speed") {
            let pair = words.next("the pair of nodes")?;
            let (one, other) = pair.split_once('/').ok_or("write the nodes as ONE/OTHER")?;
            return Ok(Claim::Speed(self.one_node(one)?, self.one_node(other)?, amount(words)?));
        }
        let subject = self.subject(&words.next("the job")?)?;
        words.choose(&PREDICATES)?(self, subject, words)
    }

    fn subject(&self, word: &str) -> Parsed<Subject> {
        let Some((names, role)) = word.split_once('.') else {
            let jobs = self.jobs_named(word)?;
            return Ok(Subject { jobs, role: None });
        };
        let jobs = self.jobs_named(names)?;
        let role = Words::split(role)?.choose(&Role::NAMES)?;
        let mut groups = jobs.iter().flat_map(|&job| &self.jobs[job].groups);
        if role != Role::Master && !groups.any(|group| group.role == role) {
            return Err(format!("{names:?} has no {}", role.name()));
        }
        let role = Some(role);
        Ok(Subject { jobs, role })
    }

    fn reaches(&self, subject: Subject, milestone: Milestone, words: &mut Words) -> Parsed<Claim> {
        if words.is_empty() {
            return Ok(Claim::Reaches(subject, milestone, None));
        }
        let sides: [(_, fn(_) -> _); 2] =
            [("before", Deadline::Before), ("after", Deadline::After)];
        let side = words.choose(&sides)?;
        let word = words.next("a time or a job")?;
        let moment = if word.starts_with(|first: char| first.is_ascii_digit()) {
            Moment::At(words::time(&word)?)
        } else {
            Moment::When(self.subject(&word)?, words.choose(&MILESTONES)?)
        };
        Ok(Claim::Reaches(subject, milestone, Some(side(moment))))
    }

    fn runs_on(&self, subject: Subject, words: &mut Words) -> Parsed<Claim> {
        let how_many = (!words.accept("all")).then(|| amount(words)).transpose()?;
        words.choose(&[("on", ())])?;
        let nodes = self.nodes_named(&words.next("the node")?)?;
        Ok(Claim::RunsOn(subject, how_many, nodes))
    }
}

fn amount(words: &mut Words) -> Parsed<RangeInclusive<f64>> {
    words::range(&words.next("the number")?, words::number)
}
