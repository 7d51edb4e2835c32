//! Random clusters, queue trees, jobs and faults. Each is written as a scenario, so that a failure
//! prints a file for `frugal simulate`.

#[path = "../common/mod.rs"]
mod common;
mod draft;
mod shrink;
mod stock;
mod workload;

use common::{for_each_seed, one_in, pick};
use draft::Draft;

const PREEMPTION: &str = "set yarn.resourcemanager.scheduler.monitor.enable=true";

#[test]
fn the_invariants_hold_under_faults() {
    for_each_seed(100, |rng| {
        let mut draft = Draft::new(rng);
        (0..draft.rng.u32(..3)).for_each(|_| draft.add_gang(true));
        draft.add_misfits();
        draft.lines.extend(one_in(draft.rng, 3).then(|| PREEMPTION.to_owned()));
        draft.add_faults();
        draft.play();
    });
}

#[test]
fn preemption_comes_to_rest_among_tasks_that_never_end() {
    for_each_seed(60, |rng| {
        let mut draft = Draft::new(rng);
        for line in draft.lines.iter_mut().filter(|line| line.contains(" time=")) {
            *line = line.replace(" time=", " time=100h #");
        }
        draft.lines.extend([PREEMPTION.to_owned(), "at 12m stop".to_owned()]);
        if one_in(draft.rng, 2) {
            let order = pick(draft.rng, &["userlimit_first", "priority_first"]);
            let key = "set yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption";
            draft.lines.push(format!("{key}.enabled=true\n{key}.preemption-order-policy={order}"));
            draft.sometimes(1, "minimum-user-limit-percent", &["10", "50", "100"]);
        }
        let report = draft.play();
        let preempted = report.containers.iter().filter(|it| it.recalled);
        let last = preempted.filter_map(|it| it.ended_ms).max().unwrap_or_default();
        assert!(last.0 < 8 * 60_000, "\n{}\n\n{report}", draft.lines.join("\n"));
    });
}
