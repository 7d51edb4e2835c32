//! `frugal install` and `frugal uninstall`.

mod document;
mod plan;
mod restart;
mod settings;

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::Args;
use frugal_scheduler::Config;

use self::document::Past;
use self::plan::Plan;
use self::settings::Edits;
use crate::layers::{
    self, AGENT, AGENT_KEY, FRAMEWORK_KEY, MANIFEST_KEY, NAME, QUEUES_FROM_KEY, SCHEDULER,
    SCHEDULER_KEY, SERVICES_KEY,
};
use crate::layout::{JAR, LIBRARY, Layout};
use crate::site::{Reader, Site, file};
use crate::terminal;

const SITE_FILES: [&str; 3] = ["core-site.xml", "mapred-site.xml", "yarn-site.xml"];

#[derive(Args)]
pub struct Install {
    #[command(flatten)]
    target: Target,
    /// The folder that holds frugal-yarn.jar and libfrugal.so [default: this command's]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Do not turn on the node agent
    #[arg(long)]
    no_agent: bool,
    /// Turn on the MapReduce hooks for every job that is submitted with this configuration
    #[arg(long)]
    hooks: bool,
}

#[derive(Args)]
pub struct Uninstall {
    #[command(flatten)]
    target: Target,
}

#[derive(Args)]
struct Target {
    /// An unpacked Apache release, or Bigtop's /usr/lib/hadoop
    #[arg(value_name = "HADOOP_HOME")]
    home: PathBuf,
    /// The configuration folder [default: the installation's own]
    #[arg(long, value_name = "CONF_DIR")]
    conf: Option<PathBuf>,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
}

impl Install {
    pub fn run(&self) -> Result<String, Box<dyn Error>> {
        let layout = self.target.layout()?;
        let [manager, node, job] = sites(&layout.conf)?;
        let mut edits = Edits::default();
        edits.set(&manager, SCHEDULER_KEY, SCHEDULER)?;
        let caution = keep_queues(&manager, &mut edits)?;
        let has_manifest = node.is_on(MANIFEST_KEY);
        let adds_agent = !self.no_agent && !has_manifest;
        if adds_agent {
            edits.join(&node, SERVICES_KEY)?;
            edits.set(&node, AGENT_KEY, AGENT)?;
        }
        if self.hooks {
            edits.set(&job, FRAMEWORK_KEY, NAME)?;
        }
        // The files go first, so that no setting ever names a class that is not there.
        let mut plan = empty_plan(&layout)?;
        self.copy_files(&layout, &mut plan)?;
        edits.add_to(&mut plan);
        if !self.target.carry_out(&layout, &plan, layout.caution().into_iter().chain(caution))? {
            return Ok(String::new());
        }

        let agent = match adds_agent || node.list(SERVICES_KEY).iter().any(|it| it == NAME) {
            _ if has_manifest => "off, as a manifest lists the services; see docs/install.md",
            true => "on",
            false => "off",
        };
        let hooks = match self.hooks || job.get(FRAMEWORK_KEY).as_deref() == Some(NAME) {
            true => "on for every job",
            false => "for a job run with -Dmapreduce.framework.name=frugal",
        };
        let layers = [["Scheduler", "on"], ["Node agent", agent], ["MapReduce hooks", hooks]];
        let hosts = match (agent == "on", self.hooks) {
            (_, true) => "ResourceManager, worker and client",
            (true, _) => "ResourceManager and worker",
            _ => "ResourceManager",
        };
        let mut restarts =
            format!("3. Restart the ResourceManagers.\n   {}\n", restart::of_managers(&manager));
        if agent == "on" {
            restarts += &format!("4. Restart the NodeManagers.\n   {}\n", restart::of_nodes(&node));
        }
        Ok(format!(
            "\n{}\nNext:\n\
             1. Run this on every other {hosts}.\n   \
                Do not copy only the settings: a host that has them without the jar will not start.\n\
             2. Run: frugal check {}\n\
             {restarts}",
            terminal::table(layers.map(|row| row.map(String::from))),
            terminal::plain(&layout.conf.display().to_string()),
        ))
    }

