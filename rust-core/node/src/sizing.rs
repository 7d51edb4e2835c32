//! Which of its [`Offers`] each node of a cluster has.
//!
//! A node has its usual size, or its whole one while an application is alive that has asked for a
//! container which no node's usual size holds. A size that the operator chose is left alone.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use frugal_scheduler::{AppId, Event, Millis, NodeId, PartitionId, Resources};

use crate::size::{Offer, Offers, Size};

/// Where the size that the ResourceManager has on record for a node comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The node registered with it.
    NodeManager,
    /// An earlier [`Change::Resize`].
    Frugal,
    /// `rmadmin` or `dynamic-resources.xml`, or the node is being decommissioned.
    Operator,
}

/// The size that the ResourceManager has on record for a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registration {
    /// What its NodeManager believes.
    pub size: Size,
    /// Who chose that.
    pub origin: Origin,
}

/// What the ResourceManager is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Give a node another size, and kill nothing.
    Resize {
        /// Which node.
        node: NodeId,
        /// Its new size.
        offer: Offer,
        /// Whether that is for a container that fits nowhere else.
        is_whole: bool,
    },
    /// Accept requests of up to so many megabytes, which some node would offer if asked.
    LargestOffer(u64),
}

struct Node {
    partition: PartitionId,
    scheduled: Size,
    agent: Option<(Offers, Registration)>,
    is_whole: bool,
}

/// Sizes the nodes that have agents. It follows the events that the engine is given.
#[derive(Default)]
pub struct Sizer {
    nodes: BTreeMap<NodeId, Node>,
    /// The memory of the containers that each live application has asked for.
    asked_mb: BTreeMap<AppId, BTreeSet<(PartitionId, u64)>>,
    /// The largest usual size in each partition, as of the last review.
    usual_mb: BTreeMap<PartitionId, u64>,
    /// The nodes whose agents have posted since the last decision.
    posted: Vec<NodeId>,
    largest_mb: Option<u64>,
    has_agents: bool,
    any_is_whole: bool,
    is_stale: bool,
    next_review: Millis,
}

impl Node {
    /// Its offers, unless it has none or its size is the operator's.
    fn offers(&self) -> Option<&Offers> {
        let (offers, registration) = self.agent.as_ref()?;
        let is_ours = match registration.origin {
            Origin::NodeManager => offers.replaceable.contains(&registration.size),
            Origin::Frugal => true,
            Origin::Operator => false,
        };
        is_ours.then_some(offers)
    }

    fn whole_mb(&self) -> Option<u64> {
        Some(self.offers()?.whole.scheduled.memory_mb)
    }

    fn resize(&mut self, id: NodeId) -> Option<Change> {
        let offers = self.offers()?;
        let offer = if self.is_whole { offers.whole } else { offers.usual };
        let told = Registration { size: offer.told, origin: Origin::Frugal };
        let before = mem::replace(&mut self.agent.as_mut()?.1, told);
        let is_news = before.size != offer.told || self.scheduled != offer.scheduled;
        is_news.then_some(Change::Resize { node: id, offer, is_whole: self.is_whole })
    }
}

impl Sizer {
    /// Follows nodes as they come, change and go, and applications as they end.
    pub fn observe(&mut self, event: &Event) {
        match *event {
            Event::NodeAdded { node, partition, capacity, .. }
            | Event::NodeChanged { node, partition, capacity } => {
                self.set_node(node, partition, capacity);
            }
            Event::NodeRemoved { node } => self.is_stale |= self.nodes.remove(&node).is_some(),
            Event::AppRemoved { app } => {
                let had_asked = self.asked_mb.remove(&app).is_some();
                if had_asked && self.any_is_whole {
                    self.review_at_once();
                }
            }
            _ => {}
        }
    }

    fn set_node(&mut self, id: NodeId, partition: PartitionId, capacity: Resources) {
        let scheduled = Size {
            memory_mb: capacity.memory_mb().unsigned_abs(),
            vcores: capacity.vcores().unsigned_abs(),
        };
        let new = Node { partition, scheduled, agent: None, is_whole: false };
        let node = self.nodes.entry(id).or_insert(new);
        (node.partition, node.scheduled) = (partition, scheduled);
        self.is_stale = true;
    }

    /// Takes what an agent's post comes to: nothing, if the agent leaves its node's size alone.
    pub fn posted(&mut self, id: NodeId, offers: Option<Offers>, registration: Registration) {
        if let Some(node) = self.nodes.get_mut(&id) {
            node.agent = offers.map(|offers| (offers, registration));
            self.has_agents |= offers.is_some();
            self.is_stale = true;
            self.posted.push(id);
        }
    }

    /// Notes that the ResourceManager's record of a node's size was set, perhaps to what it was.
    pub fn registered(&mut self, id: NodeId, registration: Registration) {
        if let Some((_, known)) = self.nodes.get_mut(&id).and_then(|node| node.agent.as_mut()) {
            *known = registration;
            self.is_stale = true;
        }
    }

    /// Notes that an application wants a container of this size.
    pub fn asked(&mut self, app: AppId, partition: PartitionId, memory_mb: u64) {
        let is_new = self.asked_mb.entry(app).or_default().insert((partition, memory_mb));
        if is_new && (self.is_stale || memory_mb > self.usual_mb(partition)) {
            self.review_at_once();
        }
    }

