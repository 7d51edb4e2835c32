//! All that is believed of how fast a node is, and on what grounds.

use frugal_model::{Source, Speed};

/// Nodes differ in speed when one is this much faster than the other.
pub(crate) const CLEARLY_FASTER: f64 = 1.25;

/// The part of a machine that sets the pace of some kind of task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Limit {
    #[default]
    Cpu,
    Disk,
}

#[derive(Clone, Copy)]
pub(crate) struct Rating {
    pub cpu: Speed,
    pub cpu_source: Source,
    pub disk: Speed,
    pub disk_source: Source,
    /// In gigabits a second, where an agent knows.
    pub network: Option<f64>,
    /// It takes a container only while it has fewer tasks, which is never none.
    pub most_tasks: u32,
    /// The vcores that it offers beyond those that its agent finds CPUs for.
    pub unbacked_vcores: i64,
}

impl Rating {
    pub fn speed(&self, limit: Limit) -> Speed {
        match limit {
            Limit::Cpu => self.cpu,
            Limit::Disk => self.disk,
        }
    }

    /// How much its link holds its CPU back, against a board on which the two are in balance.
    pub fn link_burden(&self) -> f64 {
        self.network.map_or(1.0, |network| (self.cpu.one_task / network).clamp(0.5, 10.0))
    }
}
