//! How a draw writes to a target.

use anyhow::{Result, ensure};
use glow::HasContext;

use super::sampling::check_floats;
use super::{AnyTexture, Scalar};

/// How a fragment's output meets the value that its texel already has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Blend {
    /// It takes that value's place.
    #[default]
    Replace,
    /// The two are added.
    Add,
    /// The lesser stays, channel by channel.
    Min,
    /// The greater stays, channel by channel.
    Max,
}

impl Blend {
    /// Runs `draw` with this blending, and turns it off again.
    pub(super) fn around(
        self,
        gl: &glow::Context,
        targets: &[&AnyTexture],
        draw: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let equation = match self {
            Self::Replace => return draw(),
            Self::Add => glow::FUNC_ADD,
            Self::Min => glow::MIN,
            Self::Max => glow::MAX,
        };
        for target in targets {
            ensure!(
                target.format.scalar() == Scalar::Float,
                "OpenGL does not blend integers, which `{}` holds",
                target.name
            );
            check_floats(gl, &target.name, target.format, "blend", "EXT_float_blend")?;
        }
        // SAFETY: the context is current.
        unsafe {
            gl.enable(glow::BLEND);
            gl.blend_equation(equation);
            gl.blend_func(glow::ONE, glow::ONE);
        }
        let drawn = draw();
        // SAFETY: the context is current.
        unsafe { gl.disable(glow::BLEND) };
        drawn
    }
}
