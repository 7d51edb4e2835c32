//! What a node offers, against what this machine has.

use super::Cluster;
use crate::finding::{Finding, Level, Outcome};
use crate::layers::{FRAMEWORK_KEY, NAME};

const SIZE_KEY: &str = "yarn.nodemanager.resource.memory-mb";
const DETECT_KEY: &str = "yarn.nodemanager.resource.detect-hardware-capabilities";
const SHIPPED_MB: i64 = 8192;

impl Cluster {
    /// What a NodeManager with this folder advertises, unless it works that out itself.
    fn advertised_mb(&self) -> Option<i64> {
        let set = self.node.integer(SIZE_KEY)?;
        let unset = Some(SHIPPED_MB).filter(|_| !self.node.is_on(DETECT_KEY));
        if set == -1 { unset } else { Some(set) }
    }

    pub(super) fn largest_node_mb(&self) -> Option<i64> {
        match &self.nodes {
            Some(nodes) => nodes.iter().map(|it| it.memory_mb).max(),
            None => self.advertised_mb(),
        }
    }

    /// The level of a fault in a job's sizes, which the hooks put right for most jobs.
    pub(super) fn for_jobs(&self) -> Level {
        match self.job.get(FRAMEWORK_KEY).as_deref() {
            Some(NAME) => Level::Warning,
            _ => Level::Error,
        }
    }
}

pub fn check(cluster: &Cluster, found: &mut Vec<Finding>) {
    found.extend(below_minimum(cluster));
    found.extend(backing(cluster));
}

fn below_minimum(cluster: &Cluster) -> Option<Finding> {
    let (offer_mb, least_mb) =
        (cluster.advertised_mb()?, cluster.config.minimum_allocation.memory_mb());
    (offer_mb < least_mb).then(|| {
        let problem = format!(
            "The node offers {offer_mb} MB and the smallest container is {least_mb} MB, so the ResourceManager shuts it down"
        );
        let fix = "Raise it, or lower yarn.scheduler.minimum-allocation-mb";
        cluster.node.place(SIZE_KEY).error(Outcome::Fails, problem).fix(fix)
    })
}

fn backing(cluster: &Cluster) -> Option<Finding> {
    let (offer_mb, has_mb) =
        (cluster.advertised_mb()?, i64::try_from(cluster.machine.memory_mb?).ok()?);
    let whose = if cluster.node.is_set(SIZE_KEY) { "" } else { ", Hadoop's default," };
    let facts =
        format!("A NodeManager here offers {offer_mb} MB{whose} of this machine's {has_mb} MB");
    let place = cluster.node.place(SIZE_KEY);
    let finding = if offer_mb > has_mb {
        // Containers seldom use all that they are granted, but they do use half.
        let level = if offer_mb > 2 * has_mb { Level::Error } else { Level::Warning };
        place.finding(level, Outcome::Killed, format!("{facts}, so Linux will kill containers"))
    } else if 2 * offer_mb < has_mb {
        place.warning(Outcome::Waste, format!("{facts}, and leaves the rest idle"))
    } else {
        return None;
    };
    Some(finding.fix(format!("Set it to {}", has_mb * 3 / 4)))
}
