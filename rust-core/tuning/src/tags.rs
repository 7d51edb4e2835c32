//! The application tags that tell the scheduler what the hook knows.

use frugal_scheduler::Outline;

use crate::draft::Draft;
use crate::{Cluster, Tuning, safety};

const BORROW: &str = "frugal.borrow";

/// As many as the ResourceManager's limit leaves room for. The outline comes first, since splits
/// that were cut for their nodes need it.
pub(crate) fn choose(draft: &Draft, cluster: &Cluster, outline: Outline) -> Vec<String> {
    let own = &draft.job.tags;
    let is_about_loans = |tag: &String| {
        tag.split('=').next().is_some_and(|name| name.trim().eq_ignore_ascii_case(BORROW))
    };
    let borrows = draft.uses(Tuning::Borrow)
        && !own.iter().any(is_about_loans)
        && safety::tolerates_second_run(draft);
    let tags = outline.tag().into_iter().chain(borrows.then(|| format!("{BORROW}=yes")));
    tags.take(cluster.spare_tags(draft.job)).collect()
}
