//! What a job could notice stays as stock Hadoop has it.

use super::*;

const KEPT_BY_REDUCER: &str = "mapreduce.reduce.input.buffer.percent";
const MAP_ENVIRONMENT: &str = "mapreduce.map.env";

/// A run after which a job with a combiner would get a small sort buffer.
fn combined_well() -> Measured {
    Measured { buffer_per_mb: 3.0, shuffle_per_mb: 0.01, ..Measured::default() }
}

fn combining() -> Job {
    Job { combiner: Some(count(1, 1).reducer), ..small(count(1, 40)) }
}

/// Whether its splits are cut, whether they are joined, and whether its sort buffer changes.
fn regroupings(job: &Job) -> [bool; 3] {
    let advice = |cluster| tune(job, &cluster, Some(&combined_well())).unwrap();
    let (idle, busy) = (advice(shelf()), advice(Cluster { undivided: false, ..shelf() }));
    [!idle.splits.is_empty(), !busy.splits.is_empty(), idle.value(SORT_MB).is_some()]
}

#[test]
fn a_file_of_one_split_is_cut_only_for_hadoops_own_mapper_or_at_the_jobs_word() {
    let whole = vec![Split { length: 120 * MB, ..Split::default() }];
    let job = reading(small(count(1, 1)), whole);
    assert!(advise(&job, &shelf()).splits.len() > 1);

    let own = Job { mapper: "Csv".into(), ..job };
    let advice = advise(&own, &shelf());
    assert_eq!(advice.splits, []);
    assert!(!advice.tags.concat().contains("maps="), "{advice:?}");
    let note = advice.notes.concat();
    assert!(note.contains("the output of Csv") && note.contains(OPT_IN.0), "{note}");
    assert!(advise(&with(own, OWN, &[OPT_IN]), &shelf()).splits.len() > 1);
}

#[test]
fn any_class_of_the_jobs_own_keeps_its_splits_and_spills_unless_the_job_opts_in() {
    assert_eq!(regroupings(&combining()), [true; 3]);
    let named = [
        "mapreduce.job.partitioner.class",
        "mapred.partitioner.class",
        "mapreduce.job.output.key.comparator.class",
        "mapreduce.job.output.group.comparator.class",
        "mapreduce.job.combiner.group.comparator.class",
        "mapreduce.map.output.value.class",
        "mapreduce.job.output.key.class",
    ];
    let jobs = [
        Job { mapper: "NumbersItsRows".into(), ..combining() },
        Job { mapper: hadoops("mapreduce.lib.map.MultithreadedMapper"), ..combining() },
        Job { combiner: Some("Mean".into()), ..combining() },
        Job { reducer: "FirstValue".into(), ..combining() },
        Job { reducer: hadoops("mapreduce.Reducer"), ..combining() },
        Job { output_format: "Upserts".into(), ..combining() },
        Job { has_own_examples: true, ..combining() },
        with(combining(), OWN, &[("mapreduce.job.user.classpath.first", "true")]),
    ];
    for job in jobs.into_iter().chain(named.map(|key| with(combining(), OWN, &[(key, "Own")]))) {
        assert_eq!(regroupings(&job), [false; 3], "{job:?}");
        assert_eq!(regroupings(&with(job, OWN, &[OPT_IN])), [true; 3]);
    }
}

#[test]
fn a_limit_on_maps_or_spills_keeps_them_even_if_the_job_opts_in() {
    for (key, off, on) in [
        ("mapreduce.map.failures.maxpercent", "0", "10"),
        ("mapreduce.map.skip.maxrecords", "0", "1"),
        ("mapreduce.task.local-fs.write-limit.bytes", "-1", "0x4000000"),
        ("mapreduce.job.local-fs.single-disk-limit.bytes", "-1", "0"),
        ("mapreduce.task.spill.files.count.limit", "-1", "2"),
        ("mapreduce.job.max.map", "-1", "40"),
        ("mapreduce.input.linerecordreader.line.maxlength", "2147483647", "80"),
        ("io.skip.checksum.errors", "False", "true"),
    ] {
        let under = |value| regroupings(&with(combining(), SITE, &[(key, value), OPT_IN]));
        assert_eq!([under(off), under(on)], [[true; 3], [false; 3]], "{key}");
    }
}

#[test]
fn a_limit_on_local_writes_or_an_unknown_reducer_keeps_what_a_sort_writes() {
    let mut cluster = shelf();
    for node in &mut cluster.nodes {
        (node.link_mbit, node.speed.capacity) = (Some(100), 4.0 * node.speed.one_task);
    }
    let job = |limit| {
        with(small(sort(1, 64)), SITE, &[("mapreduce.task.local-fs.write-limit.bytes", limit)])
    };
    let changes = |job: Job| {
        let advice = advise(&job, &cluster);
        [KEPT_BY_REDUCER, "mapreduce.map.output.compress"].map(|key| advice.value(key).is_some())
    };
    assert_eq!(changes(job("-1")), [true; 2]);
    assert_eq!(changes(job("1000")), [false; 2]);
    assert_eq!(changes(Job { reducer: "FirstValue".into(), ..job("-1") }), [false; 2]);
}

#[test]
fn a_reducer_keeps_its_collector_and_heap_where_its_spills_could_show() {
    let changes = |job: Job| {
        let advice = advise(&job, &sized(&[8192], 256));
        let flags = text(&advice, "mapreduce.admin.reduce.child.java.opts");
        [flags.contains("SerialGC"), advice.value("mapreduce.reduce.java.opts").is_some()]
    };
    let own = || Job { reducer: "Mean".into(), ..count(1, 4) };
    let combining = || Job { combiner: Some("Mean".into()), ..own() };
    let limit = ("mapreduce.task.local-fs.write-limit.bytes", "1000");
    assert_eq!([own(), with(combining(), OWN, &[OPT_IN])].map(changes), [[true; 2]; 2]);
    assert_eq!([combining(), with(own(), SITE, &[limit])].map(changes), [[false; 2]; 2]);
}

