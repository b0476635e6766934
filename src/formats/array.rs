//! A pipeline's arrays as `.npy` files, real or complex.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use ndarray_npy::WriteNpyExt;
use num_complex::Complex;

use super::npy::{Input, Source};
use super::write_atomically;
use crate::pipeline::Array;

/// Reads a `.npy` file.
pub fn read(path: impl AsRef<Path>) -> Result<Array> {
    let path = path.as_ref();
    let array = Source::open(path).and_then(array);
    array.with_context(|| format!("cannot read {}", path.display()))
}

/// The same from the bytes of such a file.
pub fn decode(bytes: &[u8]) -> Result<Array> {
    array(Source::new(bytes, Some(bytes.len() as u64))?)
}

/// Writes a `.npy` file, whole or not at all.
pub fn write(path: impl AsRef<Path>, array: &Array) -> Result<()> {
    write_atomically(path, |file| encode(array, file))
}

/// Gives the bytes of such a file to `writer`.
pub fn encode(array: &Array, writer: impl Write) -> Result<()> {
    Ok(match array {
        Array::Float(array) => array.write_npy(writer),
        Array::Double(array) => array.write_npy(writer),
        Array::Int(array) => array.write_npy(writer),
        Array::Uint(array) => array.write_npy(writer),
        Array::Complex(array) => array.write_npy(writer),
        Array::DoubleComplex(array) => array.write_npy(writer),
    }?)
}

fn array(source: Source<impl Input>) -> Result<Array> {
    // A big-endian element has had all its bytes reversed, which also swaps its two parts.
    let (re, im) = if source.big_endian { (1, 0) } else { (0, 1) };
    macro_rules! complex {
        ($part:ty, $bytes:literal) => {
            source.array(|bytes: [u8; $bytes]| {
                let part = |index: usize| <$part>::from_le_bytes(bytes.as_chunks().0[index]);
                Complex::new(part(re), part(im))
            })
        };
    }
    Ok(
        match source.descriptor.trim_start_matches(['<', '>', '=']) {
            "c8" | "F" | "complex64" => complex!(f32, 8)?.into(),
            "c16" | "D" | "complex128" | "complex" => complex!(f64, 16)?.into(),
            _ => source.numbers()?.into(),
        },
    )
}
