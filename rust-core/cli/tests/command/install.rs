//! `frugal install` and `frugal uninstall`, on trees laid out as Apache's and Bigtop's are.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use crate::{assert_says, frugal_in, site, write};

const SCHEDULER: &str = "yarn.resourcemanager.scheduler.class";
const SERVICES: &str = "yarn.nodemanager.aux-services";
const FRAMEWORK: &str = "mapreduce.framework.name";
const CAPACITY: &str =
    "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler";

/// A machine's files, with a release of Frugal in `dist`.
struct Machine {
    root: TempDir,
    home: &'static str,
    conf: &'static str,
    jar: &'static str,
}

impl Machine {
    fn apache(yarn_site: &str) -> Self {
        let jar = "hadoop/share/hadoop/yarn/lib/frugal-yarn.jar";
        Self::new("hadoop", "share/hadoop/common", "hadoop/etc/hadoop", jar, yarn_site)
    }

    fn bigtop(yarn_site: &str) -> Self {
        let jar = "usr/lib/hadoop-yarn/lib/frugal-yarn.jar";
        let machine = Self::new("usr/lib/hadoop", ".", "etc/hadoop/conf.empty", jar, yarn_site);
        symlink("conf.empty", machine.path("etc/hadoop/conf")).unwrap();
        machine
    }

    fn new(
        home: &'static str,
        common: &str,
        conf: &'static str,
        jar: &'static str,
        yarn_site: &str,
    ) -> Self {
        let machine = Self { root: TempDir::new().unwrap(), home, conf, jar };
        for file in [
            &format!("{home}/{common}/hadoop-common-3.4.2.jar"),
            &format!("{home}/lib/native/libhadoop.so"),
            &jar.replace("frugal-yarn", "guice"),
            "dist/frugal-yarn.jar",
            "dist/libfrugal.so",
        ] {
            write(machine.root.path(), file, file);
        }
        machine.configure("core-site.xml", &site(&[]));
        machine.configure("yarn-site.xml", yarn_site);
        machine
    }

    fn path(&self, file: &str) -> PathBuf {
        self.root.path().join(file)
    }

    fn configure(&self, file: &str, text: &str) {
        write(&self.path(self.conf), file, text);
    }

    fn text(&self, file: &str) -> String {
        fs::read_to_string(self.path(self.conf).join(file)).unwrap()
    }

    fn try_install(&self, more: &[&str]) -> (i32, String) {
        frugal_in(
            self.root.path(),
            &[&["install", self.home, "--from", "dist"], more].concat(),
            &[],
        )
    }

    #[track_caller]
    fn install(&self, more: &[&str]) -> String {
        let (code, said) = self.try_install(more);
        assert_eq!(code, 0, "{said}");
        said
    }

    #[track_caller]
    fn uninstall(&self) -> String {
        let (code, said) = frugal_in(self.root.path(), &["uninstall", self.home], &[]);
        assert_eq!(code, 0, "{said}");
        said
    }

    /// The value in force, as `frugal check` reads it.
    fn setting(&self, key: &str) -> Option<String> {
        let (_, json) =
            frugal_in(self.root.path(), &["check", self.conf, "--settings", "job", "--json"], &[]);
        let settings: Vec<Value> = serde_json::from_str(&json).expect(&json);
        settings.iter().find(|it| it["key"] == key).map(|it| it["value"].as_str().unwrap().into())
    }

    /// Every file, folder and link, with its mode and contents.
    fn tree(&self) -> BTreeMap<PathBuf, (u32, String)> {
        fn visit(path: &Path, tree: &mut BTreeMap<PathBuf, (u32, String)>) {
            let found = path.symlink_metadata().unwrap();
            let text = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into();
            tree.insert(path.into(), (found.permissions().mode(), text));
            if found.is_dir() {
                fs::read_dir(path).unwrap().for_each(|it| visit(&it.unwrap().path(), tree));
            }
        }
        let mut tree = BTreeMap::new();
        visit(self.root.path(), &mut tree);
        tree
    }
}

