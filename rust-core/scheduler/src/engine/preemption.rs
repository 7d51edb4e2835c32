//! Commits a plan of preemption: first its warnings, and when those have run out, its ends.

use super::Engine;
use crate::stages::preempt::{self, Step, Warnings};
use crate::{AppId, Decision};

/// For this long after containers end for it, an application turns no room down. If it did, the
/// room would go back to their queue, and be preempted again.
const HEARTBEATS_OWED: u64 = 10;

impl Engine {
    pub(super) fn preempt(&mut self) {
        let Some(terms) = self.config.preemption.filter(|_| !self.recovering) else {
            return self.warnings.clear();
        };
        let steps;
        (steps, self.shortfalls) =
            preempt::plan(self.view(), terms, &self.shortfalls, &self.warnings);
        let victims = steps.iter().flat_map(|step| &step.victims);
        let since = victims.map(|id| (*id, self.warnings.get(id).copied().unwrap_or(self.now)));
        self.warnings = Warnings::from_iter(since);

        let is_gang = |app: AppId| self.ledger.apps()[&app].hints.gang.is_some();
        let is_ripe = |step: &Step| {
            step.victims.iter().all(|id| self.now >= self.warnings[id] + terms.warning)
        };
        let together = steps.chunk_by(|a, b| a.room_for == b.room_for && is_gang(a.room_for.app));
        let (ripe, early): (Vec<_>, Vec<_>) = together.partition(|it| it.iter().all(is_ripe));
        for step in early.into_iter().flatten() {
            self.endings.extend(step.victims.iter().map(|&id| Decision::Warn(id, step.node)));
        }
        ripe.into_iter().flatten().for_each(|step| self.make_way(step));
    }

    fn make_way(&mut self, step: &Step) {
        let claimant = step.room_for.app;
        self.ledger.owe(claimant, self.now + self.config.heartbeat * HEARTBEATS_OWED);
        // A gang reserves for all of its peers or for none, which its next turn sees to.
        if step.takes_node && self.ledger.apps()[&claimant].hints.gang.is_none() {
            self.take_node(step.node, step.room_for);
        }
        for &victim in &step.victims {
            self.ledger.note_preempted(victim);
            self.endings.push(Decision::Recall(victim, step.node));
        }
    }
}
