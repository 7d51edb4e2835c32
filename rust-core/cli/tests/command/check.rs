//! `frugal check`, on sound configurations and on the mistakes that people make.

use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::{assert_says, frugal_in, site, write};

const NODE: &str = "yarn.nodemanager.resource.memory-mb";
const MINIMUM: &str = "yarn.scheduler.minimum-allocation-mb";
const MASTER: &str = "yarn.app.mapreduce.am.resource.mb";
const MASTER_OPTIONS: &str = "yarn.app.mapreduce.am.command-opts";
const SERVICES: &str = "yarn.nodemanager.aux-services";
const VIRTUAL: &str = "yarn.nodemanager.vmem-check-enabled";

/// A configuration folder, on a machine with so much memory.
struct Host(TempDir);

impl Host {
    fn new(memory_mb: u64, yarn: &[&str], mapred: &[&str]) -> Self {
        let host = Self(TempDir::new().unwrap());
        host.write("proc/meminfo", &format!("MemTotal: {} kB\n", memory_mb << 10));
        host.write("etc/hadoop/yarn-site.xml", &site(yarn));
        host.write("etc/hadoop/mapred-site.xml", &site(mapred));
        host
    }

    fn write(&self, file: &str, text: &str) {
        write(self.0.path(), file, text);
    }

    fn run(&self, folder: &str, more: &[&str]) -> (i32, String) {
        frugal_in(self.0.path(), &[&["check", folder, "--root", "."], more].concat(), &[])
    }

    /// Each finding as one line, `LEVEL OUTCOME FILE:LINE KEY: PROBLEM. FIX`.
    fn findings(&self, more: &[&str]) -> Vec<String> {
        let (code, json) = self.run("etc/hadoop", &[&["--json"], more].concat());
        let report: Value = serde_json::from_str(&json).expect(&json);
        let lines = report["findings"].as_array().unwrap().iter().map(|it| {
            let [level, outcome, file, key, problem, fix] =
                ["level", "outcome", "file", "key", "problem", "fix"]
                    .map(|name| it[name].as_str().unwrap_or("-"));
            let file = file.trim_start_matches("etc/hadoop/");
            format!("{level} {outcome} {file}:{} {key}: {problem}. {fix}", it["line"])
        });
        let lines = Vec::from_iter(lines);
        assert_eq!(code, i32::from(lines.iter().any(|it| it.starts_with("error"))), "{json}");
        lines
    }

    #[track_caller]
    fn assert_finds(&self, start: &str, parts: &[&str]) {
        let findings = self.findings(&[]);
        let found = findings.iter().find(|it| it.starts_with(start));
        assert_says(found.unwrap_or_else(|| panic!("no {start:?} in {findings:#?}")), parts);
    }

    #[track_caller]
    fn assert_silent_on(&self, word: &str) {
        let findings = self.findings(&[]);
        assert!(!findings.iter().any(|it| it.contains(word)), "{findings:#?}");
    }
}

#[test]
fn sound_configurations_draw_no_error_and_no_doubt_of_a_key() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let ours = project.join("docker/image/conf");
    let host = Host::new(7800, &[], &[]);
    for folder in [ours.to_str().unwrap(), "etc/hadoop"] {
        let (code, report) = host.run(folder, &[]);
        assert!(
            code == 0 && report.contains("0 errors") && !report.contains("misspelt"),
            "{report}"
        );
    }
}

#[test]
fn a_well_sized_cluster_draws_no_warning() {
    let yarn = [
        "yarn.resourcemanager.scheduler.class=frugal.yarn.FrugalScheduler",
        "yarn.nodemanager.aux-services=mapreduce_shuffle",
        "yarn.nodemanager.env-whitelist=JAVA_HOME,HADOOP_MAPRED_HOME",
        "yarn.nodemanager.resource.memory-mb=3072",
        "yarn.scheduler.minimum-allocation-mb=512",
    ];
    let host = Host::new(3900, &yarn, &["mapreduce.framework.name=yarn"]);
    host.assert_silent_on("warning");
    host.assert_silent_on("error");
}

