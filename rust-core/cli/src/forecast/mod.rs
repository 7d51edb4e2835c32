//! `frugal forecast`: what would Frugal change for this cluster? It only reads from the cluster.

mod page;
mod servers;
mod summary;
mod wording;

use std::error::Error;
use std::path::{Path, PathBuf};

use clap::Args;
use frugal_scheduler::Millis;
use frugal_scheduler::config::Facts;
use frugal_sim::forecast::Forecast as Figures;
use frugal_sim::trace::{Archive, Warnings};
use serde::Serialize;

use self::servers::Servers;
use crate::layers::{self, SCHEDULER, SCHEDULER_KEY};
use crate::site::{Reader, Site};
use crate::{layout, manager, simulate, terminal};

const MODELLED: [&str; 2] = ["CapacityScheduler", "FairScheduler"];

#[derive(Args)]
pub struct Forecast {
    /// Saved lists of nodes and applications, .jhist files, Spark event logs, or folders of them.
    /// With none, or with --rm, the ResourceManager is asked for its lists
    #[arg(value_name = "SAVED")]
    saved: Vec<PathBuf>,
    #[command(flatten)]
    servers: Servers,
    /// The ResourceManager's configuration folder [default: conf in a SAVED folder, or else
    /// HADOOP_CONF_DIR]
    #[arg(long, value_name = "CONF_DIR")]
    conf: Option<PathBuf>,
    /// Compare the jobs that were submitted in the last so many hours of the records
    #[arg(long, default_value_t = 24, value_parser = clap::value_parser!(u32).range(1..=4800))]
    hours: u32,
    /// Write the report as one HTML page too
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the report as JSON, with every job and node
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    figures: &'a Figures,
    warnings: &'a [String],
}

impl Forecast {
    /// What to print, and whether every job would end under Frugal.
    pub fn report(&self) -> Result<(String, bool), Box<dyn Error>> {
        let mut warnings = Warnings::default();
        let figures = self.figures(&mut warnings);
        let warnings = warnings.lines();
        terminal::warn(warnings.clone());
        let figures = figures?;
        if let Some(file) = &self.html {
            simulate::write(file, &page::draw(&figures, &warnings))?;
        }
        let text = match self.json {
            true => terminal::json(&Report { figures: &figures, warnings: &warnings })?,
            false => summary::describe(&figures),
        };
        Ok((text, figures.unfinished.is_empty()))
    }

    fn figures(&self, warnings: &mut Warnings) -> Result<Figures, Box<dyn Error>> {
        let beside = self.saved.iter().map(|it| it.join("conf")).find(|it| it.is_dir());
        let conf = self.conf.clone().or(beside).or_else(|| manager::conf_dir().ok());
        let conf = conf.ok_or("which settings? Give --conf CONF_DIR, or set HADOOP_CONF_DIR")?;
        let facts = stock_facts(&conf)?;

        let (mut archive, span) = (Archive::default(), Millis(3_600_000) * self.hours.into());
        archive.read(&self.saved, &conf, warnings)?;
        if self.saved.is_empty() || self.servers.names_manager() {
            self.servers.add_lists(&mut archive, &conf, warnings)?;
        }
        self.servers.add_logs(&mut archive, span, &conf, warnings)?;
        Ok(Figures::of(archive, span, &facts, warnings)?)
    }
}

fn stock_facts(conf: &Path) -> Result<Facts, Box<dyn Error>> {
    let manager = Site::read(conf, Reader::Manager)?;
    let (class, folder) = (manager.get(SCHEDULER_KEY).unwrap_or_default(), conf.display());
    if class == SCHEDULER {
        let remedy = "Give the settings that the jobs ran under, or use frugal simulate";
        return Err(format!("{folder} names Frugal as the scheduler already. {remedy}").into());
    } else if !MODELLED.contains(&class.rsplit('.').next().unwrap_or_default()) {
        return Err(
            format!("{folder} names {class}, and only Capacity and Fair are modelled").into()
        );
    }
    let mut facts = manager.facts(layout::is_copy(conf))?;
    layers::settle_queues(&manager, &mut facts);
    terminal::warn(manager.unread_store(&facts).map(|it| it.to_string()));
    Ok(facts)
}
