//! Names the scheduler settings that nothing applied.

use super::settings::{CAPACITY, FAIR, MONITOR, MONITORS, Settings};
use super::{Effect, Format, Notice, Setting, Store, capacity};

const WAITS: &str = "Frugal waits for a node with the data only while that would finish sooner";
const PASSES: &str = "Frugal grants all that fits as soon as it is asked for, on any node";
const RESERVATIONS: &str = "Frugal has no reservation system, and reserves nodes by its own rule";

/// Why a stock setting has no use, by a part of its key. The first that fits is given.
const REASONS: &[(&str, &str)] = &[
    ("locality", WAITS),
    ("per-node-heartbeat", PASSES),
    ("schedule-asynchronously", PASSES),
    ("multi-node", PASSES),
    ("assign", PASSES),
    ("continuous-scheduling", PASSES),
    ("update-interval", PASSES),
    ("reserv", RESERVATIONS),
    ("Reserv", RESERVATIONS),
    ("conservative-drf", "Frugal preempts just what a waiting request can use, of every type"),
    ("intra-queue-preemption", "as under the Capacity Scheduler, it needs the preemption monitor"),
    ("am.preemption", "Frugal preempts an application master last, but does not spare it"),
    ("preemption", "Frugal preempts just what a waiting request can use, after one warning"),
    ("workflow-priority", "an application keeps the priority that it was submitted with"),
    ("sizebasedweight", "Frugal weighs an application only by its frugal.weight tag"),
    ("size-based-weight", "Frugal weighs an application only by its frugal.weight tag"),
    ("<include>", "the Fair Scheduler reads no included file either"),
];

/// Every notice, in the order of the keys.
pub(super) fn list(settings: &Settings, format: Format) -> Vec<Notice> {
    // What a daemon's own defaults say is nobody's choice.
    for (key, setting) in settings.left_over().filter(|(_, it)| !it.is_a_default()) {
        if let Some(reason) = reason(key, setting, format) {
            settings.note(setting, Effect::NotApplied, reason);
        }
    }
    settings.notices()
}

/// Why a setting of the format in force was left over.
pub(super) fn why_unused(key: &str) -> &'static str {
    let known = REASONS.iter().find(|(part, _)| key.contains(part));
    known.map_or("Frugal does not read this setting, or not for that queue", |(_, reason)| reason)
}

fn reason(key: &str, setting: &Setting, format: Format) -> Option<&'static str> {
    let owner = if let Some(property) = key.strip_prefix(CAPACITY) {
        (!capacity::is_shipped(property, setting)).then_some(Format::Capacity)?
    } else if key.starts_with(MONITOR)
        || (key == MONITORS && setting.is("true"))
        || (key == Store::KEY && !setting.is("file"))
    {
        Format::Capacity
    } else if key.starts_with(FAIR) {
        Format::Fair
    } else if key.starts_with("yarn.scheduler.frugal.") {
        return Some("this version of Frugal has no such setting");
    } else if key == "yarn.resourcemanager.reservation-system.enable" && setting.is("true") {
        format
    } else {
        return None;
    };
    Some(match format {
        _ if owner == format => why_unused(key),
        Format::Capacity => "the queues come from the Capacity Scheduler's settings",
        Format::Fair => "the queues come from the Fair Scheduler's settings",
    })
}