    fn copy_files(&self, layout: &Layout, plan: &mut Plan) -> Result<(), Box<dyn Error>> {
        let from = self
            .from
            .clone()
            .map_or_else(|| env::current_exe().map(|it| it.with_file_name("")), Ok)?;
        let read = |name| {
            let file = from.join(name);
            fs::read(&file).map(Some).map_err(|error| {
                let advice =
                    "Give --from the unpacked release archive, or the dist folder of a build";
                format!("{}: {error}. {advice}", file.display())
            })
        };
        let (jar, mut places) = (read(JAR)?, layout.jars());
        if places.is_empty() {
            places.push(layout.jar_folders[0].join(JAR));
        }
        places.into_iter().for_each(|place| plan.put(place, jar.clone(), Vec::new()));
        // Without that folder, the copy inside the jar serves.
        if layout.native_folder().is_dir() {
            plan.put(layout.native_folder().join(LIBRARY), read(LIBRARY)?, Vec::new());
        }
        Ok(())
    }
}

/// Makes sure that Frugal takes the queues that are in force, and fails if it would refuse them.
/// Returns a caution if they cannot be read from here.
fn keep_queues(manager: &Site, edits: &mut Edits) -> Result<Option<String>, Box<dyn Error>> {
    let mut facts = match manager.facts(false) {
        Ok(facts) => facts,
        Err(unread) => return Ok(Some(unread.to_string())),
    };
    if let Some(value) = layers::settle_queues(manager, &mut facts) {
        edits.set(manager, QUEUES_FROM_KEY, value)?;
    }
    let caution = manager.drop_stale_queues(&mut facts).map(|it| it.to_string());
    let refusal = |why| format!("nothing was changed, as Frugal would not start: {why}");
    Ok(Config::read(&facts).map(|_| caution).map_err(refusal)?)
}

impl Uninstall {
    pub fn run(&self) -> Result<String, Box<dyn Error>> {
        let layout = self.target.layout()?;
        let [manager, node, job] = sites(&layout.conf)?;
        let mut edits = Edits::default();
        for (site, key, ours, otherwise) in [
            (&manager, SCHEDULER_KEY, SCHEDULER, None),
            (&node, AGENT_KEY, AGENT, None),
            (&job, FRAMEWORK_KEY, NAME, Some("yarn")),
        ] {
            for file in files_with(site, key)? {
                edits.undo(&file, key, |value, past| match past {
                    _ if value.trim() != ours => Some(value.into()),
                    Past::Text(before) => Some(before),
                    Past::Nothing => None,
                    Past::Unknown => otherwise.map(String::from),
                })?;
            }
        }
        for file in files_with(&manager, QUEUES_FROM_KEY)? {
            edits.undo(&file, QUEUES_FROM_KEY, |value, past| {
                (past != Past::Nothing).then(|| value.into())
            })?;
        }
        for file in files_with(&node, SERVICES_KEY)? {
            edits.undo(&file, SERVICES_KEY, |list, _| {
                let others = Vec::from_iter(list.split(',').filter(|it| it.trim() != NAME));
                Some(others.join(",")).filter(|it| !it.is_empty())
            })?;
        }
        let mut plan = empty_plan(&layout)?;
        edits.add_to(&mut plan);
        own_files(&layout).for_each(|it| plan.put(it, None, Vec::new()));
        Ok(match self.target.carry_out(&layout, &plan, [])? && !plan.is_empty() {
            true => format!(
                "\nNext: run this on every other host that has Frugal, and restart the daemons.\n{}\n{}\n",
                restart::of_managers(&manager),
                restart::of_nodes(&node)
            ),
            false => String::new(),
        })
    }
}

