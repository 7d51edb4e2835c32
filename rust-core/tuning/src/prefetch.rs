//! Whether maps fetch other nodes' blocks while they compute, and how much they may hold.

use crate::container::Container;
use crate::draft::Draft;
use crate::{Cluster, Split, Tuning};

const BUDGET_MB: &str = "mapreduce.frugal.prefetch.mb";
/// A sequence file's reader then steps over bad bytes, in steps far smaller than a fetch.
const SKIPS_BAD_BYTES: &str = "io.skip.checksum.errors";
/// Hadoop adds this to the job's archives.
const FRAMEWORK: &str = "mapreduce.application.framework.path";
/// A socket's own buffers hold a shorter split.
const LEAST_SPLIT_BYTES: u64 = 4 << 20;
const MOST_MB: u64 = 64;
/// The budget is at most one part in so many of the heap.
const HEAP_PARTS: u64 = 8;

pub(crate) fn choose(draft: &mut Draft, cluster: &Cluster) {
    let job = draft.job;
    // The code goes with the job as an archive, which a job that has some might take for its own.
    let has_archives = job.archives > u32::from(draft.text(FRAMEWORK).is_some());
    // A map whose heap does not fit in its container is killed for using more of it.
    let map = Container::Map;
    let may_fill_heap = map.heap_mb(draft).zip(map.memory_mb(draft)).is_some_and(|(a, b)| a < b);
    let is_safe = job.has_plain_input()
        && job.reads_hdfs
        && !has_archives
        && may_fill_heap
        && !draft.flag(SKIPS_BAD_BYTES, false);
    let may_be_remote =
        |split: &Split| cluster.nodes.iter().any(|node| !split.hosts.contains(&node.host));
    let can_help = job.splits.iter().any(may_be_remote)
        && draft.splits().iter().any(|split| split.length >= LEAST_SPLIT_BYTES);
    if !(draft.uses(Tuning::Prefetch) && is_safe && can_help) {
        return;
    }
    if let Some(heap_mb) = map.heap_mb(draft)
        && draft.setting(BUDGET_MB).is_none()
    {
        let reason = "a map fetches that much from other nodes while it computes";
        draft.set(BUDGET_MB, (heap_mb / HEAP_PARTS).min(MOST_MB), reason);
    }
    match draft.text(BUDGET_MB).map(str::parse::<u16>) {
        Some(Ok(1..)) => draft.prefetch(),
        Some(Err(_)) => draft.note(format!(
            "{BUDGET_MB} is no whole number from 0 to 65535, so nothing is prefetched."
        )),
        _ => {}
    }
}
