//! The rendering toolkit, with which the kernels and your own passes are written.
//!
//! A [`Gpu`] makes [`Texture`]s, and compiles a [`Template`] into a [`Pass`]. Drawing the pass runs
//! its fragment shader once for each texel of the target. A pass cannot read what it writes, so an
//! iteration alternates between the two sides of a [`PingPong`].
//!
//! A [`Shader`] is somebody's text in any dialect, which needs no template.

mod automatic;
mod backend;
mod cache;
mod canary;
mod compile;
mod cover;
mod dialect;
mod draw;
mod gpu;
mod kept;
mod literal;
mod log;
mod options;
mod ping_pong;
mod program;
mod range;
mod reduce;
mod shader;
mod shared;
mod split;
mod stage_timer;
mod stream;
mod submit;
mod targets;
mod template;
mod timer;
mod trace;
mod variables;
mod varyings;
mod words;

pub(crate) use crate::gl::zeros;
pub use crate::gl::{
    AnyTexture, Api, Blend, Device, DeviceListing, Filter, Format, Legend, Limits, Primitive,
    Region, Rgba, Sampling, Scalar, Shape, Storage, Texel, Texture, Uniform, Worker, Wrap, devices,
    expect_small_draws,
};
#[cfg(feature = "window")]
pub use crate::gl::{Event, Key, Screen};
pub use cache::{CacheEntry, ShaderCache};
pub use cover::Cover;
pub(crate) use cover::Section;
pub use draw::Draw;
pub use gpu::{Gpu, ProgramCounts};
pub use literal::Literal;
pub use options::{Backend, GpuOptions, Preset};
pub use ping_pong::PingPong;
pub use program::Pass;
pub use range::Numbers;
pub(crate) use range::{Bands, Scale};
pub use reduce::{Combine, Reduction};
pub use shader::Shader;
pub(crate) use shared::SharedPasses;
pub use split::{Grid, spans};
pub use stage_timer::StageTime;
pub use stream::Stream;
pub use targets::Targets;
pub use template::{Source, Template, Values};
pub use timer::Timing;
pub use trace::{Channel, Drawn, Finding, Snapshot, Trace};
pub use variables::{Role, Variable};

/// The text of a file in `glsl/`, embedded at build time.
///
/// Its last line names the file, which [`Template::new`] takes off again for [`Source::file`].
macro_rules! glsl {
    ($path:literal) => {
        concat!(
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/glsl/", $path)),
            concat!("/* end of glsl/", $path, " */\n")
        )
    };
}
pub(crate) use glsl;
