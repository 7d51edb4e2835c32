//! What each queue is promised of a partition, and what it may never pass.

use std::collections::BTreeSet;

use frugal_model::{MAX_RESOURCE_TYPES, QueueId, Resources};
use serde::Serialize;

use super::{Config, Format, Queue};

/// What one queue is promised of one partition, and what it may never pass there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Bounds {
    /// Siblings share in proportion to this, beyond it too.
    pub guarantee: Resources,
    /// The whole partition for a queue without a ceiling.
    pub ceiling: Resources,
}

/// How much of one resource type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Amount {
    Size(f64),
    /// From 0 to 1.
    Part(f64),
    Weight(f64),
}

pub(super) type Amounts = [Amount; MAX_RESOURCE_TYPES];
pub(super) const ALL: Amounts = [Amount::Part(1.0); MAX_RESOURCE_TYPES];
pub(super) const NOTHING: Amounts = [Amount::Part(0.0); MAX_RESOURCE_TYPES];

/// A queue's terms in one partition, as the operator wrote them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Share {
    /// Of its parent's guarantee.
    pub claim: Amounts,
    /// What a weight comes to at least.
    pub floor: Resources,
    /// A part is of the parent's ceiling under Capacity, and of the partition under Fair.
    pub most: Amounts,
}

/// A share in one resource type.
#[derive(Clone, Copy, PartialEq)]
struct TypeShare {
    claim: Amount,
    floor: f64,
    most: Amount,
}

impl TypeShare {
    const NONE: Self = Self { claim: Amount::Part(0.0), floor: 0.0, most: Amount::Part(0.0) };
    const WHOLE: Self = Self { claim: Amount::Part(1.0), floor: 0.0, most: Amount::Part(1.0) };

    fn of(queue: &Queue, label: &str, kind: usize) -> Self {
        let unset = if queue.parent.is_some() { Self::NONE } else { Self::WHOLE };
        queue.shares.get(label).map_or(unset, |share| Self {
            claim: share.claim[kind],
            floor: share.floor.0[kind] as f64,
            most: share.most[kind],
        })
    }

    /// As far as they can be told without knowing the partition's size.
    fn nominal(self) -> Self {
        Self {
            claim: if let Amount::Size(size) = self.claim {
                Amount::Weight(size)
            } else {
                self.claim
            },
            floor: 0.0,
            most: if let Amount::Size(_) = self.most { Amount::Part(1.0) } else { self.most },
        }
    }
}

/// A queue's bounds in one resource type.
#[derive(Clone, Copy, Default)]
pub(super) struct Range {
    pub guarantee: f64,
    pub ceiling: f64,
}

impl Config {
    /// The bounds of every queue, in order, in the partition with this label and capacity.
    pub fn bounds(&self, label: &str, capacity: Resources) -> Vec<Bounds> {
        self.solve_all(label, capacity, &vec![true; self.queues.len()], |amount| amount)
    }

    /// Each queue's share while only some leaves are active, in whole units: what the Fair
    /// Scheduler calls the instantaneous fair share.
    pub fn shares_among(
        &self,
        label: &str,
        capacity: Resources,
        is_active: impl Fn(QueueId) -> bool,
    ) -> Vec<Resources> {
        let mut active = vec![false; self.queues.len()];
        for (at, queue) in self.queues.iter().enumerate().rev() {
            active[at] |= queue.is_leaf && is_active(QueueId(at));
            if let Some(parent) = queue.parent {
                active[parent.0] |= active[at];
            }
        }
        let bounds = self.solve_all(label, capacity, &active, f64::floor);
        bounds.into_iter().map(|bounds| bounds.guarantee).collect()
    }

    /// The bounds as shares of a partition, as far as percentages and weights tell.
    fn nominal_bounds(&self, label: &str) -> Vec<Range> {
        let terms = self.queues.iter().map(|queue| TypeShare::of(queue, label, 0).nominal());
        self.solve(&Vec::from_iter(terms), 1.0, |amount| amount)
    }

    pub(super) fn note_nominal_shares(&mut self) {
        let ranges = self.nominal_bounds("");
        for (queue, range) in self.queues.iter_mut().zip(ranges) {
            (queue.guarantee, queue.ceiling) = (range.guarantee, range.ceiling);
            if let Some(Amount::Weight(weight)) = queue.shares.get("").map(|it| it.claim[0]) {
                queue.weight = Some(weight);
            }
        }
        let shares = || self.queues.iter().flat_map(|queue| &queue.shares);
        self.has_sizes =
            shares().flat_map(|(_, it)| it.claim).any(|it| matches!(it, Amount::Size(_)));
        for label in BTreeSet::from_iter(shares().map(|(label, _)| label.clone())) {
            let ranges = self.nominal_bounds(&label);
            for (queue, range) in self.queues.iter_mut().zip(ranges) {
                queue.largest_guarantee = queue.largest_guarantee.max(range.guarantee);
            }
        }
    }

