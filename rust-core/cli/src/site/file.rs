//! One of Hadoop's XML files, with those that it includes.
//!
//! Hadoop acts on the names of elements wherever they stand, and checks no structure. So does this,
//! but it also notes what was probably not meant.

use std::fs;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use xml::attribute::OwnedAttribute;
use xml::common::Position;
use xml::reader::{EventReader, ParserConfig, XmlEvent};

use super::keys;
use crate::finding::{Finding, Outcome, Place};

/// How many includes one file may lead to, before they count as a loop.
const MOST_INCLUDES: usize = 200;
/// Of one file, and of all that it includes.
const LARGEST_BYTES: u64 = 16 << 20;
/// The parser's time grows with the square of the depth.
const DEEPEST: usize = 64;

/// A `<property>`, or one of Hadoop's defaults.
#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    /// The key's present name.
    pub key: String,
    pub value: Option<String>,
    pub is_final: bool,
    /// The file that Hadoop was asked for, such as `yarn-site.xml`.
    pub resource: String,
    /// Where it stands, with its key as written; none for a default.
    pub place: Option<Place>,
}

#[derive(Default)]
pub struct Contents {
    pub properties: Vec<Property>,
    /// What Hadoop reads without complaint, but not as the writer will have meant it.
    pub slips: Vec<Finding>,
}

/// Reads a file of the folder. One that is absent is empty.
pub fn read(folder: &Path, resource: &str) -> Result<Contents, Box<Finding>> {
    let mut loader =
        Loader { folder, resource, includes: 0, included_bytes: 0, contents: Contents::default() };
    let file = folder.join(resource);
    if file.try_exists().unwrap_or(true) {
        loader.load(&file)?;
    }
    Ok(loader.contents)
}

/// Opens a file unless reading it might never end.
pub fn open(file: &Path) -> Result<fs::File, Box<Finding>> {
    let unreadable = |why: String| {
        let finding = Place::file(file).error(Outcome::Fails, format!("It cannot be read: {why}"));
        Box::new(finding.fix("Make it a plain file that this user and Hadoop's can read"))
    };
    match fs::metadata(file) {
        Ok(found) if !found.is_file() => Err(unreadable("it is not a file".into())),
        Ok(found) if found.len() > LARGEST_BYTES => {
            Err(unreadable(format!("it is over {} MB", LARGEST_BYTES >> 20)))
        }
        _ => fs::File::open(file).map_err(|error| unreadable(error.to_string())),
    }
}

struct Loader<'a> {
    folder: &'a Path,
    resource: &'a str,
    includes: usize,
    included_bytes: u64,
    contents: Contents,
}

/// The property being read.
#[derive(Default)]
struct Draft {
    name: Option<String>,
    value: Option<String>,
    is_final: bool,
    line: u64,
    is_open: bool,
}

/// The include being read.
#[derive(Default)]
struct Include {
    missing: Option<PathBuf>,
    has_fallback: bool,
}

