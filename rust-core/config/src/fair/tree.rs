//! The queue tree, from the Fair Scheduler's allocation file.

use std::collections::{BTreeMap, HashMap};
use std::iter;

use frugal_model::{MAX_RESOURCE_TYPES, Millis, QueueId, Resources};

use super::file::{global_key, queue_key};
use super::sizes;
use crate::bounds::{ALL, Amount, Share};
use crate::creation::{self, Creation};
use crate::queue::{MAX_DEPTH, ROOT, UNLIMITED};
use crate::settings::Settings;
use crate::{
    Access, Claim, Config, ConfigError, Effect, IntraQueueOrder, IntraQueuePreemption, MasterShare,
    Policy, Queue, Setting,
};

const SHIPPED_MASTER_SHARE: f64 = 0.5;
const SHIPPED_THRESHOLD: f64 = 0.5;
/// As long as the Fair Scheduler keeps an empty queue, with the shipped heartbeat.
const IDLE_HEARTBEATS: u64 = 10;

/// Fills in the queues: those that are `declared`, then those of `created` that can be.
pub(super) fn read(
    elements: &Settings,
    declared: &BTreeMap<String, bool>,
    created: &[String],
    config: &mut Config,
) -> Result<(), ConfigError> {
    let mut tree = Tree { elements, config, ids: HashMap::new() };
    tree.add(ROOT, false, false)?;
    for (path, &is_leaf) in declared {
        tree.add(path, is_leaf, false)?;
    }
    // A queue that is made and dropped again finds a bad default now, and takes the good ones.
    let parents = tree.config.queues.iter().filter(|queue| !queue.is_leaf);
    parents
        .map(|it| format!("{}.*", it.path))
        .try_for_each(|path| tree.queue(&path, true, true).map(drop))?;
    for path in created {
        let plan = creation::plan(&tree.config.queues, |path| tree.ids.get(path).copied(), path);
        for step in plan.map(|(_, missing)| missing).unwrap_or_default() {
            tree.add(step, step == path, true)?;
        }
    }
    Ok(())
}

struct Tree<'a> {
    elements: &'a Settings<'a>,
    config: &'a mut Config,
    ids: HashMap<String, QueueId>,
}

impl<'a> Tree<'a> {
    fn add(&mut self, path: &str, is_leaf: bool, created: bool) -> Result<(), ConfigError> {
        let queue = self.queue(path, is_leaf, created)?;
        self.ids.insert(path.to_owned(), QueueId(self.config.queues.len()));
        self.config.queues.push(queue);
        Ok(())
    }

    fn queue(&self, path: &str, is_leaf: bool, created: bool) -> Result<Queue, ConfigError> {
        let parent = path.rsplit_once('.').map(|(parent, _)| self.ids[parent]);
        let above = parent.map(|id| &self.config.queues[id.0]);
        let largest = above.map_or(self.config.maximum_allocation, |it| it.maximum_allocation);
        let mut queue = Queue { is_leaf, created, ..Queue::open(path.to_owned(), parent, largest) };

        let share = self.share(&queue, above)?;
        queue.shares.insert(String::new(), share);
        let acl = |tag| self.elements.take_even_blank(&queue_key(tag, path));
        queue.access = Access::new(above.is_none(), acl("aclSubmitApps"), acl("aclAdministerApps"));
        if let Some(largest) = self.absolute(path, "maxContainerAllocation", i64::MAX)? {
            queue.maximum_allocation = largest.min(self.config.maximum_allocation);
        }
        let most = self.own_or(path, "maxRunningApps", "queueMaxAppsDefault");
        queue.max_running = most.map(Setting::count).transpose()?.flatten();
        queue.preemptable = self.own(path, "allowPreemptionFrom").is_none_or(|it| it.is("true"))
            && above.is_none_or(|above| above.preemptable);
        self.read_policy(&mut queue);
        let [for_floor, for_share] = self.claims(path, share.floor)?;

        if is_leaf {
            queue.claims.extend(for_floor.into_iter().chain(for_share));
            if let Some(Claim { share: threshold, after, .. }) =
                for_share.filter(|_| queue.preemptable)
            {
                queue.intra_queue_preemption = Some(IntraQueuePreemption {
                    order: IntraQueueOrder::FairShare { threshold },
                    after,
                    minimum_threshold: 0.0,
                    max_allowable_limit: None,
                });
                // Frugal's own order would hand preempted room back to the job with least work.
                queue.policy.get_or_insert(Policy::Fair);
            }
            queue.idle_limit = created.then(|| self.config.heartbeat * IDLE_HEARTBEATS);
            // The Fair Scheduler rejects an application whose master the queue can never hold.
            let is_shut = |kind: usize| {
                matches!(share.most[kind], Amount::Size(0.0) | Amount::Part(0.0))
                    && share.floor.0[kind] == 0
            };
            queue.stopped = is_shut(0) || is_shut(1);
            self.read_master_share(&mut queue)?;
        } else {
            queue.creation =
                Some(Creation { depth: MAX_DEPTH, most: UNLIMITED, is_managed: false });
        }
        Ok(queue)
    }

