//! A draw that has just finished, as a trace or a window sees it.

use anyhow::{Context, Result};

use super::Snapshot;
use crate::gl::{DrawCall, InUse};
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
}
