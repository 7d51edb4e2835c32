mod of_capacity;
mod of_fair;
mod of_placement;

use super::*;

/// Facts from lines of `key=value`. A key that does not start with `yarn.` is Capacity's.
fn facts(lines: &[&str]) -> Facts {
    let setting = |line: &&str| {
        let (key, value) = line.split_once('=').unwrap();
        let prefix = if key.starts_with("yarn.") { "" } else { settings::CAPACITY };
        Setting {
            key: format!("{prefix}{key}"),
            value: value.to_owned(),
            source: "site.xml".to_owned(),
            is_final: false,
        }
    };
    Facts { settings: lines.iter().map(setting).collect(), ..Facts::default() }
}

fn read(lines: &[&str]) -> Config {
    Config::read(&facts(lines)).unwrap().0
}

fn queue(lines: &[&str], name: &str) -> Queue {
    queue_of(&read(lines), name)
}

/// Facts with an allocation file that holds `body`.
fn fair_facts(body: &str, lines: &[&str]) -> Facts {
    let text = format!("<?xml version=\"1.0\"?>\n<allocations>{body}</allocations>");
    Facts { fair_file: Some(File { source: "pools.xml".to_owned(), text }), ..facts(lines) }
}

/// The guarantee and the ceiling in MB, on nodes with 10,000 MB in all.
fn bounds_mb(config: &Config, label: &str, name: &str) -> (i64, i64) {
    let all = config.bounds(label, Resources::new(10_000, 100));
    let Bounds { guarantee, ceiling } = all[config.find_queue(name).unwrap().0];
    (guarantee.memory_mb(), ceiling.memory_mb())
}

/// On unlabelled nodes with so much memory in all, and a vcore for each gigabyte.
fn application_limits(config: &Config, name: &str, memory_mb: i64) -> ApplicationLimits {
    let (id, capacity) =
        (config.find_queue(name).unwrap(), Resources::new(memory_mb, memory_mb / 1024));
    config.application_limits(id, [("", capacity, config.bounds("", capacity)[id.0])])
}

fn queue_of(config: &Config, name: &str) -> Queue {
    config.queues[config.find_queue(name).unwrap().0].clone()
}

fn named(lines: &[&str]) -> Vec<String> {
    noticed(&facts(lines), Effect::NotApplied)
}

fn noticed(facts: &Facts, effect: Effect) -> Vec<String> {
    let notices = Config::read(facts).unwrap().1;
    notices.iter().filter(|it| it.effect == effect).map(Notice::to_string).collect()
}

#[track_caller]
fn assert_refused(facts: &Facts, words: &[&str]) {
    let message = Config::read(facts).unwrap_err().to_string();
    for word in words {
        assert!(message.contains(word), "{word:?} is not in: {message}");
    }
}

const SHIPPED_FILE: &[&str] = &[
    "maximum-applications=10000",
    "maximum-am-resource-percent=0.1",
    "resource-calculator=org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator",
    "root.queues=default",
    "root.default.capacity=100",
    "root.default.user-limit-factor=1",
    "root.default.maximum-capacity=100",
    "root.default.state=RUNNING",
    "root.default.acl_submit_applications=*",
    "root.default.acl_administer_queue=*",
    "root.default.acl_application_max_priority=*",
    "root.default.maximum-application-lifetime=-1",
    "root.default.default-application-lifetime=-1",
    "node-locality-delay=40",
    "rack-locality-additional-delay=-1",
    "queue-mappings=",
    "queue-mappings-override.enable=false",
    "per-node-heartbeat.maximum-offswitch-assignments=1",
    "application.fail-fast=false",
    "workflow-priority-mappings=",
    "workflow-priority-mappings-override.enable=false",
    "yarn.resourcemanager.scheduler.monitor.enable=false",
    "yarn.scheduler.configuration.store.class=file",
];

const TWO_QUEUES: [&str; 3] = ["root.queues=a,b", "root.a.capacity=29", "root.b.capacity=71"];

fn two_queues<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&TWO_QUEUES, more].concat()
}

