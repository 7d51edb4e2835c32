//! The cluster that a trace is played on.

use std::path::Path;

use frugal_scheduler::{Hardware, NodeReport};
use serde::{Deserialize, Serialize};

use super::Warnings;
use super::applications::LARGEST_LIST;
use super::format::Format;
use super::source::Source;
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
struct NodeList<T> {
    nodes: T,
}

/// The ResourceManager's `/ws/v1/cluster/nodes`.
#[derive(Deserialize)]
struct RestNodes {
    #[serde(default)]
    node: Vec<RestNode>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RestNode {
    id: String,
    state: String,
    #[serde(rename = "usedMemoryMB")]
    used_mb: i32,
    #[serde(rename = "availMemoryMB")]
    available_mb: i32,
    used_virtual_cores: i32,
    /// Below 0 where vcores are no limit, and more are in use than there are.
    available_virtual_cores: i32,
    node_labels: Option<Vec<String>>,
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

    /// Reads what `frugal nodes --json` printed, or the ResourceManager's list of nodes.
    pub fn read(path: &Path, warnings: &mut Warnings) -> Result<Vec<Self>, ScenarioError> {
        let mut source = Source::open(path)?;
        let format = source.format();
        if format != Ok(Format::Nodes) {
            let why = format.map_or_else(|why| why, Format::misplaced);
            return Err(source.bad_file(format!(
                "--cluster takes frugal nodes --json or /ws/v1/cluster/nodes, but {why}"
            )));
        }
        Self::read_list(&mut source, warnings)
    }

    pub(super) fn read_list(
        source: &mut Source,
        warnings: &mut Warnings,
    ) -> Result<Vec<Self>, ScenarioError> {
        let text = source.text(LARGEST_LIST)?;
        let after_key = text.split_once("\"nodes\"").map_or("", |(_, rest)| rest);
        let boards = match after_key
            .trim_start_matches([':', ' ', '\t', '\r', '\n'])
            .starts_with('[')
        {
            true => serde_json::from_str(&text)
                .map(|it: NodeList<Vec<_>>| Vec::from_iter(it.nodes.into_iter().map(Self::of)))
                .map_err(|why| format!("it is not the output of frugal nodes --json: {why}")),
            false => serde_json::from_str(&text)
                .map(|it: NodeList<Option<RestNodes>>| {
                    it.nodes.map_or(Vec::new(), |it| it.boards(warnings))
                })
                .map_err(|why| format!("it is not a ResourceManager's whole list of nodes: {why}")),
        };
        let boards = boards.map_err(|why| source.bad_file(why))?;
        match boards.iter().find(|it| !it.is_possible()) {
            _ if boards.is_empty() => Err(source.bad_file("it lists no node that is running")),
            Some(Self { name, .. }) => {
                Err(source.bad_file(format!("node {name:?} has an impossible speed or size")))
            }
            None => Ok(boards),
        }
    }

    fn of(node: NodeReport) -> Self {
        let (speed, cores) = (node.speed.one_task, node.speed.capacity / node.speed.one_task);
        let NodeReport { name, memory_mb, vcores, hardware, .. } = node;
        Self { name, memory_mb, vcores, cores, speed, hardware }
    }

    fn is_possible(&self) -> bool {
        (0.001..=1000.0).contains(&self.speed)
            && (0.01..=1e4).contains(&self.cores)
            && [self.memory_mb, self.vcores].iter().all(|it| (0..1 << 30).contains(it))
    }
}

impl RestNodes {
    /// Stock Hadoop knows no speeds, so each vcore is a core of speed 1.
    fn boards(self, warnings: &mut Warnings) -> Vec<Board> {
        let (running, others): (Vec<_>, Vec<_>) =
            self.node.into_iter().partition(|it| it.state.trim().eq_ignore_ascii_case("RUNNING"));
        if let Some(RestNode { id, state, .. }) = others.first() {
            let count = others.len();
            warnings
                .add(format!("nodes left out, as they are not RUNNING: {count}. {id} is {state}"));
        }
        if running.iter().any(|it| it.node_labels.as_ref().is_some_and(|it| !it.is_empty())) {
            warnings.add("node labels are not replayed, so any job may use any node");
        }
        let boards = running.into_iter().map(|it| {
            let vcores = i64::from(it.used_virtual_cores) + i64::from(it.available_virtual_cores);
            Board {
                name: it.id,
                memory_mb: i64::from(it.used_mb) + i64::from(it.available_mb),
                vcores,
                cores: vcores.max(1) as f64,
                speed: 1.0,
                hardware: None,
            }
        });
        boards.collect()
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
