//! How a draw reads between and beyond the texels of an input.

use anyhow::{Result, ensure};
use glow::HasContext;

use super::{Format, Scalar, Storage};

/// What a sampler gives between the centres of texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    /// The nearest texel.
    #[default]
    Nearest,
    /// A blend of the four nearest. Integers are never blended.
    Linear,
}

/// What a sampler gives beyond the edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Wrap {
    /// The texel at the edge.
    #[default]
    Clamp,
    /// The texture again, as on a torus. It needs a `sampler2D`.
    Repeat,
    /// The texture's mirror image. It needs a `sampler2D`.
    Mirror,
}

/// How one input is read. By default, the nearest texel, clamped to the edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sampling {
    /// Between texels.
    pub filter: Filter,
    /// Beyond the edge.
    pub wrap: Wrap,
}

impl Sampling {
    pub(super) fn parameters(self) -> [(u32, u32); 4] {
        let filter = match self.filter {
            Filter::Nearest => glow::NEAREST,
            Filter::Linear => glow::LINEAR,
        };
        let wrap = match self.wrap {
            Wrap::Clamp => glow::CLAMP_TO_EDGE,
            Wrap::Repeat => glow::REPEAT,
            Wrap::Mirror => glow::MIRRORED_REPEAT,
        };
        [
            (glow::TEXTURE_MIN_FILTER, filter),
            (glow::TEXTURE_MAG_FILTER, filter),
            (glow::TEXTURE_WRAP_S, wrap),
            (glow::TEXTURE_WRAP_T, wrap),
        ]
    }

    /// A sampler object for reading the texture `name`, which the caller deletes.
    pub(super) fn create(
        mut self,
        gl: &glow::Context,
        name: &str,
        format: Format,
    ) -> Result<glow::Sampler> {
        // OpenGL reads zeros where it cannot filter.
        if format.scalar() != Scalar::Float {
            self.filter = Filter::Nearest;
        }
        if self.filter == Filter::Linear {
            check_floats(gl, name, format, "filter", "OES_texture_float_linear")?;
        }
        // SAFETY: the context is current, and the sampler is ours.
        unsafe {
            let sampler = gl.create_sampler().map_err(anyhow::Error::msg)?;
            for (name, value) in self.parameters() {
                gl.sampler_parameter_i32(sampler, name, value as i32);
            }
            Ok(sampler)
        }
    }
}

/// OpenGL ES filters and blends 32-bit floats only with an extension. WebGL leaves out the `GL_`.
pub(super) fn check_floats(
    gl: &glow::Context,
    name: &str,
    format: Format,
    verb: &str,
    extension: &str,
) -> Result<()> {
    let offered = gl.supported_extensions();
    ensure!(
        !gl.version().is_embedded
            || format.storage != Storage::Float32
            || offered.contains(extension)
            || offered.contains(&format!("GL_{extension}")),
        "without {extension}, this device cannot {verb} the 32-bit floats of `{name}`; use half floats"
    );
    Ok(())
}
