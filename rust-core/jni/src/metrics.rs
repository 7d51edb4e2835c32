//! The engine's figures under their names in Hadoop's metrics system.

use std::collections::BTreeMap;

use frugal_scheduler::energy::Joules;
use frugal_scheduler::{Census, Figures, Millis};
use serde::Serialize;

/// A metric's name, its description and its value.
#[derive(Serialize)]
struct Metric {
    name: &'static str,
    description: &'static str,
    value: f64,
}

/// `/prom` joins its name to those of its metrics, and makes labels of its tags.
#[derive(Serialize)]
pub struct Record {
    name: &'static str,
    tags: BTreeMap<&'static str, String>,
    counters: Vec<Metric>,
    gauges: Vec<Metric>,
}

/// The totals come first. `absent` counts the nodes that Hadoop has taken out, by their state.
pub fn records(census: Census, absent: &BTreeMap<String, u64>) -> Vec<Record> {
    let waits =
        census.waits.into_iter().map(|(code, (count, longest))| of_reason(code, count, longest));
    let absent = absent.iter().map(|(state, &count)| (state.as_str(), count));
    let nodes = census.nodes.into_iter().map(|(state, count)| of_state(state, count));
    let absent = absent.map(|(state, count)| of_state(state, count));
    [totals(census.figures)].into_iter().chain(waits).chain(nodes).chain(absent).collect()
}

fn totals(figures: Figures) -> Record {
    let Figures { grants, loans, recalls, preemptions, silences, estimate_error, joules } = figures;
    let Joules { measured, modelled } = joules;
    let counters = vec![
        metric("Grants", "Containers granted", grants as f64),
        metric("Loans", "Loans made", loans as f64),
        metric("Recalls", "Loans recalled", recalls as f64),
        metric("Preemptions", "Containers preempted", preemptions as f64),
        metric("Silences", "Times that a node missed two heartbeats", silences as f64),
        metric("MeasuredJoules", "By nodes' meters", measured),
        metric("ModelledJoules", "By nodes' profiles", modelled),
    ];
    let error = estimate_error.unwrap_or(0.0);
    let gauges = vec![metric("EstimateError", "The relative error of recent estimates", error)];
    Record { name: "FrugalMetrics", tags: BTreeMap::new(), counters, gauges }
}

fn of_reason(code: &str, count: u64, longest: Millis) -> Record {
    let gauges = vec![
        metric("Applications", "Applications that wait for this reason", count as f64),
        metric("LongestSeconds", "The longest that one has got nothing", longest.as_f64() / 1000.0),
    ];
    let tags = [("Reason", code.into())].into();
    Record { name: "FrugalWaits", tags, counters: Vec::new(), gauges }
}

fn of_state(state: &str, count: u64) -> Record {
    let gauges = vec![metric("Nodes", "Nodes in this state", count as f64)];
    let tags = [("State", state.into())].into();
    Record { name: "FrugalCluster", tags, counters: Vec::new(), gauges }
}

fn metric(name: &'static str, description: &'static str, value: f64) -> Metric {
    Metric { name, description, value }
}
