//! An application as it was submitted, and how its next run is recognised.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

use crate::Millis;

/// A stretch of a name with this many digits is a date, a time or a serial number.
const DIGITS_OF_A_STAMP: usize = 6;

/// What a user submitted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submission {
    /// YARN's id for it.
    pub id: String,
    /// The name by which a recurring job is recognised.
    pub name: String,
    /// Who submitted it.
    pub user: String,
    /// The queue, by its path or its last part.
    pub queue: String,
    /// Such as `MAPREDUCE` or `SPARK`.
    #[serde(rename = "type")]
    pub application_type: String,
    /// Those that start with `frugal.` are hints.
    pub tags: Vec<String>,
    /// When it was submitted, if that was before the engine heard of it.
    #[serde(skip)]
    pub at: Option<Millis>,
    /// Whether this is its first attempt, and the ResourceManager would give it another.
    #[serde(skip)]
    pub is_restartable: bool,
}

impl Submission {
    /// The same for each run of a recurring job. It is stored, so it must never change.
    pub fn identity(&self) -> u64 {
        let mut hasher = FxHasher::default();
        (&self.user, &self.application_type).hash(&mut hasher);
        let is_stamp_like = |byte: &u8| byte.is_ascii_digit() || b"-_:./ T".contains(byte);
        let stretches = self.name.as_bytes().chunk_by(|a, b| is_stamp_like(a) == is_stamp_like(b));
        let digits = |stretch: &[u8]| stretch.iter().filter(|byte| byte.is_ascii_digit()).count();
        stretches.filter(|it| digits(it) < DIGITS_OF_A_STAMP).for_each(|it| it.hash(&mut hasher));
        hasher.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn identity(user: &str, name: &str) -> u64 {
        Submission { user: user.into(), name: name.into(), ..Submission::default() }.identity()
    }

    #[test]
    #[cfg(target_pointer_width = "64")]
    fn an_identity_is_what_the_first_release_stored() {
        let (user, name, application_type) = ("root".into(), "TeraSort".into(), "MAPREDUCE".into());
        let job = Submission { user, name, application_type, ..Submission::default() };
        assert_eq!(job.identity(), 11_075_106_369_174_289_805);
    }

    #[test]
    fn a_job_is_known_by_its_user_and_its_name_without_dates() {
        let nightly = identity("etl", "rollup 2031-05-01T02:00");
        assert_eq!(nightly, identity("etl", "rollup 2031-05-02T02:30"));
        assert_ne!(nightly, identity("other", "rollup 2031-05-01T02:00"));
        assert_ne!(identity("etl", "query17"), identity("etl", "query18"));
    }
}
