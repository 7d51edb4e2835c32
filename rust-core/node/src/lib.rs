//! Finds out what a Linux machine is made of, from its `/proc` and `/sys`.
//!
//! Both are read under a root of the caller's choice, so a copy of another machine's files serves
//! as well. A file that is missing or makes no sense leaves its fact unknown: [`probe`] cannot
//! fail. [`post`] is the form in which an agent sends the facts to the ResourceManager.
//!
//! ```
//! let hardware = frugal_node::probe("/no/such/root".as_ref(), &[]);
//! assert_eq!(hardware, frugal_scheduler::Hardware::default());
//! ```

#![forbid(unsafe_code)]

mod cgroup;
mod cores;
mod cpuinfo;
mod disk;
mod files;
mod heat;
mod link;
mod mounts;
pub mod post;

use std::path::{Path, PathBuf};

use frugal_scheduler::Hardware;

/// Reads the machine whose `proc/` and `sys/` are in `root`, as the calling process may use it.
///
/// The disk is the slowest of those that hold `folders`, which are paths on that machine.
pub fn probe(root: &Path, folders: &[PathBuf]) -> Hardware {
    let cpuinfo = cpuinfo::CpuInfo::read(root);
    let mounts = mounts::read(root);
    let cgroups = cgroup::Cgroups::read(root, &mounts);
    let memory_mb = [installed_mb(root), cgroups.memory_mb()];
    let celsius = heat::celsius(root);
    Hardware {
        cores: cores::groups(root, &cpuinfo),
        cpu_quota: cgroups.cpu_quota(),
        memory_mb: memory_mb.into_iter().flatten().min(),
        disk: disk::slowest(root, &mounts, folders),
        link_mbit: link::fastest_mbit(root),
        celsius,
        throttled: heat::throttled(root, celsius.filter(|_| cpuinfo.is_raspberry_pi())),
    }
}

fn installed_mb(root: &Path) -> Option<u64> {
    let total = files::field(root.join("proc/meminfo"), "MemTotal:")?;
    let kilobytes: u64 = total.strip_suffix("kB")?.trim().parse().ok()?;
    Some(kilobytes >> 10).filter(|&mb| mb > 0)
}
