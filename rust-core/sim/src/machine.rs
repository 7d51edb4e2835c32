//! A node as it really is: its speed, its cores and what runs on them.

use std::collections::BTreeMap;

use frugal_scheduler::Millis;

use crate::records::Serial;
use crate::scenario::{Bound, Node};

/// A NodeManager samples its containers' CPU use this often.
const SAMPLE_INTERVAL: Millis = Millis(3000);
/// Less work than this, in milliseconds, is a rounding error.
const NO_WORK: f64 = 1e-6;

struct Process {
    /// What is left to do, in milliseconds at speed 1.
    work: f64,
    /// The part of that which must wait for [`Machine::wake`].
    withheld: Option<f64>,
    fails: bool,
    bound: Bound,
}

impl Process {
    /// What it can do before it ends or has to wait.
    fn at_hand(&self) -> f64 {
        self.work - self.withheld.unwrap_or(0.0)
    }

    fn is_busy(&self) -> bool {
        self.withheld.is_none() || self.at_hand() >= NO_WORK
    }
}

pub(crate) struct Machine {
    pub is_up: bool,
    pub draining: bool,
    /// The work after which a new task fails here.
    pub fails_after: Option<Millis>,
    /// Counts its starts and stops, so that the timers of an earlier life are ignored.
    pub life: u32,
    /// The moment for which [`Machine::next_exit`] is on the agenda.
    pub planned_exit: Option<Millis>,
    speed: f64,
    /// The cores that its tasks get, which under a quota may be a part of one.
    cores: f64,
    disk_speed: f64,
    vcores_per_core: f64,
    /// By container, which may hold several, and then in the order of their starts.
    processes: BTreeMap<(Serial, u64), Process>,
    launches: u64,
    /// The moment up to which the processes' work is counted.
    counted: Millis,
    sample: (Millis, f32),
}

impl Machine {
    pub fn new(node: &Node) -> Self {
        Self {
            is_up: false,
            draining: false,
            fails_after: None,
            life: 0,
            planned_exit: None,
            speed: node.speed,
            cores: node.quota.unwrap_or(f64::INFINITY).min(node.cores.into()),
            disk_speed: node.disk_speed,
            vcores_per_core: node.capacity.vcores() as f64 / f64::from(node.cores),
            processes: BTreeMap::new(),
            launches: 0,
            counted: Millis(0),
            sample: (Millis(0), 0.0),
        }
    }

    /// Starts or stops the machine. Either way nothing runs on it afterwards.
    pub fn power(&mut self, is_up: bool) {
        self.is_up = is_up;
        self.draining = false;
        self.life += 1;
        self.processes.clear();
        self.sample.1 = 0.0;
    }

    pub fn set_speed(&mut self, now: Millis, speed: f64) {
        self.count_work(now);
        self.speed = speed;
    }

    /// Starts a task. Any `withheld` part of its work waits for [`Machine::wake`].
    pub fn launch(
        &mut self,
        now: Millis,
        container: Serial,
        work: Millis,
        withheld: Option<f64>,
        bound: Bound,
    ) {
        if self.is_up {
            self.count_work(now);
            let process = Process {
                work: self.fails_after.unwrap_or(work).0 as f64,
                withheld: withheld.filter(|_| self.fails_after.is_none()),
                fails: self.fails_after.is_some(),
                bound,
            };
            self.launches += 1;
            self.processes.insert((container, self.launches), process);
        }
    }

    pub fn wake(&mut self, now: Millis, container: Serial) {
        self.count_work(now);
        for (_, process) in self.processes.range_mut((container, 0)..(container, u64::MAX)) {
            process.withheld = None;
        }
    }

    pub fn kill(&mut self, now: Millis, container: Serial) {
        self.count_work(now);
        self.processes.retain(|&(own, _), _| own != container);
    }

    /// When the next task ends or has to wait, if nothing changes.
    pub fn next_exit(&self) -> Option<Millis> {
        let rate = self.rates();
        let times = self.busy().map(|process| process.at_hand() / rate(process));
        Some(self.counted + Millis(times.reduce(f64::min)?.ceil() as u64))
    }

    /// Removes the tasks that have ended, each with whether it failed.
    pub fn take_exits(&mut self, now: Millis) -> Vec<(Serial, bool)> {
        self.count_work(now);
        let mut exits = Vec::new();
        self.processes.retain(|&(container, _), process| {
            let ended = process.withheld.is_none() && process.work < NO_WORK;
            exits.extend(ended.then_some((container, process.fails)));
            !ended
        });
        exits
    }

    /// The CPU use that a heartbeat reports, which may be a few seconds old.
    pub fn busy_vcores(&mut self, now: Millis) -> f32 {
        if now >= self.sample.0 + SAMPLE_INTERVAL {
            let cores = self.crowd(Bound::Cpu).min(self.cores);
            self.sample = (now, (cores * self.vcores_per_core) as f32);
        }
        self.sample.1
    }

    fn busy(&self) -> impl Iterator<Item = &Process> {
        self.processes.values().filter(|process| process.is_busy())
    }

    /// How many tasks share the CPU, or the disk.
    fn crowd(&self, bound: Bound) -> f64 {
        self.busy().filter(|process| process.bound == bound).count() as f64
    }

    fn rates(&self) -> impl Fn(&Process) -> f64 + use<> {
        let cpu = self.speed * (self.cores / self.crowd(Bound::Cpu)).min(1.0);
        let disk = self.disk_speed / self.crowd(Bound::Disk);
        move |process| match process.bound {
            Bound::Cpu => cpu,
            Bound::Disk => disk,
            Bound::Clock => 1.0,
        }
    }

    fn count_work(&mut self, now: Millis) {
        let (elapsed, rate) = ((now - self.counted).0 as f64, self.rates());
        for process in self.processes.values_mut().filter(|process| process.is_busy()) {
            process.work -= (elapsed * rate(process)).min(process.at_hand());
        }
        self.counted = now;
    }
}
