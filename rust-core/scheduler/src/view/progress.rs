//! Progress: can an application go on, and what must end first?
//!
//! This is the one meaning of "safe". Admission, gangs, reservations, recalls and preemption each
//! put a [`Need`] to it, and differ only in what they suppose.
//!
//! For example, two nodes of 4 GB each hold an ApplicationMaster of 2 GB, and the first job asks
//! for a 3 GB map. No task's end would make that room. If the second ApplicationMaster is a loan,
//! the need's horizon is [`Horizon::Loans`], and otherwise [`Horizon::Applications`].

use std::cmp::Reverse;

use frugal_model::{ContainerId, NodeId, PartitionId, Resources, Role};
use rustc_hash::FxHashMap;

use super::{Members, Request, View, limits};
use crate::ledger::{AccountId, App, Ask, Container, Loan, Node, Status, Staying, Tenant, Usage};

/// What has ended. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Horizon {
    /// The tasks, which end by themselves.
    Tasks,
    /// The lasting containers that are loans, and that the application may have recalled.
    Loans,
    /// Every container but ApplicationMasters'.
    Executors,
    /// Every other application.
    Applications,
}

/// Containers that an application needs at once: one, or a gang's.
pub(crate) struct Need<'a> {
    view: View<'a>,
    pub app: &'a App,
    /// Any one of these will do.
    partitions: Vec<PartitionId>,
    /// The largest first.
    parts: Vec<Part<'a>>,
    /// Whether they are of no use without those that it has.
    keeps_own: bool,
}

#[derive(Clone, Copy)]
struct Part<'a> {
    size: Resources,
    count: i64,
    /// None if it has not been asked for yet.
    request: Option<Request<'a>>,
}

impl<'a> Need<'a> {
    /// All that the application now asks for, without speculative copies.
    pub fn all(view: View<'a>, app: &'a App) -> Vec<Self> {
        if app.awaited_gang().is_some() {
            return Self::together(Members::of_gang(view, app));
        }
        let asks = app.wanted().filter(|(_, ask)| !ask.is_for_copies);
        let need = |(key, ask): (_, &Ask)| Self {
            partitions: view.partitions_for(ask).collect(),
            ..Self::of(Request::new(view, app, key, ask.demand.partition))
        };
        asks.map(need).collect()
    }

    /// The same, without reducers while their job has maps to run.
    pub fn blocking(view: View<'a>, app: &'a App) -> impl Iterator<Item = Self> {
        let is_early =
            |need: &Self| need.role() == Some(Role::Reducer) && app.has_unfinished_maps();
        Self::all(view, app).into_iter().filter(move |need| !is_early(need))
    }

    /// One container, in the request's partition.
    pub fn of(request: Request<'a>) -> Self {
        let Request { view, app, partition, .. } = request;
        let part = Part { size: request.size(), count: 1, request: Some(request) };
        Self { view, app, partitions: vec![partition], parts: vec![part], keeps_own: false }
    }

    /// One container that it has not asked for, but is expected to: or its gang, if that is to come.
    pub fn expected(view: View<'a>, app: &'a App, partition: PartitionId, size: Resources) -> Self {
        let count = app.hints.gang.filter(|_| !app.has_begun).unwrap_or(1).into();
        let part = Part { size, count, request: None };
        Self { view, app, partitions: vec![partition], parts: vec![part], keeps_own: false }
    }

    /// All that an application which [may be gathering](App::may_be_gathering) asks for, at once.
    /// Nothing if it could never have that much, since it would then finish under no scheduler.
    pub fn whole(view: View<'a>, app: &'a App) -> Vec<Self> {
        let asks = app.wanted().filter(|_| app.may_be_gathering());
        let members = asks.map(|(key, ask)| Members {
            request: Request::new(view, app, key, ask.demand.partition),
            count: ask.demand.count,
        });
        let mut needs = Self::together(members.collect());
        needs.retain(|need| need.is_met_at(Horizon::Applications));
        needs
    }

    /// One for each partition in which there are members.
    fn together(mut members: Vec<Members<'a>>) -> Vec<Self> {
        members.sort_by_key(|it| (it.request.partition, Reverse(it.request.size().0)));
        let alike = members.chunk_by(|a, b| a.request.partition == b.request.partition);
        let need = |members: &[Members<'a>]| {
            let parts = members.iter().map(|&Members { request, count }| Part {
                size: request.size(),
                count: count.into(),
                request: Some(request),
            });
            Self { parts: parts.collect(), keeps_own: true, ..Self::of(members[0].request) }
        };
        alike.map(need).collect()
    }

    pub fn role(&self) -> Option<Role> {
        self.parts[0].request.map(Request::role)
    }

    /// The room at the nearest horizon at which it is met, and nodes that would do. None means never.
    pub fn nearest_room(&self) -> Option<(Room<'a>, Vec<NodeId>)> {
        use Horizon::*;
        let mut rooms = [Tasks, Loans, Executors, Applications].into_iter().map(|it| self.room(it));
        rooms.find_map(|room| self.nodes_in(&room).map(|nodes| (room, nodes)))
    }

