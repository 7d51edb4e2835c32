//! How a node's speed is fitted to what tasks have shown.

use std::array;

use frugal_model::{Millis, Speed};
use serde::{Deserialize, Serialize};

/// The rate at which a node ran one task, judged by tasks of the same kind on other nodes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Observation {
    pub ln_rate: f64,
    pub ln_crowd: f64,
    /// A hash of the user's name.
    pub user: u64,
    /// The next engine has another clock.
    #[serde(skip)]
    pub at: Millis,
}

impl Observation {
    /// By how much this one is quicker than `older`, beyond what their crowds could explain.
    fn surprise_after(&self, older: &Self) -> f64 {
        let (gain, relief) = (self.ln_rate - older.ln_rate, older.ln_crowd - self.ln_crowd);
        gain - gain.clamp(relief.min(0.0), relief.max(0.0))
    }
}

/// The most that one observation moves the logarithm of a speed from its prior.
const STEP: f64 = 0.3;
/// No prior for the number of cores outweighs observations that are off by this much in all, in logarithms.
const MOST_FOR_OTHER_CORES: f64 = 4.0;
/// The weight of an observation against the same user's next one. It lets a node change, and it caps
/// one user's influence at `STEP / (1 - FADE)`, a factor of 10.
const FADE: f64 = 0.87;
const OBSERVATIONS_KEPT: usize = 16;
/// A node has changed when this many observations in a row are all this factor off an older one.
const OBSERVATIONS_TO_CHANGE: usize = 3;
const CHANGE: f64 = 1.6;
const CORE_COUNTS: [f64; 14] = [1., 2., 3., 4., 6., 8., 12., 16., 24., 32., 48., 64., 96., 128.];

/// How far the prior's number of cores is believed.
#[derive(Clone, Copy)]
pub(super) enum Cores {
    /// Someone counted them.
    Stated,
    Guessed,
}

impl Cores {
    /// The counterpart of [`STEP`].
    fn step(self) -> f64 {
        match self {
            Self::Stated => 0.1,
            Self::Guessed => 0.6,
        }
    }
}

/// A node's latest observations, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Observations(Vec<Observation>);

impl Observations {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes up stored observations, but none that no task could have given.
    pub fn renew(&mut self, now: Millis) {
        const WIDEST: f64 = 30.0;
        self.0.retain(|it| it.ln_rate.abs() < WIDEST && (0.0..WIDEST).contains(&it.ln_crowd));
        self.0.drain(..self.0.len().saturating_sub(OBSERVATIONS_KEPT));
        self.0.iter_mut().for_each(|observation| observation.at = now);
    }

    pub fn push(&mut self, observation: Observation) {
        self.0.push(observation);
        self.drop_outdated(observation.user);
        super::trim_fairly(&mut self.0, OBSERVATIONS_KEPT, |observation| observation.user);
    }

    /// Drops what a user's tasks taught before the node changed, as with heat or a neighbour.
    fn drop_outdated(&mut self, user: u64) {
        let mut own = self.0.iter().rev().filter(|observation| observation.user == user);
        let newest: [_; OBSERVATIONS_TO_CHANGE] = array::from_fn(|_| own.next().copied());
        self.0.retain(|older| {
            let all_off = |sign: f64| {
                newest.iter().flatten().all(|new| sign * new.surprise_after(older) > CHANGE.ln())
            };
            older.user != user || !(all_off(1.0) || all_off(-1.0))
        });
    }

    /// The speed that best explains the observations without straying far from `prior`.
    ///
    /// Each likely number of cores is tried in turn, because a slow task on a busy node can mean a
    /// weak node or a crowded one, and only observations at different loads tell which.
    pub fn fit(&self, prior: Speed, belief: Cores, half_life: Millis) -> Option<Speed> {
        if self.0.is_empty() {
            return None;
        }
        let weights = self.weights(half_life);
        let (ln_prior, ln_prior_cores) = (prior.one_task.ln(), prior.cores().ln());
        let strayed = |ln: f64, ln_prior: f64, step: f64| (ln - ln_prior).powi(2) / (2.0 * step);
        let ln_most_crowded =
            self.0.iter().map(|observation| observation.ln_crowd).fold(0.0, f64::max);
        let mut alone = Vec::with_capacity(self.0.len());
        let mut fit_with = |ln_cores: f64| {
            let uncrowded = |observation: &Observation| {
                observation.ln_rate + (observation.ln_crowd - ln_cores).max(0.0)
            };
            alone.clear();
            alone.extend(self.0.iter().map(uncrowded).zip(weights.iter().copied()));
            let ln_speed = anchored_median(ln_prior, &mut alone);
            let misses = alone.iter().map(|(value, weight)| weight * (value - ln_speed).abs());
            (misses.sum::<f64>() + strayed(ln_speed, ln_prior, STEP), ln_speed)
        };

        let (mut least, mut ln_speed) = fit_with(ln_prior_cores);
        let mut best_cores = prior.cores();
        // All counts that no observation's crowd exceeds explain the observations equally well.
        let mut with_enough = (ln_prior_cores >= ln_most_crowded).then_some((least, ln_speed));
        for (cores, ln_cores) in CORE_COUNTS.map(|cores| (cores, cores.ln())) {
            let doubt = strayed(ln_cores, ln_prior_cores, belief.step()).min(MOST_FOR_OTHER_CORES);
            if doubt >= least || ln_cores == ln_prior_cores {
                continue;
            }
            let (cost, fitted) = match ln_cores >= ln_most_crowded {
                true => *with_enough.get_or_insert_with(|| fit_with(ln_cores)),
                false => fit_with(ln_cores),
            };
            if cost + doubt < least {
                (least, ln_speed, best_cores) = (cost + doubt, fitted, cores);
            }
        }
        Some(Speed::new(ln_speed.exp(), best_cores))
    }

