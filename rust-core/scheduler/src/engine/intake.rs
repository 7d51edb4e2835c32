//! Checks each event, books it, and notes who must be looked at because of it.

use frugal_config::Method;
use frugal_model::constraint::Attributes;
use frugal_model::{
    AppId, AskKey, ContainerId, Hints, Millis, NodeId, Outcome, Owner, PartitionId, Resources,
    Submission,
};

use super::Engine;
use crate::event::{Event, Refusal};
use crate::health::Standing;
use crate::ledger::{App, Container, Demand, Load, Node, Status, Usage};
use crate::report::Ending;

/// A node gets no container once it has missed this many heartbeats.
const MISSED_HEARTBEATS: u64 = 2;
const NOTABLY_MORE: f64 = 1.5;
/// Sums of amounts below this cannot overflow in a cluster of any real size.
const LARGEST_AMOUNT: i64 = 1 << 44;

impl Engine {
    /// Books one event. It grants nothing; [`schedule`](Self::schedule) does.
    ///
    /// # Errors
    ///
    /// An event that makes no sense is refused, and changes nothing.
    pub fn handle(&mut self, now: Millis, event: Event) -> Result<(), Refusal> {
        self.advance(now);
        self.suspect = event.app();
        let outcome = self.book(event);
        self.suspect = None;
        outcome
    }

    fn book(&mut self, event: Event) -> Result<(), Refusal> {
        let now = self.now;
        match event {
            Event::PartitionDeclared { partition, name, exclusive } => {
                self.ledger.declare_partition(partition, name, exclusive);
                self.agenda.revisit_parked();
            }
            Event::NodeAdded { node, name, host, rack, partition, capacity } => {
                self.check_node(partition, capacity)?;
                if self.node(node).is_ok() {
                    return Err(Refusal::Taken("node"));
                }
                self.estimator.open_node(now, node, &name);
                self.ledger.add_node(Node {
                    id: node,
                    name,
                    host,
                    rack,
                    partition,
                    capacity,
                    attributes: Attributes::new(),
                    usage: Usage::default(),
                    containers: Vec::new(),
                    reservation: None,
                    status: Status::Open,
                    is_failing: false,
                    trusted_until: self.trusted_until(),
                    rating: self.estimator.rating(node, capacity),
                    load: Load::default(),
                });
                self.agenda.revisit_parked();
            }
            Event::NodeChanged { node, partition, capacity } => {
                self.change_node(node, partition, capacity)?;
            }
            Event::NodeHeartbeat { node, draining, busy_vcores } => {
                self.node_heartbeat(node, draining, busy_vcores)?;
            }
            Event::NodeProbed { node, hardware } => {
                self.node(node)?;
                if self.config.uses(Method::Agent) {
                    self.estimator.observe_hardware(&self.ledger.cluster()[node], hardware);
                    self.rate(node);
                }
            }
            Event::NodeDescribed { node, attributes } => {
                self.revisit_reserver(node)?;
                self.ledger.set_attributes(node, attributes);
                self.agenda.revisit_parked();
            }
            Event::NodeWorked { node, activity } => self.note_activity(node, &activity)?,
            Event::NodesAiling { nodes } => {
                self.ledger.set_ailing(nodes);
                self.bulletin.reword_all();
            }
            Event::NodeRemoved { node } => self.remove_node(node)?,

            Event::AppAdded { app, submission, priority, recovered } => {
                self.add_app(app, submission, recovered)?;
                self.ledger.set_priority(app, priority);
            }
            Event::AppPrioritised { app, priority } => {
                self.revisit(app)?;
                self.ledger.set_priority(app, priority);
            }
            Event::AppMoved { app, queue } => self.move_app(app, &queue)?,
            Event::AppHeartbeat { app } => {
                if self.app(app)?.awaits_a_call() {
                    self.agenda.revisit(app);
                }
                self.ledger.note_heartbeat(now, app);
                self.estimator.confirm(now, app, &mut self.ledger);
                self.settle_maps(app);
            }
            Event::StagesReported { user, stages } => self.note_stages(&user, *stages)?,
            Event::AttemptEnded { app } => self.end_attempt(app)?,
            Event::AppSucceeded { app, at } => self.note_success(app, at)?,
            Event::AppRemoved { app } => self.remove_app(app)?,

            Event::Asked { app, key, count, size, partition, relax_locality, master } => {
                let demand = Demand {
                    count,
                    size: if count > 0 { self.charge(size)? } else { Resources::ZERO },
                    partition,
                    relax_locality,
                    role: self.app(app)?.workload.role(key, master),
                };
                self.ask(app, key, demand)?;
            }
            Event::AskedAt { app, key, place, count, relax_locality } => {
                self.revisit(app)?;
                self.ledger.set_row(app, key, place, count, relax_locality);
            }
            Event::Constrained { app, key, terms } => {
                self.revisit(app)?;
                self.ledger.set_terms(app, key, terms);
            }
            Event::Blacklisted { app, places } => {
                self.revisit(app)?;
                self.ledger.set_blacklist(app, places);
            }

            Event::ContainerRecovered { container, node, size, owner } => {
                self.recover(container, node, size, owner)?;
            }
            Event::ContainerTagged { container, app, tags } => {
                self.container(container)?;
                self.ledger.tag(container, app, &tags);
            }
            Event::ContainerEnded { container, outcome } => self.end(container, outcome)?,
            Event::ContainerVacated { container } => self.vacate(container)?,

            Event::Requeued { config } => self.replace_queues(*config)?,
            Event::Restored { learned } => self.estimator.restore(now, *learned, &mut self.ledger),
            Event::Recovery { recovering } => {
                self.recovering = recovering;
                self.agenda.revisit_parked();
            }
        }
        Ok(())
    }
}

