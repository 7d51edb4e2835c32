use super::*;

fn read_fair(body: &str, lines: &[&str]) -> Config {
    Config::read(&fair_facts(body, lines)).unwrap().0
}

const POOLS: &str = "
  <!-- <queue name='old'> -->
  <queueMaxAppsDefault>20</queueMaxAppsDefault>
  <user name='ann'><maxRunningApps>2</maxRunningApps></user>
  <queue name='etl'>
    <weight>3</weight>
    <maxResources>6000 mb, 10 vcores</maxResources>
    <aclSubmitApps> etl</aclSubmitApps>
    <pool name='night'><schedulingMode>FIFO</schedulingMode></pool>
    <pool name='day'><minResources>4000 mb, 0 vcores</minResources></pool>
  </queue>
  <queue name='adhoc'>
    <maxRunningApps>5</maxRunningApps>
    <maxAMShare>0.2</maxAMShare>
  </queue>";

#[test]
fn weights_divide_the_cluster_between_minimums_and_maximums() {
    let config = read_fair(POOLS, &[]);
    let bounds = ["etl", "etl.day", "root.etl.night", "adhoc"].map(|it| bounds_mb(&config, "", it));
    assert_eq!(bounds, [(6000, 6000), (4000, 6000), (2000, 6000), (4000, 10_000)]);
    let night = config.find_queue("etl.night").unwrap();
    let shares = config.shares_among("", Resources::new(10_000, 100), |queue| queue == night);
    assert_eq!(shares[night.0], Resources::new(6000, 10));
    assert_eq!(config.find_queue("night"), None);
}

#[test]
fn limits_policies_and_acls_are_read() {
    let config = read_fair(POOLS, &[]);
    let [night, adhoc] = ["etl.night", "adhoc"].map(|it| queue_of(&config, it));
    assert_eq!((night.max_running, adhoc.max_running), (Some(20), Some(5)));
    assert_eq!((night.policy, adhoc.policy), (Some(Policy::FirstCome), None));
    assert_eq!(night.master_share, MasterShare { share: 0.5, is_ceiling: false });
    assert_eq!(adhoc.master_share, MasterShare { share: 0.2, is_ceiling: true });
    assert_eq!(
        ["root", "etl", "etl.night"].map(|it| queue_of(&config, it).access.submitters),
        ["*", " etl", " "]
    );
    assert_eq!(["ann", "bob"].map(|it| config.max_running_of(it)), [Some(2), None]);
    assert!(config.counts_vcores && config.guards_submission && !config.guards_administration);
    assert_eq!(Config::read(&fair_facts(POOLS, &[])).unwrap().1, []);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = fair_facts(POOLS, &[]);
    let text = &clean.fair_file.as_ref().unwrap().text;
    for text in [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', ""),
        text.replace(">3<", ">\n 3.0 <!-- was 2 -->\n<"),
        text.replace("6000 mb, 10 vcores", "10VCores,6000MB"),
        text.replace("6000 mb, 10 vcores", "6000 mb 10 vcores"),
        text.replace("6000 mb, 10 vcores", "vcores = 10, memory-mb = 6000"),
        text.replace("'adhoc'", "' adhoc '"),
    ] {
        let file = File { source: String::new(), text };
        let config = Config::read(&Facts { fair_file: Some(file), ..clean.clone() }).unwrap().0;
        let whole = Resources::new(10_000, 100);
        assert_eq!(config.bounds("", whole), read_fair(POOLS, &[]).bounds("", whole));
        assert_eq!(
            queue_of(&config, "etl.night"),
            Queue {
                shares: queue_of(&config, "etl.night").shares,
                ..queue_of(&read_fair(POOLS, &[]), "etl.night")
            }
        );
    }
}

#[test]
fn requests_are_rounded_to_an_increment() {
    let increment = |lines: &[&str]| read_fair("", lines).increment;
    assert_eq!(increment(&[]), Resources::new(1024, 1));
    let older = "yarn.scheduler.increment-allocation-mb=128";
    assert_eq!(increment(&[older]).memory_mb(), 128);
    let newer = "yarn.resource-types.memory-mb.increment-allocation=2 Gi";
    assert_eq!(increment(&[older, newer]).memory_mb(), 2048);
    assert_refused(&fair_facts("", &["yarn.scheduler.increment-allocation-mb=0"]), &["above 0"]);
}

