//! Catching the loops that llvmpipe cuts short, by running one more after the shader's `main`.
//!
//! Our own kernels split their loops to fit [`Limits`](super::Limits), so they go without.

use super::Source;
use super::words::tokens;
use crate::gl::{Canary, Context, Language};

pub(super) const CUT_SHORT: &str = "a loop was cut short, so the result is wrong: llvmpipe stops \
    once the loops of a shader have run 65535 iterations between them; share the work among \
    several draws";

/// The canary comes before each way out of a shader.
pub(super) const CALL: &str = "fragmath_canary();";
pub(super) const DISCARD: &str = "do { fragmath_canary(); discard; } while (false)";

/// Whether `source` is a user's, with a loop that the device might cut short.
pub(super) fn is_needed(source: &Source, context: &Context) -> bool {
    context.device.renderer.contains("llvmpipe")
        && source.file().is_none()
        && Canary::least_version(context).is_some()
        && (tokens(source.text()).iter()).any(|token| ["for", "while"].contains(&token.text))
}

/// The line that lets a shader in `language` have the canary's buffer.
pub(super) fn extension(language: Language) -> &'static str {
    match language.reaches(430, 310) {
        true => "",
        false => "#extension GL_ARB_shader_storage_buffer_object : require\n",
    }
}
