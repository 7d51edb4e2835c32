//! Cuts the input so that every core that is worth a JVM gets one share, and all end together.
//!
//! Each split names only the host that it was cut for. The master gives a container the splits that
//! name its host, and the job's tag has the scheduler grant containers on those hosts.

use std::net::IpAddr;

use frugal_scheduler::Millis;

use super::Run;
use crate::cost::Cost;
use crate::{Cluster, MB, Node, Split};

/// A larger cluster is seldom idle, and has racks that a plan would ignore.
const MOST_NODES: usize = 64;
const MOST_LANES: usize = 256;
const MOST_SPLITS: usize = 1024;
/// A wrong estimate or a lost node costs a whole split, so none grows beyond this.
const LONGEST_BYTES: u64 = 256 << 20;
/// A cut split has at least this part as much work as its start.
const WORTH_A_START: f64 = 0.5;
/// How much a byte on the node's own disk counts besides, in choosing between files.
const LOCAL_BONUS: f64 = 0.2;
/// The work of a DataNode in sending a megabyte.
const SERVING_MS_PER_MB: f64 = 12.0;
/// Finishing times are tried in steps of this factor.
const STEP: f64 = 1.02;
/// A plan must take at most this part of the time of the job's own splits.
const MARGIN: f64 = 0.85;

/// One busy core.
struct Lane<'a> {
    node: &'a Node,
    /// The node's place in the cluster's list.
    at: usize,
    rate: f64,
    start_ms: f64,
    /// Its part in the work of sending the node's blocks to other nodes.
    serving_ms: f64,
}

/// What is not yet given out of a run.
struct Rest<'a> {
    run: Run<'a>,
    start: u64,
    end: u64,
}

/// The splits, grouped by host, and when they should end; or nothing if no plan is worth having.
pub(super) fn cut(
    runs: &[Run],
    cluster: &Cluster,
    cost: &Cost,
    master_mb: u64,
    map_mb: u64,
) -> Option<(Vec<Split>, Millis)> {
    let originals = Vec::from_iter(runs.iter().flat_map(|run| run.splits));
    if !can_be_planned(cluster) || !(1..=MOST_SPLITS).contains(&originals.len()) {
        return None;
    }
    let seats = seats(cluster, master_mb, map_mb);
    let lanes = lanes(cluster, &seats, &originals, cost);
    let total: u64 = originals.iter().map(|split| split.length).sum();
    if lanes.is_empty() || total > LONGEST_BYTES * lanes.len() as u64 {
        return None;
    }
    let to_beat = MARGIN * time_as_is(&originals, &lanes, cost);
    let least = cost.map_ms(total) / lanes.iter().map(|lane| lane.rate).sum::<f64>();
    let first = least.max(lanes[0].start_ms / lanes[0].rate);
    let times = std::iter::successors(Some(first), |ms| Some(ms * STEP));
    times.take_while(|&ms| ms <= to_beat).find_map(|ms| {
        let splits = fill(runs, &lanes, seats.clone(), cost, ms)?;
        Some((splits, Millis(ms as u64)))
    })
}

/// The master tells nodes apart by host name, and looks an address up to get one.
fn can_be_planned(cluster: &Cluster) -> bool {
    let nodes = &cluster.nodes;
    let is_alone = |node: &Node| nodes.iter().filter(|other| other.host == node.host).count() == 1;
    let has_name = |node: &Node| node.host.parse::<IpAddr>().is_err();
    nodes.len() <= MOST_NODES
        && cluster.undivided
        && nodes.iter().all(|it| it.is_rated && it.tasks == 0 && has_name(it) && is_alone(it))
}

/// How many maps each node has room for, with the master on the fastest that can hold it.
fn seats(cluster: &Cluster, master_mb: u64, map_mb: u64) -> Vec<u64> {
    let holders = cluster.nodes.iter().filter(|node| node.free_mb >= master_mb);
    let merit = |node: &Node| (node.speed.one_task, node.free_mb);
    let with_master =
        holders.reduce(|best, node| if merit(node) > merit(best) { node } else { best });
    let seats = cluster.nodes.iter().map(|node| {
        let taken = if with_master.is_some_and(|it| it.host == node.host) { master_mb } else { 0 };
        ((node.free_mb - taken) / map_mb).min(node.most_tasks.into())
    });
    seats.collect()
}

