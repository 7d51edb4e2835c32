//! Imports run one way, between the engine's parts and between its stages.

use std::fs;
use std::path::{Path, PathBuf};

const PARTS: [&str; 12] = [
    "wait",
    "hold",
    "workload",
    "ledger",
    "estimator",
    "energy",
    "view",
    "health",
    "stages",
    "report",
    "event",
    "engine",
];
const STAGES: [&str; 12] = [
    "lend", "crowd", "gate", "order", "pace", "admit", "filter", "place", "reserve", "gang",
    "reclaim", "propose",
];

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some() => vec![path],
        Err(_) => vec![path.with_extension("rs")],
    }
}

/// Checks that no module of `folder` names one that comes after it.
fn check(folder: &str, in_order: &[&str]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    assert_eq!(
        fs::read_dir(&folder).unwrap().count(),
        in_order.len() + 1,
        "a module is not listed"
    );
    for (at, module) in in_order.iter().enumerate() {
        for file in files(folder.join(module)) {
            let text = fs::read_to_string(&file).unwrap();
            let imports = text.split("\nuse ").skip(1).filter_map(|rest| rest.split(';').next());
            for import in imports.filter(|it| it.starts_with("crate") || it.starts_with("super")) {
                assert!(
                    !import.starts_with("crate::{"),
                    "{file:?} hides where {import} comes from"
                );
                let mut words = import.split(|c: char| !c.is_alphanumeric() && c != '_');
                let later = words.find(|word| in_order[at + 1..].contains(word));
                assert_eq!(later, None, "{file:?} imports {import}");
            }
        }
    }
}

#[test]
fn no_part_imports_a_later_one() {
    check("src", &PARTS);
}

#[test]
fn no_stage_imports_a_later_one() {
    check("src/stages", &STAGES);
}
