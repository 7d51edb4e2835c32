//! The invariants. They are worked out from the ResourceManager's records and the settings, never
//! from the engine's own accounts.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::iter;

use frugal_scheduler::config::{Method, Preemption};
use frugal_scheduler::{
    Books, Config, ContainerId, Engine, Grant, Locality, Millis, PartitionId, Place, QueueId,
    Resources, Survey,
};

use crate::manager::app_id;
use crate::records::{App, Ask, Container, Records, Serial, rows_met};
use crate::scenario::{Role, Scenario};

/// Checking a grant's room and limits recounts every container and node. Beyond so many of those,
/// grants take turns at that, so that the cost for each does not grow with the cluster.
const RECOUNTED: usize = 256;

type Checked = Result<(), String>;

fn require(holds: bool, otherwise: &str) -> Checked {
    holds.then_some(()).ok_or_else(|| otherwise.to_owned())
}

/// What a container of this size counts for.
fn charge(config: &Config, mut size: Resources) -> Resources {
    if !config.counts_vcores {
        size.0[1] = 0;
    }
    size
}

fn sum(amounts: impl Iterator<Item = Resources>) -> Resources {
    amounts.fold(Resources::ZERO, |sum, amount| sum + amount)
}

/// Checks a grant on `node` against the records as they are before it.
pub(crate) fn grant(
    scenario: &Scenario,
    records: &Records,
    now: Millis,
    grant: &Grant,
    node: usize,
) -> Checked {
    let job = grant.app.0 as usize;
    let check = || -> Checked {
        let app = records.apps.get(&job).ok_or("the application is over")?;
        let ask = app.attempt.asks.get(&grant.key);
        let proposal = Proposal {
            scenario,
            records,
            grant,
            job,
            node,
            app,
            ask: ask.ok_or("nothing was asked for")?,
        };
        proposal.check_node(now)?;
        proposal.check_ask()?;
        let stride = 1 + (records.occupants.len() + records.nodes.len()) / RECOUNTED;
        if !records.history.len().is_multiple_of(stride) {
            return Ok(());
        }
        proposal.check_room()?;
        // The stock schedulers' limits differ in detail.
        if scenario.stock.is_some() { Ok(()) } else { proposal.check_limits() }
    };
    check().map_err(|why| {
        let (job, node) = (&scenario.jobs[job].name.own, &scenario.nodes[node].name.own);
        let priority = grant.key.priority;
        format!("{job} was granted priority {priority} on {node}, but {why}")
    })
}

/// Checks that a recalled container runs, and either has had the operator's warning or is a loan
/// whose end repeats no work that must run once.
pub(crate) fn recall(
    scenario: &Scenario,
    records: &Records,
    now: Millis,
    id: ContainerId,
) -> Result<Serial, String> {
    let config = &scenario.config;
    let may_end = |serial: &Serial| {
        let container = &records.history[serial.0];
        let job = &scenario.jobs[container.job];
        let queue = &config.queues[records.apps[&container.job].queue.0];
        let terms = config.preemption.filter(|_| queue.preemptable);
        let is_warned = |it: Preemption| now >= container.warned.unwrap_or(now) + it.warning;
        let is_idle_mapreduce = job.groups.first().is_some_and(|it| it.role == Role::Map)
            && records.live_of(container.job).all(|(_, it)| it.role == Role::Master);
        let is_tolerated = terms.is_some() || job.tags.iter().any(|it| it == "frugal.borrow=yes");
        terms.is_some_and(is_warned) || (container.loan && (is_tolerated || is_idle_mapreduce))
    };
    let runs = |serial: &Serial| records.history[serial.0].ended.is_none();
    let serial = records.occupants.get(&id).copied().filter(runs).filter(may_end);
    serial.ok_or_else(|| {
        format!("{id:?} was recalled, but it is no loan that may run twice, nor was it warned")
    })
}

struct Proposal<'a> {
    scenario: &'a Scenario,
    records: &'a Records,
    grant: &'a Grant,
    job: usize,
    node: usize,
    app: &'a App,
    ask: &'a Ask,
}

