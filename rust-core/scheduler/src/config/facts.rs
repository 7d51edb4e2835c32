//! What the interpreter is given, and what it says about it.

use std::fmt;

use serde::Deserialize;
use thiserror::Error;

/// One of Hadoop's settings, with its variables already expanded.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Setting {
    /// Its full name.
    pub key: String,
    /// Its value as written, spaces included.
    pub value: String,
    /// Where it was set, such as a file's name.
    pub source: String,
    /// Whether it stands against a later setting of the same key.
    #[serde(rename = "final", default)]
    pub is_final: bool,
}

/// A resource type, and how much of it one container may have.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct ResourceType {
    /// Hadoop's name for it, such as `memory-mb` or `yarn.io/gpu`.
    pub name: String,
    /// The least.
    pub minimum: i64,
    /// The most.
    pub maximum: i64,
}

/// Everything that a [`Config`](super::Config) is read from. The default is what Hadoop ships.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(default)]
pub struct Facts {
    /// The settings, in the order in which they were loaded.
    pub settings: Vec<Setting>,
    /// Memory, vcores, then the cluster's own types.
    pub resource_types: Vec<ResourceType>,
    /// Where a Fair Scheduler allocation file was found, if one was.
    pub fair_allocation_file: Option<String>,
    /// The node labels that are exclusive.
    pub exclusive_labels: Vec<String>,
}

impl Default for Facts {
    fn default() -> Self {
        let shipped = [("memory-mb", 1024, 8192), ("vcores", 1, 4)];
        let resource_types = shipped.map(|(name, minimum, maximum)| ResourceType {
            name: name.to_owned(),
            minimum,
            maximum,
        });
        Self {
            settings: Vec::new(),
            resource_types: resource_types.into(),
            fair_allocation_file: None,
            exclusive_labels: Vec::new(),
        }
    }
}

/// A setting that Frugal runs without.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// The setting.
    pub setting: Setting,
    /// Why it has no effect.
    pub reason: &'static str,
}

/// Why Frugal will not run with a configuration.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[error("{subject} {problem}. {remedy}.")]
pub struct ConfigError {
    /// The setting or fact at fault, and where it comes from.
    pub subject: String,
    /// What is wrong with it.
    pub problem: String,
    /// What the operator can do.
    pub remedy: String,
}

impl ConfigError {
    pub(super) fn new(
        subject: impl ToString,
        problem: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self { subject: subject.to_string(), problem: problem.into(), remedy: remedy.into() }
    }
}

/// The value is quoted and escaped, so that spaces show and a message stays on one line.
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = self.key.escape_debug();
        write!(f, "{key} = {:?} (from {})", self.value, self.source)
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is not applied: {}.", self.setting, self.reason)
    }
}
