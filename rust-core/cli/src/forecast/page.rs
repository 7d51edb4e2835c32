//! A forecast as one HTML page, which has no script and loads nothing.

use std::collections::BTreeMap;
use std::time::{Duration, UNIX_EPOCH};

use frugal_scheduler::Millis;
use frugal_sim::forecast::{Application, Comparison, Forecast};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::wording::{self, change, gb_hours, percent, seconds, wait};
use crate::terminal;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// Of the jobs that gain most, and of those that lose most.
const JOBS_SHOWN: usize = 10;
const LIMITS: [&str; 6] = [
    "Jobs are submitted when they were. One that waits for another would really come sooner.",
    "Tasks are taken to be bound by the CPU. Disks, the network and data locality are not modelled.",
    "Where tasks' times do not show otherwise, each vcore is taken to be a core of that node alone.",
    "Node labels, application priorities, speculation and failures are not played.",
    "Frugal starts with nothing learned, and the nodes are those that are listed now.",
    "The margin is the error of the stock model. It cannot show an error that only Frugal's run has.",
];

pub fn draw(forecast: &Forecast, warnings: &[String]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "Frugal forecast" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (overview(forecast))
                h2 { "Completion time" }
                p {
                    "From submission to end. A change is against the nearer of the record and the "
                    "stock model, and is claimed only beyond that row's margin of error."
                }
                (comparisons("Queue", &forecast.queues))
                (comparisons("User", &forecast.users))
                (layers(forecast))
                (memory(forecast))
                (jobs(&forecast.applications))
                (nodes(forecast))
                h2 { "What this rests on" }
                ul {
                    @for it in wording::cautions(forecast) { li { (it) } }
                    @for it in warnings { li { "Warning: " (text(it)) } }
                    @for it in LIMITS { li { (it) } }
                }
            }
        }
    };
    page.into_string()
}

fn overview(forecast: &Forecast) -> Markup {
    let all = &forecast.all;
    let bars = [
        ("Recorded", all.recorded.mean_s, "recorded"),
        ("Stock, modelled", all.stock_model.mean_s, "model"),
        ("Frugal, simulated", all.frugal.mean_s, "frugal"),
    ];
    let longest = bars.iter().map(|it| it.1).fold(0.001, f64::max);
    html! {
        h1 { "What Frugal would change" }
        p.scope {
            "Jobs: " (all.jobs) ". Nodes: " (forecast.nodes.len()) ". From " (date(forecast.from_ms))
            " to " (date(forecast.until_ms)) "."
        }
        p.verdict { (wording::verdict(forecast)) }
        @for it in wording::unfinished(forecast) { p.longer { (text(&it)) } }
        div.bars {
            @for (name, mean, class) in bars {
                span { (name) }
                span { span.bar.(class) style=(format!("width: {:.1}%", 100.0 * mean / longest)) {} }
                span.number { (seconds(mean)) }
            }
        }
        p { (wording::accuracy(forecast)) }
    }
}

fn comparisons(kind: &str, groups: &BTreeMap<String, Comparison>) -> Markup {
    html! {
        div.wide { table {
            tr {
                th colspan="2" {}
                th.over colspan="5" { "Mean" }
                th.over colspan="2" { "95th percentile" }
                th.over colspan="2" { "Mean wait to start" }
            }
            (headings(&[
                kind, "Jobs", "Recorded", "Stock, modelled", "Frugal, simulated", "Margin", "Change",
                "Recorded", "Frugal, simulated", "Recorded", "Frugal, simulated",
            ]))
            @for (name, it) in groups {
                tr {
                    td { (text(name)) }
                    td { (it.jobs) }
                    @for spread in [it.recorded, it.stock_model, it.frugal] {
                        td { (seconds(spread.mean_s)) }
                    }
                    td { (percent(it.margin)) }
                    td.shorter[it.gain > Some(0.0)].longer[it.gain.is_some_and(|it| it < 0.0)] {
                        (change(it.gain))
                    }
                    @for spread in [it.recorded, it.frugal] { td { (seconds(spread.p95_s)) } }
                    @for spread in [it.recorded, it.frugal] { td { (wait(spread.mean_wait_s)) } }
                }
            }
        } }
    }
}

