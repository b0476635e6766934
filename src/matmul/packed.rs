//! The layout of 2005: a 2 × 2 block in each texel of A, B and C.
//!
//! ```text
//!   one texel        a walker's tile of A       its tile in target (w, h), of 2 × 2 targets
//!                    ┌───────────────┐
//!   row 2i+1  b a    │ matrix 1      │          ┌────────┐
//!   row 2i    r g    ├───────────────┤ ⌈m/2⌉    │matrix 1│ part h of its rows,
//!                    │ matrix 0      │          ├────────┤ part w of its columns
//!                    └─────⌈k/2⌉─────┘          │matrix 0│
//!                                               └────────┘
//! ```
//!
//! B is one such matrix. A step multiplies a texel of A by a texel of B, transposed:
//! `a.xxzz * b.xzxz + a.yyww * b.ywyw`.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;

use super::block::{Block, chunks, even_length};
use super::options::{LOOPS_OF_2005, MatmulOptions, Mrt, Sum};
use super::panel::{Panel, PanelPass, Recipe, Right, Stack, Tiling};
use super::quads::{self, TURN_STEPS};
use crate::pass::{
    Gpu, Legend, Limits, Preset, Rgba, Scale, SharedPasses, Source, Template, Values, glsl,
};

/// The height in fragments of a tile that is not a walker's.
const TILE_LINES: usize = 16;

/// The most texels along a side of a coefficient texture.
const LONGEST_SIDE: usize = 2048;

/// A dispatch may have this grid of targets, which needs a third fewer fetches than eight do. Its
/// fragments are half as many, so only a result of `LARGE_RESULT` entries keeps a GPU busy with it.
const LARGE_GRID: Mrt = Mrt {
    width: 4,
    height: 4,
};
const LARGE_RESULT: usize = 1 << 22;

/// Up to this many passes get a shader each, as in 2005. More share one, and are told where to start.
const OWN_SHADERS: usize = 4;

/// The steps written out inside a tuned loop, whose every turn costs llvmpipe a save of each sum.
const TUNED_STRIDE: usize = 4;

/// The steps in a run. Its 32 terms make the error of a thousand the least: 65 roundings, or 3.9e-6.
const RUN_STEPS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Packed {
    pub(super) tiling: Tiling,
    mrt: Mrt,
    /// The rows in each matrix of a tile.
    matrix_rows: usize,
    loops_per_pass: usize,
    /// Whether the fragments of a quad share their fetches.
    in_quads: bool,
}

/// What tells the shader of one pass from another's.
struct Variant {
    start: Option<usize>,
    loops: usize,
    adds_to_earlier: bool,
    is_last: bool,
}

impl Packed {
    pub(super) fn new(gpu: &Gpu, options: &MatmulOptions, right: &Right, stack: Stack) -> Self {
        let limits = gpu.limits();
        let side = limits.texture_side.min(LONGEST_SIDE);
        let walker_tiles = Self::of_walkers(limits, options, right, stack);
        if let (Preset::Era2005, Some(packed)) = (options.preset, walker_tiles) {
            return packed;
        }
        let (all_rows, steps) = (stack.iter().product(), right.inner.div_ceil(2));
        let is_large = right.columns.saturating_mul(all_rows) >= LARGE_RESULT;
        let options = &match is_large && options.may_take(LARGE_GRID.targets(), gpu) {
            true => MatmulOptions {
                mrt: LARGE_GRID,
                ..*options
            },
            false => *options,
        };
        let lines = TILE_LINES.min(side / options.mrt.height);
        let in_quads = side == LONGEST_SIDE && quads::sharing_pays(gpu, options, right, all_rows);
        let rows = even_length(all_rows, 2 * options.mrt.height * lines);
        if !in_quads {
            let width = even_length(steps, side);
            return Self::with_tiles(limits, options, right, [1, rows], width);
        }
        // Tiles are padded to whole quads, and rows to whole turns.
        let rows = rows.next_multiple_of(4 * options.mrt.height);
        let width = TURN_STEPS * even_length(steps.div_ceil(TURN_STEPS), side / TURN_STEPS);
        let mut packed = Self::with_tiles(limits, options, right, [1, rows], width);
        packed.tiling.sums[0] = packed.tiling.sums[0].next_multiple_of(2);
        packed.tiling.columns = 2 * options.mrt.width * packed.tiling.sums[0];
        Self { in_quads, ..packed }
    }

