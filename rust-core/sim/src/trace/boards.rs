//! The cluster that a trace is played on.

use std::path::Path;

use frugal_scheduler::{Hardware, NodeReport};
use serde::{Deserialize, Serialize};

use super::text::{self, Fault};
use crate::ScenarioError;

/// How many boards there are of each name, speed and size.
const STANDARD: [(usize, &str, f64, i64); 3] =
    [(3, "fast", 1.9, 7168), (6, "medium", 1.0, 3072), (4, "slow", 0.6, 768)];

/// One node.
#[derive(Clone, Debug, Serialize)]
pub struct Board {
    /// Its name.
    pub name: String,
    /// The memory that it offers.
    pub memory_mb: i64,
    /// The vcores that it offers.
    pub vcores: i64,
    /// How many tasks it runs before they slow each other.
    pub cores: f64,
    /// The rate of a task that has a core to itself.
    pub speed: f64,
    /// What its agent posts, if it has one.
    #[serde(skip)]
    pub hardware: Option<Hardware>,
}

#[derive(Deserialize)]
struct NodeList {
    nodes: Vec<NodeReport>,
}

impl Board {
    /// The 13 boards of the standard replay.
    pub fn standard() -> Vec<Self> {
        let boards = STANDARD.into_iter().flat_map(|(count, name, speed, memory_mb)| {
            (1..=count).map(move |nth| Self {
                name: format!("{name}{nth}"),
                memory_mb,
                vcores: 4,
                cores: 4.0,
                speed,
                hardware: None,
            })
        });
        boards.collect()
    }

    /// Reads what `frugal nodes --json` printed.
    pub fn read(path: &Path) -> Result<Vec<Self>, ScenarioError> {
        let list = serde_json::from_str::<NodeList>(&text::read(path)?);
        let list =
            list.map_err(|why| format!("it is not the output of frugal nodes --json: {why}"));
        let boards = list.and_then(|list| match list.nodes.is_empty() {
            true => Err("it lists no node".to_owned()),
            false => list.nodes.into_iter().map(Self::of).collect(),
        });
        boards.map_err(|why| Fault::File(why).in_file(path))
    }

    fn of(node: NodeReport) -> Result<Self, String> {
        let (speed, cores) = (node.speed.one_task, node.speed.capacity / node.speed.one_task);
        let is_possible = (0.001..=1000.0).contains(&speed)
            && (0.01..=1e4).contains(&cores)
            && [node.memory_mb, node.vcores].iter().all(|it| (0..1 << 30).contains(it));
        if !is_possible {
            return Err(format!("node {:?} has an impossible speed or size", node.name));
        }
        let NodeReport { name, memory_mb, vcores, hardware, .. } = node;
        Ok(Self { name, memory_mb, vcores, cores, speed, hardware })
    }
}

/// The sum of the speeds of the cores that tasks of this size could use, on nodes given by their
/// speed, cores and memory.
pub(crate) fn usable_capacity(
    nodes: impl Iterator<Item = (f64, f64, i64)>,
    task_mb: Option<i64>,
) -> f64 {
    let usable = nodes
        .map(|(speed, cores, mb)| speed * cores.min((mb / task_mb.unwrap_or(1).max(1)) as f64));
    usable.sum::<f64>().max(0.001)
}
