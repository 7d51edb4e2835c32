//! Each rule on small clusters, and the jobs that these tests share.

mod history;
mod safety;
mod tags;

use std::collections::BTreeMap;

use frugal_scheduler::Speed;
use frugal_scheduler::config::Setting;
use frugal_tuning::*;

const MB: u64 = 1 << 20;
const SITE: &str = "file:/etc/hadoop/mapred-site.xml";
const OWN: &str = "programmatically";
const MAP_MB: &str = "mapreduce.map.memory.mb";
const MAP_OPTIONS: &str = "mapreduce.map.java.opts";
const MAP_FLAGS: &str = "mapreduce.admin.map.child.java.opts";
const MASTER_MB: &str = "yarn.app.mapreduce.am.resource.mb";
const SORT_MB: &str = "mapreduce.task.io.sort.mb";
const DISABLE: &str = "mapreduce.frugal.disable";
const OPT_IN: (&str, &str) = ("mapreduce.frugal.split-independent", "true");

fn hadoops(class: &str) -> String {
    format!("org.apache.hadoop.{class}")
}

/// Sorts so many files, each of so many blocks of 16 MB, with Hadoop's own classes.
fn sort(files: u32, blocks: u64) -> Job {
    let block = |file, nth| Split {
        file,
        start: nth * 16 * MB,
        length: 16 * MB,
        hosts: vec![format!("w{}", (u64::from(file) + nth) % 5)],
        compressed: false,
    };
    let splits = (0..files).flat_map(|file| (0..blocks).map(move |nth| block(file, nth)));
    let job = Job {
        name: "sort".into(),
        mapper: hadoops("mapreduce.Mapper"),
        reducer: hadoops("mapreduce.Reducer"),
        input_format: "org.apache.hadoop.mapreduce.lib.input.TextInputFormat".into(),
        output_format: "org.apache.hadoop.mapreduce.lib.output.TextOutputFormat".into(),
        output_scheme: "hdfs".into(),
        reducers: 4,
        ..Job::default()
    };
    reading(job, splits.collect())
}

fn reading(job: Job, splits: Vec<Split>) -> Job {
    let input_bytes = splits.iter().map(|split| split.length).sum();
    Job { maps: splits.len() as u32, input_bytes, splits, ..job }
}

/// Hadoop's wordcount on the same input. Its classes are known, but not to be light.
fn count(files: u32, blocks: u64) -> Job {
    Job {
        mapper: hadoops("examples.WordCount$TokenizerMapper"),
        reducer: hadoops("examples.WordCount$IntSumReducer"),
        ..sort(files, blocks)
    }
}

fn with(mut job: Job, source: &str, settings: &[(&str, &str)]) -> Job {
    job.settings.extend(settings.iter().map(|&(key, value)| Setting {
        key: key.into(),
        value: value.into(),
        source: source.into(),
        is_final: source == "final",
    }));
    job
}

fn small(job: Job) -> Job {
    with(job, SITE, &[(MAP_MB, "512"), ("mapreduce.reduce.memory.mb", "512")])
}

/// Five rated nodes of one core, with speeds as 4, 2, 2, 1 and 1.
fn shelf() -> Cluster {
    let nodes = [(0.8, 3072), (0.4, 1536), (0.4, 1536), (0.2, 512), (0.2, 512)];
    let nodes = nodes.iter().enumerate().map(|(nth, &(speed, mb))| Node {
        speed: Speed { one_task: speed, capacity: speed },
        is_rated: true,
        ..Node::of_size(&format!("w{nth}"), mb, 1)
    });
    Cluster { nodes: nodes.collect(), minimum_mb: 256, ..Cluster::default() }
}

fn sized(sizes: &[u64], minimum_mb: u64) -> Cluster {
    let nodes = sizes.iter().enumerate().map(|(nth, &mb)| Node::of_size(&format!("w{nth}"), mb, 4));
    Cluster { nodes: nodes.collect(), minimum_mb, ..Cluster::default() }
}

fn advise(job: &Job, cluster: &Cluster) -> Advice {
    tune(job, cluster, None).unwrap()
}

fn text(advice: &Advice, key: &str) -> String {
    advice.value(key).unwrap_or_default()
}

fn mb_by_host(advice: &Advice) -> BTreeMap<&str, u64> {
    let mut shares = BTreeMap::new();
    for split in &advice.splits {
        *shares.entry(&*split.hosts[0]).or_default() += split.length / MB;
    }
    shares
}