#[test]
fn a_file_that_a_store_has_replaced_is_not_judged() {
    let stale = site(&[
        "yarn.scheduler.capacity.root.queues=a,b",
        "yarn.scheduler.capacity.root.a.capacity=1",
    ]);
    let host = |store: &str| {
        let yarn = format!("yarn.scheduler.configuration.store.class={store}");
        let host = Host::new(9000, &[&yarn], &["mapreduce.job.queuename=stored"]);
        host.write("etc/hadoop/capacity-scheduler.xml", &stale);
        host
    };
    let stored = host("zk");
    stored.assert_finds("warning untested yarn-site.xml:2", &["the zk store", "scheduler-conf"]);
    stored.assert_silent_on("will not start");
    stored.assert_silent_on("is rejected");
    host("memory").assert_finds("error fails", &["Frugal will not start"]);
}

#[test]
fn another_authorization_provider_is_no_fault() {
    let yarn = ["yarn.acl.enable=true", "yarn.authorization-provider=org.example.Mine"];
    Host::new(9000, &yarn, &[]).assert_silent_on("authorization");
}

#[test]
fn rounding_that_halves_a_node_is_named_with_the_setting_that_ends_it() {
    let (node, maps) = (format!("{NODE}=5632"), ["mapreduce.map.memory.mb=1408"]);
    Host::new(7000, &[&node], &maps).assert_finds(
        &format!("warning waste yarn-site.xml:null {MINIMUM}"),
        &["1408 MB is rounded up to 2048 MB", "holds 2 and not 4", "Set it to 128"],
    );
    Host::new(7000, &[&node, &format!("{MINIMUM}=128")], &maps).assert_silent_on("rounded");
}

#[test]
fn a_small_board_that_advertises_8_gb_is_told_what_to_offer() {
    let start = format!("error killed yarn-site.xml:null {NODE}");
    Host::new(926, &[], &[])
        .assert_finds(&start, &["8192 MB, Hadoop's default", "926 MB", "Set it to 256"]);
    let start = format!("error killed yarn-site.xml:2 {NODE}");
    Host::new(926, &[&format!("{NODE}=8192")], &[]).assert_finds(&start, &["Linux will kill"]);
    Host::new(64_000, &[], &[])
        .assert_finds("warning waste yarn-site.xml", &["leaves the rest idle"]);
}

#[test]
fn the_agent_and_the_hooks_put_a_small_boards_sizes_right_and_say_how() {
    let agent = [
        &*format!("{SERVICES}=mapreduce_shuffle,frugal"),
        &format!("{SERVICES}.frugal.class=frugal.yarn.NodeAgent"),
        &format!("{MINIMUM}=128"),
    ];
    let untuned = |mb| Host::new(mb, &agent, &["mapreduce.framework.name=yarn"]);
    untuned(1400)
        .assert_finds(&format!("error hangs mapred-site.xml:null {MASTER}"), &["over 1408 MB"]);
    let (code, report) = untuned(1900).run("etc/hadoop", &[]);
    assert_eq!(code, 0, "a master of 1536 MB fits the machine: {report}");
    let (code, report) =
        Host::new(1900, &agent, &["mapreduce.framework.name=frugal"]).run("etc/hadoop", &[]);
    let choices = [
        &*format!("agent chooses:\n  {NODE} = 1024 ("),
        "hooks choose:",
        &format!("  {MASTER} = 1024 ("),
    ];
    assert_says(&report, &choices);
    assert_eq!(code, 0, "{report}");
}

#[test]
fn a_fair_file_is_judged_before_the_switch() {
    let fair = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";
    let yarn = [&*format!("yarn.resourcemanager.scheduler.class={fair}"), &format!("{NODE}=5632")];
    let host = Host::new(7000, &yarn, &["mapreduce.map.memory.mb=1408"]);
    host.assert_finds(
        "warning differs yarn-site.xml:null yarn.scheduler.frugal.queues-from",
        &["Set it to fair"],
    );
    let file = |inside| format!("<allocations>\n<queue name='a'>\n{inside}</queue></allocations>");
    host.write("etc/hadoop/fair-scheduler.xml", &file("<reservation/>"));
    host.assert_finds(
        "warning ignored fair-scheduler.xml:3 <reservation> of root.a",
        &["not applied"],
    );
    host.assert_finds(
        "warning waste yarn-site.xml:null yarn.resource-types.memory-mb.increment",
        &["128"],
    );
    host.write("etc/hadoop/fair-scheduler.xml", &file("<weight>heavy</weight>"));
    host.assert_finds("error fails fair-scheduler.xml:3 <weight> of root.a", &["heavy"]);
}

