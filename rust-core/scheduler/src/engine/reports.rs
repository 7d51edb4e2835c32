//! The questions that can be put to the engine. None changes it.

use frugal_model::{AppId, NodeId, QueueId, Resources, Speed};

use super::Engine;
use crate::report::{Figures, Sources, Survey, explain, headroom};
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

    /// A node's name.
    pub fn name(&self, node: NodeId) -> Option<&str> {
        Some(&self.ledger.cluster().get(node)?.name)
    }

    /// Totals since it was built.
    pub fn figures(&self) -> Figures {
        self.sources().figures()
    }

    /// Gathers the next slice of a report, and says whether that completes it. A slice visits
    /// about `work` queues, nodes, containers, applications and asks, and at least one.
    pub fn gather<R>(&self, survey: &mut Survey<R>, work: usize) -> bool {
        survey.advance(self.sources(), work.max(1))
    }

    /// A whole report at once, for a caller that nobody waits for.
    pub fn report<R>(&self, mut survey: Survey<R>) -> R {
        self.gather(&mut survey, usize::MAX);
        survey.take()
    }

    fn sources(&self) -> Sources<'_> {
        let Self {
            config, classes, energy, recent, health, history, preemptions, shortfalls, ..
        } = self;
        let view = self.view();
        Sources { view, config, classes, energy, recent, health, history, preemptions, shortfalls }
    }
}
