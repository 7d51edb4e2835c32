//! `frugal why`: what a job waits for, what would change that, and what it can expect.

use std::error::Error;

use clap::Args;
use frugal_scheduler::Prospect;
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
    /// YARN's word for it.
    state: String,
    /// Nothing unless it is in the scheduler.
    prospect: Option<Prospect>,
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
        let lines = match &report.prospect {
            Some(prospect) => sentences(prospect),
            None => vec![format!("It is not in the scheduler: its state is {}.", report.state)],
        };
        Ok(lines.iter().map(|line| terminal::plain(line) + "\n").collect())
    }
}

fn sentences(prospect: &Prospect) -> Vec<String> {
    let Prospect { job, remedy, starts_in_ms, ends_in_ms, due_in_ms } = prospect;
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
    [Some(standing), remedy.clone(), Some(start.unwrap_or_default() + &end), due]
        .into_iter()
        .flatten()
        .collect()
}
