//! The second half of placing: is the best room of the moment worth taking?
//!
//! A task that starts on a slow node now can end after one that waits for a fast node. The offer
//! is turned down when other nodes should finish *all* of the ask's remaining tasks before the
//! offered node would finish this one. So slow nodes work while there is plenty to do, and never
//! set the end of a job. An ask waits at most as long as the offer would have taken, so a wrong
//! estimate at worst doubles one task's time.

use super::admit::Permit;
use super::place::{CLEARLY_FASTER, Offer, is_among_slowest};
use super::{Request, View};
use crate::AskKey;
use crate::Resources;
use crate::estimator::Estimator;
use crate::ledger::{App, Ask, Container, Node};
use crate::wait::Wait;
use crate::workload::{Role, Workload};

/// Waiting must promise to take at most this part of the time, because estimates are rough.
const MARGIN: f64 = 0.85;
/// How many of the fastest nodes are looked at,
const RIVALS: usize = 32;
/// and how many containers on them: many where they are faster than the offer, and few where they
/// can only turn out to be less crowded.
const CONTAINERS_IF_FASTER: usize = 1024;
const CONTAINERS_IF_ALIKE: usize = 64;

/// The offer to take, which may be a better one than `offer`, or the node to wait for.
pub(crate) fn check<'a>(
    request: Request<'a>,
    permit: &Permit,
    offer: Offer<'a>,
) -> Result<Offer<'a>, Wait> {
    let may_wait = match request.role() {
        Role::Master => is_among_slowest(request.view, offer.node),
        role => role.is_one_task(),
    };
    if !may_wait || request.app.reserved == Some(offer.node.id) {
        return Ok(offer);
    }
    let mut rivals = rivals(request, permit, offer);
    if rivals.is_empty() {
        return Ok(offer);
    }

    let Request {
        view,
        app,
        key,
        ask,
        ..
    } = request;
    let work_ms = work_ms(view, app, key, ask);
    let time_on = |offer: Offer<'a>| {
        (
            finish_ms(view, offer.node, work_ms * offer.distance_cost(request)),
            offer,
        )
    };
    let with_room = rivals
        .iter()
        .filter(|rival| request.has_room_on(rival.node));
    let (offer_ms, offer) =
        with_room
            .map(|&rival| time_on(rival))
            .fold(
                time_on(offer),
                |best, next| if next.0 < best.0 { next } else { best },
            );
    rivals.retain(|rival| rival.node.id != offer.node.id);
    if ask
        .choosy_since
        .is_some_and(|since| (view.now - since).as_f64() >= offer_ms)
    {
        return Ok(offer);
    }

    // A grant made later reaches the application only with its next heartbeat.
    let horizon_ms = MARGIN * offer_ms - view.config.heartbeat.as_f64();
    let mut to_do = f64::from(ask.demand.count) + (work_ahead_ms(request) / work_ms).ceil();
    let mut fastest = None;
    for rival in rivals {
        let tasks = tasks_by(
            request,
            rival.node,
            work_ms * rival.distance_cost(request),
            horizon_ms,
        );
        if tasks > 0.0 {
            let fastest = *fastest.get_or_insert(rival.node.id);
            to_do -= tasks;
            if to_do <= 0.0 {
                return Err(Wait::FasterNode(fastest));
            }
        }
    }
    Ok(offer)
}

/// The other nodes that could beat `offer` if they were idle; none if even then they could not
/// take all the remaining tasks.
fn rivals<'a>(request: Request<'a>, permit: &Permit, offer: Offer) -> Vec<Offer<'a>> {
    let Node { speed, load, .. } = offer.node;
    let to_beat = speed.rate(f64::from(load.tasks + 1)) / offer.distance_cost(request) / MARGIN;
    let mut looked_at = 0;
    let fastest = request
        .view
        .cluster()
        .by_speed(request.partition)
        .take(RIVALS);
    let rivals: Vec<_> = fastest
        .take_while(|node| {
            let is_faster = node.speed.one_task > speed.one_task * CLEARLY_FASTER;
            let budget = if is_faster {
                CONTAINERS_IF_FASTER
            } else {
                CONTAINERS_IF_ALIKE
            };
            let is_affordable = looked_at < budget;
            looked_at += node.containers.len().max(1);
            is_affordable && node.speed.one_task > to_beat
        })
        .filter(|node| node.id != offer.node.id && request.size().fits_in(node.capacity))
        .filter_map(|node| Offer::at(request, permit, node))
        .filter(|rival| rival.node.speed.one_task / rival.distance_cost(request) > to_beat)
        .collect();
    let at_most: f64 = rivals
        .iter()
        .map(|rival| rival.node.speed.capacity / to_beat)
        .sum();
    if at_most >= f64::from(request.ask.demand.count) {
        rivals
    } else {
        Vec::new()
    }
}