#[test]
fn the_virtual_memory_check_is_named_before_it_kills_a_small_container() {
    let (minimum, maps) = (format!("{MINIMUM}=256"), ["mapreduce.map.memory.mb=256"]);
    let parts = ["256 MB map may map 537 MB", "exit -103", "Set it to false"];
    let start = |level| format!("{level} killed yarn-site.xml:null {VIRTUAL}");
    Host::new(9000, &[&minimum], &maps).assert_finds(&start("warning"), &parts);
    let polled = "yarn.nodemanager.resource.memory.enforced=false";
    Host::new(9000, &[&minimum, polled], &maps).assert_finds(&start("error"), &parts);
    Host::new(9000, &[&minimum, polled, &format!("{VIRTUAL}=False")], &maps)
        .assert_silent_on("-103");
}

#[test]
fn sizes_that_cannot_work_are_errors() {
    let small = [&*format!("{MINIMUM}=64"), &format!("{NODE}=1536")];
    for (mapred, start, parts) in [
        (
            &[&*format!("{MASTER}=512")][..],
            format!("error killed mapred-site.xml:null {MASTER_OPTIONS}"),
            &["default heap of 1024 MB in a container of 512 MB", "-Xmx409m"][..],
        ),
        (
            &["mapred.job.map.memory.mb=256", "mapred.child.java.opts=-Xmx64m -Xmx1G"],
            "error killed mapred-site.xml:3 mapred.child.java.opts".into(),
            &["map has a heap of 1024 MB in a container of 256 MB"],
        ),
        (
            &["mapreduce.map.memory.mb=64"],
            "error fails mapred-site.xml:null mapreduce.task.io.sort.mb".into(),
            &["100 MB runs a map's heap of 52 MB out of memory", "Set it to 20"],
        ),
        (
            &["mapreduce.reduce.java.opts=-Xmx8g"],
            "error fails mapred-site.xml:2 mapreduce.reduce.java.opts".into(),
            &["asks for 10240 MB", "largest container is 8192 MB"],
        ),
        (
            &["mapreduce.map.resource.memory-mb=2Gi"],
            "error hangs mapred-site.xml:2 mapreduce.map.resource.memory-mb".into(),
            &["takes 2048 MB, and no node offers over 1536 MB"],
        ),
        (
            &["mapreduce.map.cpu.vcores=8"],
            "error fails mapred-site.xml:2".into(),
            &["4 vcores and not 8"],
        ),
        (
            &["mapreduce.map.memory.mb=1g"],
            "error fails mapred-site.xml:2".into(),
            &["not a whole number"],
        ),
    ] {
        Host::new(2000, &small, mapred).assert_finds(&start, parts);
    }
    let start = format!("error fails yarn-site.xml:2 {NODE}");
    Host::new(926, &[&format!("{NODE}=384")], &[]).assert_finds(&start, &["shuts it down"]);
}

#[test]
fn a_master_that_fills_the_only_node_hangs_the_job() {
    let host = Host::new(3000, &[&format!("{NODE}=2048")], &[]);
    host.write("etc/hadoop/workers", "# one\r\nlocalhost\r\n");
    host.assert_finds(
        "error hangs",
        &["only node offers 2048 MB", "2048 MB (1536 MB, rounded up)"],
    );
    host.write("etc/hadoop/workers", "pi1\npi2\n");
    host.assert_silent_on("only node");
    host.assert_finds(
        "warning hangs yarn-site.xml:null yarn.resourcemanager.hostname",
        &["on itself"],
    );
}

#[test]
fn a_small_node_is_sound_in_a_cluster_with_larger_ones() {
    let host = Host::new(1900, &[&format!("{NODE}=1024")], &[]);
    host.assert_finds(&format!("error hangs mapred-site.xml:null {MASTER}"), &["--cluster"]);
    host.write("nodes.json", &crate::nodes::report("server"));
    let findings = host.findings(&["--cluster", "nodes.json"]);
    assert!(!findings.iter().any(|it| it.starts_with("error")), "{findings:#?}");
}

