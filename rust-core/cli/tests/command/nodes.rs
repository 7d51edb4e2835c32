//! `frugal probe` on a small tree, and `frugal nodes` against a stand-in for the ResourceManager.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::frugal_in;

fn frugal(arguments: &[&str], variables: &[(&str, &str)]) -> (i32, String) {
    frugal_in(".".as_ref(), arguments, variables)
}

/// The address of a server that gives this answer to everything. With no status, it hangs up.
fn server(status: &str, body: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let answer = match status {
        "" => String::new(),
        _ => format!("HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{body}"),
    };
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let request = BufReader::new(&stream).lines().map_while(Result::ok);
            request.take_while(|line| !line.is_empty()).for_each(drop);
            stream.write_all(answer.as_bytes()).unwrap();
        }
    });
    address
}

pub fn report(node: &str) -> String {
    let part = |value, source| json!({ "value": value, "source": source });
    let node = json!({
        "name": node, "memory_mb": 3072, "vcores": 4, "used_memory_mb": 1024, "tasks": 2,
        "status": "open", "class": "gpu", "class_source": "operator", "index": 0.875,
        "cpu": part(0.5, "tasks"), "memory": part(0.75, "size"),
        "disk": part(1.0, "agent"), "network": part(0.6, "assumed"),
        "speed": { "one_task": 0.6, "capacity": 2.0 },
        "hardware": { "throttled": true, "celsius": 83.2 }, "notes": ["It is hot."],
    });
    json!({ "nodes": [node] }).to_string()
}

fn active(node: &str) -> String {
    server("200 OK", &report(node))
}

#[test]
fn each_figure_has_its_source_and_a_name_stays_text() {
    let (code, table) = frugal(&["nodes", "--rm", &active("pi\u{1b}[2J:1")], &[]);
    let row = table.lines().nth(1).unwrap();
    let cells: Vec<_> = row.split("  ").map(str::trim).filter(|it| !it.is_empty()).collect();
    let expected = "pi\\u{1b}[2J:1|0.88|gpu (operator)|0.60 (tasks)|0.50 (tasks)|0.75 (size)|\
                    1.00 (agent)|0.60 (assumed)|2|1024/3072|open, throttled at 83 °C";
    assert_eq!((code, &*cells.join("|")), (0, expected));
    assert!(table.ends_with("\n\npi\\u{1b}[2J:1: It is hot.\n"), "{table}");
}

#[test]
fn the_active_manager_is_found_past_a_broken_one_and_a_standby() {
    let redirect = format!("307 Standby\r\nLocation: http://{}/", active("pi:1"));
    let site = format!(
        r#"<configuration>
             <property name="yarn.resourcemanager.ha.enabled" value="true"/>
             <property name="yarn.resourcemanager.ha.rm-ids" value="a,b"/>
             <property name="yarn.resourcemanager.webapp.address.a" value="{}"/>
             <property name="yarn.resourcemanager.webapp.address.b" value="{}"/>
           </configuration>"#,
        server("", ""),
        server(&redirect, ""),
    );
    let conf = TempDir::new().unwrap();
    fs::write(conf.path().join("yarn-site.xml"), site).unwrap();

    let variables = [("HADOOP_CONF_DIR", conf.path().to_str().unwrap())];
    let (code, json) = frugal(&["nodes", "--json"], &variables);
    assert_eq!(code, 0, "{json}");
    let report: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(report["nodes"][0]["hardware"]["celsius"], 83.2);
}

#[test]
fn a_failure_names_its_cause() {
    for (status, body, cause) in [
        ("", "", "does not answer"),
        ("404 Not Found", "<html>", "runs another scheduler"),
        ("401 Unauthorized", "", "HADOOP_USER_NAME"),
        (
            "307 Standby\r\nLocation: /frugal/v1/nodes?next.fresh.interval=1",
            "",
            "knows of no active one",
        ),
        ("503 Unavailable", "not\u{7} active", "answered 503: not\\u{7} active"),
        ("200 OK", "<html>", "is not Frugal's report"),
    ] {
        let (code, error) = frugal(&["nodes", "--rm", &server(status, body)], &[]);
        assert!(code == 1 && error.contains(cause), "{code}: {error}");
    }
    let (code, error) = frugal(&["nodes"], &[]);
    assert!(code == 1 && error.contains("Set HADOOP_CONF_DIR"), "{error}");
    assert_eq!(frugal(&["nodes", "--rm", "no address"], &[]).0, 2);
}

#[test]
fn a_kerberos_login_without_a_ticket_says_what_is_missing() {
    let manager = server("401 Unauthorized\r\nWWW-Authenticate: Negotiate", "");
    let no_ticket = [("KRB5CCNAME", "FILE:/no/such/cache"), ("KRB5_CONFIG", "/dev/null")];
    let (code, error) = frugal(&["nodes", "--rm", &manager], &no_ticket);
    let has_advice =
        ["Run kinit", "Install the MIT Kerberos client"].iter().any(|it| error.contains(it));
    assert!(code == 1 && error.contains("wants a Kerberos login") && has_advice, "{error}");
}

#[test]
fn probe_shows_what_a_tree_holds_and_refuses_a_folder_that_is_none() {
    let tree = TempDir::new().unwrap();
    let arguments = ["probe", "--root", tree.path().to_str().unwrap(), "--json"];
    let (code, error) = frugal(&arguments, &[]);
    assert!(code == 1 && error.contains("neither proc/ nor sys/"), "{error}");

    fs::create_dir(tree.path().join("proc")).unwrap();
    fs::write(tree.path().join("proc/meminfo"), "MemTotal: 1048576 kB\n").unwrap();
    let facts: Value = serde_json::from_str(&frugal(&arguments, &[]).1).unwrap();
    assert_eq!(facts["memory_mb"], 1024);
    let (_, text) = frugal(&arguments[..3], &[]);
    assert!(text.contains("Memory       1024 MB\nDisk         unknown\n"), "{text}");
}
