//! Commits what the stages propose: grants, waits, reservations and recalls.

use std::collections::BTreeSet;

use frugal_model::{AppId, ContainerId, NodeId, Resources, Role};

use super::Engine;
use crate::estimator::distance;
use crate::event::{Decision, Grant};
use crate::hold::{Stall, Until, Waiting};
use crate::ledger::{AccountId, Container, Placement, Reservation};
use crate::stages::propose::Proposal;
use crate::stages::reclaim::lent_tasks;
use crate::stages::reserve::{Reservations, Turn};
use crate::stages::{gang, reserve};
use crate::view::scale::{QUIET, START_UP};
use crate::view::timeline::Forecast;
use crate::view::{Request, SAMPLED, limits};
use crate::wait::Wait;

impl Engine {
    pub(super) fn grant(&mut self, app: AppId, proposal: Proposal, decisions: &mut Vec<Decision>) {
        match proposal {
            Proposal::One(placement) => {
                if let Some(node) = self.reservation_met_by(app, placement) {
                    self.unreserve(node);
                }
                decisions.push(self.book_grant(app, placement));
            }
            Proposal::Gang(placements) => {
                self.unreserve_all(app);
                decisions.extend(placements.into_iter().map(|it| self.book_grant(app, it)));
            }
        }
        self.rank_again(app);
        self.agenda.keep_open(app);
    }

    fn book_grant(&mut self, app: AppId, placement: Placement) -> Decision {
        let Placement { key, node, locality, loan } = placement;
        let (owner, at) = (&self.ledger.apps()[&app], &self.ledger.cluster()[node]);
        let ask = &owner.asks[&key];
        let is_task = ask.demand.role.is_one_task();
        let estimate = (is_task && self.config.container_log.is_some()).then(|| {
            Forecast::new(Request::new(self.view(), owner, key, at.partition)).time_on(at)
        });
        let has_data = is_task && ask.places().len() > 0;
        let distance = if has_data { distance::prior(locality, at) as f32 } else { 0.0 };
        let is_probe = at.is_failing;
        self.recent.figures.grants += 1;
        self.recent.figures.loans += u64::from(loan);
        let container = self.ledger.grant(self.now, app, placement, estimate, distance);
        if is_probe {
            self.note_probe(node);
        }
        Decision::Grant(Grant { container, app, key, node, locality, loan })
    }

    /// The reservation that a grant makes needless: the one on its node, else the least advanced.
    fn reservation_met_by(&self, app: AppId, placement: Placement) -> Option<NodeId> {
        let app = &self.ledger.apps()[&app];
        if app.reserved.is_empty() {
            return None;
        }
        let is_lent_task = placement.loan && app.asks[&placement.key].demand.role == Role::Map;
        let held =
            app.reserved.get(&placement.node).into_iter().chain(app.reserved.iter().take(SAMPLED));
        let held = held.map(|&it| &self.ledger.cluster()[it]);
        let held = held.filter(|node| {
            !is_lent_task && node.reservation.is_some_and(|it| it.key == placement.key)
        });
        let met = held.min_by_key(|node| {
            (node.id != placement.node, (node.free() + node.usage.lent).memory_mb())
        });
        met.map(|node| node.id)
    }

    pub(super) fn hold_back(&mut self, id: AppId, mut stall: Option<Stall>, turn: Turn) {
        let held_before = self.ledger.apps()[&id].reserved.len();
        match &mut stall {
            Some(Stall { main, .. }) if main.hold.until == Until::Room => {
                self.reserve(id, *main, turn);
                let held = self.ledger.apps()[&id].reserved.first();
                if let Some(&node) = held.filter(|_| main.hold.reason == Wait::NoRoom) {
                    main.hold.reason = Wait::Reserved(node);
                }
            }
            _ => self.unreserve_all(id),
        }
        if stall != self.ledger.apps()[&id].stall {
            self.bulletin.note_change(id);
        }
        self.ledger.set_stall(self.now, id, stall);
        self.agenda.settle(id);
        if let Some(Stall { main, .. }) = stall {
            self.act_on(id, main, turn);
        }

        let app = &self.ledger.apps()[&id];
        match stall {
            Some(Stall { main, .. }) if main.hold.until.keeps_its_turn() => {
                // A reservation is a turn's worth, as a grant is. It may have another.
                if turn != Turn::Out && app.reserved.len() <= held_before {
                    let passed_over = self.pass_over(id, main);
                    let declined = main.hold.until != Until::Room;
                    self.line.set_aside(&self.config, &self.ledger, passed_over, declined);
                }
            }
            Some(_) => {
                self.line.leave(&self.config, &self.ledger, app);
                self.agenda.park(app);
            }
            None => self.line.leave(&self.config, &self.ledger, app),
        }
        let app = &self.ledger.apps()[&id];
        if stall.is_some_and(|stall| stall.asks().any(|it| it.hold.until == Until::SpareRoom)) {
            self.agenda.defer(app);
        }
    }

