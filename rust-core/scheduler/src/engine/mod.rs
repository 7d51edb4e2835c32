//! The engine's state. It takes events in, runs the stages, and commits what they propose.

mod admission;
mod agenda;
mod backlog;
mod commit;
mod intake;
mod line;
mod outcomes;
mod pacing;
mod pass;
mod preemption;
mod queues;
mod reports;

use std::mem;
use std::sync::Arc;

use frugal_config::Config;
use frugal_model::{AppId, Millis, NodeId, PartitionId, QueueId};
use rustc_hash::FxHashMap;

use self::agenda::Agenda;
use self::backlog::Backlog;
use self::line::Line;
use crate::energy::{Book, Lease};
use crate::estimator::Estimator;
use crate::event::Decision;
use crate::health::{Health, Verdicts};
use crate::ledger::Ledger;
use crate::report::{Bulletin, Chronicle, Classes, ContainerRecord, History, Preemptions, Recent};
use crate::stages::reclaim::preempt::{Shortfalls, Warnings};
use crate::view::{Round, View};

/// A scheduler for one cluster.
///
/// Give it each thing that happens with [`handle`](Self::handle). After each batch of events, and
/// by [`next_wake`](Self::next_wake) if there is none, call [`schedule`](Self::schedule) and carry
/// out its decisions. The same calls always give the same decisions.
///
/// After a panic its state is unknown: drop it, and tell a new one what exists.
pub struct Engine {
    config: Arc<Config>,
    ledger: Ledger,
    estimator: Estimator,
    line: Line,
    agenda: Agenda,
    bulletin: Bulletin,
    classes: Classes,
    /// The latest time that it has been told.
    now: Millis,
    backlog: Backlog,
    next_tick: Millis,
    next_admission: Millis,
    recovering: bool,
    /// See [`View::barred`].
    barred: Vec<(QueueId, PartitionId)>,
    /// Whether the next pass is the first since a tick.
    reviewing: bool,
    /// Whether this pass has held anyone to a user limit.
    met_user_limit: bool,
    shortfalls: Shortfalls,
    warnings: Warnings,
    preemptions: Preemptions,
    /// The warnings and recalls of this batch, which follow its grants.
    endings: Vec<Decision>,
    verdicts: Verdicts<outcomes::Line>,
    health: Health,
    history: Chronicle,
    journal: Vec<ContainerRecord>,
    recent: Recent,
    energy: Book,
    leases: FxHashMap<NodeId, Lease>,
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
            backlog: Backlog::default(),
            next_tick: Millis(0),
            next_admission: Millis(0),
            recovering: false,
            barred: Vec::new(),
            reviewing: false,
            met_user_limit: false,
            shortfalls: Shortfalls::default(),
            warnings: Warnings::default(),
            preemptions: Preemptions::default(),
            endings: Vec::new(),
            verdicts: Verdicts::new(config.heartbeat),
            health: Health::new(config.heartbeat),
            history: Chronicle::default(),
            journal: Vec::new(),
            recent: Recent::default(),
            energy: Book::default(),
            leases: FxHashMap::default(),
            suspect: None,
            config: Arc::new(config),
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

    /// The containers that have ended since the last call, if the settings name a container log.
    /// A map comes a few heartbeats late, once it is known whether it has failed.
    pub fn take_records(&mut self) -> Vec<ContainerRecord> {
        mem::take(&mut self.journal)
    }

    /// Takes up the jobs that ended under an earlier engine.
    pub fn restore_history(&mut self, history: History) {
        self.history.restore(history);
    }

    /// After a panic, the application that it was working for.
    pub fn suspect(&self) -> Option<AppId> {
        self.suspect
    }

    fn view(&self) -> View<'_> {
        View {
            heard_until: self.now - self.backlog.behind,
            now: self.now,
            config: &self.config,
            ledger: &self.ledger,
            estimator: &self.estimator,
            recovering: self.recovering,
            barred: &self.barred,
            round: Round::Turns,
        }
    }
}
