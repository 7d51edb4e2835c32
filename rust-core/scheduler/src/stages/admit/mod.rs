//! Admit: may this application start, and may it have a container that could stay to its end?
//!
//! Lasting containers can block each other for ever, and nobody declares what they will need. So
//! those that cannot be recalled are granted as a stock scheduler would: within the
//! ApplicationMasters' [share](am_share), and behind the requests of [older applications](elders). Any
//! other is a loan, which goes where it should [pay](extra), and is [recalled](super::reclaim) if
//! it comes to block anyone.

mod claims;
mod elders;
mod extra;
mod permit;

use frugal_model::{Resources, Role};

pub(crate) use self::claims::spares_some_job;
pub(crate) use self::permit::{Objection, Permit};
use crate::hold::{Hold, Stall, Until, Waiting};
use crate::ledger::{AccountId, App};
use crate::view::{Request, View, am_share, limits, loans};
use crate::wait::Wait;

pub(crate) fn check(request: Request) -> Result<Permit, Hold> {
    let Request { view, app, .. } = request;
    let is_admitted = app.admission.is_admitted;
    let beyond_share = Until::Change.because(Wait::MasterShare);
    if !is_admitted && app.master.is_none() {
        am_share::check_running(view, app, &[])?;
    }
    if view.now < app.admission.draining_until {
        return Err(Until::SpareRoom.because(Wait::OlderFirst));
    }
    if request.role() != Role::Master {
        let is_loan = request.is_lasting() && !is_admitted;
        return match is_loan && !loans::may_stay_on_loan(view, app) {
            true => Err(beyond_share),
            false => Ok(Permit::new(request, is_loan)),
        };
    }
    let share = view.queue(app).master_share;
    if share.is_ceiling && !(is_admitted && am_share::has_room_now(request)) {
        return Err(beyond_share);
    }
    let mut permit = Permit::new(request, false);
    let has_elders = is_admitted && permit.has_elders();
    permit.is_loan = is_admitted && loans::can_move(request) && is_tight(request);
    if is_admitted && !has_elders {
        return Ok(permit);
    }
    let loan = match loans::may_stay_on_loan(view, app) && app.submission.is_restartable {
        true => {
            extra::pays(request).then_some(()).ok_or(Until::SpareRoom.because(Wait::TooManyMasters))
        }
        false => Err(beyond_share),
    };
    match loan {
        Ok(()) => Ok(Permit::new(request, true)),
        Err(_) if is_admitted => Ok(permit),
        Err(hold) => Err(hold),
    }
}

/// Whether ApplicationMasters would take so much of a queue that they could come to block each
/// other. Whether they do depends on their places and moments, which are Frugal's choice.
fn is_tight(request: Request) -> bool {
    let Request { view, app, partition, .. } = request;
    view.account(AccountId::ROOT).apps > 1
        && view.queues_above(app).any(|queue| {
            let masters = view.account(queue).usage(partition).masters + request.size();
            !masters.fits_in(limits::ceiling(view, queue, partition).scaled(claims::ROOMY_SHARE))
        })
}

/// Adds to a master's reason that the masters in its way may be waiting for it, as launchers do.
pub(super) fn add_idle_masters(view: View, app: &App, stall: Stall) -> Stall {
    let Waiting { partition, hold, .. } = stall.main;
    let is_kept_out = hold.until.is_for_room()
        || matches!(
            hold.reason,
            Wait::MasterShare | Wait::TooManyMasters | Wait::LastRoom | Wait::MastersInTheWay
        );
    if !is_kept_out || !app.wants(Role::Master) {
        return stall;
    }
    let usage = view.account(app.queue).usage(partition);
    let mut running = view.ledger.active_in(app.queue).filter(|it| it.master.is_some());
    let all_idle = usage.all == usage.masters
        && usage.all != Resources::ZERO
        && running.all(|other| !other.asking && view.is_quiet(other));
    let idle = all_idle
        .then_some(Waiting { hold: Until::Change.because(Wait::IdleMasters), ..stall.main });
    Stall { other: idle.or(stall.other), ..stall }
}
