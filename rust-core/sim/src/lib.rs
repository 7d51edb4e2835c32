//! A simulated YARN cluster around the real engine, in virtual time.
//!
//! [`Scenario`] reads a file of settings, nodes, jobs, happenings and expectations, and [`run`]
//! plays it. A [`trace`] becomes a scenario too. Nothing is random, so a run repeats exactly.
//! The parts mirror a real cluster:
//!
//! - `machine` runs tasks at a node's true speed, which the engine is never told;
//! - `master` is an application master, asking for containers and using them;
//! - `manager` is the ResourceManager: it keeps its own `records` and drives the engine;
//! - `check` holds every grant and every step to the invariants, from those records;
//! - `cluster` joins them, and jumps the clock from one step to the next.
//!
//! A [`forecast`] plays a stock cluster's history twice: around the engine, and around `stock`, a
//! model of the scheduler that the cluster ran.

#![forbid(unsafe_code)]

mod check;
mod cluster;
mod expect;
pub mod forecast;
mod machine;
mod manager;
mod master;
mod records;
mod report;
mod scenario;
mod stock;
mod summary;
pub mod trace;

pub use cluster::{run, run_unaudited};
pub use report::{ContainerReport, JobReport, JobState, NodeReport, Report, Verdict};
pub use scenario::{Scenario, ScenarioError};
pub use summary::{Summary, Times};