fn usual() -> String {
    site(&[
        "<!-- Ask Ann before you change this. -->",
        &format!("{SERVICES}=mapreduce_shuffle"),
        &format!("<!-- <property><name>{SCHEDULER}</name><value>old</value></property> -->"),
        &format!("{SCHEDULER}={CAPACITY}"),
    ])
}

#[test]
fn both_layouts_get_the_files_and_settings_once_and_are_then_as_before() {
    for machine in [Machine::apache(&usual()), Machine::bigtop(&usual())] {
        let yarn_site = machine.path(machine.conf).join("yarn-site.xml");
        fs::set_permissions(&yarn_site, Permissions::from_mode(0o640)).unwrap();
        let before = machine.tree();
        assert_says(
            &machine.install(&["--dry-run"]),
            &[machine.jar, "= mapreduce_shuffle,frugal", "dry run"],
        );
        assert_eq!(machine.tree(), before);

        let said = machine.install(&[]);
        assert_says(
            &said,
            &["Hadoop 3.4.2", "Node agent       on", "every other ResourceManager and worker"],
        );
        assert_eq!(fs::read(machine.path(machine.jar)).unwrap(), b"dist/frugal-yarn.jar");
        assert!(machine.path(machine.home).join("lib/native/libfrugal.so").exists());
        assert_eq!(machine.setting(SCHEDULER).unwrap(), "frugal.yarn.FrugalScheduler");
        assert_eq!(machine.setting(SERVICES).unwrap(), "mapreduce_shuffle,frugal");
        assert_eq!(
            machine.setting(&format!("{SERVICES}.frugal.class")).unwrap(),
            "frugal.yarn.NodeAgent"
        );
        assert_eq!(machine.setting(FRAMEWORK), None);
        assert_says(&machine.text("yarn-site.xml"), &["Ask Ann", "<value>old</value>"]);

        let installed = machine.tree();
        assert_says(&machine.install(&[]), &["nothing to change"]);
        assert_eq!(machine.tree(), installed);
        machine.uninstall();
        assert_eq!(machine.tree(), before);
        assert_says(&machine.uninstall(), &["nothing to change"]);
    }
}

#[test]
fn it_says_what_the_restart_does_to_running_jobs() {
    let recovery = "yarn.resourcemanager.recovery.enabled=true";
    let forgetful = "yarn.resourcemanager.store.class=org.apache.hadoop.yarn.server.\
                     resourcemanager.recovery.MemoryRMStateStore";
    let anew = "yarn.resourcemanager.work-preserving-recovery.enabled=false";
    let [node, supervised] =
        ["enabled", "supervised"].map(|it| format!("yarn.nodemanager.recovery.{it}=true"));
    let cases: [(&[&str], [&str; 2]); 4] = [
        (&[], ["ENDS EVERY RUNNING JOB, as yarn.resourcemanager.recovery", "ends its containers"]),
        (&[recovery, forgetful, &node], ["ENDS EVERY RUNNING JOB", "supervised is off"]),
        (&[recovery, anew], ["RESTARTS EVERY RUNNING JOB", "ends its containers"]),
        (&[recovery, &node, &supervised], ["Jobs outlast", "Containers outlast"]),
    ];
    for (settings, words) in cases {
        let machine = Machine::apache(&site(settings));
        assert_says(&machine.install(&[]), &words);
        assert_says(&machine.uninstall(), &words);
    }
}

