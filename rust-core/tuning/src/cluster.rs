//! The cluster, as far as the rules need it.

use frugal_scheduler::{NodeReport, Source, Speed};
use serde::Deserialize;

use crate::Job;
use crate::container::Container;
use crate::draft::Draft;

/// The nodes, and the ResourceManager's limits. The default has no node and Hadoop's limits.
#[derive(Clone, Debug, Deserialize)]
pub struct Cluster {
    /// All that are registered.
    pub nodes: Vec<Node>,
    /// The smallest container.
    pub minimum_mb: u64,
    /// The step in which sizes are rounded up, where that is not the smallest container.
    pub increment_mb: Option<u64>,
    /// The largest container.
    pub maximum_mb: u64,
    /// Whether the scheduler decides when reducers start.
    pub gates: bool,
    /// Whether a job may have the whole cluster, so that a container which fits a node can start.
    pub undivided: bool,
    /// How many tags an application may have.
    pub most_tags: u32,
}

/// One node.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "NodeReport")]
pub struct Node {
    /// Its name, without a port.
    pub host: String,
    /// Its node label, or nothing.
    pub label: String,
    /// The memory that it offers.
    pub memory_mb: u64,
    /// How much of that is not in use.
    pub free_mb: u64,
    /// How many tasks it runs now.
    pub tasks: u32,
    /// The most tasks that it takes now.
    pub most_tasks: u32,
    /// The rate of CPU-bound tasks on it.
    pub speed: Speed,
    /// Whether that is more than a guess from its size.
    pub is_rated: bool,
    /// The work that it does in a millisecond of CPU time.
    pub core_speed: f64,
    /// The speed of its link, where an agent knows.
    pub link_mbit: Option<u32>,
    /// Whether its agent has a class archive ready.
    pub has_archive: bool,
}

impl Default for Cluster {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            minimum_mb: 1024,
            increment_mb: None,
            maximum_mb: 8192,
            gates: true,
            undivided: true,
            most_tags: 10,
        }
    }
}

impl Cluster {
    /// The nodes that all of the job's containers run on; or none, if that is not one known set.
    pub(crate) fn for_job(&self, draft: &Draft) -> Self {
        let label = Container::Master.label(draft);
        let has_it = |node: &&Node| node.label == label.unwrap_or_default();
        let nodes: Vec<Node> = self.nodes.iter().filter(has_it).cloned().collect();
        // A queue's default label can send a job without one to other nodes than these.
        let is_sure = (label.is_some() || nodes.len() == self.nodes.len())
            && Container::tasks(draft).iter().all(|task| task.label(draft) == label);
        Self { nodes: if is_sure { nodes } else { Vec::new() }, ..*self }
    }

    /// How many tags may be added to the job's own.
    pub(crate) fn spare_tags(&self, job: &Job) -> usize {
        (self.most_tags as usize).saturating_sub(job.tags.len())
    }

    /// The size of the container that a request gets.
    pub(crate) fn round(&self, mb: u64) -> u64 {
        mb.max(self.minimum_mb).max(1).next_multiple_of(self.step_mb())
    }

    fn step_mb(&self) -> u64 {
        self.increment_mb.unwrap_or(self.minimum_mb).max(1)
    }

    /// The largest container that fits in so much room.
    pub(crate) fn within(&self, room_mb: u64) -> u64 {
        let mb = room_mb.min(self.maximum_mb) / self.step_mb() * self.step_mb();
        if mb < self.minimum_mb { 0 } else { mb }
    }

    /// How many tasks of this size it runs at once with a core each.
    pub(crate) fn lanes(&self, container_mb: u64) -> u64 {
        let size = self.round(container_mb);
        self.nodes.iter().map(|node| node.cores().min(node.memory_mb / size)).sum()
    }

    pub(crate) fn capacity(&self) -> f64 {
        self.nodes.iter().map(|node| node.speed.capacity).sum()
    }

    /// The mean of its nodes' [`Node::core_speed`], by how much of the work each does.
    pub(crate) fn core_speed(&self) -> f64 {
        let sum: f64 = self.nodes.iter().map(|node| node.core_speed * node.speed.capacity).sum();
        if self.nodes.is_empty() { 1.0 } else { sum / self.capacity() }
    }
}

impl Node {
    /// An idle node of which only the size is known.
    pub fn of_size(host: &str, memory_mb: u64, vcores: u64) -> Self {
        Self {
            host: host.into(),
            label: String::new(),
            memory_mb,
            free_mb: memory_mb,
            tasks: 0,
            most_tasks: u32::MAX,
            speed: Speed { one_task: 1.0, capacity: vcores.max(1) as f64 },
            is_rated: false,
            core_speed: 1.0,
            link_mbit: None,
            has_archive: false,
        }
    }

    pub(crate) fn cores(&self) -> u64 {
        ((self.speed.capacity / self.speed.one_task).round() as u64).max(1)
    }
}

impl From<NodeReport> for Node {
    fn from(report: NodeReport) -> Self {
        let hardware = report.hardware.clone().unwrap_or_default();
        let most_tasks = hardware.strain.map_or(u32::MAX, |strain| strain.most_tasks);
        Self {
            host: report.host().into(),
            memory_mb: report.memory_mb.max(0) as u64,
            free_mb: (report.memory_mb - report.used_memory_mb).max(0) as u64,
            tasks: report.tasks,
            most_tasks: if report.status == "open" { most_tasks } else { 0 },
            speed: report.speed,
            is_rated: report.cpu.source != Source::Size,
            core_speed: report.speed.one_task / hardware.cpu_quota.map_or(1.0, |it| it.min(1.0)),
            link_mbit: hardware.link_mbit,
            has_archive: hardware.has_archive,
            label: report.label,
        }
    }
}
