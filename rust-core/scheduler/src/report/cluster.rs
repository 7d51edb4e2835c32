//! The nodes and the limits that a job's settings are chosen for.

use std::sync::Arc;

use frugal_config::{Config, Method};
use serde::Serialize;

use super::NodeReport;
use super::index::Nodes;
use super::survey::{Gather, Slice, SliceEnd, Survey};

/// What the tuning of jobs knows of the cluster.
#[derive(Serialize)]
pub struct ClusterReport {
    nodes: Vec<NodeReport>,
    minimum_mb: i64,
    increment_mb: Option<u64>,
    maximum_mb: i64,
    gates: bool,
    /// Whether every queue may grow to the whole cluster, and one user with it.
    undivided: bool,
}

impl Survey<ClusterReport> {
    /// The nodes and the limits that a job's settings are chosen for.
    pub fn cluster() -> Self {
        Self::of(Cluster::default())
    }
}

#[derive(Clone, Default)]
struct Cluster {
    nodes: Nodes,
    config: Option<Arc<Config>>,
}

impl Gather for Cluster {
    type Report = ClusterReport;

    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd> {
        self.config = Some(Arc::clone(slice.sources.config));
        // Until every node has reported, the largest may be missing.
        if slice.sources.view.recovering { Ok(()) } else { self.nodes.gather(slice) }
    }

    fn take(&mut self) -> ClusterReport {
        let config = self.config.take().unwrap_or_default();
        let undivided = config.queues.iter().all(|queue| {
            let one_user = queue.user_limit_factor.map_or(1.0, |factor| factor * queue.guarantee);
            queue.ceiling >= 1.0 && one_user >= 1.0
        });
        ClusterReport {
            nodes: self.nodes.take(),
            minimum_mb: config.minimum_allocation.memory_mb(),
            increment_mb: config.increment_mb(),
            maximum_mb: config.maximum_allocation.memory_mb(),
            gates: config.uses(Method::Gate),
            undivided,
        }
    }
}