#[test]
fn a_file_comes_back_byte_for_byte_however_it_was_saved() {
    for text in [
        format!("\u{feff}<?xml version=\"1.0\"?>\n{}", usual()).replace('\n', "\r\n"),
        usual().replace('\n', ""),
        usual().replace("  ", "\t"),
        usual().replace("mapreduce_shuffle", "<![CDATA[mapreduce_shuffle]]>"),
        usual().replace(CAPACITY, &format!("\n    {CAPACITY}\n  ")),
        site(&[&format!("{SERVICES}="), &format!("{SCHEDULER}=a"), &format!("{SCHEDULER}=b")]),
        site(&[&format!("<property name='{SERVICES}' value='mapreduce_shuffle'/>")]),
        "<configuration/>".into(),
        "<configuration />\n".into(),
        "<configuration></configuration>".into(),
        "<configuration>\n\n<!-- Site specific -->\n\n  </configuration>\n<!-- </configuration> -->".into(),
    ] {
        let machine = Machine::apache(&text);
        let before = machine.tree();
        machine.install(&["--hooks"]);
        assert_eq!(machine.setting(SCHEDULER).unwrap(), "frugal.yarn.FrugalScheduler", "{text}");
        assert!(machine.setting(SERVICES).unwrap().ends_with("frugal"), "{text}");
        assert_eq!(machine.setting(FRAMEWORK).unwrap(), "frugal");
        let edited = machine.text("yarn-site.xml");
        assert!(!text.contains('\r') || !edited.replace("\r\n", "").contains('\n'), "{edited:?}");
        machine.uninstall();
        assert_eq!(machine.tree(), before);
    }
}

#[test]
fn a_setting_is_changed_in_the_included_or_linked_file_that_holds_it() {
    let machine = Machine::apache(&site(&["<xi:include href=\"more.xml\"/>"]));
    write(machine.root.path(), "shared/more.xml", usual());
    symlink(machine.path("shared/more.xml"), machine.path(machine.conf).join("more.xml")).unwrap();
    let before = machine.tree();
    machine.install(&[]);
    assert_says(&fs::read_to_string(machine.path("shared/more.xml")).unwrap(), &["shuffle,frugal"]);
    machine.uninstall();
    assert_eq!(machine.tree(), before);
}

#[test]
fn the_queues_that_were_in_force_stay_in_force() {
    let fair = CAPACITY.replace("capacity.Capacity", "fair.Fair");
    let queues = "<allocations><queue name='etl'/></allocations>";
    for (class, fair_file, choice) in [
        (CAPACITY, None, None),
        (CAPACITY, Some(queues), Some("capacity")),
        (&fair, Some(queues), None),
        (&fair, None, Some("fair")),
    ] {
        let machine = Machine::apache(&site(&[&format!("{SCHEDULER}={class}")]));
        fair_file.iter().for_each(|text| machine.configure("fair-scheduler.xml", text));
        let before = machine.tree();
        machine.install(&[]);
        assert_eq!(machine.setting("yarn.scheduler.frugal.queues-from").as_deref(), choice);
        machine.uninstall();
        assert_eq!(machine.tree(), before);
    }
}

#[test]
fn the_operators_later_edits_are_kept() {
    let machine = Machine::apache(&usual());
    machine.configure("mapred-site.xml", &site(&[&format!("{FRAMEWORK}=yarn")]));
    machine.install(&["--hooks"]);
    let later = |text: String| text.replace("</configuration>", "<!-- Mine. -->\n</configuration>");
    machine.configure(
        "yarn-site.xml",
        &later(machine.text("yarn-site.xml").replace(",frugal", ",frugal,spark")),
    );
    machine.configure(
        "mapred-site.xml",
        &machine.text("mapred-site.xml").replace(">frugal<", ">yarn-tez<"),
    );
    machine.uninstall();
    assert_eq!(machine.text("yarn-site.xml"), later(usual().replace("_shuffle", "_shuffle,spark")));
    assert_eq!(machine.text("mapred-site.xml"), site(&[&format!("{FRAMEWORK}=yarn-tez")]));
}

#[test]
fn an_installation_by_hand_is_upgraded_in_place_and_can_be_removed() {
    let machine = Machine::apache(&site(&[&format!("{SCHEDULER}=frugal.yarn.FrugalScheduler")]));
    machine.configure("mapred-site.xml", &site(&[&format!("{FRAMEWORK}=frugal")]));
    let by_hand = "hadoop/share/hadoop/common/lib/frugal-yarn.jar";
    write(machine.root.path(), by_hand, "older");
    assert_says(&machine.install(&["--no-agent"]), &["Node agent       off", "on for every job"]);
    assert_eq!(fs::read(machine.path(by_hand)).unwrap(), b"dist/frugal-yarn.jar");
    assert!(!machine.path(machine.jar).exists() && machine.setting(SERVICES).is_none());
    machine.uninstall();
    assert!(!machine.path(by_hand).exists());
    assert_eq!(
        (machine.setting(SCHEDULER), machine.setting(FRAMEWORK).unwrap()),
        (None, "yarn".into())
    );
}

