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
use crate::{Cluster, MB, Split, Tuning, safety};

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
}

/// Returns how long the maps should take, if they were cut for their nodes.
pub(crate) fn choose(draft: &mut Draft, cluster: &Cluster, cost: &Cost) -> Option<Millis> {
    let job = draft.job;
    // A delimiter that overlaps itself is found in other places from other starts.
    let can_change = job.has_plain_input()
        && job.reducers > 0
        && draft.setting("textinputformat.record.delimiter").is_none();
    if !(draft.uses(Tuning::Splits) && can_change && draft.is_free(&CHOICES)) {
        return None;
    }
    let map_mb = cluster.round(Container::Map.memory_mb(draft)?);
    let master_mb = cluster.round(Container::Master.memory_mb(draft)?);

    let mut splits = job.splits.clone();
    splits.sort_by_key(|split| (split.file, split.start));
    let adjoin = |a: &Split, b: &Split| a.file == b.file && a.end() == b.start && !a.compressed;
    let runs = Vec::from_iter(splits.chunk_by(adjoin).map(|splits| Run { splits }));

    let may_plan = draft.uses(Tuning::Unequal) && cluster.spare_tags(job) > 0;
    let planned = may_plan.then(|| plan::cut(&runs, cluster, cost, master_mb, map_mb)).flatten();
    let (better, time) = match planned {
        Some((splits, time)) => (splits, Some(time)),
        None => (join::neighbours(&runs, cluster, cost, map_mb), None),
    };
    if time.is_none() && better.len() == splits.len() {
        return None;
    }
    if let Some(obstacle) = safety::regrouping_obstacle(draft) {
        let (old, new) = (splits.len(), better.len());
        draft.note(format!("{old} splits stay and do not become {new}: {obstacle}."));
        return None;
    }
    let reason = time.map_or("each costs the start of a JVM".into(), |_| describe(&better));
    draft.replace_splits(better, &reason);
    time
}

fn describe(splits: &[Split]) -> String {
    let shares = splits.chunk_by(|a, b| a.hosts == b.hosts).map(|own| {
        let bytes: u64 = own.iter().map(|split| split.length).sum();
        format!("{:.0} MB on {}", bytes as f64 / MB, own[0].hosts.join(" "))
    });
    format!("the nodes should finish together with {}", Vec::from_iter(shares).join(", "))
}

impl Run<'_> {
    fn is_cuttable(self) -> bool {
        !self.splits[0].compressed
    }

    /// How much of the stretch from `start` to `end` is on a host's own disk.
    fn bytes_on(self, host: &str, start: u64, end: u64) -> u64 {
        let local = self.splits.iter().filter(|split| split.hosts.iter().any(|it| it == host));
        local.map(|split| split.end().min(end).saturating_sub(split.start.max(start))).sum()
    }
}
