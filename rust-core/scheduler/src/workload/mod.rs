//! All that the engine knows of MapReduce, Spark, Tez and other frameworks. The stages ask about
//! traits, and never which framework it is.

mod maps;

use frugal_model::{AskKey, Role};

pub(crate) use self::maps::Maps;

const RETRIED_MAP_PRIORITY: i32 = 5;
const REDUCER_PRIORITY: i32 = 10;
/// Retried, opportunistic and ordinary maps.
const MAP_PRIORITIES: [i32; 3] = [RETRIED_MAP_PRIORITY, 19, 20];

/// How an application uses its containers, as far as its type tells.
#[derive(Clone, Copy)]
pub(crate) struct Workload(Framework);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Framework {
    MapReduce,
    /// YARN's default type, as the distributed shell has.
    Plain,
    SparkOrTez,
    /// Flink, a service, or anything else.
    Other,
}

impl Workload {
    pub fn of(application_type: &str) -> Self {
        Self(match application_type.to_ascii_uppercase().as_str() {
            "MAPREDUCE" => Framework::MapReduce,
            "YARN" => Framework::Plain,
            "SPARK" | "TEZ" => Framework::SparkOrTez,
            _ => Framework::Other,
        })
    }

    pub fn role(self, key: AskKey, master: bool) -> Role {
        match self.0 {
            _ if master => Role::Master,
            Framework::MapReduce if key.priority == REDUCER_PRIORITY => Role::Reducer,
            Framework::MapReduce if MAP_PRIORITIES.contains(&key.priority) => Role::Map,
            Framework::MapReduce | Framework::Plain => Role::Task,
            Framework::SparkOrTez | Framework::Other => Role::Executor,
        }
    }

    /// Whether each container runs one task. Otherwise it runs many, which YARN cannot see.
    pub fn shows_its_tasks(self) -> bool {
        matches!(self.0, Framework::MapReduce | Framework::Plain)
    }

    /// Whether it can finish with one container at a time. It asks for its maps and later for its
    /// reducers, and counts its headroom in maps.
    pub fn can_work_with_one_container(self) -> bool {
        self.0 == Framework::MapReduce
    }

    /// Whether its tasks may come in batches, each with a deadline of its own.
    pub fn has_batches(self) -> bool {
        self.0 == Framework::Plain
    }

    /// Whether a new ApplicationMaster keeps what the last one's tasks finished, and runs none of
    /// the user's work itself.
    pub fn resumes_its_work(self) -> bool {
        self.0 == Framework::MapReduce
    }

    /// Whether it is known to replace any container that is preempted. The distributed shell, for
    /// one, fails instead.
    pub fn survives_preemption(self) -> bool {
        matches!(self.0, Framework::MapReduce | Framework::SparkOrTez)
    }

    /// Whether this request is for maps that have failed, or whose output is lost.
    pub fn retries_maps_at(self, key: AskKey) -> bool {
        self.0 == Framework::MapReduce && key.priority == RETRIED_MAP_PRIORITY
    }

    /// Whether a rise in this request may mean that a task has failed. Nothing else shows that
    /// under MapReduce, whose failed tasks can exit with status 0.
    pub fn retries_at(self, key: AskKey) -> bool {
        self.0 == Framework::MapReduce
            && matches!(key.priority, RETRIED_MAP_PRIORITY | REDUCER_PRIORITY)
    }
}
