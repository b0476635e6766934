//! The vertices that a user's vertex shader places, which is how a pass scatters.

use std::borrow::Cow;

use anyhow::{Context as _, Result};
use glow::HasContext;

use super::Program;

/// glow has only the names of the core profile.
const POINT_SPRITE: u32 = 0x8861;

/// What is drawn between vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Primitive {
    /// A point at each, one texel wide unless the shader sets `gl_PointSize`.
    Points,
    /// A line for each two.
    Lines,
    /// A triangle for each three.
    Triangles,
    /// A triangle for each one and the two before it.
    TriangleStrip,
}

pub(crate) struct Mesh<'a> {
    pub(crate) primitive: Primitive,
    pub(crate) vertices: usize,
    pub(crate) attributes: Vec<(&'a str, Cow<'a, [f64]>)>,
}

impl Mesh<'_> {
    /// Uploads the attributes, and lends `work` a function that draws them.
    pub(super) fn bound(
        &self,
        gl: &glow::Context,
        program: &Program,
        work: impl FnOnce(&dyn Fn()),
    ) -> Result<()> {
        let count = i32::try_from(self.vertices).ok();
        let count = count.with_context(|| format!("{} vertices are too many", self.vertices))?;
        if count == 0 {
            return Ok(());
        }
        let mode = match self.primitive {
            Primitive::Points => glow::POINTS,
            Primitive::Lines => glow::LINES,
            Primitive::Triangles => glow::TRIANGLES,
            Primitive::TriangleStrip => glow::TRIANGLE_STRIP,
        };
        let mut buffers = Vec::new();
        let uploaded = self.upload(gl, program, &mut buffers);
        // SAFETY: each attribute holds `count` vertices, and nothing uses the buffers afterwards.
        unsafe {
            if uploaded.is_ok() {
                if !program.context.device.es {
                    gl.enable(glow::PROGRAM_POINT_SIZE);
                    // Without this, the compatibility profile leaves `gl_PointCoord` undefined.
                    if program.device().compatibility {
                        gl.enable(POINT_SPRITE);
                    }
                }
                work(&|| gl.draw_arrays(mode, 0, count));
            }
            for attribute in &program.attributes {
                gl.disable_vertex_attrib_array(attribute.location);
            }
            buffers
                .into_iter()
                .for_each(|buffer| gl.delete_buffer(buffer));
        }
        uploaded
    }

    fn upload(
        &self,
        gl: &glow::Context,
        program: &Program,
        buffers: &mut Vec<glow::Buffer>,
    ) -> Result<()> {
        for attribute in &program.attributes {
            let declaration = format!("`attribute {} {}`", attribute.glsl_type, attribute.name);
            let given = self
                .attributes
                .iter()
                .rfind(|(name, _)| *name == attribute.name);
            let (_, numbers) =
                given.with_context(|| format!("nothing was given for {declaration}"))?;
            // SAFETY: the context is current.
            unsafe {
                let buffer = gl.create_buffer().map_err(anyhow::Error::msg)?;
                gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
                buffers.push(buffer);
            }
            (attribute.upload(gl, numbers, self.vertices))
                .with_context(|| format!("cannot set {declaration}"))?;
        }
        Ok(())
    }
}
