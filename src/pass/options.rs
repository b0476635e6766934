//! The choices that apply to every pass.

use anyhow::Result;

use super::{Api, Drawn, ShaderCache, Trace};

/// Which design of a kernel to use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Preset {
    /// The layouts and passes of the original programs.
    #[strum(to_string = "2005")]
    #[cfg_attr(feature = "cli", value(name = "2005"))]
    Era2005,
    /// The fastest way we know with the same means.
    #[default]
    #[strum(to_string = "tuned")]
    Tuned,
}

impl Preset {
    /// Both presets, the older first.
    pub const ALL: [Self; 2] = [Self::Era2005, Self::Tuned];
}

/// How fragment shaders are run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
pub enum Backend {
    /// By drawing.
    #[default]
    Fragment,
    /// By wrapping the same text in a compute shader, which needs OpenGL 4.3.
    Compute,
}

/// How to set up a [`Gpu`](super::Gpu).
///
/// Like every struct of options here, it gains fields in new releases. Name those that you change,
/// and end with `..Default::default()`.
#[derive(Clone, Debug)]
pub struct GpuOptions {
    /// A device's id or part of its name, from [`devices`](super::devices). By default, the
    /// environment variable `FRAGMATH_DEVICE`; without that, hardware is preferred to software.
    pub device: Option<String>,
    /// Which OpenGL to use. By default, the one that `FRAGMATH_API` names; without that, desktop
    /// OpenGL if the device has it, and otherwise OpenGL ES.
    pub api: Option<Api>,
    /// Refuse a software renderer.
    pub require_hardware: bool,
    /// How shaders are run.
    pub backend: Backend,
    /// Pretend that textures can be no wider or higher than this.
    pub max_texture_size: Option<usize>,
    /// Pretend that a pass can draw to no more textures than this, which must be at least 4.
    pub max_render_targets: Option<usize>,
    /// Cut draws to about this many operations, if that is below the usual limit.
    pub max_draw_operations: Option<usize>,
    /// Cover targets with an oversized triangle, not a quad (`USE_TRIANGLES`).
    pub use_triangles: bool,
    /// Wait for the GPU after each pass (`INT_FINISHES`).
    pub finish_each_pass: bool,
    /// Where sources and compiled programs are saved, if anywhere.
    pub cache: Option<ShaderCache>,
    /// Load compiled programs from the cache, as well as saving them (`REUSE_SHADERS`).
    pub reuse_shaders: bool,
    /// How many compiled passes to keep in memory, so that making one of them again costs nothing.
    pub kept_passes: usize,
    /// Where to record the draws. By default, the folder in `FRAGMATH_TRACE`, if that is set.
    pub trace: Option<Trace>,
    /// Called after each draw, which then waits for the GPU.
    pub on_draw: Option<fn(&Drawn) -> Result<()>>,
}

impl Default for GpuOptions {
    fn default() -> Self {
        Self {
            device: std::env::var("FRAGMATH_DEVICE")
                .ok()
                .filter(|name| !name.is_empty()),
            api: None,
            require_hardware: false,
            backend: Backend::default(),
            max_texture_size: None,
            max_render_targets: None,
            max_draw_operations: None,
            use_triangles: true,
            finish_each_pass: false,
            cache: ShaderCache::of_user(),
            reuse_shaders: true,
            kept_passes: 0,
            trace: std::env::var_os("FRAGMATH_TRACE")
                .filter(|folder| !folder.is_empty())
                .map(Trace::new),
            on_draw: None,
        }
    }
}
