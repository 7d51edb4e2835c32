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
