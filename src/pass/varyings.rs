//! Feeding a fragment shader's varyings, when the user gives no vertex shader.

use anyhow::{Result, bail, ensure};

use super::dialect::names::{OURS, as_written};
use super::dialect::{Declared, Keyword, Translation};
use super::{Role, Template, Values, Variable, glsl};
use crate::gl::{Language, Numeric, Program};

pub(super) struct Varying {
    declared: Declared,
    /// What it is when no value is given, in the words of `corners.vert`.
    usual: Option<&'static str>,
    is_read: bool,
}

/// Whether a varying or an attribute is called as texture coordinates are.
pub(super) fn sounds_like_coordinates(name: &str) -> bool {
    let name = name.to_lowercase();
    ["tex", "uv"].iter().any(|part| name.contains(part)) && !name.contains("vertex")
        || name.contains("texcoord")
}

/// Whether `gl_TexCoord` counts texels, as it does for a program that samples rectangles.
pub(super) fn counts_texels(fragment: &Translation) -> bool {
    (fragment.declared(Keyword::Uniform)).any(|(_, uniform)| {
        uniform.glsl_type.ends_with("2DRect") && fragment.mentions(&uniform.name) > 1
    })
}

pub(super) fn list(fragment: &Translation) -> Result<Vec<Varying>> {
    let mut varyings = Vec::new();
    for (_, declared) in fragment.declared(Keyword::In) {
        let Declared {
            name, glsl_type, ..
        } = declared;
        if let Some(elements) = fragment.built_in_elements(declared) {
            let usual = if counts_texels(fragment) {
                "fragmath_texel"
            } else {
                "fragmath_position"
            };
            varyings.extend(elements.into_iter().map(|name| Varying {
                declared: Declared {
                    name,
                    is_array: false,
                    length: None,
                    ..declared.clone()
                },
                usual: Some(usual),
                is_read: true,
            }));
        } else if !name.starts_with("gl_") {
            ensure!(
                Numeric::of(glsl_type).is_some()
                    && (declared.length.is_some() || !declared.is_array),
                "varying `{name}` needs a vertex shader"
            );
            let usual = match (as_written(name).as_str(), glsl_type.as_str()) {
                _ if declared.is_array => None,
                ("gl_Color" | "gl_FrontSecondaryColor", _) => Some("1.0"),
                (_, "vec2") => Some("fragmath_position"),
                (name, "vec3" | "vec4") if sounds_like_coordinates(name) => {
                    Some("fragmath_position")
                }
                _ => None,
            };
            let word = name.rsplit('.').next().unwrap_or(name);
            let (declared, is_read) = (declared.clone(), fragment.mentions(word) > 1);
            varyings.push(Varying {
                declared,
                usual,
                is_read,
            });
        }
    }
    Ok(varyings)
}

/// The vertex shader that covers the target, and gives each varying its value.
pub(super) fn vertex_shader(fragment: &Translation, varyings: &[Varying]) -> Result<String> {
    let statements = (fragment.declarations.iter())
        .filter(|d| {
            d.keyword == Keyword::In && d.variables.iter().all(|v| !v.name.starts_with("gl_"))
        })
        .map(|declaration| Values::new().replace("DECLARATION", &declaration.as_output));
    let values = |Varying {
                      declared, usual, ..
                  }: &Varying| {
        let array = declared
            .length
            .map_or(String::new(), |length| format!("[{length}]"));
        Values::new()
            .replace("VARYING", &declared.name)
            .replace("TYPE", format!("{}{array}", declared.glsl_type))
            .list(
                "USUALS",
                usual.map(|usual| Values::new().replace("USUAL", usual)),
            )
    };
    let source = Template::new(glsl!("pass/corners.vert"))
        .list("DECLARATIONS", statements)
        .list("VARYINGS", varyings.iter().map(values))
        .expand()?;
    let language = match fragment.language {
        Language { number, es: false } => Language::desktop(number.max(410)),
        es => es,
    };
    Ok(format!("{language}\n{}", source.text()))
}

/// Lets draws set the uniforms of [`vertex_shader`] by the names of their varyings.
pub(super) fn connect(program: &mut Program, varyings: &[Varying]) -> Vec<Variable> {
    program.place_corners(
        ["fragmath_corners_x", "fragmath_corners_y"],
        ["fragmath_texels_x", "fragmath_texels_y"],
    );
    let mut variables = Vec::new();
    for (
        index,
        Varying {
            declared,
            usual,
            is_read,
        },
    ) in varyings.iter().enumerate()
    {
        let mut variable = Variable::inactive(declared, Role::Varying);
        variable.has_default = usual.is_some();
        let witness = program.take(&format!("{OURS}is_given_{index}"));
        if let Some(mut slot) = program
            .take(&format!("{OURS}given_{index}"))
            .filter(|_| *is_read)
        {
            variable.active = true;
            slot.name = variable.name.clone();
            slot.keyword = "varying";
            slot.declared_length = declared.length.unwrap_or(1);
            slot.default = usual.map(|_| vec![0.0; variable.components()]);
            slot.witness = witness.map(Box::new);
            program.slots.push(slot);
        }
        variables.push(variable);
    }
    variables
}

/// Refuses a varying that the user's vertex shader does not write. Drivers may let it be garbage.
pub(super) fn check_fed(fragment: &Translation, vertex: &Translation) -> Result<()> {
    let last = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
    let is_written = |name: &str| vertex.mentions(&last(name)) > 1;
    for (declaration, varying) in fragment.declared(Keyword::In) {
        let name = &varying.name;
        let mut outputs = vertex.declared(Keyword::Out);
        let source = outputs.find(|(_, output)| last(&output.name) == last(name));
        let missing = match (fragment.built_in_elements(varying), source) {
            (Some(read), source) => {
                let written = source.and_then(|(_, output)| vertex.built_in_elements(output));
                read.into_iter()
                    .find(|name| !written.iter().flatten().any(|w| w == name))
            }
            _ if name.starts_with("gl_") || fragment.mentions(&last(name)) < 2 => None,
            // Those with locations are matched by them, and the linker does that.
            (None, None)
                if declaration.has_layout
                    && vertex.declared(Keyword::Out).any(|(d, _)| d.has_layout) =>
            {
                None
            }
            (None, source) => (source.is_none() || !is_written(name)).then(|| name.clone()),
        };
        if let Some(name) = missing {
            bail!(
                "the vertex shader does not write `{}`, which the fragment shader reads",
                as_written(&name)
            );
        }
    }
    Ok(())
}
