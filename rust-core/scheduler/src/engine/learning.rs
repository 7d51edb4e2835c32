//! What the engine has learned, for the engine that comes after it.

use super::Engine;

impl Engine {
    /// Answers a request about what it has learned. Both texts are JSON.
    pub fn learning(&mut self, _request: &str) -> Result<String, String> {
        Err("nothing is kept".into())
    }
}
