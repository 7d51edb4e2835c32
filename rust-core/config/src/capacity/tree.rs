//! The queue tree, from the Capacity Scheduler's settings.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::iter;

use frugal_model::{Millis, QueueId};

use super::preemption::{self, Monitor};
use super::scope::{FLEXIBLE, Scope};
use super::{limits, shares};
use crate::bounds::{ALL, Amount};
use crate::creation::{self, Creation};
use crate::intake::Intake;
use crate::queue::{EVERY_LABEL, MAX_DEPTH, ROOT};
use crate::settings::{Settings, global_key, queue_key};
use crate::{Access, Config, ConfigError, Effect, MasterShare, Queue, Setting, access};

const SHIPPED_MAX_APPLICATIONS: usize = 10_000;
const SHIPPED_MAX_CHILDREN: usize = 1000;
const SHIPPED_DEPTH: usize = 2;
const SHIPPED_IDLE_SECONDS: u64 = 300;

/// Fills in the queues: those that are configured, then those of `created` that may be.
pub(super) fn read(
    settings: &Settings,
    monitor: Option<Monitor>,
    created: &[String],
    config: &mut Config,
) -> Result<(), ConfigError> {
    let mut tree = Tree { settings, monitor, config, scopes: Vec::new() };
    tree.add_configured(ROOT.to_owned(), None, Amount::Part(1.0))?;
    tree.try_templates()?;
    let paths = tree.config.queues.iter().map(|queue| queue.path.clone());
    let mut ids = HashMap::<_, _>::from_iter(paths.zip((0..).map(QueueId)));
    for path in created {
        let plan = creation::plan(&tree.config.queues, |path| ids.get(path).copied(), path);
        if let Ok((mut parent, missing)) = plan {
            for step in missing {
                parent = tree.add_created(step.to_owned(), parent, step == path)?;
                ids.insert(step.to_owned(), parent);
            }
        }
    }
    tree.limit_applications()
}

struct Tree<'a> {
    settings: &'a Settings<'a>,
    monitor: Option<Monitor>,
    config: &'a mut Config,
    /// One for each queue.
    scopes: Vec<Scope<'a>>,
}

impl<'a> Tree<'a> {
    /// Adds a queue and everything that is configured below it.
    fn add_configured(
        &mut self,
        path: String,
        parent: Option<QueueId>,
        unset: Amount,
    ) -> Result<(), ConfigError> {
        let scope = Scope::of_configured(self.settings, &path);
        let mut queue = self.blank(path, parent)?;
        queue.creation = self.creation(&scope)?;
        let listing = listing(&scope, &queue)?;
        queue.is_leaf = listing.is_none() && queue.creation.is_none();
        let unset = |label: &str| if label.is_empty() { unset } else { Amount::Part(0.0) };
        let id = self.add(queue, scope, unset)?;
        let Some(listing) = listing else {
            return Ok(());
        };
        let is_only_child = listing.list().count() == 1;
        for name in listing.list() {
            let path = format!("{}.{name}", self.config.queues[id.0].path);
            self.add_configured(path, Some(id), Amount::Part(u8::from(is_only_child).into()))?;
        }
        let (above, below) = self.config.queues.split_at_mut(id.0 + 1);
        let (queue, scope) = (&mut above[id.0], &self.scopes[id.0]);
        let mut children = Vec::from_iter(below.iter_mut().filter(|it| it.parent == Some(id)));
        shares::balance(scope, &listing, queue, &mut children)?;

        let has_weight =
            |child: &&mut Queue| matches!(child.shares[""].claim[0], Amount::Weight(_));
        if let Some(creation) = queue.creation.as_mut().filter(|it| !it.is_managed)
            && let Some(switch) = scope.take(&format!("{FLEXIBLE}enabled"))
            && shares::is_strict(self.settings)
            && !children.iter().any(has_weight)
        {
            creation.most = 0;
            let reason = "as under the Capacity Scheduler, no queue is created beside queues \
                          without weights";
            self.settings.note(switch, Effect::NotApplied, reason);
        }
        Ok(())
    }

