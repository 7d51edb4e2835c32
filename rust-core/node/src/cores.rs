//! The CPUs that this process may run on, in groups of equals.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use frugal_scheduler::Cores;

use crate::cpuinfo::{self, CpuInfo};
use crate::{cpufreq, files};

pub const CPUS: &str = "sys/devices/system/cpu";

/// Big cores come before little ones, and then the higher frequency first.
pub fn groups(root: &Path, info: &CpuInfo) -> Vec<Cores> {
    let folder = root.join(CPUS);
    let ceilings = ceilings_mhz(&folder);
    let mut equals = BTreeMap::<_, Vec<u32>>::new();
    for cpu in usable(root, info) {
        let design = info.design(cpu);
        let little = design.as_deref().is_some_and(cpuinfo::is_little);
        let kind = (little, Reverse(ceilings.get(&cpu).copied()), design);
        equals.entry(kind).or_default().push(cpu);
    }
    let groups = equals.into_iter().map(|((_, Reverse(mhz), design), cpus)| {
        let cores: BTreeSet<u32> = cpus.iter().map(|&cpu| core(&folder, info, cpu)).collect();
        Cores {
            count: cores.len() as u32,
            threads: cpus.len() as u32,
            design,
            max_mhz: mhz.or_else(|| cpus.iter().filter_map(|&cpu| info.mhz(cpu)).max()),
        }
    });
    groups.collect()
}

/// The kernel folds a cpuset of either cgroup version, and `taskset`, into the process's affinity.
fn usable(root: &Path, info: &CpuInfo) -> BTreeSet<u32> {
    let online = files::cpus(root.join(CPUS).join("online"));
    let online = online.unwrap_or_else(|| info.cpus().collect());
    let allowed = files::field(root.join("proc/self/status"), "Cpus_allowed_list:");
    match allowed.as_deref().and_then(files::cpu_list) {
        // A container that renumbers its CPUs has hidden the others already.
        Some(allowed) if !allowed.is_disjoint(&online) => &allowed & &online,
        _ => online,
    }
}

/// Names a physical core by its lowest CPU.
fn core(folder: &Path, info: &CpuInfo, cpu: u32) -> u32 {
    files::cpus(folder.join(format!("cpu{cpu}/topology/thread_siblings_list")))
        .and_then(|siblings| siblings.first().copied())
        .or_else(|| info.first_sibling(cpu))
        .unwrap_or(cpu)
}

fn ceilings_mhz(folder: &Path) -> BTreeMap<u32, u32> {
    let policies = cpufreq::folders(folder).into_iter();
    let known = policies.filter_map(|(name, cpus)| Some((cpus, ceiling_mhz(&folder.join(name))?)));
    known.flat_map(|(cpus, mhz)| cpus.into_iter().map(move |cpu| (cpu, mhz))).collect()
}

fn ceiling_mhz(policy: &Path) -> Option<u32> {
    ["cpuinfo_max_freq", "scaling_max_freq"]
        .into_iter()
        .filter_map(|file| files::number::<u32>(policy.join(file)))
        .map(|kilohertz| kilohertz / 1000)
        .filter(|&mhz| mhz > 0)
        .min()
}
