//! Contexts made by glutin, which serves EGL, WGL and windows alike.

use anyhow::{Result, bail};
use glutin::config::Config;
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, PossiblyCurrentContext, Robustness, Version,
};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;

use super::{Platform, load_by_name};
use crate::gl::Api;
use crate::gl::reset::ResetWatch;

/// What a context is made current on.
pub(in crate::gl) trait Surface {
    fn make_current(&self, context: &PossiblyCurrentContext) -> glutin::error::Result<()>;
}

pub(in crate::gl) struct Glutin<S> {
    pub(in crate::gl) context: PossiblyCurrentContext,
    pub(in crate::gl) surface: S,
}

/// The contexts that would do for `api`, from the best down. Some drivers give just the version
/// that is asked for, and the compute backend needs 4.3.
pub(super) fn candidates(api: Option<Api>) -> Vec<(ContextApi, Option<GlProfile>)> {
    let gl = |minor, profile| {
        (
            ContextApi::OpenGl(Some(Version::new(4, minor))),
            Some(profile),
        )
    };
    let es = |minor| (ContextApi::Gles(Some(Version::new(3, minor))), None);
    // Shaders from before 2009 use built-in variables that the core profile has dropped.
    let desktop = [3, 1].map(|minor| {
        [
            gl(minor, GlProfile::Compatibility),
            gl(minor, GlProfile::Core),
        ]
    });
    let embedded = [2, 1, 0].map(es);
    match api {
        None => [desktop.as_flattened(), &embedded].concat(),
        Some(Api::Gl) => desktop.concat(),
        Some(Api::Gl41) => vec![gl(1, GlProfile::Core)],
        Some(Api::Es) => embedded.to_vec(),
        Some(Api::Es30) => vec![es(0)],
    }
}

impl<S> Glutin<S> {
    pub(super) fn new(config: &Config, api: Option<Api>, surface: S) -> Result<Self> {
        for (kind, profile) in candidates(api) {
            // A robust context reports a GPU reset as an error, where another would return zeros.
            for robustness in [Robustness::RobustLoseContextOnReset, Robustness::NotRobust] {
                let mut attributes = ContextAttributesBuilder::new()
                    .with_context_api(kind)
                    .with_robustness(robustness);
                if let Some(profile) = profile {
                    attributes = attributes.with_profile(profile);
                }
                let attributes = attributes.build(None);
                // SAFETY: the attributes hold no window handle that could dangle.
                if let Ok(context) = unsafe { config.display().create_context(config, &attributes) }
                {
                    let context = context.treat_as_possibly_current();
                    return Ok(Self { context, surface });
                }
            }
        }
        match api {
            None => bail!("the driver offers neither OpenGL 4.1 nor OpenGL ES 3.0"),
            Some(Api::Gl | Api::Gl41) => bail!("the driver offers no OpenGL 4.1"),
            Some(Api::Es | Api::Es30) => bail!("the driver offers no OpenGL ES 3.0"),
        }
    }
}

impl<S: Surface> Platform for Glutin<S> {
    fn is_current(&self) -> bool {
        self.context.is_current()
    }

    fn make_current(&self) -> Result<()> {
        Ok(self.surface.make_current(&self.context)?)
    }

    fn release(&self) -> Result<()> {
        if self.is_current() {
            self.context.make_not_current_in_place()?;
        }
        Ok(())
    }

    unsafe fn load(&self) -> (glow::Context, ResetWatch) {
        // SAFETY: the context is current, and the functions come from its own display.
        unsafe { load_by_name(|name| self.address_of(name)) }
    }

    fn address_of(&self, name: &std::ffi::CStr) -> *const std::ffi::c_void {
        self.context.display().get_proc_address(name)
    }
}

/// A window to draw on, with the `W` that keeps it open.
#[cfg(any(windows, feature = "window"))]
pub(in crate::gl) struct Canvas<W> {
    pub(in crate::gl) surface: glutin::surface::Surface<glutin::surface::WindowSurface>,
    #[cfg_attr(not(feature = "window"), expect(dead_code, reason = "it is only kept"))]
    pub(in crate::gl) window: W,
}

#[cfg(any(windows, feature = "window"))]
impl<W: raw_window_handle::HasWindowHandle> Canvas<W> {
    pub(super) fn new(config: &Config, window: W) -> Result<Self> {
        use glutin::surface::{SurfaceAttributesBuilder, WindowSurface};

        let (handle, one) = (window.window_handle()?.as_raw(), std::num::NonZeroU32::MIN);
        let attributes = SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, one, one);
        // SAFETY: the window is dropped after the surface.
        let surface = unsafe { config.display().create_window_surface(config, &attributes) }?;
        Ok(Self { surface, window })
    }
}

#[cfg(any(windows, feature = "window"))]
impl<W> Surface for Canvas<W> {
    fn make_current(&self, context: &PossiblyCurrentContext) -> glutin::error::Result<()> {
        context.make_current(&self.surface)
    }
}
