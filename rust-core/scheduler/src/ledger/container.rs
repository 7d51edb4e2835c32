//! A container: its room on a node, and while it lives, its charge to an application.

use super::{Mark, Usage};
use crate::workload::Role;
use crate::{AppId, NodeId, Resources};

#[derive(Clone, Copy)]
pub(crate) struct Container {
    pub node: NodeId,
    pub size: Resources,
    /// None once it has ended, while its node has yet to confirm that.
    pub tenant: Option<Tenant>,
}

#[derive(Clone, Copy)]
pub(crate) struct Tenant {
    pub app: AppId,
    pub priority: i32,
    pub role: Role,
    /// Whether it may stay until its application ends.
    pub lasting: bool,
    pub start: Mark,
    /// Whether its whole life is the work of one task. A recovered container began earlier than
    /// is known, and a reducer that starts before the maps end spends time waiting for them.
    pub timed: bool,
}

impl Container {
    pub fn usage(&self) -> Usage {
        let when = |holds: fn(&Tenant) -> bool| match &self.tenant {
            Some(tenant) if holds(tenant) => self.size,
            _ => Resources::ZERO,
        };
        Usage {
            all: self.size,
            lasting: when(|tenant| tenant.lasting),
            masters: when(|tenant| tenant.role == Role::Master),
        }
    }

    /// Whether it counts towards its node's load.
    pub fn is_busy(&self) -> bool {
        self.tenant.is_some_and(|tenant| tenant.role != Role::Master)
    }
}
