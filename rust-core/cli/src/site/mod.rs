//! The settings in a Hadoop configuration folder, as Hadoop's `Configuration` reads them. The
//! shim's `CommandReadingTest` holds the two to the same reading.

mod facts;
pub mod file;
pub mod keys;
pub mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use frugal_scheduler::config::{Setting, java_float, java_long};

use self::file::Property;
use crate::finding::{Finding, Outcome, Place};

const MOST_EXPANDED_BYTES: usize = 32 << 20;

/// Whose view of the folder it is. Each reads its own files, in its own order.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Reader {
    /// The ResourceManager and its scheduler
    Manager,
    /// A NodeManager, or the `yarn` command
    Node,
    /// The client that submits a MapReduce job
    Job,
}

impl Reader {
    pub fn resources(self) -> &'static [&'static str] {
        match self {
            // It loads the site files once more, on top of all the defaults.
            Self::Manager => &[
                "core-default.xml",
                "yarn-default.xml",
                "core-site.xml",
                "yarn-site.xml",
                "resource-types.xml",
                "capacity-scheduler.xml",
            ],
            Self::Node => {
                &["core-default.xml", "core-site.xml", "yarn-default.xml", "yarn-site.xml"]
            }
            Self::Job => &[
                "core-default.xml",
                "core-site.xml",
                "mapred-default.xml",
                "mapred-site.xml",
                "yarn-default.xml",
                "yarn-site.xml",
                "hdfs-default.xml",
                "hdfs-site.xml",
            ],
        }
    }
}

#[derive(Default)]
pub struct Site {
    pub folder: PathBuf,
    in_force: BTreeMap<String, Property>,
    finals: BTreeSet<String>,
}

impl Site {
    pub fn read(folder: &Path, reader: Reader) -> Result<Self, Box<Finding>> {
        require_site_files(folder)?;
        Self::of(folder, reader.resources())
    }

    /// Reads these files in turn. Hadoop's defaults stand in for one named `*-default.xml`.
    pub fn of(folder: &Path, resources: &[&str]) -> Result<Self, Box<Finding>> {
        let mut written = Vec::new();
        for resource in resources.iter().filter(|it| !it.ends_with("-default.xml")) {
            written.extend(file::read(folder, resource)?.properties);
        }
        Self::of_written(folder, resources, &written)
    }

    /// The same, from properties that have been read.
    pub fn of_written(
        folder: &Path,
        resources: &[&str],
        written: &[Property],
    ) -> Result<Self, Box<Finding>> {
        let mut site = Self { folder: folder.into(), ..Self::default() };
        for &resource in resources {
            let Some(part) = resource.strip_suffix("-default.xml") else {
                let own = written.iter().filter(|it| it.resource == resource);
                own.for_each(|it| site.set(it.clone()));
                continue;
            };
            for (key, value) in keys::defaults(part) {
                let (key, value, resource) = (key.into(), Some(value.into()), resource.into());
                site.set(Property { key, value, is_final: false, resource, place: None });
            }
        }
        site.require_bounded().map(|()| site)
    }

    /// Many short values can each name one that is huge.
    fn require_bounded(&self) -> Result<(), Box<Finding>> {
        let mut total = 0;
        for (key, property) in &self.in_force {
            let value = property.value.as_deref().filter(|it| it.contains("${"));
            total += value.and_then(|it| self.expand(it)).map_or(0, |it| it.len());
            if total > MOST_EXPANDED_BYTES {
                let problem = format!(
                    "Variables make the values over {} MB in all, so they are not read",
                    MOST_EXPANDED_BYTES >> 20
                );
                return Err(self
                    .place(key)
                    .error(Outcome::Fails, problem)
                    .fix("Shorten what this value names")
                    .into());
            }
        }
        Ok(())
    }

    fn set(&mut self, property: Property) {
        let is_fixed = self.finals.contains(&property.key);
        if property.is_final {
            self.finals.insert(property.key.clone());
        }
        if property.value.is_some() && !is_fixed {
            self.in_force.insert(property.key.clone(), property);
        }
    }

