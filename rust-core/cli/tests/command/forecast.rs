//! `frugal forecast`, on saved records and against stand-ins for Hadoop's and Spark's servers.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::{assert_says, frugal_in, site, write};

const HISTORY: &str = include_str!("../../../sim/tests/recorded/json.jhist");
const SPARK: &str = include_str!("../../../sim/tests/recorded/spark");
const JOB: &str = "/ws/v1/history/mapreduce/jobs/job_1700000000000_0007";
/// The moment from which those samples count.
const T: u64 = 1_700_000_000_000;
const USER: &str = "<script>\u{1b}[2J";

fn nodes() -> String {
    let node = json!({
        "id": "w1:8041", "state": "RUNNING", "usedMemoryMB": 0, "availMemoryMB": 16_384,
        "usedVirtualCores": 0, "availableVirtualCores": 8,
    });
    json!({"nodes": {"node": [node]}}).to_string()
}

/// The applications of the two samples.
fn apps() -> String {
    let app = |number: u8, kind: &str, user: &str, [submitted, launched, ended]: [u64; 3]| {
        json!({
            "id": format!("application_1700000000000_000{number}"), "name": "<b>", "user": user,
            "queue": "default", "applicationType": kind, "startedTime": T + submitted,
            "launchTime": T + launched, "finishedTime": T + ended, "memorySeconds": 150_000,
            "vcoreSeconds": 100,
        })
    };
    let apps = [
        app(7, "MAPREDUCE", "ann", [0, 1000, 44_000]),
        app(3, "SPARK", USER, [2000, 3000, 68_000]),
    ];
    json!({"apps": {"app": apps}}).to_string()
}

/// A folder `saved`, as an operator would make it.
fn saved(settings: &[&str]) -> TempDir {
    let folder = TempDir::new().unwrap();
    write(folder.path(), "saved/conf/yarn-site.xml", site(settings));
    for (name, text) in
        [("nodes", &*nodes()), ("apps", &apps()), ("a.jhist", HISTORY), ("log", SPARK)]
    {
        write(folder.path(), &format!("saved/{name}"), text);
    }
    folder
}

fn forecast(folder: &TempDir, arguments: &[&str]) -> (i32, String) {
    frugal_in(folder.path(), &[&["forecast"], arguments].concat(), &[])
}

/// The JSON, which comes before any warning.
fn report(folder: &TempDir, arguments: &[&str]) -> Value {
    let (status, printed) = forecast(folder, &[arguments, &["--json"]].concat());
    assert_eq!(status, 0, "{printed}");
    serde_json::Deserializer::from_str(&printed).into_iter().next().unwrap().unwrap()
}

/// The address of a server that answers a GET of these paths, and anything else with 404.
fn server(answers: impl IntoIterator<Item = (String, Vec<u8>)>) -> String {
    let answers = BTreeMap::from_iter(answers);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let request = BufReader::new(&stream).lines().map_while(Result::ok);
            let request = Vec::from_iter(request.take_while(|line| !line.is_empty()));
            let path = request[0].strip_prefix("GET ").and_then(|it| it.split([' ', '?']).next());
            let body = path.and_then(|it| answers.get(it));
            let status = if body.is_some() { "200 OK" } else { "404 Not Found" };
            write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n").unwrap();
            stream.write_all(body.map_or(&[], |it| it)).unwrap();
        }
    });
    address
}

fn manager() -> String {
    let lists = [("nodes", nodes()), ("apps", apps())];
    server(lists.map(|(name, list)| (format!("/ws/v1/cluster/{name}"), list.into())))
}

/// Serves the job of the sample history.
fn job_history() -> String {
    let attempt = |id: &str, state: &str, start: u64, end: u64| {
        json!({
            "id": id, "state": state, "nodeHttpAddress": "w1:8042", "startTime": T + start,
            "finishTime": T + end, "shuffleFinishTime": T + 31_000,
        })
    };
    let attempts = |all: &[Value]| json!({"taskAttempts": {"taskAttempt": all}});
    let tasks = [("m0", "MAP"), ("m1", "MAP"), ("r0", "REDUCE")]
        .map(|(id, kind)| json!({"id": id, "type": kind}));
    let totals = [("MILLIS_REDUCES", 1), ("MB_MILLIS_REDUCES", 2048)];
    let totals = totals.map(|(name, value)| json!({"name": name, "totalCounterValue": value}));
    let group =
        json!({"counterGroupName": "org.apache.hadoop.mapreduce.JobCounter", "counter": totals});
    let job = json!({
        "name": "sort", "user": "ann", "queue": "default", "submitTime": T, "startTime": T + 5000,
        "finishTime": T + 43_000,
    });
    let uncounted = json!({"jobTaskAttemptCounters": {"id": "a"}});
    let answers = [
        ("", json!({"job": job})),
        (
            "/jobattempts",
            json!({"jobAttempts": {"jobAttempt": [{"nodeId": "w1:8041", "startTime": T + 2000}]}}),
        ),
        ("/counters", json!({"jobCounters": {"counterGroup": [group]}})),
        ("/conf", json!({"conf": {"property": [{"name": "mapreduce.job.tags", "value": ""}]}})),
        ("/tasks", json!({"tasks": {"task": tasks}})),
        ("/tasks/m0/attempts", attempts(&[attempt("a", "SUCCEEDED", 7000, 17_000)])),
        (
            "/tasks/m1/attempts",
            attempts(&[
                attempt("f", "FAILED", 7000, 9000),
                attempt("a", "SUCCEEDED", 10_000, 30_000),
            ]),
        ),
        ("/tasks/r0/attempts", attempts(&[attempt("a", "SUCCEEDED", 26_000, 42_000)])),
        ("/tasks/m0/attempts/a/counters", uncounted.clone()),
        ("/tasks/m1/attempts/a/counters", uncounted.clone()),
        ("/tasks/r0/attempts/a/counters", uncounted),
    ];
    server(answers.map(|(path, answer)| (format!("{JOB}{path}"), answer.to_string().into())))
}

