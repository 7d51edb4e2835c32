//! What each node and job has used, as `frugal energy` shows it.

use std::mem;

use super::survey::{Gather, Slice, SliceEnd, Survey};
use crate::energy::Energy;

impl Survey<Energy> {
    /// What each node and job has used.
    pub fn energy() -> Self {
        Self::of(Energy::default())
    }
}

impl Gather for Energy {
    type Report = Self;

    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd> {
        let book = slice.sources.energy;
        while let Some(node) = slice.next_node()? {
            self.nodes.extend(book.of_node(node));
        }
        while let Some(job) = slice.next_job()? {
            self.jobs.extend(job.energy());
        }
        self.joules = book.joules;
        Ok(())
    }

    fn take(&mut self) -> Self {
        self.nodes.sort_by(|a, b| a.name.cmp(&b.name));
        mem::take(self)
    }
}
