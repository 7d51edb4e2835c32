//! `frugal probe`: what the node agent would find on this machine.

use std::error::Error;
use std::path::{self, Path, PathBuf};

use clap::Args;
use frugal_scheduler::{Cores, Disk, Hardware};

use crate::terminal;

#[derive(Args)]
pub struct Probe {
    /// The folder that holds proc/ and sys/
    #[arg(long, value_name = "DIR", default_value = "/")]
    root: PathBuf,
    /// A folder whose disk to name; of several, the slowest
    #[arg(long = "folder", value_name = "DIR", default_value = "/")]
    folders: Vec<PathBuf>,
    /// Print the facts as JSON, as the agent posts them
    #[arg(long)]
    json: bool,
}

impl Probe {
    pub fn report(&self) -> Result<String, Box<dyn Error>> {
        let folders: Result<Vec<_>, _> = self.folders.iter().map(path::absolute).collect();
        let hardware = machine(&self.root, &folders?)?;
        Ok(match self.json {
            true => terminal::json(&hardware)?,
            false => describe(&hardware),
        })
    }
}

pub fn machine(root: &Path, folders: &[PathBuf]) -> Result<Hardware, String> {
    match ["proc", "sys"].iter().any(|name| root.join(name).is_dir()) {
        true => Ok(frugal_node::probe(root, folders)),
        false => Err(format!("{} holds neither proc/ nor sys/", root.display())),
    }
}

fn describe(hardware: &Hardware) -> String {
    let mut groups: Vec<_> = hardware.cores.iter().map(cores).map(Some).collect();
    if groups.is_empty() {
        groups.push(None);
    }
    let quota = hardware.cpu_quota.map(|cores| format!("{cores:.2} cores"));
    let throttled = hardware.throttled.map(|is| if is { "yes" } else { "no" });
    let rest = [
        ("CPU quota", quota.or_else(|| Some("none found".into()))),
        ("Memory", hardware.memory_mb.map(|mb| format!("{mb} MB"))),
        ("Disk", hardware.disk.map(|kind| disk(kind).into())),
        ("Link", hardware.link_mbit.map(|mbit| format!("{mbit} Mbit/s"))),
        ("Temperature", hardware.celsius.map(|c| format!("{c:.1} °C"))),
        ("Throttled", throttled.map(String::from)),
    ];
    let facts = groups.into_iter().map(|group| ("Cores", group)).chain(rest);
    terminal::table(facts.map(|(name, fact)| [name.into(), fact.unwrap_or("unknown".into())]))
}

fn cores(group: &Cores) -> String {
    let design = group.design.as_deref().unwrap_or("unknown design");
    let mut line = format!("{} x {design}", group.count);
    if group.threads > group.count {
        line += &format!(", {} threads", group.threads);
    }
    match group.max_mhz {
        Some(mhz) => format!("{line}, up to {mhz} MHz"),
        None => format!("{line}, unknown frequency"),
    }
}

fn disk(kind: Disk) -> &'static str {
    match kind {
        Disk::SdCard => "SD card",
        Disk::Emmc => "eMMC",
        Disk::Hdd => "spinning disk",
        Disk::Ssd => "SSD",
        Disk::Nvme => "NVMe SSD",
    }
}
