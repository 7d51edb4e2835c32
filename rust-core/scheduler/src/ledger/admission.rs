//! Which applications have been let in, and which of those wait, in first-come order.

use std::cmp::Reverse;
use std::mem;

use super::{AccountId, App, Ledger};
use crate::workload::Workload;
use crate::{AppId, Millis, PartitionId, QueueId, Resources};

/// So many ended jobs show what the next one may be like.
const SIZES_KEPT: usize = 32;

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
    listed: Option<Asker>,
}

/// A place in the Capacity Scheduler's first-come order. Lower goes first.
pub(crate) type Seniority = (Reverse<i32>, u64);

/// An admitted application that wants a container. The flag is set for MapReduce.
pub(super) type Asker = (QueueId, bool, Seniority, AppId);

/// How large a job is.
#[derive(Clone, Copy)]
pub(crate) struct JobSize {
    /// Its work, in milliseconds of the whole cluster.
    pub work_ms: f64,
    /// The share of the cluster that it first asked for.
    pub width: f64,
    pub user: AccountId,
}

impl Ledger {
    /// The applications that are admitted, or run on loan.
    pub fn active(&self) -> impl Iterator<Item = &App> {
        self.active.iter().map(|id| &self.apps[id])
    }

    /// Those that are not admitted, in first-come order.
    pub fn unadmitted(&self) -> Vec<AppId> {
        let mut apps = Vec::from_iter(self.unadmitted.iter().map(|id| &self.apps[id]));
        apps.sort_by_key(|app| app.seniority());
        apps.into_iter().map(|app| app.id).collect()
    }

    /// The admitted applications of its queue that come before `app` and want a container:
    /// MapReduce's last, if they are to be included.
    pub fn older_askers(&self, app: &App, mapreduce_too: bool) -> impl Iterator<Item = &App> {
        let (queue, own) = (app.queue, app.seniority());
        let kinds = [false, true].into_iter().take(1 + usize::from(mapreduce_too));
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
        self.unadmitted.remove(&id);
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
        let is_admitted = app.admission.is_admitted;
        let asker = (app.queue, app.workload == Workload::MapReduce, app.seniority(), id);
        let new = (is_admitted && app.wants_anything()).then_some(asker);
        let old = mem::replace(&mut app.admission.listed, new);
        if old != new {
            old.inspect(|old| _ = self.askers.remove(old));
            self.askers.extend(new);
        }
        match is_admitted || app.master.is_some() {
            true => self.active.insert(id),
            false => self.active.remove(&id),
        };
    }

    /// Forgets an application that wants nothing.
    pub(super) fn unlist(&mut self, app: &App) {
        self.active.remove(&app.id);
        self.unadmitted.remove(&app.id);
        if let Some(size) = app.size {
            self.recent_sizes.push_front(JobSize { work_ms: app.spent_ms, ..size });
            self.recent_sizes.truncate(SIZES_KEPT);
        }
    }
}
