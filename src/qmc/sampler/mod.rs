//! A run of variational or diffusion Monte Carlo, which its caller advances.

mod blocking;
mod census;
mod checkpoint;
mod drift;
mod fingerprint;
mod molecule;
#[cfg(feature = "mpi")]
mod mpi;
mod population;
mod progress;
mod schedule;
mod start;
mod tally;
mod team;
mod trace;
pub(super) mod tuning;
mod vitals;

use std::time::Duration;

use anyhow::{Result, ensure};
use web_time::Instant;

use super::engine::{Ensemble, Step};
use super::host::HostEnsemble;
use super::reference::Reference;
use super::{Method, Settings, Wavefunction, presets};
use crate::{Gpu, Preset};
pub use checkpoint::Checkpoint;
use checkpoint::Identity;
use molecule::Molecule;
use progress::{Progress, own_seed};
pub use tally::{Estimate, Interventions};
pub use team::{Link, Team};
pub use trace::TraceRow;
pub use vitals::UnsoundTimeStep;

/// About how long one call of [`Sampler::advance`] should take.
const CALL_TIME: Duration = Duration::from_millis(100);
/// The most steps, and the most outcomes, to ask of an engine at once.
const STEPS_AT_ONCE: u64 = 256;
const OUTCOMES_AT_ONCE: usize = 1 << 20;
/// The error is compared with its target at multiples of this step, so that pace does not change the end.
pub(super) const TARGET_INTERVAL: u64 = 64;

/// Walkers that sample a wavefunction, and the statistics of their walk.
///
/// The same seed gives the same run on the same driver, however it is paused, saved and resumed.
///
/// ```
/// use fragmath::qmc::{Sampler, Settings};
/// use fragmath::{Gpu, Preset, formats::ckmf};
///
/// let helium = ckmf::read("examples/data/he.ckmf")?;
/// let settings = Settings { walkers: 200, equilibration: 100, steps: 200, ..helium.settings };
/// let gpu = Gpu::headless()?;
/// let mut sampler = Sampler::new(&gpu, &helium.wavefunction, &settings, Preset::default())?;
/// let estimate = sampler.finish()?;
/// assert!((estimate.energy + 2.89).abs() < 0.05);
/// # anyhow::Ok(())
/// ```
pub struct Sampler {
    ensemble: Box<dyn Ensemble>,
    settings: Settings,
    identity: Identity,
    molecule: Molecule,
    progress: Progress,
    team: Team,
    is_on_target: bool,
    /// How many steps the next call may take.
    stride: u64,
    /// Walker-steps and their seconds: in the engine's first call, which may compile, and in the others.
    work: [(f64, f64); 2],
}

impl Sampler {
    /// Starts a run.
    pub fn new(gpu: &Gpu, psi: &Wavefunction, settings: &Settings, preset: Preset) -> Result<Self> {
        Self::open(gpu, psi, settings, preset, &Team::default(), None)
    }

    /// Continues a run, which may be given more `steps`. One of any other input is refused.
    pub fn resume(
        gpu: &Gpu,
        psi: &Wavefunction,
        settings: &Settings,
        preset: Preset,
        checkpoint: Checkpoint,
    ) -> Result<Self> {
        let saved = checkpoint.split(1)?.pop();
        Self::open(gpu, psi, settings, preset, &Team::default(), saved)
    }

    pub(super) fn open(
        gpu: &Gpu,
        psi: &Wavefunction,
        settings: &Settings,
        preset: Preset,
        team: &Team,
        saved: Option<Checkpoint>,
    ) -> Result<Self> {
        let earlier = saved.as_ref().and_then(|saved| saved.earlier_form(psi));
        let psi = earlier.as_ref().unwrap_or(psi);
        let ensemble = || {
            let steps = schedule::Schedule::new(settings).total_steps(settings);
            presets::ensemble(
                gpu,
                psi,
                preset,
                steps.saturating_mul(settings.walkers as u64),
            )
        };
        Self::with_ensemble(psi, settings, &preset.to_string(), team, saved, ensemble)
    }

