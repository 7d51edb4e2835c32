//! Questions about the queues, which need the operator's settings but no engine.

use std::array;

use frugal_scheduler::config::Facts;
use frugal_scheduler::{Config, Resources};
use parking_lot::Mutex;
use serde_json::{Value, from_str, json};

use crate::guard::Failure;

/// The settings, read once. Any number of threads may ask at a time.
pub struct Resolver {
    facts: Facts,
    config: Config,
    /// The last leaf that was tried out. A submission asks about its queue several times.
    last_trial: Mutex<Option<(String, Value)>>,
}

impl Resolver {
    pub fn open(facts: &str) -> Result<Self, Failure> {
        let facts = from_str(facts)?;
        Ok(Self { config: Config::read(&facts)?.0, facts, last_trial: Mutex::default() })
    }

    /// Answers a request on a topic. The request and the answer are JSON.
    pub fn resolve(&self, topic: &str, request: &str) -> Result<String, Failure> {
        let verdict = |outcome: Result<String, String>| match outcome {
            Ok(path) => json!({ "path": path }),
            Err(why) => json!({ "refusal": why }),
        };
        let answer = match topic {
            "placement" => verdict(self.config.place(&from_str(request)?)),
            "leaf" => {
                let (name, recovered): (String, bool) = from_str(request)?;
                verdict(self.config.leaf_for(&name, recovered))
            }
            "if-created" => self.if_created(from_str(request)?)?,
            "bounds" => {
                let (label, amounts): (String, Vec<i64>) = from_str(request)?;
                let capacity =
                    Resources(array::from_fn(|at| amounts.get(at).copied().unwrap_or(0)));
                json!(self.config.portions(&label, capacity))
            }
            _ => return Err(Failure::Report(format!("there is no rule on {topic:?}"))),
        };
        Ok(answer.to_string())
    }

    /// The queues that would be created for a leaf, which is the last; none if it cannot be. Only
    /// reading the settings with it tells their terms.
    fn if_created(&self, path: String) -> Result<Value, Failure> {
        if self.config.leaf_for(&path, true).as_ref() != Ok(&path) {
            return Ok(json!([]));
        }
        if let Some((_, queues)) = self.last_trial.lock().as_ref().filter(|it| it.0 == path) {
            return Ok(queues.clone());
        }
        let facts = Facts { created_queues: vec![path.clone()], ..self.facts.clone() };
        let mut queues = Config::read(&facts)?.0.queues;
        queues.retain(|it| {
            it.path == path || (it.created && self.config.find_queue(&it.path).is_none())
        });
        let queues = json!(queues);
        *self.last_trial.lock() = Some((path, queues.clone()));
        Ok(queues)
    }
}
