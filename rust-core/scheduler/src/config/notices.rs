//! Names the scheduler settings that nothing applied.

use super::access::STORE;
use super::settings::{CAPACITY, Settings};
use super::{Effect, Notice, Setting};

/// Properties, of the cluster or of any queue, with the value that Hadoop ships or assumes.
const SHIPPED: &[(&str, &str)] = &[
    ("acl_administer_queue", "*"),
    ("acl_application_max_priority", "*"),
    ("acl_submit_applications", "*"),
    ("application.fail-fast", "false"),
    ("default-application-lifetime", "-1"),
    ("legacy-queue-mode.enabled", "true"),
    ("maximum-application-lifetime", "-1"),
    ("node-locality-delay", "40"),
    ("per-node-heartbeat.maximum-offswitch-assignments", "1"),
    ("queue-mappings", ""),
    ("queue-mappings-override.enable", "false"),
    ("rack-locality-additional-delay", "-1"),
    ("root.capacity", "100"),
    ("workflow-priority-mappings", ""),
    ("workflow-priority-mappings-override.enable", "false"),
    // These stay behind in many files that no longer list the default queue.
    ("root.default.capacity", "100"),
    ("root.default.maximum-capacity", "100"),
    ("root.default.state", "RUNNING"),
    ("root.default.user-limit-factor", "1"),
];

pub(super) fn list(settings: &Settings) -> Vec<Notice> {
    let notice = |(key, setting): (&str, &Setting)| {
        reason(key, setting).map(|reason| Notice {
            setting: setting.clone(),
            effect: Effect::NotApplied,
            reason,
        })
    };
    settings.left_over().filter_map(notice).collect()
}

fn reason(key: &str, setting: &Setting) -> Option<&'static str> {
    if let Some(property) = key.strip_prefix(CAPACITY) {
        let reason = if property.contains(".acl_") {
            "Frugal enforces no queue ACL, and as things are set this one keeps nobody out"
        } else {
            "Frugal does not read this Capacity Scheduler setting, or not for that queue"
        };
        (!is_shipped(key, setting)).then_some(reason)
    } else if key.starts_with("yarn.scheduler.fair.") {
        Some("Frugal reads no Fair Scheduler setting")
    } else if key.starts_with("yarn.scheduler.frugal.") {
        Some("this version of Frugal has no such setting")
    } else if key == "yarn.resourcemanager.scheduler.monitor.enable" && setting.is("true") {
        Some("Frugal starts no scheduling monitor, so nothing but a loan is preempted")
    } else if key == STORE && setting.is("memory") {
        Some("Frugal's queues cannot be changed through the REST API")
    } else {
        None
    }
}

fn is_shipped(key: &str, setting: &Setting) -> bool {
    SHIPPED.iter().any(|(property, value)| {
        let owner = key.strip_suffix(property);
        owner.is_some_and(|owner| owner.ends_with('.')) && setting.is(value)
    })
}
