//! The scheduling pass: takes applications in turn through the stages.

use std::collections::BTreeSet;

use frugal_config::Method;
use frugal_model::{AppId, Millis};

use super::Engine;
use crate::event::Decision;
use crate::hold::Until;
use crate::ledger::{App, Status};
use crate::stages::order::{altruism, deadline, work};
use crate::stages::place::pack;
use crate::stages::propose::Proposal;
use crate::stages::reclaim::lent_tasks;
use crate::stages::reserve::Turn;
use crate::stages::{gate, lend, propose};
use crate::view::{Round, SAMPLED, TRIED, View, loans};

/// What a user's gangs have had counts half after this many heartbeats.
const GANG_MEMORY_HEARTBEATS: f64 = 3600.0;
/// Among many applications, admission runs at most so many times in a heartbeat interval.
const ADMISSIONS: u64 = 10;
/// Between ticks, spare or lent room is offered until so many applications have had no use for it.
const MOST_REFUSALS: usize = 8;

impl Engine {
    /// Grants all that can be granted now, and finds a reason for all that cannot. It appends to
    /// `decisions`, and returns at once if nothing has changed.
    pub fn schedule(&mut self, now: Millis, decisions: &mut Vec<Decision>) {
        self.advance(now);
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
        let tell = |app| decisions.push(Decision::ReasonChanged(app));
        self.bulletin.publish(self.now, self.config.heartbeat, &self.ledger, tell);
        decisions.append(&mut self.endings);
    }

    /// Moves the clock. While anyone waits the engine is woken once a heartbeat interval, so a
    /// longer gap shows that the ResourceManager has stood still.
    pub(super) fn advance(&mut self, now: Millis) {
        let due = self.now + self.config.heartbeat;
        if now > due && self.next_wake().is_some() {
            self.backlog.note(now, self.backlog.behind + (now - due), self.config.heartbeat);
        }
        self.now = self.now.max(now);
    }

    fn pass(&mut self, decisions: &mut Vec<Decision>) {
        if self.reviewing || self.now >= self.next_admission {
            self.revisit_waiting();
        }
        let mut next = self.agenda.next_changed(None);
        while let Some(app) = next {
            self.blaming(app, |engine| engine.rejoin(app));
            next = self.agenda.next_changed(next);
        }
        self.honour_reservations(decisions);
        while let Some((app, turn)) = self.next_turn() {
            self.blaming(app, |engine| engine.take_turn(app, turn, decisions));
        }
        self.serve_changed(decisions);
        self.serve_deferred(decisions);
        self.recall_for_reservations();
        if self.config.uses(Method::Lending) {
            self.lend(Round::TimelyLoans, decisions);
            self.lend(Round::AnyLoans, decisions);
        }
        self.barred.clear();
        (self.reviewing, self.met_user_limit) = (false, false);
    }

    /// Admits, and looks again at the applications that are out of the line. That costs as much as
    /// there are applications, so where there are many it is not done for every event.
    fn revisit_waiting(&mut self) {
        if self.agenda.take_admission_due() {
            let pause =
                (self.ledger.apps().len() > TRIED).then_some(self.config.heartbeat.0 / ADMISSIONS);
            self.next_admission = self.now + Millis(pause.unwrap_or(0));
            self.agenda.unpark();
            self.admit();
        }
    }

    /// Does some work for one application, which is the suspect if that panics.
    fn blaming<T>(&mut self, app: AppId, work: impl FnOnce(&mut Self) -> T) -> T {
        self.suspect = Some(app);
        let outcome = work(self);
        self.suspect = None;
        outcome
    }

