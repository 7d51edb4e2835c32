//! What it costs a task to run away from its data.

use std::collections::VecDeque;

use frugal_model::Locality;

use crate::ledger::Node;

/// What it adds to a task's work to read its input from its rack, or from further away, on a node
/// whose link and CPU are in balance.
const RACK_COST: f64 = 0.2;
const REMOTE_COST: f64 = 0.4;
const COMPARISONS_KEPT: usize = 15;
/// The prior counts as this many comparisons.
const PRIOR_WEIGHT: usize = 2;
/// Reading from afar loads the network even where it does not slow the task.
const LEAST_SCALE: f64 = 0.25;
const MOST_SCALE: f64 = 20.0;

/// The part that a typical task's work grows by on `node`.
pub(crate) fn prior(locality: Locality, node: &Node) -> f64 {
    let cost = match locality {
        Locality::Host => 0.0,
        Locality::Rack => RACK_COST,
        Locality::Any => REMOTE_COST,
    };
    cost * node.rating.link_burden()
}

/// How much more distance costs one kind of task than the prior says.
pub(super) struct Penalty {
    pub scale: f64,
    comparisons: VecDeque<f64>,
}

impl Default for Penalty {
    fn default() -> Self {
        Self { scale: 1.0, comparisons: VecDeque::new() }
    }
}

impl Penalty {
    /// Learns from two tasks on one node, whose speed then does not matter: one that had its data
    /// there, and one whose prior was `distance` and that took `ratio` times as long.
    pub fn compare(&mut self, ratio: f64, distance: f64) {
        self.comparisons.push_front((ratio - 1.0) / distance);
        self.comparisons.truncate(COMPARISONS_KEPT);
        let mut scales =
            Vec::from_iter(self.comparisons.iter().copied().chain([1.0; PRIOR_WEIGHT]));
        scales.sort_by(f64::total_cmp);
        self.scale = scales[scales.len() / 2].clamp(LEAST_SCALE, MOST_SCALE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_long_task_teaches_nothing_and_several_alike_do() {
        let mut penalty = Penalty::default();
        penalty.compare(40.0, RACK_COST);
        assert_eq!(penalty.scale, 1.0);
        (0..4).for_each(|_| penalty.compare(1.5, RACK_COST));
        assert_eq!(penalty.scale * RACK_COST, 0.5);
    }
}
