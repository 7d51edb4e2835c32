//! The stock schedulers' settings that mean nothing to Frugal, and so are in no `Config`.

use frugal_scheduler::config::{Facts, Format, java_long};

/// How much a stock scheduler grants in one heartbeat of a node.
#[derive(Clone, Debug)]
pub(crate) struct Terms {
    pub most_assignments: usize,
    /// The most of those that are near no data.
    pub most_off_switch: usize,
    /// Whether it stops once half of the node's free memory is gone.
    pub leaves_half: bool,
}

impl Terms {
    pub const UNLIMITED: Self =
        Self { most_assignments: usize::MAX, most_off_switch: usize::MAX, leaves_half: false };

    pub fn read(facts: &Facts, format: Format) -> Self {
        let prefix = match format {
            Format::Capacity => "yarn.scheduler.capacity.per-node-heartbeat.",
            Format::Fair => "yarn.scheduler.fair.",
        };
        let text = |key| {
            let setting =
                facts.settings.iter().rfind(|it| it.key.strip_prefix(prefix) == Some(key));
            setting.map(|it| it.value.trim())
        };
        let is_on = |key, usual| text(key).map_or(usual, |it| it.eq_ignore_ascii_case("true"));
        // -1 is no limit.
        let most = |key, usual| {
            let most = usize::try_from(text(key).and_then(java_long).unwrap_or(usual));
            most.map_or(usize::MAX, |it| it.max(1))
        };
        let leaves_half = format == Format::Fair && is_on("dynamic.max.assign", true);
        let (most_assignments, most_off_switch) = match format {
            Format::Capacity if is_on("multiple-assignments-enabled", true) => (
                most("maximum-container-assignments", 100),
                most("maximum-offswitch-assignments", 1),
            ),
            Format::Fair if is_on("assignmultiple", false) => {
                (if leaves_half { usize::MAX } else { most("max.assign", -1) }, usize::MAX)
            }
            _ => (1, 1),
        };
        Self { most_assignments, most_off_switch, leaves_half }
    }
}
