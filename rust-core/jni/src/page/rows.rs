//! The cells of one queue, job or node.

use frugal_scheduler::{AbsentNode, Cores, EndedJob, JobStatus, NodeReport, QueueStatus};
use maud::{Markup, html};

use super::time;

pub const OF_QUEUES: [&str; 6] = ["Queue", "Jobs", "Memory in use", "Lent", "Guarantee", "Ceiling"];
pub const OF_JOBS: [&str; 7] = ["Job", "Name", "User", "Queue", "Has", "Wants", "Waits"];
pub const OF_ENDED_JOBS: [&str; 5] = ["Job", "Name", "User", "Queue", "What happened"];
pub const OF_NODES: [&str; 8] =
    ["Node", "Index", "Class", "Tasks", "Memory in use", "Cores", "Power", "State"];

pub fn queue(queue: &QueueStatus) -> Markup {
    html! {
        td { (queue.path) @if queue.stopped { " (stopped)" } }
        td { (queue.jobs) }
        td { (bar(queue.used_mb, queue.ceiling_mb)) }
        @for mb in [queue.lent_mb, queue.guarantee_mb, queue.ceiling_mb] { td { (size(mb)) } }
    }
}

pub fn job(job: &JobStatus, job_pages: &str) -> Markup {
    html! {
        td { a href={ (job_pages) "/" (job.id) } { (job.id) } }
        td { (job.name) }
        td { (job.user) }
        td { (job.queue) }
        td { (job.containers) }
        td { (job.wanted) }
        td { @if let Some(reason) = &job.reason { b { (time(reason.for_ms)) } " " (reason.text) } }
    }
}

pub fn ended_job(job: &EndedJob, job_pages: &str) -> Markup {
    html! {
        td { a href={ (job_pages) "/" (job.id) } { (job.id) } }
        td { (job.name) }
        td { (job.user) }
        td { (job.queue) }
        td { (job.sentences().join(" ")) }
    }
}

pub fn absent_node(node: &AbsentNode) -> Markup {
    html! {
        td { (node.name) }
        td colspan=(OF_NODES.len() - 2) {}
        td { span.fault { (node.status) } ". " (node.note()) }
    }
}

pub fn node(node: &NodeReport) -> Markup {
    let hardware = node.hardware.as_ref();
    html! {
        td { (node.name) }
        td { (format!("{:.2}", node.index)) }
        td { (node.class) }
        td { (node.tasks) }
        td { (bar(node.used_memory_mb, node.memory_mb)) }
        td.cores { (hardware.map_or("no agent".into(), |it| cores(&it.cores))) }
        td {
            @if let Some(draw) = node.draw {
                (format!("{:.1} W ", draw.watts))
                @if draw.is_measured { "measured" } @else { "modelled" }
                @if let Some(mhz) = draw.cap_mhz { ", held to " (mhz) " MHz" }
            }
        }
        td {
            span.fault[node.status != "open"] { (node.status) }
            @if let Some(celsius) = hardware.and_then(|it| it.celsius) {
                (format!(", {celsius:.0} °C"))
            }
            @if !node.notes.is_empty() { ". " (node.notes.join(" ")) }
        }
    }
}

fn cores(kinds: &[Cores]) -> String {
    let kinds = kinds.iter().map(|Cores { count, max_mhz, .. }| match max_mhz {
        Some(mhz) => format!("{count} at {mhz} MHz"),
        None => count.to_string(),
    });
    Vec::from_iter(kinds).join(", ")
}

fn bar(used_mb: i64, of_mb: i64) -> Markup {
    html! { meter value=(used_mb) max=(of_mb) {} " " (size(used_mb)) }
}

fn size(mb: i64) -> String {
    format!("{:.1} GB", mb as f64 / 1024.0)
}
