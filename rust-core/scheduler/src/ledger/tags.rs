//! Containers' allocation tags, counted by node and by rack. A container keeps its tags for as long
//! as it takes room.

use std::collections::BTreeMap;

use frugal_model::constraint::Scope;
use frugal_model::{AppId, ContainerId, NodeId, Place};
use rustc_hash::FxHashMap;

use super::Node;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Spot {
    Node(NodeId),
    Rack(Place),
}

impl Spot {
    pub fn of(node: &Node, scope: Scope) -> Self {
        match scope {
            Scope::Node => Self::Node(node.id),
            Scope::Rack => Self::Rack(node.rack),
        }
    }
}

#[derive(Default)]
pub(crate) struct Tags {
    of: FxHashMap<ContainerId, Vec<(String, AppId)>>,
    counts: FxHashMap<Spot, BTreeMap<(String, AppId), u32>>,
}

impl Tags {
    /// Each tag that an application has there, and on how many containers.
    pub fn at(&self, spot: Spot) -> impl Iterator<Item = (&str, AppId, u32)> {
        let counts = self.counts.get(&spot).into_iter().flatten();
        counts.map(|((tag, app), &count)| (tag.as_str(), *app, count))
    }

    pub(super) fn add(&mut self, container: ContainerId, app: AppId, node: &Node, tags: &[String]) {
        for key in tags.iter().map(|tag| (tag.clone(), app)) {
            for spot in [Spot::Node(node.id), Spot::Rack(node.rack)] {
                *self.counts.entry(spot).or_default().entry(key.clone()).or_default() += 1;
            }
            self.of.entry(container).or_default().push(key);
        }
    }

    pub(super) fn remove(&mut self, container: ContainerId, node: &Node) {
        for key in self.of.remove(&container).into_iter().flatten() {
            for spot in [Spot::Node(node.id), Spot::Rack(node.rack)] {
                let counts = self.counts.get_mut(&spot).expect("the tag was counted");
                let count = counts.get_mut(&key).expect("the tag was counted");
                *count -= 1;
                if *count == 0 {
                    counts.remove(&key);
                }
                if counts.is_empty() {
                    self.counts.remove(&spot);
                }
            }
        }
    }
}
