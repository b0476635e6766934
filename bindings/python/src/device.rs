//! Opening devices.

use std::path::PathBuf;
use std::sync::Arc;

use fragmath::pass::{self, ShaderCache};
use fragmath::{Api, Backend, Gpu, GpuOptions};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde_json::json;

use crate::convert::Choice;
use crate::link::Link;
use crate::process;
use crate::trace::Trace;

/// Enough for all the passes of several different jobs.
const KEPT_PASSES: usize = 256;

#[pyclass(frozen, module = "fragmath._native")]
pub struct Device(Arc<Link>);

#[pymethods]
impl Device {
    #[new]
    fn new(
        py: Python,
        device: Option<String>,
        api: Option<Choice<Api>>,
        backend: Choice<Backend>,
        require_hardware: bool,
        max_texture_size: Option<usize>,
        max_render_targets: Option<usize>,
        cache_dir: Option<PathBuf>,
        trace: Option<PyRef<Trace>>,
    ) -> PyResult<Self> {
        let usual = GpuOptions::default();
        let options = GpuOptions {
            device: device.or(usual.device),
            api: api.map(|api| api.0),
            backend: backend.0,
            require_hardware,
            max_texture_size,
            max_render_targets,
            cache: cache_dir.map(ShaderCache::at).or(usual.cache),
            kept_passes: KEPT_PASSES,
            trace: trace.map(|trace| trace.0.clone()).or(usual.trace),
            ..usual
        };
        let needs_no_choice =
            options.device.is_none() && max_texture_size.or(max_render_targets).is_none();
        match Link::open(py, || Gpu::new(options)) {
            // The fault is then the machine's, and not the caller's.
            Err(error) if needs_no_choice && error.is_instance_of::<PyValueError>(py) => {
                Err(PyRuntimeError::new_err(error.value(py).to_string()))
            }
            opened => opened.map(Self),
        }
    }

    /// The same again, through llvmpipe's second display.
    fn twin(&self, py: Python) -> PyResult<Self> {
        let (device, options) = self.0.run(py, None, |residents, _| {
            Ok((
                residents.gpu.device().clone(),
                residents.gpu.options().clone(),
            ))
        })?;
        Link::open(py, move || Gpu::twin(&device, options)).map(Self)
    }

    /// The device, its limits and its counts of programs, as JSON.
    fn describe(&self, py: Python) -> PyResult<String> {
        self.0.run(py, None, |residents, _| {
            let gpu = &residents.gpu;
            let programs = gpu.program_counts();
            Ok(
                json!({"device": gpu.device(), "limits": gpu.limits(), "programs": programs})
                    .to_string(),
            )
        })
    }

    fn finish(&self, py: Python) -> PyResult<()> {
        self.0.run(py, None, |residents, _| residents.gpu.finish())
    }
}

impl Device {
    pub fn link(&self) -> &Arc<Link> {
        &self.0
    }

    /// The device that `choose`, a Python function, gives for a job with or without small draws.
    pub fn chosen(choose: &Bound<PyAny>, has_small_draws: bool) -> PyResult<Arc<Link>> {
        let device = choose.call1((has_small_draws,))?;
        Ok(Arc::clone(&device.cast::<Self>()?.get().0))
    }
}

/// The devices that start, as JSON.
#[pyfunction]
pub fn devices(py: Python) -> PyResult<String> {
    let list = || {
        let found = pass::devices()
            .into_iter()
            .flat_map(|listing| listing.found);
        json!(Vec::from_iter(found.map(|(device, _)| device))).to_string()
    };
    // The caller's thread may have a context of its own, which must stay current.
    let listed = process::with_driver(py, || std::thread::spawn(list).join())?;
    listed.map_err(|_| crate::errors::internal())
}
