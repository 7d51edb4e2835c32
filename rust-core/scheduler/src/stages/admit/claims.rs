//! The room that a lasting container leaves for running jobs: it must not move the [`Horizon`] of
//! what they ask for, or are expected to.
//!
//! This goes beyond a stock scheduler, where ApplicationMasters and executors can fill a cluster so
//! that no job can end. The expectations are guesses, so it makes recalls rare and does not replace
//! them.

use std::cell::OnceCell;

use frugal_config::Method;
use frugal_model::{NodeId, PartitionId, Resources, Role};

use crate::ledger::{AccountId, App, Node, Staying};
use crate::view::progress::{Horizon, Need, Room};
use crate::view::scale::{PATIENCE, QUIET};
use crate::view::{Request, SAMPLED, TRIED, View, limits, loans};

/// ApplicationMasters that hold no more than this part of a queue, or of the nodes, block nobody.
pub(super) const ROOMY_SHARE: f64 = 0.25;
/// A task is rarely more than this many times the size of its master.
const LIKELY_TASK_IN_MASTERS: f64 = 4.0;

/// A job that has had no task for this long may never have one, and claims nothing.
const STANDSTILL_HEARTBEATS: u64 = 600;

/// A need, in the nearest room that meets it.
pub(super) struct Claim<'a> {
    need: Need<'a>,
    room: Room<'a>,
    /// One way to meet it.
    nodes: Vec<NodeId>,
    /// Whether it is still met once the request has a container on any other node.
    survives_elsewhere: OnceCell<bool>,
}

impl<'a> Claim<'a> {
    /// Those that the request must respect. An ApplicationMaster respects every running job's. Any
    /// other container respects those of older jobs, unless one of the two jobs
    /// [must end first](must_end_first). An admitted application owes nothing to one on loan.
    pub fn all_against(request: Request<'a>) -> Vec<Self> {
        let Request { view, app, partition, .. } = request;
        let is_master = request.role() == Role::Master;
        let whole = Need::whole(view, app);
        let can_finish = !is_master && whole.iter().all(|it| it.is_met_at(Horizon::Loans));
        let counts = |other: &&App| {
            other.id != app.id
                && (other.admission.is_admitted || !app.admission.is_admitted)
                && (is_master
                    || match other.seniority() < app.seniority() {
                        true => !(can_finish && must_end_first(app, &Need::whole(view, other))),
                        false => !can_finish && must_end_first(other, &whole),
                    })
        };
        let needs = running(view, app).filter(counts).flat_map(|other| {
            let whole = if can_finish { Vec::new() } else { Need::whole(view, other) };
            // One that must end first needs room for a task, even if it is slow to ask for that.
            let least = view.config.charge(view.config.minimum_allocation);
            let size = other.admission.master.map_or(least, |(_, size)| size);
            let first = (!is_master && !can_finish && is_silent(&other))
                .then(|| Need::expected(view, other, partition, size));
            let mut needs = needs(request, other);
            // A guess takes nothing from another queue's job that could finish.
            needs.retain(|need| need.role().is_some() || !can_finish || other.queue == app.queue);
            needs.into_iter().chain(whole).chain(first)
        });
        let mut claims = Vec::from_iter(needs.filter_map(Self::of));
        // By the time that other applications have ended, a task of one of them has too.
        claims.retain(|claim| is_master || claim.room.horizon < Horizon::Applications);
        claims.retain(|claim| !claim.has_lapsed(view));
        // A former attempt has shown what this one will need.
        let own = Some(app.seen.largest_task).filter(|&size| is_master && size != Resources::ZERO);
        let own = own.and_then(|size| Self::of(Need::expected(view, app, partition, size)));
        claims.extend(own.filter(|own| {
            let mut nodes = view.cluster().open(partition);
            nodes.any(|it| request.size().fits_in(own.room.on(it)) && own.allows(request, it))
        }));
        claims
    }

    fn of(need: Need<'a>) -> Option<Self> {
        let (room, nodes) = need.nearest_room()?;
        Some(Self { nodes, need, room, survives_elsewhere: OnceCell::new() })
    }

    /// Whether its job has long stood still, and no room has just freed for it.
    fn has_lapsed(&self, view: View) -> bool {
        let app = self.need.app;
        (app.running_tasks() == 0 || app.may_be_gathering())
            && view.has_been(STANDSTILL_HEARTBEATS, app.seen.active_at)
            && (self.room.horizon > Horizon::Loans || view.has_been(QUIET, view.ledger.last_end()))
    }

    pub fn allows(&self, request: Request, node: &Node) -> bool {
        if self.nodes.contains(&node.id) {
            return self.need.is_met_in(&self.room.with(request, node));
        }
        *self.survives_elsewhere.get_or_init(|| {
            let room = self.room.with(request, node);
            self.need.is_within_limits(&room, node.partition) || self.need.is_met_in(&room)
        })
    }
}

/// The oldest running applications of the queue of `app`, and of the others. While those can end,
/// the rest will have their turn.
fn running<'a>(view: View<'a>, app: &'a App) -> impl Iterator<Item = &'a App> {
    let others = view.ledger.active_beside(app.queue).take(SAMPLED);
    view.ledger.active_in(app.queue).take(SAMPLED).chain(others)
}

