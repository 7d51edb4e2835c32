//! One timeline for each node: when room frees there, and when a new task would end.
//!
//! For example, a node of two cores runs two tasks that have 4 s and 10 s of work left. Room for
//! one more frees after 4 s. A third task of 6 s that starts at once shares the cores with 4 s and
//! 6 s of their work, so it ends after (6 + 4 + 6) / 2 = 8 s.

use std::iter;

use frugal_model::{Millis, Resources, Role};

use super::{Offer, Request};
use crate::estimator::Estimator;
use crate::ledger::{Container, Node, Tenant};

/// The part of a reducer's work that need not wait for the last map: starting, and fetching.
pub(crate) const EARLY_PART: f64 = 0.5;

/// What is expected of one of a request's tasks. Its times count from now, or for a reducer, from
/// the end of its job's last map.
#[derive(Clone, Copy)]
pub(crate) struct Forecast<'a> {
    pub request: Request<'a>,
    pub work_ms: f64,
    /// For a reducer, how long it is until that map ends.
    pub maps_left_ms: Option<f64>,
}

/// A node's future if nothing new starts there, as one request sees it.
#[derive(Clone, Copy)]
pub(crate) struct Timeline<'a> {
    request: Request<'a>,
    node: &'a Node,
    /// The work of one of the request's tasks that lies ahead.
    work_ms: f64,
    /// Whether it begins when the job's last map ends, and not now.
    after_maps: bool,
}

/// What a container still has to do with its node.
#[derive(Clone, Copy)]
enum Future {
    /// It has this much work left, and then frees its room.
    Ends(f64),
    /// It keeps its room and stays busy.
    Runs,
    /// It keeps its room and mostly idles.
    Idles,
}

impl Future {
    /// The work that it does in a span in which a task can do `limit_ms`.
    fn work_within(self, limit_ms: f64) -> f64 {
        match self {
            Self::Ends(left_ms) => left_ms.min(limit_ms),
            Self::Runs => limit_ms,
            Self::Idles => 0.0,
        }
    }
}

impl<'a> Forecast<'a> {
    /// The work of one of the request's tasks.
    pub fn work_ms(request: Request) -> f64 {
        let Request { view, app, key, .. } = request;
        let most_done_ms = || {
            // Running tasks raise the guess, and with it the time that the ask will wait. That is
            // safe only where they cannot themselves be waiting for the ask.
            let is_safe = app.workload.can_work_with_one_container();
            let done = request.running_sample().filter(|_| is_safe).filter_map(|(node, it)| {
                let alike = it.tenant.filter(|tenant| request.is_like(tenant))?;
                (!is_waiting_reducer(request, &alike)).then(|| done_ms(request, node, &alike))
            });
            done.fold(0.0, f64::max)
        };
        view.estimator.work_ms(app.id, key.priority, request.size(), most_done_ms)
    }

    pub fn new(request: Request<'a>) -> Self {
        let (view, work_ms) = (request.view, Self::work_ms(request));
        let maps_left_ms = request.is_early_reducer().then(|| {
            let maps = request.running_sample().filter(|(_, it)| request.is_own_map(it));
            let left = maps.map(|(node, map)| view.estimator.time_left_ms(view.now, node, map));
            left.fold(0.0, f64::max)
        });
        Self { request, work_ms, maps_left_ms }
    }

    /// The timeline of `node` from now.
    pub fn on(self, node: &'a Node) -> Timeline<'a> {
        Timeline { request: self.request, node, work_ms: self.work_ms, after_maps: false }
    }

    /// How long one task takes if it starts on the offered node.
    pub fn finish_ms(self, offer: Offer<'a>) -> f64 {
        let stretch = self.request.stretch_at(offer);
        let ends = self.timelines(offer.node).map(|(lead_ms, it)| it.finish_ms(stretch) - lead_ms);
        ends.fold(0.0, f64::max)
    }

    /// The same from now, and not counting on the end of any other task.
    pub fn time_on(self, node: &Node) -> Millis {
        let rate = self.request.speed_of(node).rate(f64::from(self.request.others_on(node) + 1));
        Millis((self.work_ms / rate + self.maps_left_ms.unwrap_or(0.0)) as u64)
    }

    /// How many tasks the offered node can finish within the horizon.
    pub fn tasks_within(self, offer: Offer<'a>, horizon_ms: f64) -> f64 {
        let (timelines, stretch) = (self.timelines(offer.node), self.request.stretch_at(offer));
        let counts = timelines.map(|(lead_ms, it)| it.tasks_within(stretch, horizon_ms + lead_ms));
        counts.fold(f64::INFINITY, f64::min)
    }

    /// Each bounds when tasks end: by all of their work, or by the part that follows the last map.
    /// It comes with the time by which its clock is ahead of the forecast's.
    fn timelines(self, node: &'a Node) -> impl Iterator<Item = (f64, Timeline<'a>)> {
        let whole = self.on(node);
        let rest =
            Timeline { work_ms: (1.0 - EARLY_PART) * self.work_ms, after_maps: true, ..whole };
        let lead_ms = self.maps_left_ms;
        iter::once((lead_ms.unwrap_or(0.0), whole)).chain(lead_ms.map(|_| (0.0, rest)))
    }
}

impl<'a> Timeline<'a> {
    /// Each container, and the time until it ends. That may be never.
    pub fn ends(self) -> impl Iterator<Item = (&'a Container, f64)> {
        let rate = self.node.present_rate(self.request.limit);
        self.futures().map(move |(container, future)| match future {
            Future::Ends(left_ms) => (container, left_ms / rate),
            Future::Runs | Future::Idles => (container, f64::INFINITY),
        })
    }

