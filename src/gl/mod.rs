//! OpenGL, made safe: contexts, textures, framebuffers, programs and draws.
//!
//! This is the only module with `unsafe` code or raw GL calls. Every object shares ownership of its
//! [`Context`], so it can always free itself, and none of them can leave the thread that made it.

#![allow(unsafe_code)]

mod any_texture;
mod api;
mod attribute;
mod blend;
mod block;
mod canary;
mod context;
mod device;
mod draw;
mod fences;
mod format;
mod framebuffer;
mod hazards;
mod history;
mod images;
mod language;
mod legend;
mod limits;
mod mesh;
mod open;
mod pages;
mod platform;
mod program;
mod region;
mod reset;
mod sampling;
#[cfg(feature = "window")]
mod screen;
mod slot;
mod staging;
mod texture;
mod threads;
mod transfer;
mod turn;
mod types;
mod uniform;
mod worker;

pub use any_texture::AnyTexture;
pub use api::Api;
pub use blend::Blend;
pub(crate) use canary::Canary;
pub(crate) use context::Context;
pub use device::Device;
pub(crate) use draw::{DrawCall, Input};
pub use format::{Format, Rgba, Storage, Texel};
pub(crate) use history::{History, Notes, Writer};
pub(crate) use language::Language;
pub(crate) use legend::InUse;
pub use legend::Legend;
pub use limits::Limits;
pub(crate) use mesh::Mesh;
pub use mesh::Primitive;
#[cfg(target_family = "wasm")]
pub(crate) use open::open_webgl2;
pub use open::{DeviceListing, devices};
pub(crate) use open::{open, open_twin};
pub(crate) use pages::zeros;
pub(crate) use program::{Binary, Log, Program, Stage, Stages};
pub use region::{Region, Shape};
pub use sampling::{Filter, Sampling, Wrap};
#[cfg(feature = "window")]
pub use screen::{Event, Key, Screen};
pub(crate) use slot::Slot;
pub use texture::Texture;
pub use threads::expect_small_draws;
pub(crate) use types::Numeric;
pub use types::Scalar;
pub(crate) use uniform::Given;
pub use uniform::Uniform;
pub use worker::Worker;