    /// What a wait calls for besides waiting.
    fn act_on(&mut self, id: AppId, waiting: Waiting, turn: Turn) {
        let (view, app) = (self.view(), &self.ledger.apps()[&id]);
        // More requests or more nodes may be on their way, before a gang's containers start singly.
        let has_waited = view.has_been(QUIET, app.held_since);
        match waiting.hold.until {
            Until::UserRoom => self.met_user_limit = true,
            Until::QueueRoom(queue) if self.reviewing && turn != Turn::Out => {
                let request = Request::new(view, app, waiting.key, waiting.partition);
                self.recall(lent_tasks::for_ceiling(request, queue));
            }
            // It asks for no more, so this is a replacement for a gang that ran before a restart.
            Until::GangIsWhole
                if has_waited && (app.is_recovered || app.admission.has_restarted) =>
            {
                self.ledger.assume_begun(id);
            }
            // A gang is seated in one partition, and single containers may also share others.
            Until::GangFits
                if has_waited && view.partitions_for(&app.asks[&waiting.key]).nth(1).is_some() =>
            {
                self.ledger.dissolve_gang(id);
            }
            _ => {}
        }
    }

    /// The account to pass over for a wait that came in turn: all of a pool, a user or a queue where
    /// the others there would meet the same limit.
    fn pass_over(&mut self, app: AppId, waiting: Waiting) -> AccountId {
        let (view, app) = (self.view(), &self.ledger.apps()[&app]);
        let together = app.awaited_gang().unwrap_or(1);
        let size = app.asks[&waiting.key].demand.size.scaled(together.into());
        let has_nodes = self.ledger.cluster().partitions();
        let one_partition =
            has_nodes.filter(|(_, nodes)| nodes.capacity != Resources::ZERO).count() == 1;
        let shared = match waiting.hold.until {
            Until::UserRoom if app.hints.gang.is_none() => app.user_account,
            Until::JobsAhead if !self.reviewing => {
                view.account(app.account).parent.unwrap_or(app.account)
            }
            // Smaller asks behind it would take the room under the ceiling piece by piece.
            Until::QueueRoom(queue)
                if limits::will_have_room(view, queue, waiting.partition, size) =>
            {
                self.barred.push((queue, waiting.partition));
                queue.into()
            }
            _ => app.account,
        };
        if one_partition { shared } else { app.account }
    }

    /// Keeps, moves or drops the reservations of a request that lacks only room.
    fn reserve(&mut self, id: AppId, waiting: Waiting, turn: Turn) {
        let (view, app) = (self.view(), &self.ledger.apps()[&id]);
        let Reservations { wanted, reviewed } = match app.awaited_gang() {
            Some(_) => gang::gather(view, app, turn),
            None => reserve::plan(Request::new(view, app, waiting.key, waiting.partition), turn),
        };
        let mut dropped = BTreeSet::from_iter(reviewed);
        for (node, size) in wanted {
            dropped.remove(&node);
            let reservation = Reservation { app: id, key: waiting.key, size };
            if self.ledger.cluster()[node].reservation != Some(reservation) {
                self.take_node(node, reservation);
            }
        }
        dropped.into_iter().for_each(|node| self.unreserve(node));
    }

    /// Reserves a node in place of whoever had it.
    pub(super) fn take_node(&mut self, node: NodeId, reservation: Reservation) {
        let holder = self.ledger.cluster()[node].reservation.map(|old| old.app);
        self.ledger.reserve(node, reservation);
        self.agenda.check_loans_on(node);
        self.rank_again(reservation.app);
        if let Some(loser) = holder.filter(|&loser| loser != reservation.app) {
            self.rank_again(loser);
            self.agenda.revisit(loser);
        }
    }

    pub(super) fn unreserve_all(&mut self, app: AppId) {
        while let Some(&node) = self.ledger.apps()[&app].reserved.first() {
            self.unreserve(node);
        }
    }

    fn unreserve(&mut self, node: NodeId) {
        if let Some(reservation) = self.ledger.cluster()[node].reservation {
            self.ledger.unreserve(node);
            self.rank_again(reservation.app);
            self.agenda.call_pass();
        }
    }

    fn rank_again(&mut self, app: AppId) {
        self.line.renew(&self.config, &self.ledger, self.ledger.apps()[&app].account);
    }

    /// A job's recalls within one start-up have one cause, and count as one.
    pub(super) fn recall(&mut self, loans: Vec<ContainerId>) {
        self.recent.figures.recalls += loans.len() as u64;
        for loan in loans {
            self.ledger.recall(self.now, loan, self.config.heartbeat * START_UP);
            let Container { node, tenant, .. } = self.ledger.containers()[&loan];
            if let Some(tenant) = tenant {
                self.history.note_recall(tenant.app);
            }
            self.endings.push(Decision::Recall(loan, node));
        }
    }
}
