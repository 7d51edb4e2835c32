//! The Frugality Index: one score and one class for each node, for people and for placement
//! constraints. Placement itself uses the parts, not the score.

use std::mem;

use frugal_config::Config;
use frugal_model::{Cause, Hardware, Millis, NodeId, Source, Speed};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::survey::{Gather, Slice, SliceEnd, Sources, Survey};
use super::text::duration;
use crate::energy::Draw;
use crate::health::Health;
use crate::ledger::{Cluster, Node, Status, host_of};
use crate::view::View;

/// A Raspberry Pi 4B with 4 GB, a microSD card and a gigabit link has 1 in every part.
const REFERENCE_CORES: f64 = 4.0;
const REFERENCE_MEMORY_MB: f64 = 4096.0;
/// The score is `cpu^0.55 × memory^0.15 × disk^0.15 × network^0.15`. This is the CPU's weight.
const CPU_WEIGHT: f64 = 0.55;
/// Each class, and the part of the cluster's best score at which it begins.
const CLASSES: [(&str, f64); 3] = [("fast", 0.75), ("medium", 0.4), ("slow", 0.0)];
/// A node keeps its class until it is this factor past the boundary.
const STICKINESS: f64 = 1.1;
/// A JVM does no useful work in less.
const SMALLEST_TASK_MB: i64 = 256;

/// One part of a node's index.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Against a Raspberry Pi 4B.
    pub value: f64,
    /// The best evidence behind it.
    pub source: Source,
}

/// One node, as `frugal nodes` shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeReport {
    /// Its name.
    pub name: String,
    /// The memory that it offers.
    pub memory_mb: i64,
    /// The vcores that it offers.
    pub vcores: i64,
    /// The memory that its containers take.
    pub used_memory_mb: i64,
    /// How many of its containers are not application masters.
    pub tasks: u32,
    /// `open`, `failing`, `silent` or `draining`.
    pub status: String,
    /// `fast`, `medium`, `slow`, or the operator's word.
    pub class: String,
    /// The operator, or else the source of the CPU part.
    pub class_source: Source,
    /// The score: the weighted geometric mean of the four parts, or 0 while it is failing.
    pub index: f64,
    /// What all its cores can do together.
    pub cpu: Part,
    /// Its memory.
    pub memory: Part,
    /// Its local disk.
    pub disk: Part,
    /// Its link.
    pub network: Part,
    /// The rate of CPU-bound tasks on it.
    pub speed: Speed,
    /// What its agent last said.
    pub hardware: Option<Hardware>,
    /// What it draws, if its agent has a meter or a profile.
    #[serde(default)]
    pub draw: Option<Draw>,
    /// Its node label, or nothing.
    #[serde(default)]
    pub label: String,
    /// Sentences on why it offers or takes less than its operator may expect.
    #[serde(default)]
    pub notes: Vec<String>,
}

impl NodeReport {
    /// Puts those that are not open first, and then those with notes.
    pub fn troubled_first(nodes: &mut [Self]) {
        nodes.sort_by_key(|node| (node.status == "open", node.notes.is_empty()));
    }

    /// Its name without the port.
    pub fn host(&self) -> &str {
        host_of(&self.name)
    }
}

pub(super) const STATES: [&str; 4] = ["open", "failing", "silent", "draining"];

pub(super) fn state(view: View, node: &Node) -> &'static str {
    let [open, failing, silent, draining] = STATES;
    match node.status {
        Status::Draining => draining,
        _ if node.status == Status::Silent || view.heard_until > node.trusted_until => silent,
        _ if node.is_failing => failing,
        _ => open,
    }
}

fn notes(view: View, health: &Health, node: &Node) -> Vec<String> {
    let failing = health.failing(node.id).map(|it| {
        let next = match it.rests_until - view.now {
            Millis(0) => "is due".into(),
            rest => format!("is due in {}", duration(rest)),
        };
        format!(
            "Its last {} tasks failed, while the same jobs' tasks succeeded elsewhere. It gets only \
             a probe now and then, until one succeeds. The next {next}.",
            it.failures
        )
    });
    let hardware = view.estimator.hardware(node.id);
    let (mb, least_mb) = (node.capacity.memory_mb(), view.config.minimum_allocation.memory_mb());
    let resized = hardware.and_then(|it| it.allowance.zip(it.memory_mb)).and_then(|(it, total)| {
        (it.memory_mb != it.configured_mb && i64::try_from(it.memory_mb) == Ok(mb)).then(|| {
            format!(
                "It offers {mb} MB and not {}: its machine has {total} MB, and the system and the \
                 daemons need the rest.",
                it.configured_mb
            )
        })
    });
    let too_small = (mb < least_mb).then(|| {
        let task_mb = match mb {
            SMALLEST_TASK_MB.. => format!("at most {mb}"),
            _ => format!("{SMALLEST_TASK_MB}, and free that much memory for it"),
        };
        format!(
            "It can hold no container, since the smallest is {least_mb} MB. To let it take part, \
             set yarn.scheduler.minimum-allocation-mb to 128 and mapreduce.map.memory.mb to {task_mb}."
        )
    });
    let strained = hardware.and_then(|it| it.strain).map(|strain| {
        let cause = match strain.cause {
            Cause::Memory => "short of memory",
            Cause::Swapping => "swapping",
            Cause::Throttling => "throttled by heat or a weak power supply",
        };
        format!("It is {cause}, so for now its limit of tasks is {}.", strain.most_tasks)
    });
    [failing, resized, too_small, strained].into_iter().flatten().collect()
}

