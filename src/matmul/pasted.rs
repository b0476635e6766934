//! The layout for coefficients that are pasted into the source: a row of A for each fragment.
//!
//! ```text
//!   a tile of A, here of two rows p and q           its tile in target t
//!   ┌───────┬───────┬───────┬───────┬───┐           ┌────────────┬────────────┐
//!   │ p 0…3 │ q 0…3 │ p 4…7 │ q 4…7 │ … │           │ p 4t…4t+3  │ q 4t…4t+3  │
//!   └───────┴───────┴───────┴───────┴───┘           └────────────┴────────────┘
//! ```
//!
//! With eight targets, one fetch then feeds 128 multiply-adds, where a 2 × 2 block feeds 11. Each
//! pass has its own left texture and its own shader.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;

use super::block::{Block, chunks, even_length};
use super::options::MatmulOptions;
use super::panel::{Panel, PanelPass, Recipe, Right, Tiling};
use crate::pass::{Gpu, Rgba, Scale, Source, Template, Values, glsl};

/// How the work is cut up for a kind of device.
struct Sizing {
    /// The most multiply-adds in a pass.
    products: usize,
    /// The most fetches in a pass.
    fetches: usize,
    /// The fetches in a run, whose terms each sum takes at once while it is in a register.
    run_fetches: usize,
    /// The fragments that lie side by side in a tile.
    lanes: usize,
    grid_columns: Option<usize>,
}

/// Longer shaders outgrow a GPU's instruction cache. Fragments that run in step want neighbouring texels.
const HARDWARE: Sizing = Sizing {
    products: 4400,
    fetches: 72,
    run_fetches: 8,
    lanes: 32,
    grid_columns: None,
};

/// A dispatch has the whole chip, and so waits for memory. The longest shaders that still fit the
/// instruction cache write the sums and read them again least often.
const DISPATCHED: Sizing = Sizing {
    products: 7000,
    ..HARDWARE
};

/// With more outputs, A is read less often, but passes are shorter and the sums are read more often.
const DISPATCHED_TARGETS: usize = 10;

/// On a CPU, writing the sums and reading them again costs more than a long shader does. Four texels
/// fill a cache line. llvmpipe gives its threads 64 × 64 fragments at a time, so narrow targets share
/// the work most evenly.
const SOFTWARE: Sizing = Sizing {
    products: 16_000,
    fetches: 144,
    run_fetches: 6,
    lanes: 4,
    grid_columns: Some(4),
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pasted {
    pub(super) tiling: Tiling,
    run_fetches: usize,
}

impl Pasted {
    pub(super) fn new(gpu: &Gpu, options: &MatmulOptions, right: &Right) -> Self {
        let side = gpu.limits().texture_side;
        let (sizing, targets) = if gpu.device().software {
            (SOFTWARE, options.mrt.targets())
        } else if options.may_take(DISPATCHED_TARGETS, gpu) {
            (DISPATCHED, DISPATCHED_TARGETS)
        } else {
            (HARDWARE, options.mrt.targets())
        };
        let columns = 4 * even_length(right.columns.div_ceil(4), targets);
        let usual = sizing.fetches.min(sizing.products / (4 * columns));
        let most = options
            .loops_per_pass
            .map_or(usual, |loops| loops.div_ceil(2));
        let fetches = even_length(right.inner.div_ceil(4), most.min(side));
        let lanes = sizing.lanes.min(side / fetches);
        let tiling = Tiling {
            rows: lanes,
            inner: 4 * fetches,
            columns,
            left: [lanes * fetches, 1],
            sums: [lanes, 1],
            grid_columns: sizing.grid_columns,
        };
        Self {
            tiling,
            run_fetches: sizing.run_fetches,
        }
    }

    pub(super) fn add_passes(&self, recipe: Recipe, panels: &mut [Panel]) -> Result<()> {
        let Recipe { gpu, right, .. } = recipe;
        for (number, panel) in panels.iter_mut().enumerate() {
            panel.targets = panel.columns.len().div_ceil(4);
            for (left, inner) in chunks(right.inner, self.tiling.inner).enumerate() {
                let source = self.source(recipe, &right.block(panel, inner), left > 0)?;
                let name = format!("multiply pasted panel {number} pass {left}");
                panel.passes.push(PanelPass {
                    pass: Rc::new(gpu.pass(&name, &source)?),
                    left,
                    coefficients: None,
                    cost: 0,
                });
            }
        }
        Ok(())
    }

    fn source(
        &self,
        recipe: Recipe,
        coefficients: &Block<&[f32]>,
        adds_to_earlier: bool,
    ) -> Result<Source> {
        let targets = coefficients.rows.len().div_ceil(4);
        let fetches = coefficients.columns.len().div_ceil(4);
        let mut rows = vec![vec![[0.0; 4]; fetches]; 4 * targets];
        for (index, row) in rows.iter_mut().enumerate() {
            coefficients.copy_row(index, Scale::ONE, row.iter_mut());
        }
        // Bn holds the factors of a fetch's nth number, one for each of a target's four columns.
        let products = |fetch: usize, rows: &[Vec<Rgba>]| {
            (0..4).fold(Values::new(), |values, n| {
                let factors: Rgba = std::array::from_fn(|column| rows[column][fetch][n]);
                values.replace(&format!("B{n}"), factors)
            })
        };
        let run = |run: Range<usize>| {
            let fetches = run
                .clone()
                .map(|fetch| Values::new().replace("FETCH", fetch));
            let sum = |rows| {
                Values::new().list("PRODUCTS", run.clone().map(|fetch| products(fetch, rows)))
            };
            Values::new()
                .list("FETCHES", fetches)
                .list("SUMS", rows.chunks(4).map(sum))
        };
        Template::new(glsl!("matmul/pasted.frag"))
            .replace("ARITHMETIC", recipe.arithmetic()?)
            .replace("FINITE", recipe.finite)
            .replace("HALF", recipe.options.half)
            .replace("FENCED", !recipe.gpu.device().software)
            .replace("EARLIER", usize::from(adds_to_earlier) * targets)
            .replace("TARGETS", targets)
            .replace("LANES", self.tiling.sums[0])
            .replace("LEFT_WIDTH", self.tiling.left[0])
            .list("RUNS", chunks(fetches, self.run_fetches).map(run))
            .finish()
    }

    pub(super) fn pack<T: Copy + Into<f64>>(
        &self,
        rows: &Block<&[T]>,
        scale: Scale,
        texels: &mut [Rgba],
    ) {
        let count = self.tiling.rows;
        for row in 0..count {
            rows.copy_row(row, scale, texels[row..].iter_mut().step_by(count));
        }
    }

    /// The row and column, within a tile's part of A or of one `target` of C, that a channel holds.
    pub(super) fn element(&self, target: Option<usize>, x: usize, channel: usize) -> [usize; 2] {
        let lanes = self.tiling.rows;
        [x % lanes, 4 * target.unwrap_or(x / lanes) + channel]
    }

    pub(super) fn unpack(target: usize, texels: &[Rgba], rows: &mut Block<&mut [f32]>) {
        for (row, &texel) in texels.iter().enumerate() {
            rows.set_row(row, 4 * target, [texel]);
        }
    }
}
