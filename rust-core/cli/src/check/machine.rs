//! What a node offers, against what this machine has.

use frugal_node::size::{self, Configured, Stated};
use frugal_scheduler::config::Method;
use frugal_scheduler::{Allowance, Hardware};

use super::Cluster;
use crate::finding::{Finding, Level, Outcome, Place};

pub const SIZE_KEY: &str = "yarn.nodemanager.resource.memory-mb";
pub const VCORES_KEY: &str = "yarn.nodemanager.resource.cpu-vcores";
const DETECT_KEY: &str = "yarn.nodemanager.resource.detect-hardware-capabilities";
const SHIPPED_MB: u64 = 8192;
const SHIPPED_VCORES: u64 = 8;

impl Cluster {
    /// What a NodeManager with this folder registers with, unless Hadoop works that out.
    fn advertised_mb(&self) -> Option<i64> {
        let set = self.node.integer(SIZE_KEY)?;
        let unset = Some(SHIPPED_MB as i64).filter(|_| !self.node.is_on(DETECT_KEY));
        if set == -1 { unset } else { Some(set) }
    }

    /// What the agent makes of this machine and this folder, or would if it were on.
    pub(super) fn allowance(&self) -> Option<Allowance> {
        self.allowance_for(self.stated(SIZE_KEY, SHIPPED_MB))
    }

    fn allowance_for(&self, memory_mb: Stated) -> Option<Allowance> {
        let vcores = self.stated(VCORES_KEY, SHIPPED_VCORES);
        size::allowance(&self.machine, &Configured { memory_mb, vcores, used_mb: 0 })
    }

    fn stated(&self, key: &str, shipped: u64) -> Stated {
        match self.node.integer(key).and_then(|it| it.try_into().ok()) {
            Some(amount) if self.node.is_final(key) => Stated::Final(amount),
            Some(amount) => Stated::Set(amount),
            None => Stated::Default(shipped),
        }
    }

    pub(super) fn agent_sizes_node(&self) -> bool {
        let disabled = self.node.list("yarn.nodemanager.frugal.disable");
        self.has_agent()
            && !self.config.disabled.contains(&Method::Agent)
            && !disabled.iter().any(|it| it.eq_ignore_ascii_case("size"))
    }

    /// What this node ends up offering, if that can be told.
    fn offer_mb(&self) -> Option<i64> {
        match self.allowance() {
            Some(allowance) if self.agent_sizes_node() => allowance.memory_mb.try_into().ok(),
            None if self.agent_sizes_node() && !self.node.is_set(SIZE_KEY) => None,
            _ => self.advertised_mb(),
        }
    }

    /// What this node offers while a job needs a container that fits nowhere else.
    pub(super) fn whole_mb(&self) -> Option<i64> {
        let allowance = self.allowance().filter(|_| self.agent_sizes_node());
        let offers = size::offers(&Hardware { allowance, ..self.machine.clone() }, &self.config)?;
        offers.whole.scheduled.memory_mb.try_into().ok()
    }

    /// The memory that each node offers. Without a list of them, each worker is like this one.
    pub(super) fn node_sizes_mb(&self) -> Vec<i64> {
        // Where nothing says how many there are, one is not assumed to be alone.
        let count = if self.workers.is_empty() { 2 } else { self.workers.len() };
        match &self.nodes {
            Some(nodes) => nodes.iter().map(|it| it.memory_mb).collect(),
            None => self.offer_mb().map_or(Vec::new(), |mb| vec![mb; count]),
        }
    }
}

pub fn check(cluster: &Cluster, found: &mut Vec<Finding>) {
    found.extend(below_minimum(cluster));
    found.extend(backing(cluster));
    if cluster.is_copy {
        let problem =
            "It is not this machine's configuration, so no size is judged against real memory";
        let note = Place::file(&cluster.node.folder).note(Outcome::Untested, problem);
        found.push(note.fix("Run this on a node, or give --root: / for this machine, or a copy of a node's proc/ and sys/"));
    }
}

fn below_minimum(cluster: &Cluster) -> Option<Finding> {
    let least_mb = cluster.config.minimum_allocation.memory_mb();
    let (level, outcome, mb, so) = match (cluster.advertised_mb(), cluster.offer_mb()?) {
        (Some(mb), _) if mb < least_mb => {
            (Level::Error, Outcome::Fails, mb, "the ResourceManager shuts it down")
        }
        (_, mb) if mb < least_mb => (Level::Warning, Outcome::Waste, mb, "it runs nothing"),
        _ => return None,
    };
    let problem =
        format!("The node offers {mb} MB and the smallest container is {least_mb} MB, so {so}");
    let fix = "Raise it, or lower yarn.scheduler.minimum-allocation-mb";
    Some(cluster.node.place(SIZE_KEY).finding(level, outcome, problem).fix(fix))
}

fn backing(cluster: &Cluster) -> Option<Finding> {
    let (offer_mb, has_mb) = (cluster.offer_mb()?, i64::try_from(cluster.machine.memory_mb?).ok()?);
    let right_mb = cluster.allowance_for(Stated::Default(SHIPPED_MB))?.memory_mb as i64;
    let is_set = cluster.node.is_set(SIZE_KEY);
    let whose = if is_set { "" } else { ", Hadoop's default," };
    let facts =
        format!("A NodeManager here offers {offer_mb} MB{whose} of this machine's {has_mb} MB");
    let place = cluster.node.place(SIZE_KEY);
    let finding = if offer_mb > has_mb {
        // Containers seldom use all that they are granted, but they do use half.
        let level = if offer_mb > 2 * has_mb { Level::Error } else { Level::Warning };
        place.finding(level, Outcome::Killed, format!("{facts}, so Linux will kill containers"))
    } else if 2 * offer_mb < right_mb {
        place.warning(Outcome::Waste, format!("{facts}, and leaves the rest idle"))
    } else {
        return None;
    };
    let or = if is_set { "unset it and " } else { "" };
    Some(finding.fix(format!("Set it to {right_mb}; or {or}let the node agent size the node")))
}
