//! One engine, driven by batches. Nothing here knows of JNI.

use std::mem;

use frugal_node::size;
use frugal_node::sizing::Sizer;
use frugal_scheduler::config::{Effect, Facts, Notice, Store};
use frugal_scheduler::{
    AppId, Config, Decision, Engine, Event, Millis, NodeId, Refusal, Resources, plain,
};
use serde_json::json;

use crate::guard::Failure;
use crate::survey::JsonSurvey;
use crate::wire::{Answer, Batch, Malformed, Record};

/// The settings that `facts` amount to, and the notices about them, as JSON.
pub fn configure(facts: &str) -> Result<String, Failure> {
    let (config, notices) = read(facts)?;
    // Even the shipped file has settings that act differently.
    let line = |it: &Notice| json!({ "text": it.to_string(), "is_warning": it.effect == Effect::NotApplied });
    let notices = Vec::from_iter(notices.iter().map(line));
    Ok(json!({ "config": config, "notices": notices }).to_string())
}

/// The name of the configuration store to open, or null.
pub fn configuration_store(facts: &str) -> Result<String, Failure> {
    Ok(json!(Store::of(&serde_json::from_str(facts)?)?).to_string())
}

pub fn read(facts: &str) -> Result<(Config, Vec<Notice>), Failure> {
    Ok(Config::read(&serde_json::from_str::<Facts>(facts)?)?)
}

pub struct Session {
    /// The time of the last step.
    now: Millis,
    engine: Engine,
    sizer: Sizer,
    decisions: Vec<Decision>,
    /// Whether a report has panicked. Some change the engine, which may then be half changed.
    is_torn: bool,
}

impl Session {
    pub fn open(facts: &str) -> Result<Self, Failure> {
        Ok(Self::of(read(facts)?.0))
    }

    fn of(config: Config) -> Self {
        Self {
            now: Millis(0),
            engine: Engine::new(config),
            sizer: Sizer::default(),
            decisions: Vec::new(),
            is_torn: false,
        }
    }

    /// Books a batch of events, schedules, and writes the answer over `words`.
    pub fn step(
        &mut self,
        now: Millis,
        batch: &[i64],
        headroom_of: Option<AppId>,
        words: &mut Vec<i64>,
    ) -> Result<(), Malformed> {
        assert!(!self.is_torn, "a report has panicked since the last step");
        self.now = now;
        let types = self.engine.config().resource_types.len();
        let mut answer = Answer::new(words, types);
        self.book(now, Batch::new(batch, types), &mut answer)?;

        self.engine.schedule(now, &mut self.decisions);
        for decision in self.decisions.drain(..) {
            match decision {
                Decision::Grant(grant) => answer.granted(&grant),
                Decision::Warn(container, node) => answer.warned(container, node),
                Decision::Recall(container, node) => answer.recalled(container, node),
                Decision::ReasonChanged(app) => answer.reason(app, self.engine.explain(app)),
                Decision::NodeFailing(node) => {
                    if let Some(name) = self.engine.name(node).map(plain) {
                        answer.warning(&format!(
                            "keeps work off {name}, which fails tasks that succeed elsewhere"
                        ));
                    }
                }
                Decision::ClassChanged(node) => {
                    if let Some(class) = self.engine.class(node) {
                        answer.class(node, class);
                    }
                }
            }
        }
        for record in self.engine.take_records() {
            answer.ran(&serde_json::to_string(&record).expect("a record has only plain fields"));
        }
        for change in self.sizer.decide(now, self.engine.config().heartbeat) {
            answer.sized(change);
        }
        let headroom = headroom_of.map_or(Resources::ZERO, |app| self.engine.headroom(app));
        answer.finish(self.engine.next_wake(), headroom);
        Ok(())
    }

