//! Whether a map that has ended has failed.
//!
//! A map tells its ApplicationMaster of a failure, and then exits with status 0 or is killed. The
//! scheduler sees only that the job asks for one more retry, a little before or after that end. So
//! ends are held for a while, and each retry is put down to the likeliest of those around it.

use std::collections::VecDeque;

use frugal_model::{AppId, Millis, NodeId, Outcome, Role};
use rustc_hash::FxHashMap;

use crate::view::TRIED;
use crate::view::scale::{ROUGH, START_UP};

/// A retry is asked for within so many heartbeats of its map's end.
const WINDOW: u64 = 3;

/// A container that has ended, with the caller's `record` of it.
pub(crate) struct Ended<T> {
    pub app: AppId,
    pub node: NodeId,
    pub role: Role,
    /// Whether it ran a map that had failed before.
    pub is_retry: bool,
    /// Whether Frugal had it ended, as a loan or by preemption.
    pub was_recalled: bool,
    pub at: Millis,
    pub took: Millis,
    /// The same at speed 1, for one task on its node.
    pub work_ms: f64,
    pub outcome: Outcome,
    /// Whether it counts as a success, and may well have failed.
    pub is_doubtful: bool,
    pub record: T,
}

pub(crate) struct Verdicts<T> {
    heartbeat: Millis,
    apps: FxHashMap<AppId, Open<T>>,
    /// Until then, retries may be for the output that a lost node had.
    excused_until: Millis,
}

/// What is still open of one application, the oldest first.
struct Open<T> {
    /// Each with whether a retry has been put down to it.
    maps: VecDeque<(Ended<T>, bool)>,
    retries: VecDeque<(Millis, u32)>,
}

impl<T> Verdicts<T> {
    pub fn new(heartbeat: Millis) -> Self {
        Self { heartbeat, apps: FxHashMap::default(), excused_until: Millis(0) }
    }

    /// Takes an end. It comes straight back if its outcome is sure, or else an older one may.
    pub fn hold(&mut self, ended: Ended<T>) -> Option<Ended<T>> {
        // One that is interrupted so soon was given back unused.
        let may_have_hung = !ended.was_recalled && ended.took > self.heartbeat * START_UP;
        if ended.role != Role::Map || (ended.outcome == Outcome::Interrupted && !may_have_hung) {
            return Some(ended);
        }
        let maps = &mut self.open(ended.app).maps;
        maps.push_back((ended, false));
        (maps.len() > TRIED).then(|| maps.pop_front()).flatten().map(|(oldest, _)| oldest)
    }

    pub fn note_retries(&mut self, now: Millis, app: AppId, count: u32) {
        if now < self.excused_until {
            return;
        }
        let retries = &mut self.open(app).retries;
        retries.push_back((now, count));
        retries.drain(..retries.len().saturating_sub(TRIED));
    }

    pub fn note_lost_node(&mut self, now: Millis) {
        self.excused_until = now + self.heartbeat * START_UP;
    }

    /// The next of an application's ends that no retry can still be put down to.
    pub fn next_settled(&mut self, now: Millis, app: AppId) -> Option<Ended<T>> {
        let (open, window) = (self.apps.get_mut(&app)?, self.heartbeat * WINDOW);
        open.match_retries(now, window);
        let due = open.maps.front()?.0.at + window;
        let is_settled = now >= due && open.retries.front().is_none_or(|&(at, _)| at > due);
        is_settled.then(|| open.maps.pop_front()).flatten().map(|(ended, _)| ended)
    }

    /// All that is left of an application that is over. The failure that ends a job is not
    /// retried, and is mostly that of a retry.
    pub fn close(&mut self, app: AppId, succeeded: bool) -> Vec<Ended<T>> {
        let Some(mut open) = self.apps.remove(&app) else { return Vec::new() };
        open.match_retries(Millis(u64::MAX), self.heartbeat * WINDOW);
        let mut maps = Vec::from_iter(open.maps.into_iter().map(|(ended, _)| ended));
        for map in maps.iter_mut().filter(|it| !succeeded && it.outcome == Outcome::Succeeded) {
            map.is_doubtful = !map.is_retry;
            map.outcome = if map.is_retry { Outcome::Failed } else { Outcome::Succeeded };
        }
        maps
    }

    fn open(&mut self, app: AppId) -> &mut Open<T> {
        let empty = || Open { maps: VecDeque::new(), retries: VecDeque::new() };
        self.apps.entry(app).or_insert_with(empty)
    }
}

impl<T> Open<T> {
    fn match_retries(&mut self, now: Millis, window: Millis) {
        while let Some(&(at, count)) = self.retries.front().filter(|it| now >= it.0 + window) {
            self.retries.pop_front();
            self.blame(at, window, count as usize);
        }
    }

    /// The likeliest have exited with an error, been killed, or done the least work, in that order.
    fn blame(&mut self, retried: Millis, window: Millis, count: usize) {
        let is_suspect = |map: &Ended<T>| {
            (retried - window..=retried + window).contains(&map.at) && map.at - map.took < retried
        };
        let open = self.maps.iter_mut().filter(|(map, is_matched)| !is_matched && is_suspect(map));
        let mut maps = Vec::from_iter(open);
        maps.sort_by_key(|(map, _)| {
            (map.outcome == Outcome::Succeeded, map.outcome != Outcome::Failed, map.work_ms as u64)
        });
        let mut alike_ms = 0.0;
        for (nth, (map, is_matched)) in maps.into_iter().enumerate() {
            let seemed_well = map.outcome == Outcome::Succeeded;
            if nth < count {
                alike_ms = if seemed_well { ROUGH * map.work_ms } else { 0.0 };
                (map.outcome, map.is_doubtful, *is_matched) = (Outcome::Failed, false, true);
            } else {
                map.is_doubtful |= seemed_well && map.work_ms < alike_ms;
            }
        }
    }
}
