//! The room that an admitted container must leave, on nodes and under limits.

use std::cell::OnceCell;

use super::needs::{expected_task, is_starting, likely_task};
use super::{Standing, is_older};
use crate::ledger::{AccountId, App, Node, Usage};
use crate::stages::{Request, limits};
use crate::workload::Role;
use crate::{Resources, Source};

/// Leave to start, on the nodes that it [allows](Self::allows).
pub(crate) struct Permit<'a> {
    request: Request<'a>,
    standing: Standing,
    cluster_claim: OnceCell<Resources>,
}

impl<'a> Permit<'a> {
    /// Nothing if it would take the last room of its queue or its user.
    pub(super) fn new(request: Request<'a>, standing: Standing) -> Option<Self> {
        let permit = Self { request, standing, cluster_claim: OnceCell::new() };
        (standing == Standing::Free || permit.leaves_room_in_accounts()).then_some(permit)
    }

    /// Whether the container may go on `node`.
    pub fn allows(&self, node: &Node) -> bool {
        let largest = self.request.view.config.largest_charge();
        // Other lasting containers may end after all, and then a master must not be in the way.
        let keeps = |wanted| {
            keeps_a_node(self.request, node, |usage| usage.lasting, wanted, Resources::ZERO)
                && (self.request.role() != Role::Master || self.spares(node, wanted))
        };
        let cluster_claim = || *self.cluster_claim.get_or_init(|| self.claim(AccountId::ROOT));
        self.standing == Standing::Free
            || ((!self.is_extra_master() || self.spares(node, largest))
                && (keeps(largest) || keeps(cluster_claim())))
    }

    /// Whether a master on `node` is out of the way of its own job's tasks, whose size is not yet
    /// known. While the node's speed is a guess from its size, that means of the largest that is
    /// possible. A node that is known to be fast is given up only for one that is likely.
    pub fn spares_its_tasks(&self, node: &Node) -> bool {
        let view = self.request.view;
        let wanted = match node.rating.cpu_source {
            Source::Size => view.config.largest_charge(),
            _ => likely_task(view, self.request.size()),
        };
        self.spares(node, wanted)
    }

    /// Whether a master on `node` leaves `wanted` as possible as it is. The masters that are there
    /// will leave, so only a node that is as large can stand in for it.
    fn spares(&self, node: &Node, wanted: Resources) -> bool {
        keeps_a_node(self.request, node, |usage| usage.masters, wanted, wanted.min(node.capacity))
    }

    fn is_extra_master(&self) -> bool {
        self.standing == Standing::BeyondShare && self.request.role() == Role::Master
    }

    fn leaves_room_in_accounts(&self) -> bool {
        let Request { view, app, partition, .. } = self.request;
        let (size, largest) = (self.request.size(), view.config.largest_charge());
        let keeps = |room: Resources, wanted: Resources| wanted.min(room).fits_in(room - size);
        let mut capped =
            view.queues_above(app).filter(|&queue| limits::is_capped(view, queue, partition));
        let queues_do = capped.all(|queue| {
            let ceiling = limits::ceiling(view, queue, partition);
            let usage = view.account(queue).usage(partition);
            let room = ceiling - usage.lasting;
            // Where it does not fit at all, the ceiling is the better reason.
            !size.fits_in(room)
                || ((!self.is_extra_master() || keeps(ceiling - usage.masters, largest))
                    && (keeps(room, largest) || keeps(room, self.claim(queue.into()))))
        });
        // A user who is not over the limit can have one more container of any size.
        let of_user = view.account(app.user_account).usage(partition).lasting + size;
        queues_do
            && (of_user.fits_in(limits::user_cap(view, app, partition))
                || self.claim(app.user_account) == Resources::ZERO)
    }

    /// The room to leave for the other applications under `account`. One whose lasting
    /// containers, besides its master's, could hold its largest task can finish in those.
    fn claim(&self, account: AccountId) -> Resources {
        let Request { view, app, .. } = self.request;
        let needs_room = |other: &&App| {
            let own = view.account(other.account).total(|usage| usage.lasting - usage.masters);
            (other.master.is_some() || other.asking || other.running_tasks() > 0)
                && other.id != app.id
                && (own == Resources::ZERO || !other.seen.largest_task.fits_in(own))
                && view.ledger.accounts().upwards(other.account).any(|above| above == account)
        };
        let claims =
            view.ledger.apps().values().filter(needs_room).map(|other| match self.standing {
                Standing::BeyondShare if is_older(app, other) => Resources::ZERO,
                Standing::BeyondShare => view.config.largest_charge(),
                // A share is one queue's, so it is no bound on the masters of several together.
                _ if other.queue != app.queue && is_starting(view, other) => {
                    view.config.largest_charge()
                }
                Standing::WithinShare | Standing::Free => expected_task(view, other),
            });
        claims.fold(Resources::ZERO, Resources::max)
    }
}

/// Whether, beside the containers that `stay` and the request's, `node` or another of the `least`
/// size could still hold as much of `wanted` as `node` can now.
pub(crate) fn keeps_a_node(
    request: Request,
    node: &Node,
    stay: fn(&Usage) -> Resources,
    wanted: Resources,
    least: Resources,
) -> bool {
    let room = |node: &Node| node.capacity - stay(&node.usage);
    let possible = wanted.min(room(node));
    let mut others = request.view.cluster().open(node.partition);
    possible.fits_in(room(node) - request.size())
        || others.any(|other| {
            other.id != node.id && least.fits_in(other.capacity) && possible.fits_in(room(other))
        })
}
