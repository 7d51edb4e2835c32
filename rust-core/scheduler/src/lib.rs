//! Frugal's scheduling engine.
//!
//! It has no clock, threads or I/O. [`Event`]s and the time go into an [`Engine`], and
//! [`Decision`]s come out, so the ResourceManager, the simulator and the tests drive the same code
//! and a run repeats exactly.
//!
//! | Part | Question |
//! |---|---|
//! | `ledger` | What exists, and who holds what? |
//! | `estimator` | How long will a task take, on which node? |
//! | `stages::order`, `stages::altruism` | Who is served next? |
//! | `stages::admit`, `stages::gang` | May this application start? |
//! | `stages::limits` | Do its queue and its user have room? |
//! | `stages::gate` | Is this container worth starting now? |
//! | `stages::place`, `stages::crowd`, `stages::patience` | Where, and is that better than waiting? |
//! | `stages::reserve`, `stages::lend` | It fits nowhere: what is held, and who may use that meanwhile? |
//! | `stages::deadline`, `stages::pace` | Will it end in time, and how slowly may its nodes run? |
//! | `energy` | What did it use, and which reference workload is it like? |
//! | `stages::preempt` | Where the operator allows it: whose containers make way for a queue's share? |
//!
//! Start with `stages/mod.rs`, which runs the stages for one application, and `engine/pass.rs`,
//! which commits what they propose. A stage that says no returns a [`Wait`].
//!
//! ```
//! use frugal_scheduler::*;
//!
//! let mut engine = Engine::new(Config::default());
//! let (node, app, partition) = (NodeId(1), AppId(1), PartitionId::DEFAULT);
//! let events = [
//!     Event::NodeAdded {
//!         node,
//!         name: "pi-1".into(),
//!         host: Place(1),
//!         rack: Place(2),
//!         partition,
//!         capacity: Resources::new(1024, 4),
//!     },
//!     Event::AppAdded {
//!         app,
//!         submission: Box::new(Submission { queue: "default".into(), ..Submission::default() }),
//!         priority: 0,
//!         recovered: false,
//!     },
//!     Event::Asked {
//!         app,
//!         key: AskKey { priority: 0, request: 0 },
//!         count: 1,
//!         size: Resources::new(2048, 1),
//!         partition,
//!         relax_locality: true,
//!         master: true,
//!     },
//! ];
//! for event in events {
//!     engine.handle(Millis(0), event)?;
//! }
//! let mut decisions = Vec::new();
//! engine.schedule(Millis(0), &mut decisions);
//!
//! assert!(decisions.contains(&Decision::ReasonChanged(app)));
//! assert!(engine.explain(app).unwrap().contains("the largest has 1024 MB"));
//! # Ok::<(), Refusal>(())
//! ```

#![forbid(unsafe_code)]

mod agenda;
pub mod energy;
mod engine;
mod estimator;
mod event;
mod explain;
mod headroom;
mod index;
mod journal;
mod ledger;
mod report;
mod stages;
mod wait;
mod workload;

pub use engine::Engine;
pub use estimator::{Learned, Outline, Source, Speed};
pub use event::{Ailment, Decision, Event, Grant, Locality, Outcome, Owner, Refusal, Submission};
pub use frugal_config::{self as config, Config};
pub use frugal_model::*;
pub use index::{NodeReport, Part};
pub use journal::ContainerRecord;
pub use ledger::{AppBook, AskBook, Books, ContainerBook, NodeBook};
pub use report::{Figures, JobStatus, Prospect, QueueStatus, Reason, Status};
pub use wait::Wait;
pub use workload::Role;
