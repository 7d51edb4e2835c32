//! Edits to one site file that leave every other byte of it alone.
//!
//! What an edit replaced is kept in a comment right after it. So the way back is written in the
//! same step as the change, is there for a person to read, and travels with a copy of the file.

use std::ops::Range;

use roxmltree::{Node, ParsingOptions};

const ADDED: &str = "<!-- Added by frugal install -->";
const BEFORE: [&str; 2] = ["<!-- Before frugal install: ", " -->"];
const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

pub struct Document {
    text: String,
}

/// A property or the root, as it stands in the text.
pub struct Element {
    range: Range<usize>,
    /// A property's value as written, or all that is inside the root.
    inside: Option<Range<usize>>,
    /// The comment that follows it, if it is ours; else empty.
    mark: Range<usize>,
    is_fallback: bool,
}

/// What stood there before `frugal install`.
#[derive(PartialEq)]
pub enum Past {
    Nothing,
    Text(String),
    Unknown,
}

impl Document {
    /// Takes a file's text, or none for one that is to be created.
    pub fn new(text: Option<String>) -> Result<Self, roxmltree::Error> {
        let text = text.unwrap_or_else(blank);
        parse(&text)?;
        Ok(Self { text })
    }

    /// The text, or none if the file was created and nothing is left in it.
    pub fn finish(mut self) -> Option<String> {
        let root = self.root();
        let is_empty = self.value(&root).trim().is_empty();
        if let (true, Past::Text(tag)) = (is_empty, self.past(&root)) {
            self.text.replace_range(root.range.start..root.mark.end, &tag);
        }
        Some(self.text).filter(|it| *it != blank())
    }

    /// The properties with a value for this key. An edit leaves only those before it valid.
    pub fn properties(&self, key: &str) -> Vec<Element> {
        let document = parse(&self.text).expect("edits keep it well-formed");
        let named = document.descendants().filter(|node| {
            let name = child(*node, "name").and_then(|it| it.text()).or(node.attribute("name"));
            node.has_tag_name("property") && name.is_some_and(|it| it.trim() == key)
        });
        let elements = named.map(|node| {
            let attribute = || node.attribute_node("value").map(|it| it.range_value());
            let value = child(node, "value").and_then(|it| self.inside(it)).or_else(attribute);
            self.element(node, value)
        });
        elements.filter(|it| !self.value(it).is_empty()).collect()
    }

    /// The one of them that Hadoop would take.
    pub fn last(&self, key: &str) -> Option<Element> {
        self.properties(key).into_iter().max_by_key(|it| !it.is_fallback)
    }

    pub fn value(&self, element: &Element) -> &str {
        element.inside.clone().map_or("", |it| &self.text[it])
    }

    pub fn past(&self, element: &Element) -> Past {
        let mark = self.text[element.mark.clone()].trim_start();
        match mark.strip_prefix(BEFORE[0]).and_then(|it| it.strip_suffix(BEFORE[1])) {
            Some(text) => Past::Text(text.into()),
            None if mark == ADDED => Past::Nothing,
            None => Past::Unknown,
        }
    }

    /// Gives a property a value, and records its past or, if that is unknown, drops the record.
    pub fn write(&mut self, property: &Element, value: &str, past: &Past) -> Result<(), String> {
        self.text.replace_range(property.mark.clone(), &mark(past)?);
        property.inside.iter().for_each(|it| self.text.replace_range(it.clone(), value));
        Ok(())
    }

    pub fn add(&mut self, key: &str, value: &str) -> Result<(), String> {
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let root = self.root();
        let Some(inside) = root.inside else {
            let tag = self.text[root.range.clone()].to_owned();
            let name = tag[1..].split(|c: char| c == '/' || c.is_whitespace()).next();
            let (start, name) = (tag.trim_end_matches("/>"), name.unwrap_or_default());
            let opened = format!("{start}>{newline}</{name}>{}", mark(&Past::Text(tag.clone()))?);
            self.text.replace_range(root.range, &opened);
            return self.add(key, value);
        };
        let (name, value) = (format!("<name>{key}</name>"), format!("<value>{value}</value>"));
        let (at, text) = match self.start_of_blank_line(inside.end) {
            Some(start) => {
                let lines =
                    format!("  <property>\n    {name}\n    {value}\n  </property>{ADDED}\n");
                (start, lines.replace('\n', newline))
            }
            None => (inside.end, format!("<property>{name}{value}</property>{ADDED}")),
        };
        self.text.insert_str(at, &text);
        Ok(())
    }

    /// Removes a property, and its lines if it has them to itself.
    pub fn remove(&mut self, property: &Element) {
        let (start, end) = (property.range.start, property.mark.end);
        let rest = self.text[end..].split_inclusive('\n').next().filter(|it| it.trim().is_empty());
        let lines =
            self.start_of_blank_line(start).zip(rest).map(|(from, it)| from..end + it.len());
        self.text.replace_range(lines.unwrap_or(start..end), "");
    }

    fn start_of_blank_line(&self, up_to: usize) -> Option<usize> {
        let before = self.text[..up_to].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then_some(before.len())
    }

    fn root(&self) -> Element {
        let document = parse(&self.text).expect("edits keep it well-formed");
        self.element(document.root_element(), self.inside(document.root_element()))
    }

    /// What is between an element's tags, unless it is written as one.
    fn inside(&self, node: Node) -> Option<Range<usize>> {
        let (start, written) = (node.range().start, &self.text[node.range()]);
        let end = written.rfind("</").filter(|_| !written.ends_with("/>"))?;
        Some(start + written.find('>')? + 1..start + end)
    }

    fn element(&self, node: Node, inside: Option<Range<usize>>) -> Element {
        // A formatter may have put the comment on a line of its own.
        let end = node.range().end;
        let after = &self.text[end..];
        let is_marked = [ADDED, BEFORE[0]].iter().any(|it| after.trim_start().starts_with(it));
        let length = after.find("-->").filter(|_| is_marked).map_or(0, |at| at + "-->".len());
        let is_fallback = node.ancestors().any(|it| it.tag_name().name() == "fallback");
        Element { range: node.range(), inside, mark: end..end + length, is_fallback }
    }
}

fn blank() -> String {
    format!("{DECLARATION}<configuration>\n</configuration>{ADDED}\n")
}

fn mark(past: &Past) -> Result<String, String> {
    match past {
        Past::Nothing => Ok(ADDED.into()),
        Past::Text(text) if text.contains("--") => {
            Err(format!("{text:?} cannot be kept in a comment"))
        }
        Past::Text(text) => Ok(BEFORE.join(text)),
        Past::Unknown => Ok(String::new()),
    }
}

fn parse(text: &str) -> Result<roxmltree::Document<'_>, roxmltree::Error> {
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    roxmltree::Document::parse_with_options(text, options)
}

fn child<'a, 'text>(parent: Node<'a, 'text>, name: &str) -> Option<Node<'a, 'text>> {
    parent.children().find(|it| it.has_tag_name(name))
}
