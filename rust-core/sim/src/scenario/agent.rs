//! What a simulated node's agent says of it.

use frugal_scheduler::{Cores, Disk, Hardware};

use super::words::{Parsed, Words};

/// A Raspberry Pi 4B's core, whose speed is 1.
const DESIGN: &str = "Cortex-A72";
const MHZ: f64 = 1500.0;

const DISKS: [(&str, Disk); 5] = [
    ("sd-card", Disk::SdCard),
    ("emmc", Disk::Emmc),
    ("hdd", Disk::Hdd),
    ("ssd", Disk::Ssd),
    ("nvme", Disk::Nvme),
];

/// Reads `agent=` and `disk=`. An agent tells the truth about the CPU as it is at the start.
pub(super) fn read(
    words: &mut Words,
    cores: u32,
    speed: f64,
    quota: Option<f64>,
) -> Parsed<Option<Hardware>> {
    let disk = words.choice("disk", &DISKS)?;
    if words.choice("agent", &[("on", true), ("off", false)])? != Some(true) {
        return match disk {
            Some(_) => Err("only an agent can tell of a disk; add agent=on".into()),
            None => Ok(None),
        };
    }
    Ok(Some(Hardware { cpu_quota: quota, disk, ..hardware(cores, speed) }))
}

/// What an agent says of so many cores of this speed.
pub(crate) fn hardware(cores: u32, speed: f64) -> Hardware {
    let cores = Cores {
        count: cores,
        threads: cores,
        design: Some(DESIGN.into()),
        max_mhz: Some((speed * MHZ) as u32),
    };
    Hardware { cores: vec![cores], ..Hardware::default() }
}
