//! One file's content, as bytes or as numbered lines, within limits of size.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::codec::{self, Blocks};
use super::format::Format;
use super::warnings::Warnings;
use crate::ScenarioError;

/// How much is at hand from the start, to tell the format by.
const HEAD: usize = 1 << 16;
const LARGEST_CONTENT: u64 = 1 << 30;
/// An event of Spark's can hold a query's whole plan.
const LONGEST_LINE: usize = 64 << 20;
/// Lines take time however short they are, so each counts as at least so many bytes.
const BYTES_A_LINE: u64 = 100;
const MOST_SKIPPED: usize = 1000;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const CUT_SHORT: &str = "its compressed data is cut short or damaged";

pub(super) struct Source {
    pub file: String,
    /// Its size on disk.
    pub size: u64,
    /// The most that it may unpack to.
    pub limit: u64,
    blocks: Blocks,
    block: Vec<u8>,
    at: usize,
    unpacked: u64,
    /// Why no more blocks come, once none do.
    end: Option<io::Result<()>>,
    /// The number of the line that was read last.
    line: usize,
    line_breaks: usize,
    is_after_return: bool,
    skipped: usize,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, ScenarioError> {
        let file = path.display().to_string();
        let opened = File::open(path).and_then(|it| Ok((it.metadata()?.len(), codec::unpack(it)?)));
        let (size, blocks) =
            opened.map_err(|cause| ScenarioError::Unreadable { file: file.clone(), cause })?;
        let mut source = Self {
            file,
            size,
            limit: LARGEST_CONTENT,
            blocks,
            block: Vec::new(),
            at: 0,
            unpacked: 0,
            end: None,
            line: 0,
            line_breaks: 0,
            is_after_return: false,
            skipped: 0,
        };
        if source.peek().starts_with(BYTE_ORDER_MARK) {
            source.at = BYTE_ORDER_MARK.len();
        }
        Ok(source)
    }

    /// Before anything is read: its format, or else what it is.
    pub fn format(&mut self) -> Result<Format, String> {
        match self.fault() {
            Some(fault) if self.peek().is_empty() => Err(fault),
            _ => Format::of(self.peek()).map_err(|name| format!("it is {name}")),
        }
    }

    /// The next bytes. There are none at the end, or after a fault.
    pub fn peek(&mut self) -> &[u8] {
        if self.at == self.block.len() {
            self.block.clear();
            self.at = 0;
            while self.block.len() < HEAD && self.end.is_none() {
                match (self.blocks)() {
                    _ if self.unpacked > self.limit => self.end = Some(Err(too_large(self.limit))),
                    Ok(Some(block)) => {
                        self.unpacked += block.len() as u64;
                        self.block.extend_from_slice(&block);
                    }
                    end => self.end = Some(end.map(drop)),
                }
            }
        }
        &self.block[self.at..]
    }

    /// All of it as text, if it has at most so many bytes.
    pub fn text(&mut self, most: u64) -> Result<String, ScenarioError> {
        self.limit = most;
        self.require_size()?;
        let mut bytes = Vec::new();
        let _never_fails = self.read_to_end(&mut bytes);
        self.require_sound()?;
        String::from_utf8(bytes).map_err(|_| self.bad_file("it is not UTF-8 text"))
    }

    /// The next line that is not blank, trimmed. One that is not text is skipped.
    pub fn line(&mut self, warnings: &mut Warnings) -> Result<Option<String>, ScenarioError> {
        self.require_size()?;
        loop {
            self.pass_blanks();
            if self.peek().is_empty() {
                return self.finish(warnings).map(|()| None);
            }
            self.line = self.line_breaks + 1;
            let most = self.limit / BYTES_A_LINE;
            if self.line as u64 > most {
                return Err(
                    self.bad_file(format!("it has over {} million lines", most / 1_000_000))
                );
            }
            match str::from_utf8(&self.rest_of_line()?).map(str::trim) {
                Ok("") => {}
                Ok(line) => return Ok(Some(line.to_owned())),
                Err(_) => self.skip("it is not UTF-8 text", warnings)?,
            }
        }
    }

