//! Chooses the containers to end, in one partition.

use std::cmp::Reverse;

use frugal_model::{ContainerId, Locality, NodeId, PartitionId, QueueId, Resources, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Warnings;
use crate::ledger::{AccountId, App, Loan, Node, Placement, Reservation};
use crate::stages::admit;
use crate::stages::filter::{Filter, WhatIf};
use crate::stages::reclaim::victims;
use crate::stages::reclaim::victims::Fate;
use crate::view::due::within::{Leaf, Leaves};
use crate::view::due::{EQUAL, Want, share_of};
use crate::view::{Request, View, limits, user_limit};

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

/// What an application may preempt for.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    /// The share that its queue may reach at other queues' cost.
    pub of_queue: Option<f64>,
    /// Its queue, if it is starved within that.
    pub within: Option<&'a Leaf<'a>>,
}

/// Where victims are sought.
#[derive(Clone, Copy)]
enum Source<'a> {
    /// Until the claimant's queue has this share.
    OtherQueues(f64),
    OwnQueue(&'a Leaf<'a>),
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
    /// What the victims in each leaf come to.
    lost: FxHashMap<QueueId, Resources>,
    /// The present claimant's containers.
    placed: Vec<Placement>,
}

pub(super) struct Plan<'a> {
    view: View<'a>,
    partition: PartitionId,
    dues: &'a [f64],
    leaves: &'a Leaves<'a>,
    /// The least loss first.
    victims: Vec<Victim<'a>>,
    outlook: Outlook,
}

