//! Buffers that spare the disk. They are on the heap, so they grow only in tasks that are known to
//! need little else. Their sizes decide how often a combiner runs, and the order of a key's values.

use crate::container::Container;
use crate::cost::{self, Cost};
use crate::draft::Draft;
use crate::{Tuning, safety};

pub(crate) const SORT_MB: &str = "mapreduce.task.io.sort.mb";
const SPILL_AT: &str = "mapreduce.map.sort.spill.percent";
const COLLECTOR: &str = "mapreduce.job.map.output.collector.class";
const KEPT_BY_REDUCER: &str = "mapreduce.reduce.input.buffer.percent";
pub(crate) const SHIPPED_SORT_MB: f64 = 100.0;
const LEAST_SORT_MB: f64 = 16.0;
const MOST_SORT_MB: f64 = 2047.0;
/// The part of a heap that a buffer is given,
const OF_HEAP: f64 = 0.5;
/// and the part above which it does not fit in a generational collector's old space.
const TOO_MUCH: f64 = 0.65;
/// A larger buffer leaves at least this much heap.
const LEFT_MB: f64 = 192.0;
/// A combiner that leaves at most this part of the buffer makes further spills nearly free.
const LITTLE_LEFT: f64 = 0.02;
/// The input that then fills the buffer.
const BURST_MB: f64 = 16.0;

pub(crate) fn choose(draft: &mut Draft, cost: &Cost) {
    if !draft.uses(Tuning::Buffers) || draft.job.reducers == 0 {
        return;
    }
    let may_regroup = safety::regrouping_obstacle(draft).is_none();
    // Another collector may keep its buffer outside the heap.
    let is_on_heap = draft.text(COLLECTOR).is_none_or(|it| it.ends_with("MapTask$MapOutputBuffer"));
    if let Some(heap_mb) = Container::Map.heap_mb(draft).filter(|_| is_on_heap) {
        if may_regroup {
            size_sort_buffer(draft, cost, heap_mb as f64);
        }
        fit_sort_buffer(draft, heap_mb, may_regroup);
    }
    if may_regroup && !cost.had_failures {
        reducer_buffer(draft);
    }
}

fn size_sort_buffer(draft: &mut Draft, cost: &Cost, heap_mb: f64) {
    let old = draft.number(SORT_MB).unwrap_or(SHIPPED_SORT_MB);
    let spill_at = draft.number(SPILL_AT).filter(|&part| part > 0.0).unwrap_or(0.8);
    let output_mb = cost.buffer_per_mb.zip(cost::largest_split_mb(draft)).map(|(a, b)| a * b);
    let needed = output_mb.map(|mb| (mb / spill_at).ceil().clamp(LEAST_SORT_MB, MOST_SORT_MB));
    let allowed = (OF_HEAP * heap_mb).min(heap_mb - LEFT_MB).floor();
    let combines_well = |per_mb: &f64| {
        draft.job.combiner.is_some()
            && cost.shuffle_mb.is_some_and(|mb| mb <= LITTLE_LEFT * per_mb * cost.input_mb)
    };
    let for_a_burst = cost
        .buffer_per_mb
        .filter(combines_well)
        .map(|per_mb| (per_mb * BURST_MB).ceil().max(LEAST_SORT_MB))
        .filter(|&mb| mb < old.min(OF_HEAP * heap_mb) && needed.is_none_or(|all| mb < all));
    if let Some(mb) = for_a_burst {
        let reason = "the combiner leaves little, and shorter sorts keep the input flowing";
        return draft.set(SORT_MB, mb, reason);
    }
    let may_grow = draft.job.has_light_maps() && !cost.had_failures;
    match needed {
        Some(mb) if mb < OF_HEAP * old && mb <= OF_HEAP * heap_mb => {
            draft.set(SORT_MB, mb, "that holds a map's output, and is quicker to clear");
        }
        Some(mb) if mb > old && mb <= allowed && may_grow => {
            draft.set(SORT_MB, mb, "a map's output then goes to disk once, with no merge");
        }
        _ => {}
    }
}

/// A job that could notice keeps a tight buffer, unless its maps could not have run as submitted.
fn fit_sort_buffer(draft: &mut Draft, heap_mb: u64, may_regroup: bool) {
    let has_shrunk = Container::Map.heap_mb(&Draft::unchecked(draft.job)) > Some(heap_mb);
    let most = if may_regroup || has_shrunk { TOO_MUCH } else { 1.0 };
    let (old, heap_mb) = (draft.number(SORT_MB).unwrap_or(SHIPPED_SORT_MB), heap_mb as f64);
    if old >= most * heap_mb {
        let reason = format!("{old} MB would not fit in a heap of {heap_mb}");
        draft.set(SORT_MB, (OF_HEAP * heap_mb).floor().max(1.0), reason);
    }
}

fn reducer_buffer(draft: &mut Draft) {
    let heap_mb = Container::Reducer.heap_mb(draft).unwrap_or(0) as f64;
    let keeps_less = draft.number(KEPT_BY_REDUCER).unwrap_or(0.0) < OF_HEAP;
    if draft.job.has_light_reducers() && keeps_less && (1.0 - OF_HEAP) * heap_mb >= LEFT_MB {
        draft.set(
            KEPT_BY_REDUCER,
            OF_HEAP,
            "the reducer needs no heap, so its input skips the disk",
        );
    }
}
