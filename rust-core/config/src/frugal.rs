//! Frugal's own settings. None is required.

use std::collections::BTreeMap;

use frugal_model::hints;
use serde::Serialize;

use super::ConfigError;
use super::settings::Settings;

const PREFIX: &str = "yarn.scheduler.frugal.";
const LONGEST_CLASS: usize = 255;

/// A method that can be turned off, for comparison or caution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Method {
    /// Using the facts that node agents post.
    Agent,
    /// Telling nodes apart by speed.
    Index,
    /// Starting ApplicationMasters on loan, and holding back those that would block a job.
    Admission,
    /// Holding reducers back.
    Gate,
    /// Lending reserved room, and room beyond the shipped user limit (CategoryS).
    Lending,
    /// Granting a gang's containers together.
    Gangs,
    /// Serving a user's jobs by their remaining work and weight.
    Msjo,
    /// Passing on a turn that would not make a job finish sooner.
    Altruism,
    /// Keeping tasks off the cores of the jobs that come before theirs.
    BusyCores,
    /// Leaving the last room to a recurring job that comes first and is about to ask.
    JobAhead,
    /// Waiting for a node on which a task should end sooner.
    FasterNode,
    /// Holding back speculative copies that would lose to their originals.
    Speculation,
    /// Keeping whole nodes whole, and resources of one type from being stranded by another.
    Shape,
    /// Serving a user's jobs by their deadlines.
    Deadlines,
    /// Giving more to a job whose deadline is at risk, and no more to one that cannot meet it.
    Elastic,
    /// Lowering nodes' frequencies.
    Pacing,
    /// Matching a job to a reference workload. Without it, all count as bound by the CPU.
    Matching,
    /// Weighting a Spark job's stages by their place in its graph.
    Dag,
    /// Keeping short tasks near their data, and learning what distance costs (two-step scheduling).
    Tss,
    /// Putting a batch of tiny tasks on as few nodes as meet its deadline.
    Packing,
    /// Keeping work off a node that fails its tasks.
    FailingNodes,
}

const METHODS: [(&str, Method); 21] = [
    ("agent", Method::Agent),
    ("index", Method::Index),
    ("admission", Method::Admission),
    ("gate", Method::Gate),
    ("lending", Method::Lending),
    ("gangs", Method::Gangs),
    ("msjo", Method::Msjo),
    ("altruism", Method::Altruism),
    ("busy-cores", Method::BusyCores),
    ("job-ahead", Method::JobAhead),
    ("faster-node", Method::FasterNode),
    ("speculation", Method::Speculation),
    ("shape", Method::Shape),
    ("deadlines", Method::Deadlines),
    ("elastic", Method::Elastic),
    ("pacing", Method::Pacing),
    ("matching", Method::Matching),
    ("dag", Method::Dag),
    ("tss", Method::Tss),
    ("packing", Method::Packing),
    ("failing-nodes", Method::FailingNodes),
];

/// When a MapReduce job's reducers may start.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum FetchThreshold {
    /// Wherever they take nothing from the job's maps.
    Auto,
    /// Once this share of the maps, from 0 to 1, is done.
    Share(f64),
}

pub(super) fn disabled(settings: &Settings) -> Result<Vec<Method>, ConfigError> {
    let Some(setting) = settings.take(&format!("{PREFIX}disable")) else {
        return Ok(Vec::new());
    };
    let method = |name: &str| {
        let known = METHODS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        known.map(|&(_, method)| method).ok_or_else(|| {
            let names = METHODS.map(|(name, _)| name).join(", ");
            setting.invalid(&format!("some of {names}, with commas between"))
        })
    };
    setting.list().map(method).collect()
}

pub(super) fn fetch_threshold(settings: &Settings) -> Result<FetchThreshold, ConfigError> {
    match settings.take(&format!("{PREFIX}fetch-threshold")) {
        Some(setting) if !setting.is("auto") => setting
            .number("auto, or a share from 0 to 1", |share| (0.0..=1.0).contains(&share))
            .map(FetchThreshold::Share),
        _ => Ok(FetchThreshold::Auto),
    }
}

pub(super) fn default_slack(settings: &Settings) -> Result<f64, ConfigError> {
    settings.take(&format!("{PREFIX}default-slack")).map_or(Ok(0.0), |setting| {
        hints::slack(setting.text()).ok_or_else(|| setting.invalid(hints::SLACK_RULE))
    })
}

pub(super) fn container_log(settings: &Settings) -> Result<Option<String>, ConfigError> {
    match settings.take(&format!("{PREFIX}container-log")) {
        Some(file) if !file.text().starts_with('/') => Err(file.invalid("a file's absolute path")),
        file => Ok(file.map(|file| file.text().to_owned())),
    }
}

/// Takes the settings that the shim reads itself, so that they are not named as unknown.
pub(super) fn leave_to_java(settings: &Settings) {
    settings.take(&format!("{PREFIX}learned-file"));
}

/// A class becomes the value of a node attribute, so it must be one that Hadoop accepts.
pub(super) fn node_classes(settings: &Settings) -> Result<BTreeMap<String, String>, ConfigError> {
    let chosen = settings.take_named(&format!("{PREFIX}node-class."), "");
    let classes = chosen.into_iter().map(|(host, setting)| {
        let class = setting.text();
        let is_valid = class.len() <= LONGEST_CLASS
            && class.starts_with(|first: char| first.is_ascii_alphanumeric())
            && class.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        match is_valid {
            true => Ok((host.to_ascii_lowercase(), class.to_owned())),
            false => Err(setting.invalid("a word of letters, digits and -_. such as slow")),
        }
    });
    classes.collect()
}
