//! The containers of a MapReduce job that sets no size of its own, against heaps, limits and nodes.

use frugal_scheduler::Resources;
use frugal_scheduler::config::Format;
use frugal_tuning::{Advice, Request, requests};

use super::{Cluster, queues};
use crate::finding::{Finding, Level, Outcome, Place};
use crate::site::Site;

const SORT_KEY: &str = "mapreduce.task.io.sort.mb";
const MINIMUM_KEY: &str = "yarn.scheduler.minimum-allocation-mb";
const INCREMENT_KEY: &str = "yarn.resource-types.memory-mb.increment-allocation";
const MAXIMUM_KEY: &str = "yarn.scheduler.maximum-allocation-mb";
const VIRTUAL_KEY: &str = "yarn.nodemanager.vmem-check-enabled";
const ENFORCED_KEY: &str = "yarn.nodemanager.resource.memory.enforced";
const RATIO_KEY: &str = "yarn.nodemanager.vmem-pmem-ratio";

const SHIPPED_HEAP_SHARE: f64 = 0.8;
/// A heap over this share of its container leaves too little for the rest of the JVM.
const TIGHT_HEAP_SHARE: f64 = 0.9;
const LARGEST_SORT_MB: i64 = 2047;
/// What a 64-bit JVM 17 maps besides its heap, before it has run anything: the least that a check
/// must allow. The tuner plans for a busy one.
const JVM_MAPS_MB: i64 = 1750;
/// Rounding is waste when it takes this share of a container.
const WASTED_SHARE: f64 = 0.2;
const SMALLEST_STEP_MB: i64 = 64;

/// One of a job's three kinds of container.
pub(super) struct Container {
    pub name: &'static str,
    size_key: String,
    pub asked_mb: i64,
    /// After the scheduler has rounded it up.
    pub granted_mb: i64,
    /// Nothing where Hadoop derives the heap from the size.
    heap_key: Option<String>,
    heap_mb: i64,
    vcores_key: String,
}

pub fn check(cluster: &Cluster, advice: &Advice, found: &mut Vec<Finding>) {
    let containers = containers(cluster);
    // What the hooks resize is a fault only for the jobs that do without them.
    let unless_resized = |container: &Container, finding: Finding| match cluster.has_hooks()
        && advice.value(&container.size_key).is_some()
    {
        true => Finding {
            level: Level::Note,
            problem: finding.problem + ". The hooks correct that for the jobs that they tune",
            ..finding
        },
        false => finding,
    };
    for container in &containers {
        let faults = heap(cluster, container).into_iter().chain(limits(cluster, container));
        found.extend(faults.map(|it| unless_resized(container, it)));
        found.extend(vcores(cluster, container));
    }
    let [master, map, reducer] = &containers;
    found.extend(sort_buffer(cluster, map));
    found.extend(single_node(cluster, master, [map, reducer]).map(|it| unless_resized(master, it)));
    found.extend(
        queues::too_small(cluster, master, [map, reducer]).map(|it| unless_resized(master, it)),
    );
    found.extend(rounding(cluster, &containers));
    found.extend(virtual_memory(cluster, &containers));
}

fn containers(cluster: &Cluster) -> [Container; 3] {
    let describe = |name, request: Request| {
        let signed = |mb: u64| mb.min(i32::MAX as u64).cast_signed();
        let asked_mb = signed(request.memory_mb);
        Container {
            name,
            size_key: request.memory_key,
            asked_mb,
            granted_mb: cluster.config.rounded(Resources::new(asked_mb, 0)).memory_mb(),
            heap_key: request.heap_key,
            heap_mb: signed(request.heap_mb),
            vcores_key: request.vcores_key,
        }
    };
    let [master, map, reducer] = requests(&Vec::from_iter(cluster.job.settings()));
    [describe("application master", master), describe("map", map), describe("reducer", reducer)]
}

impl Cluster {
    fn step_mb(&self) -> i64 {
        self.config.increment.memory_mb().max(1)
    }

    fn largest_node_mb(&self) -> Option<i64> {
        self.node_sizes_mb().into_iter().max()
    }
}

impl Container {
    /// Where its size comes from.
    fn place(&self, job: &Site) -> Place {
        let is_derived = !job.is_set(&self.size_key) && self.name != "application master";
        job.place(self.heap_key.as_ref().filter(|_| is_derived).unwrap_or(&self.size_key))
    }

    pub fn size(&self) -> String {
        match self.granted_mb == self.asked_mb {
            true => format!("{} MB", self.asked_mb),
            false => format!("{} MB ({} MB, rounded up)", self.granted_mb, self.asked_mb),
        }
    }
}

