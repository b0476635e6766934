//! The library's errors as Python's.

use std::io;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::solution;

pyo3::create_exception!(
    fragmath._native,
    Unsolved,
    PyValueError,
    "A missed tolerance. Its arguments are the message and the best solution's fields."
);

/// What the system refused is an `OSError`, and everything else a `ValueError`.
pub fn to_python(py: Python, error: anyhow::Error) -> PyErr {
    let message = format!("{error:#}");
    let of_system = (error.chain().filter_map(|cause| cause.downcast_ref()))
        .find(|cause: &&io::Error| cause.raw_os_error().is_some());
    if let Some(cause) = of_system {
        return io::Error::new(cause.kind(), message).into();
    }
    match error.downcast::<fragmath::pde::solve::Unsolved>() {
        Ok(unsolved) => match solution::fields(py, unsolved.best, None) {
            Ok(best) => Unsolved::new_err((message, best.unbind())),
            Err(error) => error,
        },
        Err(_) => PyValueError::new_err(message),
    }
}

/// For a panic, whose own message is on stderr already.
pub fn internal() -> PyErr {
    PyRuntimeError::new_err("fragmath has failed, through a fault of its own; please report it")
}

/// Runs `work`, which needs no device, without the GIL.
pub fn detached<T: Send>(
    py: Python,
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    py.detach(work).map_err(|error| to_python(py, error))
}
