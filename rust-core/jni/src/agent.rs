//! Both ends of a node's post: the agent's probe, and the endpoint's reading of it.

use frugal_node::post::{self, Unsound};
use frugal_node::watch::Watch;

/// Probes again. Java keeps the watch between calls, and posts its `facts`; it begins as `null`.
pub fn probe(situation: &str, watch: &str) -> serde_json::Result<String> {
    let mut watch = serde_json::from_str::<Option<Watch>>(watch)?.unwrap_or_default();
    watch.probe(&serde_json::from_str(situation)?);
    serde_json::to_string(&watch)
}

/// Writing it anew drops what the engine would skip, so the ResourceManager does not keep that.
pub fn read_post(post: &str) -> Result<String, Unsound> {
    Ok(post::write(&post::read(post)?))
}
