//! What a solve aims at, and what it reports: its progress, its solution, or why it failed.

use std::fmt;

use anyhow::Result;
use ndarray::{Array, Dimension};

/// How small ‖b − A x‖ / ‖b‖ must become, in the 2-norm, and for a sparse system the backward error
/// of each row too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    /// This, or the solve fails.
    Strict(f64),
    /// This, or as small as rounding in f64 allows.
    OrFloor(f64),
}

impl Tolerance {
    /// The residual aimed at.
    pub fn target(self) -> f64 {
        let (Self::Strict(target) | Self::OrFloor(target)) = self;
        target
    }
}

/// The arithmetic of a solve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
pub enum Precision {
    /// Float32 corrections, added up in f64 until the true residual meets the tolerance.
    #[default]
    Mixed,
    /// Float32 alone, until it meets the tolerance or gains no more. The true residual says which.
    Single,
}

/// One point in the course of a solve.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Progress {
    /// Float32 iterations so far.
    pub iterations: usize,
    /// The relative residual.
    pub residual: f64,
    /// Whether that was computed in f64, and is not the float32 solver's estimate.
    pub verified: bool,
}

/// The best x found, and how it was reached.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution<X = Vec<f64>> {
    /// The unknowns.
    pub x: X,
    /// ‖b − A x‖ / ‖b‖, computed in f64.
    pub residual: f64,
    /// For a sparse system, the largest |b − A x|ᵢ / (|A| |x| + |b|)ᵢ of any row.
    pub backward_error: Option<f64>,
    /// Float32 iterations, over all rounds.
    pub iterations: usize,
    /// Rounds of refinement.
    pub rounds: usize,
    /// Everything that was reported on the way.
    pub history: Vec<Progress>,
}

impl Solution {
    pub(super) fn zero(b: &[f64]) -> Self {
        Self {
            x: vec![0.0; b.len()],
            residual: f64::from(b.iter().any(|&value| value != 0.0)),
            backward_error: None,
            iterations: 0,
            rounds: 0,
            history: Vec::new(),
        }
    }

    /// The same, with its unknowns in the given shape.
    pub(crate) fn shaped<D: Dimension>(self, shape: D) -> Result<Solution<Array<f64, D>>> {
        Ok(Solution {
            x: Array::from_shape_vec(shape, self.x)?,
            residual: self.residual,
            backward_error: self.backward_error,
            iterations: self.iterations,
            rounds: self.rounds,
            history: self.history,
        })
    }
}

/// Why a solve missed its tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum Failure {
    /// The residual grew.
    #[strum(to_string = "the iteration diverged")]
    Diverged,
    /// The float32 solver broke down, or its corrections stopped helping.
    #[strum(to_string = "the iteration broke down or stalled")]
    Stalled,
    /// A strict tolerance lies below what f64 can reach.
    #[strum(to_string = "rounding in f64 allows no smaller residual for this system")]
    Floor,
    /// It was allowed no more iterations.
    #[strum(to_string = "the limit on iterations was reached")]
    OutOfIterations,
    /// LU found a vector that the matrix takes to zero.
    #[strum(to_string = "the matrix is singular")]
    Singular,
}

/// The error of a solve that missed its tolerance. [`anyhow::Error::downcast`] recovers it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Unsolved {
    /// Why.
    pub failure: Failure,
    /// The residual that was aimed at.
    pub target: f64,
    /// How far it got.
    pub best: Solution,
    /// What is known of the cause, in a sentence.
    pub(super) cause: Option<String>,
}

impl Unsolved {
    /// The error for a singular matrix, which is not refined at all.
    pub(super) fn singular(b: &[f64], tolerance: Tolerance) -> Self {
        Self {
            failure: Failure::Singular,
            target: tolerance.target(),
            best: Solution::zero(b),
            cause: None,
        }
    }
}

impl fmt::Display for Unsolved {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.failure == Failure::Singular {
            return write!(
                formatter,
                "{}, so the system has no solution or many",
                self.failure
            );
        }
        write!(
            formatter,
            "did not converge to {:e}: {}; the best relative residual in {} iterations was {:.2e}",
            self.target, self.failure, self.best.iterations, self.best.residual
        )?;
        if let Some(error) = self.best.backward_error.filter(|&e| e > self.best.residual) {
            write!(
                formatter,
                ", with a backward error of {error:.2e} in one row"
            )?;
        }
        if let Some(cause) = &self.cause {
            return write!(formatter, ". {cause}");
        }
        match self.failure {
            Failure::Floor | Failure::OutOfIterations | Failure::Singular => Ok(()),
            Failure::Diverged | Failure::Stalled => formatter.write_str(
                ". The matrix may be singular, too ill-conditioned for float32, or unsuited to the method",
            ),
        }
    }
}

impl std::error::Error for Unsolved {}
