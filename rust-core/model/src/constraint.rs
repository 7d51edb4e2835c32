//! YARN's placement constraints: what a node must be, or already run, to take a container.

use std::collections::BTreeMap;

use serde::Deserialize;

/// A node's attributes, each named as `prefix/name`.
pub type Attributes = BTreeMap<String, String>;

/// What a scheduling request adds to an ask.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct SchedulingRequest {
    /// The allocation tags that its containers carry.
    pub tags: Vec<String>,
    /// What a node must meet.
    pub constraint: Constraint,
}

/// A condition on a node.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "a variant's text covers its fields")]
pub enum Constraint {
    /// Every one of these holds.
    All(Vec<Constraint>),
    /// One of these does.
    Any(Vec<Constraint>),
    /// The node has this label, or with an empty one, none.
    Label(String),
    /// The node has this attribute with this value; or, unless `equal`, it has not.
    Attribute { name: String, value: String, equal: bool },
    /// Each of the `tags` is on from `least` to `most` containers of the `owners` within the
    /// `scope`. No tags stands for all that those containers have.
    Count { scope: Scope, owners: Owners, tags: Vec<String>, least: u32, most: u32 },
}

/// Where containers are counted.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// On the node.
    Node,
    /// In its rack.
    Rack,
}

/// Whose containers are counted, under YARN's names.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Owners {
    /// The application's that asks.
    #[serde(rename = "self")]
    Own,
    /// Every other's.
    NotSelf,
    /// Everyone's.
    All,
    /// Those of the application with this id.
    AppId(String),
    /// Those of the applications with this tag.
    AppTag(String),
}
