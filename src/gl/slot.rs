//! The uniforms of a linked program, as the driver lists them, and setting them.

use anyhow::{Context as _, Result, bail, ensure};
use glow::{HasContext, UniformLocation};

use super::block::Member;
use super::types::{Numeric, type_name};
use super::{Given, Scalar};

/// A uniform that the compiler kept. Each member of a struct and each sampler of an array is one.
pub(crate) struct Slot {
    pub(crate) name: String,
    pub(crate) glsl_type: &'static str,
    /// The elements in use, if it is an array.
    pub(crate) length: Option<usize>,
    /// The elements that a draw may give. A compiler may drop the last ones.
    pub(crate) declared_length: usize,
    /// What it is when a draw does not give it.
    pub(crate) default: Option<Vec<f64>>,
    /// A `bool` uniform that learns whether the draw gave this one.
    pub(crate) witness: Option<Box<Slot>>,
    /// What it is called in messages: `uniform`, unless it stands for something else.
    pub(crate) keyword: &'static str,
    pub(super) texture_kind: Option<u32>,
    numeric: Option<Numeric>,
    place: Place,
}

enum Place {
    Location(UniformLocation),
    Block(Member),
}

impl Slot {
    pub(super) fn list(gl: &glow::Context, program: glow::Program) -> Result<Vec<Self>> {
        // SAFETY: the program is linked, and each index is below its number of uniforms.
        let uniforms: Vec<_> = unsafe {
            let describe = |index| Some((index, gl.get_active_uniform(program, index)?));
            (0..gl.get_active_uniforms(program))
                .filter_map(describe)
                .collect()
        };
        // SAFETY: the program is linked.
        let locate = |name: &str| unsafe { gl.get_uniform_location(program, name) };
        let mut slots = Vec::new();
        for (index, uniform) in uniforms {
            let (glsl_type, size) = (type_name(uniform.utype), uniform.size as usize);
            let array = uniform.name.strip_suffix("[0]");
            let name = array.unwrap_or(&uniform.name);
            if array.is_some() && Numeric::of(glsl_type).is_none() {
                for element in (0..size).map(|element| format!("{name}[{element}]")) {
                    let place = locate(&element).map(Place::Location);
                    slots.extend(place.map(|place| Self::new(&element, glsl_type, None, place)));
                }
            } else if !name.starts_with("gl_") {
                let place = match locate(name) {
                    Some(location) => Place::Location(location),
                    None => Place::Block(Member::describe(gl, program, index, name)?),
                };
                slots.push(Self::new(name, glsl_type, array.map(|_| size), place));
            }
        }
        Ok(slots)
    }

    fn new(name: &str, glsl_type: &'static str, length: Option<usize>, place: Place) -> Self {
        Self {
            name: name.to_owned(),
            glsl_type,
            length,
            declared_length: length.unwrap_or(1),
            default: None,
            witness: None,
            keyword: "uniform",
            texture_kind: match glsl_type.trim_start_matches(['i', 'u']) {
                "sampler2DRect" => Some(glow::TEXTURE_RECTANGLE),
                "sampler2D" => Some(glow::TEXTURE_2D),
                "sampler1D" => Some(glow::TEXTURE_1D),
                _ => None,
            },
            numeric: Numeric::of(glsl_type),
            place,
        }
    }

    pub(super) fn location(&self) -> Option<&UniformLocation> {
        match &self.place {
            Place::Location(location) => Some(location),
            Place::Block(_) => None,
        }
    }

    pub(super) fn into_location(self) -> Option<UniformLocation> {
        match self.place {
            Place::Location(location) => Some(location),
            Place::Block(_) => None,
        }
    }

    /// What it holds now, in the linked program `handle`.
    pub(super) fn value(&self, gl: &glow::Context, handle: glow::Program) -> Result<Vec<f64>> {
        let numeric = self.numeric.context("it holds no numbers")?;
        let names: Vec<_> = match self.length {
            Some(length) => (0..length).map(|i| format!("{}[{i}]", self.name)).collect(),
            None => vec![self.name.clone()],
        };
        let mut numbers = Vec::new();
        for name in names {
            let mut bits = [0_u32; 16];
            // SAFETY: the program is linked, and no type has more than 16 components.
            unsafe {
                match (gl.get_uniform_location(handle, &name), numeric.scalar) {
                    (None, _) => {}
                    (Some(at), Scalar::Uint) => gl.get_uniform_u32(handle, &at, &mut bits),
                    (Some(at), Scalar::Int | Scalar::Bool) => {
                        gl.get_uniform_i32(handle, &at, bytemuck::cast_slice_mut(&mut bits));
                    }
                    (Some(at), _) => {
                        gl.get_uniform_f32(handle, &at, bytemuck::cast_slice_mut(&mut bits));
                    }
                }
            }
            let element = bits[..numeric.components()].iter();
            numbers.extend(element.map(|&bits| numeric.scalar.decode(bits)));
        }
        Ok(numbers)
    }