    /// Starts a run on the f64 [`reference`](super::reference()), on one core, to compare with.
    pub fn reference(psi: &Wavefunction, settings: &Settings) -> Result<Self> {
        Self::with_ensemble(psi, settings, "reference", &Team::default(), None, || {
            psi.refuse_pseudopotentials("the reference sampler")?;
            let evaluator = Box::new(Reference::new(psi));
            Ok(Box::new(HostEnsemble::new(evaluator, psi)))
        })
    }

    fn with_ensemble(
        psi: &Wavefunction,
        settings: &Settings,
        preset: &str,
        team: &Team,
        checkpoint: Option<Checkpoint>,
        ensemble: impl FnOnce() -> Result<Box<dyn Ensemble>>,
    ) -> Result<Self> {
        psi.validate()?;
        settings.validate()?;
        let identity = Identity::new(psi, settings, preset);
        let saved =
            checkpoint.map(|saved| saved.open(&identity, settings, psi.spins.total(), team));
        let saved = saved.transpose()?;
        let steps_done = saved.as_ref().map(|(progress, _)| progress.steps_done);
        team.combine(format!("{identity:?} {settings:?} {steps_done:?}"), |all| {
            let same = all.iter().all(|run| *run == all[0]);
            ensure!(
                same,
                "the ranks do not all see the same input, options and checkpoint"
            );
            Ok(())
        })?;
        let mut ensemble = ensemble()?;
        ensemble.reserve(settings.walkers)?;
        let progress = match saved {
            Some((progress, walkers)) => ensemble.place(&walkers).map(|_| progress)?,
            None => Progress::start(&mut *ensemble, psi, settings, team)?,
        };
        let mut sampler = Self {
            ensemble,
            settings: settings.clone(),
            identity,
            molecule: Molecule::of(psi),
            progress,
            team: team.clone(),
            is_on_target: false,
            stride: 1,
            work: Default::default(),
        };
        sampler.take_stock()?;
        Ok(sampler)
    }

    /// Takes as many steps as fit in about a tenth of a second, and at least one if any are left.
    pub fn advance(&mut self) -> Result<()> {
        self.advance_at_most(u64::MAX)
    }

    pub(super) fn advance_at_most(&mut self, steps: u64) -> Result<()> {
        let start = Instant::now();
        self.take_steps(self.stride.min(steps))?;
        let elapsed = self.team.follow(start.elapsed())?;
        if elapsed < CALL_TIME / 2 && self.stride <= steps {
            self.stride = (self.stride * 2).min(STEPS_AT_ONCE);
        } else if elapsed > CALL_TIME * 2 {
            self.stride = self.stride.div_ceil(2);
        }
        Ok(())
    }

    /// Takes all the steps that are left.
    pub fn finish(&mut self) -> Result<Estimate> {
        while !self.is_finished() {
            self.advance()?;
        }
        self.check_time_step()?;
        let cause = "every local energy was beyond rel_cutoff, so there is no result";
        self.estimate().ok_or_else(|| anyhow::anyhow!(cause))
    }

    /// Takes `count` steps, or all that are left if those are fewer.
    ///
    /// It fails with an [`UnsoundTimeStep`] once DMC's population shows that the step is too long.
    pub fn take_steps(&mut self, count: u64) -> Result<()> {
        let end = self.steps_done().saturating_add(count);
        while self.steps_done() < end && !self.is_finished() {
            let (start, first) = (Instant::now(), self.steps_done());
            let indices = first..end.min(self.next_pause());
            let steps: Vec<Step> = indices.map(|index| self.step(index)).collect();
            let outcomes = self.ensemble.steps(&steps)?;
            for (step, outcomes) in steps.iter().zip(outcomes.chunks(self.progress.walkers())) {
                let (settings, molecule) = (&self.settings, &self.molecule);
                let parents =
                    (self.progress).absorb(step, outcomes, settings, molecule, &self.team)?;
                if let Some(parents) = parents {
                    self.ensemble.resample(&parents)?;
                }
            }
            let is_first = self.work[0].0 == 0.0;
            let (walker_steps, seconds) = &mut self.work[usize::from(!is_first)];
            *walker_steps += self.team.merge(outcomes.len(), |a, b| a + b)? as f64;
            *seconds += start.elapsed().as_secs_f64();
            self.check_time_step()?;
            self.take_stock()?;
        }
        Ok(())
    }

