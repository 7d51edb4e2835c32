//! What is believed of a node before any task has ended on it.

use super::Speed;
use crate::{Millis, Resources};

/// The size of a node whose speed is taken to be 1.
const REFERENCE_MEMORY_MB: f64 = 8192.0;
/// Less CPU than this means idle containers, or a node that does not measure.
const IDLE_VCORES: f64 = 0.02;
/// Tasks that get less than this part of what tasks get elsewhere are short of CPU.
const SHORT: f64 = 0.6;
/// How many reports in a row must show that. Nodes measure only every third heartbeat, so a new
/// container's use shows late.
const REPORTS_TO_BELIEVE: u32 = 8;
/// CPU use is weak evidence, so it never lowers the speed by more than this.
const LEAST_PART_OF_A_CORE: f64 = 0.25;

/// The CPU that one task takes where it can get it: the most seen lately on any node, up to a core.
#[derive(Default)]
pub(super) struct Appetite {
    vcores: f64,
    seen_at: Millis,
}

impl Appetite {
    fn update(&mut self, now: Millis, vcores: f64, kept_for: Millis) -> f64 {
        if vcores.min(1.0) >= self.vcores || now > self.seen_at + kept_for {
            self.vcores = vcores.min(1.0);
            self.seen_at = now;
        }
        self.vcores
    }
}

/// What a node's reports of CPU use say about the cores that it really has.
#[derive(Default)]
pub(super) struct CpuUse {
    peak_vcores: f64,
    /// How many tasks that peak would feed.
    feeds: f64,
    /// The most tasks with which it was steadily short of CPU.
    short_with: f64,
    short_reports: u32,
}

impl CpuUse {
    /// Takes one heartbeat's report, and tells whether the prior has changed.
    pub fn observe(&mut self, report: Report, appetite: &mut Appetite, kept_for: Millis) -> bool {
        if report.tasks < 1.0 || !(IDLE_VCORES..f64::INFINITY).contains(&report.busy_vcores) {
            return false;
        }
        let before = self.cores();
        let each = report.busy_vcores / report.tasks;
        let wanted = appetite.update(report.at, each, kept_for);
        self.peak_vcores = self.peak_vcores.max(report.busy_vcores);
        self.feeds = self.peak_vcores / wanted;
        self.short_reports = match each < SHORT * wanted {
            true => self.short_reports.saturating_add(1),
            false => 0,
        };
        if self.short_reports >= REPORTS_TO_BELIEVE {
            self.short_with = self.short_with.max(report.tasks);
        }
        self.cores() != before
    }

    /// The cores that it has, if it never got past a level well below its tasks' needs.
    fn cores(&self) -> Option<f64> {
        (self.feeds < SHORT * self.short_with).then_some(self.feeds)
    }
}

/// The CPU that a node's containers use at one moment.
#[derive(Clone, Copy)]
pub(super) struct Report {
    pub at: Millis,
    pub busy_vcores: f64,
    /// Its busy tasks, counting no more than it has vcores.
    pub tasks: f64,
}

/// Newer machines have both more memory and faster cores, but memory grows far more, hence the
/// cube root.
pub(super) fn speed(capacity: Resources, cpu: &CpuUse) -> Speed {
    let by_size = (capacity.memory_mb().max(1) as f64 / REFERENCE_MEMORY_MB).cbrt();
    let cores = cpu.cores().unwrap_or(capacity.vcores().max(1) as f64);
    Speed::new(
        by_size * cores.clamp(LEAST_PART_OF_A_CORE, 1.0),
        cores.max(1.0),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The prior of each of some equal nodes, after steady reports of busy vcores and tasks.
    fn priors<const NODES: usize>(reports: [(f64, f64); NODES]) -> [Speed; NODES] {
        let mut appetite = Appetite::default();
        let mut nodes = reports.map(|_| CpuUse::default());
        for at in (0..20).map(Millis) {
            for (cpu, (busy_vcores, tasks)) in nodes.iter_mut().zip(reports) {
                let report = Report {
                    at,
                    busy_vcores,
                    tasks,
                };
                cpu.observe(report, &mut appetite, Millis(60));
            }
        }
        nodes.map(|cpu| speed(Resources::new(8192, 8), &cpu))
    }

    #[test]
    fn a_node_that_cannot_feed_its_tasks_is_marked_down() {
        let found = priors([(4.0, 4.0), (2.0, 6.0), (0.5, 1.0)]);
        assert_eq!(
            found,
            [(1.0, 8.0), (1.0, 2.0), (0.5, 1.0)].map(|(s, c)| Speed::new(s, c))
        );
    }

    #[test]
    fn tasks_that_need_little_cpu_anywhere_say_nothing() {
        assert_eq!(
            priors([(0.8, 4.0), (0.2, 1.0), (0.0, 3.0)]),
            [Speed::new(1.0, 8.0); 3]
        );
    }
}
