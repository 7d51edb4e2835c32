//! Which stock scheduler's settings are in force.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;

use super::queue::ROOT;
use super::settings::{CAPACITY, Settings};
use super::{ConfigError, Effect, Facts, Queue, Setting, Store, capacity, fair};

const CHOICE: &str = "yarn.scheduler.frugal.queues-from";
const FAIR_FILE: &str = "yarn.scheduler.fair.allocation.file";

/// The stock scheduler whose settings describe the queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Format {
    /// `capacity-scheduler.xml`.
    Capacity,
    /// `fair-scheduler.xml`.
    Fair,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {self:?} Scheduler")
    }
}

impl Format {
    /// Capacity takes a path's last part if no other queue shares it. Fair lets `root.` be left out.
    pub(super) fn give_aliases(self, queues: &mut [Queue]) {
        let short = |queue: &Queue| {
            let parts = match self {
                Self::Capacity => queue.path.rsplit_once('.'),
                Self::Fair => queue.path.split_once('.'),
            };
            let name = parts.map(|(_, name)| name.to_owned());
            name.filter(|name| name.split('.').next() != Some(ROOT))
        };
        let mut sharers = HashMap::<String, usize>::new();
        for name in queues.iter().filter_map(short) {
            *sharers.entry(name).or_default() += 1;
        }
        for queue in queues {
            queue.alias = short(queue).filter(|name| sharers[name] == 1);
        }
    }
}

/// Refuses when it cannot be told which queues and access rules were in force.
pub(super) fn choose(
    facts: &Facts,
    settings: &Settings,
) -> Result<(Format, Option<Store>), ConfigError> {
    // A store in memory starts from the file each time.
    let starts_from_file = |store: &Setting| ["", "file", "memory"].iter().any(|it| store.is(it));
    let store = settings.peek(Store::KEY).filter(|store| !starts_from_file(store));
    let format = match settings.take(CHOICE) {
        Some(choice) if choice.is("capacity") => Format::Capacity,
        Some(choice) if choice.is("fair") => Format::Fair,
        Some(choice) => return Err(choice.invalid("capacity or fair")),
        None => infer(facts, settings, store)?,
    };
    match (format, &facts.fair_file) {
        (Format::Capacity, Some(file)) => {
            let (value, source) = (file.source.clone(), "where it was found".to_owned());
            let found = Setting { key: FAIR_FILE.to_owned(), value, source, is_final: false };
            let reason = "the queues come from the Capacity Scheduler's settings";
            settings.note(settings.take(FAIR_FILE).unwrap_or(&found), Effect::NotApplied, reason);
        }
        (Format::Fair, file) => {
            if let (Some(named), None) = (settings.take(FAIR_FILE), file) {
                return Err(is_missing(named));
            }
        }
        (Format::Capacity, None) => {}
    }
    Ok((format, if format == Format::Capacity { Store::named(settings)? } else { None }))
}

/// A Fair cluster still has the shipped `capacity-scheduler.xml`, which admits everyone.
fn infer(
    facts: &Facts,
    settings: &Settings,
    store: Option<&Setting>,
) -> Result<Format, ConfigError> {
    let mut of_capacity = settings.under(CAPACITY);
    let changed = of_capacity.find(|(property, setting)| !capacity::is_shipped(property, setting));
    let names_a_file = settings.peek(FAIR_FILE).is_some_and(|it| !it.text().is_empty());
    match (store.or(changed.map(|(_, setting)| setting)), &facts.fair_file) {
        (Some(changed), Some(file)) if !fair::is_empty(file) => Err(ConfigError::new(
            changed,
            format!(
                "is the Capacity Scheduler's and {} is the Fair Scheduler's, so Frugal cannot tell \
                 which was in force",
                file.source
            ),
            format!("Set {CHOICE} to capacity or fair"),
        )),
        (None, file) if file.is_some() || names_a_file => Ok(Format::Fair),
        _ => Ok(Format::Capacity),
    }
}

fn is_missing(named: &Setting) -> ConfigError {
    let remedy = format!("Put the file there, unset this, or set {CHOICE} to capacity");
    ConfigError::new(named, "names a file that is not there, and may hold access rules", remedy)
}
