//! What is believed of a node before any task has ended on it: from its agent's facts, else from
//! its size and the CPU use in its heartbeats.

use frugal_model::{Cores, Disk, Hardware, Resources, Source, Speed};

use super::cpu_use::CpuUse;
use crate::ledger::Rating;

/// The size of a node without an agent whose speed is taken to be 1.
const REFERENCE_MEMORY_MB: f64 = 8192.0;
/// CPU use is weak evidence, so it never lowers the speed by more than this.
const LEAST_PART_OF_A_CORE: f64 = 0.1;

/// One core's 7-zip score for each GHz, from the results of the sbc-bench project. The A7's and
/// the A55's are inferred from boards that also have big cores.
const SCORE_PER_GHZ: [(&str, f64); 6] = [
    ("Cortex-A7", 520.0),
    ("Cortex-A15", 860.0),
    ("Cortex-A53", 780.0),
    ("Cortex-A55", 850.0),
    ("Cortex-A72", 1108.0),
    ("Cortex-A76", 1330.0),
];
/// Assumed for any other design, and for a core whose frequency is unknown.
const OTHER_SCORE_PER_GHZ: f64 = 1200.0;
const OTHER_MHZ: u32 = 1500;
/// The score of one core of a Raspberry Pi 4B, which is speed 1.
const REFERENCE_SCORE: f64 = 1662.0;
const REFERENCE_MBIT: f64 = 1000.0;
/// What a core's second thread adds.
const EXTRA_THREAD: f64 = 0.25;
/// Firmware hides how far it has throttled a board, so this is a guess for tasks to correct.
const THROTTLED: f64 = 0.6;

pub(super) fn rating(capacity: Resources, cpu_use: &CpuUse, hardware: Option<&Hardware>) -> Rating {
    let (cpu, cpu_source) = match hardware.and_then(probed_cpu) {
        Some(cpu) => (cpu, Source::Agent),
        None => guessed_cpu(capacity, cpu_use),
    };
    let disk = hardware.and_then(|hardware| hardware.disk).map(disk_speed);
    let link_mbit = hardware.and_then(|hardware| hardware.link_mbit).filter(|&mbit| mbit > 0);
    let backed = hardware.and_then(|it| it.allowance).map(|it| it.vcores.cast_signed());
    Rating {
        cpu,
        cpu_source,
        // Tasks share a disk from the first.
        disk: Speed::new(disk.unwrap_or(cpu.one_task), 1.0),
        disk_source: disk.map_or(Source::Assumed, |_| Source::Agent),
        network: link_mbit.map(|mbit| f64::from(mbit) / REFERENCE_MBIT),
        most_tasks: hardware.and_then(|it| it.strain).map_or(u32::MAX, |it| it.most_tasks.max(1)),
        unbacked_vcores: backed.map_or(0, |backed| (capacity.vcores() - backed).max(0)),
    }
}

/// For when nodes are not told apart.
pub(super) fn equal(capacity: Resources) -> Rating {
    let alike = Resources::new(REFERENCE_MEMORY_MB as i64, capacity.vcores());
    rating(alike, &CpuUse::default(), None)
}

/// Newer machines have both more memory and faster cores, but memory grows far more, hence the
/// cube root.
fn guessed_cpu(capacity: Resources, cpu_use: &CpuUse) -> (Speed, Source) {
    let by_size = (capacity.memory_mb().max(1) as f64 / REFERENCE_MEMORY_MB).cbrt();
    match cpu_use.ceiling() {
        Some(cores) => {
            let one_task = by_size * cores.clamp(LEAST_PART_OF_A_CORE, 1.0);
            (Speed::new(one_task, cores.max(1.0)), Source::CpuUse)
        }
        None => (Speed::new(by_size, capacity.vcores().max(1) as f64), Source::Size),
    }
}

