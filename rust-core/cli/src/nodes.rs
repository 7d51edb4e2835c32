//! `frugal nodes`: each node's index, class, speed and load.

use std::error::Error;
use std::iter;

use clap::Args;
use frugal_scheduler::{AbsentNode, NodeList, NodeReport, Part};

use crate::manager::Manager;
use crate::terminal;

const HEADINGS: [&str; 11] = [
    "NODE", "INDEX", "CLASS", "SPEED", "CPU", "MEMORY", "DISK", "NETWORK", "TASKS", "USED MB",
    "STATE",
];

#[derive(Args)]
pub struct Nodes {
    #[command(flatten)]
    manager: Manager,
    /// Print the report as JSON, with each node's hardware
    #[arg(long)]
    json: bool,
}

impl Nodes {
    pub fn report(&self) -> Result<String, Box<dyn Error>> {
        let report: NodeList = self.manager.get("nodes")?;
        if self.json {
            return Ok(terminal::json(&report)?);
        }
        let NodeList { mut nodes, absent } = report;
        if nodes.is_empty() && absent.is_empty() {
            return Ok("No NodeManager is registered.\n".into());
        }
        NodeReport::troubled_first(&mut nodes);
        let rows = absent.iter().map(absent_row).chain(nodes.iter().map(row));
        let table = terminal::table(iter::once(HEADINGS.map(String::from)).chain(rows));
        let line = |name: &str, note: &str| terminal::plain(&format!("{name}: {note}")) + "\n";
        let reports = absent.iter().map(|node| line(&node.name, &node.note()));
        let notes = nodes.iter().flat_map(|node| node.notes.iter().map(|it| line(&node.name, it)));
        let notes = String::from_iter(reports.chain(notes));
        Ok(if notes.is_empty() { table } else { format!("{table}\n{notes}") })
    }
}

fn absent_row(node: &AbsentNode) -> [String; HEADINGS.len()] {
    let mut row = HEADINGS.map(|_| "-".to_owned());
    let [name, .., state] = &mut row;
    (*name, *state) = (node.name.clone(), node.status.clone());
    row
}

fn row(node: &NodeReport) -> [String; HEADINGS.len()] {
    let part = |part: Part| format!("{:.2} ({})", part.value, part.source);
    let throttled = node.hardware.as_ref().and_then(|it| it.throttled);
    [
        node.name.clone(),
        format!("{:.2}", node.index),
        format!("{} ({})", node.class, node.class_source),
        format!("{:.2} ({})", node.speed.one_task, node.cpu.source),
        part(node.cpu),
        part(node.memory),
        part(node.disk),
        part(node.network),
        node.tasks.to_string(),
        format!("{}/{}", node.used_memory_mb, node.memory_mb),
        match (throttled, node.hardware.as_ref().and_then(|it| it.celsius)) {
            (Some(true), Some(celsius)) => format!("{}, throttled at {celsius:.0} °C", node.status),
            (Some(true), None) => format!("{}, throttled", node.status),
            _ => node.status.clone(),
        },
    ]
}