#[test]
fn a_store_draws_a_caution_and_its_stale_file_stops_nothing() {
    let machine = Machine::apache(&usual());
    machine.configure("core-site.xml", &site(&["yarn.scheduler.configuration.store.class=fs"]));
    machine
        .configure("capacity-scheduler.xml", &site(&["yarn.scheduler.capacity.root.queues=a,a"]));
    let (code, said) = machine.try_install(&[]);
    assert!(code == 0 && said.contains("the fs store, which this command does not read"), "{said}");
    assert_eq!(machine.setting(SCHEDULER).unwrap(), "frugal.yarn.FrugalScheduler");
}

#[test]
fn what_cannot_be_done_whole_is_not_begun() {
    let fixed = format!("<property name='{SERVICES}' value='mapreduce_shuffle' final='true'/>");
    let latin =
        b"<?xml version='1.0' encoding='ISO-8859-1'?><configuration><!-- \xe9 --></configuration>";
    for (file, contents, cause) in [
        ("hadoop/etc/hadoop/yarn-site.xml", site(&[&fixed]).as_bytes(), "it is final"),
        ("hadoop/etc/hadoop/yarn-site.xml", b"<configuration>", "not well-formed"),
        ("hadoop/etc/hadoop/yarn-site.xml", latin, "UTF-8"),
        (
            "hadoop/etc/hadoop/core-site.xml",
            site(&["yarn.scheduler.frugal.disable=all"]).as_bytes(),
            "would not start",
        ),
        // A folder in the way of the last file's draft.
        ("hadoop/etc/hadoop/.yarn-site.xml.draft/x", b"", "Nothing was changed"),
    ] {
        let machine = Machine::apache(&usual());
        write(machine.root.path(), file, contents);
        let before = machine.tree();
        let (code, said) = machine.try_install(&[]);
        assert!(code == 1 && said.contains(cause), "{said}");
        assert_eq!(machine.tree(), before);
    }
}

#[test]
fn an_interrupted_run_is_finished_or_undone_by_the_next() {
    let machine = Machine::apache(&usual());
    let before = machine.tree();
    let interrupt = || {
        write(machine.root.path(), machine.jar, "dist/frugal-yarn.jar");
        machine.configure(".yarn-site.xml.draft", "<configur");
        // That run had --hooks, and the next has no cause to touch this file.
        machine.configure(".mapred-site.xml.draft", "");
    };
    interrupt();
    machine.uninstall();
    assert_eq!(machine.tree(), before);
    interrupt();
    machine.install(&[]);
    assert_eq!(machine.setting(SCHEDULER).unwrap(), "frugal.yarn.FrugalScheduler");
    machine.uninstall();
    assert_eq!(machine.tree(), before);
}

#[test]
fn it_does_not_guess_at_a_folder() {
    let machine = Machine::apache(&usual());
    let run =
        |arguments: &[&str], variables: &[_]| frugal_in(machine.root.path(), arguments, variables);
    for (arguments, variables, cause) in [
        (&["install", "dist"][..], &[][..], "not a Hadoop installation"),
        (&["install", "hadoop"], &[], "Give --from"),
        (&["uninstall", "hadoop"], &[("HADOOP_CONF_DIR", "dist")], "Choose with --conf"),
    ] {
        let (code, said) = run(arguments, variables);
        assert!(code == 1 && said.contains(cause), "{said}");
    }
    write(machine.root.path(), "conf/yarn-site.xml", usual());
    machine.install(&["--conf", "conf"]);
    assert_eq!(machine.text("yarn-site.xml"), usual());
    assert_says(
        &fs::read_to_string(machine.path("conf/yarn-site.xml")).unwrap(),
        &["FrugalScheduler"],
    );
}