    /// The layout with each walker whole in one tile, if that fits a texture.
    pub(super) fn of_walkers(
        limits: Limits,
        options: &MatmulOptions,
        right: &Right,
        [_, matrices, rows]: Stack,
    ) -> Option<Self> {
        let width = right.inner.div_ceil(2);
        let packed = Self::with_tiles(limits, options, right, [matrices, rows], width);
        let fits = |side: &usize| *side <= limits.texture_side;
        packed.tiling.left.iter().all(fits).then_some(packed)
    }

    fn with_tiles(
        limits: Limits,
        options: &MatmulOptions,
        right: &Right,
        [matrices, matrix_rows]: [usize; 2],
        width: usize,
    ) -> Self {
        let mrt = options.mrt;
        let widest = limits.texture_side.min(LONGEST_SIDE) / mrt.width;
        let delta_w = even_length(right.columns.div_ceil(2 * mrt.width), widest);
        let delta_h = matrix_rows.div_ceil(2 * mrt.height);
        let usual_loops = if options.unroll { LOOPS_OF_2005 } else { width };
        let loops_per_pass = options.loops_per_pass.unwrap_or(usual_loops);
        Self {
            tiling: Tiling {
                rows: matrices * matrix_rows,
                inner: 2 * width,
                columns: 2 * mrt.width * delta_w,
                left: [width, matrices * matrix_rows.div_ceil(2)],
                sums: [delta_w, matrices * delta_h],
                grid_columns: None,
            },
            mrt,
            matrix_rows,
            loops_per_pass: loops_per_pass.min(limits.loop_iterations),
            in_quads: false,
        }
    }

    /// The lines of one matrix in a left texture, and in a target.
    fn matrix_lines(&self) -> (usize, usize) {
        let lines = self.matrix_rows.div_ceil(2);
        (lines, lines.div_ceil(self.mrt.height))
    }

    pub(super) fn add_passes(&self, recipe: Recipe, panels: &mut [Panel]) -> Result<()> {
        let Recipe {
            gpu,
            options,
            right,
            ..
        } = recipe;
        let own_shaders = options.preset == Preset::Era2005
            && right.inner <= 2 * self.loops_per_pass * OWN_SHADERS;
        let mut shared = SharedPasses::default();
        for panel in panels {
            panel.targets = self.mrt.targets();
            for (left, inner) in chunks(right.inner, self.tiling.inner).enumerate() {
                let block = right.block(panel, inner.clone());
                let size = [self.tiling.left[0], self.tiling.columns / 2];
                let mut coefficients = gpu.texture("B", size)?;
                coefficients.explain(legend_of_right(panel.columns.clone(), inner.clone()));
                coefficients.write_rows_in_parallel(|y, texels| {
                    block.copy_pair(2 * y, usize::MAX, Scale::ONE, texels);
                })?;
                let coefficients = Rc::new(coefficients);
                for loops in chunks(inner.len().div_ceil(2), self.loops_per_pass) {
                    let variant = Variant {
                        start: own_shaders.then_some(loops.start),
                        loops: loops.len(),
                        adds_to_earlier: !panel.passes.is_empty(),
                        is_last: inner.start + 2 * loops.end >= right.inner,
                    };
                    let name = format!("multiply {} pass {}", self.mrt, panel.passes.len());
                    panel.passes.push(PanelPass {
                        pass: shared.pass(gpu, &name, &self.source(recipe, variant)?)?,
                        left,
                        coefficients: Some((Rc::clone(&coefficients), loops.start)),
                        cost: 16 * panel.targets * loops.len(),
                    });
                }
            }
        }
        Ok(())
    }

