//! SWIM's traces: a job on each line, as its name, its second, the gap before it, and its bytes of
//! input, shuffle and output; some add paths. They hold no times, so those are made from the bytes.

use frugal_scheduler::{Millis, Role, Submission};

use super::input::Jobs;
use super::source::Source;
use super::{Tasks, TracedJob, Warnings};
use crate::ScenarioError;

const MB: f64 = 1024.0 * 1024.0;
const CONTAINER_MB: i64 = 512;
const TASK_START_S: f64 = 5.0;
const BYTES_PER_S: f64 = 8.0 * MB;
const LATEST_S: f64 = 1e8;
/// A title and a heading may come before the first job.
const LINES_OF_PREAMBLE: usize = 3;
/// A job's six, and its paths.
const MOST_FIELDS: usize = 32;

/// The cells of a row that hold something. A comment has none.
fn fields(line: &str) -> Vec<&str> {
    let separator = ['\t', ';', ','].into_iter().find(|&it| line.contains(it));
    let cells = line.split(|it: char| separator.map_or(it.is_whitespace(), |own| it == own));
    let cells = cells.map(|it| it.trim().trim_matches('"').trim()).filter(|it| !it.is_empty());
    cells.take(if line.starts_with('#') { 0 } else { MOST_FIELDS }).collect()
}

fn is_figure(field: &&str) -> bool {
    field.starts_with(|it: char| it.is_ascii_digit() || it == '-')
        && field.chars().all(|it| !it.is_alphabetic() || matches!(it, 'e' | 'E'))
        && !field.contains('/')
}

/// Whether it is meant as a job's line, sound or not.
fn has_figures(fields: &[&str]) -> bool {
    fields.iter().copied().filter(is_figure).count() >= 3
}

pub(super) fn recognises<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let rows = lines.map(fields).filter(|it| !it.is_empty());
    rows.take(LINES_OF_PREAMBLE + 1).any(|fields| has_figures(&fields) && fields.len() >= 5)
}

pub(super) fn read(
    source: &mut Source,
    jobs: &mut Jobs,
    warnings: &mut Warnings,
) -> Result<(), ScenarioError> {
    let mut has_begun = false;
    while let Some(line) = source.line(warnings)? {
        let fields = fields(&line);
        has_begun |= has_figures(&fields);
        match fields.split_first_chunk() {
            _ if fields.is_empty() || !has_begun => {}
            Some((&six, paths)) if !paths.iter().any(is_figure) => {
                job(six).and_then(|it| jobs.add(it)).map_err(|why| source.bad_line(why))?;
            }
            _ => {
                let why = format!(
                    "a SWIM line has six fields (job, second, gap, and bytes of input, shuffle and \
                     output) before any path, not {}",
                    fields.len()
                );
                source.skip(&why, warnings)?;
            }
        }
    }
    Ok(())
}

fn job([name, second, gap, input, shuffle, output]: [&str; 6]) -> Result<TracedJob, String> {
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
        record: Default::default(),
    })
}

fn tasks(role: Role, bytes: f64, bytes_each: f64, fewest: f64, most: f64) -> Tasks {
    let count = (bytes / bytes_each).ceil().clamp(fewest, most);
    let seconds = TASK_START_S + (bytes / count).min(bytes_each) / BYTES_PER_S;
    Tasks::new(role, CONTAINER_MB, vec![Millis((seconds * 1000.0) as u64); count as usize])
}
