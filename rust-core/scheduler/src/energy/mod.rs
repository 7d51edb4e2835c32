//! Energy: what agents and Spark's plugin post, what they are answered, and the accounts.
//!
//! The decision itself is in `stages/pace`.

mod book;
mod matching;
mod posts;
mod profile;

pub(crate) use self::book::{Book, Job};
pub use self::book::{Draw, Energy, JobEnergy, Joules, NodeEnergy};
pub use self::matching::Demand;
pub use self::posts::{Activity, Lease, RunningTask, Stage, Stages, Use};
pub use self::profile::{Profile, Reference, Step};
