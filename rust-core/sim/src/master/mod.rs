//! An application master. On its own it asks for every task and retries those that fail, as a
//! plain YARN application does; `mapreduce` and `spark` add what those do differently.

mod mapreduce;
mod spark;
mod table;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;

use frugal_scheduler::{Millis, Place, Resources};

use self::spark::Driver;
use self::table::{Request, Table};
use crate::records::{Records, Row, Serial};
use crate::scenario::{Bound, Job, Node, Role, Scenario};

/// A task that fails this often fails its job.
const MAX_TASK_FAILURES: u32 = 4;
/// A host on which this many tasks failed is blacklisted.
const MAX_HOST_FAILURES: u32 = 3;
/// Hosts that failed are used again once they are this share of the cluster.
const IGNORED_BLACKLIST_SHARE: f64 = 0.33;

/// What a master sends in a heartbeat.
pub(crate) struct Call {
    /// The rows that changed, each with its priority and place.
    pub rows: Vec<(i32, Place, Row)>,
    pub released: Vec<Serial>,
    /// The whole blacklist, if it changed.
    pub blacklist: Option<Vec<Place>>,
}

/// What it hears back.
pub(crate) struct Answer {
    pub granted: Vec<Serial>,
    pub interrupted: Vec<Serial>,
    pub lost_nodes: Vec<usize>,
    pub headroom: Resources,
    pub nodes: usize,
}

/// What it tells a node.
pub(crate) enum Order {
    /// The `withheld` part of the work waits for [`Order::Wake`].
    Launch {
        asked: Millis,
        work: Millis,
        withheld: Option<f64>,
    },
    /// One more process in a container that has been launched.
    Run(Millis, Bound),
    Wake,
    Kill,
}

/// A task, as its group and its number there.
type Task = (usize, usize);

/// The tasks of one group, by state.
struct Progress {
    /// Not asked for yet.
    held: VecDeque<usize>,
    asked: VecDeque<Request>,
    running: BTreeMap<Serial, usize>,
    /// Each with the node that it ran on.
    done: BTreeMap<usize, usize>,
}

pub(crate) struct Master<'a> {
    scenario: &'a Scenario,
    job: &'a Job,
    registered: Millis,
    groups: Vec<Progress>,
    table: Table,
    released: Vec<Serial>,
    task_failures: BTreeMap<Task, u32>,
    host_failures: BTreeMap<Place, u32>,
    /// The places that the scenario put on its blacklist.
    shunned: BTreeSet<Place>,
    /// The blacklist as last sent.
    blacklist: Vec<Place>,
    cluster_nodes: usize,
    past_slow_start: bool,
    driver: Option<Driver<'a>>,
    /// For the caller to carry out.
    pub orders: Vec<(Serial, Order)>,
}

impl<'a> Master<'a> {
    /// A master that will register at this time. It recovers what an earlier attempt finished.
    pub fn new(scenario: &'a Scenario, job: usize, registered: Millis, old: Option<Self>) -> Self {
        let job = &scenario.jobs[job];
        let (mut earlier, shunned) = old.map(|it| (it.groups, it.shunned)).unwrap_or_default();
        let groups = job.groups.iter().enumerate().map(|(at, group)| {
            let done = earlier.get_mut(at).map(|it| mem::take(&mut it.done));
            let done = done.unwrap_or_default();
            Progress {
                held: (0..group.count).filter(|it| !done.contains_key(it)).collect(),
                asked: VecDeque::new(),
                running: BTreeMap::new(),
                done,
            }
        });
        Self {
            scenario,
            job,
            registered,
            groups: groups.collect(),
            table: Table::default(),
            released: Vec::new(),
            task_failures: BTreeMap::new(),
            host_failures: BTreeMap::new(),
            shunned,
            blacklist: Vec::new(),
            cluster_nodes: 0,
            past_slow_start: false,
            driver: None,
            orders: Vec::new(),
        }
    }

    /// The same master, in this container.
    pub fn housed(self, container: Serial) -> Self {
        Self { driver: self.job.stages.as_ref().map(|it| Driver::new(it, container)), ..self }
    }

    pub fn has_succeeded(&self, now: Millis) -> bool {
        let has_run_all = || (0..self.groups.len()).all(|it| self.is_done(it));
        now >= self.registered + self.job.runs
            && self.driver.as_ref().map_or_else(has_run_all, Driver::is_done)
    }

    pub fn has_failed(&self) -> bool {
        self.task_failures.values().any(|&it| it >= MAX_TASK_FAILURES)
    }

    /// The last moment at which it does something unprompted.
    pub fn last_timer(&self) -> Millis {
        let delays = self.job.groups.iter().map(|it| it.delay_of(it.count.saturating_sub(1)));
        self.registered + delays.fold(self.job.runs, Millis::max)
    }

    pub fn shun(&mut self, place: Place) {
        self.shunned.insert(place);
    }

    pub fn call(&mut self, now: Millis) -> Call {
        self.drive(now);
        for (at, group) in self.job.groups.iter().enumerate() {
            if group.role != Role::Reduce && self.driver.is_none() {
                let is_due = |&&task: &&usize| now >= self.registered + group.delay_of(task);
                let due = self.groups[at].held.iter().take_while(is_due).count();
                self.ask_for_held(now, at, due);
            }
        }
        let blacklist = self.wanted_blacklist();
        let changed = blacklist != self.blacklist;
        self.blacklist = blacklist;
        Call {
            rows: self.table.take_changes(),
            released: mem::take(&mut self.released),
            blacklist: changed.then(|| self.blacklist.clone()),
        }
    }