#[test]
fn timeouts_are_inherited_and_count_only_with_preemption_on() {
    let body = "
      <defaultFairSharePreemptionTimeout>60</defaultFairSharePreemptionTimeout>
      <queue name='a'>
        <minSharePreemptionTimeout>5</minSharePreemptionTimeout>
        <fairSharePreemptionThreshold>0.9</fairSharePreemptionThreshold>
        <allowPreemptionFrom>false</allowPreemptionFrom>
        <queue name='x'><minResources>memory-mb=2048</minResources></queue>
      </queue>";
    assert_eq!(queue_of(&read_fair(body, &[]), "a.x").claims, []);
    let config = read_fair(body, &["yarn.scheduler.fair.preemption=true"]);
    assert_eq!(config.preemption, Some(Preemption { warning: Millis(15_000), least_use: 0.8 }));
    let leaf = queue_of(&config, "a.x");
    let for_minimum = Claim { share: 0.0, size: Resources::new(2048, 0), after: Millis(5000) };
    let for_share = Claim { share: 0.9, size: Resources::ZERO, after: Millis(60_000) };
    assert_eq!((leaf.claims, leaf.preemptable), (vec![for_minimum, for_share], false));
}

#[test]
fn a_fair_share_timeout_turns_on_preemption_and_equal_shares_within_a_leaf() {
    let body = "
      <queue name='a'><fairSharePreemptionTimeout>7</fairSharePreemptionTimeout></queue>
      <queue name='b'/>";
    let config = read_fair(body, &["yarn.scheduler.fair.preemption=true"]);
    let [a, b] = ["a", "b"].map(|name| queue_of(&config, name));
    let terms = a.intra_queue_preemption.map(|terms| (terms.order, terms.after));
    assert_eq!(terms, Some((IntraQueueOrder::FairShare { threshold: 0.5 }, Millis(7000))));
    assert_eq!((a.policy, b.policy, b.intra_queue_preemption), (Some(Policy::Fair), None, None));
    assert_eq!(queue_of(&read_fair(body, &[]), "a").intra_queue_preemption, None);
}

#[test]
fn an_element_that_is_not_applied_is_named_with_its_line() {
    let body = "\n<user name='ci'><maxRunningJobs>9</maxRunningJobs></user>\n\
                <queue name='a'><minResources>10%</minResources><reservation/></queue>";
    let facts = fair_facts(body, &["yarn.scheduler.fair.assignmultiple=true"]);
    let notices = noticed(&facts, Effect::NotApplied);
    let starts = [
        "<maxRunningJobs> of user ci = \"9\" (from pools.xml:3)",
        "<minResources> of root.a = \"10%\" (from pools.xml:4)",
        "<reservation> of root.a",
        "yarn.scheduler.fair.assignmultiple",
    ];
    assert_eq!(notices.len(), starts.len(), "{notices:?}");
    assert!(notices.iter().zip(starts).all(|(it, start)| it.starts_with(start)), "{notices:?}");
}

#[test]
fn a_bad_file_is_refused_with_the_place_and_the_cause() {
    let in_queue = |element| format!("<queue name='a'>{element}</queue>");
    let rules = |rules| format!("<queuePlacementPolicy>{rules}</queuePlacementPolicy>");
    for (body, cause) in [
        ("<queue name='a'>".to_owned(), "not sound XML"),
        ("<queue name='a.b'/>".to_owned(), "without dots"),
        ("<queue name='root'/><queue name='a'/>".to_owned(), "beside it"),
        ("<queue name='a'>".repeat(100_000), "nests more than"),
        (in_queue("<weight>1,5</weight>"), "<weight> of root.a"),
        (in_queue("<maxResources>4 gb, 2 vcores</maxResources>"), "4096 mb"),
        (in_queue("<maxResources>4,096 mb, 2 vcores</maxResources>"), "4096 mb"),
        (in_queue("<maxResources>memory=4096</maxResources>"), "memory-mb=4096"),
        (in_queue("<aclSubmitApps></aclSubmitApps>"), "a space for nobody"),
        ("<queueMaxAMShareDefault>half</queueMaxAMShareDefault>".to_owned(), "from 0 to 1"),
        (rules("<rule name='specified'/>"), "End with default or reject"),
        (rules("<rule name='user'/><rule name='reject'/>"), "never reached"),
        (rules("<rule name='nestedUserQueue'/>"), "parent queue"),
        (rules("<rule name='random'/>"), "primaryGroup"),
    ] {
        assert_refused(&fair_facts(&body, &[]), &["pools.xml", cause]);
    }
}
