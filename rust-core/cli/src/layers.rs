//! The settings that turn on each of Frugal's layers.

use frugal_scheduler::Config;
use frugal_scheduler::config::{Facts, Format, Setting};

use crate::site::Site;

pub const SCHEDULER_KEY: &str = "yarn.resourcemanager.scheduler.class";
pub const SCHEDULER: &str = "frugal.yarn.FrugalScheduler";
pub const QUEUES_FROM_KEY: &str = "yarn.scheduler.frugal.queues-from";

pub const SERVICES_KEY: &str = "yarn.nodemanager.aux-services";
/// With this on, a NodeManager takes its services from a manifest and not from that list.
pub const MANIFEST_KEY: &str = "yarn.nodemanager.aux-services.manifest.enabled";
pub const AGENT_KEY: &str = "yarn.nodemanager.aux-services.frugal.class";
pub const AGENT: &str = "frugal.yarn.NodeAgent";

pub const FRAMEWORK_KEY: &str = "mapreduce.framework.name";

/// The agent's name among the services, and the hooks' as a framework.
pub const NAME: &str = "frugal";

/// Adds [`QUEUES_FROM_KEY`] to the facts and returns its value, if without it Frugal would not take
/// the queues of the stock scheduler that is in force.
pub fn settle_queues(manager: &Site, facts: &mut Facts) -> Option<&'static str> {
    let (format, value) = match manager.get(SCHEDULER_KEY)?.rsplit('.').next()? {
        "CapacityScheduler" => (Format::Capacity, "capacity"),
        "FairScheduler" => (Format::Fair, "fair"),
        _ => return None,
    };
    let is_inferred = Config::read(facts).is_ok_and(|(config, _)| config.format == format);
    let is_in_doubt = format == Format::Fair || facts.fair_file.is_some();
    (is_in_doubt && !is_inferred && !manager.is_set(QUEUES_FROM_KEY)).then(|| {
        let (key, source) = (QUEUES_FROM_KEY.into(), "yarn-site.xml".into());
        facts.settings.push(Setting { key, value: value.into(), source, is_final: false });
        value
    })
}
