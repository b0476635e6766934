//! A pass: a named shader that has been compiled, and what it reads and writes.

use std::rc::Rc;

use anyhow::Result;

use super::automatic::Automatic;
use super::{Role, Source, Variable};
use crate::gl::{Canary, DrawCall, InUse, Program, Shape};

/// What a pass knows of the [`Gpu`](super::Gpu) that made it, which stops, times and traces its draws.
pub(super) trait Supervisor {
    /// What is drawn over a target, unless the draw chooses.
    fn covering_shape(&self) -> Shape;

    /// Carries out `call`, if it passed its checks. A trace hears of it either way.
    fn submit(
        &self,
        pass: &Pass,
        call: &DrawCall,
        in_use: Option<InUse>,
        checked: Result<()>,
    ) -> Result<()>;
}

/// A fragment shader that is ready to [draw](super::Draw).
pub struct Pass {
    pub(super) supervisor: Rc<dyn Supervisor>,
    pub(super) name: String,
    pub(super) source: Source,
    pub(super) program: Rc<Program>,
    pub(super) variables: Vec<Variable>,
    pub(super) automatic: Automatic,
    pub(super) has_vertex_shader: bool,
    pub(super) discards: bool,
    pub(super) canary: Option<Canary>,
}

impl Pass {
    /// The name that errors, timings and the cache use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it was compiled from.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The variables of one `role`. Outputs are in the order of their targets, and the others in the
    /// order of their declaration.
    pub fn variables(&self, role: Role) -> impl Iterator<Item = &Variable> + Clone {
        self.variables
            .iter()
            .filter(move |variable| variable.role == role)
    }

    /// The variable called `name`. A member of a block is found by the block's name or the instance's.
    pub fn variable(&self, name: &str) -> Option<&Variable> {
        let mut all = self.variables.iter();
        (all.clone().find(|variable| variable.name == name))
            .or_else(|| all.find(|variable| variable.alias.as_deref() == Some(name)))
    }

    /// The name and GLSL type of each output, in the order of their targets.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables(Role::Output).map(name_and_type)
    }

    /// The name and GLSL type of each `uniform`, samplers included, in the order of declaration.
    pub fn uniforms(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_uniform =
            |variable: &&Variable| matches!(variable.role, Role::Uniform | Role::Sampler);
        self.variables.iter().filter(is_uniform).map(name_and_type)
    }

    /// Whether a draw may leave texels as they were, because the shader has `discard` or a vertex
    /// shader. An iteration must then copy the last step into the target first.
    pub fn may_skip_texels(&self) -> bool {
        self.discards || self.has_vertex_shader
    }

    /// Whether the driver may end its loops early, so that each draw waits to see, and may fail.
    pub fn may_be_cut_short(&self) -> bool {
        self.canary.is_some()
    }

    /// Whether it is a Shadertoy `mainImage`. Each draw then sets `iResolution` and
    /// `iChannelResolution`, and `iTime`, `iFrame` and `iMouse` are zero unless they are given.
    pub fn is_shadertoy(&self) -> bool {
        self.automatic.is_shadertoy
    }
}

fn name_and_type(variable: &Variable) -> (&str, &str) {
    (&variable.name, &variable.glsl_type)
}

impl std::fmt::Debug for Pass {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Pass `{}`", self.name)
    }
}
