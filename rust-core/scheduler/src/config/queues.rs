//! The queue tree, from the Capacity Scheduler's settings.

use std::collections::{BTreeMap, BTreeSet};

use super::settings::{Settings, global_key, queue_key};
use super::{ConfigError, MasterShare, Policy, Queue, Setting, shares};
use crate::QueueId;

/// Deeper than any real tree, and shallow enough to walk by recursion.
const MAX_DEPTH: usize = 32;
const SHIPPED_MASTER_SHARE: f64 = 0.1;
const SHIPPED_MAX_APPLICATIONS: usize = 10_000;
const EVERY_LABEL: &str = "*";

/// Every queue, each parent before its children.
pub(super) fn read(settings: &Settings) -> Result<Vec<Queue>, ConfigError> {
    let max_applications = count(settings, &global_key("maximum-applications"))?;
    let mut defaults = Queue {
        path: String::new(),
        parent: None,
        guarantee: 1.0,
        ceiling: 1.0,
        user_limit_factor: Some(1.0),
        minimum_user_share: 1.0,
        master_share: MasterShare { share: SHIPPED_MASTER_SHARE, is_ceiling: false },
        policy: None,
        max_applications: max_applications.unwrap_or(SHIPPED_MAX_APPLICATIONS),
        stopped: false,
        accessible_labels: vec![EVERY_LABEL.to_owned()],
        default_label: None,
        default_priority: 0,
        priority: 0,
        max_running: None,
        user_weights: BTreeMap::new(),
        preemptable: true,
        claims: Vec::new(),
    };
    read_limits(settings, &mut defaults, global_key)?;
    // The shipped file spells the share out, so finding it there shows no choice.
    defaults.master_share.is_ceiling = defaults.master_share.share != SHIPPED_MASTER_SHARE;

    let mut tree = Tree { settings, defaults, queues: Vec::new() };
    tree.add("root".to_owned(), None, 1.0)?;
    Ok(tree.queues)
}

struct Tree<'a> {
    settings: &'a Settings<'a>,
    /// The cluster-wide values. It also stands in for the root's parent.
    defaults: Queue,
    queues: Vec<Queue>,
}

impl Tree<'_> {
    /// Adds a queue that is promised `part` of its parent, and everything below it.
    fn add(&mut self, path: String, parent: Option<QueueId>, part: f64) -> Result<(), ConfigError> {
        let settings = self.settings;
        let above = parent.map_or(&self.defaults, |id| &self.queues[id.0]);
        let mut queue = Queue {
            parent,
            guarantee: above.guarantee * part,
            ceiling: above.ceiling * shares::maximum(settings, &path)?,
            stopped: is_stopped(settings, &path, above)?,
            path,
            ..self.defaults.clone()
        };
        read_labels(settings, &mut queue, above)?;

        let children = children(settings, &queue)?;
        if children.is_empty() {
            read_leaf(settings, &mut queue)?;
        }
        let id = QueueId(self.queues.len());
        self.queues.push(queue);
        children.into_iter().try_for_each(|(child, part)| self.add(child, Some(id), part))
    }
}

/// The path of each child, and its part of the parent.
fn children(settings: &Settings, parent: &Queue) -> Result<Vec<(String, f64)>, ConfigError> {
    let key = queue_key(&parent.path, "queues");
    let shipped = Setting {
        value: "default".to_owned(),
        source: "Hadoop's defaults".to_owned(),
        is_final: false,
        key,
    };
    let listed = settings.take(&shipped.key);
    let listing = match listed.filter(|listing| listing.list().next().is_some()) {
        Some(listing) => listing,
        None if parent.parent.is_none() => &shipped,
        None => return Ok(Vec::new()),
    };
    if parent.path.split('.').count() >= MAX_DEPTH {
        let problem = format!("makes the queue tree more than {MAX_DEPTH} levels deep");
        return Err(ConfigError::new(listing, problem, "Flatten the tree"));
    }
    let mut seen = BTreeSet::new();
    let is_odd = |letter: char| letter == '.' || letter.is_control();
    if let Some(name) = listing.list().find(|name| name.contains(is_odd) || !seen.insert(*name)) {
        let problem = format!("cannot name the queue {name:?} there");
        let remedy = "List each child once, by a name without dots, with commas between";
        return Err(ConfigError::new(listing, problem, remedy));
    }
    let path_of = |name| format!("{}.{name}", parent.path);
    let paths: Vec<_> = listing.list().map(path_of).collect();
    let parts = shares::divide(settings, &parent.path, listing, &paths)?;
    Ok(paths.into_iter().zip(parts).collect())
}

fn is_stopped(settings: &Settings, path: &str, parent: &Queue) -> Result<bool, ConfigError> {
    match settings.take(&queue_key(path, "state")) {
        None => Ok(parent.stopped),
        Some(state) if state.is("STOPPED") => Ok(true),
        Some(state) if !state.is("RUNNING") => Err(state.invalid("RUNNING or STOPPED")),
        Some(state) if parent.stopped => Err(ConfigError::new(
            state,
            format!("is under {}, which is stopped", parent.path),
            "Stop this queue too, or start its parent",
        )),
        Some(_) => Ok(false),
    }
}

