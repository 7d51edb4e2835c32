//! What the engine has learned: for the engine that comes after it, and for tuning a job.

use serde::Deserialize;
use serde_json::json;

use super::Engine;
use crate::Learned;
use crate::config::Method;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    /// Answered with a [`Learned`].
    Save,
    Restore(Learned),
    /// Answered with the nodes and the limits that a job's settings are chosen for.
    Cluster,
}

impl Engine {
    /// Answers a request about what it has learned. Both texts are JSON.
    ///
    /// # Errors
    ///
    /// A request of another shape changes nothing.
    pub fn learning(&mut self, request: &str) -> Result<String, String> {
        let answer = match serde_json::from_str(request).map_err(|error| error.to_string())? {
            Request::Save => serde_json::to_string(&self.estimator.learned()),
            Request::Restore(learned) => {
                self.estimator.restore(self.now, learned, &mut self.ledger);
                Ok("{}".into())
            }
            Request::Cluster => serde_json::to_string(&json!({
                // Until every node has reported, the largest may be missing.
                "nodes": if self.recovering { Vec::new() } else { self.nodes() },
                "minimum_mb": self.config.minimum_allocation.memory_mb(),
                "increment_mb": self.config.increment_mb(),
                "maximum_mb": self.config.maximum_allocation.memory_mb(),
                "gates": self.config.uses(Method::Gate),
                "undivided": self.is_undivided(),
            })),
        };
        answer.map_err(|error| error.to_string())
    }

    /// Whether every queue may grow to the whole cluster, and one user with it.
    fn is_undivided(&self) -> bool {
        self.config.queues.iter().all(|queue| {
            let one_user = queue.user_limit_factor.map_or(1.0, |factor| factor * queue.guarantee);
            queue.ceiling >= 1.0 && one_user >= 1.0
        })
    }
}
