//! What the estimator has learned, for the engine that comes after this one.

use std::mem;

use super::survey::{Gather, Slice, SliceEnd, Survey};
use crate::estimator::{Host, Learned};

impl Survey<Learned> {
    /// What an engine has learned.
    pub fn learned() -> Self {
        Self::of(Learning::default())
    }
}

#[derive(Clone, Default)]
struct Learning {
    present: Vec<Host>,
    past: Learned,
}

impl Gather for Learning {
    type Report = Learned;

    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd> {
        let estimator = slice.sources.view.estimator;
        while let Some(node) = slice.next_node()? {
            self.present.extend(estimator.host(node.id).cloned());
        }
        self.past = estimator.past();
        Ok(())
    }

    fn take(&mut self) -> Learned {
        let Self { present, past } = mem::take(self);
        past.with(present)
    }
}
