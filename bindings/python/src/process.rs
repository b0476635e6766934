//! The two events in a process's life that a driver does not survive unaided: fork and exit.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::{self, ThreadId};

use pyo3::exceptions::{PyRuntimeError, PySystemExit};
use pyo3::prelude::*;

/// The process that loaded the driver.
static OWNER: OnceLock<u32> = OnceLock::new();
/// The thread that is ending the interpreter.
static CLOSER: OnceLock<ThreadId> = OnceLock::new();
/// Held while a thread starts the driver.
static DRIVER: Mutex<()> = Mutex::new(());

/// Whether this is a child of the process that loaded the driver.
pub fn is_forked() -> bool {
    OWNER.get().is_some_and(|&pid| pid != std::process::id())
}

/// Whether objects should be left to the operating system, rather than freed.
pub fn is_past_tidying() -> bool {
    CLOSER.get().is_some() || is_forked()
}

/// Ends a daemon thread quietly, once the interpreter is ending.
pub fn check_not_exiting(caller: ThreadId) -> PyResult<()> {
    match CLOSER.get() {
        Some(&closer) if closer != caller => Err(PySystemExit::new_err(())),
        _ => Ok(()),
    }
}

/// A fork copies the driver without its threads, so a call would wait for ever.
pub fn check_not_forked() -> PyResult<()> {
    match is_forked() {
        false => Ok(()),
        true => Err(PyRuntimeError::new_err(
            "this process was forked after fragmath opened a device, and OpenGL does not survive \
             a fork; start processes with multiprocessing.get_context(\"spawn\"), or use threads",
        )),
    }
}

/// Runs `work`, which calls the driver, in such a way that exit waits for it.
pub fn with_driver<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    check_not_forked()?;
    OWNER.get_or_init(std::process::id);
    py.detach(|| {
        let _held = DRIVER.lock().unwrap_or_else(PoisonError::into_inner);
        check_not_exiting(thread::current().id())?;
        Ok(work())
    })
}

/// From now on, only this thread may call the driver.
pub fn begin_exit() {
    CLOSER.get_or_init(|| thread::current().id());
}
