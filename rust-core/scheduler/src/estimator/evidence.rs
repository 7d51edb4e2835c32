//! Everything that bears on one node's rating.

use frugal_model::{Hardware, Millis, Resources, Source};

use super::cpu_use::CpuUse;
use super::learned::Host;
use super::prior;
use super::speed::{Cores, Observations};
use crate::ledger::{Limit, Rating};

/// Facts that move the CPU's speed by this factor describe another machine than the one that
/// earlier tasks ran on.
const ANOTHER_MACHINE: f64 = 1.25;

const LESSON_HALF_LIFE_HEARTBEATS: u64 = 600;
/// What a NodeManager advertises when nobody has told it its cores.
const DEFAULT_VCORES: i64 = 8;

#[derive(Default)]
pub(super) struct Evidence {
    pub cpu_use: CpuUse,
    hardware: Option<Hardware>,
    pub host: Host,
}

impl Host {
    /// Whether its observations are from another machine than one with this CPU capacity.
    pub fn was_another(&self, capacity: f64) -> bool {
        self.probed.is_some_and(|old| differ(old, capacity))
    }
}

fn differ(old: f64, new: f64) -> bool {
    new.max(old) > ANOTHER_MACHINE * new.min(old)
}

impl Evidence {
    pub fn rating(&self, capacity: Resources, heartbeat: Millis) -> Rating {
        let half_life = heartbeat * LESSON_HALF_LIFE_HEARTBEATS;
        let mut rating = self.prior(capacity);
        let cores = match (rating.cpu_source, capacity.vcores()) {
            (Source::Size, DEFAULT_VCORES) => Cores::Guessed,
            _ => Cores::Stated,
        };
        if let Some(cpu) = self.host.cpu.fit(rating.cpu, cores, half_life) {
            (rating.cpu, rating.cpu_source) = (cpu, Source::Tasks);
        }
        if let Some(disk) = self.host.disk.fit(rating.disk, Cores::Guessed, half_life) {
            (rating.disk, rating.disk_source) = (disk, Source::Tasks);
        }
        rating
    }

    pub fn hardware(&self) -> Option<&Hardware> {
        self.hardware.as_ref()
    }

    pub fn set_hardware(&mut self, capacity: Resources, hardware: Hardware) {
        let old = self.host.probed.unwrap_or_else(|| self.prior(capacity).cpu.capacity);
        self.hardware = Some(hardware);
        let new = self.prior(capacity).cpu.capacity;
        self.host.probed = Some(new);
        if differ(old, new) {
            self.host.cpu = Observations::default();
        }
    }

    pub fn observations(&mut self, limit: Limit) -> &mut Observations {
        match limit {
            Limit::Cpu => &mut self.host.cpu,
            Limit::Disk => &mut self.host.disk,
        }
    }

    fn prior(&self, capacity: Resources) -> Rating {
        prior::rating(capacity, &self.cpu_use, self.hardware.as_ref())
    }
}
