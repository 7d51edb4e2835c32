//! What the client's hook says of a job.

use frugal_scheduler::config::Setting;
use serde::{Deserialize, Serialize};

use crate::Unsound;

const LARGEST_FILE_BYTES: u64 = 1 << 48;

/// A MapReduce job that is about to be submitted.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Job {
    /// The name by which its next run is recognised.
    pub name: String,
    /// Those of its settings that the rules read. One that is absent has Hadoop's default.
    pub settings: Vec<Setting>,
    /// The name of a class.
    pub mapper: String,
    /// The name of a class, if there is one.
    pub combiner: Option<String>,
    /// The name of a class.
    pub reducer: String,
    /// The name of a class.
    pub input_format: String,
    /// The name of a class.
    pub output_format: String,
    /// Whether it has a class of its own in the package of Hadoop's examples, as an edited copy has.
    pub has_own_examples: bool,
    /// A digest of the commands or classes that its mapper and reducer only wrap, if they do.
    pub program: Option<String>,
    /// The scheme of its output folder's file system, or nothing if it has no such folder.
    pub output_scheme: String,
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
    /// How many archives it has in the distributed cache, the MapReduce framework's included.
    pub archives: u32,
    /// Its application tags.
    pub tags: Vec<String>,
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

impl Job {
    pub(crate) fn check(&self) -> Result<(), Unsound> {
        let is_sound = |it: &Split| it.start.saturating_add(it.length) <= LARGEST_FILE_BYTES;
        let total = self.splits.iter().try_fold(0_u64, |sum, it| sum.checked_add(it.length));
        (total.is_some() && self.splits.iter().all(is_sound)).then_some(()).ok_or(Unsound::Split)
    }
}

impl Split {
    pub(crate) fn end(&self) -> u64 {
        self.start + self.length
    }
}
