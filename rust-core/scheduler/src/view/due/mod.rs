//! What the operator's settings entitle each queue to now, given what all of them want, and each
//! user or application [within] a queue.

pub(crate) mod within;

use frugal_config::water_level;
use frugal_model::{PartitionId, QueueId, Resources};

use crate::hold::{Stall, Until, Waiting};
use crate::ledger::App;
use crate::view::{Request, View, user_limit};

/// Shares that differ by less than this are equal.
pub(crate) const EQUAL: f64 = 1e-7;
/// The weight of a queue that is promised nothing: it gets only what the others leave.
const LEAST_WEIGHT: f64 = 1e-9;

/// The containers that an application could start if only others made way.
#[derive(Clone, Copy)]
pub(crate) struct Want<'a> {
    pub request: Request<'a>,
    pub count: i64,
    /// Whether a limit of its own queue or user stops it, so that no other queue could make way.
    pub is_at_own_limit: bool,
}

impl<'a> Want<'a> {
    pub fn of(view: View<'a>, app: &'a App, partition: PartitionId) -> Option<Self> {
        let Stall { main, other } = app.stall.filter(|_| app.admission.is_admitted)?;
        // Room that was made for a less urgent ask would be kept for this one, and go back unused.
        let is_ahead = |it: &Waiting| {
            it.hold.until == Until::OthersAreSafe && it.key.priority < main.key.priority
        };
        let waiting = other.filter(is_ahead).unwrap_or(main);
        let ask = app.asks.get(&waiting.key).filter(|ask| !ask.is_for_copies)?;
        let is_at_own_limit = match waiting.hold.until {
            Until::Room | Until::MastersEnd | Until::OthersAreSafe => false,
            Until::QueueRoom(queue) => queue == app.queue,
            Until::UserRoom => true,
            Until::SpareRoom if view.now >= app.admission.draining_until => false,
            _ => return None,
        };
        let could_gain = !is_at_own_limit || view.queue(app).intra_queue_preemption.is_some();
        (could_gain && ask.demand.partition == partition).then(|| {
            let request = Request::new(view, app, waiting.key, partition);
            let count = app.awaited_gang().unwrap_or(ask.demand.count).into();
            Self { request, count, is_at_own_limit }
        })
    }

    /// How many of the containers its queue could start, if other queues made way.
    fn count_for_queue(self) -> i64 {
        match self.request.app.awaited_gang() {
            _ if self.is_at_own_limit => 0,
            Some(_) => self.count,
            None => user_limit::containers_allowed(self.request),
        }
    }
}

/// Each queue's due, as a dominant share of the partition. Level by level, siblings get what they
/// use and want, as far as their parent's due goes round in proportion to their guarantees.
pub(crate) fn shares(view: View, partition: PartitionId, wants: &[Want]) -> Vec<f64> {
    let queues = &view.config.queues;
    let share = |size: Resources| share_of(view, partition, size);
    let used = |at: usize| share(view.account(QueueId(at)).usage(partition).all);
    let mut children = vec![Vec::new(); queues.len()];
    for (at, parent) in queues.iter().enumerate().filter_map(|(at, it)| Some((at, it.parent?))) {
        children[parent.0].push(at);
    }

    let mut claims = vec![Claim::default(); queues.len()];
    for want in wants {
        claims[want.request.app.queue.0].most +=
            share(want.request.size()) * want.count_for_queue() as f64;
    }
    for at in (0..queues.len()).rev() {
        let bounds = view.bounds(QueueId(at), partition);
        let claim = &mut claims[at];
        if children[at].is_empty() {
            claim.most += used(at);
            claim.least = if queues[at].preemptable { 0.0 } else { used(at) };
        }
        claim.most = claim.most.min(share(bounds.ceiling)).max(claim.least);
        claim.weight = share(bounds.guarantee).max(LEAST_WEIGHT);
        let Claim { least, most, .. } = *claim;
        if let Some(parent) = queues[at].parent {
            claims[parent.0].least += least;
            claims[parent.0].most += most;
        }
    }

    let mut dues = vec![0.0; queues.len()];
    // Queues that lack different types can together have more than the whole of any one.
    dues[0] = children[0].iter().map(|&at| used(at)).sum::<f64>().max(1.0);
    for (parent, children) in children.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
        let given = |level| children.iter().map(|&at| claims[at].at(level)).sum();
        let level = water_level(dues[parent], dues[parent] / LEAST_WEIGHT, given);
        children.iter().for_each(|&at| dues[at] = claims[at].at(level));
    }
    dues
}

pub(crate) fn share_of(view: View, partition: PartitionId, size: Resources) -> f64 {
    view.config.charge(size).dominant_share(view.cluster()[partition].capacity)
}

#[derive(Clone, Copy, Default)]
struct Claim {
    weight: f64,
    least: f64,
    most: f64,
}

impl Claim {
    fn at(self, level: f64) -> f64 {
        (self.weight * level).clamp(self.least, self.most)
    }
}
