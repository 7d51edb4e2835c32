//! Small made-up machines, and what the probe finds in them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use frugal_scheduler::{Cores, Disk, Hardware};
use tempfile::TempDir;

const CPU: &str = "sys/devices/system/cpu";

struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn place(&self, path: &str) -> PathBuf {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn file(&self, path: &str, text: &str) -> &Self {
        fs::write(self.place(path), format!("{text}\n")).unwrap();
        self
    }

    fn files(&self, folder: &str, files: &[(&str, &str)]) -> &Self {
        for (name, text) in files {
            self.file(&format!("{folder}/{name}"), text);
        }
        self
    }

    fn link(&self, path: &str, target: &str) -> &Self {
        symlink(self.place(target), self.place(path)).unwrap();
        self
    }

    fn arm(&self, parts: &[&str]) -> &Self {
        let blocks = parts.iter().enumerate().map(|(cpu, part)| {
            format!("processor\t: {cpu}\nCPU implementer\t: 0x41\nCPU part\t: {part}\n\n")
        });
        self.file("proc/cpuinfo", &blocks.collect::<String>())
    }

    fn probe(&self) -> Hardware {
        frugal_node::probe(self.0.path(), &[])
    }

    fn disk(&self, folders: &[&str]) -> Option<Disk> {
        let folders: Vec<PathBuf> = folders.iter().map(PathBuf::from).collect();
        frugal_node::probe(self.0.path(), &folders).disk
    }
}

fn cores(count: u32, threads: u32, design: &str, max_mhz: Option<u32>) -> Cores {
    let design = Some(design.to_owned());
    Cores { count, threads, design, max_mhz }
}

#[test]
fn big_cores_come_first_even_at_a_lower_frequency() {
    let board = Machine::new();
    board.arm(&["0xd03", "0xd03", "0xd03", "0xd08"]).files(
        &format!("{CPU}/cpufreq"),
        &[
            ("policy0/related_cpus", "0 1 2"),
            ("policy0/cpuinfo_max_freq", "1416000"),
            ("policy3/related_cpus", "3"),
            ("policy3/cpuinfo_max_freq", "1800000"),
            ("policy3/scaling_max_freq", "1200000"),
        ],
    );
    assert_eq!(
        board.probe().cores,
        [cores(1, 1, "Cortex-A72", Some(1200)), cores(3, 3, "Cortex-A53", Some(1416))]
    );
}

#[test]
fn an_old_kernel_names_the_design_once_and_has_no_policy_folders() {
    let board = Machine::new();
    let cpuinfo = "Processor : ARMv7\nprocessor : 0\n\nprocessor : 1\n\n\
                   CPU implementer : 0x41\nCPU part : 0xc0f";
    board
        .file("proc/cpuinfo", cpuinfo)
        .file(&format!("{CPU}/cpu0/cpufreq/cpuinfo_max_freq"), "1700000")
        .link(&format!("{CPU}/cpu1/cpufreq"), &format!("{CPU}/cpu0/cpufreq"));
    assert_eq!(board.probe().cores, [cores(2, 2, "Cortex-A15", Some(1700))]);
}

#[test]
fn x86_without_cpufreq_or_topology_is_read_from_cpuinfo() {
    let threads = [(0, 1199.7), (0, 2399.8), (1, 1200.0), (1, 1200.0)];
    let blocks = threads.iter().enumerate().map(|(cpu, (socket, mhz))| {
        format!(
            "processor: {cpu}\nmodel name: Xeon   E5\ncpu MHz: {mhz}\n\
             physical id: {socket}\ncore id: 0\n\n"
        )
    });
    let server = Machine::new();
    server.file("proc/cpuinfo", &blocks.collect::<String>());
    assert_eq!(server.probe().cores, [cores(2, 4, "Xeon E5", Some(2400))]);
}

#[test]
fn only_cpus_that_are_online_and_in_the_cpuset_count() {
    let board = Machine::new();
    board
        .arm(&["0xd05"; 6])
        .file("proc/self/status", "Name:\tjava\nCpus_allowed_list:\t1-3,5")
        .files(
            CPU,
            &[
                ("online", "0-4"),
                ("cpu2/topology/thread_siblings_list", "2-3"),
                ("cpu3/topology/thread_siblings_list", "2-3"),
            ],
        );
    assert_eq!(board.probe().cores, [cores(2, 3, "Cortex-A55", None)]);
}

#[test]
fn a_copy_saved_on_windows_reads_the_same() {
    let board = Machine::new();
    let cpuinfo = "\u{feff}processor : 0\r\nCPU implementer : 0x41\r\nCPU part : 0xd0b\r";
    board.file("proc/cpuinfo", cpuinfo);
    assert_eq!(board.probe().cores, [cores(1, 1, "Cortex-A76", None)]);
}