    pub fn is_met_at(&self, horizon: Horizon) -> bool {
        // The nearest needs no look at the loans, and mostly settles it.
        self.is_met_in(&self.room(Horizon::Tasks))
            || (horizon > Horizon::Tasks && self.is_met_in(&self.room(horizon)))
    }

    pub fn room(&self, horizon: Horizon) -> Room<'a> {
        let mut room = Room::at(self.view, self.app, horizon);
        if self.keeps_own && horizon >= Horizon::Executors {
            room.keep_executors_of(self.app);
        }
        room
    }

    pub fn is_met_in(&self, room: &Room) -> bool {
        self.nodes_in(room).is_some()
    }

    /// Nodes on which it would be met, if it would be.
    fn nodes_in(&self, room: &Room) -> Option<Vec<NodeId>> {
        let mut allowed = self.partitions.iter().filter(|&&it| self.is_within_limits(room, it));
        allowed.find_map(|&partition| self.seat(room, partition))
    }

    /// Whether one of its containers would fit on `node` once tasks and loans have ended.
    pub fn could_use(&self, node: &Node) -> bool {
        let room = room_on(self.view, self.app, Horizon::Loans, node);
        let fits = |part: &Part| part.size.fits_in(room) && self.may_use(part, node);
        self.partitions.contains(&node.partition) && self.parts.iter().any(fits)
    }

    /// Whether its queues' maximum capacities and its user's limit would allow it.
    pub fn is_within_limits(&self, room: &Room, partition: PartitionId) -> bool {
        let Self { view, app, .. } = *self;
        let sizes = self.parts.iter().map(|part| part.size.scaled(part.count as f64));
        let total = sizes.fold(Resources::ZERO, |sum, size| sum + size);
        // A user who is not over the limit may have one more container of any size.
        let of_user = room.taken_of(app.user_account, partition) + total - self.parts[0].size;
        // Below this cap the limit grows with the use of the queue.
        let limit = limits::user_cap(view, app, partition);
        // The nodes are the only limit of any other queue, since one that shrank may hold too much.
        let mut capped =
            view.queues_above(app).filter(|&queue| limits::is_capped(view, queue, partition));
        limits::room_under(view, partition, of_user, limit).is_some()
            && total.fits_in(view.cluster()[partition].capacity)
            && capped.all(|queue| {
                let ceiling = limits::ceiling(view, queue, partition);
                total.fits_in(ceiling - room.taken_of(queue.into(), partition))
            })
    }

    fn seat(&self, room: &Room, partition: PartitionId) -> Option<Vec<NodeId>> {
        let cluster = self.view.cluster();
        if !cluster[partition].could_hold(self.parts[0].size) {
            return None;
        }
        let (mut missing, mut used) = (self.parts.clone(), Vec::new());
        let least_mb = self.parts.iter().map(|part| part.size.memory_mb()).min().unwrap_or(0);
        for node in room.nodes_with(partition, least_mb) {
            let whole = room.on(node);
            let mut left = whole;
            for part in &mut missing {
                let count = left.holds(part.size).min(part.count);
                if count > 0 && self.may_use(part, node) {
                    part.count -= count;
                    left -= part.size.scaled(count as f64);
                }
            }
            used.extend((left != whole).then_some(node.id));
            missing.retain(|part| part.count > 0);
            if missing.is_empty() {
                return Some(used);
            }
        }
        None
    }

    fn may_use(&self, part: &Part, node: &Node) -> bool {
        part.request.map_or(!self.app.shuns(node), |request| {
            Request { partition: node.partition, ..request }.locality_at(node).is_some()
        })
    }
}

/// The cluster as it would be for one application at a horizon, perhaps with containers added or
/// taken away.
#[derive(Clone)]
pub(crate) struct Room<'a> {
    view: View<'a>,
    pub horizon: Horizon,
    /// What is taken besides the containers that [stay](Self::staying). It may be negative.
    on_nodes: FxHashMap<NodeId, Resources>,
    of_accounts: FxHashMap<(AccountId, PartitionId), Resources>,
}

impl<'a> Room<'a> {
    pub fn at(view: View<'a>, app: &'a App, horizon: Horizon) -> Self {
        let (on_nodes, of_accounts) = Default::default();
        let mut room = Self { view, horizon, on_nodes, of_accounts };
        let container = |id| &view.ledger.containers()[&id];
        let loans = recallable_loans(view, app).map(container);
        match horizon {
            Horizon::Tasks => {}
            Horizon::Loans => loans.for_each(|it| room.remove(it)),
            Horizon::Executors => {
                loans.filter(|it| it.is_master()).for_each(|it| room.remove(it));
            }
            Horizon::Applications => {
                let own = app.master.map(|master| container(master.container));
                own.filter(|it| !it.is_loan()).into_iter().for_each(|it| room.restore(it));
            }
        }
        room
    }

