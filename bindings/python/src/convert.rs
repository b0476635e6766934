//! Values on their way in and out. Arrays arrive aligned, in C order and in the machine's byte order.

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use fragmath::ndarray::ArrayViewD;
use fragmath::pass::Numbers;
use fragmath::pipeline::Array;
use fragmath::sprs::{CsMat, TriMat};
use numpy::{
    Complex32, Complex64, Element, IntoPyArray, PyArrayDyn, PyArrayMethods, PyReadonlyArray1,
    PyReadonlyArrayDyn,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::detached;

/// One of an option's values, spelt as on the command line.
pub struct Choice<T>(pub T);

impl<T: ValueEnum> FromPyObject<'_, '_> for Choice<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let word = object.str()?;
        T::from_str(word.to_str()?, true).map(Self).map_err(|_| {
            let values = T::value_variants().iter().filter_map(T::to_possible_value);
            let names: Vec<_> = values.map(|value| value.get_name().to_owned()).collect();
            PyValueError::new_err(format!("`{word}` is not one of {}", names.join(", ")))
        })
    }
}

/// An array that is borrowed from NumPy, not copied.
pub enum Floats<'py> {
    Single(PyReadonlyArrayDyn<'py, f32>),
    Double(PyReadonlyArrayDyn<'py, f64>),
}

/// The same, which can go to another thread.
pub enum FloatsView<'a> {
    Single(ArrayViewD<'a, f32>),
    Double(ArrayViewD<'a, f64>),
}

impl<'py> FromPyObject<'_, 'py> for Floats<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(match borrowed(&object)? {
            Some(array) => Self::Single(array),
            None => Self::Double(object.extract()?),
        })
    }
}

impl Floats<'_> {
    pub fn view(&self) -> FloatsView<'_> {
        match self {
            Self::Single(array) => FloatsView::Single(array.as_array()),
            Self::Double(array) => FloatsView::Double(array.as_array()),
        }
    }
}

/// `object`, if it is an array of `T`.
pub fn borrowed<'py, T: Element>(
    object: &Bound<'py, PyAny>,
) -> PyResult<Option<PyReadonlyArrayDyn<'py, T>>> {
    let array = object.cast::<PyArrayDyn<T>>().ok();
    Ok(array.map(|array| array.try_readonly()).transpose()?)
}

/// A copy of `object` for a pipeline to own.
pub fn owned_array(object: &Bound<PyAny>) -> PyResult<Array> {
    macro_rules! try_as {
        ($($element:ty),*) => {$(
            if let Some(array) = borrowed::<$element>(object)? {
                return Ok(array.as_array().to_owned().into());
            }
        )*};
    }
    try_as!(f32, i32, u32, Complex32, Complex64);
    let array: PyReadonlyArrayDyn<f64> = object.extract()?;
    Ok(array.as_array().to_owned().into())
}

/// Hands the memory of `array` over to NumPy.
pub fn to_numpy(py: Python, array: impl Into<Array>) -> Bound<PyAny> {
    match array.into() {
        Array::Float(array) => array.into_pyarray(py).into_any(),
        Array::Double(array) => array.into_pyarray(py).into_any(),
        Array::Int(array) => array.into_pyarray(py).into_any(),
        Array::Uint(array) => array.into_pyarray(py).into_any(),
        Array::Complex(array) => array.into_pyarray(py).into_any(),
        Array::DoubleComplex(array) => array.into_pyarray(py).into_any(),
    }
}

/// The result of a kernel.
pub struct Product(pub Numbers);

impl<'py> IntoPyObject<'py> for Product {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = std::convert::Infallible;

    fn into_pyobject(self, py: Python<'py>) -> Result<Self::Output, Self::Error> {
        Ok(to_numpy(py, self.0))
    }
}

/// A matrix from its shape and SciPy's compressed rows: `indptr`, `indices` and `data`.
pub struct Sparse(pub CsMat<f64>);

impl FromPyObject<'_, '_> for Sparse {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let (shape, starts, columns, values): (
            _,
            Bound<PyAny>,
            Bound<PyAny>,
            PyReadonlyArray1<f64>,
        ) = object.extract()?;
        let (starts, columns) = (indices(&starts)?, indices(&columns)?);
        let values = values.as_slice()?;
        detached(object.py(), || compressed(shape, starts, columns, values)).map(Self)
    }
}

/// A negative index becomes a huge one, which is refused later.
fn indices(object: &Bound<PyAny>) -> PyResult<Vec<usize>> {
    if let Some(narrow) = borrowed::<i32>(object)? {
        return Ok(narrow.as_slice()?.iter().map(|&i| i as usize).collect());
    }
    let wide: PyReadonlyArray1<i64> = object.extract()?;
    Ok(wide.as_slice()?.iter().map(|&i| i as usize).collect())
}

/// SciPy allows a row to be in any order and to repeat a column, whose entries then add up.
fn compressed(
    shape: (usize, usize),
    starts: Vec<usize>,
    columns: Vec<usize>,
    values: &[f64],
) -> Result<CsMat<f64>> {
    const DAMAGED: &str = "the index arrays of the sparse matrix do not fit its shape and its data";
    ensure!(
        starts.len() == shape.0 + 1 && starts[0] == 0 && starts.is_sorted(),
        DAMAGED
    );
    let (starts, columns, values) = match CsMat::try_new(shape, starts, columns, values.to_vec()) {
        Ok(matrix) => return Ok(matrix),
        Err((starts, columns, values, _)) => (starts, columns, values),
    };
    let mut entries = TriMat::new(shape);
    for (row, ends) in starts.windows(2).enumerate() {
        for index in ends[0]..ends[1] {
            let column = columns.get(index).filter(|&&column| column < shape.1);
            let (&column, &value) = column.zip(values.get(index)).context(DAMAGED)?;
            entries.add_triplet(row, column, value);
        }
    }
    Ok(entries.to_csr())
}