fn probed_cpu(hardware: &Hardware) -> Option<Speed> {
    let groups = || hardware.cores.iter().filter(|cores| cores.count > 0);
    let fastest = groups().map(core_speed).max_by(f64::total_cmp)?;
    let all = groups().map(|cores| {
        let extra_threads = cores.threads.saturating_sub(cores.count);
        core_speed(cores) * (f64::from(cores.count) + EXTRA_THREAD * f64::from(extra_threads))
    });
    let quota = hardware.cpu_quota.filter(|&quota| quota > 0.0);
    let capacity =
        all.sum::<f64>().min(quota.map_or(f64::INFINITY, |quota| quota.max(0.01) * fastest));
    let heat = if hardware.throttled == Some(true) { THROTTLED } else { 1.0 };
    Some(Speed { one_task: heat * fastest.min(capacity), capacity: heat * capacity })
}

fn core_speed(cores: &Cores) -> f64 {
    let known = SCORE_PER_GHZ.iter().find(|(design, _)| cores.design.as_deref() == Some(design));
    let per_ghz = known.map_or(OTHER_SCORE_PER_GHZ, |&(_, score)| score);
    let mhz = cores.max_mhz.filter(|&mhz| mhz > 0).unwrap_or(OTHER_MHZ);
    per_ghz * f64::from(mhz) / 1000.0 / REFERENCE_SCORE
}

/// Against a microSD card. These are assumptions, and below the drives' rated ratios because a
/// task does more than read.
fn disk_speed(disk: Disk) -> f64 {
    match disk {
        Disk::SdCard => 1.0,
        Disk::Emmc => 2.5,
        Disk::Hdd => 3.0,
        Disk::Ssd => 8.0,
        Disk::Nvme => 16.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Allowance;

    fn board(groups: &[(u32, &str, u32)]) -> Hardware {
        let cores = groups.iter().map(|&(count, design, mhz)| Cores {
            count,
            threads: count,
            design: Some(design.into()),
            max_mhz: Some(mhz),
        });
        Hardware { cores: cores.collect(), ..Hardware::default() }
    }

    #[test]
    fn vcores_beyond_a_machines_threads_do_not_count_as_cores() {
        let allowance =
            Allowance { memory_mb: 1280, vcores: 2, configured_mb: 8192, configured_vcores: 8 };
        let hardware = Hardware { allowance: Some(allowance), ..board(&[(2, "Cortex-A72", 1500)]) };
        let found = rating(Resources::new(1280, 8), &CpuUse::default(), Some(&hardware));
        assert_eq!((found.cpu.cores(), found.unbacked_vcores), (2.0, 6));
    }

    #[test]
    fn boards_are_rated_near_their_published_scores() {
        let boards = [
            (board(&[(4, "Cortex-A53", 1200)]), 977.0, 2970.0),
            (board(&[(4, "Cortex-A76", 2400)]), 3196.0, 11010.0),
            (board(&[(4, "Cortex-A15", 2000), (4, "Cortex-A7", 1400)]), 1724.0, 8330.0),
        ];
        let pi_4 = probed_cpu(&board(&[(4, "Cortex-A72", 1500)])).unwrap();
        for (hardware, one_core, all_cores) in boards {
            let speed = probed_cpu(&hardware).unwrap();
            let error = |found: f64, published: f64| (found / published - 1.0).abs();
            assert!(error(speed.one_task / pi_4.one_task, one_core / 1662.0) < 0.1);
            assert!(error(speed.capacity / pi_4.capacity, all_cores / 5530.0) < 0.1);
        }
    }

    #[test]
    fn a_quota_below_one_core_makes_one_slow_core() {
        let hardware = Hardware { cpu_quota: Some(0.5), ..board(&[(4, "Cortex-A72", 1500)]) };
        assert_eq!(probed_cpu(&hardware), Some(Speed::new(0.5, 1.0)));
    }

    #[test]
    fn an_agent_that_finds_nothing_leaves_the_guess_by_size() {
        let found = rating(Resources::new(1024, 4), &CpuUse::default(), Some(&Hardware::default()));
        assert_eq!((found.cpu, found.cpu_source), (Speed::new(0.5, 4.0), Source::Size));
    }
}
