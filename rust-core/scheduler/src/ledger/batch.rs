//! The tasks that a plain application with a deadline has asked for together.

use std::collections::BTreeSet;

use frugal_model::{Millis, NodeId, Resources};

#[derive(Default)]
pub(crate) struct Batch {
    /// When the application last asked while none of its tasks waited.
    pub asked: Millis,
    /// The nodes that its tasks have had since then.
    pub nodes: BTreeSet<NodeId>,
    pub wave: Wave,
}

/// What was planned for a batch at its master's last call.
#[derive(Default)]
pub(crate) struct Wave {
    /// Whether its tasks are known to be tiny, so that the deadline is the batch's own.
    pub is_tiny: bool,
    /// The priority and size of the tasks that are packed, if any are.
    pub kind: Option<(i32, Resources)>,
    /// A node for each of those that may start before the next call, from the last to the first.
    pub seats: Vec<NodeId>,
}

impl Batch {
    /// Counts one task as granted on `node`. Any seats before that one were of no use.
    pub(super) fn take(&mut self, kind: (i32, Resources), node: NodeId) {
        self.nodes.insert(node);
        if self.wave.kind == Some(kind) {
            let seats = &mut self.wave.seats;
            seats.truncate(seats.iter().rposition(|&seat| seat == node).unwrap_or(seats.len()));
        }
    }
}