impl Proposal<'_> {
    fn check_node(&self, now: Millis) -> Checked {
        let config = &self.scenario.config;
        let node = self.records.nodes.get(&self.node);
        let node = node.filter(|node| node.id == self.grant.node);
        let node = node.ok_or("the node is gone")?;
        require(!node.draining, "the node is draining")?;
        let is_silent = now - node.last_heartbeat > config.heartbeat * 2;
        require(!is_silent, "the node has missed two heartbeats")?;
        let is_new = !self.records.occupants.contains_key(&self.grant.container);
        require(is_new, "the container's id is taken")
    }

    fn check_room(&self) -> Checked {
        let here = self.records.occupying().filter(|(_, it)| it.node == self.node);
        let free = self.records.nodes[&self.node].capacity - sum(here.map(|(_, it)| it.size));
        let fits = charge(&self.scenario.config, self.ask.size).fits_in(free);
        require(fits, "that overcommits the node")
    }

    fn check_ask(&self) -> Checked {
        let node = &self.scenario.nodes[self.node];
        let is_wanted = |place| self.ask.row(place).count > 0;
        let mut rows = rows_met(self.grant.locality, node);
        require(rows.all(is_wanted), "no more are wanted there")?;
        let is_allowed = match self.grant.locality {
            Locality::Host => true,
            Locality::Rack => self.ask.row(node.rack).relax_locality,
            Locality::Any => self.ask.row(Place::ANY).relax_locality,
        };
        require(is_allowed, "its locality is strict")?;
        let blacklist = &self.app.attempt.blacklist;
        let is_listed = blacklist.contains(&node.host) || blacklist.contains(&node.rack);
        require(!is_listed, "that is on its blacklist")?;
        let job = &self.scenario.jobs[self.job];
        let may_return = job.attempts > 1 && !self.app.has_restarted;
        let is_lent_master = self.ask.master && self.grant.loan;
        require(may_return || !is_lent_master, "its master could not be recalled")?;
        let wanted = job.partition_at(self.grant.key.priority, self.ask.master);
        let has_label = wanted == node.partition || wanted == PartitionId::DEFAULT;
        require(has_label, "the node lacks its label")
    }

    fn check_limits(&self) -> Checked {
        let config = &self.scenario.config;
        let size = charge(config, self.ask.size);
        let line = |leaf| iter::successors(Some(leaf), |id: &QueueId| config.queues[id.0].parent);
        let queue_of = |container: &Container| self.records.apps[&container.job].queue;
        // A ceiling of 100% is none, even while a node that shrank holds more than its size.
        let (label, whole) = self.partition();
        let bounds = config.bounds(label, whole);
        // No label here is exclusive, so a queue that has nothing of one may still use it.
        let is_guest = |ceiling| ceiling == Resources::ZERO && !label.is_empty();
        let is_capped = |ceiling| ceiling != whole && !is_guest(ceiling);
        for id in line(self.app.queue).filter(|id| is_capped(bounds[id.0].ceiling)) {
            let used = self.used(|it| line(queue_of(it)).any(|above| above == id));
            let fits = size.fits_in(self.share(bounds[id.0].ceiling, 1.0) - used);
            require(fits, "that passes a queue's ceiling")?;
        }

        let leaf = &config.queues[self.app.queue.0];
        let in_leaf = |container: &Container| queue_of(container) == self.app.queue;
        if self.ask.master && leaf.master_share.is_ceiling {
            // As in the Capacity Scheduler, the first master starts whatever its size.
            let masters = self.used(|it| in_leaf(it) && it.role == Role::Master);
            let limit = self.share(bounds[self.app.queue.0].ceiling, leaf.master_share.share);
            let fits = masters == Resources::ZERO || size.fits_in(limit - masters);
            require(fits, "that passes the share for masters")?;
        }

        // A user may be one container over, and the limit is at least one container.
        let user = |job: usize| &self.scenario.jobs[job].user;
        let is_labelled = self.scenario.nodes[self.node].partition != PartitionId::DEFAULT;
        if let Some(factor) = leaf.user_limit_factor.filter(|_| !is_labelled) {
            let lends = factor == 1.0 && !config.disabled.contains(&Method::Lending);
            if lends && self.grant.loan {
                return Ok(());
            }
            let counts = |it: &Container| !(lends && it.loan) && user(it.job) == user(self.job);
            let used = self.used(|it| in_leaf(it) && counts(it));
            let least = self.scenario.jobs[self.job].master_size.max(size).memory_mb();
            let limit = self.share(bounds[self.app.queue.0].guarantee, factor).memory_mb();
            let limit = limit.max((least as f64 * factor.max(1.0)) as i64);
            require(used.memory_mb() <= limit, "its user is over the limit")?;
        }
        Ok(())
    }

    fn is_in_partition(&self, node: usize) -> bool {
        self.scenario.nodes[node].partition == self.scenario.nodes[self.node].partition
    }

    /// What some of the containers in the node's partition use.
    fn used(&self, counts: impl Fn(&Container) -> bool) -> Resources {
        let live = self.records.live().map(|(_, container)| container);
        let counted = live.filter(|it| self.is_in_partition(it.node) && counts(it));
        charge(&self.scenario.config, sum(counted.map(|it| it.size)))
    }

    /// The label and the size of the node's partition.
    fn partition(&self) -> (&str, Resources) {
        let nodes = self.records.nodes.iter();
        let nodes = nodes.filter(|(node, _)| self.is_in_partition(**node));
        let position = (self.scenario.nodes[self.node].partition.0 as usize).checked_sub(1);
        let label = position.map_or("", |at| &self.scenario.labels[at]);
        (label, sum(nodes.map(|(_, node)| node.capacity)))
    }

    /// A share of `total`, rounded up to whole minimum allocations.
    fn share(&self, mut total: Resources, share: f64) -> Resources {
        let steps = self.scenario.config.minimum_allocation.0;
        for (amount, step) in total.0.iter_mut().zip(steps.map(|step| step.max(1))) {
            *amount = (*amount as f64 * share / step as f64).ceil() as i64 * step;
        }
        total
    }
}

