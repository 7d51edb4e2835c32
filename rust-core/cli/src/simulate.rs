//! `frugal simulate`: what would the engine do with these jobs, nodes and settings?

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::{fs, mem};

use clap::Args;
use frugal_scheduler::config::{Facts, Setting};
use frugal_sim::trace::{Board, Input, Replay, TracedJob, Warnings};
use frugal_sim::{JobState, Report, Scenario, ScenarioError, Summary, Times};

use crate::layers::{self, SCHEDULER, SCHEDULER_KEY};
use crate::site::{Reader, Site};
use crate::{layout, terminal, timeline};

const HEADINGS: [&str; 8] =
    ["USER", "JOBS", "MEAN", "WEIGHTED", "MEDIAN", "95%", "LONGEST", "SLOWDOWN"];
const UNFINISHED_SHOWN: usize = 10;

#[derive(Args)]
pub struct Simulate {
    /// Container logs, Spark event logs, .jhist files, the ResourceManager's lists of applications,
    /// SWIM traces, or folders of them; or one scenario file
    #[arg(required = true, value_name = "TRACE")]
    files: Vec<PathBuf>,
    /// Print the report as JSON, with every job and container
    #[arg(long)]
    json: bool,
    /// Draw the containers on the nodes
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Do not compare the books after every step of a scenario
    #[arg(long)]
    no_audit: bool,
    #[command(flatten)]
    what_if: WhatIf,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "For a trace")]
struct WhatIf {
    /// The output of `frugal nodes --json` or /ws/v1/cluster/nodes, in place of the 13 standard boards
    #[arg(long, value_name = "FILE")]
    cluster: Option<PathBuf>,
    /// A Hadoop configuration folder, for the queues, placement rules and limits
    #[arg(long, value_name = "CONF_DIR")]
    conf: Option<PathBuf>,
    /// One more of Hadoop's settings
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<Setting>,
    /// Start with this job, counting from 1
    #[arg(long, value_name = "N")]
    from: Option<NonZeroUsize>,
    /// Take only so many jobs
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Stretch the gaps between jobs so that their work is this part of the CPU, such as 0.8
    #[arg(long, value_name = "PART", value_parser = load, overrides_with = "load")]
    load: Option<f64>,
    /// Deal the jobs to so many users in turn
    #[arg(long, value_name = "N")]
    users: Option<NonZeroUsize>,
    /// Deal them to these queues in turn
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    queues: Vec<String>,
    /// Give them these weights in turn
    #[arg(long, value_name = "1,2,4", value_delimiter = ',')]
    weights: Vec<f64>,
    /// Give each job a deadline of so many times its time on the empty cluster
    #[arg(long, value_name = "TIMES", value_parser = load)]
    deadlines: Option<f64>,
    /// Write the nodes and jobs as JSON, for the replay harness
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
}

fn setting(text: &str) -> Result<Setting, &'static str> {
    let (key, value) = text.split_once('=').ok_or("a setting is written KEY=VALUE")?;
    Ok(Setting {
        key: key.trim().into(),
        value: value.into(),
        source: "--set".into(),
        is_final: false,
    })
}

fn load(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.01..=100.0).contains(it)).ok_or("it must be from 0.01 to 100")
}

impl Simulate {
    /// What to print, and whether all went well.
    pub fn report(&self) -> Result<(String, bool), Box<dyn Error>> {
        let (report, text, passed) = match warned(|it| Input::read(&self.files, it))? {
            Input::Scenario(text) => {
                let scenario = Scenario::parse(&self.files[0].display().to_string(), &text)?;
                if self.what_if != WhatIf::default() {
                    return Err("a scenario has its own nodes, settings and jobs; those options are for a trace".into());
                }
                let run = if self.no_audit { frugal_sim::run_unaudited } else { frugal_sim::run };
                let report = run(&scenario);
                let (text, passed) = (report.to_string(), report.passed());
                (report, text, passed)
            }
            Input::Trace(jobs) => {
                let report = frugal_sim::run_unaudited(&self.what_if.scenario(jobs)?);
                let passed =
                    report.passed() && report.jobs.iter().all(|it| it.state == JobState::Finished);
                let text = describe(&report);
                (report, text, passed)
            }
        };
        if let Some(file) = &self.svg {
            write(file, &timeline::draw(&report))?;
        }
        Ok((if self.json { terminal::json(&report)? } else { text }, passed))
    }
}

impl WhatIf {
    fn scenario(&self, jobs: Vec<TracedJob>) -> Result<Scenario, Box<dyn Error>> {
        let nodes = self.cluster.as_deref().map_or_else(|| Ok(Board::standard()), read_nodes)?;
        let mut replay = Replay::new(nodes, self.deal(jobs)?);
        if let Some(load) = self.load {
            replay.set_load(load);
        }
        if let Some(times) = self.deadlines {
            replay.set_deadlines(times)?;
        }
        if let Some(file) = &self.export {
            write(file, &serde_json::to_string(&replay)?)?;
        }
        let has_queues =
            self.set.iter().any(|it| it.key.starts_with("yarn.scheduler.capacity.root."));
        if self.conf.is_none() && self.queues.is_empty() && !has_queues {
            gather_in_default(&mut replay.jobs);
        }
        let facts = self.conf.as_deref().map(read_facts).transpose()?;
        let scenario = Scenario::of_replay(&replay, facts, self.set.clone())?;
        terminal::warn(scenario.places_by_group().then(|| {
            "the placement rules use groups, which no trace records. Each user is taken to be in \
             one group of the same name"
                .into()
        }));
        Ok(scenario)
    }

