//! Reads a batch of events. No input makes it panic, or allocate more than the input's size.

use frugal_node::post;
use frugal_node::size::Size;
use frugal_node::sizing::{Origin, Registration};
use frugal_scheduler::{
    Ailment, AppId, AskKey, Config, ContainerId, Event, Hardware, Millis, NodeId, Outcome, Owner,
    PartitionId, Place, Resources, Submission,
};
use thiserror::Error;

use super::tags::event::*;
use super::tags::{origin, outcome};
use super::{NONE, WORD_BYTES};
use crate::session;

/// One entry of a batch.
#[derive(Debug, PartialEq)]
pub enum Record {
    Event(Event),
    /// The events that follow happened at this time. A rebuild dates each node's last heartbeat.
    Clock(Millis),
    /// The last three are for the sizing of nodes, and not for the engine.
    SizePosted(NodeId, Box<Hardware>, Registration),
    SizeRegistered(NodeId, Registration),
    SizeAsked(AppId, PartitionId, u64),
}

/// Why a batch cannot be read.
#[derive(Debug, Error, PartialEq, Eq)]
pub enum Malformed {
    #[error("it ends inside a record")]
    Truncated,
    #[error("{0} is not a record's tag")]
    Tag(i64),
    #[error("{0} is out of its field's range")]
    Range(i64),
    #[error("a text is not UTF-8")]
    Text,
    #[error("a text is not a node's facts")]
    Post,
    #[error("a text is not a sound set of settings")]
    Settings,
    #[error("a text is not a placement constraint")]
    SchedulingRequest,
}

type Read<T> = Result<T, Malformed>;

/// The words of a batch that are still to be read.
#[derive(Clone)]
pub struct Batch<'words> {
    words: &'words [i64],
    resource_types: usize,
}

