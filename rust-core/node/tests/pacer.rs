//! Ceilings, leases and energy, on small made-up machines. With `FRUGAL_TREES` set to a folder of
//! copies of real `proc/` and `sys/` trees, each of those is capped and restored too.

use std::path::PathBuf;
use std::{env, fs};

use frugal_node::boards;
use frugal_node::cpufreq::Cpufreq;
use frugal_node::meter::Meter;
use frugal_node::pacer::{Pacer, Setting};
use frugal_scheduler::Millis;
use frugal_scheduler::energy::Lease;
use tempfile::TempDir;

const POLICIES: &str = "sys/devices/system/cpu/cpufreq";

/// A machine of four cores, whose one application has one container: the session 70.
struct Machine {
    root: TempDir,
    setting: Setting,
    pacer: Pacer,
    now: Millis,
    ticks: [u64; 2],
}

impl Machine {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let setting = Setting {
            root: root.path().into(),
            file: root.path().join("ceilings.json"),
            profile: Some("odroid-hc2".into()),
            paces: true,
            jobs: [("a".into(), vec![Some(70)])].into(),
        };
        Self { root, setting, pacer: Pacer::default(), now: Millis(1000), ticks: [0, 0] }
    }

    /// Its operator has held the big cores to 1900 MHz.
    fn big_little() -> Self {
        let machine = Self::new();
        machine.policy(0, 1400, 1400, "200000 600000 1000000 1400000");
        machine.policy(4, 1900, 2000, "200000 900000 1300000 1900000 2000000");
        machine
    }

    fn file(&self, path: &str, text: impl ToString) -> PathBuf {
        let path = self.root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text.to_string()).unwrap();
        path
    }

    fn policy(&self, nth: u32, ceiling_mhz: u32, highest_mhz: u32, table: &str) -> PathBuf {
        let file = |name, text: String| self.file(&format!("{POLICIES}/policy{nth}/{name}"), text);
        file("scaling_min_freq", "600000".into());
        file("cpuinfo_max_freq", format!("{highest_mhz}000"));
        if !table.is_empty() {
            file("scaling_available_frequencies", table.into());
        }
        file("scaling_max_freq", format!("{ceiling_mhz}000"))
    }

    fn ceilings(&self) -> Vec<u32> {
        let cpufreq = Cpufreq::new(self.root.path(), &self.setting.file);
        cpufreq.policies().iter().map(|policy| policy.khz / 1000).collect()
    }

    /// Three seconds pass, in which the container and a stranger each use so many cores.
    fn look(&mut self, cores: [u64; 2]) {
        self.now = self.now + Millis(3000);
        for (at, session) in [70, 90].into_iter().enumerate() {
            self.ticks[at] += 300 * cores[at];
            let stat =
                format!("{session} (a) b) S 1 1 {session} 0 0 0 0 0 0 0 {} 0 0 0", self.ticks[at]);
            self.file(&format!("proc/{session}/stat"), stat);
        }
        let moved = self.ticks[0] << 20;
        self.file("proc/70/io", format!("rchar: {moved}\nwchar: 0\nwrite_bytes: 0\n"));
        let all = self.ticks[0] + self.ticks[1];
        self.file("proc/stat", format!("cpu  {all} 0 0 999 9 0 0\ncpu0\ncpu1\ncpu2\ncpu3\nintr 5"));
        self.pacer.look(self.now, &self.setting);
    }

    fn lease(&mut self, needs: &[(&str, u32)]) -> Vec<u32> {
        self.look([1, 0]);
        let mhz = needs.iter().map(|&(job, mhz)| (job.into(), mhz)).collect();
        let lease = Lease { mhz, for_ms: Millis(10_000), is_fleeting: false };
        self.pacer.obey(self.now, &self.setting, lease);
        self.ceilings()
    }
}

#[test]
fn each_cluster_takes_its_next_step_and_never_more_than_was_found() {
    let mut machine = Machine::big_little();
    assert_eq!(machine.lease(&[("a", 900)]), [1000, 900]);
    assert_eq!(machine.pacer.post.profile.as_ref().unwrap().top().mhz, 1900);
    assert_eq!(machine.lease(&[("a", 2000)]), [1400, 1900]);
    assert_eq!(machine.lease(&[("a", 1)]), [600, 900]);
    assert_eq!(machine.lease(&[]), [1400, 1900]);
    assert!(!machine.setting.file.exists());
}

