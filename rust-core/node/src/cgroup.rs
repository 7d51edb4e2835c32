//! The limits of this process's cgroups, version 1 or 2. A parent's limit binds its children.

use std::path::{Component, Path, PathBuf};

use crate::files;
use crate::mounts::Mount;

/// Version 1 writes "no limit" as a number near 2^63, or 2^43 on a 32-bit kernel.
const NO_LIMIT_BYTES: u64 = (1 << 43) - (1 << 20);

/// For each controller, the folders of the process's cgroup and of the parents that it can see.
pub struct Cgroups {
    cpu: Vec<PathBuf>,
    accounting: Vec<PathBuf>,
    memory: Vec<PathBuf>,
}

impl Cgroups {
    pub fn read(root: &Path, mounts: &[Mount]) -> Self {
        let memberships = files::text(root.join("proc/self/cgroup")).unwrap_or_default();
        let lineage = |controller| lineage(root, mounts, &memberships, controller);
        Self {
            cpu: lineage("cpu").unwrap_or_default(),
            accounting: lineage("cpuacct").unwrap_or_default(),
            memory: lineage("memory").unwrap_or_default(),
        }
    }

    pub fn cpu_quota(&self) -> Option<f64> {
        let quotas = self.cpu.iter().filter_map(|folder| cpu_quota(folder));
        quotas.reduce(f64::min)
    }

    /// The CPU time used so far in the cgroup that has the tightest quota.
    pub fn cpu_ms(&self) -> Option<f64> {
        let tightest = self.cpu_quota()?;
        let at = self.cpu.iter().position(|folder| cpu_quota(folder) == Some(tightest))?;
        let folder = self.accounting.get(at)?;
        let micros = files::field(folder.join("cpu.stat"), "usage_usec ");
        let nanos = || files::number::<f64>(folder.join("cpuacct.usage"));
        micros
            .and_then(|it| it.parse::<f64>().ok())
            .map(|it| it / 1e3)
            .or_else(|| Some(nanos()? / 1e6))
    }

    pub fn memory_mb(&self) -> Option<u64> {
        self.memory.iter().filter_map(|folder| limit_mb(folder)).min()
    }

    /// How far the nearest limit is from what cannot be dropped: all but the page cache.
    pub fn available_mb(&self) -> Option<u64> {
        let left = self.memory.iter().filter_map(|folder| {
            let stat = |name| files::field(folder.join("memory.stat"), name);
            let used: u64 = stat("anon ").or_else(|| stat("total_rss "))?.parse().ok()?;
            Some(limit_mb(folder)?.saturating_sub(used >> 20))
        });
        left.min()
    }
}

fn limit_mb(folder: &Path) -> Option<u64> {
    // This one also covers the parents that a container cannot see.
    let inherited = files::field(folder.join("memory.stat"), "hierarchical_memory_limit");
    let own = ["memory.max", "memory.high", "memory.limit_in_bytes"]
        .map(|file| files::number::<u64>(folder.join(file)));
    let bytes =
        own.into_iter().chain([inherited.and_then(|it| it.parse().ok())]).flatten().min()?;
    Some(bytes >> 20).filter(|&mb| mb > 0 && bytes < NO_LIMIT_BYTES)
}

fn cpu_quota(folder: &Path) -> Option<f64> {
    let (quota, period): (u64, u64) = match files::text(folder.join("cpu.max")) {
        Some(both) => {
            let (quota, period) = both.split_once(' ')?;
            (quota.parse().ok()?, period.parse().ok()?)
        }
        None => (
            files::number(folder.join("cpu.cfs_quota_us"))?,
            files::number(folder.join("cpu.cfs_period_us"))?,
        ),
    };
    (quota > 0 && period > 0).then(|| quota as f64 / period as f64)
}

/// A controller belongs to the version 1 hierarchy that names it, or else to version 2.
fn lineage(
    root: &Path,
    mounts: &[Mount],
    memberships: &str,
    controller: &str,
) -> Option<Vec<PathBuf>> {
    let names_it = |list: &str| list.split(',').any(|name| name == controller);
    let hierarchies = || {
        let lines = memberships.lines();
        lines.filter_map(|line| line.split_once(':')?.1.split_once(':'))
    };
    let (controllers, cgroup) = hierarchies()
        .find(|(controllers, _)| names_it(controllers))
        .or_else(|| hierarchies().find(|(controllers, _)| controllers.is_empty()))?;

    let holds_hierarchy = |mount: &&Mount| match controllers {
        "" => mount.file_system == "cgroup2",
        _ => mount.file_system == "cgroup" && names_it(&mount.options),
    };
    // A container's mount shows only the container's own cgroup and those below it.
    let views = mounts.iter().filter(holds_hierarchy).filter_map(|mount| {
        let below = Path::new(cgroup).strip_prefix(&mount.shows).ok()?;
        let visible = !below.components().any(|part| part == Component::ParentDir);
        visible.then(|| (files::under(root, &mount.point), below))
    });
    let folders = views.flat_map(|(top, below)| below.ancestors().map(move |path| top.join(path)));
    Some(folders.collect())
}