impl<'words> Batch<'words> {
    pub fn new(words: &'words [i64], resource_types: usize) -> Self {
        Self { words, resource_types }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Reads the next record. Fields are on the wire in the order in which they are written here.
    pub fn record(&mut self) -> Read<Record> {
        let event = match self.word()? {
            CLOCK => return Ok(Record::Clock(Millis(self.number()?))),
            tag @ SIZE_POSTED..=SIZE_ASKED => return self.size_record(tag),
            tag @ (PARTITION_DECLARED..=NODE_REMOVED | NODE_PROBED | NODE_DESCRIBED) => {
                self.node_event(tag)?
            }
            tag @ (APP_ADDED..=BLACKLISTED | APP_MOVED | CONSTRAINED | APP_SUCCEEDED) => {
                self.app_event(tag)?
            }
            tag @ (CONTAINER_RECOVERED..=CONTAINER_VACATED | CONTAINER_TAGGED) => {
                self.container_event(tag)?
            }
            NODES_AILING => Event::NodesAiling {
                nodes: self.list(|it| Ok(Ailment { node: it.text()?, report: it.text()? }))?,
            },
            REQUEUED => Event::Requeued { config: Box::new(self.config()?) },
            RECOVERY => Event::Recovery { recovering: self.flag()? },

            tag => return Err(Malformed::Tag(tag)),
        };
        Ok(Record::Event(event))
    }

    fn size_record(&mut self, tag: i64) -> Read<Record> {
        let id = self.number()?;
        Ok(match tag {
            SIZE_POSTED => {
                Record::SizePosted(NodeId(id), Box::new(self.hardware()?), self.registration()?)
            }
            SIZE_REGISTERED => Record::SizeRegistered(NodeId(id), self.registration()?),
            SIZE_ASKED => Record::SizeAsked(AppId(id), PartitionId(self.number()?), self.number()?),
            _ => return Err(Malformed::Tag(tag)),
        })
    }

    fn node_event(&mut self, tag: i64) -> Read<Event> {
        let id = self.number()?;
        let node = NodeId(id);
        Ok(match tag {
            PARTITION_DECLARED => Event::PartitionDeclared {
                partition: PartitionId(id),
                name: self.text()?,
                exclusive: self.flag()?,
            },
            NODE_ADDED => Event::NodeAdded {
                node,
                name: self.text()?,
                host: self.place()?,
                rack: self.place()?,
                partition: PartitionId(self.number()?),
                capacity: self.resources()?,
            },
            NODE_CHANGED => Event::NodeChanged {
                node,
                partition: PartitionId(self.number()?),
                capacity: self.resources()?,
            },
            NODE_HEARTBEAT => Event::NodeHeartbeat {
                node,
                draining: self.flag()?,
                busy_vcores: self.optional()?.map(|milli| milli as f32 / 1000.0),
            },
            NODE_PROBED => Event::NodeProbed { node, hardware: self.hardware()? },
            NODE_DESCRIBED => Event::NodeDescribed {
                node,
                attributes: self.list(|it| Ok((it.text()?, it.text()?)))?,
            },
            NODE_REMOVED => Event::NodeRemoved { node },
            _ => return Err(Malformed::Tag(tag)),
        })
    }

    fn app_event(&mut self, tag: i64) -> Read<Event> {
        let app = AppId(self.number()?);
        Ok(match tag {
            APP_ADDED => Event::AppAdded {
                app,
                submission: Box::new(self.submission()?),
                priority: self.number()?,
                recovered: self.flag()?,
            },
            APP_PRIORITISED => Event::AppPrioritised { app, priority: self.number()? },
            APP_MOVED => Event::AppMoved { app, queue: self.text()? },
            APP_HEARTBEAT => Event::AppHeartbeat { app },
            ATTEMPT_ENDED => Event::AttemptEnded { app },
            APP_SUCCEEDED => Event::AppSucceeded { app, at: Millis(self.number()?) },
            APP_REMOVED => Event::AppRemoved { app },
            ASKED => Event::Asked {
                app,
                key: self.key()?,
                count: self.number()?,
                size: self.resources()?,
                partition: PartitionId(self.number()?),
                relax_locality: self.flag()?,
                master: self.flag()?,
            },
            ASKED_AT => Event::AskedAt {
                app,
                key: self.key()?,
                place: self.place()?,
                count: self.number()?,
                relax_locality: self.flag()?,
            },
            CONSTRAINED => Event::Constrained {
                app,
                key: self.key()?,
                terms: serde_json::from_str(&self.text()?)
                    .map_err(|_| Malformed::SchedulingRequest)?,
            },
            BLACKLISTED => Event::Blacklisted { app, places: self.list(Self::place)? },
            _ => return Err(Malformed::Tag(tag)),
        })
    }

    fn container_event(&mut self, tag: i64) -> Read<Event> {
        let container = ContainerId(self.word()?);
        Ok(match tag {
            CONTAINER_RECOVERED => Event::ContainerRecovered {
                container,
                node: NodeId(self.number()?),
                size: self.resources()?,
                owner: self.owner()?,
            },
            CONTAINER_ENDED => Event::ContainerEnded {
                container,
                outcome: match self.word()? {
                    outcome::SUCCEEDED => Outcome::Succeeded,
                    outcome::FAILED => Outcome::Failed,
                    outcome::INTERRUPTED => Outcome::Interrupted,
                    word => return Err(Malformed::Range(word)),
                },
            },
            CONTAINER_TAGGED => Event::ContainerTagged {
                container,
                app: AppId(self.number()?),
                tags: self.list(Self::text)?,
            },
            CONTAINER_VACATED => Event::ContainerVacated { container },
            _ => return Err(Malformed::Tag(tag)),
        })
    }

    fn take(&mut self, count: usize) -> Read<&'words [i64]> {
        self.words.split_off(..count).ok_or(Malformed::Truncated)
    }

    fn word(&mut self) -> Read<i64> {
        Ok(self.take(1)?[0])
    }

