//! Which tasks have failed, and which nodes are to blame for that.

mod nodes;
mod verdicts;

pub(crate) use self::nodes::{Health, Standing};
pub(crate) use self::verdicts::{Ended, Verdicts};
