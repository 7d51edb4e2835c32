use super::*;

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
    let limits = |more: &[&str]| application_limits(&read(&two_queues(more)), "a", 0);
    let limit = |more: &[&str]| limits(more).all;
    assert_eq!(limit(&["maximum-applications=100"]), 29);
    assert_eq!(limit(&["global-queue-max-application=7"]), 7);
    assert_eq!(limit(&["root.a.maximum-applications=0x10"]), 16);
    assert_eq!(limit(&["root.a.maximum-applications=-1"]), 2900);
    assert_eq!(limit(&["root.a.accessible-node-labels.gpu.capacity=100"]), 10_000);
    assert_eq!(limits(&["minimum-user-limit-percent=50"]).of_user, 1450);
}

#[test]
fn beside_an_absolute_size_the_application_limit_follows_the_nodes() {
    let config = read(&[
        "legacy-queue-mode.enabled=false",
        "root.queues=weighted,sized,part",
        "root.weighted.capacity=1w",
        "root.sized.capacity=[memory=16384,vcores=16]",
        "root.part.capacity=75",
    ]);
    let limits =
        |mb| ["weighted", "sized", "part"].map(|it| application_limits(&config, it, mb).all);
    assert_eq!(limits(32_768), [1250, 5000, 3750]);
    assert_eq!(limits(16_384), [0, 10_000, 0]);
    assert_eq!(limits(0), [10_000; 3]);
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
fn a_value_that_cannot_be_applied_is_refused_by_key() {
    for line in [
        "root.a.capacity=[memory=lots]",
        "root.a.capacity=29%",
        "root.a.capacity=NaN",
        "root.a.capacity=-2w",
        "root.a.maximum-capacity=[memory=2w]",
        "root.a.maximum-allocation-mb=9000",
        "root.a.maximum-allocation=memory-mb=1,wheels=4",
        "root.a.acl_application_max_priority=[user=ann]",
        "root.a.user-settings.ann.weight=-1",
        "queue-mappings=ann:a",
        "queue-mappings=u:ann:nowhere",
        "queue-mappings=u:ann:a.%user",
        "mapping-rule-format=yaml",
        "yarn.scheduler.queue-placement-rules=org.example.Mine",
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
fn absolute_sizes_shrink_only_when_the_cluster_is_too_small() {
    let config = read(&[
        "root.queues=a,b",
        "root.a.capacity=[memory=3Gi, vcores=4]",
        "root.a.maximum-capacity=[memory=4096]",
        "root.b.capacity=[memory=1024,vcores=4]",
    ]);
    assert_eq!(["a", "b"].map(|it| bounds_mb(&config, "", it)), [(3072, 4096), (1024, 10_000)]);
    let small = config.bounds("", Resources::new(2048, 100))[1];
    assert_eq!(
        (small.guarantee, small.ceiling),
        (Resources::new(1536, 4), Resources::new(2048, 100))
    );
}

#[test]
fn sizes_then_percentages_then_weights_divide_a_parent() {
    let mut lines = vec![
        "root.queues=a,b,c,d",
        "root.a.capacity=[memory=2000,vcores=50%]",
        "root.b.capacity=50",
        "root.c.capacity=1w",
        "root.d.capacity=3w",
    ];
    assert_refused(&facts(&lines), &["root.queues", "one form"]);
    lines.push("legacy-queue-mode.enabled=false");
    let guarantees = ["a", "b", "c", "d"].map(|it| bounds_mb(&read(&lines), "", it).0);
    assert_eq!(guarantees, [2000, 4000, 1000, 3000]);
}

#[test]
fn a_label_has_its_own_shares_or_else_those_of_the_other_nodes() {
    let mut lines = two_queues(&[
        "root.a.accessible-node-labels.gpu.capacity=100",
        "root.a.accessible-node-labels.gpu.maximum-capacity=80",
    ]);
    let on = |lines: &[&str], label| ["a", "b"].map(|it| bounds_mb(&read(lines), label, it));
    assert_eq!(on(&lines, "gpu"), [(10_000, 8000), (0, 0)]);
    assert_eq!(on(&lines, "ssd"), [(2900, 10_000), (7100, 10_000)]);
    lines.push("root.b.accessible-node-labels=gpu");
    assert_eq!(on(&lines, "ssd")[1], (0, 0));
    lines.push("root.b.accessible-node-labels.gpu.capacity=20");
    assert_refused(&facts(&lines), &["add up to 120", "accessible-node-labels.gpu.capacity"]);
}

#[test]
fn each_queue_has_its_own_acls_and_only_the_root_admits_everyone_by_default() {
    let lines = two_queues(&[
        "root.acl_submit_applications= ",
        "root.a.acl_submit_applications= etl",
        "root.a.queues=x",
        "root.a.x.acl_submit_applications=ann",
        "root.a.x.acl_application_max_priority=[user=ann group=ops max_priority=5 \
         default_priority=2] [user=* max_priority=1]",
    ]);
    let Access { submitters, administrators, priorities } = queue(&lines, "x").access;
    assert_eq!([submitters, administrators], ["ann", " "]);
    let rule = |acl: &str, highest, usual| PriorityRule { acl: acl.into(), highest, usual };
    assert_eq!(priorities, [rule("*", 1, None), rule("ann ops", 5, Some(2))]);
    let submitters = ["root", "a", "b"].map(|it| queue(&lines, it).access.submitters);
    assert_eq!(submitters, [" ", " etl", " "]);
    assert_eq!(queue(&lines, "root").access.administrators, "*");
}

#[test]
fn limits_on_running_applications_weights_and_priorities_are_read() {
    let lines = two_queues(&[
        "max-parallel-apps=9",
        "root.a.max-parallel-apps=2",
        "user.max-parallel-apps=5",
        "user.c.lee.max-parallel-apps=1",
        "root.user-settings.c.lee.weight=2",
        "root.b.user-settings.c.lee.weight=0.5",
        "root.ordering-policy=priority-utilization",
        "root.b.priority=7",
    ]);
    let terms = |name| {
        let queue = queue(&lines, name);
        (queue.max_running, queue.user_weight("c.lee"), queue.priority)
    };
    assert_eq!(["a", "b"].map(terms), [(Some(2), 2.0, 0), (Some(9), 0.5, 7)]);
    assert_eq!(["c.lee", "ann"].map(|it| read(&lines).max_running_of(it)), [Some(1), Some(5)]);
    assert_eq!(named(&lines), [""; 0]);
}

#[test]
fn the_preemption_monitors_settings_turn_preemption_on() {
    let mut lines = two_queues(&[
        "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill=500",
        "root.disable_preemption=true",
        "root.b.disable_preemption=false",
    ]);
    assert_eq!((read(&lines).preemption, queue(&lines, "a").claims), (None, vec![]));
    lines.push("yarn.resourcemanager.scheduler.monitor.enable=true");
    assert_eq!(read(&lines).preemption, Some(Preemption { warning: Millis(500), least_use: 0.0 }));
    assert_eq!(["a", "b"].map(|it| queue(&lines, it).preemptable), [false, true]);
    assert_eq!(queue(&lines, "a").claims.len(), 1);
    for off in [
        "yarn.resourcemanager.monitor.capacity.preemption.observe_only=true",
        "yarn.resourcemanager.scheduler.monitor.policies=org.example.Mine",
    ] {
        assert_eq!(read(&[&lines[..], &[off]].concat()).preemption, None);
    }
}

#[test]
fn preemption_within_a_queue_is_inherited_and_takes_the_monitors_terms() {
    let line = |end| {
        format!("yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.{end}")
    };
    let own = ["enabled=true", "preemption-order-policy=PRIORITY_FIRST", "minimum-threshold=0.25"]
        .map(line);
    let mut lines = two_queues(&[
        "yarn.resourcemanager.scheduler.monitor.enable=true",
        "root.intra-queue-preemption.disable_preemption=true",
        "root.b.intra-queue-preemption.disable_preemption=false",
    ]);
    assert_eq!(queue(&lines, "b").intra_queue_preemption, None);
    lines.extend(own.iter().map(String::as_str));
    let terms = IntraQueuePreemption {
        order: IntraQueueOrder::PriorityFirst,
        after: Millis(3000),
        minimum_threshold: 0.25,
        max_allowable_limit: Some(0.2),
    };
    assert_eq!(["a", "b"].map(|it| queue(&lines, it).intra_queue_preemption), [None, Some(terms)]);
    assert_eq!(named(&lines), [""; 0]);

    let unknown = line("preemption-order-policy=largest_first");
    lines.push(&unknown);
    assert_refused(&facts(&lines), &["preemption-order-policy", "userlimit_first"]);
}

#[test]
fn a_default_lifetime_may_not_pass_the_maximum() {
    let lines =
        ["root.maximum-application-lifetime=60", "root.default.default-application-lifetime=90"];
    assert_eq!(
        queue(&lines[..1], "default").lifetime,
        Lifetime { usual: Some(60), longest: Some(60) }
    );
    assert_refused(&facts(&lines), &["root.default.default-application-lifetime"]);
}
