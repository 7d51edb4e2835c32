//! The native method of `frugal.yarn.Rules`: questions about the operator's settings, which need
//! no engine.

use std::array;

use frugal_scheduler::config::Facts;
use frugal_scheduler::{Config, Resources};
use jni::objects::{JClass, JString};
use jni::{EnvUnowned, jni_mangle};
use serde_json::{Value, json};

use crate::guard::{Failure, guarded};

/// Answers a request on a topic. The facts, the request and the answer are JSON.
#[jni_mangle("frugal.yarn.Rules")]
pub fn ask<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    facts: JString<'local>,
    topic: JString<'local>,
    request: JString<'local>,
) -> JString<'local> {
    guarded(env, |env| {
        let facts = serde_json::from_str(&facts.try_to_string(env)?)?;
        let answer = answer(facts, &topic.try_to_string(env)?, &request.try_to_string(env)?)?;
        Ok(JString::from_str(env, answer.to_string())?)
    })
}

fn answer(mut facts: Facts, topic: &str, request: &str) -> Result<Value, Failure> {
    let read = |facts: &Facts| Config::read(facts).map(|(config, _)| config);
    let verdict = |outcome: Result<String, String>| match outcome {
        Ok(path) => json!({ "path": path }),
        Err(why) => json!({ "refusal": why }),
    };
    Ok(match topic {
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
        "bounds" => {
            let (label, amounts): (String, Vec<i64>) = serde_json::from_str(request)?;
            let capacity = Resources(array::from_fn(|at| amounts.get(at).copied().unwrap_or(0)));
            json!(read(&facts)?.bounds(&label, capacity))
        }
        _ => return Err(Failure::Report(format!("there is no rule on {topic:?}"))),
    })
}
