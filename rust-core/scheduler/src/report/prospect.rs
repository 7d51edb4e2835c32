//! When an application should get its next container, and when it should end. These figures are
//! for people.

use std::mem;

use frugal_model::{AppId, Millis, PartitionId, Resources};
use serde::{Deserialize, Serialize};

use super::survey::{Gather, Slice, SliceEnd, Survey};
use super::{ComingPreemption, Holders, JobStatus, Sources, Waited, remedy};
use crate::hold::Waiting;
use crate::ledger::{AccountId, App, Container, Node, Status};
use crate::view::outlook::Left;
use crate::view::timeline::Forecast;
use crate::view::{Request, SAMPLED, View, limits, loans};
use crate::wait::Wait;

/// So many of the running applications are tried for the one that ends first.
const JOBS_COMPARED: usize = 64;

/// What `frugal why` says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prospect {
    /// Where it stands.
    pub job: JobStatus,
    /// What would end its wait, unless the reason says that itself.
    pub remedy: Option<String>,
    /// The time until its next container, if it waits and that can be told.
    pub starts_in_ms: Option<Millis>,
    /// The time until the tasks that are known of have ended, if their work is known.
    pub ends_in_ms: Option<Millis>,
    /// The time until its deadline, if it has one; 0 once that has passed.
    pub due_in_ms: Option<Millis>,
    /// Its waits so far, the longest first.
    #[serde(default)]
    pub waits: Vec<Waited>,
    /// Who has the room that it waits for.
    #[serde(default)]
    pub holders: Holders,
    /// What is to be preempted for it,
    pub preempts: Option<ComingPreemption>,
    /// and of its own.
    pub loses: Option<ComingPreemption>,
}

impl Survey<Option<Prospect>> {
    /// What the application with YARN's id can expect, if it is known.
    pub fn prospect(id: &str) -> Self {
        Self::of(Outlook { id: id.into(), ..Outlook::default() })
    }
}

#[derive(Clone, Default)]
struct Outlook {
    id: String,
    subject: Option<Subject>,
    holders: Holders,
    /// Those with measured tasks.
    jobs: Vec<Job>,
    /// The other running jobs with the least work, the least first.
    first_to_end: Vec<Job>,
    /// For the subject's tasks and theirs: the work that the nodes would do in a millisecond.
    rates: Vec<(Tasks, f64)>,
    /// The best rate of the waiting task on any node.
    best_speed: Option<f64>,
    /// The time until the room that it waits for is free.
    room_ms: Option<f64>,
}

/// The application in question, as of the first slice.
#[derive(Clone)]
struct Subject {
    prospect: Prospect,
    job: Job,
    is_measured: bool,
    waiting: Option<Waiting>,
    /// The work of one waiting task, and how many of them there are.
    task_ms: f64,
    count: u32,
}

/// What an application has left to do.
#[derive(Clone, Copy)]
struct Job {
    app: AppId,
    /// Its user's account, if it is in that user's pool.
    pool: Option<AccountId>,
    cost: f64,
    all_ms: f64,
    waiting_ms: f64,
    running_ms: f64,
    tasks: Tasks,
    /// The part of their partition that its queue may have.
    ceiling: f64,
}

/// Where a job's tasks run, and their size.
type Tasks = (PartitionId, Resources);

impl Job {
    fn of(view: View, app: &App, left: Option<Left>) -> Self {
        let size = app.seen.largest_task.max(view.config.charge(view.config.minimum_allocation));
        let partition = app.stall.map_or(PartitionId::DEFAULT, |stall| stall.main.partition);
        let ceiling = view.config.charge(limits::ceiling(view, app.queue, partition));
        Self {
            app: app.id,
            pool: app.pooled.then_some(app.user_account),
            cost: app.cost,
            all_ms: left.map_or(0.0, Left::all_ms),
            waiting_ms: left.map_or(0.0, |left| left.waiting_ms),
            running_ms: left.map_or(0.0, |left| left.running_ms),
            tasks: (partition, size),
            ceiling: ceiling.dominant_share(view.cluster()[partition].capacity),
        }
    }

    /// Nothing unless both are in one pool.
    fn is_ahead_of(&self, other: &Self) -> Option<bool> {
        (self.pool.is_some() && self.pool == other.pool).then_some(self.cost < other.cost)
    }
}

