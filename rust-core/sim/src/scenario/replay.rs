//! A trace on a cluster, as a scenario.

use frugal_scheduler::config::{Facts, Setting};
use frugal_scheduler::{Millis, PartitionId, Place, Resources, Submission};

use super::jobs::{MAP_PRIORITY, REDUCE_PRIORITY};
use super::parse::FIRST_RACK;
use super::settings::Settings;
use super::words::{Parsed, Words};
use super::{
    Bound, Group, Happening, Job, JobHappening, Name, Node, NodeHappening, Role, Scenario, Site,
};
use crate::trace::{Board, Queues, Replay, Tasks, TracedJob, usable_capacity};

/// Where no configuration is given, requests are rounded to this.
const STEP_MB: i64 = 256;
const DAY_MS: u64 = 86_400_000;
/// Every heartbeat is played, even between jobs.
const MOST_DAYS: u64 = 400;

impl Scenario {
    /// Plays a trace under a cluster's configuration, with `more` settings on top. Without one,
    /// containers may be from 256 MB to the size of the largest node.
    pub fn of_replay(
        replay: &Replay,
        facts: Option<Facts>,
        more: Vec<Setting>,
    ) -> Result<Self, String> {
        Self::of_placed(replay, facts, more, Queues::place)
    }

    /// The same, with another way to `place` jobs in queues.
    pub(crate) fn of_placed(
        replay: &Replay,
        facts: Option<Facts>,
        more: Vec<Setting>,
        place: fn(&mut Queues, &Submission) -> Parsed<String>,
    ) -> Result<Self, String> {
        let mut settings = Settings::new();
        if let Some(facts) = facts {
            settings.start_from(facts)?;
        } else {
            let types = &mut settings.facts.resource_types;
            types[0].minimum = STEP_MB;
            for board in &replay.nodes {
                types[0].maximum = types[0].maximum.max(board.memory_mb);
                types[1].maximum = types[1].maximum.max(board.vcores);
            }
        }
        for setting in more {
            let named = setting.to_string();
            settings.add(setting).map_err(|why| format!("{named}: {why}"))?;
        }
        let days = replay.jobs.iter().map(|it| it.submitted_ms.0 / DAY_MS).max().unwrap_or(0);
        if days > MOST_DAYS {
            return Err(format!(
                "the jobs span {days} days, and {MOST_DAYS} can be played. Perhaps a clock was \
                 wrong. Take a slice with --from and --jobs, or close the gaps with --load"
            ));
        }
        settings.facts.read_resource_types();
        let mut queues = Queues::new(settings.facts.clone()).map_err(|why| why.to_string())?;
        let placed = Vec::from_iter(replay.jobs.iter().map(|it| place(&mut queues, &it.job)));
        let mut scenario = Self { config: queues.config, ..settings.scenario()? };
        replay.nodes.iter().for_each(|board| scenario.add_board(board));
        for (job, queue) in replay.jobs.iter().zip(placed) {
            let added = scenario.add_traced(job, queue);
            added.map_err(|why| format!("job {:?}: {why}", job.job.id))?;
        }
        Ok(scenario)
    }

    /// Whether its placement rules ask for a user's groups.
    pub fn places_by_group(&self) -> bool {
        self.config.places_by_group
    }

    /// The sum of the speeds of the cores that its smallest tasks could use.
    pub(crate) fn usable_capacity(&self) -> f64 {
        let sizes = self.jobs.iter().flat_map(|job| &job.groups).map(|it| it.size.memory_mb());
        let nodes = self.nodes.iter().map(|node| {
            let cores = node.quota.unwrap_or(f64::INFINITY).min(node.cores.into());
            (node.speed, cores, node.capacity.memory_mb())
        });
        usable_capacity(nodes, sizes.min())
    }

    fn add_board(&mut self, board: &Board) {
        self.script.push((Millis(0), Happening::Node(self.nodes.len(), NodeHappening::Join)));
        self.nodes.push(Node {
            name: Name { own: board.name.clone(), family: board.name.clone() },
            host: Place(self.nodes.len() as u64 + 1),
            rack: Place(FIRST_RACK),
            rack_name: String::new(),
            partition: PartitionId::DEFAULT,
            capacity: Resources::new(board.memory_mb, board.vcores),
            cores: board.cores.ceil() as u32,
            speed: board.speed,
            quota: Some(board.cores),
            disk_speed: 1.0,
            hardware: board.hardware.clone(),
        });
    }

    fn add_traced(&mut self, traced: &TracedJob, placed: Parsed<String>) -> Parsed<()> {
        let queue = placed.as_ref().unwrap_or(&traced.job.queue);
        let name = Name { own: traced.job.id.clone(), family: traced.job.id.clone() };
        let groups = (0..).zip(&traced.tasks).map(|(nth, tasks)| self.group(nth, tasks));
        let job = Job {
            title: traced.job.name.clone(),
            user: traced.job.user.clone(),
            tags: traced.job.tags.clone(),
            master_size: self.fitted(Resources::new(traced.master_mb, 1))?,
            master_work: traced.master_work_ms,
            runs: traced.runs_ms,
            rejection: placed.clone().err(),
            groups: groups.collect::<Parsed<_>>()?,
            ..self.read_job(&mut Words::of(&[("am", "1M"), ("queue", queue)]), &name)?
        };
        self.script
            .push((traced.submitted_ms, Happening::Job(self.jobs.len(), JobHappening::Submit)));
        self.jobs.push(job);
        Ok(())
    }

    fn group(&self, nth: i32, tasks: &Tasks) -> Parsed<Group> {
        let (role, priority) = match tasks.role {
            frugal_scheduler::Role::Map => (Role::Map, MAP_PRIORITY),
            frugal_scheduler::Role::Reducer => (Role::Reduce, REDUCE_PRIORITY),
            frugal_scheduler::Role::Executor => (Role::Executor, nth),
            _ => (Role::Task, nth),
        };
        let site = |&at: &usize| {
            let node = self.nodes.get(at).ok_or("a task's data is on a node that there is not")?;
            Ok(Site { host: Some(node.host), rack: node.rack })
        };
        Ok(Group {
            role,
            priority,
            count: tasks.work_ms.len(),
            size: self.fitted(Resources::new(tasks.memory_mb, tasks.vcores))?,
            partition: None,
            delay: tasks.delay_ms,
            arrivals: tasks.arrivals_ms.clone(),
            remote_part: tasks.remote_part,
            strict: false,
            bound: Bound::Cpu,
            early_part: tasks.early_part,
            together: false,
            times: tasks.work_ms.clone(),
            sites: tasks.homes.iter().map(site).collect::<Parsed<_>>()?,
        })
    }

    fn fitted(&self, asked: Resources) -> Parsed<Resources> {
        let largest_mb = self.nodes.iter().map(|node| node.capacity.memory_mb()).max().unwrap_or(0);
        match asked.memory_mb() {
            mb if mb > largest_mb => Err(format!(
                "it has a container of {mb} MB, and the cluster's largest node has {largest_mb} MB"
            )),
            _ => self.rounded(asked),
        }
    }
}
