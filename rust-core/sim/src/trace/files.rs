//! The logs that some paths stand for. A folder stands for all that is below it, and the parts of a
//! rolling Spark event log are one log.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::ScenarioError;

pub(super) struct Log {
    /// At least one file, in order.
    pub parts: Vec<PathBuf>,
    /// Whether the user named it, and not only a folder above.
    pub is_named: bool,
}

/// A file named `events_INDEX_APPLICATION`, perhaps with endings.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    index: u64,
    /// Whether it stands for all the parts up to its index.
    is_compacted: bool,
    path: PathBuf,
}

pub(super) fn logs(paths: &[impl AsRef<Path>]) -> Result<Vec<Log>, ScenarioError> {
    let (mut logs, mut rolling) = (Vec::new(), BTreeMap::<_, Vec<Part>>::new());
    for path in paths.iter().map(AsRef::as_ref) {
        let (is_named, mut files) = (!path.is_dir(), Vec::new());
        match is_named {
            true => files.push(path.to_owned()),
            false => walk(path, &mut files)?,
        }
        for file in files {
            match part(&file) {
                Some((whole, part)) => rolling.entry(whole).or_default().push(part),
                None if is_companion(&file) && (!is_named || paths.len() > 1) => {}
                None => logs.push(Log { parts: vec![file], is_named }),
            }
        }
    }
    for parts in rolling.into_values() {
        logs.push(Log { parts: in_order(parts)?, is_named: false });
    }
    Ok(logs)
}

/// Links to folders are not followed.
fn walk(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), ScenarioError> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries
        .map_err(|cause| ScenarioError::Unreadable { file: folder.display().to_string(), cause })?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for path in entries.iter().map(fs::DirEntry::path).filter(|it| !name(it).starts_with('.')) {
        if path.is_file() {
            files.push(path);
        } else if path.is_dir() && !path.is_symlink() {
            walk(&path, files)?;
        }
    }
    Ok(())
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|it| it.to_str()).unwrap_or_default()
}

/// Whether it is what Spark or MapReduce keeps beside a log.
fn is_companion(file: &Path) -> bool {
    let name = name(file);
    name.starts_with("appstatus_") || name.ends_with("_conf.xml") || name.ends_with(".summary")
}

/// With a path that is the same for every part of one log.
fn part(file: &Path) -> Option<(PathBuf, Part)> {
    let (index, rest) = name(file).strip_prefix("events_")?.split_once('_')?;
    let is_compacted = rest.ends_with(".compact");
    let application = rest.split('.').next()?;
    let is_in_place = file.parent().is_some_and(|it| name(it).starts_with("eventlog_v2_"));
    let part = Part { index: index.parse().ok()?, is_compacted, path: file.into() };
    (is_in_place || application.starts_with("application_"))
        .then(|| (file.with_file_name(application), part))
}

/// As Spark's history server takes them.
fn in_order(mut parts: Vec<Part>) -> Result<Vec<PathBuf>, ScenarioError> {
    parts.sort();
    parts.drain(..parts.iter().rposition(|it| it.is_compacted).unwrap_or(0));
    // A part may lie beside its unpacked copy.
    parts.dedup_by_key(|it| it.index);
    let first = if parts[0].is_compacted { parts[0].index } else { 1 };
    match (first..=u64::MAX).zip(&parts).find(|(index, part)| part.index != *index) {
        Some((index, next)) => Err(ScenarioError::BadFile {
            file: next.path.display().to_string(),
            problem: format!("it is of a rolling Spark event log that lacks events_{index}"),
        }),
        None => Ok(parts.into_iter().map(|it| it.path).collect()),
    }
}
