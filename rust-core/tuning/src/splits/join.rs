//! Joins neighbouring splits into ones of about equal length, which any node may run.

use std::cmp::Reverse;

use super::Run;
use crate::cost::Cost;
use crate::{Cluster, Split};

/// A longer split saves little more, and less of it is on any one disk.
const LONGEST_BYTES: f64 = (128 << 20) as f64;
/// Every lane keeps so many splits, so that fast nodes can take more than slow ones.
const LEAST_WAVES: f64 = 2.0;
const HOSTS_NAMED: usize = 3;

pub(super) fn neighbours(runs: &[Run], cluster: &Cluster, cost: &Cost, map_mb: u64) -> Vec<Split> {
    let total: u64 = runs.iter().flat_map(|run| run.splits).map(|split| split.length).sum();
    let start_ms = cluster.nodes.iter().map(|node| cost.start_ms(node)).fold(0.0, f64::max);
    let lanes = cluster.lanes(map_mb).max(1) as f64;
    // More waves cost their starts, and fewer leave lanes idle for half a split at the end.
    let waves = (cost.map_ms(total) / lanes / (2.0 * start_ms)).sqrt().max(LEAST_WAVES);
    let target = (total as f64 / lanes / waves).min(LONGEST_BYTES);

    let joined = runs.iter().flat_map(|run| {
        let most = ((target / run.splits[0].length.max(1) as f64) as usize).max(1);
        let each = run.splits.len().div_ceil(run.splits.len().div_ceil(most));
        run.splits.chunks(each).map(|splits| join(Run { splits }))
    });
    joined.collect()
}

fn join(run: Run) -> Split {
    let (first, end) = (&run.splits[0], run.splits[run.splits.len() - 1].end());
    let mut hosts: Vec<_> = run.splits.iter().flat_map(|split| split.hosts.clone()).collect();
    hosts.sort_by_cached_key(|host| (Reverse(run.bytes_on(host, first.start, end)), host.clone()));
    hosts.dedup();
    hosts.truncate(HOSTS_NAMED.max(first.hosts.len()));
    Split { length: end - first.start, hosts, ..first.clone() }
}
