//! What a job's tasks should come to, from its last run or its classes.
//!
//! Work is in the estimator's unit: milliseconds on one core of a Raspberry Pi 4B. The constants
//! are rough, and only choose between settings that are all safe.

use crate::draft::Draft;
use crate::{MB, Measured, Node};

/// Starting a task's JVM, without and with the class archive.
const START_MS: f64 = 5000.0;
const ARCHIVED_START_MS: f64 = 3000.0;
/// Passing a megabyte through a map or a reducer that does nothing to it.
const LIGHT_MS_PER_MB: f64 = 45.0;
/// Assumed for a mapper that is not known. It is high, so that no node is left idle by a heavy one.
const UNKNOWN_MS_PER_MB: f64 = 400.0;
/// A record's index in the sort buffer adds this to records of about 64 bytes.
const INDEXED: f64 = 1.25;
/// The largest reducer is taken to get this many times the mean.
const SKEW: f64 = 2.0;

pub(crate) struct Cost {
    pub input_mb: f64,
    /// The work of mapping a megabyte, if it is known.
    pub map_ms_per_mb: Option<f64>,
    /// The work of the longest reducer after its start, if it is known.
    pub reducer_ms: Option<f64>,
    /// The sort buffer that a megabyte of input fills.
    pub buffer_per_mb: Option<f64>,
    /// What the maps send to the reducers, before compression.
    pub shuffle_mb: Option<f64>,
    /// The part of that which compression leaves.
    pub packs_to: Option<f64>,
    /// Whether tasks failed in its last run.
    pub had_failures: bool,
    reducers: u32,
    uses_archive: bool,
}

impl Cost {
    pub fn of(draft: &Draft, last: Option<&Measured>) -> Self {
        let job = draft.job;
        let input_mb = job.input_bytes as f64 / MB;
        // Compressed input is an unknown amount of data, and some codecs are slow.
        let is_plain = job.has_light_maps()
            && !job.splits.is_empty()
            && !job.splits.iter().any(|split| split.compressed);
        let measured = |figure: fn(&Measured) -> f64| last.map(figure);
        let shuffle_mb = measured(|it| it.shuffle_per_mb)
            .or((is_plain && job.combiner.is_none()).then_some(1.0))
            .map(|per_mb| per_mb * input_mb);
        let writes_plainly = !draft.flag("mapreduce.output.fileoutputformat.compress", false);
        let light_reducer_ms = shuffle_mb
            .filter(|_| job.has_light_reducers() && writes_plainly)
            .map(|mb| LIGHT_MS_PER_MB * mb * (SKEW / f64::from(job.reducers.max(1))).min(1.0));
        Self {
            input_mb,
            map_ms_per_mb: measured(|it| it.map_ms_per_mb).or(is_plain.then_some(LIGHT_MS_PER_MB)),
            reducer_ms: measured(|it| it.reducer_ms_per_mb)
                .map(|ms| ms * input_mb)
                .or(light_reducer_ms),
            buffer_per_mb: measured(|it| it.buffer_per_mb).or(is_plain.then_some(INDEXED)),
            shuffle_mb,
            packs_to: last.and_then(|it| it.packs_to),
            had_failures: last.is_some_and(|it| it.had_failures),
            reducers: job.reducers,
            uses_archive: draft.uses(crate::Tuning::Archive),
        }
    }

    /// The work of mapping so many bytes, or a cautious guess at it.
    pub fn map_ms(&self, bytes: u64) -> f64 {
        self.map_ms_per_mb.unwrap_or(UNKNOWN_MS_PER_MB).max(LIGHT_MS_PER_MB) * bytes as f64 / MB
    }

    pub fn start_ms(&self, node: &Node) -> f64 {
        if node.has_archive && self.uses_archive { ARCHIVED_START_MS } else { START_MS }
    }

    pub fn shuffle_mb_each(&self) -> Option<f64> {
        self.shuffle_mb.filter(|_| self.reducers > 0).map(|mb| mb / f64::from(self.reducers))
    }
}

/// The input of the job's largest map, if it is known.
pub(crate) fn largest_split_mb(draft: &Draft) -> Option<f64> {
    let largest = draft.splits().iter().map(|split| split.length).max();
    largest.or((draft.job.maps > 0).then_some(draft.job.input_bytes)).map(|bytes| bytes as f64 / MB)
}
