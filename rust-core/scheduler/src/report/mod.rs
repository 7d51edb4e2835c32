//! What the engine tells people. Nothing here changes a decision.

mod prospect;
mod queues;
mod recent;
mod status;

use serde::Serialize;

pub use self::prospect::Prospect;
pub use self::recent::Figures;
pub(crate) use self::recent::{Ending, Recent};
pub use self::status::{JobStatus, QueueStatus, Reason, Status};
use crate::Engine;
use crate::energy::Energy;

impl Engine {
    /// Totals since it was built.
    pub fn figures(&self) -> Figures {
        Figures { joules: self.energy_book().joules, ..self.recent().figures }
    }

    /// What each node and job has used.
    pub fn energy(&self) -> Energy {
        self.energy_book().report(self.view().cluster())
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
        self.recent().timeline(self.view())
    }
}