#[test]
fn files_that_make_no_sense_leave_everything_unknown() {
    let machine = Machine::new();
    for nonsense in ["", "\0\u{7f}:", "0-4000000000", "-1", "MemTotal: 0 kB"] {
        for file in ["cpuinfo", "meminfo", "self/status", "self/cgroup", "self/mountinfo"] {
            machine.file(&format!("proc/{file}"), nonsense);
        }
        machine.file(&format!("{CPU}/online"), nonsense);
        assert_eq!(machine.probe(), Hardware::default(), "{nonsense:?}");
    }
}

fn limits(machine: &Machine) -> (Option<f64>, Option<u64>) {
    let found = machine.file("proc/meminfo", "MemTotal:  4194304 kB").probe();
    (found.cpu_quota, found.memory_mb)
}

fn cgroup_v2(membership: &str) -> Machine {
    let machine = Machine::new();
    let mount = "30 1 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw";
    machine.files("proc/self", &[("cgroup", membership), ("mountinfo", mount)]);
    machine
}

#[test]
fn the_tightest_of_nested_v2_limits_binds() {
    let machine = cgroup_v2("0::/hadoop.slice/nm.service");
    machine.files(
        "sys/fs/cgroup/hadoop.slice",
        &[
            ("cpu.max", "150000 100000"),
            ("memory.max", "max"),
            ("nm.service/cpu.max", "200000 100000"),
            ("nm.service/memory.max", "1073741824"),
            ("other.service/cpu.max", "1000 100000"),
        ],
    );
    assert_eq!(limits(&machine), (Some(1.5), Some(1024)));
}

#[test]
fn a_v2_container_finds_its_limits_at_the_top() {
    let container = cgroup_v2("0::/");
    let files = [("cpu.max", "15000 100000"), ("memory.max", "8589934592")];
    container.files("sys/fs/cgroup", &files);
    assert_eq!(limits(&container), (Some(0.15), Some(4096)));

    container.file("sys/fs/cgroup/cpu.max", "max 100000");
    assert_eq!(limits(&container).0, None);
}

#[test]
fn a_v1_container_finds_its_limits_under_a_path_of_the_host() {
    let container = Machine::new();
    let mounts = "1 0 0:1 /docker/ab /cg/cpuset ro - cgroup cgroup rw,cpuset\n\
                  2 0 0:2 /docker/ab /cg/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n\
                  3 0 0:3 /docker/ab /cg/memory ro - cgroup cgroup rw,memory\n\
                  4 0 0:4 / /cg/unified ro - cgroup2 cgroup2 rw";
    let cgroups = "0::/\n3:cpuset:/docker/ab\n2:cpu,cpuacct:/docker/ab\n1:memory:/docker/ab";
    container.files("proc/self", &[("cgroup", cgroups), ("mountinfo", mounts)]);
    container.files(
        "cg",
        &[
            ("cpu,cpuacct/cpu.cfs_quota_us", "-1"),
            ("cpu,cpuacct/cpu.cfs_period_us", "50000"),
            ("memory/memory.limit_in_bytes", "9223372036854771712"),
        ],
    );
    assert_eq!(container.probe().memory_mb, None);
    assert_eq!(limits(&container), (None, Some(4096)));

    container
        .file("cg/cpu,cpuacct/cpu.cfs_quota_us", "30000")
        .file("cg/memory/memory.stat", "rss 1\nhierarchical_memory_limit 536870912");
    assert_eq!(limits(&container), (Some(0.6), Some(512)));
}

/// A machine with one folder on each kind of storage.
fn storage() -> Machine {
    let machine = Machine::new();
    let mounts = "1 0 179:2 / / rw - ext4 /dev/root rw\n\
                  2 1 8:0 / /big\\040disk rw - ext4 /dev/sda rw\n\
                  3 1 0:33 / /fast rw - btrfs /dev/nvme0n1 rw\n\
                  4 1 253:0 / /lvm rw - xfs /dev/mapper/data rw\n\
                  5 1 254:0 / /virtio rw - ext4 /dev/vda rw\n\
                  6 1 8:32 / /emulated rw - ext4 /dev/sdc rw\n\
                  7 1 8:0 / /layers rw - ext4 /dev/sda rw\n\
                  8 7 0:40 / /layers rw - overlay overlay rw,upperdir=/host/only";
    machine.file("proc/self/mountinfo", mounts).files(
        "sys/devices",
        &[
            ("mmcblk0/device/type", "SD"),
            ("mmcblk0/mmcblk0p2/partition", "2"),
            ("sda/queue/rotational", "1"),
            ("sdb/queue/rotational", "0"),
            ("sdc/queue/rotational", "1"),
            ("sdc/device/vendor", "QEMU"),
            ("vda/queue/rotational", "1"),
            ("nvme0n1/queue/rotational", "0"),
        ],
    );
    for (link, device) in [
        ("dev/block/179:2", "mmcblk0/mmcblk0p2"),
        ("dev/block/8:0", "sda"),
        ("dev/block/8:32", "sdc"),
        ("dev/block/253:0", "dm-0"),
        ("dev/block/254:0", "vda"),
        ("class/block/nvme0n1", "nvme0n1"),
        ("devices/dm-0/slaves/sdb", "sdb"),
        ("devices/dm-0/slaves/nvme0n1", "nvme0n1"),
    ] {
        machine.link(&format!("sys/{link}"), &format!("sys/devices/{device}"));
    }
    machine
}

