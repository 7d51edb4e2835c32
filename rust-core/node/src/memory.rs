//! The machine's memory at this moment, as the calling process may use it.

use std::path::Path;

use crate::cgroup::Cgroups;
use crate::files;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memory {
    pub total_mb: Option<u64>,
    /// What could be had without swapping.
    pub available_mb: Option<u64>,
    /// The percentage of the last ten seconds in which every task waited for memory.
    pub stalled: Option<f64>,
    /// How many pages have been read back from swap since the machine started.
    pub swapped_in: Option<u64>,
}

impl Memory {
    pub fn read(root: &Path, cgroups: &Cgroups) -> Self {
        let meminfo_mb = |name| {
            let text = files::field(root.join("proc/meminfo"), name)?;
            Some(text.strip_suffix("kB")?.trim().parse::<u64>().ok()? >> 10)
        };
        let least = |figures: [Option<u64>; 2]| figures.into_iter().flatten().min();
        let swapped_in = files::field(root.join("proc/vmstat"), "pswpin ");
        Self {
            total_mb: least([meminfo_mb("MemTotal:").filter(|&mb| mb > 0), cgroups.memory_mb()]),
            available_mb: least([meminfo_mb("MemAvailable:"), cgroups.available_mb()]),
            stalled: stalled(&root.join("proc/pressure/memory")),
            swapped_in: swapped_in.and_then(|pages| pages.parse().ok()),
        }
    }
}

fn stalled(file: &Path) -> Option<f64> {
    files::field(file, "full avg10=")?.split(' ').next()?.parse().ok()
}
