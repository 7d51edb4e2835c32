//! Packing: a batch of tiny tasks goes to as few nodes as end it by its deadline.
//!
//! A master starts containers only when it calls, so a node works in waves. At each call [`plan`]
//! counts what each node can finish in the time that is left, takes the fewest that will do, and
//! seats their next wave. A wrong estimate or a lost node is made good at the next call. A plan
//! costs as much as its wave is long, and a grant then only takes the next [`seat`].

use std::cmp::Reverse;
use std::iter;

use frugal_model::{AskKey, Millis, NodeId, Resources, Role, Speed};

use crate::estimator::Estimator;
use crate::hold::{Hold, Until};
use crate::ledger::{App, Ask, Batch, Node, Wave};
use crate::stages::filter::Filter;
use crate::view::timeline::Forecast;
use crate::view::{Offer, Request, SAMPLED, View};
use crate::wait::Wait;

/// A task is tiny up to this much work.
const TINY_HEARTBEATS: u64 = 3;
/// At most this part of the deadline goes to finding out whether tasks are.
const TRIAL_PART: f64 = 0.2;

/// What one node can do for the batch.
#[derive(Clone, Copy)]
struct Share {
    node: NodeId,
    /// How many more tasks it can end in time,
    tasks: u32,
    /// and how many of them start now.
    seats: u32,
    /// Whether it is neither whole nor busy, so that using it costs nobody anything.
    is_spare: bool,
}

/// The next wave, if the master has just called and wants tasks.
pub(crate) fn plan(view: View, app: &App) -> Option<Wave> {
    let batch = app.batch.as_deref().filter(|_| app.calls.is_unanswered)?;
    let (key, ask) = app.wanted().find(|(_, ask)| ask.demand.role == Role::Task)?;
    let request = Request::new(view, app, key, ask.demand.partition);
    let kind = (key.priority, request.size());
    let asks = app.wanted().filter(|&(key, ask)| is_packed_as(kind, key, ask));
    let waiting = asks.fold(0, |sum: u32, (_, ask)| sum.saturating_add(ask.demand.count));

    let tiny_ms = view.heartbeats_ms(TINY_HEARTBEATS);
    let (deadline, age) = (app.hints.deadline?, view.now - batch.asked);
    let work_ms = request.measured_work_ms();
    let is_tiny = work_ms.is_some_and(|work_ms| work_ms <= tiny_ms);
    let seats = match work_ms {
        _ if waiting == 0 || has_overrun(request, 2.0 * tiny_ms) => None,
        None if age.as_f64() < tiny_ms.min(TRIAL_PART * deadline.as_f64()) => trial(request),
        Some(_) if is_tiny => fewest(request, batch, waiting, deadline - age),
        _ => None,
    };
    Some(Wave { is_tiny, kind: seats.is_some().then_some(kind), seats: seats.unwrap_or_default() })
}

/// The node for a task that is packed, or nothing for one that is not.
pub(super) fn seat<'a>(filter: &Filter<'a>) -> Result<Option<Offer<'a>>, Hold> {
    let view = filter.request.view;
    let Some(wave) = wave(filter.request) else {
        return Ok(None);
    };
    let mut nodes = wave.seats.iter().rev().filter_map(|&node| view.cluster().get(node));
    let seat = nodes.find_map(|node| filter.now(node).ok());
    seat.map(Some).ok_or(Until::NextCall.because(Wait::Packed))
}

/// The wave that the request's tasks are packed in, if they are.
pub(super) fn wave<'a>(request: Request<'a>) -> Option<&'a Wave> {
    let Request { view, app, key, ask, .. } = request;
    let wave = &app.batch.as_ref()?.wave;
    (is_packed_as(wave.kind?, key, ask) && !view.is_owed(app)).then_some(wave)
}

/// Tasks that name places or have constraints go where those lead.
fn is_packed_as(kind: (i32, Resources), key: AskKey, ask: &Ask) -> bool {
    (key.priority, ask.demand.size) == kind
        && ask.demand.role == Role::Task
        && ask.places().len() == 0
        && ask.terms.is_none()
}

/// Whether a running task shows that they are not all tiny, or that it waits for the others.
fn has_overrun(request: Request, most_ms: f64) -> bool {
    request.running_sample().any(|(node, container)| {
        let tenant = container.tenant.filter(|tenant| request.is_like(tenant));
        tenant.is_some_and(|it| {
            Estimator::done_ms(request.view.now, node, &it, request.limit) > most_ms
        })
    })
}

/// Until one task has been timed, they get the cores of the best node and no more.
fn trial(request: Request) -> Option<Vec<NodeId>> {
    if request.app.running_tasks() > 0 {
        return Some(Vec::new());
    }
    let node = with_room(request).next()?;
    let cores = node.full_crowd().saturating_sub(node.load.tasks).max(1);
    Some(vec![node.id; cores as usize])
}

fn with_room<'a>(request: Request<'a>) -> impl Iterator<Item = &'a Node> {
    let filter = Filter::basic(request);
    let nodes = request.view.cluster().with_room(request.partition, request.size());
    nodes.filter(move |node| filter.now(node).is_ok())
}

