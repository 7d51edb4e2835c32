//! What is kept of each job's last run, and for whom.

use super::*;

fn success(key: String) -> Outcome {
    Outcome { key, succeeded: true, input_bytes: 32 * MB, ..Outcome::default() }
}

#[test]
fn a_run_is_forgotten_after_a_failure_and_says_nothing_of_a_far_larger_input() {
    let job = count(1, 2);
    let mut measures = measured(&job, 20_000, MB);
    assert!(measures.of("ann", &count(1, 20)).is_some());
    assert!(measures.of("ann", &count(1, 40)).is_none());
    let failed = Outcome { key: advise(&job, &shelf()).key.unwrap(), ..Outcome::default() };
    measures.note("ann", &failed, &shelf());
    assert_eq!(measures, Measures::default());
}

#[test]
fn after_a_run_with_failed_tasks_no_buffer_takes_more_heap() {
    let grows = |had_failures| {
        let last = Measured { buffer_per_mb: 1.25, had_failures, ..Measured::default() };
        let advice = tune(&sort(1, 80), &sized(&[8192], 1024), Some(&last)).unwrap();
        [SORT_MB, "mapreduce.reduce.input.buffer.percent"].map(|key| advice.value(key).is_some())
    };
    assert_eq!([grows(false), grows(true)], [[true; 2], [false; 2]]);
}

#[test]
fn unnamed_streaming_jobs_are_told_apart_by_their_commands() {
    let streaming = |jar: &str, program: &str| Job {
        name: format!("streamjob{jar}.jar"),
        mapper: hadoops("streaming.PipeMapRunner"),
        program: Some(program.into()),
        ..count(1, 2)
    };
    let measures = measured(&streaming("8120394857", "cat"), 9000, MB);
    assert!(measures.of("ann", &streaming("5561029384", "cat")).is_some());
    assert!(measures.of("ann", &streaming("5561029384", "train.py")).is_none());
}

#[test]
fn a_user_with_many_jobs_pushes_out_only_their_own_oldest() {
    let job = |nth: u32| Job { reducers: nth, ..count(1, 2) };
    let mut measures = measured(&job(1), 9000, MB);
    for nth in 1..=1100 {
        let key = advise(&job(nth), &Cluster::default()).key.unwrap();
        measures.note("bob", &success(key), &shelf());
    }
    assert!(measures.of("ann", &job(1)).is_some());
    let kept = Vec::from_iter((1..=1100).filter(|&nth| measures.of("bob", &job(nth)).is_some()));
    assert_eq!(kept, Vec::from_iter(78..=1100));
}

#[test]
fn a_stored_file_is_read_back_and_any_other_is_refused_with_its_cause() {
    let stored = Stored::new(Default::default(), measured(&count(1, 2), 9000, MB));
    let text = serde_json::to_string_pretty(&stored).unwrap();
    let saved_by_an_editor = format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    assert!(Stored::read(&saved_by_an_editor).unwrap().jobs.of("ann", &count(1, 2)).is_some());
    let refusal = |text: &str| Stored::read(text).unwrap_err().to_string();
    assert!(refusal(&text[..text.len() / 2]).contains("EOF"));
    assert!(refusal(r#"{"version": 2, "other": 1}"#).contains("version 2"));
}

#[test]
#[cfg(target_pointer_width = "64")]
fn runs_that_were_stored_without_their_user_are_still_found_under_the_same_ids() {
    let text = r#"{"version": 1, "engine": {"hosts": [], "jobs": []}, "jobs": [
        [8051178009526380420, {"input_mb": 32, "map_ms_per_mb": 60, "reducer_ms_per_mb": 9,
        "buffer_per_mb": 1, "shuffle_per_mb": 1, "packs_to": null, "had_failures": false}],
        [6896701470682362427, {"input_mb": 32, "map_ms_per_mb": 150, "reducer_ms_per_mb": 0,
        "buffer_per_mb": 3, "shuffle_per_mb": 0, "packs_to": null, "had_failures": false}]]}"#;
    let terasort = Job {
        name: "TeraSort".into(),
        input_format: hadoops("examples.terasort.TeraInputFormat"),
        ..sort(1, 2)
    };
    let wordcount = Job { name: "word count".into(), ..count(1, 2) };
    let stored = Stored::read(text).unwrap();
    let work = |job| stored.jobs.of("root", &job).map(|last| last.map_ms_per_mb);
    assert_eq!([terasort, wordcount].map(work), [Some(60.0), Some(150.0)]);
}
