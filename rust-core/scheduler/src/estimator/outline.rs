//! What the client's hook tells the scheduler of a job that it has tuned, in one application tag.
//!
//! A false outline changes only where and when that job's own tasks start.

use frugal_model::Millis;

const PREFIX: &str = "frugal-tuned";

/// What is known of a job before it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// Its maps were each cut for the host that they name, to end after about this long. They
    /// differ in length, so their times say nothing of the nodes.
    pub maps: Option<Millis>,
    /// What each reducer has to fetch.
    pub shuffle_mb: Option<u64>,
}

impl Outline {
    /// Its tag, unless it says nothing.
    pub fn tag(self) -> Option<String> {
        let parts = [("maps", self.maps.map(|time| time.0)), ("shuffle", self.shuffle_mb)];
        let parts = parts.iter().filter_map(|&(name, figure)| Some(format!(":{name}={}", figure?)));
        Some(String::from_iter(parts)).filter(|it| !it.is_empty()).map(|it| format!("{PREFIX}{it}"))
    }

    pub(super) fn read(tags: &[String]) -> Self {
        let tag = tags.iter().find_map(|tag| tag.strip_prefix(PREFIX)).unwrap_or_default();
        let figure = |name| {
            let text =
                tag.split(':').find_map(|part| part.strip_prefix(name)?.strip_prefix('='))?;
            text.parse::<u32>().ok().map(u64::from)
        };
        Self { maps: figure("maps").map(Millis), shuffle_mb: figure("shuffle") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_is_read_back_and_nonsense_is_ignored() {
        let outline = Outline { maps: Some(Millis(25_000)), shuffle_mb: Some(65) };
        assert_eq!(Outline::read(&["other".into(), outline.tag().unwrap()]), outline);
        assert_eq!(Outline::read(&["frugal-tuned:maps=-1:shuffle".into()]).tag(), None);
    }
}
