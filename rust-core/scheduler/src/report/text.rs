//! Users' text, made safe to show.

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