    /// Age is counted from the newest observation, so an idle node forgets nothing.
    fn weights(&self, half_life: Millis) -> Vec<f64> {
        let newest = self.0.last().map_or(Millis(0), |observation| observation.at);
        let weigh = |(at, observation): (usize, &Observation)| {
            let later = self.0[at + 1..].iter().filter(|other| other.user == observation.user);
            let half_lives = (newest - observation.at).as_f64() / half_life.as_f64();
            FADE.powi(later.count() as i32) * (-half_lives).exp2()
        };
        self.0.iter().enumerate().map(weigh).collect()
    }
}

/// The weighted median of `values`, as near to it as their weights pull away from `anchor`: the
/// `x` with the least `(x - anchor)² / (2 STEP) + Σ weight |x - value|`. How far out a value lies
/// does not matter, so one very long task counts for no more than one that is a little long.
fn anchored_median(anchor: f64, values: &mut [(f64, f64)]) -> f64 {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut pull: f64 = values.iter().map(|(_, weight)| weight).sum();
    let mut floor = f64::NEG_INFINITY;
    for &(value, weight) in &*values {
        if anchor + STEP * pull <= value {
            break;
        }
        floor = value;
        pull -= 2.0 * weight;
    }
    floor.max(anchor + STEP * pull)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRIOR: Speed = Speed { one_task: 1.0, capacity: 8.0 };

    /// Fits observations of user, rate and crowd.
    fn fit(observations: impl IntoIterator<Item = (u64, f64, f64)>) -> Speed {
        let mut all = Observations::default();
        for (user, rate, crowd) in observations {
            all.push(Observation { ln_rate: rate.ln(), ln_crowd: crowd.ln(), user, at: Millis(0) });
        }
        all.fit(PRIOR, Cores::Guessed, Millis(1000)).unwrap()
    }

    fn assert_near(found: f64, expected: f64) {
        assert!((found / expected - 1.0).abs() < 0.02, "{found} is not {expected}");
    }

    #[test]
    fn observations_that_agree_are_believed() {
        assert_near(fit([(1, 0.25, 1.0); 8]).one_task, 0.25);
        assert_near(fit([(1, 3.0, 1.0); 8]).one_task, 3.0);
    }

    #[test]
    fn one_outlier_moves_a_new_node_one_step_and_a_known_node_not_at_all() {
        assert_near(fit([(1, 0.001, 1.0)]).one_task, (-STEP).exp());
        assert_near(fit([(1, 1.0, 1.0), (1, 1.0, 1.0), (1, 0.001, 1.0)]).one_task, 1.0);
    }

    #[test]
    fn slowness_under_load_alone_means_few_cores() {
        let speed = fit([(1, 1.0, 1.0), (1, 0.25, 8.0), (1, 0.5, 4.0)].repeat(5));
        assert_near(speed.one_task, 1.0);
        assert_near(speed.cores(), 2.0);
    }

    #[test]
    fn one_user_cannot_outvote_two() {
        let honest = [(1, 1.0, 1.0), (2, 1.0, 1.0)].repeat(8);
        assert_near(fit(honest.into_iter().chain([(3, 0.001, 1.0); 500])).one_task, 1.0);
    }

    #[test]
    fn one_user_alone_moves_a_node_at_most_tenfold() {
        assert!(fit([(1, 1e-6, 1.0); 500]).one_task > 0.1);
    }

    #[test]
    fn a_node_that_changes_is_followed_within_three_tasks() {
        let observations = [(1, 1.0, 1.0); 50].into_iter().chain([(1, 0.5, 1.0); 3]);
        assert_near(fit(observations).one_task, 0.5);
    }
}
