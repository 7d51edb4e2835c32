//! Both ends of a node's post: the agent's probe, and the endpoint's reading of it.

use frugal_node::archive::Schedule;
use frugal_node::pacer::Pacer;
use frugal_node::post::{self, Unsound};
use frugal_node::watch::Watch;
use frugal_scheduler::Millis;

/// Probes again. Java keeps the watch between calls, and posts its `facts`; it begins as `null`.
pub fn probe(situation: &str, watch: &str) -> serde_json::Result<String> {
    let mut watch = serde_json::from_str::<Option<Watch>>(watch)?.unwrap_or_default();
    watch.probe(&serde_json::from_str(situation)?);
    serde_json::to_string(&watch)
}

/// Looks at the node's energy and ceilings, or takes a `lease` unless that is `null`. Java keeps the
/// pacer as it does the watch.
pub fn pace(now: Millis, setting: &str, pacer: &str, lease: &str) -> serde_json::Result<String> {
    let mut pacer = serde_json::from_str::<Option<Pacer>>(pacer)?.unwrap_or_default();
    let setting = serde_json::from_str(setting)?;
    match serde_json::from_str(lease)? {
        Some(lease) => pacer.obey(now, &setting, lease),
        None => pacer.look(now, &setting),
    }
    serde_json::to_string(&pacer)
}

/// What to do about the class archive. Java keeps the schedule as it does the watch.
pub fn schedule_archive(look: &str, schedule: &str) -> serde_json::Result<String> {
    let schedule = serde_json::from_str::<Option<Schedule>>(schedule)?.unwrap_or_default();
    serde_json::to_string(&schedule.after(serde_json::from_str(look)?))
}

/// Writing it anew drops what the engine would skip, so the ResourceManager does not keep that.
pub fn read_post(post: &str) -> Result<String, Unsound> {
    Ok(post::write(&post::read(post)?))
}
