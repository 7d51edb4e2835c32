//! The `frugal` command.

use clap::Parser;

/// A scheduler for Hadoop YARN on unequal machines.
#[derive(Parser)]
#[command(name = "frugal", version, arg_required_else_help = true)]
struct Arguments {}

fn main() {
    Arguments::parse();
}
