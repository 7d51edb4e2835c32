//! A file as numbered lines, and what can be wrong with them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use ruzstd::decoding::StreamingDecoder;
use serde::de::DeserializeOwned;

use crate::ScenarioError;

const LARGEST_TEXT: u64 = 1 << 30;

pub(super) enum Fault {
    Line(usize, String),
    File(String),
}

impl Fault {
    pub fn in_file(self, path: &Path) -> ScenarioError {
        let file = path.display().to_string();
        match self {
            Self::Line(line, problem) => ScenarioError::BadLine { file, line, problem },
            Self::File(problem) => ScenarioError::BadFile { file, problem },
        }
    }
}

/// The text of a file, which is unpacked if it is named `.zst` or `.zstd`.
pub(super) fn read(path: &Path) -> Result<String, ScenarioError> {
    let text = bytes(path).and_then(|bytes| {
        String::from_utf8(bytes)
            .map_err(|_| io::Error::other("it is not UTF-8 text, nor named .zstd"))
    });
    let text = text
        .map_err(|cause| ScenarioError::Unreadable { file: path.display().to_string(), cause })?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other("it holds over 1 GB of text");
    let file = File::open(path)?;
    if file.metadata()?.len() > LARGEST_TEXT {
        return Err(too_large());
    }
    let is_packed = path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("zst") || it.eq_ignore_ascii_case("zstd"));
    let (mut input, mut bytes) = (BufReader::new(file), Vec::new());
    while !input.fill_buf()?.is_empty() {
        let room = LARGEST_TEXT.checked_sub(bytes.len() as u64).ok_or_else(too_large)? + 1;
        if is_packed {
            let frame = StreamingDecoder::new(&mut input).map_err(io::Error::other)?;
            frame.take(room).read_to_end(&mut bytes)?;
        } else {
            input.by_ref().take(room).read_to_end(&mut bytes)?;
        }
    }
    Ok(bytes)
}

/// The lines that are not blank, trimmed, each with its number.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    rest: &'a str,
    number: usize,
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { rest: text, number: 0 }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = (usize, &'a str);

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest.is_empty() {
            let (line, rest) =
                self.rest.split_at(self.rest.find(['\r', '\n']).unwrap_or(self.rest.len()));
            self.rest = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default();
            self.number += 1;
            if !line.trim().is_empty() {
                return Some((self.number, line.trim()));
            }
        }
        None
    }
}

pub(super) fn json<T: DeserializeOwned>((number, line): (usize, &str)) -> Result<T, Fault> {
    serde_json::from_str(line).map_err(|error| {
        Fault::Line(number, error.to_string().replace(" at line 1 column ", " at column "))
    })
}
