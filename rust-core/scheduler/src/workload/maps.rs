//! How far a MapReduce job's maps have come, which tells what a new request for maps is for.

use frugal_model::{NodeId, Outcome, Resources};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Maps {
    pub size: Option<Resources>,
    pub running: u32,
    pub done: u32,
    /// Where the output of those lies.
    pub done_on: FxHashMap<NodeId, u32>,
    /// How many have ended without success, and have not been asked for again.
    lost: u32,
    /// How many it asked for before any had succeeded.
    first: u32,
}

impl Maps {
    /// Those of a new attempt, while some of the last one's may still run.
    pub fn anew(&self) -> Self {
        Self { running: self.running, ..Self::default() }
    }

    /// Notes that a request has gone from `before` to `count` maps, and tells whether they can only
    /// be speculative copies. MapReduce asks for all its maps at the start, and speculates once one
    /// has ended.
    pub fn note_request(&mut self, before: u32, count: u32) -> bool {
        if self.done == 0 {
            self.first = self.first.max(self.running.saturating_add(count));
        }
        let are_copies =
            self.done > 0 && self.lost == 0 && count <= self.running && !self.is_refilling(count);
        self.lost = self.lost.saturating_sub(count.saturating_sub(before));
        are_copies
    }

    pub fn note_end(&mut self, node: NodeId, outcome: Outcome) {
        self.running -= 1;
        if outcome == Outcome::Succeeded {
            self.done += 1;
            *self.done_on.entry(node).or_default() += 1;
        } else {
            self.lost += 1;
        }
    }

    /// Under `mapreduce.job.running.map.limit` a job asks for only so many maps, and then for
    /// another as each ends. Its first such request looks like one for a copy.
    fn is_refilling(&self, count: u32) -> bool {
        self.done >= self.first || (self.done > 1 && self.running + count >= self.first)
    }
}
