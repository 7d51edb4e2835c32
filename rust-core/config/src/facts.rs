//! What the interpreter is given, and what it says about it.

use std::fmt;

use serde::Deserialize;
use thiserror::Error;

use super::java_long;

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
    /// The Fair Scheduler's allocation file, if there is one.
    pub fair_file: Option<File>,
    /// The file that `yarn.scheduler.capacity.mapping-rule-json-file` names, if it names one.
    pub mapping_file: Option<File>,
    /// The paths of the leaves that were created on demand. One that the settings describe, or no
    /// longer allow, is passed over.
    pub created_queues: Vec<String>,
}

/// A file that the settings refer to.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct File {
    /// Where it was found.
    pub source: String,
    /// What it holds.
    pub text: String,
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
            fair_file: None,
            mapping_file: None,
            created_queues: Vec::new(),
        }
    }
}

impl Facts {
    /// Lets the settings add resource types and change their limits. In a ResourceManager, Hadoop
    /// has done that.
    pub fn read_resource_types(&mut self) {
        let Self { settings, resource_types: types, .. } = self;
        let text = |key: &str| Some(settings.iter().rfind(|it| it.key == key)?.value.trim());
        let names = text("yarn.resource-types").unwrap_or_default().split([',', '\n']);
        for name in names.map(str::trim).filter(|name| !name.is_empty()) {
            if types.iter().all(|known| known.name != name) {
                types.push(ResourceType { name: name.into(), minimum: 0, maximum: i64::MAX });
            }
        }
        let integer = |key: String| java_long(text(&key)?);
        for (at, kind) in types.iter_mut().enumerate() {
            for (end, amount) in [("minimum", &mut kind.minimum), ("maximum", &mut kind.maximum)] {
                let own = integer(format!("yarn.resource-types.{}.{end}-allocation", kind.name));
                let unit = ["mb", "vcores"].get(at);
                let older = || integer(format!("yarn.scheduler.{end}-allocation-{}", unit?));
                *amount = own.filter(|&it| it != -1).or_else(older).unwrap_or(*amount);
            }
        }
    }
}

/// A setting that Frugal runs without, or that does not act as under the stock scheduler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    /// The setting.
    pub setting: Setting,
    /// What becomes of it.
    pub effect: Effect,
    /// Why it has no effect, or what happens instead.
    pub reason: &'static str,
}

/// What becomes of a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Frugal runs without it.
    NotApplied,
    /// It acts differently.
    Differs,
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

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotApplied => "is not applied",
            Self::Differs => "acts differently",
        })
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}.", self.setting, self.effect, self.reason)
    }
}
