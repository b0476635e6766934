//! What an optimiser says of itself, on the way and at the end.

use std::fmt;

use super::walk::Measured;
use crate::qmc::Input;

/// What an [`Optimizer`](super::Optimizer) has come to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Optimized {
    /// The better Ψ, with settings for a run of VMC on it.
    pub input: Input,
    /// Its energy.
    pub measured: Measured,
    /// The energy of the Ψ that was given.
    pub given: Measured,
    /// Whether something measurably better was found. If not, `input` has the given Ψ.
    pub is_improved: bool,
    /// Whether the iterations went on until they could lower the energy no further.
    pub is_converged: bool,
    /// The steps that the parameters took.
    pub iterations: usize,
    /// The number of free parameters.
    pub parameters: usize,
}

/// How an [`Optimizer`](super::Optimizer) stands. It displays as one line.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OptimizerStatus {
    /// The steps that the parameters have taken.
    pub iteration: usize,
    /// The latest energy, once there is one.
    pub latest: Option<Measured>,
    pub(super) stage: Stage,
    /// The share of the present sample that has been drawn.
    pub(super) done: f64,
}

/// Which Ψ is being sampled, and what for. Both are measured again if the first figures are close.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
    Given,
    Iterating,
    Result,
    GivenAgain,
    ResultAgain,
    Finished,
}

impl fmt::Display for OptimizerStatus {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.stage {
            Stage::Given | Stage::GivenAgain => write!(out, "measuring the given wavefunction")?,
            Stage::Iterating => write!(out, "iteration {}", self.iteration + 1)?,
            Stage::Result | Stage::ResultAgain => write!(out, "measuring the result")?,
            Stage::Finished => return write!(out, "finished"),
        }
        write!(out, ", {:.0}%", 100.0 * self.done)?;
        (self.latest).map_or(Ok(()), |latest| write!(out, "; last at {latest}"))
    }
}
