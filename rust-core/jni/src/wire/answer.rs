//! Writes the answer to a batch: its length, the next wake-up and a headroom, then records.

use frugal_node::sizing::Change;
use frugal_scheduler::{AppId, ContainerId, Grant, Locality, Millis, NodeId, QueueId, Resources};

use super::tags::decision::*;
use super::tags::locality;
use super::{NONE, WORD_BYTES};

/// The words before the headroom.
const HEAD: usize = 2;

pub struct Answer<'words> {
    words: &'words mut Vec<i64>,
    resource_types: usize,
}

impl<'words> Answer<'words> {
    /// Starts an answer over whatever `words` held.
    pub fn new(words: &'words mut Vec<i64>, resource_types: usize) -> Self {
        words.clear();
        words.resize(HEAD + resource_types, 0);
        Self { words, resource_types }
    }

    pub fn granted(&mut self, grant: &Grant) {
        let locality = match grant.locality {
            Locality::Host => locality::HOST,
            Locality::Rack => locality::RACK,
            Locality::Any => locality::ANY,
        };
        self.words.extend([
            GRANTED,
            grant.container.0,
            grant.app.0.into(),
            grant.key.priority.into(),
            grant.key.request,
            grant.node.0.into(),
            locality,
            grant.loan.into(),
        ]);
    }

    pub fn warned(&mut self, container: ContainerId, node: NodeId) {
        self.words.extend([WARNED, container.0, node.0.into()]);
    }

    pub fn recalled(&mut self, container: ContainerId, node: NodeId) {
        self.words.extend([RECALLED, container.0, node.0.into()]);
    }

    /// A line for the container log.
    pub fn ran(&mut self, line: &str) {
        self.words.push(RAN);
        self.text(line);
    }

    /// Why an application waits. The text is empty once it does not.
    pub fn reason(&mut self, app: AppId, reason: Option<String>) {
        self.words.extend([REASON, app.0.into()]);
        self.text(&reason.unwrap_or_default());
    }

    pub fn accepted(&mut self, app: AppId, queue: QueueId) {
        self.words.extend([ACCEPTED, app.0.into(), queue.0 as i64]);
    }

    pub fn rejected(&mut self, app: AppId, why: &str) {
        self.words.extend([REJECTED, app.0.into()]);
        self.text(why);
    }

    pub fn class(&mut self, node: NodeId, class: &str) {
        self.words.extend([CLASS, node.0.into()]);
        self.text(class);
    }

    pub fn sized(&mut self, change: Change) {
        match change {
            Change::Resize { node, offer, is_whole } => {
                self.words.extend([NODE_RESIZED, node.0.into()]);
                for size in [offer.scheduled, offer.told] {
                    self.words.extend([size.memory_mb, size.vcores].map(u64::cast_signed));
                }
                self.words.push(is_whole.into());
            }
            Change::LargestOffer(mb) => self.words.extend([LARGEST_OFFER, mb.cast_signed()]),
        }
    }

    /// A line for Hadoop's log.
    pub fn warning(&mut self, line: &str) {
        self.words.push(WARNING);
        self.text(line);
    }

    pub fn finish(self, next_wake: Option<Millis>, headroom: Resources) {
        let types = self.resource_types;
        self.words[0] = self.words.len() as i64;
        self.words[1] = next_wake.map_or(NONE, |at| at.0.try_into().unwrap_or(NONE));
        self.words[HEAD..][..types].copy_from_slice(&headroom.0[..types]);
    }

    fn text(&mut self, text: &str) {
        self.words.push(text.len() as i64);
        for chunk in text.as_bytes().chunks(WORD_BYTES) {
            let mut bytes = [0; WORD_BYTES];
            bytes[..chunk.len()].copy_from_slice(chunk);
            self.words.push(i64::from_le_bytes(bytes));
        }
    }
}

#[cfg(test)]
mod tests {
    use frugal_scheduler::AskKey;

    use super::*;

    #[test]
    fn an_empty_answer_replaces_the_last_one() {
        let mut words = vec![9; 20];
        Answer::new(&mut words, 2).finish(None, Resources::ZERO);
        assert_eq!(words, [4, NONE, 0, 0]);
    }

    #[test]
    fn records_follow_the_wake_up_and_the_headroom() {
        let mut words = Vec::new();
        let mut answer = Answer::new(&mut words, 2);
        answer.granted(&Grant {
            container: ContainerId(31),
            app: AppId(7),
            key: AskKey { priority: 20, request: -1 },
            node: NodeId(4),
            locality: Locality::Rack,
            loan: true,
        });
        answer.reason(AppId(7), Some("no room!!".into()));
        answer.reason(AppId(8), None);
        answer.finish(Some(Millis(1500)), Resources::new(2048, 3));

        let expected: [&[i64]; 4] = [
            &[20, 1500, 2048, 3],
            &[GRANTED, 31, 7, 20, -1, 4, 1, 1],
            &[REASON, 7, 9, i64::from_le_bytes(*b"no room!"), b'!'.into()],
            &[REASON, 8, 0],
        ];
        assert_eq!(words, expected.concat());
    }
}
