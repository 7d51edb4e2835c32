//! Admit: may this application start, and may it have a container that could stay to its end?
//!
//! Lasting containers can block each other for ever, and nobody declares what they will need. So
//! those that cannot be recalled are granted as a stock scheduler would: within the
//! ApplicationMasters' [`share`], and behind the requests of [older applications](elders). Any
//! other is a loan, which goes where it should [pay](extra), and is [recalled](super::recall) if
//! it comes to block anyone.

mod claims;
mod elders;
mod extra;
mod permit;
pub(crate) mod share;

pub(crate) use self::claims::spares_some_job;
pub(crate) use self::permit::Permit;
use super::{Request, View, lend, limits};
use crate::Resources;
use crate::config::Method;
use crate::ledger::App;
use crate::wait::{Stall, Wait, Waiting};
use crate::workload::Role;

const ROOMY_SHARE: f64 = 1.0 / 3.0;

pub(crate) fn check(request: Request) -> Result<Permit, Wait> {
    let Request { view, app, .. } = request;
    let is_admitted = app.admission.is_admitted;
    if !is_admitted && app.master.is_none() {
        share::check_running(view, app)?;
    }
    if view.now < app.admission.draining_until {
        return Err(Wait::OlderFirst);
    }
    if request.role() != Role::Master {
        let is_loan = request.is_lasting() && !is_admitted;
        return match is_loan && !may_borrow(view, app) {
            true => Err(Wait::MasterShare),
            false => Ok(Permit::new(request, is_loan)),
        };
    }
    let share = view.queue(app).master_share;
    if share.is_ceiling && !(is_admitted && share::has_room_now(request)) {
        return Err(Wait::MasterShare);
    }
    let mut permit = Permit::new(request, false);
    if is_admitted && !permit.has_elders() {
        permit.is_loan = can_move(request) && is_tight(request);
        return Ok(permit);
    }
    let loan = match may_borrow(view, app) && app.submission.is_restartable {
        true => extra::pays(request).then_some(()).ok_or(Wait::TooManyMasters),
        false => Err(Wait::MasterShare),
    };
    match loan {
        Ok(()) => Ok(Permit::new(request, true)),
        Err(_) if is_admitted => Ok(permit),
        Err(wait) => Err(wait),
    }
}

/// Whether the request's ApplicationMaster could be recalled, and start again with no work repeated.
fn can_move(Request { view, app, .. }: Request) -> bool {
    may_borrow(view, app) && app.submission.is_restartable && app.workload.resumes_its_work()
}

/// Whether ApplicationMasters would take so much of its queue that they could come to block each
/// other. Whether they do depends on their places and moments, which are Frugal's choice.
fn is_tight(request: Request) -> bool {
    let Request { view, app, partition, .. } = request;
    let masters = view.account(app.queue).usage(partition).masters;
    let roomy = limits::ceiling(view, app.queue, partition).scaled(ROOMY_SHARE);
    masters != Resources::ZERO && !(masters + request.size()).fits_in(roomy)
}

/// Whether its lasting containers may be loans. Once one has been recalled, or an attempt has ended,
/// it goes on only as under a stock scheduler, so nothing is recalled again and again.
fn may_borrow(view: View, app: &App) -> bool {
    view.config.uses(Method::Admission)
        && !app.admission.has_restarted
        && app.hints.borrows.unwrap_or_else(|| {
            app.workload.resumes_its_work()
                || (lend::may_be_preempted(view, app) && app.submission.survives_preemption())
        })
}

/// Adds to a master's reason that the masters in its way may be waiting for it, as launchers do.
pub(super) fn add_idle_masters(view: View, app: &App, stall: Stall) -> Stall {
    let Waiting { partition, wait, .. } = stall.main;
    let is_kept_out = wait.is_for_room()
        || matches!(
            wait,
            Wait::MasterShare | Wait::TooManyMasters | Wait::LastRoom | Wait::MastersInTheWay
        );
    if !is_kept_out || !app.wants(Role::Master) {
        return stall;
    }
    let usage = view.account(app.queue).usage(partition);
    let mut running =
        view.ledger.active().filter(|it| it.queue == app.queue && it.master.is_some());
    let all_idle = usage.all == usage.masters
        && usage.all != Resources::ZERO
        && running.all(|other| !other.asking && view.is_quiet(other));
    let idle = all_idle.then_some(Waiting { wait: Wait::IdleMasters, ..stall.main });
    Stall { other: idle.or(stall.other), ..stall }
}
