//! NumPy's `.npy` files: real numbers of any of its types, in either order and either byte order.

mod header;
mod long_double;
mod source;

use std::path::Path;

use anyhow::{Context, Result};
use ndarray::{ArrayBase, ArrayD, Data, Dimension};
use ndarray_npy::{WritableElement, WriteNpyExt};

use crate::atomic::write_atomically;
pub use crate::pass::Numbers;
pub(super) use source::{Input, Source};

/// Reads an array in double precision and row-major order.
pub fn read(path: impl AsRef<Path>) -> Result<ArrayD<f64>> {
    read_numbers(path).map(Numbers::into_double)
}

/// Reads an array in row-major order, without widening single precision.
pub fn read_numbers(path: impl AsRef<Path>) -> Result<Numbers> {
    let path = path.as_ref();
    let numbers = Source::open(path).and_then(Source::numbers);
    numbers.with_context(|| format!("cannot read {}", path.display()))
}

/// Writes `numbers` to `path` in their own precision, whole or not at all.
pub fn write_numbers(path: impl AsRef<Path>, numbers: &Numbers) -> Result<()> {
    match numbers {
        Numbers::Single(array) => write(path, array),
        Numbers::Double(array) => write(path, array),
    }
}

/// Writes `array` to `path`, whole or not at all.
pub fn write<S, D>(path: impl AsRef<Path>, array: &ArrayBase<S, D>) -> Result<()>
where
    S: Data<Elem: WritableElement>,
    D: Dimension,
{
    write_atomically(path, |writer| Ok(array.write_npy(writer)?))
}
