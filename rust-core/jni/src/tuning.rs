//! The job hook's two posts, and the file of what is learned. Every text is JSON.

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