fn layers(forecast: &Forecast) -> Markup {
    html! {
        h2 { "Which layer gives what" }
        (table(&["Layer", "Mean", "Change", "Basis"], wording::layers(forecast)))
        p {
            "The tuned stock scheduler needs no Frugal: it gives ApplicationMasters half of each "
            "queue, orders applications fairly, and lifts the default user limit and the limits on "
            "one heartbeat. The node agent is taken to report the speeds that are inferred below. "
            "The job hook changes MapReduce jobs' splits and JVM options, whose effect no history shows."
        }
    }
}

fn memory(Forecast { memory, .. }: &Forecast) -> Markup {
    let rows = memory.users.iter().map(|(user, it)| {
        let (held, unused) = (gb_hours(it.held_gb_hours), gb_hours(it.unused_gb_hours));
        [text(user), it.containers.to_string(), held, unused]
    });
    html! {
        h2 { "Memory wasted" }
        @for it in wording::memory(memory) { p { (it) } }
        @if !memory.users.is_empty() {
            (table(&["User", "Containers", "Held, recorded", "Above their peaks"], rows))
        }
    }
}

fn jobs(all: &[Application]) -> Markup {
    let saved_s = |it: &Application| it.stock_model.completion_s - it.frugal.completion_s;
    let mut jobs = Vec::from_iter(all);
    jobs.sort_by(|a, b| saved_s(b).total_cmp(&saved_s(a)));
    if jobs.len() > 2 * JOBS_SHOWN {
        jobs.drain(JOBS_SHOWN..all.len() - JOBS_SHOWN);
    }
    let rows = jobs.iter().map(|it| {
        let [recorded, model, frugal] =
            [it.recorded, it.stock_model, it.frugal].map(|it| seconds(it.completion_s));
        [text(&format!("{} ({}, {})", it.name, it.user, it.id)), recorded, model, frugal]
    });
    html! {
        h2 { "The jobs that gain most, and least" }
        p { "A single job's figures are far less certain than a mean." }
        (table(&["Job", "Recorded", "Stock, modelled", "Frugal, simulated"], rows))
    }
}

fn nodes(Forecast { nodes, .. }: &Forecast) -> Markup {
    let rows = nodes.iter().map(|it| {
        let (memory, speed) = (format!("{} MB", it.memory_mb), format!("{:.2}", it.speed));
        [
            text(&it.name),
            memory,
            it.vcores.to_string(),
            speed,
            it.cores.to_string(),
            it.tasks.to_string(),
        ]
    });
    html! {
        h2 { "Nodes" }
        p {
            "Speeds and cores are inferred from the times of like tasks. The middle node's speed is 1, "
            "and cores are how many tasks run before they slow each other."
        }
        (table(&["Node", "Memory", "Vcores", "Speed, inferred", "Cores, inferred", "From tasks"], rows))
    }
}

fn table<const COLUMNS: usize>(
    names: &[&str; COLUMNS],
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
) -> Markup {
    html! {
        div.wide { table {
            (headings(names))
            @for row in rows { tr { @for cell in row { td { (cell) } } } }
        } }
    }
}

fn headings(names: &[&str]) -> Markup {
    html! { tr { @for name in names { th scope="col" { (name) } } } }
}

/// A name from the cluster, which cannot reorder what follows it.
fn text(name: &str) -> String {
    terminal::plain(&terminal::brief(name))
}

fn date(at: Millis) -> String {
    const YEAR_10000_S: u64 = 253_402_300_800;
    let moment = UNIX_EPOCH + Duration::from_secs((at.0 / 1000).min(YEAR_10000_S - 1));
    humantime::format_rfc3339_seconds(moment).to_string().replace('T', " ").replace('Z', " UTC")
}
