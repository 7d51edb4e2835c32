//! What an agent and Spark's plugin post, and the lease that an agent gets back.

use std::collections::BTreeMap;

use frugal_model::{Millis, check_figure};
use serde::{Deserialize, Serialize};

use super::{Demand, Draw, Profile};

const MOST_JOULES: f64 = 1e12;
const MOST_STAGES: f64 = 256.0;
const MOST_TASKS: f64 = 2048.0;
const LONGEST_PROBLEM: f64 = 1000.0;

/// What a node has done since its last post was answered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    /// What it draws now, if it has a meter or a profile.
    pub draw: Option<Draw>,
    /// What it has used, idle power included.
    pub joules: f64,
    /// Every application that its NodeManager holds, by YARN's id.
    pub jobs: BTreeMap<String, Use>,
    /// Its profile, if it would take a cap now.
    pub profile: Option<Profile>,
    /// Why it does not measure or pace as its operator asked.
    pub problem: Option<String>,
}

/// One application's part of an [`Activity`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Use {
    /// Its share of the node's.
    pub joules: f64,
    /// What its containers did.
    pub demand: Demand,
}

impl Activity {
    pub(crate) fn check(&self) -> Result<(), String> {
        check_figure("joules", self.joules, 0.0..=MOST_JOULES)?;
        check_figure("watts", self.draw.map_or(0.0, |it| it.watts), 0.0..=1e6)?;
        let problem = self.problem.as_ref().map_or(0, String::len);
        check_figure("the problem's length", problem as f64, 0.0..=LONGEST_PROBLEM)?;
        for job in self.jobs.values() {
            check_figure("a job's joules", job.joules, 0.0..=MOST_JOULES)?;
            job.demand.check()?;
        }
        self.profile.as_ref().map_or(Ok(()), Profile::check)
    }
}

/// How slowly a node may run for each application. One that is not named needs full speed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lease {
    /// The least ceiling, by YARN's id.
    pub mhz: BTreeMap<String, u32>,
    /// For how long it holds.
    pub for_ms: Millis,
    /// Whether it may soon change, so that the agent should ask again at its next heartbeat.
    pub is_fleeting: bool,
}

/// What Spark's plugin says of one application.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Stages {
    /// YARN's id for it.
    pub id: String,
    /// Those of its running jobs that have not ended.
    pub stages: Vec<Stage>,
}

/// One stage.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Stage {
    /// Spark's id.
    pub id: u32,
    /// The stages whose output it reads.
    pub parents: Vec<u32>,
    /// How many of its tasks have yet to start.
    pub waiting: u32,
    /// Those that run.
    pub running: Vec<RunningTask>,
}

/// One task of a stage.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct RunningTask {
    /// Where it runs.
    pub host: String,
    /// For how long it has run.
    pub age_ms: Millis,
    /// Its input, if that is known.
    pub bytes: Option<u64>,
}

impl Stages {
    pub(crate) fn check(&self) -> Result<(), String> {
        check_figure("the number of stages", self.stages.len() as f64, 0.0..=MOST_STAGES)?;
        let tasks: usize = self.stages.iter().map(|it| it.running.len() + it.parents.len()).sum();
        check_figure("the number of tasks and parents", tasks as f64, 0.0..=MOST_TASKS)
    }
}
