//! Keys that nothing reads, and that are close to one that something does.

use std::collections::BTreeSet;

use crate::finding::{Finding, Outcome};
use crate::site::file::Property;
use crate::site::keys;

/// Each unknown key is compared with all of Hadoop's, so only so many are.
const MOST_UNKNOWN: usize = 1000;
const LONGEST_KEY: usize = 500;
const MOST_SLIPS: usize = 2;
/// A short word is close to too many others.
const LETTERS_A_SLIP: usize = 7;
const QUEUES: &str = "yarn.scheduler.capacity.root.";
/// Prefixes that go on with names of the operator's or Frugal's choice.
const FAMILIES: [&str; 5] = [
    QUEUES,
    "yarn.scheduler.frugal.",
    "yarn.nodemanager.frugal.",
    "yarn.nodemanager.aux-services.",
    "yarn.resourcemanager.hostname.",
];
const OF_A_QUEUE: [&str; 16] = [
    "accessible-node-labels",
    "acl_administer_queue",
    "acl_submit_applications",
    "capacity",
    "default-node-label-expression",
    "disable_preemption",
    "max-parallel-apps",
    "maximum-allocation-mb",
    "maximum-allocation-vcores",
    "maximum-am-resource-percent",
    "maximum-applications",
    "maximum-capacity",
    "minimum-user-limit-percent",
    "ordering-policy",
    "queues",
    "user-limit-factor",
];

pub fn check(written: &[Property], found: &mut Vec<Finding>) {
    let values = written.iter().filter_map(|it| it.value.as_ref());
    let references = values.flat_map(|value| value.split("${").skip(1));
    let variables = BTreeSet::from_iter(references.filter_map(|it| Some(it.split_once('}')?.0)));
    let (mut misspelt, mut unknown) = (Vec::new(), 0);
    for Property { key, place, .. } in written {
        let Some(place) = place.as_ref().filter(|_| !is_read(key) && !variables.contains(&**key))
        else {
            continue;
        };
        unknown += usize::from(!key.starts_with(QUEUES));
        if unknown > MOST_UNKNOWN {
            let problem = format!(
                "Over {MOST_UNKNOWN} keys are not Hadoop's, so spelling is not checked from here on"
            );
            found.push(place.clone().note(Outcome::Untested, problem));
            break;
        }
        misspelt.extend(meant(key).map(|meant| {
            let problem = "Nothing reads this key, and it looks misspelt";
            place.clone().warning(Outcome::Ignored, problem).fix(format!("Rename it to {meant}"))
        }));
    }
    // These say more than that the scheduler does not apply them.
    let places = BTreeSet::from_iter(misspelt.iter().map(|it| &it.place));
    found.retain(|other| other.outcome != Outcome::Ignored || !places.contains(&other.place));
    found.extend(misspelt);
}

/// Any file system has an impl.
fn is_read(key: &str) -> bool {
    keys::is_known(key) || key.ends_with(".impl")
}

fn meant(key: &str) -> Option<String> {
    if is_read(key) || key.len() > LONGEST_KEY {
        return None;
    }
    if key.starts_with(QUEUES) {
        let (queue, property) = key.rsplit_once('.')?;
        return Some(format!("{queue}.{}", nearest(property, OF_A_QUEUE)?));
    }
    // Many keys take a suffix, such as the id of one of two daemons.
    let is_stem = |known: &str| key.strip_prefix(known).is_some_and(|rest| rest.starts_with('.'));
    let whole = nearest(key, keys::all().filter(|known| !is_stem(known)));
    let family = || {
        let mut parts = key.match_indices('.').map(|(at, _)| key.split_at(at + 1));
        parts.find_map(|(start, rest)| Some(format!("{}{rest}", nearest(start, FAMILIES)?)))
    };
    let is_of_family = FAMILIES.iter().any(|it| key.starts_with(it));
    whole.map(|it| keys::present_name(it).into()).or_else(|| family().filter(|_| !is_of_family))
}

/// The closest of some words, unless `word` is one of them or is far from all.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |word: &str| word.trim().to_lowercase().replace(['-', '_'], ".");
    let (typed, most) = (plain(word), MOST_SLIPS.min(word.len() / LETTERS_A_SLIP));
    let alike = known.into_iter().filter(|it| it.len().abs_diff(typed.len()) <= most);
    let scored = alike.map(|it| (strsim::osa_distance(&typed, &plain(it)), it != word, it));
    scored.min().filter(|&(slips, differs, _)| differs && slips <= most).map(|(_, _, it)| it)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_traced_to_the_key_that_was_meant() {
        for (typed, key) in [
            ("yarn.nodemanager.resource.memory.mb", "yarn.nodemanager.resource.memory-mb"),
            ("yarn.nodemanger.vmem-check-enabled", "yarn.nodemanager.vmem-check-enabled"),
            ("yarn.nodemanager.aux-services\u{a0}", "yarn.nodemanager.aux-services"),
            ("fs.defaultfs", "fs.defaultFS"),
            ("mapreduce.map.java.opt", "mapreduce.map.java.opts"),
            ("yarn.scheduler.fruagl.disable", "yarn.scheduler.frugal.disable"),
            ("yarn.resourcemanger.hostname.a", "yarn.resourcemanager.hostname.a"),
            ("yarn.scheduler.capcity.root.queues", "yarn.scheduler.capacity.root.queues"),
            ("yarn.scheduler.capacity.root.a.capcity", "yarn.scheduler.capacity.root.a.capacity"),
        ] {
            assert_eq!(meant(typed).as_deref(), Some(key));
        }
    }

    #[test]
    fn keys_with_names_of_the_operators_choice_are_left_alone() {
        for key in [
            "yarn.resourcemanager.hostname.a",
            "yarn.resourcemanager.address.1",
            "dfs.namenode.rpc-address.home.nn1",
            "dfs.ha.namenodes.ns",
            "hadoop.proxyuser.hue.hosts",
            "fs.sftp.impl",
            "fs.s3a.access.key",
            "yarn.nodemanager.aux-services.spark_shuffle.class",
            "yarn.nodemanager.frugal.root",
            "yarn.scheduler.capacity.root.a.state",
            "yarn.scheduler.capacity.root.a.maximum-allocation",
            "mapreduce.map.resource.memory-mb",
        ] {
            assert_eq!(meant(key), None, "{key}");
        }
    }
}
