//! `job` lines, and the lines below one that say what it runs.

use frugal_scheduler::{Millis, PartitionId, Place, Resources, Submission};

use super::words::{self, Parsed, Words};
use super::{Happening, JobHappening, Name, Scenario};
use crate::trace::record::Allocation;

/// The priorities at which MapReduce asks.
pub(crate) const RETRY_PRIORITY: i32 = 5;
pub(crate) const REDUCE_PRIORITY: i32 = 10;
pub(crate) const MAP_PRIORITY: i32 = 20;

const DEFAULT_MEMORY_MB: i64 = 1024;
/// From the grant of a master's container to its first call.
const MASTER_START_UP: Millis = Millis(2000);

#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub name: Name,
    /// The name that it is submitted under.
    pub title: String,
    pub user: String,
    pub queue: String,
    /// Why the placement rules give it no queue, if they give none.
    pub rejection: Option<String>,
    pub tags: Vec<String>,
    pub priority: i32,
    pub partition: PartitionId,
    pub master_size: Resources,
    /// What its master must do, at speed 1, before its first call, if that is known.
    pub master_work: Option<Millis>,
    /// The time between its master's calls.
    pub heartbeat: Millis,
    /// The least that its master runs.
    pub runs: Millis,
    pub attempts: u32,
    /// The share of the maps that ends before any reducer is asked for.
    pub slow_start: f64,
    pub groups: Vec<Group>,
    /// Whether its master's start-up shares the node's cores with the tasks there.
    pub starts_on_cpu: bool,
    /// How long its master keeps its container once all else is done.
    pub tail: Millis,
    /// What its one group of executors runs. Their own times are then those of their starts.
    pub stages: Option<Stages>,
}

/// What sets the pace of some work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Bound {
    #[default]
    Cpu,
    Disk,
    /// It takes as long anywhere, and slows nothing else.
    Clock,
}

/// A Spark application's work.
#[derive(Clone, Debug)]
pub(crate) struct Stages {
    pub allocation: Allocation,
    /// How long after its master registers it starts without its quorum of executors.
    pub patience: Millis,
    /// How many tasks an executor runs at once.
    pub slots: usize,
    pub phases: Vec<Phase>,
}

/// Stages that ran side by side, and what the driver did alone before them.
#[derive(Clone, Debug)]
pub(crate) struct Phase {
    pub planning: Millis,
    pub bound: Bound,
    pub tasks: Vec<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Master,
    Map,
    Reduce,
    Task,
    Executor,
}

/// Tasks of one size and priority.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub role: Role,
    pub priority: i32,
    pub count: usize,
    pub size: Resources,
    /// The label that they ask for, if it is not their job's.
    pub partition: Option<PartitionId>,
    /// How long after its master registers they are asked for.
    pub delay: Millis,
    /// How much later than that each is, in order, if they are not asked for together.
    pub arrivals: Vec<Millis>,
    /// Whether they may run only at their sites.
    pub strict: bool,
    pub bound: Bound,
    /// The part of a reducer's work that need not wait for the last map.
    pub early_part: f64,
    /// Whether none can work until all run.
    pub together: bool,
    /// The part that it adds to a task's work to run away from the host that it prefers.
    pub remote_part: f64,
    pub times: Vec<Millis>,
    pub sites: Vec<Site>,
}

/// A host on its rack, or a whole rack.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub host: Option<Place>,
    pub rack: Place,
}

