//! How MapReduce's master times its reducers, with the shipped job settings. It reckons in
//! memory alone, as it does under the shipped resource calculator.

use frugal_scheduler::{Millis, Resources};

use super::{Master, Order};
use crate::scenario::{RETRY_PRIORITY, Role};

const MAPS: usize = 0;
const REDUCES: usize = 1;
/// The most of a job's memory that reducers are given, or lose at once, while maps wait.
const REDUCERS_SHARE: f64 = 0.5;
/// A map that has waited this long has reducers killed for it, whatever the headroom.
const MAP_PATIENCE: Millis = Millis(300_000);

impl Master<'_> {
    /// The output of one finished map is lost, so that it must run again.
    pub fn lose_map(&mut self, now: Millis) {
        if self.has_reducers() {
            let first = self.groups[MAPS].done.keys().next().copied();
            self.rerun_maps(now, |map, _| Some(map) == first);
        }
    }

    /// Asks for a second attempt of the map that has run longest.
    pub fn speculate(&mut self, now: Millis) {
        let maps = self.job.groups.first().filter(|group| group.role == Role::Map);
        if let Some(maps) = maps
            && let Some(&map) = self.groups[MAPS].running.values().next()
        {
            self.ask(now, (MAPS, map), maps.priority);
        }
    }

    pub(super) fn has_reducers(&self) -> bool {
        let second = self.job.groups.get(REDUCES);
        second.is_some_and(|group| group.role == Role::Reduce) && !self.is_done(REDUCES)
    }

    pub(super) fn maps_are_done(&self) -> bool {
        self.is_done(MAPS)
    }

    pub(super) fn retry_priority(&self, group: usize) -> i32 {
        match &self.job.groups[group] {
            maps if maps.role == Role::Map => RETRY_PRIORITY,
            other => other.priority,
        }
    }

    /// Asks again for the finished maps, given with their nodes, whose output `is_lost`.
    pub(super) fn rerun_maps(&mut self, now: Millis, is_lost: impl Fn(usize, usize) -> bool) {
        let done = self.groups[MAPS].done.iter();
        let lost = done.filter(|&(&map, &node)| is_lost(map, node));
        for map in Vec::from_iter(lost.map(|(&map, _)| map)) {
            self.groups[MAPS].done.remove(&map);
            self.ask(now, (MAPS, map), RETRY_PRIORITY);
        }
    }

    /// Reducers idle until the last map ends. A task of `group` just has.
    pub(super) fn wake_reducers(&mut self, group: usize) {
        if group == MAPS && self.has_reducers() && self.maps_are_done() {
            let running = self.groups[REDUCES].running.keys();
            self.orders.extend(running.map(|&it| (it, Order::Wake)));
        }
    }

    pub(super) fn schedule_reducers(&mut self, now: Millis, headroom: Resources) {
        let headroom_mb = headroom.memory_mb() as f64;
        let limit_mb = headroom_mb + self.running_mb(MAPS) + self.running_mb(REDUCES);
        match self.hanging_maps(now, headroom_mb) {
            0 => self.ramp(now, limit_mb),
            hanging => self.kill_reducers(hanging, limit_mb),
        }
    }

    /// The maps that wait while none runs, and that reducers must make way for.
    fn hanging_maps(&self, now: Millis, headroom_mb: f64) -> usize {
        let maps = &self.groups[MAPS];
        if !maps.running.is_empty() {
            return 0;
        }
        let overdue = maps.asked.iter().filter(|it| now - it.since > MAP_PATIENCE);
        match overdue.count() {
            0 if headroom_mb - self.asked_mb(REDUCES) < self.size_mb(MAPS) => maps.asked.len(),
            overdue => overdue,
        }
    }

    fn kill_reducers(&mut self, hanging: usize, limit_mb: f64) {
        self.withdraw(REDUCES, usize::MAX);
        let map_mb = self.size_mb(MAPS);
        let wanted_mb = (limit_mb * REDUCERS_SHARE).clamp(map_mb, map_mb * hanging as f64);
        for _ in 0..(wanted_mb / self.size_mb(REDUCES)).ceil() as usize {
            if let Some((container, task)) = self.groups[REDUCES].running.pop_last() {
                self.groups[REDUCES].held.push_back(task);
                self.orders.push((container, Order::Kill));
            }
        }
    }

    fn ramp(&mut self, now: Millis, limit_mb: f64) {
        let (done, all) = (self.groups[MAPS].done.len(), self.job.groups[MAPS].count);
        self.past_slow_start |= done as f64 >= (self.job.slow_start.min(1.0) * all as f64).ceil();
        if !self.past_slow_start || self.groups[REDUCES].held.is_empty() {
            return;
        }
        if self.groups[MAPS].asked.is_empty() {
            return self.ask_for_held(now, REDUCES, usize::MAX);
        }
        let earned_mb = limit_mb * (done as f64 / all as f64).min(REDUCERS_SHARE);
        let left_by_maps_mb = limit_mb - self.asked_mb(MAPS) - self.running_mb(MAPS);
        let taken_mb = self.asked_mb(REDUCES) + self.running_mb(REDUCES);
        let more = (earned_mb.max(left_by_maps_mb) - taken_mb) / self.size_mb(REDUCES);
        if more > 0.0 {
            self.ask_for_held(now, REDUCES, more as usize);
        } else {
            self.withdraw(REDUCES, -more as usize);
        }
    }

    fn size_mb(&self, group: usize) -> f64 {
        self.job.groups[group].size.memory_mb() as f64
    }

    fn asked_mb(&self, group: usize) -> f64 {
        self.size_mb(group) * self.groups[group].asked.len() as f64
    }

    fn running_mb(&self, group: usize) -> f64 {
        self.size_mb(group) * self.groups[group].running.len() as f64
    }
}
