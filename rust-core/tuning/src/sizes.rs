//! Containers that fit the nodes, and heaps that fit the containers.
//!
//! A task's heap shrinks only if the task could not have run at all. No container grows, since its
//! queue's own maximum allocation may refuse a larger one.

use crate::container::Container;
use crate::draft::Draft;
use crate::{Cluster, Tuning, safety};

const HEAP_SHARE: f64 = 0.8;
/// Enough for the master of a job with up to so many tasks, and a standard committer.
const SMALL_MASTER_MB: u64 = 512;
const SMALL_MASTER_HEAP_MB: u64 = 400;
const SMALL_JOB_TASKS: u32 = 1000;
/// No JVM runs a task in less.
const LEAST_MB: u64 = 192;
/// Rounding is worth a note when it adds this part to a request.
const WASTEFUL: f64 = 0.25;

/// The address space that a JVM takes besides its heap, with one malloc arena for each thread.
const MAPPED_MB: f64 = 2500.0;
/// These reserve less of it, and still hold over 100,000 classes.
const LEAN_FLAGS: &str = "-XX:CompressedClassSpaceSize=128m -XX:ReservedCodeCacheSize=96m";
const LEAN_MAPPED_MB: f64 = MAPPED_MB - (1024.0 - 128.0) - (240.0 - 96.0);
/// The same with the four arenas that Hadoop's scripts allow.
const LEAST_MAPPED_MB: f64 = 700.0;

pub(crate) fn choose(draft: &mut Draft, cluster: &Cluster) {
    if !draft.uses(Tuning::Sizes) {
        return;
    }
    let mut sizes: Vec<u64> = cluster.nodes.iter().map(|node| node.memory_mb).collect();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    if let Some(&largest) = sizes.first() {
        let second = sizes.get(1).copied().unwrap_or(0);
        shrink_small_master(draft, cluster);
        let beside_a_task = second.max(largest.saturating_sub(cluster.round(LEAST_MB)));
        fit(draft, cluster, Container::Master, beside_a_task, second.max(largest / 2));

        let master = cluster.round(Container::Master.memory_mb(draft).unwrap_or(0));
        let room =
            if master <= second { largest } else { second.max(largest.saturating_sub(master)) };
        for &task in Container::tasks(draft) {
            fit(draft, cluster, task, room, room);
            note_large_heap(draft, cluster, task);
            note_rounding(draft, cluster, task);
        }
    }
    for &container in [Container::Master].iter().chain(Container::tasks(draft)) {
        pass_virtual_check(draft, cluster, container);
    }
}

/// Whether the master runs nothing but Hadoop's own code, for few tasks.
pub(crate) fn has_small_master(draft: &Draft) -> bool {
    let job = draft.job;
    safety::has_plain_committer(draft) && job.maps.saturating_add(job.reducers) <= SMALL_JOB_TASKS
}

fn shrink_small_master(draft: &mut Draft, cluster: &Cluster) {
    let master = Container::Master;
    let (Some(old_mb), Some(old_heap_mb)) = (master.memory_mb(draft), master.heap_mb(draft)) else {
        return;
    };
    let heap_mb = old_heap_mb.min(SMALL_MASTER_HEAP_MB);
    let mapped_mb = heap_mb as f64 + LEAN_MAPPED_MB;
    let to_pass = virtual_ratio(draft).map_or(0, |ratio| (mapped_mb / ratio).ceil() as u64);
    let mb = cluster.round(SMALL_MASTER_MB.max(to_pass));
    if has_small_master(draft) && master.is_resizable(draft) && mb < cluster.round(old_mb) {
        let reason = "the master of a small job needs no more, and tasks get the room";
        resize(draft, master, mb, heap_mb, reason);
    }
}