    fn number<T: TryFrom<i64>>(&mut self) -> Read<T> {
        self.word().and_then(narrowed)
    }

    fn optional(&mut self) -> Read<Option<u32>> {
        match self.word()? {
            NONE => Ok(None),
            word => narrowed(word).map(Some),
        }
    }

    fn flag(&mut self) -> Read<bool> {
        match self.word()? {
            0 => Ok(false),
            1 => Ok(true),
            word => Err(Malformed::Range(word)),
        }
    }

    fn text(&mut self) -> Read<String> {
        let length: usize = self.number()?;
        let words = self.take(length.div_ceil(WORD_BYTES))?;
        let bytes = words.iter().flat_map(|word| word.to_le_bytes());
        String::from_utf8(bytes.take(length).collect()).map_err(|_| Malformed::Text)
    }

    fn resources(&mut self) -> Read<Resources> {
        let mut resources = Resources::ZERO;
        for (amount, word) in resources.0.iter_mut().zip(self.take(self.resource_types)?) {
            *amount = *word;
        }
        Ok(resources)
    }

    fn place(&mut self) -> Read<Place> {
        match Place(self.word()?.cast_unsigned()) {
            Place::ANY => Err(Malformed::Range(0)),
            place => Ok(place),
        }
    }

    fn list<T, L: FromIterator<T>>(&mut self, item: impl Fn(&mut Self) -> Read<T>) -> Read<L> {
        (0..self.number::<usize>()?).map(|_| item(self)).collect()
    }

    fn submission(&mut self) -> Read<Submission> {
        Ok(Submission {
            id: self.text()?,
            name: self.text()?,
            user: self.text()?,
            queue: self.text()?,
            application_type: self.text()?,
            tags: self.list(Self::text)?,
            at: Some(Millis(self.number()?)),
            is_restartable: self.flag()?,
        })
    }

    fn hardware(&mut self) -> Read<Hardware> {
        post::read(&self.text()?).map_err(|_| Malformed::Post)
    }

    fn registration(&mut self) -> Read<Registration> {
        let size = Size { memory_mb: self.number()?, vcores: self.number()? };
        let origin = match self.word()? {
            origin::NODE_MANAGER => Origin::NodeManager,
            origin::FRUGAL => Origin::Frugal,
            origin::OPERATOR => Origin::Operator,
            word => return Err(Malformed::Range(word)),
        };
        Ok(Registration { size, origin })
    }

    fn config(&mut self) -> Read<Config> {
        Ok(session::read(&self.text()?).map_err(|_| Malformed::Settings)?.0)
    }

    fn key(&mut self) -> Read<AskKey> {
        Ok(AskKey { priority: self.number()?, request: self.word()? })
    }

    fn owner(&mut self) -> Read<Option<Owner>> {
        let (app, key, master, loan) = (self.optional()?, self.key()?, self.flag()?, self.flag()?);
        Ok(app.map(|app| Owner { app: AppId(app), key, master, loan }))
    }
}

