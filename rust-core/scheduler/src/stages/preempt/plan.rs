//! Chooses the containers to end, in one partition.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::due::{Want, share_of};
use super::{EQUAL, Warnings};
use crate::ledger::{AccountId, App, Loan, Node, Reservation};
use crate::stages::{Placement, Request, View, admit, constraints, gang, limits};
use crate::workload::Role;
use crate::{ContainerId, NodeId, PartitionId, QueueId, Resources};

/// Containers on one node, whose room is enough for one that waits. A gang has a step for each
/// peer, even where there is room already.
#[derive(Clone)]
pub(crate) struct Step {
    pub node: NodeId,
    pub room_for: Reservation,
    pub victims: Vec<ContainerId>,
    /// Whether the node's reservation, if it has one, must yield.
    pub takes_node: bool,
}

#[derive(Clone, Copy)]
struct Victim<'a> {
    id: ContainerId,
    app: &'a App,
    node: &'a Node,
    size: Resources,
}

/// How things will stand once the steps so far are done.
#[derive(Clone, Default)]
struct Outlook {
    steps: Vec<Step>,
    chosen: FxHashSet<ContainerId>,
    /// What nodes gain in room, and accounts in use.
    room: FxHashMap<NodeId, Resources>,
    usage: FxHashMap<AccountId, Resources>,
    /// The present claimant's containers.
    placed: Vec<Placement>,
}

pub(super) struct Plan<'a> {
    view: View<'a>,
    partition: PartitionId,
    dues: &'a [f64],
    /// The least loss first.
    victims: Vec<Victim<'a>>,
    /// The least room in which one of the running jobs could finish.
    least_task: Resources,
    outlook: Outlook,
}

impl<'a> Plan<'a> {
    pub fn new(view: View<'a>, partition: PartitionId, dues: &'a [f64], warned: &Warnings) -> Self {
        let running = view.ledger.apps().values().filter(|app| app.master.is_some());
        let tasks =
            running.map(|app| admit::expected_task(view, app)).filter(|&it| it != Resources::ZERO);
        let least_task = tasks.min_by_key(|task| task.memory_mb()).unwrap_or_default();
        let (victims, outlook) = Default::default();
        let mut plan = Self { view, partition, dues, victims, least_task, outlook };
        let mut ranked = Vec::new();
        for node in view.cluster().open(partition) {
            for (&id, container) in node.containers.iter().zip(view.ledger.containers_on(node)) {
                let size = container.size;
                let Some(tenant) = container.tenant.filter(|_| !container.is_leaving()) else {
                    *plan.outlook.room.entry(node.id).or_default() += size;
                    continue;
                };
                let app = &view.ledger.apps()[&tenant.app];
                if view.queue(app).preemptable && plan.excess(app.queue, Resources::ZERO) > EQUAL {
                    let ends_more = (tenant.role == Role::Master, app.hints.gang.is_some());
                    let is_news = (!warned.contains_key(&id), tenant.loan == Loan::No);
                    let loss = (ends_more, is_news, app.priority, Reverse((tenant.granted, id)));
                    ranked.push((loss, Victim { id, app, node, size }));
                }
            }
        }
        ranked.sort_by_key(|&(loss, _)| loss);
        plan.victims.extend(ranked.into_iter().map(|(_, victim)| victim));
        plan
    }

    pub fn steps(self) -> Vec<Step> {
        self.outlook.steps
    }

    /// Finds room for what one application wants, until its queue has the share `goal`.
    pub fn serve(&mut self, want: Want<'a>, goal: f64) {
        let request = want.request;
        self.outlook.placed.clear();
        let before = gang::awaited(request.app).map(|_| self.outlook.clone());
        let wants_more = |plan: &Self| {
            let has = plan.share(request.app.queue, Resources::ZERO);
            let count = plan.outlook.placed.len() as i64;
            count < want.count && has < goal - EQUAL && plan.is_within_user_limit(request)
        };
        // Room that is free, or about to be, comes first. For a lone container, free room that it
        // has not taken is kept from it by something that no victim's end would lift.
        for node in self.view.cluster().open(self.partition) {
            if before.is_some() || self.outlook.room.contains_key(&node.id) {
                while wants_more(self) && self.try_step(request, node, &[]) {}
            }
        }
        let mut gathered: FxHashMap<NodeId, Vec<Victim>> = FxHashMap::default();
        for at in 0..self.victims.len() {
            let victim = self.victims[at];
            if !wants_more(self) {
                break;
            } else if self.outlook.chosen.contains(&victim.id) {
                continue;
            }
            let on_node = gathered.entry(victim.node.id).or_default();
            on_node.push(victim);
            if !self.may_take(request, on_node) {
                on_node.pop();
            } else if self.fits(request, victim.node, on_node) {
                let needed = self.fewest(request, victim.node, on_node.clone());
                if self.try_step(request, victim.node, &needed) {
                    on_node.retain(|it| !self.outlook.chosen.contains(&it.id));
                    while wants_more(self) && self.try_step(request, victim.node, &[]) {}
                }
            }
        }
        // Part of a gang is of no use.
        if let Some(before) = before.filter(|_| (self.outlook.placed.len() as i64) < want.count) {
            self.outlook = before;
        }
    }

