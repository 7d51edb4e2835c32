//! Finds out what a Linux machine is made of, from its `/proc` and `/sys`.
//!
//! Both are read under a root of the caller's choice, so a copy of another machine's files serves
//! as well. A file that is missing or makes no sense leaves its fact unknown: [`probe`] cannot
//! fail. [`post`] is the form in which an agent sends the facts to the ResourceManager, and
//! [`watch`] adds what the node should offer ([`size`]) and whether it is under strain.
//! [`pacer`] follows its energy, by a [`meter`] or one of the [`boards`], and sets its [`cpufreq`].
//! [`archive`] times the building of its class archive. In the ResourceManager, [`sizing`] chooses
//! each node's size from the posts.
//!
//! ```
//! let hardware = frugal_node::probe("/no/such/root".as_ref(), &[]);
//! assert_eq!(hardware, frugal_scheduler::Hardware::default());
//! ```

#![forbid(unsafe_code)]

pub mod archive;
pub mod boards;
mod cgroup;
mod cores;
pub mod cpufreq;
mod cpuinfo;
mod disk;
mod files;
mod heat;
mod link;
mod memory;
pub mod meter;
mod mounts;
pub mod pacer;
pub mod post;
pub mod size;
pub mod sizing;
mod usage;
pub mod watch;

use std::path::{Path, PathBuf};

use frugal_scheduler::Hardware;

/// Reads the machine whose `proc/` and `sys/` are in `root`, as the calling process may use it.
///
/// The disk is the slowest of those that hold `folders`, which are paths on that machine.
pub fn probe(root: &Path, folders: &[PathBuf]) -> Hardware {
    read(root, folders).0
}

fn read(root: &Path, folders: &[PathBuf]) -> (Hardware, memory::Memory) {
    let cpuinfo = cpuinfo::CpuInfo::read(root);
    let mounts = mounts::read(root);
    let cgroups = cgroup::Cgroups::read(root, &mounts);
    let memory = memory::Memory::read(root, &cgroups);
    let celsius = heat::celsius(root);
    let hardware = Hardware {
        cores: cores::groups(root, &cpuinfo),
        cpu_quota: cgroups.cpu_quota(),
        memory_mb: memory.total_mb,
        disk: disk::slowest(root, &mounts, folders),
        link_mbit: link::fastest_mbit(root),
        celsius,
        throttled: heat::throttled(root, celsius.filter(|_| cpuinfo.is_raspberry_pi())),
        ..Hardware::default()
    };
    (hardware, memory)
}