impl Loader<'_> {
    fn load(&mut self, file: &Path) -> Result<(), Box<Finding>> {
        let config = ParserConfig::new().allow_multiple_root_elements(false);
        let mut events = EventReader::new_with_config(BufReader::new(open(file)?), config);
        let at = |line, key: Option<&String>| Place {
            file: file.into(),
            line: Some(line),
            key: key.cloned(),
        };
        let (mut draft, mut include) = (Draft::default(), Include::default());
        let (mut text, mut depth) = (String::new(), 0);
        loop {
            let event = events.next().map_err(|error| {
                let (position, message) = (error.position(), error.to_string());
                let cause = message.trim_start_matches(&format!("{position} "));
                let problem = format!("It is not well-formed XML: {cause}");
                let finding = at(position.row + 1, None).error(Outcome::Fails, problem);
                finding.fix("Correct it. No daemon or client that reads this file will start")
            })?;
            let line = events.position().row + 1;
            depth += usize::from(matches!(event, XmlEvent::StartElement { .. }));
            depth -= usize::from(matches!(event, XmlEvent::EndElement { .. }));
            if depth > DEEPEST {
                let problem = format!("It nests more than {DEEPEST} elements, so it is not read");
                return Err(at(line, None).error(Outcome::Fails, problem).fix("Close them").into());
            }
            match event {
                XmlEvent::StartElement { name, attributes, .. } => match &*name.local_name {
                    "property" => {
                        if draft.is_open && draft.name.is_some() {
                            let problem = "Another <property> starts inside it, so it is lost";
                            let place = at(draft.line, draft.name.as_ref());
                            self.slip(place, problem, "Close it first");
                        }
                        draft = Draft::of(&attributes, line);
                    }
                    "name" | "value" | "final" | "source" | "tag" => text.clear(),
                    "include" => {
                        if let Some(href) = attribute(&attributes, "href") {
                            include.missing =
                                self.include(&href, at(line, None))?.or(include.missing);
                        }
                    }
                    "fallback" => include.has_fallback = true,
                    other if is_miscased(other) => {
                        let problem = format!("Hadoop ignores <{other}>");
                        self.slip(at(line, None), &problem, "Write it in lower case");
                    }
                    _ => {}
                },
                XmlEvent::Characters(more) | XmlEvent::CData(more) | XmlEvent::Whitespace(more) => {
                    text += &more;
                }
                XmlEvent::EndElement { name } => match &*name.local_name {
                    "name" if !text.is_empty() => {
                        let name = super::trim(&text).to_owned();
                        let fix = "Give each key a <property> of its own";
                        if !draft.is_open {
                            self.slip(at(line, Some(&name)), "It is outside any <property>", fix);
                        } else if draft.name.is_some() {
                            let problem = "A later <name> in its <property> takes its place";
                            self.slip(at(draft.line, draft.name.as_ref()), problem, fix);
                        }
                        (draft.name, draft.line) = (Some(name), line);
                    }
                    "value" if !text.is_empty() => draft.value = Some(text.clone()),
                    "final" => {
                        draft.is_final = text == "true";
                        if !draft.is_final && text.trim().eq_ignore_ascii_case("true") {
                            let fix = "Write <final>true</final>, in lower case with no spaces";
                            self.slip(at(line, draft.name.as_ref()), "It is not final", fix);
                        }
                    }
                    "include" => {
                        if let Include { missing: Some(absent), has_fallback: false } = include {
                            let problem =
                                format!("It includes {}, which is absent", absent.display());
                            let finding = at(line, None).error(Outcome::Fails, problem);
                            let fix = "Correct the href, or put <xi:fallback/> inside the include";
                            return Err(finding.fix(fix).into());
                        }
                        include = Include::default();
                    }
                    "property" => {
                        draft.is_open = false;
                        if include.missing.is_some() || !include.has_fallback {
                            self.keep(&draft, at(draft.line, draft.name.as_ref()));
                        }
                    }
                    _ => {}
                },
                XmlEvent::EndDocument => return Ok(()),
                _ => {}
            }
        }
    }

    /// Reads an included file, or returns its path if it is absent. A relative one is found on the
    /// class path, which is to say in the folder, wherever the including file is.
    fn include(&mut self, href: &str, place: Place) -> Result<Option<PathBuf>, Box<Finding>> {
        self.includes += 1;
        let file = super::local(self.folder, href);
        self.included_bytes +=
            file.as_ref().and_then(|it| it.metadata().ok()).map_or(0, |it| it.len());
        if self.includes > MOST_INCLUDES || self.included_bytes > LARGEST_BYTES {
            let problem = format!(
                "It includes itself, or over {MOST_INCLUDES} files or {} MB",
                LARGEST_BYTES >> 20
            );
            return Err(place.error(Outcome::Fails, problem).fix("Remove the include").into());
        }
        let Some(file) = file else {
            let problem = format!("The settings at {href} are not fetched, and so not checked");
            self.contents.slips.push(place.warning(Outcome::Untested, problem));
            return Ok(None);
        };
        if file.exists() { self.load(&file).map(|()| None) } else { Ok(Some(file)) }
    }

    fn keep(&mut self, draft: &Draft, place: Place) {
        match &draft.name {
            Some(name) => self.contents.properties.push(Property {
                key: keys::present_name(name).into(),
                value: draft.value.clone(),
                is_final: draft.is_final,
                resource: self.resource.into(),
                place: Some(place),
            }),
            None if draft.value.is_some() => {
                self.slip(place, "This <property> has no <name>", "Add one");
            }
            None => {}
        }
    }

    fn slip(&mut self, place: Place, problem: &str, fix: &str) {
        self.contents.slips.push(place.warning(Outcome::Ignored, problem).fix(fix));
    }
}

impl Draft {
    fn of(attributes: &[OwnedAttribute], line: u64) -> Self {
        Self {
            name: attribute(attributes, "name"),
            value: attribute(attributes, "value"),
            is_final: attribute(attributes, "final").as_deref() == Some("true"),
            line,
            is_open: true,
        }
    }
}

fn attribute(attributes: &[OwnedAttribute], name: &str) -> Option<String> {
    attributes.iter().find(|it| it.name.local_name == name).map(|it| it.value.clone())
}

fn is_miscased(element: &str) -> bool {
    ["property", "name", "value", "final"].iter().any(|it| it.eq_ignore_ascii_case(element))
}
