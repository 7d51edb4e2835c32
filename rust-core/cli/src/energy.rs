//! `frugal energy`: what the nodes and the jobs have used.

use std::error::Error;
use std::iter;

use clap::Args;
use frugal_scheduler::energy::{self, JobEnergy, Joules, NodeEnergy};

use crate::manager::Manager;
use crate::{terminal, why};

const OF_NODES: [&str; 4] = ["NODE", "ENERGY", "WATTS", "CAP"];
const OF_JOBS: [&str; 5] = ["JOB", "ENERGY", "CPU", "LIKE", "NAME"];

#[derive(Args)]
pub struct Energy {
    /// Show only this application
    #[arg(value_name = "APP_ID", value_parser = why::application)]
    id: Option<String>,
    #[command(flatten)]
    manager: Manager,
    /// Print the report as JSON, with each job's CPU and I/O
    #[arg(long)]
    json: bool,
}

impl Energy {
    pub fn report(&self) -> Result<String, Box<dyn Error>> {
        let report: energy::Energy = self.manager.get("energy")?;
        let Some(id) = &self.id else {
            return Ok(if self.json { terminal::json(&report)? } else { describe(&report) });
        };
        let job = report.jobs.iter().find(|job| job.id == *id).ok_or_else(|| {
            format!("no agent has reported energy for {id}, or you may not view that application")
        })?;
        Ok(match self.json {
            true => terminal::json(job)?,
            false => terminal::table([OF_JOBS.map(String::from), job_row(job)]),
        })
    }
}

fn describe(report: &energy::Energy) -> String {
    if report.nodes.is_empty() {
        return "No node has an agent with a meter or a profile. See docs/install.md.\n".into();
    }
    let nodes = iter::once(OF_NODES.map(String::from)).chain(report.nodes.iter().map(node_row));
    let jobs = iter::once(OF_JOBS.map(String::from)).chain(report.jobs.iter().map(job_row));
    let problems = report.nodes.iter().filter_map(|node| {
        Some(terminal::plain(&format!("{}: {}.", node.name, node.problem.as_ref()?)) + "\n")
    });
    let (nodes, jobs, problems) =
        (terminal::table(nodes), terminal::table(jobs), String::from_iter(problems));
    format!(
        "{nodes}{problems}\n{jobs}\nIn all, idle power included: {}.\n",
        labelled(report.joules)
    )
}

fn labelled(joules: Joules) -> String {
    let parts = [(joules.measured, "measured"), (joules.modelled, "modelled")];
    let parts = parts.iter().filter(|(joules, _)| *joules > 0.0);
    let texts = parts.map(|(joules, how)| format!("{joules:.0} J {how}"));
    texts.reduce(|a, b| a + " and " + &b).unwrap_or("unknown".into())
}

fn node_row(node: &NodeEnergy) -> [String; OF_NODES.len()] {
    [
        node.name.clone(),
        labelled(node.joules),
        node.draw.map_or("-".into(), |draw| format!("{:.1}", draw.watts)),
        node.draw.and_then(|draw| draw.cap_mhz).map_or("-".into(), |mhz| format!("{mhz} MHz")),
    ]
}

fn job_row(job: &JobEnergy) -> [String; OF_JOBS.len()] {
    [
        job.id.clone(),
        labelled(job.joules),
        format!("{:.0} s", job.demand.cpu_ms / 1000.0),
        job.reference.map_or("-".into(), |reference| reference.to_string()),
        job.name.clone(),
    ]
}
