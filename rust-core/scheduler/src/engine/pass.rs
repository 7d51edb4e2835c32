//! The scheduling pass: takes applications in turn through the stages.

use super::Engine;
use crate::config::Method;
use crate::ledger::Status;
use crate::stages::lend::{self, Terms};
use crate::stages::reserve::{self, Turn};
use crate::stages::{self, Proposal, View, altruism, deadline, gate, pack, work};
use crate::{AppId, Decision, Millis};

/// What a user's gangs have had counts half after this many heartbeats.
const GANG_MEMORY_HEARTBEATS: f64 = 3600.0;

/// Between ticks, spare room is offered until so many applications have had no use for it.
const DEFERRED_TRIED: usize = 8;

impl Engine {
    /// Grants all that can be granted now, and finds a reason for all that cannot. It appends to
    /// `decisions`, and returns at once if nothing has changed.
    pub fn schedule(&mut self, now: Millis, decisions: &mut Vec<Decision>) {
        self.now = self.now.max(now);
        let is_tick = self.now >= self.next_tick;
        if is_tick {
            self.tick(decisions);
        }
        while self.agenda.take_due() {
            self.pass(decisions);
        }
        if is_tick {
            self.recall_lasting_loans();
            self.preempt();
        }
        self.bulletin.publish(self.now, self.config.heartbeat, &self.ledger, decisions);
        decisions.append(&mut self.endings);
    }

    fn pass(&mut self, decisions: &mut Vec<Decision>) {
        if self.agenda.take_admission_due() {
            self.admit();
        }
        for id in self.agenda.changed() {
            for (key, is_impossible) in gate::review_maps(self.view(), &self.ledger.apps()[&id]) {
                self.ledger.set_impossible(id, key, is_impossible);
            }
            if let Some(wave) = pack::plan(self.view(), &self.ledger.apps()[&id]) {
                self.ledger.set_wave(id, wave);
            }
            let (view, app) = (self.view(), &self.ledger.apps()[&id]);
            let left_ms = work::left_ms(view, app);
            let deadline = deadline::assess(view, app);
            let cost = deadline::cost(view, app, deadline, work::cost(view, app, left_ms));
            if deadline != app.deadline {
                self.bulletin.note_change(id);
            }
            self.ledger.set_work_left(id, left_ms, cost, deadline);
            self.line.join(&self.config, &self.ledger, &self.ledger.apps()[&id]);
        }
        self.honour_reservations(decisions);
        while let Some((app, turn)) = self.next_turn() {
            if !self.serve_in_its_place(app, decisions) {
                self.serve(app, turn, decisions);
            }
        }
        self.serve_changed(decisions);
        self.serve_deferred(decisions);
        if self.config.uses(Method::Lending) {
            self.lend(Terms::Timely, decisions);
            self.lend(Terms::Any, decisions);
        }
        self.recall_for_reservations();
        self.barred.clear();
        (self.reviewing, self.met_user_limit) = (false, false);
    }

    /// Once a heartbeat interval, catches up with what changes by time alone.
    fn tick(&mut self, decisions: &mut Vec<Decision>) {
        let heartbeats =
            1.0 + (self.now - self.next_tick).as_f64() / self.config.heartbeat.as_f64();
        self.ledger.fade_gang_times((-heartbeats / GANG_MEMORY_HEARTBEATS).exp2());
        self.next_tick = self.now + self.config.heartbeat;
        let nodes = self.ledger.cluster().nodes();
        let late = nodes.filter(|node| node.status == Status::Open && !node.is_open(self.now));
        for node in late.map(|node| node.id).collect::<Vec<_>>() {
            self.ledger.set_status(node, Status::Silent);
        }
        self.classes.review(self.ledger.cluster(), decisions);
        self.line.rescale(&self.config, &self.ledger);
        self.ledger.recount_supply();
        for (app, part) in work::passed(self.view()) {
            self.ledger.note_passed(app, part * heartbeats * self.config.heartbeat.as_f64());
        }
        self.agenda.call_admission();
        self.agenda.clear_deferred();
        let apps = self.ledger.apps().values();
        for app in apps.filter(|app| app.wants_anything() || app.due().is_some()) {
            self.agenda.revisit(app.id);
        }
        self.bulletin.retry_postponed();
        self.reviewing = true;
    }

    /// A reservation already counts as its holder's share, so room that frees elsewhere first is
    /// its holder's in exchange.
    fn honour_reservations(&mut self, decisions: &mut Vec<Decision>) {
        for app in Vec::from_iter(self.ledger.reservers().iter().copied()) {
            self.suspect = Some(app);
            while let Some(proposal) = self.claim(app) {
                self.grant(app, proposal, decisions);
            }
        }
        self.suspect = None;
    }