    pub fn hear(&mut self, now: Millis, answer: &Answer, records: &Records) {
        self.cluster_nodes = answer.nodes;
        for &container in &answer.interrupted {
            if let Some(task) = self.take_running(container) {
                let priority = self.job.groups[task.0].priority;
                self.ask(now, task, priority);
            }
        }
        // As in Hadoop, all that can go to a task on their host do so first, then on their rack.
        let mut granted = answer.granted.clone();
        let levels: [fn(&Node) -> Place; 3] = [|it| it.host, |it| it.rack, |_| Place::ANY];
        for place_of in levels {
            granted.retain(|&container| !self.assign(container, records, place_of));
        }
        for container in granted {
            self.table.resend(records.history[container.0].key.priority);
            self.released.push(container);
        }
        if self.has_reducers() {
            self.rerun_maps(now, |_, node| answer.lost_nodes.contains(&node));
            self.schedule_reducers(now, answer.headroom);
        }
    }

    /// A task reports to its master directly, ahead of the ResourceManager.
    pub fn task_ended(&mut self, now: Millis, container: Serial, node: usize, failed: bool) {
        let Some(task @ (group, number)) = self.take_running(container) else {
            return;
        };
        if failed {
            *self.task_failures.entry(task).or_default() += 1;
            let host = self.scenario.nodes[node].host;
            *self.host_failures.entry(host).or_default() += 1;
            self.ask(now, task, self.retry_priority(group));
        } else {
            self.groups[group].done.insert(number, node);
            self.drop_copies(task);
            self.wake_reducers(group);
        }
    }

    /// Kills or withdraws the other attempts of a task that has succeeded.
    fn drop_copies(&mut self, (group, task): Task) {
        let Progress { asked, running, .. } = &mut self.groups[group];
        let losers = running.iter().filter(|(_, other)| **other == task);
        self.orders.extend(losers.map(|(&container, _)| (container, Order::Kill)));
        running.retain(|_, other| *other != task);
        for request in asked.iter().filter(|request| request.task == task) {
            self.table.remove(&self.job.groups[group], request);
        }
        asked.retain(|request| request.task != task);
    }

    /// Gives a container to the first task that names this place of its node, if there is one.
    fn assign(&mut self, serial: Serial, records: &Records, place_of: fn(&Node) -> Place) -> bool {
        let container = &records.history[serial.0];
        let (node, priority) = (&self.scenario.nodes[container.node], container.key.priority);
        let at = self.job.group_at(priority);
        let (group, asked) = (&self.job.groups[at], &mut self.groups[at].asked);
        let suits = |it: &Request| it.priority == priority && it.names(group, place_of(node));
        let chosen = asked.iter().position(suits);
        let is_listed = self.blacklist.contains(&node.host) || self.blacklist.contains(&node.rack);
        let Some(request) = chosen.filter(|_| !is_listed).and_then(|it| asked.remove(it)) else {
            return false;
        };
        self.table.remove(group, &request);
        self.groups[at].running.insert(serial, request.task);
        let work = group.time_at(request.task, node.host);
        let must_wait = group.role == Role::Reduce && !self.maps_are_done();
        let withheld = must_wait.then_some(work.0 as f64 * (1.0 - group.early_part));
        let withheld = withheld.or(group.together.then_some(work.0 as f64));
        self.orders.push((serial, Order::Launch { asked: request.since, work, withheld }));
        let Progress { running, done, .. } = &self.groups[at];
        if group.together && running.len() + done.len() == group.count {
            self.orders.extend(running.keys().map(|&peer| (peer, Order::Wake)));
        }
        true
    }

    fn ask(&mut self, now: Millis, (group, task): Task, priority: i32) {
        let request = Request { task, priority, since: now };
        self.table.add(&self.job.groups[group], &request);
        self.groups[group].asked.push_back(request);
    }

    fn ask_for_held(&mut self, now: Millis, group: usize, most: usize) {
        for _ in 0..most {
            let Some(task) = self.groups[group].held.pop_front() else {
                return;
            };
            self.ask(now, (group, task), self.job.groups[group].priority);
        }
    }

    /// Takes back requests, the oldest first.
    fn withdraw(&mut self, group: usize, most: usize) {
        let Progress { asked, held, .. } = &mut self.groups[group];
        for request in asked.drain(..most.min(asked.len())) {
            self.table.remove(&self.job.groups[group], &request);
            held.push_back(request.task);
        }
    }

    fn take_running(&mut self, container: Serial) -> Option<Task> {
        let mut groups = self.groups.iter_mut().enumerate();
        groups.find_map(|(at, group)| Some((at, group.running.remove(&container)?)))
    }

    fn is_done(&self, group: usize) -> bool {
        self.groups[group].done.len() == self.job.groups[group].count
    }

    fn wanted_blacklist(&self) -> Vec<Place> {
        let failures = self.host_failures.iter();
        let failing = failures.filter(|(_, failures)| **failures >= MAX_HOST_FAILURES);
        let mut places: Vec<_> = failing.map(|(&host, _)| host).collect();
        if places.len() as f64 >= self.cluster_nodes as f64 * IGNORED_BLACKLIST_SHARE {
            places.clear();
        }
        places.extend(&self.shunned);
        places
    }
}
