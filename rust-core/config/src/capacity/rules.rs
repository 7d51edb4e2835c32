//! Reads the Capacity Scheduler's mapping rules, in the legacy form or as JSON.

use serde::Deserialize;

use super::mappings::{self, Action, DEFAULT, Fallback, Mappings, Rule, Subject};
use crate::settings::{Settings, global_key};
use crate::{Config, ConfigError, Facts, Setting};

const PLACEMENT_RULES: &str = "yarn.scheduler.queue-placement-rules";

pub(super) fn read(
    facts: &Facts,
    settings: &Settings,
    config: &Config,
) -> Result<Mappings, ConfigError> {
    if let Some(classes) = settings.take(PLACEMENT_RULES)
        && !classes.list().all(|rule| ["user-group", "app-name"].contains(&rule))
    {
        return Err(ConfigError::new(
            classes,
            "names a class that decides who may use which queue, and Frugal does not run it",
            format!("Write it as {}, or keep the stock scheduler", global_key("mapping-rule-json")),
        ));
    }
    let by_setting = match settings.take(&global_key("mapping-rule-format")) {
        Some(format) if format.is("json") => read_json(facts, settings)?,
        Some(format) if !format.is("legacy") => return Err(format.invalid("legacy or json")),
        _ => read_legacy(settings)?,
    };
    for (setting, rule) in &by_setting {
        if let Action::Place { path, .. } = &rule.action
            && !mappings::may_lead_somewhere(config, path)
        {
            let problem = format!("maps to {path:?}, which is no leaf queue and cannot become one");
            let remedy = "Name a leaf, by its full path if others share its name";
            return Err(ConfigError::new(setting, problem, remedy));
        }
    }
    let rules = by_setting.into_iter().map(|(_, rule)| rule).collect();
    Ok(Mappings { rules, overrides: settings.is_on(&global_key("queue-mappings-override.enable")) })
}

fn read_legacy<'a>(settings: &Settings<'a>) -> Result<Vec<(&'a Setting, Rule)>, ConfigError> {
    let by_user = (global_key("queue-mappings"), "", "u:USER:QUEUE or g:GROUP:QUEUE");
    let by_name = (format!("{PLACEMENT_RULES}.app-name"), "a:", "NAME:QUEUE");
    let mut rules = Vec::new();
    for (key, implied, form) in [by_user, by_name] {
        let Some(setting) = settings.take(&key) else {
            continue;
        };
        for entry in setting.list().map(|entry| [implied, entry].concat()) {
            let parts = Vec::from_iter(entry.split(':').map(str::trim).filter(|it| !it.is_empty()));
            let (subject, matches, path) = match parts[..] {
                ["u", "%user", path] => (Subject::Anyone, "", path),
                ["u", user, path] => (Subject::User, user, path),
                ["g", group, path] => (Subject::Group, group, path),
                ["a", name, path] if !implied.is_empty() => (Subject::Application, name, path),
                _ => return Err(setting.invalid(&format!("entries {form}, with commas between"))),
            };
            let (path, otherwise) = (path.to_owned(), Fallback::PlaceDefault);
            let action = Action::Place { path, creates: true, otherwise };
            rules.push((setting, Rule { subject, matches: matches.to_owned(), action }));
        }
    }
    Ok(rules)
}

#[derive(Deserialize)]
struct Document {
    #[serde(default)]
    rules: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(rename = "type")]
    subject: Subject,
    matches: String,
    policy: Policy,
    parent_queue: Option<String>,
    fallback_result: Option<Fallback>,
    create: Option<Switch>,
    value: Option<String>,
    custom_placement: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Policy {
    Specified,
    Reject,
    DefaultQueue,
    User,
    PrimaryGroup,
    SecondaryGroup,
    PrimaryGroupUser,
    SecondaryGroupUser,
    ApplicationName,
    SetDefaultQueue,
    Custom,
}

/// Hadoop takes `true` with or without quotes.
#[derive(Deserialize)]
#[serde(untagged)]
enum Switch {
    Plain(bool),
    Quoted(String),
}

fn read_json<'a>(
    facts: &Facts,
    settings: &Settings<'a>,
) -> Result<Vec<(&'a Setting, Rule)>, ConfigError> {
    let (setting, text) = if let Some(inline) = settings.take(&global_key("mapping-rule-json")) {
        (inline, inline.text())
    } else if let Some(named) = settings.take(&global_key("mapping-rule-json-file")) {
        let unread = || ConfigError::new(named, "names a file that cannot be read", "Put it there");
        (named, facts.mapping_file.as_ref().ok_or_else(unread)?.text.trim_start_matches('\u{feff}'))
    } else {
        return Ok(Vec::new());
    };
    let unsound =
        |why: String| ConfigError::new(setting, format!("has {why}"), "Correct the rules");
    let document: Document = serde_json::from_str(text)
        .map_err(|error| unsound(format!("JSON that is no list of mapping rules: {error}")))?;
    let rules = document.rules.into_iter().zip(1..).map(|(entry, number)| {
        let rule =
            entry.into_rule().map_err(|why| unsound(format!("a rule, number {number}, {why}")));
        Ok((setting, rule?))
    });
    rules.collect()
}

impl Entry {
    fn into_rule(self) -> Result<Rule, &'static str> {
        let subject = match (self.subject, self.matches.as_str()) {
            (_, "") => return Err("that matches nothing"),
            (Subject::Group, "*") => return Err("that matches * as a group"),
            (Subject::User, "*") => Subject::Anyone,
            (subject, _) => subject,
        };
        let creates = match self.create {
            Some(Switch::Quoted(word)) => word.eq_ignore_ascii_case("true"),
            Some(Switch::Plain(creates)) => creates,
            None => true,
        };
        let otherwise = self.fallback_result.unwrap_or_default();
        let place = |path: String| Action::Place { path, creates, otherwise };
        let below_parent = |end: &str| match &self.parent_queue {
            Some(parent) => place(format!("{parent}.{end}")),
            None => place(end.to_owned()),
        };
        let action = match self.policy {
            Policy::Reject => Action::Reject,
            Policy::SetDefaultQueue => Action::SetDefault(self.value.ok_or("without a value")?),
            Policy::DefaultQueue => {
                Action::Place { path: DEFAULT.into(), creates: false, otherwise }
            }
            Policy::Specified => place("%specified".to_owned()),
            Policy::Custom => place(self.custom_placement.ok_or("without a customPlacement")?),
            Policy::User => below_parent("%user"),
            Policy::PrimaryGroup => below_parent("%primary_group"),
            Policy::SecondaryGroup => below_parent("%secondary_group"),
            Policy::PrimaryGroupUser => below_parent("%primary_group.%user"),
            Policy::SecondaryGroupUser => below_parent("%secondary_group.%user"),
            Policy::ApplicationName => below_parent("%application"),
        };
        Ok(Rule { subject, matches: self.matches, action })
    }
}
