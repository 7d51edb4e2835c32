//! `frugal profile`, on a made-up machine.

use std::fs;
use std::process::Command;

use frugal_node::boards;
use tempfile::TempDir;

#[test]
fn a_profile_has_each_step_and_the_ceiling_comes_back() {
    let root = TempDir::new().unwrap();
    let policy = root.path().join("sys/devices/system/cpu/cpufreq/policy0");
    let profile = |more: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_frugal"));
        command.current_dir(&root).args(["profile", "--root", ".", "--each", "5"]).args(more);
        let output = command.output().unwrap();
        String::from_utf8(if output.status.success() { output.stdout } else { output.stderr })
            .unwrap()
    };
    assert!(profile(&[]).contains("no cpufreq"));
    fs::create_dir_all(&policy).unwrap();
    fs::write(policy.join("scaling_min_freq"), "1300000").unwrap();
    fs::write(policy.join("scaling_max_freq"), "1500000").unwrap();
    assert!(profile(&[]).contains("no meter"));

    let file = root.path().join("board.json");
    fs::write(&file, profile(&["--like", "odroid-hc2"])).unwrap();
    let steps = boards::read(file.to_str().unwrap()).unwrap().steps;
    let steps = Vec::from_iter(steps.iter().map(|step| (step.mhz, step.watts)));
    assert_eq!(steps, [(1300, 8.04), (1400, 8.5), (1500, 8.96)]);
    assert_eq!(fs::read_to_string(policy.join("scaling_max_freq")).unwrap(), "1500000\n");
}
