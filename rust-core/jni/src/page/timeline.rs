//! Containers as bars: a row for each node, a colour for each job, and the present at the right.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use frugal_scheduler::{Millis, Span};
use maud::{Markup, html};

use super::{MOST_ROWS, time};

const LONGEST: Millis = Millis(15 * 60_000);
/// The golden angle keeps the hues of neighbouring jobs apart.
const HUE_STEP: u32 = 137;

pub fn draw(mut spans: Vec<Span>) -> Markup {
    spans.retain(|span| span.to_ms < LONGEST);
    spans.sort_by_key(|span| Reverse(span.from_ms));
    let Some(window) = spans.first().map(|oldest| oldest.from_ms.clamp(Millis(1), LONGEST)) else {
        return html! { p { "None." } };
    };
    // Each container takes the first lane of its node that is free when it starts.
    let mut nodes = BTreeMap::<&str, Vec<Vec<&Span>>>::new();
    for span in &spans {
        let lanes = nodes.entry(&span.node).or_default();
        let is_free =
            |lane: &&mut Vec<&Span>| lane.last().is_none_or(|it| it.to_ms >= span.from_ms);
        match lanes.iter_mut().find(is_free) {
            Some(lane) => lane.push(span),
            None => lanes.push(vec![span]),
        }
    }
    html! {
        table.timeline {
            @for (node, lanes) in nodes.iter().take(MOST_ROWS) {
                tr {
                    td { (node) }
                    td { @for lane in lanes { div { @for span in lane { (bar(span, window)) } } } }
                }
            }
            tr { td {} td { (time(window)) " ago" span.now { "now" } } }
        }
        p { "A colour is a job. Masters are pale, reducers dark, and loans striped." }
    }
}

fn bar(span: &Span, window: Millis) -> Markup {
    let percent = |time: Millis| 100.0 * time.as_f64() / window.as_f64();
    let (right, width) = (percent(span.to_ms), percent(span.from_ms.min(window) - span.to_ms));
    let hue = span.job.bytes().fold(0, |hue, byte| (hue * 31 + u32::from(byte) * HUE_STEP) % 360);
    let role = format!("{:?}", span.role).to_lowercase();
    html! {
        i.(role).loan[span.loan]
            style=(format!("right:{right:.2}%;width:{width:.2}%;--hue:{hue}"))
            title={ (role) " of " (span.job) ", " (time(span.from_ms - span.to_ms)) } {}
    }
}
