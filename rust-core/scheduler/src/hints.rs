//! What a job says of itself in its tags. A hint changes only how its own user's share is spent.

const PREFIX: &str = "frugal.";
const LARGEST_GANG: u32 = 10_000;

/// What a job's tags amount to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hints {
    /// How much its completion time counts, against that of its user's other jobs.
    pub weight: f64,
    /// How many containers it needs at once.
    pub gang: Option<u32>,
    /// Whether its maps may take room that can be recalled.
    pub borrows: bool,
}

impl Default for Hints {
    fn default() -> Self {
        Self { weight: 1.0, gang: None, borrows: true }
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
            ("borrow", "yes" | "true") => self.borrows = true,
            ("borrow", "no" | "false") => self.borrows = false,
            ("borrow", _) => return Err("needs yes or no".into()),
            _ => return Err("is none of frugal.weight, frugal.gang and frugal.borrow".into()),
        }
        Ok(())
    }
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
        assert_eq!(hints, Ok(Hints { weight: 2.5, gang: Some(6), borrows: false }));
    }

    #[test]
    fn a_senseless_hint_is_named() {
        for tag in ["weight=0", "weight=nan", "gang=0", "gang=1e9", "borrow=", "gnag=6"] {
            assert!(read(&format!("frugal.{tag}")).unwrap_err().contains(tag));
        }
        assert!(read("frugal.gang=2,frugal.gang=3").unwrap_err().contains("twice"));
    }
}
