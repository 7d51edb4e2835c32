//! Puts a submission in a queue by the Capacity Scheduler's mapping rules.

use serde::Deserialize;

use crate::placement::{UNNAMED, as_queue_name, rejected};
use crate::{Applicant, Config, Queue};

pub(super) const DEFAULT: &str = "%default";
const SECONDARY_GROUP: &str = "%secondary_group";
/// The longest first, as they are replaced in that order.
const VARIABLES: [&str; 5] = ["%primary_group", "%application", "%specified", DEFAULT, "%user"];

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Mappings {
    pub(super) rules: Vec<Rule>,
    /// Whether they also apply to a submission that names a queue.
    pub(super) overrides: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Rule {
    pub subject: Subject,
    /// What the subject must be. It may hold variables.
    pub matches: String,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Subject {
    #[serde(skip)]
    Anyone,
    User,
    Group,
    Application,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    /// Each part of the path may be a variable.
    Place {
        path: String,
        creates: bool,
        otherwise: Fallback,
    },
    SetDefault(String),
    Reject,
}

/// What happens when a rule's queue cannot take the submission.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub(super) enum Fallback {
    #[default]
    Skip,
    PlaceDefault,
    Reject,
}

impl Mappings {
    pub(crate) fn uses_groups(&self) -> bool {
        self.rules.iter().any(|rule| {
            let target = match &rule.action {
                Action::Place { path, .. } | Action::SetDefault(path) => path,
                Action::Reject => "",
            };
            rule.subject == Subject::Group
                || [target, &rule.matches].iter().any(|it| it.contains("_group"))
        })
    }

    pub(crate) fn place(&self, config: &Config, applicant: &Applicant) -> Result<String, String> {
        let mut variables = Variables { config, applicant, default: "root.default".to_owned() };
        let applies = self.overrides || applicant.queue == UNNAMED;
        for rule in self.rules.iter().filter(|_| applies) {
            match &rule.action {
                _ if !variables.meet(rule) => {}
                Action::Reject => return Err(rejected(applicant)),
                Action::SetDefault(path) => variables.default = variables.in_text(path),
                Action::Place { path, creates, otherwise } => {
                    let placed = match (leaf(config, &variables.in_path(path), *creates), otherwise)
                    {
                        (None, Fallback::Skip) => continue,
                        (None, Fallback::PlaceDefault) => leaf(config, &variables.default, false),
                        (placed, _) => placed,
                    };
                    return placed.ok_or_else(|| rejected(applicant));
                }
            }
        }
        let path = config.path_of(&applicant.queue);
        let parent = path.rsplit_once('.').and_then(|(parent, _)| find(config, parent));
        match parent.filter(|parent| parent.creation.is_some_and(|it| it.is_managed)) {
            Some(Queue { path: parent, .. }) => {
                Err(format!("Only a queue mapping can put an application below {parent}."))
            }
            None => Ok(path),
        }
    }
}

struct Variables<'a> {
    config: &'a Config,
    applicant: &'a Applicant,
    default: String,
}

impl Variables<'_> {
    fn get(&self, name: &str) -> Option<String> {
        let Applicant { queue, user, groups, name: application } = self.applicant;
        Some(match name {
            "%user" => as_queue_name(user),
            "%primary_group" => groups.first().map(|it| as_queue_name(it)).unwrap_or_default(),
            "%application" => application.clone(),
            "%specified" if queue == UNNAMED => String::new(),
            "%specified" => queue.clone(),
            DEFAULT => self.default.clone(),
            _ => return None,
        })
    }

    fn in_text(&self, text: &str) -> String {
        let replace =
            |text: String, name: &&str| text.replace(name, &self.get(name).unwrap_or_default());
        VARIABLES.iter().fold(text.to_owned(), replace)
    }

    fn in_path(&self, path: &str) -> String {
        let mut parts = Vec::<String>::new();
        for part in path.split('.') {
            // The first of the user's other groups that has a queue there.
            let secondary = (part == SECONDARY_GROUP).then(|| {
                let above = String::from_iter(parts.iter().map(|part| format!("{part}.")));
                let mut groups = self.applicant.groups.iter().skip(1).map(|it| as_queue_name(it));
                let has_a_queue =
                    |group: &String| find(self.config, &format!("{above}{group}")).is_some();
                groups.find(has_a_queue).unwrap_or_default()
            });
            parts.push(secondary.or_else(|| self.get(part)).unwrap_or_else(|| part.to_owned()));
        }
        parts.join(".")
    }

    fn meet(&self, rule: &Rule) -> bool {
        let wanted = self.in_text(&rule.matches);
        match rule.subject {
            Subject::Anyone => true,
            Subject::User => wanted == self.applicant.user,
            Subject::Group => self.applicant.groups.contains(&wanted),
            Subject::Application => wanted == self.applicant.name,
        }
    }
}

fn find<'a>(config: &'a Config, name: &str) -> Option<&'a Queue> {
    config.find_queue(name).map(|id| &config.queues[id.0])
}

/// A rule may begin a path with any queue's alias.
fn from_root(config: &Config, path: &str) -> Option<String> {
    let first = path.split('.').next()?;
    Some(format!("{}{}", find(config, first)?.path, &path[first.len()..]))
}

fn parent_of(path: &str) -> Option<&str> {
    path.rsplit_once('.').map(|(parent, _)| parent)
}

/// The full path, if that is a leaf, or if a rule that `creates` may try to make it one.
fn leaf(config: &Config, path: &str, creates: bool) -> Option<String> {
    let path = from_root(config, path).filter(|path| !path.split('.').any(str::is_empty))?;
    let is_fit = if let Some(queue) = find(config, &path) {
        queue.is_leaf
    } else if let Some(parent) = find(config, parent_of(&path)?) {
        creates && parent.creation.is_some()
    } else {
        creates && !find(config, parent_of(parent_of(&path)?)?)?.creation?.is_managed
    };
    is_fit.then_some(path)
}

/// Whether any submission could be placed by this path.
pub(super) fn may_lead_somewhere(config: &Config, path: &str) -> bool {
    let is_fixed = |part: &&str| *part != SECONDARY_GROUP && !VARIABLES.contains(part);
    let fixed = Vec::from_iter(path.split('.').take_while(is_fixed)).join(".");
    if fixed == path {
        return leaf(config, path, true).is_some();
    }
    let takes_children = |path: String| match find(config, &path) {
        Some(queue) => !queue.is_leaf,
        None => parent_of(&path).and_then(|it| find(config, it)?.creation).is_some(),
    };
    fixed.is_empty() || from_root(config, &fixed).is_some_and(takes_children)
}
