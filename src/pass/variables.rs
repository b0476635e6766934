//! What a pass reads and writes: the linked program's answers, in the order of the source.

use anyhow::{Result, ensure};

use super::backend::Output;
use super::dialect::names::{OURS, TARGET_SIZE, USERS, as_written};
use super::dialect::{Declaration, Declared, Keyword, Translation};
use crate::gl::{Numeric, Program, Scalar, Slot};

const NO_OUTPUT: &str = "there is no output; declare one, as in `out vec4 result;`";

/// What a [`Variable`] is to its pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    /// A texture to read, which [`Draw::sample`](super::Draw::sample) gives.
    Sampler,
    /// Numbers that [`Draw::numbers`](super::Draw::numbers) gives.
    Uniform,
    /// An input of a fragment shader that has no vertex shader. It is set as a uniform is.
    Varying,
    /// An input of a vertex shader, which [`Draw::attribute`](super::Draw::attribute) gives.
    Attribute,
    /// What goes to a target.
    Output,
}

/// A variable through which a pass meets the host.
///
/// Each member of a struct or block is one, as in `lights[0].colour`, and so is each element of an
/// array of samplers or outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Variable {
    /// As the shader spells it.
    pub name: String,
    /// What it is to the pass.
    pub role: Role,
    /// Such as `vec3` or `isampler2D`. For an array, the type of an element.
    pub glsl_type: String,
    /// The number of elements, if it is an array.
    pub length: Option<usize>,
    /// Whether the compiler kept it. A value for an inactive one is taken, and ignored.
    pub active: bool,
    /// Whether it has a value when a draw gives none: an initialiser, the position, or Shadertoy's.
    pub has_default: bool,
    /// For an output, its location.
    pub location: Option<usize>,
    /// OpenGL's name for a member of a block, which begins with the block and not the instance.
    pub(super) alias: Option<String>,
}

impl Variable {
    fn new(name: &str, role: Role, glsl_type: &str) -> Self {
        Self {
            name: as_written(name),
            role,
            glsl_type: glsl_type.to_owned(),
            length: None,
            active: true,
            has_default: false,
            location: None,
            alias: None,
        }
    }

    pub(super) fn inactive(declared: &Declared, role: Role) -> Self {
        Self {
            length: declared.is_array.then(|| declared.length.unwrap_or(1)),
            active: false,
            has_default: declared.has_initialiser,
            ..Self::new(&declared.name, role, &declared.glsl_type)
        }
    }

    /// Its kind of number, or that of the texture that it samples.
    pub fn scalar(&self) -> Scalar {
        Scalar::of(&self.glsl_type)
    }

    /// The numbers in one element: 3 for a `vec3`, 6 for a `mat2x3`, and none for a sampler.
    pub fn components(&self) -> usize {
        Numeric::of(&self.glsl_type).map_or(0, Numeric::components)
    }

    /// Whether a draw fails unless it is given.
    pub fn needs_value(&self) -> bool {
        self.role != Role::Output && self.active && !self.has_default
    }
}

fn role_of_uniform(glsl_type: &str) -> Role {
    match Numeric::of(glsl_type) {
        Some(_) => Role::Uniform,
        None => Role::Sampler,
    }
}

/// The uniforms and samplers of `stages`. It gives the slots the user's names, and their defaults.
pub(super) fn uniforms(program: &mut Program, stages: &[&Translation]) -> Result<Vec<Variable>> {
    let mut unclaimed = std::mem::take(&mut program.slots);
    unclaimed.retain(|slot| {
        slot.name != "fragmath_zero" && !slot.name.starts_with("fragmath_target_")
            || slot.name == TARGET_SIZE
    });
    let mut variables: Vec<Variable> = Vec::new();
    for (declaration, declared) in stages
        .iter()
        .flat_map(|stage| stage.declared(Keyword::Uniform))
    {
        let role = role_of_uniform(&declared.glsl_type);
        let elements = match role {
            Role::Sampler => declared.element_names(),
            _ => vec![declared.name.clone()],
        };
        for name in elements {
            let is_array = declared.is_array && role == Role::Uniform;
            let declared = Declared {
                name,
                is_array,
                ..declared.clone()
            };
            let mut variable = Variable::inactive(&declared, role);
            if variables.iter().any(|known| known.name == variable.name) {
                continue;
            }
            let drivers_name = drivers_name(declaration, &declared.name);
            variable.alias =
                Some(as_written(&drivers_name)).filter(|alias| *alias != variable.name);
            if let Some(index) = unclaimed.iter().position(|slot| slot.name == drivers_name) {
                let mut slot = claim(unclaimed.remove(index), &declared, &mut variable, program)?;
                // Drivers keep all the members of a struct or block, even those that nothing names.
                let member = declared.name.rsplit('.').next().unwrap_or_default();
                let is_member = declaration.block.is_some() || member != declared.name;
                if is_member
                    && role == Role::Uniform
                    && stages.iter().all(|stage| stage.mentions(member) < 2)
                {
                    variable.active = false;
                    slot.default = Some(vec![0.0; variable.components()]);
                }
                program.slots.push(slot);
            }
            variables.push(variable);
        }
    }
    // Those whose declarations we could not read, and our own.
    for mut slot in unclaimed {
        if !slot.name.starts_with(OURS) || slot.name.starts_with(USERS) {
            let variable =
                Variable::new(&slot.name, role_of_uniform(slot.glsl_type), slot.glsl_type);
            slot.name = variable.name.clone();
            slot.declared_length = slot.length.map_or(1, |_| usize::MAX);
            variables.push(Variable {
                length: slot.length,
                ..variable
            });
        }
        program.slots.push(slot);
    }
    Ok(variables)
}

