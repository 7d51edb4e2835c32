//! The Capacity Scheduler's configuration stores, whose queues change through the REST API.

use std::fmt;

use serde::Serialize;

use super::settings::Settings;
use super::{ConfigError, Facts, format};

/// A store, by Hadoop's name for it. An empty one is filled from `capacity-scheduler.xml`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Store {
    /// In the ResourceManager's memory.
    Memory,
    /// A folder of any Hadoop file system.
    Fs,
    /// A database on the ResourceManager's disk.
    Leveldb,
    /// ZooKeeper.
    Zk,
}

impl Store {
    /// The setting that names one.
    pub const KEY: &str = "yarn.scheduler.configuration.store.class";

    /// The store to open before the queues can be read. It does not matter whether those in
    /// `capacity-scheduler.xml` are valid.
    ///
    /// # Errors
    ///
    /// If it cannot be told where the queues are.
    pub fn of(facts: &Facts) -> Result<Option<Self>, ConfigError> {
        Ok(format::choose(facts, &Settings::new(&facts.settings))?.1)
    }

    /// Whether it outlasts a restart, so that `capacity-scheduler.xml` may be out of date.
    pub fn is_durable(self) -> bool {
        self != Self::Memory
    }

    pub(super) fn named(settings: &Settings) -> Result<Option<Self>, ConfigError> {
        let Some(name) = settings.take(Self::KEY).filter(|it| !it.is("file")) else {
            return Ok(None);
        };
        let all = [Self::Memory, Self::Fs, Self::Leveldb, Self::Zk];
        let known = all.into_iter().find(|it| name.is(&it.to_string()));
        known.map(Some).ok_or_else(|| name.invalid("file, memory, fs, leveldb or zk"))
    }
}

impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Memory => "memory",
            Self::Fs => "fs",
            Self::Leveldb => "leveldb",
            Self::Zk => "zk",
        })
    }
}
