//! Queues that are created on demand.

use frugal_model::QueueId;

use super::queue::MAX_DEPTH;
use super::{Config, Format, Queue};

/// Each costs memory and metrics, and users may choose their names.
const MOST_CREATED: usize = 2000;
const LONGEST_NAME: usize = 255;
/// Where the Fair Scheduler recovers an application whose queue can no longer hold it.
const RECOVERY: &str = "root.recovery";

/// The terms on which queues are created below a parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Creation {
    /// How many levels below it.
    pub depth: usize,
    /// The most children that it has, configured or created.
    pub most: usize,
    /// Whether only a mapping leads to them, as under `auto-create-child-queue`.
    pub is_managed: bool,
}

/// Whether a queue may be called this, below its parent.
pub(super) fn is_name(name: &str) -> bool {
    let is_odd = |letter: char| letter == '.' || letter.is_control();
    (1..=LONGEST_NAME).contains(&name.len()) && name.trim() == name && !name.contains(is_odd)
}

/// The nearest queue above `path` that exists, and the paths to create from there down to it.
pub(super) fn plan<'p>(
    queues: &[Queue],
    find: impl Fn(&str) -> Option<QueueId>,
    path: &'p str,
) -> Result<(QueueId, Vec<&'p str>), String> {
    let (mut above, mut missing) = (path, Vec::new());
    let unknown = || is_unknown(path);
    if path.split('.').count() > MAX_DEPTH {
        return Err(unknown());
    }
    let anchor = loop {
        if let Some(id) = find(above) {
            break id;
        }
        missing.insert(0, above);
        above = above.rsplit_once('.').ok_or_else(unknown)?.0;
    };
    match queues[anchor.0].creation {
        _ if missing.is_empty() && queues[anchor.0].is_leaf => Ok((anchor, missing)),
        _ if missing.is_empty() => Err(is_no_leaf(path)),
        None => Err(unknown()),
        Some(creation) if missing.len() > creation.depth => {
            Err(format!("There is no queue {path:?}, and none is created so far below {above}."))
        }
        Some(_) if !path[above.len() + 1..].split('.').all(is_name) => Err(format!(
            "A queue cannot be named {path:?}. Each part needs 1 to {LONGEST_NAME} bytes, no \
             control character, and no space at either end."
        )),
        Some(_) => Ok((anchor, missing)),
    }
}

fn is_unknown(name: &str) -> String {
    format!("There is no queue {name:?}, or several have that name and it needs its full path.")
}

fn is_no_leaf(path: &str) -> String {
    format!("Queue {path} is for child queues. Submit to one of those.")
}

impl Config {
    /// The leaf of this name, if it exists.
    pub fn find_leaf(&self, name: &str) -> Result<QueueId, String> {
        let id = self.find_queue(name).ok_or_else(|| is_unknown(name))?;
        self.is_leaf(id).then_some(id).ok_or_else(|| is_no_leaf(&self.queues[id.0].path))
    }

    /// The path of the leaf for a submission to `name`, which must be added to
    /// [`Facts::created_queues`](super::Facts::created_queues) if it does not exist. An application
    /// that is `recovered` was accepted before, so no count holds it back.
    ///
    /// # Errors
    ///
    /// Why there can be no such leaf, in words for the user.
    pub fn leaf_for(&self, name: &str, recovered: bool) -> Result<String, String> {
        let path = self.path_of(name);
        let find = |path: &str| self.queues.iter().position(|it| it.path == path).map(QueueId);
        let (anchor, missing) = match plan(&self.queues, find, &path) {
            Err(_) if recovered && self.format == Format::Fair && path != RECOVERY => {
                return self.leaf_for(RECOVERY, recovered);
            }
            plan => plan?,
        };
        let parent = &self.queues[anchor.0];
        let children = self.queues.iter().filter(|it| it.parent == Some(anchor)).count();
        let created = self.queues.iter().filter(|it| it.created).count();
        let why = match parent.creation.filter(|_| !recovered && !missing.is_empty()) {
            Some(Creation { most, .. }) if children >= most => {
                format!("{} takes no more than its {children} queues", parent.path)
            }
            Some(_) if created + missing.len() > MOST_CREATED => {
                format!("Frugal keeps at most {MOST_CREATED} queues that were created on demand")
            }
            _ => return Ok(path),
        };
        Err(format!("Queue {path} cannot be created: {why}."))
    }

    /// The full path that a name stands for, whether or not that queue exists.
    pub(super) fn path_of(&self, name: &str) -> String {
        if let Some(id) = self.find_queue(name) {
            return self.queues[id.0].path.clone();
        }
        if self.format == Format::Fair {
            return super::fair::under_root(name);
        }
        // A parent that creates queues may be called by its alias.
        let below_alias = name.rsplit_once('.').and_then(|(parent, leaf)| {
            let parent = &self.queues[self.find_queue(parent)?.0];
            parent.creation.map(|_| format!("{}.{leaf}", parent.path))
        });
        below_alias.unwrap_or_else(|| name.to_owned())
    }
}
