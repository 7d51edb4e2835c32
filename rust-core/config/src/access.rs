//! Who may use a queue. The lists keep Hadoop's notation, and go to its authorization provider.

use serde::Serialize;

use super::{ConfigError, Setting};

const EVERYONE: &str = "*";
const NOBODY: &str = " ";

/// A queue's own access control lists (ACLs). Hadoop's provider also admits whom a parent's do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Access {
    /// Who may submit. So may an administrator.
    pub submitters: String,
    /// Who may see, kill and move anyone's applications.
    pub administrators: String,
    /// Who may use which priority, from the lowest. Without any rule, anyone may use any.
    pub priorities: Vec<PriorityRule>,
}

/// The priorities that some users may give their applications.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PriorityRule {
    /// Those users.
    pub acl: String,
    /// The highest.
    pub highest: i32,
    /// That of an application that names none.
    pub usual: Option<i32>,
}

impl Access {
    /// Without a list of its own the root admits everyone, and any other queue nobody more.
    pub(super) fn new(
        is_root: bool,
        submitters: Option<&Setting>,
        administrators: Option<&Setting>,
    ) -> Self {
        let otherwise = if is_root { EVERYONE } else { NOBODY };
        let list = |own: Option<&Setting>| own.map_or(otherwise, |it| &it.value).to_owned();
        Self {
            submitters: list(submitters),
            administrators: list(administrators),
            priorities: Vec::new(),
        }
    }
}

/// Reads entries such as `[user=ann group=ops max_priority=5 default_priority=2]`.
pub(super) fn priority_rules(setting: &Setting) -> Result<Vec<PriorityRule>, ConfigError> {
    let entries = setting.value.split('[').skip(1).filter_map(|rest| rest.split(']').next());
    let rules = entries.filter(|entry| !entry.trim().is_empty()).map(priority_rule);
    let mut rules = rules.collect::<Option<Vec<_>>>().ok_or_else(|| {
        setting.invalid("*, or entries such as [user=ann group=ops max_priority=5]")
    })?;
    rules.sort_by_key(|rule| rule.highest);
    Ok(rules)
}

fn priority_rule(entry: &str) -> Option<PriorityRule> {
    let (mut names, mut highest, mut usual) = (Vec::new(), None, None);
    let pairs = entry.split_whitespace().filter_map(|pair| pair.split_once('='));
    for (key, value) in pairs.filter(|(_, value)| !value.is_empty()) {
        match key.to_ascii_lowercase().as_str() {
            // Hadoop takes whichever comes first for the users, and the other for the groups.
            "user" | "group" => names.push(value),
            "max_priority" => highest = Some(value.parse().ok()?),
            "default_priority" => usual = Some(value.parse::<i32>().ok()?.max(0)),
            _ => return None,
        }
    }
    names.truncate(2);
    (!names.is_empty()).then_some(PriorityRule { acl: names.join(" "), highest: highest?, usual })
}
