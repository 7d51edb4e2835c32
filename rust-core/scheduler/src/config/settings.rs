//! Looks settings up, reads their values as Hadoop does, and remembers which were asked for.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Bound;

use super::{ConfigError, Setting};

pub(super) const CAPACITY: &str = "yarn.scheduler.capacity.";

/// The key of a queue's property.
pub(super) fn queue_key(path: &str, property: &str) -> String {
    format!("{CAPACITY}{path}.{property}")
}

/// The key of one of the Capacity Scheduler's cluster-wide properties.
pub(super) fn global_key(property: &str) -> String {
    format!("{CAPACITY}{property}")
}

/// The settings in force. Taking one marks it as applied, so the list of those that are not
/// cannot drift from the code.
pub(super) struct Settings<'a>(BTreeMap<&'a str, (&'a Setting, Cell<bool>)>);

impl<'a> Settings<'a> {
    pub(super) fn new(all: &'a [Setting]) -> Self {
        let mut by_key = BTreeMap::<_, (&Setting, _)>::new();
        // Hadoop drops a property with an empty value, but keeps one of only spaces.
        for setting in all.iter().filter(|setting| !setting.value.is_empty()) {
            let key = setting.key.trim();
            if !by_key.get(key).is_some_and(|(held, _)| held.is_final) {
                by_key.insert(key, (setting, Cell::new(false)));
            }
        }
        Self(by_key)
    }

    /// Looks at a setting without applying it.
    pub(super) fn peek(&self, key: &str) -> Option<&'a Setting> {
        self.0.get(key).map(|(setting, _)| *setting)
    }

    /// Takes a setting for which a blank value means "none".
    pub(super) fn take_even_blank(&self, key: &str) -> Option<&'a Setting> {
        let (setting, applied) = self.0.get(key)?;
        applied.set(true);
        Some(setting)
    }

    pub(super) fn take(&self, key: &str) -> Option<&'a Setting> {
        self.take_even_blank(key).filter(|setting| !setting.text().is_empty())
    }

    /// Takes a switch that is off unless it says "true".
    pub(super) fn is_on(&self, key: &str) -> bool {
        self.take(key).is_some_and(|setting| setting.is("true"))
    }

    pub(super) fn integer(&self, key: &str) -> Result<Option<i32>, ConfigError> {
        self.take(key).map(Setting::integer).transpose()
    }

    pub(super) fn has_any_under(&self, prefix: &str) -> bool {
        let from = (Bound::Included(prefix), Bound::Unbounded);
        let next = self.0.range::<str, _>(from).next();
        next.is_some_and(|(key, _)| key.starts_with(prefix))
    }

    /// The settings that nothing took, by key.
    pub(super) fn left_over(&self) -> impl Iterator<Item = (&'a str, &'a Setting)> {
        let left = self.0.iter().filter(|(_, (_, applied))| !applied.get());
        left.map(|(key, (setting, _))| (*key, *setting))
    }
}

impl Setting {
    pub(super) fn text(&self) -> &str {
        self.value.trim()
    }

    pub(super) fn is(&self, word: &str) -> bool {
        self.text().eq_ignore_ascii_case(word)
    }

    pub(super) fn list(&self) -> impl Iterator<Item = &str> {
        let items = self.value.split(',').map(str::trim);
        items.filter(|item| !item.is_empty())
    }

    pub(super) fn integer(&self) -> Result<i32, ConfigError> {
        let text = self.text().to_ascii_lowercase();
        let parsed = if text.trim_start_matches('-').starts_with("0x") {
            i32::from_str_radix(&text.replacen("0x", "", 1), 16)
        } else {
            text.parse()
        };
        parsed.map_err(|_| ConfigError::new(self, "is not a whole number", "Write one in digits"))
    }

    /// The value as a number that `is_allowed`, which `allowed` puts in words.
    pub(super) fn number(
        &self,
        allowed: &str,
        is_allowed: impl Fn(f64) -> bool,
    ) -> Result<f64, ConfigError> {
        java_float(self.text())
            .filter(|&number| is_allowed(number))
            .ok_or_else(|| self.invalid(allowed))
    }

    pub(super) fn invalid(&self, allowed: &str) -> ConfigError {
        ConfigError::new(self, "is not valid", format!("Set it to {allowed}"))
    }
}

/// Java lets a number end in the letter of its type, as in `0.5f`.
pub(super) fn java_float(text: &str) -> Option<f64> {
    let digits = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    digits.parse().ok().filter(|number: &f64| number.is_finite())
}
