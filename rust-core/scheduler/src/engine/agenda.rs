//! Which applications need looking at, so that an event costs only what it touches.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::Bound;

use frugal_model::{AppId, NodeId};

use crate::ledger::{App, Seniority};
use crate::view::SAMPLED;

#[derive(Default)]
pub(crate) struct Agenda {
    /// Whether anything has changed since the last pass.
    due: bool,
    /// Applications that have changed, or have no reason yet for what they still want.
    changed: BTreeSet<AppId>,
    /// Applications that are out of the line, because no task's end would help them.
    parked: BTreeSet<AppId>,
    /// The same, of those that have not started. There may be thousands, so they are looked at again
    /// only when they are admitted, and otherwise a few at a time, going on from the last.
    pending: BTreeSet<AppId>,
    last_pending: Option<AppId>,
    /// Those of either that would take room which nobody else wants, in first-come order.
    deferred: BTreeMap<Seniority, AppId>,
    /// The reserved nodes where loans may have become all that is in the way.
    reserved_nodes: Vec<NodeId>,
    /// Whether more applications might be admitted.
    admission_due: bool,
    parked_due: bool,
}

impl Agenda {
    /// Calls for a pass over the line.
    pub fn call_pass(&mut self) {
        self.due = true;
    }

    pub fn take_due(&mut self) -> bool {
        mem::take(&mut self.due)
    }

    pub fn call_admission(&mut self) {
        (self.due, self.admission_due) = (true, true);
    }

    pub fn take_admission_due(&mut self) -> bool {
        mem::take(&mut self.admission_due)
    }

    /// Calls for a pass that considers this application, whether or not its turn comes.
    pub fn revisit(&mut self, app: AppId) {
        self.due = true;
        self.keep_open(app);
    }

    /// Has the present pass come back to this application.
    pub fn keep_open(&mut self, app: AppId) {
        if self.changed.insert(app) && !self.parked.remove(&app) {
            self.pending.remove(&app);
        }
    }

    /// For when nodes or lasting containers have changed.
    pub fn revisit_parked(&mut self) {
        self.call_admission();
        self.parked_due = true;
    }

    /// Counts the parked as changed, if that has been called for.
    pub fn unpark(&mut self) {
        if !mem::take(&mut self.parked_due) {
            return;
        }
        self.changed.extend(mem::take(&mut self.parked));
        let oldest = Vec::from_iter(self.pending.iter().copied().take(SAMPLED));
        oldest.into_iter().for_each(|app| self.keep_open(app));
        let from = self.last_pending.map_or(Bound::Unbounded, Bound::Excluded);
        let next = self.pending.range((from, Bound::Unbounded)).copied().take(SAMPLED);
        let next = Vec::from_iter(next);
        self.last_pending = next.get(SAMPLED - 1).copied();
        next.into_iter().for_each(|app| self.keep_open(app));
    }

    pub fn is_pending(&self, app: AppId) -> bool {
        self.pending.contains(&app)
    }

    pub fn check_loans_on(&mut self, node: NodeId) {
        self.reserved_nodes.push(node);
    }

    pub fn take_reserved_nodes(&mut self) -> Vec<NodeId> {
        mem::take(&mut self.reserved_nodes)
    }

    /// The first of the applications that have changed, or the one `after` this.
    pub fn next_changed(&self, after: Option<AppId>) -> Option<AppId> {
        let Some(after) = after else { return self.changed.first().copied() };
        self.changed.range((Bound::Excluded(after), Bound::Unbounded)).next().copied()
    }

    pub fn settle(&mut self, app: AppId) {
        if !self.changed.remove(&app) && !self.parked.remove(&app) {
            self.pending.remove(&app);
        }
    }

    pub fn park(&mut self, app: &App) {
        if app.is_active() { &mut self.parked } else { &mut self.pending }.insert(app.id);
    }

    pub fn defer(&mut self, app: &App) {
        self.deferred.insert(app.seniority(), app.id);
    }

    pub fn has_deferred(&self) -> bool {
        !self.deferred.is_empty()
    }

    /// Takes the first of the deferred that comes `after` this place.
    pub fn next_deferred(&mut self, after: Option<Seniority>) -> Option<(Seniority, AppId)> {
        let from = after.map_or(Bound::Unbounded, Bound::Excluded);
        let (&place, _) = self.deferred.range((from, Bound::Unbounded)).next()?;
        self.deferred.remove_entry(&place)
    }

    /// Forgets the deferred, for when all that wait are about to be considered again.
    pub fn clear_deferred(&mut self) {
        self.deferred.clear();
    }
}