    fn own(&self, path: &str, tag: &str) -> Option<&'a Setting> {
        self.elements.take(&queue_key(tag, path))
    }

    /// A queue's own element, or else the file's default for it.
    fn own_or(&self, path: &str, tag: &str, default: &str) -> Option<&'a Setting> {
        let default = self.elements.take(&global_key(default));
        self.own(path, tag).or(default)
    }

    /// The nearest element on the way to the root, or else the file's default.
    fn inherited(&self, path: &str, tag: &str, default: &str) -> Option<&'a Setting> {
        let default = self.elements.take(&global_key(default));
        let mut line = iter::successors(Some(path), |path| Some(path.rsplit_once('.')?.0));
        line.find_map(|path| self.own(path, tag)).or(default)
    }

    fn share(&self, queue: &Queue, parent: Option<&Queue>) -> Result<Share, ConfigError> {
        let path = &queue.path;
        let weight =
            self.own(path, "weight").map_or(Ok(1.0), |it| it.number("a number", |_| true))?;
        let of_children =
            parent.filter(|_| queue.created).and_then(|it| self.own(&it.path, "maxChildResources"));
        let most = of_children.or(self.own_or(path, "maxResources", "queueMaxResourcesDefault"));
        Ok(Share {
            claim: [Amount::Weight(weight.max(0.0)); MAX_RESOURCE_TYPES],
            floor: self.absolute(path, "minResources", 0)?.unwrap_or_default(),
            most: most.map_or(Ok(ALL), |most| sizes::read(most, &self.config.resource_types))?,
        })
    }

    /// An element that takes no percentages. A type that it leaves out by name is `unnamed`.
    fn absolute(
        &self,
        path: &str,
        tag: &str,
        unnamed: i64,
    ) -> Result<Option<Resources>, ConfigError> {
        let Some(setting) = self.own(path, tag) else {
            return Ok(None);
        };
        let amounts = sizes::read(setting, &self.config.resource_types)?;
        if setting.value.contains('%') {
            let reason = "the Fair Scheduler takes no percentage here either";
            self.elements.note(setting, Effect::NotApplied, reason);
            return Ok(None);
        }
        Ok(Some(Resources(amounts.map(|amount| match amount {
            Amount::Size(size) => size as i64,
            Amount::Part(0.0) => 0,
            _ => unnamed,
        }))))
    }

    fn read_policy(&self, queue: &mut Queue) {
        let Some(policy) =
            self.own_or(&queue.path, "schedulingPolicy", "defaultQueueSchedulingPolicy")
        else {
            return;
        };
        let class = policy.text().rsplit('.').next();
        let is = |name, class_name| policy.is(name) || class == Some(class_name);
        queue.shares_vcores = is("drf", "DominantResourceFairnessPolicy");
        if queue.shares_vcores || is("fair", "FairSharePolicy") {
            queue.policy = queue.is_leaf.then_some(Policy::Fair);
            let reason = "Frugal measures a share by its dominant resource, and within a leaf gives \
                          equal shares to users, and then to each one's applications";
            self.elements.note(policy, Effect::Differs, reason);
        } else if is("fifo", "FifoPolicy") && queue.is_leaf {
            queue.policy = Some(Policy::FirstCome);
        } else if self.own(&queue.path, "schedulingPolicy").is_some() || queue.is_leaf {
            let reason = "Frugal knows fair, drf and, for a leaf, fifo";
            self.elements.note(policy, Effect::NotApplied, reason);
        }
    }

    fn read_master_share(&self, leaf: &mut Queue) -> Result<(), ConfigError> {
        leaf.master_share = MasterShare { share: SHIPPED_MASTER_SHARE, is_ceiling: false };
        if let Some(setting) = self.own_or(&leaf.path, "maxAMShare", "queueMaxAMShareDefault") {
            let allowed = "a share from 0 to 1, or -1 for no limit";
            let share = setting.number(allowed, |share| share >= 0.0 || share == -1.0)?;
            leaf.master_share = MasterShare { share: share.abs().min(1.0), is_ceiling: true };
            // Frugal otherwise lets every queue start one master.
            leaf.max_running = if share == 0.0 { Some(0) } else { leaf.max_running };
        }
        Ok(())
    }

    /// What a queue may preempt for: its minimum share, and its fair share.
    fn claims(&self, path: &str, floor: Resources) -> Result<[Option<Claim>; 2], ConfigError> {
        let timeout = |setting: Option<&Setting>| {
            let seconds = setting.map(Setting::long).transpose()?;
            // A timeout of decades is how a file says "never".
            let seconds = seconds.and_then(|seconds| u32::try_from(seconds).ok());
            Ok::<_, ConfigError>(seconds.map(|seconds| Millis(u64::from(seconds) * 1000)))
        };
        let for_floor =
            self.inherited(path, "minSharePreemptionTimeout", "defaultMinSharePreemptionTimeout");
        let older = self.elements.take(&global_key("fairSharePreemptionTimeout"));
        let for_share =
            self.inherited(path, "fairSharePreemptionTimeout", "defaultFairSharePreemptionTimeout");
        let threshold = self.inherited(
            path,
            "fairSharePreemptionThreshold",
            "defaultFairSharePreemptionThreshold",
        );
        let threshold = threshold
            .map_or(Ok(SHIPPED_THRESHOLD), |it| it.number("a share from 0 to 1", |_| true))?;

        let of_floor = timeout(for_floor)?.map(|after| Claim { share: 0.0, size: floor, after });
        let of_share = timeout(for_share.or(older))?.map(|after| Claim {
            share: threshold.clamp(0.0, 1.0),
            size: Resources::ZERO,
            after,
        });
        let is_on = self.config.preemption.is_some();
        let claims = [of_floor.filter(|_| floor != Resources::ZERO), of_share];
        Ok(claims.map(|claim| claim.filter(|_| is_on)))
    }
}
