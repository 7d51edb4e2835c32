//! A container: its room on a node, and while it lives, its charge to an application.

use frugal_model::{AppId, AskKey, Locality, Millis, NodeId, Resources, Role};

use super::{Mark, Usage};

/// Where one container could go.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub key: AskKey,
    pub node: NodeId,
    pub locality: Locality,
    pub loan: bool,
}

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
    pub loan: Loan,
    pub granted: Millis,
    /// How long it was then expected to take. Only the container log needs this.
    pub estimate: Option<Millis>,
    /// When its work began.
    pub start: Mark,
    /// Whether its whole life is the work of one task. A recovered container began earlier than
    /// is known, and a reducer that starts before the maps end spends time waiting for them.
    pub timed: bool,
    /// The part that reading from another node adds to a typical task's work here; else 0.
    pub distance: f32,
}

/// Whether a container's room is its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loan {
    No,
    Lent,
    /// The caller has been told to end it.
    Recalled,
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
            lent: when(|tenant| tenant.loan != Loan::No && !tenant.lasting),
        }
    }

    pub fn is_master(&self) -> bool {
        self.tenant.is_some_and(|tenant| tenant.role == Role::Master)
    }

    pub fn is_loan(&self) -> bool {
        self.tenant.is_some_and(|tenant| tenant.loan != Loan::No)
    }

    /// Whether its room is about to be free.
    pub fn is_leaving(&self) -> bool {
        self.tenant.is_none_or(|tenant| tenant.loan == Loan::Recalled)
    }

    /// Whether it counts towards its node's load.
    pub fn is_busy(&self) -> bool {
        self.tenant.is_some_and(|tenant| tenant.role != Role::Master)
    }
}
