//! How fast a node is, and on what grounds that is believed.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How fast a node works. One core of a Raspberry Pi 4B is about 1; only ratios between nodes
/// matter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speed {
    /// The rate of a task that has the node to itself.
    pub one_task: f64,
    /// The most that its tasks' rates add up to.
    pub capacity: f64,
}

impl Speed {
    /// Of so many cores that each run one task at this rate.
    pub fn new(one_task: f64, cores: f64) -> Self {
        Self { one_task, capacity: one_task * cores }
    }

    /// The rate of each task while `crowd` of them are busy.
    pub fn rate(self, crowd: f64) -> f64 {
        self.one_task.min(self.capacity / crowd)
    }

    /// How good a place it is for a task beside so many `others`: the rate at which that would run,
    /// less a little for the caches and buses that tasks share even while each has a core.
    pub fn appeal(self, others: u32) -> f64 {
        const SHARING_COST: f64 = 0.1;
        let others = f64::from(others);
        self.rate(others + 1.0) / (1.0 + SHARING_COST * (others / self.cores()).min(1.0))
    }

    /// How many tasks it runs before they slow each other.
    pub fn cores(self) -> f64 {
        self.capacity / self.one_task
    }
}

/// Where a figure comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// Nothing is known, so the part is taken to be as good as the CPU.
    Assumed,
    /// The size that the node advertises.
    Size,
    /// The CPU use in its heartbeats.
    CpuUse,
    /// Its agent.
    Agent,
    /// The times of tasks that it has run.
    Tasks,
    /// A setting.
    Operator,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Assumed => "assumed",
            Self::Size => "size",
            Self::CpuUse => "cpu-use",
            Self::Agent => "agent",
            Self::Tasks => "tasks",
            Self::Operator => "operator",
        })
    }
}
