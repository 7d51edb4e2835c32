//! SWIM's traces: a job on each line, as its name, its second, the gap before it, and its bytes of
//! input, shuffle and output. They hold no times, so those are made from the bytes.

use frugal_scheduler::{Millis, Role, Submission};

use super::text::{Fault, Lines};
use super::{Tasks, TracedJob};

const MB: f64 = 1024.0 * 1024.0;
const CONTAINER_MB: i64 = 512;
const TASK_START_S: f64 = 5.0;
const BYTES_PER_S: f64 = 8.0 * MB;
const LATEST_S: f64 = 1e8;
/// A title and a heading may come before the first job.
const LINES_OF_PREAMBLE: usize = 3;

fn fields(line: &str) -> Vec<&str> {
    let is_separator: fn(char) -> bool = match line.contains(['\t', ',', ';']) {
        true => |it| "\t,;".contains(it),
        false => char::is_whitespace,
    };
    line.split(is_separator)
        .map(|it| it.trim().trim_matches('"'))
        .filter(|it| !it.is_empty())
        .collect()
}

fn rows<'a>(lines: Lines<'a>) -> impl Iterator<Item = (usize, Vec<&'a str>)> {
    let rows = lines
        .filter(|(_, line)| !line.starts_with('#'))
        .map(|(number, line)| (number, fields(line)));
    rows.filter(|(_, fields)| !fields.is_empty())
}

/// Whether it is meant as a job's line, sound or not.
fn has_figures(fields: &[&str]) -> bool {
    fields.iter().filter(|field| field.parse::<f64>().is_ok()).count() >= 3
}

pub(super) fn recognises(lines: Lines) -> bool {
    rows(lines).take(LINES_OF_PREAMBLE + 1).any(|(_, fields)| has_figures(&fields))
}

pub(super) fn read(lines: Lines) -> Result<Vec<TracedJob>, Fault> {
    let rows = rows(lines).skip_while(|(_, fields)| !has_figures(fields));
    rows.map(|(number, fields)| job(&fields).map_err(|why| Fault::Line(number, why))).collect()
}

fn job(fields: &[&str]) -> Result<TracedJob, String> {
    let &[name, second, gap, input, shuffle, output] = fields else {
        return Err(format!(
            "a SWIM line has six fields (job, second, gap, and bytes of input, shuffle and output), not {}",
            fields.len()
        ));
    };
    if ["total", "totals", "sum"]
        .iter()
        .any(|it| name.trim_end_matches(':').eq_ignore_ascii_case(it))
    {
        return Err(format!("{name:?} seems to be a row of sums, not a job. Delete the row"));
    }
    let number = |field: &str, most: f64| {
        let number = field.parse::<f64>().ok().filter(|it| (0.0..=most).contains(it));
        number.ok_or_else(|| format!("{field:?} is not a number from 0 to {most:e}"))
    };
    let [second, _] = [number(second, LATEST_S)?, number(gap, LATEST_S)?];
    let [input, shuffle, _] = [number(input, 1e18)?, number(shuffle, 1e18)?, number(output, 1e18)?];
    let maps = tasks(Role::Map, input, 64.0 * MB, 1.0, 200.0);
    let reducers = tasks(Role::Reducer, shuffle, 256.0 * MB, 0.0, 20.0);
    Ok(TracedJob {
        job: Submission {
            id: name.to_owned(),
            name: name.to_owned(),
            user: "user".to_owned(),
            queue: "default".to_owned(),
            application_type: "MAPREDUCE".to_owned(),
            ..Submission::default()
        },
        submitted_ms: Millis((second * 1000.0) as u64),
        master_mb: CONTAINER_MB,
        master_work_ms: None,
        runs_ms: Millis(0),
        tasks: [maps, reducers].into_iter().filter(|it| !it.work_ms.is_empty()).collect(),
    })
}

fn tasks(role: Role, bytes: f64, bytes_each: f64, fewest: f64, most: f64) -> Tasks {
    let count = (bytes / bytes_each).ceil().clamp(fewest, most);
    let seconds = TASK_START_S + (bytes / count).min(bytes_each) / BYTES_PER_S;
    Tasks::new(role, CONTAINER_MB, vec![Millis((seconds * 1000.0) as u64); count as usize])
}
