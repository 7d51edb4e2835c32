//! The body of the Scheduler page. Each table is cut short, and a search finds the rest.

mod rows;
mod timeline;

use frugal_scheduler::{Figures, History, Millis, NodeList, NodeReport, Span, Status, plain};
use maud::{Markup, html};
use serde::Deserialize;

const MOST_ROWS: usize = 50;
const STYLE: &str = include_str!("page.css");

/// What the caller has asked for.
#[derive(Deserialize)]
struct Request {
    /// The address under which Hadoop has each application's page.
    job_pages: String,
    search: String,
}

#[derive(Deserialize)]
struct Audited {
    #[serde(flatten)]
    status: Status,
    faults: Vec<String>,
}

/// The markup of these reports, which hold only what the caller may see. Each text is JSON.
pub fn draw([request, status, nodes, history, spans]: [String; 5]) -> serde_json::Result<String> {
    let Request { job_pages, search } = serde_json::from_str(&request)?;
    let Audited { status, faults } = serde_json::from_str(&status)?;
    let Status { mut queues, mut jobs, figures } = status;
    let NodeList { mut nodes, mut absent } = serde_json::from_str(&nodes)?;
    let mut ended = serde_json::from_str::<History>(&history)?.jobs;
    let mut spans: Vec<Span> = serde_json::from_str(&spans)?;

    let sought = search.to_lowercase();
    let finds = |texts: &[&str]| texts.iter().any(|text| text.to_lowercase().contains(&sought));
    queues.retain(|it| finds(&[&it.path]));
    jobs.retain(|it| finds(&[&it.id, &it.name, &it.user, &it.queue]));
    nodes.retain(|it| finds(&[&it.name, &it.class, &it.status]));
    absent.retain(|it| finds(&[&it.name, &it.status]));
    ended.retain(|it| finds(&[&it.id, &it.name, &it.user, &it.queue]));
    spans.retain(|it| finds(&[&it.job, &it.node]));
    jobs.sort_by_key(|job| job.reason.is_none());
    NodeReport::troubled_first(&mut nodes);
    let node_rows = absent.iter().map(rows::absent_node).chain(nodes.iter().map(rows::node));
    let job_rows = jobs.iter().map(|job| rows::job(job, &job_pages));
    let ended_rows = ended.iter().rev().map(|job| rows::ended_job(job, &job_pages));

    let body = html! {
        div.frugal {
            form {
                input name="find" value=(search) aria-label="Find"
                    placeholder="Find a queue, job, user or node";
            }
            (summary(figures))
            @for fault in faults { p.fault { "Audit: " (fault) } }
            h2 { "Queues" } (table(&rows::OF_QUEUES, queues.len(), queues.iter().map(rows::queue)))
            h2 { "Jobs" } (table(&rows::OF_JOBS, jobs.len(), job_rows))
            h2 { "Nodes" } (table(&rows::OF_NODES, absent.len() + nodes.len(), node_rows))
            h2 { "Recent containers" } (timeline::draw(spans))
            h2 { "Ended jobs" } (table(&rows::OF_ENDED_JOBS, ended.len(), ended_rows))
        }
    };
    Ok(format!("<style>{STYLE}</style>{}", plain(&body.into_string())))
}

fn summary(Figures { grants, loans, recalls, preemptions, .. }: Figures) -> Markup {
    html! {
        p {
            "So far " (grants) " containers were granted, " (loans) " lent, "
            (recalls) " recalled and " (preemptions) " preempted."
        }
    }
}

/// The first of so many `rows`.
fn table(headings: &[&str], count: usize, rows: impl Iterator<Item = Markup>) -> Markup {
    if count == 0 {
        return html! { p { "None." } };
    }
    html! {
        table {
            tr { @for heading in headings { th { (heading) } } }
            @for cells in rows.take(MOST_ROWS) { tr { (cells) } }
        }
        @if count > MOST_ROWS { p { (count - MOST_ROWS) " more. Search to find them." } }
    }
}

/// As on a stopwatch.
fn time(Millis(ms): Millis) -> String {
    match (ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

#[cfg(test)]
mod tests {
    use frugal_scheduler::EndedJob;
    use serde_json::json;

    use super::*;

    const NASTY: &str = "\"><script>\u{202e}";

    fn page(search: &str, spans: &[(u64, u64)]) -> String {
        let reason = json!({ "code": "no-room", "text": NASTY, "for_ms": 3_725_000 });
        let job = |id: &str, reason| {
            json!({ "id": id, "name": NASTY, "user": NASTY, "queue": NASTY, "containers": 1,
                    "wanted": 2, "used_mb": 1024, "lent_mb": 0, "reason": reason })
        };
        let jobs = [job("running", None), job("waiting", Some(reason))];
        let status =
            json!({ "queues": [], "jobs": jobs, "figures": Figures::default(), "faults": [NASTY] });
        let spans = spans.iter().map(|(from_ms, to_ms)| {
            json!({ "job": NASTY, "node": NASTY, "role": "map", "loan": true,
                    "from_ms": from_ms, "to_ms": to_ms })
        });
        let request = json!({ "job_pages": "/app", "search": search });
        let absent = json!({ "name": NASTY, "status": "unhealthy", "report": NASTY });
        let nodes = json!({ "nodes": [], "absent": [absent] });
        let failures_on = vec![(NASTY.into(), 1)];
        let ended =
            EndedJob { name: NASTY.into(), failures: 1, failures_on, ..EndedJob::default() };
        let history = json!({ "version": 1, "jobs": [ended] });
        draw([request, status, nodes, history, spans.collect()].map(|it| it.to_string())).unwrap()
    }

    #[test]
    fn users_text_stays_text() {
        let page = page(NASTY, &[(9, 0)]);
        assert_eq!(page.matches(r"&quot;&gt;&lt;script&gt;\u{202e}").count(), 15, "{page}");
        assert!(!page.contains("<script") && !page.contains('\u{202e}'));
    }

    #[test]
    fn a_job_that_waits_comes_first_and_a_search_hides_the_others() {
        let all = page("", &[]);
        assert!(all.find("/app/waiting").unwrap() < all.find("/app/running").unwrap());
        assert!(all.contains("<b>1:02:05</b>"));
        assert!(!page("WAIT", &[]).contains("/app/running"));
    }

    #[test]
    fn containers_share_a_lane_unless_they_overlap() {
        let page = page("", &[(8000, 4000), (4000, 0), (6000, 2000), (2_000_000, 1_000_000)]);
        assert_eq!([page.matches("<div><i ").count(), page.matches("<i ").count()], [2, 3]);
        assert!(page.contains(r#"class="map loan" style="right:25.00%;width:50.00%;"#), "{page}");
    }
}
