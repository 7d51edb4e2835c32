//! Questions about the operator's settings, which need no engine.

use std::array;

use frugal_node::size;
use frugal_scheduler::config::Facts;
use frugal_scheduler::{Config, Resources};
use serde_json::json;

use crate::guard::Failure;

/// Answers a request on a topic. The facts, the request and the answer are JSON.
pub fn ask(facts: &str, topic: &str, request: &str) -> Result<String, Failure> {
    let mut facts: Facts = serde_json::from_str(facts)?;
    let read = |facts: &Facts| Config::read(facts).map(|(config, _)| config);
    let verdict = |outcome: Result<String, String>| match outcome {
        Ok(path) => json!({ "path": path }),
        Err(why) => json!({ "refusal": why }),
    };
    let answer = match topic {
        "placement" => verdict(read(&facts)?.place(&serde_json::from_str(request)?)),
        "leaf" => {
            let (name, recovered): (String, bool) = serde_json::from_str(request)?;
            verdict(read(&facts)?.leaf_for(&name, recovered))
        }
        "prospect" => {
            let path: String = serde_json::from_str(request)?;
            facts.created_queues = vec![path.clone()];
            json!(read(&facts)?.queues.iter().find(|queue| queue.path == path))
        }
        "offers" => json!(size::offers(&serde_json::from_str(request)?, &read(&facts)?)),
        "bounds" => {
            let (label, amounts): (String, Vec<i64>) = serde_json::from_str(request)?;
            let capacity = Resources(array::from_fn(|at| amounts.get(at).copied().unwrap_or(0)));
            json!(read(&facts)?.portions(&label, capacity))
        }
        _ => return Err(Failure::Report(format!("there is no rule on {topic:?}"))),
    };
    Ok(answer.to_string())
}
