//! The names of nodes, racks and jobs, in any letter case.

use frugal_scheduler::Place;

use super::words::{self, Parsed, Words};
use super::{Scenario, Site};

/// The name of a node or a job. Those from one line with a `count` share a family.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub own: String,
    pub family: String,
}

impl Name {
    /// Reads `NAME` and `count=N`, which make `NAME1` to `NAMEN`.
    pub(super) fn read<'a>(
        words: &mut Words,
        mut taken: impl Iterator<Item = &'a Self>,
    ) -> Parsed<Vec<Self>> {
        let family = words.next("the name")?;
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
        if !family.starts_with(char::is_alphabetic) || !family.chars().all(is_plain) {
            return Err(format!(
                "{family:?} is not a name: a letter, then letters, digits, - or _"
            ));
        }
        let owns = match words.option("count", words::positive)? {
            Some(count) => (1..=count).map(|nth| format!("{family}{nth}")).collect(),
            None => vec![family.clone()],
        };
        let clash = |old: &Self| owns.iter().chain([&family]).find(|new| old.is(new));
        if let Some(name) = taken.find_map(clash) {
            return Err(format!("the name {name:?} is taken"));
        }
        let named = |own| Self { own, family: family.clone() };
        Ok(owns.into_iter().map(named).collect())
    }

    fn is(&self, name: &str) -> bool {
        self.own.eq_ignore_ascii_case(name) || self.family.eq_ignore_ascii_case(name)
    }
}

impl Scenario {
    pub(super) fn nodes_named(&self, list: &str) -> Parsed<Vec<usize>> {
        find("node", list, self.nodes.iter().map(|node| &node.name))
    }

    pub(super) fn jobs_named(&self, list: &str) -> Parsed<Vec<usize>> {
        find("job", list, self.jobs.iter().map(|job| &job.name))
    }

    pub(super) fn one_node(&self, name: &str) -> Parsed<usize> {
        match self.nodes_named(name)?[..] {
            [node] => Ok(node),
            _ => Err(format!("{name:?} is more than one node")),
        }
    }

    pub(super) fn rack(&self, name: &str) -> Option<Place> {
        let mut nodes = self.nodes.iter();
        let node = nodes.find(|node| node.rack_name.eq_ignore_ascii_case(name));
        node.map(|node| node.rack)
    }

    /// The nodes and racks of a list.
    pub(super) fn sites(&self, list: &str) -> Parsed<Vec<Site>> {
        let mut sites = Vec::new();
        for name in list.split(',') {
            if let Some(rack) = self.rack(name) {
                sites.push(Site { host: None, rack });
                continue;
            }
            sites.extend(self.nodes_named(name)?.into_iter().map(|node| Site {
                host: Some(self.nodes[node].host),
                rack: self.nodes[node].rack,
            }));
        }
        Ok(sites)
    }
}

/// The positions of everything that a list names.
fn find<'a>(
    kind: &str,
    list: &str,
    names: impl Iterator<Item = &'a Name> + Clone,
) -> Parsed<Vec<usize>> {
    let mut found = Vec::new();
    for wanted in list.split(',') {
        let before = found.len();
        let matching = names.clone().enumerate().filter(|(_, name)| name.is(wanted));
        found.extend(matching.map(|(position, _)| position));
        if found.len() == before {
            return Err(format!("there is no {kind} {wanted:?}"));
        }
    }
    Ok(found)
}
