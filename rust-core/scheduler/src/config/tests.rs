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
    let config = read(lines);
    config.queues[config.find_queue(name).unwrap().0].clone()
}

fn named(lines: &[&str]) -> Vec<String> {
    let notices = Config::read(&facts(lines)).unwrap().1;
    notices.iter().map(Notice::to_string).collect()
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
fn the_shipped_file_equals_no_file_and_draws_no_notice() {
    assert_eq!(Config::read(&facts(SHIPPED_FILE)), Ok((Config::default(), vec![])));
    let default = queue(&[], "root.default");
    assert_eq!((default.guarantee, default.ceiling), (1.0, 1.0));
    assert_eq!(default.user_limit_factor, Some(1.0));
    assert!(default.policy.is_none() && !default.master_share.is_ceiling);
}

#[test]
fn shares_multiply_down_the_tree() {
    let lines = [
        "root.queues= a ,\n b,",
        "root.a.capacity=\n 50.0f ",
        "root.a.maximum-capacity=80",
        "root.b.capacity=50",
        "root.b.maximum-capacity=-1",
        "root.a.queues=x,y",
        "root.a.x.capacity=1w",
        "root.a.y.capacity=3.0w",
        "root.a.y.maximum-capacity=50",
    ];
    let shares = |name| {
        let queue = queue(&lines, name);
        (queue.guarantee, queue.ceiling)
    };
    assert_eq!(["x", "y", "b"].map(shares), [(0.125, 0.8), (0.375, 0.4), (0.5, 1.0)]);
    assert_eq!(named(&lines), [""; 0]);
}

#[test]
fn percentages_add_up_to_a_hundred_or_to_an_allowed_zero() {
    let thirds = [
        "root.queues=a,b,c",
        "root.a.capacity=33.33",
        "root.b.capacity=33.33",
        "root.c.capacity=33.33",
    ];
    assert_eq!(read(&thirds).queues.len(), 4);
    assert_refused(&facts(&thirds[..3]), &["root.queues", "site.xml", "66.66"]);
    assert_refused(&facts(&thirds[..1]), &["add up to 0"]);
    let allowed = [thirds[0], "root.allow-zero-capacity-sum=true"];
    assert_eq!(queue(&allowed, "a").guarantee, 0.0);
}

#[test]
fn only_the_shipped_master_share_is_no_ceiling() {
    let share = |line| {
        let master = queue(&[line], "default").master_share;
        (master.share, master.is_ceiling)
    };
    assert_eq!(share("maximum-am-resource-percent= .10 "), (0.1, false));
    assert_eq!(share("maximum-am-resource-percent=0.5"), (0.5, true));
    assert_eq!(share("maximum-am-resource-percent=100"), (1.0, true));
    assert_eq!(share("root.default.maximum-am-resource-percent=0.1"), (0.1, true));
}

#[test]
fn a_leaf_overrides_the_clusters_user_limits() {
    let lines = two_queues(&[
        "user-limit-factor=2",
        "minimum-user-limit-percent=25",
        "root.b.user-limit-factor=-1",
        "root.b.minimum-user-limit-percent=50",
    ]);
    let limits = |name| {
        let queue = queue(&lines, name);
        (queue.user_limit_factor, queue.minimum_user_share)
    };
    assert_eq!(["a", "b"].map(limits), [(Some(2.0), 0.25), (None, 0.5)]);
}

#[test]
fn the_application_limit_follows_the_guarantee_unless_it_is_set() {
    let limit = |more: &[&str]| queue(&two_queues(more), "a").max_applications;
    assert_eq!(limit(&["maximum-applications=100"]), 29);
    assert_eq!(limit(&["global-queue-max-application=7"]), 7);
    assert_eq!(limit(&["root.a.maximum-applications=0x10"]), 16);
    assert_eq!(limit(&["root.a.maximum-applications=-1"]), 2900);
    assert_eq!(limit(&["root.a.accessible-node-labels.gpu.capacity=100"]), 10_000);
}

#[test]
fn an_ordering_policy_must_be_asked_for() {
    let policy = |line| queue(&[line], "default").policy;
    assert_eq!(policy("root.default.ordering-policy= fifo "), Some(Policy::FirstCome));
    assert_eq!(policy("root.default.ordering-policy=fair"), Some(Policy::Fair));
    assert_eq!(named(&["root.default.ordering-policy=fair"]), [""; 0]);
    assert_eq!(named(&["root.default.ordering-policy=org.example.Mine"]).len(), 1);
}

#[test]
fn a_stopped_parent_stops_its_children() {
    assert!(queue(&["root.state=stopped"], "default").stopped);
    let contrary = facts(&["root.state=STOPPED", "root.default.state=RUNNING"]);
    assert_refused(&contrary, &["root.default.state", "under root"]);
}

#[test]
fn labels_are_inherited_and_never_widened() {
    let lines = two_queues(&[
        "root.a.accessible-node-labels=ssd, gpu",
        "root.a.default-node-label-expression= gpu",
        "root.a.queues=x",
        "root.b.accessible-node-labels= ",
    ]);
    let leaf = queue(&lines, "x");
    assert_eq!(leaf.accessible_labels, ["gpu", "ssd"]);
    assert_eq!(leaf.default_label.as_deref(), Some("gpu"));
    assert_eq!(queue(&lines, "b").accessible_labels, [""; 0]);
    assert_eq!(queue(&[], "default").accessible_labels, ["*"]);
    for wider in ["root.a.x.accessible-node-labels=*", "root.b.default-node-label-expression=gpu"] {
        let key = wider.split('=').next().unwrap();
        assert_refused(&facts(&[&lines[..], &[wider]].concat()), &[key]);
    }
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
    let limit = |facts: &Facts| Config::read(facts).unwrap().0.queues[0].max_applications;
    assert_eq!(limit(&facts), 6);
    facts.settings[0].is_final = true;
    assert_eq!(limit(&facts), 5);
}

#[test]
fn each_setting_that_is_not_applied_is_named_with_its_source() {
    for line in [
        "node-locality-delay=5",
        "queue-mappings=u:%user:%user",
        "root.defualt.capacity=100",
        "root.user-limit-factor=2",
        "root.acl_administer_queue=ops",
        "yarn.scheduler.fair.preemption=true",
        "yarn.scheduler.frugal.turbo=on",
        "yarn.resourcemanager.scheduler.monitor.enable=True",
        "yarn.scheduler.configuration.store.class=memory",
    ] {
        let (key, value) = line.split_once('=').unwrap();
        let notices = named(&[line]);
        let expected = format!("{key} = {value:?} (from site.xml) is not applied");
        assert!(matches!(&notices[..], [only] if only.contains(&expected)), "{notices:?}");
    }
}

#[test]
fn an_acl_is_refused_only_where_it_keeps_somebody_out() {
    const ON: &str = "yarn.acl.enable=true";
    const ADMINS: &str = "root.acl_administer_queue= ";
    const SUBMITTERS: &str = "root.acl_submit_applications=etl";
    let harmless: [&[&str]; 5] = [
        &[ADMINS, SUBMITTERS],
        &[ON, "root.a.acl_submit_applications=etl", "root.a.acl_administer_queue=ops"],
        &[ON, SUBMITTERS],
        &[ON, "root.acl_administer_queue=ops *"],
        &[ON, ADMINS, "root.a.acl_administer_queue=*", "root.b.acl_administer_queue= * "],
    ];
    for lines in harmless {
        assert!(!named(&two_queues(lines)).is_empty());
    }
    let restricting: [(&[&str], &str); 5] = [
        (&[ON, ADMINS], "root.acl_administer_queue"),
        (&[ON, ADMINS, SUBMITTERS], "root.acl_submit_applications"),
        (&[ON, ADMINS, "root.a.acl_administer_queue=*"], "use of root.b"),
        (&[ON, "root.a.acl_application_max_priority=[user=etl max_priority=1]"], "max_priority"),
        (&[ON, "yarn.authorization-provider=org.example.Mine"], "authorization-provider"),
    ];
    for (lines, cause) in restricting {
        assert_refused(&facts(&two_queues(lines)), &[cause, "site.xml", "admit everyone"]);
    }
}

#[test]
fn rules_kept_elsewhere_are_refused() {
    let store = facts(&["yarn.scheduler.configuration.store.class=zk"]);
    assert_refused(&store, &["store.class", "site.xml", "set it to file"]);
    let fair = Facts {
        fair_file: Some(File { source: "/etc/hadoop/fair-scheduler.xml".into(), text: "".into() }),
        ..Facts::default()
    };
    assert_refused(&fair, &["/etc/hadoop/fair-scheduler.xml", "move it away"]);
}

#[test]
fn a_value_that_cannot_be_applied_is_refused_by_key() {
    for line in [
        "root.a.capacity=[memory=4096,vcores=4]",
        "root.a.capacity=29%",
        "root.a.capacity=NaN",
        "root.a.capacity=-2w",
        "root.a.maximum-capacity=[memory=4096]",
        "root.a.maximum-capacity=101",
        "root.a.user-limit-factor=-2",
        "root.a.state=DRAINING",
        "root.a.queues=x,x",
        "root.a.queues=x.y",
        "maximum-applications=1e4",
        "maximum-am-resource-percent=0,5",
        "resource-calculator=org.example.Mine",
    ] {
        let key = line.split('=').next().unwrap();
        assert_refused(&facts(&two_queues(&[line])), &[key, "site.xml"]);
    }
    assert_refused(&facts(&two_queues(&["root.a.capacity=1w"])), &["mix weights"]);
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
        ("disable=gates", "agent, index, gate"),
        ("container-log=ran.jsonl", "absolute path"),
        ("fetch-threshold=80", "from 0 to 1"),
        ("node-class.pi=very slow", "letters, digits"),
    ];
    for (line, choices) in cases {
        assert_refused(&facts(&[&format!("yarn.scheduler.frugal.{line}")]), &[choices]);
    }
}
