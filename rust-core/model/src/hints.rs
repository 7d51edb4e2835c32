//! What a job says of itself in its tags. A hint changes only how its own user's share is spent.

use crate::Millis;

const PREFIX: &str = "frugal.";
const NAMES: &str = "weight, gang, borrow, deadline, slack and pace";
const LONGEST_DEADLINE_MS: u128 = 365 * 24 * 3_600_000;
/// What [`slack`] accepts, for a message.
pub const SLACK_RULE: &str = "a percentage from 0% to 1000%";
const LARGEST_GANG: u32 = 10_000;

/// What a job's tags amount to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hints {
    /// How much its completion time counts, against that of its user's other jobs.
    pub weight: f64,
    /// How many containers it needs at once.
    pub gang: Option<u32>,
    /// Whether its work may be stopped and run again, if it says.
    pub borrows: Option<bool>,
    /// How long after its submission it should have ended.
    pub deadline: Option<Millis>,
    /// The part of its time at full speed that it may take longer, to save energy.
    pub slack: Option<f64>,
    /// Whether any node may be slowed while it runs there.
    pub is_paced: bool,
}

impl Default for Hints {
    fn default() -> Self {
        Self { weight: 1.0, gang: None, borrows: None, deadline: None, slack: None, is_paced: true }
    }
}

impl Hints {
    /// Fails, in words for the job's user, on a hint that makes no sense: ignoring a misspelt gang
    /// would let it deadlock.
    pub fn read(tags: &[String]) -> Result<Self, String> {
        let mut hints = Self::default();
        let mut seen = Vec::new();
        for tag in tags {
            let lower = tag.trim().to_lowercase();
            let Some((name, value)) = lower.strip_prefix(PREFIX).and_then(|it| it.split_once('='))
            else {
                continue;
            };
            let name = name.trim().to_owned();
            if seen.contains(&name) {
                return Err(format!("The tag {PREFIX}{name} is given twice."));
            }
            hints.set(&name, value.trim()).map_err(|rule| format!("The tag {tag:?} {rule}."))?;
            seen.push(name);
        }
        Ok(hints)
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        match (name, value) {
            ("weight", _) => {
                let weight = value.parse().ok().filter(|it| (0.001..=1000.0).contains(it));
                self.weight = weight.ok_or("needs a number from 0.001 to 1000")?;
            }
            ("gang", _) => {
                let size = value.parse().ok().filter(|it| (1..=LARGEST_GANG).contains(it));
                let rule = || format!("needs a whole number from 1 to {LARGEST_GANG}");
                self.gang = Some(size.ok_or_else(rule)?);
            }
            ("borrow", _) => self.borrows = Some(switch(value)?),
            ("pace", _) => self.is_paced = switch(value)?,
            ("deadline", _) => {
                let ms = humantime::parse_duration(value).ok().map(|time| time.as_millis());
                let ms = ms.filter(|ms| (1..=LONGEST_DEADLINE_MS).contains(ms));
                let rule = "needs a time of at most a year, such as 90s, 15m or 2h";
                self.deadline = Some(Millis(ms.ok_or(rule)? as u64));
            }
            ("slack", _) => {
                self.slack = Some(slack(value).ok_or_else(|| format!("needs {SLACK_RULE}"))?);
            }
            _ => return Err(format!("is none of Frugal's, which are {NAMES}")),
        }
        Ok(())
    }
}

fn switch(value: &str) -> Result<bool, &'static str> {
    match value {
        "yes" | "true" => Ok(true),
        "no" | "false" => Ok(false),
        _ => Err("needs yes or no"),
    }
}

/// The sign is required, since 20 and 0.2 could each be meant as a fifth.
pub fn slack(text: &str) -> Option<f64> {
    let percent: f64 = text.strip_suffix('%')?.trim().parse().ok()?;
    (0.0..=1000.0).contains(&percent).then_some(percent / 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(tags: &str) -> Result<Hints, String> {
        Hints::read(&Vec::from_iter(tags.split(',').map(str::to_owned)))
    }

    #[test]
    fn case_spaces_and_other_tags_do_not_matter() {
        let hints = read("nightly, Frugal.Weight = 2.5,FRUGAL.GANG=6,frugal.borrow=No,frugal.test");
        assert_eq!(
            hints,
            Ok(Hints { weight: 2.5, gang: Some(6), borrows: Some(false), ..Hints::default() })
        );
        let hints = read("frugal.deadline=1H 30M,frugal.slack=20 %,frugal.pace=no").unwrap();
        assert_eq!((hints.deadline, hints.slack), (Some(Millis(5_400_000)), Some(0.2)));
        assert!(!hints.is_paced);
    }

    #[test]
    fn a_senseless_hint_is_named() {
        for tag in [
            "weight=0",
            "weight=nan",
            "gang=0",
            "gang=1e9",
            "borrow=",
            "gnag=6",
            "deadline=15",
            "deadline=0s",
            "slack=20",
            "slack=-1%",
        ] {
            assert!(read(&format!("frugal.{tag}")).unwrap_err().contains(tag));
        }
        assert!(read("frugal.gang=2,frugal.gang=3").unwrap_err().contains("twice"));
    }
}
