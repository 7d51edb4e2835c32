//! Admit: may this application start?
//!
//! A master stays until its application ends, so masters can fill a cluster and leave no job able
//! to finish. Stock schedulers prevent that with a fixed share, which mostly keeps jobs waiting
//! beside empty nodes. Here a master may pass the shipped share under the banker's rule: it must
//! leave room, on some node and in each queue, for the largest container that was possible without
//! it. Then the oldest job can finish whatever it asks for, and after it the next.

mod needs;
mod permit;

use std::array;

pub(crate) use self::needs::expected_task;
use self::needs::{is_starting, may_be_gathering};
pub(crate) use self::permit::{Permit, keeps_a_node};
use super::{Request, View, gang, limits};
use crate::config::Format;
use crate::ledger::{AccountId, App};
use crate::wait::{Stall, Wait, Waiting};
use crate::workload::Role;
use crate::{PartitionId, QueueId, Resources};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// The container will end by itself, or a stock scheduler would have granted it.
    Free,
    /// A master within the share. It leaves room for the tasks that others are known to have.
    WithinShare,
    /// A lasting container of an application that a stock scheduler would not have started yet. It
    /// leaves room for anything that older applications might ask.
    BeyondShare,
}

pub(crate) fn check(request: Request) -> Result<Permit, Wait> {
    if request.app.containers.is_empty() {
        check_running(request.view, request.app)?;
    }
    let standing = match request.role() {
        Role::Master if endangers_a_gang(request) => Err(Wait::GangFirst),
        Role::Master => admit_master(request),
        role if request.app.may_keep(role) && is_beyond_share(request) => Ok(Standing::BeyondShare),
        _ => Ok(Standing::Free),
    };
    let standing = match standing {
        Err(firm @ (Wait::GangFirst | Wait::MasterShare)) => return Err(firm),
        // Preemption is the operator's own way to make room. Its victims ask again at once, and
        // that must not keep the room from the application that it was made for.
        _ if request.view.is_owed(request.app) => Standing::Free,
        other => other?,
    };
    Permit::new(request, standing).ok_or(Wait::LastRoom)
}

/// The operator's limits on how many applications run at once.
fn check_running(view: View, app: &App) -> Result<(), Wait> {
    let is_full = |&queue: &QueueId| {
        let most = view.config.queues[queue.0].max_running;
        most.is_some_and(|most| view.account(queue).running >= most)
    };
    if let Some(queue) = view.queues_above(app).find(is_full) {
        return Err(Wait::QueueRunsEnough(queue));
    }
    let user = &app.submission.user;
    let queues = (0..view.config.queues.len()).map(|at| view.account(QueueId(at)));
    let running = queues.filter_map(|it| it.users.get(user)).map(|&it| view.account(it).running);
    match view.config.max_running_of(user) {
        Some(most) if running.sum::<usize>() >= most => Err(Wait::UserRunsEnough),
        _ => Ok(()),
    }
}

fn endangers_a_gang(request: Request) -> bool {
    let Request { view, app, .. } = request;
    view.ledger.gangs().filter(|other| other.id != app.id).any(|other| match gang::awaited(other) {
        Some(_) if matches!(other.wait(), Some(Wait::GangTooLarge | Wait::GangIncomplete)) => false,
        // A second gang of one user would only wait behind the first, holding its master's room.
        Some(_) if app.hints.gang.is_some() && is_next_of_user(app, other) => true,
        Some(_) => gang::is_endangered_by(request, other),
        None => app.hints.gang.is_some() && is_starting(view, other),
    })
}

fn is_next_of_user(app: &App, gang: &App) -> bool {
    let waits_its_turn =
        gang.wait().is_some_and(|wait| wait.is_for_room() || wait == Wait::OtherGang);
    gang.user_account == app.user_account && gang.priority >= app.priority && waits_its_turn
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
        view.ledger.apps().values().filter(|it| it.queue == app.queue && it.master.is_some());
    let all_idle = usage.all == usage.masters
        && usage.all != Resources::ZERO
        && running.all(|other| !other.asking && view.is_quiet(other));
    let idle = all_idle.then_some(Waiting { wait: Wait::IdleMasters, ..stall.main });
    Stall { other: idle.or(stall.other), ..stall }
}

