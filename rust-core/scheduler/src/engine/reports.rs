//! The questions that can be put to the engine. None changes it.

use frugal_config::Method;
use frugal_model::{AppId, NodeId, QueueId, Resources, Speed};
use serde::Serialize;
use serde_json::json;

use super::Engine;
use crate::energy::Energy;
use crate::estimator::Learned;
use crate::ledger::Books;
use crate::report;
use crate::report::{Figures, NodeReport, Prospect, Status, explain, headroom};
use crate::wait::Wait;

impl Engine {
    /// How much more the application should be told that it could get.
    pub fn headroom(&self, app: AppId) -> Resources {
        let app = self.ledger.apps().get(&app);
        app.map_or(Resources::ZERO, |app| headroom::headroom(self.view(), app))
    }

    /// The leaf queue that the application is in.
    pub fn queue_of(&self, app: AppId) -> Option<QueueId> {
        Some(self.ledger.apps().get(&app)?.queue)
    }

    /// The main reason why the application waits, if it does.
    pub fn wait(&self, app: AppId) -> Option<Wait> {
        self.ledger.apps().get(&app)?.wait()
    }

    /// Why the application waits, in words for its user.
    pub fn explain(&self, app: AppId) -> Option<String> {
        explain::explain(self.view(), self.ledger.apps().get(&app)?)
    }

    /// What it now believes of a node's speed.
    pub fn speed(&self, node: NodeId) -> Option<Speed> {
        Some(self.ledger.cluster().get(node)?.rating.cpu)
    }

    /// A node's class, once it has one.
    pub fn class(&self, node: NodeId) -> Option<&str> {
        self.classes.of(&self.config, self.ledger.cluster().get(node)?)
    }

    /// Every node with its index, by name.
    pub fn nodes(&self) -> Vec<NodeReport> {
        self.classes.report(self.view(), &self.energy)
    }

    /// Every way in which its accounts contradict each other. It visits everything, so it is for
    /// tests and operators, and not for each event.
    pub fn audit(&self) -> Vec<String> {
        self.ledger.audit()
    }

    /// Everything that it believes exists.
    pub fn books(&self) -> Books {
        self.ledger.books()
    }

    /// Totals since it was built.
    pub fn figures(&self) -> Figures {
        Figures { joules: self.energy.joules, ..self.recent.figures }
    }

    /// What each node and job has used.
    pub fn energy(&self) -> Energy {
        self.energy.report(self.view().cluster())
    }

    /// Every queue and application.
    pub fn status(&self) -> Status {
        Status::of(self.view(), self.figures())
    }

    /// What the application with YARN's id can expect, if it is known.
    pub fn prospect(&self, id: &str) -> Option<Prospect> {
        let view = self.view();
        let app = view.ledger.apps().values().find(|app| app.submission.id == id)?;
        Some(Prospect::of(view, app))
    }

    /// The containers that run, and those that ended last.
    pub fn timeline(&self) -> impl Serialize {
        self.recent.timeline(self.view())
    }

    /// Every queue, in the order of the settings.
    pub fn queues(&self) -> impl Serialize {
        report::queues(self.view())
    }

    /// What it has learned, for the engine that comes after it.
    pub fn learned(&self) -> Learned {
        self.estimator.learned()
    }

    /// The nodes and the limits that a job's settings are chosen for.
    pub fn cluster(&self) -> impl Serialize {
        // Whether every queue may grow to the whole cluster, and one user with it.
        let is_undivided = self.config.queues.iter().all(|queue| {
            let one_user = queue.user_limit_factor.map_or(1.0, |factor| factor * queue.guarantee);
            queue.ceiling >= 1.0 && one_user >= 1.0
        });
        json!({
            // Until every node has reported, the largest may be missing.
            "nodes": if self.recovering { Vec::new() } else { self.nodes() },
            "minimum_mb": self.config.minimum_allocation.memory_mb(),
            "increment_mb": self.config.increment_mb(),
            "maximum_mb": self.config.maximum_allocation.memory_mb(),
            "gates": self.config.uses(Method::Gate),
            "undivided": is_undivided,
        })
    }
}
