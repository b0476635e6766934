//! Reading the data of a `.npy` file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use bytemuck::Pod;
use half::f16;
use ndarray::{ArrayD, IxDyn, ShapeBuilder};
use ndarray_npy::npy::header::Header;

use super::header::{self, type_code};
use super::long_double::{from_long_double, within_range};
use crate::pass::{Numbers, zeros};

/// How much is converted at a time.
const CHUNK_BYTES: usize = 1 << 18;

/// Where the bytes come from.
pub(in crate::formats) trait Input: Read {
    /// As [`Read::read_exact`], for a source whose length is known. Nothing is read afterwards.
    fn read_rest(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.read_exact(bytes)
    }
}

impl Input for &[u8] {}

impl Input for File {
    /// A cached file comes no faster than one core can copy it, so each core takes a part.
    #[cfg(unix)]
    fn read_rest(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        use std::io::Seek;
        use std::os::unix::fs::FileExt;

        const PART_BYTES: usize = 1 << 24;
        let start = self.stream_position()?;
        let parts = crate::parallel::fill_chunks(bytes, PART_BYTES, |index, part| {
            self.read_exact_at(part, start + (index * PART_BYTES) as u64)
        });
        parts.into_iter().collect()
    }
}

/// A file whose header has been read.
pub(in crate::formats) struct Source<R> {
    file: R,
    header: Header,
    pub(in crate::formats) descriptor: String,
    pub(in crate::formats) big_endian: bool,
    /// What follows the header; unknown for a pipe.
    data_bytes: Option<u64>,
}

impl Source<File> {
    pub(in crate::formats) fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let found = file.metadata()?;
        Self::new(file, found.is_file().then_some(found.len()))
    }
}

impl<R: Input> Source<R> {
    pub(in crate::formats) fn new(mut file: R, length: Option<u64>) -> Result<Self> {
        let (header, header_bytes) = header::read(&mut file)?;
        let data_bytes = length.map(|length| length.saturating_sub(header_bytes));
        let descriptor = header.type_descriptor.as_string().cloned();
        let descriptor = descriptor.context("its header names no element type")?;
        Ok(Self {
            file,
            header,
            big_endian: descriptor.starts_with('>'),
            descriptor,
            data_bytes,
        })
    }

    pub(in crate::formats) fn numbers(self) -> Result<Numbers> {
        use Numbers::{Double, Single};
        let descriptor = self.descriptor.clone();
        Ok(match type_code(&descriptor) {
            "f2" => Single(self.array(|b| f16::from_le_bytes(b).to_f32())?),
            "f4" => Single(self.floats(f32::from_le_bytes)?),
            "f8" => Double(self.floats(f64::from_le_bytes)?),
            "f12" => Double(within_range(self.array(from_long_double::<12>)?)?),
            "f16" => Double(within_range(self.array(from_long_double::<16>)?)?),
            "b1" => Double(self.array(|[byte]| f64::from(byte != 0))?),
            "i1" => Double(self.array(|b| i8::from_le_bytes(b).into())?),
            "i2" => Double(self.array(|b| i16::from_le_bytes(b).into())?),
            "i4" => Double(self.array(|b| i32::from_le_bytes(b).into())?),
            "i8" => Double(self.array(|b| i64::from_le_bytes(b) as f64)?),
            "u1" => Double(self.array(|b| u8::from_le_bytes(b).into())?),
            "u2" => Double(self.array(|b| u16::from_le_bytes(b).into())?),
            "u4" => Double(self.array(|b| u32::from_le_bytes(b).into())?),
            "u8" => Double(self.array(|b| u64::from_le_bytes(b) as f64)?),
            other => {
                let kind = match other.chars().next() {
                    Some('c' | 'F' | 'D' | 'G') => "complex numbers",
                    Some('O') => "Python objects",
                    Some('S' | 'U') => "text",
                    _ => "elements of an unsupported type",
                };
                bail!("it holds {kind} ({descriptor:?}); save real numbers, such as float64")
            }
        })
    }

    /// Converts the data a chunk at a time, so that no second copy of it is ever held.
    pub(in crate::formats) fn array<T: Clone, const WIDTH: usize>(
        mut self,
        from_little_endian: impl Fn([u8; WIDTH]) -> T,
    ) -> Result<ArrayD<T>> {
        let bytes = self.checked_bytes(WIDTH)?;
        let mut values = Vec::new();
        if self.data_bytes.is_some() {
            let reserved = values.try_reserve_exact(bytes / WIDTH);
            reserved.with_context(|| self.promise(bytes))?;
        }
        let mut buffer = vec![0; CHUNK_BYTES.min(bytes)];
        for start in (0..bytes).step_by(CHUNK_BYTES) {
            let chunk = &mut buffer[..CHUNK_BYTES.min(bytes - start)];
            let filled = self.file.read_exact(chunk);
            filled.with_context(|| format!("it is truncated: {}", self.promise(bytes)))?;
            let (elements, _) = chunk.as_chunks_mut::<WIDTH>();
            if self.big_endian {
                elements.iter_mut().for_each(|element| element.reverse());
            }
            values.extend(elements.iter().copied().map(&from_little_endian));
        }
        self.shaped(values)
    }

    /// The same for a type that needs no conversion as a rule, and can be read straight into place.
    fn floats<T: Pod, const WIDTH: usize>(
        mut self,
        from_little_endian: impl Fn([u8; WIDTH]) -> T,
    ) -> Result<ArrayD<T>> {
        if self.big_endian || cfg!(target_endian = "big") || self.data_bytes.is_none() {
            return self.array(from_little_endian);
        }
        let bytes = self.checked_bytes(WIDTH)?;
        let mut values = zeros(bytes / WIDTH)
            .with_context(|| format!("{}, and they do not fit in memory", self.promise(bytes)))?;
        self.file.read_rest(bytemuck::cast_slice_mut(&mut values))?;
        self.shaped(values)
    }

    /// The size of the data for elements of `width` bytes, unless the file is known to have another.
    fn checked_bytes(&self, width: usize) -> Result<usize> {
        let shape = &self.header.shape;
        let bytes = (shape.iter()).try_fold(width, |bytes, &length| bytes.checked_mul(length));
        let bytes = bytes.with_context(|| format!("its shape {shape:?} is impossibly large"))?;
        if let Some(present) = self.data_bytes {
            let promise = self.promise(bytes);
            ensure!(
                present >= bytes as u64,
                "it is truncated: {promise}, but it has {present}"
            );
            ensure!(
                present == bytes as u64,
                "{promise}, but it has {present}; save one array to a file"
            );
        }
        Ok(bytes)
    }

    fn promise(&self, bytes: usize) -> String {
        format!(
            "its shape {:?} needs {bytes} bytes of data",
            self.header.shape
        )
    }

    /// The file's values in its shape, and in row-major order.
    fn shaped<T: Clone>(&self, values: Vec<T>) -> Result<ArrayD<T>> {
        let shape = IxDyn(&self.header.shape).set_f(self.header.layout.is_fortran());
        let array = ArrayD::from_shape_vec(shape, values)?;
        if array.is_standard_layout() {
            return Ok(array);
        }
        Ok(array.as_standard_layout().into_owned())
    }
}
