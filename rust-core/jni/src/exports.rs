//! The native methods of `frugal.jni.Native`.
//!
//! A handle is the address of a boxed [`Instance`], [`Resolver`] or [`OpenSurvey`]. One Java object
//! gets it from the method that opens it, passes it once to the one that closes it, and never uses
//! it during or after that call.

#![expect(unsafe_code, reason = "JNI needs exported symbols and raw handles")]

use std::fmt::Display;
use std::ptr;

use frugal_scheduler::{AppId, Millis};
use jni::objects::{JClass, JLongArray, JString};
use jni::sys::{jboolean, jint, jlong};
use jni::{EnvUnowned, jni_mangle};
use parking_lot::Mutex;

use crate::guard::{Failure, guarded};
use crate::resolver::Resolver;
use crate::session::{self, Session};
use crate::survey::{self, JsonSurvey};
use crate::wire::{self, NONE};
use crate::{agent, page, tuning};

/// A rebuild's batch describes the whole cluster. Buffers give back what they grew beyond this.
const KEPT_WORDS: usize = 1 << 16;

/// An engine, with the buffers that its batches and answers pass through.
struct Instance {
    session: Session,
    batch: Vec<i64>,
    answer: Vec<i64>,
}

type OpenSurvey = Mutex<Box<dyn JsonSurvey>>;

fn into_handle<T: Sync>(owned: T) -> jlong {
    Box::into_raw(Box::new(owned)).expose_provenance() as jlong
}

/// # Safety
/// `handle` is 0, or was made of a `T` and is not freed while the result lives.
unsafe fn borrow<'call, T: Sync>(handle: jlong) -> Result<&'call T, Failure> {
    // SAFETY: the caller's promise.
    unsafe { ptr::with_exposed_provenance::<T>(handle as usize).as_ref() }.ok_or(Failure::Closed)
}

/// # Safety
/// `handle` is 0, or was made of a `T` and is never used again.
unsafe fn free<T>(handle: jlong) -> Result<(), Failure> {
    if handle != 0 {
        // SAFETY: the caller's promise.
        drop(unsafe { Box::from_raw(ptr::with_exposed_provenance_mut::<T>(handle as usize)) });
    }
    Ok(())
}

/// The release and the protocol. This signature never changes, so any jar can ask any library.
#[jni_mangle("frugal.jni.Native")]
pub fn version<'local>(env: EnvUnowned<'local>, _: JClass<'local>) -> JString<'local> {
    guarded(env, |env| Ok(JString::from_str(env, wire::VERSION)?))
}

/// Interprets the operator's settings. Both texts are JSON.
#[jni_mangle("frugal.jni.Native")]
pub fn configure<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    facts: JString<'local>,
) -> JString<'local> {
    on_texts(env, [facts], |[facts]| session::configure(&facts))
}

/// Says which configuration store holds the queues under those settings. Both texts are JSON.
#[jni_mangle("frugal.jni.Native", "configurationStore")]
pub fn configuration_store<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    facts: JString<'local>,
) -> JString<'local> {
    on_texts(env, [facts], |[facts]| session::configuration_store(&facts))
}

/// Reads those settings for [`resolve`], and returns their handle.
#[jni_mangle("frugal.jni.Native", "openResolver")]
pub fn open_resolver<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    facts: JString<'local>,
) -> jlong {
    guarded(env, |env| Ok(into_handle(Resolver::open(&facts.try_to_string(env)?)?)))
}

/// Answers a question about the queues.
#[jni_mangle("frugal.jni.Native")]
pub fn resolve<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
    topic: JString<'local>,
    request: JString<'local>,
) -> JString<'local> {
    on_texts(env, [topic, request], |[topic, request]| {
        // SAFETY: the module's contract.
        unsafe { borrow::<Resolver>(handle) }?.resolve(&topic, &request)
    })
}

