//! Looks settings up, reads their values as Hadoop does, and remembers which were asked for.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Bound;

use frugal_model::Millis;

use super::{ConfigError, Effect, Notice, Setting};

pub(super) const CAPACITY: &str = "yarn.scheduler.capacity.";
pub(super) const FAIR: &str = "yarn.scheduler.fair.";
pub(super) const MONITORS: &str = "yarn.resourcemanager.scheduler.monitor.enable";
pub(super) const MONITOR: &str = "yarn.resourcemanager.monitor.capacity.";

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
pub(super) struct Settings<'a> {
    by_key: BTreeMap<&'a str, (&'a Setting, Cell<bool>)>,
    notices: RefCell<BTreeMap<String, Notice>>,
}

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
        Self { by_key, notices: RefCell::default() }
    }

    /// Looks at a setting without applying it.
    pub(super) fn peek(&self, key: &str) -> Option<&'a Setting> {
        self.by_key.get(key).map(|(setting, _)| *setting)
    }

    /// Takes a setting for which a blank value means "none".
    pub(super) fn take_even_blank(&self, key: &str) -> Option<&'a Setting> {
        let (setting, applied) = self.by_key.get(key)?;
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

    /// Takes a count, of which a negative one stands for none.
    pub(super) fn count(&self, key: &str) -> Result<Option<usize>, ConfigError> {
        Ok(self.take(key).map(Setting::count).transpose()?.flatten())
    }

    pub(super) fn millis(&self, key: &str, shipped: u64) -> Result<Millis, ConfigError> {
        Ok(Millis(self.count(key)?.map_or(shipped, |ms| ms as u64)))
    }

    /// Looks at the settings whose keys begin so. Each comes with the rest of its key.
    pub(super) fn under<'s>(
        &'s self,
        prefix: &'s str,
    ) -> impl Iterator<Item = (&'a str, &'a Setting)> + 's {
        let from = self.by_key.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        from.map_while(move |(key, (setting, _))| Some((key.strip_prefix(prefix)?, *setting)))
    }

    /// Takes the settings whose keys are a name between `prefix` and `suffix`, with that name.
    pub(super) fn take_named(&self, prefix: &str, suffix: &str) -> Vec<(&'a str, &'a Setting)> {
        let named = self.under(prefix).filter_map(|(rest, setting)| {
            Some((rest.strip_suffix(suffix)?, self.take(setting.key.trim())?))
        });
        named.collect()
    }

    /// Says what becomes of a setting, unless something has been said of it.
    pub(super) fn note(&self, setting: &Setting, effect: Effect, reason: &'static str) {
        let notice = || Notice { setting: setting.clone(), effect, reason };
        self.notices.borrow_mut().entry(setting.key.clone()).or_insert_with(notice);
    }

    pub(super) fn notices(&self) -> Vec<Notice> {
        self.notices.take().into_values().collect()
    }

    /// The settings that nothing took, by key.
    pub(super) fn left_over(&self) -> impl Iterator<Item = (&'a str, &'a Setting)> {
        let left = self.by_key.iter().filter(|(_, (_, applied))| !applied.get());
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

    pub(super) fn is_a_default(&self) -> bool {
        self.source.ends_with("-default.xml")
    }

    pub(super) fn integer(&self) -> Result<i32, ConfigError> {
        let too_large = |_| self.invalid(&format!("a number of at most {}", i32::MAX));
        self.long()?.try_into().map_err(too_large)
    }

    pub(super) fn long(&self) -> Result<i64, ConfigError> {
        java_long(self.text())
            .ok_or_else(|| ConfigError::new(self, "is not a whole number", "Write one in digits"))
    }

    /// A negative count stands for none.
    pub(super) fn count(&self) -> Result<Option<usize>, ConfigError> {
        Ok(self.integer()?.try_into().ok())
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

/// A whole number as Hadoop reads it, which may be hexadecimal.
pub fn java_long(text: &str) -> Option<i64> {
    let text = text.to_ascii_lowercase();
    match text.trim_start_matches('-').starts_with("0x") {
        true => i64::from_str_radix(&text.replacen("0x", "", 1), 16).ok(),
        false => text.parse().ok(),
    }
}

/// Java lets a number end in the letter of its type, as in `0.5f`.
pub fn java_float(text: &str) -> Option<f64> {
    let digits = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    digits.parse().ok().filter(|number: &f64| number.is_finite())
}

/// An amount such as `4Gi` or `512`, in the unit `wanted`, which is also that of a bare number.
pub(super) fn quantity(text: &str, wanted: &str) -> Option<f64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let amount = digits.trim().parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0)?;
    match &text[digits.len()..] {
        "" => Some(amount),
        unit => Some((amount * unit_size(unit)? / unit_size(wanted)?).floor()),
    }
}

fn unit_size(unit: &str) -> Option<f64> {
    let power = |units: &[&str]| units.iter().position(|&it| it == unit).map(|at| at as i32);
    let decimal = power(&["p", "n", "u", "m", "", "k", "M", "G", "T", "P"]);
    let binary = power(&["", "Ki", "Mi", "Gi", "Ti", "Pi"]).map(|power| 1024_f64.powi(power));
    binary.or(decimal.map(|power| 1000_f64.powi(power - 4)))
}
