//! An application's wish for containers of one size, with YARN's rows for hosts and racks.

use std::collections::BTreeMap;

use frugal_model::constraint::SchedulingRequest;
use frugal_model::{Locality, Millis, PartitionId, Place, Resources, Role};

use super::Node;

/// A host's or a rack's row. It exists only while its count is above zero.
#[derive(Clone, Copy)]
struct Row {
    count: u32,
    relax_locality: bool,
}

/// The `*` row of an ask.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    pub count: u32,
    /// What one container is charged.
    pub size: Resources,
    pub partition: PartitionId,
    pub relax_locality: bool,
    pub role: Role,
}

#[derive(Clone)]
pub(crate) struct Ask {
    pub demand: Demand,
    /// Since when it has been turning down slower or further nodes, without a grant.
    pub delayed_since: Option<Millis>,
    /// Whether all that it wants seem to be speculative copies of running maps.
    pub is_for_copies: bool,
    /// Whether it is for maps that no node could take, even in an empty cluster.
    pub is_impossible: bool,
    /// What a scheduling request adds.
    pub terms: Option<Box<SchedulingRequest>>,
    rows: BTreeMap<Place, Row>,
}

impl Default for Ask {
    fn default() -> Self {
        Self {
            demand: Demand {
                count: 0,
                size: Resources::ZERO,
                partition: PartitionId::DEFAULT,
                relax_locality: true,
                role: Role::Task,
            },
            delayed_since: None,
            is_for_copies: false,
            is_impossible: false,
            terms: None,
            rows: BTreeMap::new(),
        }
    }
}

impl Ask {
    /// The hosts and racks where it would like to run.
    pub fn places(&self) -> impl ExactSizeIterator<Item = Place> {
        self.rows.keys().copied()
    }

    /// The same, going round from `first`.
    pub fn places_from(&self, first: Place) -> impl Iterator<Item = Place> {
        self.rows.range(first..).chain(self.rows.range(..first)).map(|(&place, _)| place)
    }

    pub fn count_at(&self, place: Place) -> u32 {
        self.rows.get(&place).map_or(0, |row| row.count)
    }

    /// How near `node` is, or nothing where strict locality rules it out. As in Hadoop, a host's
    /// row counts only together with its rack's.
    pub fn locality_at(&self, node: &Node) -> Option<Locality> {
        match self.rows.get(&node.rack) {
            Some(_) if self.rows.contains_key(&node.host) => Some(Locality::Host),
            Some(rack) => rack.relax_locality.then_some(Locality::Rack),
            None => self.demand.relax_locality.then_some(Locality::Any),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.demand.count == 0 && self.rows.is_empty()
    }

    pub(super) fn set_row(&mut self, place: Place, count: u32, relax_locality: bool) {
        if count == 0 {
            self.rows.remove(&place);
        } else {
            let row = Row { count, relax_locality };
            self.rows.insert(place, row);
        }
    }

    /// Counts one container as granted on `node`.
    pub fn take(&mut self, node: &Node, locality: Locality) {
        let met: &[Place] = match locality {
            Locality::Host => &[node.host, node.rack],
            Locality::Rack => &[node.rack],
            Locality::Any => &[],
        };
        for &place in met {
            if let Some(&row) = self.rows.get(&place) {
                self.set_row(place, row.count - 1, row.relax_locality);
            }
        }
        self.demand.count -= 1;
        self.delayed_since = None;
    }
}
