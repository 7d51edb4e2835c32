//! The record of what ran: one entry for each container that ends.

use frugal_model::{Millis, Outcome, Role, Submission};
use serde::{Deserialize, Serialize};

use crate::estimator::Estimator;
use crate::ledger::{Container, Loan, Tenant};
use crate::view::View;

/// One line of the container log. Times are on the engine's clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ContainerRecord {
    /// The format's version.
    pub version: u32,
    /// Whose container it was.
    pub job: Submission,
    /// When that job was submitted, or recovered after a restart.
    pub submitted_ms: Millis,
    /// What it was for.
    pub role: Role,
    /// The priority of its ask.
    pub priority: i32,
    /// Its memory.
    pub memory_mb: i64,
    /// Its vcores, or 0 where those are not counted.
    pub vcores: i64,
    /// Where it ran.
    pub node: String,
    /// When it was granted, or recovered.
    pub granted_ms: Millis,
    /// When it ended.
    pub ended_ms: Millis,
    /// How long it was expected to take, if it was one task.
    pub estimate_ms: Option<Millis>,
    /// Its time on a free core of speed 1, by its node's rating. For a reducer that started before
    /// the last map ended, this is the part after that; for a master, its start-up.
    pub work_ms: Millis,
    /// For a reducer, the time for which it ran beside unfinished maps.
    pub early_ms: Millis,
    /// Whether its room was lent.
    pub loan: bool,
    /// Whether the loan was recalled.
    pub recalled: bool,
    /// How it ended. A map has also failed if its job asked for a retry as it ended.
    pub outcome: Outcome,
    /// Whether it is a map that counts as a success, and may be the one that failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub doubtful: bool,
}

impl ContainerRecord {
    /// The version that is written. Fields may be added without a new one.
    pub const VERSION: u32 = 1;

    pub(crate) fn new(
        view: View,
        container: &Container,
        tenant: &Tenant,
        outcome: Outcome,
    ) -> Self {
        let (app, node) = (&view.ledger.apps()[&tenant.app], &view.cluster()[container.node]);
        let work_ms = match tenant.role {
            Role::Master => {
                let ready = app.master.and_then(|master| master.first_heartbeat);
                (ready.unwrap_or(view.now) - tenant.granted).as_f64() * node.rating.cpu.one_task
            }
            _ => {
                let limit = view.estimator.limit(app.id, tenant.priority, container.size);
                Estimator::done_ms(view.now, node, tenant, limit)
            }
        };
        let is_reducer = tenant.role == Role::Reducer;
        Self {
            version: Self::VERSION,
            job: Submission::clone(&app.submission),
            submitted_ms: app.submitted,
            role: tenant.role,
            priority: tenant.priority,
            memory_mb: container.size.memory_mb(),
            vcores: container.size.vcores(),
            node: node.name.clone(),
            granted_ms: tenant.granted,
            ended_ms: view.now,
            estimate_ms: tenant.estimate,
            work_ms: Millis(work_ms as u64),
            early_ms: if is_reducer { tenant.start.at - tenant.granted } else { Millis(0) },
            loan: tenant.loan != Loan::No,
            recalled: tenant.loan == Loan::Recalled,
            outcome,
            doubtful: false,
        }
    }
}
