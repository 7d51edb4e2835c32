//! Which applications have been let in, and which of those wait, in first-come order.

use std::cmp::Reverse;
use std::mem;

use frugal_model::{AppId, Millis, PartitionId, QueueId, Resources};

use super::partition::replace;
use super::{App, Ledger};

/// So many ended jobs of a user show what the next one may be like.
const SIZES_KEPT: usize = 32;
const USERS_KEPT: usize = 8;

/// How an application stands with the rules of a stock scheduler.
#[derive(Clone, Copy, Default)]
pub(crate) struct Admission {
    /// Whether a stock scheduler would have started it by now. Until then all that it holds is lent.
    pub is_admitted: bool,
    /// Its ApplicationMaster's partition and size, unless that is unmanaged or not yet asked for.
    pub master: Option<(PartitionId, Resources)>,
    /// Whether an attempt of it has ended, or a lasting loan was recalled.
    pub has_restarted: bool,
    /// Until when it gets no container, because its ApplicationMaster is to be recalled.
    pub draining_until: Millis,
    /// For how long its user's younger jobs have had room that it waited for.
    pub passed_ms: f64,
    listed: Listed,
}

/// A place in the Capacity Scheduler's first-come order. Lower goes first.
pub(crate) type Seniority = (Reverse<i32>, u64);

/// An admitted application that wants a container, and whether it can work with one at a time.
pub(super) type Asker = (QueueId, bool, Seniority, AppId);

/// An application's entries in the ledger's lists.
#[derive(Clone, Copy, Default)]
struct Listed {
    active: Option<(QueueId, AppId)>,
    unadmitted: Option<(Seniority, AppId)>,
    asker: Option<Asker>,
}

/// How large a job is.
#[derive(Clone, Copy)]
pub(crate) struct JobSize {
    /// Its work, in milliseconds of the whole cluster.
    pub work_ms: f64,
    /// The share of the cluster that it first asked for.
    pub width: f64,
    pub user: u64,
}

impl Ledger {
    /// The applications that are admitted, or run on loan.
    pub fn active(&self) -> impl Iterator<Item = &App> {
        self.active.iter().map(|(_, id)| &self.apps[id])
    }

    /// Those of one queue, the oldest first.
    pub fn active_in(&self, queue: QueueId) -> impl Iterator<Item = &App> + Clone {
        let range = (queue, AppId(0))..=(queue, AppId(u32::MAX));
        self.active.range(range).map(|(_, id)| &self.apps[id])
    }

    /// Those of all other queues.
    pub fn active_beside(&self, queue: QueueId) -> impl Iterator<Item = &App> {
        let before = self.active.range(..(queue, AppId(0)));
        let after = self.active.range((QueueId(queue.0 + 1), AppId(0))..);
        before.chain(after).map(|(_, id)| &self.apps[id])
    }

    /// Those that are not admitted, in first-come order.
    pub fn unadmitted(&self) -> impl Iterator<Item = &App> {
        self.unadmitted.iter().map(|(_, id)| &self.apps[id])
    }

    /// The admitted applications of its queue that come before `app` and want a container:
    /// those that may need several at once, and then, if wanted, the `others_too`.
    pub fn older_askers(&self, app: &App, others_too: bool) -> impl Iterator<Item = &App> {
        let (queue, own) = (app.queue, app.seniority());
        let kinds = [false, true].into_iter().take(1 + usize::from(others_too));
        let older = kinds.flat_map(move |kind| {
            let bound = |seniority| (queue, kind, seniority, AppId(0));
            self.askers.range(bound((Reverse(i32::MAX), 0))..bound(own))
        });
        older.map(|(.., id)| &self.apps[id])
    }

    pub fn recent_sizes(&self) -> impl Iterator<Item = JobSize> {
        self.recent_sizes.iter().copied()
    }

    pub fn admit(&mut self, id: AppId) {
        self.app_mut(id).admission.is_admitted = true;
        self.relist(id);
    }

    pub fn drain(&mut self, id: AppId, until: Millis) {
        self.app_mut(id).admission.draining_until = until;
    }

    pub fn note_passed(&mut self, id: AppId, time_ms: f64) {
        self.app_mut(id).admission.passed_ms += time_ms;
    }

    /// Call this when an application's admission, master, queue, priority or wish to have any
    /// container may have changed.
    pub(super) fn relist(&mut self, id: AppId) {
        let app = self.apps.get_mut(&id).expect("the application is known");
        let (is_admitted, seniority) = (app.admission.is_admitted, app.seniority());
        let asker = (app.queue, app.workload.can_work_with_one_container(), seniority, id);
        let new = Listed {
            active: app.is_active().then_some((app.queue, id)),
            unadmitted: (!is_admitted).then_some((seniority, id)),
            asker: (is_admitted && app.wants_anything()).then_some(asker),
        };
        let old = mem::replace(&mut app.admission.listed, new);
        self.move_entries(old, new);
    }

    fn move_entries(&mut self, old: Listed, new: Listed) {
        replace(&mut self.active, [old.active, new.active]);
        replace(&mut self.unadmitted, [old.unadmitted, new.unadmitted]);
        replace(&mut self.askers, [old.asker, new.asker]);
    }

    /// Forgets an application that has ended, except for its size.
    pub(super) fn unlist(&mut self, app: &App) {
        self.move_entries(app.admission.listed, Listed::default());
        self.recent_tasks.push_front(app.seen.largest_task);
        self.recent_tasks.truncate(SIZES_KEPT);
        let tasks = self.active().map(|it| it.seen.largest_task);
        self.largest_task =
            tasks.chain(self.recent_tasks.iter().copied()).fold(Resources::ZERO, Resources::max);
        if let Some(size) = app.size {
            self.recent_sizes.push_front(JobSize { work_ms: app.spent_ms, ..size });
            // Or a user whose jobs are held back would be judged by its running, large ones alone.
            let mut own = 0;
            self.recent_sizes.retain(|it| {
                own += usize::from(it.user == size.user);
                it.user != size.user || own <= SIZES_KEPT
            });
            self.recent_sizes.truncate(SIZES_KEPT * USERS_KEPT);
        }
    }
}
