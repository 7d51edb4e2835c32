//! Commits a plan of preemption: first its warnings, and when those have run out, its ends.

use std::collections::BTreeMap;

use frugal_model::{AppId, NodeId, Resources};

use super::Engine;
use crate::event::Decision;
use crate::ledger::Reservation;
use crate::report::Preemptions;
use crate::stages::reclaim::preempt;
use crate::stages::reclaim::preempt::{Step, Warnings};

/// For this long after containers end for it, an application turns no room down. If it did, the
/// room would go back to their queue, and be preempted again.
const HEARTBEATS_OWED: u64 = 10;

impl Engine {
    pub(super) fn preempt(&mut self) {
        self.preemptions = Preemptions::default();
        let Some(terms) = self.config.preemption.filter(|_| !self.recovering) else {
            return self.warnings.clear();
        };
        let steps;
        (steps, self.shortfalls) =
            preempt::plan(self.view(), terms, &self.shortfalls, &self.warnings);
        let victims = steps.iter().flat_map(|step| &step.victims);
        let since = victims.map(|id| (*id, self.warnings.get(id).copied().unwrap_or(self.now)));
        self.warnings = Warnings::from_iter(since);

        let is_gang = |app: AppId| self.ledger.apps()[&app].awaited_gang().is_some();
        let is_ripe = |step: &Step| {
            step.victims.iter().all(|id| self.now >= self.warnings[id] + terms.warning)
        };
        let together = steps.chunk_by(|a, b| a.room_for == b.room_for && is_gang(a.room_for.app));
        let (ripe, early): (Vec<_>, Vec<_>) = together.partition(|it| it.iter().all(is_ripe));
        for step in early.into_iter().flatten() {
            for victim in &step.victims {
                self.endings.push(Decision::Warn(*victim, step.node));
                if let Some(tenant) = self.ledger.containers()[victim].tenant {
                    let ends = self.warnings[victim] + terms.warning;
                    self.preemptions.note_warning(step.room_for.app, tenant.app, ends);
                }
            }
        }
        for steps in ripe.into_iter().filter(|it| it.iter().any(|step| !step.victims.is_empty())) {
            self.make_way(steps);
        }
    }

    /// Takes the step for one container, or those for a whole gang.
    fn make_way(&mut self, steps: &[Step]) {
        let room_for = steps[0].room_for;
        let claimant = room_for.app;
        self.ledger.owe(claimant, self.now + self.config.heartbeat * HEARTBEATS_OWED);
        let is_gang = self.ledger.apps()[&claimant].awaited_gang().is_some();
        if is_gang {
            // What it had reserved elsewhere would leave the freed room to the victims' queue.
            self.unreserve_all(claimant);
        }
        let mut sizes = BTreeMap::<NodeId, Resources>::new();
        for step in steps.iter().filter(|step| step.takes_node || is_gang) {
            *sizes.entry(step.node).or_default() += room_for.size;
        }
        for (node, size) in sizes {
            self.take_node(node, Reservation { size, ..room_for });
        }
        for step in steps {
            for &victim in &step.victims {
                self.recent.figures.preemptions += 1;
                self.ledger.note_preempted(victim);
                if let Some(tenant) = self.ledger.containers()[&victim].tenant {
                    self.history.note_preemption(tenant.app);
                }
                self.endings.push(Decision::Recall(victim, step.node));
            }
        }
    }
}
