//! What happens on nodes.

use frugal_scheduler::{Millis, Outcome};

use super::{Cluster, Step};
use crate::scenario::{NodeHappening, Role};

/// After an idle time, the engine needs so many heartbeats to count every node as open again.
const WAKING_HEARTBEATS: u64 = 5;

impl Cluster<'_> {
    pub(super) fn happen_to_node(&mut self, node: usize, what: NodeHappening) {
        let now = self.now();
        let machine = &mut self.machines[node];
        match what {
            NodeHappening::Join => self.join(node),
            NodeHappening::Leave => self.lose(node),
            NodeHappening::Crash => {
                machine.power(false);
                let life = machine.life;
                self.plan(now + self.scenario.node_expiry, Step::NodeExpiry { node, life });
            }
            NodeHappening::Drain => machine.draining = true,
            NodeHappening::Resize { memory_mb } => self.manager.resize_node(node, memory_mb),
            NodeHappening::Speed(speed) => {
                machine.set_speed(now, speed);
                self.plan_exit(node);
            }
            NodeHappening::Break(after) => machine.fails_after = Some(after),
            NodeHappening::Mend => machine.fails_after = None,
            NodeHappening::Strain(most_tasks) => self.manager.strain_node(node, most_tasks),
        }
    }

    /// A node that is still registered has restarted, and lost what it ran.
    fn join(&mut self, node: usize) {
        self.lose(node);
        self.machines[node].power(true);
        self.manager.add_node(node);
        // Real nodes do not report in step.
        let (interval, nodes) = (self.scenario.config.heartbeat.0, self.machines.len() as u64);
        let phase = Millis(interval * (node as u64 + 1) / (nodes + 1));
        let life = self.machines[node].life;
        self.plan(self.now() + phase, Step::NodeHeartbeat { node, life });
    }

    pub(super) fn expire(&mut self, node: usize, life: u32) {
        if self.machines[node].life == life {
            self.lose(node);
        }
    }

    fn lose(&mut self, node: usize) {
        self.machines[node].power(false);
        let here = self.manager.records.live().filter(|(_, it)| it.node == node);
        let here = Vec::from_iter(here.map(|(serial, it)| (serial, it.job, it.role)));
        for &(container, ..) in &here {
            self.manager.interrupt(container);
        }
        self.manager.remove_node(node);
        for (_, job, role) in here {
            if role == Role::Master {
                self.retry(job);
            }
        }
    }

    pub(super) fn node_heartbeat(&mut self, node: usize, life: u32) {
        if self.machines[node].life == life {
            self.report_to_manager(node);
            let next = self.now() + self.scenario.config.heartbeat * (1 + self.idle_heartbeats());
            self.plan(next, Step::NodeHeartbeat { node, life });
        }
    }

    /// How many heartbeats can be left out, since the cluster is empty until the scenario's next step.
    fn idle_heartbeats(&self) -> u64 {
        let records = &self.manager.records;
        if !records.apps.is_empty() || !records.occupants.is_empty() {
            return 0;
        }
        let next = self.scripted.get(self.scripted.partition_point(|&at| at < self.now()));
        let idle = next.map_or(Millis(0), |&next| next - self.now());
        let heartbeats = idle.0 / self.scenario.config.heartbeat.0.max(1);
        // The engine would take a short gap for a backlog of its own.
        if heartbeats > 2 * WAKING_HEARTBEATS { heartbeats - WAKING_HEARTBEATS } else { 0 }
    }

    pub(super) fn report_to_manager(&mut self, node: usize) {
        let machine = &mut self.machines[node];
        if machine.is_up {
            let busy_vcores = machine.busy_vcores(self.manager.now);
            self.manager.node_heartbeat(node, machine.draining, busy_vcores);
        }
    }

    /// Call this after any change to a machine's tasks. A step planned earlier is then void.
    pub(super) fn plan_exit(&mut self, node: usize) {
        let machine = &mut self.machines[node];
        machine.planned_exit = machine.next_exit();
        if let Some(at) = machine.planned_exit {
            self.plan(at, Step::TaskExit { node });
        }
    }

    pub(super) fn collect_exits(&mut self, node: usize) {
        let now = self.now();
        if self.machines[node].planned_exit != Some(now) {
            return;
        }
        let exits = self.machines[node].take_exits(now);
        let mut has_room = false;
        for (container, failed) in exits {
            let job = self.manager.records.history[container.0].job;
            if self.outlasts_process(job, container) {
                self.carry_out_orders(job);
                continue;
            }
            has_room = true;
            let record = &self.manager.records.history[container.0];
            // A MapReduce task tells its master of a failure, and then exits with status 0.
            let shows = failed && !matches!(record.role, Role::Map | Role::Reduce);
            let outcome = if shows { Outcome::Failed } else { Outcome::Succeeded };
            self.manager.end(container, outcome);
            if let Some(master) = &mut self.runs[job].master {
                master.task_ended(now, container, node, failed);
            }
            self.carry_out_orders(job);
        }
        if has_room {
            // A NodeManager sends an extra heartbeat when a container ends.
            self.report_to_manager(node);
        }
        self.plan_exit(node);
    }
}
