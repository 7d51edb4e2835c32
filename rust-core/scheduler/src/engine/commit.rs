//! Commits what the stages propose: grants, waits, reservations and recalls.

use super::Engine;
use crate::ledger::{AccountId, Reservation};
use crate::stages::forecast::Forecast;
use crate::stages::reserve::{self, Turn};
use crate::stages::{Placement, Proposal, Request, gang, lend, limits};
use crate::wait::{Stall, Wait, Waiting};
use crate::workload::Role;
use crate::{AppId, ContainerId, Decision, Grant, NodeId, Resources};

/// A gang waits this long for more requests or more nodes, before its containers may start singly.
const GANG_PATIENCE_HEARTBEATS: u64 = 30;
/// A job's recalls within this many heartbeats have one cause, and count as one.
const HEARTBEATS_OF_AN_OCCASION: u64 = 5;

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
        let estimate = self.config.container_log.as_ref().and_then(|_| {
            let node = &self.ledger.cluster()[node];
            let request = Request::new(self.view(), &self.ledger.apps()[&app], key, node.partition);
            request.role().is_one_task().then(|| Forecast::new(request).time_on(node))
        });
        self.recent.figures.grants += 1;
        self.recent.figures.loans += u64::from(loan);
        let container = self.ledger.grant(self.now, app, placement, estimate);
        Decision::Grant(Grant { container, app, key, node, locality, loan })
    }

    /// The reservation that a grant makes needless: the one on its node, else the least advanced.
    fn reservation_met_by(&self, app: AppId, placement: Placement) -> Option<NodeId> {
        let app = &self.ledger.apps()[&app];
        let is_lent_task = placement.loan && app.asks[&placement.key].demand.role == Role::Map;
        let held = app.reserved.iter().map(|&it| &self.ledger.cluster()[it]);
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
            Some(Stall { main, .. }) if main.wait == Wait::NoRoom => {
                main.wait = self.reserve(id, *main, turn);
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
            Some(Stall { main, .. }) if main.wait.keeps_its_turn() => {
                // A reservation is a turn's worth, as a grant is. It may have another.
                if turn != Turn::Out && app.reserved.len() <= held_before {
                    let passed_over = self.pass_over(id, main);
                    self.line.set_aside(&self.config, &self.ledger, passed_over);
                }
            }
            Some(_) => {
                self.line.leave(&self.config, &self.ledger, app);
                self.agenda.park(id);
            }
            None => self.line.leave(&self.config, &self.ledger, app),
        }
        let app = &self.ledger.apps()[&id];
        if stall.is_some_and(|stall| stall.asks().any(|it| it.wait.is_for_spare_room())) {
            self.agenda.defer(app);
        }
    }

    /// What a wait calls for besides waiting.
    fn act_on(&mut self, id: AppId, waiting: Waiting, turn: Turn) {
        let (view, app) = (self.view(), &self.ledger.apps()[&id]);
        let has_waited = view.has_been(GANG_PATIENCE_HEARTBEATS, app.stalled_since);
        match waiting.wait {
            Wait::UserLimit => self.met_user_limit = true,
            Wait::QueueCeiling(queue) if self.reviewing && turn != Turn::Out => {
                let request = Request::new(view, app, waiting.key, waiting.partition);
                self.recall(lend::recalls_for_ceiling(request, queue));
            }
            // It asks for no more, so this is a replacement for a gang that ran before a restart.
            Wait::GangIncomplete
                if has_waited && (app.is_recovered || app.admission.has_restarted) =>
            {
                self.ledger.assume_begun(id);
            }
            // A gang is seated in one partition, and single containers may also share others.
            Wait::GangTooLarge | Wait::GangHindered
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
        let together = gang::awaited(app).unwrap_or(1);
        let size = app.asks[&waiting.key].demand.size.scaled(together.into());
        let has_nodes = self.ledger.cluster().partitions();
        let one_partition =
            has_nodes.filter(|(_, nodes)| nodes.capacity != Resources::ZERO).count() == 1;
        let shared = match waiting.wait {
            Wait::UserLimit if app.hints.gang.is_none() => app.user_account,
            Wait::BusyCores if !self.reviewing => {
                view.account(app.account).parent.unwrap_or(app.account)
            }
            // Smaller asks behind it would take the room under the ceiling piece by piece.
            Wait::QueueCeiling(queue)
                if limits::will_have_room(view, queue, waiting.partition, size) =>
            {
                self.barred.push((queue, waiting.partition));
                queue.into()
            }
            _ => app.account,
        };
        if one_partition { shared } else { app.account }
    }

    /// Keeps, moves or drops the reservations of an ask that lacks only room, and returns its reason.
    fn reserve(&mut self, id: AppId, waiting: Waiting, turn: Turn) -> Wait {
        let app = &self.ledger.apps()[&id];
        let plan =
            reserve::plan(Request::new(self.view(), app, waiting.key, waiting.partition), turn);
        let mut dropped = app.reserved.clone();
        for (node, size) in plan {
            dropped.remove(&node);
            let reservation = Reservation { app: id, key: waiting.key, size };
            if self.ledger.cluster()[node].reservation != Some(reservation) {
                self.take_node(node, reservation);
            }
        }
        dropped.into_iter().for_each(|node| self.unreserve(node));
        self.ledger.apps()[&id].reserved.first().map_or(Wait::NoRoom, |&node| Wait::Reserved(node))
    }

    /// Reserves a node in place of whoever had it.
    pub(super) fn take_node(&mut self, node: NodeId, reservation: Reservation) {
        let holder = self.ledger.cluster()[node].reservation.map(|old| old.app);
        self.ledger.reserve(node, reservation);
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

    pub(super) fn recall(&mut self, loans: Vec<ContainerId>) {
        self.recent.figures.recalls += loans.len() as u64;
        for loan in loans {
            self.ledger.recall(self.now, loan, self.config.heartbeat * HEARTBEATS_OF_AN_OCCASION);
            self.endings.push(Decision::Recall(loan, self.ledger.containers()[&loan].node));
        }
    }
}
