//! `set` lines: Hadoop's own keys, read by the interpreter that the ResourceManager uses.

use frugal_scheduler::config::{Facts, ResourceType, Setting};
use frugal_scheduler::{Config, Millis};

use super::Scenario;
use super::words::{self, Parsed, Words};

const NODE_EXPIRY: &str = "yarn.nm.liveness-monitor.expiry-interval-ms";
const SHIPPED_NODE_EXPIRY: Millis = Millis(600_000);

pub(super) struct Settings {
    pub facts: Facts,
    pub node_expiry: Millis,
}

impl Settings {
    pub fn new() -> Self {
        Self { facts: Facts::default(), node_expiry: SHIPPED_NODE_EXPIRY }
    }

    /// Takes a configuration whose resource types are already read.
    pub fn start_from(&mut self, facts: Facts) -> Parsed<()> {
        if let Some(expiry) = facts.settings.iter().find(|it| it.key == NODE_EXPIRY) {
            self.read_as_hadoop(NODE_EXPIRY, expiry.value.trim())
                .map_err(|why| format!("{expiry}: {why}"))?;
        }
        self.facts = facts;
        Ok(())
    }

    pub fn set(&mut self, words: &mut Words, line: usize) -> Parsed<()> {
        let (key, value) = words.pair().ok_or("a setting is written KEY=VALUE")?;
        if !key.starts_with("yarn.") {
            return Err(format!("{key:?} is not a YARN setting"));
        }
        self.add(Setting { key, value, source: format!("line {line}"), is_final: false })
    }

    pub fn add(&mut self, setting: Setting) -> Parsed<()> {
        self.read_as_hadoop(&setting.key, setting.value.trim())?;
        self.facts.settings.push(setting);
        Ok(())
    }

    /// A scenario with these settings, and nothing else yet.
    pub fn scenario(self) -> Parsed<Scenario> {
        let (config, notices) = Config::read(&self.facts).map_err(|why| why.to_string())?;
        Ok(Scenario {
            config,
            notices,
            node_expiry: self.node_expiry,
            labels: Vec::new(),
            nodes: Vec::new(),
            jobs: Vec::new(),
            script: Vec::new(),
            expectations: Vec::new(),
        })
    }

    /// The settings that Hadoop reads itself, before any scheduler does.
    fn read_as_hadoop(&mut self, key: &str, value: &str) -> Parsed<()> {
        let types = &mut self.facts.resource_types;
        let amount = || words::number(value).map(|amount| amount as i64);
        match key {
            "yarn.scheduler.minimum-allocation-mb" => types[0].minimum = amount()?,
            "yarn.scheduler.maximum-allocation-mb" => types[0].maximum = amount()?,
            "yarn.scheduler.minimum-allocation-vcores" => types[1].minimum = amount()?,
            "yarn.scheduler.maximum-allocation-vcores" => types[1].maximum = amount()?,
            NODE_EXPIRY => {
                self.node_expiry = Millis(amount()?.unsigned_abs());
            }
            "yarn.resource-types" => {
                types.truncate(2);
                types.extend(value.split(',').filter(|name| !name.trim().is_empty()).map(|name| {
                    ResourceType { name: name.trim().to_owned(), minimum: 0, maximum: i64::MAX }
                }));
            }
            _ => {}
        }
        Ok(())
    }
}