    fn claim(&self, app: AppId) -> Option<Proposal> {
        let (app, cluster) = (&self.ledger.apps()[&app], self.ledger.cluster());
        let node = &cluster[*app.reserved.first()?];
        let key = node.reservation?.key;
        cluster.with_room(node.partition, app.asks.get(&key)?.demand.size).next()?;
        let proposal = stages::consider(self.view(), app).ok()?;
        (!matches!(proposal, Proposal::One(it) if it.key != key)).then_some(proposal)
    }

    /// The first in line, while anyone could gain by a turn.
    fn next_turn(&self) -> Option<(AppId, Turn)> {
        let app = self.line.head(&self.ledger)?;
        if self.line.might_fit(self.ledger.cluster()) {
            return Some((app, Turn::Contested));
        }
        let could_reserve = self.reviewing
            && (!self.ledger.loans().is_empty()
                || !self.ledger.reservers().is_empty()
                || reserve::is_large(self.view(), &self.ledger.apps()[&app]));
        could_reserve.then_some((app, Turn::Review))
    }

    /// Gives an application what it can have, or its reason to wait.
    fn serve(&mut self, app: AppId, turn: Turn, decisions: &mut Vec<Decision>) {
        self.suspect = Some(app);
        match stages::consider(self.view(), &self.ledger.apps()[&app]) {
            Ok(proposal) => self.grant(app, proposal, decisions),
            Err(stall) => self.hold_back(app, stall, turn),
        }
        self.suspect = None;
    }

    /// Gives another application this one's turn, if this one does not need it and that one can
    /// use it.
    fn serve_in_its_place(&mut self, app: AppId, decisions: &mut Vec<Decision>) -> bool {
        let beneficiary = altruism::beneficiary(self.view(), &self.line, &self.ledger.apps()[&app]);
        let served = beneficiary.and_then(|it| Some((it.id, stages::consider(self.view(), it).ok()?)));
        served.map(|(beneficiary, proposal)| self.grant(beneficiary, proposal, decisions)).is_some()
    }

    /// Those whose turn did not come still need a reason, or may find their reserved node ready.
    fn serve_changed(&mut self, decisions: &mut Vec<Decision>) {
        while let Some(app) = { self.agenda.changed().next() } {
            self.serve(app, Turn::Out, decisions);
        }
        self.line.end_pass(&self.config, &self.ledger);
    }

    /// Offers the room that is left to those who stood back for others, the oldest first.
    fn serve_deferred(&mut self, decisions: &mut Vec<Decision>) {
        let (mut last, mut refusals) = (None, 0);
        while self.ledger.cluster().has_room()
            && (self.reviewing || refusals < DEFERRED_TRIED)
            && let Some((place, id)) = self.agenda.next_deferred(last)
        {
            last = Some(place);
            self.suspect = Some(id);
            while let Some(app) = self.ledger.apps().get(&id).filter(|it| it.wants_anything()) {
                let Ok(proposal) = stages::consider(View { is_spare: true, ..self.view() }, app)
                else {
                    self.agenda.defer(app);
                    refusals += 1;
                    break;
                };
                self.grant(id, proposal, decisions);
            }
        }
        self.suspect = None;
        self.serve_changed(decisions);
    }

    /// Goes down the line again with the room that nobody could have as their own.
    fn lend(&mut self, terms: Terms, decisions: &mut Vec<Decision>) {
        while self.has_room_to_lend()
            && let Some(id) = self.line.head(&self.ledger)
        {
            self.suspect = Some(id);
            let app = &self.ledger.apps()[&id];
            match lend::consider(View { lending: Some(terms), ..self.view() }, app) {
                Some(placement) => self.grant(id, Proposal::One(placement), decisions),
                None => self.line.set_aside(&self.config, &self.ledger, app.account),
            }
        }
        self.suspect = None;
        self.serve_changed(decisions);
    }

    fn has_room_to_lend(&self) -> bool {
        let cluster = self.ledger.cluster();
        (!self.ledger.reservers().is_empty() && self.line.might_borrow(cluster))
            || (self.met_user_limit && self.line.might_fit(cluster))
    }

    fn recall_for_reservations(&mut self) {
        if !self.ledger.loans().is_empty() {
            for app in Vec::from_iter(self.ledger.reservers().iter().copied()) {
                self.recall(lend::recalls_for_room(self.view(), &self.ledger.apps()[&app]));
            }
        }
    }
}
