//! What a scenario file describes. Nodes and jobs are known by their positions in it.

mod agent;
mod claims;
mod jobs;
mod names;
mod parse;
mod replay;
mod settings;
mod words;

use std::path::Path;
use std::{fs, io};

use frugal_scheduler::config::Notice;
use frugal_scheduler::{Config, Hardware, Millis, PartitionId, Place, Resources};
use thiserror::Error;

pub(crate) use self::agent::hardware;
pub(crate) use self::claims::{Claim, Deadline, Milestone, Moment, Subject};
pub(crate) use self::jobs::{
    Bound, Group, Job, MAP_PRIORITY, Phase, RETRY_PRIORITY, Role, Site, Stages,
};
pub(crate) use self::names::Name;
use crate::stock::Terms;

/// A cluster, its jobs, what happens to them, and what should come of it.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) config: Config,
    pub(crate) notices: Vec<Notice>,
    /// With these, a model of the stock scheduler takes the engine's place.
    pub(crate) stock: Option<Terms>,
    /// How long the ResourceManager waits for a silent node.
    pub(crate) node_expiry: Millis,
    /// The name of each partition but the default one.
    pub(crate) labels: Vec<String>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) jobs: Vec<Job>,
    pub(crate) script: Vec<(Millis, Happening)>,
    pub(crate) expectations: Vec<Expectation>,
}

/// Why a scenario file cannot be played.
#[derive(Debug, Error)]
#[expect(missing_docs, reason = "a variant's text covers its fields")]
pub enum ScenarioError {
    /// The file cannot be read as text.
    #[error("{file}: {cause}")]
    Unreadable { file: String, cause: io::Error },
    /// A line, counted from 1, makes no sense.
    #[error("{file}:{line}: {problem}")]
    BadLine { file: String, line: usize, problem: String },
    /// The lines make no sense together.
    #[error("{file}: {problem}")]
    BadFile { file: String, problem: String },
}

impl Scenario {
    /// Reads a scenario file.
    pub fn load(path: &Path) -> Result<Self, ScenarioError> {
        let file = path.display().to_string();
        match fs::read_to_string(path) {
            Ok(text) => Self::parse(&file, &text),
            Err(cause) => Err(ScenarioError::Unreadable { file, cause }),
        }
    }

    /// Reads a scenario's text. `file` is its name in messages.
    pub fn parse(file: &str, text: &str) -> Result<Self, ScenarioError> {
        parse::scenario(file, text)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub name: Name,
    pub host: Place,
    pub rack: Place,
    pub rack_name: String,
    pub partition: PartitionId,
    pub capacity: Resources,
    pub cores: u32,
    pub speed: f64,
    /// The most CPU time that its tasks get, in cores.
    pub quota: Option<f64>,
    pub disk_speed: f64,
    /// What its agent posts, if it has one.
    pub hardware: Option<Hardware>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Happening {
    Node(usize, NodeHappening),
    Job(usize, JobHappening),
    /// The engine is rebuilt from the ResourceManager's records.
    Restart,
    Stop,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum NodeHappening {
    Join,
    Leave,
    Crash,
    Drain,
    Resize {
        memory_mb: i64,
    },
    Speed(f64),
    /// Tasks that start from now on fail after this much work.
    Break(Millis),
    Mend,
    /// Its agent asks for no more than so many tasks at once, or lifts that limit.
    Strain(Option<u32>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum JobHappening {
    Submit,
    Kill,
    KillMaster,
    KillTask,
    LoseMap,
    Speculate,
    Blacklist(Place),
    Prioritise(i32),
}

#[derive(Clone, Debug)]
pub(crate) struct Expectation {
    pub line: usize,
    pub text: String,
    /// When it is judged; at the end if none.
    pub at: Option<Millis>,
    pub claim: Claim,
}