/// Frees a resolver. A handle of 0 is ignored.
#[jni_mangle("frugal.jni.Native", "closeResolver")]
pub fn close_resolver<'local>(env: EnvUnowned<'local>, _: JClass<'local>, handle: jlong) {
    // SAFETY: the module's contract.
    guarded(env, |_| unsafe { free::<Resolver>(handle) });
}

/// Makes an empty engine under these settings, and returns its handle.
#[jni_mangle("frugal.jni.Native")]
pub fn open<'local>(env: EnvUnowned<'local>, _: JClass<'local>, facts: JString<'local>) -> jlong {
    guarded(env, |env| {
        let session = Session::open(&facts.try_to_string(env)?)?;
        Ok(into_handle(Mutex::new(Instance { session, batch: Vec::new(), answer: Vec::new() })))
    })
}

/// Hands over `length` words of `batch`. Returns `answer` filled in, or a longer array.
#[jni_mangle("frugal.jni.Native")]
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
        let held = &mut *unsafe { borrow::<Mutex<Instance>>(handle) }?.lock();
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
#[jni_mangle("frugal.jni.Native")]
pub fn suspect<'local>(env: EnvUnowned<'local>, _: JClass<'local>, handle: jlong) -> jlong {
    guarded(env, |_| {
        // SAFETY: the module's contract.
        let suspect = unsafe { borrow::<Mutex<Instance>>(handle) }?.lock().session.suspect();
        Ok(suspect.map_or(NONE, |app| app.0.into()))
    })
}

/// A report on a topic. The request and the answer are JSON.
#[jni_mangle("frugal.jni.Native")]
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
        let report = unsafe { borrow::<Mutex<Instance>>(handle) }?
            .lock()
            .session
            .report(&topic, &request)?;
        Ok(JString::from_str(env, report)?)
    })
}

/// Begins a report that is gathered in slices, and returns its handle.
#[jni_mangle("frugal.jni.Native", "openSurvey")]
pub fn open_survey<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    topic: JString<'local>,
    subject: JString<'local>,
) -> jlong {
    guarded(env, |env| {
        let survey = survey::open(&topic.try_to_string(env)?, &subject.try_to_string(env)?)?;
        Ok(into_handle(OpenSurvey::new(survey)))
    })
}

/// Gathers a survey's next slice, and says whether that completes it.
#[jni_mangle("frugal.jni.Native")]
pub fn gather<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    handle: jlong,
    survey: jlong,
) -> jboolean {
    guarded(env, |_| {
        // SAFETY: the module's contract.
        let (instance, survey) =
            unsafe { (borrow::<Mutex<Instance>>(handle)?, borrow::<OpenSurvey>(survey)?) };
        Ok(instance.lock().session.gather(&mut **survey.lock()))
    })
}

/// What a survey has gathered since this was last called, as JSON. It needs no engine.
#[jni_mangle("frugal.jni.Native", "takeSurvey")]
pub fn take_survey<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    survey: jlong,
) -> JString<'local> {
    guarded(env, |env| {
        // SAFETY: the module's contract.
        let report = unsafe { borrow::<OpenSurvey>(survey) }?.lock().take()?;
        Ok(JString::from_str(env, report)?)
    })
}

/// Frees a survey. A handle of 0 is ignored.
#[jni_mangle("frugal.jni.Native", "closeSurvey")]
pub fn close_survey<'local>(env: EnvUnowned<'local>, _: JClass<'local>, survey: jlong) {
    // SAFETY: the module's contract.
    guarded(env, |_| unsafe { free::<OpenSurvey>(survey) });
}

/// Runs a function from texts to a text. Its error is thrown as it is.
fn on_texts<'local, const N: usize, E: Display>(
    env: EnvUnowned<'local>,
    arguments: [JString<'local>; N],
    function: impl FnOnce([String; N]) -> Result<String, E>,
) -> JString<'local> {
    guarded(env, |env| {
        let mut texts = [const { String::new() }; N];
        for (text, argument) in texts.iter_mut().zip(&arguments) {
            *text = argument.try_to_string(env)?;
        }
        let answer = function(texts).map_err(|error| Failure::Report(error.to_string()))?;
        Ok(JString::from_str(env, answer)?)
    })
}

