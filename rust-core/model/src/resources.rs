//! Amounts of memory, vcores and any further resource type.

use std::array;
use std::cmp::Ordering;
use std::ops::{Add, AddAssign, Sub, SubAssign};

use serde::Serialize;

/// The most resource types that a cluster may define, memory and vcores included.
pub const MAX_RESOURCE_TYPES: usize = 8;

/// An amount of each resource type, in Hadoop's order: megabytes of memory, vcores, then the
/// cluster's own types. A difference may be negative, as on a node that shrank under its load.
#[derive(Clone, Copy, Debug, Default, Eq, Serialize)]
pub struct Resources(pub [i64; MAX_RESOURCE_TYPES]);

impl Resources {
    /// Nothing of any type.
    pub const ZERO: Self = Self([0; MAX_RESOURCE_TYPES]);

    /// Memory and vcores alone.
    pub const fn new(memory_mb: i64, vcores: i64) -> Self {
        let mut amounts = [0; MAX_RESOURCE_TYPES];
        amounts[0] = memory_mb;
        amounts[1] = vcores;
        Self(amounts)
    }

    /// The memory, in megabytes.
    #[inline]
    pub fn memory_mb(self) -> i64 {
        self.0[0]
    }

    /// The virtual cores.
    pub fn vcores(self) -> i64 {
        self.0[1]
    }

    /// Whether `room` has enough of every type that this amount uses.
    #[inline]
    pub fn fits_in(self, room: Self) -> bool {
        self.pairs(room).all(|(need, have)| need <= have.max(0))
    }

    /// The smaller amount of each type.
    pub fn min(self, other: Self) -> Self {
        self.zip(other, i64::min)
    }

    /// The larger amount of each type.
    pub fn max(self, other: Self) -> Self {
        self.zip(other, i64::max)
    }

    /// Each amount times `factor`, rounded down, but not for the error in a share such as 0.7.
    pub fn scaled(self, factor: f64) -> Self {
        self.zip_used(self, |amount, _| (amount as f64 * factor + 1e-3) as i64)
    }

    /// That share of each amount, rounded up.
    pub fn part(self, share: f64) -> Self {
        self.zip_used(self, |amount, _| (amount as f64 * share - 1e-3).ceil() as i64)
    }

    /// Each amount raised to a multiple of `step`, where the step has any of that type.
    pub fn rounded_up(self, step: Self) -> Self {
        self.zip_used(step, |amount, step| match step {
            ..=0 => amount,
            _ => amount.saturating_add(step - 1) / step * step,
        })
    }

    /// Each amount lowered to a multiple of `step`, where the step has any of that type.
    pub fn rounded_down(self, step: Self) -> Self {
        self.zip_used(step, |amount, step| amount - amount % step.max(1))
    }

    /// The largest share of `whole` that this amount takes of any one type.
    #[inline]
    pub fn dominant_share(self, whole: Self) -> f64 {
        self.pairs(whole)
            .filter(|&(part, _)| part > 0)
            .map(|(part, whole)| part as f64 / whole.max(1) as f64)
            .fold(0.0, f64::max)
    }

    /// Compares as Hadoop does: by the largest share of `whole`, and then by the next.
    pub fn compare(self, other: Self, whole: Self) -> Ordering {
        let shares = |amounts: Self| {
            let mut shares: [f64; MAX_RESOURCE_TYPES] =
                array::from_fn(|at| amounts.0[at].max(0) as f64 / whole.0[at].max(1) as f64);
            shares.sort_by(|a, b| b.total_cmp(a));
            shares
        };
        shares(self).partial_cmp(&shares(other)).unwrap_or(Ordering::Equal)
    }

    /// The cosine of the angle between two amounts, each type measured against `whole`.
    pub fn alignment(self, other: Self, whole: Self) -> f64 {
        let dot = |one: Self, other: Self| -> f64 {
            let products = one.pairs(other).map(|(a, b)| a.max(0) as f64 * b.max(0) as f64);
            products.zip(whole.0).map(|(it, whole)| it / (whole.max(1) as f64).powi(2)).sum()
        };
        dot(self, other) / (dot(self, self) * dot(other, other)).sqrt().max(f64::MIN_POSITIVE)
    }

    /// How many containers of `size` this room holds.
    pub fn holds(self, size: Self) -> i64 {
        self.pairs(size)
            .filter(|&(_, need)| need > 0)
            .map(|(have, need)| have.max(0) / need)
            .min()
            .unwrap_or(0)
    }

    /// One bit for each type of which there is any.
    #[inline]
    pub fn types(self) -> u8 {
        let bits = self.0.iter().enumerate();
        bits.fold(0, |mask, (bit, &amount)| mask | u8::from(amount > 0) << bit)
    }

    fn pairs(self, other: Self) -> impl Iterator<Item = (i64, i64)> {
        self.0.into_iter().zip(other.0)
    }

    fn zip(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self(array::from_fn(|at| combine(self.0[at], other.0[at])))
    }

    /// The same where nothing stays nothing, which spares most types a division.
    fn zip_used(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        self.zip(other, |amount, other| if amount == 0 { 0 } else { combine(amount, other) })
    }
}

/// The derived comparison would call the C library.
impl PartialEq for Resources {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.pairs(*other).fold(0, |bits, (a, b)| bits | (a ^ b)) == 0
    }
}

impl Add for Resources {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl Sub for Resources {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }
}

impl AddAssign for Resources {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Resources {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
