//! How far the ResourceManager is behind with the nodes' heartbeats.
//!
//! Heartbeats wait in its queues when it is busy, and are not read at all in a garbage collection.
//! Neither is a node's fault, so that time does not count towards a node's silence.

use frugal_model::Millis;

#[derive(Default)]
pub(super) struct Backlog {
    pub behind: Millis,
    /// Until then, a heartbeat that is less late does not show that it has caught up.
    holds_until: Millis,
}

impl Backlog {
    /// Notes that a heartbeat was read, or would have been, so `late`. The latest of them counts
    /// in full, and half as much after each `hold`.
    pub fn note(&mut self, now: Millis, late: Millis, hold: Millis) {
        if late >= self.behind || now > self.holds_until {
            self.behind = late.max(Millis(self.behind.0 / 2));
            self.holds_until = now + hold;
        }
    }
}
