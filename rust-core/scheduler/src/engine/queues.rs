//! Which queue an application is in, and changes to that or to the queues themselves.

use super::Engine;
use crate::ledger::App;
use crate::stages::order::Line;
use crate::{AppId, Config, QueueId, Refusal};

impl Engine {
    /// The leaf queue that takes a submission. One that is `recovered` was accepted before.
    pub(super) fn queue_for(&self, name: &str, recovered: bool) -> Result<QueueId, Refusal> {
        let id = find_leaf(&self.config, name)?;
        let queue = &self.config.queues[id.0];
        let (path, most) = (&queue.path, queue.max_applications);
        let why = if recovered {
            return Ok(id);
        } else if queue.stopped {
            format!("Queue {path} is stopped, and takes no new applications.")
        } else if self.view().account(id).apps >= most {
            format!("Queue {path} already has its {most} applications (maximum-applications).")
        } else {
            return Ok(id);
        };
        Err(Refusal::Rejected(why))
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
        self.config = config;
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
            self.agenda.stir(app);
        }
    }
}

fn find_leaf(config: &Config, name: &str) -> Result<QueueId, Refusal> {
    let why = match config.find_queue(name) {
        Some(id) if config.is_leaf(id) => return Ok(id),
        Some(id) => {
            format!("Queue {} has child queues. Submit to one of those.", config.queues[id.0].path)
        }
        None => format!(
            "There is no queue {name:?}, or several have that name and it needs its full path."
        ),
    };
    Err(Refusal::Rejected(why))
}
