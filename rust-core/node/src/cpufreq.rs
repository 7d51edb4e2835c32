//! Lowers the ceilings of a machine's cpufreq policies, and puts them back.
//!
//! The ceilings that were found are in a file for as long as any is lowered, so a process that
//! comes after a crash can restore them. The governor is left alone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::cores::CPUS;
use crate::files;

const CEILING: &str = "scaling_max_freq";
const VERSION: u32 = 1;

/// CPUs that change frequency together. Frequencies are in kilohertz.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    /// Its folder, below the one for all CPUs.
    pub name: PathBuf,
    /// Its ceiling now.
    pub khz: u32,
    lowest_khz: u32,
    highest_khz: u32,
    /// Empty under `intel_pstate`, which takes any frequency.
    table: BTreeSet<u32>,
}

/// What is kept while ceilings are lowered.
#[derive(Serialize, Deserialize)]
struct Found {
    version: u32,
    /// A reboot restores the ceilings itself.
    boot: Option<String>,
    khz: BTreeMap<PathBuf, u32>,
}

/// The policies of the machine under `root`, and the `file` for what was found.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the type's text covers its fields")]
pub struct Cpufreq<'a> {
    pub root: &'a Path,
    pub file: &'a Path,
}

impl Cpufreq<'_> {
    /// New kernels link each CPU to its policy, and old ones link CPUs to each other.
    pub fn policies(self) -> Vec<Policy> {
        let Ok(top) = self.root.join(CPUS).canonicalize() else {
            return Vec::new();
        };
        let of_cpus = files::entries(&top, "cpu").map(|cpu| cpu.join("cpufreq"));
        let folders = files::entries(top.join("cpufreq"), "policy").chain(of_cpus);
        let folders = BTreeSet::from_iter(folders.filter_map(|folder| folder.canonicalize().ok()));
        let policies = folders.iter().filter_map(|folder| {
            let khz = files::number(folder.join(CEILING))?;
            let table =
                files::text(folder.join("scaling_available_frequencies")).unwrap_or_default();
            Some(Policy {
                name: folder.strip_prefix(&top).ok()?.into(),
                khz,
                lowest_khz: files::number(folder.join("scaling_min_freq"))?,
                highest_khz: files::number(folder.join("cpuinfo_max_freq")).unwrap_or(khz),
                table: table.split_whitespace().filter_map(|it| it.parse().ok()).collect(),
            })
        });
        policies.collect()
    }

    /// Whether this or an earlier process has lowered a ceiling.
    pub fn is_capped(self) -> bool {
        self.file.exists()
    }

    /// The lowest frequency and the highest ceiling that was found, if there are policies.
    pub fn range_mhz(self) -> Option<(u32, u32)> {
        let policies = self.policies();
        let lowest = policies.iter().map(|it| it.lowest_khz).min()?;
        Some((lowest / 1000, self.found(&policies).into_values().max()? / 1000))
    }

    /// Says why ceilings cannot be set, unless they can.
    pub fn check(self) -> Result<(), String> {
        let policies = self.policies();
        let is_closed = |file: &PathBuf| {
            let opened = File::options().write(true).open(file).and_then(|it| it.metadata());
            !opened.is_ok_and(|it| !it.permissions().readonly())
        };
        match policies.iter().map(|policy| self.path(policy)).find(is_closed) {
            Some(file) => Err(format!("{} cannot be written", file.display())),
            None if policies.is_empty() => Err("this machine has no cpufreq".into()),
            None => Ok(()),
        }
    }

    /// Sets each ceiling to the policy's next frequency from `mhz` up, and never above what was found.
    pub fn cap(self, mhz: u32) -> io::Result<()> {
        let policies = self.policies();
        let found = Found { version: VERSION, boot: self.boot(), khz: self.found(&policies) };
        if !self.is_capped() {
            let draft = self.file.with_extension("new");
            fs::write(&draft, serde_json::to_vec(&found)?)?;
            fs::rename(draft, self.file)?;
        }
        policies.iter().try_for_each(|policy| {
            let wanted = mhz.saturating_mul(1000).max(policy.lowest_khz);
            let khz = policy.table.range(wanted..).next().copied().unwrap_or(wanted);
            self.set(policy, khz.min(found.khz[&policy.name]))
        })
    }

    /// Puts back what was found, if anything was lowered. One failure does not stop the rest.
    pub fn restore(self) -> io::Result<()> {
        if !self.is_capped() {
            return Ok(());
        }
        let policies = self.policies();
        let found = self.found(&policies);
        let outcomes = Vec::from_iter(policies.iter().map(|it| self.set(it, found[&it.name])));
        outcomes.into_iter().collect::<io::Result<()>>()?;
        fs::remove_file(self.file)
    }

    /// If the file is damaged, the hardware's own limits stand in for it.
    fn found(self, policies: &[Policy]) -> BTreeMap<PathBuf, u32> {
        let text = files::text(self.file);
        let kept = text.as_deref().map(|text| serde_json::from_str::<Found>(text).ok());
        let khz = |policy: &Policy| match &kept {
            Some(Some(kept)) if kept.version == VERSION && kept.boot != self.boot() => policy.khz,
            Some(Some(kept)) if kept.version == VERSION => {
                kept.khz.get(&policy.name).copied().unwrap_or(policy.khz)
            }
            Some(_) => policy.highest_khz,
            None => policy.khz,
        };
        policies.iter().map(|policy| (policy.name.clone(), khz(policy))).collect()
    }

    fn boot(self) -> Option<String> {
        files::text(self.root.join("proc/sys/kernel/random/boot_id"))
    }

    fn path(self, policy: &Policy) -> PathBuf {
        self.root.join(CPUS).join(&policy.name).join(CEILING)
    }

    fn set(self, policy: &Policy, khz: u32) -> io::Result<()> {
        if policy.khz == khz { Ok(()) } else { fs::write(self.path(policy), format!("{khz}\n")) }
    }
}
