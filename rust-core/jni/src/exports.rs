//! The native methods of `frugal.yarn.Native`.
//!
//! A handle is the address of a boxed [`Instance`]. Java's `Engine` class gets it from `open`,
//! passes it to `close` once, and never uses it during or after that call.

#![expect(unsafe_code, reason = "JNI needs exported symbols and raw handles")]

use std::ptr;

use frugal_scheduler::{AppId, Millis};
use jni::objects::{JClass, JLongArray, JString};
use jni::sys::{jint, jlong};
use jni::{EnvUnowned, jni_mangle};
use parking_lot::Mutex;

use crate::agent;
use crate::guard::{Failure, guarded};
use crate::session::{self, Session};
use crate::wire::{self, NONE};

/// A rebuild's batch describes the whole cluster. Buffers give back what they grew beyond this.
const KEPT_WORDS: usize = 1 << 16;

/// An engine, with the buffers that its batches and answers pass through.
struct Instance {
    session: Session,
    batch: Vec<i64>,
    answer: Vec<i64>,
}

/// # Safety
/// `handle` is 0, or came from `open` and is not closed while the result lives.
unsafe fn instance<'call>(handle: jlong) -> Result<&'call Mutex<Instance>, Failure> {
    let pointer = ptr::with_exposed_provenance::<Mutex<Instance>>(handle as usize);
    // SAFETY: the caller's promise.
    unsafe { pointer.as_ref() }.ok_or(Failure::Closed)
}

/// The release and the protocol. This signature never changes, so any jar can ask any library.
#[jni_mangle("frugal.yarn.Native")]
pub fn version<'local>(env: EnvUnowned<'local>, _: JClass<'local>) -> JString<'local> {
    guarded(env, |env| Ok(JString::from_str(env, wire::VERSION)?))
}

/// Interprets the operator's settings. Both texts are JSON.
#[jni_mangle("frugal.yarn.Native")]
pub fn configure<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    facts: JString<'local>,
) -> JString<'local> {
    guarded(env, |env| {
        let reading = session::configure(&facts.try_to_string(env)?)?;
        Ok(JString::from_str(env, reading)?)
    })
}

/// Makes an empty engine under these settings, and returns its handle.
#[jni_mangle("frugal.yarn.Native")]
pub fn open<'local>(env: EnvUnowned<'local>, _: JClass<'local>, facts: JString<'local>) -> jlong {
    guarded(env, |env| {
        let instance = Box::new(Mutex::new(Instance {
            session: Session::open(&facts.try_to_string(env)?)?,
            batch: Vec::new(),
            answer: Vec::new(),
        }));
        Ok(Box::into_raw(instance).expose_provenance() as jlong)
    })
}

/// Hands over `length` words of `batch`. Returns `answer` filled in, or a longer array.
#[jni_mangle("frugal.yarn.Native")]
pub fn step<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
    now: jlong,
    headroom_of: jint,
    batch: JLongArray<'local>,
    length: jint,
    answer: JLongArray<'local>,
) -> JLongArray<'local> {
    guarded(env, |env| {
        // SAFETY: the module's contract.
        let held = &mut *unsafe { instance(handle) }?.lock();
        held.batch.resize(usize::try_from(length)?, 0);
        batch.get_region(env, 0, &mut held.batch)?;

        let now = Millis(u64::try_from(now)?);
        let headroom_of = u32::try_from(headroom_of).ok().map(AppId);
        held.session.step(now, &held.batch, headroom_of, &mut held.answer)?;

        let answer = if answer.len(env)? < held.answer.len() {
            JLongArray::new(env, held.answer.len().next_power_of_two())?
        } else {
            answer
        };
        answer.set_region(env, 0, &held.answer)?;
        for buffer in [&mut held.batch, &mut held.answer] {
            buffer.clear();
            buffer.shrink_to(KEPT_WORDS);
        }
        Ok(answer)
    })
}

/// After a panic, the application that the engine was working for, or -1.
#[jni_mangle("frugal.yarn.Native")]
pub fn suspect<'local>(env: EnvUnowned<'local>, _: JClass<'local>, handle: jlong) -> jlong {
    guarded(env, |_| {
        // SAFETY: the module's contract.
        let suspect = unsafe { instance(handle) }?.lock().session.suspect();
        Ok(suspect.map_or(NONE, |app| app.0.into()))
    })
}

/// A report on a topic. The request and the answer are JSON.
#[jni_mangle("frugal.yarn.Native")]
pub fn report<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
    topic: JString<'local>,
    request: JString<'local>,
) -> JString<'local> {
    guarded(env, |env| {
        let (topic, request) = (topic.try_to_string(env)?, request.try_to_string(env)?);
        // SAFETY: the module's contract.
        let report = unsafe { instance(handle) }?.lock().session.report(&topic, &request)?;
        Ok(JString::from_str(env, report)?)
    })
}

/// This machine's facts as a post, or `last` again if nothing of note has changed.
#[jni_mangle("frugal.yarn.Native")]
pub fn probe<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    root: JString<'local>,
    folders: JString<'local>,
    last: JString<'local>,
) -> JString<'local> {
    guarded(env, |env| {
        let (root, folders) = (root.try_to_string(env)?, folders.try_to_string(env)?);
        let post = agent::probe(&root, &folders, last.try_to_string(env)?);
        Ok(JString::from_str(env, post)?)
    })
}

/// Checks a node's post, and returns the part of it that the engine takes.
#[jni_mangle("frugal.yarn.Native", "readPost")]
pub fn read_post<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    post: JString<'local>,
) -> JString<'local> {
    guarded(env, |env| {
        let facts = agent::read_post(&post.try_to_string(env)?)?;
        Ok(JString::from_str(env, facts)?)
    })
}

/// Frees an engine. A handle of 0 is ignored.
#[jni_mangle("frugal.yarn.Native")]
pub fn close<'local>(env: EnvUnowned<'local>, _: JClass<'local>, handle: jlong) {
    guarded(env, |_| {
        let pointer = ptr::with_exposed_provenance_mut::<Mutex<Instance>>(handle as usize);
        if !pointer.is_null() {
            // SAFETY: the module's contract.
            drop(unsafe { Box::from_raw(pointer) });
        }
        Ok(())
    });
}