#[test]
fn the_shipped_file_equals_no_file_but_for_two_departures() {
    let (config, notices) = Config::read(&facts(SHIPPED_FILE)).unwrap();
    let mut expected = Config::default();
    // The file repeats the root's ACLs.
    expected.queues[1].access = expected.queues[0].access.clone();
    assert_eq!(config, expected);
    let noticed = notices.iter().map(|it| (it.setting.key.rsplit('.').next().unwrap(), it.effect));
    let departures = ["maximum-am-resource-percent", "user-limit-factor"];
    assert_eq!(Vec::from_iter(noticed), departures.map(|key| (key, Effect::Differs)));
    let default = queue(&[], "root.default");
    assert_eq!((default.guarantee, default.ceiling), (1.0, 1.0));
    assert_eq!(default.user_limit_factor, Some(1.0));
    assert!(default.policy.is_none() && !default.master_share.is_ceiling);
}

#[test]
fn cluster_wide_settings_are_applied() {
    let lines = [
        "resource-calculator=\n org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
        "yarn.cluster.max-application-priority=9",
        "root.default.default-application-priority=3",
    ];
    assert!(read(&lines).counts_vcores);
    assert_eq!(read(&lines).max_priority, 9);
    assert_eq!(queue(&lines, "default").default_priority, 3);
}

#[test]
fn a_scaled_heartbeat_counts_at_its_longest() {
    let lines = ["ms=200", "min-ms=100", "max-ms=3000", "scaling-enable= TRUE"]
        .map(|end| format!("yarn.resourcemanager.nodemanagers.heartbeat-interval-{end}"));
    let lines = lines.each_ref().map(String::as_str);
    assert_eq!(read(&lines[..3]).heartbeat, Millis(200));
    assert_eq!(read(&lines).heartbeat, Millis(3000));
}

#[test]
fn a_final_value_stands_against_a_later_one() {
    let mut facts = facts(&["maximum-applications=5", "maximum-applications=6"]);
    let limit = |facts: &Facts| application_limits(&Config::read(facts).unwrap().0, "root", 0).all;
    assert_eq!(limit(&facts), 6);
    facts.settings[0].is_final = true;
    assert_eq!(limit(&facts), 5);
}

#[test]
fn each_setting_that_is_not_applied_is_named_with_its_source() {
    for line in [
        "node-locality-delay=5",
        "workflow-priority-mappings=nightly:default:3",
        "root.default.priority=3",
        "root.default.maximum-capacity=[memory=4096]",
        "root.defualt.capacity=100",
        "root.user-limit-factor=2",
        "root.gone.acl_administer_queue=ops",
        "yarn.scheduler.fair.preemption=true",
        "yarn.scheduler.frugal.turbo=on",
        "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled=True",
    ] {
        let (key, value) = line.split_once('=').unwrap();
        let notices = named(&[line]);
        let expected = format!("{key} = {value:?} (from site.xml) is not applied");
        assert!(matches!(&notices[..], [only] if only.contains(&expected)), "{notices:?}");
    }
}

#[test]
fn an_absurd_tree_or_set_of_resources_is_refused() {
    let level = |depth| format!("root{}.queues=q", ".q".repeat(depth));
    let lines: Vec<_> = (0..100).map(level).collect();
    let lines: Vec<_> = lines.iter().map(String::as_str).collect();
    assert_refused(&facts(&lines), &["levels deep"]);

    let mut facts = Facts::default();
    facts.resource_types[0].minimum = 0;
    assert_refused(&facts, &["allocation-mb", "at least 1"]);
    facts.resource_types = vec![facts.resource_types[1].clone(); 9];
    assert_refused(&facts, &["yarn.resource-types", "at most 8"]);
}

#[test]
fn frugals_own_settings_are_read_whatever_their_spelling() {
    let lines = [
        "yarn.scheduler.frugal.disable= Gate , agent,",
        "yarn.scheduler.frugal.fetch-threshold= 0.8 ",
        "yarn.scheduler.frugal.node-class.Pi-1.lan=edge",
    ];
    let config = read(&lines);
    assert_eq!(config.disabled, [Method::Gate, Method::Agent]);
    assert_eq!(config.fetch_threshold, FetchThreshold::Share(0.8));
    assert_eq!(config.node_classes["pi-1.lan"], "edge");
    assert_eq!(named(&lines), [""; 0]);
    let auto = read(&["yarn.scheduler.frugal.fetch-threshold=AUTO"]);
    assert_eq!(auto.fetch_threshold, FetchThreshold::Auto);
}