    /// Sets it in the program in use, or in the bytes of its block.
    pub(super) fn set(
        &self,
        gl: &glow::Context,
        given: Option<&Given>,
        blocks: &mut [Vec<u8>],
    ) -> Result<()> {
        let Self {
            name,
            glsl_type,
            keyword,
            ..
        } = self;
        let (numeric, numbers) = match (self.numeric, given, &self.default) {
            (Some(numeric), Some(given), _) => (numeric, self.check(numeric, given)?),
            (Some(numeric), None, Some(default)) => (numeric, &default[..]),
            (None, Some(given), _) => {
                bail!("`{name}` is declared {glsl_type}, but was given {given}")
            }
            (_, None, _) => bail!("nothing was given for `{keyword} {glsl_type} {name}`"),
        };
        if let Some(witness) = &self.witness {
            witness.set(gl, Some(&Given::Typed(given.is_some().into())), blocks)?;
        }
        match &self.place {
            // It has never been set, so it still has its initialiser.
            Place::Location(_) if numeric.scalar == Scalar::Double && given.is_none() => {}
            Place::Location(location) => upload(gl, location, numeric, numbers)
                .with_context(|| format!("cannot set `{keyword} {glsl_type} {name}`"))?,
            Place::Block(member) => member.store(numeric, numbers, blocks),
        }
        Ok(())
    }

    /// The numbers to set, if `given` suits the type.
    fn check<'a>(&self, numeric: Numeric, given: &'a Given) -> Result<&'a [f64]> {
        let (name, glsl_type, numbers) = (&self.name, self.glsl_type, given.numbers());
        if let Given::Typed(value) = given {
            ensure!(
                value.numeric() == numeric,
                "`{name}` is declared {glsl_type}, but was given {value}"
            );
        }
        let each = numeric.components();
        let used = each * self.length.unwrap_or(1);
        let most = each.saturating_mul(self.declared_length);
        if !(used..=most).contains(&numbers.len()) || !numbers.len().is_multiple_of(each) {
            let array = self.length.map_or(String::new(), |n| format!("[{n}]"));
            let count = numbers.len();
            bail!("{count} numbers were given for `{name}`, but a {glsl_type}{array} holds {used}");
        }
        (numeric.scalar.check(numbers)).with_context(|| format!("cannot set `{name}`"))?;
        Ok(&numbers[..used])
    }
}

fn upload(
    gl: &glow::Context,
    location: &UniformLocation,
    numeric: Numeric,
    numbers: &[f64],
) -> Result<()> {
    // Only arrays need the heap.
    let (mut few, mut many) = ([0; 16], Vec::new());
    let bits = few.get_mut(..numbers.len()).unwrap_or_else(|| {
        many.resize(numbers.len(), 0);
        &mut many
    });
    for (bits, &number) in bits.iter_mut().zip(numbers) {
        *bits = numeric.scalar.encode(number);
    }
    let (floats, ints) = (bytemuck::cast_slice(bits), bytemuck::cast_slice(bits));
    let at = Some(location);
    // SAFETY: each call counts its elements from the length of the slice.
    unsafe {
        match (numeric.scalar, numeric.columns, numeric.rows) {
            (Scalar::Double, ..) => bail!("a double cannot be set if it has an initialiser"),
            (Scalar::Float, 1, 1) => gl.uniform_1_f32_slice(at, floats),
            (Scalar::Float, 1, 2) => gl.uniform_2_f32_slice(at, floats),
            (Scalar::Float, 1, 3) => gl.uniform_3_f32_slice(at, floats),
            (Scalar::Float, 1, _) => gl.uniform_4_f32_slice(at, floats),
            (Scalar::Float, 2, 2) => gl.uniform_matrix_2_f32_slice(at, false, floats),
            (Scalar::Float, 2, 3) => gl.uniform_matrix_2x3_f32_slice(at, false, floats),
            (Scalar::Float, 2, _) => gl.uniform_matrix_2x4_f32_slice(at, false, floats),
            (Scalar::Float, 3, 2) => gl.uniform_matrix_3x2_f32_slice(at, false, floats),
            (Scalar::Float, 3, 3) => gl.uniform_matrix_3_f32_slice(at, false, floats),
            (Scalar::Float, 3, _) => gl.uniform_matrix_3x4_f32_slice(at, false, floats),
            (Scalar::Float, _, 2) => gl.uniform_matrix_4x2_f32_slice(at, false, floats),
            (Scalar::Float, _, 3) => gl.uniform_matrix_4x3_f32_slice(at, false, floats),
            (Scalar::Float, ..) => gl.uniform_matrix_4_f32_slice(at, false, floats),
            (Scalar::Uint, _, 1) => gl.uniform_1_u32_slice(at, bits),
            (Scalar::Uint, _, 2) => gl.uniform_2_u32_slice(at, bits),
            (Scalar::Uint, _, 3) => gl.uniform_3_u32_slice(at, bits),
            (Scalar::Uint, ..) => gl.uniform_4_u32_slice(at, bits),
            (_, _, 1) => gl.uniform_1_i32_slice(at, ints),
            (_, _, 2) => gl.uniform_2_i32_slice(at, ints),
            (_, _, 3) => gl.uniform_3_i32_slice(at, ints),
            _ => gl.uniform_4_i32_slice(at, ints),
        }
    }
    Ok(())
}
