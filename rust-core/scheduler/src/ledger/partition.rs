//! The nodes of one label, indexed so that no search has to visit them all.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::ops::Bound;

use frugal_model::{MAX_RESOURCE_TYPES, NodeId, Resources};

use super::{Limit, Node, Status};

/// Rates within about 9% of each other, fastest first.
type Class = Reverse<i32>;

fn class_of(rate: f64) -> Class {
    const CLASSES_PER_DOUBLING: f64 = 8.0;
    Reverse((rate.log2() * CLASSES_PER_DOUBLING).round() as i32)
}

/// The containers that are supposed to stay while the others end.
#[derive(Clone, Copy)]
pub(crate) enum Staying {
    Lasting,
    Masters,
}

/// Nodes that are equally good for one more task.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Shelf {
    class: Class,
    /// The types of which they have some available.
    types: u8,
    crowded: bool,
}

/// Where an open node stands in the index. Compared before and after a change to the node.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Listing {
    /// For each [`Limit`].
    speeds: [Option<Class>; 2],
    room: Option<(Shelf, i64)>,
    /// Its free memory, if it has some and is reserved.
    idle_mb: Option<i64>,
    /// For each [`Staying`], its memory beside those.
    beside_mb: Option<[i64; 2]>,
}

impl Listing {
    pub fn of(node: &Node) -> Self {
        Self::default().renewed(node)
    }

    /// For a node that has the rating that it had.
    pub fn renewed(self, node: &Node) -> Self {
        if node.status != Status::Open {
            return Self::default();
        }
        let room = node.available();
        let shelf = || Shelf {
            class: class_of(node.rating.cpu.appeal(node.load.tasks)),
            types: room.types(),
            crowded: node.is_crowded(),
        };
        Self {
            speeds: match self.speeds {
                [None, _] => {
                    [node.rating.cpu, node.rating.disk].map(|it| Some(class_of(it.one_task)))
                }
                known => known,
            },
            room: (room.memory_mb() > 0).then(|| (shelf(), room.memory_mb())),
            idle_mb: node.reservation.map(|_| node.free().memory_mb()).filter(|&mb| mb > 0),
            beside_mb: Some(
                [node.usage.lasting, node.usage.masters]
                    .map(|it| node.capacity.memory_mb() - it.memory_mb()),
            ),
        }
    }
}

#[derive(Default, PartialEq)]
pub(crate) struct Partition {
    pub name: String,
    pub exclusive: bool,
    /// Of all its nodes, open or not.
    pub capacity: Resources,
    /// How many nodes have each size.
    sizes: BTreeMap<[i64; MAX_RESOURCE_TYPES], usize>,
    /// For each [`Limit`].
    by_speed: [BTreeSet<(Class, NodeId)>; 2],
    /// Each shelf starts with the node that has the most memory available.
    by_room: BTreeSet<(Shelf, Reverse<i64>, NodeId)>,
    reserved_by_idle_room: BTreeSet<(Reverse<i64>, NodeId)>,
    /// For each [`Staying`].
    by_room_beside: [BTreeSet<(Reverse<i64>, NodeId)>; 2],
}

impl Partition {
    /// The open nodes that seem to have room for `size`, best first. Only memory is exact.
    pub fn with_room(&self, size: Resources, crowded_too: bool) -> impl Iterator<Item = NodeId> {
        let needed = size.types();
        let mut nodes = self.by_room.range(..);
        iter::from_fn(move || {
            loop {
                let &(shelf, Reverse(memory_mb), node) = nodes.next()?;
                let suits = shelf.types & needed == needed && (crowded_too || !shelf.crowded);
                if suits && memory_mb >= size.memory_mb() {
                    return Some(node);
                }
                let shelf_end = (shelf, Reverse(i64::MIN), NodeId(u32::MAX));
                nodes = self.by_room.range((Bound::Excluded(shelf_end), Bound::Unbounded));
            }
        })
    }

    /// How many open nodes have any memory available.
    pub fn count_with_room(&self) -> usize {
        self.by_room.len()
    }

    /// The open nodes that are reserved, and seem to have `size` free meanwhile.
    pub fn with_idle_room(&self, size: Resources) -> impl Iterator<Item = NodeId> {
        let nodes = self.reserved_by_idle_room.iter();
        let nodes = nodes.take_while(move |(Reverse(mb), _)| *mb >= size.memory_mb());
        nodes.map(|&(_, node)| node)
    }

    /// The open nodes that have `mb` beside the containers that stay, from the most down.
    pub fn with_room_beside(&self, staying: Staying, mb: i64) -> impl Iterator<Item = NodeId> {
        let nodes = self.by_room_beside[staying as usize].iter();
        nodes.take_while(move |(Reverse(room_mb), _)| *room_mb >= mb).map(|&(_, node)| node)
    }

    /// The open nodes, full or not, fastest first.
    pub fn by_speed(
        &self,
        limit: Limit,
    ) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator {
        self.by_speed[limit as usize].iter().map(|&(_, node)| node)
    }

    /// The different sizes of its nodes, from the most memory down.
    pub fn node_sizes(&self) -> impl Iterator<Item = Resources> {
        self.sizes.keys().rev().map(|&size| Resources(size))
    }

    /// Whether some node would have room for `size` if it were empty.
    pub fn could_hold(&self, size: Resources) -> bool {
        self.node_sizes().any(|capacity| size.fits_in(capacity))
    }

    /// The size of the node that comes nearest to holding `size`.
    pub fn nearest_size(&self, size: Resources) -> Option<Resources> {
        let excess = |capacity: &Resources| size.dominant_share(*capacity);
        self.node_sizes().min_by(|a, b| excess(a).total_cmp(&excess(b)))
    }

    /// How many of its nodes are silent, draining or resting.
    pub fn closed_count(&self) -> usize {
        self.node_count() - self.by_speed(Limit::Cpu).len()
    }

    pub fn node_count(&self) -> usize {
        self.sizes.values().sum()
    }

    pub(super) fn insert(&mut self, node: &Node) {
        self.capacity += node.capacity;
        *self.sizes.entry(node.capacity.0).or_default() += 1;
        self.relist(node.id, Listing::default(), Listing::of(node));
    }

    pub(super) fn remove(&mut self, node: &Node) {
        self.capacity -= node.capacity;
        let alike = self.sizes.entry(node.capacity.0).or_default();
        *alike -= 1;
        if *alike == 0 {
            self.sizes.remove(&node.capacity.0);
        }
        self.relist(node.id, Listing::of(node), Listing::default());
    }

    pub(super) fn relist(&mut self, node: NodeId, old: Listing, new: Listing) {
        for (limit, nodes) in self.by_speed.iter_mut().enumerate() {
            replace(nodes, [old, new].map(|it| Some((it.speeds[limit]?, node))));
        }
        for (staying, nodes) in self.by_room_beside.iter_mut().enumerate() {
            replace(nodes, [old, new].map(|it| Some((Reverse(it.beside_mb?[staying]), node))));
        }
        let idle = [old, new].map(|it| Some((Reverse(it.idle_mb?), node)));
        replace(&mut self.reserved_by_idle_room, idle);
        let room = [old, new].map(|it| it.room.map(|(shelf, mb)| (shelf, Reverse(mb), node)));
        replace(&mut self.by_room, room);
    }
}

pub(super) fn replace<T: Ord>(set: &mut BTreeSet<T>, [old, new]: [Option<T>; 2]) {
    if old != new {
        if let Some(old) = old {
            set.remove(&old);
        }
        set.extend(new);
    }
}
