//! The job hook's two posts, and the files of what is learned and of ended jobs. Every text is JSON.

use frugal_scheduler::{History, Unreadable};
use frugal_tuning::{Job, Measures, Stored, Unsound};
use serde_json::{from_str, to_string};

/// The advice for a job.
pub fn tune(user: &str, job: &str, cluster: &str, measures: &str) -> Result<String, Unsound> {
    let (job, measures): (Job, Measures) = (from_str(job)?, from_str(measures)?);
    Ok(to_string(&frugal_tuning::tune(&job, &from_str(cluster)?, measures.of(user, &job))?)?)
}

/// The measures with one more outcome.
pub fn measure(user: &str, outcome: &str, cluster: &str, old: &str) -> Result<String, Unsound> {
    let mut measures: Measures = from_str(old)?;
    measures.note(user, &from_str(outcome)?, &from_str(cluster)?);
    Ok(to_string(&measures)?)
}

/// The text of the file.
pub fn store(engine: &str, measures: &str) -> Result<String, Unsound> {
    Ok(to_string(&Stored::new(from_str(engine)?, from_str(measures)?))?)
}

/// The same from a file that may be damaged.
pub fn load(text: &str) -> Result<String, Unsound> {
    Ok(to_string(&Stored::read(text)?)?)
}

/// What is to be used of a stored history, which may be damaged.
pub fn load_history(text: &str) -> Result<String, Unreadable> {
    Ok(to_string(&History::read(text)?)?)
}

#[cfg(test)]
mod tests {
    use frugal_scheduler::ContainerRecord;
    use serde_json::Value;

    use super::*;

    /// Whether all that was `stored` is in what was `read`.
    fn is_kept(stored: &Value, read: &Value) -> bool {
        match (stored, read) {
            (Value::Object(fields), _) => fields.iter().all(|(key, it)| is_kept(it, &read[key])),
            (Value::Array(old), Value::Array(new)) => {
                old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_kept(old, new))
            }
            (Value::Number(old), Value::Number(new)) if old.is_f64() => {
                old.as_f64().zip(new.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * a.abs())
            }
            _ => stored == read,
        }
    }

    #[test]
    fn the_files_that_the_first_release_stored_open_whole() {
        let assert_kept = |stored: &str, read: String| {
            assert!(is_kept(&from_str(stored).unwrap(), &from_str(&read).unwrap()), "{read}");
        };
        let learned = include_str!("../stored/learned.json");
        assert_kept(learned, load(learned).unwrap());
        for line in include_str!("../stored/containers.jsonl").lines() {
            assert_kept(line, to_string(&from_str::<ContainerRecord>(line).unwrap()).unwrap());
        }
    }
}
