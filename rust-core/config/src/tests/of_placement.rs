use super::*;

fn place(config: &Config, user: &str, queue: &str) -> Result<String, String> {
    let groups = vec!["staff".to_owned(), "b".to_owned()];
    let (user, queue) = (user.to_owned(), queue.to_owned());
    let path = config.place(&Applicant { queue, user, groups, name: "nightly".to_owned() })?;
    config.leaf_for(&path, false)
}

fn with_created(facts: Facts, paths: &[&str]) -> Config {
    let created_queues = paths.iter().map(|&path| path.to_owned()).collect();
    Config::read(&Facts { created_queues, ..facts }).unwrap().0
}

const FLEXIBLE: [&str; 5] = [
    "root.queues=a,b",
    "root.a.capacity=1w",
    "root.b.capacity=1w",
    "root.a.auto-queue-creation-v2.enabled=true",
    "root.a.auto-queue-creation-v2.max-queues=2",
];

#[test]
fn a_mapping_applies_where_no_queue_is_named_or_it_overrides() {
    let lines =
        [&FLEXIBLE[..], &["queue-mappings=u:ann:%secondary_group, u:%user:a.%user"]].concat();
    let config = read(&lines);
    assert!(config.places_by_group);
    assert_eq!(place(&config, "ann", "default").unwrap(), "root.b");
    assert_eq!(place(&config, "c.lee", "default").unwrap(), "root.a.c_dot_lee");
    assert_eq!(place(&config, "c.lee", "b").unwrap(), "root.b");
    let config = read(&[&lines[..], &["queue-mappings-override.enable=true"]].concat());
    assert_eq!(place(&config, "bob", "b").unwrap(), "root.a.bob");
}

#[test]
fn rules_in_json_come_from_a_setting_or_a_file() {
    let text = r#"{"rules": [
        {"type": "user", "matches": "ann", "policy": "reject"},
        {"type": "user", "matches": "*", "policy": "user", "parentQueue": "a", "create": "false"},
        {"type": "group", "matches": "staff", "policy": "applicationName", "parentQueue": "root.a"}
    ]}"#;
    let with = |line: &str| facts(&[&FLEXIBLE[..], &["mapping-rule-format=json", line]].concat());
    let named = with("mapping-rule-json-file=/etc/rules.json");
    assert_refused(&named, &["/etc/rules.json", "cannot be read"]);
    let file = File { source: "rules.json".to_owned(), text: format!("\u{feff}{text}") };
    for facts in
        [with(&format!("mapping-rule-json={text}")), Facts { mapping_file: Some(file), ..named }]
    {
        let config = with_created(facts, &["root.a.eve"]);
        assert!(place(&config, "ann", "default").unwrap_err().contains("reject"));
        assert_eq!(place(&config, "eve", "default").unwrap(), "root.a.eve");
        assert_eq!(place(&config, "bob", "default").unwrap(), "root.a.nightly");
    }
    assert_refused(&with("mapping-rule-json={\"rules\": [{}]}"), &["mapping-rule-json", "line 1"]);
}

#[test]
fn a_created_queue_takes_its_own_settings_and_then_the_nearest_template() {
    let templates = [
        "root.a.auto-queue-creation-v2.template.capacity=3w",
        "root.a.auto-queue-creation-v2.leaf-template.maximum-capacity=40",
        "root.a.*.auto-queue-creation-v2.template.acl_submit_applications=ann",
    ];
    assert_eq!(named(&[&FLEXIBLE[..], &templates].concat()), [""; 0]);
    let facts = facts(&[&FLEXIBLE[..], &templates, &["root.a.x.capacity=2w"]].concat());
    let config =
        with_created(facts, &["root.a.x", "root.a.team.y", "root.b.no", "root.a.too.far.down"]);
    assert_eq!(config.queues.len(), 6);
    assert_eq!(["x", "y"].map(|it| bounds_mb(&config, "", it)), [(2000, 4000), (3000, 10_000)]);
    let leaf = queue_of(&config, "y");
    assert_eq!(leaf.access.submitters, "ann");
    assert_eq!((leaf.user_limit_factor, leaf.idle_limit), (None, Some(Millis(300_000))));

    assert!(config.leaf_for("root.a.third", false).unwrap_err().contains("its 2 queues"));
    assert_eq!(config.leaf_for("root.a.third", true).unwrap(), "root.a.third");
    let bad = "root.a.auto-queue-creation-v2.template.capacity=heavy";
    assert_refused(&super::facts(&[&FLEXIBLE[..], &[bad]].concat()), &["template.capacity"]);
}

#[test]
fn only_a_mapping_leads_below_a_managed_parent() {
    let config = read(&two_queues(&[
        "root.a.auto-create-child-queue.enabled=true",
        "queue-mappings=u:%user:a.%user",
    ]));
    assert_eq!(place(&config, "ann", "default").unwrap(), "root.a.ann");
    assert!(place(&config, "ann", "root.a.ann").unwrap_err().contains("Only a queue mapping"));
}

#[test]
fn fair_gives_each_user_a_queue_unless_told_otherwise() {
    let placed = |line: &str, queue| {
        let config = Config::read(&fair_facts("<queue name='etl'/>", &[line])).unwrap().0;
        place(&config, "ann", queue).unwrap()
    };
    let shipped = "yarn.scheduler.fair.allow-undeclared-pools=true";
    assert_eq!(
        ["default", "etl", "x.y"].map(|it| placed(shipped, it)),
        ["root.ann", "root.etl", "root.x.y"]
    );
    assert_eq!(
        placed("yarn.scheduler.fair.user-as-default-queue=false", "default"),
        "root.default"
    );
    assert_eq!(placed("yarn.scheduler.fair.allow-undeclared-pools=false", "x.y"), "root.default");
}

#[test]
fn created_queues_are_bounded_in_name_depth_and_number() {
    let facts = fair_facts("<queue name='etl'/>", &[]);
    let config = with_created(facts.clone(), &[]);
    for name in
        ["a..b", "a. b", "a\nb", "etl.below", "root", &"x".repeat(256), &"x.".repeat(100_000)]
    {
        assert!(place(&config, "ann", name).is_err(), "{name:?}");
    }
    assert_eq!(config.leaf_for("root.etl.below", true).unwrap(), "root.recovery");

    let paths = Vec::from_iter((0..2000).map(|number| format!("root.q{number}")));
    let full = with_created(facts, &Vec::from_iter(paths.iter().map(String::as_str)));
    assert!(place(&full, "ann", "one-more").unwrap_err().contains("at most 2000"));
    assert_eq!(place(&full, "ann", "q7").unwrap(), "root.q7");
}
