//! The one filter chain: may this container go on that node, and if not, why?
//!
//! Single grants, gangs, packing, reservations and preemption all call it, and differ only in the
//! room that they [suppose](WhatIf). A request that no node takes waits for the furthest filter
//! that any node reached.

use frugal_model::{Resources, Role};

use super::admit::{Objection, Permit};
use super::gate::Gate;
use super::{crowd, lend};
use crate::hold::{Hold, Until};
use crate::ledger::{Node, Placement};
use crate::view::progress::{Horizon, room_on};
use crate::view::{Offer, Request, SAMPLED};
use crate::wait::Wait;

/// The filter that failed. A later one is nearer to a grant.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unfit {
    /// The node is silent, draining, failing, or too small even when empty.
    Closed,
    /// A blacklist, strict locality or a placement constraint excludes it.
    RuledOut,
    MastersInTheWay,
    Admission(Objection),
    NoRoom,
    Strained,
    Gated,
    BusyCores,
}

/// A node as it is, or as it would be.
#[derive(Clone, Copy)]
pub(crate) struct WhatIf<'a> {
    pub room: Resources,
    pub tasks: u32,
    /// The application's containers that are granted just before this one.
    pub peers: &'a [Placement],
}

pub(crate) struct Filter<'a> {
    pub request: Request<'a>,
    pub permit: Permit<'a>,
    gate: Gate,
    /// Whether the request would rather wait than slow down the jobs that come before it.
    pub minds_crowds: bool,
}

impl<'a> Filter<'a> {
    pub fn new(request: Request<'a>, permit: Permit<'a>, gate: Gate, minds_crowds: bool) -> Self {
        Self { request, permit, gate, minds_crowds }
    }

    /// Without the filters that hold a container back for others' sake. It is for a gang, which
    /// holds nothing until it can run, and for room that is preempted.
    pub fn basic(request: Request<'a>) -> Self {
        Self::new(request, Permit::anywhere(request), Gate::Open, false)
    }

    /// Whether the container could start on `node` now, in its own room or in room that is lent.
    pub fn now(&self, node: &'a Node) -> Result<Offer<'a>, Unfit> {
        let Request { app, key, .. } = self.request;
        let is_lent = !self.request.has_room_on(node) && lend::offers(self.request, node);
        let room = if is_lent { node.free() } else { node.available_to(app.id, key) };
        self.check(node, WhatIf { room, tasks: node.load.tasks, peers: &[] })
    }

    /// The whole chain. Room is the cheapest to check, so it is checked out of turn.
    pub fn check(&self, node: &'a Node, what_if: WhatIf) -> Result<Offer<'a>, Unfit> {
        let request = self.request;
        require(request.size().fits_in(what_if.room), Unfit::NoRoom)?;
        let offer = self.admitted(self.usable(node, what_if.peers)?)?;
        require(what_if.tasks < node.rating.most_tasks || self.passes_strain(), Unfit::Strained)?;
        require(self.gate.allows(request, node), Unfit::Gated)?;
        require(!self.minds_crowds || crowd::allows(request, node), Unfit::BusyCores)?;
        Ok(offer)
    }

    /// The part of the chain that no task's end would change.
    pub fn ever(&self, node: &'a Node) -> Option<Offer<'a>> {
        self.usable(node, &[]).and_then(|offer| self.admitted(offer)).ok()
    }

    /// The hold of a request that no node takes, given the `furthest` failure among those tried.
    pub fn hold(&self, furthest: Option<Unfit>) -> Hold {
        let request = self.request;
        let furthest = match furthest {
            // A reducer must not reserve room, or hold its turn, against its own maps.
            _ if request.role() == Role::Reducer && request.app.awaits_maps() => Unfit::Gated,
            Some(unfit) if unfit > Unfit::NoRoom => unfit,
            _ => self.furthest_of_all(),
        };
        let (until, reason) = match furthest {
            Unfit::Closed => (Until::Change, Wait::NoOpenNode),
            Unfit::RuledOut => (Until::Change, Wait::NoAllowedNode),
            Unfit::MastersInTheWay => (Until::MastersEnd, Wait::MastersInTheWay),
            Unfit::Admission(Objection::LastRoom) => (Until::OthersAreSafe, Wait::LastRoom),
            Unfit::Admission(Objection::OlderFirst) => (Until::SpareRoom, Wait::OlderFirst),
            Unfit::NoRoom => (Until::Room, Wait::NoRoom),
            Unfit::Strained => (Until::Room, Wait::Strained),
            Unfit::Gated => (Until::MapsEnd, Wait::MapsFirst),
            Unfit::BusyCores => (Until::JobsAhead, Wait::BusyCores),
        };
        Hold { until, reason }
    }

    fn usable(&self, node: &'a Node, peers: &[Placement]) -> Result<Offer<'a>, Unfit> {
        let request = self.request;
        require(request.is_open(node) && request.size().fits_in(node.capacity), Unfit::Closed)?;
        let locality = request.locality_beside(node, peers).ok_or(Unfit::RuledOut)?;
        Ok(Offer { node, locality })
    }

    fn admitted(&self, offer: Offer<'a>) -> Result<Offer<'a>, Unfit> {
        self.permit.objection(offer.node).map_or(Ok(offer), |it| Err(Unfit::Admission(it)))
    }

    /// The containers on a node may never end, or may need this one, so a job that is stuck does.
    fn passes_strain(&self) -> bool {
        let Request { view, app, .. } = self.request;
        app.maps.running == 0 && view.is_quiet(app)
    }

    /// It stops at the first node that lacks only room, which is mostly the first of all; or once
    /// admission, which is dear to ask, has objected to many.
    fn furthest_of_all(&self) -> Unfit {
        let (request, view) = (self.request, self.request.view);
        let passes = |node: &'a Node| {
            let offer = self.usable(node, &[])?;
            let fits = request.size().fits_in(node.capacity - node.usage.masters)
                || request.size().fits_in(room_on(view, request.app, Horizon::Executors, node));
            require(fits, Unfit::MastersInTheWay)?;
            // A map that yields to an older application may still borrow what is reserved for that.
            let may_borrow = request.role() == Role::Map && !request.has_room_on(node);
            match self.admitted(offer) {
                Err(Unfit::Admission(Objection::OlderFirst)) if may_borrow => Ok(offer),
                verdict => verdict,
            }
        };
        let (mut furthest, mut objections) = (Unfit::Closed, 0);
        for node in view.cluster().open(request.partition) {
            let Err(unfit) = passes(node) else { return Unfit::NoRoom };
            furthest = furthest.max(unfit);
            objections += usize::from(matches!(unfit, Unfit::Admission(_)));
            if objections == SAMPLED {
                break;
            }
        }
        furthest
    }
}

fn require(holds: bool, otherwise: Unfit) -> Result<(), Unfit> {
    if holds { Ok(()) } else { Err(otherwise) }
}