/// The body of the Scheduler page.
#[jni_mangle("frugal.jni.Native", "drawPage")]
pub fn draw_page<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    request: JString<'local>,
    status: JString<'local>,
    nodes: JString<'local>,
    history: JString<'local>,
    timeline: JString<'local>,
) -> JString<'local> {
    on_texts(env, [request, status, nodes, history, timeline], page::draw)
}

/// Probes this machine again, and returns what the agent is to keep and post.
#[jni_mangle("frugal.jni.Native")]
pub fn probe<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    situation: JString<'local>,
    watch: JString<'local>,
) -> JString<'local> {
    on_texts(env, [situation, watch], |[situation, watch]| agent::probe(&situation, &watch))
}

/// Follows this machine's energy and sets its ceilings. Returns what the agent is to keep and post.
#[jni_mangle("frugal.jni.Native")]
pub fn pace<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    now: jlong,
    setting: JString<'local>,
    pacer: JString<'local>,
    lease: JString<'local>,
) -> JString<'local> {
    on_texts(env, [setting, pacer, lease], |[setting, pacer, lease]| {
        agent::pace(Millis(now.unsigned_abs()), &setting, &pacer, &lease)
    })
}

/// Says what the agent is to do about its class archive.
#[jni_mangle("frugal.jni.Native", "scheduleArchive")]
pub fn schedule_archive<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    look: JString<'local>,
    schedule: JString<'local>,
) -> JString<'local> {
    on_texts(env, [look, schedule], |[look, schedule]| agent::schedule_archive(&look, &schedule))
}

/// Checks a node's post, and returns the part of it that the engine takes.
#[jni_mangle("frugal.jni.Native", "readPost")]
pub fn read_post<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    post: JString<'local>,
) -> JString<'local> {
    on_texts(env, [post], |[post]| agent::read_post(&post).map_err(Failure::Post))
}

/// The advice for a user's job.
#[jni_mangle("frugal.jni.Native")]
pub fn tune<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    user: JString<'local>,
    job: JString<'local>,
    cluster: JString<'local>,
    measures: JString<'local>,
) -> JString<'local> {
    on_texts(env, [user, job, cluster, measures], |[user, job, cluster, measures]| {
        tuning::tune(&user, &job, &cluster, &measures)
    })
}

/// The measures with one more job's outcome.
#[jni_mangle("frugal.jni.Native")]
pub fn measure<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    user: JString<'local>,
    outcome: JString<'local>,
    cluster: JString<'local>,
    measures: JString<'local>,
) -> JString<'local> {
    on_texts(env, [user, outcome, cluster, measures], |[user, outcome, cluster, measures]| {
        tuning::measure(&user, &outcome, &cluster, &measures)
    })
}

/// The text of the file of what is learned.
#[jni_mangle("frugal.jni.Native")]
pub fn store<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    engine: JString<'local>,
    measures: JString<'local>,
) -> JString<'local> {
    on_texts(env, [engine, measures], |[engine, measures]| tuning::store(&engine, &measures))
}

/// Checks such a file's text, and returns what is to be used of it.
#[jni_mangle("frugal.jni.Native")]
pub fn load<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    text: JString<'local>,
) -> JString<'local> {
    on_texts(env, [text], |[text]| tuning::load(&text))
}

/// Checks the text of a stored history, and returns what is to be used of it.
#[jni_mangle("frugal.jni.Native", "loadHistory")]
pub fn load_history<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'local>,
    text: JString<'local>,
) -> JString<'local> {
    on_texts(env, [text], |[text]| tuning::load_history(&text))
}

/// Frees an engine. A handle of 0 is ignored.
#[jni_mangle("frugal.jni.Native")]
pub fn close<'local>(env: EnvUnowned<'local>, _: JClass<'local>, handle: jlong) {
    // SAFETY: the module's contract.
    guarded(env, |_| unsafe { free::<Mutex<Instance>>(handle) });
}
