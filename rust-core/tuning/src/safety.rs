//! What a job could notice. Every rule that moves records between maps or spills, takes heap from
//! the ApplicationMaster or lets a map run twice asks here first, and the answer is no unless the
//! job's classes and settings are known to allow it.

use std::fmt;

use crate::classes::IDENTITIES;
use crate::draft::Draft;

/// The job's word that its output is the same however its input is divided among maps and spills.
const OPT_IN: &str = "mapreduce.frugal.split-independent";

const SPECULATES: &str = "mapreduce.map.speculative";
const ATTEMPTS: &str = "mapreduce.map.maxattempts";

/// Settings under which the size or number of a job's maps and spills decides whether it succeeds,
/// or which records it reads; each with the value that turns it off.
const LIMITS: [(&str, &str); 8] = [
    ("mapreduce.map.failures.maxpercent", "0"),
    ("mapreduce.map.skip.maxrecords", "0"),
    ("mapreduce.task.local-fs.write-limit.bytes", "-1"),
    ("mapreduce.job.local-fs.single-disk-limit.bytes", "-1"),
    ("mapreduce.task.spill.files.count.limit", "-1"),
    ("mapreduce.job.max.map", "-1"),
    ("mapreduce.input.linerecordreader.line.maxlength", "2147483647"),
    ("io.skip.checksum.errors", "false"),
];
/// Under these, a class in the job's jar can take the place of Hadoop's.
const OWN_CLASSES_FIRST: [&str; 2] =
    ["mapreduce.job.user.classpath.first", "mapreduce.job.classloader"];
/// File systems that commit by a rename, and whose clients need little heap.
const RENAMING_SCHEMES: [&str; 3] = ["hdfs", "viewfs", "file"];

/// Why each record must stay in the map and the spill that stock Hadoop gives it.
pub(crate) enum Obstacle {
    /// One of [`LIMITS`]. The job's word does not lift it.
    Limit(&'static str),
    /// A class that may keep state, read its task's number, or count its calls.
    Class(String),
    /// One of [`OWN_CLASSES_FIRST`].
    ClassPath(&'static str),
    /// One map hands its records over in the same order in every run, and the reducer keeps that.
    Order,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Limit(key) => return write!(f, "{key} is set"),
            Self::Class(class) => write!(f, "the output of {class} may depend on them"),
            Self::ClassPath(key) => write!(f, "under {key}, any class may be the job's own"),
            Self::Order => write!(f, "records with equal keys would change their order"),
        }?;
        write!(f, ". If that does not matter, set {OPT_IN} to true")
    }
}

/// What forbids other splits or buffers, if anything does.
pub(crate) fn regrouping_obstacle(draft: &Draft) -> Option<Obstacle> {
    if let Some(key) = limit(draft) {
        return Some(Obstacle::Limit(key));
    }
    if draft.flag(OPT_IN, false) {
        return None;
    }
    let job = draft.job;
    let keeps_order = job.maps == 1 && job.is_among(&job.reducer, IDENTITIES);
    unknown_class(draft)
        .map(|class| Obstacle::Class(class.into()))
        .or(own_classes_first(draft).map(Obstacle::ClassPath))
        .or(keeps_order.then_some(Obstacle::Order))
}

/// Whether a reducer's heap decides more than speed. Its shuffle spills at a share of that heap,
/// and runs the combiner on each spill.
pub(crate) fn notices_reducers_spills(draft: &Draft) -> bool {
    limit(draft).is_some() || (draft.job.combiner.is_some() && regrouping_obstacle(draft).is_some())
}

/// The first of the job's [`LIMITS`] that is on.
fn limit(draft: &Draft) -> Option<&'static str> {
    let is_on = |key, off| draft.text(key).is_some_and(|value| !value.eq_ignore_ascii_case(off));
    LIMITS.iter().find(|(key, off)| is_on(key, off)).map(|&(key, _)| key)
}

fn unknown_class<'a>(draft: &Draft<'a>) -> Option<&'a str> {
    let job = draft.job;
    let passes_on = |class| job.is_among(class, IDENTITIES);
    // A combiner's partial sums show in the output, unless the reducer adds them up.
    let is_hidden = |class| passes_on(class) || (job.is_sum(class) && job.is_sum(&job.reducer));
    let classes = [
        (&job.mapper, job.has_stateless_mapper()),
        (&job.reducer, passes_on(&job.reducer) || job.is_sum(&job.reducer)),
        (&job.input_format, job.has_plain_input()),
        (&job.output_format, job.has_plain_output()),
    ];
    let combiner = job.combiner.as_ref().map(|class| (class, is_hidden(class)));
    let unknown = classes.into_iter().chain(combiner).find(|&(_, is_known)| !is_known);
    unknown.map(|(class, _)| class.as_str()).or(job.unknown_helper())
}

pub(crate) fn own_classes_first(draft: &Draft) -> Option<&'static str> {
    OWN_CLASSES_FIRST.into_iter().find(|key| draft.flag(key, false))
}

/// Whether the job's output is committed by Hadoop's `FileOutputCommitter`, with renames.
pub(crate) fn has_plain_committer(draft: &Draft) -> bool {
    let job = draft.job;
    let for_scheme = format!("mapreduce.outputcommitter.factory.scheme.{}", job.output_scheme);
    let others =
        ["mapred.output.committer.class", "mapreduce.outputcommitter.factory.class", &for_scheme];
    job.has_plain_output()
        && RENAMING_SCHEMES.contains(&job.output_scheme.as_str())
        && others.iter().all(|key| draft.text(key).is_none())
}

/// Whether the job has asked for uber mode and may get it. Hadoop decides that from the number of
/// maps and the containers' sizes, and the tasks then run under the ApplicationMaster's options.
pub(crate) fn may_run_in_master(draft: &Draft) -> bool {
    let most_reducers = draft.number("mapreduce.job.ubertask.maxreduces").unwrap_or(1.0);
    draft.flag("mapreduce.job.ubertask.enable", false)
        && f64::from(draft.job.reducers) <= most_reducers
}

/// Whether a map may be killed and run again.
///
/// The job must let Hadoop do so, by speculation and retries, and lead from files to files. Both
/// settings are on by default, which shows nothing of the job's own code: such a job must turn
/// speculation on itself. Even so, one without reducers may be there for what it does elsewhere.
pub(crate) fn tolerates_second_run(draft: &Draft) -> bool {
    let job = draft.job;
    let has_retries =
        draft.text(ATTEMPTS).is_none() || draft.number(ATTEMPTS).is_some_and(|most| most > 1.0);
    let is_all_hadoops = unknown_class(draft).is_none() && own_classes_first(draft).is_none();
    let asks_for_copies = draft.is_own(SPECULATES) && draft.flag(SPECULATES, false);
    draft.flag(SPECULATES, true)
        && has_retries
        && job.has_plain_input()
        && has_plain_committer(draft)
        && (is_all_hadoops || (asks_for_copies && job.reducers > 0))
}
