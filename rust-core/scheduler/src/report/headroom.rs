//! How much more an application is told that it could get.

use std::cmp;
use std::collections::{BTreeMap, BTreeSet};

use frugal_config::Format;
use frugal_model::{PartitionId, Resources, Role};

use crate::hold::Until;
use crate::ledger::{AccountId, App};
use crate::view::{View, limits, user_limit};

/// MapReduce's headroom counts no more nodes than this. Too low a figure there only makes the job
/// ask for reducers later, and the gate would hold them until then anyway.
const NODES_COUNTED: usize = 32;

pub(crate) fn headroom(view: View, app: &App) -> Resources {
    let mut partitions: BTreeSet<_> = app.wanted().map(|(_, ask)| ask.demand.partition).collect();
    if partitions.is_empty() {
        partitions.insert(PartitionId::DEFAULT);
    }
    let parts = partitions.into_iter().map(|partition| match view.config.format {
        _ if app.workload.can_work_with_one_container() => room_for_maps(view, app, partition),
        // Tez and others size their work by the stock scheduler's figure, so they get just that.
        Format::Capacity => as_under_capacity(view, app, partition),
        Format::Fair => as_under_fair(view, app, partition),
    });
    parts.fold(Resources::ZERO, |sum, part| sum + part)
}

/// Only whole maps that the job could really start. When a map must run again and reducers fill
/// the cluster, a headroom of zero is what makes MapReduce give up a reducer.
fn room_for_maps(view: View, app: &App, partition: PartitionId) -> Resources {
    let mut stalled = app.stall.iter().flat_map(|stall| stall.asks());
    let was_refused_a_map = stalled.any(|waiting| {
        let is_map = app.asks.get(&waiting.key).is_some_and(|ask| ask.demand.role == Role::Map);
        let until = waiting.hold.until;
        is_map && !until.turns_room_down() && until != Until::OriginalIsLate
    });
    let Some(user_room) =
        user_limit::user_room(view, app, partition).filter(|_| !was_refused_a_map)
    else {
        return Resources::ZERO;
    };
    let smallest = view.config.charge(view.config.minimum_allocation);
    let map = app.maps.size.unwrap_or(smallest);
    let nodes = view.cluster().with_room(partition, map);
    let usable = nodes.filter(|node| node.is_open(view.heard_until) && !app.shuns(node));
    let on_nodes: i64 = usable.take(NODES_COUNTED).map(|node| node.available().holds(map)).sum();
    let maps = on_nodes
        .min(limits::room_under_ceilings(view, app, partition).holds(map))
        .min(user_room.holds(map) + 1);
    // Where vcores are not counted, each map still shows one.
    map.max(Resources::new(0, 1)).scaled(maps as f64)
}

/// Hadoop takes the lesser of two amounts whole, by its dominant resource, so the figure for another
/// resource can be more than there is.
fn as_under_capacity(view: View, app: &App, partition: PartitionId) -> Resources {
    let used = |account: AccountId| view.account(account).usage(partition).all;
    let lesser = |a, b| cmp::min_by(a, b, |a, b| limits::compare(view, partition, *a, *b));
    let step = view.config.minimum_allocation;
    let whole = view.cluster()[partition].capacity;
    let free = whole - used(AccountId::ROOT);
    let line = Vec::from_iter(view.queues_above(app));
    let of_queue = line.into_iter().rev().fold(free, |room_above, queue| {
        let limit = (room_above + used(queue.into())).rounded_down(step);
        lesser(limit, limits::ceiling(view, queue, partition)) - used(queue.into())
    });
    let of_user = user_limit::as_told(view, app, partition) - used(app.user_account);
    let room = of_user.min(of_queue).max(Resources::ZERO).rounded_down(step);
    lesser(free.max(Resources::ZERO), room)
}

fn as_under_fair(view: View, app: &App, partition: PartitionId) -> Resources {
    let used = |account: AccountId| view.account(account).usage(partition).all;
    let listed = app.blacklist.iter().flat_map(|&place| view.cluster().at(place));
    let shunned =
        listed.filter(|node| node.partition == partition).map(|node| (node.id, node.free()));
    let all_free = view.cluster()[partition].capacity - used(AccountId::ROOT);
    let free = BTreeMap::from_iter(shunned).into_values().fold(all_free, |left, free| left - free);
    let of_share = limits::fair_share(view, app.queue, partition) - used(app.queue.into());
    free.min(of_share).max(Resources::ZERO)
}
