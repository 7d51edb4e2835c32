//! Settings that stop a daemon from starting, or a job from reaching it.

use super::{Cluster, spelling};
use crate::finding::{Finding, Outcome};
use crate::layers::{self, AGENT, AGENT_KEY, FRAMEWORK_KEY, MANIFEST_KEY, SERVICES_KEY};
use crate::site::Site;

const SHUFFLE: &str = "mapreduce_shuffle";
const MAPRED_HOME: &str = "HADOOP_MAPRED_HOME";

pub fn check(cluster: &Cluster, found: &mut Vec<Finding>) {
    let Cluster { manager, node, job, .. } = cluster;
    found.extend(expiry(manager));
    found.extend(pair(manager));
    found.extend(address(cluster));
    found.extend(framework(job));
    if cluster.runs_mapreduce() {
        found.extend(class_path(cluster));
    }
    if !node.is_on(MANIFEST_KEY) {
        services(cluster, found);
    }
}

impl Cluster {
    pub(super) fn runs_mapreduce(&self) -> bool {
        self.job.get(FRAMEWORK_KEY).is_some_and(|it| ["yarn", layers::NAME].contains(&&*it))
    }

    pub(super) fn has_agent(&self) -> bool {
        self.node.list(SERVICES_KEY).iter().any(|it| it == layers::NAME)
    }
}

fn expiry(manager: &Site) -> Option<Finding> {
    let key = "yarn.nm.liveness-monitor.expiry-interval-ms";
    let heartbeat = manager.integer("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms")?;
    (manager.integer(key)? < heartbeat).then(|| {
        let problem = "It is shorter than a heartbeat, so the ResourceManager will not start";
        let fix = format!("Set it to several times {heartbeat}");
        manager.place(key).error(Outcome::Fails, problem).fix(fix)
    })
}

fn pair(manager: &Site) -> Option<Finding> {
    let key = |end: &str| format!("yarn.resourcemanager.{end}");
    let ids =
        Some(manager.list(&key("ha.rm-ids"))).filter(|_| manager.is_on(&key("ha.enabled")))?;
    if ids.len() < 2 {
        let problem = "High availability is on, and a ResourceManager needs two ids here to start";
        let finding = manager.place(&key("ha.rm-ids")).error(Outcome::Fails, problem);
        return Some(finding.fix("List them, such as rm1,rm2"));
    }
    let has = |id, end| manager.is_set(&key(&format!("{end}.{id}")));
    let lost = ids.iter().find(|&id| !has(id, "hostname") && !has(id, "address"))?;
    let problem = format!("{lost} has no address, so neither ResourceManager will start");
    let place = manager.place(&key(&format!("hostname.{lost}")));
    Some(place.error(Outcome::Fails, problem).fix("Set it to that ResourceManager's host"))
}

fn address(Cluster { node, workers, .. }: &Cluster) -> Option<Finding> {
    let key = "yarn.resourcemanager.hostname";
    let tracker = node.get("yarn.resourcemanager.resource-tracker.address")?;
    if tracker.contains(char::is_whitespace) {
        let problem = format!("It makes the address {tracker:?}, with which no daemon starts");
        let finding = node.place(key).error(Outcome::Fails, problem);
        return Some(finding.fix("Remove the spaces and line breaks around it"));
    }
    let is_local =
        ["0.0.0.0:", "127.0.0.1:", "localhost:"].iter().any(|it| tracker.starts_with(it));
    (is_local && workers.len() > 1 && !node.is_on("yarn.resourcemanager.ha.enabled")).then(|| {
        let problem =
            format!("Each worker will look for the ResourceManager on itself, at {tracker}");
        node.place(key).warning(Outcome::Hangs, problem).fix("Set it to the ResourceManager's host")
    })
}

fn framework(job: &Site) -> Option<Finding> {
    let (name, place) = (job.untrimmed(FRAMEWORK_KEY)?, job.place(FRAMEWORK_KEY));
    if !job.is_set(FRAMEWORK_KEY) {
        let problem = "It is not set, so a MapReduce job runs in its client and not on the cluster";
        return Some(place.warning(Outcome::Waste, problem).fix("Set it to yarn"));
    }
    let meant = spelling::nearest(&name, ["yarn", "local", layers::NAME])?;
    let problem = format!("There is no framework {name:?}, so no MapReduce job can be submitted");
    Some(place.error(Outcome::Fails, problem).fix(format!("Write {meant}, with no spaces")))
}

/// The default class path of a MapReduce container is made from a variable that it does not inherit.
fn class_path(Cluster { node, job, .. }: &Cluster) -> Option<Finding> {
    let paths = ["mapreduce.application.classpath", "yarn.application.classpath"];
    let paths = Vec::from_iter(paths.iter().filter_map(|key| job.get(key)));
    let is_needed = paths.iter().all(|it| it.contains(MAPRED_HOME))
        && !job.is_set("mapreduce.application.framework.path");
    let gives = |site: &Site| {
        let mut settings = site.settings().filter(|it| it.key.contains("env"));
        settings.any(|it| it.key.contains(MAPRED_HOME) || it.value.contains(MAPRED_HOME))
    };
    (is_needed && !gives(job) && !gives(node)).then(|| {
        let problem = format!("Containers lack {MAPRED_HOME}, so a job will not find MRAppMaster");
        let place = node.place("yarn.nodemanager.env-whitelist");
        let present = node.get("yarn.nodemanager.env-whitelist").unwrap_or_default();
        place.warning(Outcome::Fails, problem).fix(format!("Set it to {present},{MAPRED_HOME}"))
    })
}

fn services(cluster: &Cluster, found: &mut Vec<Finding>) {
    let (node, place) = (&cluster.node, || cluster.node.place(SERVICES_KEY));
    // The NodeManager trims neither the list nor its names.
    let list = node.untrimmed(SERVICES_KEY).unwrap_or_default();
    for name in list.split(',').filter(|it| !it.is_empty()) {
        let is_valid = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !name.starts_with(|c: char| c.is_ascii_digit());
        let class_key = format!("{SERVICES_KEY}.{name}.class");
        if !is_valid {
            let problem = format!("{name:?} is not a valid name, so a NodeManager will not start");
            let fix = format!("Use letters, digits and _, with no spaces, as in {SHUFFLE},frugal");
            found.push(place().error(Outcome::Fails, problem).fix(fix));
        } else if node.get(&class_key).is_none() {
            let problem =
                format!("The service {name} has no class, so a NodeManager will not start");
            let class = if name == layers::NAME { AGENT } else { "the service's class" };
            let fix = format!("Set it to {class}, or take {name} out of {SERVICES_KEY}");
            found.push(node.place(&class_key).error(Outcome::Fails, problem).fix(fix));
        }
    }
    if cluster.runs_mapreduce() && !list.contains("mapreduce") {
        let problem = format!("It lacks {SHUFFLE}, so a node can start no MapReduce task");
        found.push(place().error(Outcome::Fails, problem).fix(format!("Add {SHUFFLE}")));
    }
    match node.get(AGENT_KEY) {
        Some(class) if class != AGENT && cluster.has_agent() => {
            let problem = format!("There is no class {class:?}, so a NodeManager will not start");
            let finding = node.place(AGENT_KEY).error(Outcome::Fails, problem);
            found.push(finding.fix(format!("Set it to {AGENT}")));
        }
        Some(_) if !cluster.has_agent() => {
            let problem = "The agent's class is set, but the agent is not in this list";
            found.push(place().warning(Outcome::Ignored, problem).fix("Add frugal"));
        }
        _ => {}
    }
}
