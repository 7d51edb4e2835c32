//! What has happened lately: running totals, and the containers that ended last.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use frugal_model::{Millis, NodeId, Outcome, Role, Submission};
use serde::{Deserialize, Serialize};

use super::survey::{Gather, Slice, SliceEnd, Sources, Survey};
use crate::energy::Joules;
use crate::estimator::Estimator;
use crate::ledger::{Container, Loan, Tenant};
use crate::view::View;

/// The timeline has at most so many ended containers, and as many that run.
const SPANS_KEPT: usize = 1000;
/// The weight of one task in the estimates' error.
const NEWEST_PART: f64 = 0.02;

/// Totals since the engine was built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// Containers granted, loans among them.
    pub grants: u64,
    /// Loans made.
    pub loans: u64,
    /// Loans recalled.
    pub recalls: u64,
    /// Containers ended for another queue's share.
    pub preemptions: u64,
    /// How often a node has missed two heartbeats.
    pub silences: u64,
    /// How far recent tasks' work was from its estimate, as a part of the greater of the two.
    pub estimate_error: Option<f64>,
    /// What the nodes have used, as far as their agents can tell.
    pub joules: Joules,
}

impl Sources<'_> {
    pub fn figures(self) -> Figures {
        Figures { joules: self.energy.joules, ..self.recent.figures }
    }
}

struct Ended {
    job: Arc<Submission>,
    node: NodeId,
    tenant: (Role, Millis, Loan),
    at: Millis,
}

/// One container on the timeline. Its times count back from now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// YARN's id for its application.
    pub job: String,
    /// Its node's name.
    pub node: String,
    /// What it is for.
    pub role: Role,
    /// Whether it was lent.
    pub loan: bool,
    /// Its grant.
    pub from_ms: Millis,
    /// Its end, or 0 while it runs.
    pub to_ms: Millis,
}

#[derive(Default)]
pub(crate) struct Recent {
    pub figures: Figures,
    ended: VecDeque<Ended>,
}

/// What is kept of a container's end.
pub(crate) struct Ending(Ended, Option<f64>);

impl Ending {
    /// It must come before the estimator hears of that end.
    pub fn of(view: View, container: &Container, tenant: &Tenant, outcome: Outcome) -> Self {
        let Tenant { app, priority, role, granted, loan, timed, .. } = *tenant;
        let (estimator, node) = (view.estimator, &view.cluster()[container.node]);
        let error = (timed && outcome == Outcome::Succeeded).then(|| {
            let limit = estimator.limit(app, priority, container.size);
            let done = Estimator::done_ms(view.now, node, tenant, limit);
            let expected = estimator.work_ms(app, priority, container.size, || 0.0);
            (done - expected).abs() / done.max(expected).max(1.0)
        });
        let job = Arc::clone(&view.ledger.apps()[&app].submission);
        Self(Ended { job, node: node.id, tenant: (role, granted, loan), at: view.now }, error)
    }
}

impl Recent {
    pub fn note(&mut self, Ending(ended, error): Ending) {
        if let Some(error) = error {
            let mean = self.figures.estimate_error.get_or_insert(error);
            *mean += NEWEST_PART * (error - *mean);
        }
        if self.ended.len() == SPANS_KEPT {
            self.ended.pop_front();
        }
        self.ended.push_back(ended);
    }
}

impl Survey<Vec<Span>> {
    /// The containers that ended last, and some that run.
    pub fn timeline() -> Self {
        Self::of(Timeline::default())
    }
}

#[derive(Clone, Default)]
struct Timeline {
    ended: Vec<Span>,
    running: Vec<Span>,
}

impl Gather for Timeline {
    type Report = Vec<Span>;

    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd> {
        let Sources { view, recent, .. } = slice.sources;
        let span = |job: &Submission, node, (role, granted, loan), ended: Millis| {
            let (job, node) = (job.id.clone(), view.cluster().get(node)?.name.clone());
            let (from_ms, to_ms) = (view.now - granted, view.now - ended);
            Some(Span { job, node, role, loan: loan != Loan::No, from_ms, to_ms })
        };
        // These come first, so that one which ends during the survey is not there twice.
        if slice.is_first {
            let ended = recent.ended.iter();
            self.ended.extend(ended.filter_map(|it| span(&it.job, it.node, it.tenant, it.at)));
        }
        while self.running.len() < SPANS_KEPT
            && let Some(node) = slice.next_node()?
        {
            slice.spend(node.containers.len());
            let running = view.ledger.containers_on(node).filter_map(|container| {
                let Tenant { app, role, granted, loan, .. } = container.tenant?;
                let job = &view.ledger.apps()[&app].submission;
                span(job, node.id, (role, granted, loan), view.now)
            });
            self.running.extend(running.take(SPANS_KEPT - self.running.len()));
        }
        Ok(())
    }

    fn take(&mut self) -> Vec<Span> {
        let Self { ended, running } = mem::take(self);
        ended.into_iter().chain(running).collect()
    }
}
