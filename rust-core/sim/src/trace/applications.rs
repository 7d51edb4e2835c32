//! The ResourceManager's `/ws/v1/cluster/apps`. It knows when and where each application was
//! submitted, but of its containers only the totals.

use std::collections::BTreeMap;
use std::mem;

use frugal_scheduler::{Millis, Role, Submission};
use serde::Deserialize;

use super::input::{MOST_CONTAINERS, MOST_JOBS, too_many};
use super::record::{self, Record};
use super::source::Source;
use super::{Tasks, TracedJob, Warnings, clock, split_tags};
use crate::ScenarioError;

pub(super) const LARGEST_LIST: u64 = 256 << 20;
const MOST_CONTAINERS_EACH: u64 = 100_000;

/// The list, which is null or has no `app` when it is empty; or one application.
#[derive(Deserialize)]
struct Answer {
    apps: Option<Apps>,
    app: Option<App>,
}

#[derive(Deserialize)]
struct Apps {
    #[serde(default)]
    app: Vec<App>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct App {
    id: String,
    user: String,
    name: String,
    queue: String,
    application_type: String,
    application_tags: Option<String>,
    /// Its submission. All the times are 0 for a caller who may not see the application.
    started_time: Millis,
    launch_time: Option<Millis>,
    finished_time: Millis,
    /// In MB-seconds.
    memory_seconds: u64,
    vcore_seconds: u64,
    am_host_http_address: Option<String>,
    /// What it holds now. Both are -1 once it has ended.
    #[serde(rename = "allocatedMB")]
    allocated_mb: Option<i64>,
    running_containers: Option<i64>,
}

/// The applications of every list that was read, by id.
#[derive(Default)]
pub(super) struct List {
    apps: BTreeMap<String, App>,
    containers: u64,
}

impl List {
    pub fn read(&mut self, source: &mut Source) -> Result<(), ScenarioError> {
        let answer =
            serde_json::from_str::<Answer>(&source.text(LARGEST_LIST)?).map_err(|why| {
                source.bad_file(format!("it is not a whole list of applications: {why}"))
            })?;
        for app in answer.apps.into_iter().flat_map(|it| it.app).chain(answer.app) {
            // Lists that were saved at different times overlap.
            if self.apps.get(&app.id).is_none_or(|it| it.finished_time <= app.finished_time) {
                self.containers += app.containers();
                self.apps.insert(app.id.clone(), app);
            }
        }
        match self.apps.len() > MOST_JOBS || self.containers > MOST_CONTAINERS as u64 {
            true => Err(source.bad_file(too_many())),
            false => Ok(()),
        }
    }

    /// The id, type and submission of each application that has ended.
    pub fn ended(&self) -> impl Iterator<Item = (&str, &str, Millis)> {
        let ended = self.apps.values().filter(|it| it.finished_time > Millis(0));
        ended.map(|it| (&*it.id, &*it.application_type, it.started_time))
    }

    /// Forgets the applications that had ended by this time.
    pub fn keep_from(&mut self, start: Millis) {
        self.apps.retain(|_, it| it.finished_time == Millis(0) || it.finished_time > start);
    }

    /// Takes out those that still run, as jobs that hold their present containers for no time.
    pub fn take_running(&mut self) -> Vec<TracedJob> {
        let running = Vec::from_iter(self.apps.values().filter_map(App::running));
        running.iter().for_each(|it| _ = self.apps.remove(&it.job.id));
        running
    }