    /// The property that gives a key its value.
    pub fn property(&self, key: &str) -> Option<&Property> {
        self.in_force.get(keys::present_name(key))
    }

    /// Whether the value is the operator's, and not a default.
    pub fn is_set(&self, key: &str) -> bool {
        self.property(key).is_some_and(|it| it.place.is_some())
    }

    pub fn is_final(&self, key: &str) -> bool {
        self.finals.contains(key)
    }

    /// Where a key is set, or else the file that it belongs in.
    pub fn place(&self, key: &str) -> Place {
        let found = self.property(key).and_then(|it| it.place.clone());
        found.unwrap_or_else(|| Place {
            key: Some(key.into()),
            ..Place::file(&self.folder.join(home(key)))
        })
    }

    /// A text with its variables substituted; none if they go round in a circle.
    pub fn expand(&self, text: &str) -> Option<String> {
        variables::expand(text, |name| self.property(name)?.value.as_deref())
    }

    /// A value with its spaces, which Hadoop keeps for many keys.
    pub fn untrimmed(&self, key: &str) -> Option<String> {
        self.expand(self.property(key)?.value.as_deref()?)
    }

    pub fn get(&self, key: &str) -> Option<String> {
        self.untrimmed(key).map(|value| trim(&value).into()).filter(|it: &String| !it.is_empty())
    }

    pub fn list(&self, key: &str) -> Vec<String> {
        let value = self.get(key).unwrap_or_default();
        value.split([',', '\n']).map(trim).filter(|it| !it.is_empty()).map(String::from).collect()
    }

    pub fn integer(&self, key: &str) -> Option<i64> {
        java_long(&self.get(key)?)
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        java_float(&self.get(key)?)
    }

    /// A switch. Hadoop takes the default in place of any word but `true` and `false`.
    pub fn is_on(&self, key: &str) -> bool {
        let said = self.get(key).and_then(|value| value.to_ascii_lowercase().parse().ok());
        said.unwrap_or(keys::default(key) == Some("true"))
    }

    /// The settings in force that are not Hadoop's defaults.
    pub fn settings(&self) -> impl Iterator<Item = Setting> {
        self.in_force.values().filter(|it| it.place.is_some()).map(|it| Setting {
            key: it.key.clone(),
            value: self.untrimmed(&it.key).or(it.value.clone()).unwrap_or_default(),
            source: it.resource.clone(),
            is_final: self.is_final(&it.key),
        })
    }
}

pub fn require_site_files(folder: &Path) -> Result<(), Box<Finding>> {
    if Reader::Job.resources().iter().any(|name| folder.join(name).exists()) {
        return Ok(());
    }
    let problem = "It is not a folder with yarn-site.xml or another of Hadoop's site files";
    let finding = Place::file(folder).error(Outcome::Fails, problem);
    Err(finding.fix("Name the folder, such as $HADOOP_HOME/etc/hadoop").into())
}

/// The file that a key belongs in.
pub fn home(key: &str) -> &'static str {
    let homes = [
        ("yarn.scheduler.capacity.", "capacity-scheduler.xml"),
        ("yarn.app.mapreduce.", "mapred-site.xml"),
        ("yarn.", "yarn-site.xml"),
        ("mapred", "mapred-site.xml"),
        ("dfs.", "hdfs-site.xml"),
    ];
    homes.iter().find(|(prefix, _)| key.starts_with(prefix)).map_or("core-site.xml", |it| it.1)
}

/// The file that a path or a `file:` URL names, from the folder; none for any other URL.
pub fn local(folder: &Path, name: &str) -> Option<PathBuf> {
    match name.strip_prefix("file:") {
        Some(path) => Some(folder.join(path.strip_prefix("//").unwrap_or(path))),
        None => (!name.contains("://")).then(|| folder.join(name)),
    }
}

/// Java's `trim`, which leaves a no-break space.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c| c <= ' ')
}
