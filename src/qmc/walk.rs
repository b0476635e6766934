//! Steps with no statistics, set up so that they can be timed.

use anyhow::Result;
use ndarray::ArrayView3;

use super::engine::{Ensemble, Step, Walkers};
use super::era::{CpuBuild, check_trial};
use super::host::HostEnsemble;
use super::{Wavefunction, presets};
use crate::{Gpu, Preset};

/// Short enough that the largest molecules accept some moves. A step's cost does not depend on it.
const TIME_STEP: f64 = 1e-3;

#[doc(hidden)]
/// The whole program: steps of variational Monte Carlo, with no statistics.
pub struct Walk {
    ensemble: Box<dyn Ensemble>,
    steps_done: u64,
}

impl Walk {
    /// Walkers at `positions` that a preset moves.
    pub fn on_gpu(
        gpu: &Gpu,
        psi: &Wavefunction,
        preset: Preset,
        positions: ArrayView3<f64>,
    ) -> Result<Self> {
        check_trial(psi, positions)?;
        Self::start(presets::ensemble(gpu, psi, preset, u64::MAX)?, positions)
    }

    /// Walkers at `positions` that the [`CpuBuild`] moves, all on the calling thread.
    pub fn on_one_core(psi: &Wavefunction, positions: ArrayView3<f64>) -> Result<Self> {
        check_trial(psi, positions)?;
        let evaluator = Box::new(CpuBuild::new(psi)?);
        Self::start(Box::new(HostEnsemble::new(evaluator, psi)), positions)
    }

    fn start(mut ensemble: Box<dyn Ensemble>, positions: ArrayView3<f64>) -> Result<Self> {
        ensemble.reserve(positions.dim().0)?;
        ensemble.place(&Walkers::newborn(positions.to_owned()))?;
        Ok(Self {
            ensemble,
            steps_done: 0,
        })
    }

    /// Takes one step with every walker, waits for it, and gives the mean odds of acceptance.
    pub fn step(&mut self) -> Result<f64> {
        let outcomes = self.ensemble.step(&Step {
            seed: 0,
            index: self.steps_done,
            time_step: TIME_STEP,
            fixed_node: false,
            max_age: u32::MAX,
        })?;
        self.steps_done += 1;
        let odds = outcomes
            .iter()
            .map(|outcome| f64::from(outcome.probability));
        Ok(odds.sum::<f64>() / outcomes.len() as f64)
    }
}