    fn source(&self, recipe: Recipe, variant: Variant) -> Result<Source> {
        let Recipe { gpu, options, .. } = recipe;
        if self.in_quads {
            return quads::source(recipe, self.tiling, variant.loops, variant.adds_to_earlier);
        }
        let (mrt, (left_height, delta_h)) = (self.mrt, self.matrix_lines());
        // A loop in a loop costs llvmpipe a fifth of its speed, so there a turn is a whole run.
        let turn_is_a_run = gpu.device().software && options.adds_in_runs();
        let stride = match options.preset {
            Preset::Era2005 => 1,
            Preset::Tuned if turn_is_a_run => quickest_run(variant.loops),
            Preset::Tuned => TUNED_STRIDE,
        };
        let unrolled = if options.unroll {
            variant.loops
        } else {
            variant.loops % stride
        };
        let target = |index: usize| {
            Values::new()
                .replace("ROW", index / mrt.width)
                .replace("COLUMN", index % mrt.width)
        };
        let looped = variant.loops - unrolled;
        let run = |steps: Range<usize>| {
            Values::new()
                .replace("FIRST", looped + steps.start)
                .replace("STEPS", steps.len())
        };
        // In 2005 the last pass dropped its compensation, and only the others applied theirs.
        let corrects =
            options.sum == Sum::Kahan && !(options.preset == Preset::Era2005 && variant.is_last);
        let start = variant.start.map(|start| start.to_string());
        Template::new(glsl!("matmul/packed.frag"))
            .replace("ARITHMETIC", recipe.arithmetic()?)
            .replace("MRT_W", mrt.width)
            .replace("MRT_H", mrt.height)
            .list("TARGETS", (0..mrt.targets()).map(target))
            .replace(
                "EARLIER",
                usize::from(variant.adds_to_earlier) * mrt.targets(),
            )
            .replace("DELTA_W", self.tiling.sums[0])
            .replace("DELTA_H", delta_h)
            .replace("LEFT_WIDTH", self.tiling.left[0])
            .replace("LEFT_HEIGHT", left_height)
            .replace("START", start.as_deref().unwrap_or("first_step"))
            .replace("LOOPED", looped)
            .replace("STRIDE", stride)
            .replace("RUN_IS_A_LOOP", options.adds_in_runs() && !turn_is_a_run)
            .replace("RUN_STEPS", RUN_STEPS)
            .list("RUNS", chunks(unrolled, RUN_STEPS).map(run))
            .replace("FENCED", options.unroll)
            .replace("CORRECTS", corrects)
            .finish()
    }

    pub(super) fn pack<T: Copy + Into<f64>>(
        &self,
        rows: &Block<&[T]>,
        scale: Scale,
        line: usize,
        texels: &mut [Rgba],
    ) {
        let (lines, _) = self.matrix_lines();
        let first = line / lines * self.matrix_rows;
        rows.copy_pair(
            first + 2 * (line % lines),
            first + self.matrix_rows,
            scale,
            texels,
        );
    }

    /// The row and column, within a tile's part of A or of one `target` of C, that a channel holds.
    pub(super) fn element(
        &self,
        target: Option<usize>,
        [x, line]: [usize; 2],
        channel: usize,
    ) -> Option<[usize; 2]> {
        let (left_lines, sum_lines) = self.matrix_lines();
        let lines = target.map_or(left_lines, |_| sum_lines);
        let target = target.unwrap_or(0);
        let row = 2 * (target / self.mrt.width * lines + line % lines) + channel / 2;
        let column = 2 * (target % self.mrt.width * self.tiling.sums[0] + x) + channel % 2;
        (row < self.matrix_rows).then_some([line / lines * self.matrix_rows + row, column])
    }

    pub(super) fn unpack(
        &self,
        target: usize,
        line: usize,
        texels: &[Rgba],
        rows: &mut Block<&mut [f32]>,
    ) {
        let (_, lines) = self.matrix_lines();
        let first = line / lines * self.matrix_rows;
        let top = 2 * (target / self.mrt.width * lines + line % lines);
        let column = 2 * (target % self.mrt.width) * texels.len();
        for half in (0..2).filter(|half| top + half < self.matrix_rows) {
            let pairs = texels.iter().map(|texel| texel.as_chunks::<2>().0[half]);
            rows.set_row(first + top + half, column, pairs);
        }
    }
}

/// The length of run that leaves the least to compile: one turn of the loop, and the steps left over.
/// The shortest, of 24 terms, gives a thousand terms 66 roundings.
fn quickest_run(steps: usize) -> usize {
    let lengths = (RUN_STEPS * 3 / 4..=RUN_STEPS).rev();
    (lengths.min_by_key(|length| length + steps % length)).unwrap_or(RUN_STEPS)
}

fn legend_of_right(rows: Range<usize>, columns: Range<usize>) -> Legend {
    let legend = Legend::new("The right operand of C = A·Bᵀ. A texel is a 2 × 2 block");
    legend.elements("B", move |[x, y], channel| {
        let row = rows.start + 2 * y + channel / 2;
        let column = columns.start + 2 * x + channel % 2;
        (row < rows.end && column < columns.end).then_some([row, column])
    })
}
