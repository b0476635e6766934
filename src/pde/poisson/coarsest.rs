//! The coarsest level, where a pass has so few fragments that only the number of passes matters.
//! One product with the inverse matrix replaces all the levels that would lie below it.

use anyhow::{Context, Result};
use nalgebra::{Cholesky, DMatrix};

use super::lattice::Lattice;
use super::operator::{IsOpen, dense_matrix};
use crate::pass::{Gpu, Limits, Pass, Template, Texture, glsl};

/// The most cells, padding included, for which the inverse is worth making.
const MOST_CELLS: usize = 256;

pub(super) struct Coarsest {
    pass: Pass,
    inverse: Texture,
    solution: Texture,
}

impl Coarsest {
    pub(super) fn can_solve(lattice: &Lattice, limits: Limits) -> bool {
        let [width, height] = lattice.texture_size();
        4 * width * height <= MOST_CELLS.min(limits.texture_side)
    }

    pub(super) fn new(gpu: &Gpu, lattice: &Lattice, is_open: Option<IsOpen>) -> Result<Self> {
        let inverse = invert(dense_matrix(lattice, is_open))?;
        let [width, height] = lattice.texture_size();
        let (texels, across) = (width * height, lattice.cells()[0]);
        let mut cell_at = vec![None; 4 * texels];
        for y in 0..height {
            for (index, columns, half) in lattice.rows_at(y) {
                for x in 0..across {
                    let texel = y * width + columns.start + x / 2;
                    cell_at[4 * texel + 2 * half + x % 2] = Some(index * across + x);
                }
            }
        }
        let entry = |row: usize, column: usize| {
            let cells = cell_at[row].zip(cell_at[column]);
            cells.map_or(0.0, |cells| inverse[cells] as f32)
        };
        let source = Template::new(glsl!("pde/poisson/coarsest.frag")).finish()?;
        Ok(Self {
            pass: gpu.pass("coarsest", &source)?,
            inverse: gpu.texture_from_fn("inverse", [4 * texels, texels], |column, texel| {
                [0, 1, 2, 3].map(|channel| entry(4 * texel + channel, column))
            })?,
            solution: lattice.zeros(gpu, "guess")?,
        })
    }

    pub(super) fn solve(&mut self, rhs: &Texture) -> Result<&Texture> {
        self.pass
            .input("inverse_matrix", &self.inverse)
            .input("rhs", rhs)
            .uniform("size", rhs.size())
            .draw(&mut self.solution)?;
        Ok(&self.solution)
    }
}

/// A region that walls enclose fixes its solution only up to a constant, and its last pivot is zero
/// but for rounding. A slightly smaller diagonal makes sure that pivot is negative, so that it gets replaced.
fn invert(mut matrix: DMatrix<f64>) -> Result<DMatrix<f64>> {
    const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;
    matrix.set_diagonal(&(matrix.diagonal() * (1.0 - ROUNDING)));
    let factors = Cholesky::new_with_substitute(matrix, 1.0);
    Ok(factors
        .context("the coarsest level has no inverse")?
        .inverse())
}
