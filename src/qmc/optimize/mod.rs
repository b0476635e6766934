//! Lowering the energy of Ψ, by its Jastrow terms and the weights of its determinants.
//!
//! ```text
//!   measure the given Ψ ─→ sample with derivatives ⇄ step ─→ measure the result on new walkers
//! ```

mod iterations;
mod linear;
mod start;
mod status;
mod task;
#[cfg(test)]
mod tests;
mod walk;

use std::time::Duration;

use anyhow::{Result, ensure};
use web_time::Instant;

use super::jastrow::Space;
use super::tuned::MomentPasses;
use super::{Input, Wavefunction};
use crate::{Gpu, Preset};
use iterations::Iterations;
use status::Stage;
pub use status::{Optimized, OptimizerStatus};
use task::Task;
pub use walk::Measured;
use walk::{Tally, Walk};

/// About how long one call of [`Optimizer::advance`] should take.
const CALL_TIME: Duration = Duration::from_millis(100);
/// The least steps in a measurement of an energy.
const FEWEST_STEPS: usize = 32;
/// The result of a whole run is measured for at least this many steps over the number of electrons.
const RESULT_STEPS: usize = 2048;
/// Unless the result lies this many errors below the given Ψ, both are measured again, for this many
/// times as long.
const CLEAR: f64 = 4.0;
const SECOND_LOOK: usize = 3;

/// The few choices of an [`Optimizer`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct OptimizerOptions {
    /// The same seed gives the same result on the same driver. `None` draws a fresh one.
    pub seed: Option<u64>,
    /// After this long the optimiser [stops](Optimizer::stop) by itself.
    pub max_seconds: Option<f64>,
}

/// Minimises the variational energy by the linear method. Its caller advances it.
///
/// ```
/// use fragmath::qmc::{Optimizer, OptimizerOptions};
/// use fragmath::{Gpu, Preset, formats::ckmf};
///
/// let helium = ckmf::read("examples/data/he.ckmf")?.wavefunction;
/// let mut options = OptimizerOptions::default();
/// options.seed = Some(1);
/// let mut optimizer = Optimizer::new(&Gpu::headless()?, &helium, &options, Preset::Tuned)?;
/// while optimizer.status().iteration < 4 && !optimizer.is_finished() {
///     optimizer.advance()?;
/// }
/// let best = optimizer.best()?;
/// assert!(best.measured.energy < -2.895);
/// let text = ckmf::to_text(&best.input)?;
/// # anyhow::Ok(())
/// ```
pub struct Optimizer {
    given: Wavefunction,
    /// The given Ψ as it is sampled, with a walk of its own if the other's shaders cannot hold it.
    baseline: (Wavefunction, Option<Walk>),
    walk: Walk,
    passes: MomentPasses,
    iterations: Iterations,
    stage: Stage,
    task: Task,
    /// The samples of the given Ψ, and those of the result.
    tallies: [Tally; 2],
    history: Vec<Measured>,
    is_stopped: bool,
    deadline: Option<(Instant, f64)>,
}

impl Optimizer {
    /// Compiles all the passes, and places the first walkers.
    pub fn new(
        gpu: &Gpu,
        psi: &Wavefunction,
        options: &OptimizerOptions,
        preset: Preset,
    ) -> Result<Self> {
        ensure!(
            preset == Preset::Tuned,
            "the preset {preset} cannot optimise a wavefunction; use tuned"
        );
        (options.max_seconds).map_or(Ok(()), |most| {
            super::settings::positive("the time limit", most)
        })?;
        let deadline = options.max_seconds.map(|most| (Instant::now(), most));
        psi.validate()?;
        super::presets::check_resolution(psi)?;
        let with_cusps = start::with_cusps(psi)?;
        let start = start::enlarged(&with_cusps).balanced().0;
        let space = Space::of(&start);
        ensure!(
            space.len() > 0,
            "no parameter is free; see the flags that begin with optimize_"
        );

        let (walkers, seed) = (walkers(gpu, psi), options.seed.unwrap_or_else(rand::random));
        let mut walk = Walk::new(gpu, &start, walkers, seed)?;
        let passes = MomentPasses::new(&walk.ensemble, &start, &space, walkers)?;
        walk.restart(&start)?;
        let baseline = if with_cusps == *psi {
            (start.clone(), None)
        } else {
            let psi = psi.balanced().0;
            let mut own = Walk::new(gpu, &psi, walkers, !seed)?;
            own.restart(&psi)?;
            (psi, Some(own))
        };
        Ok(Self {
            given: psi.clone(),
            baseline,
            task: Task::measure(Tally::new(walkers), FEWEST_STEPS),
            walk,
            passes,
            iterations: Iterations::new(start, space, gpu.device().software),
            stage: Stage::Given,
            tallies: [(); 2].map(|()| Tally::new(walkers)),
            history: Vec::new(),
            is_stopped: false,
            deadline,
        })
    }

    /// Works for about a tenth of a second, unless it has finished.
    pub fn advance(&mut self) -> Result<()> {
        let start = Instant::now();
        while !self.is_finished() && start.elapsed() < CALL_TIME {
            if self
                .deadline
                .is_some_and(|(start, most)| start.elapsed().as_secs_f64() > most)
            {
                self.stop();
            }
            let is_cut = self.is_stopped && self.stage == Stage::Iterating;
            if is_cut || self.task.is_done() {
                self.conclude()?;
                // A caller may want to act on each iteration.
                return Ok(());
            }
            let walk = match (self.stage, &mut self.baseline.1) {
                (Stage::Given | Stage::GivenAgain, Some(own)) => own,
                _ => &mut self.walk,
            };
            let Iterations { psi, space, .. } = &self.iterations;
            self.task.work(walk, |walk, total| {
                self.passes.add(&mut walk.ensemble, psi, space, total)
            })?;
        }
        Ok(())
    }

