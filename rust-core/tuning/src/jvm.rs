//! The collector, the compiler and the class archive. Each flag goes into the administrator's
//! options, and only where no option of its kind is there already.

use crate::buffers::{SHIPPED_SORT_MB, SORT_MB};
use crate::container::Container;
use crate::cost::{self, Cost};
use crate::draft::Draft;
use crate::{Tuning, safety, sizes};

/// The optimising compiler does not repay itself in less work than this.
const SHORT_MS: f64 = 8000.0;
/// Thirty times the JVM's own thresholds. Code that only starts a task never reaches them, and a
/// loop over records does within a second.
const LATE_OPTIMISING: &str = "-XX:Tier4InvocationThreshold=150000 \
    -XX:Tier4MinInvocationThreshold=18000 -XX:Tier4CompileThreshold=450000 \
    -XX:Tier4BackEdgeThreshold=1200000";
/// The agent replaces this by its archive. Without an agent it does nothing.
const WANTS_ARCHIVE: &str = "-Dfrugal.archive=true";

/// Above this, one thread takes too long over a full collection.
const LARGEST_SERIAL_HEAP_MB: u64 = 2048;
const YOUNG_MB: u64 = 32;
/// What a task's JVM needs besides its heap, under the serial collector.
const BESIDES_HEAP_MB: u64 = 160;

const OF_COLLECTORS: [&str; 6] = ["GC", "-XX:G1", "-XX:Z", "-Xmn", "NewSize", "NewRatio"];
const OF_COMPILERS: [&str; 6] = ["Tier", "Compil", "JVMCI", "-Xint", "-Xcomp", "-client"];
const OF_CLASS_LOADING: [&str; 7] =
    ["-Xshare", "Archive", "ClassList", "frugal.archive", "-Xbootclasspath", "classpath", "-cp"];

pub(crate) fn choose(draft: &mut Draft, cost: &Cost) {
    for &container in [Container::Master].iter().chain(Container::tasks(draft)) {
        let is_open = |draft: &Draft, tuning, taken: &[&str]| {
            let conflicts = |word: &str| taken.iter().any(|part| word.contains(part));
            draft.uses(tuning)
                && container.takes_flags(draft)
                && !container.options(draft).any(conflicts)
        };
        if is_open(draft, Tuning::Collector, &OF_COLLECTORS) {
            collector(draft, container);
        }
        if is_open(draft, Tuning::Compiler, &OF_COMPILERS) {
            compiler(draft, container, is_short(draft, container, cost));
        }
        if is_open(draft, Tuning::Archive, &OF_CLASS_LOADING)
            && safety::own_classes_first(draft).is_none()
        {
            let reason = "a node's agent may then start it from a class archive";
            draft.append(container.admin_options_key(), WANTS_ARCHIVE, reason);
        }
    }
}

/// The serial collector keeps a third of its heap for young objects, so a task that fills its heap
/// with one array would fail. Unless it is known to be light, the young space comes on top.
fn collector(draft: &mut Draft, container: Container) {
    let (Some(mb), Some(heap_mb)) = (container.memory_mb(draft), container.heap_mb(draft)) else {
        return;
    };
    if container.vcores(draft) > 1.0 || heap_mb > LARGEST_SERIAL_HEAP_MB {
        return;
    }
    if container == Container::Reducer && safety::notices_reducers_spills(draft) {
        return;
    }
    let is_light = match container {
        Container::Master => sizes::has_small_master(draft),
        Container::Map => draft.job.has_light_maps() && has_modest_sort_buffer(draft, heap_mb),
        Container::Reducer => draft.job.has_light_reducers() && has_modest_shuffle(draft),
    };
    let (key, reason) = (container.admin_options_key(), "it has one core, so one collector thread");
    if is_light {
        draft.append(key, "-XX:+UseSerialGC", reason);
    } else if container.is_resizable(draft) && heap_mb + YOUNG_MB + BESIDES_HEAP_MB <= mb {
        draft.append(key, format!("-XX:+UseSerialGC -XX:MaxNewSize={YOUNG_MB}m"), reason);
        container.set_heap(draft, heap_mb + YOUNG_MB, "the old space keeps the whole former heap");
    }
}

fn has_modest_sort_buffer(draft: &Draft, heap_mb: u64) -> bool {
    2.0 * draft.number(SORT_MB).unwrap_or(SHIPPED_SORT_MB) <= heap_mb as f64
}

fn has_modest_shuffle(draft: &Draft) -> bool {
    let parts = ["shuffle.input.buffer.percent", "input.buffer.percent"];
    parts.iter().all(|key| draft.number(&format!("mapreduce.reduce.{key}")).unwrap_or(0.0) <= 0.7)
}

fn is_short(draft: &Draft, container: Container, cost: &Cost) -> bool {
    let work_ms = match container {
        Container::Master => return sizes::has_small_master(draft),
        Container::Map => cost.map_ms_per_mb.zip(cost::largest_split_mb(draft)).map(|(a, b)| a * b),
        Container::Reducer => cost.reducer_ms,
    };
    work_ms.is_some_and(|ms| ms <= SHORT_MS)
}

fn compiler(draft: &mut Draft, container: Container, is_short: bool) {
    let (flags, reason) = match is_short {
        true => ("-XX:TieredStopAtLevel=1", "it does too little to repay the optimising compiler"),
        false => (LATE_OPTIMISING, "the optimising compiler is kept for code that is really hot"),
    };
    draft.append(container.admin_options_key(), flags, reason);
}