/// The stretches of each file that some splits cover, joined where they meet.
fn coverage(splits: &[Split]) -> Vec<(u32, u64, u64)> {
    let mut all = Vec::from_iter(splits.iter().map(|it| (it.file, it.start, it.start + it.length)));
    all.sort_unstable();
    all.dedup_by(|next, last| {
        let meets = (last.0, last.2) == (next.0, next.1);
        last.2 = if meets { next.2 } else { last.2 };
        meets
    });
    all
}

fn measured(job: &Job, cpu_ms: u64, shuffle_bytes: u64) -> Measures {
    let counters = [
        ("CPU_MILLISECONDS", cpu_ms),
        ("MAP_OUTPUT_BYTES", shuffle_bytes),
        ("MAP_OUTPUT_MATERIALIZED_BYTES", shuffle_bytes),
    ];
    let outcome = Outcome {
        key: advise(job, &shelf()).key.unwrap(),
        succeeded: true,
        input_bytes: job.input_bytes,
        maps: job.maps,
        counters: counters.map(|(name, value)| (name.into(), value)).into(),
        reducers_cpu_ms: vec![800; job.reducers as usize],
        ..Outcome::default()
    };
    let mut measures = Measures::default();
    measures.note("ann", &outcome, &shelf());
    measures
}

#[test]
fn a_heavy_job_is_cut_so_that_each_node_has_its_share() {
    let advice = advise(&small(count(1, 16)), &shelf());
    let shares = mb_by_host(&advice);
    assert_eq!(advice.splits.len(), 5);
    assert!(shares["w0"] > 2 * shares["w1"] && shares["w1"] > 2 * shares["w3"], "{shares:?}");
    assert!(advice.tags[0].starts_with("frugal-tuned:maps="));
}

#[test]
fn a_sites_late_slow_start_is_left_to_the_gate() {
    let key = "mapreduce.job.reduce.slowstart.completedmaps";
    let job = with(small(sort(1, 16)), "mapred-site.xml", &[(key, "1.0")]);
    assert_eq!(text(&advise(&job, &shelf()), key), "0.05");
}

#[test]
fn a_node_that_would_only_start_its_jvm_gets_no_map() {
    let advice = advise(&small(sort(1, 8)), &shelf());
    assert!(!mb_by_host(&advice).contains_key("w3"), "{advice:?}");
}

#[test]
fn on_a_busy_unrated_or_divided_cluster_splits_are_only_joined() {
    let mut clusters = [shelf(), shelf(), shelf(), shelf()];
    clusters[0].nodes[1].tasks = 1;
    clusters[1].nodes[1].is_rated = false;
    clusters[2].undivided = false;
    clusters[3].most_tags = 0;
    for cluster in clusters {
        let advice = advise(&small(sort(1, 40)), &cluster);
        assert!(advice.splits.iter().all(|split| split.length == 64 * MB), "{advice:?}");
        assert_eq!(advice.splits.len(), 10);
        assert!(!advice.tags.concat().contains("maps"));
    }
}

#[test]
fn splits_stay_unless_it_is_known_to_be_safe_to_change_them() {
    let job = || small(count(1, 16));
    let gzipped =
        (0..16).map(|file| Split { file, length: MB, compressed: true, ..Split::default() });
    let jobs = [
        Job { reducers: 0, ..job() },
        Job { input_format: "my.TextInputFormat".into(), ..job() },
        with(job(), OWN, &[("mapreduce.input.fileinputformat.split.maxsize", "16777216")]),
        with(job(), OWN, &[("mapreduce.job.maps", "16")]),
        with(job(), OWN, &[("textinputformat.record.delimiter", "\n\n")]),
        with(job(), OWN, &[(DISABLE, "Splits")]),
        reading(job(), gzipped.collect()),
    ];
    for job in jobs {
        assert_eq!(advise(&job, &shelf()).splits, [], "{job:?}");
    }
}

#[test]
fn whatever_the_input_and_the_nodes_every_byte_is_read_once() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut changed = 0;
    for _ in 0..300 {
        let mut cluster = shelf();
        for node in &mut cluster.nodes {
            let one_task = 0.1 + 2.0 * random.f64();
            node.speed = Speed { one_task, capacity: one_task * f64::from(random.u8(1..5)) };
            node.tasks = u32::from(random.u8(..20) == 0);
        }
        let mut job =
            if random.bool() { count(random.u32(1..6), 9) } else { sort(3, random.u64(1..30)) };
        job.splits.retain(|_| random.u8(..10) > 0);
        let packed = random.u32(..6);
        for split in &mut job.splits {
            split.compressed = split.file == packed;
            split.length =
                if random.u8(..10) == 0 { random.u64(1..split.length) } else { split.length };
        }
        let job = reading(small(job.clone()), job.splits);
        let advice = advise(&job, &cluster);
        if !advice.splits.is_empty() {
            changed += 1;
            assert_eq!(coverage(&advice.splits), coverage(&job.splits));
            let stretches = |splits: &[Split]| {
                let packed = splits.iter().filter(|split| split.compressed);
                BTreeMap::from_iter(packed.map(|split| (split.start, split.length)))
            };
            assert_eq!(stretches(&advice.splits), stretches(&job.splits));
        }
    }
    assert!(changed > 100, "{changed}");
}

