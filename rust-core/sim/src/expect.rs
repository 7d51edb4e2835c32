//! Judges a scenario's expectations.

use std::ops::RangeInclusive;

use frugal_scheduler::Millis;

use crate::manager::{Manager, app_id};
use crate::records::Container;
use crate::report::{JobReport, JobState, seconds};
use crate::scenario::{Claim, Deadline, Milestone, Moment, Role, Subject};

/// What was found instead.
type Judged = Result<(), String>;

pub(crate) struct Judge<'a> {
    pub manager: &'a Manager<'a>,
    pub jobs: &'a [JobReport],
}

impl Judge<'_> {
    pub fn weigh(&self, claim: &Claim) -> Judged {
        let engine = &self.manager.engine;
        match claim {
            Claim::Reaches(who, milestone, deadline) => self.reaches(who, *milestone, deadline),
            Claim::RunsOn(who, how_many, nodes) => {
                let all = self.containers(who).count() as f64;
                let there = self.containers(who).filter(|it| nodes.contains(&it.node));
                let wanted = how_many.clone().unwrap_or(all.max(1.0)..=all);
                within(there.count() as f64, &wanted).map_err(|found| format!("{found} of {all}"))
            }
            Claim::Holds(who, range) => within(self.held_at(who, self.manager.now), range),
            Claim::Peaks(who, range) => {
                let held = self.containers(who).map(|it| self.held_at(who, it.granted));
                within(held.fold(0.0, f64::max), range)
            }
            Claim::Borrows(who, range) => {
                within(self.containers(who).filter(|it| it.loan).count() as f64, range)
            }
            Claim::Loses(who, range) => {
                within(self.containers(who).filter(|it| it.recalled).count() as f64, range)
            }
            Claim::Responds(who, most) => {
                self.when(who, Milestone::Finishes)?;
                let times = self.containers(who).filter_map(|it| Some(it.ended?.0 - it.asked?));
                let too_long = times.max().filter(|longest| longest > most);
                too_long.map_or(Ok(()), |longest| Err(format!("one took {}", seconds(longest))))
            }
            Claim::Waits(who, text) => each(who, |job| mentions(engine.explain(app_id(job)), text)),
            Claim::Rejected(who, text) => {
                each(who, |job| mentions(self.jobs[job].reason.clone(), text))
            }
            Claim::Headroom(who, range) => each(who, |job| {
                let headroom_mb = engine.headroom(app_id(job)).memory_mb();
                within(headroom_mb as f64, range).map_err(|found| format!("{found} MB"))
            }),
            Claim::Speed(one, other, range) => {
                within(self.speed(*one)? / self.speed(*other)?, range)
            }
        }
    }

    fn reaches(&self, who: &Subject, milestone: Milestone, deadline: &Option<Deadline>) -> Judged {
        let reached = self.when(who, milestone)?;
        let time_of = |moment: &Moment| match moment {
            Moment::At(at) => Ok(*at),
            Moment::When(other, milestone) => self.when(other, *milestone),
        };
        let (is_kept, other) = match deadline {
            None => return Ok(()),
            Some(Deadline::Before(moment)) => time_of(moment).map(|at| (reached < at, at))?,
            Some(Deadline::After(moment)) => time_of(moment).map(|at| (reached >= at, at))?,
        };
        let found = || format!("it was at {}, against {}", seconds(reached), seconds(other));
        is_kept.then_some(()).ok_or_else(found)
    }

    fn when(&self, who: &Subject, milestone: Milestone) -> Result<Millis, String> {
        let times = who.jobs.iter().map(|&job| {
            let reached = self.when_job(job, who.role, milestone);
            reached.ok_or_else(|| self.never(job))
        });
        let times = times.collect::<Result<Vec<_>, _>>()?.into_iter();
        let time = match milestone {
            Milestone::Starts => times.min(),
            Milestone::LastStarts | Milestone::Finishes => times.max(),
        };
        Ok(time.unwrap_or_default())
    }

    fn when_job(&self, job: usize, role: Option<Role>, milestone: Milestone) -> Option<Millis> {
        let jobs = vec![job];
        let subject = Subject { jobs, role };
        let containers = self.containers(&subject);
        let job = &self.jobs[job];
        match milestone {
            Milestone::Starts => containers.map(|it| it.granted).min(),
            _ if job.state != JobState::Finished => None,
            Milestone::LastStarts => containers.map(|it| it.granted).max(),
            Milestone::Finishes => containers.filter_map(|it| Some(it.ended?.0)).max(),
        }
    }

    fn never(&self, job: usize) -> String {
        let report = &self.jobs[job];
        let reason = self.manager.engine.explain(app_id(job));
        let reason = reason.or(report.reason.clone());
        let reason = reason.map(|it| format!(": {it}")).unwrap_or_default();
        format!("{} is {}{reason}", report.name, report.state)
    }

    fn containers<'a>(&'a self, who: &'a Subject) -> impl Iterator<Item = &'a Container> {
        let all = self.manager.records.history.iter();
        all.filter(|it| who.jobs.contains(&it.job) && who.role.is_none_or(|role| role == it.role))
    }

    fn held_at(&self, who: &Subject, at: Millis) -> f64 {
        let is_held = |it: &&Container| it.granted <= at && it.ended.is_none_or(|end| end.0 > at);
        self.containers(who).filter(is_held).count() as f64
    }

    fn speed(&self, node: usize) -> Result<f64, &'static str> {
        let speed = self.manager.learned_speed(node);
        speed.ok_or("one of the nodes is not in the cluster")
    }
}

fn each(who: &Subject, judge: impl Fn(usize) -> Judged) -> Judged {
    who.jobs.iter().copied().try_for_each(judge)
}

fn within(found: f64, range: &RangeInclusive<f64>) -> Judged {
    let rounded = (found * 100.0).round() / 100.0;
    let is_within = range.contains(&found).then_some(());
    is_within.ok_or_else(|| format!("it is {rounded}"))
}

fn mentions(reason: Option<String>, text: &str) -> Judged {
    match reason {
        Some(reason) if reason.to_lowercase().contains(&text.to_lowercase()) => Ok(()),
        Some(reason) => Err(format!("the reason is {reason:?}")),
        None => Err("there is no such reason".to_owned()),
    }
}
