//! Frugal enforces no access rule, so it refuses any configuration that relies on one.

use super::settings::{Settings, queue_key};
use super::{Config, ConfigError, Facts, Setting};
use crate::QueueId;

pub(super) const STORE: &str = "yarn.scheduler.configuration.store.class";
const STAY: &str = "keep the stock scheduler";

/// Refuses when the queues in force may not be the ones in the settings.
pub(super) fn check_origin(facts: &Facts, settings: &Settings) -> Result<(), ConfigError> {
    if let Some(file) = facts.fair_file.as_ref().map(|file| &file.source) {
        return Err(ConfigError::new(
            format!("The Fair Scheduler allocation file {file}"),
            "may hold access rules and limits, and Frugal does not read it",
            format!(
                "Describe its queues in capacity-scheduler.xml, move it away and unset \
                 yarn.scheduler.fair.allocation.file, or {STAY}"
            ),
        ));
    }
    // A store in memory starts from the file each time.
    let starts_from_file = |store: &Setting| ["", "file", "memory"].iter().any(|it| store.is(it));
    match settings.peek(STORE) {
        Some(store) if !starts_from_file(store) => Err(ConfigError::new(
            store,
            "keeps the live queues and their access rules in a store that Frugal does not read",
            format!("Copy them to capacity-scheduler.xml and set it to file, or {STAY}"),
        )),
        _ => Ok(()),
    }
}

/// Refuses when the Capacity Scheduler would keep somebody from a queue.
pub(super) fn check_rules(settings: &Settings, config: &Config) -> Result<(), ConfigError> {
    if !settings.is_on("yarn.acl.enable") {
        return Ok(());
    }
    let provider = settings.take("yarn.authorization-provider");
    if let Some(provider) = provider.filter(|it| !it.text().ends_with(".ConfiguredYarnAuthorizer"))
    {
        let problem = "decides who may use a queue, and Frugal does not consult it";
        let remedy = format!("Unset it to admit everyone, or {STAY}");
        return Err(ConfigError::new(provider, problem, remedy));
    }
    let all = (0..config.queues.len()).map(QueueId);
    let mut leaves = all.filter(|&queue| config.is_leaf(queue));
    leaves.try_for_each(|leaf| check_leaf(settings, config, leaf))
}

/// Whoever may administer a queue may also submit to it, so a list of submitters restricts
/// only where the list of administrators does.
fn check_leaf(settings: &Settings, config: &Config, leaf: QueueId) -> Result<(), ConfigError> {
    let path = &config.queues[leaf.0].path;
    let priorities = settings.peek(&queue_key(path, "acl_application_max_priority"));
    let restriction = match restriction(settings, path, "acl_administer_queue") {
        Some(admins) => restriction(settings, path, "acl_submit_applications").or(Some(admins)),
        None => priorities.filter(|acl| !acl.is("*")),
    };
    restriction.map_or(Ok(()), |acl| {
        Err(ConfigError::new(
            acl,
            format!("restricts the use of {path}, and Frugal does not enforce queue ACLs"),
            format!("Set it to * to admit everyone, or {STAY}"),
        ))
    })
}

/// The root's list, if neither it nor any list on the way down to `path` admits everyone. An
/// absent list admits everyone at the root, and nobody more below it.
fn restriction<'a>(settings: &Settings<'a>, path: &str, acl: &str) -> Option<&'a Setting> {
    let ends = path.match_indices('.').map(|(end, _)| end);
    let line = ends.chain([path.len()]).map(|end| &path[..end]);
    let mut lists = line.filter_map(|queue| settings.peek(&queue_key(queue, acl)));
    let root = settings.peek(&queue_key("root", acl));
    root.filter(|_| !lists.any(admits_everyone))
}

/// A list is users, a space, then groups. Either half may be the wildcard.
fn admits_everyone(acl: &Setting) -> bool {
    acl.value.splitn(2, ' ').any(|half| half.trim() == "*")
}
