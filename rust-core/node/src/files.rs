//! The shapes of the kernel's small text files. Whatever cannot be read is `None` or empty.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

/// No kernel supports more CPUs.
const MOST_CPUS: u32 = 8192;

/// A file's text, without the space and the byte order mark that may surround a saved copy.
pub fn text(file: impl AsRef<Path>) -> Option<String> {
    let bytes = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    Some(text.trim_start_matches('\u{feff}').trim().to_owned())
}

/// A file that holds one number.
pub fn number<T: FromStr>(file: impl AsRef<Path>) -> Option<T> {
    text(file)?.parse().ok()
}

/// The rest of the first line that starts with `name`.
pub fn field(file: impl AsRef<Path>, name: &str) -> Option<String> {
    let text = text(file)?;
    let rest = text.lines().find_map(|line| line.strip_prefix(name))?;
    Some(rest.trim().to_owned())
}

/// What a folder holds under names that start with `prefix`.
pub fn entries(folder: impl AsRef<Path>, prefix: &str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(move |entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
}

/// The CPUs of a list such as `0-3,8` or `0 1 2`.
pub fn cpu_list(list: &str) -> Option<BTreeSet<u32>> {
    let mut cpus = BTreeSet::new();
    for range in list.split([',', ' ']) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let last = last.parse().ok().filter(|&last| last < MOST_CPUS)?;
        cpus.extend(first.parse::<u32>().ok()?..=last);
    }
    Some(cpus)
}

/// A file that holds one such list.
pub fn cpus(file: impl AsRef<Path>) -> Option<BTreeSet<u32>> {
    cpu_list(&text(file)?)
}

/// Where an absolute path of the probed machine lies under `root`.
pub fn under(root: &Path, path: &Path) -> PathBuf {
    root.join(path.strip_prefix("/").unwrap_or(path))
}