/// The files that set a key. It fails if Frugal is named through a variable, which would outlast
/// the jar.
fn files_with(site: &Site, key: &str) -> Result<BTreeSet<PathBuf>, Box<dyn Error>> {
    let names_frugal = |value: &str| value.split([',', '.']).any(|it| it.trim() == NAME);
    let written = site.property(key).and_then(|it| it.value.as_deref());
    if site.get(key).is_some_and(|it| names_frugal(&it)) && !written.is_some_and(names_frugal) {
        let place = site.place(key);
        return Err(format!(
            "{place}: a variable turns Frugal on. Change it by hand, and run this again"
        )
        .into());
    }
    files_setting(&site.folder, |it| it == key)
}

/// The site files, and those that they include, which set one of the wanted keys.
fn files_setting(
    conf: &Path,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<BTreeSet<PathBuf>, Box<dyn Error>> {
    let mut files = BTreeSet::new();
    for resource in SITE_FILES {
        let properties = file::read(conf, resource)?.properties.into_iter();
        files.extend(
            properties.filter(|it| is_wanted(&it.key)).filter_map(|it| Some(it.place?.file)),
        );
    }
    Ok(files)
}

/// Wherever the jar and the library may be.
fn own_files(layout: &Layout) -> impl Iterator<Item = PathBuf> {
    let jars = layout.jar_folders.iter().map(|folder| folder.join(JAR));
    jars.chain([layout.native_folder().join(LIBRARY)])
}

/// It clears up after any interrupted run, which may have had other options.
fn empty_plan(layout: &Layout) -> Result<Plan, Box<dyn Error>> {
    let mut settings = files_setting(&layout.conf, |_| true)?;
    settings.extend(SITE_FILES.map(|it| layout.conf.join(it)));
    let real = settings.into_iter().map(|it| it.canonicalize().unwrap_or(it));
    Ok(Plan::over(real.chain(own_files(layout))))
}

fn sites(conf: &Path) -> Result<[Site; 3], Box<dyn Error>> {
    let read = |reader| Site::read(conf, reader);
    Ok([read(Reader::Manager)?, read(Reader::Node)?, read(Reader::Job)?])
}

impl Target {
    fn layout(&self) -> Result<Layout, String> {
        let mut layout = Layout::of(&self.home)?;
        let real =
            |it: &Path| it.canonicalize().map_err(|error| format!("{}: {error}", it.display()));
        let in_use = env::var_os("HADOOP_CONF_DIR").and_then(|it| real(it.as_ref()).ok());
        match (&self.conf, in_use) {
            (Some(conf), _) => layout.conf = real(conf)?,
            (None, Some(other)) if other != layout.conf => {
                return Err(format!(
                    "HADOOP_CONF_DIR is {}, but this installation's folder is {}. Choose with --conf",
                    other.display(),
                    layout.conf.display()
                ));
            }
            _ => {}
        }
        Ok(layout)
    }

    /// Shows the plan, and returns whether it then went on to carry it out.
    fn carry_out(
        &self,
        layout: &Layout,
        plan: &Plan,
        cautions: impl IntoIterator<Item = String>,
    ) -> Result<bool, Box<dyn Error>> {
        let version = layout.version.as_deref().unwrap_or("of an unknown version");
        let heading =
            format!("Hadoop {version}, {} layout, in {}", layout.name, layout.home.display());
        let lines =
            [heading].into_iter().chain(cautions.into_iter().map(|it| format!("Warning: {it}")));
        terminal::print(&String::from_iter(lines.map(|line| terminal::plain(&line) + ".\n")))?;
        let changes =
            if plan.is_empty() { "There is nothing to change.\n".into() } else { plan.describe() };
        terminal::print(&format!("\n{changes}"))?;
        if self.dry_run {
            terminal::print("\nThis was a dry run. Nothing was changed.\n")?;
        } else {
            plan.carry_out()?;
        }
        Ok(!self.dry_run)
    }
}