fn admit_master(request: Request) -> Result<Standing, Wait> {
    let Request { view, app, partition, .. } = request;
    let masters = |account: AccountId| view.account(account).usage(partition).masters;
    let with_it = |account: AccountId| masters(account) + request.size();
    // A queue may always start one.
    if masters(app.queue.into()) == Resources::ZERO {
        return Ok(Standing::WithinShare);
    }

    let within_half = |account, limit: Resources| with_it(account).fits_in(limit.scaled(0.5));
    let crowded = !within_half(app.user_account, limits::user_cap(view, app, partition))
        || view
            .queues_above(app)
            .any(|queue| !within_half(queue.into(), limits::ceiling(view, queue, partition)));
    let mut others = view.ledger.apps().values();
    if fits_share(request, with_it(app.queue.into()), with_it(app.user_account)) {
        let lacks_room = |other: &App| {
            let stalled = other.stall.is_some_and(|stall| stall.main.wait.is_for_room());
            other.queue == app.queue && other.asking && stalled
        };
        match crowded && others.any(lacks_room) {
            true => Err(Wait::TooManyMasters),
            false => Ok(Standing::WithinShare),
        }
    } else if view.queue(app).master_share.is_ceiling {
        Err(Wait::MasterShare)
    } else if crowded {
        Err(Wait::TooManyMasters)
    } else if others.any(|other| may_be_gathering(view, other)) {
        Err(Wait::OthersStarting)
    } else {
        Ok(Standing::BeyondShare)
    }
}

/// Whether masters of these totals are within the queue's share and the user's, as the stock
/// scheduler works them out.
fn fits_share(request: Request, in_queue: Resources, of_user: Resources) -> bool {
    let Request { view, app, partition, .. } = request;
    in_queue.fits_in(masters_limit(view, app.queue, partition))
        && of_user.fits_in(user_masters_limit(view, app, partition))
}

pub(crate) fn masters_limit(view: View, queue: QueueId, partition: PartitionId) -> Resources {
    let share = view.config.queues[queue.0].master_share.share;
    let ceiling = limits::ceiling(view, queue, partition);
    if view.config.format == Format::Capacity {
        return ceiling.scaled(share).rounded_up(view.config.minimum_allocation);
    }
    // As under the Fair Scheduler, the ceiling stands in for a share of nothing.
    let own = limits::fair_share(view, queue, partition);
    Resources(array::from_fn(|at| {
        let whole = if own.0[at] > 0 { own.0[at] } else { ceiling.0[at] };
        (whole as f64 * share - 1e-3).ceil() as i64
    }))
}

pub(crate) fn user_masters_limit(view: View, app: &App, partition: PartitionId) -> Resources {
    let queue = view.queue(app);
    let Some(factor) = queue.user_limit_factor else {
        return masters_limit(view, app.queue, partition);
    };
    let (users, _) = limits::active_users(view, app, partition);
    let part = factor * limits::user_weight(view, app) * queue.minimum_user_share.max(1.0 / users);
    let guarantee = view.bounds(app.queue, partition).guarantee;
    guarantee.scaled(part * queue.master_share.share).rounded_up(view.config.minimum_allocation)
}

/// Whether a running application's master, with the older ones of its queue, is over the share.
fn is_beyond_share(request: Request) -> bool {
    let Request { view, app, .. } = request;
    let Some(master) = app.master else {
        return false;
    };
    let home = view.cluster()[view.ledger.containers()[&master.container].node].partition;
    let request = Request { partition: home, ..request };
    let masters = |account: AccountId| view.account(account).usage(home).masters;
    let (mut in_queue, mut of_user) = (masters(app.queue.into()), masters(app.user_account));
    if fits_share(request, in_queue, of_user) {
        return false;
    }
    let others = view.ledger.apps().values();
    for younger in others.filter(|other| other.queue == app.queue && is_older(app, other)) {
        in_queue -= masters(younger.account);
        if younger.user_account == app.user_account {
            of_user -= masters(younger.account);
        }
    }
    in_queue != masters(app.account) && !fits_share(request, in_queue, of_user)
}

fn is_older(app: &App, other: &App) -> bool {
    app.master.zip(other.master).is_some_and(|(own, other)| own.seniority < other.seniority)
}
