//! The ResourceManager: it records what happens, tells the engine, and applies its grants.

use std::mem;

use frugal_scheduler::{
    AppId, AskKey, Cause, ContainerId, Decision, Engine, Event, Grant, Hardware, Millis, NodeId,
    Outcome, Owner, PartitionId, Place, Refusal, Resources, Strain,
};

use crate::check;
use crate::master::{Answer, Call};
use crate::records::{App, Container, Node, Records, Row, Serial, rows_met};
use crate::scenario::{Role, Scenario};
use crate::stock::Stock;

/// A Spark application's executors are asked for under the same key.
const MASTER_KEY: AskKey = key(0);

pub(crate) struct Manager<'a> {
    pub engine: Engine,
    /// If there is one, it schedules, and the engine is told nothing.
    stock: Option<Stock<'a>>,
    pub records: Records,
    pub now: Millis,
    /// The invariants that the engine has broken.
    pub violations: Vec<String>,
    /// The masters' containers that were granted and are not yet launched.
    pub new_masters: Vec<Serial>,
    /// The containers that have been recalled and still run.
    pub recalled: Vec<Serial>,
    scenario: &'a Scenario,
    /// The node behind each [`NodeId`].
    registrations: Vec<usize>,
}

pub(crate) fn app_id(job: usize) -> AppId {
    AppId(job as u32)
}

const fn key(priority: i32) -> AskKey {
    AskKey { priority, request: 0 }
}