    /// Leaves the line's end unread.
    fn rest_of_line(&mut self) -> Result<Vec<u8>, ScenarioError> {
        let mut line = Vec::new();
        self.is_after_return = false;
        loop {
            let bytes = self.peek();
            let length = bytes.iter().position(|it| matches!(it, b'\r' | b'\n'));
            let length = length.unwrap_or(bytes.len());
            line.extend_from_slice(&bytes[..length]);
            self.at += length;
            if line.len() > LONGEST_LINE {
                return Err(self.bad_line(format!("the line is over {} MB", LONGEST_LINE >> 20)));
            } else if length == 0 {
                return Ok(line);
            }
        }
    }

    fn pass_blanks(&mut self) {
        while !self.peek().is_empty() {
            for &byte in &self.block[self.at..] {
                match byte {
                    b'\n' if self.is_after_return => {}
                    b'\r' | b'\n' => self.line_breaks += 1,
                    b' ' => {}
                    _ => return,
                }
                self.is_after_return = byte == b'\r';
                self.at += 1;
            }
        }
    }

    /// What this line says as JSON. If it is torn, it is skipped.
    pub fn json<T: DeserializeOwned>(
        &mut self,
        line: &str,
        warnings: &mut Warnings,
    ) -> Result<Option<T>, ScenarioError> {
        match serde_json::from_str(line) {
            Ok(record) => Ok(Some(record)),
            Err(_) if serde_json::from_str::<IgnoredAny>(line).is_err() => {
                self.skip("it is torn, or is not JSON", warnings).map(|()| None)
            }
            Err(why) => {
                Err(self.bad_line(why.to_string().replace(" at line 1 column ", " at column ")))
            }
        }
    }

    /// Gives up the last line, and the file if too many are like it.
    pub fn skip(&mut self, why: &str, warnings: &mut Warnings) -> Result<(), ScenarioError> {
        self.skipped += 1;
        if self.skipped > MOST_SKIPPED {
            return Err(self.bad_line(format!("over {MOST_SKIPPED} lines are bad. Here, {why}")));
        }
        warnings.add(self.bad_line(format!("a record is left out: {why}")));
        Ok(())
    }

    /// At the end of its records. A file that is still being written may stop anywhere.
    pub fn finish(&mut self, warnings: &mut Warnings) -> Result<(), ScenarioError> {
        if matches!(&self.end, Some(Err(fault)) if is_damage(fault)) {
            self.end = Some(Ok(()));
            warnings.add(self.bad_file(format!("{CUT_SHORT}, so its end is left out")));
        }
        self.require_sound()
    }

    fn require_sound(&self) -> Result<(), ScenarioError> {
        self.fault().map_or(Ok(()), |fault| Err(self.bad_file(fault)))
    }

    fn fault(&self) -> Option<String> {
        let fault = self.end.as_ref()?.as_ref().err()?;
        Some(if is_damage(fault) { CUT_SHORT.into() } else { fault.to_string() })
    }

    fn require_size(&self) -> Result<(), ScenarioError> {
        match self.size > self.limit {
            true => Err(self.bad_file(too_large(self.limit).to_string())),
            false => Ok(()),
        }
    }

    pub fn bad_line(&self, problem: impl Into<String>) -> ScenarioError {
        ScenarioError::BadLine { file: self.file.clone(), line: self.line, problem: problem.into() }
    }

    pub fn bad_file(&self, problem: impl Into<String>) -> ScenarioError {
        ScenarioError::BadFile { file: self.file.clone(), problem: problem.into() }
    }
}

/// A fault ends the bytes, and [`Source::finish`] tells of it.
impl Read for Source {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.peek().read(into)?;
        self.at += length;
        Ok(length)
    }
}

fn is_damage(fault: &io::Error) -> bool {
    use ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    matches!(fault.kind(), InvalidData | InvalidInput | UnexpectedEof)
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it holds over {} MB of text", limit >> 20))
}
