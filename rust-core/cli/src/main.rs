//! The `frugal` command. It exits with 0 on success, 1 when it found or met a problem, and 2 on
//! wrong usage.

mod check;
mod energy;
mod finding;
mod forecast;
mod install;
mod layers;
mod layout;
mod manager;
mod nodes;
mod probe;
mod profile;
mod simulate;
mod site;
mod status;
mod terminal;
mod timeline;
mod why;

use std::error::Error;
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
    /// Report what Frugal would change for a cluster that runs the Capacity or Fair Scheduler
    Forecast(forecast::Forecast),
    /// Put Frugal into a Hadoop installation, and turn it on
    Install(install::Install),
    /// Turn Frugal off, and take it out of a Hadoop installation
    Uninstall(install::Uninstall),
    /// Find what in a Hadoop configuration will fail, hang, be killed or waste the cluster
    Check(check::Check),
    /// Show a running cluster's queues, jobs and loans, and audit the scheduler's books
    Status(status::Status),
    /// Say what a job waits for, what would change that, and when it should start and finish
    Why(why::Why),
    /// List the nodes of a running cluster, with their index, class, speed and load
    Nodes(nodes::Nodes),
    /// Show the energy that the nodes and the jobs have used
    Energy(energy::Energy),
    /// Time three reference workloads at each of this machine's frequencies, and print its profile
    Profile(profile::Profile),
    /// Show the hardware that the node agent would find on this machine
    Probe(probe::Probe),
    /// Play a trace or a scenario on a simulated cluster around the real engine
    Simulate(Box<simulate::Simulate>),
}

fn main() -> ExitCode {
    run(Arguments::parse().command).unwrap_or_else(|error| {
        terminal::complain(&error.to_string());
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode, Box<dyn Error>> {
    let (report, passed) = match command {
        Command::Forecast(forecast) => forecast.report()?,
        Command::Install(install) => (install.run()?, true),
        Command::Uninstall(uninstall) => (uninstall.run()?, true),
        Command::Check(check) => check.report()?,
        Command::Status(status) => status.report()?,
        Command::Why(why) => (why.report()?, true),
        Command::Nodes(nodes) => (nodes.report()?, true),
        Command::Energy(energy) => (energy.report()?, true),
        Command::Profile(profile) => (profile.report()?, true),
        Command::Probe(probe) => (probe.report()?, true),
        Command::Simulate(simulate) => simulate.report()?,
    };
    terminal::print(&report)?;
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
