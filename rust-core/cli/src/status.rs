//! `frugal status`: the queues, the jobs, the loans and the audit.

use std::error::Error;
use std::iter;

use clap::Args;
use frugal_scheduler::{self as engine, JobStatus, QueueStatus};
use serde::{Deserialize, Serialize};

use crate::manager::Manager;
use crate::terminal;

const OF_QUEUES: [&str; 6] = ["QUEUE", "JOBS", "USED MB", "LENT MB", "GUARANTEE MB", "CEILING MB"];
const OF_JOBS: [&str; 9] =
    ["JOB", "USER", "QUEUE", "HAS", "WANTS", "USED MB", "LENT MB", "WAITS FOR", "NAME"];

#[derive(Args)]
pub struct Status {
    #[command(flatten)]
    manager: Manager,
    /// Print the report as JSON, with each reason in full
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize, Serialize)]
struct Report {
    #[serde(flatten)]
    status: engine::Status,
    /// What the audit found.
    faults: Vec<String>,
}

impl Status {
    /// The text, and whether the audit passed.
    pub fn report(&self) -> Result<(String, bool), Box<dyn Error>> {
        let report: Report = self.manager.get("status")?;
        let Report { status: engine::Status { queues, jobs, figures }, faults } = &report;
        if self.json {
            return Ok((terminal::json(&report)?, faults.is_empty()));
        }
        let queues = iter::once(OF_QUEUES.map(String::from)).chain(queues.iter().map(queue_row));
        let jobs = match jobs.is_empty() {
            true => "No job is in the scheduler.\n".to_owned(),
            false => terminal::table(
                iter::once(OF_JOBS.map(String::from)).chain(jobs.iter().map(job_row)),
            ),
        };
        let audit = match faults.as_slice() {
            [] => "The audit found no fault.\n".to_owned(),
            _ => faults.iter().map(|it| format!("Audit: {}\n", terminal::plain(it))).collect(),
        };
        let text = format!(
            "{}\n{jobs}\nSo far: {} granted, {} lent, {} recalled, {} preempted.\n{audit}",
            terminal::table(queues),
            figures.grants,
            figures.loans,
            figures.recalls,
            figures.preemptions,
        );
        Ok((text, faults.is_empty()))
    }
}

fn queue_row(queue: &QueueStatus) -> [String; OF_QUEUES.len()] {
    [
        format!("{}{}", queue.path, if queue.stopped { " (stopped)" } else { "" }),
        queue.jobs.to_string(),
        queue.used_mb.to_string(),
        queue.lent_mb.to_string(),
        queue.guarantee_mb.to_string(),
        queue.ceiling_mb.to_string(),
    ]
}

fn job_row(job: &JobStatus) -> [String; OF_JOBS.len()] {
    let reason = job.reason.as_ref();
    [
        job.id.clone(),
        job.user.clone(),
        job.queue.clone(),
        job.containers.to_string(),
        job.wanted.to_string(),
        job.used_mb.to_string(),
        job.lent_mb.to_string(),
        reason.map_or("-".into(), |it| format!("{}, {}", it.code, terminal::duration(it.for_ms))),
        job.name.clone(),
    ]
}