    /// Leaves out those of `victims` that the room does not depend on, the greatest loss first.
    fn fewest(
        &self,
        request: Request,
        node: &Node,
        mut victims: Vec<Victim<'a>>,
    ) -> Vec<Victim<'a>> {
        for at in (0..victims.len().saturating_sub(1)).rev() {
            let spared = victims.remove(at);
            if !self.fits(request, node, &victims) {
                victims.insert(at, spared);
            }
        }
        victims
    }

    /// Counts the victims as gone and one container as started on `node`, if it could start there.
    fn try_step(&mut self, request: Request, node: &Node, victims: &[Victim]) -> bool {
        let Request { app, key, .. } = request;
        let is_possible = self.fits(request, node, victims)
            && constraints::allow(request, node, &self.outlook.placed);
        let Some(locality) = request.locality_at(node).filter(|_| is_possible) else {
            return false;
        };
        // As `fits` saw it: once the victims have gone, their own queue may be short.
        let takes_node = self.kept_on(node, app).is_none();
        for victim in victims {
            self.outlook.chosen.insert(victim.id);
            self.charge(victim.app, node, Resources::ZERO - victim.size);
        }
        self.charge(app, node, request.size());
        self.outlook.placed.push(Placement { key, node: node.id, locality, loan: false });
        if !victims.is_empty() || gang::awaited(app).is_some() {
            self.outlook.steps.push(Step {
                node: node.id,
                room_for: Reservation { app: app.id, key, size: request.size() },
                victims: victims.iter().map(|victim| victim.id).collect(),
                takes_node,
            });
        }
        true
    }

    fn charge(&mut self, app: &App, node: &Node, size: Resources) {
        *self.outlook.room.entry(node.id).or_default() -= size;
        for account in self.view.ledger.accounts().upwards(app.account) {
            *self.outlook.usage.entry(account).or_default() += size;
        }
    }

    /// Whether the request would fit on `node` and under its ceilings without these victims.
    fn fits(&self, request: Request, node: &Node, victims: &[Victim]) -> bool {
        let Self { view, partition, .. } = *self;
        let gained = self.outlook.room.get(&node.id).copied().unwrap_or_default();
        let kept = self.kept_on(node, request.app).unwrap_or_default();
        let is_under = |queue| {
            let room = limits::ceiling(view, queue, partition) - self.usage(queue.into());
            request.size().fits_in(room + self.below(queue, victims))
        };
        request.size().fits_in(node.free() + gained - kept + self.below(QueueId(0), victims))
            && view.queues_above(request.app).all(is_under)
            && (request.role() != Role::Master || self.leaves_room(request, node))
    }

    /// Whether a job could still finish beside one more master. Tasks are preempted first, so
    /// masters could otherwise replace the last of them, and wait for each other for ever.
    fn leaves_room(&self, request: Request, node: &Node) -> bool {
        admit::keeps_a_node(request, node, |usage| usage.masters, self.least_task, Resources::ZERO)
    }

    /// What another application has reserved on `node`, if its queue is short too.
    fn kept_on(&self, node: &Node, claimant: &App) -> Option<Resources> {
        let held = node.reservation.filter(|held| held.app != claimant.id)?;
        let queue = self.view.ledger.apps()[&held.app].queue;
        (self.excess(queue, Resources::ZERO) < -EQUAL).then_some(held.size)
    }

    /// Whether these victims may go. Below the queue that two applications have in common, the
    /// claimant's side must be short and the victim's in excess, and one of the two must stay on
    /// its side of its due. So what is taken can never be claimed back.
    fn may_take(&self, request: Request, victims: &[Victim]) -> bool {
        let view = self.view;
        let apart = |one, other| {
            view.queues_above(one).filter(move |&it| view.queues_above(other).all(|own| own != it))
        };
        victims.iter().all(|victim| {
            let lost = |queue| self.below(queue, victims);
            let taking = || apart(request.app, victim.app);
            let losing = || apart(victim.app, request.app);
            victim.app.queue != request.app.queue
                && taking().all(|queue| self.excess(queue, Resources::ZERO) < -EQUAL)
                && losing().all(|queue| self.excess(queue, victim.size - lost(queue)) > EQUAL)
                && (taking().all(|queue| self.excess(queue, request.size()) < EQUAL)
                    || losing().all(|it| self.excess(it, Resources::ZERO - lost(it)) > -EQUAL))
        })
    }

    /// What those of the victims take that are in this queue or below it.
    fn below(&self, queue: QueueId, victims: &[Victim]) -> Resources {
        let within = victims.iter().filter(|it| self.view.queues_above(it.app).any(|q| q == queue));
        within.fold(Resources::ZERO, |sum, victim| sum + victim.size)
    }

    fn is_within_user_limit(&self, request: Request) -> bool {
        let gained = self.outlook.usage.get(&request.app.user_account).copied().unwrap_or_default();
        let room = limits::user_room(self.view, request.app, self.partition);
        room.is_some_and(|room| gained.fits_in(room))
    }

    fn usage(&self, account: AccountId) -> Resources {
        let change = self.outlook.usage.get(&account).copied().unwrap_or_default();
        self.view.account(account).usage(self.partition).all + change
    }

    fn share(&self, queue: QueueId, more: Resources) -> f64 {
        share_of(self.view, self.partition, self.usage(queue.into()) + more)
    }

    /// By how much a queue would be over its due with this much `more`.
    fn excess(&self, queue: QueueId, more: Resources) -> f64 {
        self.share(queue, more) - self.dues[queue.0]
    }
}