/// The work of one of an ask's tasks.
fn work_ms(view: View, app: &App, key: AskKey, ask: &Ask) -> f64 {
    const TASKS_LOOKED_AT: usize = 16;
    let known = view
        .estimator
        .work_ms(app.id, key.priority, ask.demand.size);
    known.unwrap_or_else(|| {
        // Running tasks raise the guess, and with it the time that the ask will wait. That is safe
        // only where they cannot themselves be waiting for the ask.
        let running = app
            .containers
            .iter()
            .filter(|_| app.workload == Workload::MapReduce);
        let done = running.take(TASKS_LOOKED_AT).filter_map(|id| {
            let container = &view.ledger.containers()[id];
            let alike = container
                .tenant
                .filter(|tenant| tenant.timed && tenant.role == ask.demand.role)?;
            Some(Estimator::done_ms(
                view.now,
                &view.cluster()[container.node],
                &alike,
            ))
        });
        view.estimator.guess_work_ms(done.fold(0.0, f64::max))
    })
}

/// The work of the other applications that began to wait for fast nodes no later than this one.
fn work_ahead_ms(request: Request) -> f64 {
    let Request { view, app, ask, .. } = request;
    let own_since = ask.choosy_since.unwrap_or(view.now);
    let others = view.ledger.choosy().filter(|other| other.id != app.id);
    let asks = others.flat_map(|other| other.wanted().map(move |(key, ask)| (other, key, ask)));
    asks.filter(|(.., ask)| ask.choosy_since.is_some_and(|since| since <= own_since))
        .map(|(other, key, ask)| f64::from(ask.demand.count) * work_ms(view, other, key, ask))
        .sum()
}

/// What a container still has to do with its node.
enum Future {
    /// It has this much work left, and then frees its room.
    Ends(f64),
    /// It keeps its room and uses the CPU.
    Runs,
    /// It keeps its room and mostly idles.
    Idles,
}

impl Future {
    fn of(view: View, node: &Node, container: &Container) -> Self {
        let Some(tenant) = &container.tenant else {
            return Self::Ends(0.0);
        };
        match tenant.role {
            Role::Master => Self::Idles,
            Role::Reducer if view.ledger.apps()[&tenant.app].has_unfinished_maps() => Self::Idles,
            Role::Executor => Self::Runs,
            _ => Self::Ends(
                view.estimator
                    .left_ms(view.now, node, tenant, container.size),
            ),
        }
    }

    /// The work that it does in a span in which a task can do `limit_ms`.
    fn work_within(&self, limit_ms: f64) -> f64 {
        match *self {
            Self::Ends(left_ms) => left_ms.min(limit_ms),
            Self::Runs => limit_ms,
            Self::Idles => 0.0,
        }
    }
}

/// How long a task of this much work takes if it starts on `node` now.
fn finish_ms(view: View, node: &Node, work_ms: f64) -> f64 {
    let futures = view
        .ledger
        .containers_on(node)
        .map(|other| Future::of(view, node, other));
    let alongside_ms: f64 = futures.map(|future| future.work_within(work_ms)).sum();
    (work_ms / node.speed.one_task).max((work_ms + alongside_ms) / node.speed.capacity)
}

/// How many tasks of this much work `node` can finish within the horizon: the fewer of what its
/// CPU and its room allow.
fn tasks_by(request: Request, node: &Node, work_ms: f64, horizon_ms: f64) -> f64 {
    let view = request.view;
    let rate = node.speed.rate(f64::from(node.load.tasks.max(1)));
    let mut backlog_ms = 0.0;
    let mut freed = vec![(0.0, node.available_to(request.app.id, request.key))];
    for container in view.ledger.containers_on(node) {
        let future = Future::of(view, node, container);
        backlog_ms += future.work_within(work_ms.max(horizon_ms * rate / 2.0));
        if let Future::Ends(left_ms) = future {
            freed.push((left_ms / rate, container.size));
        }
    }
    let by_cpu = ((horizon_ms * node.speed.capacity - backlog_ms) / work_ms).floor();

    freed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut room, mut slots, mut by_room) = (Resources::ZERO, 0, 0.0);
    for (after_ms, size) in freed {
        room += size;
        let opened = room.holds(request.size()) - slots;
        let in_turn = ((horizon_ms - after_ms) * node.speed.one_task / work_ms).floor();
        by_room += opened as f64 * in_turn.max(0.0);
        slots += opened;
    }
    by_cpu.min(by_room)
}