fn drivers_name(declaration: &Declaration, name: &str) -> String {
    match &declaration.block {
        Some((block, Some(instance))) => name.replacen(instance, block, 1),
        _ => name.to_owned(),
    }
}

fn claim(
    mut slot: Slot,
    declared: &Declared,
    variable: &mut Variable,
    program: &Program,
) -> Result<Slot> {
    if declared.has_initialiser {
        slot.default = Some(program.initial_value(&slot)?);
    }
    // On OpenGL ES, the driver sees a `sampler2D` that stands for the rectangle.
    let rectangles = ["sampler2DRect", "isampler2DRect", "usampler2DRect"];
    if let Some(rectangle) = rectangles
        .into_iter()
        .find(|&name| name == declared.glsl_type)
    {
        slot.glsl_type = rectangle;
    }
    slot.name = variable.name.clone();
    slot.declared_length = slot
        .length
        .map_or(1, |_| declared.length.unwrap_or(usize::MAX));
    variable.active = true;
    variable.glsl_type = slot.glsl_type.to_owned();
    variable.length = slot.length.map(|used| declared.length.unwrap_or(used));
    Ok(slot)
}

/// Gives the uniform called `name` a default, unless it has one or the numbers do not fit.
pub(super) fn set_default(
    program: &mut Program,
    variables: &mut [Variable],
    name: &str,
    numbers: &[f64],
) {
    let is_it = |v: &&mut Variable| v.name == name && v.role == Role::Uniform && !v.has_default;
    let Some(variable) = variables.iter_mut().find(is_it) else {
        return;
    };
    variable.has_default = true;
    if let Some(slot) = program.slots.iter_mut().find(|slot| slot.name == name) {
        let count = variable.components() * slot.length.unwrap_or(1);
        slot.default = Some(numbers.iter().copied().cycle().take(count).collect());
    }
}

pub(super) fn attributes(program: &mut Program, vertex: &Translation) -> Vec<Variable> {
    let declared = vertex.declared(Keyword::In);
    let mut variables: Vec<_> = declared
        .map(|(_, d)| Variable::inactive(d, Role::Attribute))
        .collect();
    for attribute in &mut program.attributes {
        let variable = Variable::new(&attribute.name, Role::Attribute, attribute.glsl_type);
        attribute.name = variable.name.clone();
        match variables
            .iter_mut()
            .find(|known| known.name == variable.name)
        {
            Some(known) => *known = variable,
            None => variables.push(variable),
        }
    }
    variables
}

/// The outputs of a dispatch, whose images are in the order of declaration.
pub(super) fn images(declared: &[Output]) -> Result<Vec<Variable>> {
    ensure!(!declared.is_empty(), NO_OUTPUT);
    let variable = |(index, output): (usize, &Output)| Variable {
        location: Some(index),
        ..Variable::new(&output.name, Role::Output, &output.glsl_type)
    };
    Ok(declared.iter().enumerate().map(variable).collect())
}

/// The outputs in the order of their targets: by location where that is given, otherwise as declared.
pub(super) fn outputs(
    program: &mut Program,
    fragment: &Translation,
    declared: &[Output],
) -> Result<Vec<Variable>> {
    let mut found = Vec::new();
    let mut ask = |name: &str, glsl_type: &str, place: Option<usize>| {
        let location = program.output_location(name)?;
        let variable = Variable {
            location: place.filter(|_| !name.contains('[')).or(location),
            active: location.is_some(),
            ..Variable::new(name, Role::Output, glsl_type)
        };
        found.push((variable, location));
        anyhow::Ok(location.is_some())
    };
    for (index, output) in declared.iter().enumerate() {
        ask(
            &output.name,
            &output.glsl_type,
            (!output.has_layout).then_some(index),
        )?;
    }
    // The driver knows the length of an array, however it is computed.
    for (_, array) in fragment
        .declared(Keyword::Out)
        .filter(|(_, d)| d.is_array && d.length.is_none())
    {
        let mut index = 1;
        while ask(&format!("{}[{index}]", array.name), &array.glsl_type, None)? {
            index += 1;
        }
    }
    // A macro that pastes words together may hide the declaration from us, but not from the driver.
    for word in fragment
        .words()
        .filter(|word| declared.is_empty() && !word.starts_with("gl_"))
    {
        ask(word, "vec4", None)?;
    }
    found.retain(|(variable, _)| variable.location.is_some());
    found.sort_by_key(|(variable, _)| variable.location);
    ensure!(!found.is_empty(), NO_OUTPUT);
    for (target, (_, location)) in found.iter().enumerate() {
        if let &Some(location) = location {
            let targets = &mut program.target_at_location;
            targets.resize(targets.len().max(location + 1), None);
            targets[location] = Some(target);
        }
    }
    Ok(found.into_iter().map(|(variable, _)| variable).collect())
}
