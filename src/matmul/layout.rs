//! The choice between the two layouts.

use std::ops::Range;

use anyhow::Result;

use super::block::{Block, chunks};
use super::options::{Coefficients, MatmulOptions, Sum};
use super::packed::Packed;
use super::panel::{Panel, Recipe, Right, Stack, Tiling};
use super::pasted::Pasted;
use crate::pass::{Backend, Gpu, Grid, Legend, Rgba, Scale};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    Packed(Packed),
    Pasted(Pasted),
}

impl Layout {
    pub(super) fn choose(gpu: &Gpu, options: &MatmulOptions, right: &Right, stack: Stack) -> Self {
        let pasted = match options.coefficients {
            Coefficients::Auto => pasting_pays(gpu, options, right, stack.iter().product()),
            chosen => chosen == Coefficients::Pasted,
        };
        if pasted {
            Self::Pasted(Pasted::new(gpu, options, right))
        } else {
            Self::Packed(Packed::new(gpu, options, right, stack))
        }
    }

    pub(super) fn tiling(&self) -> Tiling {
        match self {
            Self::Packed(packed) => packed.tiling,
            Self::Pasted(pasted) => pasted.tiling,
        }
    }

    /// Compiles the passes, and uploads the coefficients that are not pasted.
    pub(super) fn panels(&self, recipe: Recipe) -> Result<Vec<Panel>> {
        let right = recipe.right;
        let of_determinant = |determinant| {
            chunks(right.columns, self.tiling().columns).map(move |columns| Panel {
                determinant,
                columns,
                targets: 0,
                passes: Vec::new(),
            })
        };
        let mut panels: Vec<_> = (0..right.determinants).flat_map(of_determinant).collect();
        match self {
            Self::Packed(packed) => packed.add_passes(recipe, &mut panels)?,
            Self::Pasted(pasted) => pasted.add_passes(recipe, &mut panels)?,
        }
        Ok(panels)
    }

    /// Fills one line of texels of the tile that holds `rows` of A.
    pub(super) fn pack<T: Copy + Into<f64>>(
        &self,
        rows: &Block<&[T]>,
        scale: Scale,
        line: usize,
        texels: &mut [Rgba],
    ) {
        match self {
            Self::Packed(packed) => packed.pack(rows, scale, line, texels),
            Self::Pasted(pasted) => pasted.pack(rows, scale, texels),
        }
    }

    /// Which elements of A, or of one `target` of C, lie where in a `grid` of tiles that holds
    /// these `rows` and `columns`.
    pub(super) fn legend(
        self,
        target: Option<usize>,
        grid: Grid,
        [rows, columns]: [Range<usize>; 2],
    ) -> Legend {
        let tiling = self.tiling();
        let (array, role, tile_size) = match target {
            None => ("A", "left operand", tiling.left),
            Some(_) => ("C", "sums so far", tiling.sums),
        };
        let texel = match self {
            Self::Packed(_) => "A texel is a 2 × 2 block",
            Self::Pasted(_) => "A texel is four numbers of a row, and B is pasted into the shader",
        };
        let legend = Legend::new(format!("The {role} of C = A·Bᵀ. {texel}")).tiles(tile_size);
        legend.elements(array, move |texel, channel| {
            let (tile, place) = grid.locate(texel, tile_size)?;
            let [row, column] = match self {
                Self::Packed(packed) => packed.element(target, place, channel)?,
                Self::Pasted(pasted) => pasted.element(target, place[0], channel),
            };
            let [row, column] = [
                rows.start + tile * tiling.rows + row,
                columns.start + column,
            ];
            (row < rows.end && column < columns.end).then_some([row, column])
        })
    }

    /// Copies one line of a tile of one target to `rows` of the result.
    pub(super) fn unpack(
        &self,
        target: usize,
        line: usize,
        texels: &[Rgba],
        rows: &mut Block<&mut [f32]>,
    ) {
        match self {
            Self::Packed(packed) => packed.unpack(target, line, texels, rows),
            Self::Pasted(_) => Pasted::unpack(target, texels, rows),
        }
    }
}

/// Whether pasting saves more time than compiling takes.
///
/// Both grow with the size of B, so what decides is how many rows are multiplied in all.
fn pasting_pays(gpu: &Gpu, options: &MatmulOptions, right: &Right, rows: usize) -> bool {
    // With fewer rows the device idles; with more coefficients, compiling takes minutes.
    const FEWEST_ROWS: usize = 1 << 12;
    const MOST_COEFFICIENTS: usize = 1 << 18;
    let rows_to_repay = match (gpu.device().software, gpu.options().backend) {
        (true, _) => 1 << 24,
        (false, Backend::Fragment) => 1 << 26,
        (false, Backend::Compute) => 1 << 30,
    };
    // Kahan sums and half precision are bound by arithmetic, which pasting does not lessen.
    let plain = options.sum != Sum::Kahan && !options.half;
    plain
        && rows >= FEWEST_ROWS
        && right.values.len() <= MOST_COEFFICIENTS
        && rows.saturating_mul(options.expected_runs) >= rows_to_repay
}
