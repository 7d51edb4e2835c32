//! The few magnitudes that the stages share, so that no rule needs a threshold of its own for them.

/// The heartbeats in which a grant, or a container's end, reaches whoever acts on it.
pub(crate) const ROUND_TRIP: u64 = 2;
/// Those in which a container or an ApplicationMaster has begun its work, and shown that.
pub(crate) const START_UP: u64 = 5;
/// Those in which any job that can go on does. One that has not is stuck, or has nothing to do.
pub(crate) const QUIET: u64 = 30;
/// Those that a user waits without much loss. Spark also gives a driver 100 s to start its session.
pub(crate) const PATIENCE: u64 = 100;
/// Those after which an application that has gone says nothing of who comes next.
pub(crate) const MEMORY: u64 = 300;

/// Times or rates that come from measurements are as good as equal within this ratio,
pub(crate) const NEARLY: f64 = 0.85;
/// and a guess may be wrong by this factor.
pub(crate) const ROUGH: f64 = 2.0;

/// So many nodes are enough to choose from.
pub(crate) const FEW: usize = 4;
