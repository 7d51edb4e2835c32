//! The preemption monitor's settings. Frugal starts no monitor, and does itself what that would.

use frugal_model::{Millis, Resources};

use super::scope::Scope;
use crate::settings::{MONITOR, MONITORS, Settings};
use crate::{Claim, ConfigError, Effect, IntraQueueOrder, IntraQueuePreemption, Preemption, Queue};

const SHIPPED_MINIMUM_THRESHOLD: f64 = 0.5;
const SHIPPED_MAX_ALLOWABLE_LIMIT: f64 = 0.2;

/// The terms for the whole cluster.
#[derive(Clone, Copy)]
pub(super) struct Monitor {
    pub terms: Preemption,
    interval: Millis,
    intra_queue: Option<IntraQueuePreemption>,
}

impl Monitor {
    /// Nothing unless the monitor is on and would end containers.
    pub fn read(settings: &Settings) -> Result<Option<Self>, ConfigError> {
        let warning = settings.millis(&key("max_wait_before_kill"), 15_000)?;
        let interval = settings.millis(&key("monitoring_interval"), 3000)?;
        let only_observes = settings.is_on(&key("observe_only"));
        if !settings.is_on(MONITORS) {
            return Ok(None);
        }
        let mut preempts = true;
        if let Some(policies) = settings.take("yarn.resourcemanager.scheduler.monitor.policies") {
            let is_preemption =
                |class: &str| class.ends_with(".ProportionalCapacityPreemptionPolicy");
            preempts = policies.list().any(is_preemption);
            if !policies.list().all(is_preemption) {
                let reason = "Frugal starts no monitor, but itself preempts and drops idle queues";
                settings.note(policies, Effect::Differs, reason);
            }
        }
        if !preempts || only_observes {
            return Ok(None);
        }
        let terms = Preemption { warning, least_use: 0.0 };
        Ok(Some(Self { terms, interval, intra_queue: intra_queue(settings, interval)? }))
    }
}

/// One queue's part in preemption. Both of its switches are inherited.
pub(super) fn read_queue(
    monitor: Option<Monitor>,
    scope: &Scope,
    queue: &mut Queue,
    parent: Option<&Queue>,
) {
    let is_spared = scope.switch("disable_preemption");
    queue.preemptable = !is_spared.unwrap_or(parent.is_some_and(|it| !it.preemptable));
    let is_off_within = scope.switch("intra-queue-preemption.disable_preemption");
    let is_off_within =
        is_off_within.unwrap_or(parent.is_some_and(|it| it.intra_queue_preemption.is_none()));
    if let Some(monitor) = monitor {
        queue.intra_queue_preemption = monitor.intra_queue.filter(|_| !is_off_within);
        let claim = Claim { share: 1.0, size: Resources::ZERO, after: monitor.interval };
        queue.claims.extend(queue.is_leaf.then_some(claim));
    }
}

fn intra_queue(
    settings: &Settings,
    after: Millis,
) -> Result<Option<IntraQueuePreemption>, ConfigError> {
    let take = |end: &str| settings.take(&key(&format!("intra-queue-preemption.{end}")));
    let part = |end, shipped| {
        take(end).map_or(Ok(shipped), |it| it.number("a share such as 0.5", |_| true))
    };
    let order = match take("preemption-order-policy") {
        Some(policy) if policy.is("priority_first") => IntraQueueOrder::PriorityFirst,
        Some(policy) if !policy.is("userlimit_first") => {
            return Err(policy.invalid("userlimit_first or priority_first"));
        }
        _ => IntraQueueOrder::UserLimitFirst,
    };
    let terms = IntraQueuePreemption {
        order,
        after,
        minimum_threshold: part("minimum-threshold", SHIPPED_MINIMUM_THRESHOLD)?,
        max_allowable_limit: Some(part("max-allowable-limit", SHIPPED_MAX_ALLOWABLE_LIMIT)?),
    };
    Ok(take("enabled").is_some_and(|it| it.is("true")).then_some(terms))
}

fn key(end: &str) -> String {
    format!("{MONITOR}preemption.{end}")
}
