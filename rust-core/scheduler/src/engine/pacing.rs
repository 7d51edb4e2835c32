//! Takes what agents and Spark's plugin post, and gives agents their leases.

use frugal_config::Method;
use frugal_model::{AppId, Millis, NodeId};

use super::Engine;
use crate::energy::{Activity, Lease, Profile, Stages};
use crate::event::Refusal;
use crate::stages::pace;

/// An agent asks every three, so a lease outlasts two lost answers.
const LEASE_HEARTBEATS: u64 = 10;

impl Engine {
    /// How slowly a node may run, as of its last [`Event::NodeWorked`](crate::Event::NodeWorked).
    pub fn lease(&self, node: NodeId) -> Option<&Lease> {
        self.leases.get(&node)
    }

    pub(super) fn note_activity(
        &mut self,
        node: NodeId,
        activity: &Activity,
    ) -> Result<(), Refusal> {
        self.node(node)?;
        activity.check().map_err(Refusal::Rejected)?;
        self.energy.note(node, activity);
        let may_pace =
            self.config.uses(Method::Pacing) && !self.recovering && !pace::is_hurried(self.view());
        let profile = activity.profile.as_ref().filter(|_| may_pace);
        let mut lease =
            Lease { for_ms: self.config.heartbeat * LEASE_HEARTBEATS, ..Lease::default() };
        let mut slowdown = 1.0;
        if let Some(profile) = profile {
            activity.jobs.keys().for_each(|id| self.add_need(&mut lease, id, node, profile));
            let highest =
                lease.mhz.values().max().filter(|_| lease.mhz.len() == activity.jobs.len());
            slowdown = highest.map_or(1.0, |&mhz| profile.at(mhz).cpu);
        }
        self.ledger.slow_node(self.now, node, slowdown, self.now + lease.for_ms);
        self.leases.insert(node, lease);
        Ok(())
    }

    fn add_need(&mut self, lease: &mut Lease, id: &str, node: NodeId, profile: &Profile) {
        let (view, until) = (self.view(), self.now + lease.for_ms);
        let Some(job) = self.energy.job(id) else { return };
        let Some(app) = job.app.map(|app| &self.ledger.apps()[&app]) else {
            // The NodeManager has yet to hear that it has ended.
            lease.mhz.insert(id.into(), profile.steps[0].mhz);
            return;
        };
        if !app.hints.is_paced {
            return;
        }
        let pace = pace::choose(view, app, job, &self.ledger.cluster()[node], profile);
        lease.is_fleeting |= pace.is_early;
        lease.mhz.extend((pace.step != profile.top()).then(|| (id.into(), pace.step.mhz)));
        if let Some(job) = self.energy.job_mut(id) {
            job.delay.set(self.now, pace.slowdown, until);
        }
    }

    /// A post that is too large, or of an application that is not this user's, is refused.
    pub(super) fn note_stages(&mut self, user: &str, mut post: Stages) -> Result<(), Refusal> {
        post.check().map_err(Refusal::Rejected)?;
        let job = self.energy.job_mut(&post.id);
        let job = job.filter(|job| job.app.is_some() && job.submission.user == user);
        let job = job.ok_or(Refusal::Unknown("application of this user"))?;
        post.stages.sort_by_key(|stage| stage.id);
        (job.stages, job.stages_at) = (post.stages, self.now);
        Ok(())
    }

    pub(super) fn note_success(&mut self, id: AppId, at: Millis) -> Result<(), Refusal> {
        self.app(id)?;
        let at = at.min(self.now);
        self.history.note_success(at, id);
        let app = &self.ledger.apps()[&id];
        if let Some((started, job)) = app.started.zip(self.energy.job(&app.submission.id)) {
            self.estimator.observe_success(id, (at - started).as_f64(), job.delay.lost_ms(at));
        }
        Ok(())
    }
}
