//! A solver's result, as Python is given it.

use fragmath::ndarray::Array1;
use fragmath::pde::solve::Solution;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// Those of Python's `Solution`.
pub fn fields<'py, X: IntoPyArray>(
    py: Python<'py>,
    solution: Solution<X>,
    method: Option<String>,
) -> PyResult<Bound<'py, PyDict>> {
    let fields = PyDict::new(py);
    let history = Array1::from_iter(
        solution
            .history
            .iter()
            .flat_map(|point| [point.iterations as f64, point.residual]),
    );
    fields.set_item("x", solution.x.into_pyarray(py))?;
    fields.set_item("method", method)?;
    fields.set_item("residual", solution.residual)?;
    fields.set_item("backward_error", solution.backward_error)?;
    fields.set_item("iterations", solution.iterations)?;
    fields.set_item("rounds", solution.rounds)?;
    fields.set_item("history", history.into_pyarray(py))?;
    Ok(fields)
}
