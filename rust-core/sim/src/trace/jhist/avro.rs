//! Avro's binary encoding, read by the writer's schema into what its JSON encoding would be.
//! It knows the types that MapReduce's `Events.avpr` uses.

use std::collections::HashMap;
use std::io::Read;

use serde_json::{Map, Value};

/// The counters of a job's last event are the deepest and the largest part of a real history.
const DEEPEST: usize = 32;
const MOST_VALUES: usize = 200_000;
const LONGEST_STRING: u64 = 16 << 20;

pub(super) struct Schema<'a> {
    root: &'a Value,
    /// Records and enums, by their names without a namespace.
    named: HashMap<&'a str, &'a Value>,
}

struct Decoder<'a, R> {
    schema: &'a Schema<'a>,
    input: R,
    values: usize,
}

impl<'a> Schema<'a> {
    pub fn new(root: &'a Value) -> Self {
        let (mut named, mut parts) = (HashMap::new(), vec![root]);
        while let Some(part) = parts.pop() {
            if let (Some("record" | "enum"), Some(name)) =
                (part["type"].as_str(), part["name"].as_str())
            {
                named.insert(short(name), part);
            }
            parts.extend(part.as_array().into_iter().flatten());
            parts.extend(part.as_object().into_iter().flat_map(Map::values));
        }
        Self { root, named }
    }

    /// The next value, unless the bytes end within it or do not fit the schema.
    pub fn decode(&self, input: impl Read) -> Option<Value> {
        Decoder { schema: self, input, values: 0 }.value(self.root, 0)
    }
}

impl<R: Read> Decoder<'_, R> {
    fn value(&mut self, kind: &Value, depth: usize) -> Option<Value> {
        self.values += 1;
        if depth > DEEPEST || self.values > MOST_VALUES {
            return None;
        }
        if let Some(branches) = kind.as_array() {
            let branch = branches.get(self.index()?)?;
            let value = self.value(branch, depth + 1)?;
            let name = branch["name"].as_str().or(type_name(branch))?;
            return Some(if value.is_null() {
                value
            } else {
                Map::from_iter([(name.into(), value)]).into()
            });
        }
        Some(match type_name(kind)? {
            "null" => Value::Null,
            "boolean" => (self.byte()? != 0).into(),
            "int" | "long" => self.long()?.into(),
            "string" => self.string()?.into(),
            "enum" => kind["symbols"].get(self.index()?)?.as_str()?.into(),
            "record" => {
                let fields = kind["fields"].as_array()?.iter().map(|field| {
                    Some((field["name"].as_str()?.into(), self.value(&field["type"], depth + 1)?))
                });
                fields.collect::<Option<Map<_, _>>>()?.into()
            }
            "array" => self.blocks(|it| it.value(&kind["items"], depth + 1))?.into(),
            "map" => {
                let entry =
                    |it: &mut Self| Some((it.string()?, it.value(&kind["values"], depth + 1)?));
                Map::from_iter(self.blocks(entry)?).into()
            }
            name => self.value(self.schema.named.get(short(name))?, depth + 1)?,
        })
    }

    /// Each block starts with its count. A negative one is followed by the block's size.
    fn blocks<T>(&mut self, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        loop {
            let count = self.long()?;
            match count {
                0 => return Some(items),
                ..0 => _ = self.long()?,
                _ => {}
            }
            for _ in 0..count.unsigned_abs() {
                items.push(item(self)?);
            }
        }
    }

    fn string(&mut self) -> Option<String> {
        let length = u64::try_from(self.long()?).ok().filter(|&it| it <= LONGEST_STRING)?;
        let mut bytes = Vec::new();
        let read = self.input.by_ref().take(length).read_to_end(&mut bytes).ok()?;
        (read as u64 == length).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    fn index(&mut self) -> Option<usize> {
        self.long()?.try_into().ok()
    }

    /// Seven bits to a byte, the lowest first, and the lowest of all is the sign.
    fn long(&mut self) -> Option<i64> {
        let mut bits = 0_u64;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            bits |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some((bits >> 1).cast_signed() ^ -(bits & 1).cast_signed());
            }
        }
        None
    }

    fn byte(&mut self) -> Option<u8> {
        let mut byte = [0];
        self.input.read_exact(&mut byte).ok().map(|()| byte[0])
    }
}

fn type_name(kind: &Value) -> Option<&str> {
    kind.as_str().or(kind["type"].as_str())
}

fn short(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, short)| short)
}
