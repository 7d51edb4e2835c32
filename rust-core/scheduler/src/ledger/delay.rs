//! The time that a job or a node has given up to save energy.

use frugal_model::Millis;

#[derive(Clone, Copy, Default)]
pub(crate) struct Delay {
    lost_ms: f64,
    /// The part of the time that it loses between these two moments.
    lag: f64,
    from: Millis,
    until: Millis,
}

impl Delay {
    pub fn lost_ms(self, now: Millis) -> f64 {
        self.lost_ms + self.lag * (now.min(self.until) - self.from).as_f64()
    }

    /// An agent that has not asked again by `until` has lifted its cap.
    pub fn set(&mut self, now: Millis, slowdown: f64, until: Millis) {
        *self = Self { lost_ms: self.lost_ms(now), lag: 1.0 - 1.0 / slowdown, from: now, until };
    }
}