/// CPU, memory, disk and network.
fn parts(node: &Node) -> [Part; 4] {
    let part = |value, source| Part { value, source };
    let rating = &node.rating;
    let cpu = rating.cpu.capacity / REFERENCE_CORES;
    let assumed = part(rating.cpu.one_task, Source::Assumed);
    [
        part(cpu, rating.cpu_source),
        part(node.capacity.memory_mb().max(1) as f64 / REFERENCE_MEMORY_MB, Source::Size),
        match rating.disk_source {
            Source::Assumed => assumed,
            source => part(rating.disk.one_task, source),
        },
        rating.network.map_or(assumed, |network| part(network, Source::Agent)),
    ]
}

fn score(node: &Node) -> f64 {
    if node.is_failing {
        return 0.0;
    }
    let [cpu, others @ ..] = parts(node).map(|part| part.value);
    let others_weight = (1.0 - CPU_WEIGHT) / others.len() as f64;
    cpu.powf(CPU_WEIGHT) * others.iter().product::<f64>().powf(others_weight)
}

/// The class that each node was last given.
#[derive(Default)]
pub(crate) struct Classes(FxHashMap<NodeId, &'static str>);

impl Classes {
    pub fn of<'a>(&self, config: &'a Config, node: &Node) -> Option<&'a str> {
        chosen_class(config, node).or_else(|| self.0.get(&node.id).copied())
    }

    /// Classes every node against the best, and reports each that is new or has changed.
    pub fn review(&mut self, cluster: &Cluster, mut tell: impl FnMut(NodeId)) {
        self.0.retain(|&node, _| cluster.get(node).is_some());
        let scores: Vec<_> = cluster.nodes().map(|node| (node.id, score(node))).collect();
        let best = scores.iter().map(|&(_, score)| score).fold(0.0, f64::max);
        for (node, score) in scores {
            let near = [score * STICKINESS, score / STICKINESS].map(|score| class_at(score / best));
            if !self.0.get(&node).is_some_and(|class| near.contains(class)) {
                self.0.insert(node, class_at(score / best));
                tell(node);
            }
        }
    }
}

impl Survey<Vec<NodeReport>> {
    /// Every node with its index, by name.
    pub fn nodes() -> Self {
        Self::of(Nodes::default())
    }
}

#[derive(Clone, Default)]
pub(super) struct Nodes(Vec<NodeReport>);

impl Gather for Nodes {
    type Report = Vec<NodeReport>;

    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd> {
        while let Some(node) = slice.next_node()? {
            self.0.push(report(slice.sources, node));
        }
        Ok(())
    }

    fn take(&mut self) -> Vec<NodeReport> {
        let mut nodes = mem::take(&mut self.0);
        let best = nodes.iter().map(|node| node.index).fold(0.0, f64::max);
        for node in nodes.iter_mut().filter(|node| node.class.is_empty()) {
            node.class = class_at(node.index / best).into();
        }
        nodes.sort_by(|a, b| a.name.cmp(&b.name));
        nodes
    }
}

/// Its class is empty if it has joined since the last review.
fn report(Sources { view, classes, energy, health, .. }: Sources, node: &Node) -> NodeReport {
    let [cpu, memory, disk, network] = parts(node);
    NodeReport {
        name: node.name.clone(),
        memory_mb: node.capacity.memory_mb(),
        vcores: node.capacity.vcores(),
        used_memory_mb: node.usage.all.memory_mb(),
        tasks: node.load.tasks,
        status: state(view, node).into(),
        class: classes.of(view.config, node).unwrap_or_default().into(),
        class_source: chosen_class(view.config, node).map_or(cpu.source, |_| Source::Operator),
        index: score(node),
        cpu,
        memory,
        disk,
        network,
        speed: node.rating.cpu,
        hardware: view.estimator.hardware(node.id).cloned(),
        draw: energy.draw(node.id),
        label: view.cluster()[node.partition].name.clone(),
        notes: notes(view, health, node),
    }
}

fn class_at(part_of_best: f64) -> &'static str {
    let [.., (slowest, _)] = CLASSES;
    let found = CLASSES.iter().find(|&&(_, from)| part_of_best >= from);
    found.map_or(slowest, |&(class, _)| class)
}

fn chosen_class<'a>(config: &'a Config, node: &Node) -> Option<&'a str> {
    config.node_classes.get(&host_of(&node.name).to_ascii_lowercase()).map(String::as_str)
}