/// Nodes.
impl Engine {
    fn change_node(
        &mut self,
        id: NodeId,
        partition: PartitionId,
        capacity: Resources,
    ) -> Result<(), Refusal> {
        self.check_node(partition, capacity)?;
        self.revisit_reserver(id)?;
        self.ledger.change_node(id, partition, capacity);
        self.rate(id);
        self.agenda.revisit_parked();
        Ok(())
    }

    fn node_heartbeat(
        &mut self,
        id: NodeId,
        draining: bool,
        busy_vcores: Option<f32>,
    ) -> Result<(), Refusal> {
        let node = self.ledger.cluster().get(id).ok_or(Refusal::Unknown("node"))?;
        let was_open = node.is_open(self.view().heard_until);
        if was_open {
            let late = self.trusted_until() - node.trusted_until - self.config.heartbeat;
            self.backlog.note(self.now, late, self.config.heartbeat);
        }
        let is_failing = node.is_failing;
        if busy_vcores.is_some_and(|busy| self.estimator.observe_cpu(node, busy)) {
            self.rate(id);
        }
        let status = match is_failing.then(|| self.review_standing(id)) {
            _ if draining => Status::Draining,
            Some(Standing::Resting) => Status::Resting,
            _ => Status::Open,
        };
        self.ledger.set_status(id, status);
        self.ledger.trust(id, self.trusted_until(), busy_vcores);
        if was_open != (status == Status::Open) {
            self.revisit_reserver(id)?;
            self.agenda.revisit_parked();
        }
        Ok(())
    }

    fn remove_node(&mut self, id: NodeId) -> Result<(), Refusal> {
        self.revisit_reserver(id)?;
        for container in self.node(id)?.containers.clone() {
            self.vacate(container)?;
        }
        self.ledger.remove_node(id);
        self.estimator.forget_node(id);
        self.energy.forget_node(id);
        self.health.forget_node(id);
        self.verdicts.note_lost_node(self.now);
        self.leases.remove(&id);
        self.agenda.revisit_parked();
        Ok(())
    }

    fn rate(&mut self, node: NodeId) {
        let capacity = self.ledger.cluster()[node].capacity;
        self.ledger.set_rating(node, self.estimator.rating(node, capacity));
    }

    fn revisit_reserver(&mut self, node: NodeId) -> Result<(), Refusal> {
        match self.node(node)?.reservation {
            Some(reservation) => {
                self.agenda.check_loans_on(node);
                self.revisit(reservation.app)
            }
            None => Ok(()),
        }
    }

    fn trusted_until(&self) -> Millis {
        self.now + self.config.heartbeat * MISSED_HEARTBEATS
    }
}

/// Applications.
impl Engine {
    fn add_app(&mut self, id: AppId, job: Box<Submission>, recovered: bool) -> Result<(), Refusal> {
        if self.app(id).is_ok() {
            return Err(Refusal::Taken("application"));
        }
        let queue = self.queue_for(&job, recovered)?;
        let hints = match Hints::read(&job.tags) {
            Err(why) if !recovered => return Err(Refusal::Rejected(why)),
            hints => hints.unwrap_or_default(),
        };
        self.estimator.open_app(id, &job);
        self.ledger.add_app(&self.config, self.now, id, queue, job, hints);
        self.energy.open(&self.ledger.apps()[&id]);
        if !self.estimator.last_run(id).is_empty() {
            self.ledger.note_recurring(id);
        }
        if recovered {
            self.ledger.note_recovered(id);
            self.history.note_recovered(self.now, id);
        }
        Ok(())
    }

    fn ask(&mut self, id: AppId, key: AskKey, demand: Demand) -> Result<(), Refusal> {
        self.check_partition(demand.partition)?;
        let app = self.app(id)?;
        let before = app.asks.get(&key).map_or(0, |ask| ask.demand.count);
        let awaits_admission = !app.is_active();
        // Before its first call to this engine, it is repeating what it has asked of an earlier one.
        let shows_failures = app.workload.retries_maps_at(key) && app.calls.last.is_some();
        if demand.count > before && app.workload.retries_at(key) {
            self.estimator.doubt(self.now, id, demand.role);
            if shows_failures {
                self.verdicts.note_retries(self.now, id, demand.count - before);
            }
        }
        if awaits_admission {
            self.agenda.call_admission();
        }
        self.ledger.set_demand(self.now, id, key, demand);
        self.revisit(id)
    }

