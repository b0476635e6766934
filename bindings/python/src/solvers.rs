//! Sparse systems, and Poisson's equation.

use fragmath::Preset;
use fragmath::pde::poisson::{Poisson, PoissonOptions, Solver};
use fragmath::pde::solve::{self as linear, Method, Precision, Progress, SolveOptions, Tolerance};
use fragmath::sparse::Layout;
use numpy::{PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{Choice, Sparse};
use crate::device::Device;
use crate::solution::fields;
use crate::watch::{Show, Watch};

fn reporter(watch: &Watch) -> impl FnMut(Progress) {
    |Progress {
         iterations,
         residual,
         ..
     }| {
        watch.report(None, || {
            format!("iteration {iterations}, residual {residual:.1e}")
        });
    }
}

#[pyfunction]
pub fn solve<'py>(
    py: Python<'py>,
    choose: &Bound<PyAny>,
    matrix: Sparse,
    b: PyReadonlyArray1<f64>,
    tol: Option<f64>,
    method: Option<Choice<Method>>,
    max_iterations: Option<usize>,
    preset: Choice<Preset>,
    layout: Option<Choice<Layout>>,
    show: Show,
) -> PyResult<Bound<'py, PyDict>> {
    let (matrix, b, preset) = (matrix.0, b.as_slice()?, SolveOptions::preset(preset.0));
    let options = SolveOptions {
        method: method.map(|choice| choice.0),
        tolerance: tol.map_or(preset.tolerance, Tolerance::Strict),
        max_iterations: max_iterations.unwrap_or(preset.max_iterations),
        layout: layout.map_or(preset.layout, |choice| choice.0),
    };
    let link = Device::chosen(choose, options.has_small_draws(&matrix))?;
    let (method, solution) = link.run(py, show, |residents, watch| {
        linear::solve(&residents.gpu, &matrix, b, options, reporter(watch))
    })?;
    fields(py, solution, Some(method.to_string()))
}

#[pyfunction]
pub fn poisson<'py>(
    py: Python<'py>,
    choose: &Bound<PyAny>,
    f: PyReadonlyArrayDyn<f64>,
    tol: Option<f64>,
    solver: Choice<Solver>,
    precision: Choice<Precision>,
    preset: Choice<Preset>,
    show: Show,
) -> PyResult<Bound<'py, PyDict>> {
    let options = PoissonOptions {
        solver: solver.0,
        precision: precision.0,
        tolerance: tol.map_or(PoissonOptions::default().tolerance, Tolerance::Strict),
        preset: preset.0,
    };
    let f = f.as_array();
    let link = Device::chosen(choose, Poisson::has_small_draws(f.shape()))?;
    let solution = link.run(py, show, |residents, watch| {
        Poisson::new(&residents.gpu, f.shape(), options)?.solve(&f, reporter(watch))
    })?;
    fields(py, solution, Some(options.solver.to_string()))
}
