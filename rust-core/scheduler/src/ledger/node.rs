//! A machine, and what is on it.

use frugal_model::constraint::Attributes;
use frugal_model::{AppId, AskKey, ContainerId, Millis, NodeId, PartitionId, Place, Resources};

use super::{Delay, Limit, Rating, Usage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Open,
    /// It has missed two heartbeats.
    Silent,
    /// It is being decommissioned.
    Draining,
    /// It is failing, and no probe is due.
    Resting,
}

/// Room that is kept, as it frees, for one container of an ask, or for a part of a gang.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reservation {
    pub app: AppId,
    pub key: AskKey,
    pub size: Resources,
}

pub(crate) struct Node {
    pub id: NodeId,
    pub name: String,
    pub host: Place,
    pub rack: Place,
    pub partition: PartitionId,
    pub capacity: Resources,
    pub attributes: Attributes,
    /// Includes the containers that have ended and not yet left.
    pub usage: Usage,
    pub containers: Vec<ContainerId>,
    pub reservation: Option<Reservation>,
    pub status: Status,
    /// Whether it fails tasks that succeed elsewhere. It is then open only for a probe.
    pub is_failing: bool,
    /// The last moment at which it has not yet missed two heartbeats.
    pub trusted_until: Millis,
    pub rating: Rating,
    pub load: Load,
}

/// A node's name without its port.
pub(crate) fn host_of(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(host, _)| host)
}

impl Node {
    /// Whether it may be given a container. The status alone can be a heartbeat out of date.
    pub fn is_open(&self, heard_until: Millis) -> bool {
        self.status == Status::Open && heard_until <= self.trusted_until
    }

    /// Its unused room, reserved or not.
    pub fn free(&self) -> Resources {
        self.capacity - self.usage.all
    }

    /// The room that anyone may have.
    pub fn available(&self) -> Resources {
        match self.reservation {
            Some(reservation) => self.free() - reservation.size,
            None => self.free(),
        }
    }

    /// The room that one ask may have. A reservation also serves its owner's more urgent asks.
    pub fn available_to(&self, app: AppId, key: AskKey) -> Resources {
        match self.reservation {
            Some(reservation) if reservation.app == app && key <= reservation.key => self.free(),
            _ => self.available(),
        }
    }

    /// How many tasks keep all of its cores busy.
    pub fn full_crowd(&self) -> u32 {
        self.rating.cpu.cores().round().max(1.0) as u32
    }

    pub fn is_crowded(&self) -> bool {
        self.load.tasks >= self.full_crowd()
    }

    /// The rate at which its tasks now run.
    pub fn present_rate(&self, limit: Limit) -> f64 {
        self.rating.speed(limit).rate(f64::from(self.load.tasks.max(1)))
    }
}

/// How crowded a node is and has been. Masters mostly idle, so they do not count.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    pub tasks: u32,
    /// How many tasks it has ever been given.
    pub launches: u64,
    /// The CPU that its containers used at its last heartbeat, if it measures that.
    pub busy_vcores: Option<f32>,
    pub(super) delay: Delay,
    changed: Mark,
}

/// A moment in a node's history.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark {
    pub at: Millis,
    /// The time that one ever-present task would have had to itself, had tasks taken turns.
    turn_ms: f64,
    /// The time that such a task would have lost to lower frequencies.
    lost_ms: f64,
}

impl Load {
    pub fn mark(&self, now: Millis) -> Mark {
        let elapsed_ms = (now - self.changed.at).as_f64();
        Mark {
            at: now,
            turn_ms: self.changed.turn_ms + elapsed_ms / f64::from(self.tasks.max(1)),
            lost_ms: self.delay.lost_ms(now),
        }
    }

    /// The time since `start`, less what lower frequencies have cost. All estimates are of full speed.
    pub fn worked_ms(&self, start: Mark, now: Millis) -> f64 {
        ((now - start.at).as_f64() - (self.delay.lost_ms(now) - start.lost_ms)).max(0.0)
    }

    /// The number of tasks since `start`, as a harmonic mean over time: the mean that gives the
    /// right total of work on a saturated node.
    pub fn crowd_since(&self, start: Mark, now: Millis) -> f64 {
        let turn_ms = self.mark(now).turn_ms - start.turn_ms;
        if turn_ms > 0.0 {
            ((now - start.at).as_f64() / turn_ms).max(1.0)
        } else {
            f64::from(self.tasks.max(1))
        }
    }

    pub(super) fn set(&mut self, now: Millis, tasks: u32) {
        self.changed = self.mark(now);
        self.launches += u64::from(tasks.saturating_sub(self.tasks));
        self.tasks = tasks;
    }
}