impl Role {
    pub const NAMES: [(&str, Self); 5] = [
        ("am", Self::Master),
        ("maps", Self::Map),
        ("reduces", Self::Reduce),
        ("tasks", Self::Task),
        ("executors", Self::Executor),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

impl Job {
    pub fn submission(&self) -> Submission {
        Submission {
            id: self.name.own.clone(),
            name: self.title.clone(),
            user: self.user.clone(),
            queue: self.queue.clone(),
            application_type: self.application_type().to_owned(),
            tags: self.tags.clone(),
            at: None,
            is_restartable: self.attempts > 1,
        }
    }

    /// From the grant of its master's container, on a node of this speed, to the first call.
    pub fn start_up(&self, speed: f64) -> Millis {
        self.master_work.map_or(MASTER_START_UP, |work| Millis((work.0 as f64 / speed) as u64))
    }

    fn application_type(&self) -> &'static str {
        match self.groups.first().map(|group| group.role) {
            Some(Role::Map) => "MAPREDUCE",
            Some(Role::Executor) => "SPARK",
            _ => "YARN",
        }
    }

    /// The label of its master's request, or of the one at this priority.
    pub fn partition_at(&self, priority: i32, is_master: bool) -> PartitionId {
        let group = self.groups.get(self.group_at(priority)).filter(|_| !is_master);
        group.and_then(|it| it.partition).unwrap_or(self.partition)
    }

    /// The group that asks at this priority. Only a retried map leaves its group's own.
    pub fn group_at(&self, priority: i32) -> usize {
        let mut groups = self.groups.iter();
        groups.position(|it| it.priority == priority).unwrap_or(0)
    }
}

impl Group {
    /// How long a task takes at speed 1.
    pub fn time_of(&self, task: usize) -> Millis {
        self.times[task % self.times.len()]
    }

    /// How long after its master registers a task is asked for.
    pub fn delay_of(&self, task: usize) -> Millis {
        self.delay + self.arrivals.get(task).copied().unwrap_or_default()
    }

    /// A task's time at speed 1 on this host, where it may have to read from afar.
    pub fn time_at(&self, task: usize, host: Place) -> Millis {
        let mut hosts = self.sites_of(task).iter().filter_map(|site| site.host).peekable();
        let is_remote = hosts.peek().is_some() && hosts.all(|other| other != host);
        let factor = if is_remote { 1.0 + self.remote_part } else { 1.0 };
        Millis((self.time_of(task).0 as f64 * factor) as u64)
    }

    /// The time of all of them at speed 1.
    pub fn work_ms(&self) -> f64 {
        (0..self.count).map(|task| self.time_of(task).0 as f64).sum()
    }

    /// Where a task would run, or must.
    pub fn sites_of(&self, task: usize) -> &[Site] {
        match self.sites.len() {
            sites if sites > 0 && !self.strict => &self.sites[task % sites..][..1],
            _ => &self.sites,
        }
    }
}

impl Scenario {
    pub(super) fn add_jobs(&mut self, words: &mut Words) -> Parsed<()> {
        let names = Name::read(words, self.jobs.iter().map(|job| &job.name))?;
        let at = words.option("at", words::time)?.unwrap_or_default();
        let every = words.option("every", words::time)?.unwrap_or_default();
        let title = words.option("name", words::text)?;
        let job = self.read_job(words, &names[0])?;
        for (nth, name) in (0..).zip(names) {
            let submit = Happening::Job(self.jobs.len(), JobHappening::Submit);
            self.script.push((at + every * nth, submit));
            let title = title.clone().unwrap_or_else(|| name.own.clone());
            self.jobs.push(Job { name, title, ..job.clone() });
        }
        Ok(())
    }

    /// A job without tasks. With no words, it has every default.
    pub(super) fn read_job(&mut self, words: &mut Words, name: &Name) -> Parsed<Job> {
        let queue = words.option("queue", words::text)?;
        let queue = queue.unwrap_or_else(|| "default".to_owned());
        let defaults = self.config.find_queue(&queue);
        let defaults = defaults.map(|id| self.config.queues[id.0].clone());
        let priority = words.option("priority", words::count)?;
        let priority = priority.map(u32::cast_signed);
        let priority = priority.or(defaults.as_ref().map(|queue| queue.default_priority));
        let label = words.option("label", words::text)?;
        let label = label.or(defaults.and_then(|queue| queue.default_label));
        let master_mb = words.option("am", words::megabytes)?;
        let master_size = Resources::new(master_mb.unwrap_or(DEFAULT_MEMORY_MB), 1);
        let heartbeat = words.option("heartbeat", words::time)?;
        Ok(Job {
            name: name.clone(),
            title: name.own.clone(),
            tags: words
                .option("tags", |list| list.split(',').map(words::text).collect())?
                .unwrap_or_default(),
            master_work: None,
            user: words.option("user", words::text)?.unwrap_or("user".into()),
            queue,
            rejection: None,
            priority: self.allowed_priority(priority.unwrap_or(0))?,
            partition: self.partition(label),
            master_size: self.rounded(master_size)?,
            heartbeat: heartbeat.unwrap_or(self.config.heartbeat).max(Millis(1)),
            runs: words.option("runs", words::time)?.unwrap_or_default(),
            attempts: words.option("attempts", words::positive)?.unwrap_or(2),
            slow_start: words.option("slowstart", words::number)?.unwrap_or(0.05),
            groups: Vec::new(),
            starts_on_cpu: false,
            tail: Millis(0),
            stages: None,
        })
    }