fn narrowed<T: TryFrom<i64>>(word: i64) -> Read<T> {
    T::try_from(word).map_err(|_| Malformed::Range(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TYPES: usize = 3;
    const KEY: AskKey = AskKey { priority: -20, request: 1 << 40 };

    fn read(words: &[i64]) -> Read<Vec<Record>> {
        let mut batch = Batch::new(words, TYPES);
        let mut records = Vec::new();
        while !batch.is_empty() {
            records.push(batch.record()?);
        }
        Ok(records)
    }

    /// A record of every shape, beside the event that it stands for.
    fn samples() -> Vec<(Vec<i64>, Event)> {
        let (app, node, container) = (AppId(7), NodeId(4), ContainerId(-9));
        let size = Resources([512, 1, 2, 0, 0, 0, 0, 0]);
        let name = [9, i64::from_le_bytes(*b"board-\xc3\xa9"), i64::from(b'1')];
        vec![
            (
                [&[NODE_ADDED, 4][..], &name, &[-1, 6, 2, 512, 1, 2]].concat(),
                Event::NodeAdded {
                    node,
                    name: "board-é1".into(),
                    host: Place(u64::MAX),
                    rack: Place(6),
                    partition: PartitionId(2),
                    capacity: size,
                },
            ),
            (
                vec![NODE_HEARTBEAT, 4, 1, 2500],
                Event::NodeHeartbeat { node, draining: true, busy_vcores: Some(2.5) },
            ),
            (
                vec![NODE_HEARTBEAT, 4, 0, NONE],
                Event::NodeHeartbeat { node, draining: false, busy_vcores: None },
            ),
            (
                vec![ASKED, 7, -20, 1 << 40, 3, 512, 1, 2, 0, 1, 0],
                Event::Asked {
                    app,
                    key: KEY,
                    count: 3,
                    size,
                    partition: PartitionId::DEFAULT,
                    relax_locality: true,
                    master: false,
                },
            ),
            (
                vec![BLACKLISTED, 7, 2, 5, 6],
                Event::Blacklisted { app, places: vec![Place(5), Place(6)] },
            ),
            (
                vec![CONTAINER_RECOVERED, -9, 4, 512, 1, 2, 7, -20, 1 << 40, 1, 0],
                Event::ContainerRecovered {
                    container,
                    node,
                    size,
                    owner: Some(Owner { app, key: KEY, master: true, loan: false }),
                },
            ),
            (
                vec![CONTAINER_RECOVERED, -9, 4, 512, 1, 2, NONE, 0, 0, 0, 0],
                Event::ContainerRecovered { container, node, size, owner: None },
            ),
            (
                vec![CONTAINER_ENDED, -9, 1],
                Event::ContainerEnded { container, outcome: Outcome::Failed },
            ),
        ]
    }

    #[test]
    fn records_are_read_one_after_another() {
        let (words, events): (Vec<_>, Vec<_>) = samples().into_iter().unzip();
        let records = events.into_iter().map(Record::Event).collect();
        assert_eq!(read(&words.concat()), Ok(records));
    }

    #[test]
    fn a_record_cut_short_anywhere_is_refused() {
        for (words, _) in samples() {
            for length in 1..words.len() {
                assert_eq!(read(&words[..length]), Err(Malformed::Truncated));
            }
        }
    }

    #[test]
    fn a_field_out_of_range_is_named() {
        assert_eq!(read(&[0]), Err(Malformed::Tag(0)));
        assert_eq!(read(&[NODE_REMOVED, -2]), Err(Malformed::Range(-2)));
        assert_eq!(read(&[RECOVERY, 2]), Err(Malformed::Range(2)));
        assert_eq!(read(&[BLACKLISTED, 7, 1, 0]), Err(Malformed::Range(0)));
        assert_eq!(read(&[PARTITION_DECLARED, 1, 1, 0xff, 0]), Err(Malformed::Text));
    }

    #[test]
    fn a_false_length_allocates_nothing() {
        let huge = i64::from(i32::MAX);
        assert_eq!(read(&[BLACKLISTED, 7, huge, 5]), Err(Malformed::Truncated));
        assert_eq!(read(&[APP_ADDED, 7, huge, 5]), Err(Malformed::Truncated));
    }

    #[test]
    fn a_damaged_word_never_passes_for_the_original() {
        let odd = [i64::MIN, -2, i64::from(u32::MAX) + 1, i64::MAX];
        for (words, event) in samples() {
            let original = Ok(vec![Record::Event(event)]);
            // A record without an owner has four words of padding.
            let meant = words.iter().position(|&word| word == NONE);
            for at in 0..meant.unwrap_or(words.len()) {
                for value in odd.into_iter().chain(0..=SIZE_ASKED) {
                    let mut damaged = words.clone();
                    damaged[at] = value;
                    assert_eq!(read(&damaged) == original, damaged == words, "{damaged:?}");
                }
            }
        }
    }
}
