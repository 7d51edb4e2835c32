//! Properties that do not do what they say: lost, overruled, misplaced or of the wrong form.

use std::collections::BTreeSet;
use std::path::Path;

use frugal_scheduler::config::{java_float, java_long};

use super::Cluster;
use crate::finding::{Finding, Outcome, Place};
use crate::site::file::{self, Property};
use crate::site::{self, Reader, Site, keys, variables};

/// The ends of keys that Hadoop reads as whole numbers with no unit.
const WHOLE: [&str; 5] = [".mb", "-mb", ".vcores", "-vcores", "max-attempts"];
const RATIOS: [&str; 2] =
    ["yarn.nodemanager.vmem-pmem-ratio", "mapreduce.job.heap.memory-mb.ratio"];
/// The starts of the system properties that Java and Hadoop's scripts give a process.
const SYSTEM: [&str; 12] = [
    "user.",
    "java.",
    "os.",
    "file.",
    "path.",
    "line.",
    "hadoop.log.",
    "hadoop.home.",
    "hadoop.id.",
    "yarn.log.",
    "yarn.home.",
    "yarn.app.container.",
];

/// Every property in the folder's files, if all can be read. Each that cannot is a finding.
pub fn read(folder: &Path, found: &mut Vec<Finding>) -> Option<Vec<Property>> {
    site::require_site_files(folder).map_err(|it| found.push(*it)).ok()?;
    let all = Reader::Manager.resources().iter().chain(Reader::Job.resources());
    let (mut written, mut is_whole) = (Vec::new(), true);
    for resource in BTreeSet::from_iter(all.filter(|it| !it.ends_with("-default.xml"))) {
        match file::read(folder, resource) {
            Ok(contents) => {
                written.extend(contents.properties);
                found.extend(contents.slips);
            }
            Err(finding) => {
                found.push(*finding);
                is_whole = false;
            }
        }
    }
    is_whole.then_some(written)
}

pub fn check(cluster: &Cluster, written: &[Property], found: &mut Vec<Finding>) {
    for property in written {
        let (Some(place), key) = (&property.place, &property.key) else {
            continue;
        };
        if place.key.as_ref() != Some(key) {
            let note = place.clone().note(Outcome::Differs, "It is deprecated, but still applies");
            found.push(note.fix(format!("Rename it to {key}")));
        }
        let (reader, who) = reader_of(key);
        let site = match reader {
            Reader::Manager => &cluster.manager,
            Reader::Node => &cluster.node,
            Reader::Job => &cluster.job,
        };
        let in_force = site.property(key);
        found.extend(if in_force == Some(property) {
            form(site, key, place.clone())
        } else if in_force.is_some_and(|it| it.value == property.value) {
            None
        } else if reader.resources().contains(&&*property.resource) {
            overruled(site, property, place.clone())
        } else if keys::is_known(key) || key.starts_with("yarn.scheduler.") {
            let problem = format!("{who} does not read {}", property.resource);
            let finding = place.clone().warning(Outcome::Ignored, problem);
            Some(finding.fix(format!("Move it to {}", site::home(key))))
        } else {
            None
        });
    }
}

fn reader_of(key: &str) -> (Reader, &'static str) {
    let is_under = |prefixes: &[&str]| prefixes.iter().any(|prefix| key.starts_with(prefix));
    if is_under(&["yarn.scheduler.", "yarn.resourcemanager.", "yarn.resource-types"]) {
        (Reader::Manager, "The ResourceManager")
    } else if is_under(&["yarn.nodemanager."]) {
        (Reader::Node, "A NodeManager")
    } else {
        (Reader::Job, "A job's client")
    }
}

fn overruled(site: &Site, property: &Property, place: Place) -> Option<Finding> {
    let winner = site.property(&property.key)?;
    let other = winner.place.clone().map(|it| Place { key: None, ..it });
    Some(match (&property.value, other) {
        // A file often lists a key with no value, to show that it exists.
        (None, _) if site.is_final(&property.key) || keys::default(&property.key).is_none() => {
            return None;
        }
        (None, _) => {
            let problem = format!("An empty value counts as none, so {} stands", winner.resource);
            place.note(Outcome::Ignored, problem).fix("Give it a value, or remove it")
        }
        (_, None) if !site.is_final(&property.key) => {
            let problem = format!("{} is read after this file, and overrules it", winner.resource);
            let fix = format!("Move it to {}", site::home(&property.key));
            place.warning(Outcome::Ignored, problem).fix(fix)
        }
        (_, other) if site.is_final(&property.key) && !is_earlier(&place, other.as_ref()) => {
            let place_of_final = other.map_or(String::new(), |it| format!(" at {it}"));
            let problem = format!("It was made final{place_of_final}, so this value is ignored");
            place.warning(Outcome::Ignored, problem).fix("Remove one of the two")
        }
        (_, other) => {
            let other = other?;
            let problem = format!("It is set again at {other}, and that value stands");
            // To overrule another file is what includes are for.
            match other.file == place.file {
                true => place.warning(Outcome::Ignored, problem).fix("Remove one of the two"),
                false => place.note(Outcome::Ignored, problem),
            }
        }
    })
}

fn is_earlier(place: &Place, other: Option<&Place>) -> bool {
    other.is_some_and(|other| other.file == place.file && place.line < other.line)
}

/// Whether the value in force is of the kind that Hadoop will read it as.
fn form(site: &Site, key: &str, place: Place) -> Option<Finding> {
    let Some(value) = site.untrimmed(key) else {
        let problem = "Its variables go round in a circle, or are 20 or more, so reading it throws";
        return Some(place.error(Outcome::Fails, problem).fix("Write the value out"));
    };
    let (value, default) = (site::trim(&value), keys::default(key));
    if let Some(name) = variables::first(value) {
        return unbound(site, name, place);
    }
    let is_yarns = key.starts_with("yarn.") || key.starts_with("mapreduce.");
    let is_whole = is_yarns && keys::is_known(key) && WHOLE.iter().any(|end| key.ends_with(end));
    if is_whole && java_long(value).is_none() {
        let finding = place.error(Outcome::Fails, format!("{value:?} is not a whole number"));
        Some(finding.fix("Write digits only, with no unit or separator"))
    } else if RATIOS.contains(&key) && java_float(value).is_none() {
        let finding = place.error(Outcome::Fails, format!("{value:?} is not a number"));
        Some(finding.fix(format!("Write one such as {}", default?)))
    } else if default?.parse::<bool>().is_ok() && value.to_lowercase().parse::<bool>().is_err() {
        let problem = format!("{value:?} is neither true nor false, so it counts as {}", default?);
        Some(place.warning(Outcome::Ignored, problem).fix("Write true or false"))
    } else {
        None
    }
}

fn unbound(site: &Site, name: &str, place: Place) -> Option<Finding> {
    if let Some(variable) = name.strip_prefix("env.") {
        let problem = format!("{variable} is not in this environment, so the value is not checked");
        return Some(place.note(Outcome::Untested, problem));
    }
    // A name in capitals is left for the shell that starts a container.
    let is_later =
        !name.contains(char::is_lowercase) || SYSTEM.iter().any(|it| name.starts_with(it));
    let why = if site.property(name).is_some() { "refers to itself" } else { "is not defined" };
    let problem = format!("${{{name}}} {why}, so it stays in the value as it is written");
    (!is_later)
        .then(|| place.warning(Outcome::Ignored, problem).fix("Define it, or write the value out"))
}
