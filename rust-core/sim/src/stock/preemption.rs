//! Preemption between queues: a starved leaf takes the newest containers of those beyond their shares.

use std::collections::BTreeMap;
use std::mem;

use frugal_scheduler::{ContainerId, Decision, Millis, QueueId};

use super::Stock;
use super::limits::Usage;

/// What it remembers from one look to the next.
#[derive(Default)]
pub(super) struct Monitor {
    next_look: Millis,
    /// Since when each leaf has lacked what one of its claims, by position, promises.
    starved: BTreeMap<(QueueId, usize), Millis>,
    warned: BTreeMap<ContainerId, Millis>,
}

impl Stock<'_> {
    pub(super) fn preempt(&mut self, now: Millis, decisions: &mut Vec<Decision>) {
        let Some(terms) = self.config.preemption.filter(|_| now >= self.monitor.next_look) else {
            return;
        };
        let earlier = mem::take(&mut self.monitor);
        self.monitor.next_look = now + self.config.heartbeat;
        let mut held = Vec::from_iter(Usage::of(self).queues.iter().map(|it| it.memory_mb()));
        if (held[0] as f64) < terms.least_use * self.total.memory_mb() as f64 {
            return;
        }
        let shares = Vec::from_iter(self.shares().iter().map(|it| it.memory_mb()));
        let mut wanted = BTreeMap::<QueueId, i64>::new();
        for app in self.apps.values().filter(|it| it.is_active) {
            let asked = app.asks.values().map(|it| it.size.memory_mb() * i64::from(it.count));
            *wanted.entry(app.queue).or_default() += asked.sum::<i64>();
        }

        let mut owed_mb = held[0] - self.total.memory_mb();
        for (leaf, wanted_mb) in wanted {
            let mut due_mb = 0;
            for (nth, claim) in self.config.queues[leaf.0].claims.iter().enumerate() {
                let promised = ((shares[leaf.0] as f64 * claim.share) as i64)
                    .max(claim.size.memory_mb().min(shares[leaf.0]));
                let lacking_mb = wanted_mb.min(promised - held[leaf.0]);
                if lacking_mb > 0 {
                    let since = earlier.starved.get(&(leaf, nth)).copied().unwrap_or(now);
                    self.monitor.starved.insert((leaf, nth), since);
                    due_mb = due_mb.max(if now >= since + claim.after { lacking_mb } else { 0 });
                }
            }
            owed_mb += due_mb;
        }

        for (&id, container) in self.containers.iter().rev().filter(|(_, it)| !it.is_master) {
            let Some(leaf) = container.app.and_then(|it| self.queue_of(it)) else {
                continue;
            };
            let size_mb = container.size.memory_mb();
            let is_spare = held[leaf.0] - size_mb >= shares[leaf.0];
            if owed_mb > 0 && is_spare && self.config.queues[leaf.0].preemptable {
                (owed_mb, held[leaf.0]) = (owed_mb - size_mb, held[leaf.0] - size_mb);
                let since = earlier.warned.get(&id).copied().unwrap_or(now);
                self.monitor.warned.insert(id, since);
                decisions.push(Decision::Warn(id, container.node));
                if now >= since + terms.warning {
                    decisions.push(Decision::Recall(id, container.node));
                }
            }
        }
    }
}
