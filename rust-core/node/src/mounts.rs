//! `/proc/self/mountinfo`.

use std::path::{Path, PathBuf};

use crate::files;

pub struct Mount {
    /// The device's numbers, such as `8:1`.
    pub device: String,
    /// The folder of the file system that shows at `point`.
    pub shows: PathBuf,
    pub point: PathBuf,
    pub file_system: String,
    pub source: PathBuf,
    pub options: String,
}

/// In the order of mounting, so a later one hides an earlier one.
pub fn read(root: &Path) -> Vec<Mount> {
    let text = files::text(root.join("proc/self/mountinfo")).unwrap_or_default();
    text.lines().filter_map(parse).collect()
}

fn parse(line: &str) -> Option<Mount> {
    let (mount, file_system) = line.split_once(" - ")?;
    let mut mount = mount.split(' ').skip(2);
    let mut file_system = file_system.split(' ');
    Some(Mount {
        device: mount.next()?.to_owned(),
        shows: path(mount.next()?),
        point: path(mount.next()?),
        file_system: file_system.next()?.to_owned(),
        source: path(file_system.next()?),
        options: file_system.next()?.to_owned(),
    })
}

/// The kernel writes these four characters in octal.
fn path(escaped: &str) -> PathBuf {
    let spaced = escaped.replace(r"\040", " ").replace(r"\011", "\t");
    spaced.replace(r"\012", "\n").replace(r"\134", r"\").into()
}
