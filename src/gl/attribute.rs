//! The inputs of a linked vertex shader, as the driver lists them, and filling them.

use anyhow::{Context as _, Result, ensure};
use glow::HasContext;

use super::Scalar;
use super::types::{Numeric, type_name};

/// An input of a vertex shader that the compiler kept.
pub(crate) struct Attribute {
    pub(crate) name: String,
    pub(crate) glsl_type: &'static str,
    pub(super) location: u32,
    is_array: bool,
}

impl Attribute {
    pub(super) fn list(gl: &glow::Context, program: glow::Program) -> Vec<Self> {
        // SAFETY: the program is linked, and each index is below its number of attributes.
        unsafe {
            let all = 0..gl.get_active_attributes(program);
            (all.filter_map(|index| gl.get_active_attribute(program, index)))
                .filter(|attribute| !attribute.name.starts_with("gl_"))
                .filter_map(|attribute| {
                    Some(Self {
                        location: gl.get_attrib_location(program, &attribute.name)?,
                        glsl_type: type_name(attribute.atype),
                        is_array: attribute.size > 1,
                        name: attribute.name,
                    })
                })
                .collect()
        }
    }

    /// Fills the bound buffer with the same count of `numbers` for each vertex.
    pub(super) fn upload(
        &self,
        gl: &glow::Context,
        numbers: &[f64],
        vertices: usize,
    ) -> Result<()> {
        let numeric = Numeric::of(self.glsl_type)
            .filter(|n| n.columns == 1 && n.scalar != Scalar::Double && !self.is_array)
            .context("only scalars and vectors of 32-bit numbers can be given")?;
        let each = numbers.len() / vertices;
        ensure!(
            each * vertices == numbers.len() && (1..=numeric.rows).contains(&each),
            "{} numbers were given for {vertices} vertices",
            numbers.len()
        );
        numeric.scalar.check(numbers)?;
        let bits: Vec<u32> = numbers.iter().map(|&n| numeric.scalar.encode(n)).collect();
        let (at, each) = (self.location, each as i32);
        // SAFETY: the buffer holds `each` numbers for every vertex that will be drawn.
        unsafe {
            let bytes = bytemuck::cast_slice(&bits);
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STREAM_DRAW);
            match numeric.scalar {
                Scalar::Int => gl.vertex_attrib_pointer_i32(at, each, glow::INT, 0, 0),
                Scalar::Uint => gl.vertex_attrib_pointer_i32(at, each, glow::UNSIGNED_INT, 0, 0),
                _ => gl.vertex_attrib_pointer_f32(at, each, glow::FLOAT, false, 0, 0),
            }
            gl.enable_vertex_attrib_array(at);
        }
        Ok(())
    }
}
