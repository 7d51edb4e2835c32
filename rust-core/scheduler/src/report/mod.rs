//! What the engine tells operators and applications. Nothing here changes a decision.

mod audit;
mod bulletin;
mod cluster;
mod energy;
pub(crate) mod explain;
pub(crate) mod headroom;
mod index;
mod journal;
mod learned;
mod prospect;
mod queues;
mod recent;
mod status;
mod survey;
mod text;

pub use self::audit::Findings;
pub(crate) use self::bulletin::Bulletin;
pub use self::cluster::ClusterReport;
pub(crate) use self::index::Classes;
pub use self::index::{NodeReport, Part};
pub use self::journal::ContainerRecord;
pub use self::prospect::Prospect;
pub use self::queues::QueueReport;
pub(crate) use self::recent::{Ending, Recent};
pub use self::recent::{Figures, Span};
pub use self::status::{JobStatus, QueueStatus, Reason, Status};
pub(crate) use self::survey::Sources;
pub use self::survey::{SLICE_WORK, Survey};
pub use self::text::plain;
