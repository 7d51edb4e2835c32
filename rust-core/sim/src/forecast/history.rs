//! A stock cluster's records as a scenario: its nodes with their speeds, and its jobs with their work.

use std::collections::BTreeMap;

use frugal_scheduler::Millis;
use frugal_scheduler::config::Facts;

use super::course::{self, Course};
use super::crowd::{Crowd, Span};
use super::{InferredNode, speeds};
use crate::Scenario;
use crate::trace::record::{self, Host};
use crate::trace::{Archive, Board, Replay, TracedJob, Warnings};

pub(super) struct History {
    pub scenario: Scenario,
    pub nodes: Vec<InferredNode>,
    /// In the scenario's order.
    pub jobs: Vec<Played>,
}

pub(super) struct Played {
    pub traced: TracedJob,
    /// False for a job that is only load: it had not ended, or began before the span.
    pub is_compared: bool,
    pub has_tasks: bool,
    /// How long after its end its ApplicationMaster's container is freed.
    pub linger: Millis,
}

impl History {
    /// Takes the jobs that ran in the last `span` of the records.
    pub fn of(
        archive: Archive,
        span: Millis,
        facts: &Facts,
        warnings: &mut Warnings,
    ) -> Result<Self, String> {
        let (mut nodes, start) = (archive.nodes.clone(), archive.start_of(span));
        if nodes.is_empty() {
            return Err("there is no list of nodes. Give --rm, or save /ws/v1/cluster/nodes".into());
        }
        let jobs = playable(archive, span, &nodes, warnings)?;

        let hosts = Hosts::of(&nodes);
        let fetch_ratio = course::fetch_ratio(&jobs);
        let courses = jobs.iter().map(|it| Course::of(it, &|host| hosts.find(host), fetch_ratio));
        let courses = Vec::from_iter(courses);
        let attempts = jobs.iter().flat_map(|it| &it.record.attempts);
        if let Some(first) = attempts.map(|it| &it.host).find(|it| hosts.find(it).is_none()) {
            warnings.add(format!(
                "tasks ran on hosts that are not listed, such as {first:?}, and count as at speed 1"
            ));
        }
        let crowds = Crowd::of(nodes.len(), courses.iter().flat_map(Course::busy));
        let mut kinds = BTreeMap::<_, Vec<Span>>::new();
        for (kind, span) in courses.iter().flat_map(Course::samples) {
            kinds.entry(kind).or_default().push(span);
        }
        let tasks = speeds::infer(&mut nodes, &crowds, kinds.into_values().collect());
        let times = Vec::from_iter(crowds.iter().zip(&nodes).map(|(it, node)| it.on(node.cores)));
        let work = |span: Span| match span.node {
            Some(node) => Millis((nodes[node].speed * times[node].of(span)).round() as u64),
            None => span.until - span.from,
        };

        // A job's queue is the one that it was placed in.
        let replay = Replay::new(nodes.clone(), jobs.clone());
        let mut scenario =
            Scenario::of_placed(&replay, Some(facts.clone()), Vec::new(), |all, job| {
                all.open(&job.queue).or_else(|_| all.place(job))
            })?;
        courses.iter().zip(&mut scenario.jobs).for_each(|(it, job)| it.shape(job, &work));

        let shapes = Vec::from_iter(courses.iter().map(|it| (it.has_tasks(), it.linger)));
        let jobs = jobs.into_iter().zip(shapes).map(|(traced, (has_tasks, linger))| {
            let is_compared = traced.record.ended.is_some() && traced.submitted_ms >= start;
            Played { traced, is_compared, has_tasks, linger }
        });
        let nodes = nodes.into_iter().zip(tasks).map(|(node, tasks)| {
            let Board { name, memory_mb, vcores, cores, speed, .. } = node;
            InferredNode { name, memory_mb, vcores, cores, speed, tasks }
        });
        Ok(Self { scenario, nodes: nodes.collect(), jobs: jobs.collect() })
    }
}

/// In the order of submission. Applications that still run hold their containers throughout.
fn playable(
    archive: Archive,
    span: Millis,
    nodes: &[Board],
    warnings: &mut Warnings,
) -> Result<Vec<TracedJob>, String> {
    let earliest = archive.start_of(span) - span;
    let largest_mb = nodes.iter().map(|it| it.memory_mb).max().unwrap_or(0);
    let [mut jobs, running] = archive.jobs(span, warnings);
    let mut leave_out = |why: &str, is_out: &dyn Fn(&TracedJob) -> bool| {
        let out = Vec::from_iter(jobs.extract_if(.., |it| is_out(it)));
        if let Some(TracedJob { job, .. }) = out.first() {
            warnings.add(format!("jobs left out, as {why}: {}. One is {}", out.len(), job.id));
        }
    };
    leave_out("they did not run on YARN", &|it| !it.job.id.starts_with("application_"));
    leave_out("they began long before the others", &|it| it.submitted_ms < earliest);
    leave_out("no listed node could hold one of their containers", &|job| {
        job.tasks.iter().map(|it| it.memory_mb).fold(job.master_mb, i64::max) > largest_mb
    });
    let last = jobs.iter().filter_map(|it| it.record.ended).max();
    let last =
        last.ok_or("the records have no job that has ended, so there is nothing to compare")?;
    let first = jobs[0].submitted_ms;
    for mut job in running.into_iter().filter(|it| it.submitted_ms < last) {
        job.submitted_ms = job.submitted_ms.max(first - Millis(1));
        job.runs_ms = last - job.submitted_ms;
        job.tasks.iter_mut().for_each(|it| it.work_ms.fill(job.runs_ms));
        jobs.push(job);
    }
    jobs.sort_by_key(|it| it.submitted_ms);
    Ok(jobs)
}

/// The nodes by their hosts' names, with their domains and without.
struct Hosts(BTreeMap<Host, usize>);

impl Hosts {
    fn of(nodes: &[Board]) -> Self {
        let whole = nodes.iter().enumerate().rev().map(|(at, it)| (record::host(&it.name), at));
        let short = whole.clone().map(|(host, at)| (short(&host).into(), at));
        Self(short.chain(whole).collect())
    }

    fn find(&self, host: &str) -> Option<usize> {
        self.0.get(host).or_else(|| self.0.get(short(host))).copied()
    }
}

/// An address has no domain.
fn short(host: &str) -> &str {
    let parts = host.split_once('.').filter(|_| host.parse::<std::net::IpAddr>().is_err());
    parts.map_or(host, |(name, _)| name)
}
