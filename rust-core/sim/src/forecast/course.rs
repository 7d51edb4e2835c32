//! A job's record as the times in which its processes were busy, and from those its work.

use std::collections::BTreeMap;

use frugal_scheduler::{Millis, Submission};

use super::crowd::Span;
use crate::scenario::{Bound, Group, Job, Phase, Stages};
use crate::trace::TracedJob;
use crate::trace::record::{Attempt, Framework, Host, Part, Record, Spark};

/// A longer start-up of an ApplicationMaster had several attempts, or waited for something.
const LONGEST_START_UP: Millis = Millis(300_000);
/// A shorter one is mostly the wait for a heartbeat, and says nothing of its node.
const SHORTEST_START_UP: Millis = Millis(2000);
/// A Spark driver that takes longer between stages is waiting, as for a query.
const LONGEST_PLANNING: Millis = Millis(30_000);
/// MapReduce's ApplicationMaster sleeps for five seconds after its job has ended, and then exits.
const LINGER: Millis = Millis(6000);
const MOST_EXECUTORS: usize = 100_000;

/// The position of the node on a host.
pub(super) type Locate<'a> = &'a dyn Fn(&Host) -> Option<usize>;
/// What a process did in a span, at speed 1.
pub(super) type Measure<'a> = &'a dyn Fn(Span) -> Millis;

/// Processes that should have like work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind<'a> {
    MapReduceMaster,
    /// A job that recurs has more splits or fewer, and each is as large.
    Maps {
        name: &'a str,
    },
    Reducers {
        id: &'a str,
    },
    Stage {
        id: &'a str,
        stage: u32,
    },
}

pub(super) struct Course<'a> {
    job: &'a Submission,
    start_up: Option<Span>,
    /// The attempts that failed or were killed. They slowed others, and are not played.
    wasted: Vec<Span>,
    body: Body<'a>,
    /// How long its ApplicationMaster kept its container after the job had ended.
    pub linger: Millis,
}

enum Body<'a> {
    /// Its tasks are not known, so its containers stay for as long as they did.
    Opaque,
    MapReduce {
        maps: Vec<Span>,
        reducers: Vec<Reducer>,
        slow_start: Option<f64>,
        tail: Millis,
    },
    Spark {
        spark: &'a Spark,
        patience: Millis,
        starts: Vec<Span>,
        phases: Vec<SparkPhase>,
    },
}

struct Reducer {
    /// What it did before the last map ended, what it then fetched, and the rest.
    early: Span,
    fetch: Span,
    rest: Span,
}

struct SparkPhase {
    /// With no node if it used no core of the cluster.
    planning: Span,
    /// Each with its stage.
    tasks: Vec<(u32, Span)>,
}

/// How long reducers take to start and fetch, for each second of what follows. Only those that
/// started after their last map show it, since the others waited too.
pub(super) fn fetch_ratio(jobs: &[TracedJob]) -> f64 {
    let (mut fetch_ms, mut rest_ms) = (0.0, 0.0);
    for TracedJob { record, .. } in jobs {
        let maps_end = record.maps_end();
        for it in record.attempts.iter().filter(|it| it.from >= maps_end) {
            if let Part::Reducer(fetched) = it.part {
                fetch_ms += (fetched - it.from).as_f64();
                rest_ms += (it.until - fetched).as_f64();
            }
        }
    }
    if rest_ms > 0.0 { fetch_ms / rest_ms } else { 1.0 }
}

impl<'a> Course<'a> {
    pub fn of(traced: &'a TracedJob, locate: Locate, fetch_ratio: f64) -> Self {
        let record = &traced.record;
        let node = record.master_host.as_ref().and_then(locate);
        let start_up = record.launched.zip(record.registered);
        let start_up = start_up.map(|(from, until)| Span { node, from, until });
        let start_up = start_up.filter(|it| it.until - it.from <= LONGEST_START_UP);
        let spans = |part| {
            let own = record.attempts.iter().filter(|it| it.part == part);
            Vec::from_iter(own.map(|it| span(it, locate)))
        };
        let (maps, mut linger) = (spans(Part::Map), Millis(0));
        let body = match &record.framework {
            &Framework::MapReduce { slow_start } if !maps.is_empty() => {
                let last = record.attempts.iter().map(|it| it.until).max().unwrap_or_default();
                let tail = record.ended.unwrap_or(last) - last;
                linger = unexplained(traced).map_or(LINGER, |it| it.min(LINGER));
                let reducers = reducers(record, locate, fetch_ratio);
                Body::MapReduce { maps, reducers, slow_start, tail }
            }
            Framework::Spark(spark) => {
                Body::of_spark(record, spark, start_up, locate).unwrap_or(Body::Opaque)
            }
            _ => Body::Opaque,
        };
        Self { job: &traced.job, start_up, wasted: spans(Part::Nothing), body, linger }
    }

