//! Reads a scenario: settings, then nodes, then jobs, then whatever names them.

use frugal_scheduler::{Millis, PartitionId, Place, Resources};

use super::agent;
use super::settings::Settings;
use super::words::{self, Parsed, Words};
use super::{
    Expectation, Happening, JobHappening, Name, Node, NodeHappening, Role, Scenario, ScenarioError,
};

/// Hosts are numbered from 1, and racks from here.
pub(super) const FIRST_RACK: u64 = 1 << 32;

#[derive(Clone, Copy)]
enum Keyword {
    Set,
    Node,
    Job,
    Group(Role),
    At,
    Expect,
}

const KEYWORDS: [(&str, Keyword); 9] = [
    ("set", Keyword::Set),
    ("node", Keyword::Node),
    ("job", Keyword::Job),
    ("maps", Keyword::Group(Role::Map)),
    ("reduces", Keyword::Group(Role::Reduce)),
    ("tasks", Keyword::Group(Role::Task)),
    ("executors", Keyword::Group(Role::Executor)),
    ("at", Keyword::At),
    ("expect", Keyword::Expect),
];

struct Line<'a> {
    number: usize,
    text: &'a str,
    keyword: Keyword,
    words: Words,
}

pub(super) fn scenario(file: &str, text: &str) -> Result<Scenario, ScenarioError> {
    let bad_file = |problem| ScenarioError::BadFile { file: file.to_owned(), problem };
    let bad_line = |line, problem| ScenarioError::BadLine { file: file.to_owned(), line, problem };
    let mut lines = Vec::new();
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    for (number, text) in (1..).zip(text.split(['\n', '\r'])) {
        lines.extend(Line::split(number, text.trim()).map_err(|why| bad_line(number, why))?);
    }
    lines.sort_by_key(Line::pass);
    let mut lines = lines.into_iter().peekable();

    let mut settings = Settings::new();
    while let Some(mut line) = lines.next_if(|line| matches!(line.keyword, Keyword::Set)) {
        let read = settings.set(&mut line.words, line.number);
        read.and_then(|()| line.words.finish()).map_err(|why| bad_line(line.number, why))?;
    }
    let mut scenario = settings.scenario().map_err(bad_file)?;
    for mut line in lines {
        let read = scenario.read(&mut line);
        read.map_err(|why| bad_line(line.number, why))?;
    }
    if scenario.jobs.is_empty() {
        return Err(bad_file("there is no job line".to_owned()));
    }
    Ok(scenario)
}

impl<'a> Line<'a> {
    fn split(number: usize, text: &'a str) -> Parsed<Option<Self>> {
        let mut words = Words::split(text)?;
        if words.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { number, text, keyword: words.choose(&KEYWORDS)?, words }))
    }

    fn pass(&self) -> u8 {
        match self.keyword {
            Keyword::Set => 0,
            Keyword::Node => 1,
            Keyword::Job | Keyword::Group(_) => 2,
            Keyword::At | Keyword::Expect => 3,
        }
    }
}

type Verb<T> = fn(&Scenario, &mut Words) -> Parsed<T>;

/// What may follow `at TIME`.
#[derive(Clone, Copy)]
enum Cue {
    Node(Verb<NodeHappening>),
    Job(Verb<JobHappening>),
    Blacklist,
    Cluster(Happening),
    Expect,
}

const CUES: [(&str, Cue); 20] = [
    ("join", Cue::Node(|_, _| Ok(NodeHappening::Join))),
    ("leave", Cue::Node(|_, _| Ok(NodeHappening::Leave))),
    ("crash", Cue::Node(|_, _| Ok(NodeHappening::Crash))),
    ("drain", Cue::Node(|_, _| Ok(NodeHappening::Drain))),
    ("resize", Cue::Node(resize)),
    ("speed", Cue::Node(change_speed)),
    ("break", Cue::Node(break_down)),
    ("mend", Cue::Node(|_, _| Ok(NodeHappening::Mend))),
    ("strain", Cue::Node(strain)),
    ("relieve", Cue::Node(|_, _| Ok(NodeHappening::Strain(None)))),
    ("kill", Cue::Job(|_, _| Ok(JobHappening::Kill))),
    ("kill-am", Cue::Job(|_, _| Ok(JobHappening::KillMaster))),
    ("kill-task", Cue::Job(|_, _| Ok(JobHappening::KillTask))),
    ("lose-map", Cue::Job(|_, _| Ok(JobHappening::LoseMap))),
    ("speculate", Cue::Job(|_, _| Ok(JobHappening::Speculate))),
    ("prioritise", Cue::Job(prioritise)),
    ("blacklist", Cue::Blacklist),
    ("restart", Cue::Cluster(Happening::Restart)),
    ("stop", Cue::Cluster(Happening::Stop)),
    ("expect", Cue::Expect),
];

fn resize(_: &Scenario, words: &mut Words) -> Parsed<NodeHappening> {
    let memory_mb = words::megabytes(&words.next("the new memory")?)?;
    Ok(NodeHappening::Resize { memory_mb })
}

fn change_speed(_: &Scenario, words: &mut Words) -> Parsed<NodeHappening> {
    words::speed(&words.next("the new speed")?).map(NodeHappening::Speed)
}

