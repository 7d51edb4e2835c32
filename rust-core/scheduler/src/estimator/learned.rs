//! What an estimator passes on: to the next engine, and to a node that comes back.

use frugal_model::{Millis, NodeId};
use serde::{Deserialize, Serialize};

use super::speed::Observations;
use super::{Estimator, Tally};
use crate::ledger::{Ledger, host_of};

const HOSTS_KEPT: usize = 2048;

/// Node speeds and recurring jobs, in a form that can be stored. It names no user and no job.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    hosts: Vec<Host>,
    /// Oldest first.
    jobs: Vec<(u64, Vec<Tally>)>,
}

/// What tasks have shown of one machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Host {
    pub(super) name: String,
    /// Its CPU's capacity by its agent's last facts, which tells whether it is still that machine.
    pub(super) probed: Option<f64>,
    pub(super) cpu: Observations,
    pub(super) disk: Observations,
}

impl Learned {
    pub(crate) fn with(mut self, mut present: Vec<Host>) -> Self {
        present.sort_by(|a, b| a.name.cmp(&b.name));
        self.hosts.append(&mut present);
        self.hosts.drain(..self.hosts.len().saturating_sub(HOSTS_KEPT));
        self
    }
}

impl Host {
    pub fn is_known(&self) -> bool {
        !(self.cpu.is_empty() && self.disk.is_empty())
    }
}

impl Estimator {
    /// Gives a new node what was learned of its host.
    pub fn open_node(&mut self, now: Millis, node: NodeId, name: &str) {
        let own = &mut self.nodes.entry(node).or_default().host;
        own.name = host_of(name).into();
        if let Some(at) = self.absent.iter().position(|host| host.name == own.name) {
            let mut stored = self.absent.remove(at);
            if !own.is_known() && !own.probed.is_some_and(|now| stored.was_another(now)) {
                stored.cpu.renew(now);
                stored.disk.renew(now);
                *own = Host { probed: own.probed.or(stored.probed), ..stored };
            }
        }
    }

    /// Keeps what was learned of its host, in case that comes back.
    pub fn forget_node(&mut self, node: NodeId) {
        if let Some(evidence) = self.nodes.remove(&node) {
            self.keep(evidence.host);
        }
    }

    fn keep(&mut self, host: Host) {
        if host.is_known() {
            self.absent.retain(|other| other.name != host.name);
            self.absent.push(host);
            self.absent.drain(..self.absent.len().saturating_sub(HOSTS_KEPT));
        }
    }

    /// What tasks have shown of a node, if anything.
    pub fn host(&self, node: NodeId) -> Option<&Host> {
        Some(&self.nodes.get(&node)?.host).filter(|host| host.is_known())
    }

    /// The hosts that have left and the jobs that have ended, of which it keeps a fixed number.
    pub fn past(&self) -> Learned {
        Learned { hosts: self.absent.clone(), jobs: self.last_runs.all() }
    }

    /// Takes on what another estimator learned, wherever this one knows nothing yet.
    pub fn restore(&mut self, now: Millis, learned: Learned, ledger: &mut Ledger) {
        learned.hosts.into_iter().rev().take(HOSTS_KEPT).rev().for_each(|host| self.keep(host));
        self.last_runs.restore(learned.jobs);
        let nodes =
            ledger.cluster().nodes().map(|node| (node.id, node.name.clone(), node.capacity));
        for (node, name, capacity) in Vec::from_iter(nodes) {
            self.open_node(now, node, &name);
            ledger.set_rating(node, self.rating(node, capacity));
        }
    }
}
