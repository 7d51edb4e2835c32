//! The allocation file, flattened into settings so that it is read as the others are.

use std::collections::BTreeMap;

use roxmltree::{Document, Node};

use crate::queue::{MAX_DEPTH, ROOT};
use crate::{ConfigError, File, Setting, creation};

/// The XML parser recurses, and a deep file would overflow the stack of the daemon's thread.
const DEEPEST: usize = 2 * MAX_DEPTH;

pub(super) fn global_key(tag: &str) -> String {
    format!("<{tag}>")
}

pub(super) fn queue_key(tag: &str, path: &str) -> String {
    format!("<{tag}> of {path}")
}

pub(super) fn user_key(tag: &str, user: &str) -> String {
    format!("<{tag}> of user {user}")
}

#[derive(Default)]
pub(super) struct Allocations {
    /// Every element that holds a value.
    pub elements: Vec<Setting>,
    /// The path of each queue but the root, and whether it is a leaf. A parent sorts first.
    pub queues: BTreeMap<String, bool>,
    pub policy: Option<RuleElement>,
}

/// A `<rule>` or the `<queuePlacementPolicy>`.
pub(super) struct RuleElement {
    /// The rule's name, and where it is.
    pub name: Setting,
    pub create: Option<String>,
    pub queue: Option<String>,
    pub children: Vec<RuleElement>,
}

/// Whether a file is sound and sets nothing.
pub(crate) fn is_empty(file: &File) -> bool {
    parse(file).is_ok_and(|document| document.root_element().first_element_child().is_none())
}

fn parse(file: &File) -> Result<Document<'_>, ConfigError> {
    let unsound = |why: String| ConfigError::new(&file.source, why, "Correct the file");
    if depth(&file.text) > DEEPEST {
        return Err(unsound(format!("nests more than {DEEPEST} elements")));
    }
    let document = Document::parse(&file.text)
        .map_err(|error| unsound(format!("is not sound XML: {error}")))?;
    match document.root_element().tag_name().name() {
        "allocations" => Ok(document),
        other => Err(unsound(format!("begins with <{other}>, and not with <allocations>"))),
    }
}

/// How deep the tags nest, leaving comments aside.
fn depth(text: &str) -> usize {
    let (mut now, mut deepest, mut rest) = (0_usize, 0, text);
    while let Some((_, tag)) = rest.split_once('<') {
        let (inside, after) =
            tag.split_once(if tag.starts_with("!--") { "-->" } else { ">" }).unwrap_or_default();
        if inside.starts_with('/') {
            now = now.saturating_sub(1);
        } else if !inside.starts_with(['!', '?']) && !inside.ends_with('/') {
            now += 1;
        }
        (deepest, rest) = (deepest.max(now), after);
    }
    deepest
}

fn children<'a, 'input>(node: Node<'a, 'input>) -> impl Iterator<Item = Node<'a, 'input>> {
    node.children().filter(Node::is_element)
}

fn is_queue(node: &Node) -> bool {
    matches!(node.tag_name().name(), "queue" | "pool")
}

impl Allocations {
    pub fn read(file: &File) -> Result<Self, ConfigError> {
        let document = parse(file)?;
        let line_ends = file.text.match_indices('\n').map(|(at, _)| at).collect();
        let mut reader = Reader { file, line_ends, found: Self::default() };
        let top = document.root_element();
        let queues = children(top).filter(is_queue).count();
        for node in children(top) {
            let name = node.attribute("name").unwrap_or_default();
            match node.tag_name().name() {
                _ if is_queue(&node) && !name.eq_ignore_ascii_case(ROOT) => {
                    reader.child(node, ROOT)?
                }
                _ if is_queue(&node) && queues == 1 => reader.queue(node, ROOT)?,
                _ if is_queue(&node) => {
                    let root = reader.setting(node, global_key("queue"), name);
                    return Err(ConfigError::new(
                        root,
                        "has queues beside it",
                        "Move them into it",
                    ));
                }
                "queuePlacementPolicy" => reader.found.policy = Some(reader.rule(node)),
                "user" => children(node)
                    .try_for_each(|it| reader.element(it, |tag| user_key(tag, name)))?,
                _ => reader.element(node, global_key)?,
            }
        }
        Ok(reader.found)
    }
}

struct Reader<'a> {
    file: &'a File,
    line_ends: Vec<usize>,
    found: Allocations,
}

impl Reader<'_> {
    fn setting(&self, node: Node, key: String, value: &str) -> Setting {
        let line = self.line_ends.partition_point(|&end| end < node.range().start) + 1;
        let source = format!("{}:{line}", self.file.source);
        Setting { key, value: value.to_owned(), source, is_final: false }
    }

    fn element(&mut self, node: Node, key: impl Fn(&str) -> String) -> Result<(), ConfigError> {
        let tag = match node.tag_name().name() {
            "schedulingMode" => "schedulingPolicy",
            "defaultQueueSchedulingMode" => "defaultQueueSchedulingPolicy",
            tag => tag,
        };
        let texts = node.children().filter(Node::is_text).filter_map(|it| it.text());
        let mut setting = self.setting(node, key(tag), &String::from_iter(texts));
        if setting.value.is_empty() {
            if tag.starts_with("acl") {
                return Err(
                    setting.invalid("* for everyone, a space for nobody, or users and groups")
                );
            }
            setting.value.push(' ');
        }
        self.found.elements.push(setting);
        Ok(())
    }

    fn child(&mut self, node: Node, parent: &str) -> Result<(), ConfigError> {
        let name = node.attribute("name").unwrap_or_default().trim();
        let path = format!("{parent}.{name}");
        if !creation::is_name(name) || path.split('.').count() > MAX_DEPTH {
            let allowed = format!("a name without dots, at most {MAX_DEPTH} levels deep");
            return Err(self.setting(node, queue_key("queue", parent), name).invalid(&allowed));
        }
        let is_parent =
            node.attribute("type") == Some("parent") || children(node).any(|it| is_queue(&it));
        // A queue may be described twice.
        *self.found.queues.entry(path.clone()).or_insert(true) &= !is_parent;
        self.queue(node, &path)
    }

    fn queue(&mut self, node: Node, path: &str) -> Result<(), ConfigError> {
        children(node).try_for_each(|it| match is_queue(&it) {
            true => self.child(it, path),
            false => self.element(it, |tag| queue_key(tag, path)),
        })
    }

    fn rule(&self, node: Node) -> RuleElement {
        let attribute = |name| node.attribute(name).filter(|it| !it.is_empty()).map(str::to_owned);
        let key = global_key(node.tag_name().name());
        let rules = children(node).filter(|it| it.tag_name().name().eq_ignore_ascii_case("rule"));
        RuleElement {
            name: self.setting(node, key, &attribute("name").unwrap_or_default()),
            create: attribute("create"),
            queue: attribute("queue"),
            children: rules.map(|it| self.rule(it)).collect(),
        }
    }
}
