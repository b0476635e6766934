//! A correlation function as GLSL.

use anyhow::{Result, bail};

use super::Correlation;
use crate::pass::{Literal, Source, Template, Values, glsl};

/// How the numbers that an optimiser may change reach a shader.
#[derive(Debug)]
pub(crate) enum Parameters {
    /// As part of its text, which is fastest.
    Pasted,
    /// From its array `vec4 parameters[]`, which must be given these numbers. The text then depends
    /// only on the form of a function.
    Listed(Vec<f64>),
}

impl Parameters {
    /// The GLSL that stands for the next number.
    pub fn glsl(&mut self, value: f64) -> Result<String> {
        check_range(&[value])?;
        let Self::Listed(numbers) = self else {
            return Ok(value.to_glsl());
        };
        let index = numbers.len();
        numbers.push(value);
        let channel = ["x", "y", "z", "w"][index % 4];
        Ok(format!("parameters[{}].{channel}", index / 4))
    }

    /// The numbers that the array must be given.
    pub fn into_list(self) -> Vec<f64> {
        match self {
            Self::Pasted => Vec::new(),
            Self::Listed(numbers) => numbers,
        }
    }
}

impl Correlation {
    /// Defines `void name(real r, real over_r, out real u, out real slope_over_r, out real
    /// half_laplacian)`, where `real` is `float` or a vector type. The gradient of u is u′/r times
    /// the separation, and its Laplacian is u″ + 2u′/r.
    pub(crate) fn glsl(&self, name: &str, real: &str, free: &mut Parameters) -> Result<Source> {
        let mut pade = |numerator, denominator| -> Result<Template> {
            let mut chains = derivatives("n", numerator, free)?;
            chains.extend(derivatives("d", denominator, &mut Parameters::Pasted)?);
            Ok(Template::new(glsl!("jastrow/pade.glsl")).replace("HORNER", horner(chains, real)?))
        };
        let template = match self {
            Self::None => pade(&[], &[1.0])?,
            Self::Pade {
                numerator,
                denominator,
            } if let ([0.0, c], [1.0, b]) = (&numerator[..], &denominator[..]) => {
                check_range(&[*c, *b])?;
                Template::new(glsl!("jastrow/simple_pade.glsl"))
                    .replace("C", c)
                    .replace("B", b)
            }
            Self::Pade {
                numerator,
                denominator,
            } => pade(numerator, denominator)?,
            Self::Cambridge {
                inverse_cutoff,
                power,
                polynomial,
            } => Template::new(glsl!("jastrow/cambridge.glsl"))
                .replace("HORNER", horner(derivatives("p", polynomial, free)?, real)?)
                .replace("INVERSE_CUTOFF", inverse_cutoff)
                .replace("POWER", *power as usize),
            Self::Rounded { outer, radius } => {
                let (outer_name, [a, b, c]) = (format!("{name}_outer"), outer.cap(*radius));
                Template::new(glsl!("jastrow/rounded.glsl"))
                    .replace("DEFINITION", outer.glsl(&outer_name, real, free)?)
                    .replace("OUTER", outer_name)
                    .replace("RADIUS", radius)
                    .replace("A", a)
                    .replace("B", b)
                    .replace("C", c)
            }
        };
        template
            .replace("NAME", name)
            .replace("REAL", real)
            .finish()
    }

    /// Defines `vec3 correlation(float r)`, which gives u, u′ and u″ + 2u′/r.
    pub(super) fn glsl_of_2005(&self) -> Result<Source> {
        let Self::Pade {
            numerator,
            denominator,
        } = self
        else {
            return Template::new(glsl!("jastrow/later_form.glsl"))
                .replace("FORM", self.glsl("form", "float", &mut Parameters::Pasted)?)
                .finish();
        };
        check_range(numerator).and(check_range(denominator))?;
        let degree = numerator.len().max(denominator.len()).saturating_sub(1);
        let pair =
            |power| [numerator, denominator].map(|p| p.get(power).map_or(0.0, |&c| c as f32));
        let others = (0..degree).rev().map(pair);
        Template::new(glsl!("jastrow/ratio.glsl"))
            .replace("LEADING", pair(degree))
            .list(
                "OTHERS",
                others.map(|c| Values::new().replace("COEFFICIENTS", c)),
            )
            .finish()
    }
}

fn check_range(coefficients: &[f64]) -> Result<()> {
    match coefficients.iter().find(|&&c| !(c as f32).is_finite()) {
        Some(value) => {
            bail!("a correlation function has the coefficient {value:e}, beyond float32")
        }
        None => Ok(()),
    }
}

/// The chains of Horner's rule that set `p0`, `p1` and `p2` to a polynomial `p` and its derivatives.
fn derivatives(name: &str, coefficients: &[f64], how: &mut Parameters) -> Result<Vec<Values>> {
    let coefficients = coefficients.iter().map(|&value| how.glsl(value));
    let coefficients = coefficients.collect::<Result<Vec<_>>>()?;
    let chain = |order: usize| {
        // The compiler multiplies these out, once.
        let differentiated =
            |(power, text): (usize, &String)| match (power + 1 - order..=power).product() {
                1_usize => text.clone(),
                factor => format!("{factor}.0 * {text}"),
            };
        let mut falling = coefficients
            .iter()
            .enumerate()
            .skip(order)
            .map(differentiated)
            .rev();
        Values::new()
            .replace("VARIABLE", format!("{name}{order}"))
            .replace(
                "LEADING",
                falling.next().unwrap_or_else(|| 0.0_f32.to_glsl()),
            )
            .list(
                "OTHERS",
                falling.map(|text| Values::new().replace("COEFFICIENT", text)),
            )
    };
    Ok((0..3).map(chain).collect())
}

/// Statements that run those chains at `x`.
fn horner(chains: Vec<Values>, real: &str) -> Result<Source> {
    Template::new(glsl!("jastrow/horner.glsl"))
        .list("POLYNOMIALS", chains)
        .replace("REAL", real)
        .finish()
}
