//! What a node would do with an ask's tasks, given what it is running.

use std::iter;

use super::Request;
use super::place::Offer;
use crate::estimator::Estimator;
use crate::ledger::{Container, Node, Tenant};
use crate::workload::{Role, Workload};
use crate::{Millis, Resources};

/// The part of a reducer's work that need not wait for the last map: starting, and fetching.
pub(super) const EARLY_PART: f64 = 0.5;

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

/// Times are from now, or for a reducer, from the end of its job's last map.
#[derive(Clone, Copy)]
pub(crate) struct Forecast<'a> {
    request: Request<'a>,
    /// The work of one of its tasks.
    pub work_ms: f64,
    /// For a reducer, how long it is until that map ends.
    pub maps_left_ms: Option<f64>,
}

/// One bound on when tasks end: by all of their work, or by the part that follows the last map.
#[derive(Clone, Copy)]
struct Bound<'a> {
    request: Request<'a>,
    work_ms: f64,
    after_maps: bool,
}

impl<'a> Forecast<'a> {
    /// The work of one of the request's tasks.
    pub fn work_ms(request: Request) -> f64 {
        let Request { view, app, key, .. } = request;
        let most_done_ms = || {
            // Running tasks raise the guess, and with it the time that the ask will wait. That is
            // safe only where they cannot themselves be waiting for the ask.
            let running = request.running_sample().filter(|_| app.workload == Workload::MapReduce);
            let done = running.filter_map(|(node, container)| {
                let alike = container.tenant.filter(|tenant| is_alike(request, tenant))?;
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

    /// How long one task takes if it starts on the offered node.
    pub fn finish_ms(self, offer: Offer) -> f64 {
        let ends = self.bounds().map(|(lead_ms, bound)| bound.finish_ms(offer) - lead_ms);
        ends.fold(0.0, f64::max)
    }

    /// The same from now, and not counting on the end of any other task.
    pub fn time_on(self, node: &Node) -> Millis {
        let rate = self.request.speed_of(node).rate(f64::from(self.request.others_on(node) + 1));
        Millis((self.work_ms / rate + self.maps_left_ms.unwrap_or(0.0)) as u64)
    }

    /// How many tasks the offered node can finish within the horizon.
    pub fn tasks_within(self, offer: Offer, horizon_ms: f64) -> f64 {
        let counts = self.bounds();
        let counts = counts.map(|(lead_ms, bound)| bound.tasks_within(offer, horizon_ms + lead_ms));
        counts.fold(f64::INFINITY, f64::min)
    }

    /// Each with the time by which its clock is ahead of the forecast's.
    fn bounds(self) -> impl Iterator<Item = (f64, Bound<'a>)> {
        let Self { request, work_ms, maps_left_ms } = self;
        let whole = Bound { request, work_ms, after_maps: false };
        let rest = Bound { request, work_ms: (1.0 - EARLY_PART) * work_ms, after_maps: true };
        iter::once((maps_left_ms.unwrap_or(0.0), whole)).chain(maps_left_ms.map(|_| (0.0, rest)))
    }
}

impl<'a> Bound<'a> {
    fn finish_ms(self, offer: Offer) -> f64 {
        let (work_ms, speed) = (self.work_on(offer), self.request.speed_of(offer.node));
        let futures = self.futures(offer.node);
        let alongside_ms: f64 = futures.map(|(future, _)| future.work_within(work_ms)).sum();
        (work_ms / speed.one_task).max((work_ms + alongside_ms) / speed.capacity)
    }

    /// The fewer of what the node's speed and its room allow.
    fn tasks_within(self, offer: Offer, horizon_ms: f64) -> f64 {
        let (request, node) = (self.request, offer.node);
        let (work_ms, speed) = (self.work_on(offer), request.speed_of(node));
        if horizon_ms * speed.one_task < work_ms {
            return 0.0;
        }
        let rate = node.present_rate(request.limit);
        let mut backlog_ms = 0.0;
        let mut freed = vec![(0.0, node.available_to(request.app.id, request.key))];
        for (future, size) in self.futures(node) {
            // A long task shares the node with the new ones, and does not come before them.
            backlog_ms += future.work_within(work_ms.max(horizon_ms * rate / 2.0));
            if let Future::Ends(left_ms) = future {
                freed.push((left_ms / rate, size));
            }
        }
        let by_speed = ((horizon_ms * speed.capacity - backlog_ms) / work_ms).floor();

        freed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut room, mut slots, mut by_room) = (Resources::ZERO, 0, 0.0);
        for (after_ms, size) in freed {
            room += size;
            let opened = room.holds(request.size()) - slots;
            let in_turn = ((horizon_ms - after_ms) * speed.one_task / work_ms).floor();
            by_room += opened as f64 * in_turn.max(0.0);
            slots += opened;
        }
        by_speed.min(by_room)
    }

    fn work_on(self, offer: Offer) -> f64 {
        self.work_ms * offer.distance_cost(self.request)
    }

    fn futures(self, node: &'a Node) -> impl Iterator<Item = (Future, Resources)> {
        let containers = self.request.view.ledger.containers_on(node);
        containers.map(move |container| (self.future(node, container), container.size))
    }

    fn future(self, node: &Node, container: &Container) -> Future {
        let (request, view) = (self.request, self.request.view);
        let Some(tenant) = &container.tenant else {
            return Future::Ends(0.0);
        };
        match tenant.role {
            Role::Master => Future::Idles,
            Role::Executor => Future::Runs,
            Role::Map if self.after_maps && request.is_own_map(container) => Future::Ends(0.0),
            _ if is_alike(request, tenant) && self.after_maps => Future::Ends(self.work_ms),
            _ if is_alike(request, tenant) && is_waiting_reducer(request, tenant) => {
                let early_ms = done_ms(request, node, tenant).min(EARLY_PART * self.work_ms);
                Future::Ends(self.work_ms - early_ms)
            }
            _ if is_alike(request, tenant) => {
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

pub(super) fn is_alike(request: Request, tenant: &Tenant) -> bool {
    tenant.app == request.app.id
        && tenant.role == request.role()
        && tenant.priority == request.key.priority
}

fn is_waiting_reducer(request: Request, tenant: &Tenant) -> bool {
    tenant.role == Role::Reducer && request.app.has_unfinished_maps()
}

/// The work done by a task like the ask's, had it been busy throughout.
fn done_ms(request: Request, node: &Node, tenant: &Tenant) -> f64 {
    Estimator::done_ms(request.view.now, node, tenant, request.limit)
}
