//! The switches of the matrix product.

use std::str::FromStr;

use anyhow::{Context, Result, ensure};

use crate::pass::{Gpu, Preset};

/// How a [`Matmul`](super::Matmul) does its work. Start from [`MatmulOptions::preset`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatmulOptions {
    /// With 2005, each walker gets a tile of its own, and the passes make one running sum. Tuned cuts
    /// all rows into equal tiles, and adds in short runs.
    pub preset: Preset,
    /// How B reaches the shader.
    pub coefficients: Coefficients,
    /// The render targets that share a fragment's fetches. The tuned preset's grid shrinks or grows to
    /// suit the device.
    pub mrt: Mrt,
    /// The most steps in one pass, each of two terms (`LOOPS_PER_PASS`). By default, what suits the
    /// layout.
    pub loops_per_pass: Option<usize>,
    /// How terms are added.
    pub sum: Sum,
    /// Write out every step of a pass (`UNROLL_LOOP`). Pasted coefficients are always written out.
    pub unroll: bool,
    /// Round operands and sums to binary16 (`ALL_HALF`), to show what that loses.
    pub half: bool,
    /// How often the product will be run, which [`Coefficients::Auto`] weighs against compile time.
    pub expected_runs: usize,
}

/// How the right operand, B, reaches the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
pub enum Coefficients {
    /// Pasted if there is enough work to repay compiling them, otherwise as a texture.
    Auto,
    /// As constants in the source: fast to run, slow to compile.
    Pasted,
    /// As a texture of 2 × 2 blocks.
    Texture,
}

/// How the two products p and q of a step join the sum (`HOW_TO_ADD`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
pub enum Sum {
    /// (sum + p) + q, which is two multiply-adds.
    Separate,
    /// sum + (p + q).
    Together,
    /// With Kahan's compensation, so that the error does not grow with the length of a pass.
    Kahan,
}

/// A grid of multiple render targets, written `2x2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mrt {
    /// Targets along a row of the result (`MRT_W`).
    pub width: usize,
    /// Targets along a column (`MRT_H`).
    pub height: usize,
}

impl Mrt {
    pub(super) fn targets(self) -> usize {
        self.width.saturating_mul(self.height)
    }
}

impl FromStr for Mrt {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (width, height) = text.split_once(['x', 'X', '×'])?;
            Some(Self {
                width: width.trim().parse().ok()?,
                height: height.trim().parse().ok()?,
            })
        };
        parse().context("expected WIDTHxHEIGHT, such as 2x2")
    }
}

impl std::fmt::Display for Mrt {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

/// `LOOPS_PER_PASS` as it was shipped.
pub(super) const LOOPS_OF_2005: usize = 150;

impl MatmulOptions {
    /// The switches of a preset.
    pub fn preset(preset: Preset) -> Self {
        let original = Self {
            preset,
            coefficients: Coefficients::Texture,
            mrt: Mrt {
                width: 2,
                height: 2,
            },
            loops_per_pass: Some(LOOPS_OF_2005),
            sum: Sum::Separate,
            unroll: true,
            half: false,
            expected_runs: 1,
        };
        match preset {
            Preset::Era2005 => original,
            Preset::Tuned => Self {
                coefficients: Coefficients::Auto,
                mrt: Mrt {
                    width: 2,
                    height: 4,
                },
                loops_per_pass: None,
                unroll: false,
                ..original
            },
        }
    }

    /// These options, if `gpu` can serve them. The tuned grid shrinks to the targets that it has.
    pub(super) fn fitted_to(mut self, gpu: &Gpu) -> Result<Self> {
        gpu.check_serves(self.preset)?;
        let most = most_targets(gpu);
        if self.preset == Preset::Tuned && self.mrt == Self::preset(Preset::Tuned).mrt {
            self.mrt.height = self.mrt.height.min(most / self.mrt.width);
        }
        let mrt = self.mrt;
        ensure!(
            (1..=most).contains(&mrt.targets()),
            "a grid of {mrt} is {} render targets, but the device takes 1 to {most}",
            mrt.targets()
        );
        ensure!(
            self.loops_per_pass != Some(0),
            "a pass needs at least one loop"
        );
        Ok(self)
    }

    /// Whether a GPU may be given this many `targets` in place of the tuned preset's eight. Only the
    /// compute backend has more.
    pub(super) fn may_take(&self, targets: usize, gpu: &Gpu) -> bool {
        let is_usual = self.mrt == Self::preset(Preset::Tuned).mrt && self.adds_in_runs();
        is_usual && !gpu.device().software && targets <= most_targets(gpu)
    }

    /// Whether terms are added in short runs, and then the runs. With m terms in a run, the error of
    /// k terms is at most m + k/m roundings, where one running sum can have k.
    pub(super) fn adds_in_runs(&self) -> bool {
        self.preset == Preset::Tuned && self.sum != Sum::Kahan && !self.half
    }
}

/// A later pass reads the sums in every target, beside A and B.
fn most_targets(gpu: &Gpu) -> usize {
    gpu.limits().outputs.min(gpu.limits().inputs - 2)
}

impl Default for MatmulOptions {
    fn default() -> Self {
        Self::preset(Preset::default())
    }
}