    pub fn has_tasks(&self) -> bool {
        !matches!(self.body, Body::Opaque)
    }

    /// Every time in which it used a core.
    pub fn busy(&self) -> Vec<Span> {
        let mut busy = Vec::from_iter(self.start_up.iter().chain(&self.wasted).copied());
        match &self.body {
            Body::Opaque => {}
            Body::MapReduce { maps, reducers, .. } => {
                busy.extend(maps);
                busy.extend(reducers.iter().flat_map(|it| [it.early, it.fetch, it.rest]));
            }
            Body::Spark { starts, phases, .. } => {
                busy.extend(starts.iter().chain(phases.iter().map(|it| &it.planning)));
                busy.extend(phases.iter().flat_map(|it| &it.tasks).map(|&(_, span)| span));
            }
        }
        busy
    }

    /// Its tasks and its start-up, each with what it should have like work to.
    pub fn samples(&self) -> Vec<(Kind<'a>, Span)> {
        let Submission { id, name, .. } = self.job;
        match &self.body {
            Body::Opaque => Vec::new(),
            Body::MapReduce { maps, reducers, .. } => {
                let maps = maps.iter().map(|&it| (Kind::Maps { name }, it));
                let reducers = reducers.iter().map(|it| (Kind::Reducers { id }, it.rest));
                let start_up = self.start_up.filter(|it| it.until - it.from >= SHORTEST_START_UP);
                maps.chain(reducers).chain(start_up.map(|it| (Kind::MapReduceMaster, it))).collect()
            }
            Body::Spark { phases, .. } => {
                let tasks = phases.iter().flat_map(|it| &it.tasks);
                tasks.map(|&(stage, span)| (Kind::Stage { id, stage }, span)).collect()
            }
        }
    }

    /// Gives the job that is played the work that this one did.
    pub fn shape(&self, job: &mut Job, work: Measure) {
        if let Some(start_up) = self.start_up {
            (job.master_work, job.starts_on_cpu) = (Some(work(start_up)), true);
        }
        match &self.body {
            Body::Opaque => job.groups.iter_mut().for_each(|it| it.bound = Bound::Clock),
            Body::MapReduce { maps, reducers, slow_start, tail } => {
                job.slow_start = slow_start.unwrap_or(job.slow_start);
                // The simulated master sees that all is done at its next call, half a heartbeat later.
                job.tail = *tail - Millis(job.heartbeat.0 / 2) + self.linger;
                // Its first call comes before its job has any tasks.
                job.groups[0].delay = job.heartbeat;
                job.groups[0].times = maps.iter().map(|&it| work(it)).collect();
                if let Some(group) = job.groups.get_mut(1) {
                    let early = reducers.iter().map(|it| it.fetched_ahead(work).as_f64());
                    let whole = |it: &Reducer| work(it.early) + work(it.fetch) + work(it.rest);
                    group.times = reducers.iter().map(whole).collect();
                    group.early_part = early.sum::<f64>() / group.work_ms().max(1.0);
                }
            }
            Body::Spark { spark, patience, starts, phases } => {
                let phases = Vec::from_iter(phases.iter().map(|it| Phase {
                    planning: work(it.planning),
                    bound: if it.planning.node.is_some() { Bound::Cpu } else { Bound::Clock },
                    tasks: it.tasks.iter().map(|&(_, span)| work(span)).collect(),
                }));
                let allocation = spark.allocation.clone();
                let widest =
                    phases.iter().map(|it| it.tasks.len()).fold(allocation.initial, usize::max);
                let usual = job.groups.drain(..).max_by_key(|it| it.count);
                job.groups.extend(usual.map(|usual| Group {
                    count: widest.min(allocation.most).min(MOST_EXECUTORS),
                    delay: Millis(0),
                    // The others may have waited for room.
                    times: vec![work(starts[0])],
                    ..usual
                }));
                let cores = job.groups[0].size.vcores().unsigned_abs() as usize;
                let slots = (cores / allocation.cores_per_task).max(1);
                job.stages = Some(Stages { allocation, patience: *patience, slots, phases });
            }
        }
    }
}

