//! Which queue a submission goes to.

use serde::Deserialize;

use super::{Config, capacity, fair};

/// The queue of a submission that names none.
pub(super) const UNNAMED: &str = "default";

/// A submission, as the placement rules see it.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Eq)]
pub struct Applicant {
    /// The queue that it names.
    pub queue: String,
    /// Who it is placed for.
    pub user: String,
    /// The user's groups, the primary one first.
    pub groups: Vec<String>,
    /// The application's name.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Placement {
    Mappings(capacity::Mappings),
    Policy(Vec<fair::Rule>),
}

impl Placement {
    pub(super) fn uses_groups(&self) -> bool {
        match self {
            Self::Mappings(mappings) => mappings.uses_groups(),
            Self::Policy(rules) => rules.iter().any(fair::Rule::uses_groups),
        }
    }
}

impl Config {
    /// The path that a submission goes to, which [`leaf_for`](Self::leaf_for) may yet refuse.
    ///
    /// # Errors
    ///
    /// Why the rules reject it, in words for the user.
    pub fn place(&self, applicant: &Applicant) -> Result<String, String> {
        match &self.placement {
            Placement::Mappings(mappings) => mappings.place(self, applicant),
            Placement::Policy(rules) => {
                let placed = rules.iter().find_map(|rule| rule.place(self, applicant).transpose());
                placed.unwrap_or_else(|| Err(rejected(applicant)))
            }
        }
    }
}

pub(super) fn rejected(Applicant { user, queue, .. }: &Applicant) -> String {
    format!("The cluster's placement rules reject a submission by {user:?} to the queue {queue:?}.")
}

/// A user's or a group's name as one part of a queue's path.
pub(super) fn as_queue_name(name: &str) -> String {
    name.trim().replace('.', "_dot_")
}
