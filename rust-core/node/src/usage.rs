//! Who has used the CPU and the disks. Each container is a session, whose id is its first process's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use frugal_scheduler::energy::Demand;
use serde::{Deserialize, Serialize};

use crate::cgroup::Cgroups;
use crate::{files, mounts};

/// The unit of the times in `/proc`, on every architecture.
const TICK_MS: f64 = 10.0;
const MB: f64 = (1 << 20) as f64;

/// Running totals, at one moment.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    /// The CPU time of the machine, or of the cgroup whose quota stands for it.
    pub busy_ms: f64,
    /// The most that this can rise in a millisecond.
    pub cores: f64,
    /// Every session but the caller's own. Only containers have more than their CPU time.
    pub sessions: BTreeMap<u32, Demand>,
}

impl Usage {
    pub fn read(root: &Path, containers: &BTreeSet<u32>) -> Self {
        let own = process(&root.join("proc/self")).map(|(session, _)| session);
        let is_process =
            |folder: &Path| folder.file_name().and_then(|it| it.to_str()?.parse::<u32>().ok());
        let mut sessions = BTreeMap::<u32, Demand>::new();
        for folder in files::entries(root.join("proc"), "").filter(|it| is_process(it).is_some()) {
            let Some((session, cpu_ms)) = process(&folder).filter(|it| Some(it.0) != own) else {
                continue;
            };
            let moved = containers.contains(&session).then(|| moved(&folder)).flatten();
            *sessions.entry(session).or_default() += Demand { cpu_ms, ..moved.unwrap_or_default() };
        }
        let cgroups = Cgroups::read(root, &mounts::read(root));
        let (busy_ms, cores) =
            cgroups.cpu_ms().zip(cgroups.cpu_quota()).unwrap_or_else(|| machine(root));
        Self { busy_ms, cores, sessions }
    }

    /// What a session has done since `before`. A process that leaves it takes its totals along.
    pub fn since(&self, before: &Self, session: u32) -> Demand {
        let [now, then] =
            [self, before].map(|it| it.sessions.get(&session).copied().unwrap_or_default());
        Demand {
            cpu_ms: (now.cpu_ms - then.cpu_ms).max(0.0),
            short_ms: 0.0,
            streamed_mb: (now.streamed_mb - then.streamed_mb).max(0.0),
            spilled_mb: (now.spilled_mb - then.spilled_mb).max(0.0),
        }
    }
}

/// Its session, and its CPU time with that of the children that it has waited for.
fn process(folder: &Path) -> Option<(u32, f64)> {
    let stat = files::text(folder.join("stat"))?;
    // The command's name comes before, and can hold anything.
    let fields = Vec::from_iter(stat.rsplit_once(')')?.1.split_whitespace());
    let ticks = fields.get(11..15)?.iter().filter_map(|it| it.parse::<u64>().ok());
    Some((fields[3].parse().ok()?, TICK_MS * ticks.map(|it| it as f64).sum::<f64>()))
}

/// Only a process's own user may read this.
fn moved(folder: &Path) -> Option<Demand> {
    let mb = |name| Some(files::field(folder.join("io"), name)?.parse::<u64>().ok()? as f64 / MB);
    let streamed_mb = mb("rchar:")? + mb("wchar:")?;
    Some(Demand { streamed_mb, spilled_mb: mb("write_bytes:")?, ..Demand::default() })
}

fn machine(root: &Path) -> (f64, f64) {
    /// User, nice, system, and the two kinds of interrupt.
    const BUSY: [usize; 5] = [1, 2, 3, 6, 7];
    let stat = files::text(root.join("proc/stat")).unwrap_or_default();
    let mut cpus = stat.lines().filter(|line| line.starts_with("cpu"));
    let all = Vec::from_iter(cpus.next().unwrap_or_default().split_whitespace());
    let ticks = BUSY.iter().filter_map(|&at| all.get(at)?.parse::<u64>().ok());
    (TICK_MS * ticks.map(|it| it as f64).sum::<f64>(), cpus.count().max(1) as f64)
}
