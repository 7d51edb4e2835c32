//! How a Spark driver runs its stages. Tasks go to whichever executors it has, so the job is faster
//! with more of them or with faster ones, and an executor that is lost costs only its running tasks.

use std::collections::{BTreeMap, VecDeque};

use frugal_scheduler::Millis;

use super::{Master, Order};
use crate::records::Serial;
use crate::scenario::{Bound, Stages};

const EXECUTORS: usize = 0;

pub(super) struct Driver<'a> {
    stages: &'a Stages,
    /// Its ApplicationMaster's container.
    container: Serial,
    /// The position of the phase that it is in.
    phase: usize,
    state: State,
    pending: VecDeque<Millis>,
    /// Those that have started up.
    executors: BTreeMap<Serial, Executor>,
}

#[derive(PartialEq, Eq)]
enum State {
    /// It waits for its first executors.
    Gathering,
    /// It does its own part of the phase.
    Planning,
    Running,
}

struct Executor {
    tasks: VecDeque<Millis>,
    idle_since: Millis,
}

impl<'a> Driver<'a> {
    pub fn new(stages: &'a Stages, container: Serial) -> Self {
        let (pending, executors) = Default::default();
        Self { stages, container, phase: 0, state: State::Gathering, pending, executors }
    }

    pub fn is_done(&self) -> bool {
        self.phase == self.stages.phases.len()
    }

    /// One of its processes has ended: its own part, an executor's start, or a task.
    fn note_end(&mut self, now: Millis, container: Serial) {
        if container == self.container {
            self.pending.extend(&self.stages.phases[self.phase].tasks);
            self.state = State::Running;
        } else {
            let started = Executor { tasks: VecDeque::new(), idle_since: now };
            let executor = self.executors.entry(container).or_insert(started);
            executor.tasks.pop_front();
            executor.idle_since = now;
        }
    }

    fn tasks_left(&self) -> usize {
        self.pending.len() + self.executors.values().map(|it| it.tasks.len()).sum::<usize>()
    }

    /// Starts whatever can start, `waited` after its master registered.
    fn advance(&mut self, waited: Millis, orders: &mut Vec<(Serial, Order)>) {
        let Stages { allocation, patience, phases, slots } = self.stages;
        let goes_on = match self.state {
            State::Gathering => self.executors.len() >= allocation.quorum || waited >= *patience,
            State::Planning => false,
            State::Running => self.tasks_left() == 0,
        };
        if goes_on {
            self.phase += usize::from(self.state == State::Running);
            self.state = State::Planning;
            let next = phases.get(self.phase);
            orders.extend(next.map(|it| (self.container, Order::Run(it.planning, it.bound))));
        }
        // Spark deals tasks to the executors in turn.
        for busy in 0..*slots {
            if self.pending.is_empty() {
                return;
            }
            let free = self.executors.iter_mut().filter(|(_, it)| it.tasks.len() == busy);
            for (&container, executor) in free {
                let Some(work) = self.pending.pop_front() else {
                    return;
                };
                executor.tasks.push_back(work);
                orders.push((container, Order::Run(work, Bound::Cpu)));
            }
        }
    }

    fn executors_wanted(&self) -> usize {
        let Stages { allocation, slots, .. } = self.stages;
        let is_new = self.phase == 0 && self.state != State::Running;
        let least = if is_new { allocation.initial } else { allocation.least };
        self.tasks_left().div_ceil(*slots).max(least)
    }
}

impl Master<'_> {
    /// A process ended in a container that stays. Returns false if containers end with theirs.
    pub fn process_ended(&mut self, now: Millis, container: Serial) -> bool {
        let Some(driver) = &mut self.driver else {
            return false;
        };
        driver.note_end(now, container);
        driver.advance(now - self.registered, &mut self.orders);
        true
    }

    /// Takes back the tasks of executors that were lost, and asks for and releases executors.
    pub(super) fn drive(&mut self, now: Millis) {
        let (Some(driver), [executors]) = (&mut self.driver, &mut self.groups[..]) else {
            return;
        };
        driver.executors.retain(|container, it| {
            let is_there = executors.running.contains_key(container);
            driver.pending.extend(it.tasks.iter().filter(|_| !is_there));
            is_there
        });
        driver.advance(now - self.registered, &mut self.orders);

        let (wanted, allocation) = (driver.executors_wanted(), &driver.stages.allocation);
        driver.executors.retain(|container, it| {
            let is_idle = it.tasks.is_empty() && now >= it.idle_since + allocation.idle_limit;
            let leaves = is_idle && executors.running.len() > wanted;
            if leaves {
                executors.held.extend(executors.running.remove(container));
                self.orders.push((*container, Order::Kill));
            }
            !leaves
        });
        let present = executors.running.len() + executors.asked.len();
        self.ask_for_held(now, EXECUTORS, wanted.saturating_sub(present));
        self.withdraw(EXECUTORS, present.saturating_sub(wanted));
    }
}
