//! First come, first served, wherever another order could end in a deadlock.
//!
//! Two jobs each need all of their six containers at once, and there is room for eight. Equal
//! shares would give each four for ever, and first-come order runs one and then the other. So
//! nothing overtakes an application that may be gathering, unless that one needs it to end first.
//! ApplicationMasters that cannot be recalled start in their order, and MapReduce's, which would
//! only wait for tasks, also behind older jobs' tasks. An application yields only the nodes that the
//! older one could use.

use frugal_config::{Format, Policy};
use frugal_model::Role;

use super::claims::must_end_first;
use crate::ledger::App;
use crate::view::progress::{Horizon, Need};
use crate::view::{Request, SAMPLED, user_limit};

/// What the older applications of its queue wait for, and will get when tasks or loans have ended.
/// The request must not overtake those.
pub(super) fn needs<'a>(request: Request<'a>, is_loan: bool) -> Vec<Need<'a>> {
    let Request { view, app, partition, .. } = request;
    let is_first_come = match view.queue(app).policy {
        Some(policy) => policy == Policy::FirstCome,
        None => view.config.format == Format::Capacity,
    };
    // A gang holds nothing until it can run.
    if !is_first_come || app.awaited_gang().is_some() {
        return Vec::new();
    }
    let is_master = request.role() == Role::Master;
    let stays = is_master && !is_loan;
    let mut elders = Vec::new();
    for other in view.ledger.older_askers(app, stays) {
        let comes_first = match other.wants(Role::Master) {
            // An ApplicationMaster may be waiting for running jobs, so those never wait for it.
            true => stays,
            false if other.may_be_gathering() => {
                is_master || !must_end_first(app, &Need::whole(view, other))
            }
            false => stays && app.workload.resumes_its_work() && !has_plenty(request, other),
        };
        let take_turns = app.hints.gang.is_some() && other.hints.gang.is_some();
        if comes_first && !take_turns && user_limit::user_room(view, other, partition).is_some() {
            let needs = Need::all(view, other).into_iter();
            elders.extend(needs.filter(|it| it.is_met_at(Horizon::Loans)));
        }
        // So many leave no node to the others anyway.
        if elders.len() >= SAMPLED {
            break;
        }
    }
    elders
}

/// Whether there is room now for the request and all that `other` asks for. Then `other` waits by
/// its own choice, and a stock scheduler would have served both.
fn has_plenty(request: Request, other: &App) -> bool {
    let Request { view, partition, .. } = request;
    let mut total = request.size();
    let each_fits = other.wanted().all(|(key, ask)| {
        let theirs = Request::new(view, other, key, partition);
        total += theirs.size().scaled(ask.demand.count.into());
        let mut with_room = view.cluster().with_room(partition, theirs.size());
        with_room.any(|node| theirs.locality_at(node).is_some())
    });
    each_fits && total.fits_in(user_limit::free_room(view, other, partition))
}
