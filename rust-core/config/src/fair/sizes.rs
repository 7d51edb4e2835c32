//! The ways in which an allocation file writes an amount of resources.

use frugal_model::MAX_RESOURCE_TYPES;

use crate::bounds::{ALL, Amount, Amounts, NOTHING};
use crate::{ConfigError, Setting};

/// Reads `4096 mb, 4 vcores`, `50%`, `50% memory, 25% cpu` or `memory-mb=4096, vcores=4`, which may
/// give percentages instead. A type that the last form leaves out is `Part(1.0)`, and one that the
/// others leave out is nothing.
pub(super) fn read(setting: &Setting, types: &[String]) -> Result<Amounts, ConfigError> {
    let amounts = match setting.text() {
        text if text.contains('=') => by_name(text, types),
        text => by_word(&text.to_ascii_lowercase()),
    };
    amounts.ok_or_else(|| {
        setting.invalid("such as \"4096 mb, 4 vcores\", \"memory-mb=4096, vcores=4\" or \"50%\"")
    })
}

fn by_name(text: &str, types: &[String]) -> Option<Amounts> {
    let mut amounts = ALL;
    for pair in text.split(',').filter(|pair| !pair.trim().is_empty()) {
        let (name, value) = pair.split_once('=')?;
        let kind = types.iter().position(|it| it == name.trim())?;
        amounts[kind] = if text.contains('%') { part(value)? } else { size(value)? };
    }
    Some(amounts)
}

fn by_word(text: &str) -> Option<Amounts> {
    let in_percent = text.contains('%');
    if in_percent && text.ends_with('%') {
        return Some([part(text)?; MAX_RESOURCE_TYPES]);
    }
    let mut amounts = NOTHING;
    for (kind, word) in
        if in_percent { ["memory", "cpu"] } else { ["mb", "vcores"] }.iter().enumerate()
    {
        let before = text.split_once(word)?.0;
        let value = before.rsplit(|letter: char| letter == ',' || letter.is_alphabetic()).next()?;
        amounts[kind] = if in_percent { part(value)? } else { size(value)? };
    }
    // A comma within a number would otherwise cut it short.
    (text.trim_end_matches(',').matches(',').count() <= 1).then_some(amounts)
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
}

fn size(text: &str) -> Option<Amount> {
    number(text).map(|size| Amount::Size(size.floor()))
}

fn part(text: &str) -> Option<Amount> {
    number(text.trim().strip_suffix('%')?).map(|percent| Amount::Part(percent / 100.0))
}