    fn add_created(
        &mut self,
        path: String,
        parent: QueueId,
        is_leaf: bool,
    ) -> Result<QueueId, ConfigError> {
        let above = &self.config.queues[parent.0];
        let terms = above.creation.expect("a queue is created only where it may be");
        let (scope, unset) = if terms.is_managed {
            (Scope::of_managed(self.settings, &above.path), Amount::Part(0.0))
        } else {
            let wildcards = self.depth(&self.scopes[parent.0])?;
            (Scope::of_flexible(self.settings, &path, is_leaf, wildcards), Amount::Weight(1.0))
        };
        let mut queue = Queue { created: true, is_leaf, ..self.blank(path, Some(parent))? };
        if !terms.is_managed {
            queue.user_limit_factor = None;
            queue.master_share = MasterShare { share: 1.0, is_ceiling: true };
        }
        if !is_leaf {
            let most = scope.count(&format!("{FLEXIBLE}max-queues"))?;
            let most = most.unwrap_or(SHIPPED_MAX_CHILDREN);
            queue.creation = Some(Creation { depth: terms.depth - 1, most, ..terms });
        } else if scope.switch(&format!("{FLEXIBLE}queue-auto-removal.enable")) != Some(false) {
            let key = global_key(&format!("{FLEXIBLE}queue-expiration-time"));
            let seconds = self.settings.count(&key)?.map_or(SHIPPED_IDLE_SECONDS, |it| it as u64);
            queue.idle_limit = Some(Millis(seconds * 1000));
        }
        self.add(queue, scope, |_| unset)
    }

    /// Creates a queue from each template and drops it again, so that a bad template is found now,
    /// and a good one counts as applied.
    fn try_templates(&mut self) -> Result<(), ConfigError> {
        let configured = self.config.queues.len();
        for at in 0..configured {
            let mut parent = QueueId(at);
            let terms = self.config.queues[at].creation;
            let depth = terms.map_or(0, |terms| terms.depth);
            for level in 1..=depth {
                let path = format!("{}.*", self.config.queues[parent.0].path);
                self.add_created(path.clone(), parent, true)?;
                if level < depth {
                    parent = self.add_created(path, parent, false)?;
                }
            }
            self.config.queues.truncate(configured);
            self.scopes.truncate(configured);
        }
        Ok(())
    }

    /// A queue with the cluster-wide values.
    fn blank(&self, path: String, parent: Option<QueueId>) -> Result<Queue, ConfigError> {
        let mut queue = Queue::open(path, parent, self.config.maximum_allocation);
        limits::read_defaults(self.settings, self.config, &mut queue)?;
        Ok(queue)
    }

    fn add(
        &mut self,
        mut queue: Queue,
        scope: Scope<'a>,
        unset: impl Fn(&str) -> Amount,
    ) -> Result<QueueId, ConfigError> {
        let above = queue.parent.map(|id| &self.config.queues[id.0]);
        queue.shares = shares::read(&scope, &self.config.resource_types, unset)?;
        if above.is_none() {
            // The root has all of every label.
            let own = queue.shares[""];
            queue.shares = BTreeMap::from([(String::new(), own)]);
            queue.shares.values_mut().for_each(|share| share.claim = ALL);
        }
        queue.stopped = is_stopped(&scope, above)?;
        read_labels(&scope, &mut queue, above)?;
        queue.access = Access::new(
            above.is_none(),
            scope.take_even_blank("acl_submit_applications"),
            scope.take_even_blank("acl_administer_queue"),
        );
        preemption::read_queue(self.monitor, &scope, &mut queue, above);
        queue.priority = self.priority(&scope, &queue)?;

        let lifetime_is_given = self.scopes_above(&queue).any(limits::gives_a_lifetime);
        limits::read_inherited(&scope, self.config, &mut queue, above, lifetime_is_given)?;
        if queue.is_leaf {
            limits::read_leaf(&scope, self.config, &mut queue)?;
            let priorities = scope.take("acl_application_max_priority");
            queue.access.priorities = priorities.map_or(Ok(Vec::new()), access::priority_rules)?;
        } else if let Some(policy) = scope.take("ordering-policy")
            && !["utilization", "priority-utilization"].iter().any(|known| policy.is(known))
        {
            let reason = "Frugal orders queues by utilization or priority-utilization";
            self.settings.note(policy, Effect::NotApplied, reason);
        }
        self.config.queues.push(queue);
        self.scopes.push(scope);
        Ok(QueueId(self.scopes.len() - 1))
    }

