//! Few splits, since each costs a JVM.
//!
//! A job that can run in one wave on idle, rated nodes is cut for those nodes (`plan`). Any other
//! has neighbouring splits joined (`join`). No split ever spans two files, so each map still gets
//! the `FileSplit` that its code may expect.

mod join;
mod plan;

use frugal_scheduler::Millis;

use crate::container::Container;
use crate::cost::Cost;
use crate::draft::Draft;
use crate::{Cluster, MB, Split, State, Tuning};

/// A job that sets one of these has chosen its splits.
const CHOICES: [&str; 4] = [
    "mapreduce.input.fileinputformat.split.minsize",
    "mapreduce.input.fileinputformat.split.maxsize",
    "mapreduce.job.maps",
    "mapreduce.job.running.map.limit",
];

/// Neighbouring splits of one file, in order, or one split that must stay as it is.
#[derive(Clone, Copy)]
struct Run<'a> {
    splits: &'a [Split],
    is_cuttable: bool,
}

/// Returns how long the maps should take, if they were cut for their nodes.
pub(crate) fn choose(draft: &mut Draft, cluster: &Cluster, cost: &Cost) -> Option<Millis> {
    let job = draft.job;
    // A delimiter that overlaps itself is found in other places from other starts.
    let is_safe = job.has_plain_input()
        && job.reducers > 0
        && job.mapper.state < State::Gathers
        && draft.setting("textinputformat.record.delimiter").is_none()
        && draft.number("mapreduce.job.max.map").is_none_or(|most| most < 0.0);
    if !(draft.uses(Tuning::Splits) && is_safe && draft.is_free(&CHOICES)) {
        return None;
    }
    let map_mb = cluster.round(Container::Map.memory_mb(draft)?);
    let master_mb = cluster.round(Container::Master.memory_mb(draft)?);

    let mut splits = job.splits.clone();
    splits.sort_by_key(|split| (split.file, split.start));
    let adjoin = |a: &Split, b: &Split| a.file == b.file && a.end() == b.start && !a.compressed;
    // A mapper with fields may count on seeing a small file from its first line to its last.
    let runs: Vec<Run> = Vec::from_iter(splits.chunk_by(adjoin).map(|splits| Run {
        splits,
        is_cuttable: !splits[0].compressed && (splits.len() > 1 || job.mapper.state == State::None),
    }));

    let may_plan = draft.uses(Tuning::Unequal) && job.tags < cluster.most_tags;
    let planned = may_plan.then(|| plan::cut(&runs, cluster, cost, master_mb, map_mb)).flatten();
    if let Some((splits, time)) = planned {
        draft.replace_splits(splits.clone(), &describe(&splits));
        return Some(time);
    }
    let joined = join::neighbours(&runs, cluster, cost, map_mb);
    if joined.len() < splits.len() {
        draft.replace_splits(joined, "each costs the start of a JVM");
    }
    None
}

fn describe(splits: &[Split]) -> String {
    let shares = splits.chunk_by(|a, b| a.hosts == b.hosts).map(|own| {
        let bytes: u64 = own.iter().map(|split| split.length).sum();
        format!("{:.0} MB on {}", bytes as f64 / MB, own[0].hosts.join(" "))
    });
    format!("the nodes should finish together with {}", Vec::from_iter(shares).join(", "))
}

impl Run<'_> {
    /// How much of the stretch from `start` to `end` is on a host's own disk.
    fn bytes_on(self, host: &str, start: u64, end: u64) -> u64 {
        let local = self.splits.iter().filter(|split| split.hosts.iter().any(|it| it == host));
        local.map(|split| split.end().min(end).saturating_sub(split.start.max(start))).sum()
    }
}
