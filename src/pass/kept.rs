//! Compiled passes that stay in memory, for hosts that make the same ones again and again.

use std::collections::VecDeque;
use std::rc::Rc;

use anyhow::Result;

use super::automatic::Automatic;
use super::program::Supervisor;
use super::shader::Prepared;
use super::{Pass, Variable};
use crate::gl::{Canary, Context, Program};

/// All that a pass is compiled from.
pub(super) struct Recipe<'a> {
    pub(super) fragment: &'a Prepared,
    pub(super) vertex: Option<&'a Prepared>,
    pub(super) is_ours: bool,
    pub(super) is_watched: bool,
}

/// Those used longest ago come first. They hold no `Gpu`, since that holds them.
#[derive(Default)]
pub(super) struct KeptPasses(VecDeque<Kept>);

pub(super) struct Kept {
    fragment: Prepared,
    vertex: Option<Prepared>,
    is_ours: bool,
    is_watched: bool,
    program: Rc<Program>,
    variables: Vec<Variable>,
    automatic: Automatic,
    discards: bool,
}

impl Kept {
    fn new(recipe: &Recipe, pass: Pass) -> Self {
        Self {
            fragment: recipe.fragment.clone(),
            vertex: recipe.vertex.cloned(),
            is_ours: recipe.is_ours,
            is_watched: recipe.is_watched,
            program: pass.program,
            variables: pass.variables,
            automatic: pass.automatic,
            discards: pass.discards,
        }
    }

    fn follows(&self, recipe: &Recipe) -> bool {
        (self.is_ours, self.is_watched) == (recipe.is_ours, recipe.is_watched)
            && (&self.fragment, self.vertex.as_ref()) == (recipe.fragment, recipe.vertex)
    }

    /// Makes a pass of it. Passes can share a program, because each draw sets all its uniforms.
    pub(super) fn revive(
        &self,
        name: &str,
        supervisor: Rc<dyn Supervisor>,
        context: &Rc<Context>,
    ) -> Result<Pass> {
        Ok(Pass {
            supervisor,
            name: name.to_owned(),
            source: self.fragment.source.clone(),
            program: Rc::clone(&self.program),
            variables: self.variables.clone(),
            automatic: self.automatic.clone(),
            has_vertex_shader: self.vertex.is_some(),
            discards: self.discards,
            canary: self.is_watched.then(|| Canary::new(context)).transpose()?,
        })
    }
}

impl KeptPasses {
    /// What `recipe` gives, from memory or else from `compile`. At most `capacity` are remembered.
    pub(super) fn get_or(
        &mut self,
        recipe: &Recipe,
        capacity: usize,
        compile: impl FnOnce() -> Result<Pass>,
    ) -> Result<&Kept> {
        let Self(all) = self;
        let found = all.iter().rposition(|kept| kept.follows(recipe));
        let kept = match found.and_then(|index| all.remove(index)) {
            Some(kept) => kept,
            None => Kept::new(recipe, compile()?),
        };
        if all.len() == capacity {
            all.pop_front();
        }
        all.push_back(kept);
        Ok(&all[all.len() - 1])
    }
}