#[test]
fn what_stops_a_daemon_or_a_job_is_an_error() {
    let scheduler = "yarn.resourcemanager.scheduler.class";
    for (yarn, cause) in [
        (
            &[&*format!("{SERVICES}=mapreduce_shuffle, frugal")][..],
            "\" frugal\" is not a valid name",
        ),
        (&[&format!("{SERVICES}=mapreduce.shuffle")], "not a valid name"),
        (&[&format!("{SERVICES}=mapreduce_shuffle,frugal")], "Set it to frugal.yarn.NodeAgent"),
        (&[], "It lacks mapreduce_shuffle"),
        (&[&format!("{scheduler}=frugal.FrugalScheduler")], "Write frugal.yarn.FrugalScheduler"),
        (&[&format!("{scheduler}= frugal.yarn.FrugalScheduler")], "with no spaces"),
        (
            &["yarn.resourcemanager.ha.enabled=true", "yarn.resourcemanager.ha.rm-ids=a,b"],
            "a has no address",
        ),
        (&["yarn.nm.liveness-monitor.expiry-interval-ms=600"], "shorter than a heartbeat"),
        (&["yarn.resourcemanager.hostname=master "], "Remove the spaces"),
        (&["yarn.nodemanager.vmem-pmem-ratio=2,1"], "not a number"),
        (&[&format!("{MINIMUM}=9000")], "Frugal will not start"),
        (&["yarn.scheduler.configuration.store.class=zookeeper"], "Frugal will not start"),
        (&["a.b=${c.d}", "c.d=${a.b}"], "go round in a circle"),
        (&["<xi:include href=\"gone.xml\"/>"], "gone.xml, which is absent"),
        (&["<xi:include href=\"yarn-site.xml\"/>"], "includes itself"),
        (&["<xi:include href=\".\"/>"], "it is not a file"),
        (&["a=b & c"], "yarn-site.xml:2 -: It is not well-formed"),
    ] {
        let findings = Host::new(9000, yarn, &["mapreduce.framework.name=yarn"]).findings(&[]);
        let is_found =
            findings.iter().any(|it| it.starts_with("error fails") && it.contains(cause));
        assert!(is_found, "no {cause:?} in {findings:#?}");
    }
    Host::new(9000, &[], &["mapreduce.framework.name=Yarn"])
        .assert_finds("error fails", &["Write yarn"]);
    Host::new(9000, &[], &["mapreduce.framework.name=yarn"]).assert_finds(
        "warning fails yarn-site.xml:null yarn.nodemanager.env-whitelist",
        &["MRAppMaster"],
    );
}

#[test]
fn a_property_that_has_no_effect_is_named_with_its_line() {
    let host = Host::new(
        9000,
        &[
            "yarn.nodemanager.resource.memory.mb=4096",
            "yarn.acl.enable=yes",
            "yarn.admin.acl=ann",
            "yarn.admin.acl=bob",
            "fs.defaultFS=hdfs://other",
            "yarn.nodemanager.log-dirs=${my.disk}/logs",
            "<property><name>a</name><value>1</value><name>b</name><value>2</value></property>",
            "<property><name>c</name><Value>1</Value></property>",
            "yarn.nodemanager.local-dirs=${user.home}/${HOSTNAME}",
        ],
        &[&format!("{MINIMUM}=256"), "io.sort.mb=50"],
    );
    let fixed = r#"<property name="fs.defaultFS" value="hdfs://master" final="true"/>"#;
    host.write("etc/hadoop/core-site.xml", &site(&[fixed, "mapreduce.job.reduces=4"]));
    for (place, cause) in [
        ("yarn-site.xml:2", &*format!("Rename it to {NODE}")),
        ("yarn-site.xml:3", "counts as false"),
        ("yarn-site.xml:4", "set again at etc/hadoop/yarn-site.xml:5"),
        ("yarn-site.xml:6", "made final at etc/hadoop/core-site.xml:2"),
        ("yarn-site.xml:7", "${my.disk} is not defined"),
        ("yarn-site.xml:8 a", "A later <name>"),
        ("yarn-site.xml:9", "ignores <Value>"),
        ("mapred-site.xml:2", "does not read mapred-site.xml. Move it to yarn-site.xml"),
        ("core-site.xml:3", "mapred-default.xml is read after this file"),
    ] {
        host.assert_finds(&format!("warning ignored {place}"), &[cause]);
    }
    host.assert_finds("note differs mapred-site.xml:3 io.sort.mb", &["mapreduce.task.io.sort.mb"]);
    host.assert_silent_on("local-dirs");
}

