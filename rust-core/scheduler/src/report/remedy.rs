//! What would end a wait. A remedy is offered only where the cluster's state lets it work.

use std::iter;

use frugal_config::FetchThreshold;
use frugal_model::QueueId;

use crate::ledger::AccountId;
use crate::view::{Request, SAMPLED, TRIED, limits};
use crate::wait::Wait;

/// Nothing where the wait's cause says it itself.
pub(super) fn remedy(request: Request, wait: Wait) -> Option<String> {
    use Wait::*;
    let Request { view, app, partition, .. } = request;
    let sentence = match wait {
        TooLarge { .. } | IdleMasters | GangTooLarge | MastersInTheWay => return None,
        QueueRunsEnough(full) => {
            let others_run = view.config.queues[full.0].max_running != Some(0);
            let moved = is_room_elsewhere(request, full).then_some(MOVED);
            return Some(ways(others_run.then_some(APPLICATIONS_END), [Some(RAISED), moved]));
        }
        UserRunsEnough => {
            let others_run = view.config.max_running_of(&app.submission.user) != Some(0);
            return Some(ways(others_run.then_some(APPLICATIONS_END), [Some(RAISED)]));
        }
        MasterShare => {
            return Some(ways(Some(APPLICATIONS_END), past_a_limit(request, app.queue)));
        }
        QueueCeiling(full) => {
            let fits = request.size().fits_in(limits::ceiling(view, full, partition));
            let ends = fits.then(|| ends_in(request, full.into()));
            return Some(ways(ends, past_a_limit(request, full)));
        }
        UserLimit => {
            let ends = ends_in(request, app.user_account);
            return Some(ways(Some(ends), past_a_limit(request, app.queue)));
        }
        BusyCores | NoRoom | Reserved(_) => {
            let priority = could_overtake(request).then_some("with a higher priority");
            let ends = ends_in(request, AccountId::ROOT);
            return Some(ways(Some(ends), [priority, Some("with more nodes")]));
        }
        Recovery => "It goes on by itself in a few seconds.",
        TooManyMasters | LastRoom => "It starts when another application ends, or a node joins.",
        OlderFirst | OtherGang => "It goes on once that one has its containers.",
        GangIncomplete => "It must ask for the rest, or be submitted with a smaller gang.",
        GangHindered | NoAllowedNode => "It needs fewer conditions, or a node that meets them.",
        MapsFirst => match view.config.fetch_threshold {
            FetchThreshold::Auto => {
                "Reducers start as the maps end, or sooner under a fetch-threshold."
            }
            FetchThreshold::Share(_) => "Reducers start as the maps end.",
        },
        Packed => "Nothing need change. A shorter deadline would get its next run more nodes.",
        SpillLimit => "It goes on as tasks end. More replicas of its data would help its next run.",
        FasterNode(_) | NearData(_) | NeedlessCopy | JobAhead => {
            "Nothing need change: waiting should be quicker."
        }
        Strained => "It goes on as tasks end, or as those nodes recover.",
        NoOpenNode => "It needs one of those nodes back.",
    };
    Some(sentence.into())
}

const APPLICATIONS_END: &str = "when an application ends";
const RAISED: &str = "with that limit raised";
const MOVED: &str = "in another queue";

/// What ends the wait `by_itself`, if anything does, and the `changes` that would.
fn ways<const N: usize>(by_itself: Option<&str>, changes: [Option<&str>; N]) -> String {
    let changes = Vec::from_iter(changes.into_iter().flatten()).join(" or ");
    match (by_itself, changes.is_empty()) {
        (Some(way), true) => format!("It goes on {way}."),
        (Some(way), false) => format!("It goes on {way}, and sooner {changes}."),
        (None, false) => format!("It can go on only {changes}."),
        (None, true) => format!("It can go on only {RAISED}, and once a node has room."),
    }
}

/// Only tasks are known to end by themselves.
fn ends_in(Request { view, partition, .. }: Request, account: AccountId) -> &'static str {
    let usage = view.account(account).usage(partition);
    match usage.all == usage.lasting {
        true => "as containers end, which may be only with their applications",
        false => "as tasks end",
    }
}

/// Neither helps while the nodes are full too.
fn past_a_limit(request: Request, full: QueueId) -> [Option<&'static str>; 2] {
    let nodes = request.view.cluster().with_room(request.partition, request.size());
    let has_node = nodes.take(SAMPLED).any(|node| request.locality_at(node).is_some());
    [has_node.then_some(RAISED), (has_node && is_room_elsewhere(request, full)).then_some(MOVED)]
}

/// Whether some running leaf outside `full` has room for it under its maximum capacity.
fn is_room_elsewhere(request: Request, full: QueueId) -> bool {
    let Request { view, partition, .. } = request;
    let queue = |id: QueueId| &view.config.queues[id.0];
    let label = &view.cluster()[partition].name;
    let ids = (0..view.config.queues.len().min(TRIED)).map(QueueId);
    ids.filter(|&id| queue(id).is_leaf && queue(id).reaches(label)).any(|leaf| {
        iter::successors(Some(leaf), |&id| queue(id).parent).all(|id| {
            let has_room = request.size().fits_in(limits::queue_room(view, id, partition));
            id != full && !queue(id).stopped && has_room
        })
    })
}

/// A priority counts only within a queue, and only up to the cluster's highest, which is 0 as
/// shipped.
fn could_overtake(Request { view, app, .. }: Request) -> bool {
    let others_ask = view.account(app.queue).asking > usize::from(app.asking);
    app.priority < view.config.max_priority && others_ask
}
