//! The settings in a Hadoop configuration folder, with includes, `final` and variables.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::{env, fs};

use roxmltree::{Document, Node, ParsingOptions};

const XINCLUDE: &str = "http://www.w3.org/2001/XInclude";
/// How deep includes nest, and how many variables a value takes, before it counts as a loop.
const DEEPEST: usize = 20;

#[derive(Default)]
pub struct Site {
    values: HashMap<String, String>,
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
                self.set(node);
            } else {
                self.read_children(node, file, depth)?;
            }
        }
        Ok(())
    }

    fn set(&mut self, property: Node) {
        let part = |name| {
            let child = property.children().find(|child| child.has_tag_name(name));
            child.and_then(|child| child.text()).or(property.attribute(name))
        };
        let Some(key) = part("name").map(str::trim) else {
            return;
        };
        if let Some(value) = part("value").filter(|_| !self.finals.contains(key)) {
            self.values.insert(key.into(), value.into());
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
