//! A master's requests as YARN counts them: once at each host, at each rack, and at `*`.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use frugal_scheduler::{Millis, Place};

use crate::records::Row;
use crate::scenario::{Group, Site};

/// One task's wish for a container.
pub(super) struct Request {
    pub task: usize,
    pub priority: i32,
    pub since: Millis,
}

impl Request {
    /// Whether it counts at this place.
    pub fn names(&self, group: &Group, place: Place) -> bool {
        let is_there = |site: &Site| site.host == Some(place) || site.rack == place;
        place == Place::ANY || self.sites(group).iter().any(is_there)
    }

    /// A map that is retried at another priority names no hosts.
    fn sites<'a>(&self, group: &'a Group) -> &'a [Site] {
        if self.priority == group.priority { group.sites_of(self.task) } else { &[] }
    }

    /// Each place at which it counts, and whether a container may go to any host there.
    fn places(&self, group: &Group) -> BTreeMap<Place, bool> {
        let mut places = BTreeMap::from([(Place::ANY, !group.strict)]);
        for site in self.sites(group) {
            places.extend(site.host.map(|host| (host, true)));
            *places.entry(site.rack).or_default() |= !group.strict || site.host.is_none();
        }
        places
    }
}

/// Rows by priority and place. Only those that changed are sent.
#[derive(Default)]
pub(super) struct Table {
    rows: BTreeMap<(i32, Place), Row>,
    changed: BTreeSet<(i32, Place)>,
}

impl Table {
    pub fn add(&mut self, group: &Group, request: &Request) {
        self.change(group, request, 1);
    }

    pub fn remove(&mut self, group: &Group, request: &Request) {
        self.change(group, request, -1);
    }

    /// Sends a priority's rows again, after a container that the master could not use.
    pub fn resend(&mut self, priority: i32) {
        let rows = self.rows.keys().filter(|(it, _)| *it == priority);
        self.changed.extend(rows);
    }

    pub fn take_changes(&mut self) -> Vec<(i32, Place, Row)> {
        let changed = mem::take(&mut self.changed).into_iter();
        changed.map(|at| (at.0, at.1, self.rows[&at])).collect()
    }

    fn change(&mut self, group: &Group, request: &Request, by: i32) {
        for (place, relax_locality) in request.places(group) {
            let row = self.rows.entry((request.priority, place)).or_default();
            row.count = row.count.saturating_add_signed(by);
            row.relax_locality = relax_locality;
            self.changed.insert((request.priority, place));
        }
    }
}
