//! What an agent says of its machine from one probe to the next.
//!
//! A machine under strain takes fewer tasks. Its limit halves while the strain lasts and doubles
//! once it has passed, and each step waits [`HOLD_PROBES`], so a borderline machine does not flap.

use std::mem;
use std::path::PathBuf;

use frugal_scheduler::{Cause, Hardware, Strain};
use serde::{Deserialize, Serialize};

use crate::memory::Memory;
use crate::size::{self, Configured};

/// How many probes a limit stands for: half a minute, at the shipped heartbeat.
pub const HOLD_PROBES: u32 = 10;
/// Memory is short below this part of the machine's, or when tasks wait for it so much of the time.
const SHORT_PART: u64 = 25;
const STALLED_PERCENT: f64 = 10.0;
/// More pages than this from swap between two probes are not just an idle daemon waking.
const SWAPPED_PAGES: u64 = 2048;
/// A throttled machine keeps this part of its cores busy.
const THROTTLED_PART: f64 = 0.75;

/// What the agent knows of its NodeManager.
#[derive(Clone, Debug, Deserialize)]
pub struct Situation {
    /// The folder that holds `proc/` and `sys/`.
    pub root: PathBuf,
    /// Its local folders.
    pub folders: Vec<PathBuf>,
    /// Its size, unless the agent is to leave that alone.
    pub configured: Option<Configured>,
    /// Whether the agent is to limit a machine under strain.
    pub minds_strain: bool,
    /// How many containers it runs.
    pub containers: u32,
    /// The file that is there while its ceilings are lowered.
    pub ceilings: PathBuf,
    /// Whether it has a class archive ready.
    pub has_archive: bool,
}

/// What an agent remembers between probes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Watch {
    /// The facts to post. They change only when there is news.
    pub facts: Hardware,
    /// The memory in use when it first ran no container.
    idle_mb: Option<u64>,
    swapped_in: Option<u64>,
    /// For how many more probes it counts as throttled.
    throttled_for: u32,
    limit: Option<Limit>,
    was_capped: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Limit {
    strain: Strain,
    /// How many containers it ran when memory became short.
    from: u32,
    /// Probes since the limit last moved, and since memory was last short.
    age: u32,
    calm: u32,
}

impl Watch {
    /// Probes the machine again.
    pub fn probe(&mut self, now: &Situation) {
        let was_capped =
            mem::replace(&mut self.was_capped, now.ceilings.exists()) || self.was_capped;
        let (mut found, memory) = crate::read(&now.root, &now.folders);
        // A cap is the scheduler's own doing, and makes this no other machine.
        if (was_capped || now.ceilings.exists()) && !self.facts.cores.is_empty() {
            (found.cores, found.cpu_quota) = (self.facts.cores.clone(), self.facts.cpu_quota);
        }
        if now.containers == 0 && self.idle_mb.is_none() {
            self.idle_mb =
                memory.total_mb.zip(memory.available_mb).map(|(a, b)| a.saturating_sub(b));
        }
        let used_mb = self.idle_mb.unwrap_or(0);
        let configured = now.configured.map(|it| Configured { used_mb, ..it });
        found.allowance = configured.and_then(|it| size::allowance(&found, &it));
        found.has_archive = now.has_archive;

        self.throttled_for = match found.throttled {
            Some(true) => HOLD_PROBES,
            _ => self.throttled_for.saturating_sub(1),
        };
        found.throttled = (self.throttled_for > 0).then_some(true).or(found.throttled);
        self.limit = next_limit(self.limit, self.shortage(memory), now.containers);
        self.swapped_in = memory.swapped_in;
        let strains = self.limit.map(|limit| limit.strain).into_iter().chain(heat(&found));
        found.strain = strains.min_by_key(|it| it.most_tasks).filter(|_| now.minds_strain);

        if crate::post::is_news(&self.facts, &found) {
            self.facts = found;
        }
    }

    fn shortage(&self, memory: Memory) -> Option<Cause> {
        let swapped = memory.swapped_in.zip(self.swapped_in).map(|(a, b)| a.saturating_sub(b));
        let least_mb = memory.total_mb.unwrap_or(0) / SHORT_PART;
        let is_short = memory.available_mb.is_some_and(|mb| mb < least_mb)
            || memory.stalled.is_some_and(|percent| percent >= STALLED_PERCENT);
        (swapped > Some(SWAPPED_PAGES))
            .then_some(Cause::Swapping)
            .or(is_short.then_some(Cause::Memory))
    }
}

fn heat(found: &Hardware) -> Option<Strain> {
    let threads = size::usable_threads(found).filter(|_| found.throttled == Some(true))?;
    let most_tasks = (f64::from(threads) * THROTTLED_PART).ceil() as u32;
    Some(Strain { cause: Cause::Throttling, most_tasks })
}

fn next_limit(limit: Option<Limit>, shortage: Option<Cause>, containers: u32) -> Option<Limit> {
    let halved = |cause, from, tasks: u32| Limit {
        strain: Strain { cause, most_tasks: (tasks / 2).max(1) },
        from,
        age: 0,
        calm: 0,
    };
    let Some(mut limit) = limit else {
        return shortage.map(|cause| halved(cause, containers, containers));
    };
    limit.age = limit.age.saturating_add(1);
    limit.calm = if shortage.is_some() { 0 } else { limit.calm + 1 };
    let most_tasks = limit.strain.most_tasks;
    match shortage {
        Some(cause) if limit.age >= HOLD_PROBES => Some(halved(cause, limit.from, most_tasks)),
        None if limit.calm >= HOLD_PROBES => {
            limit.strain.most_tasks = most_tasks.saturating_mul(2);
            (limit.strain.most_tasks < limit.from).then_some(Limit { age: 0, calm: 0, ..limit })
        }
        _ => Some(limit),
    }
}
