//! A draw that has just finished, as a trace or a window sees it.

use anyhow::{Context, Result};

use super::Snapshot;
use crate::gl::{AnyTexture, Blend, DrawCall, InUse, Shape};
use crate::pass::Pass;

/// What [`GpuOptions::on_draw`](crate::GpuOptions::on_draw) is shown.
pub struct Drawn<'a> {
    /// The pass that was drawn.
    pub pass: &'a Pass,
    /// How long it took. The first draw of a pass may include the driver's code generation.
    /// A browser cannot tell, and gives 0.
    pub seconds: f64,
    /// Which texels of the targets are in use, if the draw says.
    pub(in crate::pass) in_use: Option<InUse>,
    pub(in crate::pass) call: &'a DrawCall<'a>,
}

impl Drawn<'_> {
    /// The name in the shader of each texture: the outputs first, then the samplers.
    pub fn variables(&self) -> Vec<&str> {
        let outputs = self.pass.outputs().map(|(name, _)| name);
        let samplers = self.call.inputs.iter().map(|input| input.name.as_str());
        outputs.chain(samplers).collect()
    }

    /// Copies up to `most_samples` texels of the texture at `index` of [`variables`](Self::variables).
    pub fn snapshot(&self, index: usize, most_samples: usize) -> Result<Snapshot> {
        let inputs = self.call.inputs.iter().map(|input| &input.texture);
        let texture = self.call.targets.iter().chain(inputs).nth(index);
        let texture = texture.context("the draw has no such texture")?;
        Snapshot::of(texture, most_samples)
    }

    /// Whether the draw's shapes cover `texel`. A NaN elsewhere in a target is an earlier draw's.
    pub(super) fn covers(&self, [x, y]: [usize; 2]) -> bool {
        self.call.regions.iter().any(|region| {
            let [across, up] = [x.wrapping_sub(region.x), y.wrapping_sub(region.y)];
            across < region.width
                && up < region.height
                && (self.call.shape != Shape::PairTriangle || across < up)
        })
    }

    /// Whether some of what `target` held before may still show.
    pub(super) fn may_leave_texels(&self, target: &AnyTexture) -> bool {
        let call = self.call;
        let covered: usize = call.regions.iter().map(|region| region.texels()).sum();
        let whole = target.size[0] * target.size[1];
        covered < self.in_use.map_or(whole, |part| part.items * part.sections)
            || call.shape == Shape::PairTriangle
            || call.blend != Blend::Replace
            || self.pass.may_skip_texels()
    }
}
