//! The file in which all that is learned outlasts the ResourceManager.

use frugal_scheduler::Learned;
use serde::{Deserialize, Serialize};

use crate::{Measures, Unsound};

pub(crate) const VERSION: u32 = 1;

/// The whole file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stored {
    version: u32,
    /// What the engine knows of nodes and recurring jobs.
    pub engine: Learned,
    /// What tuned jobs measured.
    pub jobs: Measures,
}

impl Stored {
    /// The file that holds these.
    pub fn new(engine: Learned, mut jobs: Measures) -> Self {
        jobs.trim();
        Self { version: VERSION, engine, jobs }
    }

    /// Reads a file's text, and says so if it is of another version.
    pub fn read(text: &str) -> Result<Self, Unsound> {
        #[derive(Deserialize)]
        struct Heading {
            version: u32,
        }
        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str(text)? {
            Heading { version: VERSION } => {
                let Self { engine, jobs, .. } = serde_json::from_str(text)?;
                Ok(Self::new(engine, jobs))
            }
            Heading { version } => Err(Unsound::Version(version)),
        }
    }
}
