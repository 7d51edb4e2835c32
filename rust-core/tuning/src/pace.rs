//! What makes a job wait: its slow start, its master's heartbeat and its links.

use crate::cost::Cost;
use crate::draft::Draft;
use crate::{Cluster, Tuning, safety};

const SLOW_START: &str = "mapreduce.job.reduce.slowstart.completedmaps";
const SHIPPED_SLOW_START: f64 = 0.05;

const HEARTBEAT: &str = "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms";
const QUICK_HEARTBEAT_MS: f64 = 250.0;
/// On more nodes than this, masters are many and the ResourceManager has better things to do.
const SMALL_CLUSTER_NODES: usize = 100;

const COMPRESS: &str = "mapreduce.map.output.compress";
const CODEC: &str = "mapreduce.map.output.compress.codec";
const SHIPPED_CODEC: &str = "org.apache.hadoop.io.compress.DefaultCodec";
const SNAPPY: &str = "org.apache.hadoop.io.compress.SnappyCodec";
/// The work of compressing a megabyte with Snappy and expanding it again.
const SNAPPY_MS_PER_MB: f64 = 20.0;
/// What compression is expected to leave, until a run has measured it.
const LIKELY_PACKS_TO: f64 = 0.5;
/// A shorter time on the links is not worth a change.
const NOTICEABLE_MS: f64 = 2000.0;

pub(crate) fn choose(draft: &mut Draft, cluster: &Cluster, cost: &Cost) {
    let has_reducers = draft.job.reducers > 0;
    let is_later = draft.number(SLOW_START).is_some_and(|share| share > SHIPPED_SLOW_START);
    if draft.uses(Tuning::SlowStart) && is_later && cluster.gates && has_reducers {
        let reason = "the scheduler starts each reducer when that is worth it";
        draft.set(SLOW_START, SHIPPED_SLOW_START, reason);
    }
    let is_slower = draft.number(HEARTBEAT).unwrap_or(1000.0) > QUICK_HEARTBEAT_MS;
    let is_small = (1..=SMALL_CLUSTER_NODES).contains(&cluster.nodes.len());
    if draft.uses(Tuning::Heartbeat) && is_slower && is_small {
        let reason = "on a small cluster the master can ask more often, and hears sooner";
        draft.set(HEARTBEAT, QUICK_HEARTBEAT_MS, reason);
    }
    // Spills are merged in the order of their lengths on disk, which decides the order of values.
    let may_regroup = safety::regrouping_obstacle(draft).is_none();
    if draft.uses(Tuning::Compression) && has_reducers && may_regroup {
        compress(draft, cluster, cost);
    }
}

/// Compresses where that saves the links twice the time that it costs the CPUs.
fn compress(draft: &mut Draft, cluster: &Cluster, cost: &Cost) {
    let links_mbit: Option<f64> = cluster.nodes.iter().map(|it| it.link_mbit.map(f64::from)).sum();
    let (Some(shuffle_mb), Some(links_mbit), 2..) =
        (cost.shuffle_mb, links_mbit, cluster.nodes.len())
    else {
        return;
    };
    let remote_mb = shuffle_mb * (1.0 - 1.0 / cluster.nodes.len() as f64);
    let links_ms = 8000.0 * remote_mb / links_mbit;
    let saved_ms = links_ms * (1.0 - cost.packs_to.unwrap_or(LIKELY_PACKS_TO));
    let spent_ms = SNAPPY_MS_PER_MB * shuffle_mb / cluster.capacity();
    let is_free = draft.is_free(&[COMPRESS, CODEC]) && !draft.flag(COMPRESS, false);
    if is_free && saved_ms > NOTICEABLE_MS.max(2.0 * spent_ms) {
        let seconds = links_ms / 1000.0;
        draft.set(COMPRESS, true, format!("the shuffle would take the links {seconds:.0} s"));
        if draft.text(CODEC).is_none_or(|codec| codec == SHIPPED_CODEC) {
            draft.set(CODEC, SNAPPY, "it is quick, and comes with Hadoop");
        }
    }
}
