//! The Hadoop installation that the folder belongs to.

use std::env;
use std::path::Path;

use super::Cluster;
use crate::finding::{Finding, Outcome, Place};
use crate::layers::{SCHEDULER, SCHEDULER_KEY, SERVICES_KEY};
use crate::layout::{JAR, Layout};

/// Returns Hadoop's version, if an installation is found.
pub fn check(
    cluster: &Cluster,
    home: Option<&Path>,
    found: &mut Vec<Finding>,
) -> Result<Option<String>, String> {
    let inferred = || {
        let home = env::var_os("HADOOP_HOME").filter(|_| !cluster.is_copy);
        let from_environment = || Layout::of(home?.as_ref()).ok();
        Layout::around(&cluster.node.folder).or_else(from_environment)
    };
    let Some(layout) = home.map(Layout::of).transpose()?.or_else(inferred) else {
        return Ok(None);
    };
    found.extend(layout.caution().map(|problem| {
        let finding = Place::file(&layout.home).warning(Outcome::Untested, problem);
        finding.fix("Try it on a test cluster first: a scheduler uses Hadoop's private classes")
    }));
    let is_scheduler = cluster.manager.get(SCHEDULER_KEY).is_some_and(|it| it == SCHEDULER);
    if (is_scheduler || cluster.has_agent()) && layout.jars().is_empty() {
        let key = if is_scheduler { SCHEDULER_KEY } else { SERVICES_KEY };
        let problem = format!(
            "{} has no {JAR}. A daemon that needs it will not start, unless HADOOP_CLASSPATH has it",
            layout.jar_folders[0].display()
        );
        let fix = format!("Run frugal install {}", layout.home.display());
        found.push(cluster.manager.place(key).warning(Outcome::Fails, problem).fix(fix));
    }
    Ok(layout.version)
}