#[test]
fn nothing_that_is_the_jobs_own_or_final_changes() {
    let cluster = sized(&[768, 768], 256);
    let keys = Vec::from_iter(advise(&sort(1, 40), &cluster).changes.into_iter().map(|it| it.key));
    assert!(keys.len() > 8, "{keys:?}");
    for source in [OWN, "from command line", "my-site.xml", "programmatically,job.xml", "final"] {
        for key in &keys {
            let job = with(sort(1, 40), source, &[(key, "4096")]);
            assert_eq!(advise(&job, &cluster).value(key), None, "{key} from {source}");
        }
    }
}

#[test]
fn a_value_is_the_sites_even_in_a_file_that_hadoop_wrote() {
    for source in ["programmatically,mapred-site.xml", "mapred-site.xml,job.xml"] {
        let job = with(sort(1, 40), source, &[(MASTER_MB, "1536")]);
        assert_eq!(text(&advise(&job, &sized(&[8192; 2], 256)), MASTER_MB), "512", "{source}");
    }
}

#[test]
fn one_setting_turns_everything_off_and_a_wrong_name_is_refused() {
    let off = |list| tune(&with(sort(1, 16), OWN, &[(DISABLE, list)]), &shelf(), None);
    assert_eq!(off(" All ").unwrap(), Advice::default());
    assert!(off("sizes, spilts").unwrap_err().to_string().contains("\"spilts\""));
    assert_eq!(off("Single-Container").unwrap(), off("").unwrap(), "a retired name");
}

#[test]
fn containers_shrink_only_when_they_could_not_run() {
    let advice = advise(&count(1, 4), &sized(&[768, 768], 256));
    assert_eq!(
        [MASTER_MB, MAP_MB, MAP_OPTIONS].map(|key| text(&advice, key)),
        ["512", "768", "-Xmx614m"]
    );
    let advice = advise(&count(1, 4), &sized(&[1280], 256));
    assert_eq!(text(&advice, MAP_MB), "768", "the master needs its room too");

    let big = with(count(1, 4), SITE, &[("mapred.child.java.opts", "-Xms900m -Xmx900m -Dx=1")]);
    let advice = advise(&big, &sized(&[768, 768], 256));
    assert_eq!(text(&advice, MAP_OPTIONS), "${mapred.child.java.opts} -Xmx614m -Xms614m");
    assert_eq!(advise(&big, &sized(&[768, 4096], 256)).value(MAP_MB).as_deref(), Some("1125"));

    let own = with(count(1, 4), OWN, &[(MAP_OPTIONS, "-Xmx2g")]);
    let advice = advise(&own, &sized(&[768, 768], 256));
    assert_eq!(advice.value(MAP_MB), None);
    assert!(advice.notes.concat().contains("a map of 2560 MB could never run"), "{advice:?}");
}

#[test]
fn a_container_that_is_smaller_than_its_heap_is_told_of_and_does_not_grow() {
    let job = with(small(count(1, 4)), SITE, &[(MAP_OPTIONS, "-Xmx800m")]);
    let advice = advise(&job, &sized(&[8192], 256));
    assert_eq!(advice.value(MAP_MB), None);
    assert!(advice.notes.concat().contains("fills its heap of 800 MB"), "{advice:?}");
}

#[test]
fn rounding_waste_and_the_virtual_memory_check_are_told_of() {
    let job = with(count(1, 4), SITE, &[(MAP_MB, "1408")]);
    let notes = advise(&job, &sized(&[5632], 1024)).notes.concat();
    assert!(notes.contains("asks for 1408 MB and takes 2048"), "{notes}");

    let checked = [(MAP_MB, "256"), ("yarn.nodemanager.resource.memory.enforced", "false")];
    let advice = advise(&with(count(1, 4), SITE, &checked), &shelf());
    assert!(advice.notes.concat().contains("A map of 256 MB will be killed"), "{advice:?}");
    assert!(text(&advice, MAP_FLAGS).contains("CompressedClassSpaceSize"));
    assert_eq!(text(&advice, MASTER_MB), "1024");
}

