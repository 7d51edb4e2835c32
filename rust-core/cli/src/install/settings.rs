//! Turns Frugal's settings on and off in a configuration folder.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::document::{Document, Past};
use super::plan::Plan;
use crate::layers::NAME;
use crate::site::Site;

type Edited<T = ()> = Result<T, Box<dyn Error>>;

/// The files being edited, each with a line for every edit.
#[derive(Default)]
pub struct Edits(BTreeMap<PathBuf, (Document, Vec<String>)>);

impl Edits {
    pub fn set(&mut self, site: &Site, key: &str, value: &str) -> Edited {
        let was = site.untrimmed(key);
        if was.as_deref() == Some(value) {
            return Ok(());
        }
        self.edit(site, key, value, |written, _| (value.into(), Past::Text(written.into())))
    }

    /// Adds Frugal's name to a list.
    pub fn join(&mut self, site: &Site, key: &str) -> Edited {
        if site.list(key).iter().any(|it| it == NAME) {
            return Ok(());
        }
        self.edit(site, key, NAME, |written, past| (format!("{written},{NAME}"), past))
    }

    /// Revises the property in force, in whichever file it is, or else adds one.
    fn edit(
        &mut self,
        site: &Site,
        key: &str,
        value_if_new: &str,
        revise: impl Fn(&str, Past) -> (String, Past),
    ) -> Edited {
        let place = site.place(key);
        let by_hand = |why: &str| format!("{place}: {why}. Change it by hand, and run this again");
        if site.is_final(key) {
            return Err(by_hand("it is final").into());
        }
        let (document, lines) = self.open(&place.file)?;
        if !site.is_set(key) {
            lines.push(format!("{key} = {value_if_new}"));
            return Ok(document.add(key, value_if_new).map_err(|why| by_hand(&why))?);
        }
        let property =
            document.last(key).ok_or_else(|| by_hand("it is written in an unusual way"))?;
        let written = document.value(&property);
        let (value, past) = revise(written, document.past(&property));
        lines.push(format!("{key} = {value} (was {written})"));
        Ok(document.write(&property, &value, &past).map_err(|why| by_hand(&why))?)
    }

    /// Goes through every property with this key in a file. `undo` is given its value and its past,
    /// and returns the value to leave, or none to remove the property.
    pub fn undo(
        &mut self,
        file: &Path,
        key: &str,
        undo: impl Fn(&str, Past) -> Option<String>,
    ) -> Edited {
        let (document, lines) = self.open(file)?;
        for property in document.properties(key).iter().rev() {
            let written = document.value(property).to_owned();
            let Some(value) = undo(&written, document.past(property)) else {
                lines.push(format!("{key} is unset (was {written})"));
                document.remove(property);
                continue;
            };
            if value != written {
                lines.push(format!("{key} = {value} (was {written})"));
            }
            document.write(property, &value, &Past::Unknown)?;
        }
        Ok(())
    }

    /// A file that is a link is edited where it really is.
    fn open(&mut self, file: &Path) -> Edited<&mut (Document, Vec<String>)> {
        let named = |why: &dyn Error| format!("{}: {why}. Edit it by hand", file.display());
        Ok(match self.0.entry(file.canonicalize().unwrap_or(file.into())) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(entry) => {
                let text = match fs::read_to_string(file) {
                    Err(error) if error.kind() == io::ErrorKind::NotFound => None,
                    read => Some(read.map_err(|error| named(&error))?),
                };
                entry.insert((Document::new(text).map_err(|error| named(&error))?, Vec::new()))
            }
        })
    }

    pub fn add_to(self, plan: &mut Plan) {
        for (file, (document, lines)) in self.0 {
            plan.put(file, document.finish().map(String::into_bytes), lines);
        }
    }
}