fn read_labels(settings: &Settings, queue: &mut Queue, parent: &Queue) -> Result<(), ConfigError> {
    queue.accessible_labels = parent.accessible_labels.clone();
    let listed = settings.take_even_blank(&queue_key(&queue.path, "accessible-node-labels"));
    // The root reaches every label, whatever it lists.
    if let Some(listed) = listed.filter(|_| queue.parent.is_some()) {
        if let Some(label) = listed.list().find(|label| !parent.reaches(label)) {
            let problem = format!("has {label:?}, which {} may not use", parent.path);
            let remedy = "List only labels of the parent queue";
            return Err(ConfigError::new(listed, problem, remedy));
        }
        let mut labels: BTreeSet<_> = listed.list().collect();
        if labels.contains(EVERY_LABEL) {
            labels = [EVERY_LABEL].into();
        }
        queue.accessible_labels = labels.into_iter().map(str::to_owned).collect();
    }

    let key = queue_key(&queue.path, "default-node-label-expression");
    let inherits = queue.accessible_labels == parent.accessible_labels;
    queue.default_label = match settings.take_even_blank(&key) {
        None => parent.default_label.clone().filter(|_| inherits),
        Some(label) if label.text().is_empty() => None,
        Some(label) if queue.reaches(label.text()) => Some(label.text().to_owned()),
        Some(label) => return Err(label.invalid("one of the queue's accessible-node-labels")),
    };
    Ok(())
}

impl Queue {
    fn reaches(&self, label: &str) -> bool {
        let mut own = self.accessible_labels.iter();
        own.any(|own| own == EVERY_LABEL || own == label)
    }
}

/// The properties that only a leaf has. A parent does not hand them down.
fn read_leaf(settings: &Settings, queue: &mut Queue) -> Result<(), ConfigError> {
    let path = queue.path.clone();
    let key = |property: &str| queue_key(&path, property);
    read_limits(settings, queue, key)?;
    queue.default_priority = settings.integer(&key("default-application-priority"))?.unwrap_or(0);
    queue.max_applications = max_applications(settings, queue)?;

    // Any other policy is left untaken, and so is named.
    let policy_key = key("ordering-policy");
    if let Some(policy) = settings.peek(&policy_key) {
        let class = policy.text().rsplit('.').next();
        let is = |name, class_name| policy.is(name) || class == Some(class_name);
        let first_come = is("fifo", "FifoOrderingPolicy").then_some(Policy::FirstCome);
        queue.policy = first_come.or(is("fair", "FairOrderingPolicy").then_some(Policy::Fair));
        if queue.policy.is_some() {
            settings.take(&policy_key);
        }
    }
    Ok(())
}

/// The limits that may be set for the whole cluster, and again for a leaf.
fn read_limits(
    settings: &Settings,
    queue: &mut Queue,
    key: impl Fn(&str) -> String,
) -> Result<(), ConfigError> {
    if let Some(setting) = settings.take(&key("user-limit-factor")) {
        let allowed = "a number that is 0 or more, or -1 for no limit";
        let factor = setting.number(allowed, |factor| factor >= 0.0 || factor == -1.0)?;
        queue.user_limit_factor = (factor >= 0.0).then_some(factor);
    }
    // Hadoop takes more than the whole for either of these, and it then limits nothing.
    if let Some(setting) = settings.take(&key("minimum-user-limit-percent")) {
        let percent = setting.number("a percentage from 0 to 100", |percent| percent >= 0.0)?;
        queue.minimum_user_share = (percent / 100.0).min(1.0);
    }
    if let Some(setting) = settings.take(&key("maximum-am-resource-percent")) {
        let share = setting.number("a share from 0 to 1", |share| share >= 0.0)?;
        queue.master_share = MasterShare { share: share.min(1.0), is_ceiling: true };
    }
    Ok(())
}

/// A leaf's own limit, else the one for every leaf, else its part of the cluster's.
fn max_applications(settings: &Settings, leaf: &Queue) -> Result<usize, ConfigError> {
    let cluster = leaf.max_applications;
    let own = count(settings, &queue_key(&leaf.path, "maximum-applications"))?;
    let each = count(settings, &global_key("global-queue-max-application"))?;
    let each = each.filter(|&each| each > 0).map(|each| each.min(cluster));
    // A queue that lives on labelled nodes may have no guarantee to scale by.
    let on_labels = settings.has_any_under(&queue_key(&leaf.path, "accessible-node-labels."));
    let part = if on_labels { 1.0 } else { leaf.guarantee };
    // The margin keeps 29% of 100 from coming to 28.
    let scaled = (cluster as f64 * part + 1e-6) as usize;
    Ok(own.or(each).unwrap_or(scaled))
}

/// A negative count stands for none.
fn count(settings: &Settings, key: &str) -> Result<Option<usize>, ConfigError> {
    let number = settings.integer(key)?;
    Ok(number.and_then(|number| usize::try_from(number).ok()))
}
