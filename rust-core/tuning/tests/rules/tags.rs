//! Which jobs are said to tolerate a second run of a map.

use super::*;

const BORROWS: &str = "frugal.borrow=yes";
const SPECULATES: &str = "mapreduce.map.speculative";

fn borrows(job: &Job) -> bool {
    advise(job, &shelf()).tags.iter().any(|tag| tag == BORROWS)
}

fn speculating(job: Job) -> Job {
    with(job, OWN, &[(SPECULATES, "true")])
}

#[test]
fn a_job_of_hadoops_own_classes_borrows_if_it_speculates_and_retries() {
    assert!(borrows(&count(1, 4)));
    assert!(borrows(&with(count(1, 4), OWN, &[("mapreduce.map.maxattempts", "2")])));
    assert!(borrows(&Job { reducers: 0, ..sort(1, 4) }));
    for setting in [
        (SPECULATES, "false"),
        ("mapreduce.map.maxattempts", "1"),
        ("mapreduce.map.maxattempts", "0x1"),
        (DISABLE, "borrow"),
    ] {
        assert!(!borrows(&with(count(1, 4), SITE, &[setting])), "{setting:?}");
    }
}

#[test]
fn a_job_with_code_of_its_own_borrows_only_if_it_turns_speculation_on_itself() {
    for job in [
        Job { mapper: "Sessions".into(), ..count(1, 4) },
        Job { mapper: hadoops("streaming.PipeMapRunner"), ..count(1, 4) },
        Job { combiner: Some("Mean".into()), ..count(1, 4) },
        Job { has_own_examples: true, ..count(1, 4) },
        with(count(1, 4), OWN, &[("mapreduce.job.classloader", "true")]),
    ] {
        for source in ["mapred-default.xml", SITE] {
            let job = with(job.clone(), source, &[(SPECULATES, "true"), OPT_IN]);
            assert!(!borrows(&job), "{job:?}");
        }
        assert!(!borrows(&with(job.clone(), OWN, &[(SPECULATES, "no")])), "{job:?}");
        assert!(borrows(&speculating(job)));
    }
}

#[test]
fn a_job_that_may_act_outside_its_output_folder_does_not_borrow() {
    for job in [
        Job { reducers: 0, mapper: "Export".into(), ..sort(1, 4) },
        Job { output_format: hadoops("mapreduce.lib.db.DBOutputFormat"), ..sort(1, 4) },
        Job { output_format: hadoops("mapreduce.lib.output.NullOutputFormat"), ..sort(1, 4) },
        Job { input_format: "QueueInputFormat".into(), ..sort(1, 4) },
        Job { output_scheme: "s3a".into(), ..sort(1, 4) },
    ] {
        assert!(!borrows(&speculating(job.clone())), "{job:?}");
    }
}

#[test]
fn the_jobs_own_tag_stands_however_it_is_spelt() {
    let tagged = |tag: &str| borrows(&Job { tags: vec![tag.into()], ..count(1, 4) });
    for own in ["frugal.borrow=no", "Frugal.Borrow = FALSE", "frugal.borrow=true"] {
        assert!(!tagged(own), "{own}");
    }
    assert!(tagged("frugal.weight=2"));
}

#[test]
fn tags_stay_within_yarns_limit_and_the_outline_comes_first() {
    let added = |own: usize| {
        let tags = Vec::from_iter((0..own).map(|nth| format!("team-{nth}")));
        let tags = advise(&Job { tags, ..small(count(1, 16)) }, &shelf()).tags;
        Vec::from_iter(tags.iter().map(|tag| tag.starts_with("frugal-tuned")))
    };
    assert_eq!([8, 9, 10, 11].map(added), [vec![true, false], vec![true], vec![], vec![]]);
}
