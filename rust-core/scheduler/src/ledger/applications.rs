//! Applications come, ask, wait and go.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use frugal_config::{Config, Method};
use frugal_model::constraint::SchedulingRequest;
use frugal_model::{AppId, AskKey, Hints, Millis, Place, QueueId, Role, Submission};
use rustc_hash::FxBuildHasher;
use rustc_hash::FxHashSet;
use std::hash::BuildHasher;

use super::{Admission, App, Calls, Deadline, Demand, JobSize, Ledger, Recalls, Seen, Waits, Wave};
use crate::hold::{Stall, Until};
use crate::workload::{Maps, Workload};

/// Whether a job shares a [pool](super::Holder::Pool) with its user's others.
pub(super) fn is_pooled(config: &Config, queue: QueueId, workload: Workload, hints: Hints) -> bool {
    config.uses(Method::Msjo)
        && config.queues[queue.0].policy.is_none()
        && workload.shows_its_tasks()
        && hints.gang.is_none()
}

impl Ledger {
    /// Adds an application of priority 0.
    pub fn add_app(
        &mut self,
        config: &Config,
        now: Millis,
        id: AppId,
        queue: QueueId,
        submission: Box<Submission>,
        mut hints: Hints,
    ) {
        hints.gang.take_if(|_| !config.uses(Method::Gangs));
        self.gangs.extend(hints.gang.map(|_| id));
        let workload = Workload::of(&submission.application_type);
        let pooled = is_pooled(config, queue, workload, hints);
        let (account, user_account) =
            self.accounts.open(config, id, queue, &submission.user, pooled);
        let may_pack = config.uses(Method::Packing)
            && workload.has_batches()
            && hints.deadline.is_some()
            && hints.gang.is_none();
        self.sequence += 1;
        let submitted = submission.at.map_or(now, |at| at.min(now));
        let app = App {
            id,
            queue,
            submitted,
            admission: Admission::default(),
            user: FxBuildHasher.hash_one(&submission.user),
            submission: submission.into(),
            hints,
            pooled,
            account,
            user_account,
            workload,
            priority: 0,
            arrival: self.sequence,
            asks: BTreeMap::new(),
            blacklist: FxHashSet::default(),
            asking: false,
            stall: None,
            held_since: now,
            waits: Waits::new(submitted),
            reserved: BTreeSet::new(),
            unready_node: None,
            spent_ms: 0.0,
            left_ms: 0.0,
            size: None,
            cost: 0.0,
            deadline: Deadline::Safe,
            spare_turns: None,
            started: None,
            has_begun: false,
            is_recovered: false,
            owed_until: Millis(0),
            recalls: Recalls::default(),
            calls: Calls::default(),
            batch: may_pack.then(Box::default),
            master: None,
            containers: FxHashSet::default(),
            maps: Maps::default(),
            seen: Seen::default(),
            ending_priorities: FxHashSet::default(),
        };
        self.apps.insert(id, app);
        self.app_ids.insert(id);
        self.relist(id);
        if self.accounts[queue.into()].apps == 1 {
            self.fair_shares.take();
        }
    }

    pub fn set_priority(&mut self, id: AppId, priority: i32) {
        self.app_mut(id).priority = priority;
        self.relist(id);
    }

    pub fn set_work_left(&mut self, id: AppId, left_ms: f64, cost: f64, deadline: Deadline) {
        let app = self.apps.get_mut(&id).expect("the application is known");
        (app.left_ms, app.cost, app.deadline) = (left_ms, cost, deadline);
        if app.asking && left_ms.is_finite() {
            let work_ms = app.size.map_or(0.0, |it| it.work_ms).max(app.spent_ms + left_ms);
            let asked = app.wanted().map(|(_, ask)| {
                f64::from(ask.demand.count) * self.cluster.share_of_one(ask.demand.size)
            });
            let width = app.size.map_or_else(|| asked.sum(), |it| it.width);
            app.size = Some(JobSize { work_ms, width, user: app.user });
        }
    }

    pub fn set_spare_turns(&mut self, id: AppId, turns: Option<(AskKey, u32)>) {
        self.app_mut(id).spare_turns = turns;
    }

    pub fn set_impossible(&mut self, id: AppId, key: AskKey, is_impossible: bool) {
        if let Some(ask) = self.app_mut(id).asks.get_mut(&key) {
            ask.is_impossible = is_impossible;
        }
    }

    pub fn set_wave(&mut self, id: AppId, wave: Wave) {
        if let Some(batch) = &mut self.app_mut(id).batch {
            batch.wave = wave;
        }
    }

    pub fn note_recovered(&mut self, id: AppId) {
        self.app_mut(id).is_recovered = true;
    }

    pub fn assume_begun(&mut self, id: AppId) {
        self.app_mut(id).has_begun = true;
    }

    /// Makes it an ordinary application.
    pub fn dissolve_gang(&mut self, id: AppId) {
        let app = self.app_mut(id);
        (app.hints.gang, app.unready_node) = (None, None);
        self.gangs.remove(&id);
    }

    pub fn note_recurring(&mut self, id: AppId) {
        self.recurring.insert(id);
    }

    pub fn fade_gang_times(&mut self, factor: f64) {
        self.accounts.fade_gang_times(factor);
    }

    pub fn set_blacklist(&mut self, id: AppId, places: Vec<Place>) {
        self.app_mut(id).blacklist = places.into_iter().collect();
    }