    /// Once a heartbeat interval, catches up with what changes by time alone.
    fn tick(&mut self, decisions: &mut Vec<Decision>) {
        let heartbeats =
            1.0 + (self.now - self.next_tick).as_f64() / self.config.heartbeat.as_f64();
        self.ledger.fade_gang_times((-heartbeats / GANG_MEMORY_HEARTBEATS).exp2());
        self.next_tick = self.now + self.config.heartbeat;
        let (nodes, heard_until) = (self.ledger.cluster().nodes(), self.view().heard_until);
        let late = nodes.filter(|node| node.status == Status::Open && !node.is_open(heard_until));
        for node in late.map(|node| node.id).collect::<Vec<_>>() {
            self.recent.figures.silences += 1;
            self.ledger.set_status(node, Status::Silent);
        }
        self.classes
            .review(self.ledger.cluster(), |node| decisions.push(Decision::ClassChanged(node)));
        self.line.rescale(&self.config, &self.ledger);
        self.line.end_rest();
        self.ledger.recount_supply();
        for (app, part) in work::passed(self.view()) {
            self.ledger.note_passed(app, part * heartbeats * self.config.heartbeat.as_f64());
        }
        self.agenda.clear_deferred();
        self.agenda.revisit_parked();
        for app in self.ledger.apps().values() {
            if app.due().is_some() || (app.wants_anything() && !self.agenda.is_pending(app.id)) {
                self.agenda.revisit(app.id);
            }
            app.reserved.iter().for_each(|&node| self.agenda.check_loans_on(node));
        }
        self.bulletin.retry_postponed();
        self.reviewing = true;
    }