    /// The same room, once the request has a lasting container on `node`.
    pub fn with(&self, request: Request, node: &Node) -> Self {
        let mut room = self.clone();
        room.take(request.app, node, request.size());
        room
    }

    /// Supposes that the application's executors stay, at a horizon where all others have ended.
    pub fn keep_executors_of(&mut self, app: &App) {
        let containers = app.containers.iter().map(|id| &self.view.ledger.containers()[id]);
        let stays = |it: &&Container| !it.is_master() && it.tenant.is_some_and(|it| it.lasting);
        containers.filter(stays).for_each(|it| self.restore(it));
    }

    pub fn remove(&mut self, container: &Container) {
        self.change(container, Resources::ZERO - container.size);
    }

    pub fn restore(&mut self, container: &Container) {
        self.change(container, container.size);
    }

    pub fn on(&self, node: &Node) -> Resources {
        let more = self.on_nodes.get(&node.id).copied().unwrap_or_default();
        node.capacity - self.staying(&node.usage) - more
    }

    /// The open nodes that may have `mb`, each once.
    fn nodes_with(&self, partition: PartitionId, mb: i64) -> impl Iterator<Item = &'a Node> {
        let cluster = self.view.cluster();
        let (staying, mb) = match self.horizon {
            Horizon::Tasks | Horizon::Loans => (Staying::Lasting, mb),
            Horizon::Executors => (Staying::Masters, mb),
            Horizon::Applications => (Staying::Masters, i64::MIN),
        };
        let unchanged = cluster.with_room_beside(partition, staying, mb);
        let changed = self.on_nodes.keys().map(move |&node| &cluster[node]);
        let changed =
            changed.filter(move |it| it.partition == partition && it.status == Status::Open);
        unchanged.filter(|node| !self.on_nodes.contains_key(&node.id)).chain(changed)
    }

    fn taken_of(&self, account: AccountId, partition: PartitionId) -> Resources {
        let more = self.of_accounts.get(&(account, partition)).copied().unwrap_or_default();
        self.staying(self.view.account(account).usage(partition)) + more
    }

    fn staying(&self, usage: &Usage) -> Resources {
        match self.horizon {
            Horizon::Tasks | Horizon::Loans => usage.lasting,
            Horizon::Executors => usage.masters,
            Horizon::Applications => Resources::ZERO,
        }
    }

    fn change(&mut self, container: &Container, by: Resources) {
        let view = self.view;
        if let Some(tenant) = container.tenant {
            self.take(&view.ledger.apps()[&tenant.app], &view.cluster()[container.node], by);
        }
    }

    fn take(&mut self, app: &App, node: &Node, size: Resources) {
        *self.on_nodes.entry(node.id).or_default() += size;
        for account in self.view.ledger.accounts().upwards(app.account) {
            *self.of_accounts.entry((account, node.partition)).or_default() += size;
        }
    }
}

/// Whether it has no task, and no task's end would give it one.
pub(crate) fn is_stuck(view: View, app: &App) -> bool {
    app.asking
        && app.running_tasks() == 0
        && Need::blocking(view, app).any(|need| !need.is_met_at(Horizon::Tasks))
}

/// What one node would have for `app`, without a look at any other. The horizon is that of loans or
/// of executors.
pub(crate) fn room_on(view: View, app: &App, horizon: Horizon, node: &Node) -> Resources {
    let stays = |container: &&Container| {
        container.tenant.is_some_and(|tenant| {
            tenant.lasting
                && (horizon == Horizon::Loans || tenant.role == Role::Master)
                && !(tenant.loan == Loan::Lent && may_recall(view, app, &tenant))
        })
    };
    view.ledger.containers_on(node).filter(stays).fold(node.capacity, |room, it| room - it.size)
}

/// The lasting loans that may end for the sake of `app`.
pub(crate) fn recallable_loans<'a>(
    view: View<'a>,
    app: &'a App,
) -> impl Iterator<Item = ContainerId> + use<'a> {
    view.ledger.lasting_loans().iter().copied().filter(move |id| {
        view.ledger.containers()[id].tenant.is_some_and(|loan| may_recall(view, app, &loan))
    })
}

/// A stock scheduler would have served an admitted application before any that is not, or that is
/// younger. An older one gives way only when it has no task and can get none, which may be because
/// of `app`. So does any admitted MapReduce job, since it would otherwise end by itself.
fn may_recall(view: View, app: &App, loan: &Tenant) -> bool {
    let borrower = &view.ledger.apps()[&loan.app];
    app.admission.is_admitted
        && match borrower.id == app.id {
            true => loan.role == Role::Master && app.running_tasks() == 0,
            false if !borrower.admission.is_admitted => true,
            false if borrower.workload.resumes_its_work() && !is_stuck(view, borrower) => false,
            false => app.seniority() < borrower.seniority() || view.is_starved(borrower),
        }
}
