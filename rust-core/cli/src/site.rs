//! The settings in a Hadoop configuration folder, with includes, `final` and variables.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::{env, fs};

use frugal_scheduler::config::Setting;
use roxmltree::{Document, Node, ParsingOptions};

const XINCLUDE: &str = "http://www.w3.org/2001/XInclude";
/// How deep includes nest, and how many variables a value takes, before it counts as a loop.
const DEEPEST: usize = 20;

#[derive(Default)]
pub struct Site {
    values: BTreeMap<String, String>,
    /// The file that each value is from.
    sources: BTreeMap<String, String>,
    finals: HashSet<String>,
}

impl Site {
    /// Reads `core-site.xml`, if there is one, and then `yarn-site.xml`.
    pub fn read(folder: &Path) -> Result<Self, String> {
        let mut site = Self::default();
        let core = folder.join("core-site.xml");
        if core.exists() {
            site.read_file(&core, 0)?;
        }
        site.read_file(&folder.join("yarn-site.xml"), 0)?;
        Ok(site)
    }

    /// What a ResourceManager with this folder would tell its scheduler.
    pub fn scheduler_settings(folder: &Path) -> Result<Vec<Setting>, String> {
        let mut site = Self::read(folder)?;
        let fair = site.get("yarn.scheduler.fair.allocation.file");
        let fair = folder.join(fair.as_deref().unwrap_or("fair-scheduler.xml"));
        if fair.is_file() {
            return Err(format!("{}: Frugal reads no Fair Scheduler file", fair.display()));
        }
        for file in ["resource-types.xml", "capacity-scheduler.xml"].map(|name| folder.join(name)) {
            if file.exists() {
                site.read_file(&file, 0)?;
            }
        }
        let of_yarn = site.sources.iter().filter(|(key, _)| key.starts_with("yarn."));
        let settings = of_yarn.map(|(key, source)| Setting {
            key: key.clone(),
            value: site.get(key).unwrap_or_default(),
            source: source.clone(),
            is_final: site.finals.contains(key),
        });
        Ok(settings.collect())
    }

    fn read_file(&mut self, file: &Path, depth: usize) -> Result<(), String> {
        if depth > DEEPEST {
            return Err(format!("{} includes itself", file.display()));
        }
        let bytes = fs::read(file).map_err(|error| format!("{}: {error}", file.display()))?;
        let text = String::from_utf8_lossy(&bytes);
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        let document = Document::parse_with_options(&text, options)
            .map_err(|error| format!("{}: {error}", file.display()))?;
        self.read_children(document.root(), file, depth)
    }

    fn read_children(&mut self, parent: Node, file: &Path, depth: usize) -> Result<(), String> {
        for node in parent.children().filter(Node::is_element) {
            if node.has_tag_name((XINCLUDE, "include")) {
                let href = node.attribute("href").unwrap_or_default();
                let included = file.with_file_name(href.strip_prefix("file:").unwrap_or(href));
                match node.first_element_child() {
                    Some(fallback) if !included.exists() => {
                        self.read_children(fallback, file, depth)?;
                    }
                    _ => self.read_file(&included, depth + 1)?,
                }
            } else if node.has_tag_name("property") {
                self.set(node, file);
            } else {
                self.read_children(node, file, depth)?;
            }
        }
        Ok(())
    }

    fn set(&mut self, property: Node, file: &Path) {
        let part = |name| {
            let child = property.children().find(|child| child.has_tag_name(name));
            child.and_then(|child| child.text()).or(property.attribute(name))
        };
        let Some(key) = part("name").map(str::trim) else {
            return;
        };
        if let Some(value) = part("value").filter(|_| !self.finals.contains(key)) {
            self.values.insert(key.into(), value.into());
            self.sources.insert(key.into(), file.display().to_string());
        }
        if part("final") == Some("true") {
            self.finals.insert(key.into());
        }
    }

    /// A value, trimmed. As in Hadoop, a variable that nothing defines stays as it is written.
    pub fn get(&self, key: &str) -> Option<String> {
        let mut value = self.values.get(key)?.clone();
        for _ in 0..DEEPEST {
            let Some(expanded) = self.expand_first(&value) else {
                break;
            };
            value = expanded;
        }
        Some(value.trim().to_owned())
    }

    fn expand_first(&self, value: &str) -> Option<String> {
        let (head, after) = value.split_once('}')?;
        let (before, name) = head.rsplit_once("${")?;
        let meaning = match name.strip_prefix("env.") {
            Some(name) => environment(name)?,
            None => self.values.get(name)?.clone(),
        };
        Some(format!("{before}{meaning}{after}"))
    }
}

/// `NAME`, `NAME-default` or `NAME:-default`, as in a shell.
fn environment(reference: &str) -> Option<String> {
    let Some((name, default)) = reference.split_once('-') else {
        return env::var(reference).ok();
    };
    let value = match name.strip_suffix(':') {
        Some(name) => env::var(name).ok().filter(|value| !value.is_empty()),
        None => env::var(name).ok(),
    };
    Some(value.unwrap_or(default.into()))
}