fn heap(Cluster { job, .. }: &Cluster, container: &Container) -> Option<Finding> {
    let Container { name, granted_mb, asked_mb, heap_mb, .. } = *container;
    let is_tight = heap_mb as f64 > TIGHT_HEAP_SHARE * granted_mb as f64;
    let heap_key = container.heap_key.as_ref().filter(|_| is_tight)?;
    let whose = if job.is_set(heap_key) { "a" } else { "Hadoop's default" };
    let (level, what) = match heap_mb >= granted_mb {
        true => (Level::Error, "so it outgrows the container as the heap fills, and can be killed"),
        false => (Level::Warning, "which leaves too little for the rest of the JVM"),
    };
    let size = container.size();
    let problem =
        format!("Each {name} has {whose} heap of {heap_mb} MB in a container of {size}, {what}");
    let fix = format!("Set -Xmx{}m here", (asked_mb as f64 * SHIPPED_HEAP_SHARE) as i64);
    Some(job.place(heap_key).finding(level, Outcome::Killed, problem).fix(fix))
}

fn limits(cluster: &Cluster, container: &Container) -> Option<Finding> {
    let (name, size, place) = (container.name, container.size(), container.place(&cluster.job));
    let maximum_mb = cluster.config.maximum_allocation.memory_mb();
    let lower = |mb| format!("Set {} to at most {mb}, with a heap to match", container.size_key);
    if container.asked_mb > maximum_mb {
        let problem = format!(
            "Each {name} asks for {} MB, and the largest container is {maximum_mb} MB, so the job fails",
            container.asked_mb
        );
        let fix = format!("{}; or raise {MAXIMUM_KEY}", lower(maximum_mb));
        return Some(place.error(Outcome::Fails, problem).fix(fix));
    }
    let whole_mb = cluster.whole_mb().filter(|_| cluster.nodes.is_none());
    if whole_mb.is_some_and(|mb| container.asked_mb <= mb) {
        return None;
    }
    let node_mb = whole_mb.or(cluster.largest_node_mb())?;
    let fits_mb = node_mb / cluster.step_mb() * cluster.step_mb();
    (container.granted_mb.min(maximum_mb) > node_mb && fits_mb > 0).then(|| {
        let problem = format!(
            "Each {name} takes {size}, and no node offers over {node_mb} MB, so none starts"
        );
        // A larger limit of the operator's own suggests larger nodes elsewhere.
        let is_sure = cluster.nodes.is_some() || !cluster.manager.is_set(MAXIMUM_KEY);
        let level = if is_sure { Level::Error } else { Level::Warning };
        let or = if cluster.nodes.is_some() {
            ""
        } else {
            "; or, if other nodes are larger, give --cluster"
        };
        place.finding(level, Outcome::Hangs, problem).fix(lower(fits_mb) + or)
    })
}

fn vcores(cluster: &Cluster, container: &Container) -> Option<Finding> {
    let (asked, most) =
        (cluster.job.integer(&container.vcores_key)?, cluster.config.maximum_allocation.0[1]);
    (asked > most).then(|| {
        let problem =
            format!("A container may have {most} vcores and not {asked}, so the job fails");
        let finding = cluster.job.place(&container.vcores_key).error(Outcome::Fails, problem);
        finding.fix("Lower it, or raise yarn.scheduler.maximum-allocation-vcores")
    })
}

fn sort_buffer(Cluster { job, .. }: &Cluster, map: &Container) -> Option<Finding> {
    let (sort_mb, heap_mb) = (job.integer(SORT_KEY)?, Some(map.heap_mb).filter(|&mb| mb > 0)?);
    let (level, problem) = if !(1..=LARGEST_SORT_MB).contains(&sort_mb) {
        (Level::Error, format!("A map fails unless it is from 1 to {LARGEST_SORT_MB}"))
    } else {
        // The buffer is one array, and must fit the old generation: two thirds of the heap.
        let level = if sort_mb >= heap_mb { Level::Error } else { Level::Warning };
        let problem = format!(
            "A sort buffer of {sort_mb} MB runs a map's heap of {heap_mb} MB out of memory"
        );
        (3 * sort_mb > 2 * heap_mb).then_some((level, problem))?
    };
    let fix = format!("Set it to {}", (heap_mb * 2 / 5).clamp(1, LARGEST_SORT_MB));
    Some(job.place(SORT_KEY).finding(level, Outcome::Fails, problem).fix(fix))
}