#[test]
fn a_job_of_unknown_code_keeps_all_the_heap_that_it_had() {
    let advice = advise(&count(1, 40), &sized(&[8192; 2], 1024));
    assert!(text(&advice, MAP_FLAGS).contains("-XX:+UseSerialGC -XX:MaxNewSize=32m"));
    assert_eq!([MAP_MB, MAP_OPTIONS].map(|key| text(&advice, key)), ["1024", "-Xmx852m"]);
    assert_eq!(advice.value(SORT_MB), None);
    assert_eq!(advice.value("mapreduce.reduce.input.buffer.percent"), None);
    assert!(!text(&advise(&small(count(1, 16)), &shelf()), MAP_FLAGS).contains("GC"));
}

#[test]
fn a_sort_buffer_holds_a_light_maps_output_and_fits_its_heap() {
    assert_eq!(text(&advise(&sort(1, 80), &sized(&[8192], 1024)), SORT_MB), "200");
    assert_eq!(text(&advise(&sort(9, 1), &sized(&[8192], 1024)), SORT_MB), "25");
    let tight = with(count(1, 4), SITE, &[(MAP_MB, "128")]);
    assert_eq!(text(&advise(&tight, &shelf()), SORT_MB), "51");
}

#[test]
fn no_flag_joins_one_of_its_kind_or_options_that_cannot_be_seen() {
    let flags =
        |key, value| text(&advise(&with(sort(1, 16), OWN, &[(key, value)]), &shelf()), MAP_FLAGS);
    let all = flags(MAP_OPTIONS, "-Dx=1");
    assert!(["UseSerialGC", "Tier", "archive"].iter().all(|flag| all.contains(flag)), "{all}");
    assert!(!flags(MAP_OPTIONS, "-XX:+UseG1GC").contains("GC"));
    assert!(!flags("mapreduce.map.env", "A=b,JAVA_TOOL_OPTIONS=-XX:+UseZGC").contains("GC"));
    assert!(!flags("yarn.nodemanager.admin-env._JAVA_OPTIONS", "-Xint").contains("Tier"));
    assert!(!flags(MAP_OPTIONS, "-Xshare:off").contains("archive"));
    assert!(!flags("mapreduce.job.user.classpath.first", "TRUE").contains("archive"));
    for (key, value) in [
        (MAP_OPTIONS, "@options.txt"),
        ("yarn.nodemanager.env-whitelist", "JAVA_HOME,JAVA_TOOL_OPTIONS"),
        ("mapreduce.map.env", "YARN_CONTAINER_RUNTIME_TYPE"),
        ("mapreduce.map.env.YARN_CONTAINER_RUNTIME_TYPE", ""),
        ("yarn.nodemanager.runtime.linux.type", "docker"),
    ] {
        assert_eq!(flags(key, value), "", "{key}");
    }
}

#[test]
fn the_optimising_compiler_is_off_only_for_tasks_known_to_be_short() {
    let job = small(count(1, 16));
    let flags = |measures: &Measures, user| {
        text(&tune(&job, &shelf(), measures.of(user, &job)).unwrap(), MAP_FLAGS)
    };
    let (quick, heavy) = (measured(&job, 20_000, MB), measured(&job, 900_000, MB));
    assert!(flags(&quick, "ann").contains("TieredStopAtLevel"));
    assert!(flags(&quick, "bob").contains("Tier4"));
    assert!(flags(&heavy, "ann").contains("Tier4"));
}

#[test]
fn output_is_compressed_where_links_are_the_limit() {
    let compresses = |mbit| {
        let mut cluster = shelf();
        for node in &mut cluster.nodes {
            (node.link_mbit, node.speed.capacity) = (mbit, 4.0 * node.speed.one_task);
        }
        advise(&small(sort(1, 64)), &cluster).value("mapreduce.map.output.compress").is_some()
    };
    assert_eq!([Some(100), Some(1000), None].map(compresses), [true, false, false]);
}

#[test]
fn sizes_are_planned_in_the_fair_schedulers_own_steps() {
    let stepped = |minimum_mb, increment_mb| {
        let cluster = Cluster { increment_mb, ..sized(&[1536], minimum_mb) };
        let advice = advise(&count(4, 4), &cluster);
        [MASTER_MB, MAP_MB].map(|key| text(&advice, key))
    };
    assert_eq!(stepped(128, Some(768)), stepped(768, None));
    assert_ne!(stepped(128, Some(768)), stepped(128, None));
}

