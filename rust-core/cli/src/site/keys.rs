//! The keys that Hadoop knows, with their defaults and their former names.

use std::collections::BTreeMap;
use std::sync::LazyLock;

/// `keys/update` writes the table.
static KEYS: LazyLock<BTreeMap<&str, (&str, &str)>> = LazyLock::new(|| {
    let rows = include_str!("../../keys/hadoop.tsv").lines().map(|row| {
        let (key, rest) = row.split_once('\t').unwrap_or((row, ""));
        (key, rest.split_once('\t').unwrap_or_default())
    });
    rows.collect()
});

const RENAMED: &str = "now";

pub fn all() -> impl Iterator<Item = &'static str> {
    KEYS.keys().copied()
}

pub fn is_known(key: &str) -> bool {
    KEYS.contains_key(key)
}

/// The name that Hadoop files a key under: its own, unless it is deprecated.
pub fn present_name(key: &str) -> &str {
    KEYS.get(key).filter(|(kind, _)| *kind == RENAMED).map_or(key, |(_, name)| name)
}

pub fn default(key: &str) -> Option<&'static str> {
    KEYS.get(key).filter(|(kind, _)| !["", RENAMED].contains(kind)).map(|(_, value)| *value)
}

/// The keys and values in `{part}-default.xml`.
pub fn defaults(part: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    KEYS.iter().filter(move |(_, (kind, _))| *kind == part).map(|(key, (_, value))| (*key, *value))
}