fn single_node(cluster: &Cluster, master: &Container, tasks: [&Container; 2]) -> Option<Finding> {
    let [node_mb] = cluster.node_sizes_mb()[..] else {
        return None;
    };
    let task = tasks.into_iter().rev().max_by_key(|it| it.granted_mb)?;
    let larger_mb = master.granted_mb.max(task.granted_mb);
    let whole_mb = cluster.whole_mb().filter(|_| cluster.nodes.is_none() && larger_mb > node_mb);
    let node_mb = whole_mb.unwrap_or(node_mb);
    let fit_alone = whole_mb.map_or(larger_mb, |_| master.asked_mb.max(task.asked_mb)) <= node_mb;
    (fit_alone && master.granted_mb + task.granted_mb > node_mb).then(|| {
        let problem = format!(
            "The only node offers {node_mb} MB. Beside an application master of {}, no {} of {} can start",
            master.size(),
            task.name,
            task.size()
        );
        let fix = format!("Lower both, and {MINIMUM_KEY} if need be, until they fit together");
        master.place(&cluster.job).error(Outcome::Hangs, problem).fix(fix)
    })
}

fn rounding(cluster: &Cluster, containers: &[Container; 3]) -> Option<Finding> {
    let node_mb = cluster.largest_node_mb()?;
    let chosen = containers.iter().rev().filter(|it| {
        cluster.job.is_set(&it.size_key)
            && it.asked_mb > 0
            && it.asked_mb as f64 <= (1.0 - WASTED_SHARE) * it.granted_mb as f64
            && node_mb / it.granted_mb < node_mb / it.asked_mb
    });
    let Container { name, asked_mb, granted_mb, .. } =
        chosen.max_by_key(|it| node_mb / it.asked_mb - node_mb / it.granted_mb)?;
    let problem = format!(
        "Each {name} of {asked_mb} MB is rounded up to {granted_mb} MB, so a node of {node_mb} MB holds {} and not {}",
        node_mb / granted_mb,
        node_mb / asked_mb
    );
    let divisor = containers.iter().fold(0, |it, container| common_divisor(it, container.asked_mb));
    let fix =
        format!("Set it to {}", divisor.max(SMALLEST_STEP_MB).min(cluster.step_mb() / 2).max(1));
    let (key, also) = match cluster.config.format {
        Format::Fair if *asked_mb >= cluster.config.minimum_allocation.memory_mb() => {
            (INCREMENT_KEY, String::new())
        }
        Format::Fair => (MINIMUM_KEY, format!(", and so too {INCREMENT_KEY}")),
        Format::Capacity => (MINIMUM_KEY, String::new()),
    };
    Some(cluster.manager.place(key).warning(Outcome::Waste, problem).fix(fix + &also))
}

fn common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

fn virtual_memory(Cluster { node, .. }: &Cluster, containers: &[Container; 3]) -> Option<Finding> {
    let ratio = node.number(RATIO_KEY)?;
    if ratio < 1.0 {
        let finding =
            node.place(RATIO_KEY).error(Outcome::Fails, "Below 1, a NodeManager will not start");
        return Some(finding.fix("Set it to 1 or more"));
    }
    let limit_mb = |it: &Container| (ratio * it.granted_mb as f64) as i64;
    let maps_mb = |it: &Container| it.heap_mb + JVM_MAPS_MB;
    let worst = containers.iter().rev().max_by_key(|it| maps_mb(it) - limit_mb(it))?;
    // While memory is left to cgroups, even if none is in use, a NodeManager skips both its checks.
    let is_skipped =
        node.is_on(ENFORCED_KEY) && !node.is_on("yarn.nodemanager.elastic-memory-control.enabled");
    let is_hopeless = limit_mb(worst) < JVM_MAPS_MB;
    (node.is_on(VIRTUAL_KEY) && limit_mb(worst) < maps_mb(worst) && (is_hopeless || !is_skipped)).then(|| {
        let mut problem = format!(
            "A {} MB {} may map {} MB, and its 64-bit JVM maps about {} MB, so the check kills it with exit -103",
            worst.granted_mb,
            worst.name,
            limit_mb(worst),
            maps_mb(worst)
        );
        if is_skipped {
            problem += &format!(". Hadoop 3.3.6 to 3.5.0 skip the check only as long as {ENFORCED_KEY} is true");
        }
        let level = if is_skipped { Level::Warning } else { Level::Error };
        node.place(VIRTUAL_KEY).finding(level, Outcome::Killed, problem).fix("Set it to false")
    })
}