#[test]
fn a_bad_value_of_frugals_own_is_refused_with_the_choices() {
    let cases = [
        ("disable=gates", "agent, index, admission"),
        ("container-log=ran.jsonl", "absolute path"),
        ("fetch-threshold=80", "from 0 to 1"),
        ("node-class.pi=very slow", "letters, digits"),
    ];
    for (line, choices) in cases {
        assert_refused(&facts(&[&format!("yarn.scheduler.frugal.{line}")]), &[choices]);
    }
}

#[test]
fn a_fair_file_wins_unless_the_capacity_file_is_customised_too() {
    let format = |body, lines: &[&str]| Config::read(&fair_facts(body, lines)).unwrap().0.format;
    let pool = "<queue name='etl'/>";
    assert_eq!(format(pool, &[]), Format::Fair);
    assert_eq!(format(pool, SHIPPED_FILE), Format::Fair);
    assert_eq!(format("", SHIPPED_FILE), Format::Fair);
    assert_eq!(format("<!-- nothing yet -->", &TWO_QUEUES), Format::Capacity);
    for customised in [&TWO_QUEUES[..], &["root.acl_submit_applications= "], &[ZOOKEEPER]] {
        assert_refused(&fair_facts(pool, customised), &["pools.xml", "site.xml", CHOICE]);
    }
}

const CHOICE: &str = "yarn.scheduler.frugal.queues-from";
const ZOOKEEPER: &str = "yarn.scheduler.configuration.store.class=zk";

#[test]
fn the_format_that_is_not_chosen_is_named() {
    for (choice, format, unused) in
        [(" Fair", Format::Fair, "root.a.capacity"), ("capacity", Format::Capacity, "pools.xml")]
    {
        let choice = format!("{CHOICE}={choice}");
        let facts = fair_facts("<queue name='etl'/>", &two_queues(&[&choice]));
        assert_eq!(Config::read(&facts).unwrap().0.format, format);
        assert!(noticed(&facts, Effect::NotApplied)[0].contains(unused));
    }
    assert_eq!(read(&[&format!("{CHOICE}=fair")]).format, Format::Fair);
}

#[test]
fn a_store_is_found_whatever_the_file_holds() {
    let stale = facts(&[ZOOKEEPER, "root.queues=a,b", "root.a.capacity=1"]);
    assert!(Config::read(&stale).is_err());
    assert_eq!(Store::of(&stale), Ok(Some(Store::Zk)));
    for (name, store) in [
        (" LevelDB ", Some(Store::Leveldb)),
        ("fs", Some(Store::Fs)),
        ("memory", Some(Store::Memory)),
        ("file", None),
        ("", None),
    ] {
        let line = format!("{}={name}", Store::KEY);
        assert_eq!((read(&[&line]).store, named(&[&line]).len()), (store, 0), "{name}");
    }
    assert_refused(&facts(&[&format!("{}=zookeeper", Store::KEY)]), &["leveldb or zk"]);
}

#[test]
fn the_fair_scheduler_has_no_store() {
    let chosen = fair_facts("<queue name='etl'/>", &[ZOOKEEPER, &format!("{CHOICE}=fair")]);
    assert_eq!(Store::of(&chosen), Ok(None));
    assert!(noticed(&chosen, Effect::NotApplied)[0].contains(Store::KEY));
    assert_refused(&fair_facts("<queue name='etl'/>", &[ZOOKEEPER]), &[Store::KEY, CHOICE]);
}

#[test]
fn a_missing_file_of_rules_is_refused() {
    let missing = "yarn.scheduler.fair.allocation.file=/etc/pools.xml";
    assert_refused(&facts(&[missing]), &["/etc/pools.xml", "not there", CHOICE]);
    assert_eq!(named(&two_queues(&[missing])).len(), 1);
}

#[test]
fn another_authorization_provider_changes_nothing_here() {
    let lines = ["yarn.acl.enable=true", "yarn.authorization-provider=org.example.Mine"];
    assert_eq!(Config::read(&facts(&lines)), Config::read(&facts(&lines[..1])));
}
