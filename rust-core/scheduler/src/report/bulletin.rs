//! Which reasons the caller is to be told of.

use std::collections::BTreeSet;
use std::mem;

use frugal_model::{AppId, Millis};
use rustc_hash::FxHashMap;

use crate::hold::Stall;
use crate::ledger::{Deadline, Ledger};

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
        mut tell: impl FnMut(AppId),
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
                tell(app.id);
            }
        }
    }
}
