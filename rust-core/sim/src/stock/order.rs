//! The order in which the stock schedulers offer a node to applications.

use frugal_scheduler::config::{Format, Policy};
use frugal_scheduler::{AppId, QueueId};

use super::limits::Usage;
use super::{App, Stock};

impl Stock<'_> {
    /// Those that want containers: at each level the queue that has least of its guarantee first,
    /// and in a leaf the oldest application, or the one that holds least.
    pub(super) fn line(&self, usage: &Usage) -> Vec<(AppId, &App)> {
        let asking = self.apps.iter().filter(|(_, it)| it.next_ask().is_some());
        let mut line = Vec::from_iter(asking.map(|(&id, app)| (id, app)));
        let fullness = |queue: QueueId| {
            let guarantee = self.bounds[queue.0].guarantee.memory_mb().max(1);
            (usage.queues[queue.0].memory_mb() * 1_000_000 / guarantee, queue)
        };
        line.sort_by_cached_key(|(_, app)| {
            let mut path = Vec::from_iter(self.upwards(app.queue).map(fullness));
            path.reverse();
            (path, self.is_fair(app.queue).then_some(app.used.memory_mb()))
        });
        line
    }

    fn is_fair(&self, leaf: QueueId) -> bool {
        let chosen = self.config.queues[leaf.0].policy;
        chosen.map_or(self.config.format == Format::Fair, |it| it == Policy::Fair)
    }
}
