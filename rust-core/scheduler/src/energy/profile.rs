//! What a machine draws, and how long work takes on it, at each frequency.

use std::fmt;

use frugal_model::check_figure;
use serde::{Deserialize, Serialize};

const MOST_STEPS: f64 = 64.0;

/// A kind of work whose time at each frequency is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reference {
    /// It computes.
    Cpu,
    /// It reads or writes its input and output.
    Io,
    /// It sorts, spills and sends.
    Shuffle,
}

impl Reference {
    /// In the order of the variants.
    pub const ALL: [Self; 3] = [Self::Cpu, Self::Io, Self::Shuffle];
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["cpu", "io", "shuffle"][*self as usize])
    }
}

/// One kind of machine. As JSON it is the file that an operator can supply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The format's version.
    pub version: u32,
    /// What it draws with nothing to do.
    pub idle_watts: f64,
    /// Slowest first.
    pub steps: Vec<Step>,
}

/// One frequency ceiling.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The ceiling.
    pub mhz: u32,
    /// What the machine draws with every core busy.
    pub watts: f64,
    /// The time of each reference workload, against that at the highest step.
    pub cpu: f64,
    /// See `cpu`.
    pub io: f64,
    /// See `cpu`.
    pub shuffle: f64,
}

impl Step {
    pub(crate) fn time(&self, reference: Reference) -> f64 {
        [self.cpu, self.io, self.shuffle][reference as usize]
    }
}

impl Profile {
    /// The version that is written and read.
    pub const VERSION: u32 = 1;

    /// Names the first figure that no machine could have.
    pub fn check(&self) -> Result<(), String> {
        if self.version != Self::VERSION {
            return Err(format!("its version is {}, not {}", self.version, Self::VERSION));
        }
        check_figure("the number of steps", self.steps.len() as f64, 1.0..=MOST_STEPS)?;
        check_figure("idle_watts", self.idle_watts, 0.0..=1e5)?;
        for step in &self.steps {
            check_figure("mhz", step.mhz.into(), 1.0..=1e5)?;
            check_figure("watts", step.watts, self.idle_watts..=1e5)?;
            Reference::ALL
                .iter()
                .try_for_each(|&it| check_figure("a time", step.time(it), 1.0..=1e3))?;
        }
        let is_sorted = self.steps.is_sorted_by(|a, b| a.mhz < b.mhz);
        is_sorted.then_some(()).ok_or("the steps must rise in frequency".into())
    }

    /// The highest step, which stands for no cap at all.
    pub fn top(&self) -> Step {
        self.steps[self.steps.len() - 1]
    }

    /// The lowest step that is at least this fast, or else the top.
    pub fn at(&self, mhz: u32) -> Step {
        self.steps.iter().copied().find(|step| step.mhz >= mhz).unwrap_or(self.top())
    }

    /// The same machine with this ceiling as its full speed.
    pub fn up_to(&self, mhz: u32) -> Self {
        let top = self.at(mhz);
        let steps = self.steps.iter().filter(|step| step.mhz <= top.mhz).map(|step| {
            let [cpu, io, shuffle] =
                Reference::ALL.map(|it| (step.time(it) / top.time(it)).max(1.0));
            Step { cpu, io, shuffle, ..*step }
        });
        Self { steps: steps.collect(), ..*self }
    }
}