/// Checks the engine after it has scheduled.
pub(crate) fn step(
    scenario: &Scenario,
    records: &Records,
    now: Millis,
    engine: &Engine,
) -> Checked {
    let findings = engine.report(Survey::audit());
    if let Some(finding) = findings.problems.first() {
        return Err(format!("the engine's audit says: {finding}"));
    }
    let will_rest = engine.next_wake().is_none_or(|wake| wake > now);
    require(will_rest, "the engine asks to be woken at once")?;
    for (&job, app) in &records.apps {
        let mut asks = app.attempt.asks.values();
        let is_waiting = asks.any(|ask| ask.row(Place::ANY).count > 0);
        if is_waiting != engine.wait(app_id(job)).is_some() {
            let fault =
                if is_waiting { "waits without a reason" } else { "has a reason, but no wait" };
            return Err(format!("{} {fault}", scenario.jobs[job].name.own));
        }
    }
    books(&scenario.config, records, &findings.books)
}

fn books(config: &Config, records: &Records, books: &Books) -> Checked {
    let mut on_node = BTreeMap::<usize, Resources>::new();
    let mut of_job = BTreeMap::<usize, Resources>::new();
    let mut containers = Vec::new();
    for (_, it) in records.occupying() {
        let charge = charge(config, it.size);
        let owner = it.ended.is_none().then_some(it.job);
        *on_node.entry(it.node).or_default() += charge;
        if let Some(job) = owner {
            *of_job.entry(job).or_default() += charge;
        }
        containers.push((it.id, (records.nodes[&it.node].id, owner.map(app_id), charge)));
    }
    let theirs = books.containers.iter();
    agree(theirs.map(|it| (it.container, (it.node, it.app, it.charge))), containers)?;

    let nodes = records.nodes.iter().map(|(node, it)| {
        let used = on_node.remove(node).unwrap_or_default();
        (it.id, (charge(config, it.capacity), used))
    });
    let theirs = books.nodes.iter();
    agree(theirs.map(|it| (it.node, (charge(config, it.capacity), it.used))), nodes)?;

    let apps = records.apps.keys();
    let apps = apps.map(|job| (app_id(*job), of_job.remove(job).unwrap_or_default()));
    agree(books.apps.iter().map(|it| (it.app, it.used)), apps)?;

    let asks = records.apps.iter().flat_map(|(&job, app)| {
        let asks = app.attempt.asks.iter();
        asks.map(move |(&key, ask)| ((app_id(job), key), ask.row(Place::ANY).count))
    });
    let theirs = books.apps.iter();
    let theirs = theirs.flat_map(|it| it.asks.iter().map(|ask| ((it.app, ask.key), ask.count)));
    agree(theirs, asks.filter(|&(_, count)| count > 0))
}

