//! What the two layouts have in common: rows of A in tiles, and B as panels of passes.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;

use super::block::Block;
use super::options::{MatmulOptions, Sum};
use crate::pass::{Gpu, Pass, Preset, Source, Template, Texture, glsl};

/// B, scaled, as `determinants` matrices of `columns` × `inner`, one after another. Each band
/// of a wide B counts as more determinants.
pub(super) struct Right {
    pub(super) values: Vec<f32>,
    pub(super) determinants: usize,
    /// Its rows, which are the columns of the result.
    pub(super) columns: usize,
    pub(super) inner: usize,
}

impl Right {
    /// The coefficients of a panel for some of the inner dimension.
    pub(super) fn block(&self, panel: &Panel, inner: Range<usize>) -> Block<&[f32]> {
        let first = panel.determinant * self.columns;
        Block {
            values: &self.values,
            stride: self.inner,
            rows: first + panel.columns.start..first + panel.columns.end,
            columns: inner,
        }
    }
}

/// What the passes of either layout are made from.
#[derive(Clone, Copy)]
pub(super) struct Recipe<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) options: &'a MatmulOptions,
    pub(super) right: &'a Right,
    /// Whether the operands hold no infinity or NaN, which spares the shaders some work.
    pub(super) finite: bool,
}

impl Recipe<'_> {
    /// The GLSL for adding and rounding, which every shader pastes.
    pub(super) fn arithmetic(&self) -> Result<Source> {
        Template::new(glsl!("matmul/arithmetic.glsl"))
            .replace("CARRIES_ON", self.options.preset == Preset::Era2005)
            .replace("FINITE", self.finite)
            .replace("HALF", self.options.half)
            .replace("IN_RUNS", self.options.adds_in_runs())
            .replace("KAHAN", self.options.sum == Sum::Kahan)
            .replace("TOGETHER", self.options.sum == Sum::Together)
            .finish()
    }
}

/// How the rows of A are grouped: `[walkers, matrices of a walker, rows of a matrix]`.
pub(super) type Stack = [usize; 3];

/// How much of the product goes into each tile and texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Tiling {
    /// The rows of A in a tile.
    pub(super) rows: usize,
    /// How much of the inner dimension one left texture holds.
    pub(super) inner: usize,
    /// The columns of the result in a panel.
    pub(super) columns: usize,
    /// A tile's size in the left textures.
    pub(super) left: [usize; 2],
    /// A tile's size in the render targets.
    pub(super) sums: [usize; 2],
    /// How many tiles should lie side by side, if the grid is not to be square.
    pub(super) grid_columns: Option<usize>,
}

/// Some columns of one determinant's result, and the passes that sum them.
pub(super) struct Panel {
    pub(super) determinant: usize,
    pub(super) columns: Range<usize>,
    pub(super) targets: usize,
    pub(super) passes: Vec<PanelPass>,
}

/// One pass of a panel.
pub(super) struct PanelPass {
    pub(super) pass: Rc<Pass>,
    /// Which of a batch's left textures it reads.
    pub(super) left: usize,
    /// The coefficients, unless they are pasted, and the first of their texels to read.
    pub(super) coefficients: Option<(Rc<Texture>, usize)>,
    /// The operations of a fragment that the length of the source does not show.
    pub(super) cost: usize,
}