    fn deal(&self, mut jobs: Vec<TracedJob>) -> Result<Vec<TracedJob>, String> {
        let from = self.from.map_or(1, NonZeroUsize::get);
        if jobs.is_empty() {
            return Err("there is no job to play".into());
        } else if from > jobs.len() {
            return Err(format!("there is no job {from}: the trace has {}", jobs.len()));
        }
        jobs.drain(..from - 1);
        jobs.truncate(self.jobs.map_or(usize::MAX, NonZeroUsize::get));
        for (nth, TracedJob { job, .. }) in jobs.iter_mut().enumerate() {
            if let Some(users) = self.users {
                job.user = format!("user{}", nth % users + 1);
            }
            if let Some(at) = nth.checked_rem(self.queues.len()) {
                job.queue.clone_from(&self.queues[at]);
            }
            if let Some(at) = nth.checked_rem(self.weights.len()) {
                job.tags.retain(|tag| !tag.to_lowercase().contains("frugal.weight"));
                job.tags.push(format!("frugal.weight={}", self.weights[at]));
            }
        }
        Ok(jobs)
    }
}

/// Shows what a reading warns of, whether or not it then fails.
fn warned<T>(read: impl FnOnce(&mut Warnings) -> T) -> T {
    let mut warnings = Warnings::default();
    let read = read(&mut warnings);
    terminal::warn(warnings.lines());
    read
}

pub fn read_nodes(file: &Path) -> Result<Vec<Board>, ScenarioError> {
    warned(|warnings| Board::read(file, warnings))
}

/// What Frugal's scheduler would be told, once `frugal install` had put it into this folder.
fn read_facts(folder: &Path) -> Result<Facts, Box<dyn Error>> {
    let manager = Site::read(folder, Reader::Manager)?;
    let mut facts = manager.facts(layout::is_copy(folder))?;
    let named = manager.get(SCHEDULER_KEY).filter(|_| manager.is_set(SCHEDULER_KEY));
    if let Some(class) = named.filter(|it| it != SCHEDULER) {
        layers::settle_queues(&manager, &mut facts);
        let name = class.rsplit('.').next().unwrap_or_default();
        terminal::warn([format!(
            "{} names {name}, which is not simulated. These figures are of Frugal in its place. \
             frugal forecast compares the two",
            manager.place(SCHEDULER_KEY).file.display()
        )]);
    }
    terminal::warn(manager.unread_store(&facts).map(|it| it.to_string()));
    Ok(facts)
}

fn gather_in_default(jobs: &mut [TracedJob]) {
    let queues = jobs.iter_mut().map(|it| mem::replace(&mut it.job.queue, "default".into()));
    let other = queues.filter(|it| !["default", "root.default"].contains(&&**it)).min();
    terminal::warn(other.map(|queue| {
        format!("without --conf all jobs share one queue, although the trace has {queue:?}")
    }));
}

pub fn write(file: &Path, text: &str) -> Result<(), String> {
    fs::write(file, text).map_err(|error| format!("{}: {error}", file.display()))
}

fn describe(report: &Report) -> String {
    let (jobs, nodes) = (report.jobs.len(), report.nodes.len());
    let mut parts = vec![format!("Simulated, not measured. Jobs: {jobs}. Nodes: {nodes}.\n")];
    parts.extend(
        report.notices.iter().map(|notice| terminal::plain(&terminal::brief(notice)) + "\n"),
    );
    parts.extend(report.summary.iter().map(figures));
    let unfinished = Vec::from_iter(report.jobs.iter().filter(|it| it.state != JobState::Finished));
    if !unfinished.is_empty() {
        let lines = unfinished.iter().take(UNFINISHED_SHOWN).map(|job| {
            let reason = job.reason.as_deref().unwrap_or_default();
            let line = format!("{} is {}. {reason}", job.name, job.state);
            terminal::plain(&terminal::brief(&line)) + "\n"
        });
        parts.push(format!(
            "Jobs that did not finish: {}.\n{}",
            unfinished.len(),
            String::from_iter(lines)
        ));
    }
    let violations = report.violations.iter().map(|it| terminal::plain(it));
    parts.extend(violations.map(|it| format!("The engine broke an invariant: {it}\n")));
    parts.join("\n")
}

fn figures(summary: &Summary) -> String {
    let row = |name: &str, it: &Times| {
        let [mean, weighted, median, p95, longest] =
            [it.mean, it.weighted_mean, it.median, it.p95, it.longest]
                .map(|it| format!("{it:.1} s"));
        [
            terminal::brief(name),
            it.jobs.to_string(),
            mean,
            weighted,
            median,
            p95,
            longest,
            format!("{:.2}", it.mean_slowdown),
        ]
    };
    let mut rows = vec![HEADINGS.map(String::from), row("(all)", &summary.all)];
    if summary.users.len() > 1 {
        rows.extend(summary.users.iter().map(|(user, times)| row(user, times)));
    }
    let Summary { makespan, fairness_of_users, fairness_of_jobs, loans, recalls, .. } = summary;
    let deadlines = match summary.deadlines {
        0 => String::new(),
        all => format!("Deadlines {} of {all} were met\n", summary.deadlines_met),
    };
    format!(
        "{}\nMakespan  {makespan:.1} s\n\
         Use       {:.0}% of the CPU, {:.0}% of the memory\n\
         Fairness  {fairness_of_users:.2} between users, {fairness_of_jobs:.2} between jobs\n\
         Loans     {loans}, of which {recalls} were recalled\n{deadlines}",
        terminal::table(rows),
        100.0 * summary.cpu_use,
        100.0 * summary.memory_use,
    )
}
