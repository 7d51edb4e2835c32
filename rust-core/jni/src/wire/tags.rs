//! The first word of each record in a batch of events.

pub const CLOCK: i64 = 1;
pub const PARTITION_DECLARED: i64 = 2;
pub const NODE_ADDED: i64 = 3;
pub const NODE_CHANGED: i64 = 4;
pub const NODE_HEARTBEAT: i64 = 5;
pub const NODE_REMOVED: i64 = 6;
pub const APP_ADDED: i64 = 7;
pub const APP_PRIORITISED: i64 = 8;
pub const APP_HEARTBEAT: i64 = 9;
pub const ATTEMPT_ENDED: i64 = 10;
pub const APP_REMOVED: i64 = 11;
pub const ASKED: i64 = 12;
pub const ASKED_AT: i64 = 13;
pub const BLACKLISTED: i64 = 14;
pub const CONTAINER_RECOVERED: i64 = 15;
pub const CONTAINER_ENDED: i64 = 16;
pub const CONTAINER_VACATED: i64 = 17;
pub const RECOVERY: i64 = 18;
pub const PANIC: i64 = 19;
pub const NODE_PROBED: i64 = 20;
pub const APP_MOVED: i64 = 21;
pub const REQUEUED: i64 = 22;
pub const NODE_DESCRIBED: i64 = 23;
pub const NODES_AILING: i64 = 24;
pub const CONSTRAINED: i64 = 25;
pub const CONTAINER_TAGGED: i64 = 26;
