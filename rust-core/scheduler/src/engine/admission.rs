//! Commits admissions, and the recall of lasting loans.

use super::Engine;
use crate::stages::reclaim::lasting_loans;
use crate::view::am_share;

impl Engine {
    /// Lets in the applications that a stock scheduler would start now.
    pub(super) fn admit(&mut self) {
        for app in am_share::admissible(self.view()) {
            self.ledger.admit(app);
            self.agenda.keep_open(app);
        }
    }

    pub(super) fn recall_lasting_loans(&mut self) {
        let recalls = lasting_loans::plan(self.view());
        for app in recalls.draining {
            // Long enough for the next tick to renew it.
            self.ledger.drain(app, self.now + self.config.heartbeat * 2);
        }
        self.recall(recalls.containers);
    }
}
