//! How many applications a queue holds at once.

use frugal_model::{QueueId, Resources};

use super::queue::UNLIMITED;
use super::{Bounds, Config, ratio};

/// A queue's limit on applications, as the operator wrote it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Intake {
    pub most: usize,
    /// Whether the queue has only as large a part of `most` as it is promised of the cluster.
    pub follows_guarantee: bool,
    /// The part of the queue's limit that one user has.
    pub of_user: f64,
}

impl Intake {
    pub const OPEN: Self = Self { most: UNLIMITED, follows_guarantee: false, of_user: 1.0 };
}

/// The most applications that a queue holds at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ApplicationLimits {
    /// Of all users.
    pub all: usize,
    /// Of any one.
    pub of_user: usize,
}

impl Config {
    /// A queue's limits, from each partition's label and capacity and the queue's bounds there.
    /// Beside an absolute size, what a percentage or a weight comes to changes with every node.
    pub fn application_limits<'a>(
        &self,
        id: QueueId,
        partitions: impl IntoIterator<Item = (&'a str, Resources, Bounds)>,
    ) -> ApplicationLimits {
        let queue = &self.queues[id.0];
        let Intake { most, follows_guarantee, of_user } = queue.applications;
        let mut part: f64 = 1.0;
        if follows_guarantee && self.has_sizes {
            let known = partitions.into_iter().filter(|(label, capacity, _)| {
                capacity.memory_mb() > 0 && queue.shares.contains_key(*label)
            });
            let parts = known.map(|(_, capacity, bounds)| self.part(bounds.guarantee, capacity));
            // A job may come before the first node does.
            part = parts.reduce(f64::max).unwrap_or(1.0);
        } else if follows_guarantee {
            part = queue.largest_guarantee;
        }
        let all = scaled(most, part);
        ApplicationLimits { all, of_user: scaled(all, of_user) }
    }

    fn part(&self, size: Resources, whole: Resources) -> f64 {
        match self.counts_vcores {
            true => size.dominant_share(whole),
            false => ratio(size.memory_mb() as f64, whole.memory_mb() as f64),
        }
    }
}

/// The margin keeps 29% of 100 from coming to 28.
fn scaled(most: usize, part: f64) -> usize {
    (most as f64 * part + 1e-6) as usize
}
