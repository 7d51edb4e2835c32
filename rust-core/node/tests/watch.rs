//! What an agent offers, and how it follows a machine under strain.

use std::fs;

use frugal_node::size::{Configured, Stated, allowance, offers};
use frugal_node::watch::{HOLD_PROBES, Situation, Watch};
use frugal_scheduler::{Cause, Config, Cores, Hardware, Strain};
use tempfile::TempDir;

const UNSET: Configured =
    Configured { memory_mb: Stated::Default(8192), vcores: Stated::Default(8), used_mb: 0 };

/// A board of four cores and 1 GB.
struct Board {
    root: TempDir,
    watch: Watch,
}

impl Board {
    fn new() -> Self {
        let board = Self { root: TempDir::new().unwrap(), watch: Watch::default() };
        let cores = (0..4).map(|cpu| format!("processor\t: {cpu}\n\n"));
        board.file("proc/cpuinfo", &String::from_iter(cores));
        board.has_available(700);
        board
    }

    fn file(&self, path: &str, text: &str) {
        let path = self.root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn has_available(&self, mb: u64) {
        self.file("proc/meminfo", &format!("MemTotal: 1048576 kB\nMemAvailable: {} kB", mb << 10));
    }

    fn probe(&mut self, containers: u32) -> &Hardware {
        self.watch.probe(&Situation {
            root: self.root.path().into(),
            folders: Vec::new(),
            configured: Some(UNSET),
            minds_strain: true,
            containers,
            ceilings: self.root.path().join("ceilings"),
            has_archive: false,
        });
        &self.watch.facts
    }

    /// Each limit that it has in so many probes, with 0 for none.
    fn limits(&mut self, probes: u32) -> Vec<u32> {
        let limit = |_| self.probe(8).strain.map_or(0, |strain| strain.most_tasks);
        let mut limits = Vec::from_iter((0..probes).map(limit));
        limits.dedup();
        limits
    }
}

fn offer(total_mb: u64, configured: Configured) -> u64 {
    let hardware = Hardware { memory_mb: Some(total_mb), ..Hardware::default() };
    allowance(&hardware, &configured).unwrap().memory_mb
}

#[test]
fn a_node_without_a_size_offers_what_its_machine_has() {
    let found = Board::new().probe(0).allowance.unwrap();
    assert_eq!([found.memory_mb, found.vcores, found.configured_mb], [384, 4, 8192]);
    let usual = [512, 2048, 4096, 8192, 262_144].map(|mb| offer(mb, UNSET));
    assert_eq!(usual, [128, 1280, 3072, 6656, 245_760]);
    assert_eq!(offer(8192, Configured { used_mb: 3968, ..UNSET }), 4096, "it is a master too");
}

#[test]
fn a_node_can_hold_any_container_that_its_settings_and_its_machine_allow() {
    let sizes = |total_mb, threads| {
        let cores = vec![Cores { count: threads, threads, design: None, max_mhz: None }];
        let mut hardware = Hardware { memory_mb: Some(total_mb), cores, ..Hardware::default() };
        hardware.allowance = allowance(&hardware, &UNSET);
        let found = offers(&hardware, &Config::default()).unwrap();
        [found.usual, found.whole].map(|it| (it.scheduled.memory_mb, it.scheduled.vcores))
    };
    assert_eq!(sizes(2048, 2), [(1280, 8), (2048, 8)]);
    assert_eq!(sizes(1900, 4), [(1024, 8), (2048, 8)], "1536 MB is rounded up to that");
    assert_eq!(sizes(9216, 4), [(7552, 8), (8192, 8)]);
    assert_eq!(sizes(262_144, 64), [(245_760, 64); 2]);
}

#[test]
fn an_operators_size_stands_unless_the_machine_cannot_back_it() {
    let sizes = [Stated::Set(900), Stated::Set(8192), Stated::Final(8192)];
    assert_eq!(
        sizes.map(|memory_mb| offer(1024, Configured { memory_mb, ..UNSET })),
        [900, 384, 8192]
    );
}

#[test]
fn the_size_does_not_follow_what_containers_use() {
    let mut board = Board::new();
    let before = board.probe(0).allowance;
    board.has_available(60);
    assert_eq!(board.probe(3).allowance, before);
    assert_eq!(board.probe(0).allowance, before);
}

#[test]
fn a_limit_halves_while_memory_is_short_and_doubles_afterwards() {
    let mut board = Board::new();
    assert_eq!(board.limits(3), [0]);
    board.has_available(20);
    assert_eq!(board.limits(4 * HOLD_PROBES), [4, 2, 1]);
    board.has_available(500);
    assert_eq!(board.limits(4 * HOLD_PROBES), [1, 2, 4, 0]);
}

#[test]
fn a_borderline_machine_does_not_flap() {
    let mut board = Board::new();
    let mut limits = Vec::new();
    for probe in 0..6 * HOLD_PROBES {
        let stalled = if probe % 4 == 0 { 12.5 } else { 3.0 };
        board.file(
            "proc/pressure/memory",
            &format!("some avg10=40.00\nfull avg10={stalled} avg60=0"),
        );
        limits.extend(board.limits(1));
    }
    limits.dedup();
    assert_eq!(limits, [4, 2, 1]);
}

#[test]
fn swapping_is_a_rate_and_not_an_amount() {
    let mut board = Board::new();
    board.file("proc/vmstat", "pswpin 900000\n");
    assert_eq!(board.limits(2), [0]);
    board.file("proc/vmstat", "pswpin 990000\n");
    assert_eq!(board.probe(6).strain, Some(Strain { cause: Cause::Swapping, most_tasks: 3 }));
}

#[test]
fn a_hot_board_takes_less_until_it_has_stayed_cool() {
    let mut board = Board::new();
    let flags = "sys/devices/platform/soc/soc:firmware/get_throttled";
    board.file(flags, "4");
    assert_eq!(board.probe(4).strain, Some(Strain { cause: Cause::Throttling, most_tasks: 3 }));
    board.file(flags, "40000");
    assert_eq!(board.limits(HOLD_PROBES - 1), [3]);
    let cool = board.probe(4);
    assert_eq!((cool.strain, cool.throttled), (None, Some(false)));
}
