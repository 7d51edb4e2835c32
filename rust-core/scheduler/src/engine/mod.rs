//! The engine's state, and the questions that can be put to it.

mod admission;
mod commit;
mod intake;
mod learning;
mod pacing;
mod pass;
mod preemption;
mod queues;

use std::mem;

use crate::agenda::{Agenda, Bulletin};
use crate::energy::Book;
use crate::estimator::Estimator;
use crate::index::Classes;
use crate::ledger::Ledger;
use crate::report::Recent;
use crate::stages::View;
use crate::stages::order::Line;
use crate::stages::preempt::{Shortfalls, Warnings};
use crate::{
    AppId, Books, Config, ContainerRecord, Decision, Millis, NodeId, NodeReport, PartitionId,
    QueueId, Resources, Speed, Wait, explain, headroom,
};

/// A scheduler for one cluster.
///
/// Give it each thing that happens with [`handle`](Self::handle). After each batch of events, and
/// by [`next_wake`](Self::next_wake) if there is none, call [`schedule`](Self::schedule) and carry
/// out its decisions. The same calls always give the same decisions.
///
/// After a panic its state is unknown: drop it, and tell a new one what exists.
pub struct Engine {
    config: Config,
    ledger: Ledger,
    estimator: Estimator,
    line: Line,
    agenda: Agenda,
    bulletin: Bulletin,
    classes: Classes,
    /// The latest time that it has been told.
    now: Millis,
    next_tick: Millis,
    recovering: bool,
    /// See [`View::barred`].
    barred: Vec<(QueueId, PartitionId)>,
    /// Whether the next pass is the first since a tick.
    reviewing: bool,
    /// Whether this pass has held anyone to a user limit.
    met_user_limit: bool,
    shortfalls: Shortfalls,
    warnings: Warnings,
    /// The warnings and recalls of this batch, which follow its grants.
    endings: Vec<Decision>,
    journal: Vec<ContainerRecord>,
    recent: Recent,
    energy: Book,
    suspect: Option<AppId>,
}

impl Engine {
    /// An engine with no nodes and no applications.
    pub fn new(config: Config) -> Self {
        Self {
            ledger: Ledger::new(&config),
            estimator: Estimator::new(&config),
            line: Line::default(),
            agenda: Agenda::default(),
            bulletin: Bulletin::default(),
            classes: Classes::default(),
            now: Millis(0),
            next_tick: Millis(0),
            recovering: false,
            barred: Vec::new(),
            reviewing: false,
            met_user_limit: false,
            shortfalls: Shortfalls::default(),
            warnings: Warnings::default(),
            endings: Vec::new(),
            journal: Vec::new(),
            recent: Recent::default(),
            energy: Book::default(),
            suspect: None,
            config,
        }
    }

    /// The settings that it runs under.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// When [`schedule`](Self::schedule) is next due, even if nothing happens.
    pub fn next_wake(&self) -> Option<Millis> {
        let has_business = self.ledger.anyone_waits() || self.bulletin.has_postponed();
        has_business.then_some(self.next_tick)
    }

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

    /// The containers that have ended since the last call, if the settings name a container log.
    pub fn take_records(&mut self) -> Vec<ContainerRecord> {
        mem::take(&mut self.journal)
    }

    /// After a panic, the application that it was working for.
    pub fn suspect(&self) -> Option<AppId> {
        self.suspect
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

    pub(crate) fn recent(&self) -> &Recent {
        &self.recent
    }

    pub(crate) fn energy_book(&self) -> &Book {
        &self.energy
    }

    pub(crate) fn view(&self) -> View<'_> {
        View {
            now: self.now,
            config: &self.config,
            ledger: &self.ledger,
            estimator: &self.estimator,
            recovering: self.recovering,
            barred: &self.barred,
            lending: None,
            is_spare: false,
        }
    }
}
