//! The scheduling pass: takes applications in turn through the stages, and commits what they
//! propose.

use super::Engine;
use crate::ledger::{AccountId, Reservation, Status};
use crate::stages::{self, Placement, Request, limits, reserve};
use crate::wait::{Stall, Wait, Waiting};
use crate::{AppId, Decision, Grant, Millis, Resources};

impl Engine {
    /// Grants all that can be granted now, and finds a reason for all that cannot. It appends to
    /// `decisions`, and returns at once if nothing has changed.
    pub fn schedule(&mut self, now: Millis, decisions: &mut Vec<Decision>) {
        self.now = self.now.max(now);
        if self.now >= self.next_tick {
            self.tick(decisions);
        }
        while self.agenda.take_due() {
            self.pass(decisions);
        }
        self.bulletin.publish(self.now, self.config.heartbeat, &self.ledger, decisions);
    }

    fn pass(&mut self, decisions: &mut Vec<Decision>) {
        for app in self.agenda.stirred() {
            self.line.join(&self.config, &self.ledger, &self.ledger.apps()[&app]);
        }
        while self.line.might_fit(self.ledger.cluster())
            && let Some(app) = self.line.head(&self.ledger)
        {
            self.serve(app, true, decisions);
        }
        // Those whose turn did not come still need a reason, or may find their reserved node ready.
        while let Some(app) = { self.agenda.stirred().next() } {
            self.serve(app, false, decisions);
        }
        self.line.end_pass(&self.config, &self.ledger);
        self.barred.clear();
    }

    /// Once a heartbeat interval, catches up with what changes by time alone.
    fn tick(&mut self, decisions: &mut Vec<Decision>) {
        self.next_tick = self.now + self.config.heartbeat;
        let nodes = self.ledger.cluster().nodes();
        let late = nodes.filter(|node| node.status == Status::Open && !node.is_open(self.now));
        for node in late.map(|node| node.id).collect::<Vec<_>>() {
            self.ledger.set_status(node, Status::Silent);
        }
        self.classes.review(self.ledger.cluster(), decisions);
        self.line.rescale(self.ledger.cluster().capacity());
        for app in self.ledger.apps().values().filter(|app| app.wants_anything()) {
            self.agenda.stir(app.id);
        }
        self.bulletin.retry_postponed();
    }

    /// Gives an application one container, or its reason to wait.
    fn serve(&mut self, app: AppId, in_turn: bool, decisions: &mut Vec<Decision>) {
        self.suspect = Some(app);
        match stages::consider(self.view(), &self.ledger.apps()[&app]) {
            Ok(placement) => decisions.push(Decision::Grant(self.grant(app, placement))),
            Err(stall) => self.hold_back(app, stall, in_turn),
        }
        self.suspect = None;
    }

    fn grant(&mut self, app: AppId, placement: Placement) -> Grant {
        let Placement { key, node, locality } = placement;
        if self.reservation_of(app).is_some_and(|reservation| reservation.key == key) {
            self.unreserve(app);
        }
        let container = self.ledger.grant(self.now, app, key, node, locality);
        self.line.renew(&self.config, &self.ledger, self.ledger.apps()[&app].account);
        self.agenda.keep_open(app);
        Grant { container, app, key, node, locality }
    }

    fn hold_back(&mut self, id: AppId, mut stall: Option<Stall>, in_turn: bool) {
        match &mut stall {
            Some(Stall { main, .. }) if main.wait == Wait::NoRoom => {
                main.wait = self.reserve(id, *main, in_turn);
            }
            _ => self.unreserve(id),
        }
        if stall != self.ledger.apps()[&id].stall {
            self.bulletin.note_change(id);
        }
        self.ledger.set_stall(self.now, id, stall);
        self.agenda.settle(id);

        let app = &self.ledger.apps()[&id];
        match stall {
            Some(Stall { main, .. }) if main.wait.keeps_its_turn() => {
                if in_turn {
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
    }

    /// The account to pass over for a wait that came in turn: all of a user or a queue where the
    /// others there would meet the same limit.
    fn pass_over(&mut self, app: AppId, waiting: Waiting) -> AccountId {
        let (view, app) = (self.view(), &self.ledger.apps()[&app]);
        let size = app.asks[&waiting.key].demand.size;
        let has_nodes = self.ledger.cluster().partitions();
        let one_partition =
            has_nodes.filter(|(_, nodes)| nodes.capacity != Resources::ZERO).count() == 1;
        let shared = match waiting.wait {
            Wait::UserLimit => app.user_account,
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

    /// Keeps, moves or drops the reservation of an ask that lacks only room, and returns its reason.
    fn reserve(&mut self, id: AppId, waiting: Waiting, in_turn: bool) -> Wait {
        let app = &self.ledger.apps()[&id];
        let request = Request::new(self.view(), app, waiting.key, waiting.partition);
        let reservation = Reservation { app: id, key: waiting.key, size: request.size() };
        let chosen = reserve::choose(request, in_turn);
        if chosen != app.reserved || self.reservation_of(id) != Some(reservation) {
            self.unreserve(id);
            if let Some(node) = chosen {
                self.ledger.reserve(node, reservation);
            }
        }
        chosen.map_or(Wait::NoRoom, Wait::Reserved)
    }

    fn unreserve(&mut self, app: AppId) {
        if self.reservation_of(app).is_some() {
            self.ledger.unreserve(app);
            self.agenda.call_pass();
        }
    }

    fn reservation_of(&self, app: AppId) -> Option<Reservation> {
        self.ledger.cluster()[self.ledger.apps()[&app].reserved?].reservation
    }
}
