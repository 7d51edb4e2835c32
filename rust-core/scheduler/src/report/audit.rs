//! The ledger's check of itself, with its books for a check against Hadoop's objects.

use std::mem;

use serde::Serialize;

use super::survey::{Gather, Slice, SliceEnd, Survey};
use crate::ledger::{Books, Recount};

/// What an audit has found.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Findings {
    /// The ways in which the accounts contradict each other.
    pub problems: Vec<String>,
    /// The nodes, containers and applications that were visited.
    pub books: Books,
}

impl Survey<Findings> {
    /// Take its findings after each slice, while the books in them are current.
    ///
    /// An account that changes during the survey is not recounted. The counts and indexes of the
    /// whole ledger are checked only if one slice is enough.
    pub fn audit() -> Self {
        Self::of(Audit::default())
    }
}

#[derive(Clone, Default)]
struct Audit {
    recount: Recount,
    books: Books,
}

impl Gather for Audit {
    type Report = Findings;

    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd> {
        let ledger = slice.sources.view.ledger;
        if slice.is_first {
            self.recount = Recount::new(ledger);
        }
        while let Some(node) = slice.next_node()? {
            slice.spend(node.containers.len());
            self.recount.node(ledger, node);
            self.books.add_node(ledger, node);
        }
        while let Some(app) = slice.next_app()? {
            self.recount.app(ledger, app);
            self.books.add_app(ledger, app);
        }
        while let Some(account) = slice.next_account()? {
            self.recount.account(ledger, account);
        }
        if slice.is_first {
            self.recount.totals(ledger);
        }
        Ok(())
    }

    fn take(&mut self) -> Findings {
        Findings {
            problems: mem::take(&mut self.recount.faults),
            books: mem::take(&mut self.books),
        }
    }
}
