//! The Capacity Scheduler's settings.

mod limits;
mod mappings;
mod preemption;
mod rules;
mod scope;
mod shares;
mod tree;

pub(super) use self::mappings::Mappings;
use self::preemption::Monitor;
use super::placement::Placement;
use super::settings::{Settings, global_key};
use super::{Config, ConfigError, Facts, Setting};

const CALCULATORS: &str = "org.apache.hadoop.yarn.util.resource.";

/// The properties that Hadoop ships or assumes, with their values.
const SHIPPED: &[(&str, &str)] = &[
    ("application.fail-fast", "false"),
    ("legacy-queue-mode.enabled", "true"),
    ("maximum-am-resource-percent", "0.1"),
    ("maximum-applications", "10000"),
    ("node-locality-delay", "40"),
    ("per-node-heartbeat.maximum-offswitch-assignments", "1"),
    ("queue-mappings-override.enable", "false"),
    ("rack-locality-additional-delay", "-1"),
    ("resource-calculator", "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator"),
    ("root.capacity", "100"),
    ("root.default.acl_administer_queue", "*"),
    ("root.default.acl_application_max_priority", "*"),
    ("root.default.acl_submit_applications", "*"),
    ("root.default.capacity", "100"),
    ("root.default.default-application-lifetime", "-1"),
    ("root.default.maximum-application-lifetime", "-1"),
    ("root.default.maximum-capacity", "100"),
    ("root.default.state", "RUNNING"),
    ("root.default.user-limit-factor", "1"),
    ("root.queues", "default"),
    ("workflow-priority-mappings-override.enable", "false"),
];

/// Whether a setting shows no choice. A blank ACL does: it admits nobody.
pub(super) fn is_shipped(property: &str, setting: &Setting) -> bool {
    (setting.is("") && !property.contains(".acl_"))
        || SHIPPED.iter().any(|&(shipped, value)| property == shipped && setting.is(value))
}

pub(super) fn read(
    facts: &Facts,
    settings: &Settings,
    config: &mut Config,
) -> Result<(), ConfigError> {
    config.counts_vcores = counts_vcores(settings)?;
    config.rounds_weights = !shares::is_strict(settings);
    config.fails_fast = settings.is_on(&global_key("application.fail-fast"));
    let monitor = Monitor::read(settings)?;
    config.preemption = monitor.map(|monitor| monitor.terms);
    tree::read(settings, monitor, &facts.created_queues, config)?;

    let users = global_key("user.");
    config.max_running.of_others = settings.count(&format!("{users}max-parallel-apps"))?;
    for (user, setting) in settings.take_named(&users, ".max-parallel-apps") {
        config.max_running.by_name.extend(setting.count()?.map(|most| (user.to_owned(), most)));
    }
    // The mappings name queues by their aliases.
    config.format.give_aliases(&mut config.queues);
    config.placement = Placement::Mappings(rules::read(facts, settings, config)?);
    Ok(())
}

fn counts_vcores(settings: &Settings) -> Result<bool, ConfigError> {
    let Some(calculator) = settings.take(&global_key("resource-calculator")) else {
        return Ok(false);
    };
    match calculator.text().strip_prefix(CALCULATORS) {
        Some("DefaultResourceCalculator") => Ok(false),
        Some("DominantResourceCalculator") => Ok(true),
        _ => Err(calculator.invalid(&format!(
            "{CALCULATORS}DefaultResourceCalculator or {CALCULATORS}DominantResourceCalculator"
        ))),
    }
}