#[test]
fn intel_pstate_takes_any_frequency_from_its_least() {
    let mut machine = Machine::new();
    for cpu in 0..3 {
        machine.policy(cpu, 3400, 3400, "");
    }
    assert_eq!(machine.lease(&[("a", 1300)]), [1300; 3]);
    assert_eq!(machine.lease(&[("a", 100)]), [600; 3]);
}

#[test]
fn the_highest_need_wins_and_a_job_that_is_not_named_needs_all() {
    let mut machine = Machine::big_little();
    assert_eq!(machine.lease(&[("a", 900)]), [1000, 900]);
    machine.setting.jobs.insert("b".into(), Vec::new());
    machine.look([1, 0]);
    assert_eq!(machine.ceilings(), [1400, 1900]);
    assert_eq!(machine.lease(&[("a", 900), ("b", 1300)]), [1400, 1300]);
}

#[test]
fn a_container_is_paced_before_it_has_a_process_and_an_idle_node_is_not() {
    let mut machine = Machine::big_little();
    machine.setting.jobs.insert("a".into(), vec![None]);
    assert_eq!(machine.lease(&[("a", 900)]), [1000, 900]);
    machine.setting.jobs.insert("a".into(), Vec::new());
    assert_eq!(machine.lease(&[("a", 900)]), [1400, 1900]);
}

#[test]
fn a_cap_lifts_when_the_scheduler_falls_silent_or_the_agent_stops() {
    let mut machine = Machine::big_little();
    machine.lease(&[("a", 900)]);
    let silence = [(); 4].map(|()| (machine.look([1, 0]), machine.ceilings()[1]).1);
    assert_eq!(silence, [900, 900, 900, 1900]);

    machine.lease(&[("a", 900)]);
    machine.setting.paces = false;
    machine.look([1, 0]);
    assert_eq!(machine.ceilings(), [1400, 1900]);
}

#[test]
fn a_cap_lifts_for_work_outside_yarn() {
    let mut machine = Machine::big_little();
    machine.lease(&[("a", 900)]);
    machine.look([1, 1]);
    machine.look([1, 1]);
    assert_eq!((machine.ceilings()[1], machine.lease(&[("a", 900)])[1]), (1900, 1900));
    (0..10).for_each(|_| machine.look([1, 0]));
    assert_eq!(machine.lease(&[("a", 900)])[1], 900);
}

#[test]
fn the_agent_after_a_killed_one_restores_unless_the_machine_was_rebooted() {
    let restart = |damage: &dyn Fn(&Machine)| {
        let mut machine = Machine::big_little();
        machine.lease(&[("a", 900)]);
        damage(&machine);
        (machine.pacer, machine.setting.paces) = (Pacer::default(), false);
        machine.look([0, 0]);
        assert!(!machine.setting.file.exists());
        machine.ceilings()
    };
    assert_eq!(restart(&|_| ()), [1400, 1900]);
    assert_eq!(restart(&|it| drop(it.file("ceilings.json", "{"))), [1400, 2000]);
    assert_eq!(restart(&|it| drop(it.file("proc/sys/kernel/random/boot_id", 2))), [1000, 900]);
}

#[test]
fn a_read_only_tree_is_named_and_left_alone() {
    let mut machine = Machine::big_little();
    let file = machine.policy(4, 1900, 2000, "");
    let mut permissions = fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(file, permissions).unwrap();
    assert_eq!(machine.lease(&[("a", 900)]), [1400, 1900]);
    assert!(
        machine.pacer.post.problem.unwrap().ends_with("policy4/scaling_max_freq cannot be written")
    );
}

#[test]
fn modelled_energy_is_shared_out_by_cpu_time_and_idle_power_by_containers() {
    let mut machine = Machine::new();
    machine.setting.paces = false;
    machine.look([0, 0]);
    machine.look([1, 1]);
    let post = machine.pacer.post;
    let (idle, dynamic) = (3.0 * 3.89, 3.0 * (13.2 - 3.89) / 2.0);
    assert!(!post.draw.unwrap().is_measured);
    assert!((post.joules - idle - dynamic).abs() < 1e-9);
    let job = post.jobs["a"];
    assert!((job.joules - idle - dynamic / 2.0).abs() < 1e-9);
    assert_eq!(
        (job.demand.cpu_ms, job.demand.short_ms, job.demand.streamed_mb),
        (3000.0, 3000.0, 300.0)
    );
}

