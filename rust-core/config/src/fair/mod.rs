//! The Fair Scheduler's settings.

mod file;
mod rules;
mod sizes;
mod tree;

use self::file::Allocations;
pub(super) use self::file::is_empty;
pub(super) use self::rules::{Rule, under_root};
use super::placement::Placement;
use super::settings::{FAIR, Settings, quantity};
use super::{Config, ConfigError, Effect, Facts, Preemption, notices};

const SHIPPED_INCREMENTS: [(&str, i64); 2] = [("mb", 1024), ("vcores", 1)];

pub(super) fn read(facts: &Facts, site: &Settings, config: &mut Config) -> Result<(), ConfigError> {
    read_increment(site, config)?;
    config.preemption = preemption(site)?;

    let allocations =
        facts.fair_file.as_ref().map(Allocations::read).transpose()?.unwrap_or_default();
    let elements = Settings::new(&allocations.elements);
    tree::read(&elements, &allocations.queues, &facts.created_queues, config)?;
    config.placement = Placement::Policy(rules::read(site, allocations.policy.as_ref())?);
    config.max_running.of_others = elements.count(&file::global_key("userMaxAppsDefault"))?;
    for (user, setting) in elements.take_named(&file::user_key("maxRunningApps", ""), "") {
        config.max_running.by_name.extend(setting.count()?.map(|most| (user.to_owned(), most)));
    }

    for (key, element) in elements.left_over() {
        elements.note(element, Effect::NotApplied, notices::why_unused(key));
    }
    for notice in elements.notices() {
        site.note(&notice.setting, notice.effect, notice.reason);
    }
    note_additions(site, config);
    Ok(())
}

fn read_increment(site: &Settings, config: &mut Config) -> Result<(), ConfigError> {
    for (kind, name) in config.resource_types.iter().enumerate() {
        let key = |end| format!("yarn.resource-types.{name}.{end}");
        let shipped = SHIPPED_INCREMENTS.get(kind);
        let older = shipped
            .and_then(|(end, _)| site.take(&format!("yarn.scheduler.increment-allocation-{end}")));
        let unit =
            if kind == 0 { "Mi" } else { site.take(&key("units")).map_or("", |it| it.text()) };
        config.increment.0[kind] = match site.take(&key("increment-allocation")).or(older) {
            Some(setting) => quantity(setting.text(), unit)
                .filter(|&step| step >= 1.0 || shipped.is_none())
                .ok_or_else(|| setting.invalid("a whole number above 0"))?
                as i64,
            None => shipped.map_or(0, |&(_, step)| step),
        };
    }
    // Every container takes some memory.
    if config.minimum_allocation.memory_mb() == 0 {
        config.minimum_allocation.0[0] =
            config.increment.min(config.maximum_allocation).memory_mb();
    }
    Ok(())
}

fn preemption(site: &Settings) -> Result<Option<Preemption>, ConfigError> {
    let warning = site.millis(&format!("{FAIR}waitTimeBeforeKill"), 15_000)?;
    let threshold = site.take(&format!("{FAIR}preemption.cluster-utilization-threshold"));
    let least_use =
        threshold.map_or(Ok(0.8), |it| it.number("a share from 0 to 1", |it| it >= 0.0))?;
    Ok(site.is_on(&format!("{FAIR}preemption")).then_some(Preemption { warning, least_use }))
}

/// What the Fair Scheduler ignores, and Frugal does not.
fn note_additions(site: &Settings, config: &Config) {
    if let Some(labels) = site.peek("yarn.node-labels.enabled").filter(|it| it.is("true")) {
        let reason = "Frugal keeps labelled nodes apart, and applies each queue's limits to each \
                      label, where the Fair Scheduler pools all nodes";
        site.note(labels, Effect::Differs, reason);
    }
    let priority = site.peek("yarn.cluster.max-application-priority");
    if let Some(priority) = priority.filter(|_| config.max_priority > 0) {
        let reason = "Frugal serves higher priorities first, where the Fair Scheduler has none";
        site.note(priority, Effect::Differs, reason);
    }
}
