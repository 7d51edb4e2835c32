//! Queues in which a MapReduce job of the default sizes cannot finish, even on the empty cluster.

use frugal_scheduler::Resources;
use frugal_scheduler::config::{Bounds, Format, Queue};

use super::Cluster;
use super::sizes::Container;
use crate::finding::{Finding, Level, Outcome, Place};

/// What is too low, and the property of the queue that sets it.
struct Shortage {
    property: &'static str,
    outcome: Outcome,
    problem: String,
    fix: String,
}

pub(super) fn too_small(
    cluster: &Cluster,
    master: &Container,
    tasks: [&Container; 2],
) -> impl Iterator<Item = Finding> {
    let task = if tasks[1].granted_mb > tasks[0].granted_mb { tasks[1] } else { tasks[0] };
    let total_mb: i64 = cluster.node_sizes_mb().iter().sum();
    let is_counted = cluster.nodes.is_some() || !cluster.workers.is_empty();
    // Where the whole cluster is too small, no queue is to blame.
    let is_judged = is_counted && total_mb >= master.granted_mb + task.granted_mb;
    let bounds = cluster.config.bounds("", Resources::new(total_mb, 0));
    // A queue with no share of the unlabelled nodes is meant for others.
    let leaves = cluster.config.queues.iter().zip(bounds).filter(move |(queue, bounds)| {
        let is_open = queue.is_leaf && !queue.stopped && queue.default_label.is_none();
        is_judged && is_open && bounds.ceiling.memory_mb() > 0
    });
    leaves.filter_map(move |(queue, bounds)| {
        let Shortage { property, outcome, problem, mut fix } =
            shortage(cluster, queue, bounds, master, task)?;
        if cluster.nodes.is_none() {
            fix +=
                &format!("; or, if the nodes offer more than {total_mb} MB in all, give --cluster");
        }
        let is_usual = cluster.usual_queue.as_ref() == Some(&queue.path);
        let level = if is_usual || cluster.nodes.is_some() { Level::Error } else { Level::Warning };
        Some(place(cluster, queue, property).finding(level, outcome, problem).fix(fix))
    })
}

fn shortage(
    Cluster { config, .. }: &Cluster,
    queue: &Queue,
    bounds: Bounds,
    master: &Container,
    task: &Container,
) -> Option<Shortage> {
    let (path, step) = (&queue.path, config.minimum_allocation);
    let (largest_mb, ceiling_mb) =
        (queue.maximum_allocation.memory_mb(), bounds.ceiling.memory_mb());
    let larger = if task.asked_mb > master.asked_mb { task } else { master };
    let both_mb = master.granted_mb + task.granted_mb;
    let factor = queue.user_limit_factor.filter(|_| bounds.guarantee != Resources::ZERO);
    let user_mb =
        factor.map(|it| bounds.guarantee.max(step).scaled(it).rounded_up(step).memory_mb());
    let no_task = format!(
        "so a job gets its ApplicationMaster of {} and never a {}",
        master.size(),
        task.name
    );
    let (property, outcome, problem, fix) = if larger.asked_mb > largest_mb
        && larger.asked_mb <= config.maximum_allocation.memory_mb()
    {
        let problem = format!(
            "A container in {path} may have {largest_mb} MB, and each {} asks for {} MB, so the job fails",
            larger.name, larger.asked_mb
        );
        ("maximum-allocation-mb", Outcome::Fails, problem, format!("Allow {} MB", larger.asked_mb))
    } else if ceiling_mb < both_mb {
        let so = match ceiling_mb < master.granted_mb {
            true => format!("so no ApplicationMaster of {} starts", master.size()),
            false => no_task,
        };
        let problem = format!("Queue {path} may hold {ceiling_mb} MB, {so}");
        ("maximum-capacity", Outcome::Hangs, problem, format!("Raise its maximum to {both_mb} MB"))
    } else {
        // A user who is not yet over the limit may have one more container.
        let user_mb = user_mb.filter(|&mb| mb < master.granted_mb)?;
        let problem = format!("The user limit in {path} is {user_mb} MB, {no_task}");
        ("user-limit-factor", Outcome::Hangs, problem, "Raise it, or the queue's capacity".into())
    };
    Some(Shortage { property, outcome, problem, fix })
}

fn place(Cluster { config, manager, .. }: &Cluster, queue: &Queue, property: &str) -> Place {
    match config.format {
        Format::Capacity => {
            manager.place(&format!("yarn.scheduler.capacity.{}.{property}", queue.path))
        }
        Format::Fair => {
            let name = manager.get("yarn.scheduler.fair.allocation.file");
            let file = manager.folder.join(name.as_deref().unwrap_or("fair-scheduler.xml"));
            let tag = if property == "maximum-capacity" {
                "maxResources"
            } else {
                "maxContainerAllocation"
            };
            Place { file, line: None, key: Some(format!("<{tag}> of {}", queue.path)) }
        }
    }
}
