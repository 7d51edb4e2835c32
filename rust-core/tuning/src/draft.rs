//! A job's settings with the changes so far, and the one rule on which may be changed.

use frugal_scheduler::config::Setting;
use serde::Serialize;

use crate::{Job, Split, Unsound};

pub(crate) const DISABLE: &str = "mapreduce.frugal.disable";
/// Names in that list which are accepted, and stand for no tuning.
const RETIRED: [&str; 1] = ["single-container"];

/// A tuning that a job can turn off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tuning {
    /// Containers and heaps.
    Sizes,
    /// The sort buffer, and what a reducer keeps in memory.
    Buffers,
    /// Any change to the splits.
    Splits,
    /// Cutting splits for particular nodes.
    Unequal,
    /// Fetching a map's remote blocks while it computes.
    Prefetch,
    /// Leaving the reducers' start to the scheduler.
    SlowStart,
    /// The garbage collector.
    Collector,
    /// The compiler's level and thresholds.
    Compiler,
    /// The agent's class archive.
    Archive,
    /// The master's heartbeat.
    Heartbeat,
    /// Compressing the maps' output.
    Compression,
    /// Telling the scheduler that the maps may take room that can be recalled.
    Borrow,
    /// Using what the job's last run measured.
    History,
}

impl Tuning {
    /// What each is called in `mapreduce.frugal.disable`.
    pub const NAMES: [(&str, Self); 13] = [
        ("sizes", Self::Sizes),
        ("buffers", Self::Buffers),
        ("splits", Self::Splits),
        ("unequal", Self::Unequal),
        ("prefetch", Self::Prefetch),
        ("slow-start", Self::SlowStart),
        ("collector", Self::Collector),
        ("compiler", Self::Compiler),
        ("archive", Self::Archive),
        ("heartbeat", Self::Heartbeat),
        ("compression", Self::Compression),
        ("borrow", Self::Borrow),
        ("history", Self::History),
    ];
}

/// What the hook should do to a job.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Advice {
    /// In the order in which they apply.
    pub changes: Vec<Change>,
    /// The splits that replace the job's, longest first; or none.
    pub splits: Vec<Split>,
    /// Whether the maps are to read through the prefetcher.
    pub prefetches: bool,
    /// Sentences for the job's user: why the splits changed, and what is wrong and was left.
    pub notes: Vec<String>,
    /// Application tags to add, which tell the scheduler what to expect.
    pub tags: Vec<String>,
    /// What the job's [`Outcome`](crate::Outcome) is to be posted with, if it is wanted.
    pub key: Option<String>,
}

/// One change to one setting.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    /// The setting.
    pub key: String,
    /// Its new value, or the words to add to it.
    pub value: String,
    /// Whether the value follows the present one, whose variables stay unexpanded.
    pub appends: bool,
    /// Why, as a clause.
    pub reason: String,
}

impl Advice {
    /// All that is set under a key or added to it.
    pub fn value(&self, key: &str) -> Option<String> {
        let changes = self.changes.iter().filter(|change| change.key == key);
        let values: Vec<_> = changes.map(|change| change.value.as_str()).collect();
        (!values.is_empty()).then(|| values.join(" "))
    }
}

pub(crate) struct Draft<'a> {
    pub job: &'a Job,
    settings: Vec<Setting>,
    disabled: Vec<Tuning>,
    advice: Advice,
}

impl<'a> Draft<'a> {
    /// One that takes no notice of which tunings are off.
    pub fn unchecked(job: &'a Job) -> Self {
        Self {
            job,
            settings: job.settings.clone(),
            disabled: Vec::new(),
            advice: Advice::default(),
        }
    }

