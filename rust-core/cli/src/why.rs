//! `frugal why`: what a job waits for, what would change that, and what it can expect; or where
//! its time went.

use std::error::Error;

use clap::Args;
use frugal_scheduler::{ComingPreemption, EndedJob, Holders, Prospect, Waited, count};
use serde::{Deserialize, Serialize};

use crate::manager::Manager;
use crate::terminal::{self, duration};

#[derive(Args)]
pub struct Why {
    /// Such as application_1700000000000_0001, or the MapReduce job's id
    #[arg(value_name = "APP_ID", value_parser = application)]
    id: String,
    #[command(flatten)]
    manager: Manager,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize, Serialize)]
struct Report {
    /// YARN's word for it, unless the ResourceManager has forgotten it.
    state: Option<String>,
    /// Nothing unless it is in the scheduler.
    prospect: Option<Prospect>,
    /// Nothing unless it is in the history.
    ended: Option<EndedJob>,
}

pub fn application(id: &str) -> Result<String, String> {
    match Vec::from_iter(id.trim().split('_')).as_slice() {
        ["application" | "job", cluster, number]
            if cluster.parse::<u64>().is_ok() && number.parse::<u32>().is_ok() =>
        {
            Ok(format!("application_{cluster}_{number}"))
        }
        _ => Err("it is not an id such as application_1700000000000_0001".into()),
    }
}

impl Why {
    pub fn report(&self) -> Result<String, Box<dyn Error>> {
        let report: Report = self.manager.get(&format!("jobs/{}", self.id))?;
        if self.json {
            return Ok(terminal::json(&report)?);
        }
        let Report { state, prospect, ended } = report;
        let state = state.map(|it| format!("It is not in the scheduler: its state is {it}."));
        let lines = match prospect {
            Some(prospect) => sentences(&prospect),
            None => state.into_iter().chain(ended.iter().flat_map(EndedJob::sentences)).collect(),
        };
        Ok(lines.iter().map(|line| terminal::plain(line) + "\n").collect())
    }
}

fn sentences(prospect: &Prospect) -> Vec<String> {
    let Prospect { job, remedy, starts_in_ms, ends_in_ms, due_in_ms, .. } = prospect;
    let standing = match &job.reason {
        Some(reason) => reason.text.clone(),
        None => format!("It waits for nothing, and has {} containers.", job.containers),
    };
    let next = if job.containers == 0 { "start" } else { "get its next container" };
    let start = job.reason.as_ref().map(|reason| {
        let so_far = format!("It has waited {}", duration(reason.for_ms));
        match starts_in_ms {
            Some(time) => format!("{so_far}, and should {next} in about {}. ", duration(*time)),
            None => format!("{so_far}, and Frugal cannot tell when it will {next}. "),
        }
    });
    let end = match ends_in_ms {
        Some(time) => format!("It should finish in about {}.", duration(*time)),
        None => "Its finish cannot be foreseen yet.".into(),
    };
    let due = due_in_ms.map(|time| match time.0 {
        0 => "Its deadline has passed.".into(),
        _ => format!("Its deadline is in {}.", duration(time)),
    });
    let loses = prospect.loses.map(|ComingPreemption { containers, in_ms }| {
        format!(
            "It is to lose {} to preemption in {}.",
            count(containers, "container"),
            duration(in_ms)
        )
    });
    let waits = Waited::in_words(&prospect.waits).map(|it| format!("So far it has waited {it}."));
    let (held, preempts) = (holders(&prospect.holders), prospect.preempts.map(preemption));
    let outlook = Some(start.unwrap_or_default() + &end);
    let all = [Some(standing), held, preempts, remedy.clone(), loses, outlook, due, waits];
    all.into_iter().flatten().collect()
}

fn holders(holders: &Holders) -> Option<String> {
    const MOST_NAMED: usize = 3;
    let named = &holders.largest[..holders.largest.len().min(MOST_NAMED)];
    let others = holders.count.saturating_sub(named.len());
    let others_mb = holders.used_mb - named.iter().map(|it| it.used_mb).sum::<i64>();
    let others = (others > 0).then(|| format!("{} ({others_mb} MB)", count(others, "other job")));
    let named =
        named.iter().map(|it| format!("{} ({}, {}, {} MB)", it.id, it.user, it.queue, it.used_mb));
    let all = named.chain(others).reduce(|list, next| list + ", " + &next)?;
    Some(format!("The room is held by {all}."))
}

fn preemption(ComingPreemption { containers, in_ms }: ComingPreemption) -> String {
    let time = duration(in_ms);
    match containers {
        0 => format!("It has less than its share, so preemption may make room in {time}."),
        _ => format!("Preemption is to end {} for it in {time}.", count(containers, "container")),
    }
}
