//! The plain types that Frugal's crates share: ids, time, resources, hardware and what a job asks.

#![forbid(unsafe_code)]

pub mod constraint;
mod container;
mod figure;
mod hardware;
pub mod hints;
mod ids;
mod resources;
mod speed;
mod submission;
mod time;

pub use container::{Locality, Outcome, Owner, Role};
pub use figure::check_figure;
pub use hardware::{Ailment, Allowance, Cause, Cores, Disk, Hardware, Strain};
pub use hints::Hints;
pub use ids::{AppId, AskKey, ContainerId, NodeId, PartitionId, Place, QueueId};
pub use resources::{MAX_RESOURCE_TYPES, Resources};
pub use speed::{Source, Speed};
pub use submission::Submission;
pub use time::Millis;
