//! Energy: what agents and Spark's plugin post, what they are answered, and the accounts.
//!
//! The decision itself is in `stages/pace.rs`.

mod book;
mod matching;
mod posts;
mod profile;

pub(crate) use self::book::{Book, Job};
pub use self::book::{Draw, Energy, JobEnergy, Joules, NodeEnergy};
pub use self::matching::Demand;
pub use self::posts::{Activity, Lease, RunningTask, Stage, Stages, Use};
pub use self::profile::{Profile, Reference, Step};

use std::ops::RangeInclusive;

/// Fails with the field's name unless the figure is one that a machine could have.
fn check(field: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), String> {
    match range.contains(&value) {
        true => Ok(()),
        false => Err(format!(
            "{field} is {value}, which is not between {} and {}",
            range.start(),
            range.end()
        )),
    }
}
