//! Computing by rendering, as GPU programs did in 2005.
//!
//! An array is a [`Texture`], a loop body is a fragment shader made from a [`Template`], and the loop
//! is a draw of that [`Pass`]. Everything starts from a [`Gpu`], which needs no display.
//!
//! ```
//! use fragmath::{Gpu, Template, Texture};
//!
//! let gpu = Gpu::headless()?;
//! let source = Template::new("
//!     uniform sampler2DRect x;
//!     out float y;
//!     void main() { y = FACTOR * texture(x, gl_FragCoord.xy).r; }")
//!     .replace("FACTOR", 3.0)
//!     .finish()?;
//! let x = gpu.texture_from("x", [2, 1], &[1.0_f32, 2.0])?;
//! let mut y: Texture<f32> = gpu.texture("y", [2, 1])?;
//! gpu.pass("scale", &source)?.input("x", &x).draw(&mut y)?;
//! assert_eq!(y.read()?, [3.0, 6.0]);
//! # anyhow::Ok(())
//! ```
//!
//! | Module | What it holds |
//! |---|---|
//! | [`pass`] | The toolkit for your own shaders |
//! | [`pipeline`] | Runs a shader, or a TOML file of passes, on arrays |
//! | [`matmul`], [`jastrow`], [`sparse`] | The three kernels, each in both [`Preset`]s |
//! | [`qmc`], [`pde`] | The programs that they served |
//! | [`formats`] | `.npy`, Matrix Market, `.ckmf` and checkpoint files |
//! | [`experiments`] | Reproductions, benchmarks and self-tests |

mod atomic;
pub mod experiments;
pub mod formats;
mod gl;
pub mod jastrow;
pub mod matmul;
mod parallel;
pub mod pass;
pub mod pde;
pub mod pipeline;
pub mod qmc;
pub mod sparse;

pub use pass::{Api, Backend, Gpu, GpuOptions, Pass, PingPong, Preset, Template, Texture};
// Their types are in our signatures, so users need these very versions.
pub use {ndarray, num_complex, sprs};

/// The manual's examples run as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/toolkit.md")]
#[doc = include_str!("../docs/shaders.md")]
#[doc = include_str!("../docs/kernels.md")]
#[doc = include_str!("../docs/pipelines.md")]
#[doc = include_str!("../docs/trace.md")]
#[doc = include_str!("../docs/optimize.md")]
#[doc = include_str!("../docs/ci.md")]
struct Manual;