    fn end_attempt(&mut self, app: AppId) -> Result<(), Refusal> {
        self.revisit(app)?;
        self.ledger.end_attempt(self.now, app);
        self.bulletin.forget(app);
        Ok(())
    }

    fn remove_app(&mut self, id: AppId) -> Result<(), Refusal> {
        self.end_attempt(id)?;
        for container in self.app(id)?.containers.clone() {
            self.end(container, Outcome::Interrupted)?;
        }
        self.close_history(id);
        self.estimator.close_app(self.now, id, &mut self.ledger);
        self.line.leave(&self.config, &self.ledger, &self.ledger.apps()[&id]);
        self.agenda.settle(id);
        self.agenda.revisit_parked();
        self.energy.close(&self.ledger.apps()[&id]);
        self.ledger.remove_app(self.now, id);
        Ok(())
    }

    fn revisit(&mut self, app: AppId) -> Result<(), Refusal> {
        self.app(app)?;
        self.agenda.revisit(app);
        Ok(())
    }
}

/// Containers.
impl Engine {
    fn recover(
        &mut self,
        id: ContainerId,
        node: NodeId,
        size: Resources,
        owner: Option<Owner>,
    ) -> Result<(), Refusal> {
        if id.0 >= 0 || self.container(id).is_ok() {
            return Err(Refusal::Taken("container"));
        }
        self.node(node)?;
        let size = self.charge(size)?;
        if let Some(owner) = owner {
            self.revisit(owner.app)?;
        }
        self.ledger.recover(self.now, id, node, size, owner);
        Ok(())
    }

    fn end(&mut self, id: ContainerId, outcome: Outcome) -> Result<(), Refusal> {
        let container = self.container(id)?;
        let Some(tenant) = container.tenant else {
            return Ok(());
        };
        self.judge(id, &container, &tenant, outcome);
        self.recent.note(Ending::of(self.view(), &container, &tenant, outcome));
        let usual_ms = self.estimator.usual_work_ms();
        self.estimator.observe_end(self.now, &container, outcome, &mut self.ledger);
        // Jobs with no timed task are ranked by that figure, and the freed room is about to go.
        if self.estimator.usual_work_ms() > NOTABLY_MORE * usual_ms {
            self.ledger.active().filter(|it| it.asking).for_each(|it| self.agenda.revisit(it.id));
        }
        self.ledger.end(self.now, id, outcome);
        if self.node(container.node)?.reservation.is_some() {
            self.agenda.check_loans_on(container.node);
        }
        if tenant.lasting || self.ledger.apps()[&tenant.app].containers.is_empty() {
            self.agenda.revisit_parked();
        }
        self.revisit(tenant.app)
    }

    fn vacate(&mut self, id: ContainerId) -> Result<(), Refusal> {
        self.end(id, Outcome::Interrupted)?;
        self.revisit_reserver(self.container(id)?.node)?;
        self.ledger.vacate(id);
        self.agenda.call_pass();
        Ok(())
    }
}

/// Checks.
impl Engine {
    pub(super) fn node(&self, id: NodeId) -> Result<&Node, Refusal> {
        self.ledger.cluster().get(id).ok_or(Refusal::Unknown("node"))
    }

    pub(super) fn app(&self, id: AppId) -> Result<&App, Refusal> {
        self.ledger.apps().get(&id).ok_or(Refusal::Unknown("application"))
    }

    fn container(&self, id: ContainerId) -> Result<Container, Refusal> {
        let container = self.ledger.containers().get(&id);
        container.copied().ok_or(Refusal::Unknown("container"))
    }

    fn check_partition(&self, id: PartitionId) -> Result<(), Refusal> {
        let known = self.ledger.cluster().has_partition(id);
        known.then_some(()).ok_or(Refusal::Unknown("partition"))
    }

    fn check_node(&self, partition: PartitionId, capacity: Resources) -> Result<(), Refusal> {
        self.check_partition(partition)?;
        check_amounts(capacity)
    }

    /// What a container of this size is charged.
    fn charge(&self, size: Resources) -> Result<Resources, Refusal> {
        check_amounts(size)?;
        match size.memory_mb() {
            0 => Err(Refusal::BadSize(size)),
            _ => Ok(self.config.charge(size)),
        }
    }
}

fn check_amounts(size: Resources) -> Result<(), Refusal> {
    let possible = size.0.iter().all(|amount| (0..LARGEST_AMOUNT).contains(amount));
    possible.then_some(()).ok_or(Refusal::BadSize(size))
}