#[test]
fn a_folder_is_on_the_disk_of_its_nearest_mount() {
    let machine = storage();
    assert_eq!(machine.disk(&["/fastest/yarn"]), Some(Disk::SdCard));
    assert_eq!(machine.disk(&["/big disk/yarn"]), Some(Disk::Hdd));
    assert_eq!(machine.disk(&["/fast/yarn"]), Some(Disk::Nvme));

    machine.file("fast/data/file", "").link("var/data", "fast/data");
    assert_eq!(machine.disk(&["/var/data/not/yet"]), Some(Disk::Nvme));

    machine.file("sys/devices/mmcblk0/device/type", "MMC");
    assert_eq!(machine.disk(&["/"]), Some(Disk::Emmc));
}

#[test]
fn the_slowest_of_several_disks_counts() {
    assert_eq!(storage().disk(&["/lvm"]), Some(Disk::Ssd));
    assert_eq!(storage().disk(&["/fast", "/big disk", "/virtio"]), Some(Disk::Hdd));
}

#[test]
fn virtual_disks_and_overlays_tell_nothing() {
    assert_eq!(storage().disk(&["/virtio", "/emulated", "/layers/yarn"]), None);
}

#[test]
fn the_link_is_the_fastest_real_one_that_is_up() {
    let machine = Machine::new();
    for (name, state, speed) in [
        ("eth0", "up", "1000"),
        ("eth1", "down", "2500"),
        ("eth2", "up", "-1"),
        ("eth3", "up", "4294967295"),
        ("eth4", "up", "100"),
    ] {
        let files = [("operstate", state), ("speed", speed)];
        machine.files(&format!("sys/class/net/{name}"), &files);
        let device = format!("sys/devices/{name}/port");
        machine.file(&format!("{device}/uevent"), "");
        machine.link(&format!("sys/class/net/{name}/device"), &device);
    }
    machine.files("sys/class/net/veth0", &[("operstate", "up"), ("speed", "10000")]);
    assert_eq!(machine.probe().link_mbit, Some(1000));

    machine.file("sys/devices/eth0/speed", "480");
    assert_eq!(machine.probe().link_mbit, Some(480));
}

#[test]
fn only_the_cpus_own_sensors_and_brakes_count() {
    let machine = Machine::new();
    machine.files(
        "sys/class",
        &[
            ("thermal/thermal_zone0/type", "bigcore0-thermal"),
            ("thermal/thermal_zone0/temp", "61500"),
            ("thermal/thermal_zone1/type", "gpu-thermal"),
            ("thermal/thermal_zone1/temp", "90000"),
            ("hwmon/hwmon0/name", "coretemp"),
            ("hwmon/hwmon0/temp1_input", "55000"),
            ("thermal/cooling_device0/type", "pwm-fan"),
            ("thermal/cooling_device0/cur_state", "3"),
        ],
    );
    let found = machine.probe();
    assert_eq!((found.celsius, found.throttled), (Some(61.5), None));

    for (state, throttled) in [("0", false), ("2", true)] {
        let files = [("type", "cpufreq-cpu4"), ("cur_state", state)];
        machine.files("sys/class/thermal/cooling_device1", &files);
        assert_eq!(machine.probe().throttled, Some(throttled));
    }
}

#[test]
fn a_pi_is_throttled_by_its_firmware_while_cpufreq_shows_nothing() {
    let pi = Machine::new();
    pi.file("proc/cpuinfo", "processor : 0\n\nModel : Raspberry Pi 4 Model B");
    pi.file("sys/class/thermal/thermal_zone0/type", "cpu-thermal");
    pi.file("sys/class/hwmon/hwmon1/name", "rpi_volt");
    for (temperature, flags, low_voltage, throttled) in [
        ("65000", "50000", "0", false),
        ("65000", "80008", "0", true),
        ("65000", "0", "1", true),
        ("82000", "0", "0", true),
    ] {
        pi.file("sys/class/thermal/thermal_zone0/temp", temperature)
            .file("sys/devices/platform/soc/soc:firmware/get_throttled", flags)
            .file("sys/class/hwmon/hwmon1/in0_lcrit_alarm", low_voltage);
        assert_eq!(pi.probe().throttled, Some(throttled), "{temperature} {flags}");
    }
}