#[test]
fn the_schedulers_notices_and_refusals_are_traced_to_their_lines() {
    let host = Host::new(9000, &["yarn.scheduler.frugal.turbo=on"], &[]);
    host.assert_finds(
        "warning ignored yarn-site.xml:2 yarn.scheduler.frugal.turbo",
        &["not applied"],
    );
    let queues =
        ["yarn.scheduler.capacity.root.queues=a", "yarn.scheduler.capacity.root.a.capacity=lots"];
    host.write("etc/hadoop/capacity-scheduler.xml", &site(&queues));
    host.assert_finds("error fails capacity-scheduler.xml:3", &["Frugal will not start", "lots"]);
}

#[test]
fn an_untested_release_and_a_missing_jar_are_noticed() {
    let host =
        Host::new(9000, &["yarn.resourcemanager.scheduler.class=frugal.yarn.FrugalScheduler"], &[]);
    host.write("share/hadoop/yarn/lib/other.jar", "");
    host.write("share/hadoop/common/hadoop-common-3.2.4.jar", "");
    host.write("share/hadoop/common/hadoop-common-3.2.4-tests.jar", "");
    host.assert_finds("warning untested", &["This is Hadoop 3.2.4, and"]);
    host.assert_finds(
        "warning fails yarn-site.xml:2",
        &["has no frugal-yarn.jar", "frugal install"],
    );
}

#[test]
fn the_report_keeps_text_as_text_and_secrets_secret() {
    let host =
        Host::new(9000, &["yarn.acl.enable=\u{202e}on", "ssl.keystore.password=sesame"], &[]);
    let (_, report) = host.run("etc/hadoop", &[]);
    assert_says(
        &report,
        &["warning: etc/hadoop/yarn-site.xml:2: yarn.acl.enable\n  ", "\n  Fix: Write"],
    );
    let (_, listed) = host.run("etc/hadoop", &["--settings", "node"]);
    assert_says(&listed, &["\\u{202e}on", "<redacted>"]);
    assert!(!(report + &listed).contains(['\u{202e}']));
}

#[test]
fn a_folder_that_is_none_is_a_problem_and_no_folder_is_wrong_usage() {
    let host = Host::new(9000, &[], &[]);
    for folder in ["proc", "absent", "etc/hadoop/yarn-site.xml"] {
        let (code, report) = host.run(folder, &[]);
        assert!(code == 1 && report.contains("It is not a folder with yarn-site.xml"), "{report}");
    }
    assert_eq!(frugal_in(host.0.path(), &["check"], &[]).0, 2);
}

#[test]
fn a_copied_folder_is_not_judged_by_this_machine() {
    let host = Host::new(
        9000,
        &[
            &format!("{NODE}=2000000000"),
            "yarn.resourcemanager.scheduler.class=frugal.yarn.FrugalScheduler",
        ],
        &[],
    );
    host.write("other/share/hadoop/yarn/lib/other.jar", "");
    host.write("other/share/hadoop/common/hadoop-common-3.2.4.jar", "");
    let check = |variables| frugal_in(host.0.path(), &["check", "etc/hadoop"], variables);
    let (code, report) = check(&[("HADOOP_HOME", "other")]);
    assert!(
        code == 0 && !report.contains("3.2.4") && !report.contains("For this machine"),
        "{report}"
    );
    assert_says(&report, &["not this machine's configuration", "--root"]);
    let (code, report) = check(&[("HADOOP_HOME", "other"), ("HADOOP_CONF_DIR", "etc/hadoop")]);
    assert_eq!(code, 1);
    assert_says(&report, &["Linux will kill", "3.2.4"]);
}

#[test]
fn findings_go_by_level_and_then_by_what_comes_of_them() {
    let host = Host::new(64_000, &["yarn.acl.enable=yes"], &["mapreduce.framework.name=yarn"]);
    host.write("etc/hadoop/core-site.xml", &site(&["fs.defaultfs=hdfs://a"]));
    let findings = host.findings(&[]);
    let mut ranks =
        Vec::from_iter(findings.iter().map(|it| Vec::from_iter(it.split(' ').take(2)).join(" ")));
    ranks.dedup();
    assert_eq!(
        ranks,
        ["error fails", "warning fails", "warning waste", "warning ignored", "note differs"]
    );
}

