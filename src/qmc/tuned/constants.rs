//! How the numbers of the basis and the orbitals reach a shader.

use std::cell::RefCell;

use anyhow::Result;

use super::layout::Layout;
use crate::Texture;
use crate::pass::{Literal, Rgba};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Supply {
    /// Written into the text. Every tile is then a shader of its own, fast to run and slow to compile.
    Pasted,
    /// Read from a texture, so that atoms with the same kinds of shells share one shader.
    Fetched,
}

/// Gives the GLSL for each number of one tile, and keeps those that its shader will fetch.
pub(super) struct Constants {
    supply: Supply,
    texels: RefCell<Vec<Rgba>>,
}

impl Constants {
    pub fn new(supply: Supply) -> Self {
        let texels = RefCell::default();
        Self { supply, texels }
    }

    pub fn bool(&self, value: bool) -> String {
        format!("bool({})", self.float(value.into()))
    }

    pub fn float(&self, value: f32) -> String {
        self.either(&value, [value, 0.0, 0.0, 0.0], ".x")
    }

    pub fn vec3(&self, value @ [x, y, z]: [f32; 3]) -> String {
        self.either(&value, [x, y, z, 0.0], ".xyz")
    }

    pub fn vec4(&self, value: Rgba) -> String {
        self.either(&value, value, "")
    }

    /// Whether to write a term that does nothing when `value` is zero. A shared shader must have all.
    pub fn needs(&self, value: Rgba) -> bool {
        self.supply == Supply::Fetched || value != [0.0; 4]
    }

    fn either(&self, value: &dyn Literal, texel: Rgba, swizzle: &str) -> String {
        if self.supply == Supply::Pasted {
            return value.to_glsl();
        }
        let mut texels = self.texels.borrow_mut();
        texels.push(texel);
        format!("gather(constants, {}){swizzle}", texels.len() - 1)
    }

    /// What the shader reads as `constants`.
    pub fn upload(self, layout: &Layout) -> Result<Texture> {
        let texels = self.texels.into_inner();
        let mut texture = layout.zeros("constants", texels.len().max(1))?;
        layout.stream.write(&mut texture, &texels)?;
        Ok(texture)
    }
}
