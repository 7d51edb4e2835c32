//! Who may use a queue. The lists keep Hadoop's notation, and Hadoop matches users against them.

use serde::Serialize;

use super::settings::Settings;
use super::{Config, ConfigError, Setting};

const EVERYONE: &str = "*";

/// A queue's access control lists (ACLs), with those that it inherits. Any one list admits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Access {
    /// Who may submit. So may an administrator.
    pub submitters: Vec<String>,
    /// Who may see, kill and move anyone's applications.
    pub administrators: Vec<String>,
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
    /// A queue admits whomever its parent does. Without a list of its own the root admits everyone,
    /// and any other queue nobody more.
    pub(super) fn inherit(
        parent: Option<&Self>,
        submitters: Option<&Setting>,
        administrators: Option<&Setting>,
    ) -> Self {
        let lists = |above: Option<&Vec<String>>, own: Option<&Setting>| {
            let own = own.map(|own| own.value.as_str()).or(above.is_none().then_some(EVERYONE));
            let own = own.filter(|own| !own.trim().is_empty()).map(str::to_owned);
            let mut all = above.cloned().unwrap_or_default();
            all.extend(own.filter(|own| !above.is_some_and(|above| above.contains(own))));
            all
        };
        Self {
            submitters: lists(parent.map(|it| &it.submitters), submitters),
            administrators: lists(parent.map(|it| &it.administrators), administrators),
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

/// Refuses when something other than the ACLs decides who may use a queue.
pub(super) fn check_provider(settings: &Settings, config: &Config) -> Result<(), ConfigError> {
    match settings.take("yarn.authorization-provider") {
        Some(it)
            if config.guards_submission && !it.text().ends_with(".ConfiguredYarnAuthorizer") =>
        {
            Err(ConfigError::new(
                it,
                "decides who may use a queue, and Frugal does not consult it",
                "Write its rules as queue ACLs and unset it, or keep the stock scheduler",
            ))
        }
        _ => Ok(()),
    }
}
