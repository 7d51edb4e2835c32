//! The command as a user runs it, and the files that it is run on.

mod check;
mod forecast;
mod install;
mod nodes;
mod profile;
mod simulate;

use std::fs;
use std::path::Path;
use std::process::Command;

/// Runs it in `folder` with no environment but `variables`. Returns its exit code and output.
fn frugal_in(folder: &Path, arguments: &[&str], variables: &[(&str, &str)]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_frugal"));
    command.args(arguments).current_dir(folder).env_clear().envs(variables.iter().copied());
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

/// A site file with one property on each line from the second, for each `key=value`. A line that
/// starts with `<` is kept as it is.
fn site(lines: &[&str]) -> String {
    let lines =
        lines.iter().map(|line| match line.split_once('=').filter(|_| !line.starts_with('<')) {
            Some((key, value)) => {
                format!("  <property><name>{key}</name><value>{value}</value></property>\n")
            }
            None => format!("  {line}\n"),
        });
    let xi = r#"xmlns:xi="http://www.w3.org/2001/XInclude""#;
    format!("<configuration {xi}>\n{}</configuration>\n", String::from_iter(lines))
}

fn write(folder: &Path, file: &str, contents: impl AsRef<[u8]>) {
    let file = folder.join(file);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, contents).unwrap();
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}
