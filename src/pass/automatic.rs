//! What a shader expects of its host without being given it.

use std::borrow::Cow;

use super::dialect::names::TARGET_SIZE;
use super::varyings::sounds_like_coordinates;
use crate::gl::{Given, Input, Program};

/// Shadertoy's uniforms, and what each number in them is on its first frame.
pub(super) const SHADERTOY: [(&str, f64); 10] = [
    ("iResolution", 0.0),
    ("iChannelResolution", 0.0),
    ("iTime", 0.0),
    ("iTimeDelta", 1.0 / 60.0),
    ("iFrameRate", 60.0),
    ("iFrame", 0.0),
    ("iMouse", 0.0),
    ("iDate", 0.0),
    ("iSampleRate", 44100.0),
    ("iChannelTime", 0.0),
];

const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];

#[derive(Clone)]
pub(super) struct Automatic {
    pub(super) is_shadertoy: bool,
    /// The uniforms that take the size of the target, and their numbers of components.
    sizes: Vec<(&'static str, usize)>,
    counts_texels: bool,
}

impl Automatic {
    pub(super) fn new(program: &Program, is_shadertoy: bool, counts_texels: bool) -> Self {
        let size = |name: &'static str| {
            let slot = program.slots.iter().find(|slot| slot.name == name)?;
            Some((name, if slot.glsl_type == "vec3" { 3 } else { 2 }))
        };
        let names = [Some(TARGET_SIZE), is_shadertoy.then_some("iResolution")];
        Self {
            is_shadertoy,
            sizes: names.into_iter().flatten().filter_map(size).collect(),
            counts_texels,
        }
    }

    /// Puts its uniforms before those that were given, which therefore win.
    pub(super) fn add_uniforms(
        &self,
        uniforms: &mut Vec<(&str, Given)>,
        inputs: &[Input],
        size: [usize; 2],
    ) {
        let resolution = |[width, height]: [usize; 2]| [width as f64, height as f64, 1.0];
        for &(name, components) in &self.sizes {
            uniforms.insert(
                0,
                (
                    name,
                    Given::Numbers(resolution(size)[..components].to_vec()),
                ),
            );
        }
        if self.is_shadertoy {
            let channel = |index| {
                let input = inputs
                    .iter()
                    .rfind(|input| input.name == format!("iChannel{index}"));
                input.map_or([0.0; 3], |input| resolution(input.texture.size))
            };
            let numbers = (0..4).flat_map(channel).collect();
            uniforms.insert(0, ("iChannelResolution", Given::Numbers(numbers)));
        }
    }

    /// The attributes that need not be given. OpenGL's own have their first values, and for a `quad`
    /// of that size, those whose names tell get its corners.
    pub(super) fn attributes<'a>(
        &self,
        program: &'a Program,
        quad: Option<[usize; 2]>,
        vertices: usize,
    ) -> Vec<(&'a str, Cow<'a, [f64]>)> {
        let corners = |scale: [f64; 2], shift: f64| {
            let corner = |[x, y]: [f64; 2]| [x * scale[0] + shift, y * scale[1] + shift];
            CORNERS.into_iter().flat_map(corner).collect()
        };
        let usual = |name: &str| {
            let lower_case = name.to_lowercase();
            let sounds_like = |parts: &[&str]| parts.iter().any(|part| lower_case.contains(part));
            Some(match (name, quad) {
                ("gl_Color", _) => vec![1.0; 4 * vertices],
                ("gl_Normal", _) => [0.0, 0.0, 1.0].repeat(vertices),
                (_, None) => return None,
                (_, Some(size)) if name.starts_with("gl_MultiTexCoord") && self.counts_texels => {
                    corners(size.map(|side| side as f64), 0.0)
                }
                _ if sounds_like_coordinates(name) => corners([1.0; 2], 0.0),
                _ if sounds_like(&["color", "colour", "normal"]) => return None,
                _ if sounds_like(&["pos", "vert"]) || program.attributes.len() == 1 => {
                    corners([2.0; 2], -1.0)
                }
                _ => return None,
            })
        };
        let names = program
            .attributes
            .iter()
            .map(|attribute| attribute.name.as_str());
        names
            .filter_map(|name| Some((name, Cow::Owned(usual(name)?))))
            .collect()
    }
}