fn spark_history() -> String {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let id = "application_1700000000000_0003";
    zip.start_file(format!("eventlog_v2_{id}/events_1_{id}"), SimpleFileOptions::default())
        .unwrap();
    zip.write_all(SPARK.as_bytes()).unwrap();
    server([(format!("/api/v1/applications/{id}/logs"), zip.finish().unwrap().into_inner())])
}

#[test]
fn saved_records_give_a_summary_and_a_page_in_which_names_are_text() {
    let folder = saved(&[]);
    let (status, printed) = forecast(&folder, &["saved", "--html", "page.html"]);
    assert_eq!(status, 0, "{printed}");
    let verdict = "was 55.0 s under the Capacity Scheduler";
    assert_says(&printed, &[verdict, r"user <script>\u{1b}[2J", "margin of error", "not modelled"]);
    assert!(!printed.contains('\u{1b}') && !printed.contains("yarn-site.xml"), "{printed}");

    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert_says(
        &page,
        &[verdict, r"<td>&lt;script&gt;\u{1b}[2J</td>", "&lt;b&gt; (ann", "w1:8041"],
    );
    assert!(["<script", "<b>", "src=", "href="].iter().all(|it| !page.contains(it)), "{page}");
}

#[test]
fn running_servers_give_the_same_forecast_as_their_saved_files() {
    let folder = saved(&[]);
    let (manager, jobs, spark) = (manager(), job_history(), spark_history());
    let servers = ["--rm", &manager, "--job-history", &jobs, "--spark-history", &spark];
    let served = report(&folder, &[&servers[..], &["--conf", "saved/conf"]].concat());
    assert_eq!(served["applications"], report(&folder, &["saved"])["applications"]);
    assert_eq!(served["warnings"], json!([]));
    assert_eq!(served["nodes"][0]["tasks"], 2);

    let coarse = report(&folder, &["--rm", &manager, "--conf", "saved/conf"]);
    assert_eq!(coarse["jobs_without_tasks"], 2);
}

#[test]
fn the_scheduler_that_the_settings_name_is_the_one_that_is_modelled() {
    let named = |class| saved(&[&format!("yarn.resourcemanager.scheduler.class={class}")]);
    assert_eq!(report(&named("fair.FairScheduler"), &["saved"])["scheduler"], "Fair");
    for (class, cause) in [
        ("fifo.FifoScheduler", "only Capacity and Fair are modelled"),
        ("frugal.yarn.FrugalScheduler", "names Frugal as the scheduler already"),
    ] {
        let (status, printed) = forecast(&named(class), &["saved"]);
        assert_eq!(status, 1);
        assert_says(&printed, &[cause]);
    }
}

#[test]
fn what_is_missing_or_wrong_is_named() {
    let (folder, manager) = (saved(&[]), manager());
    write(folder.path(), "swim", "job\t1\t1\t100\t0\t0\n");
    let login = server([("/ws/v1/cluster/nodes".into(), "<html>Log in</html>".into())]);
    for (arguments, status, cause) in [
        (&["saved/apps"][..], 1, "there is no list of nodes"),
        (&["saved/nodes"], 1, "no job that has ended"),
        (&["saved", "swim"], 1, "swim: it is a SWIM trace. frugal simulate takes that"),
        (&["--rm", &login], 1, "the ResourceManager's list of nodes: it is a web page"),
        (&["--rm", &manager, "--job-history", &manager], 1, "the JobHistory server gave no log"),
        (&["saved", "--html", "absent/page.html"], 1, "absent/page.html: "),
        (&["saved", "--hours", "0"], 2, "--hours"),
    ] {
        let (found, printed) = forecast(&folder, &[arguments, &["--conf", "saved/conf"]].concat());
        assert_eq!(found, status, "{printed}");
        assert_says(&printed, &[cause]);
    }
    assert_says(&forecast(&folder, &["saved/nodes"]).1, &["Give --conf CONF_DIR"]);
}
