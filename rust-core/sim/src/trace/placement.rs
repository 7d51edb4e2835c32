//! The queues that jobs go to, by the placement rules that the ResourceManager applies.

use frugal_scheduler::config::{Applicant, ConfigError, Facts, Notice};
use frugal_scheduler::{Config, Submission};

/// A cluster's queues, with those that its jobs have had created on demand.
pub struct Queues {
    facts: Facts,
    /// The settings as the engine reads them.
    pub config: Config,
    /// The settings that it does not apply, or applies differently.
    pub notices: Vec<Notice>,
}

impl Queues {
    /// The queues that are configured.
    pub fn new(facts: Facts) -> Result<Self, ConfigError> {
        let (config, notices) = Config::read(&facts)?;
        Ok(Self { facts, config, notices })
    }

    /// The path of a job's leaf queue, or why it is rejected. No trace records groups, so each
    /// user is in one group of the same name.
    pub fn place(&mut self, job: &Submission) -> Result<String, String> {
        let Submission { queue, user, name, .. } = job.clone();
        let applicant = Applicant { queue, groups: vec![user.clone()], user, name };
        self.open(&self.config.place(&applicant)?)
    }

    /// The path of the leaf queue of this name, which is created if need be.
    pub fn open(&mut self, name: &str) -> Result<String, String> {
        let path = self.config.leaf_for(name, false)?;
        if self.config.find_queue(&path).is_none() {
            self.facts.created_queues.push(path.clone());
            self.config = Config::read(&self.facts).map_err(|why| why.to_string())?.0;
        }
        Ok(path)
    }
}