    fn book(
        &mut self,
        now: Millis,
        mut batch: Batch,
        answer: &mut Answer,
    ) -> Result<(), Malformed> {
        let mut time = now;
        while !batch.is_empty() {
            let start = batch.clone();
            match batch.record()? {
                Record::Event(event) => self.handle(time, event, start, answer)?,
                Record::Clock(then) => time = then.min(now),
                Record::SizePosted(node, hardware, registration) => {
                    let offers = size::offers(&hardware, self.engine.config());
                    self.sizer.posted(node, offers, registration);
                }
                Record::SizeRegistered(node, registration) => {
                    self.sizer.registered(node, registration)
                }
                Record::SizeAsked(app, partition, mb) => self.sizer.asked(app, partition, mb),
            }
        }
        Ok(())
    }

    /// The engine consumes the event. Reading a refused one `again` spares a copy of each.
    fn handle(
        &mut self,
        time: Millis,
        event: Event,
        mut again: Batch,
        answer: &mut Answer,
    ) -> Result<(), Malformed> {
        let submitted = match event {
            Event::AppAdded { app, .. } => Some(app),
            _ => None,
        };
        self.sizer.observe(&event);
        match (self.engine.handle(time, event), submitted) {
            (Ok(()), None) => {}
            (Ok(()), Some(app)) => {
                let queue = self.engine.queue_of(app);
                answer.accepted(app, queue.expect("an accepted application has a queue"));
            }
            (Err(refusal), Some(app)) => answer.rejected(app, &refusal.to_string()),
            (Err(refusal), None) => {
                answer.warning(&format!("refused {:?}: {refusal}", again.record()?))
            }
        }
        Ok(())
    }

    pub fn suspect(&self) -> Option<AppId> {
        self.engine.suspect()
    }

    /// Answers a question whose cost does not grow with the cluster. Both texts are JSON.
    pub fn report(&mut self, topic: &str, request: &str) -> Result<String, Failure> {
        self.watched(|session| session.answer(topic, request))
    }

    /// Gathers a slice of a report, and says whether that completes it.
    pub fn gather(&mut self, survey: &mut dyn JsonSurvey) -> bool {
        self.watched(|session| survey.gather(&session.engine))
    }

    fn watched<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let was_torn = mem::replace(&mut self.is_torn, true);
        let result = body(self);
        self.is_torn = was_torn;
        result
    }

    fn answer(&mut self, topic: &str, request: &str) -> Result<String, Failure> {
        let engine = &mut self.engine;
        let refused = |refusal: Refusal| Failure::Report(refusal.to_string());
        let report = match topic {
            "history" => {
                engine.restore_history(serde_json::from_str(request)?);
                json!({})
            }
            "move" => {
                let (app, queue): (u32, String) = serde_json::from_str(request)?;
                json!({ "refusal": engine.check_move(AppId(app), &queue).err().map(|it| it.to_string()) })
            }
            "lease" => {
                let (node, activity) = serde_json::from_str(request)?;
                let node = NodeId(node);
                engine.handle(self.now, Event::NodeWorked { node, activity }).map_err(refused)?;
                json!(engine.lease(node))
            }
            "stages" => {
                let (user, stages) = serde_json::from_str(request)?;
                engine.handle(self.now, Event::StagesReported { user, stages }).map_err(refused)?;
                json!({})
            }
            "restore" => {
                let learned = serde_json::from_str(request)?;
                engine.handle(self.now, Event::Restored { learned }).map_err(refused)?;
                json!({})
            }
            _ => return Err(Failure::Report(format!("there is no report on {topic:?}"))),
        };
        Ok(report.to_string())
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{self, AssertUnwindSafe};

    use super::*;

    struct Faulty;

    impl JsonSurvey for Faulty {
        fn gather(&mut self, _: &Engine) -> bool {
            panic!("out of bounds")
        }

        fn take(&mut self) -> Result<String, Failure> {
            Err(Failure::Closed)
        }
    }

    #[test]
    fn a_panic_in_a_report_fails_the_next_step_so_that_the_engine_is_rebuilt() {
        let mut session = Session::of(Config::default());
        let step = |session: &mut Session| {
            let step = || session.step(Millis(0), &[], None, &mut Vec::new());
            panic::catch_unwind(AssertUnwindSafe(step)).is_ok()
        };
        assert!(step(&mut session));
        assert!(panic::catch_unwind(AssertUnwindSafe(|| session.gather(&mut Faulty))).is_err());
        assert!(!step(&mut session));
    }
}