    /// Ends the iterations. What is left to [`advance`](Self::advance) is one short measurement.
    pub fn stop(&mut self) {
        if !self.is_stopped && self.stage != Stage::Iterating {
            self.task.shorten(FEWEST_STEPS);
        }
        self.is_stopped = true;
    }

    /// Whether there is nothing left to do.
    pub fn is_finished(&self) -> bool {
        self.stage == Stage::Finished
    }

    /// How it stands.
    pub fn status(&self) -> OptimizerStatus {
        OptimizerStatus {
            iteration: self.iterations.count,
            latest: self.history.last().copied(),
            stage: self.stage,
            done: self.task.share_done(),
        }
    }

    /// The energy of the given Ψ, and then that at the start of each iteration.
    pub fn history(&self) -> &[Measured] {
        &self.history
    }

    /// The seed in use, which repeats this run.
    pub fn seed(&self) -> u64 {
        self.walk.step.seed
    }

    /// [Stops](Self::stop), and gives the best Ψ so far.
    pub fn best(&mut self) -> Result<Optimized> {
        self.stop();
        self.finish()
    }

    /// Does all that is left.
    pub fn finish(&mut self) -> Result<Optimized> {
        while !self.is_finished() {
            self.advance()?;
        }
        let [given, result] = self.tallies.each_ref().map(Tally::measured);
        let is_improved = self.iterations.count > 0 && result.is_better_than(given);
        let (psi, measured) = if is_improved {
            (&self.iterations.psi, result)
        } else {
            (&self.given, given)
        };
        let mut input = Input::new(psi.clone());
        input.energy = Some(measured.energy);
        input.settings.time_step = self.walk.step.time_step;
        Ok(Optimized {
            input,
            measured,
            given,
            is_improved,
            is_converged: self.iterations.is_converged,
            iterations: self.iterations.count,
            parameters: self.iterations.space.len(),
        })
    }

    /// Takes what the task has found, and sets the next.
    fn conclude(&mut self) -> Result<()> {
        let (tally, steps) = (self.task.tally.clone(), self.task.steps);
        let measured = tally.measured();
        match self.stage {
            Stage::Given | Stage::GivenAgain => self.tallies[0] = tally,
            Stage::Result | Stage::ResultAgain => self.tallies[1] = tally,
            Stage::Iterating | Stage::Finished => {}
        }
        if let Some((moments, sweeps)) = self.task.moments() {
            self.iterations
                .update(measured, moments, sweeps * self.walk.walkers);
        }
        if matches!(self.stage, Stage::Given | Stage::Iterating) && self.task.is_done() {
            self.history.push(measured);
        }
        let [given, result] = self.tallies.each_ref().map(Tally::measured);
        let goes_on = !self.is_stopped && !self.iterations.is_over();
        self.stage = match self.stage {
            Stage::Given | Stage::Iterating if goes_on => Stage::Iterating,
            Stage::Iterating if self.iterations.count > 0 => Stage::Result,
            Stage::Result if !self.is_stopped && result.lead_over(given) < CLEAR => {
                Stage::GivenAgain
            }
            Stage::GivenAgain if !self.is_stopped => Stage::ResultAgain,
            _ => Stage::Finished,
        };
        self.task = self.next_task(steps)?;
        Ok(())
    }

    /// Readies the walkers for the stage that has begun. The task before it had `steps`.
    fn next_task(&mut self, steps: usize) -> Result<Task> {
        let (walk, iterations) = (&mut self.walk, &self.iterations);
        let [given, result] = self.tallies.clone();
        Ok(match self.stage {
            Stage::Iterating => {
                match iterations.means {
                    Some(_) => walk.adjust(&iterations.psi)?,
                    None if iterations.count > 0 => walk.restart(&iterations.psi)?,
                    None => {}
                }
                Task::differentiate(
                    walk,
                    iterations.samples,
                    iterations.means.clone(),
                    iterations.space.len(),
                )
            }
            // Walkers take long to forget an earlier Ψ, and until then they flatter any change.
            Stage::Result => {
                walk.restart(&iterations.psi)?;
                let steps = match self.is_stopped {
                    true => steps / 8,
                    false => steps.max(RESULT_STEPS / self.given.spins.total()),
                };
                Task::measure(result, steps.max(FEWEST_STEPS))
            }
            Stage::GivenAgain => {
                let (psi, own) = &mut self.baseline;
                own.as_mut().unwrap_or(walk).restart(psi)?;
                Task::measure(given, SECOND_LOOK * steps)
            }
            Stage::ResultAgain => {
                walk.restart(&iterations.psi)?;
                Task::measure(result, steps)
            }
            Stage::Given | Stage::Finished => Task::measure(result, 0),
        })
    }
}

/// Enough walkers to keep the device busy, in a number that fits its textures.
fn walkers(gpu: &Gpu, psi: &Wavefunction) -> usize {
    let (electrons, side) = (psi.spins.total(), gpu.limits().texture_side);
    let wanted = match gpu.device().software {
        true => (4096 / electrons).clamp(128, 2048),
        false => (65536 / electrons).clamp(512, 8192),
    };
    let fit = side.min(side * side.min(128) / 2 / electrons);
    wanted.next_multiple_of(64).min(fit).max(2)
}
