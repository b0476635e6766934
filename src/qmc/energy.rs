//! Ψ and its local energy at given positions.

use anyhow::{Result, ensure};
use ndarray::ArrayView3;

use super::engine::{Evaluator, Step, Walkers};
use super::values::{EnergyValues, MoveOdds, check_positions};
use super::{Wavefunction, presets};
use crate::pass::Timing;
use crate::{Gpu, Preset};

/// Evaluates one wavefunction by rendering.
///
/// ```
/// use fragmath::{Gpu, Preset, formats::ckmf, qmc::Energy};
///
/// let helium = ckmf::read("examples/data/he.ckmf")?.wavefunction;
/// let mut energy = Energy::new(&Gpu::headless()?, &helium, Preset::default())?;
/// let one_walker = ndarray::array![[[0.5, 0.0, 0.3], [-0.4, 0.6, 0.0]]];
/// let values = energy.evaluate(one_walker.view())?;
/// assert!((values.local_energy[0] + 2.9).abs() < 0.5);
/// # anyhow::Ok(())
/// ```
pub struct Energy {
    gpu: Gpu,
    electrons: usize,
    evaluator: Box<dyn Evaluator>,
    /// The evaluator works on a multiple of Ψ, whose logarithm is short by this.
    ln_factor: f64,
}

impl Energy {
    /// Prepares the passes for `wavefunction`.
    pub fn new(gpu: &Gpu, wavefunction: &Wavefunction, preset: Preset) -> Result<Self> {
        wavefunction.validate()?;
        let (balanced, ln_factor) = wavefunction.balanced();
        Ok(Self {
            ln_factor,
            gpu: gpu.clone(),
            electrons: wavefunction.spins.total(),
            evaluator: presets::evaluator(gpu, &balanced, preset)?,
        })
    }

    /// Evaluates `positions`, which are `[walkers, electrons, 3]` in bohr, with spin up first.
    pub fn evaluate(&mut self, positions: ArrayView3<f64>) -> Result<EnergyValues> {
        check_positions(positions, self.electrons)?;
        if positions.is_empty() {
            return Ok(EnergyValues::zeros(0, self.electrons));
        }
        let mut values = self.evaluator.evaluate(positions)?;
        values.ln_abs_psi += self.ln_factor;
        Ok(values)
    }

    /// Evaluates `positions`, and then times `repeats` more runs of all the passes on them.
    pub fn time(
        &mut self,
        positions: ArrayView3<f64>,
        repeats: usize,
    ) -> Result<(EnergyValues, Timing)> {
        ensure!(!positions.is_empty(), "there are no walkers to time");
        self.expect_long_job()?;
        let values = self.evaluate(positions)?;
        Ok((values, self.gpu.clone().time(repeats, || self.run_again())?))
    }

    /// Has the passes compiled for speed, however few walkers follow.
    pub(crate) fn expect_long_job(&mut self) -> Result<()> {
        self.evaluator.expect(u64::MAX)
    }

    /// Draws all the passes on the positions that were evaluated last.
    pub(crate) fn run_again(&mut self) -> Result<()> {
        self.evaluator.run()
    }
}

#[doc(hidden)]
/// The odds that variational Monte Carlo gives to moving each walker of `from` to its place in `to`.
pub fn move_odds(
    gpu: &Gpu,
    wavefunction: &Wavefunction,
    preset: Preset,
    [from, to]: [ArrayView3<f64>; 2],
    time_step: f64,
) -> Result<Vec<MoveOdds>> {
    for positions in [from, to] {
        check_positions(positions, wavefunction.spins.total())?;
    }
    ensure!(
        from.dim() == to.dim() && !from.is_empty(),
        "a move needs the same number of walkers, at least one, at its two ends"
    );
    super::settings::positive("the time step", time_step)?;
    let mut ensemble = presets::ensemble(gpu, wavefunction, preset, 2 * from.dim().0 as u64)?;
    ensemble.place(&Walkers::newborn(from.to_owned()))?;
    let step = Step {
        seed: 0,
        index: 0,
        time_step,
        fixed_node: false,
        max_age: u32::MAX,
    };
    ensemble.assess(to, &step)
}
