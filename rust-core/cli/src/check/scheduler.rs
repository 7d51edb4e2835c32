//! What the scheduler itself says of the settings.

use frugal_scheduler::Config;
use frugal_scheduler::config::{ConfigError, Effect, Notice};

use super::spelling;
use crate::finding::{Finding, Level, Outcome, Place};
use crate::layers::{self, QUEUES_FROM_KEY, SCHEDULER, SCHEDULER_KEY};
use crate::site::Site;

const STOCK: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";
const STOCK_CLASSES: [&str; 3] =
    ["capacity.CapacityScheduler", "fair.FairScheduler", "fifo.FifoScheduler"];

/// Returns the scheduler's reading, or the shipped one if it has none.
pub fn check(manager: &Site, found: &mut Vec<Finding>) -> Config {
    found.extend(class(manager));
    let mut facts = match manager.facts() {
        Ok(facts) => facts,
        Err(finding) => {
            found.push(*finding);
            return Config::default();
        }
    };
    found.extend(layers::settle_queues(manager, &mut facts).map(|value| {
        let problem =
            "Without it, Frugal would not take the queues of the scheduler that is in force";
        let fix = format!("Set it to {value}, as frugal install does");
        manager.place(QUEUES_FROM_KEY).warning(Outcome::Differs, problem).fix(fix)
    }));
    match Config::read(&facts) {
        Ok((config, notices)) => {
            found.extend(notices.iter().map(|it| notice(manager, it)));
            config
        }
        Err(error) => {
            found.push(refusal(manager, &error));
            // Sizes can still be judged when the fault is in a queue.
            (facts.settings, facts.fair_file) = (Vec::new(), None);
            Config::read(&facts).map(|(config, _)| config).unwrap_or_default()
        }
    }
}

fn class(manager: &Site) -> Option<Finding> {
    let (class, place) = (manager.untrimmed(SCHEDULER_KEY)?, manager.place(SCHEDULER_KEY));
    let stock = STOCK_CLASSES.map(|name| format!("{STOCK}{name}"));
    let known = stock.iter().map(String::as_str).chain([SCHEDULER]);
    let is_frugal = class.to_lowercase().contains("frugal");
    if class == SCHEDULER {
        None
    } else if let Some(meant) = spelling::nearest(&class, known).or(is_frugal.then_some(SCHEDULER))
    {
        let problem = format!("There is no class {class:?}, so the ResourceManager will not start");
        Some(place.error(Outcome::Fails, problem).fix(format!("Write {meant}, with no spaces")))
    } else {
        let problem =
            "Frugal is not the scheduler yet. This report is on how it would read the folder";
        Some(
            place
                .note(Outcome::Differs, problem)
                .fix(format!("To turn it on, set it to {SCHEDULER}")),
        )
    }
}

fn notice(manager: &Site, Notice { setting, effect, reason }: &Notice) -> Finding {
    let place = place(manager, &setting.key, &setting.source);
    let (level, outcome) = match effect {
        Effect::NotApplied => (Level::Warning, Outcome::Ignored),
        Effect::Differs => (Level::Note, Outcome::Differs),
    };
    place.finding(level, outcome, format!("{:?} {effect}: {reason}", setting.value.trim()))
}

fn refusal(manager: &Site, ConfigError { subject, problem, remedy }: &ConfigError) -> Finding {
    // A subject is written `KEY = "VALUE" (from SOURCE)`, or with less.
    let key = [" = ", " (from "]
        .iter()
        .find_map(|it| subject.split_once(it))
        .map_or(&**subject, |it| it.0);
    let source = subject.rsplit_once("(from ").map_or("", |(_, it)| it.trim_end_matches(')'));
    let problem = format!("Frugal will not start: {subject} {problem}");
    place(manager, key, source).error(Outcome::Fails, problem).fix(remedy)
}

/// A setting of Hadoop's is traced to its line. One from the Fair file has that in its source.
fn place(manager: &Site, key: &str, source: &str) -> Place {
    let (name, line) = source.rsplit_once(':').unwrap_or((source, ""));
    let file = manager.folder.join(name);
    match manager.is_set(key) || !file.is_file() {
        true => manager.place(key),
        false => Place { file, line: line.parse().ok(), key: Some(key.into()) },
    }
}