    /// From the parent's upwards.
    fn scopes_above(&self, queue: &Queue) -> impl Iterator<Item = &Scope<'a>> {
        let above = iter::successors(queue.parent, |id| self.config.queues[id.0].parent);
        above.map(|id| &self.scopes[id.0])
    }

    fn priority(&self, scope: &Scope, queue: &Queue) -> Result<i32, ConfigError> {
        let Some(setting) = scope.take("priority") else {
            return Ok(0);
        };
        let priority = setting.integer()?;
        let policy = self.scopes_above(queue).find_map(|scope| scope.take("ordering-policy"));
        if priority == 0 || policy.is_some_and(|policy| policy.is("priority-utilization")) {
            return Ok(priority);
        }
        let reason = "as under the Capacity Scheduler, the parent's ordering-policy must be \
                      priority-utilization";
        self.settings.note(setting, Effect::NotApplied, reason);
        Ok(0)
    }

    fn creation(&self, scope: &Scope) -> Result<Option<Creation>, ConfigError> {
        for (prefix, is_managed) in [("auto-create-child-queue.", true), (FLEXIBLE, false)] {
            if scope.switch(&format!("{prefix}enabled")) == Some(true) {
                let most = scope.count(&format!("{prefix}max-queues"))?;
                let depth = if is_managed { 1 } else { self.depth(scope)? };
                return Ok(Some(Creation {
                    depth,
                    most: most.unwrap_or(SHIPPED_MAX_CHILDREN),
                    is_managed,
                }));
            }
        }
        Ok(None)
    }

    fn depth(&self, scope: &Scope) -> Result<usize, ConfigError> {
        let property = format!("{FLEXIBLE}maximum-queue-depth");
        let depth = scope.count(&property)?.or(self.settings.count(&global_key(&property))?);
        Ok(depth.unwrap_or(SHIPPED_DEPTH).min(MAX_DEPTH))
    }

    /// A leaf's limit is its own, else the one for every leaf, else its part of the cluster's.
    fn limit_applications(&mut self) -> Result<(), ConfigError> {
        let count = |property| self.settings.count(&global_key(property));
        let cluster = count("maximum-applications")?.unwrap_or(SHIPPED_MAX_APPLICATIONS);
        let each = count("global-queue-max-application")?.filter(|&each| each > 0);
        let queues = &mut self.config.queues;
        for (at, scope) in self.scopes.iter().enumerate() {
            let creation = queues[at].parent.and_then(|parent| queues[parent.0].creation);
            let queue = &mut queues[at];
            if !queue.is_leaf {
                queue.applications.most = cluster;
            } else if !creation.is_some_and(|it| it.is_managed) {
                let own = scope.count("maximum-applications")?;
                let given = own.or(each.map(|each| each.min(cluster)));
                let of_user = queue.user_limit_factor.map(|it| it * queue.minimum_user_share);
                queue.applications = Intake {
                    most: given.unwrap_or(cluster),
                    follows_guarantee: given.is_none(),
                    of_user: of_user.unwrap_or(1.0).min(1.0),
                };
            }
        }
        Ok(())
    }
}

/// The setting that names a queue's children, if it has any.
fn listing(scope: &Scope, parent: &Queue) -> Result<Option<Setting>, ConfigError> {
    let listing = match scope.take("queues").filter(|listing| listing.list().next().is_some()) {
        Some(listing) => listing,
        None if parent.parent.is_some() || parent.creation.is_some() => return Ok(None),
        None => {
            let (value, source) = ("default".to_owned(), "Hadoop's defaults".to_owned());
            return Ok(Some(Setting {
                key: queue_key(ROOT, "queues"),
                value,
                source,
                is_final: false,
            }));
        }
    };
    if parent.path.split('.').count() >= MAX_DEPTH {
        let problem = format!("makes the queue tree more than {MAX_DEPTH} levels deep");
        return Err(ConfigError::new(listing, problem, "Flatten the tree"));
    }
    let mut seen = BTreeSet::new();
    if let Some(name) = listing.list().find(|name| !creation::is_name(name) || !seen.insert(*name))
    {
        let problem = format!("cannot name the queue {name:?} there");
        let remedy = "List each child once, by a name without dots, with commas between";
        return Err(ConfigError::new(listing, problem, remedy));
    }
    Ok(Some(listing.clone()))
}

fn is_stopped(scope: &Scope, parent: Option<&Queue>) -> Result<bool, ConfigError> {
    match (scope.take("state"), parent.filter(|parent| parent.stopped)) {
        (None, stopped) => Ok(stopped.is_some()),
        (Some(state), _) if state.is("STOPPED") => Ok(true),
        (Some(state), _) if !state.is("RUNNING") => Err(state.invalid("RUNNING or STOPPED")),
        (Some(state), Some(stopped)) => Err(ConfigError::new(
            state,
            format!("is under {}, which is stopped", stopped.path),
            "Stop this queue too, or start its parent",
        )),
        (Some(_), None) => Ok(false),
    }
}

fn read_labels(
    scope: &Scope,
    queue: &mut Queue,
    parent: Option<&Queue>,
) -> Result<(), ConfigError> {
    let listed = scope.take_even_blank("accessible-node-labels");
    // The root reaches every label, whatever it lists.
    if let Some(parent) = parent {
        queue.accessible_labels = parent.accessible_labels.clone();
        if let Some(listed) = listed {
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
    }
    let alike = parent.filter(|parent| parent.accessible_labels == queue.accessible_labels);
    queue.default_label = match scope.take_even_blank("default-node-label-expression") {
        None => alike.and_then(|parent| parent.default_label.clone()),
        Some(label) if label.text().is_empty() => None,
        Some(label) if queue.reaches(label.text()) => Some(label.text().to_owned()),
        Some(label) => return Err(label.invalid("one of the queue's accessible-node-labels")),
    };
    Ok(())
}
