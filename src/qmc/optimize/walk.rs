//! Variational Monte Carlo of a Ψ whose parameters change.

use std::fmt;

use anyhow::Result;

use crate::Gpu;
use crate::qmc::Wavefunction;
use crate::qmc::engine::{Ensemble, Outcome, Step, Walkers};
use crate::qmc::sampler::tuning::retuned;
use crate::qmc::tuned::TunedEnsemble;

/// The energy of one Ψ, from samples that had no part in choosing it. All is in hartree.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Measured {
    /// The mean local energy.
    pub energy: f64,
    /// Its standard error.
    pub error: f64,
    /// The variance of the local energy.
    pub variance: f64,
}

impl Measured {
    /// How many combined errors this lies below `other`.
    pub(super) fn lead_over(self, other: Self) -> f64 {
        (other.energy - self.energy) / self.error.hypot(other.error)
    }

    /// Whether this lies clearly below `other`, or else below it with a far smaller variance.
    pub(super) fn is_better_than(self, other: Self) -> bool {
        let is_steadier = self.variance < other.variance / 2.0;
        self.lead_over(other) > if is_steadier { 0.0 } else { 2.0 }
    }
}

/// The energy, to the second digit of its error.
impl fmt::Display for Measured {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { energy, error, .. } = self;
        let digits = (1.0 - error.log10().floor()).clamp(0.0, 8.0) as usize;
        write!(out, "{energy:.digits$} ± {error:.digits$} hartree")
    }
}

/// Local energies, by walker. Walkers are independent, so their means give an honest error.
#[derive(Clone)]
pub(super) struct Tally {
    sums: Vec<f64>,
    squares: f64,
    steps: usize,
}

impl Tally {
    pub fn new(walkers: usize) -> Self {
        Self {
            sums: vec![0.0; walkers],
            squares: 0.0,
            steps: 0,
        }
    }

    fn add(&mut self, step: &[Outcome]) {
        for (sum, outcome) in self.sums.iter_mut().zip(step) {
            let energy = |end: usize| f64::from(outcome.energy[end]);
            *sum += outcome.expected(energy);
            self.squares += outcome.expected(|end| energy(end).powi(2));
        }
        self.steps += 1;
    }

    pub fn measured(&self) -> Measured {
        let (walkers, steps) = (self.sums.len() as f64, self.steps as f64);
        let energy = self.sums.iter().sum::<f64>() / (walkers * steps);
        let scatter = self.sums.iter().map(|sum| (sum / steps - energy).powi(2));
        Measured {
            energy,
            error: (scatter.sum::<f64>() / (walkers * (walkers - 1.0))).sqrt(),
            variance: (self.squares / (walkers * steps) - energy * energy).max(0.0),
        }
    }
}

pub(super) struct Walk {
    pub ensemble: TunedEnsemble,
    pub walkers: usize,
    /// The next step. Its time step is tuned as the walkers settle.
    pub step: Step,
}

impl Walk {
    pub fn new(gpu: &Gpu, psi: &Wavefunction, walkers: usize, seed: u64) -> Result<Self> {
        let mut ensemble = TunedEnsemble::adjustable(gpu, psi)?;
        ensemble.reserve(walkers)?;
        // The core of the heaviest atom sets the step, and many electrons moving at once shorten it.
        let cores = psi.nuclei.iter().filter(|nucleus| nucleus.has_cusp());
        let heaviest = cores.map(|nucleus| nucleus.charge).fold(2.0, f64::max);
        let time_step = 2.0 / heaviest.powf(1.5) / (psi.spins.total() as f64).sqrt();
        let step = Step {
            seed,
            index: 0,
            time_step,
            fixed_node: false,
            max_age: u32::MAX,
        };
        Ok(Self {
            ensemble,
            walkers,
            step,
        })
    }

    /// Takes up the parameters of `psi`, with new walkers that are drawn from its square.
    pub fn restart(&mut self, psi: &Wavefunction) -> Result<()> {
        let seed = self.step.seed.wrapping_add(self.step.index);
        self.place(
            psi,
            &Walkers::newborn(psi.starting_positions(self.walkers, seed)),
        )
    }

    /// Takes up the parameters of `psi`, with the walkers where they are.
    pub fn adjust(&mut self, psi: &Wavefunction) -> Result<()> {
        let walkers = self.ensemble.snapshot()?;
        self.place(psi, &walkers)
    }

    fn place(&mut self, psi: &Wavefunction, walkers: &Walkers) -> Result<()> {
        self.ensemble.adjust(psi)?;
        self.ensemble.place_sound(walkers).map(drop)
    }

    /// Takes `count` steps, and gives their mean acceptance.
    pub fn take_steps(&mut self, count: usize, tally: &mut Tally) -> Result<f64> {
        let indices = self.step.index..self.step.index + count as u64;
        self.step.index = indices.end;
        let steps: Vec<_> = indices.map(|index| Step { index, ..self.step }).collect();
        let outcomes = self.ensemble.steps(&steps)?;
        outcomes
            .chunks(self.walkers)
            .for_each(|step| tally.add(step));
        let accepted = outcomes
            .iter()
            .map(|outcome| f64::from(outcome.probability));
        Ok(accepted.sum::<f64>() / outcomes.len() as f64)
    }

    /// Takes `count` steps, and then tunes the time step.
    pub fn settle(&mut self, count: usize) -> Result<Measured> {
        let mut tally = Tally::new(self.walkers);
        let acceptance = self.take_steps(count, &mut tally)?;
        self.step.time_step = retuned(self.step.time_step, acceptance);
        Ok(tally.measured())
    }
}
