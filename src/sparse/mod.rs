//! The product of a sparse matrix and a vector, after Youquan Liu's CBrookMatrix of 2003.
//!
//! ```
//! use fragmath::sparse::{SparseMatrix, SparseOptions, generate};
//!
//! let gpu = fragmath::Gpu::headless()?;
//! let mut matrix = SparseMatrix::new(&gpu, &generate::poisson(&[3]), SparseOptions::default())?;
//! let y = matrix.multiply(&[1.0, 1.0, 1.0])?.into_double();
//! assert_eq!(y.as_slice(), Some(&[16.0, 0.0, 16.0][..]));
//! # anyhow::Ok(())
//! ```

mod block;
mod compressed;
mod cut;
mod diagonals;
pub mod generate;
mod layout;
mod operator;
mod pieces;
pub mod reference;
mod slices;
mod vector;

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use ndarray::{Array4, ArrayView2};
use sprs::CsMat;

use crate::pass::{Bands, Gpu, Numbers, Preset, Texture};
pub use layout::Layout;
pub(crate) use operator::Operator;

/// How to store a [`SparseMatrix`]. The default is the tuned preset.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SparseOptions {
    /// How the nonzeros lie in textures.
    pub layout: Layout,
    /// Leave out entries of at most this magnitude. The original fixed it at 10⁻³; here it is 0.
    pub drop_up_to: f64,
}

impl SparseOptions {
    /// The switches of a preset.
    pub fn preset(preset: Preset) -> Self {
        Self {
            layout: Layout::of(preset),
            ..Self::default()
        }
    }
}

/// A matrix that stays on the device, with room for x and for y = A x.
///
/// A zero is no entry, whether it is stored or not: an infinity or a NaN in x reaches only the rows
/// with a nonzero in its column.
pub struct SparseMatrix {
    gpu: Gpu,
    /// The bands of a wide matrix lie one below another.
    operator: Operator,
    bands: Bands,
    /// The textures of x and of y, for each band of x.
    vectors: Vec<[Vec<Texture>; 2]>,
    /// There once x is loaded.
    x_bands: Option<Bands>,
    multiplied: bool,
}

impl SparseMatrix {
    /// Uploads `matrix`, which may have any shape.
    pub fn new(gpu: &Gpu, matrix: &CsMat<f64>, options: SparseOptions) -> Result<Self> {
        let SparseOptions { layout, drop_up_to } = options;
        ensure!(
            drop_up_to >= 0.0,
            "the magnitude up to which entries are dropped cannot be {drop_up_to}"
        );
        let (bands, mut matrix) = (Bands::of_first(matrix.data()), by_rows(matrix));
        let rows = matrix.rows();
        if bands.count() > 1 {
            matrix = Cow::Owned(sprs::vstack(&vec![matrix.view(); bands.count()]));
        }
        let parts: Vec<_> = (0..bands.count()).map(|band| bands.part(band)).collect();
        let entry = |row: usize, _, value: f64| match &parts[..] {
            _ if value.abs() <= drop_up_to => 0.0,
            [whole] => whole(value),
            _ => parts[row / rows](value),
        };
        Ok(Self {
            gpu: gpu.clone(),
            operator: Operator::new(gpu, matrix.view(), layout, entry)?,
            bands,
            vectors: Vec::new(),
            x_bands: None,
            multiplied: false,
        })
    }

    /// Whether the product with `matrix` is better off with
    /// [`expect_small_draws`](crate::pass::expect_small_draws), as measured on llvmpipe.
    pub fn has_small_draws(matrix: &CsMat<f64>) -> bool {
        matrix.nnz() <= 400_000
    }

    fn rows(&self) -> usize {
        self.operator.output.length / self.bands.count()
    }

    /// Uploads the nonzeros of a dense array, which is how the original was given its matrix.
    pub fn from_dense(gpu: &Gpu, dense: ArrayView2<f64>, options: SparseOptions) -> Result<Self> {
        // `CsMat::csr_from_dense` would leave out a NaN.
        let mut nonzeros = sprs::TriMat::new(dense.dim());
        for ((row, column), &value) in dense.indexed_iter().filter(|(_, value)| **value != 0.0) {
            nonzeros.add_triplet(row, column, value);
        }
        Self::new(gpu, &nonzeros.to_csr(), options)
    }

    /// The number of entries on the device.
    pub fn nonzeros(&self) -> usize {
        self.operator.nonzeros
    }

    /// A x: [`load`](Self::load), [`run`](Self::run) and [`read`](Self::read) in one.
    pub fn multiply<T: Copy + Into<f64> + Sync>(&mut self, x: &[T]) -> Result<Numbers> {
        self.load(x)?;
        self.run()?;
        self.read()
    }

    /// Uploads x.
    pub fn load<T: Copy + Into<f64> + Sync>(&mut self, x: &[T]) -> Result<()> {
        let layout = self.operator.input;
        ensure!(
            x.len() == layout.length,
            "the matrix has {} columns, but the vector has {} values",
            layout.length,
            x.len()
        );
        (self.x_bands, self.multiplied) = (None, false);
        let x_bands = self.bands.of_partner(x);
        x_bands.check_can_meet(&self.bands)?;
        self.vectors.truncate(x_bands.count());
        while self.vectors.len() < x_bands.count() {
            let y = self.operator.output.zeros(&self.gpu, "y")?;
            self.vectors.push([layout.zeros(&self.gpu, "x")?, y]);
        }
        for (band, [textures, _]) in self.vectors.iter_mut().enumerate() {
            let part = x_bands.part(band);
            layout.write(textures, |index| part(x[index].into()))?;
        }
        self.x_bands = Some(x_bands);
        Ok(())
    }

    /// Draws the passes of the product, and returns without waiting for them.
    pub fn run(&mut self) -> Result<()> {
        ensure!(self.x_bands.is_some(), "load x before running");
        for [x, y] in &mut self.vectors {
            self.operator.apply(x, y)?;
        }
        self.multiplied = true;
        Ok(())
    }

    /// Waits for the product, and copies it to the host. It is in single precision unless it lies
    /// beyond that range.
    pub fn read(&self) -> Result<Numbers> {
        let x_bands = self.x_bands.as_ref().filter(|_| self.multiplied);
        let x_bands = x_bands.context("run the product before reading it")?;
        let mut sums = self.operator.output.read(&self.vectors[0][1])?;
        for [_, y] in &self.vectors[1..] {
            sums.extend(self.operator.output.read(y)?);
        }
        let parts = (x_bands.count(), 1, self.bands.count(), self.rows());
        let sums = Array4::from_shape_vec(parts, sums)?;
        x_bands.join(&self.bands, sums, &[self.rows()])
    }
}

impl std::fmt::Debug for SparseMatrix {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (rows, columns) = (self.rows(), self.operator.input.length);
        write!(formatter, "SparseMatrix of {rows} × {columns}")
    }
}

/// `matrix` with compressed rows, which it has already unless it has compressed columns.
pub(crate) fn by_rows(matrix: &CsMat<f64>) -> Cow<'_, CsMat<f64>> {
    if matrix.is_csr() {
        Cow::Borrowed(matrix)
    } else {
        Cow::Owned(matrix.to_csr())
    }
}
