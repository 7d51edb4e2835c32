//! The nodes that Hadoop has taken out of the cluster, beside those that are in it.

use serde::{Deserialize, Serialize};

use super::NodeReport;
use super::text::{LONGEST_REPORT, duration, shortened};
use frugal_model::Millis;

/// What `frugal nodes` and the Scheduler page show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeList {
    /// By name.
    pub nodes: Vec<NodeReport>,
    /// The engine's host adds these, by name.
    #[serde(default)]
    pub absent: Vec<AbsentNode>,
}

/// A node that is no part of the cluster, against its operator's will.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AbsentNode {
    /// Its name.
    pub name: String,
    /// `unhealthy` or `lost`.
    pub status: String,
    /// Its last health report, which is mostly empty for a node that is lost.
    pub report: String,
    /// How old that is, if it has made one.
    pub report_age_ms: Option<Millis>,
}

impl AbsentNode {
    /// Its report, as a sentence.
    pub fn note(&self) -> String {
        let ago = self.report_age_ms.map(|age| format!(", {} ago,", duration(age)));
        let ago = ago.unwrap_or_default();
        match shortened(self.report.trim(), LONGEST_REPORT).as_str() {
            "" => format!("Its last health report{ago} named no fault."),
            report => format!("Its last health report{ago} was \"{report}\"."),
        }
    }
}
