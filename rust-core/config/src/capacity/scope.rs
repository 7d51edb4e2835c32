//! Where one queue's properties are found.

use crate::settings::{Settings, queue_key};
use crate::{ConfigError, Setting};

pub(super) const FLEXIBLE: &str = "auto-queue-creation-v2.";

/// A queue's own keys and then, if it was created on demand, those of its templates.
pub(super) struct Scope<'a> {
    pub settings: &'a Settings<'a>,
    prefixes: Vec<String>,
}

impl<'a> Scope<'a> {
    pub fn of_configured(settings: &'a Settings<'a>, path: &str) -> Self {
        Self { settings, prefixes: vec![queue_key(path, "")] }
    }

    /// A child of a parent with `auto-create-child-queue`.
    pub fn of_managed(settings: &'a Settings<'a>, parent: &str) -> Self {
        Self { settings, prefixes: vec![queue_key(parent, "leaf-queue-template.")] }
    }

    /// A child of a parent with `auto-queue-creation-v2`. A template may name that parent with `*`
    /// for up to `wildcards` of the last parts of its path.
    pub fn of_flexible(
        settings: &'a Settings<'a>,
        path: &str,
        is_leaf: bool,
        wildcards: usize,
    ) -> Self {
        let mut parts = Vec::from_iter(path.split('.'));
        parts.pop();
        let mut parents = vec![parts.join(".")];
        for at in (1..parts.len()).rev().take(wildcards) {
            parts[at] = "*";
            parents.push(parts.join("."));
        }
        let mut scope = Self::of_configured(settings, path);
        for kind in [if is_leaf { "leaf-" } else { "parent-" }, ""] {
            let template = format!("{FLEXIBLE}{kind}template.");
            scope.prefixes.extend(parents.iter().map(|parent| queue_key(parent, &template)));
        }
        scope
    }

    /// Takes a property for which a blank value means "none".
    pub fn take_even_blank(&self, property: &str) -> Option<&'a Setting> {
        let mut keys = self.prefixes.iter().map(|prefix| [prefix, property].concat());
        keys.find_map(|key| self.settings.take_even_blank(&key))
    }

    pub fn take(&self, property: &str) -> Option<&'a Setting> {
        self.take_even_blank(property).filter(|setting| !setting.text().is_empty())
    }

    pub fn switch(&self, property: &str) -> Option<bool> {
        let setting = self.take(property).filter(|it| it.is("true") || it.is("false"));
        setting.map(|setting| setting.is("true"))
    }

    pub fn integer(&self, property: &str) -> Result<Option<i32>, ConfigError> {
        self.take(property).map(Setting::integer).transpose()
    }

    /// A negative count stands for none.
    pub fn count(&self, property: &str) -> Result<Option<usize>, ConfigError> {
        Ok(self.take(property).map(Setting::count).transpose()?.flatten())
    }

    /// The rest of each property that begins so.
    pub fn under(&self, start: &str) -> Vec<&'a str> {
        let mut all = Vec::new();
        for prefix in &self.prefixes {
            all.extend(self.settings.under(&[prefix, start].concat()).map(|(rest, _)| rest));
        }
        all
    }
}