    pub fn new(job: &'a Job) -> Result<Self, Unsound> {
        let mut draft = Self::unchecked(job);
        let list = draft.text(DISABLE).unwrap_or_default().to_owned();
        for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            let is_named =
                |known: &str| [known, "all"].iter().any(|it| it.eq_ignore_ascii_case(name));
            let before = draft.disabled.len();
            let named = Tuning::NAMES.iter().filter(|(known, _)| is_named(known));
            draft.disabled.extend(named.map(|&(_, tuning)| tuning));
            if draft.disabled.len() == before && !RETIRED.into_iter().any(is_named) {
                return Err(Unsound::Name { name: name.into() });
            }
        }
        Ok(draft)
    }

    pub fn uses(&self, tuning: Tuning) -> bool {
        !self.disabled.contains(&tuning)
    }

    pub fn settings(&self) -> &[Setting] {
        &self.settings
    }

    pub fn setting(&self, key: &str) -> Option<&Setting> {
        self.settings.iter().rfind(|setting| setting.key == key)
    }

    /// A value that is not blank.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.setting(key).map(|setting| setting.value.trim()).filter(|text| !text.is_empty())
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.text(key)?.parse().ok().filter(|number: &f64| number.abs() < 1e15)
    }

    pub fn flag(&self, key: &str, default: bool) -> bool {
        self.text(key).and_then(|text| text.to_ascii_lowercase().parse().ok()).unwrap_or(default)
    }

    /// Whether none of these is `final` or the job's own. A site's value is only a starting point.
    pub fn is_free(&self, keys: &[&str]) -> bool {
        keys.iter().filter_map(|key| self.setting(key)).all(|it| is_clusters(it) && !it.is_final)
    }

    /// Whether the job set this itself.
    pub fn is_own(&self, key: &str) -> bool {
        self.setting(key).is_some_and(|setting| !is_clusters(setting))
    }

    pub fn set(&mut self, key: &str, value: impl ToString, reason: impl Into<String>) {
        let value = value.to_string();
        if self.text(key) != Some(&value) {
            self.change(Change { key: key.into(), value, appends: false, reason: reason.into() });
        }
    }

    pub fn append(&mut self, key: &str, words: impl Into<String>, reason: impl Into<String>) {
        let (key, value) = (key.into(), words.into());
        self.change(Change { key, value, appends: true, reason: reason.into() });
    }

    /// Makes a setting stand for the one that it has so far fallen back on, so that it can be added to.
    pub fn inherit(&mut self, key: &str, fallback: &str) {
        self.set(key, format!("${{{fallback}}}"), "these options still apply");
        let value = self.text(fallback).unwrap_or_default().to_owned();
        if let Some(setting) = self.settings.last_mut().filter(|setting| setting.key == key) {
            setting.value = value;
        }
    }

    fn change(&mut self, change: Change) {
        if !self.is_free(&[&change.key]) {
            return;
        }
        let old = self.text(&change.key).filter(|_| change.appends).unwrap_or_default();
        let value = format!("{old} {}", change.value);
        let source = "mapred-site.xml".into();
        self.settings.push(Setting { key: change.key.clone(), value, source, is_final: false });
        self.advice.changes.push(change);
    }

    pub fn note(&mut self, sentence: String) {
        self.advice.notes.push(sentence);
    }

    /// The splits that will run, where they are known.
    pub fn splits(&self) -> &[Split] {
        if self.advice.splits.is_empty() { &self.job.splits } else { &self.advice.splits }
    }

    pub fn replace_splits(&mut self, mut splits: Vec<Split>, reason: &str) {
        splits.sort_by_key(|split| std::cmp::Reverse(split.length));
        self.note(format!("{} splits became {}: {reason}.", self.job.splits.len(), splits.len()));
        self.advice.splits = splits;
    }

    pub fn prefetch(&mut self) {
        self.advice.prefetches = true;
    }

    pub fn finish(self, tags: Vec<String>) -> Advice {
        let key = self.uses(Tuning::History).then(|| self.job.key());
        Advice { tags, key, ..self.advice }
    }
}

/// Whether it has come by way of one of Hadoop's files of defaults or the site's. A file that Hadoop
/// wrote also names each value's earlier sources.
fn is_clusters(setting: &Setting) -> bool {
    let files = setting.source.split(',').filter_map(|source| source.rsplit('/').next());
    files.filter_map(|file| file.split_once('-')).any(|(part, kind)| {
        ["core", "hdfs", "mapred", "yarn"].contains(&part)
            && ["default.xml", "site.xml"].contains(&kind)
    })
}
