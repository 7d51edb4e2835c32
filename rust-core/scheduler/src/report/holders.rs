//! Who holds the room that an application waits for.

use serde::{Deserialize, Serialize};

use crate::hold::Waiting;
use crate::ledger::App;
use crate::view::View;
use crate::wait::Wait;

const MOST_NAMED: usize = 8;

/// The other applications that are in one's way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holders {
    /// How many there are.
    pub count: usize,
    /// What they hold together.
    pub used_mb: i64,
    /// Those that hold the most, as far as the reader may know of them.
    pub largest: Vec<Holder>,
}

/// One of them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holder {
    /// YARN's id for it.
    pub id: String,
    /// Who submitted it.
    pub user: String,
    /// Its queue's path.
    pub queue: String,
    /// What it holds of that room.
    pub used_mb: i64,
}

impl Holders {
    /// Counts `other`, if it has any of what `app` is `waiting` for.
    pub(super) fn consider(&mut self, view: View, app: &App, waiting: Waiting, other: &App) {
        let used_mb = held_mb(view, app, waiting, other);
        if used_mb == 0 || other.id == app.id {
            return;
        }
        (self.count, self.used_mb) = (self.count + 1, self.used_mb + used_mb);
        let at = self.largest.partition_point(|it| it.used_mb >= used_mb);
        if at < MOST_NAMED {
            let (job, queue) = (&other.submission, view.queue(other).path.clone());
            let holder = Holder { id: job.id.clone(), user: job.user.clone(), queue, used_mb };
            self.largest.insert(at, holder);
            self.largest.truncate(MOST_NAMED);
        }
    }
}

fn held_mb(view: View, app: &App, waiting: Waiting, other: &App) -> i64 {
    use Wait::*;
    let account = view.account(other.account);
    let (usage, anywhere) = (account.usage(waiting.partition), || account.total(|it| it.all));
    let is_below = |queue| view.queues_above(other).any(|it| it == queue);
    let held = match waiting.hold.reason {
        QueueRunsEnough(full) if is_below(full) => anywhere(),
        UserRunsEnough if other.user == app.user => anywhere(),
        QueueCeiling(full) if is_below(full) => usage.all,
        UserLimit if other.user_account == app.user_account => usage.all,
        MasterShare | TooManyMasters | IdleMasters if other.queue == app.queue => usage.masters,
        MastersInTheWay | GangHindered => usage.masters,
        NoRoom | Reserved(_) | BusyCores | LastRoom | OlderFirst => usage.all,
        _ => return 0,
    };
    held.memory_mb()
}
