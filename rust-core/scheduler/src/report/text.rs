//! Names, times and counts as people read them.

use frugal_model::{Millis, NodeId};

use crate::ledger::Cluster;

/// A node's health report is cut to so many characters.
pub(super) const LONGEST_REPORT: usize = 300;

/// A time, to about two figures.
pub fn duration(time: Millis) -> String {
    match time.as_f64() / 1000.0 {
        seconds @ ..120.0 => format!("{seconds:.0} s"),
        seconds @ ..7200.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.1} h", seconds / 3600.0),
    }
}

/// Such as "1 task" or "2 tasks".
pub fn count(number: impl ToString, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

pub(super) fn shortened(text: &str, longest: usize) -> String {
    text.chars().take(longest).collect()
}

pub(super) fn node_name(cluster: &Cluster, node: NodeId) -> &str {
    cluster.get(node).map_or("a node that has left", |node| &node.name)
}

/// Text from elsewhere, with whatever could move the cursor or reorder the line spelled out.
pub fn plain(text: &str) -> String {
    const KEPT: [char; 3] = ['"', '\'', '\\'];
    let spell = |run: &str| {
        let unquoted = run.trim_end_matches(KEPT);
        format!("{}{}", unquoted.escape_debug(), &run[unquoted.len()..])
    };
    text.split_inclusive(KEPT).map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelled_out_and_the_rest_is_kept() {
        assert_eq!(plain("\u{1b}[2J\n\u{202e}\"né\""), r#"\u{1b}[2J\n\u{202e}"né""#);
        assert_eq!(plain("हिंदी a\\b"), "हिंदी a\\b");
    }
}
