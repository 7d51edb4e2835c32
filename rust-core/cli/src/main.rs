//! The `frugal` command. It exits with 0 on success, 1 when it found or met a problem, and 2 on
//! wrong usage.

mod manager;
mod nodes;
mod probe;
mod simulate;
mod site;
mod terminal;
mod timeline;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    /// Play a trace or a scenario on a simulated cluster around the real engine
    Simulate(Box<simulate::Simulate>),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Nodes(nodes) => nodes.report().and_then(show),
        Command::Probe(probe) => probe.report().and_then(show),
        Command::Simulate(simulate) => simulate.report().and_then(|(report, passed)| {
            show(report).map(|success| if passed { success } else { ExitCode::FAILURE })
        }),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("frugal: {error}");
        ExitCode::FAILURE
    })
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
