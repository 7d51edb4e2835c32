//! Gathers a report in slices of bounded work, so that the engine can schedule between them.
//!
//! A slice takes the next queues, nodes and applications in the order of their ids. So a report has
//! once each that exists throughout, as it was at some moment of the survey.

use std::ops::Bound;
use std::sync::Arc;

use frugal_config::Config;
use frugal_model::{AppId, NodeId, QueueId};

use crate::energy::{Book, Job};
use crate::health::Health;
use crate::ledger::{AccountId, App, Node};
use crate::stages::reclaim::preempt::Shortfalls;
use crate::view::View;

/// The work of a slice that holds scheduling up for about a millisecond at most.
pub const SLICE_WORK: usize = 256;

/// A report that is being gathered from one engine. It borrows nothing of that.
///
/// Give it to [`Engine::gather`](crate::Engine::gather) until that says it is complete. Sorting
/// and all else that takes the whole of it is left to [`take`](Self::take).
pub struct Survey<R> {
    begin: Box<dyn Fn() -> Box<dyn Gather<Report = R>> + Send>,
    gather: Box<dyn Gather<Report = R>>,
    position: Position,
    /// The settings under which it began.
    config: Option<Arc<Config>>,
}

/// What one kind of report collects.
pub(crate) trait Gather: Send {
    type Report;

    /// Goes on from where the last slice ended.
    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd>;

    fn take(&mut self) -> Self::Report;
}

/// The slice has done its work, and the report needs another.
pub(crate) struct SliceEnd;

impl<R> Survey<R> {
    pub(super) fn of(gather: impl Gather<Report = R> + Clone + 'static) -> Self {
        let begin = move || Box::new(gather.clone()) as Box<dyn Gather<Report = R>>;
        Self {
            gather: begin(),
            begin: Box::new(begin),
            position: Position::default(),
            config: None,
        }
    }

    /// Whether it is complete.
    pub(crate) fn advance(&mut self, sources: Sources, work: usize) -> bool {
        // Queues are known by their positions, which other settings change.
        let is_among_queues = matches!(self.position.queue, Cursor::After(_));
        let is_stale = |config| is_among_queues && !Arc::ptr_eq(config, sources.config);
        let is_first = self.config.as_ref().is_none_or(is_stale);
        if is_first {
            (self.gather, self.position) = ((self.begin)(), Position::default());
            self.config = Some(Arc::clone(sources.config));
        }
        let slice = &mut Slice { sources, is_first, position: &mut self.position, work };
        self.gather.gather(slice).is_ok()
    }

    /// The report, of what has been gathered since this was last called.
    pub fn take(&mut self) -> R {
        self.gather.take()
    }
}

/// All that reports are made of.
#[derive(Clone, Copy)]
pub(crate) struct Sources<'a> {
    pub view: View<'a>,
    pub config: &'a Arc<Config>,
    pub classes: &'a super::Classes,
    pub energy: &'a Book,
    pub recent: &'a super::Recent,
    pub health: &'a Health,
    pub history: &'a super::Chronicle,
    pub preemptions: &'a super::Preemptions,
    pub shortfalls: &'a Shortfalls,
}

/// One turn at the engine. Each `next` method ends the slice if its work is done.
pub(crate) struct Slice<'a> {
    pub sources: Sources<'a>,
    pub is_first: bool,
    position: &'a mut Position,
    /// What is left of its work. Each thing that is visited counts as one.
    work: usize,
}

#[derive(Default)]
struct Position {
    queue: Cursor<usize>,
    account: Cursor<usize>,
    node: Cursor<NodeId>,
    app: Cursor<AppId>,
    job: Cursor<String>,
}

#[derive(Default)]
enum Cursor<K> {
    #[default]
    Start,
    After(K),
    End,
}

impl<K> Cursor<K> {
    /// Moves to the first thing that `find` has from a bound on.
    fn next<T>(
        &mut self,
        work: &mut usize,
        find: impl FnOnce(Bound<&K>) -> Option<(K, T)>,
    ) -> Result<Option<T>, SliceEnd> {
        let from = match &*self {
            Self::Start => Bound::Unbounded,
            Self::After(last) => Bound::Excluded(last),
            Self::End => return Ok(None),
        };
        *work = work.checked_sub(1).ok_or(SliceEnd)?;
        let (key, found) = find(from).unzip();
        *self = key.map_or(Self::End, Self::After);
        Ok(found)
    }
}

impl Cursor<usize> {
    fn next_below(&mut self, work: &mut usize, end: usize) -> Result<Option<usize>, SliceEnd> {
        self.next(work, |from| {
            let at = if let Bound::Excluded(last) = from { last + 1 } else { 0 };
            (at < end).then_some((at, at))
        })
    }
}

impl<'a> Slice<'a> {
    /// Counts what a visit took besides, such as a node's containers.
    pub fn spend(&mut self, work: usize) {
        self.work = self.work.saturating_sub(work);
    }

    pub fn next_queue(&mut self) -> Result<Option<QueueId>, SliceEnd> {
        let end = self.sources.config.queues.len();
        Ok(self.position.queue.next_below(&mut self.work, end)?.map(QueueId))
    }

    pub fn next_account(&mut self) -> Result<Option<AccountId>, SliceEnd> {
        let end = self.sources.view.ledger.accounts().ids().len();
        Ok(self.position.account.next_below(&mut self.work, end)?.map(AccountId))
    }

    pub fn next_node(&mut self) -> Result<Option<&'a Node>, SliceEnd> {
        let ledger = self.sources.view.ledger;
        self.position
            .node
            .next(&mut self.work, |from| ledger.first_node(from).map(|it| (it.id, it)))
    }

    /// With its asks counted.
    pub fn next_app(&mut self) -> Result<Option<&'a App>, SliceEnd> {
        let ledger = self.sources.view.ledger;
        let find = |from: Bound<&AppId>| ledger.first_app(from).map(|it| (it.id, it));
        let app = self.position.app.next(&mut self.work, find)?;
        self.spend(app.map_or(0, |app| app.asks.len()));
        Ok(app)
    }

    /// The energy accounts, by YARN's id. They outlast their applications.
    pub fn next_job(&mut self) -> Result<Option<&'a Job>, SliceEnd> {
        let energy = self.sources.energy;
        let find = |from: Bound<&String>| {
            energy.first_job(from).map(|job| (job.submission.id.clone(), job))
        };
        self.position.job.next(&mut self.work, find)
    }
}
