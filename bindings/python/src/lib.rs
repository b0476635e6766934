//! `fragmath._native`: the library's public API, as the Python package calls it.
//!
//! The package in `python/fragmath` has the names, defaults and docstrings, and puts arrays in order.
//! This half takes each call to the thread of its device, and holds no numerics.

#![expect(
    clippy::too_many_arguments,
    reason = "Python's keyword arguments arrive one by one"
)]

mod convert;
mod device;
mod draw;
mod errors;
mod fluid;
mod kernels;
mod link;
mod optimize;
mod pass;
mod pipeline;
mod process;
mod sampling;
mod solution;
mod solvers;
mod sources;
mod template;
mod texture;
mod trace;
mod watch;
mod wavefunction;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        device::{Device, devices},
        errors::Unsolved,
        fluid::Fluid,
        kernels::{Matmul, SparseMatrix},
        link::prepare_for_exit,
        optimize::optimize,
        pass::Pass,
        pipeline::Run,
        sampling::qmc,
        solvers::{poisson, solve},
        template::{Source, fill},
        texture::Texture,
        trace::Trace,
        wavefunction::Wavefunction,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
