//! What the CPU use in a node's heartbeats says about the cores that it really has.
//!
//! A container that has just started wants a whole core. If new containers get much less, and the
//! node's use then sits at one level, something caps it: a quota, or a neighbour. The same holds
//! when its tasks keep overrunning while they get much less than a core each.

use std::mem;

use crate::ledger::Load;

/// Less than this means idle containers, or a node that does not measure.
const IDLE_VCORES: f64 = 0.05;
/// Containers that get less than this part of a core each are short of CPU.
const SHORT: f64 = 0.7;
/// Use is level when its mean is this part of its peak.
const LEVEL: f64 = 0.7;
/// How many reports are judged together. Nodes measure only every third heartbeat.
const REPORTS_JUDGED: u32 = 15;
/// The weight of one report in the recent use.
const NEWEST_PART: f64 = 1.0 / 6.0;
/// So many tasks in a row must overrun before the node's CPU is blamed.
const OVERRUNS: u32 = 2;

/// The reports that follow a launch.
#[derive(Default)]
struct Trial {
    launched: u64,
    reports: u32,
    peak: f64,
    sum: f64,
}

#[derive(Default)]
pub(super) struct CpuUse {
    ceiling: Option<f64>,
    /// A running mean of the reports that were not idle.
    recent: Option<f64>,
    overruns: u32,
    launches: u64,
    trial: Option<Trial>,
}

impl CpuUse {
    /// The cores to which the node seems to be held.
    pub fn ceiling(&self) -> Option<f64> {
        self.ceiling
    }

    /// Takes one heartbeat's report, and tells whether the ceiling has changed.
    pub fn observe(&mut self, busy_vcores: f64, load: &Load, vcores: i64) -> bool {
        let before = self.ceiling;
        let launched = load.launches - mem::replace(&mut self.launches, load.launches);
        if load.tasks == 0 {
            self.trial = None;
        } else if launched > 0 {
            self.trial.get_or_insert_default().launched += launched;
        }
        if !(IDLE_VCORES..f64::INFINITY).contains(&busy_vcores) {
            return false;
        }

        let recent = self.recent.get_or_insert(busy_vcores);
        *recent += NEWEST_PART * (busy_vcores - *recent);
        // Reports are noisy, so a ceiling goes only when the tasks are fed. Otherwise it rises.
        let is_fed = busy_vcores >= SHORT * f64::from(load.tasks).min(vcores as f64);
        self.ceiling.take_if(|ceiling| is_fed && busy_vcores * SHORT > *ceiling);
        if self.ceiling.is_some_and(|ceiling| *recent * SHORT > ceiling) {
            self.ceiling = self.recent;
        }
        if let Some(trial) = &mut self.trial {
            trial.reports += 1;
            trial.peak = trial.peak.max(busy_vcores);
            trial.sum += busy_vcores;
        }
        if let Some(trial) = self.trial.take_if(|trial| trial.reports == REPORTS_JUDGED) {
            let wanted = (trial.launched as f64).min(load.tasks.into()).min(vcores as f64);
            let mean = trial.sum / f64::from(trial.reports);
            if trial.peak < SHORT * wanted && mean > LEVEL * trial.peak {
                self.ceiling = Some(trial.peak);
            }
        }
        self.ceiling != before
    }

    /// Notes whether a task that has ended here had overrun, and tells whether the ceiling has
    /// changed. `load` still counts that task.
    pub fn observe_end(&mut self, overran: bool, load: &Load, vcores: i64) -> bool {
        self.overruns = if overran { self.overruns + 1 } else { 0 };
        let wanted = f64::from(load.tasks).min(vcores as f64);
        let is_starved = self.overruns >= OVERRUNS
            && self
                .recent
                .is_some_and(|recent| recent < SHORT * wanted.min(self.ceiling.unwrap_or(wanted)));
        if is_starved {
            self.ceiling = self.recent;
        }
        is_starved
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ceiling of an 8-vcore node after spells of so many reports, busy vcores and containers.
    fn ceiling(spells: &[(usize, f64, u32)]) -> Option<f64> {
        let mut cpu_use = CpuUse::default();
        let mut load = Load::default();
        for &(reports, busy_vcores, containers) in spells {
            load.launches += u64::from(containers.saturating_sub(load.tasks));
            load.tasks = containers;
            for _ in 0..reports {
                cpu_use.observe(busy_vcores, &load, 8);
            }
        }
        cpu_use.ceiling()
    }

    #[test]
    fn level_use_far_below_what_new_containers_want_is_a_ceiling() {
        assert_eq!(ceiling(&[(3, 0.0, 6), (20, 2.0, 6)]), Some(2.0));
        assert_eq!(ceiling(&[(20, 0.3, 1)]), Some(0.3));
    }

    #[test]
    fn fed_idle_and_bursty_containers_show_none() {
        assert_eq!(ceiling(&[(20, 3.8, 4)]), None);
        assert_eq!(ceiling(&[(20, 8.0, 20)]), None);
        assert_eq!(ceiling(&[(20, 0.01, 4)]), None);
        assert_eq!(ceiling(&[(3, 2.0, 4), (20, 0.3, 4)]), None);
        assert_eq!(ceiling(&[(15, 4.0, 4), (60, 0.5, 4)]), None);
    }

    #[test]
    fn a_spike_among_starved_tasks_leaves_the_ceiling() {
        assert_eq!(ceiling(&[(20, 0.15, 6), (3, 0.25, 6), (3, 0.1, 6)]), Some(0.15));
    }

    #[test]
    fn tasks_that_keep_overrunning_on_little_cpu_show_a_ceiling() {
        let (mut cpu_use, mut load) = (CpuUse::default(), Load::default());
        load.tasks = 6;
        cpu_use.observe(0.15, &load, 8);
        let changes = [true, false, true, true].map(|it| cpu_use.observe_end(it, &load, 8));
        assert_eq!((changes, cpu_use.ceiling()), ([false, false, false, true], Some(0.15)));
    }

    #[test]
    fn a_ceiling_follows_the_node_down_and_lifts_when_use_passes_it() {
        assert_eq!(ceiling(&[(20, 2.0, 6), (1, 0.0, 0), (20, 0.5, 2)]), Some(0.5));
        assert_eq!(ceiling(&[(20, 0.5, 4), (1, 3.0, 4)]), None);
    }
}
