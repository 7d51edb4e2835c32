//! Whose gang is next. Between two gangs every user holds nothing, so the line cannot tell; the
//! turn goes to the user whose gangs have lately had least.

use frugal_config::Policy;
use frugal_model::Role;

use crate::hold::{Hold, Until};
use crate::ledger::App;
use crate::view::scale::ROUND_TRIP;
use crate::view::{Request, View};
use crate::wait::Wait;

/// Holds back a gang, or a gang's master, that has found room out of turn, until the one that goes
/// before it has had the time to take or reserve that.
pub(crate) fn check(request: Request) -> Result<(), Hold> {
    let Request { view, app, .. } = request;
    let is_master = request.role() == Role::Master;
    if app.hints.gang.is_none() || !(is_master || app.awaited_gang().is_some()) {
        return Ok(());
    }
    let has_waited =
        app.until() == Some(Until::GangsTurn) && view.has_been(ROUND_TRIP, app.held_since);
    let wants_the_same = |other: &&App| match is_master {
        true => other.wants(Role::Master),
        false => other.awaited_gang().is_some() && other.reserved.is_empty(),
    };
    let mut rivals = view.ledger.gangs().filter(wants_the_same);
    match !has_waited && rivals.any(|other| goes_before(view, other, app)) {
        true => Err(Until::GangsTurn.because(Wait::OtherGang)),
        false => Ok(()),
    }
}

/// Between queues, and between priorities, the line decides.
pub(crate) fn goes_before(view: View, one: &App, other: &App) -> bool {
    (one.queue, one.priority) == (other.queue, other.priority)
        && one.user_account != other.user_account
        && view.queue(one).policy != Some(Policy::FirstCome)
        && had_ms(view, one) < had_ms(view, other)
}

/// What the gangs of the application's user have had, in milliseconds of the whole cluster.
fn had_ms(view: View, app: &App) -> f64 {
    let own = view.ledger.gangs().filter(|other| other.user_account == app.user_account);
    let containers = own.flat_map(|gang| &gang.containers).map(|id| &view.ledger.containers()[id]);
    let running = containers.filter_map(|container| {
        let tenant = container.tenant.filter(|tenant| tenant.role != Role::Master)?;
        Some((view.now - tenant.granted).as_f64() * view.cluster().share_of_one(container.size))
    });
    view.account(app.user_account).gangs_spent_ms + running.sum::<f64>()
}
