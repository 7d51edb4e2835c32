//! What the client's hook says of a job, and what is known of Hadoop's own classes.

use frugal_scheduler::config::Setting;
use serde::{Deserialize, Serialize};

use crate::Unsound;

/// Classes that pass each record on as it is.
const IDENTITIES: [&str; 4] = [
    "mapreduce.Mapper",
    "mapreduce.Reducer",
    "mapred.lib.IdentityMapper",
    "mapred.lib.IdentityReducer",
];
/// Reducers that keep one sum.
const SUMS: [&str; 3] = [
    "mapreduce.lib.reduce.IntSumReducer",
    "mapreduce.lib.reduce.LongSumReducer",
    "mapred.lib.LongSumReducer",
];
/// Formats whose readers give each record exactly once, wherever a file is cut. A subclass may not.
const INPUT_FORMATS: [&str; 7] = [
    "mapreduce.lib.input.TextInputFormat",
    "mapreduce.lib.input.KeyValueTextInputFormat",
    "mapreduce.lib.input.SequenceFileInputFormat",
    "mapred.TextInputFormat",
    "mapred.KeyValueTextInputFormat",
    "mapred.SequenceFileInputFormat",
    "examples.terasort.TeraInputFormat",
];
/// Formats that buffer little, and whose committer needs little of the master.
const OUTPUT_FORMATS: [&str; 5] = [
    "mapreduce.lib.output.TextOutputFormat",
    "mapreduce.lib.output.SequenceFileOutputFormat",
    "mapred.TextOutputFormat",
    "mapred.SequenceFileOutputFormat",
    "examples.terasort.TeraOutputFormat",
];
const LARGEST_FILE_BYTES: u64 = 1 << 48;

/// A MapReduce job that is about to be submitted.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Job {
    /// The name by which its next run is recognised.
    pub name: String,
    /// Those of its settings that the rules read. One that is absent has Hadoop's default.
    pub settings: Vec<Setting>,
    /// What maps.
    pub mapper: Code,
    /// What combines, if anything does.
    pub combiner: Option<Code>,
    /// What reduces.
    pub reducer: Code,
    /// The name of a class.
    pub input_format: String,
    /// The name of a class.
    pub output_format: String,
    /// How many maps its own splits make.
    pub maps: u32,
    /// How many reducers it has.
    pub reducers: u32,
    /// The sum of its splits' lengths.
    pub input_bytes: u64,
    /// Its splits, if they are plain stretches of files and not too many to send.
    pub splits: Vec<Split>,
    /// Whether all of those are in HDFS.
    pub reads_hdfs: bool,
    /// Whether it has archives of its own in the distributed cache.
    pub has_archives: bool,
    /// How many application tags it has.
    pub tags: u32,
}

/// A mapper, combiner or reducer.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Code {
    /// Its full name.
    pub class: String,
    /// What it can carry from one record to the next.
    pub state: State,
}

/// What a class can carry from one record to the next, by its fields and methods. Least first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// It has only constants and reused `Writable`s.
    None,
    /// It has other fields or a set-up, as for its settings or to skip a file's heading.
    Fields,
    /// It has a collection, a static variable or a step at its end, so a longer split may need more
    /// heap or give other output.
    #[default]
    Gathers,
}

/// A stretch of a file, for one map.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Split {
    /// The client's number for the file.
    pub file: u32,
    /// Its first byte.
    pub start: u64,
    /// How many bytes it has.
    pub length: u64,
    /// Where it would like to run.
    pub hosts: Vec<String>,
    /// Whether the file's name is that of a compressed one.
    pub compressed: bool,
}

fn is_among(class: &str, known: &[&str]) -> bool {
    class.strip_prefix("org.apache.hadoop.").is_some_and(|rest| known.contains(&rest))
}

impl Code {
    pub(crate) fn is_identity(&self) -> bool {
        is_among(&self.class, &IDENTITIES)
    }

    /// Whether it is known to need next to no heap or time of its own.
    pub(crate) fn is_light(&self) -> bool {
        self.is_identity() || is_among(&self.class, &SUMS)
    }
}

impl Job {
    pub(crate) fn check(&self) -> Result<(), Unsound> {
        let is_sound = |it: &Split| it.start.saturating_add(it.length) <= LARGEST_FILE_BYTES;
        let total = self.splits.iter().try_fold(0_u64, |sum, it| sum.checked_add(it.length));
        (total.is_some() && self.splits.iter().all(is_sound)).then_some(()).ok_or(Unsound::Split)
    }

    pub(crate) fn has_plain_input(&self) -> bool {
        is_among(&self.input_format, &INPUT_FORMATS)
    }

    pub(crate) fn has_plain_output(&self) -> bool {
        is_among(&self.output_format, &OUTPUT_FORMATS)
    }

    /// Whether a map runs nothing but Hadoop's own light classes.
    pub(crate) fn has_light_maps(&self) -> bool {
        self.mapper.is_identity()
            && self.has_plain_input()
            && self.has_light_combiner()
            && (self.reducers > 0 || self.has_plain_output())
    }

    pub(crate) fn has_light_reducers(&self) -> bool {
        self.reducer.is_light() && self.has_plain_output() && self.has_light_combiner()
    }

    fn has_light_combiner(&self) -> bool {
        self.combiner.as_ref().is_none_or(Code::is_light)
    }
}

impl Split {
    pub(crate) fn end(&self) -> u64 {
        self.start + self.length
    }
}