    fn usual_mb(&self, partition: PartitionId) -> u64 {
        self.usual_mb.get(&partition).copied().unwrap_or(0)
    }

    fn review_at_once(&mut self) {
        (self.is_stale, self.next_review) = (true, Millis(0));
    }

    /// The changes that are due. A review looks at every node, so changes of nodes lead to one only
    /// once in each `interval`; a node whose agent has posted is sized at once.
    pub fn decide(&mut self, now: Millis, interval: Millis) -> Vec<Change> {
        let mut due = mem::take(&mut self.posted);
        let mut largest_mb = self.largest_mb.unwrap_or(0);
        if self.has_agents && self.is_stale && now >= self.next_review {
            (self.is_stale, self.next_review) = (false, now + interval);
            self.review();
            (due, largest_mb) = (self.nodes.keys().copied().collect(), 0);
        }
        let mut changes = Vec::new();
        for id in due {
            if let Some(node) = self.nodes.get_mut(&id) {
                largest_mb = largest_mb.max(node.whole_mb().unwrap_or(0));
                changes.extend(node.resize(id));
            }
        }
        if self.largest_mb.replace(largest_mb) != Some(largest_mb) {
            changes.push(Change::LargestOffer(largest_mb));
        }
        changes
    }

    /// Makes whole each node that could then hold a container for which no usual size will do.
    fn review(&mut self) {
        self.usual_mb.clear();
        for node in self.nodes.values() {
            let usual = node.offers().map_or(node.scheduled, |offers| offers.usual.scheduled);
            let largest_mb = self.usual_mb.entry(node.partition).or_default();
            *largest_mb = usual.memory_mb.max(*largest_mb);
        }
        let mut smallest_unmet_mb = BTreeMap::new();
        for &(partition, mb) in self.asked_mb.values().flatten() {
            if mb > self.usual_mb(partition) {
                let smallest_mb = smallest_unmet_mb.entry(partition).or_insert(mb);
                *smallest_mb = mb.min(*smallest_mb);
            }
        }
        for node in self.nodes.values_mut() {
            let unmet_mb = smallest_unmet_mb.get(&node.partition);
            node.is_whole = unmet_mb.is_some_and(|&mb| node.whole_mb() >= Some(mb));
        }
        self.any_is_whole = self.nodes.values().any(|node| node.is_whole);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOARD: NodeId = NodeId(1);
    const APP: AppId = AppId(1);
    const SECOND: Millis = Millis(1000);

    fn size(memory_mb: u64) -> Size {
        Size { memory_mb, vcores: 8 }
    }

    fn offer(memory_mb: u64) -> Offer {
        Offer { scheduled: size(memory_mb), told: size(memory_mb) }
    }

    fn resize(memory_mb: u64, is_whole: bool) -> Change {
        Change::Resize { node: BOARD, offer: offer(memory_mb), is_whole }
    }

    fn schedule(sizer: &mut Sizer, node: NodeId, memory_mb: i64) {
        sizer.set_node(node, PartitionId::DEFAULT, Resources::new(memory_mb, 8));
    }

    /// A board of 3 GB whose settings say 8 GB.
    fn posted(registered_mb: u64, origin: Origin) -> Sizer {
        let mut sizer = Sizer::default();
        let replaceable = [8192, 2048, 3072].map(size);
        let offers = Offers { usual: offer(2048), whole: offer(3072), replaceable };
        schedule(&mut sizer, BOARD, registered_mb.cast_signed());
        sizer.posted(BOARD, Some(offers), Registration { size: size(registered_mb), origin });
        sizer
    }

    #[test]
    fn a_node_is_whole_from_a_large_request_to_the_end_of_its_application() {
        let mut sizer = posted(8192, Origin::NodeManager);
        assert_eq!(sizer.decide(SECOND, SECOND), [resize(2048, false), Change::LargestOffer(3072)]);
        schedule(&mut sizer, BOARD, 2048);
        sizer.asked(APP, PartitionId::DEFAULT, 3072);
        assert_eq!(sizer.decide(SECOND, SECOND), [resize(3072, true)]);
        schedule(&mut sizer, BOARD, 3072);
        sizer.observe(&Event::AppRemoved { app: APP });
        assert_eq!(sizer.decide(SECOND, SECOND), [resize(2048, false)]);
    }

    #[test]
    fn the_loss_of_a_larger_node_makes_a_board_whole_at_the_next_review() {
        let mut sizer = posted(2048, Origin::Frugal);
        schedule(&mut sizer, NodeId(2), 6144);
        sizer.asked(APP, PartitionId::DEFAULT, 3072);
        assert_eq!(sizer.decide(SECOND, SECOND), [Change::LargestOffer(3072)]);
        sizer.observe(&Event::NodeRemoved { node: NodeId(2) });
        assert_eq!(sizer.decide(SECOND, SECOND), []);
        assert_eq!(sizer.decide(SECOND + SECOND, SECOND), [resize(3072, true)]);
    }

    #[test]
    fn a_size_that_the_operator_chose_stands() {
        for (mb, origin) in [(8192, Origin::Operator), (6144, Origin::NodeManager)] {
            assert_eq!(posted(mb, origin).decide(SECOND, SECOND), [Change::LargestOffer(0)]);
        }
    }
}