    fn solve_all(
        &self,
        label: &str,
        capacity: Resources,
        active: &[bool],
        round: fn(f64) -> f64,
    ) -> Vec<Bounds> {
        // A label that no queue has terms for is shared as the unlabelled nodes are.
        let has_terms = self.queues[1..].iter().any(|queue| queue.shares.contains_key(label));
        let key = if has_terms { label } else { "" };
        let none = Bounds { guarantee: Resources::ZERO, ceiling: Resources::ZERO };
        let mut all = vec![none; self.queues.len()];
        // The margin keeps the error in a share such as 0.7 from costing a unit.
        let whole_units = |amount: f64| (amount + 1e-3) as i64;
        for (kind, &total) in capacity.0.iter().enumerate().filter(|&(_, &total)| total > 0) {
            let terms = self.queues.iter().zip(active).map(|(queue, &is_active)| {
                if is_active && queue.reaches(label) {
                    TypeShare::of(queue, key, kind)
                } else {
                    TypeShare::NONE
                }
            });
            let terms = Vec::from_iter(terms);
            let ranges = self.solve(&terms, total as f64, round);
            for ((bounds, range), terms) in all.iter_mut().zip(ranges).zip(terms) {
                let is_rounded = self.rounds_weights && matches!(terms.claim, Amount::Weight(_));
                bounds.guarantee.0[kind] =
                    whole_units(if is_rounded { range.guarantee.round() } else { range.guarantee });
                bounds.ceiling.0[kind] = whole_units(range.ceiling);
            }
        }
        all
    }

    /// Hands `total` of one resource type down the tree.
    fn solve(&self, terms: &[TypeShare], total: f64, round: fn(f64) -> f64) -> Vec<Range> {
        let mut ranges = vec![Range::default(); self.queues.len()];
        let mut children = vec![Vec::new(); self.queues.len()];
        for (at, queue) in self.queues.iter().enumerate() {
            let above = queue.parent.map_or(total, |parent| ranges[parent.0].ceiling);
            let own = match (terms[at].most, self.format) {
                (Amount::Part(part), Format::Capacity) => part * above,
                (Amount::Part(part), Format::Fair) => part * total,
                (Amount::Size(size) | Amount::Weight(size), _) => size,
            };
            ranges[at].ceiling = own.max(terms[at].floor).min(above);
            match queue.parent {
                Some(_) if terms[at] == TypeShare::NONE => {}
                Some(parent) => children[parent.0].push(at),
                None => ranges[at].guarantee = total,
            }
        }
        for (parent, children) in children.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            let whole = ranges[parent].guarantee;
            let siblings =
                Vec::from_iter(children.iter().map(|&at| (terms[at], ranges[at].ceiling)));
            let parts = match self.format {
                Format::Capacity => divide_in_turn(whole, &siblings),
                Format::Fair => divide_fairly(whole, &siblings, round),
            };
            for (&at, part) in children.iter().zip(parts) {
                ranges[at].guarantee = part;
            }
        }
        ranges
    }
}

/// Sizes come first, then parts of what they leave, and weights share the rest. Sizes or parts
/// that come to more than there is shrink in proportion.
fn divide_in_turn(whole: f64, siblings: &[(TypeShare, f64)]) -> Vec<f64> {
    let (mut sizes, mut parts, mut weights) = (0.0, 0.0, 0.0);
    for (terms, _) in siblings {
        match terms.claim {
            Amount::Size(size) => sizes += size,
            Amount::Part(part) => parts += part,
            Amount::Weight(weight) => weights += weight,
        }
    }
    let after_sizes = f64::max(whole - sizes, 0.0);
    let after_parts = after_sizes * f64::max(1.0 - parts, 0.0);
    let part = |(terms, _): &(TypeShare, f64)| match terms.claim {
        Amount::Size(size) if sizes > whole => size / sizes * whole,
        Amount::Size(size) => size,
        Amount::Part(part) => after_sizes * part / f64::max(parts, 1.0),
        Amount::Weight(weight) => after_parts * weight / f64::max(weights, f64::MIN_POSITIVE),
    };
    siblings.iter().map(part).collect()
}

/// Each gets its weight times one rate, kept between its floor and its ceiling. The rate is the
/// lowest at which all is given out.
fn divide_fairly(whole: f64, siblings: &[(TypeShare, f64)], round: fn(f64) -> f64) -> Vec<f64> {
    let weight =
        |terms: &TypeShare| if let Amount::Weight(weight) = terms.claim { weight } else { 0.0 };
    let parts_at = |rate: f64| {
        let part = move |(terms, ceiling): &(TypeShare, f64)| {
            round((weight(terms) * rate).max(terms.floor).min(*ceiling))
        };
        siblings.iter().map(part)
    };
    let weights = siblings.iter().map(|(terms, _)| weight(terms)).filter(|&weight| weight > 0.0);
    let highest = (whole + 1.0) / weights.fold(f64::MAX, f64::min);
    parts_at(water_level(whole, highest, |rate| parts_at(rate).sum())).collect()
}

/// The lowest level at which what is `given` comes to `whole`, or else the `highest`.
pub fn water_level(whole: f64, highest: f64, given: impl Fn(f64) -> f64) -> f64 {
    /// Enough to find a share of any real cluster to within a small part of one unit.
    const HALVINGS: usize = 70;
    let (mut low, mut high) = (0.0, highest);
    for _ in 0..HALVINGS {
        let level = f64::midpoint(low, high);
        *(if given(level) < whole { &mut low } else { &mut high }) = level;
    }
    high
}
