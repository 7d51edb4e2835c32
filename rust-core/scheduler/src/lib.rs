//! Frugal's scheduling engine.
//!
//! It has no clock, threads or I/O. [`Event`]s and the time go into an [`Engine`], and
//! [`Decision`]s come out, so the ResourceManager, the simulator and the tests drive the same code
//! and a run repeats exactly.
//!
//! Each part imports only those above it:
//!
//! | Part | Question |
//! |---|---|
//! | `workload` | What does this framework do with its containers? |
//! | `ledger` | What exists, and who holds what? |
//! | `estimator` | How long will a task take, on which node? |
//! | `energy` | What did it use, and which reference workload is it like? |
//! | `view` | What do the limits allow, can an application go on, and when does room free? |
//! | `health` | Which tasks have failed, and is a node to blame? |
//! | `stages` | Who is next, may it start, where, and whose containers make way? |
//! | `report` | What are operators and applications told? |
//! | `engine` | It books events, runs the stages and commits what they propose. |
//!
//! Start with `stages/propose.rs`, which runs the stages for one application, and `engine/pass.rs`.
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

pub mod energy;
mod engine;
mod estimator;
mod event;
mod health;
mod hold;
mod ledger;
mod report;
mod stages;
mod view;
mod wait;
mod workload;

pub use engine::Engine;
pub use estimator::{Learned, Outline};
pub use event::{Decision, Event, Grant, Refusal};
pub use frugal_config::{self as config, Config};
pub use frugal_model::*;
pub use ledger::{AppBook, AskBook, Books, ContainerBook, NodeBook};
pub use report::{
    AbsentNode, Census, ClusterReport, ComingPreemption, ContainerRecord, EndedJob, Figures,
    Findings, History, Holder, Holders, JobStatus, NodeList, NodeReport, Part, Prospect,
    QueueReport, QueueStatus, Reason, SLICE_WORK, SlowNode, Span, Status, Survey, Unreadable,
    Waited, count, duration, plain,
};
pub use wait::Wait;
