//! `libfrugal.so`: Frugal's engine behind JNI. It holds no policy.
//!
//! - `exports` has the native methods of `frugal.jni.Native`, and the only `unsafe` code.
//! - `guard` turns every error and panic into a Java exception.
//! - `session` is one engine, which takes a batch of events and gives one answer.
//! - `wire` is the layout of both.
//! - `survey` is a report that is gathered in slices.
//! - `page` and `metrics` are reports as Hadoop's web server and metrics system take them.
//! - `resolver` says what the operator's settings mean for a submission or a queue.
//! - `agent` is what the node agent and the endpoint ask, which needs no engine.
//! - `tuning` is the same for the job hook, and for the file of what is learned.

#![deny(unsafe_code)]

mod agent;
mod exports;
#[cfg(test)]
mod fuzz;
mod guard;
mod metrics;
mod page;
mod resolver;
mod session;
mod survey;
mod tuning;
mod wire;
