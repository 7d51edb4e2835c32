//! The reports that grow with the cluster, by topic. Only their slices need the engine.

use frugal_scheduler::{Engine, NodeList, QueueReport, SLICE_WORK, Survey};
use serde::Serialize;

use crate::guard::Failure;
use crate::metrics;

/// A [`Survey`] whose report is JSON.
pub trait JsonSurvey: Send {
    /// Gathers a slice, and says whether that completes it.
    fn gather(&mut self, engine: &Engine) -> bool;

    /// What has been gathered since this was last called.
    fn take(&mut self) -> Result<String, Failure>;
}

#[derive(Serialize)]
struct Queues {
    queues: Vec<QueueReport>,
}

/// The subject is an application's id, or for `metrics` the numbers of absent nodes by state.
pub fn open(topic: &str, subject: &str) -> Result<Box<dyn JsonSurvey>, Failure> {
    Ok(match topic {
        "audit" => plain(Survey::audit()),
        "cluster" => plain(Survey::cluster()),
        "energy" => plain(Survey::energy()),
        "history" => plain(Survey::history(Some(subject).filter(|id| !id.is_empty()))),
        "metrics" => {
            let absent = serde_json::from_str(subject)?;
            Box::new(Shaped(Survey::census(), move |census| metrics::records(census, &absent)))
        }
        "learned" => plain(Survey::learned()),
        "nodes" => {
            Box::new(Shaped(Survey::nodes(), |nodes| NodeList { nodes, absent: Vec::new() }))
        }
        "prospect" => plain(Survey::prospect(subject)),
        "queues" => Box::new(Shaped(Survey::queues(), |queues| Queues { queues })),
        "status" => plain(Survey::status()),
        "timeline" => plain(Survey::timeline()),
        _ => return Err(Failure::Report(format!("there is no report on {topic:?}"))),
    })
}

fn plain<R: Serialize + 'static>(survey: Survey<R>) -> Box<dyn JsonSurvey> {
    Box::new(Shaped(survey, |report| report))
}

struct Shaped<R, F>(Survey<R>, F);

impl<R, J: Serialize, F: Fn(R) -> J + Send> JsonSurvey for Shaped<R, F> {
    fn gather(&mut self, engine: &Engine) -> bool {
        engine.gather(&mut self.0, SLICE_WORK)
    }

    fn take(&mut self) -> Result<String, Failure> {
        Ok(serde_json::to_string(&(self.1)(self.0.take()))?)
    }
}
