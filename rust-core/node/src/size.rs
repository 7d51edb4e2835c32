//! What a node should offer: what its machine has, less what the system and the daemons use.
//!
//! Hadoop refuses a request that is larger than every node, and that must not befall one which the
//! machine could run. So vcores, which tasks can share, are never lowered, and the memory that is
//! kept back is given up for a container that fits nowhere else.

use frugal_scheduler::config::Method;
use frugal_scheduler::{Allowance, Config, Hardware, Resources};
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

/// What the machine backs, unless its memory is unknown.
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

/// A node's memory and vcores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Its memory.
    pub memory_mb: u64,
    /// Its vcores.
    pub vcores: u64,
}

/// One way to size a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offer {
    /// What the scheduler hands out.
    pub scheduled: Size,
    /// What the NodeManager is told. It registers again with that, and is shut down if it is less
    /// than the smallest container.
    pub told: Size,
}

/// The sizes that the ResourceManager gives a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offers {
    /// As a rule.
    pub usual: Offer,
    /// While a job needs a container that only this can hold.
    pub whole: Offer,
    /// A node that registers with any other size has it from the operator.
    pub replaceable: [Size; 3],
}

/// What becomes of a post, if it has an allowance.
pub fn offers(hardware: &Hardware, config: &Config) -> Option<Offers> {
    let allowance = hardware.allowance?;
    let Allowance { memory_mb: usual_mb, configured_mb, configured_vcores, .. } = allowance;
    let least = config.minimum_allocation;
    let offer = |memory_mb: u64| {
        let vcores = allowance.vcores.max(configured_vcores);
        let told = Size {
            memory_mb: memory_mb.max(least.memory_mb().unsigned_abs()),
            vcores: vcores.max(least.vcores().unsigned_abs()),
        };
        Offer { scheduled: Size { memory_mb, vcores }, told }
    };
    // A request that the machine can hold is rounded up before it is placed.
    let machine = config.rounded(Resources::new(hardware.memory_mb.unwrap_or(0).cast_signed(), 0));
    let whole_mb = machine.memory_mb().unsigned_abs().min(configured_mb).max(usual_mb);
    let (usual, whole) = (offer(usual_mb), offer(whole_mb));
    let configured = Size { memory_mb: configured_mb, vcores: configured_vcores };
    let replaceable = [configured, usual.told, whole.told];
    if config.disabled.contains(&Method::Agent) {
        let unchanged = Offer { scheduled: configured, told: configured };
        return Some(Offers { usual: unchanged, whole: unchanged, replaceable });
    }
    Some(Offers { usual, whole, replaceable })
}

/// How many tasks can have a CPU each.
pub(crate) fn usable_threads(hardware: &Hardware) -> Option<u32> {
    let threads: u32 = hardware.cores.iter().map(|cores| cores.threads).sum();
    let quota = hardware.cpu_quota.map_or(u32::MAX, |cores| cores.ceil() as u32);
    Some(threads.min(quota)).filter(|&threads| threads > 0)
}
