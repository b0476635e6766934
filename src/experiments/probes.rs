//! Asking a driver how it rounds, and how long it lets a loop run.

use anyhow::Result;

use crate::pass::{Gpu, Rgba, Template, Texture, glsl};

/// How a driver's float32 differs from IEEE 754, or does not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Arithmetic {
    /// Whether a product below 2⁻¹²⁶ comes out as a subnormal number, and not as zero.
    pub(super) makes_subnormals: bool,
    /// Whether a subnormal operand counts as itself, and not as zero.
    pub(super) reads_subnormals: bool,
    /// Whether sums and products round to nearest, with ties to even.
    pub(super) rounds_to_nearest: bool,
    /// Whether `fma` rounds once.
    pub(super) fuses: bool,
    /// Whether `precise` lets a sum's rounding error be recovered, as Kahan's summation needs.
    pub(super) keeps_rounding_error: bool,
}

impl Arithmetic {
    pub(super) fn probe(gpu: &Gpu) -> Result<Self> {
        let (epsilon, tiny) = (f32::EPSILON, f32::MIN_POSITIVE);
        // The rows test a subnormal result, a subnormal operand, fma, and a term that a sum loses.
        // The last four test rounding.
        let operands: [Rgba; 8] = [
            [tiny, 0.25, 0.0, 0.0],
            [tiny / 4.0, 1024.0, 0.0, 0.0],
            [1.0 + epsilon, 1.0 - epsilon, -1.0, 0.0],
            [1e10, 1e-10, 0.0, 0.0],
            [1.0, 0.75 * epsilon, 0.0, 0.0],
            [-1.0, -0.25 * epsilon, 0.0, 0.0],
            [1.0 + epsilon, 0.5 * epsilon, 0.0, 0.0],
            [1.0 + epsilon, 1.75, 0.0, 0.0],
        ];
        let size = [operands.len(), 1];
        let source = Template::new(glsl!("experiments/operations.frag")).finish()?;
        let mut results: Texture = gpu.texture("results", size)?;
        gpu.pass("probe operations", &source)?
            .input("operands", &gpu.texture_from("operands", size, &operands)?)
            .draw(&mut results)?;
        let results = results.read()?;
        let as_on_the_host = |(&[a, b, ..], found): (&Rgba, &Rgba)| found[..2] == [a + b, a * b];
        Ok(Self {
            makes_subnormals: results[0][1] != 0.0,
            reads_subnormals: results[1][1] != 0.0,
            fuses: results[2][3] != 0.0,
            keeps_rounding_error: results[3][2] == 1e-10,
            rounds_to_nearest: operands.iter().zip(&results).skip(4).all(as_on_the_host),
        })
    }
}

/// How many laps a loop runs when it is asked for `asked`.
pub(super) fn laps(gpu: &Gpu, asked: usize) -> Result<usize> {
    let source = Template::new(glsl!("experiments/laps.frag")).finish()?;
    let mut laps = gpu.texture::<i32>("laps", [1, 1])?;
    gpu.pass("probe laps", &source)?
        .input("one", &gpu.texture_from("one", [1, 1], &[1.0_f32])?)
        .uniform("asked", asked)
        .draw(&mut laps)?;
    Ok(laps.read()?[0] as usize)
}