    /// Gives jobs that have a log their true submission, and adds those that have none.
    pub fn complete(mut self, mut jobs: Vec<TracedJob>, warnings: &mut Warnings) -> Vec<TracedJob> {
        for traced in &mut jobs {
            let app = self.apps.remove(&traced.job.id);
            if let Some(app) = app.filter(|it| clock::is_date(it.started_time)) {
                (traced.job, traced.submitted_ms) = (app.submission(), app.started_time);
                traced.record = app.record(mem::take(&mut traced.record));
            }
        }
        let mut counts = BTreeMap::<&str, usize>::new();
        for app in self.apps.values() {
            let fate = app.job().map(|job| jobs.push(job)).err().unwrap_or(
                "played as equal containers that run throughout, for lack of a .jhist file or event log",
            );
            *counts.entry(fate).or_default() += 1;
        }
        for (fate, count) in counts {
            warnings.add(format!("listed applications {fate}: {count}"));
        }
        jobs
    }
}

impl App {
    fn submission(&self) -> Submission {
        Submission {
            id: self.id.clone(),
            name: self.name.clone(),
            user: self.user.clone(),
            queue: self.queue.clone(),
            application_type: self.application_type.clone(),
            tags: split_tags(self.application_tags.as_deref()),
            ..Submission::default()
        }
    }

    /// What a log has `told` of it, with what the ResourceManager knows better.
    fn record(&self, told: Record) -> Record {
        let known =
            |at: &Millis| *at >= self.started_time && *at - self.started_time < clock::LONGEST;
        Record {
            launched: self.launch_time.filter(known).or(told.launched),
            ended: Some(self.finished_time).filter(known).or(told.ended),
            master_host: self
                .am_host_http_address
                .as_deref()
                .map(record::host)
                .or(told.master_host),
            memory_seconds: Some(self.memory_seconds),
            ..told
        }
    }

    fn role(&self) -> Role {
        match &*self.application_type.to_uppercase() {
            "MAPREDUCE" => Role::Map,
            "SPARK" => Role::Executor,
            _ => Role::Task,
        }
    }

    fn running(&self) -> Option<TracedJob> {
        let count =
            self.running_containers.filter(|&it| it > 0 && self.finished_time == Millis(0))?;
        let size_mb = Some(self.allocated_mb? / count).filter(|it| (1..1 << 30).contains(it))?;
        let others = vec![Millis(0); count.min(MOST_CONTAINERS_EACH as i64) as usize - 1];
        Some(TracedJob {
            job: self.submission(),
            submitted_ms: self.started_time,
            master_mb: size_mb,
            master_work_ms: Some(Millis(0)),
            runs_ms: Millis(0),
            tasks: vec![Tasks::new(self.role(), size_mb, others)],
            record: Record::default(),
        })
    }

    /// From the launch of its master to its end.
    fn runs(&self) -> Millis {
        self.finished_time - self.launch_time.unwrap_or_default().max(self.started_time)
    }

    /// The time for which all but its master held a vcore.
    fn work(&self) -> Millis {
        Millis(self.vcore_seconds) * 1000 - self.runs()
    }

    fn containers(&self) -> u64 {
        match self.runs().0 {
            0 => 0,
            runs => self.work().0.div_ceil(runs).min(MOST_CONTAINERS_EACH),
        }
    }

    fn job(&self) -> Result<TracedJob, &'static str> {
        if self.started_time == Millis(0) {
            return Err("left out, as whoever saved the list may not see their times");
        } else if self.finished_time == Millis(0) {
            return Err("left out, as they had not ended");
        } else if self.finished_time < self.started_time
            || self.finished_time - self.started_time >= clock::LONGEST
        {
            return Err("left out, as their times are of a clock that was not set");
        }
        let size_mb = self.memory_seconds.checked_div(self.vcore_seconds).filter(|&mb| mb > 0);
        let size_mb = size_mb.ok_or("left out, as they held no container")?.min(1 << 30) as i64;
        let (role, count) = (self.role(), self.containers());
        let each = self.work().0.checked_div(count).map(|it| Millis(it).min(self.runs()));
        Ok(TracedJob {
            job: self.submission(),
            submitted_ms: self.started_time,
            master_mb: size_mb,
            master_work_ms: Some(Millis(0)),
            runs_ms: self.runs(),
            tasks: Vec::from_iter(
                each.map(|it| Tasks::new(role, size_mb, vec![it; count as usize])),
            ),
            record: self.record(Record::default()),
        })
    }
}