    /// Brings the error up to date, and compares it with its target.
    fn take_stock(&mut self) -> Result<()> {
        self.progress.records.tally.pool_walkers(&self.team)?;
        let meets = |target: f64| {
            let settled = self.estimate().filter(|e| e.error_is_settled);
            settled.is_some_and(|e| e.error.is_some_and(|error| error <= target))
        };
        let is_due = self.steps_done().is_multiple_of(TARGET_INTERVAL);
        self.is_on_target = is_due && self.settings.target_error.is_some_and(meets);
        Ok(())
    }

    /// Ends equilibration now, if that is safe.
    pub(super) fn hurry(&mut self) {
        let steps_done = self.steps_done();
        self.progress.schedule.hurry(steps_done, &self.settings);
    }

    pub(super) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(super) fn team(&self) -> &Team {
        &self.team
    }

    fn check_time_step(&self) -> Result<()> {
        (self.progress).check_time_step(&self.settings, &self.molecule)
    }

    /// The step at which the host must next look at the walkers.
    fn next_pause(&self) -> u64 {
        let at_once = match self.settings.method {
            Method::Vmc => OUTCOMES_AT_ONCE.div_ceil(self.settings.walkers) as u64,
            // It must branch after every step.
            Method::Dmc => 1,
        };
        let done = self.steps_done();
        let pause = self.total_steps().min(done + at_once.min(STEPS_AT_ONCE));
        let tuning = self.progress.schedule.next_tuning(done, &self.settings);
        let target =
            (self.settings.target_error).map(|_| (done + 1).next_multiple_of(TARGET_INTERVAL));
        tuning.into_iter().chain(target).fold(pause, u64::min)
    }

    fn step(&self, index: u64) -> Step {
        let is_dmc = self.settings.method == Method::Dmc;
        Step {
            seed: own_seed(self.progress.seed, &self.team),
            index,
            time_step: self.progress.schedule.time_step_at(index, &self.settings),
            fixed_node: is_dmc,
            // A push breaks detailed balance, and only in DMC can a stuck walker multiply.
            max_age: if is_dmc {
                self.settings.max_age
            } else {
                u32::MAX
            },
        }
    }

    /// The steps taken, equilibration included.
    pub fn steps_done(&self) -> u64 {
        self.progress.steps_done
    }

    /// The steps before production, which the run may have changed from its settings.
    pub fn equilibration(&self) -> u64 {
        self.progress.schedule.equilibration
    }

    /// Equilibration and production together, as they are planned now.
    pub fn total_steps(&self) -> u64 {
        self.progress.schedule.total_steps(&self.settings)
    }

    /// τ in production, which the run may have changed from its settings.
    pub fn time_step(&self) -> f64 {
        self.progress.schedule.time_step
    }

    /// Whether no steps are left, or the error is down to its target.
    pub fn is_finished(&self) -> bool {
        self.is_on_target || self.steps_done() >= self.total_steps()
    }

    /// What has been replaced, left out, clamped or pushed so far.
    pub fn interventions(&self) -> Interventions {
        self.progress.records.interventions
    }

    /// The seed in use, which repeats this run.
    pub fn seed(&self) -> u64 {
        self.progress.seed
    }

    /// The result so far. There is none during equilibration, or at a time step that is unsound.
    pub fn estimate(&self) -> Option<Estimate> {
        self.check_time_step().ok()?;
        self.progress.estimate(&self.molecule)
    }

    /// A row for each step so far. Past 65,536 steps, each row is the mean of 2, then 4, and so on.
    pub fn trace(&self) -> &[TraceRow] {
        &self.progress.records.trace.rows
    }

    /// The speed of this sampler's own steps. The first is left out if there are others, because
    /// some drivers compile at the first draw.
    pub fn walker_steps_per_second(&self) -> Option<f64> {
        let mut calls = self.work.iter().rev();
        calls.find_map(|&(count, seconds)| (count > 0.0).then(|| count / seconds))
    }

    /// The run as it stands, for [`resume`](Self::resume).
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        let walkers = self.ensemble.snapshot()?;
        Checkpoint::gather(&self.identity, &self.progress, walkers, &self.team)
    }

    /// Where the walkers are, `[walkers, electrons, 3]`.
    pub fn positions(&mut self) -> Result<ndarray::Array3<f64>> {
        Ok(self.ensemble.snapshot()?.positions)
    }
}
