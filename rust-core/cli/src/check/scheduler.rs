//! What the scheduler itself says of the settings.

use frugal_scheduler::config::{ConfigError, Effect, Notice};
use frugal_scheduler::{Config, Submission};
use frugal_sim::trace::Queues;

use super::spelling;
use crate::finding::{Finding, Level, Outcome, Place};
use crate::layers::{self, QUEUES_FROM_KEY, SCHEDULER, SCHEDULER_KEY};
use crate::site::Site;

const STOCK: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";
const STOCK_CLASSES: [&str; 3] =
    ["capacity.CapacityScheduler", "fair.FairScheduler", "fifo.FifoScheduler"];

const QUEUE_KEY: &str = "mapreduce.job.queuename";
/// Stands for any user whom no placement rule names.
const USER: &str = "USER";

#[derive(Default)]
pub struct Reading {
    /// The scheduler's, or the shipped one if it refuses the folder.
    pub config: Config,
    /// Where a job goes that sets no queue. If that is created on demand, `config` has it.
    pub usual_queue: Option<String>,
}

pub fn check(manager: &Site, job: &Site, is_copy: bool, found: &mut Vec<Finding>) -> Reading {
    found.extend(class(manager));
    let mut facts = match manager.facts(is_copy) {
        Ok(facts) => facts,
        Err(finding) => {
            found.push(*finding);
            return Reading::default();
        }
    };
    found.extend(layers::settle_queues(manager, &mut facts).map(|value| {
        let problem =
            "Without it, Frugal would not take the queues of the scheduler that is in force";
        let fix = format!("Set it to {value}, as frugal install does");
        manager.place(QUEUES_FROM_KEY).warning(Outcome::Differs, problem).fix(fix)
    }));
    let unread = manager.drop_stale_queues(&mut facts);
    let knows_queues = unread.is_none();
    found.extend(unread);
    match Queues::new(facts.clone()) {
        Ok(mut queues) => {
            found.extend(queues.notices.iter().map(|it| notice(manager, it)));
            let usual_queue = knows_queues.then(|| usual_queue(job, &mut queues));
            let usual_queue = usual_queue.and_then(|it| it.map_err(|it| found.push(*it)).ok());
            Reading { config: queues.config, usual_queue }
        }
        Err(error) => {
            found.push(refusal(manager, &error));
            // Sizes can still be judged when the fault is in a queue.
            (facts.settings, facts.fair_file) = (Vec::new(), None);
            let config = Config::read(&facts).map(|(config, _)| config).unwrap_or_default();
            Reading { config, usual_queue: None }
        }
    }
}

fn usual_queue(job: &Site, queues: &mut Queues) -> Result<String, Box<Finding>> {
    let queue = job.get(QUEUE_KEY).unwrap_or("default".into());
    queues.place(&Submission { queue, user: USER.into(), ..Submission::default() }).map_err(|why| {
        let problem = format!(
            "A job that sets no queue is rejected, unless a placement rule names its user or group. {}",
            why.trim_end_matches('.')
        );
        // Many clusters mean every job to name its queue.
        let level = if job.is_set(QUEUE_KEY) { Level::Warning } else { Level::Note };
        job.place(QUEUE_KEY).finding(level, Outcome::Fails, problem).fix("Set it to a leaf queue").into()
    })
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
