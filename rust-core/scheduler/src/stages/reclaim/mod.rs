//! Reclaim: whose containers make way?
//!
//! [Lent tasks](lent_tasks) go when the room is needed, and [lasting loans](lasting_loans) when they
//! block an application. Anything else goes only by the operator's [preemption](preempt). Each ranks
//! its candidates by what their end would lose, and all use one chooser of [`victims`].

pub(crate) mod lasting_loans;
pub(crate) mod lent_tasks;
pub(crate) mod preempt;
mod victims;