impl<'a> Manager<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        let mut manager = Self {
            engine: Engine::new(scenario.config.clone()),
            stock: scenario.stock.as_ref().map(|terms| Stock::new(&scenario.config, terms)),
            records: Records::default(),
            now: Millis(0),
            violations: Vec::new(),
            new_masters: Vec::new(),
            recalled: Vec::new(),
            scenario,
            registrations: Vec::new(),
        };
        manager.declare_labels();
        manager
    }

    /// What the engine takes to be the speed of one task on a node.
    pub fn learned_speed(&self, node: usize) -> Option<f64> {
        let id = self.records.nodes.get(&node)?.id;
        self.engine.speed(id).map(|speed| speed.one_task)
    }

    pub fn add_node(&mut self, node: usize) {
        let record = Node {
            id: NodeId(self.registrations.len() as u32),
            capacity: self.scenario.nodes[node].capacity,
            last_heartbeat: self.now,
            draining: false,
            dying: Vec::new(),
        };
        self.registrations.push(node);
        self.records.nodes.insert(node, record);
        self.announce_node(node);
    }

    pub fn resize_node(&mut self, node: usize, memory_mb: i64) {
        if let Some(record) = self.records.nodes.get_mut(&node) {
            record.capacity.0[0] = memory_mb;
            let event = Event::NodeChanged {
                node: record.id,
                partition: self.scenario.nodes[node].partition,
                capacity: record.capacity,
            };
            self.tell(event);
        }
    }

    /// The node's agent says that it is under strain, or no longer is.
    pub fn strain_node(&mut self, node: usize, most_tasks: Option<u32>) {
        if let Some(record) = self.records.nodes.get(&node) {
            let usual = self.scenario.nodes[node].hardware.clone().unwrap_or_default();
            let strain = most_tasks.map(|most_tasks| Strain { cause: Cause::Memory, most_tasks });
            let hardware = Hardware { strain, ..usual };
            self.tell(Event::NodeProbed { node: record.id, hardware });
        }
    }

    pub fn node_heartbeat(&mut self, node: usize, draining: bool, busy_vcores: f32) {
        let Some(record) = self.records.nodes.get_mut(&node) else {
            return;
        };
        record.last_heartbeat = self.now;
        record.draining = draining;
        let id = record.id;
        for container in mem::take(&mut record.dying) {
            self.vacate(container);
        }
        self.tell(Event::NodeHeartbeat { node: id, draining, busy_vcores: Some(busy_vcores) });
    }

    /// Forgets a node whose containers have all ended.
    pub fn remove_node(&mut self, node: usize) {
        let Some(record) = self.records.nodes.remove(&node) else {
            return;
        };
        for container in record.dying {
            self.vacate(container);
        }
        for app in self.records.apps.values_mut() {
            app.attempt.lost_nodes.push(node);
        }
        self.tell(Event::NodeRemoved { node: record.id });
    }

    /// Submits a job, or returns why it is rejected.
    pub fn submit(&mut self, job: usize) -> Result<(), String> {
        let priority = self.scenario.jobs[job].priority;
        self.handle(self.app_added(job, priority, false)).map_err(|refusal| refusal.to_string())?;
        let queue = match &self.stock {
            Some(stock) => stock.queue_of(app_id(job)),
            None => self.engine.queue_of(app_id(job)),
        };
        let app = App {
            queue: queue.expect("an accepted application has a queue"),
            priority,
            submitted: self.now,
            has_restarted: false,
            attempt: Default::default(),
        };
        self.records.apps.insert(job, app);
        Ok(())
    }

    pub fn prioritise(&mut self, job: usize, priority: i32) {
        if let Some(record) = self.records.apps.get_mut(&job) {
            record.priority = priority;
            let app = app_id(job);
            self.tell(Event::AppPrioritised { app, priority });
        }
    }

    pub fn start_attempt(&mut self, job: usize) {
        let row = Row { count: 1, relax_locality: true };
        let size = self.scenario.jobs[job].master_size;
        self.set_row(job, MASTER_KEY, Place::ANY, row, (size, true));
    }

    pub fn end_attempt(&mut self, job: usize) {
        let app = self.app(job);
        app.attempt = Default::default();
        app.has_restarted = true;
        self.tell(Event::AttemptEnded { app: app_id(job) });
    }

    pub fn remove_app(&mut self, job: usize, succeeded: bool) {
        if succeeded {
            self.tell(Event::AppSucceeded { app: app_id(job), at: self.now });
        }
        self.records.apps.remove(&job);
        self.tell(Event::AppRemoved { app: app_id(job) });
    }

    /// A master's heartbeat. The answer holds whatever this very call was granted.
    pub fn allocate(&mut self, job: usize, call: Call) -> Answer {
        let app = app_id(job);
        for container in call.released {
            self.end(container, Outcome::Interrupted);
        }
        if let Some(places) = call.blacklist {
            self.app(job).attempt.blacklist.clone_from(&places);
            self.tell(Event::Blacklisted { app, places });
        }
        let spec = &self.scenario.jobs[job];
        for (priority, place, mut row) in call.rows {
            if place == Place::ANY {
                // The master counts as missing what is already on its way.
                let on_its_way = self.records.apps[&job].attempt.granted.iter();
                let same = |it: &&Serial| self.records.history[it.0].key == key(priority);
                row.count = row.count.saturating_sub(on_its_way.filter(same).count() as u32);
            }
            let size = spec.groups[spec.group_at(priority)].size;
            self.set_row(job, key(priority), place, row, (size, false));
        }
        self.tell(Event::AppHeartbeat { app });
        self.schedule();
        let headroom =
            self.stock.as_ref().map_or_else(|| self.engine.headroom(app), |it| it.headroom(app));
        let nodes = self.records.nodes.len();
        let attempt = &mut self.app(job).attempt;
        Answer {
            granted: mem::take(&mut attempt.granted),
            interrupted: mem::take(&mut attempt.interrupted),
            lost_nodes: mem::take(&mut attempt.lost_nodes),
            headroom,
            nodes,
        }
    }

    /// Ends a container. A launched one keeps its room until its node's next heartbeat.
    pub fn end(&mut self, serial: Serial, outcome: Outcome) {
        let container = &mut self.records.history[serial.0];
        if container.ended.is_some() {
            return;
        }
        container.ended = Some((self.now, outcome));
        self.records.running.remove(&(container.job, serial));
        let (id, node, launched) = (container.id, container.node, container.launched);
        self.tell(Event::ContainerEnded { container: id, outcome });
        match self.records.nodes.get_mut(&node) {
            Some(node) if launched => node.dying.push(serial),
            _ => self.vacate(serial),
        }
    }

    /// Ends a container behind its master's back. If the master never saw it, it is asked for again.
    pub fn interrupt(&mut self, serial: Serial) {
        self.end(serial, Outcome::Interrupted);
        let Container { job, node, key, locality, .. } = self.records.history[serial.0];
        let attempt = &mut self.app(job).attempt;
        let Some(unseen) = attempt.granted.iter().position(|&it| it == serial) else {
            return attempt.interrupted.push(serial);
        };
        attempt.granted.remove(unseen);
        for place in rows_met(locality, &self.scenario.nodes[node]) {
            let ask = &self.app(job).attempt.asks[&key];
            let (mut row, kind) = (ask.row(place), (ask.size, ask.master));
            row.count += 1;
            self.set_row(job, key, place, row, kind);
        }
    }

    pub fn schedule(&mut self) {
        let mut decisions = Vec::new();
        match &mut self.stock {
            Some(stock) => stock.schedule(self.now, &mut decisions),
            None => self.engine.schedule(self.now, &mut decisions),
        }
        for decision in decisions {
            let done = match decision {
                Decision::Grant(grant) => {
                    let node = self.registrations[grant.node.0 as usize];
                    let checked =
                        check::grant(self.scenario, &self.records, self.now, &grant, node);
                    checked.map(|()| self.apply(grant, node))
                }
                Decision::Warn(container, _) => {
                    let serial = self.records.occupants[&container];
                    self.records.history[serial.0].warned.get_or_insert(self.now);
                    Ok(())
                }
                Decision::Recall(container, _) => self.recall(container),
                Decision::ReasonChanged(_)
                | Decision::ClassChanged(_)
                | Decision::NodeFailing(_) => Ok(()),
            };
            self.violations.extend(done.err());
        }
    }

    fn recall(&mut self, container: ContainerId) -> Result<(), String> {
        let serial = check::recall(self.scenario, &self.records, self.now, container)?;
        self.records.history[serial.0].recalled = true;
        self.interrupt(serial);
        self.recalled.push(serial);
        Ok(())
    }

    fn apply(&mut self, grant: Grant, node: usize) {
        let (job, serial) = (grant.app.0 as usize, Serial(self.records.history.len()));
        let scenario = self.scenario;
        let attempt = &mut self.app(job).attempt;
        let ask = attempt.asks.entry(grant.key).or_default();
        for place in rows_met(grant.locality, &scenario.nodes[node]) {
            ask.rows.entry(place).or_default().count -= 1;
        }
        let (size, spec) = (ask.size, &scenario.jobs[job]);
        let role = if ask.master {
            self.new_masters.push(serial);
            Role::Master
        } else {
            attempt.granted.push(serial);
            spec.groups[spec.group_at(grant.key.priority)].role
        };
        self.records.occupants.insert(grant.container, serial);
        self.records.running.insert((job, serial));
        self.records.history.push(Container {
            id: grant.container,
            job,
            node,
            key: grant.key,
            role,
            size,
            locality: grant.locality,
            loan: grant.loan,
            warned: None,
            recalled: false,
            granted: self.now,
            asked: None,
            launched: role == Role::Master,
            ended: None,
        });
    }

    /// Builds a new engine from the records, as after a failover or a panic.
    pub fn restart(&mut self) {
        self.engine = Engine::new(self.scenario.config.clone());
        self.tell(Event::Recovery { recovering: true });
        self.declare_labels();
        for node in Vec::from_iter(self.records.nodes.keys().copied()) {
            self.announce_node(node);
        }
        let mut jobs = Vec::from_iter(self.records.apps.keys().copied());
        jobs.sort_by_key(|job| self.records.apps[job].submitted);
        for &job in &jobs {
            self.tell(self.app_added(job, self.records.apps[&job].priority, true));
        }
        for serial in mem::take(&mut self.records.occupants).into_values() {
            self.recover(serial);
        }
        for job in jobs {
            let attempt = &mut self.app(job).attempt;
            let (places, asks) = (attempt.blacklist.clone(), mem::take(&mut attempt.asks));
            let app = app_id(job);
            self.tell(Event::Blacklisted { app, places });
            for (key, ask) in asks {
                for (place, row) in ask.rows {
                    self.set_row(job, key, place, row, (ask.size, ask.master));
                }
            }
        }
        self.tell(Event::Recovery { recovering: false });
    }

    fn recover(&mut self, serial: Serial) {
        let container = &mut self.records.history[serial.0];
        container.id = ContainerId(-1 - serial.0 as i64);
        self.records.occupants.insert(container.id, serial);
        let owner = Owner {
            app: app_id(container.job),
            key: container.key,
            master: container.role == Role::Master,
            loan: container.loan,
        };
        let event = Event::ContainerRecovered {
            container: container.id,
            node: self.records.nodes[&container.node].id,
            size: container.size,
            owner: container.ended.is_none().then_some(owner),
        };
        self.tell(event);
    }

    fn declare_labels(&mut self) {
        for (number, name) in (1..).zip(&self.scenario.labels) {
            self.tell(Event::PartitionDeclared {
                partition: PartitionId(number),
                name: name.clone(),
                exclusive: false,
            });
        }
    }

    /// Registering counts as a heartbeat, of a node that is not draining.
    fn announce_node(&mut self, node: usize) {
        let spec = &self.scenario.nodes[node];
        let record = self.records.nodes.get_mut(&node).expect("it is recorded");
        record.last_heartbeat = self.now;
        record.draining = false;
        let event = Event::NodeAdded {
            node: record.id,
            name: spec.name.own.clone(),
            host: spec.host,
            rack: spec.rack,
            partition: spec.partition,
            capacity: record.capacity,
        };
        let node = record.id;
        self.tell(event);
        if let Some(hardware) = spec.hardware.clone() {
            self.tell(Event::NodeProbed { node, hardware });
        }
    }

    fn app_added(&self, job: usize, priority: i32, recovered: bool) -> Event {
        let mut submission = Box::new(self.scenario.jobs[job].submission());
        submission.is_restartable &= self.records.apps.get(&job).is_none_or(|it| !it.has_restarted);
        Event::AppAdded { app: app_id(job), submission, priority, recovered }
    }

    /// `kind` is the ask's size, and whether it is for the master.
    fn set_row(
        &mut self,
        job: usize,
        key: AskKey,
        place: Place,
        row: Row,
        kind: (Resources, bool),
    ) {
        let ask = self.app(job).attempt.asks.entry(key).or_default();
        (ask.size, ask.master) = kind;
        ask.rows.insert(place, row);
        let (app, count, relax_locality) = (app_id(job), row.count, row.relax_locality);
        self.tell(match place {
            Place::ANY => Event::Asked {
                app,
                key,
                count,
                size: kind.0,
                partition: self.scenario.jobs[job].partition_at(key.priority, kind.1),
                relax_locality,
                master: kind.1,
            },
            _ => Event::AskedAt { app, key, place, count, relax_locality },
        });
    }

    fn vacate(&mut self, serial: Serial) {
        let container = self.records.history[serial.0].id;
        self.records.occupants.remove(&container);
        self.tell(Event::ContainerVacated { container });
    }

    fn app(&mut self, job: usize) -> &mut App {
        let app = self.records.apps.get_mut(&job);
        app.expect("only a submitted job has an attempt")
    }

    fn handle(&mut self, event: Event) -> Result<(), Refusal> {
        let Some(stock) = &mut self.stock else {
            return self.engine.handle(self.now, event);
        };
        stock.handle(event);
        Ok(())
    }

    fn tell(&mut self, event: Event) {
        if let Err(refusal) = self.handle(event.clone()) {
            let violation = format!("the engine refused {event:?}: {refusal}");
            self.violations.push(violation);
        }
    }
}