/// The seats on the fewest nodes that end the `waiting` tasks in the time that is `left`, or
/// nothing if all nodes would not.
fn fewest(request: Request, batch: &Batch, waiting: u32, left: Millis) -> Option<Vec<NodeId>> {
    let used = batch.nodes.iter().filter_map(|&node| request.view.cluster().get(node));
    let filter = Filter::basic(request);
    let used = used.filter(|node| filter.ever(node).is_some());
    let mut shares = Vec::from_iter(used.map(|node| share(request, node, left)));
    shares.sort_by_key(|share| Reverse(share.tasks));
    let lack = shares.iter().fold(waiting, |lack, share| lack.saturating_sub(share.tasks));
    if lack > 0 {
        let others = with_room(request).filter(|node| !batch.nodes.contains(&node.id));
        shares.extend(enough(others.map(|node| share(request, node, left)), lack)?);
    }
    let seats = shares.iter().flat_map(|share| iter::repeat_n(share.node, share.seats as usize));
    let mut seats = Vec::from_iter(seats.take(waiting as usize));
    seats.reverse();
    Some(seats)
}

/// The largest of the first `shares` that together make up the `lack`.
fn enough(mut shares: impl Iterator<Item = Share>, mut lack: u32) -> Option<Vec<Share>> {
    let (mut seen, mut total) = (Vec::new(), 0_u32);
    while total < lack {
        let share = shares.next()?;
        total = total.saturating_add(share.tasks);
        seen.push(share);
    }
    seen.extend(shares.take(SAMPLED));
    // Other requests take equal nodes in the order of their ids, so a batch starts at the other end.
    seen.sort_by_key(|share| Reverse((share.tasks, share.node)));
    let mut last = 0;
    while seen[last].tasks < lack {
        lack -= seen[last].tasks;
        last += 1;
    }
    // A node that is only just enough may turn out not to be.
    if let Some(&spare) = seen[last..].iter().find(|it| it.is_spare && it.tasks / 2 >= lack) {
        seen[last] = spare;
    }
    seen.truncate(last + 1);
    Some(seen)
}

fn share<'a>(request: Request<'a>, node: &'a Node, left: Millis) -> Share {
    let Request { view, app, key, .. } = request;
    let (mut running, mut ages_ms) = (0, 0.0);
    // The room of the other tasks, and when the last should end. A guess is not relied on.
    let (mut theirs, mut clear_ms) = (Resources::ZERO, 0.0_f64);
    for (container, left_ms) in Forecast::new(request).on(node).ends() {
        match container.tenant.filter(|it| it.role != Role::Master) {
            None => {}
            Some(it) if request.is_like(&it) => {
                (running, ages_ms) = (running + 1, ages_ms + (view.now - it.start.at).as_f64());
            }
            Some(it) if it.role.is_one_task() && view.estimator.has_measured(it.app) => {
                theirs += container.size;
                clear_ms = clear_ms.max(left_ms);
            }
            Some(_) => clear_ms = f64::INFINITY,
        }
    }
    let room = node.available_to(app.id, key);
    let slots_in =
        |room: Resources| (running + room.holds(request.size()) as u32).min(node.rating.most_tasks);
    let slots = match node.load.tasks - running {
        0 => slots_in(room),
        // A batch crowds only itself.
        others => slots_in(room).min(node.full_crowd().saturating_sub(others)),
    };

    let longest_ms = view.estimator.longest_work_ms(app.id, key.priority, request.size(), node);
    let rhythm = Rhythm {
        speed: request.speed_of(node),
        work_ms: longest_ms.or(request.measured_work_ms()).unwrap_or_default().max(1.0),
        gap_ms: app.calls.gap.unwrap_or(view.config.heartbeat).as_f64().max(1.0),
    };
    // The running tasks are the first wave, which had a head start.
    let time_ms = left.as_f64() + ages_ms / f64::from(running.max(1));
    let (now, wave) = rhythm.output(slots, time_ms);
    let cleared_ms = (left.as_f64() - (clear_ms / rhythm.gap_ms).ceil() * rhythm.gap_ms).max(0.0);
    let [with, without] =
        [slots, slots_in(room + theirs)].map(|it| rhythm.output(it, cleared_ms).0);
    Share {
        node: node.id,
        tasks: now.saturating_add(without.saturating_sub(with)).saturating_sub(running),
        seats: wave.saturating_sub(running),
        is_spare: node.load.tasks == 0 && node.usage.lasting != Resources::ZERO,
    }
}

/// A node that gets tasks of this work at calls that are this far apart.
struct Rhythm {
    speed: Speed,
    work_ms: f64,
    gap_ms: f64,
}

impl Rhythm {
    /// How many tasks end in a time, with room for `slots`, and how many are in the first wave.
    fn output(&self, slots: u32, time_ms: f64) -> (u32, u32) {
        let Self { speed, work_ms, gap_ms } = *self;
        let wave_within = |ms: f64| match work_ms <= ms * speed.one_task {
            true => slots.min((ms * speed.capacity / work_ms) as u32),
            false => 0,
        };
        // A wave that just misses a call idles until the next, so a smaller one may do more.
        let calls = (work_ms / speed.rate(slots.max(1).into()) / gap_ms).ceil();
        let [full, smaller] = [calls, (calls - 1.0).max(1.0)].map(|calls| {
            let cycle_ms = calls * gap_ms;
            let (wave, last) = (wave_within(cycle_ms), wave_within(time_ms % cycle_ms));
            let waves = (time_ms / cycle_ms) as u32;
            (waves.saturating_mul(wave).saturating_add(last), if waves > 0 { wave } else { last })
        });
        full.max(smaller)
    }
}
