//! Does a node meet an ask's placement constraint? The rules are those of Hadoop's own check.

use std::collections::BTreeMap;

use frugal_model::AppId;
use frugal_model::constraint::{Constraint, Owners, Scope};

use super::View;
use crate::ledger::{App, Ask, Node, Placement, Spot};

/// `peers` are the application's containers that will be granted just before this one.
pub(super) fn allow(view: View, app: &App, ask: &Ask, node: &Node, peers: &[Placement]) -> bool {
    let check = Check { view, app, node, peers };
    ask.terms.as_ref().is_none_or(|terms| check.holds(&terms.constraint))
}

struct Check<'a> {
    view: View<'a>,
    app: &'a App,
    node: &'a Node,
    peers: &'a [Placement],
}

impl<'a> Check<'a> {
    fn holds(&self, constraint: &Constraint) -> bool {
        match constraint {
            Constraint::All(parts) => parts.iter().all(|part| self.holds(part)),
            Constraint::Any(parts) => parts.iter().any(|part| self.holds(part)),
            Constraint::Label(label) => self.view.cluster()[self.node.partition].name == *label,
            Constraint::Attribute { name, value, equal } => {
                (self.node.attributes.get(name) == Some(value)) == *equal
            }
            Constraint::Count { scope, owners, tags, least, most } => {
                let mut counts = BTreeMap::from_iter(tags.iter().map(|tag| (tag.as_str(), 0)));
                for (tag, app, count) in self.tags_within(*scope) {
                    if (tags.is_empty() || counts.contains_key(tag)) && self.is_among(owners, app) {
                        *counts.entry(tag).or_default() += count;
                    }
                }
                counts.values().min().unwrap_or(&0) >= least
                    && counts.values().all(|count| count <= most)
            }
        }
    }

    fn tags_within(&self, scope: Scope) -> impl Iterator<Item = (&'a str, AppId, u32)> {
        let Self { view, app, .. } = *self;
        let spot = Spot::of(self.node, scope);
        let near = self.peers.iter();
        let near = near.filter(move |peer| Spot::of(&view.cluster()[peer.node], scope) == spot);
        let tags = near.filter_map(|peer| app.asks[&peer.key].terms.as_ref());
        let tags = tags.flat_map(|terms| &terms.tags).map(|tag| (tag.as_str(), app.id, 1));
        view.ledger.tags().at(spot).chain(tags)
    }

    fn is_among(&self, owners: &Owners, app: AppId) -> bool {
        let job = || self.view.ledger.apps().get(&app).map(|app| &app.submission);
        match owners {
            Owners::Own => app == self.app.id,
            Owners::NotSelf => app != self.app.id,
            Owners::All => true,
            Owners::AppId(id) => job().is_some_and(|job| job.id == *id),
            Owners::AppTag(tag) => job().is_some_and(|job| job.tags.contains(tag)),
        }
    }
}
