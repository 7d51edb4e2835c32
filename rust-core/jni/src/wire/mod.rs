//! The layout of what crosses the bridge in a `long[]`.
//!
//! A record is a tag and then its fields, one word each, with three exceptions. Resources take a
//! word for each of the cluster's types. A list is its length and then its items. A text is its
//! length in bytes and then its UTF-8, eight bytes to a word, lowest first.
//!
//! `Batch.java` writes what [`Batch`] reads, and `Decisions.java` reads what [`Answer`] writes.

mod answer;
mod batch;
pub mod tags;

pub use answer::Answer;
pub use batch::{Batch, Malformed, Record};

/// The jar must have the same. Raise the protocol with any change to a layout or a signature.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), ", protocol 11");

/// Stands for an absent id or time.
pub const NONE: i64 = -1;

const WORD_BYTES: usize = size_of::<i64>();
