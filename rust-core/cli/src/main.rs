//! The `frugal` command. It exits with 0 on success, 1 when it found or met a problem, and 2 on
//! wrong usage.

mod manager;
mod nodes;
mod probe;
mod site;
mod terminal;

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use frugal_sim::Scenario;

/// A scheduler for Hadoop YARN on unequal machines.
#[derive(Parser)]
#[command(name = "frugal", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the nodes of a running cluster, with their index, class, speed and load
    Nodes(nodes::Nodes),
    /// Show the hardware that the node agent would find on this machine
    Probe(probe::Probe),
    /// Play a scenario file on a simulated cluster, and check what it expects
    Simulate {
        /// The scenario: settings, nodes, jobs, happenings and expectations
        file: PathBuf,
        /// Print the report as JSON, with every container
        #[arg(long)]
        json: bool,
        /// Do not compare the books after every step; for long workloads
        #[arg(long)]
        no_audit: bool,
    },
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Nodes(nodes) => nodes.report().and_then(show),
        Command::Probe(probe) => probe.report().and_then(show),
        Command::Simulate { file, json, no_audit } => simulate(&file, json, no_audit),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("frugal: {error}");
        ExitCode::FAILURE
    })
}

fn simulate(file: &Path, json: bool, no_audit: bool) -> Result<ExitCode, Box<dyn Error>> {
    let run = if no_audit { frugal_sim::run_unaudited } else { frugal_sim::run };
    let report = run(&Scenario::load(file)?);
    if json {
        print(&(serde_json::to_string_pretty(&report)? + "\n"))?;
    } else {
        print(&report.to_string())?;
    }
    Ok(ExitCode::from(u8::from(!report.passed())))
}

fn show(report: String) -> Result<ExitCode, Box<dyn Error>> {
    print(&report)?;
    Ok(ExitCode::SUCCESS)
}

/// A reader that has seen enough, such as `head`, is no error.
fn print(text: &str) -> io::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
