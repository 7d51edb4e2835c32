//! Jobs' times in the record and in the simulations, and what may be claimed from them.

use serde::Serialize;

use crate::summary::percentile;

/// However well the model meets the record, two real runs differ by this part.
const LEAST_MARGIN: f64 = 0.05;

/// One job's times, in seconds from its submission.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Timing {
    /// To its end.
    pub completion_s: f64,
    /// To the launch of its ApplicationMaster, if that is known.
    pub wait_s: Option<f64>,
}

/// One job that is compared.
#[derive(Clone, Debug, Serialize)]
#[expect(missing_docs, reason = "they are as the ResourceManager lists them")]
pub struct Application {
    pub id: String,
    pub name: String,
    pub user: String,
    pub queue: String,
    /// What really happened.
    pub recorded: Timing,
    /// Under the model of the stock scheduler.
    pub stock_model: Timing,
    /// Simulated under Frugal's scheduler alone.
    pub frugal: Timing,
}

/// Some jobs' times, in seconds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spread {
    /// The mean completion time.
    pub mean_s: f64,
    /// The median.
    pub median_s: f64,
    /// The 95th percentile.
    pub p95_s: f64,
    /// The mean wait for an ApplicationMaster, if every job's is known.
    pub mean_wait_s: Option<f64>,
}

/// The same jobs, three times.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Comparison {
    /// How many there are.
    pub jobs: usize,
    /// What really happened.
    pub recorded: Spread,
    /// Under the model of the stock scheduler.
    pub stock_model: Spread,
    /// Simulated under Frugal's scheduler alone.
    pub frugal: Spread,
    /// By what part the model's mean is above the recorded one.
    pub model_error: f64,
    /// That error's size, plus twice its standard error over the jobs; at least 0.05.
    pub margin: f64,
    /// By what part Frugal's mean is below both the others; negative if it is above both. None if
    /// that is within the margin.
    pub gain: Option<f64>,
}

impl Spread {
    fn of(timings: impl Iterator<Item = Timing> + Clone) -> Self {
        let mut seconds = Vec::from_iter(timings.clone().map(|it| it.completion_s));
        seconds.sort_by(f64::total_cmp);
        let count = seconds.len() as f64;
        Self {
            mean_s: seconds.iter().sum::<f64>() / count,
            median_s: percentile(&seconds, 0.5),
            p95_s: percentile(&seconds, 0.95),
            mean_wait_s: timings.map(|it| Some(it.wait_s? / count)).sum(),
        }
    }
}

impl Comparison {
    /// Of at least one job.
    pub(super) fn of(jobs: &[&Application]) -> Self {
        let spread = |of: fn(&Application) -> Timing| Spread::of(jobs.iter().map(|it| of(it)));
        let (recorded, stock_model) = (spread(|it| it.recorded), spread(|it| it.stock_model));
        let (bias_s, count) = (stock_model.mean_s - recorded.mean_s, jobs.len() as f64);
        let gaps = jobs.iter().map(|it| it.stock_model.completion_s - it.recorded.completion_s);
        let variance = gaps.map(|gap| (gap - bias_s).powi(2)).sum::<f64>() / (count - 1.0).max(1.0);
        let whole_s = recorded.mean_s.max(0.001);
        let all = Self {
            jobs: jobs.len(),
            recorded,
            stock_model,
            frugal: spread(|it| it.frugal),
            model_error: bias_s / whole_s,
            margin: ((bias_s.abs() + 2.0 * (variance / count).sqrt()) / whole_s).max(LEAST_MARGIN),
            gain: None,
        };
        Self { gain: all.gain_of(all.frugal.mean_s), ..all }
    }

    /// What may be claimed for another mean of these jobs.
    pub(super) fn gain_of(&self, mean_s: f64) -> Option<f64> {
        let (one, other) = (self.recorded.mean_s, self.stock_model.mean_s);
        let nearest_s = mean_s.clamp(one.min(other), one.max(other)).max(0.001);
        Some(1.0 - mean_s / nearest_s).filter(|gain| gain.abs() > self.margin)
    }
}
