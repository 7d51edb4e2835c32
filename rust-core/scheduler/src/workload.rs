//! What an application's containers are, as far as its type and their priorities tell.

use serde::{Deserialize, Serialize};

use crate::{AskKey, Submission};

/// How an application uses its containers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Workload {
    /// One task each. A map never waits for another task; a reducer waits for every map.
    MapReduce,
    /// One task each, which may wait for the others: YARN's default type, as the distributed
    /// shell has.
    Tasks,
    /// Many tasks each, for as long as the application likes: Spark, Flink, Tez and any type
    /// that is unknown here.
    Executors,
}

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

const RETRIED_MAP_PRIORITY: i32 = 5;
const REDUCER_PRIORITY: i32 = 10;
/// Retried, opportunistic and ordinary maps.
const MAP_PRIORITIES: [i32; 3] = [RETRIED_MAP_PRIORITY, 19, 20];

impl Workload {
    pub fn of(application_type: &str) -> Self {
        match application_type.to_ascii_uppercase().as_str() {
            "MAPREDUCE" => Self::MapReduce,
            "YARN" => Self::Tasks,
            _ => Self::Executors,
        }
    }

    pub fn role(self, key: AskKey, master: bool) -> Role {
        match self {
            _ if master => Role::Master,
            Self::MapReduce if key.priority == REDUCER_PRIORITY => Role::Reducer,
            Self::MapReduce if MAP_PRIORITIES.contains(&key.priority) => Role::Map,
            Self::MapReduce | Self::Tasks => Role::Task,
            Self::Executors => Role::Executor,
        }
    }

    /// Whether a new ApplicationMaster keeps what the last one's tasks finished, and runs none of
    /// the user's work itself.
    pub fn resumes_its_work(self) -> bool {
        self == Self::MapReduce
    }

    /// Whether a rise in this ask may mean that a task has failed. Nothing else shows that under
    /// MapReduce, whose failed tasks can exit with status 0.
    pub fn retries_at(self, key: AskKey) -> bool {
        self == Self::MapReduce && matches!(key.priority, RETRIED_MAP_PRIORITY | REDUCER_PRIORITY)
    }
}

impl Submission {
    /// Whether its framework is known to replace any container that is preempted. The distributed
    /// shell, for one, fails instead.
    pub(crate) fn survives_preemption(&self) -> bool {
        ["SPARK", "TEZ"].iter().any(|known| known.eq_ignore_ascii_case(&self.application_type))
    }
}

impl Role {
    /// Whether the container runs one task and then ends.
    pub fn is_one_task(self) -> bool {
        matches!(self, Self::Map | Self::Reducer | Self::Task)
    }
}
