//! The engine's figures under their names in Hadoop's metrics system.

use frugal_scheduler::Figures;
use frugal_scheduler::energy::Joules;
use serde_json::{Value, json};

pub fn metrics(figures: Figures) -> Value {
    let Figures { grants, loans, recalls, preemptions, silences, estimate_error, joules } = figures;
    let Joules { measured, modelled } = joules;
    let counters = [
        ("Grants", "Containers granted", grants),
        ("Loans", "Loans made", loans),
        ("Recalls", "Loans recalled", recalls),
        ("Preemptions", "Containers preempted", preemptions),
        ("Silences", "Times that a node missed two heartbeats", silences),
        ("MeasuredJoules", "By nodes' meters", measured as u64),
        ("ModelledJoules", "By nodes' profiles", modelled as u64),
    ];
    let error = estimate_error.unwrap_or(0.0);
    let gauges = [("EstimateError", "The relative error of recent estimates", error)];
    json!({ "counters": counters.map(named), "gauges": gauges.map(named) })
}

fn named((name, description, value): (&str, &str, impl Into<Value>)) -> Value {
    json!({ "name": name, "description": description, "value": value.into() })
}
