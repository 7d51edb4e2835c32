//! Which queue an application is in, and changes to that or to the queues themselves.

use std::iter;

use frugal_config::{ApplicationLimits, Config, Format, Queue};
use frugal_model::{AppId, QueueId, Submission};

use super::Engine;
use super::line::Line;
use crate::event::Refusal;
use crate::ledger::App;
use crate::view::limits;

impl Engine {
    /// The leaf queue that takes a submission. One that is `recovered` was accepted before.
    pub(super) fn queue_for(&self, job: &Submission, recovered: bool) -> Result<QueueId, Refusal> {
        let Submission { queue: name, user, .. } = job;
        let id = find_leaf(&self.config, name)?;
        let most = limits::applications(self.view(), QueueId(0)).all;
        if recovered {
            Ok(id)
        } else if self.ledger.apps().len() >= most {
            let why =
                format!("The cluster already has its {most} applications (maximum-applications).");
            Err(Refusal::Rejected(why))
        } else {
            self.check_entry(id, user).map(|()| id).map_err(Refusal::Rejected)
        }
    }

    /// Whether a leaf takes one more of this user's applications.
    fn check_entry(&self, leaf: QueueId, user: &str) -> Result<(), String> {
        let view = self.view();
        let Queue { path, stopped, .. } = &self.config.queues[leaf.0];
        let ApplicationLimits { all: most, of_user } = limits::applications(view, leaf);
        let account = view.account(leaf);
        if *stopped {
            Err(format!("Queue {path} is stopped, and takes no new applications."))
        } else if account.apps >= most {
            Err(format!("Queue {path} already has its {most} applications (maximum-applications)."))
        } else if account.users.get(user).map_or(0, |&it| view.account(it).apps) >= of_user {
            Err(format!(
                "User {user:?} already has the {of_user} applications that one user may have in queue \
                 {path} (maximum-applications, minimum-user-limit-percent, user-limit-factor)."
            ))
        } else {
            Ok(())
        }
    }

    /// Whether an application may move to this queue, by the rules of the stock scheduler.
    ///
    /// # Errors
    ///
    /// Why it may not, in words for the user.
    pub fn check_move(&self, id: AppId, queue: &str) -> Result<(), Refusal> {
        let (view, app) = (self.view(), self.app(id)?);
        let leaf = find_leaf(&self.config, queue)?;
        if leaf == app.queue {
            return Ok(());
        }
        self.check_entry(leaf, &app.submission.user).map_err(Refusal::Rejected)?;
        let target = &self.config.queues[leaf.0];
        for (partition, nodes) in view.cluster().partitions() {
            let is_asked_for = app.asks.values().any(|ask| ask.demand.partition == partition);
            if is_asked_for && !target.reaches(&nodes.name) {
                let why = format!("Queue {} may not use the label {:?}.", target.path, nodes.name);
                return Err(Refusal::Rejected(why));
            }
        }
        if self.config.format == Format::Capacity || app.containers.is_empty() {
            return Ok(());
        }
        let line = iter::successors(Some(leaf), |id| self.config.queues[id.0].parent);
        for id in line.take_while(|&id| view.queues_above(app).all(|own| own != id)) {
            let Queue { path, max_running, .. } = &self.config.queues[id.0];
            let overflows = |(partition, _)| {
                let held = view.account(app.account).usage(partition).all;
                !held.fits_in(limits::queue_room(view, id, partition))
            };
            let limit = if max_running.is_some_and(|most| view.account(id).running >= most) {
                "maxRunningApps"
            } else if view.cluster().partitions().any(overflows) {
                "maxResources"
            } else {
                continue;
            };
            return Err(Refusal::Rejected(format!(
                "That would take queue {path} past its {limit}."
            )));
        }
        Ok(())
    }

    pub(super) fn move_app(&mut self, id: AppId, queue: &str) -> Result<(), Refusal> {
        self.app(id)?;
        let target = find_leaf(&self.config, queue)?;
        self.requeue(|app| if app.id == id { target } else { app.queue });
        Ok(())
    }

    pub(super) fn replace_queues(&mut self, config: Config) -> Result<(), Refusal> {
        let mut successors = vec![None; self.config.queues.len()];
        for app in self.ledger.apps().values() {
            if successors[app.queue.0].is_none() {
                successors[app.queue.0] = Some(find_leaf(&config, &self.view().queue(app).path)?);
            }
        }
        self.config = config.into();
        self.requeue(|app| successors[app.queue.0].expect("each queue in use has a successor"));
        Ok(())
    }

    fn requeue(&mut self, queue_of: impl Fn(&App) -> QueueId) {
        self.ledger.requeue(&self.config, self.now, queue_of);
        self.line = Line::default();
        self.line.rescale(&self.config, &self.ledger);
        self.shortfalls.clear();
        self.bulletin.reword_all();
        for &app in self.ledger.apps().keys() {
            self.agenda.revisit(app);
        }
    }
}

fn find_leaf(config: &Config, name: &str) -> Result<QueueId, Refusal> {
    config.find_leaf(name).map_err(Refusal::Rejected)
}
