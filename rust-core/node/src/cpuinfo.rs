//! `/proc/cpuinfo`, whose fields differ from one architecture to the next.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use crate::files;

const ARM_LIMITED: &str = "0x41";

/// Arm's energy-saving designs, by part number. Each is slower than a big core beside it.
const LITTLE: &[(&str, &str)] = &[
    ("0xc05", "Cortex-A5"),
    ("0xc07", "Cortex-A7"),
    ("0xd03", "Cortex-A53"),
    ("0xd04", "Cortex-A35"),
    ("0xd05", "Cortex-A55"),
    ("0xd46", "Cortex-A510"),
    ("0xd80", "Cortex-A520"),
];

const OTHERS: &[(&str, &str)] = &[
    ("0xb76", "ARM1176"),
    ("0xc08", "Cortex-A8"),
    ("0xc09", "Cortex-A9"),
    ("0xc0d", "Cortex-A17"),
    ("0xc0e", "Cortex-A17"),
    ("0xc0f", "Cortex-A15"),
    ("0xd07", "Cortex-A57"),
    ("0xd08", "Cortex-A72"),
    ("0xd09", "Cortex-A73"),
    ("0xd0a", "Cortex-A75"),
    ("0xd0b", "Cortex-A76"),
    ("0xd0c", "Neoverse-N1"),
    ("0xd0d", "Cortex-A77"),
    ("0xd40", "Neoverse-V1"),
    ("0xd41", "Cortex-A78"),
    ("0xd42", "Cortex-A78AE"),
    ("0xd44", "Cortex-X1"),
    ("0xd47", "Cortex-A710"),
    ("0xd48", "Cortex-X2"),
    ("0xd49", "Neoverse-N2"),
    ("0xd4d", "Cortex-A715"),
    ("0xd4f", "Neoverse-V2"),
    ("0xd81", "Cortex-A720"),
];

pub fn is_little(design: &str) -> bool {
    LITTLE.iter().any(|&(_, name)| name == design)
}

const KEPT: &[&str] = &[
    "CPU implementer",
    "CPU part",
    "Model",
    "core id",
    "cpu MHz",
    "model name",
    "physical id",
    "uarch",
];

type Fields = HashMap<&'static str, String>;

#[derive(Default)]
pub struct CpuInfo {
    processors: BTreeMap<u32, Fields>,
}

impl CpuInfo {
    pub fn read(root: &Path) -> Self {
        let text = files::text(root.join("proc/cpuinfo")).unwrap_or_default();
        let mut processors = BTreeMap::<u32, Fields>::new();
        let mut current = None;
        for (name, value) in text.lines().filter_map(|line| line.split_once(':')) {
            let (name, value) = (name.trim(), value.trim());
            if name == "processor" {
                current = value.parse().ok();
            }
            let Some(cpu) = current else { continue };
            let fields = processors.entry(cpu).or_default();
            if let Some(&name) = KEPT.iter().find(|&&kept| kept == name) {
                fields.insert(name, value.split_whitespace().collect::<Vec<_>>().join(" "));
            }
        }
        Self { processors }
    }

    pub fn cpus(&self) -> impl Iterator<Item = u32> {
        self.processors.keys().copied()
    }

    fn own(&self, cpu: u32, name: &str) -> Option<&str> {
        self.processors.get(&cpu)?.get(name).map(String::as_str)
    }

    /// What holds for the whole machine follows the last processor. On old ARM kernels the design
    /// is there too.
    fn common(&self, name: &str) -> Option<&str> {
        self.own(self.cpus().last()?, name)
    }

    pub fn design(&self, cpu: u32) -> Option<String> {
        let field = |name| self.own(cpu, name).or_else(|| self.common(name));
        let design = match (field("CPU implementer"), field("CPU part")) {
            (Some(maker), Some(part)) => {
                let mut designs = LITTLE.iter().chain(OTHERS);
                match designs.find(|design| maker == ARM_LIMITED && design.0 == part) {
                    Some(&(_, name)) => name.to_owned(),
                    None => format!("ARM part {part} by {maker}"),
                }
            }
            _ => field("uarch").or_else(|| field("model name"))?.to_owned(),
        };
        Some(design).filter(|design| !design.is_empty())
    }

    /// The present frequency, which only x86 shows.
    pub fn mhz(&self, cpu: u32) -> Option<u32> {
        let mhz: f64 = self.own(cpu, "cpu MHz")?.parse().ok()?;
        Some(mhz.round() as u32).filter(|&mhz| mhz > 0)
    }

    /// The lowest CPU on the same physical core, which only x86 shows.
    pub fn first_sibling(&self, cpu: u32) -> Option<u32> {
        let core = |cpu| self.own(cpu, "physical id").zip(self.own(cpu, "core id"));
        let wanted = core(cpu)?;
        self.cpus().find(|&other| core(other) == Some(wanted))
    }

    pub fn is_raspberry_pi(&self) -> bool {
        let model = self.common("Model");
        model.is_some_and(|model| model.starts_with("Raspberry Pi"))
    }
}
