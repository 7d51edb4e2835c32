//! The settings that turn on each of Frugal's layers.

pub const SCHEDULER_KEY: &str = "yarn.resourcemanager.scheduler.class";
pub const SCHEDULER: &str = "frugal.yarn.FrugalScheduler";

pub const SERVICES_KEY: &str = "yarn.nodemanager.aux-services";
/// With this on, a NodeManager takes its services from a manifest and not from that list.
pub const MANIFEST_KEY: &str = "yarn.nodemanager.aux-services.manifest.enabled";
pub const AGENT_KEY: &str = "yarn.nodemanager.aux-services.frugal.class";
pub const AGENT: &str = "frugal.yarn.NodeAgent";

pub const FRAMEWORK_KEY: &str = "mapreduce.framework.name";

/// The agent's name among the services, and the hooks' as a framework.
pub const NAME: &str = "frugal";
