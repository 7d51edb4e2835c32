//! The `job_ID_conf.xml` that MapReduce saves beside a history: one flat list of properties.

use std::path::Path;

use frugal_scheduler::config::Setting;
use xml::reader::{EventReader, XmlEvent};

use crate::ScenarioError;
use crate::trace::source::Source;

const LARGEST: u64 = 16 << 20;
const DEEPEST: usize = 8;

pub(super) fn read(path: &Path) -> Result<Vec<Setting>, ScenarioError> {
    let mut source = Source::open(path)?;
    let whole = source.text(LARGEST)?;
    let (mut settings, mut key, mut text, mut depth) =
        (Vec::new(), String::new(), String::new(), 0);
    for event in EventReader::from_str(&whole) {
        match event.map_err(|why| source.bad_file(format!("it is not well-formed XML: {why}")))? {
            XmlEvent::StartElement { .. } if depth == DEEPEST => {
                return Err(source.bad_file(format!("it nests more than {DEEPEST} elements")));
            }
            XmlEvent::StartElement { .. } => (depth, text) = (depth + 1, String::new()),
            XmlEvent::Characters(more) | XmlEvent::CData(more) => text += &more,
            XmlEvent::EndElement { name } => {
                depth -= 1;
                match &*name.local_name {
                    "name" => key = text.trim().into(),
                    "value" => settings.push(Setting {
                        key: key.clone(),
                        value: text.clone(),
                        source: "job.xml".into(),
                        is_final: false,
                    }),
                    _ => {}
                }
            }
            _ => {}
        }
    }
    Ok(settings)
}
