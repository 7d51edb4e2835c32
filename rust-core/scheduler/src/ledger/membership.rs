//! Nodes come, change and go.

use frugal_model::constraint::Attributes;
use frugal_model::{Ailment, Millis, NodeId, PartitionId, Resources};

use super::{Ledger, Node, Rating, Status};

impl Ledger {
    pub fn declare_partition(&mut self, id: PartitionId, name: String, exclusive: bool) {
        self.forget_shares();
        self.cluster.declare(id, name, exclusive);
    }

    pub fn add_node(&mut self, node: Node) {
        self.forget_shares();
        self.roster.push(node.id);
        self.node_ids.insert(node.id);
        self.cluster.insert(node);
    }

    /// Resizes or relabels a node. Its containers' charges follow it to its new partition.
    pub fn change_node(&mut self, id: NodeId, partition: PartitionId, capacity: Resources) {
        let mut node = self.cluster.remove(id);
        for container in node.containers.iter().map(|id| &self.containers[id]) {
            if let Some(tenant) = container.tenant {
                let (account, usage) = (self.apps[&tenant.app].account, container.usage());
                self.accounts.update_upwards(account, |account| {
                    account.usage_mut(node.partition).subtract(&usage);
                    account.usage_mut(partition).add(&usage);
                });
            }
        }
        node.partition = partition;
        node.capacity = capacity;
        self.forget_shares();
        self.cluster.insert(node);
    }

    pub fn trust(&mut self, id: NodeId, until: Millis, busy_vcores: Option<f32>) {
        self.cluster.trust(id, until, busy_vcores);
    }

    pub fn set_status(&mut self, id: NodeId, status: Status) {
        if self.cluster[id].status != status {
            self.cluster.update(id, |node| node.status = status);
        }
    }

    pub fn set_failing(&mut self, id: NodeId, is_failing: bool) {
        self.cluster.update(id, |node| node.is_failing = is_failing);
    }

    pub fn set_rating(&mut self, id: NodeId, rating: Rating) {
        self.cluster.update(id, |node| node.rating = rating);
    }

    pub fn slow_node(&mut self, now: Millis, id: NodeId, slowdown: f64, until: Millis) {
        self.cluster.update(id, |node| node.load.delay.set(now, slowdown, until));
    }

    pub fn recount_supply(&mut self) {
        let open = self.cluster.nodes().filter(|node| node.status == Status::Open);
        self.supply = open.map(|node| node.rating.cpu.capacity).sum();
    }

    pub fn set_attributes(&mut self, id: NodeId, attributes: Attributes) {
        self.cluster.update(id, |node| node.attributes = attributes);
    }

    pub fn set_ailing(&mut self, nodes: Vec<Ailment>) {
        self.ailing = nodes;
    }

    /// Forgets a node that has no containers left.
    pub fn remove_node(&mut self, id: NodeId) {
        self.unreserve(id);
        self.forget_shares();
        self.roster.retain(|&other| other != id);
        self.node_ids.remove(&id);
        self.cluster.remove(id);
    }
}
