//! The nodes that an admitted container may go on.

use std::cell::OnceCell;

use super::can_move;
use super::claims::{Claim, likely_task};
use super::elders::Elder;
use crate::config::Method;
use crate::ledger::Node;
use crate::stages::{Request, lend};
use crate::wait::Wait;
use crate::workload::Role;
use crate::{Resources, Source};

/// Leave to start, on the nodes that it [allows](Self::allows).
pub(crate) struct Permit<'a> {
    request: Request<'a>,
    /// Whether the container is a lasting one that a stock scheduler would not grant now.
    pub is_loan: bool,
    elders: OnceCell<Vec<Elder<'a>>>,
    claims: OnceCell<Vec<Claim<'a>>>,
}

impl<'a> Permit<'a> {
    pub(super) fn new(request: Request<'a>, is_loan: bool) -> Self {
        let Request { view, app, .. } = request;
        let (elders, claims) = Default::default();
        let permit = Self { request, is_loan, elders, claims };
        // The victims of preemption ask again at once, and that must not keep the room from the
        // application that it was made for.
        let is_free = view.is_owed(app) || !view.config.uses(Method::Admission);
        // An older application can have lent room back.
        if is_free || (view.lending.is_some() && lend::tolerates_recall(view, app)) {
            permit.elders.get_or_init(Vec::new);
        }
        if is_free || !request.is_lasting() {
            permit.claims.get_or_init(Vec::new);
        }
        permit
    }

    pub fn allows(&self, node: &Node) -> bool {
        self.objection(node).is_none()
    }

    /// Why the container may not go on `node`.
    pub fn objection(&self, node: &Node) -> Option<Wait> {
        let claims = || self.claims.get_or_init(|| Claim::all_against(self.request));
        if self.elders().iter().any(|elder| elder.wants(node)) {
            Some(Wait::OlderFirst)
        } else if claims().iter().any(|claim| !claim.allows(self.request, node)) {
            Some(Wait::LastRoom)
        } else {
            None
        }
    }

    pub(super) fn has_elders(&self) -> bool {
        !self.elders().is_empty()
    }

    fn elders(&self) -> &[Elder<'a>] {
        self.elders.get_or_init(|| Elder::all_of(self.request, self.is_loan))
    }

    /// Whether the container would be a loan on `node`. So is a master that risks being in the way of
    /// its own tasks there.
    pub fn is_loan_on(&self, node: &Node) -> bool {
        self.is_loan || (self.may_gamble(node) && !self.spares(self.largest_task(), node))
    }

    /// Whether a master on `node` is out of the way of its own job's tasks, whose size is not yet
    /// known. That is said of the largest possible task, or only of a likely one if it may gamble.
    pub fn spares_its_tasks(&self, node: &Node) -> bool {
        let likely = || likely_task(self.request.view, self.request.size());
        self.spares(if self.may_gamble(node) { likely() } else { self.largest_task() }, node)
    }

    /// A node that is known to be fast is worth that to a master which could be recalled from it.
    fn may_gamble(&self, node: &Node) -> bool {
        self.request.role() == Role::Master
            && node.rating.cpu_source != Source::Size
            && can_move(self.request)
    }

    fn largest_task(&self) -> Resources {
        self.request.view.config.largest_charge()
    }

    /// As much of a task as fits on `node` now would still fit there, or on another node as large.
    fn spares(&self, wanted: Resources, node: &Node) -> bool {
        let Request { view, partition, .. } = self.request;
        let room = |node: &Node| node.capacity - node.usage.masters;
        let (possible, least) = (wanted.min(room(node)), wanted.min(node.capacity));
        possible.fits_in(room(node) - self.request.size())
            || view.cluster().open(partition).any(|other| {
                other.id != node.id
                    && least.fits_in(other.capacity)
                    && possible.fits_in(room(other))
            })
    }
}