impl Subject {
    fn of(Sources { view, preemptions, shortfalls, .. }: Sources, app: &App) -> Self {
        let waiting = app.stall.map(|it| it.main).filter(|it| app.asks.contains_key(&it.key));
        let request = waiting.map(|it| Request::new(view, app, it.key, it.partition));
        let left = Left::measured(view, app);
        Self {
            prospect: Prospect {
                job: JobStatus::of(view, app),
                remedy: request.zip(app.wait()).and_then(|(it, wait)| remedy::remedy(it, wait)),
                starts_in_ms: None,
                ends_in_ms: None,
                due_in_ms: app.due().map(|due| due - view.now),
                waits: Waited::all(view.now, &app.waits),
                holders: Holders::default(),
                preempts: preemptions.in_favour_of(view, app, shortfalls),
                loses: preemptions.against(view, app),
            },
            job: Job::of(view, app, left),
            is_measured: left.is_some(),
            waiting,
            task_ms: request.map_or(0.0, Forecast::work_ms),
            count: request.map_or(0, |it| it.ask.demand.count),
        }
    }

    /// Its waiting request and the reason, unless that has gone since the first slice.
    fn request<'a>(&self, view: View<'a>) -> Option<(Request<'a>, Wait)> {
        let (app, waiting) = (view.ledger.apps().get(&self.job.app)?, self.waiting?);
        let request = || Request::new(view, app, waiting.key, waiting.partition);
        app.asks.contains_key(&waiting.key).then(|| (request(), waiting.hold.reason))
    }
}

impl Gather for Outlook {
    type Report = Option<Prospect>;

    fn gather(&mut self, slice: &mut Slice) -> Result<(), SliceEnd> {
        let view = slice.sources.view;
        if slice.is_first {
            let app = slice.sources.energy.job(&self.id).and_then(|job| job.app);
            self.subject = app.map(|app| Subject::of(slice.sources, &view.ledger.apps()[&app]));
        }
        let Some(subject) = &self.subject else { return Ok(()) };
        let (own, request) = (subject.job, subject.request(view));
        while let Some(app) = slice.next_app()? {
            if let Some(((request, _), waiting)) = request.zip(subject.waiting) {
                self.holders.consider(view, request.app, waiting, app);
            }
            let Some(left) = Left::measured(view, app) else { continue };
            slice.spend(app.containers.len().min(SAMPLED));
            let job = Job::of(view, app, Some(left));
            self.jobs.push(job);
            if app.master.is_some() && app.id != own.app {
                let at = self.first_to_end.partition_point(|it| it.all_ms <= job.all_ms);
                self.first_to_end.insert(at, job);
                self.first_to_end.truncate(JOBS_COMPARED);
            }
        }
        for job in self.first_to_end.iter().chain([&own]) {
            if self.rates.iter().all(|(tasks, _)| *tasks != job.tasks) {
                self.rates.push((job.tasks, 0.0));
            }
        }
        while let Some(node) = slice.next_node()? {
            slice.spend(node.containers.len());
            self.visit(node, request);
        }
        Ok(())
    }

    fn take(&mut self) -> Option<Prospect> {
        let subject = self.subject.take()?;
        let start_ms = subject.waiting.and_then(|it| self.start_ms(&subject, it.hold.reason));
        let preempts = subject.prospect.preempts.filter(|it| it.containers > 0);
        let start_ms =
            start_ms.into_iter().chain(preempts.map(|it| it.in_ms.as_f64())).reduce(f64::min);
        let end_ms = self.end_ms(&subject.job).filter(|_| subject.is_measured).and_then(|end_ms| {
            match subject.waiting.filter(|it| it.hold.reason != Wait::NeedlessCopy) {
                Some(_) => Some(end_ms.max(start_ms? + subject.task_ms / self.best_speed?)),
                None => Some(end_ms),
            }
        });
        let time = |ms: Option<f64>| ms.filter(|ms| ms.is_finite()).map(|ms| Millis(ms as u64));
        Some(Prospect {
            starts_in_ms: time(start_ms),
            ends_in_ms: time(end_ms),
            holders: mem::take(&mut self.holders),
            ..subject.prospect
        })
    }
}

