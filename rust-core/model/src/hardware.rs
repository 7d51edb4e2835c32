//! What a node's agent finds out about its machine. Whatever it cannot find is `None`.

use serde::{Deserialize, Serialize};

/// One machine, as its NodeManager's containers may use it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hardware {
    /// The online CPUs that it may run on, in groups of equals, fastest first.
    pub cores: Vec<Cores>,
    /// The CPU time that its cgroup may use, in cores.
    pub cpu_quota: Option<f64>,
    /// Its memory, or its cgroup's limit if that is lower.
    pub memory_mb: Option<u64>,
    /// What holds the NodeManager's local folders.
    pub disk: Option<Disk>,
    /// The speed of its fastest network link that is up.
    pub link_mbit: Option<u32>,
    /// The temperature of its CPU.
    pub celsius: Option<f64>,
    /// Whether heat or a weak power supply is slowing it now.
    pub throttled: Option<bool>,
    /// What its node should offer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allowance: Option<Allowance>,
    /// Why its node should take fewer tasks for now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strain: Option<Strain>,
    /// Whether its agent has a class archive ready.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_archive: bool,
}

/// The size that a machine can back, beside the one in its NodeManager's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Allowance {
    /// The memory to offer.
    pub memory_mb: u64,
    /// The vcores that it has CPUs for, or those that the operator set.
    pub vcores: u64,
    /// The memory in the settings.
    pub configured_mb: u64,
    /// The vcores in the settings.
    pub configured_vcores: u64,
}

/// A passing limit on a node's tasks. Those that run already are left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Strain {
    /// Why.
    pub cause: Cause,
    /// It is given a container only while it has fewer tasks than this.
    pub most_tasks: u32,
}

/// What strains a machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// Little memory is left, or tasks wait for it.
    Memory,
    /// It reads pages back from swap.
    Swapping,
    /// Heat or a weak power supply slows it.
    Throttling,
}

/// Equal CPUs, such as the big or the little ones of a board.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cores {
    /// How many physical cores.
    pub count: u32,
    /// How many hardware threads they have in all.
    pub threads: u32,
    /// Their design, such as `Cortex-A72`, or on x86 the model name.
    pub design: Option<String>,
    /// The highest frequency that they are allowed.
    pub max_mhz: Option<u32>,
}

/// A kind of storage, slowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Disk {
    /// A microSD card.
    SdCard,
    /// Soldered flash.
    Emmc,
    /// A spinning disk.
    Hdd,
    /// A solid-state drive on SATA or USB.
    Ssd,
    /// A solid-state drive on PCIe.
    Nvme,
}

/// An unhealthy node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ailment {
    /// Its name.
    pub node: String,
    /// What it says is wrong.
    pub report: String,
}
