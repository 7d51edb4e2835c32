//! A queue's [`Bounds`] as operators are shown them: in sizes, and as shares.

use frugal_model::Resources;
use serde::Serialize;

use super::{Bounds, Config};

/// A partition so large that rounding hides nothing of a share.
const VAST: Resources = Resources::new(1 << 40, 1 << 40);

/// One queue's bounds in one partition.
#[derive(Clone, Copy, Serialize)]
pub struct Portions {
    /// What it is promised.
    pub guarantee: Portion,
    /// What it may never pass.
    pub ceiling: Portion,
}

/// A size, with its shares of the parent queue and of the partition.
#[derive(Clone, Copy, Serialize)]
pub struct Portion {
    /// In whole units.
    pub size: Resources,
    of_parent: f64,
    of_partition: f64,
}

impl Config {
    /// Those of every queue, in order, in the partition with this label and capacity.
    pub fn portions(&self, label: &str, capacity: Resources) -> Vec<Portions> {
        let [real, nominal] = [capacity, VAST].map(|whole| self.bounds(label, whole));
        let portion = |at: usize, side: fn(Bounds) -> Resources| {
            let of = |at: usize| share(side(real[at]), capacity, side(nominal[at]));
            let of_parent = ratio(of(at), self.queues[at].parent.map_or(1.0, |it| of(it.0)));
            Portion { size: side(real[at]), of_parent, of_partition: of(at) }
        };
        let both = |at| Portions {
            guarantee: portion(at, |bounds| bounds.guarantee),
            ceiling: portion(at, |bounds| bounds.ceiling),
        };
        (0..self.queues.len()).map(both).collect()
    }
}

/// The part of `whole` that `size` is. A share that the operator gave comes back as it was written,
/// although its size is rounded, and even while there are no nodes.
fn share(size: Resources, whole: Resources, of_vast: Resources) -> f64 {
    let [size, whole, of_vast, vast] = [size, whole, of_vast, VAST].map(|it| it.memory_mb() as f64);
    let written = of_vast / vast;
    if (whole * written - size).abs() <= 1.0 { written } else { ratio(size, whole) }
}

/// 0 where there is no whole.
pub fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
