//! Where contexts come from: EGL, CGL on macOS, WGL on Windows, a window, or a browser.
//!
//! Each system has one `offscreen` module, whose numbered devices open on any thread.

#[cfg(target_os = "macos")]
pub(super) mod cgl;
#[cfg(all(unix, not(target_os = "macos")))]
pub(super) mod egl;
#[cfg(all(unix, not(target_os = "macos")))]
mod egl_twin;
#[cfg(any(all(unix, not(target_os = "macos")), windows, feature = "window"))]
mod glutin;
#[cfg(target_family = "wasm")]
pub(super) mod web;
#[cfg(windows)]
pub(super) mod wgl;
#[cfg(feature = "window")]
pub(super) mod window;

use anyhow::Result;

#[cfg(target_os = "macos")]
pub(super) use self::cgl as offscreen;
#[cfg(all(unix, not(target_os = "macos")))]
pub(super) use self::egl as offscreen;
#[cfg(target_family = "wasm")]
pub(super) use self::web as offscreen;
#[cfg(windows)]
pub(super) use self::wgl as offscreen;
use super::reset::ResetWatch;

/// A system's own context, which it destroys when dropped.
pub(super) trait Platform {
    /// Whether this thread's GL calls go to it.
    fn is_current(&self) -> bool;

    fn make_current(&self) -> Result<()>;

    /// Leaves the thread with no context, if this one is current.
    fn release(&self) -> Result<()>;

    /// Finds its functions.
    ///
    /// # Safety
    /// It must be current.
    unsafe fn load(&self) -> (glow::Context, ResetWatch);

    /// The function of an extension for compute shaders, or null where there are none.
    fn address_of(&self, _name: &std::ffi::CStr) -> *const std::ffi::c_void {
        std::ptr::null()
    }
}

/// [`Platform::load`] for a system that gives out functions by name.
///
/// # Safety
/// `address_of` must belong to the current context.
#[cfg(not(target_family = "wasm"))]
unsafe fn load_by_name(
    address_of: impl Fn(&std::ffi::CStr) -> *const std::ffi::c_void,
) -> (glow::Context, ResetWatch) {
    // SAFETY: the caller promises what both of these need.
    unsafe {
        let gl = glow::Context::from_loader_function_cstr(&address_of);
        let reset = ResetWatch::new(&gl, address_of);
        (gl, reset)
    }
}
