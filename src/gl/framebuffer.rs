//! Framebuffers: the sets of textures that draws write to.

use std::collections::HashMap;

use anyhow::{Result, bail};
use glow::HasContext;

/// A GL texture, which is of one kind for life, such as `TEXTURE_RECTANGLE` or `TEXTURE_2D`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Object {
    pub(super) kind: u32,
    pub(super) handle: glow::Texture,
}

/// One framebuffer for each list of render targets that has been drawn to. Drivers validate a
/// framebuffer whenever its attachments change, so keeping them is much faster than reusing one.
#[derive(Default)]
pub(super) struct Framebuffers(HashMap<Vec<Option<Object>>, glow::Framebuffer>);

impl Framebuffers {
    /// Makes `targets` the outputs of the next draw, by location, and the first the source of a read.
    pub(super) fn bind(
        &mut self,
        gl: &glow::Context,
        targets: &[Option<Object>],
    ) -> Result<glow::Framebuffer> {
        let framebuffer = match self.0.get(targets) {
            Some(&framebuffer) => framebuffer,
            None => {
                let framebuffer = create(gl, targets)?;
                self.0.insert(targets.to_vec(), framebuffer);
                framebuffer
            }
        };
        // SAFETY: the framebuffer belongs to this context, which is current.
        unsafe { gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer)) };
        Ok(framebuffer)
    }

    /// Deletes the framebuffers that hold `texture`, which would otherwise keep it alive.
    pub(super) fn forget(&mut self, gl: &glow::Context, texture: Object) {
        for (_, framebuffer) in self
            .0
            .extract_if(|targets, _| targets.contains(&Some(texture)))
        {
            // SAFETY: the framebuffer belongs to this context, and no one else holds its name.
            unsafe { gl.delete_framebuffer(framebuffer) };
        }
    }
}

fn create(gl: &glow::Context, targets: &[Option<Object>]) -> Result<glow::Framebuffer> {
    let mut attachments = vec![glow::NONE; targets.len()];
    // SAFETY: the textures are live textures of this context, which is current.
    unsafe {
        let framebuffer = gl.create_framebuffer().map_err(anyhow::Error::msg)?;
        gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
        for (location, target) in targets.iter().enumerate() {
            if let &Some(Object { kind, handle }) = target {
                let attachment = glow::COLOR_ATTACHMENT0 + location as u32;
                let (both, handle) = (glow::FRAMEBUFFER, Some(handle));
                match kind {
                    glow::TEXTURE_1D => gl.framebuffer_texture(both, attachment, handle, 0),
                    _ => gl.framebuffer_texture_2d(both, attachment, kind, handle, 0),
                }
                attachments[location] = attachment;
            }
        }
        gl.draw_buffers(&attachments);
        let status = gl.check_framebuffer_status(glow::FRAMEBUFFER);
        if status != glow::FRAMEBUFFER_COMPLETE {
            gl.delete_framebuffer(framebuffer);
            bail!("the driver cannot draw to these textures (framebuffer status {status:#06x})");
        }
        Ok(framebuffer)
    }
}
