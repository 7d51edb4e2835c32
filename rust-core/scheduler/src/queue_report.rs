//! The queues, as an operator's tools show them.

use serde::Serialize;

use crate::Engine;

impl Engine {
    /// Every queue, in the order of the settings.
    pub fn queues(&self) -> impl Serialize {
        Vec::from_iter(self.config().queues.iter().map(|queue| &queue.path))
    }
}
