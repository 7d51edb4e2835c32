//! Lowers the ceilings of a machine's cpufreq policies, and puts them back.
//!
//! The ceilings that were found are in a file for as long as any is lowered, so a process that
//! comes after a crash can restore them. The governor is left alone.

use std::cell::OnceCell;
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

/// A machine's policies. They are read when first needed, and again only after a change.
pub struct Cpufreq<'a> {
    root: &'a Path,
    file: &'a Path,
    policies: OnceCell<Vec<Policy>>,
}

/// The name of each policy's folder below `top`, with its CPUs. New kernels link each CPU to its
/// policy, and old ones link CPUs to each other.
pub(crate) fn folders(top: &Path) -> BTreeMap<PathBuf, BTreeSet<u32>> {
    let mut folders = BTreeMap::<_, BTreeSet<u32>>::new();
    let Ok(top) = top.canonicalize() else {
        return folders;
    };
    let name = |folder: &Path| Some(folder.canonicalize().ok()?.strip_prefix(&top).ok()?.into());
    let policies = files::entries(top.join("cpufreq"), "policy").filter_map(|policy| {
        Some((name(&policy)?, files::cpus(policy.join("related_cpus")).unwrap_or_default()))
    });
    let links = files::entries(&top, "cpu").filter_map(|cpu| {
        let number = cpu.file_name()?.to_str()?.strip_prefix("cpu")?.parse().ok()?;
        Some((name(&cpu.join("cpufreq"))?, [number].into()))
    });
    policies.chain(links).for_each(|(name, cpus)| folders.entry(name).or_default().extend(cpus));
    folders
}

impl Policy {
    fn read(top: &Path, name: PathBuf) -> Option<Self> {
        let folder = top.join(&name);
        let khz = files::number(folder.join(CEILING))?;
        let table = files::text(folder.join("scaling_available_frequencies")).unwrap_or_default();
        Some(Self {
            name,
            khz,
            lowest_khz: files::number(folder.join("scaling_min_freq"))?,
            highest_khz: files::number(folder.join("cpuinfo_max_freq")).unwrap_or(khz),
            table: table.split_whitespace().filter_map(|it| it.parse().ok()).collect(),
        })
    }
}

impl<'a> Cpufreq<'a> {
    /// For the machine under `root`, with the `file` for the ceilings that were found.
    pub fn new(root: &'a Path, file: &'a Path) -> Self {
        Self { root, file, policies: OnceCell::new() }
    }

    /// Those that have a ceiling, by name.
    pub fn policies(&self) -> &[Policy] {
        self.policies.get_or_init(|| {
            let top = self.root.join(CPUS);
            folders(&top).into_keys().filter_map(|name| Policy::read(&top, name)).collect()
        })
    }

    /// Whether this or an earlier process has lowered a ceiling.
    pub fn is_capped(&self) -> bool {
        self.file.exists()
    }

    /// The lowest frequency and the highest ceiling that was found, if there are policies.
    pub fn range_mhz(&self) -> Option<(u32, u32)> {
        let lowest = self.policies().iter().map(|it| it.lowest_khz).min()?;
        Some((lowest / 1000, self.found().into_values().max()? / 1000))
    }

    /// Says why ceilings cannot be set, unless they can.
    pub fn check(&self) -> Result<(), String> {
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
    pub fn cap(&mut self, mhz: u32) -> io::Result<()> {
        let found = Found { version: VERSION, boot: self.boot(), khz: self.found() };
        if !self.is_capped() {
            let draft = self.file.with_extension("new");
            fs::write(&draft, serde_json::to_vec(&found)?)?;
            fs::rename(draft, self.file)?;
        }
        self.set(|policy| {
            let wanted = mhz.saturating_mul(1000).max(policy.lowest_khz);
            let khz = policy.table.range(wanted..).next().copied().unwrap_or(wanted);
            khz.min(found.khz[&policy.name])
        })
    }

    /// Puts back what was found, if anything was lowered.
    pub fn restore(&mut self) -> io::Result<()> {
        if !self.is_capped() {
            return Ok(());
        }
        let found = self.found();
        self.set(|policy| found[&policy.name])?;
        fs::remove_file(self.file)
    }

    /// If the file is damaged, the hardware's own limits stand in for it.
    fn found(&self) -> BTreeMap<PathBuf, u32> {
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
        self.policies().iter().map(|policy| (policy.name.clone(), khz(policy))).collect()
    }

    fn boot(&self) -> Option<String> {
        files::text(self.root.join("proc/sys/kernel/random/boot_id"))
    }

    fn path(&self, policy: &Policy) -> PathBuf {
        self.root.join(CPUS).join(&policy.name).join(CEILING)
    }

    /// One failure does not stop the rest.
    fn set(&mut self, khz: impl Fn(&Policy) -> u32) -> io::Result<()> {
        let changed = self.policies().iter().filter(|policy| policy.khz != khz(policy));
        let writes = changed.map(|it| fs::write(self.path(it), format!("{}\n", khz(it))));
        let outcome = writes.reduce(Result::and);
        self.policies.take();
        outcome.unwrap_or(Ok(()))
    }
}
