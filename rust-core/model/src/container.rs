//! What a container is for, where it lies and how it ends.

use serde::{Deserialize, Serialize};

use crate::{AppId, AskKey};

/// What one container is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The application master.
    Master,
    /// A MapReduce map.
    Map,
    /// A MapReduce reducer.
    Reducer,
    /// One task of a plain YARN application.
    Task,
    /// Any number of tasks.
    Executor,
}

impl Role {
    /// Whether the container runs one task and then ends.
    pub fn is_one_task(self) -> bool {
        matches!(self, Self::Map | Self::Reducer | Self::Task)
    }
}

/// How a container ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It exited by itself with status 0.
    Succeeded,
    /// It exited by itself with another status, or its node killed it for passing a limit.
    Failed,
    /// It was released, killed, lost or expired, or the caller could not apply its grant.
    Interrupted,
}

/// How near a container is to where it was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Locality {
    /// Lowers the host's, the rack's and the `*` row, all of which are above zero.
    Host,
    /// Lowers the rack's and the `*` row.
    Rack,
    /// Lowers the `*` row.
    Any,
}

/// Whose a recovered container is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    /// The application.
    pub app: AppId,
    /// The ask that it was granted for.
    pub key: AskKey,
    /// Whether the application master runs in it.
    pub master: bool,
    /// Whether it was granted as a loan.
    pub loan: bool,
}
