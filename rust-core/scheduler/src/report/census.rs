//! The counts that monitoring reads: applications by reason, and nodes by state.

use std::collections::BTreeMap;
use std::mem;

use frugal_model::Millis;

use super::survey::{Gather, Slice, SliceEnd, Survey};
use super::{Figures, index};
use crate::wait::Wait;

/// Every reason and every state is there, so that a series falls to zero and does not end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Census {
    /// What has happened so far.
    pub figures: Figures,
    /// By [code](Wait::code): how many applications wait, and the longest that one of them has.
    pub waits: BTreeMap<&'static str, (u64, Millis)>,
    /// How many nodes have each [status](super::NodeReport::status).
    pub nodes: BTreeMap<&'static str, u64>,
}

impl Survey<Census> {
    /// The totals, the waits and the nodes.
    pub fn census() -> Self {
        Self::of(Census {
            figures: Figures::default(),
            waits: Wait::CODES.iter().map(|&code| (code, Default::default())).collect(),
            nodes: index::STATES.map(|state| (state, 0)).into(),
        })
    }
}

impl Gather for Census {
    type Report = Self;

    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd> {
        let view = slice.sources.view;
        while let Some(app) = slice.next_app()? {
            if let Some((wait, since)) = app.wait().zip(app.waits.since) {
                let (count, longest) = self.waits.entry(wait.code()).or_default();
                (*count, *longest) = (*count + 1, (view.now - since).max(*longest));
            }
        }
        while let Some(node) = slice.next_node()? {
            *self.nodes.entry(index::state(view, node)).or_default() += 1;
        }
        self.figures = slice.sources.figures();
        Ok(())
    }

    fn take(&mut self) -> Self {
        mem::take(self)
    }
}
