//! The matrix A of one level. It is never stored: `operator.glsl` works it out from a few numbers.

use anyhow::Result;
use nalgebra::DMatrix;

use super::lattice::Lattice;
use crate::pass::{Draw, Gpu, Pass, Texture};

/// Whether anything can cross the low face along an axis (0 or 1) of a cell of the finest level.
/// It is also asked about the cells just past the high edges. Beyond an open edge the solution is zero.
pub(in crate::pde) type IsOpen<'a> = &'a dyn Fn(usize, [usize; 2]) -> bool;

/// What `operator.glsl` takes for a face that is wholly open.
const OPEN: usize = 64;

pub(super) struct Operator {
    pub(super) lattice: Lattice,
    openings: Option<Texture<[i32; 4]>>,
}

impl Operator {
    pub(super) fn new(gpu: &Gpu, lattice: Lattice, is_open: Option<IsOpen>) -> Result<Self> {
        let openings = is_open.map(|is_open| {
            let of_cell = |cell| i32::from_le_bytes(openings(&lattice, cell, is_open));
            gpu.texture_from_fn("openings", lattice.texture_size(), |x, y| {
                [0, 1, 2, 3].map(|i| of_cell([2 * x + i % 2, 2 * y + i / 2]))
            })
        });
        let openings = openings.transpose()?;
        Ok(Self { lattice, openings })
    }

    /// Starts a draw of a pass that has `operator.glsl` in it.
    pub(super) fn begin<'a>(&'a self, pass: &'a Pass) -> Draw<'a> {
        let couplings = [0, 1, 2].map(|axis| self.lattice.couplings(axis));
        let last_cell = self.lattice.cells().map(|count| count as f32 - 1.0);
        let draw = pass
            .uniform("tiling", self.lattice.tiling().map(|count| count as f32))
            .uniform("last_cell", last_cell)
            .uniform("first_coupling", couplings.map(|[first, ..]| first))
            .uniform("inner_coupling", couplings.map(|[_, inner, _]| inner))
            .uniform("last_coupling", couplings.map(|[.., last]| last));
        match &self.openings {
            Some(openings) => draw.input("openings", openings),
            None => draw,
        }
    }
}

/// The whole matrix of a small level, for cells numbered with x changing fastest.
pub(super) fn dense_matrix(lattice: &Lattice, is_open: Option<IsOpen>) -> DMatrix<f64> {
    let cells @ [across, up, slices] = lattice.cells();
    let (count, steps) = (across * up * slices, [1, across, across * up]);
    let mut matrix = DMatrix::zeros(count, count);
    for row in 0..count {
        let cell = [0, 1, 2].map(|axis| row / steps[axis] % cells[axis]);
        let openings = is_open.map(|is_open| openings(lattice, [cell[0], cell[1]], is_open));
        for face in 0..6 {
            let (axis, is_high) = (face / 2, face % 2 == 1);
            let [first, inner, last] = lattice.couplings(axis);
            let (neighbour, coupling) = match is_high {
                false if cell[axis] == 0 => (None, first),
                false => (Some(row - steps[axis]), inner),
                true if cell[axis] + 1 == cells[axis] => (None, last),
                true => (Some(row + steps[axis]), inner),
            };
            let open = openings.and_then(|openings| openings.get(face).copied());
            let coupling = coupling * open.map_or(1.0, |open| f64::from(open) / OPEN as f64);
            matrix[(row, row)] += coupling;
            if let Some(column) = neighbour {
                matrix[(row, column)] = -coupling;
            }
        }
    }
    matrix
}

/// How open the west, east, south and north faces of a cell are.
fn openings(lattice: &Lattice, cell: [usize; 2], is_open: IsOpen) -> [u8; 4] {
    let edge = |axis: usize, index: usize| (index * lattice.stride[axis]).min(lattice.nodes[axis]);
    let face = |axis: usize, side: usize| {
        let across = edge(axis, cell[axis] + side);
        let along = edge(1 - axis, cell[1 - axis])..edge(1 - axis, cell[1 - axis] + 1);
        let finest = along.map(|along| [[across, along], [along, across]][axis]);
        let open = finest.filter(|&cell| is_open(axis, cell)).count();
        // Rounding up keeps the narrowest gap from closing.
        (open * OPEN).div_ceil(lattice.stride[1 - axis]) as u8
    };
    [face(0, 0), face(0, 1), face(1, 0), face(1, 1)]
}