/// Fastest first.
fn lanes<'a>(cluster: &'a Cluster, seats: &[u64], splits: &[&Split], cost: &Cost) -> Vec<Lane<'a>> {
    let of_nodes = cluster.nodes.iter().enumerate().flat_map(|(at, node)| {
        let count = node.cores().min(seats[at]).min(MOST_LANES as u64);
        let (rate, start_ms) = (node.speed.rate(count as f64), cost.start_ms(node));
        let held = splits.iter().filter(|split| split.hosts.contains(&node.host));
        let held: u64 = held.map(|split| split.length / split.hosts.len() as u64).sum();
        // It maps about its share of those bytes itself.
        let sent = held as f64 * (1.0 - node.speed.capacity / cluster.capacity());
        let serving_ms = SERVING_MS_PER_MB * sent / MB / count as f64;
        (0..count).map(move |_| Lane { node, at, rate, start_ms, serving_ms })
    });
    let mut lanes = Vec::from_iter(of_nodes);
    lanes.sort_by(|a, b| b.rate.total_cmp(&a.rate));
    lanes.truncate(MOST_LANES);
    lanes
}

/// When the job's own splits would end, each going where it ends first.
fn time_as_is(splits: &[&Split], lanes: &[Lane], cost: &Cost) -> f64 {
    let mut lengths = Vec::from_iter(splits.iter().map(|split| split.length));
    lengths.sort_unstable_by(|a, b| b.cmp(a));
    let mut busy_ms = Vec::from_iter(lanes.iter().map(|lane| lane.serving_ms / lane.rate));
    for length in lengths {
        let ends = lanes
            .iter()
            .zip(&busy_ms)
            .map(|(lane, busy_ms)| busy_ms + (lane.start_ms + cost.map_ms(length)) / lane.rate);
        if let Some((at, end)) = ends.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
            busy_ms[at] = end;
        }
    }
    busy_ms.into_iter().fold(0.0, f64::max)
}

/// Gives each lane what it can do within `ms`. Nothing if some input is left over.
fn fill(
    runs: &[Run],
    lanes: &[Lane],
    mut seats: Vec<u64>,
    cost: &Cost,
    ms: f64,
) -> Option<Vec<Split>> {
    let mut rests = Vec::from_iter(runs.iter().map(|&run| Rest {
        run,
        start: run.splits[0].start,
        end: run.splits[run.splits.len() - 1].end(),
    }));
    let bytes_in = |work_ms: f64| (work_ms / cost.map_ms(1)) as u64;
    // Each lane's first split has its seat; only further ones compete.
    lanes.iter().for_each(|lane| seats[lane.at] -= 1);
    let mut splits = Vec::new();
    for lane in lanes {
        seats[lane.at] += 1;
        let mut work_ms = ms * lane.rate - lane.start_ms - lane.serving_ms;
        let least = bytes_in(WORTH_A_START * lane.start_ms).max(1);
        while seats[lane.at] > 0
            && work_ms > 0.0
            && let Some(split) = take(&mut rests, &lane.node.host, least, bytes_in(work_ms))
        {
            seats[lane.at] -= 1;
            work_ms -= cost.map_ms(split.length) + lane.start_ms;
            splits.push(split);
        }
    }
    splits.sort_by(|a, b| a.hosts.cmp(&b.hosts));
    rests.is_empty().then_some(splits)
}

/// The longest and nearest split of at most `most` bytes: all of a rest, or at least `least` of one.
fn take(rests: &mut Vec<Rest>, host: &str, least: u64, most: u64) -> Option<Split> {
    let offers = rests.iter().enumerate().filter_map(|(at, rest)| {
        let whole = rest.end - rest.start;
        let length = match rest.run.is_cuttable() {
            true if whole > most.min(LONGEST_BYTES) => {
                Some(most.min(LONGEST_BYTES)).filter(|&length| length >= least)?
            }
            _ => Some(whole).filter(|&length| length <= most)?,
        };
        let local = rest.run.bytes_on(host, rest.start, rest.start + length);
        Some((at, length, length as f64 + LOCAL_BONUS * local as f64))
    });
    let (at, length, _) = offers.max_by(|a, b| a.2.total_cmp(&b.2))?;
    let rest = &mut rests[at];
    let (start, hosts) = (rest.start, vec![host.to_owned()]);
    let split = Split { start, length, hosts, ..rest.run.splits[0].clone() };
    rest.start += length;
    if rest.start == rest.end {
        rests.swap_remove(at);
    }
    Some(split)
}
