//! What has happened lately: running totals, and the containers that ended last.

use std::collections::VecDeque;
use std::sync::Arc;

use frugal_model::{Millis, NodeId, Outcome, Role, Submission};
use serde::{Deserialize, Serialize};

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

struct Ended {
    job: Arc<Submission>,
    node: NodeId,
    tenant: (Role, Millis, Loan),
    at: Millis,
}

/// One container on the timeline. Its times count back from now.
#[derive(Serialize)]
pub(crate) struct Span<'a> {
    job: &'a str,
    node: &'a str,
    role: Role,
    loan: bool,
    from_ms: Millis,
    to_ms: Millis,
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

    pub fn timeline<'a>(&'a self, view: View<'a>) -> Vec<Span<'a>> {
        let span = |job: &'a Submission, node, (role, granted, loan), ended: Millis| {
            let node = &view.cluster().get(node)?.name;
            let (from_ms, to_ms) = (view.now - granted, view.now - ended);
            Some(Span { job: &job.id, node, role, loan: loan != Loan::No, from_ms, to_ms })
        };
        let containers = view.cluster().nodes().flat_map(|node| view.ledger.containers_on(node));
        let running = containers.filter_map(|container| {
            let Tenant { app, role, granted, loan, .. } = container.tenant?;
            let job = &view.ledger.apps()[&app].submission;
            span(job, container.node, (role, granted, loan), view.now)
        });
        let ended = self.ended.iter().filter_map(|it| span(&it.job, it.node, it.tenant, it.at));
        ended.chain(running.take(SPANS_KEPT)).collect()
    }
}
