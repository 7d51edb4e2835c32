//! The kind of storage under a folder.

use std::path::{Path, PathBuf};

use frugal_scheduler::Disk;

use crate::files;
use crate::mounts::Mount;

/// Words in the vendor or model of a disk that a hypervisor makes up. What such a disk says about
/// spinning has nothing to do with the storage behind it.
const MADE_UP: &[&str] = &[
    "blockvolume",
    "elastic block store",
    "google",
    "msft",
    "nvme_card-pd",
    "qemu",
    "vbox",
    "virtual",
    "vmware",
];

/// Encryption on LVM on RAID is three. The bound ends a loop in a damaged copy of a tree.
const MOST_LAYERS: u32 = 8;

pub fn slowest(root: &Path, mounts: &[Mount], folders: &[PathBuf]) -> Option<Disk> {
    let kinds = folders.iter().filter_map(|folder| {
        let folder = resolved(root, folder);
        let mount = mounts.iter().filter(|mount| folder.starts_with(&mount.point));
        let mount = mount.max_by_key(|mount| mount.point.components().count())?;
        kind(&device(root, mount)?, MOST_LAYERS)
    });
    kinds.min()
}

/// Follows symbolic links as far as the path exists: a NodeManager makes its folders when it starts.
fn resolved(root: &Path, path: &Path) -> PathBuf {
    let real = path.ancestors().find_map(|existing| {
        let real = files::under(root, existing).canonicalize().ok()?;
        let inside = real.strip_prefix(root.canonicalize().ok()?).ok()?;
        let rest = path.strip_prefix(existing).ok()?;
        Some(Path::new("/").join(inside).join(rest))
    });
    real.unwrap_or_else(|| path.to_owned())
}

/// A mount's block device in `/sys`. Btrfs makes up its device numbers, so there the name counts.
fn device(root: &Path, mount: &Mount) -> Option<PathBuf> {
    let by_number = root.join("sys/dev/block").join(&mount.device);
    by_number.canonicalize().ok().or_else(|| {
        let source = resolved(root, &mount.source);
        let name = source.strip_prefix("/dev").ok()?;
        root.join("sys/class/block").join(name).canonicalize().ok()
    })
}

fn kind(device: &Path, layers: u32) -> Option<Disk> {
    let disk = match device.join("partition").exists() {
        true => device.parent()?,
        false => device,
    };
    let beneath = files::entries(disk.join("slaves"), "")
        .filter_map(|part| kind(&part.canonicalize().ok()?, layers.checked_sub(1)?));
    beneath.min().or_else(|| physical_kind(disk))
}

fn physical_kind(disk: &Path) -> Option<Disk> {
    let about = |file| files::text(disk.join(file)).unwrap_or_default();
    let label = (about("device/vendor") + &about("device/model")).to_lowercase();
    if MADE_UP.iter().any(|word| label.contains(word)) {
        return None;
    }
    let name = disk.file_name()?.to_str()?;
    let family = ["nvme", "mmcblk", "sd"].into_iter().find(|family| name.starts_with(family))?;
    match (family, &*about("device/type"), &*about("queue/rotational")) {
        ("nvme", _, _) => Some(Disk::Nvme),
        ("mmcblk", "SD", _) => Some(Disk::SdCard),
        ("mmcblk", "MMC", _) => Some(Disk::Emmc),
        ("sd", _, "0") => Some(Disk::Ssd),
        ("sd", _, "1") => Some(Disk::Hdd),
        _ => None,
    }
}
