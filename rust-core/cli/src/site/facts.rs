//! What a ResourceManager with this folder would tell its scheduler.

use std::io::Read;

use frugal_scheduler::config::{Facts, File, Store};

use super::{Site, file, local};
use crate::finding::{Finding, Outcome, Place};

const FAIR_FILE: &str = "yarn.scheduler.fair.allocation.file";
const MAPPING_FILE: &str = "yarn.scheduler.capacity.mapping-rule-json-file";

impl Site {
    /// In a folder that `is_copy` of another machine's, a file that a setting names by its path
    /// there is first looked for by its name alone.
    pub fn facts(&self, is_copy: bool) -> Result<Facts, Box<Finding>> {
        let mut facts = Facts::default();
        facts.settings.extend(self.settings().filter(|it| it.key.starts_with("yarn.")));
        facts.read_resource_types();
        facts.fair_file = self.file(FAIR_FILE, Some("fair-scheduler.xml"), is_copy)?;
        facts.mapping_file = self.file(MAPPING_FILE, None, is_copy)?;
        Ok(facts)
    }

    /// A warning if the queues are in a configuration store, which only a ResourceManager opens.
    pub fn unread_store(&self, facts: &Facts) -> Option<Finding> {
        let store = Store::of(facts).ok().flatten().filter(|it| it.is_durable())?;
        let problem = format!(
            "Frugal takes its queues from the {store} store, which this command does not read. \
             capacity-scheduler.xml only fills an empty store, and may be out of date"
        );
        Some(self.place(Store::KEY).warning(Outcome::Untested, problem).fix(
            "To try the stored queues, copy this folder, save the XML of the ResourceManager's \
             /ws/v1/cluster/scheduler-conf as its capacity-scheduler.xml, and set this to file there",
        ))
    }

    /// The same, and the facts then lose the queues of the files, so that those are not judged.
    pub fn drop_stale_queues(&self, facts: &mut Facts) -> Option<Finding> {
        let warning = self.unread_store(facts)?;
        facts.settings.retain(|it| !it.key.starts_with("yarn.scheduler.capacity."));
        Some(warning)
    }

    /// The file that a setting names, if it exists.
    fn file(
        &self,
        key: &str,
        default: Option<&str>,
        is_copy: bool,
    ) -> Result<Option<File>, Box<Finding>> {
        let Some(name) = self.get(key).or(default.map(String::from)) else {
            return Ok(None);
        };
        let beside = self.folder.join(name.rsplit('/').next().unwrap_or_default());
        let is_elsewhere = name.starts_with('/') || name.contains(':');
        let beside = Some(beside).filter(|it| is_copy && is_elsewhere && it.is_file());
        let path = beside.or_else(|| local(&self.folder, &name)).ok_or_else(|| {
            let problem = format!("{name} is not on this machine, so its queues are not read");
            let finding = self.place(key).warning(Outcome::Untested, problem);
            finding.fix("Try a copy of the folder that holds the file, and names it here")
        })?;
        if !path.exists() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        let read = file::open(&path)?.read_to_end(&mut bytes);
        read.map_err(|error| Place::file(&path).error(Outcome::Fails, error.to_string()))?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let source = path.strip_prefix(&self.folder).unwrap_or(&path).display().to_string();
        Ok(Some(File { source, text }))
    }
}
