//! What a node should offer: what its machine has, less what the system and the daemons use.

use frugal_scheduler::{Allowance, Hardware};
use serde::Deserialize;

/// The system, a NodeManager and a DataNode get this much, and this part of the machine,
const LEAST_RESERVE_MB: u64 = 512;
const RESERVED_PART: u64 = 8;
const MOST_RESERVE_MB: u64 = 16 << 10;
/// or what was in use without containers and this much to grow by, if that is more.
const GROWTH_MB: u64 = 128;
const STEP_MB: u64 = 128;

/// One of a NodeManager's amounts, and who chose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stated {
    /// Nobody.
    Default(u64),
    /// The operator.
    Set(u64),
    /// The operator, as `final`.
    Final(u64),
}

/// What a NodeManager would offer without its agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct Configured {
    /// Its memory.
    pub memory_mb: Stated,
    /// Its vcores.
    pub vcores: Stated,
    /// The memory in use on the machine while it runs no container, or 0 if that is unknown.
    #[serde(default)]
    pub used_mb: u64,
}

impl Stated {
    fn amount(self) -> u64 {
        let (Self::Default(amount) | Self::Set(amount) | Self::Final(amount)) = self;
        amount
    }
}

/// What the node should offer, unless its memory is unknown.
pub fn allowance(hardware: &Hardware, configured: &Configured) -> Option<Allowance> {
    let total_mb = hardware.memory_mb?;
    let usual_mb = (LEAST_RESERVE_MB + total_mb / RESERVED_PART).min(MOST_RESERVE_MB);
    let spare_mb = total_mb.saturating_sub(usual_mb.max(configured.used_mb + GROWTH_MB));
    let memory_mb = match configured.memory_mb {
        Stated::Final(mb) => mb,
        Stated::Set(mb) if mb <= total_mb => mb,
        Stated::Set(_) | Stated::Default(_) => (spare_mb / STEP_MB).max(1) * STEP_MB,
    };
    let vcores = match configured.vcores {
        Stated::Default(vcores) => usable_threads(hardware).map_or(vcores, u64::from),
        chosen => chosen.amount(),
    };
    let (configured_mb, configured_vcores) =
        (configured.memory_mb.amount(), configured.vcores.amount());
    Some(Allowance { memory_mb, vcores, configured_mb, configured_vcores })
}

/// How many tasks can have a CPU each.
pub(crate) fn usable_threads(hardware: &Hardware) -> Option<u32> {
    let threads: u32 = hardware.cores.iter().map(|cores| cores.threads).sum();
    let quota = hardware.cpu_quota.map_or(u32::MAX, |cores| cores.ceil() as u32);
    Some(threads.min(quota)).filter(|&threads| threads > 0)
}
