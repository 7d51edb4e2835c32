//! What is known of Hadoop's own classes, from their source. Of any other class nothing is known,
//! whatever it extends and whichever fields it has.

use crate::Job;

/// Mappers and reducers that pass each record on as it is.
pub(crate) const IDENTITIES: &[&str] = &[
    "mapreduce.Mapper",
    "mapreduce.Reducer",
    "mapred.lib.IdentityMapper",
    "mapred.lib.IdentityReducer",
];
/// Other mappers whose output for a record depends on that record alone.
const STATELESS_MAPPERS: &[&str] = &[
    "mapreduce.lib.map.InverseMapper",
    "mapreduce.lib.map.RegexMapper",
    "mapreduce.lib.map.TokenCounterMapper",
    "mapred.lib.InverseMapper",
    "mapred.lib.RegexMapper",
    "mapred.lib.TokenCountMapper",
    "examples.WordCount$TokenizerMapper",
];
/// The library's reducers that add up whole numbers, in any order and any number of steps.
const SUMS: &[&str] = &[
    "mapreduce.lib.reduce.IntSumReducer",
    "mapreduce.lib.reduce.LongSumReducer",
    "mapred.lib.LongSumReducer",
];
const EXAMPLE_SUMS: &[&str] = &["examples.WordCount$IntSumReducer"];
/// Formats whose readers give each record exactly once, wherever a file is cut.
const INPUT_FORMATS: &[&str] = &[
    "mapreduce.lib.input.TextInputFormat",
    "mapreduce.lib.input.KeyValueTextInputFormat",
    "mapreduce.lib.input.SequenceFileInputFormat",
    "mapred.TextInputFormat",
    "mapred.KeyValueTextInputFormat",
    "mapred.SequenceFileInputFormat",
    "examples.terasort.TeraInputFormat",
];
/// Formats that buffer little, and write nothing but the task's own file.
const OUTPUT_FORMATS: &[&str] = &[
    "mapreduce.lib.output.TextOutputFormat",
    "mapreduce.lib.output.SequenceFileOutputFormat",
    "mapred.TextOutputFormat",
    "mapred.SequenceFileOutputFormat",
    "examples.terasort.TeraOutputFormat",
];
/// Partitioners, comparators, keys, values and parts of the shuffle that keep nothing of a record.
const HELPERS: &[&str] = &[
    "mapreduce.lib.partition.HashPartitioner",
    "mapreduce.lib.partition.TotalOrderPartitioner",
    "mapred.lib.HashPartitioner",
    "mapred.lib.TotalOrderPartitioner",
    "examples.terasort.TeraSort$SimplePartitioner",
    "examples.terasort.TeraSort$TotalOrderPartitioner",
    "io.LongWritable$DecreasingComparator",
    "io.BooleanWritable",
    "io.BytesWritable",
    "io.DoubleWritable",
    "io.FloatWritable",
    "io.IntWritable",
    "io.LongWritable",
    "io.NullWritable",
    "io.Text",
    "io.VIntWritable",
    "io.VLongWritable",
    "mapred.MapTask$MapOutputBuffer",
    "mapreduce.task.reduce.Shuffle",
    "util.QuickSort",
];
/// The settings that name those.
const HELPER_KEYS: [&str; 12] = [
    "mapreduce.job.partitioner.class",
    "mapred.partitioner.class",
    "mapreduce.job.output.key.comparator.class",
    "mapreduce.job.output.group.comparator.class",
    "mapreduce.job.combiner.group.comparator.class",
    "mapreduce.map.output.key.class",
    "mapreduce.map.output.value.class",
    "mapreduce.job.output.key.class",
    "mapreduce.job.output.value.class",
    "mapreduce.job.map.output.collector.class",
    "mapreduce.job.reduce.shuffle.consumer.plugin.class",
    "map.sort.class",
];

impl Job {
    pub(crate) fn is_among(&self, class: &str, known: &[&str]) -> bool {
        class.trim().strip_prefix("org.apache.hadoop.").is_some_and(|rest| {
            known.contains(&rest) && !(self.has_own_examples && rest.starts_with("examples."))
        })
    }

    pub(crate) fn has_plain_input(&self) -> bool {
        self.is_among(&self.input_format, INPUT_FORMATS)
    }

    pub(crate) fn has_plain_output(&self) -> bool {
        self.is_among(&self.output_format, OUTPUT_FORMATS)
    }

    pub(crate) fn has_stateless_mapper(&self) -> bool {
        self.is_among(&self.mapper, IDENTITIES) || self.is_among(&self.mapper, STATELESS_MAPPERS)
    }

    pub(crate) fn is_sum(&self, class: &str) -> bool {
        self.is_among(class, SUMS) || self.is_among(class, EXAMPLE_SUMS)
    }

    pub(crate) fn unknown_helper(&self) -> Option<&str> {
        let named = self.settings.iter().filter(|it| HELPER_KEYS.contains(&it.key.as_str()));
        named.map(|it| it.value.trim()).find(|class| !self.is_among(class, HELPERS))
    }

    /// Whether a map runs only classes that need next to no heap or time of their own.
    pub(crate) fn has_light_maps(&self) -> bool {
        self.is_among(&self.mapper, IDENTITIES)
            && self.has_plain_input()
            && self.has_light_shuffle()
            && (self.reducers > 0 || self.has_plain_output())
    }

    pub(crate) fn has_light_reducers(&self) -> bool {
        self.is_light(&self.reducer) && self.has_plain_output() && self.has_light_shuffle()
    }

    fn has_light_shuffle(&self) -> bool {
        self.combiner.as_ref().is_none_or(|class| self.is_light(class))
            && self.unknown_helper().is_none()
    }

    fn is_light(&self, reducer: &str) -> bool {
        self.is_among(reducer, IDENTITIES) || self.is_among(reducer, SUMS)
    }
}
