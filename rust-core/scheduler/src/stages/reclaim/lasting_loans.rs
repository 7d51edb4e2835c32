//! Which lasting loans end, because they block an application that a stock scheduler would
//! have served?
//!
//! The youngest borrower's go first, and its ApplicationMaster last. A MapReduce job loses only its
//! ApplicationMaster, once none of its tasks runs, so none of its work is done twice.

use std::cmp::Reverse;

use frugal_model::{AppId, ContainerId, Role};

use super::victims;
use super::victims::Fate;
use crate::ledger::App;
use crate::view::View;
use crate::view::progress::{Horizon, Need, Room, is_stuck, recallable_loans};
use crate::view::scale::START_UP;

/// An application is blocked for this long before loans end for it, since a silent node may return.
const BLOCKED_HEARTBEATS: u64 = 10;

#[derive(Default)]
pub(crate) struct Recalls {
    pub containers: Vec<ContainerId>,
    /// The applications that get no more tasks, so that their ApplicationMasters can be recalled.
    pub draining: Vec<AppId>,
}

/// What to do now for the oldest application that only loans block.
pub(crate) fn plan(view: View) -> Recalls {
    if view.ledger.lasting_loans().is_empty() || view.recovering {
        return Recalls::default();
    }
    let has_waited = |app: &&App| {
        app.admission.is_admitted
            && app.wants_anything()
            && view.has_been(BLOCKED_HEARTBEATS, app.seen.active_at)
    };
    let mut apps = Vec::from_iter(view.ledger.active().filter(has_waited));
    apps.sort_by_key(|app| app.seniority());
    let mut all = Recalls::default();
    for need in apps.into_iter().flat_map(|app| Need::blocking(view, app)) {
        if !need.is_met_at(Horizon::Tasks) && need.is_met_at(Horizon::Loans) {
            all.add(view, &need);
        }
        if !all.containers.is_empty() {
            break;
        }
    }
    all
}

impl Recalls {
    fn add(&mut self, view: View, need: &Need) {
        for id in fewest(view, need) {
            let Some(tenant) = view.ledger.containers()[&id].tenant else { continue };
            let borrower = &view.ledger.apps()[&tenant.app];
            if !borrower.workload.resumes_its_work() {
                self.containers.push(id);
                continue;
            }
            // One that has executors may only be asking for more, so it can wait for a job that goes on.
            let is_urgent = need.app.running_tasks() == 0;
            let is_due = match borrower.admission.is_admitted {
                true if need.role() == Some(Role::Master) => false,
                true => is_urgent || !Need::whole(view, need.app).is_empty(),
                false => is_urgent || is_stuck(view, borrower),
            };
            if is_due {
                self.draining.push(borrower.id);
                self.containers.extend(is_idle(view, borrower).then_some(id));
            }
        }
    }
}

/// Whether it asks for tasks, and has had none for long enough to have recorded what they did, and
/// to have withdrawn its requests if it is committing. One that does not ask is starting or committing.
fn is_idle(view: View, app: &App) -> bool {
    let since = app.seen.active_at;
    app.asking
        && app.running_tasks() == 0
        && app.calls.last >= Some(since + view.config.heartbeat * START_UP)
}

/// The loans whose end meets the need, with none to spare.
fn fewest(view: View, need: &Need) -> Vec<ContainerId> {
    let container = |id: &ContainerId| &view.ledger.containers()[id];
    let mut loans = Vec::from_iter(recallable_loans(view, need.app));
    loans.sort_by_key(|id| {
        let tenant = container(id).tenant;
        let age = tenant.map(|it| (view.ledger.apps()[&it.app].seniority(), it.granted));
        (container(id).is_master(), Reverse(age), *id)
    });
    let mut room = Room::at(view, need.app, Horizon::Tasks);
    let enough = victims::fewest(loans, |id, fate| {
        match fate {
            Fate::Ends => room.remove(container(&id)),
            Fate::Stays => room.restore(container(&id)),
        }
        need.is_met_in(&room)
    });
    enough.unwrap_or_default()
}