impl<'a> Plan<'a> {
    pub fn new(
        view: View<'a>,
        partition: PartitionId,
        dues: &'a [f64],
        leaves: &'a Leaves<'a>,
        warned: &Warnings,
    ) -> Self {
        let (victims, outlook) = Default::default();
        let mut plan = Self { view, partition, dues, leaves, victims, outlook };
        let mut ranked = Vec::new();
        for node in view.cluster().open(partition) {
            for (&id, container) in node.containers.iter().zip(view.ledger.containers_on(node)) {
                let size = container.size;
                let Some(tenant) = container.tenant.filter(|_| !container.is_leaving()) else {
                    *plan.outlook.room.entry(node.id).or_default() += size;
                    continue;
                };
                let app = &view.ledger.apps()[&tenant.app];
                let could_lose = leaves.contains_key(&app.queue)
                    || plan.excess(app.queue, Resources::ZERO) > EQUAL;
                if view.queue(app).preemptable && could_lose {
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

    /// Finds room for what one application wants: in other queues first, and then in its own.
    pub fn serve(&mut self, want: Want<'a>, goal: Goal<'a>) {
        self.outlook.placed.clear();
        let before = want.request.app.awaited_gang().map(|_| self.outlook.clone());
        let sources = [goal.of_queue.map(Source::OtherQueues), goal.within.map(Source::OwnQueue)];
        sources.into_iter().flatten().for_each(|source| self.take_from(source, want));
        // Part of a gang is of no use.
        if let Some(before) = before.filter(|_| (self.outlook.placed.len() as i64) < want.count) {
            self.outlook = before;
        }
    }

    fn take_from(&mut self, source: Source, want: Want<'a>) {
        let request = want.request;
        let is_gang = request.app.awaited_gang().is_some();
        let wants_more = |plan: &Self| {
            (plan.outlook.placed.len() as i64) < want.count && plan.may_go_on(source, request)
        };
        // Room that is free, or about to be, comes first. For a lone container, free room that it
        // has not taken is kept from it by something that no victim's end would lift.
        for node in self.view.cluster().open(self.partition) {
            if is_gang || self.outlook.room.contains_key(&node.id) {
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
            if !self.may_take(source, request, on_node) {
                on_node.pop();
            } else if self.fits(request, victim.node, on_node).is_some() {
                let needed = self.fewest(request, victim.node, on_node);
                if self.try_step(request, victim.node, &needed) {
                    on_node.retain(|it| !self.outlook.chosen.contains(&it.id));
                    while wants_more(self) && self.try_step(request, victim.node, &[]) {}
                }
            }
        }
    }

    /// Whether the request's application may have one more container from this source.
    fn may_go_on(&self, source: Source, request: Request) -> bool {
        let app = request.app;
        match source {
            Source::OtherQueues(goal) => {
                self.share(app.queue, Resources::ZERO) < goal - EQUAL
                    && self.is_within_user_limit(request, &[])
            }
            Source::OwnQueue(leaf) => {
                let lost = self.outlook.lost.get(&app.queue).copied().unwrap_or_default();
                let is_mid_gang = app.awaited_gang().is_some() && !self.outlook.placed.is_empty();
                leaf.is_starved(app, self.usage(leaf.account(app)))
                    && (is_mid_gang || leaf.may_lose_more(lost))
            }
        }
    }

    /// Those of the `candidates` on `node` that the request's room depends on.
    fn fewest(&self, request: Request, node: &Node, candidates: &[Victim<'a>]) -> Vec<Victim<'a>> {
        let mut ending = Vec::new();
        let enough = victims::fewest(candidates.iter().copied(), |victim, fate| {
            match fate {
                Fate::Ends => ending.push(victim),
                Fate::Stays => ending.retain(|other: &Victim| other.id != victim.id),
            }
            self.fits(request, node, &ending).is_some()
        });
        enough.unwrap_or_default()
    }

    /// Counts the victims as gone and one container as started on `node`, if it could start there.
    fn try_step(&mut self, request: Request, node: &Node, victims: &[Victim]) -> bool {
        let Request { app, key, .. } = request;
        let Some(locality) = self.fits(request, node, victims) else {
            return false;
        };
        // As `fits` saw it: once the victims have gone, their own queue may be short.
        let takes_node = self.kept_on(node, app).is_none();
        for victim in victims {
            self.outlook.chosen.insert(victim.id);
            *self.outlook.lost.entry(victim.app.queue).or_default() += victim.size;
            self.charge(victim.app, node, Resources::ZERO - victim.size);
        }
        self.charge(app, node, request.size());
        self.outlook.placed.push(Placement { key, node: node.id, locality, loan: false });
        if !victims.is_empty() || app.awaited_gang().is_some() {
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

    /// How near `node` is, if the request could start there without these victims.
    fn fits(&self, request: Request, node: &Node, victims: &[Victim]) -> Option<Locality> {
        let Self { view, partition, .. } = *self;
        let gained = self.outlook.room.get(&node.id).copied().unwrap_or_default();
        let kept = self.kept_on(node, request.app).unwrap_or_default();
        let is_under = |queue| {
            let room = limits::ceiling(view, queue, partition) - self.usage(queue.into());
            request.size().fits_in(room + self.below(queue, victims))
        };
        let what_if = WhatIf {
            room: node.free() + gained - kept + self.below(QueueId(0), victims),
            tasks: node.load.tasks.saturating_sub(victims.len() as u32),
            peers: &self.outlook.placed,
        };
        let locality = Filter::basic(request).check(node, what_if).ok()?.locality;
        let is_allowed = view.queues_above(request.app).all(is_under)
            && self.is_within_user_limit(request, victims)
            // Tasks are preempted first, so ApplicationMasters could otherwise replace the last of
            // them, and wait for each other for ever.
            && (request.role() != Role::Master || admit::spares_some_job(request, node));
        is_allowed.then_some(locality)
    }

    /// What another application has reserved on `node`, unless the claimant has the better right.
    fn kept_on(&self, node: &Node, claimant: &App) -> Option<Resources> {
        let held = node.reservation.filter(|held| held.app != claimant.id)?;
        let holder = &self.view.ledger.apps()[&held.app];
        let is_kept = match self.leaves.get(&claimant.queue) {
            Some(leaf) if holder.queue == claimant.queue => {
                let [has, keeps] = [claimant, holder].map(|it| self.usage(leaf.account(it)));
                !leaf.may_take(claimant, has, holder, keeps)
            }
            _ => self.excess(holder.queue, Resources::ZERO) < -EQUAL,
        };
        is_kept.then_some(held.size)
    }

    fn may_take(&self, source: Source, request: Request, victims: &[Victim]) -> bool {
        match source {
            Source::OtherQueues(_) => self.may_take_across(request, victims),
            Source::OwnQueue(leaf) => self.may_take_within(leaf, request.app, victims),
        }
    }

    /// Whether victims in the claimant's own queue may go. A master never does: its whole
    /// application would fall below its share.
    fn may_take_within(&self, leaf: &Leaf, claimant: &App, victims: &[Victim]) -> bool {
        let has = self.usage(leaf.account(claimant));
        victims.iter().all(|&Victim { id, app, .. }| {
            let account = leaf.account(app);
            let keeps = || self.usage(account) - total(victims, |it| leaf.account(it) == account);
            app.queue == claimant.queue
                && app.master.is_none_or(|master| master.container != id)
                && leaf.may_take(claimant, has, app, keeps())
        })
    }

    /// Whether other queues' victims may go. Below the queue that two applications have in common, the
    /// claimant's side must be short and the victim's in excess, and one of the two must stay on
    /// its side of its due. So what is taken can never be claimed back.
    fn may_take_across(&self, request: Request, victims: &[Victim]) -> bool {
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
        total(victims, |app| self.view.queues_above(app).any(|above| above == queue))
    }

    /// Whether the request's user may have one more container without these victims.
    fn is_within_user_limit(&self, request: Request, victims: &[Victim]) -> bool {
        let Request { view, app, partition, .. } = request;
        let freed = total(victims, |it| it.user_account == app.user_account);
        let gained = self.outlook.usage.get(&app.user_account).copied().unwrap_or_default();
        match user_limit::user_room(view, app, partition) {
            Some(room) => (gained - freed).fits_in(room),
            None => {
                let cap = limits::user_cap(view, app, partition);
                let limit = user_limit::present(view, app, partition, cap);
                (self.usage(app.user_account) - freed).fits_in(limit)
            }
        }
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

/// What those of the victims take whose applications count.
fn total(victims: &[Victim], counts: impl Fn(&App) -> bool) -> Resources {
    let counted = victims.iter().filter(|victim| counts(victim.app));
    counted.fold(Resources::ZERO, |sum, victim| sum + victim.size)
}
