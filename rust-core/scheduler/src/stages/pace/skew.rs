//! Which nodes of a Spark job are early, by what its plugin reports of the stages.

use frugal_config::Method;

use crate::energy::{Job, RunningTask, Stage};
use crate::ledger::{Node, host_of};
use crate::view::View;

/// An older report may be of tasks that have ended.
const FRESH_HEARTBEATS: u64 = 3;

/// How many times as long the job's tasks on this node could take without holding it up. A stage
/// is given time for its place in the graph only if the job `has_leeway`, since that is a guess.
pub(super) fn lead(view: View, job: &Job, node: &Node, has_leeway: bool) -> f64 {
    let stages = &job.stages;
    // A waiting task could use the first core that frees.
    let is_last_wave = stages.iter().all(|it| it.running.is_empty() || it.waiting == 0);
    if view.has_been(FRESH_HEARTBEATS, job.stages_at) || !is_last_wave {
        return 1.0;
    }
    let weighs = has_leeway && view.config.uses(Method::Dag);
    let weights = weights(stages);
    let running = || stages.iter().zip(&weights).filter(|(it, _)| !it.running.is_empty());
    let heaviest = running().map(|(_, &weight)| weight).max().unwrap_or(0);
    let leads = running().flat_map(|(stage, &weight)| {
        let in_graph = if weighs { f64::from(1 + heaviest - weight) } else { 1.0 };
        let here = stage.running.iter().filter(|task| runs_on(task, node));
        here.map(move |task| in_graph * lead_in_stage(view, stage, task, node))
    });
    leads.reduce(f64::min).unwrap_or(1.0)
}

fn runs_on(task: &RunningTask, node: &Node) -> bool {
    host_of(&node.name).eq_ignore_ascii_case(&task.host)
}

/// For each stage, the longest chain of stages that must follow it. Spark numbers a stage after its
/// parents, and the report is in that order.
fn weights(stages: &[Stage]) -> Vec<u32> {
    let mut weights = vec![0; stages.len()];
    for (at, stage) in stages.iter().enumerate().rev() {
        for parent in &stage.parents {
            if let Ok(found) = stages[..at].binary_search_by_key(parent, |it| it.id) {
                weights[found] = weights[found].max(weights[at] + 1);
            }
        }
    }
    weights
}

/// Times are taken to be in proportion to input. The rate need not be known: it is no more than
/// what would have ended the largest task by now, and that bound gives the least lead.
fn lead_in_stage(view: View, stage: &Stage, task: &RunningTask, node: &Node) -> f64 {
    let largest = stage.running.iter().max_by_key(|it| it.bytes).unwrap_or(task);
    let Some(bytes) =
        task.bytes.zip(largest.bytes).map(|(own, most)| most as f64 / own.max(1) as f64)
    else {
        return 1.0;
    };
    let started = (task.age_ms.as_f64() / largest.age_ms.as_f64().max(1.0)).min(1.0);
    let fastest = view.cluster().open(node.partition).next().unwrap_or(node);
    let speeds = (node.rating.cpu.one_task / fastest.rating.cpu.one_task).min(1.0);
    (bytes * started * speeds).max(1.0)
}