/// Shrinks a container that is larger than `room_mb` to `target_mb`.
fn fit(draft: &mut Draft, cluster: &Cluster, container: Container, room_mb: u64, target_mb: u64) {
    let Some(asked_mb) = container.memory_mb(draft) else {
        return;
    };
    let most_mb = cluster.within(room_mb);
    if cluster.round(asked_mb) <= most_mb {
        return;
    }
    let (noun, mb) = (container.noun(), cluster.within(target_mb));
    let reason = format!("a {noun} of {asked_mb} MB could never run: the most is {most_mb} MB");
    if container.is_resizable(draft) && mb >= LEAST_MB {
        let heap_mb = (mb as f64 * HEAP_SHARE) as u64;
        let heap_mb = container.heap_mb(draft).map_or(heap_mb, |old| old.min(heap_mb));
        resize(draft, container, mb, heap_mb, &reason);
    } else {
        draft.note(format!("{} stays, but {reason}.", container.memory_key()));
    }
}

fn note_large_heap(draft: &mut Draft, cluster: &Cluster, task: Container) {
    if let (Some(mb), Some(heap_mb)) = (task.memory_mb(draft), task.heap_mb(draft))
        && heap_mb >= cluster.round(mb)
    {
        let (key, noun) = (task.memory_key(), task.noun());
        draft.note(format!(
            "{key} stays, but a {noun} that fills its heap of {heap_mb} MB is over its size."
        ));
    }
}

fn resize(draft: &mut Draft, container: Container, mb: u64, heap_mb: u64, reason: &str) {
    draft.set(&container.memory_key(), mb, reason);
    if container.heap_mb(draft) != Some(heap_mb) {
        container.set_heap(draft, heap_mb, "the heap follows its container");
    }
}

fn note_rounding(draft: &mut Draft, cluster: &Cluster, task: Container) {
    let mb = task.memory_mb(draft).unwrap_or(0);
    let given = cluster.round(mb);
    if mb > 0 && given as f64 >= (1.0 + WASTEFUL) * mb as f64 {
        let also = match cluster.increment_mb {
            Some(_) => ", and as small a yarn.resource-types.memory-mb.increment-allocation,",
            None => "",
        };
        draft.note(format!(
            "Each {} asks for {mb} MB and takes {given}. A yarn.scheduler.minimum-allocation-mb of \
             128{also} would end that waste.",
            task.noun()
        ));
    }
}

/// How many times its size a container may map, if NodeManagers kill it for more. They leave both
/// memory checks to cgroups under `memory.enforced`, even where there are none.
fn virtual_ratio(draft: &Draft) -> Option<f64> {
    let flag = |key, default| draft.flag(&format!("yarn.nodemanager.{key}"), default);
    let polls =
        !flag("resource.memory.enforced", true) || flag("elastic-memory-control.enabled", false);
    let ratio = draft.number("yarn.nodemanager.vmem-pmem-ratio").filter(|&ratio| ratio >= 1.0);
    (polls && flag("vmem-check-enabled", true)).then_some(ratio.unwrap_or(2.1))
}

fn pass_virtual_check(draft: &mut Draft, cluster: &Cluster, container: Container) {
    let known = (virtual_ratio(draft), container.memory_mb(draft), container.heap_mb(draft));
    let (Some(ratio), Some(mb), Some(heap_mb)) = known else {
        return;
    };
    let spare_mb = ratio * cluster.round(mb) as f64 - heap_mb as f64;
    let reserves = |word: &str| word.contains("ClassSpace") || word.contains("CodeCache");
    let is_open = container.takes_flags(draft) && !container.options(draft).any(reserves);
    if spare_mb < MAPPED_MB && is_open {
        let reason = "the JVM would map more than the virtual-memory check allows";
        draft.append(container.admin_options_key(), LEAN_FLAGS, reason);
    }
    if spare_mb < LEAST_MAPPED_MB {
        draft.note(format!(
            "A {} of {mb} MB will be killed for its virtual memory, with exit code -103. Set \
             yarn.nodemanager.vmem-check-enabled to false on the nodes.",
            container.noun()
        ));
    }
}