#[test]
fn a_sort_of_one_split_keeps_the_order_of_its_equal_keys() {
    let job = reading(small(sort(1, 1)), vec![Split { length: 250 * MB, ..Split::default() }]);
    let slow = Measured { map_ms_per_mb: 400.0, ..Measured::default() };
    let splits = |job: &Job| tune(job, &shelf(), Some(&slow)).unwrap().splits;
    assert_eq!(splits(&job), []);
    assert!(splits(&with(job, OWN, &[OPT_IN])).len() > 1);
}

#[test]
fn an_unknown_jobs_sort_buffer_shrinks_only_if_its_maps_could_not_have_run() {
    let sort_mb = |settings: &[_], cluster: Cluster| {
        let job = Job { combiner: Some("Mean".into()), ..count(1, 4) };
        text(&advise(&with(job, SITE, settings), &cluster), SORT_MB)
    };
    assert_eq!(sort_mb(&[(MAP_MB, "256"), (MAP_OPTIONS, "-Xmx140m")], shelf()), "");
    assert_eq!(sort_mb(&[(MAP_MB, "256"), (MAP_OPTIONS, "-Xmx90m")], shelf()), "45");
    assert_eq!(sort_mb(&[(SORT_MB, "500")], sized(&[768, 768], 256)), "307");
}

#[test]
fn only_the_command_lines_heap_is_the_tasks() {
    let sizes = |setting| {
        let job = with(count(1, 4), SITE, &[(MAP_MB, "2048"), setting]);
        let advice = advise(&job, &sized(&[8192], 256));
        (requests(&job.settings)[1].heap_mb, text(&advice, MAP_OPTIONS))
    };
    for setting in [
        (MAP_ENVIRONMENT, "A=b,JAVA_TOOL_OPTIONS=-Xmx256m"),
        ("yarn.nodemanager.admin-env.JDK_JAVA_OPTIONS", "-Xmx256m"),
    ] {
        assert_eq!(sizes(setting), (1639, "-Xmx1671m".into()), "{setting:?}");
    }
    for setting in [
        (MAP_ENVIRONMENT, "_JAVA_OPTIONS=-Xmx256m"),
        ("mapreduce.map.env._JAVA_OPTIONS", "-Xms1g"),
        (MAP_OPTIONS, "-Xmx256m -XX:MaxHeapSize=1g"),
        (MAP_OPTIONS, "-Dchild=-Xmx256m"),
    ] {
        assert_eq!(sizes(setting), (0, String::new()), "{setting:?}");
    }
    let unsized_job = with(count(1, 4), SITE, &[(MAP_ENVIRONMENT, "JAVA_TOOL_OPTIONS=-Xmx256m")]);
    assert_eq!(requests(&unsized_job.settings)[1].memory_mb, 1024);
}

#[test]
fn a_master_keeps_its_heap_for_any_committer_but_the_plain_one() {
    let for_s3a = ("mapreduce.outputcommitter.factory.scheme.s3a", "S3ACommitterFactory");
    let job = || with(count(1, 4), SITE, &[for_s3a]);
    assert_eq!(text(&advise(&job(), &shelf()), MASTER_MB), "512");
    for job in [
        Job { output_format: "ParquetOutputFormat".into(), ..job() },
        Job { output_scheme: "s3a".into(), ..job() },
        Job { output_scheme: "wasb".into(), ..job() },
        with(job(), SITE, &[("mapreduce.outputcommitter.factory.scheme.hdfs", "Manifests")]),
        with(job(), OWN, &[("mapreduce.outputcommitter.factory.class", "Manifests")]),
        with(job(), OWN, &[("mapred.output.committer.class", "Publisher")]),
    ] {
        assert_eq!(advise(&job, &shelf()).value(MASTER_MB), None, "{job:?}");
    }
}

#[test]
fn containers_are_fitted_to_a_labels_nodes_only_if_all_of_them_run_there() {
    let mut cluster = sized(&[768, 768, 8192], 256);
    for (node, label) in cluster.nodes.iter_mut().zip(["pi", "pi", "server"]) {
        node.label = label.into();
    }
    let map_mb = |labels: &[(&str, &str)]| {
        let job = with(count(1, 4), OWN, &[("mapreduce.job.node-label-expression", "pi")]);
        advise(&with(job, OWN, labels), &cluster).value(MAP_MB)
    };
    assert_eq!(map_mb(&[]).as_deref(), Some("768"));
    for kind in ["job.am", "map", "reduce"] {
        let key = format!("mapreduce.{kind}.node-label-expression");
        assert_eq!(map_mb(&[(&key, "pi")]).as_deref(), Some("768"), "{key}");
        assert_eq!(map_mb(&[(&key, "server")]).as_deref(), Some("1024"), "{key}");
    }
}

#[test]
fn uber_mode_is_never_turned_on_and_a_job_that_may_get_it_is_left_alone() {
    let uber = "mapreduce.job.ubertask.enable";
    let tiny = Job { reducers: 1, ..sort(2, 1) };
    assert_eq!(advise(&tiny, &shelf()).value(uber), None);

    let advice = advise(&with(tiny, SITE, &[(uber, "true")]), &shelf());
    assert_eq!(advice, Advice { notes: advice.notes.clone(), ..Advice::default() });
    let too_wide = with(sort(2, 1), SITE, &[(uber, "true")]);
    assert_eq!(advise(&too_wide, &shelf()), advise(&sort(2, 1), &shelf()));
}
