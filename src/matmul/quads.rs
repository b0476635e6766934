//! A way to draw the packed layout in which the four fragments of a quad share their fetches.
//!
//! A fetch costs llvmpipe as much as thirty multiply-adds, so halving them is worth a longer shader.
//! A GPU has too few registers for the 128 sums that each fragment then holds.

use anyhow::Result;

use super::options::MatmulOptions;
use super::panel::{Recipe, Right, Tiling};
use crate::pass::{Backend, Gpu, Source, Template, Values, glsl};

/// The steps in one fragment's run. With more, the loop outgrows a CPU's cache of instructions.
const RUN_STEPS: usize = 3;

/// The steps that a quad takes in one turn of its loop. Rows are padded with zeros to whole turns.
pub(super) const TURN_STEPS: usize = 4 * RUN_STEPS;

/// Whether the device can share fetches, and a product with this many `rows` gains by it.
pub(super) fn sharing_pays(gpu: &Gpu, options: &MatmulOptions, right: &Right, rows: usize) -> bool {
    // Less work does not repay compiling, and a thinner matrix is mostly padding.
    const FEWEST_PRODUCTS: usize = 1 << 29;
    const SHORTEST_SIDE: usize = 64;
    let device = gpu.device();
    // Before OpenGL 4.5, a derivative may be taken from one row of a quad for both.
    let has_fine_derivatives =
        gpu.options().backend == Backend::Fragment && !device.es && device.api_version >= [4, 5];
    let has_usual_passes = !options.unroll && options.loops_per_pass.is_none();
    let products = right.values.len().saturating_mul(rows);
    device.software
        && has_fine_derivatives
        && has_usual_passes
        && options.adds_in_runs()
        && rows.min(right.columns).min(right.inner) >= SHORTEST_SIDE
        && products.saturating_mul(options.expected_runs) >= FEWEST_PRODUCTS
}

/// The shader of a pass of `loops` steps. A tile of the targets must hold whole quads.
pub(super) fn source(
    recipe: Recipe,
    tiling: Tiling,
    loops: usize,
    adds_to_earlier: bool,
) -> Result<Source> {
    let mrt = recipe.options.mrt;
    let target = |index: usize| {
        let (row, column) = (2 * (index / mrt.width), 2 * (index % mrt.width));
        Values::new()
            .replace("LOW", row)
            .replace("HIGH", row + 1)
            .replace("WEST", column)
            .replace("EAST", column + 1)
    };
    Template::new(glsl!("matmul/quads.frag"))
        .replace("ARITHMETIC", recipe.arithmetic()?)
        .list("TARGETS", (0..mrt.targets()).map(target))
        .replace("EARLIER", usize::from(adds_to_earlier) * mrt.targets())
        .replace("ROWS", 2 * mrt.height)
        .replace("COLUMNS", 2 * mrt.width)
        .replace("DELTA_W", tiling.sums[0])
        .replace("DELTA_H", tiling.sums[1])
        .replace("LEFT_WIDTH", tiling.left[0])
        .replace("LEFT_HEIGHT", tiling.left[1])
        .replace("LOOPS", loops)
        .replace("RUN_STEPS", RUN_STEPS)
        .finish()
}