/// Whether both books have the same entries, in any order.
fn agree<K: Ord + Debug, V: PartialEq + Debug>(
    engine: impl IntoIterator<Item = (K, V)>,
    records: impl IntoIterator<Item = (K, V)>,
) -> Checked {
    let (mut engine, mut records) = (Vec::from_iter(engine), Vec::from_iter(records));
    for book in [&mut engine, &mut records] {
        book.sort_unstable_by(|one, other| one.0.cmp(&other.0));
    }
    let lines = 0..engine.len().max(records.len());
    let mut pairs = lines.map(|line| (engine.get(line), records.get(line)));
    match pairs.find(|(theirs, ours)| theirs != ours) {
        Some((theirs, ours)) => Err(format!("the engine has {theirs:?} for {ours:?}")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use frugal_scheduler::{AskKey, NodeId};

    use super::*;
    use crate::manager::Manager;

    const SCENARIO: &str = "set yarn.scheduler.capacity.root.default.maximum-capacity=50
                            node n count=2 memory=4G
                            job a";
    const KEY: AskKey = AskKey { priority: 0, request: 0 };

    /// The verdict on granting the job's master, once `spoil` has changed the records.
    fn verdict(spoil: fn(&mut Manager)) -> Checked {
        let scenario = Scenario::parse("test", SCENARIO).unwrap();
        let mut manager = Manager::new(&scenario);
        (0..2).for_each(|node| manager.add_node(node));
        manager.submit(0).unwrap();
        manager.start_attempt(0);
        spoil(&mut manager);
        let proposed = Grant {
            container: ContainerId(99),
            app: app_id(0),
            key: KEY,
            node: NodeId(0),
            locality: Locality::Any,
            loan: false,
        };
        grant(&scenario, &manager.records, manager.now, &proposed, 0)?;
        manager.schedule();
        manager.records.history[0].size = Resources::ZERO;
        step(&scenario, &manager.records, manager.now, &manager.engine)
    }

    fn ask<'a>(manager: &'a mut Manager) -> &'a mut Ask {
        let app = manager.records.apps.get_mut(&0).unwrap();
        app.attempt.asks.get_mut(&KEY).unwrap()
    }

    #[track_caller]
    fn assert_caught(cause: &str, spoil: fn(&mut Manager)) {
        let violation = verdict(spoil).unwrap_err();
        assert!(violation.contains(cause), "{violation}");
    }

    #[test]
    fn a_bad_grant_or_a_difference_in_the_books_is_caught() {
        assert_caught("missed two", |it| it.now = Millis(2001));
        assert_caught("draining", |it| it.node_heartbeat(0, true, 0.0));
        assert_caught("is gone", |it| it.remove_node(0));
        assert_caught("overcommits", |it| it.resize_node(0, 512));
        assert_caught("no more are wanted", |it| ask(it).rows.clear());
        assert_caught("strict", |it| {
            ask(it).rows.values_mut().for_each(|row| row.relax_locality = false)
        });
        assert_caught("blacklist", |it| {
            it.records.apps.values_mut().for_each(|app| app.attempt.blacklist.push(Place(1)))
        });
        assert_caught("ceiling", |it| {
            it.remove_node(1);
            ask(it).size = Resources::new(3072, 1);
        });
        assert_caught("the engine has", |_| {});
    }
}
