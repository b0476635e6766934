//! What a device can do at once.

use glow::HasContext;

use super::{Api, Device};

/// The bounds that work is split to fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Limits {
    /// The longest side of a texture, in texels.
    pub texture_side: usize,
    /// The most textures that the rasteriser can draw to in one pass.
    pub render_targets: usize,
    /// The same, or more on the compute backend, which writes its outputs without render targets.
    pub outputs: usize,
    /// The most textures that one pass can read.
    pub inputs: usize,
    /// The most loop iterations that a fragment may run, over all its loops together.
    pub loop_iterations: usize,
    /// Roughly the most operations that go to the driver as one draw.
    pub draw_operations: usize,
    /// The most texels to put in one texture of a batch.
    pub batch_texels: usize,
}

/// llvmpipe ends every loop of a shader, without an error, once they have run 65,535 iterations
/// between them. Half of that leaves room for the loops that a compiler adds.
const LOOP_ITERATIONS: usize = 32_000;

/// Watchdogs reset a GPU that spends two seconds in one draw. This takes a slow one half of that.
/// A 32-bit host, such as a browser, cannot count that far.
const DRAW_OPERATIONS: usize = 1 << if usize::BITS > 32 { 33 } else { 31 };

/// This is 64 MiB of RGBA. Larger batches are drawn no faster.
const BATCH_TEXELS: usize = 1 << 22;

impl Limits {
    /// Asks the current context, and admits to no more than `api` pretends to have.
    pub(super) fn query(gl: &glow::Context, device: &Device, api: Option<Api>) -> Self {
        // SAFETY: each of these names is one integer wherever it is asked for.
        let get = |name| unsafe { gl.get_parameter_i32(name) }.max(0) as usize;
        let mut texture_side = get(glow::MAX_TEXTURE_SIZE);
        if !device.es {
            texture_side = texture_side.min(get(glow::MAX_RECTANGLE_TEXTURE_SIZE));
        }
        let (most_targets, most_inputs) = match api {
            Some(Api::Gl41) => (8, 16),
            Some(Api::Es30) => (4, 16),
            _ => (usize::MAX, usize::MAX),
        };
        let targets = get(glow::MAX_DRAW_BUFFERS).min(get(glow::MAX_COLOR_ATTACHMENTS));
        let render_targets = targets.min(most_targets);
        Self {
            texture_side,
            render_targets,
            outputs: render_targets,
            inputs: get(glow::MAX_TEXTURE_IMAGE_UNITS).min(most_inputs),
            loop_iterations: LOOP_ITERATIONS,
            draw_operations: DRAW_OPERATIONS,
            batch_texels: BATCH_TEXELS,
        }
    }
}