    /// Works out again what an application that has changed has left to do, and so its place in line.
    fn rejoin(&mut self, id: AppId) {
        for (key, is_impossible) in gate::review_maps(self.view(), &self.ledger.apps()[&id]) {
            self.ledger.set_impossible(id, key, is_impossible);
        }
        if let Some(wave) = pack::plan(self.view(), &self.ledger.apps()[&id]) {
            self.ledger.set_wave(id, wave);
        }
        if self.reviewing {
            let turns = altruism::spare_turns(self.view(), &self.ledger.apps()[&id]);
            self.ledger.set_spare_turns(id, turns);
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

    /// A reservation already counts as its holder's share, so room that frees elsewhere first is
    /// its holder's in exchange.
    fn honour_reservations(&mut self, decisions: &mut Vec<Decision>) {
        if self.ledger.reservers().is_empty() || !self.ledger.cluster().has_room() {
            return;
        }
        for app in Vec::from_iter(self.ledger.reservers().iter().copied()) {
            self.blaming(app, |engine| {
                while let Some(proposal) = engine.claim(app) {
                    engine.grant(app, proposal, decisions);
                }
            });
        }
    }

    fn claim(&self, app: AppId) -> Option<Proposal> {
        let (app, cluster) = (&self.ledger.apps()[&app], self.ledger.cluster());
        let node = &cluster[*app.reserved.first().filter(|_| !self.awaits_a_tick(app))?];
        let key = node.reservation?.key;
        cluster.with_room(node.partition, app.asks.get(&key)?.demand.size).next()?;
        let proposal = propose::for_app(self.view(), app).ok()?;
        (!matches!(proposal, Proposal::One(it) if it.key != key)).then_some(proposal)
    }

    /// Seating a gang costs as much as it is large, so a large one that waits tries once a tick.
    fn awaits_a_tick(&self, app: &App) -> bool {
        app.awaited_gang().is_some_and(|size| size as usize > SAMPLED)
            && app.until() == Some(Until::Room)
            && !self.reviewing
    }

    /// The first in line, while anyone could gain by a turn.
    fn next_turn(&self) -> Option<(AppId, Turn)> {
        let app = self.line.head(&self.ledger)?;
        if self.line.might_fit(self.ledger.cluster()) {
            return Some((app, Turn::Contested));
        }
        let could_reserve = self.reviewing
            && self.line.refusals() < SAMPLED
            && (!self.ledger.loans().is_empty()
                || !self.ledger.reservers().is_empty()
                || lend::is_large(self.view(), &self.ledger.apps()[&app]));
        could_reserve.then_some((app, Turn::Review))
    }

    /// Another application has this one's turn, if this one does not need it and that one can use it.
    fn take_turn(&mut self, app: AppId, turn: Turn, decisions: &mut Vec<Decision>) {
        let first = &self.ledger.apps()[&app];
        let other =
            altruism::beneficiary(self.view(), first, self.line.heads_beside(&self.ledger, first));
        match other.and_then(|it| Some((it.id, propose::for_app(self.view(), it).ok()?))) {
            Some((other, proposal)) => self.grant(other, proposal, decisions),
            None => self.serve(app, turn, decisions),
        }
    }

    /// Gives an application what it can have, or its reason to wait.
    fn serve(&mut self, id: AppId, turn: Turn, decisions: &mut Vec<Decision>) {
        let app = &self.ledger.apps()[&id];
        if self.awaits_a_tick(app) {
            self.agenda.settle(id);
            return self.line.set_aside(&self.config, &self.ledger, app.account, false);
        }
        match propose::for_app(self.view(), app) {
            Ok(proposal) => self.grant(id, proposal, decisions),
            Err(stall) => self.hold_back(id, stall, turn),
        }
    }

    /// Those whose turn did not come still need a reason, or may find their reserved node ready.
    fn serve_changed(&mut self, decisions: &mut Vec<Decision>) {
        while let Some(app) = self.agenda.next_changed(None) {
            self.blaming(app, |engine| engine.serve(app, Turn::Out, decisions));
        }
        self.line.end_round(&self.config, &self.ledger);
    }

    /// Offers the room that is left to those who stood back for others, the oldest first.
    fn serve_deferred(&mut self, decisions: &mut Vec<Decision>) {
        let (mut last, mut refusals) = (None, 0);
        while self.agenda.has_deferred()
            && self.ledger.cluster().has_room()
            && (self.reviewing || refusals < MOST_REFUSALS)
            && let Some((place, id)) = self.agenda.next_deferred(last)
        {
            last = Some(place);
            self.blaming(id, |engine| {
                while let Some(app) = engine.ledger.apps().get(&id).filter(|it| it.wants_anything())
                {
                    let view = View { round: Round::Spare, ..engine.view() };
                    let Ok(proposal) = propose::for_app(view, app) else {
                        refusals += 1;
                        return engine.agenda.defer(app);
                    };
                    engine.grant(id, proposal, decisions);
                }
            });
        }
        self.serve_changed(decisions);
    }

    /// Goes down the line again with the room that nobody could have as their own.
    fn lend(&mut self, round: Round, decisions: &mut Vec<Decision>) {
        let mut refusals = 0;
        while self.has_room_to_lend()
            && refusals < if self.reviewing { SAMPLED } else { MOST_REFUSALS }
            && let Some(id) = self.line.head(&self.ledger)
        {
            self.blaming(id, |engine| {
                let app = &engine.ledger.apps()[&id];
                match propose::loan(View { round, ..engine.view() }, app) {
                    Some(placement) => engine.grant(id, Proposal::One(placement), decisions),
                    None => {
                        let could_borrow = || lend::requests(engine.view(), app).next().is_some();
                        refusals += usize::from(!engine.reviewing || could_borrow());
                        engine.line.set_aside(&engine.config, &engine.ledger, app.account, false);
                    }
                }
            });
        }
        self.serve_changed(decisions);
    }

    fn has_room_to_lend(&self) -> bool {
        let cluster = self.ledger.cluster();
        (!self.ledger.reservers().is_empty() && self.line.might_borrow(cluster))
            || (self.met_user_limit && self.line.might_fit(cluster))
    }

    fn recall_for_reservations(&mut self) {
        let nodes = self.agenda.take_reserved_nodes();
        if nodes.is_empty() {
            return;
        }
        for gang in Vec::from_iter(self.ledger.gangs().map(|gang| gang.id)) {
            let node = loans::unready_node(self.view(), &self.ledger.apps()[&gang]);
            self.ledger.set_unready_node(gang, node);
        }
        if !self.ledger.loans().is_empty() {
            self.recall(lent_tasks::for_nodes(self.view(), BTreeSet::from_iter(nodes).into_iter()));
        }
    }
}
