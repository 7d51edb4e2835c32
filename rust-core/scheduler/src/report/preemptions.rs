//! The preemptions that are to come, for those who gain by them and those who lose.

use frugal_model::{AppId, Millis};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::ledger::App;
use crate::stages::reclaim::preempt::{Shortfalls, Starved};
use crate::view::View;

/// A preemption, as things stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ComingPreemption {
    /// How many containers have been warned, or 0 if none has been chosen yet.
    pub containers: usize,
    /// The time until the first of them ends.
    pub in_ms: Millis,
}

/// By application: how many containers are warned, and when the first ends.
type Warned = FxHashMap<AppId, (usize, Millis)>;

/// The warnings of the last plan.
#[derive(Default)]
pub(crate) struct Preemptions {
    gains: Warned,
    losses: Warned,
}

impl Preemptions {
    pub fn note_warning(&mut self, claimant: AppId, victim: AppId, ends: Millis) {
        for (warned, app) in [(&mut self.gains, claimant), (&mut self.losses, victim)] {
            let (count, first) = warned.entry(app).or_insert((0, ends));
            (*count, *first) = (*count + 1, ends.min(*first));
        }
    }

    pub(super) fn against(&self, view: View, app: &App) -> Option<ComingPreemption> {
        self.losses.get(&app.id).map(|&warned| coming(view, warned))
    }

    /// Before any warning, that is when its shortfall will have lasted long enough.
    pub(super) fn in_favour_of(
        &self,
        view: View,
        app: &App,
        shortfalls: &Shortfalls,
    ) -> Option<ComingPreemption> {
        if let Some(&warned) = self.gains.get(&app.id) {
            return Some(coming(view, warned));
        }
        let (waiting, queue) = (app.stall?.main, view.queue(app));
        let claims = queue.claims.iter().enumerate();
        let of_queue = claims.map(|(at, claim)| (Starved::Queue(app.queue, at), claim.after));
        let within = queue.intra_queue_preemption.map(|it| (Starved::App(app.id), it.after));
        let ripe = of_queue.chain(within).filter_map(|(starved, after)| {
            Some(*shortfalls.get(&(starved, waiting.partition))? + after)
        });
        // One that is ripe and has warned nobody has found nothing that it may take.
        let ripe = ripe.filter(|&at| at > view.now && waiting.hold.until.is_for_room()).min()?;
        Some(coming(view, (0, ripe + view.config.preemption?.warning)))
    }
}

fn coming(view: View, (containers, ends): (usize, Millis)) -> ComingPreemption {
    ComingPreemption { containers, in_ms: ends - view.now }
}
