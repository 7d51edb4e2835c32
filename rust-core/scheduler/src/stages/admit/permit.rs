//! The nodes that an admitted container may go on.

use std::cell::OnceCell;

use frugal_config::Method;
use frugal_model::{Resources, Role, Source};

use super::claims::{Claim, likely_task, size_to_keep_nodes_for};
use super::elders;
use crate::ledger::{Node, Staying};
use crate::view::Request;
use crate::view::loans;
use crate::view::progress::Need;

/// Why an admitted container may not go on a node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Objection {
    /// Running applications may need that room to finish.
    LastRoom,
    OlderFirst,
}

/// Leave to start, on any node that there is no [objection](Self::objection) to.
pub(crate) struct Permit<'a> {
    request: Request<'a>,
    /// Whether the container is a lasting one that a stock scheduler would not grant now.
    pub is_loan: bool,
    elders: OnceCell<Vec<Need<'a>>>,
    claims: OnceCell<Vec<Claim<'a>>>,
    /// The size for which it must leave room on each node that has that.
    keeps_whole: OnceCell<Option<Resources>>,
}

impl<'a> Permit<'a> {
    pub(super) fn new(request: Request<'a>, is_loan: bool) -> Self {
        let Request { view, app, .. } = request;
        let (elders, claims, keeps_whole) = Default::default();
        let permit = Self { request, is_loan, elders, claims, keeps_whole };
        // The victims of preemption ask again at once, and that must not keep the room from the
        // application that it was made for.
        let is_free = view.is_owed(app) || !view.config.uses(Method::Admission);
        // An older application can have lent room back.
        if is_free || (view.is_lending() && loans::tolerates_recall(view, app)) {
            permit.elders.get_or_init(Vec::new);
        }
        if is_free || !request.is_lasting() {
            permit.claims.get_or_init(Vec::new);
            permit.keeps_whole.get_or_init(|| None);
        }
        permit
    }

    pub fn anywhere(request: Request<'a>) -> Self {
        let (elders, claims) = (Vec::new().into(), Vec::new().into());
        Self { request, is_loan: false, elders, claims, keeps_whole: None.into() }
    }

    pub fn objection(&self, node: &Node) -> Option<Objection> {
        let claims = || self.claims.get_or_init(|| Claim::all_against(self.request));
        let kept = || *self.keeps_whole.get_or_init(|| size_to_keep_nodes_for(self.request));
        if self.elders().iter().any(|need| need.could_use(node)) {
            Some(Objection::OlderFirst)
        } else if kept().is_some_and(|size| self.request.spoils(node, size))
            || claims().iter().any(|claim| !claim.allows(self.request, node))
        {
            Some(Objection::LastRoom)
        } else {
            None
        }
    }

    pub(super) fn has_elders(&self) -> bool {
        !self.elders().is_empty()
    }

    fn elders(&self) -> &[Need<'a>] {
        self.elders.get_or_init(|| elders::needs(self.request, self.is_loan))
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
            && loans::can_move(self.request)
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
            || view
                .cluster()
                .with_room_beside(partition, Staying::Masters, possible.memory_mb())
                .any(|other| {
                    other.id != node.id
                        && least.fits_in(other.capacity)
                        && possible.fits_in(room(other))
                })
    }
}
