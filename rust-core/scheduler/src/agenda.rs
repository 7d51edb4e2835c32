//! Which applications need looking at, so that an event costs only what it touches.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::Bound;

use rustc_hash::FxHashMap;

use crate::ledger::{App, Deadline, Ledger, Seniority};
use crate::wait::Stall;
use crate::{AppId, Decision, Millis};

#[derive(Default)]
pub(crate) struct Agenda {
    /// Whether anything has changed since the last pass.
    due: bool,
    /// Applications that have changed, or have no reason yet for what they still want.
    changed: BTreeSet<AppId>,
    /// Applications that are out of the line, because no task's end would help them.
    parked: BTreeSet<AppId>,
    /// Those of them that would take room which nobody else wants, in first-come order.
    deferred: BTreeMap<Seniority, AppId>,
    /// Whether more applications might be admitted.
    admission_due: bool,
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
        self.parked.remove(&app);
        self.changed.insert(app);
    }

    /// For when nodes or lasting containers have changed.
    pub fn revisit_parked(&mut self) {
        self.call_admission();
        self.changed.extend(mem::take(&mut self.parked));
    }

    pub fn changed(&self) -> impl Iterator<Item = AppId> {
        self.changed.iter().copied()
    }

    pub fn settle(&mut self, app: AppId) {
        self.changed.remove(&app);
        self.parked.remove(&app);
    }

    pub fn park(&mut self, app: AppId) {
        self.parked.insert(app);
    }

    pub fn defer(&mut self, app: &App) {
        self.deferred.insert(app.seniority(), app.id);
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

/// The reasons that the caller has been told of. Text is costly and reasons can change with every
/// container, so each application's is renewed at most once an interval.
#[derive(Default)]
pub(crate) struct Bulletin {
    told: FxHashMap<AppId, Told>,
    changed: Vec<AppId>,
    postponed: BTreeSet<AppId>,
}

#[derive(Default)]
struct Told {
    stall: Option<Stall>,
    is_late: bool,
    quiet_until: Millis,
    is_outdated: bool,
}

impl Bulletin {
    pub fn note_change(&mut self, app: AppId) {
        self.changed.push(app);
    }

    pub fn has_postponed(&self) -> bool {
        !self.postponed.is_empty()
    }

    pub fn retry_postponed(&mut self) {
        self.changed.extend(mem::take(&mut self.postponed));
    }

    /// Tells every reason again, for when their words have changed.
    pub fn reword_all(&mut self) {
        for (&app, told) in self.told.iter_mut().filter(|(_, told)| told.stall.is_some()) {
            told.is_outdated = true;
            self.changed.push(app);
        }
    }

    /// Starts afresh, since each attempt has diagnostics of its own.
    pub fn forget(&mut self, app: AppId) {
        self.told.remove(&app);
    }

    pub fn publish(
        &mut self,
        now: Millis,
        interval: Millis,
        ledger: &Ledger,
        out: &mut Vec<Decision>,
    ) {
        for app in self.changed.drain(..).filter_map(|app| ledger.apps().get(&app)) {
            let told = self.told.entry(app.id).or_default();
            let (stall, is_late) = (app.stall, app.deadline == Deadline::Missed);
            if (told.stall, told.is_late) == (stall, is_late) && !told.is_outdated {
                continue;
            }
            if now < told.quiet_until {
                self.postponed.insert(app.id);
            } else {
                *told = Told { stall, is_late, quiet_until: now + interval, is_outdated: false };
                out.push(Decision::ReasonChanged(app.id));
            }
        }
    }
}