#[test]
fn a_machine_of_which_nothing_is_known_posts_nothing() {
    let mut machine = Machine::new();
    (machine.setting.paces, machine.setting.profile) = (false, None);
    (0..9).for_each(|_| machine.look([1, 0]));
    assert_eq!((machine.pacer.is_due, machine.pacer.post), (false, Default::default()));
}

#[test]
fn rapl_wraps_and_a_core_is_not_added_to_its_package() {
    let (machine, mut meter) = (Machine::new(), Meter::default());
    let mut watts_at = |microjoules: u64| {
        for (zone, name) in [("0", "package-0"), ("0:0", "core")] {
            let file = |file| format!("sys/class/powercap/intel-rapl:{zone}/{file}");
            machine.file(&file("name"), name);
            machine.file(&file("max_energy_range_uj"), 100_000_000);
            machine.file(&file("energy_uj"), microjoules);
        }
        meter.watts(machine.root.path(), 2.0)
    };
    assert_eq!(
        [70_000_000, 90_000_000, 20_000_000].map(&mut watts_at),
        [None, Some(10.0), Some(15.0)]
    );
}

#[test]
fn a_supplys_chip_comes_before_a_pi_5s_rails() {
    use std::os::unix::fs::PermissionsExt;
    let machine = Machine::new();
    machine.file("proc/device-tree/model", "Raspberry Pi 5 Model B Rev 1.0\0");
    let rails = "VDD_CORE_A current(7)=2.0A\n VDD_CORE_V volt(15)=0.5V\n EXT5V_V volt(24)=5.1V";
    let tool = machine.file("usr/bin/vcgencmd", format!("#!/bin/sh\necho '{rails}'\n"));
    fs::set_permissions(tool, fs::Permissions::from_mode(0o755)).unwrap();
    let watts = || Meter::default().watts(machine.root.path(), 1.0).unwrap();
    assert!((watts() - 1.733).abs() < 1e-3);

    machine.file("sys/class/hwmon/hwmon3/name", "ina219");
    machine.file("sys/class/hwmon/hwmon3/power1_input", 4_500_000);
    assert_eq!(watts(), 4.5);
}

#[test]
fn a_profile_is_read_as_people_save_it_or_its_fault_is_named() {
    let machine = Machine::new();
    let read = |text: &str| boards::read(machine.file("board.json", text).to_str().unwrap());
    for name in boards::NAMES {
        let profile = boards::read(name).unwrap();
        let mut reversed = profile.clone();
        reversed.steps.reverse();
        let text = serde_json::to_string_pretty(&reversed).unwrap().replace('\n', "\r\n");
        assert_eq!(read(&format!("\u{feff}{text}")).unwrap().top(), profile.top());
    }
    assert!(
        read(r#"{"version": 2, "idle_watts": 1, "steps": []}"#)
            .unwrap_err()
            .contains("version is 2")
    );
    assert!(boards::read("pi-6").unwrap_err().contains("pi-5"));
}

#[test]
fn real_trees_are_capped_and_restored() {
    let made = Machine::big_little();
    let real = env::var_os("FRUGAL_TREES").into_iter().flat_map(|it| fs::read_dir(it).unwrap());
    for root in real.map(|entry| entry.unwrap().path()).chain([made.root.path().into()]) {
        let mut cpufreq = Cpufreq::new(&root, &made.setting.file);
        let found = cpufreq.policies().to_vec();
        cpufreq.cap(1300).unwrap();
        let capped = cpufreq.policies();
        println!(
            "{root:?}: {} policies, {:?} MHz, capped to {:?}",
            found.len(),
            cpufreq.range_mhz(),
            capped.first().map(|it| it.khz)
        );
        assert!(capped.iter().all(|policy| (1_300_000..=1_400_000).contains(&policy.khz)));
        cpufreq.restore().unwrap();
        assert_eq!(cpufreq.policies(), found);
    }
}
