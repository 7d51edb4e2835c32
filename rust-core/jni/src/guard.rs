//! The one place where errors and panics become Java exceptions.

use std::cell::Cell;
use std::num::TryFromIntError;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use frugal_scheduler::config::ConfigError;
use jni::errors::ThrowRuntimeExAndDefault;
use jni::strings::JNIString;
use jni::{Env, EnvUnowned, jni_str};
use thiserror::Error;

use crate::wire::Malformed;

/// Why a native method threw.
#[derive(Debug, Error)]
pub enum Failure {
    #[error("{0}")]
    Config(#[from] ConfigError),
    #[error("{0}")]
    Panic(String),
    #[error("the engine is closed")]
    Closed,
    #[error("{0}")]
    Report(String),
    #[error("malformed batch: {0}")]
    Batch(#[from] Malformed),
    #[error("malformed argument: {0}")]
    Argument(#[from] TryFromIntError),
    #[error("malformed facts: {0}")]
    Facts(#[from] serde_json::Error),
    #[error("malformed post: {0}")]
    Post(#[from] frugal_node::post::Unsound),
    #[error("JNI call failed: {0}")]
    Jni(#[from] jni::errors::Error),
}

/// Runs the body of a native method, and throws `EngineException` if it fails or panics.
pub fn guarded<'local, T: Default + 'local>(
    mut env: EnvUnowned<'local>,
    body: impl FnOnce(&mut Env<'local>) -> Result<T, Failure>,
) -> T {
    let outcome = env.with_env(|env| {
        catching(|| body(env)).or_else(|failure| {
            if !env.exception_check() {
                let message = JNIString::new(failure.to_string());
                env.throw_new(jni_str!("frugal/jni/EngineException"), message)?;
            }
            Err(jni::errors::Error::JavaException)
        })
    });
    // This policy leaves a pending exception as it is.
    outcome.resolve::<ThrowRuntimeExAndDefault>()
}

thread_local! {
    static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) };
}

/// Only a panic hook learns a panic's location. It belongs to this library's own copy of the
/// standard library, so other native code in the process is not affected.
fn catching<T>(body: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| panic::set_hook(Box::new(|info| LAST_PANIC.set(info.to_string()))));

    // Java closes an engine that has panicked, so nothing relies on its half-changed state.
    panic::catch_unwind(AssertUnwindSafe(body))
        .unwrap_or_else(|_| Err(Failure::Panic(LAST_PANIC.take().replace('\n', " "))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_one_line_with_its_place_and_its_message() {
        let failure = catching::<()>(|| panic!("out of\nbounds")).unwrap_err().to_string();
        // The hook would hide the other tests' messages.
        drop(panic::take_hook());
        assert!(failure.contains("guard.rs:") && failure.ends_with("out of bounds"), "{failure}");
    }
}
