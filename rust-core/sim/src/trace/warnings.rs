//! What was left out of a trace, or assumed of it.

const MOST_KEPT: usize = 10;

/// The first few warnings, and a count of the rest.
#[derive(Debug, Default)]
pub struct Warnings {
    kept: Vec<String>,
    more: usize,
}

impl Warnings {
    /// Adds one.
    pub fn add(&mut self, warning: impl ToString) {
        match self.kept.len() < MOST_KEPT {
            true => self.kept.push(warning.to_string()),
            false => self.more += 1,
        }
    }

    /// One for each warning, in the order in which they arose.
    pub fn lines(self) -> Vec<String> {
        let more = (self.more > 0).then(|| format!("and {} more warnings", self.more));
        self.kept.into_iter().chain(more).collect()
    }
}
