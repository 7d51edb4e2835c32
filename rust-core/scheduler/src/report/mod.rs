//! What the engine tells operators and applications. Nothing here changes a decision.

mod bulletin;
pub(crate) mod explain;
pub(crate) mod headroom;
mod index;
mod journal;
mod prospect;
mod queues;
mod recent;
mod status;

pub(crate) use self::bulletin::Bulletin;
pub(crate) use self::index::Classes;
pub use self::index::{NodeReport, Part};
pub use self::journal::ContainerRecord;
pub use self::prospect::Prospect;
pub(crate) use self::queues::queues;
pub use self::recent::Figures;
pub(crate) use self::recent::{Ending, Recent};
pub use self::status::{JobStatus, QueueStatus, Reason, Status};
