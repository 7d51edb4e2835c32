//! One container for a tiny job: Hadoop's uber mode, in which the master runs the tasks in turn.
//!
//! The tasks then share a JVM, lose their own options and get one attempt each, so the job must be
//! known to be short and to notice none of that.

use crate::container::Container;
use crate::cost::Cost;
use crate::draft::Draft;
use crate::{Cluster, Code, State, Tuning};

pub(crate) const ENABLE: &str = "mapreduce.job.ubertask.enable";
const MOST_BYTES: &str = "mapreduce.job.ubertask.maxbytes";
const MOST_MAPS: u32 = 9;
/// A job is tiny if all of its work is less than that of starting two JVMs.
const TINY_MS: f64 = 8000.0;
/// What the master keeps on the heap for itself, and what its JVM needs besides the heap.
const MASTER_HEAP_MB: u64 = 64;
const BESIDES_HEAP_MB: u64 = 192;
/// The environment that tasks lose in their master, unless it has the same.
const TASK_SETTINGS: [&str; 4] =
    ["mapred.child.env", "mapreduce.map.env", "mapreduce.reduce.env", "mapreduce.admin.user.env"];
const MASTER_SETTINGS: [&str; 2] =
    ["yarn.app.mapreduce.am.env", "yarn.app.mapreduce.am.admin.user.env"];

/// Tells whether the job will run in its master.
pub(crate) fn choose(draft: &mut Draft, cluster: &Cluster, cost: &Cost) -> bool {
    let job = draft.job;
    let allows = |key, count| draft.number(key).is_none_or(|most| f64::from(count) <= most);
    let is_tiny = (1..=MOST_MAPS).contains(&job.maps)
        && job.reducers <= 1
        && allows("mapreduce.job.ubertask.maxmaps", job.maps)
        && allows("mapreduce.job.ubertask.maxreduces", job.reducers)
        && cost.total_ms(job).is_some_and(|ms| ms <= TINY_MS);
    let is_free = draft.is_free(&[ENABLE, MOST_BYTES]);
    if !(draft.uses(Tuning::SingleContainer) && is_tiny && is_free && can_share(draft, cost)) {
        return false;
    }
    let reason = "the job is too short to be worth starting more JVMs";
    if !make_room(draft, cluster) {
        return false;
    }
    draft.set(ENABLE, true, reason);
    draft.set(MOST_BYTES, job.input_bytes, "that is all of its input");
    true
}

fn can_share(draft: &Draft, cost: &Cost) -> bool {
    let job = draft.job;
    let is_tidy = |code: &Code| code.state < State::Gathers;
    let is_for_tasks = |key: &str| TASK_SETTINGS.iter().any(|prefix| key.starts_with(prefix));
    let is_masters = |key: &str| {
        let of_master = MASTER_SETTINGS.map(|key| draft.text(key));
        draft.text(key).is_none_or(|value| of_master.contains(&Some(value)))
    };
    let masters: Vec<_> = Container::Master.own_options(draft).split_whitespace().collect();
    let has_no_more = |task: &Container| {
        let mut words = task.own_options(draft).split_whitespace();
        task.vcores(draft) <= 1.0 && words.all(|it| it.starts_with("-Xmx") || masters.contains(&it))
    };
    [&job.mapper, &job.reducer].into_iter().chain(&job.combiner).all(is_tidy)
        && job.has_plain_input()
        && job.has_plain_output()
        && !cost.needs_retries
        && !crate::jvm::wants_own_classes(draft)
        && Container::tasks(draft).iter().all(has_no_more)
        && Container::tasks(draft).iter().all(|task| draft.is_free(&[task.admin_options_key()]))
        && draft.settings().iter().filter(|it| is_for_tasks(&it.key)).all(|it| is_masters(&it.key))
}

/// Gives the master a task's heap on top of its own, if that is possible.
fn make_room(draft: &mut Draft, cluster: &Cluster) -> bool {
    let master = Container::Master;
    let most = |figure: fn(Container, &Draft) -> Option<u64>| {
        let mut figures = Container::tasks(draft).iter().map(|&task| figure(task, draft));
        figures.try_fold(0, |most, figure| Some(figure?.max(most)))
    };
    let sizes = (most(Container::memory_mb), most(Container::heap_mb), master.memory_mb(draft));
    let (Some(task_mb), Some(task_heap_mb), Some(old_mb)) = sizes else {
        return false;
    };
    let heap_mb = task_heap_mb + MASTER_HEAP_MB;
    let has_room = |mb| cluster.nodes.iter().any(|node| mb <= cluster.within(node.free_mb));
    if master.heap_mb(draft) >= Some(heap_mb) && old_mb >= task_mb.max(heap_mb + BESIDES_HEAP_MB) {
        return has_room(cluster.round(old_mb));
    }
    let mb = cluster.round(task_mb.max(heap_mb + BESIDES_HEAP_MB));
    let may_have = cluster.undivided || mb <= cluster.round(old_mb);
    if !(draft.uses(Tuning::Sizes) && master.is_resizable(draft) && has_room(mb) && may_have) {
        return false;
    }
    let reason = "the master runs the tasks too";
    draft.set(&master.memory_key(), mb, reason);
    master.set_heap(draft, heap_mb, reason);
    true
}
