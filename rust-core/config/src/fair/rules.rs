//! The Fair Scheduler's placement rules.

use super::file::RuleElement;
use crate::placement::{UNNAMED, as_queue_name};
use crate::queue::ROOT;
use crate::settings::{FAIR, Settings};
use crate::{Applicant, Config, ConfigError};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rule {
    kind: Kind,
    /// Whether it may give a queue that the file does not declare.
    creates: bool,
    /// The rule that gives the parent of its queue, if that is not the root.
    parent: Option<Box<Rule>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Specified,
    User,
    PrimaryGroup,
    SecondaryGroup,
    Fixed(String),
    Reject,
}

/// A name with `root.` in front, unless it is there.
pub(crate) fn under_root(name: &str) -> String {
    match name.split('.').next() {
        Some(ROOT) => name.to_owned(),
        _ => format!("{ROOT}.{name}"),
    }
}

/// The file's rules, or else those that two switches in `yarn-site.xml` stand for.
pub(super) fn read(
    site: &Settings,
    policy: Option<&RuleElement>,
) -> Result<Vec<Rule>, ConfigError> {
    let is_on = |switch| !site.take(&format!("{FAIR}{switch}")).is_some_and(|it| it.is("false"));
    let (creates, by_user) = (is_on("allow-undeclared-pools"), is_on("user-as-default-queue"));
    let may_go_unused = site.is_on(&format!("{FAIR}no-terminal-rule.check"));
    let Some(policy) = policy.filter(|policy| !policy.children.is_empty()) else {
        let rule = |kind, creates| Rule { kind, creates, parent: None };
        let rules = [
            Some(rule(Kind::Specified, creates)),
            by_user.then(|| rule(Kind::User, creates)),
            Some(rule(Kind::Fixed(under_root(UNNAMED)), true)),
        ];
        return Ok(rules.into_iter().flatten().collect());
    };
    let mut rules = Vec::new();
    for (at, element) in policy.children.iter().enumerate() {
        let rule = Rule::read(element)?;
        match (rule.is_final(), at + 1 == policy.children.len()) {
            (true, false) if !may_go_unused => {
                let problem = "places every submission, so the rules after it are never reached";
                return Err(ConfigError::new(&element.name, problem, "Make it the last rule"));
            }
            (false, true) => {
                let problem = "is the last rule, and leaves some submissions without a queue";
                return Err(ConfigError::new(&element.name, problem, "End with default or reject"));
            }
            _ => rules.push(rule),
        }
    }
    Ok(rules)
}

impl Rule {
    fn read(element: &RuleElement) -> Result<Self, ConfigError> {
        let name = &element.name;
        let kind = match name.text() {
            "specified" => Kind::Specified,
            "user" | "nestedUserQueue" => Kind::User,
            "primaryGroup" => Kind::PrimaryGroup,
            "secondaryGroupExistingQueue" => Kind::SecondaryGroup,
            "default" => {
                let queue = element.queue.as_deref().filter(|queue| is_path(queue));
                Kind::Fixed(under_root(queue.unwrap_or(UNNAMED)))
            }
            "reject" => Kind::Reject,
            _ => {
                return Err(name.invalid(
                    "specified, user, primaryGroup, secondaryGroupExistingQueue, nestedUserQueue, \
                     default or reject",
                ));
            }
        };
        let parent = element.children.last().map(Self::read).transpose()?.map(Box::new);
        let takes_a_parent = matches!(kind, Kind::User | Kind::PrimaryGroup | Kind::SecondaryGroup);
        match &parent {
            None if name.text() == "nestedUserQueue" => {
                Err(ConfigError::new(name, "has no rule for the parent queue", "Put one inside it"))
            }
            Some(it) if !takes_a_parent || it.kind == kind || it.kind == Kind::Reject => Err(
                ConfigError::new(name, "cannot hold the rule that is inside it", "Take that out"),
            ),
            _ => {
                let creates =
                    element.create.as_ref().is_none_or(|it| it.eq_ignore_ascii_case("true"));
                Ok(Self { kind, creates, parent })
            }
        }
    }

    /// Whether no submission is meant to get past it.
    fn is_final(&self) -> bool {
        let by_itself = match self.kind {
            Kind::Specified | Kind::SecondaryGroup => false,
            Kind::Reject => true,
            _ => self.creates,
        };
        by_itself && self.parent.as_ref().is_none_or(|parent| parent.is_final())
    }

    pub(crate) fn uses_groups(&self) -> bool {
        matches!(self.kind, Kind::PrimaryGroup | Kind::SecondaryGroup)
            || self.parent.as_ref().is_some_and(|parent| parent.uses_groups())
    }

    /// The path that it gives, or none if it passes the submission on.
    pub(crate) fn place(
        &self,
        config: &Config,
        applicant: &Applicant,
    ) -> Result<Option<String>, String> {
        let Applicant { queue, user, groups, .. } = applicant;
        let find = |path: &str| config.find_queue(path).map(|id| &config.queues[id.0]);
        let is_declared = |path: &String| find(path).is_some_and(|queue| !queue.created);
        let parent = match self.parent.as_ref().map(|it| it.place(config, applicant)).transpose()? {
            Some(Some(path)) if !find(&path).is_some_and(|queue| queue.is_leaf) => Some(path),
            Some(_) => return Ok(None),
            None => None,
        };
        let below_parent = |name: &String| match &parent {
            Some(parent) => format!("{parent}.{}", as_queue_name(name)),
            None => under_root(&as_queue_name(name)),
        };
        let path = match &self.kind {
            Kind::Specified if !is_path(queue) => {
                return Err(format!("A queue cannot be named {queue:?}."));
            }
            Kind::Specified => (queue != UNNAMED).then(|| under_root(queue)),
            Kind::User => Some(below_parent(user)),
            Kind::PrimaryGroup => {
                let lacking = || format!("The user {user:?} has no group to be placed by.");
                Some(below_parent(groups.first().ok_or_else(lacking)?))
            }
            // Hadoop tries the primary group too.
            Kind::SecondaryGroup => groups.iter().map(below_parent).find(is_declared),
            Kind::Fixed(path) => Some(path.clone()),
            Kind::Reject => None,
        };
        Ok(path.filter(|path| self.creates || is_declared(path)))
    }
}

fn is_path(name: &str) -> bool {
    name.trim() == name && !name.starts_with('.') && !name.ends_with('.')
}
