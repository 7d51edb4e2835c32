//! Something in a configuration that an operator should know of.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::terminal;

/// How much it matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Error,
    Warning,
    Note,
}

/// What comes of it, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Fails,
    Hangs,
    Killed,
    Waste,
    Ignored,
    Differs,
    Untested,
}

/// Where a key is set, or else where it should be.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Place {
    pub file: PathBuf,
    pub line: Option<u64>,
    pub key: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub level: Level,
    #[serde(flatten)]
    pub place: Place,
    pub outcome: Outcome,
    /// Sentences, less the last full stop; and so is the fix.
    pub problem: String,
    pub fix: Option<String>,
}

impl Place {
    pub fn file(file: &Path) -> Self {
        Self { file: file.into(), line: None, key: None }
    }

    pub fn error(self, outcome: Outcome, problem: impl Into<String>) -> Finding {
        self.finding(Level::Error, outcome, problem)
    }

    pub fn warning(self, outcome: Outcome, problem: impl Into<String>) -> Finding {
        self.finding(Level::Warning, outcome, problem)
    }

    pub fn note(self, outcome: Outcome, problem: impl Into<String>) -> Finding {
        self.finding(Level::Note, outcome, problem)
    }

    pub fn finding(self, level: Level, outcome: Outcome, problem: impl Into<String>) -> Finding {
        Finding { level, place: self, outcome, problem: problem.into(), fix: None }
    }
}

impl Finding {
    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    /// Cuts down whatever quotes a huge key or value.
    pub fn shorten(&mut self) {
        for text in [&mut self.problem].into_iter().chain(&mut self.fix).chain(&mut self.place.key)
        {
            *text = terminal::brief(text);
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        self.line.iter().try_for_each(|line| write!(f, ":{line}"))?;
        self.key.iter().try_for_each(|key| write!(f, ": {key}"))
    }
}

/// As it is shown when it stops a command other than `check`.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.problem)
    }
}

impl std::error::Error for Finding {}
