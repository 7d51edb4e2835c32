//! Reads the records of a running cluster. Every request is a GET.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use clap::Args;
use frugal_scheduler::Millis;
use frugal_sim::trace::{self, Archive, Warnings};
use tempfile::TempDir;
use zip::ZipArchive;

use crate::manager::{self, Manager, Server};

const JOBS: &str = "/ws/v1/history/mapreduce/jobs";
/// A history server may first have to read a large log.
const ANSWER_WITHIN: Duration = Duration::from_secs(300);
/// Of one application's event logs, packed and unpacked.
const LARGEST_LOGS: u64 = 8 << 30;
const MOST_LOG_FILES: usize = 10_000;
/// A server that fails so often before its first log is given up.
const MOST_FAILURES_AT_FIRST: usize = 20;

#[derive(Args)]
pub struct Servers {
    #[command(flatten)]
    manager: Manager,
    /// The MapReduce JobHistory server, for listed jobs whose .jhist files are not given
    #[arg(long, value_name = "URL", value_parser = manager::origin)]
    job_history: Option<String>,
    /// The Spark history server, for listed applications whose event logs are not given
    #[arg(long, value_name = "URL", value_parser = manager::origin)]
    spark_history: Option<String>,
}

type Fetched = Result<(), Box<dyn Error>>;

impl Servers {
    pub fn names_manager(&self) -> bool {
        self.manager.is_named()
    }

    pub fn add_lists(
        &self,
        archive: &mut Archive,
        conf: &Path,
        warnings: &mut Warnings,
    ) -> Fetched {
        let (manager, folder) = (self.manager.server(Some(conf))?, TempDir::new()?);
        for list in ["nodes", "apps"] {
            let file = folder.path().join(list);
            fs::write(&file, manager.text(&format!("/ws/v1/cluster/{list}"))?)?;
            let read = archive.read(&[&file], conf, warnings).map_err(|why| why.to_string());
            let name = format!("the ResourceManager's list of {list}");
            read.map_err(|why| why.replace(&file.display().to_string(), &name))?;
        }
        Ok(())
    }

    /// Fetches the logs that the listed applications lack. One that is not to be had costs a warning.
    pub fn add_logs(
        &self,
        archive: &mut Archive,
        span: Millis,
        conf: &Path,
        warnings: &mut Warnings,
    ) -> Fetched {
        let sources = [
            ("JobHistory server", &self.job_history, "MAPREDUCE"),
            ("Spark history server", &self.spark_history, "SPARK"),
        ];
        for (name, origin, kind) in sources {
            let Some(origin) = origin else { continue };
            let server = Server::new(name, vec![origin.clone()], Some(conf), ANSWER_WITHIN);
            let (ids, mut failures) = (archive.lacking(kind, span), Vec::new());
            for (nth, id) in ids.iter().rev().enumerate() {
                let fetched = match kind {
                    "SPARK" => add_event_logs(&server, id, archive, conf, warnings),
                    _ => add_history(&server, id, archive),
                };
                failures.extend(fetched.err().map(|why| format!("{id}: {why}")));
                if failures.len() > nth && failures.len() == ids.len().min(MOST_FAILURES_AT_FIRST) {
                    return Err(format!("the {name} gave no log. {}", failures[0]).into());
                }
            }
            if let Some(first) = failures.first() {
                warnings
                    .add(format!("logs that the {name} did not give: {}. {first}", failures.len()));
            }
        }
        Ok(())
    }
}

fn add_history(server: &Server, id: &str, archive: &mut Archive) -> Fetched {
    let job = trace::read_served(id, &|path| server.text(&format!("{JOBS}/{path}")))?;
    Ok(archive.add(job)?)
}

/// The server packs the files of all an application's attempts into one zip archive.
fn add_event_logs(
    server: &Server,
    id: &str,
    archive: &mut Archive,
    conf: &Path,
    warnings: &mut Warnings,
) -> Fetched {
    let (mut packed, folder) = (tempfile::tempfile()?, TempDir::with_prefix(format!("{id}-"))?);
    let mut left = LARGEST_LOGS;
    copy(server.stream(&format!("/api/v1/applications/{id}/logs"))?, &mut packed, &mut left)?;
    let (mut zip, mut left) = (ZipArchive::new(packed)?, LARGEST_LOGS);
    for nth in 0..zip.len().min(MOST_LOG_FILES) {
        let entry = zip.by_index(nth)?;
        if let Some(name) = entry.enclosed_name().filter(|_| entry.is_file()) {
            let file = folder.path().join(name);
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            copy(entry, &mut File::create(file)?, &mut left)?;
        }
    }
    Ok(archive.read(&[folder.path()], conf, warnings)?)
}

/// Fails if that takes more than the bytes that are `left`.
fn copy(from: impl Read, to: &mut impl Write, left: &mut u64) -> Fetched {
    let copied = io::copy(&mut from.take(*left + 1), to)?;
    let too_large = || format!("its event logs are over {} GB", LARGEST_LOGS >> 30);
    *left = left.checked_sub(copied).ok_or_else(too_large)?;
    Ok(())
}