impl<'a> Body<'a> {
    fn of_spark(
        record: &Record,
        spark: &'a Spark,
        start_up: Option<Span>,
        locate: Locate,
    ) -> Option<Self> {
        let first = spark.executors.first()?.added;
        let registered = record.registered.unwrap_or(first);
        // No log has an executor's grant. It starts up in much the time that its driver does.
        let longest = start_up.map_or(first - registered, |it| (it.until - it.from) * 2);
        let starts = spark.executors.iter().map(|it| Span {
            node: it.host.as_ref().and_then(locate),
            from: registered.max(it.added - longest),
            until: it.added,
        });

        let mut stages = BTreeMap::<u32, Vec<Span>>::new();
        for attempt in &record.attempts {
            if let Part::Stage(stage) = attempt.part {
                stages.entry(stage).or_default().push(span(attempt, locate));
            }
        }
        let mut stages = Vec::from_iter(stages.into_iter().map(|(stage, mut tasks)| {
            tasks.sort_by_key(|it| it.from);
            (
                spark.stages.get(&stage).map_or(tasks[0].from, |it| tasks[0].from.min(*it)),
                stage,
                tasks,
            )
        }));
        stages.sort_by_key(|&(submitted, ..)| submitted);

        let gathered = match spark.allocation.quorum.checked_sub(1) {
            Some(last) => spark.executors.get(last).map_or(spark.waits_until, |it| it.added),
            None => registered,
        };
        let mut ended = gathered.min(spark.waits_until).max(registered);
        let driver = start_up.and_then(|it| it.node).filter(|_| spark.is_in_cluster);
        let phase = |from, until: Millis| SparkPhase {
            planning: Span {
                node: driver.filter(|_| until - from <= LONGEST_PLANNING),
                from,
                until,
            },
            tasks: Vec::new(),
        };
        let mut phases = Vec::new();
        for (submitted, stage, tasks) in stages {
            if submitted >= ended || phases.is_empty() {
                phases.push(phase(ended, submitted));
            }
            ended = tasks.iter().map(|it| it.until).fold(ended, Millis::max);
            phases.last_mut()?.tasks.extend(tasks.into_iter().map(|it| (stage, it)));
        }
        phases.first()?;
        phases.push(phase(ended, record.ended.unwrap_or(ended)));
        let patience = spark.waits_until - registered;
        Some(Self::Spark { spark, patience, starts: starts.collect(), phases })
    }
}

impl Reducer {
    /// The work that it could do before the last map ends. One that started after that shows it.
    fn fetched_ahead(&self, work: Measure) -> Millis {
        work(if self.early.from < self.fetch.from { self.early } else { self.fetch })
    }
}

fn span(attempt: &Attempt, locate: Locate) -> Span {
    Span { node: locate(&attempt.host), from: attempt.from, until: attempt.until }
}

fn reducers(record: &Record, locate: Locate, fetch_ratio: f64) -> Vec<Reducer> {
    let maps_end = record.maps_end();
    let reducers = record.attempts.iter().filter_map(|attempt| {
        let Part::Reducer(fetched) = attempt.part else {
            return None;
        };
        let all @ Span { from, until, .. } = span(attempt, locate);
        let woken = maps_end.max(from).min(fetched);
        let ahead = Millis(((until - fetched).as_f64() * fetch_ratio) as u64);
        Some(Reducer {
            early: Span { until: woken.min(from + ahead), ..all },
            fetch: Span { from: woken, until: fetched, ..all },
            rest: Span { from: fetched, ..all },
        })
    });
    reducers.collect()
}

/// For how long the ResourceManager charged a MapReduce job for its master, beyond its history.
fn unexplained(traced: &TracedJob) -> Option<Millis> {
    let record = &traced.record;
    let held = record.attempts.iter().map(|it| {
        let group = traced.tasks.get(usize::from(matches!(it.part, Part::Reducer(_))));
        (it.until - it.from).as_f64() * group.map_or(0.0, |it| it.memory_mb as f64)
    });
    let left = record.memory_seconds? as f64 * 1000.0 - held.sum::<f64>();
    Some(
        Millis((left / traced.master_mb.max(1) as f64) as u64)
            - (record.ended? - record.launched?),
    )
}