    /// How long it should be until `size` fits, if some containers `go_at_once`.
    pub fn ready_ms(self, size: Resources, go_at_once: impl Fn(&Container) -> bool) -> f64 {
        // The ResourceManager hears of an end with the node's next heartbeat.
        let heard_ms = self.request.view.heartbeats_ms(1);
        let ends = self.ends().map(|(container, left_ms)| {
            let is_going = container.is_leaving() || go_at_once(container);
            (if is_going { 0.0 } else { left_ms + heard_ms }, container.size)
        });
        let mut rooms = rooms(self.node.free(), ends);
        rooms.find(|&(_, room)| size.fits_in(room)).map_or(f64::INFINITY, |(after_ms, _)| after_ms)
    }

    fn finish_ms(self, stretch: f64) -> f64 {
        let (work_ms, speed) = (stretch * self.work_ms, self.request.speed_of(self.node));
        let alongside_ms: f64 = self.futures().map(|(_, it)| it.work_within(work_ms)).sum();
        (work_ms / speed.one_task).max((work_ms + alongside_ms) / speed.capacity)
    }

    /// The fewer of what the node's speed and its room allow.
    fn tasks_within(self, stretch: f64, horizon_ms: f64) -> f64 {
        let Self { request, node, .. } = self;
        let (work_ms, speed) = (stretch * self.work_ms, request.speed_of(node));
        if horizon_ms * speed.one_task < work_ms {
            return 0.0;
        }
        // A long task shares the node with the new ones, and does not come before them.
        let counted_ms = work_ms.max(horizon_ms * node.present_rate(request.limit) / 2.0);
        let backlog_ms: f64 = self.futures().map(|(_, it)| it.work_within(counted_ms)).sum();
        let by_speed = ((horizon_ms * speed.capacity - backlog_ms) / work_ms).floor();

        let ends = self.ends().map(|(container, left_ms)| (left_ms, container.size));
        let (mut slots, mut by_room) = (0, 0.0);
        for (after_ms, room) in rooms(node.available_to(request.app.id, request.key), ends) {
            let opened = room.holds(request.size()) - slots;
            let in_turn = ((horizon_ms - after_ms) * speed.one_task / work_ms).floor();
            by_room += opened as f64 * in_turn.max(0.0);
            slots += opened;
        }
        by_speed.min(by_room)
    }

    fn futures(self) -> impl Iterator<Item = (&'a Container, Future)> {
        let containers = self.request.view.ledger.containers_on(self.node);
        containers.map(move |container| (container, self.future(container)))
    }

    fn future(self, container: &Container) -> Future {
        let Self { request, node, .. } = self;
        let view = request.view;
        let Some(tenant) = &container.tenant else {
            return Future::Ends(0.0);
        };
        match tenant.role {
            Role::Master => Future::Idles,
            Role::Executor => Future::Runs,
            Role::Map if self.after_maps && request.is_own_map(container) => Future::Ends(0.0),
            _ if request.is_like(tenant) && self.after_maps => Future::Ends(self.work_ms),
            _ if request.is_like(tenant) && is_waiting_reducer(request, tenant) => {
                let early_ms = done_ms(request, node, tenant).min(EARLY_PART * self.work_ms);
                Future::Ends(self.work_ms - early_ms)
            }
            _ if request.is_like(tenant) => {
                let work_ms = self.work_ms * view.estimator.stretch_of(tenant, container.size);
                Future::Ends((work_ms - done_ms(request, node, tenant)).abs())
            }
            Role::Reducer if view.ledger.apps()[&tenant.app].has_unfinished_maps() => Future::Idles,
            Role::Map | Role::Reducer | Role::Task => {
                let left_ms = view.estimator.time_left_ms(view.now, node, container);
                Future::Ends(left_ms * node.present_rate(request.limit))
            }
        }
    }
}

/// The room that there is now, and after each of the `ends` that comes at all.
fn rooms(
    now: Resources,
    ends: impl Iterator<Item = (f64, Resources)>,
) -> impl Iterator<Item = (f64, Resources)> {
    let mut steps =
        Vec::from_iter(iter::once((0.0, now)).chain(ends.filter(|it| it.0.is_finite())));
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    steps.into_iter().scan(Resources::ZERO, |room, (after_ms, freed)| {
        *room += freed;
        Some((after_ms, *room))
    })
}

fn is_waiting_reducer(request: Request, tenant: &Tenant) -> bool {
    tenant.role == Role::Reducer && request.app.has_unfinished_maps()
}

/// The work done by a task like the ask's, had it been busy throughout.
fn done_ms(request: Request, node: &Node, tenant: &Tenant) -> f64 {
    Estimator::done_ms(request.view.now, node, tenant, request.limit)
}
