//! `set` lines: Hadoop's own keys, read by the interpreter that the ResourceManager uses.

use frugal_scheduler::config::{Facts, Setting, java_long};
use frugal_scheduler::{Config, Millis};

use super::Scenario;
use super::words::{self, Parsed, Words};

const NODE_EXPIRY: &str = "yarn.nm.liveness-monitor.expiry-interval-ms";
const SCHEDULER: &str = "yarn.resourcemanager.scheduler.class";
const SHIPPED_NODE_EXPIRY: Millis = Millis(600_000);

pub(super) struct Settings {
    pub facts: Facts,
    pub node_expiry: Millis,
}

impl Settings {
    pub fn new() -> Self {
        Self { facts: Facts::default(), node_expiry: SHIPPED_NODE_EXPIRY }
    }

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
    pub fn scenario(mut self) -> Parsed<Scenario> {
        self.facts.read_resource_types();
        let (config, notices) = Config::read(&self.facts).map_err(|why| why.to_string())?;
        Ok(Scenario {
            config,
            notices,
            stock: None,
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
        let is_limit = |end| key.starts_with(&format!("yarn.scheduler.{end}-allocation-"));
        if key == NODE_EXPIRY {
            self.node_expiry = Millis(words::number(value)? as u64);
        } else if key == SCHEDULER && value != "frugal.yarn.FrugalScheduler" {
            return Err("the simulator runs Frugal, and no other scheduler".into());
        } else if (is_limit("minimum") || is_limit("maximum")) && java_long(value).is_none() {
            return Err(format!("{value:?} is not a whole number"));
        }
        Ok(())
    }
}
