//! Runs each file in `tests/scenarios` as a test of that name.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use frugal_sim::Scenario;
use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> ExitCode {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/scenarios");
    let entries = fs::read_dir(folder).expect("the scenarios are in the checkout");
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|it| it == "scenario"));
    files.sort();
    assert!(!files.is_empty(), "no scenario file was found");
    let trials = files.into_iter().map(|file| {
        let name = file.file_stem().unwrap().display().to_string();
        Trial::test(name, move || play(&file))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn play(file: &Path) -> Result<(), Failed> {
    let scenario = Scenario::load(file)?;
    let report = frugal_sim::run(&scenario);
    if !report.passed() {
        return Err(report.into());
    }
    if report.expectations.is_empty() || !report.notices.is_empty() {
        return Err("a scenario expects something, and sets only what is applied".into());
    }
    if report != frugal_sim::run_unaudited(&scenario) {
        return Err("a second run differed from the first".into());
    }
    Ok(())
}
