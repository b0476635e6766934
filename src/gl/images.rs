//! Images: the textures that a dispatch writes, in place of render targets.
//!
//! An image is usually bound to a numbered unit. NVIDIA has only eight of those, but with
//! `ARB_bindless_texture` a shader can instead be given a handle to each image.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, c_void};
use std::mem::transmute;

use glow::HasContext;

/// As many as a later pass can read on most devices. More would not fit a GPU's registers anyway.
const MOST_IMAGES: usize = 32;

/// The ways in which a context can give images to a dispatch.
#[derive(Default)]
pub(crate) struct Images {
    units: usize,
    bindless: Option<Bindless>,
    /// The handles that have been made resident. Each is freed with its texture.
    handles: RefCell<HashMap<glow::Texture, u64>>,
}

/// The functions of `ARB_bindless_texture`, for which glow has no binding.
struct Bindless {
    get_handle: extern "system" fn(u32, i32, u8, i32, u32) -> u64,
    make_resident: extern "system" fn(u64, u32),
    set_uniform: extern "system" fn(i32, u64),
}

impl Images {
    /// Asks the current context, which must have OpenGL 4.3.
    ///
    /// # Safety
    /// `address_of` must give that context's functions, or null.
    pub(super) unsafe fn query(
        gl: &glow::Context,
        address_of: impl Fn(&CStr) -> *const c_void,
    ) -> Self {
        // SAFETY: each of these names is one integer.
        let get = |name| unsafe { gl.get_parameter_i32(name) }.max(0) as usize;
        let find = |name| Some(address_of(name)).filter(|address| !address.is_null());
        #[expect(clippy::missing_transmute_annotations, reason = "see the fields")]
        // SAFETY: the extension gives the functions these signatures, and none is null.
        let load = || unsafe {
            Some(Bindless {
                get_handle: transmute(find(c"glGetImageHandleARB")?),
                make_resident: transmute(find(c"glMakeImageHandleResidentARB")?),
                set_uniform: transmute(find(c"glUniformHandleui64ARB")?),
            })
        };
        let has_handles = (gl.supported_extensions()).contains("GL_ARB_bindless_texture");
        Self {
            units: get(glow::MAX_COMPUTE_IMAGE_UNIFORMS).min(get(glow::MAX_IMAGE_UNITS)),
            bindless: has_handles.then(load).flatten(),
            handles: RefCell::default(),
        }
    }

    /// The most that one dispatch can write.
    pub(crate) fn most(&self) -> usize {
        match self.bindless {
            Some(_) => MOST_IMAGES,
            None => self.units.min(MOST_IMAGES),
        }
    }

    /// Whether a shader with `count` images gets handles. Image n is then the uniform at location n.
    pub(crate) fn are_bindless(&self, count: usize) -> bool {
        count > self.units
    }

    /// Gives the program in use its images: live textures, each with its own internal format.
    pub(super) fn bind(&self, gl: &glow::Context, images: &[(glow::Texture, u32)]) {
        let bindless = (self.bindless.as_ref()).filter(|_| self.are_bindless(images.len()));
        for (index, &(texture, format)) in (0..).zip(images) {
            let Some(bindless) = bindless else {
                let access = glow::WRITE_ONLY;
                // SAFETY: the context is current, and the call touches no host memory.
                unsafe { gl.bind_image_texture(index, Some(texture), 0, false, 0, access, format) };
                continue;
            };
            let mut handles = self.handles.borrow_mut();
            let handle = handles.entry(texture).or_insert_with(|| {
                let handle = (bindless.get_handle)(number_of(texture), 0, glow::FALSE, 0, format);
                (bindless.make_resident)(handle, glow::WRITE_ONLY);
                handle
            });
            (bindless.set_uniform)(index as i32, *handle);
        }
    }

    /// Comes before `texture` is deleted, since a new one may get its name.
    pub(super) fn forget(&self, texture: glow::Texture) {
        self.handles.borrow_mut().remove(&texture);
    }
}

#[cfg(not(target_family = "wasm"))]
fn number_of(texture: glow::Texture) -> u32 {
    texture.0.get()
}

#[cfg(target_family = "wasm")]
fn number_of(_: glow::Texture) -> u32 {
    unreachable!("a browser has no compute shaders")
}
