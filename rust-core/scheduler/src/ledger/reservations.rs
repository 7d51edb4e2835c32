//! Room that is kept for an application, and containers that are called back.

use frugal_model::{AppId, ContainerId, Millis, NodeId, Role};

use super::{Ledger, Loan, Reservation};

/// A master hears of a recall in one heartbeat, and asks again in the next or the one after.
const HEARTBEATS_TO_ASK_AGAIN: u8 = 3;

impl Ledger {
    /// Reserves a node, in place of whoever had it.
    pub fn reserve(&mut self, node: NodeId, reservation: Reservation) {
        self.unreserve(node);
        self.cluster.update(node, |node| node.reservation = Some(reservation));
        self.reservers.insert(reservation.app);
        let app = self.app_mut(reservation.app);
        app.reserved.insert(node);
        let account = app.account;
        self.accounts.update_upwards(account, |account| account.reserved += reservation.size);
    }

    pub fn unreserve(&mut self, node: NodeId) {
        let Some(reservation) = self.cluster[node].reservation else {
            return;
        };
        self.cluster.update(node, |node| node.reservation = None);
        let app = self.app_mut(reservation.app);
        app.reserved.remove(&node);
        let account = app.account;
        if app.reserved.is_empty() {
            self.reservers.remove(&reservation.app);
        }
        self.accounts.update_upwards(account, |account| account.reserved -= reservation.size);
    }

    pub fn set_unready_node(&mut self, gang: AppId, node: Option<NodeId>) {
        self.app_mut(gang).unready_node = node;
    }

    pub fn owe(&mut self, app: AppId, until: Millis) {
        self.app_mut(app).owed_until = until;
    }

    /// Notes that a container is being ended. If it is a map, its job will ask for it again.
    pub fn note_preempted(&mut self, id: ContainerId) {
        if let Some(map) = self.containers[&id].tenant.filter(|it| it.role == Role::Map) {
            self.app_mut(map.app).recalls.awaited = HEARTBEATS_TO_ASK_AGAIN;
        }
    }

    /// Notes that a loan is being ended. All recalls within `occasion` count as one strike.
    pub fn recall(&mut self, now: Millis, id: ContainerId, occasion: Millis) {
        self.note_preempted(id);
        let container = self.containers.get_mut(&id).expect("the container is known");
        let tenant = container.tenant.as_mut().expect("a loan has not ended");
        tenant.loan = Loan::Recalled;
        self.lasting_loans.remove(&id);
        let app = self.apps.get_mut(&tenant.app).expect("its owner is known");
        app.admission.has_restarted |= tenant.lasting;
        let recalls = &mut app.recalls;
        if now >= recalls.occasion_ends {
            recalls.strikes += 1;
            recalls.occasion_ends = now + occasion;
        }
    }
}
