//! A picture of a simulated run: time across, nodes down, and a bar for each container.

use std::collections::BTreeMap;

use frugal_sim::{ContainerReport, Report};
use svg::Document;
use svg::node::element::{Rectangle, Text, Title};

use crate::terminal;

const MARGIN: f64 = 160.0;
const WIDTH: f64 = 1200.0;
const LANE: f64 = 7.0;
const LINE: f64 = 18.0;
const TICKS: u32 = 6;
const COLOURS: [(&str, &str); 6] = [
    ("am", "#999999"),
    ("maps", "#0072b2"),
    ("reduces", "#e69f00"),
    ("tasks", "#009e73"),
    ("executors", "#cc79a7"),
    ("recalled", "#d55e00"),
];

pub fn draw(report: &Report) -> String {
    let end_ms = report.ended_ms.0.max(1) as f64;
    let x = |ms: f64| MARGIN + WIDTH * ms / end_ms;
    let label =
        |text: &str, x: f64, y: f64| Text::new(terminal::plain(text)).set("x", x).set("y", y);
    let backdrop = Rectangle::new().set("width", "100%").set("height", "100%").set("fill", "white");
    let mut picture = Document::new().add(backdrop).add(label("Simulated", 4.0, LINE));
    for (nth, (kind, colour)) in (0..).zip(COLOURS) {
        picture =
            picture.add(label(kind, MARGIN + 80.0 * f64::from(nth), LINE).set("fill", colour));
    }
    for ms in (0..TICKS).map(|tick| end_ms * f64::from(tick) / f64::from(TICKS)) {
        picture = picture.add(label(&format!("| {:.0} s", ms / 1000.0), x(ms), 2.0 * LINE));
    }

    let mut by_node = BTreeMap::<&str, Vec<&ContainerReport>>::new();
    report.containers.iter().for_each(|it| by_node.entry(&it.node).or_default().push(it));
    let mut top = 2.5 * LINE;
    for node in &report.nodes {
        // When each lane is free again.
        let mut lanes = Vec::<f64>::new();
        for it in by_node.remove(&*node.name).unwrap_or_default() {
            let (from, to) = (it.granted_ms.0 as f64, it.ended_ms.map_or(end_ms, |ms| ms.0 as f64));
            let lane = lanes.iter().position(|&free| free <= from).unwrap_or(lanes.len());
            lanes.resize(lanes.len().max(lane + 1), 0.0);
            lanes[lane] = to;
            let kind = if it.recalled { "recalled" } else { it.role };
            let colour = COLOURS.iter().find(|(name, _)| *name == kind).map_or("black", |it| it.1);
            let bar = Rectangle::new()
                .set("x", format!("{:.1}", x(from)))
                .set("y", top + LANE * lane as f64)
                .set("width", format!("{:.1}", (x(to) - x(from) - 0.5).max(0.3)))
                .set("height", LANE - 1.0)
                .set("fill", colour);
            picture = picture.add(bar.add(Title::new(terminal::plain(&it.job))));
        }
        picture = picture.add(label(&node.name, 4.0, top + 10.0));
        top += (LANE * (lanes.len() + 1) as f64).max(LINE);
    }
    let picture = picture.set("width", MARGIN + WIDTH + 4.0).set("height", top);
    picture.set("font-family", "sans-serif").set("font-size", 12).to_string()
}