#[test]
fn requests_are_read_as_hadoop_reads_them() {
    let settings =
        [("mapreduce.reduce.resource.memory-mb", "2Gi"), ("mapred.child.java.opts", "-Xmx400M")];
    let [master, map, reducer] = requests(&with(Job::default(), SITE, &settings).settings);
    assert_eq!([master.memory_mb, master.heap_mb], [1536, 1024]);
    assert_eq!((map.memory_mb, map.heap_key.as_deref()), (500, Some(settings[1].0)));
    assert_eq!((reducer.memory_mb, &*reducer.memory_key), (2048, settings[0].0));
}

const PREFETCH_MB: &str = "mapreduce.frugal.prefetch.mb";

fn in_hdfs() -> Job {
    Job { reads_hdfs: true, ..small(count(2, 8)) }
}

#[test]
fn maps_prefetch_into_an_eighth_of_their_heap_or_what_the_job_says() {
    let advice = advise(&in_hdfs(), &shelf());
    assert!(advice.prefetches);
    assert_eq!(text(&advice, PREFETCH_MB), "51");
    let roomy = advise(&with(in_hdfs(), OWN, &[(MAP_MB, "1536")]), &shelf());
    assert_eq!(text(&roomy, PREFETCH_MB), "64");

    for (own, prefetches, notes) in [(" 200 ", true, 0), ("0", false, 0), ("1g", false, 1)] {
        let advice = advise(&with(in_hdfs(), OWN, &[(PREFETCH_MB, own)]), &shelf());
        assert_eq!((advice.prefetches, advice.value(PREFETCH_MB)), (prefetches, None));
        assert_eq!(advice.notes.iter().filter(|it| it.contains(PREFETCH_MB)).count(), notes);
    }
}

#[test]
fn nothing_is_prefetched_where_that_is_unsafe_or_cannot_help() {
    let everywhere = Split { hosts: vec!["w0".into()], ..in_hdfs().splits[0].clone() };
    let short = Split { length: MB, ..everywhere.clone() };
    let cases = [
        (Job { reads_hdfs: false, ..in_hdfs() }, shelf()),
        (Job { archives: 1, ..in_hdfs() }, shelf()),
        (with(in_hdfs(), SITE, &[(MAP_OPTIONS, "-Xmx2g")]), shelf()),
        (Job { input_format: "Parquet".into(), ..in_hdfs() }, shelf()),
        (with(in_hdfs(), SITE, &[("io.skip.checksum.errors", "true")]), shelf()),
        (with(in_hdfs(), OWN, &[(DISABLE, "prefetch")]), shelf()),
        (reading(in_hdfs(), vec![short]), shelf()),
        (reading(in_hdfs(), vec![everywhere]), sized(&[4096], 256)),
    ];
    for (nth, (job, cluster)) in cases.iter().enumerate() {
        let advice = advise(job, cluster);
        assert!(!advice.prefetches && advice.value(PREFETCH_MB).is_none(), "case {nth}");
    }
}

#[test]
fn the_frameworks_archive_is_not_one_of_the_jobs_own() {
    let job = with(in_hdfs(), SITE, &[("mapreduce.application.framework.path", "/mr.tgz#mr")]);
    let prefetches = |archives| advise(&Job { archives, ..job.clone() }, &shelf()).prefetches;
    assert_eq!([1, 2].map(prefetches), [true, false]);
}

#[test]
fn a_node_that_holds_all_of_the_input_maps_less_of_it() {
    let held = |split: &Split| Split { hosts: vec!["w1".into()], ..split.clone() };
    let job = reading(small(sort(1, 0)), sort(1, 30).splits.iter().map(held).collect());
    let advice = advise(&job, &shelf());
    let shares = mb_by_host(&advice);
    assert!(shares.get("w1").is_none_or(|mb| 3 * mb < 2 * shares["w2"]), "{shares:?}");
}

#[test]
fn a_combiner_that_leaves_little_gets_short_sorts() {
    let job = Job { combiner: Some(count(1, 1).reducer), ..small(count(1, 30)) };
    let sort_mb = |shuffle_per_mb| {
        let last = Measured { buffer_per_mb: 3.0, shuffle_per_mb, ..Measured::default() };
        tune(&job, &shelf(), Some(&last)).unwrap().value(SORT_MB)
    };
    assert_eq!(sort_mb(0.05).as_deref(), Some("48"));
    assert_eq!(sort_mb(0.07), None);
}
