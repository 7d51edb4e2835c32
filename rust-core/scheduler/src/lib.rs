//! Frugal's scheduling engine.

#![forbid(unsafe_code)]

pub mod config;
mod event;
mod ids;
mod resources;
mod time;

pub use config::Config;
pub use event::{Decision, Event, Grant, Locality, Outcome, Owner, Refusal};
pub use ids::{AppId, AskKey, ContainerId, NodeId, PartitionId, Place, QueueId};
pub use resources::{MAX_RESOURCE_TYPES, Resources};
pub use time::Millis;
