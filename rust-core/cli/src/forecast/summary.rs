//! A forecast for the terminal.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use frugal_sim::forecast::{Comparison, Forecast};

use super::wording::{self, change, percent, seconds, wait};
use crate::terminal;

const HEADINGS: [&str; 8] =
    ["MEAN TIME", "JOBS", "RECORDED", "MODEL", "FRUGAL", "MARGIN", "CHANGE", "WAIT TO START"];
/// Of the queues, and of the users.
const MOST_ROWS: usize = 8;

pub fn describe(forecast: &Forecast) -> String {
    let mut rows = vec![HEADINGS.map(String::from), row("all", &forecast.all)];
    let mut notes = wording::cautions(forecast);
    for (kind, groups) in [("queue", &forecast.queues), ("user", &forecast.users)] {
        rows.extend(busiest(kind, groups));
        if groups.len() > MOST_ROWS {
            notes.push(format!("--html and --json have all {} {kind}s.", groups.len()));
        }
    }
    let layers = [["LAYER", "MEAN", "CHANGE", "BASIS"].map(String::from)];
    let parts = [
        lines([wording::verdict(forecast), wording::accuracy(forecast)]),
        terminal::table(rows),
        terminal::table(layers.into_iter().chain(wording::layers(forecast))),
        lines(wording::memory(&forecast.memory)),
        lines(notes),
        lines(wording::unfinished(forecast)),
    ];
    Vec::from_iter(parts.into_iter().filter(|it| !it.is_empty())).join("\n")
}

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|it| terminal::plain(&terminal::brief(&it)) + "\n").collect()
}

fn busiest(kind: &str, groups: &BTreeMap<String, Comparison>) -> Vec<[String; 8]> {
    let mut groups = Vec::from_iter(groups.iter().filter(|_| groups.len() > 1));
    groups.sort_by_key(|(_, it)| Reverse(it.jobs));
    groups.iter().take(MOST_ROWS).map(|(name, it)| row(&format!("{kind} {name}"), it)).collect()
}

fn row(name: &str, it: &Comparison) -> [String; 8] {
    [
        terminal::brief(name),
        it.jobs.to_string(),
        seconds(it.recorded.mean_s),
        seconds(it.stock_model.mean_s),
        seconds(it.frugal.mean_s),
        percent(it.margin),
        change(it.gain),
        format!("{} -> {}", wait(it.recorded.mean_wait_s), wait(it.frugal.mean_wait_s)),
    ]
}
