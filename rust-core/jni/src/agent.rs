//! Both ends of a node's post: the agent's probe, and the endpoint's reading of it.

use std::path::PathBuf;

use frugal_node::post::{self, Unsound};

/// Returns `last` itself unless there is news, so Java only compares texts.
pub fn probe(root: &str, folders: &str, last: String) -> String {
    let folders: Vec<PathBuf> = folders.split(',').map(PathBuf::from).collect();
    let found = frugal_node::probe(root.as_ref(), &folders);
    match post::read(&last) {
        Ok(posted) if !post::is_news(&posted, &found) => last,
        _ => post::write(&found),
    }
}

/// Writing it anew drops what the engine would skip, so the ResourceManager does not keep that.
pub fn read_post(post: &str) -> Result<String, Unsound> {
    Ok(post::write(&post::read(post)?))
}
