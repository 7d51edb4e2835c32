//! All the nodes. A node changes only through here, which keeps its partition's index true.

use std::collections::BTreeMap;
use std::mem;
use std::ops::Index;

use frugal_model::{Millis, NodeId, PartitionId, Place, Resources};
use rustc_hash::FxHashMap;

use super::partition::Listing;
use super::{Limit, Node, Partition, Staying};

pub(crate) struct Cluster {
    nodes: FxHashMap<NodeId, (Node, Listing)>,
    partitions: BTreeMap<PartitionId, Partition>,
    by_place: FxHashMap<Place, Vec<NodeId>>,
    unbacked_vcores: i64,
}

impl Default for Cluster {
    fn default() -> Self {
        Self {
            nodes: FxHashMap::default(),
            partitions: BTreeMap::from([(PartitionId::DEFAULT, Partition::default())]),
            by_place: FxHashMap::default(),
            unbacked_vcores: 0,
        }
    }
}

impl Cluster {
    pub fn get(&self, node: NodeId) -> Option<&Node> {
        self.nodes.get(&node).map(|(node, _)| node)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.values().map(|(node, _)| node)
    }

    /// The nodes on a host or in a rack.
    pub fn at(&self, place: Place) -> impl Iterator<Item = &Node> {
        let nodes = self.by_place.get(&place).into_iter().flatten();
        nodes.map(|&node| &self[node])
    }

    /// A partition's open nodes with `size` available to anyone, best first.
    pub fn with_room(
        &self,
        partition: PartitionId,
        size: Resources,
    ) -> impl Iterator<Item = &Node> {
        self.holding(size, self[partition].with_room(size, true))
    }

    /// Whether any open node has memory available to anyone.
    pub fn has_room(&self) -> bool {
        self.partitions.keys().any(|&id| self.with_room(id, Resources::ZERO).next().is_some())
    }

    /// The nodes with room that have a core to spare.
    pub fn uncrowded(
        &self,
        partition: PartitionId,
        size: Resources,
    ) -> impl Iterator<Item = &Node> {
        self.holding(size, self[partition].with_room(size, false))
    }

    fn holding(
        &self,
        size: Resources,
        nodes: impl Iterator<Item = NodeId>,
    ) -> impl Iterator<Item = &Node> {
        nodes.map(|node| &self[node]).filter(move |node| size.fits_in(node.available()))
    }

    /// A partition's open nodes that are reserved, and have `size` free meanwhile.
    pub fn with_idle_room(
        &self,
        partition: PartitionId,
        size: Resources,
    ) -> impl Iterator<Item = &Node> {
        let nodes = self[partition].with_idle_room(size).map(|node| &self[node]);
        nodes.filter(move |node| size.fits_in(node.free()))
    }

    /// A partition's open nodes that would have `mb` once all but some containers have ended, from the
    /// most down.
    pub fn with_room_beside(
        &self,
        partition: PartitionId,
        staying: Staying,
        mb: i64,
    ) -> impl Iterator<Item = &Node> {
        self[partition].with_room_beside(staying, mb).map(|node| &self[node])
    }

    /// A partition's open nodes, fastest first for tasks with this limit.
    pub fn by_speed(
        &self,
        partition: PartitionId,
        limit: Limit,
    ) -> impl DoubleEndedIterator<Item = &Node> {
        self[partition].by_speed(limit).map(|node| &self[node])
    }

    /// A partition's open nodes, fastest CPU first.
    pub fn open(&self, partition: PartitionId) -> impl DoubleEndedIterator<Item = &Node> {
        self.by_speed(partition, Limit::Cpu)
    }

    pub fn partitions(&self) -> impl Iterator<Item = (PartitionId, &Partition)> {
        self.partitions.iter().map(|(&id, nodes)| (id, nodes))
    }

    pub fn has_partition(&self, partition: PartitionId) -> bool {
        self.partitions.contains_key(&partition)
    }

    pub fn capacity(&self) -> Resources {
        let parts = self.partitions.values().map(|nodes| nodes.capacity);
        parts.fold(Resources::ZERO, |sum, part| sum + part)
    }

    /// The capacity, without the vcores for which agents find no CPU.
    pub fn backed(&self) -> Resources {
        self.capacity() - Resources::new(0, self.unbacked_vcores)
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The part of the whole cluster that one container takes. A task takes a core even where
    /// vcores are not counted.
    pub fn share_of_one(&self, size: Resources) -> f64 {
        size.max(Resources::new(0, 1)).dominant_share(self.backed())
    }

    pub(super) fn declare(&mut self, id: PartitionId, name: String, exclusive: bool) {
        let partition = self.partitions.entry(id).or_default();
        partition.name = name;
        partition.exclusive = exclusive;
    }

    pub(super) fn insert(&mut self, node: Node) {
        let partition = self.partitions.entry(node.partition).or_default();
        partition.insert(&node);
        self.unbacked_vcores += node.rating.unbacked_vcores;
        for place in [node.host, node.rack] {
            self.by_place.entry(place).or_default().push(node.id);
        }
        let listing = Listing::of(&node);
        self.nodes.insert(node.id, (node, listing));
    }

    pub(super) fn remove(&mut self, id: NodeId) -> Node {
        let (node, _) = self.nodes.remove(&id).expect("the node is known");
        let partition = self.partitions.entry(node.partition).or_default();
        partition.remove(&node);
        self.unbacked_vcores -= node.rating.unbacked_vcores;
        for place in [node.host, node.rack] {
            let others = self.by_place.entry(place).or_default();
            others.retain(|&other| other != id);
            if others.is_empty() {
                self.by_place.remove(&place);
            }
        }
        node
    }

    /// Notes a heartbeat, which moves nothing in the index.
    pub(super) fn trust(&mut self, id: NodeId, until: Millis, busy_vcores: Option<f32>) {
        let (node, _) = self.nodes.get_mut(&id).expect("the node is known");
        (node.trusted_until, node.load.busy_vcores) = (until, busy_vcores);
    }

    /// Changes anything about a node but its place, partition and capacity.
    pub(super) fn update(&mut self, id: NodeId, change: impl FnOnce(&mut Node)) {
        let (node, listing) = self.nodes.get_mut(&id).expect("the node is known");
        let speeds = |node: &Node| (node.rating.cpu.one_task, node.rating.disk.one_task);
        let before = speeds(node);
        self.unbacked_vcores -= node.rating.unbacked_vcores;
        change(node);
        self.unbacked_vcores += node.rating.unbacked_vcores;
        let new = if speeds(node) == before { listing.renewed(node) } else { Listing::of(node) };
        let partition = self.partitions.get_mut(&node.partition).expect("the partition is known");
        partition.relist(id, mem::replace(listing, new), new);
    }

    /// The partitions whose index differs from one built afresh.
    pub(super) fn misindexed(&self) -> impl Iterator<Item = PartitionId> {
        let stale = self.partitions().filter(|&(id, partition)| {
            let mut fresh = Partition::default();
            fresh.name.clone_from(&partition.name);
            fresh.exclusive = partition.exclusive;
            let members = self.nodes().filter(|node| node.partition == id);
            members.for_each(|node| fresh.insert(node));
            fresh != *partition
        });
        stale.map(|(id, _)| id)
    }
}

impl Index<NodeId> for Cluster {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[&node].0
    }
}

impl Index<PartitionId> for Cluster {
    type Output = Partition;

    fn index(&self, partition: PartitionId) -> &Partition {
        &self.partitions[&partition]
    }
}