    pub fn note_heartbeat(&mut self, now: Millis, id: AppId) {
        let app = self.app_mut(id);
        if let Some(master) = &mut app.master {
            master.first_heartbeat.get_or_insert(now);
        }
        app.waits.note_call();
        let gap = app.calls.last.map(|last| now - last);
        app.calls = Calls { last: Some(now), gap, is_unanswered: true };
        app.recalls.awaited = app.recalls.awaited.saturating_sub(1);
        // It has had its chance to withdraw copies of the maps that ended.
        if app.maps.running == 0 {
            app.doubt_copies();
        }
    }

    pub fn set_demand(&mut self, now: Millis, id: AppId, key: AskKey, demand: Demand) {
        let app = self.app_mut(id);
        if demand.count > 0 {
            app.note_size(demand.role, demand.size);
            if demand.role == Role::Master {
                app.admission.master = Some((demand.partition, demand.size));
            }
            if !app.wants_anything() {
                app.seen.active_at = now;
                if let Some(batch) = &mut app.batch {
                    batch.asked = now;
                    batch.nodes.clear();
                }
            }
        }
        let ask = app.asks.entry(key).or_default();
        if demand.role == Role::Map {
            let before = ask.demand.count;
            let are_copies = app.maps.note_request(before, demand.count);
            if demand.count > before {
                ask.is_for_copies = are_copies
                    && !app.workload.retries_at(key)
                    && (before == 0 || ask.is_for_copies);
                app.recalls.awaited = 0;
            }
        }
        ask.demand = demand;
        ask.delayed_since.take_if(|_| demand.count == 0);
        self.largest_task = self.largest_task.max(self.apps[&id].seen.largest_task);
        self.tidy_ask(id, key);
    }

    pub fn set_row(&mut self, id: AppId, key: AskKey, place: Place, count: u32, relax: bool) {
        let ask = self.app_mut(id).asks.entry(key).or_default();
        ask.set_row(place, count, relax);
        self.tidy_ask(id, key);
    }

    pub fn set_terms(&mut self, id: AppId, key: AskKey, terms: Box<SchedulingRequest>) {
        if let Some(ask) = self.app_mut(id).asks.get_mut(&key) {
            ask.terms = Some(terms);
        }
    }

    /// Records why an application waits, or that it no longer does.
    pub fn set_stall(&mut self, now: Millis, id: AppId, stall: Option<Stall>) {
        self.delayed.remove(&id);
        let app = self.app_mut(id);
        if app.until() != stall.map(Stall::until) {
            app.held_since = now;
        }
        app.waits.set_reason(now, stall.map(|stall| stall.main.hold.reason));
        app.calls.is_unanswered = false;
        let old = mem::replace(&mut app.stall, stall);
        self.stalled = self.stalled + usize::from(stall.is_some()) - usize::from(old.is_some());
        for waiting in stall.iter().flat_map(Stall::asks) {
            let ask = self.app_mut(id).asks.get_mut(&waiting.key);
            let is_for_speed = waiting.hold.until == Until::FasterNode;
            if let Some(ask) = ask.filter(|_| is_for_speed || waiting.hold.until == Until::NextCall)
            {
                ask.delayed_since.get_or_insert(now);
                self.delayed.extend(is_for_speed.then_some(id));
            }
        }
    }

    pub fn end_attempt(&mut self, now: Millis, id: AppId) {
        for node in self.apps[&id].reserved.clone() {
            self.unreserve(node);
        }
        self.set_stall(now, id, None);
        let app = self.app_mut(id);
        (app.has_begun, app.is_recovered) = (false, false);
        app.admission.has_restarted = true;
        let Seen { largest_task, active_at, .. } = app.seen;
        app.seen = Seen { largest_task, active_at, ..Seen::default() };
        app.maps = app.maps.anew();
        app.ending_priorities.clear();
        app.asks.clear();
        app.blacklist.clear();
        self.recount_asking(id);
    }

    /// Forgets an application that has no asks or containers left.
    pub fn remove_app(&mut self, now: Millis, id: AppId) {
        if self.apps.len() > 1 {
            self.last_shared = Some(now);
        }
        if self.one_user_since(&self.apps[&id]).is_none() {
            self.last_contested = now;
        }
        self.gangs.remove(&id);
        self.recurring.remove(&id);
        let app = self.apps.remove(&id).expect("the application is known");
        self.app_ids.remove(&id);
        self.unlist(&app);
        self.accounts.close(app.account, app.queue, &app.submission.user);
        if self.accounts[app.queue.into()].apps == 0 {
            self.fair_shares.take();
        }
    }

    pub(super) fn app_mut(&mut self, id: AppId) -> &mut App {
        self.apps.get_mut(&id).expect("the application is known")
    }

    pub(super) fn tidy_ask(&mut self, id: AppId, key: AskKey) {
        let asks = &mut self.app_mut(id).asks;
        if asks[&key].is_empty() {
            asks.remove(&key);
        }
        self.recount_asking(id);
    }

    fn recount_asking(&mut self, id: AppId) {
        self.relist(id);
        let app = self.app_mut(id);
        let asking = app.wanted().any(|(_, ask)| ask.demand.role != Role::Master);
        if asking != app.asking {
            app.asking = asking;
            let account = app.account;
            self.accounts.update_upwards(account, |account| match asking {
                true => account.asking += 1,
                false => account.asking -= 1,
            });
        }
    }
}