fn break_down(_: &Scenario, words: &mut Words) -> Parsed<NodeHappening> {
    words::time(&words.next("the time that a task takes to fail")?).map(NodeHappening::Break)
}

fn strain(_: &Scenario, words: &mut Words) -> Parsed<NodeHappening> {
    let most_tasks = words::positive(&words.next("the most tasks that it should run")?)?;
    Ok(NodeHappening::Strain(Some(most_tasks)))
}

fn prioritise(scenario: &Scenario, words: &mut Words) -> Parsed<JobHappening> {
    let priority = words::count(&words.next("the new priority")?)?;
    let priority = scenario.allowed_priority(priority.cast_signed())?;
    Ok(JobHappening::Prioritise(priority))
}

impl Scenario {
    fn read(&mut self, line: &mut Line) -> Parsed<()> {
        match line.keyword {
            Keyword::Set => unreachable!("settings are read before there is a scenario"),
            Keyword::Node => self.add_nodes(&mut line.words)?,
            Keyword::Job => self.add_jobs(&mut line.words)?,
            Keyword::Group(role) => self.add_group(role, &mut line.words)?,
            Keyword::At => self.add_cue(line)?,
            Keyword::Expect => self.add_expectation(None, line)?,
        }
        line.words.finish()
    }

    fn add_nodes(&mut self, words: &mut Words) -> Parsed<()> {
        let names = Name::read(words, self.nodes.iter().map(|node| &node.name))?;
        let memory_mb = words.required("memory", words::megabytes)?;
        let cores = words.option("cores", words::positive)?.unwrap_or(4);
        let capacity = self.read_size(words, memory_mb, cores)?;
        let speed = words.option("speed", words::speed)?.unwrap_or(1.0);
        let quota = words.option("quota", words::speed)?;
        let disk_speed = words.option("disk-speed", words::speed)?.unwrap_or(1.0);
        let hardware = agent::read(words, cores, speed, quota)?;
        let at = words.option("at", words::time)?.unwrap_or_default();
        let partition = self.partition(words.option("label", words::text)?);
        let rack_name = words.option("rack", words::text)?;
        let rack_name = rack_name.unwrap_or_else(|| "/default-rack".to_owned());
        if !rack_name.starts_with('/') {
            return Err(format!("rack: {rack_name:?} does not start with a slash"));
        }
        let unused = Place(FIRST_RACK + self.nodes.len() as u64);
        let rack = self.rack(&rack_name).unwrap_or(unused);
        for name in names {
            let join = Happening::Node(self.nodes.len(), NodeHappening::Join);
            self.script.push((at, join));
            self.nodes.push(Node {
                name,
                host: Place(self.nodes.len() as u64 + 1),
                rack,
                rack_name: rack_name.clone(),
                partition,
                capacity,
                cores,
                speed,
                quota,
                disk_speed,
                hardware: hardware.clone(),
            });
        }
        Ok(())
    }

    fn add_cue(&mut self, line: &mut Line) -> Parsed<()> {
        let words = &mut line.words;
        let at = words::time(&words.next("the time")?)?;
        let mut happenings = Vec::new();
        match words.choose(&CUES)? {
            Cue::Node(verb) => {
                let nodes = self.nodes_named(&words.next("the node")?)?;
                let what = verb(self, words)?;
                happenings.extend(nodes.into_iter().map(|node| Happening::Node(node, what)));
            }
            Cue::Job(verb) => {
                let jobs = self.jobs_named(&words.next("the job")?)?;
                let what = verb(self, words)?;
                happenings.extend(jobs.into_iter().map(|job| Happening::Job(job, what)));
            }
            Cue::Blacklist => {
                let jobs = self.jobs_named(&words.next("the job")?)?;
                for site in self.sites(&words.next("the node or rack")?)? {
                    let what = JobHappening::Blacklist(site.host.unwrap_or(site.rack));
                    happenings.extend(jobs.iter().map(|&job| Happening::Job(job, what)));
                }
            }
            Cue::Cluster(happening) => happenings.push(happening),
            Cue::Expect => return self.add_expectation(Some(at), line),
        }
        self.script.extend(happenings.into_iter().map(|it| (at, it)));
        Ok(())
    }

    fn add_expectation(&mut self, at: Option<Millis>, line: &mut Line) -> Parsed<()> {
        self.expectations.push(Expectation {
            line: line.number,
            text: line.text.to_owned(),
            at,
            claim: self.read_claim(&mut line.words)?,
        });
        Ok(())
    }

    /// Reads `vcores=`, and an option for each of the cluster's own resource types.
    pub(super) fn read_size(&self, words: &mut Words, mb: i64, vcores: u32) -> Parsed<Resources> {
        let mut size = Resources::new(mb, vcores.into());
        for (amount, name) in size.0.iter_mut().zip(&self.config.resource_types).skip(1) {
            *amount = words.option(name, words::count)?.map_or(*amount, i64::from);
        }
        Ok(size)
    }

    pub(super) fn partition(&mut self, label: Option<String>) -> PartitionId {
        let Some(label) = label else {
            return PartitionId::DEFAULT;
        };
        let known = self.labels.iter().position(|known| *known == label);
        let position = known.unwrap_or_else(|| {
            self.labels.push(label);
            self.labels.len() - 1
        });
        PartitionId(position as u32 + 1)
    }
}
