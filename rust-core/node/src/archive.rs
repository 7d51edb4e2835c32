//! When an agent looks after its class archive. Building one takes a core and some memory, so it
//! waits for the node's containers to leave room.

use serde::{Deserialize, Serialize};

const HEARTBEATS_A_LOOK: u32 = 3;
/// The JDK and the jars are checked for changes this often: each minute, at the shipped heartbeat.
const LOOKS_A_REVIEW: u64 = 20;
/// A node that is never idle builds beside its containers after ten minutes, if they leave a gigabyte.
const LOOKS_FOR_IDLENESS: u32 = 200;
const ROOM_TO_BUILD_MB: u64 = 1024;
/// The archive follows another platform once so many containers in a row have had that.
const MISSES_TO_CHANGE: u32 = 20;

/// What the agent sees.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Look {
    /// Whether there are new lists of classes, or a build that had to wait.
    pub is_behind: bool,
    /// How many containers in a row had another JDK or other jars than the archive.
    pub misses: u32,
    /// The memory of the node's containers.
    pub used_mb: u64,
    /// The memory that the node offers.
    pub offered_mb: u64,
}

/// What the agent is to do until its next look, and what it remembers for that.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Schedule {
    /// Whether to take up the platform of the latest container.
    pub changes_platform: bool,
    /// Whether to check that the archive is up to date.
    pub reviews: bool,
    /// Whether to build one if it is not.
    pub may_build: bool,
    /// The time until the next look, unless a container leaves a list first.
    pub wait_heartbeats: u32,
    looks: u64,
    busy_looks: u32,
}

impl Schedule {
    /// The schedule after one more look.
    pub fn after(self, look: Look) -> Self {
        let is_idle = look.used_mb == 0;
        let busy_looks =
            if look.is_behind && !is_idle { self.busy_looks.saturating_add(1) } else { 0 };
        let has_room = look.offered_mb.saturating_sub(look.used_mb) >= ROOM_TO_BUILD_MB;
        let looks = self.looks + 1;
        Self {
            changes_platform: look.misses >= MISSES_TO_CHANGE,
            reviews: look.is_behind || looks.is_multiple_of(LOOKS_A_REVIEW),
            may_build: is_idle || (busy_looks > LOOKS_FOR_IDLENESS && has_room),
            wait_heartbeats: HEARTBEATS_A_LOOK,
            looks,
            busy_looks,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first of a thousand equal looks after which this holds.
    fn first(look: Look, holds: fn(Schedule) -> bool) -> Option<u32> {
        let mut schedule = Schedule::default();
        (1..=1000).find(|_| {
            schedule = schedule.after(look);
            holds(schedule)
        })
    }

    #[test]
    fn an_idle_node_builds_at_once_a_busy_one_late_and_a_full_one_never() {
        let behind = |used_mb| Look { is_behind: true, misses: 0, used_mb, offered_mb: 2048 };
        let builds = [0, 1024, 1536].map(|mb| first(behind(mb), |it| it.reviews && it.may_build));
        assert_eq!(builds, [Some(1), Some(201), None]);
    }

    #[test]
    fn an_archive_that_is_up_to_date_is_reviewed_now_and_then() {
        assert_eq!(first(Look::default(), |it| it.reviews), Some(20));
    }

    #[test]
    fn a_few_containers_of_another_platform_change_nothing() {
        let changes = |misses| first(Look { misses, ..Look::default() }, |it| it.changes_platform);
        assert_eq!([changes(19), changes(20)], [None, Some(1)]);
    }
}
