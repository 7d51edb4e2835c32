//! Commits admissions, and the recall of lasting loans.

use super::Engine;
use crate::stages::admit::share::Admitted;
use crate::stages::recall;

impl Engine {
    /// Lets in the applications that a stock scheduler would start now.
    pub(super) fn admit(&mut self) {
        let waiting = self.ledger.unadmitted();
        if waiting.is_empty() || self.recovering {
            return;
        }
        let mut admitted = Admitted::count(self.view());
        for id in waiting {
            let app = &self.ledger.apps()[&id];
            if admitted.has_room_for(self.view(), app) {
                admitted.add(self.view(), app);
                self.ledger.admit(id);
                self.agenda.keep_open(id);
            }
        }
    }

    pub(super) fn recall_lasting_loans(&mut self) {
        let recalls = recall::plan(self.view());
        for app in recalls.draining {
            // Long enough for the next tick to renew it.
            self.ledger.drain(app, self.now + self.config.heartbeat * 2);
        }
        self.recall(recalls.containers);
    }
}