#[test]
fn a_queue_is_called_too_small_just_when_the_engine_finishes_no_job_in_it() {
    let yarn = [&*format!("{NODE}=4096"), &format!("{MINIMUM}=256")];
    for (small, cause) in [
        (
            &["capacity=25"][..],
            Some(
                "user limit in root.small is 1024 MB, so a job gets its ApplicationMaster of 1536 MB and never a map",
            ),
        ),
        (&["capacity=25", "user-limit-factor=1.25"], Some("is 1280 MB")),
        (&["capacity=25", "user-limit-factor=1.5"], None),
        (&["capacity=25", "user-limit-factor=4", "maximum-capacity=60"], Some("may hold 2457 MB")),
        (&["capacity=25", "user-limit-factor=4", "maximum-capacity=63"], None),
        (&["capacity=25", "maximum-capacity=25"], Some("no ApplicationMaster of 1536 MB starts")),
    ] {
        let queues = ["queues=default,small", "default.capacity=75"].map(String::from).into_iter();
        let queues = queues.chain(small.iter().map(|it| format!("small.{it}")));
        let queues = Vec::from_iter(queues.map(|it| format!("yarn.scheduler.capacity.root.{it}")));
        let host = Host::new(6000, &yarn, &[]);
        host.write("etc/hadoop/workers", "localhost");
        host.write(
            "etc/hadoop/capacity-scheduler.xml",
            &site(&Vec::from_iter(queues.iter().map(String::as_str))),
        );
        match cause {
            Some(cause) => host.assert_finds("warning hangs capacity-scheduler.xml", &[cause]),
            None => host.assert_silent_on("root.small"),
        }
        let settings = String::from_iter(queues.iter().map(|it| format!("set {it}\n")));
        let job = "node n memory=4G\njob j queue=small am=1536M\nmaps 1 time=1s\nexpect j finishes";
        host.write("scenario", &format!("{settings}set {}\n{job}", yarn[1]));
        let (code, report) = frugal_in(host.0.path(), &["simulate", "scenario"], &[]);
        assert_eq!(code, i32::from(cause.is_some()), "{small:?}: {report}");
    }
}

#[test]
fn the_queue_that_a_job_is_placed_in_is_judged_even_if_it_is_created_on_demand() {
    let host = Host::new(9000, &["yarn.scheduler.frugal.queues-from=fair"], &[]);
    host.write("etc/hadoop/workers", "localhost");
    let file = |rule| {
        let most = "<queueMaxResourcesDefault>2048 mb, 8 vcores</queueMaxResourcesDefault>";
        format!(
            "<allocations>{most}<queuePlacementPolicy><rule name='{rule}'/></queuePlacementPolicy></allocations>"
        )
    };
    host.write("etc/hadoop/fair-scheduler.xml", &file("user"));
    host.assert_finds(
        "error hangs fair-scheduler.xml:null <maxResources> of root.USER",
        &["never a map"],
    );
    host.write("etc/hadoop/fair-scheduler.xml", &file("reject"));
    host.assert_finds("note fails mapred-site.xml:null mapreduce.job.queuename", &["rules reject"]);
}

#[test]
fn a_flood_of_keys_a_huge_value_and_deep_nesting_give_a_short_report() {
    let keys = Vec::from_iter(
        (0..1200).map(|nth| format!("yarn.scheduler.frugal.{nth}.{}=1", "k".repeat(100))),
    );
    let host = Host::new(9000, &Vec::from_iter(keys.iter().map(String::as_str)), &[]);
    host.assert_finds(
        "note untested yarn-site.xml:1002",
        &["spelling is not checked from here on"],
    );
    let (_, report) = host.run("etc/hadoop", &[]);
    assert!(report.lines().count() < 450 && report.contains("more, which --json lists"));

    let huge = format!("{MINIMUM}={}", "9".repeat(100_000));
    let (code, report) = Host::new(9000, &[&huge], &[]).run("etc/hadoop", &[]);
    assert!(code == 1 && report.len() < 5000 && report.contains("9\" is not a whole number"));
    let named =
        Vec::from_iter((0..400).map(|nth| format!("key{nth}=${{{MINIMUM}}}")).chain([huge]));
    Host::new(9000, &Vec::from_iter(named.iter().map(String::as_str)), &[])
        .assert_finds("error fails", &["over 32 MB in all"]);
    Host::new(9000, &[&"<a>".repeat(100_000)], &[])
        .assert_finds("error fails", &["nests more than 64"]);
}