    pub(super) fn allowed_priority(&self, priority: i32) -> Parsed<i32> {
        match self.config.max_priority {
            most if priority > most => Err(format!(
                "priority {priority} is above yarn.cluster.max-application-priority, {most}"
            )),
            _ => Ok(priority),
        }
    }

    /// Adds a group to the jobs of the last `job` line.
    pub(super) fn add_group(&mut self, role: Role, words: &mut Words) -> Parsed<()> {
        let partition = words.option("label", words::text)?.map(|it| self.partition(Some(it)));
        let job = self.jobs.last().ok_or("no job line comes before this")?;
        let priority = match (job.groups.last().map(|group| group.role), role) {
            (None, Role::Map) => MAP_PRIORITY,
            (Some(Role::Map), Role::Reduce) => REDUCE_PRIORITY,
            (last, Role::Task | Role::Executor) if last.is_none_or(|last| last == role) => {
                job.groups.len() as i32
            }
            _ => return Err("a job has maps and then reduces, or tasks, or executors".into()),
        };
        let count = words::count(&words.next("the number of them")?)? as usize;
        let memory_mb = words.option("memory", words::megabytes)?;
        let size = self.read_size(words, memory_mb.unwrap_or(DEFAULT_MEMORY_MB), 1)?;
        let near = words.option("near", |names| self.sites(names))?;
        let mut only = None;
        let mut delay = None;
        let mut arrivals = Vec::new();
        if matches!(role, Role::Task | Role::Executor) {
            only = words.option("only", |names| self.sites(names))?;
            delay = words.option("delay", words::time)?;
            if let Some(batch) = words.option("batch", words::positive)? {
                let every = words.required("every", words::time)?;
                arrivals.extend((0..count as u64).map(|task| every * (task / u64::from(batch))));
            }
        }
        let mut early_part = None;
        if role == Role::Reduce {
            early_part = words.option("early", words::number)?;
        }
        if near.is_some() && only.is_some() {
            return Err("near= and only= do not go together".into());
        }
        let group = Group {
            role,
            priority,
            count,
            size: self.rounded(size)?,
            partition,
            delay: delay.unwrap_or_default(),
            arrivals,
            remote_part: words.option("remote", words::number)?.unwrap_or(0.0),
            strict: only.is_some(),
            bound: words
                .choice("bound", &[("cpu", Bound::Cpu), ("disk", Bound::Disk)])?
                .unwrap_or_default(),
            early_part: early_part.unwrap_or(0.0).min(1.0),
            together: words.choice("together", &[("yes", true), ("no", false)])?.unwrap_or(false),
            times: words.required("time", |list| list.split(',').map(words::time).collect())?,
            sites: only.or(near).unwrap_or_default(),
        };
        let family = job.name.family.clone();
        let latest = self.jobs.iter_mut().rev();
        for job in latest.take_while(|job| job.name.family == family) {
            job.groups.push(group.clone());
        }
        Ok(())
    }

    /// The size as the ResourceManager hands it to a scheduler.
    pub(super) fn rounded(&self, asked: Resources) -> Parsed<Resources> {
        let most = self.config.maximum_allocation;
        if !asked.fits_in(most) {
            return Err(format!(
                "Hadoop refuses a container above {} MB or {} vcores; \
                 set yarn.scheduler.maximum-allocation-mb or -vcores",
                most.memory_mb(),
                most.vcores()
            ));
        }
        Ok(self.config.rounded(asked).min(most))
    }
}
