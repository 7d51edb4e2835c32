//! Admit: may this application start?
//!
//! A master stays until its application ends, so masters can fill a cluster and leave no job able
//! to finish. Stock schedulers prevent that with a fixed share, which mostly keeps jobs waiting
//! beside empty nodes. Here a master may pass the shipped share under the banker's rule: it must
//! leave room, on some node and in each queue, for the largest container that was possible without
//! it. Then the oldest job can finish whatever it asks for, and after it the next.

use std::cell::OnceCell;

use super::{Request, View, limits};
use crate::ledger::{AccountId, App, Node, Usage};
use crate::wait::Wait;
use crate::workload::{Role, Workload};
use crate::{Resources, Source};

/// A master that has asked for nothing is taken to be starting for this many heartbeats,
const LAUNCH_HEARTBEATS: u64 = 60;
/// or for this many after its own first one.
const FIRST_ASK_HEARTBEATS: u64 = 5;
/// After this many without activity, nothing is kept for what a job merely might ask. It may be
/// waiting for the very application that is held back.
const QUIET_HEARTBEATS: u64 = 30;
/// A task is rarely more than this many times the size of its master.
const LIKELY_TASK_IN_MASTERS: f64 = 4.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// The container will end by itself, or a stock scheduler would have granted it.
    Free,
    /// A master within the share. It leaves room for the tasks that others are known to have.
    WithinShare,
    /// A lasting container of an application that a stock scheduler would not have started yet. It
    /// leaves room for anything that older applications might ask.
    BeyondShare,
}

/// Leave to start, on the nodes that it [allows](Self::allows).
pub(crate) struct Permit<'a> {
    request: Request<'a>,
    standing: Standing,
    cluster_claim: OnceCell<Resources>,
}

pub(crate) fn check(request: Request) -> Result<Permit, Wait> {
    let standing = match request.role() {
        Role::Master => admit_master(request)?,
        role if request.app.may_keep(role) && is_beyond_share(request) => Standing::BeyondShare,
        _ => Standing::Free,
    };
    let permit = Permit { request, standing, cluster_claim: OnceCell::new() };
    match standing == Standing::Free || permit.leaves_room_in_accounts() {
        true => Ok(permit),
        false => Err(Wait::LastRoom),
    }
}

fn admit_master(request: Request) -> Result<Standing, Wait> {
    let Request { view, app, partition, .. } = request;
    let masters = |account: AccountId| view.account(account).usage(partition).masters;
    let with_it = |account: AccountId| masters(account) + request.size();
    // A queue may always start one.
    if masters(app.queue.into()) == Resources::ZERO {
        return Ok(Standing::WithinShare);
    }

    let within_half = |account, limit: Resources| with_it(account).fits_in(limit.scaled(0.5));
    let crowded = !within_half(app.user_account, limits::user_cap(view, app, partition))
        || view
            .queues_above(app)
            .any(|queue| !within_half(queue.into(), limits::ceiling(view, queue, partition)));
    let mut others = view.ledger.apps().values();
    if fits_share(request, with_it(app.queue.into()), with_it(app.user_account)) {
        let lacks_room = |other: &App| {
            let stalled = other.stall.is_some_and(|stall| stall.main.wait.is_for_room());
            other.queue == app.queue && other.asking && stalled
        };
        match crowded && others.any(lacks_room) {
            true => Err(Wait::TooManyMasters),
            false => Ok(Standing::WithinShare),
        }
    } else if view.queue(app).master_share.is_ceiling {
        Err(Wait::MasterShare)
    } else if crowded {
        Err(Wait::TooManyMasters)
    } else if others.any(|other| may_be_gathering(view, other)) {
        Err(Wait::OthersStarting)
    } else {
        Ok(Standing::BeyondShare)
    }
}

/// Whether masters of these totals are within the queue's share and the user's, as Capacity
/// works them out.
fn fits_share(request: Request, in_queue: Resources, of_user: Resources) -> bool {
    let Request { view, app, partition, .. } = request;
    let queue = view.queue(app);
    let share_of = |part: f64| {
        let whole = view.cluster()[partition].capacity;
        whole.scaled(part * queue.master_share.share).rounded_up(view.config.minimum_allocation)
    };
    let user_part = queue.user_limit_factor.map_or(1.0, |factor| {
        let (users, _) = limits::active_users(view, app, partition);
        factor * queue.minimum_user_share.max(1.0 / users)
    });
    in_queue.fits_in(share_of(queue.ceiling))
        && of_user.fits_in(share_of(queue.guarantee * user_part))
}

/// Whether a running application's master, with the older ones of its queue, is over the share.
fn is_beyond_share(request: Request) -> bool {
    let Request { view, app, .. } = request;
    let Some(master) = app.master else {
        return false;
    };
    let home = view.cluster()[view.ledger.containers()[&master.container].node].partition;
    let request = Request { partition: home, ..request };
    let masters = |account: AccountId| view.account(account).usage(home).masters;
    let (mut in_queue, mut of_user) = (masters(app.queue.into()), masters(app.user_account));
    if fits_share(request, in_queue, of_user) {
        return false;
    }
    let others = view.ledger.apps().values();
    for younger in others.filter(|other| other.queue == app.queue && is_older(app, other)) {
        in_queue -= masters(younger.account);
        if younger.user_account == app.user_account {
            of_user -= masters(younger.account);
        }
    }
    in_queue != masters(app.account) && !fits_share(request, in_queue, of_user)
}

