//! Takes a container's end to all that need its true outcome: the container log, its job's history
//! and its node's health.

use frugal_config::Method;
use frugal_model::{AppId, AskKey, ContainerId, NodeId, Outcome};

use super::Engine;
use crate::event::Decision;
use crate::health::{Ended, Standing};
use crate::ledger::{Container, Loan, Status, Tenant};
use crate::report::ContainerRecord;

/// Its line in the container log, if there is one.
pub(super) type Line = Option<Box<ContainerRecord>>;

impl Engine {
    /// It must come before the ledger hears of that end.
    pub(super) fn judge(
        &mut self,
        id: ContainerId,
        container: &Container,
        tenant: &Tenant,
        outcome: Outcome,
    ) {
        let (view, took) = (self.view(), self.now - tenant.granted);
        let key = AskKey { priority: tenant.priority, request: 0 };
        let record = || Box::new(ContainerRecord::new(view, container, tenant, outcome));
        let ended = Ended {
            app: tenant.app,
            node: container.node,
            role: tenant.role,
            is_retry: self.ledger.apps()[&tenant.app].workload.retries_maps_at(key),
            was_recalled: tenant.loan == Loan::Recalled || self.warnings.contains_key(&id),
            at: self.now,
            took,
            work_ms: took.as_f64() * view.cluster()[container.node].rating.cpu.one_task,
            outcome,
            is_doubtful: false,
            record: self.config.container_log.is_some().then(record),
        };
        if let Some(settled) = self.verdicts.hold(ended) {
            self.settle(settled);
        }
    }

    /// For each call of its ApplicationMaster, which has asked for its retries by then.
    pub(super) fn settle_maps(&mut self, app: AppId) {
        while let Some(settled) = self.verdicts.next_settled(self.now, app) {
            self.settle(settled);
        }
    }

    /// For an application whose containers have all ended.
    pub(super) fn close_history(&mut self, app: AppId) {
        for settled in self.verdicts.close(app, self.history.has_succeeded(app)) {
            self.settle(settled);
        }
        self.health.forget_app(app);
        self.history.close(self.now, &self.ledger.apps()[&app], self.ledger.cluster());
    }

    fn settle(&mut self, ended: Ended<Line>) {
        self.history.note_end(&ended);
        let cluster = self.ledger.cluster();
        if self.config.uses(Method::FailingNodes)
            && let Some(node) = cluster.get(ended.node)
        {
            let was_failing = node.is_failing;
            for found in self.health.note(self.now, &ended, cluster.node_count()) {
                self.endings.push(Decision::NodeFailing(found));
                self.follow_standing(found);
            }
            if was_failing {
                self.follow_standing(ended.node);
            }
        }
        let Ended { outcome, is_doubtful: doubtful, record, .. } = ended;
        self.journal.extend(record.map(|it| ContainerRecord { outcome, doubtful, ..*it }));
    }

    pub(super) fn note_probe(&mut self, node: NodeId) {
        self.health.note_probe(self.now, node);
        self.follow_standing(node);
    }

    /// For each heartbeat of a failing node.
    pub(super) fn review_standing(&mut self, id: NodeId) -> Standing {
        self.health.review(self.now, &self.ledger.cluster()[id]);
        self.follow_standing(id);
        self.health.standing(self.now, id)
    }

    /// Closes a node that is to rest. Its heartbeats open it again.
    fn follow_standing(&mut self, id: NodeId) {
        let standing = self.health.standing(self.now, id);
        self.ledger.set_failing(id, standing != Standing::Sound);
        let node = &self.ledger.cluster()[id];
        if standing == Standing::Resting && node.status == Status::Open {
            if let Some(reservation) = node.reservation {
                self.agenda.revisit(reservation.app);
            }
            self.ledger.set_status(id, Status::Resting);
            self.agenda.revisit_parked();
        }
    }
}
