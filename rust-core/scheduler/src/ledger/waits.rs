//! How long an application has waited, and for what. Only reports read this.

use std::cmp::Reverse;

use frugal_model::Millis;

use crate::wait::Wait;

pub(crate) struct Waits {
    /// Since when it has wanted a container and got none, whatever the reasons.
    pub since: Option<Millis>,
    /// The [code](Wait::code) of its present reason, and since when it has had that.
    present: Option<(&'static str, Millis)>,
    past: Vec<(&'static str, Millis)>,
}

impl Waits {
    pub fn new(submitted: Millis) -> Self {
        Self { since: Some(submitted), present: None, past: Vec::new() }
    }

    /// Its time under each reason, the longest first.
    pub fn by_reason(&self, now: Millis) -> Vec<(&'static str, Millis)> {
        let mut all = self.past.clone();
        add(&mut all, self.present, now);
        all.retain(|&(_, time)| time > Millis(0));
        all.sort_by_key(|&(_, time)| Reverse(time));
        all
    }

    pub(super) fn set_reason(&mut self, now: Millis, reason: Option<Wait>) {
        let code = reason.map(Wait::code);
        if code != self.present.map(|(present, _)| present) {
            add(&mut self.past, self.present, now);
            self.present = code.map(|code| (code, now));
            self.since = code.map(|_| self.since.unwrap_or(now));
        }
    }

    pub(super) fn note_container(&mut self, now: Millis) {
        self.since = self.present.map(|_| now);
    }

    /// An unmanaged ApplicationMaster calls without ever having had a container.
    pub(super) fn note_call(&mut self) {
        self.since = self.present.and(self.since);
    }
}

fn add(totals: &mut Vec<(&str, Millis)>, wait: Option<(&'static str, Millis)>, now: Millis) {
    let Some((code, since)) = wait else { return };
    match totals.iter_mut().find(|(other, _)| *other == code) {
        Some((_, total)) => *total = *total + (now - since),
        None => totals.push((code, now - since)),
    }
}