fn is_older(app: &App, other: &App) -> bool {
    app.master.zip(other.master).is_some_and(|(own, other)| own.seniority < other.seniority)
}

/// Whether its master runs, and has not yet had the time to say what it needs.
fn is_starting(view: View, app: &App) -> bool {
    let has_had_time = app.master.is_none_or(|master| match master.first_heartbeat {
        Some(first) => view.has_been(FIRST_ASK_HEARTBEATS, first),
        None => view.has_been(LAUNCH_HEARTBEATS, master.granted),
    });
    !has_had_time && app.seen.largest_task == Resources::ZERO
}

/// Whether it might be collecting containers that can do nothing until it has them all.
fn may_be_gathering(view: View, app: &App) -> bool {
    let holds_on = app.workload != Workload::MapReduce && !app.seen.a_task_succeeded;
    holds_on && (app.asking || is_starting(view, app))
}

/// The largest task that is likely of a job that has shown only the size of its master.
fn likely_task(view: View, master: Resources) -> Resources {
    let likely = master.scaled(LIKELY_TASK_IN_MASTERS).max(view.ledger.largest_task());
    likely.min(view.config.largest_charge())
}

/// The task that `app` is expected to need room for.
fn expected_task(view: View, app: &App) -> Resources {
    let quiet = view.has_been(QUIET_HEARTBEATS, app.seen.active_at);
    let known = app.seen.largest_task;
    if is_starting(view, app) {
        likely_task(view, view.account(app.account).total(|usage| usage.masters))
    } else if (quiet && !app.asking && app.running_tasks() == 0)
        || !could_ever_run(view, app, known)
    {
        Resources::ZERO
    } else if app.workload == Workload::MapReduce && !app.seen.has_reducers && !quiet {
        // Reducers are commonly twice the size of maps, and are asked for later.
        (known + known).min(view.config.largest_charge())
    } else {
        known
    }
}

/// Whether `app` could have a container of this size if no other application ran. Room kept for
/// one that it could not would be kept for ever.
fn could_ever_run(view: View, app: &App, size: Resources) -> bool {
    let master = app.master.map(|master| &view.ledger.containers()[&master.container]);
    let holds = |node: &Node| {
        let own = master.filter(|master| master.node == node.id);
        let room = node.capacity - own.map_or(Resources::ZERO, |master| master.size);
        !app.shuns(node) && size.fits_in(room)
    };
    view.cluster().partitions().any(|(partition, nodes)| {
        let own = view.account(app.account).usage(partition).masters;
        let is_under = |queue| size.fits_in(limits::ceiling(view, queue, partition) - own);
        nodes.could_hold(size)
            && view.queues_above(app).all(is_under)
            && view.cluster().open(partition).any(holds)
    })
}

impl Permit<'_> {
    /// Whether the container may go on `node`.
    pub fn allows(&self, node: &Node) -> bool {
        let largest = self.request.view.config.largest_charge();
        // Other lasting containers may end after all, and then a master must not be in the way.
        let keeps = |wanted| {
            self.keeps_a_node(node, |usage| usage.lasting, wanted, Resources::ZERO)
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
        self.keeps_a_node(node, |usage| usage.masters, wanted, wanted.min(node.capacity))
    }

    fn is_extra_master(&self) -> bool {
        self.standing == Standing::BeyondShare && self.request.role() == Role::Master
    }

    /// Whether, beside the containers that `stay`, `node` or another of the `least` size could still
    /// hold as much of `wanted` as `node` can now.
    fn keeps_a_node(
        &self,
        node: &Node,
        stay: fn(&Usage) -> Resources,
        wanted: Resources,
        least: Resources,
    ) -> bool {
        let room = |node: &Node| node.capacity - stay(&node.usage);
        let possible = wanted.min(room(node));
        let mut others = self.request.view.cluster().open(node.partition);
        possible.fits_in(room(node) - self.request.size())
            || others.any(|other| {
                other.id != node.id
                    && least.fits_in(other.capacity)
                    && possible.fits_in(room(other))
            })
    }

    fn leaves_room_in_accounts(&self) -> bool {
        let Request { view, app, partition, .. } = self.request;
        let (size, largest) = (self.request.size(), view.config.largest_charge());
        let keeps = |room: Resources, wanted: Resources| wanted.min(room).fits_in(room - size);
        let mut capped =
            view.queues_above(app).filter(|queue| view.config.queues[queue.0].ceiling < 1.0);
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
                Standing::WithinShare | Standing::Free => expected_task(view, other),
            });
        claims.fold(Resources::ZERO, Resources::max)
    }
}
