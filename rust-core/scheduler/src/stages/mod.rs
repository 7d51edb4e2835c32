//! The stages of a decision. Each reads the cluster and proposes; none changes the ledger.
//!
//! [`order`] says whose turn it is. [`propose`] then takes that application's requests through the
//! others, and ends with a node for one container, or nodes for a whole gang, or with a hold.

pub(crate) mod admit;
mod crowd;
pub(crate) mod filter;
pub(crate) mod gang;
pub(crate) mod gate;
pub(crate) mod lend;
pub(crate) mod order;
pub(crate) mod pace;
pub(crate) mod place;
pub(crate) mod propose;
pub(crate) mod reclaim;
pub(crate) mod reserve;
