//! `frugal check`: what in a configuration will fail to load, hang, be killed or waste the cluster.

mod choices;
mod daemons;
mod files;
mod machine;
mod queues;
mod release;
mod scheduler;
mod sizes;
mod spelling;

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use clap::Args;
use frugal_scheduler::{Config, Hardware};
use frugal_sim::trace::Board;
use serde::Serialize;

use self::choices::Choices;
use self::scheduler::Reading;
use crate::finding::{Finding, Level};
use crate::site::{Reader, Site};
use crate::{layout, probe, simulate, terminal};

/// The text has only the gravest findings, and the JSON all.
const FINDINGS_SHOWN: usize = 100;

#[derive(Args)]
pub struct Check {
    /// The folder that holds yarn-site.xml
    #[arg(value_name = "CONF_DIR")]
    folder: PathBuf,
    /// The output of `frugal nodes --json` or /ws/v1/cluster/nodes [default: every node is like this one]
    #[arg(long, value_name = "FILE")]
    cluster: Option<PathBuf>,
    /// The folder that holds this node's proc/ and sys/ [default: /, if CONF_DIR is this machine's]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Where Hadoop is installed [default: around CONF_DIR, or else HADOOP_HOME]
    #[arg(long, value_name = "DIR")]
    hadoop_home: Option<PathBuf>,
    /// List the settings in force for one reader, in place of the findings
    #[arg(long, value_name = "READER")]
    settings: Option<Reader>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

/// All that is known of the cluster.
struct Cluster {
    manager: Site,
    node: Site,
    job: Site,
    /// The scheduler's reading, or the shipped one if it refuses the folder.
    config: Config,
    /// Where a job goes that sets no queue.
    usual_queue: Option<String>,
    /// Whether the folder is of another machine, of which nothing is known.
    is_copy: bool,
    machine: Hardware,
    nodes: Option<Vec<Board>>,
    /// The hosts in the `workers` file.
    workers: Vec<String>,
}

#[derive(Default, Serialize)]
struct Report {
    hadoop: Option<String>,
    findings: Vec<Finding>,
    choices: Choices,
}

#[derive(Serialize)]
struct Listed {
    key: String,
    value: String,
    source: String,
    #[serde(rename = "final")]
    is_final: bool,
}

impl Check {
    /// What to print, and whether it is free of errors.
    pub fn report(&self) -> Result<(String, bool), Box<dyn Error>> {
        if let Some(reader) = self.settings {
            return Ok((self.list(&Site::read(&self.folder, reader)?)?, true));
        }
        let mut report = self.examine()?;
        report.findings.sort_by(|a, b| (a.level, a.outcome, a).cmp(&(b.level, b.outcome, b)));
        report.findings.dedup();
        report.findings.iter_mut().for_each(Finding::shorten);
        let text = match self.json {
            true => terminal::json(&report)?,
            false => report.describe(),
        };
        Ok((text, report.count(Level::Error) == 0))
    }

    fn examine(&self) -> Result<Report, Box<dyn Error>> {
        let is_copy =
            self.root.is_none() && self.hadoop_home.is_none() && layout::is_copy(&self.folder);
        let machine = match is_copy {
            true => Hardware::default(),
            false => probe::machine(self.root.as_deref().unwrap_or("/".as_ref()), &[])?,
        };
        let nodes = self.cluster.as_deref().map(simulate::read_nodes).transpose()?;
        let mut report = Report::default();
        let found = &mut report.findings;
        let Some(written) = files::read(&self.folder, found) else {
            return Ok(report);
        };
        let sites = [Reader::Manager, Reader::Node, Reader::Job]
            .map(|reader| Site::of_written(&self.folder, reader.resources(), &written));
        let [manager, node, job] = match sites {
            [Ok(manager), Ok(node), Ok(job)] => [manager, node, job],
            sites => {
                found.extend(sites.into_iter().filter_map(Result::err).map(|it| *it));
                return Ok(report);
            }
        };
        // What was brought with the folder is preferred, whichever machine it is judged for.
        let Reading { config, usual_queue } =
            scheduler::check(&manager, &job, layout::is_copy(&self.folder), found);
        let workers = self.workers();
        let cluster =
            Cluster { manager, node, job, config, usual_queue, is_copy, machine, nodes, workers };
        files::check(&cluster, &written, found);
        spelling::check(&written, found);
        daemons::check(&cluster, found);
        let advice = cluster.advise().map_err(|it| found.push(*it)).unwrap_or_default();
        sizes::check(&cluster, &advice, found);
        machine::check(&cluster, found);
        report.hadoop = release::check(&cluster, self.hadoop_home.as_deref(), found)?;
        report.choices = Choices::of(&cluster, advice);
        Ok(report)
    }

    fn workers(&self) -> Vec<String> {
        let text = fs::read_to_string(self.folder.join("workers")).unwrap_or_default();
        let lines = text.lines().filter_map(|line| line.split('#').next());
        lines.flat_map(str::split_whitespace).map(String::from).collect()
    }

    fn list(&self, site: &Site) -> serde_json::Result<String> {
        let listed = site.settings().map(|it| Listed {
            value: if is_secret(&it.key) { "<redacted>".into() } else { it.value },
            key: it.key,
            source: it.source,
            is_final: it.is_final,
        });
        if self.json {
            return terminal::json(&Vec::from_iter(listed));
        }
        Ok(terminal::table(
            listed.map(|it| {
                [it.key, it.source + if it.is_final { " (final)" } else { "" }, it.value]
            }),
        ))
    }
}

/// Reports get pasted into bug reports.
fn is_secret(key: &str) -> bool {
    let words = ["password", "secret", "credential", "token", ".key", "zk.auth"];
    words.iter().any(|word| key.to_lowercase().contains(word))
}

impl Report {
    fn count(&self, level: Level) -> usize {
        self.findings.iter().filter(|it| it.level == level).count()
    }

    fn describe(&self) -> String {
        let word = |level| format!("{level:?}").to_lowercase();
        let mut lines = Vec::new();
        for Finding { level, place, problem, fix, .. } in self.findings.iter().take(FINDINGS_SHOWN)
        {
            lines.extend([format!("{}: {place}", word(*level)), format!("  {problem}.")]);
            lines.extend(fix.iter().map(|fix| format!("  Fix: {fix}.")));
            lines.push(String::new());
        }
        if let Some(more @ 1..) = self.findings.len().checked_sub(FINDINGS_SHOWN) {
            lines.extend([format!("And {more} more, which --json lists."), String::new()]);
        }
        let counts = [Level::Error, Level::Warning, Level::Note].map(|level| {
            let count = self.count(level);
            format!("{count} {}{}", word(level), if count == 1 { "" } else { "s" })
        });
        let findings = String::from_iter(lines.iter().map(|line| terminal::plain(line) + "\n"));
        format!("{findings}{}{}.\n", self.choices.describe(), counts.join(", "))
    }
}
