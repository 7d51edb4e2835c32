//! Opens the accounts anew, for another queue tree or an application that has moved.

use std::mem;

use frugal_config::Config;
use frugal_model::{Millis, QueueId};

use super::applications::is_pooled;
use super::{Accounts, App, Ledger};

impl Ledger {
    /// Puts each application in `queue_of` it, with all that it holds. Reasons name queues by
    /// position, so they are dropped.
    pub fn requeue(&mut self, config: &Config, now: Millis, queue_of: impl Fn(&App) -> QueueId) {
        self.forget_shares();
        let fresh = Accounts::new(config, self.accounts.changes() + 1);
        let old = mem::replace(&mut self.accounts, fresh);
        for id in Vec::from_iter(self.apps.keys().copied()) {
            self.set_stall(now, id, None);
            let app = self.apps.get_mut(&id).expect("the application is known");
            let (own, of_user) = (&old[app.account], &old[app.user_account]);
            app.queue = queue_of(app);
            app.pooled = is_pooled(config, app.queue, app.workload, app.hints);
            (app.account, app.user_account) =
                self.accounts.open(config, id, app.queue, &app.submission.user, app.pooled);
            self.accounts.update_upwards(app.account, |account| account.take_over(own));
            let user = self.accounts.get_mut(app.user_account);
            user.gangs_spent_ms = user.gangs_spent_ms.max(of_user.gangs_spent_ms);
            self.relist(id);
        }
    }
}
