//! Order: who is served next?
//!
//! Queues and users [`rank`] by what they hold. Within a user's pool a job's place is the
//! cost of its [`work`], or of its [`deadline`]. A job may [pass on](altruism) its turn, or leave
//! room to the [job ahead](job_ahead), and gangs [take turns](gang_turns) of their own.

pub(crate) mod altruism;
pub(crate) mod deadline;
pub(crate) mod gang_turns;
pub(crate) mod job_ahead;
pub(crate) mod rank;
pub(crate) mod work;