/// The executor for which an ApplicationMaster that cannot move must spoil no further node. That is
/// so once such masters have their part of the nodes, until the last to start have said what they
/// need. After that, the jobs that wait are [elders](super::elders).
pub(super) fn size_to_keep_nodes_for(request: Request) -> Option<Resources> {
    let Request { view, app, partition, .. } = request;
    let applies = request.role() == Role::Master
        && !app.workload.shows_its_tasks()
        && view.config.uses(Method::Shape)
        && view.ledger.active_in(app.queue).any(|other| view.is_starting(other));
    if !applies {
        return None;
    }
    let size = Some(view.ledger.largest_task()).filter(|&it| it != Resources::ZERO);
    let size = size.unwrap_or(view.config.largest_charge());
    let (mut sampled, mut spoilt) = (0.0, 0.0);
    for node in view.cluster().open(partition).take(TRIED) {
        sampled += 1.0;
        spoilt += f64::from(!size.min(node.capacity).fits_in(node.capacity - node.usage.masters));
    }
    (spoilt >= (ROOMY_SHARE * sampled).floor().max(1.0)).then_some(size)
}

/// Whether a job's `whole` request cannot be met while `other` keeps what it has.
pub(super) fn must_end_first(other: &App, whole: &[Need]) -> bool {
    whole.iter().any(|need| {
        let mut room = need.room(Horizon::Executors);
        room.keep_executors_of(other);
        !need.is_met_in(&room)
    })
}

/// Whether some running job could still finish beside the request's ApplicationMaster on `node`,
/// once all but ApplicationMasters have ended or been preempted.
pub(crate) fn spares_some_job(request: Request, node: &Node) -> bool {
    let view = request.view;
    let needs = running(view, request.app).flat_map(|other| needs(request, other));
    let rooms = needs.map(|need| (Room::at(view, need.app, Horizon::Executors), need));
    let mut possible = rooms.filter(|(room, need)| need.is_met_in(room)).peekable();
    possible.peek().is_none()
        || possible.any(|(room, need)| need.is_met_in(&room.with(request, node)))
}

/// What `app` needs to go on. Nothing if its lasting containers could hold its largest task, since
/// it can then finish in those, or is kept first in line as an [elder](super::elders).
fn needs<'a>(request: Request<'a>, app: &'a App) -> Vec<Need<'a>> {
    let Request { view, partition, .. } = request;
    let own = view.account(app.account).total(|usage| usage.lasting - usage.masters);
    let is_running = app.master.is_some() || app.asking || app.running_tasks() > 0;
    if !is_running || (own != Resources::ZERO && app.seen.largest_task.fits_in(own)) {
        return Vec::new();
    }
    let mut needs = Need::all(view, app);
    needs.retain(|need| need.role() != Some(Role::Master));
    let is_home = app.admission.master.is_none_or(|(home, _)| home == partition);
    let expected = expected_task(request, app).filter(|_| is_home);
    needs.extend(expected.map(|size| Need::expected(view, app, partition, size)));
    needs
}

/// A task that `app` has not asked for, and is expected to.
fn expected_task(request: Request, app: &App) -> Option<Resources> {
    let view = request.view;
    let known = app.seen.largest_task;
    let guess = if app.hints.gang.is_some() && !app.has_begun && !app.asking {
        view.config.charge(view.config.minimum_allocation)
    } else if view.is_starting(app) || may_ask_late(request, app) {
        match app.admission.master {
            Some((_, master)) if app.queue == request.app.queue => likely_task(view, master),
            // A share is one queue's, so it is no bound on the masters of several together.
            _ => view.config.largest_charge(),
        }
    } else if view.is_quiet(app) || known == Resources::ZERO {
        // It may be waiting for the very application that is held back.
        return None;
    } else if app.workload.can_work_with_one_container() && !app.seen.has_reducers {
        // Reducers are commonly twice the size of maps, and are asked for later.
        (known + known).min(view.config.largest_charge())
    } else if app.asking && !app.workload.can_work_with_one_container() {
        return None;
    } else {
        known
    };
    as_far_as_possible(view, app, request.partition, guess)
}

/// Whether a job that has asked for nothing yet is still waited for. That is worth the delay only
/// where the request would leave half of the nodes' room to ApplicationMasters that stay. Several
/// such jobs are rather services or launchers.
fn may_ask_late(request: Request, app: &App) -> bool {
    let Request { view, partition, .. } = request;
    let masters = view.account(AccountId::ROOT).usage(partition).masters + request.size();
    request.role() == Role::Master
        && is_silent(&app)
        && !loans::can_move(request)
        && !view.has_been(PATIENCE, app.seen.active_at)
        && 2 * masters.memory_mb() >= view.cluster()[partition].capacity.memory_mb()
        && view.ledger.active().filter(is_silent).count() == 1
}

fn is_silent(app: &&App) -> bool {
    app.master.is_some() && !app.has_begun && !app.asking
}

/// The largest task that is likely of a job that has shown only the size of its master.
pub(super) fn likely_task(view: View, master: Resources) -> Resources {
    let likely = master.scaled(LIKELY_TASK_IN_MASTERS).max(view.ledger.largest_task());
    likely.min(view.config.largest_charge())
}

/// As much of `size` as one container of `app` could have beside the ApplicationMasters.
fn as_far_as_possible(
    view: View,
    app: &App,
    partition: PartitionId,
    size: Resources,
) -> Option<Resources> {
    let size = view.queues_above(app).fold(size, |size, queue| {
        let masters = view.account(queue).usage(partition).masters;
        size.min(limits::ceiling(view, queue, partition) - masters)
    });
    let nodes = view.cluster().with_room_beside(partition, Staying::Masters, 1);
    let nodes = nodes.filter(|node| !app.shuns(node)).take(SAMPLED);
    let parts = nodes.map(|node| size.min(node.capacity - node.usage.masters).max(Resources::ZERO));
    let mut best: Option<Resources> = None;
    for part in parts {
        best = best.filter(|best| best.0 >= part.0).or(Some(part));
        if part == size {
            break;
        }
    }
    best.filter(|best| best.memory_mb() > 0)
}
