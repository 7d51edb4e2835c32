//! Names for things. The caller chooses them, except for the containers that the engine grants.

use serde::Serialize;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($number:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub struct $name(pub $number);
    };
}

id! {
    /// One registration of a NodeManager. A node that comes back gets a new id.
    NodeId(u32)
}

id! {
    /// An application, over all of its attempts. Never reused.
    AppId(u32)
}

id! {
    /// A container. The engine counts its grants up from 1; the caller numbers the containers
    /// that it recovers below 0.
    ContainerId(i64)
}

id! {
    /// A position in the list of queues.
    QueueId(usize)
}

id! {
    /// A node label.
    PartitionId(u32)
}

id! {
    /// A host or a rack, as a 64-bit hash of its name. Applications may name any place, so a
    /// table of names would grow without bound.
    Place(u64)
}

impl PartitionId {
    /// The nodes without a label. It needs no declaring.
    pub const DEFAULT: Self = Self(0);
}

impl Place {
    /// YARN's `*`.
    pub const ANY: Self = Self(0);
}

/// Tells one ask of an application from its others. Lower keys are served first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct AskKey {
    /// The request's priority.
    pub priority: i32,
    /// YARN's allocation request id.
    pub request: i64,
}