impl Outlook {
    fn visit(&mut self, node: &Node, waiting: Option<(Request, Wait)>) {
        let is_open_in = |partition| node.status == Status::Open && node.partition == partition;
        for ((_, size), rate) in self.rates.iter_mut().filter(|((it, _), _)| is_open_in(*it)) {
            let tasks = (node.capacity - node.usage.lasting).holds(*size) as f64;
            *rate += tasks * node.rating.cpu.rate(tasks.max(1.0));
        }
        let Some((request, reason)) = waiting else { return };
        let is_open = is_open_in(request.partition);
        let speed = is_open.then(|| request.speed_of(node).one_task);
        self.best_speed = self.best_speed.into_iter().chain(speed).reduce(f64::max);

        let Request { view, app, .. } = request;
        let ready_ms = |size| loans::ready_ms(Forecast::new(request), node, size);
        let reserved = node.reservation.filter(|it| it.app == app.id);
        let is_gang = matches!(reason, Wait::Reserved(_)) && app.hints.gang.is_some();
        let room_ms = match reason {
            _ if is_gang => reserved.map(|it| ready_ms(it.size)),
            Wait::Reserved(_) => reserved.map(|_| ready_ms(request.size())),
            Wait::FasterNode(faster) => (faster == node.id).then(|| ready_ms(request.size())),
            Wait::NoRoom | Wait::BusyCores | Wait::JobAhead | Wait::Strained => {
                (is_open && request.locality_at(node).is_some()).then(|| ready_ms(request.size()))
            }
            Wait::UserLimit => next_end_ms(view, node, |it| it.user_account == app.user_account),
            Wait::QueueCeiling(full) => {
                next_end_ms(view, node, |it| view.queues_above(it).any(|queue| queue == full))
            }
            _ => None,
        };
        // A gang needs all of its nodes, and any other request one.
        let pick = if is_gang { f64::max } else { f64::min };
        self.room_ms = self.room_ms.into_iter().chain(room_ms).reduce(pick);
    }

    /// The work that the nodes do in a millisecond, when they run only this job's tasks.
    fn rate(&self, job: &Job) -> Option<f64> {
        let (_, rate) = self.rates.iter().find(|(tasks, _)| *tasks == job.tasks)?;
        Some(rate * job.ceiling).filter(|&rate| rate > 0.0)
    }

    /// The jobs of its user that come before it take the nodes first. Any other job shares them
    /// equally with it, for as long as both have work.
    fn end_ms(&self, own: &Job) -> Option<f64> {
        let others = self.jobs.iter().filter(|other| other.app != own.app);
        let shared = others.map(|other| match other.is_ahead_of(own) {
            Some(true) => other.all_ms,
            Some(false) => 0.0,
            None => other.all_ms.min(own.all_ms),
        });
        let is_placed = own.waiting_ms == 0.0;
        let work_ms = if is_placed { 0.0 } else { own.all_ms + shared.sum::<f64>() };
        Some(own.running_ms.max(work_ms / self.rate(own)?))
    }

    fn start_ms(&self, subject: &Subject, reason: Wait) -> Option<f64> {
        let own = &subject.job;
        match reason {
            Wait::NoRoom | Wait::BusyCores | Wait::JobAhead | Wait::Strained => {
                let others = self.jobs.iter().filter(|it| it.app != own.app);
                let ahead = others.filter(|it| it.is_ahead_of(own) == Some(true));
                Some(self.room_ms? + ahead.map(|it| it.waiting_ms).sum::<f64>() / self.rate(own)?)
            }
            Wait::MapsFirst if subject.is_measured => {
                let reducers_ms = f64::from(subject.count) * subject.task_ms;
                Some((own.waiting_ms - reducers_ms).max(0.0) / self.rate(own)?)
            }
            Wait::QueueRunsEnough(_)
            | Wait::UserRunsEnough
            | Wait::MasterShare
            | Wait::TooManyMasters
            | Wait::LastRoom
            | Wait::MastersInTheWay => {
                self.first_to_end.iter().filter_map(|it| self.end_ms(it)).reduce(f64::min)
            }
            _ => self.room_ms,
        }
    }
}

/// The time until the first measured task of these applications ends on a node.
fn next_end_ms(view: View, node: &Node, counts: impl Fn(&App) -> bool) -> Option<f64> {
    let is_counted = |it: &&Container| {
        let app = it.tenant.filter(|_| it.is_busy()).map(|it| &view.ledger.apps()[&it.app]);
        app.is_some_and(|app| {
            counts(app) && app.workload.shows_its_tasks() && view.estimator.has_measured(app.id)
        })
    };
    let tasks = view.ledger.containers_on(node).filter(is_counted);
    tasks.map(|it| view.estimator.time_left_ms(view.now, node, it)).reduce(f64::min)
}
