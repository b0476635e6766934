//! Walkers that never leave their textures. The host sees eight numbers a walker and step.

use anyhow::{Context, Result};
use ndarray::ArrayView3;

use super::evaluation::{Evaluation, Trial};
use super::jastrow::JastrowCode;
use super::layout::Layout;
use super::moves::{Moves, Population};
use super::nonlocal::Quadrature;
use crate::qmc::engine::{Ensemble, Outcome, Step, Walkers};
use crate::qmc::{MoveOdds, Wavefunction};
use crate::{Gpu, PingPong, Texture};

/// Reading back makes the host wait, so it draws this many steps first.
const STEPS_IN_FLIGHT: usize = 8;

pub(in crate::qmc) struct TunedEnsemble {
    layout: Layout,
    evaluation: Evaluation,
    moves: Moves,
    walkers: usize,
    storage: Storage,
}

/// The textures for up to `capacity` walkers.
struct Storage {
    capacity: usize,
    population: PingPong<Population>,
    trial: Trial,
    by_electron: Vec<Texture>,
    /// Two for each step in flight.
    outcomes: Vec<Texture>,
    parents: Texture<i32>,
}

impl Storage {
    fn new(layout: &Layout, evaluation: &Evaluation, capacity: usize) -> Result<Self> {
        let build = || {
            let population = || Population::zeros(layout, evaluation, capacity);
            anyhow::Ok(Self {
                capacity,
                population: PingPong::from_sides(population()?, population()?),
                trial: evaluation.trial(capacity)?,
                by_electron: layout.several("moves", capacity * layout.electrons(), 2)?,
                outcomes: layout.several("outcomes", capacity, 2 * STEPS_IN_FLIGHT)?,
                parents: layout.zeros("parents", capacity)?,
            })
        };
        build().with_context(|| format!("there is no room for {capacity} walkers"))
    }
}

impl TunedEnsemble {
    pub fn new(gpu: &Gpu, psi: &Wavefunction, walker_steps: u64) -> Result<Self> {
        Self::with_layout(Layout::new(gpu, psi)?, psi, walker_steps)
    }

    /// One whose shaders take their parameters as data, so that it can be [adjusted](Self::adjust).
    pub fn adjustable(gpu: &Gpu, psi: &Wavefunction) -> Result<Self> {
        let jastrow = JastrowCode::adjustable(gpu, psi, &psi.independent_terms())?;
        Self::with_layout(Layout::with_jastrow(gpu, psi, jastrow)?, psi, u64::MAX)
    }

    fn with_layout(layout: Layout, psi: &Wavefunction, walker_steps: u64) -> Result<Self> {
        let evaluation = Evaluation::new(&layout, psi, Quadrature::Sampled, walker_steps)?;
        Ok(Self {
            moves: Moves::new(&layout, psi, evaluation.nonlocal_results() > 0)?,
            storage: Storage::new(&layout, &evaluation, 1)?,
            walkers: 0,
            layout,
            evaluation,
        })
    }

    /// Takes up the free parameters of `psi`. The walkers must then be placed again.
    pub fn adjust(&mut self, psi: &Wavefunction) -> Result<()> {
        self.layout.jastrow.adjust(&psi.independent_terms())?;
        self.set_weights(psi.determinants.iter().map(|term| term.coefficient))
    }

    pub(super) fn set_weights(&mut self, weights: impl Iterator<Item = f64>) -> Result<()> {
        self.evaluation.slater.set_weights(&self.layout, weights)
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(super) fn population(&self) -> &Population {
        self.storage.population.current()
    }

    /// The walkers' states, and the values that Ψ now has where they are.
    pub(super) fn evaluate_again(&mut self) -> Result<[&Texture; 2]> {
        let (trial, population) = (
            &mut self.storage.trial,
            self.storage.population.current_mut(),
        );
        std::mem::swap(&mut population.positions, &mut trial.positions);
        let drawn = self.evaluation.draw(trial, self.walkers);
        std::mem::swap(&mut population.positions, &mut trial.positions);
        drawn.map(|()| [&population.states, &trial.values])
    }

    /// Evaluates the trial positions, and lets the walkers decide.
    fn judge(&mut self, step: &Step, in_flight: usize) -> Result<()> {
        let Storage {
            population,
            trial,
            by_electron,
            outcomes,
            ..
        } = &mut self.storage;
        self.evaluation.draw(trial, self.walkers)?;
        let outcome = &mut outcomes[2 * in_flight..][..2];
        population.step(|from, next| {
            self.moves.decide(
                (from, trial),
                self.walkers,
                step,
                by_electron,
                (next, outcome),
            )
        })
    }

    fn read_outcomes(&self, in_flight: usize) -> Result<impl Iterator<Item = Outcome>> {
        let read = |part| {
            self.layout
                .stream
                .read(&self.storage.outcomes[2 * in_flight + part], self.walkers)
        };
        let outcome = |(odds, drift_ratios): ([f32; 4], [f32; 4])| Outcome {
            probability: odds[0],
            energy: [odds[1], odds[2]],
            squared_move: odds[3],
            drift_ratio: [drift_ratios[0], drift_ratios[1]],
            age: drift_ratios[2] as u32,
        };
        Ok(read(0)?.into_iter().zip(read(1)?).map(outcome))
    }
}

impl Ensemble for TunedEnsemble {
    fn reserve(&mut self, walkers: usize) -> Result<()> {
        if walkers > self.storage.capacity {
            self.storage = Storage::new(&self.layout, &self.evaluation, walkers)?;
        }
        Ok(())
    }

    fn place(&mut self, walkers: &Walkers) -> Result<Vec<f64>> {
        self.reserve(walkers.ages.len())?;
        let (layout, count) = (&self.layout, walkers.ages.len());
        self.walkers = count;
        let (trial, population) = (
            &mut self.storage.trial,
            self.storage.population.current_mut(),
        );
        layout.write_positions(&mut trial.positions, walkers.positions.view())?;
        self.evaluation.draw(trial, count)?;
        population.positions.trade(&mut trial.positions);
        population.gradients.trade(&mut trial.gradients);
        for (kept, fresh) in population.nonlocal.iter_mut().zip(&mut trial.nonlocal) {
            kept.trade(fresh);
        }

        let state = |([ln, sign, kinetic, potential], &age): ([f32; 4], &u32)| {
            [ln, sign, kinetic + potential, age as f32]
        };
        let values = layout.stream.read(&trial.values, count)?;
        let states: Vec<_> = values.into_iter().zip(&walkers.ages).map(state).collect();
        layout.stream.write(&mut population.states, &states)?;
        Ok(states.iter().map(|state| f64::from(state[2])).collect())
    }

    fn step(&mut self, step: &Step) -> Result<Vec<Outcome>> {
        self.steps(std::slice::from_ref(step))
    }

    fn steps(&mut self, steps: &[Step]) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::with_capacity(steps.len() * self.walkers);
        for flight in steps.chunks(STEPS_IN_FLIGHT) {
            for (in_flight, step) in flight.iter().enumerate() {
                let Storage {
                    population, trial, ..
                } = &mut self.storage;
                self.moves
                    .propose(population.current(), self.walkers, step, trial)?;
                self.judge(step, in_flight)?;
            }
            for in_flight in 0..flight.len() {
                outcomes.extend(self.read_outcomes(in_flight)?);
            }
        }
        Ok(outcomes)
    }

    fn resample(&mut self, parents: &[usize]) -> Result<()> {
        let (layout, count) = (&self.layout, parents.len());
        let mut outgrown = None;
        if count > self.storage.capacity {
            let most = layout.stream.capacity() / layout.electrons();
            let larger = Storage::new(
                layout,
                &self.evaluation,
                (count + count / 4).min(most).max(count),
            )?;
            outgrown = Some(std::mem::replace(&mut self.storage, larger).population);
        }
        self.walkers = count;
        let storage = &mut self.storage;
        let parents: Vec<i32> = parents.iter().map(|&parent| parent as i32).collect();
        layout.stream.write(&mut storage.parents, &parents)?;
        storage.population.step(|from, next| {
            let from = outgrown.as_ref().map_or(from, PingPong::current);
            self.moves.branch(from, &storage.parents, count, next)
        })
    }

    fn snapshot(&mut self) -> Result<Walkers> {
        let population = self.storage.population.current();
        let states = self.layout.stream.read(&population.states, self.walkers)?;
        Ok(Walkers {
            positions: self
                .layout
                .read_positions(&population.positions, self.walkers)?,
            ages: states.iter().map(|state| state[3] as u32).collect(),
        })
    }

    fn assess(&mut self, trial: ArrayView3<f64>, step: &Step) -> Result<Vec<MoveOdds>> {
        self.layout
            .write_positions(&mut self.storage.trial.positions, trial)?;
        self.judge(step, 0)?;
        let densities = self
            .layout
            .read_vectors(&self.storage.by_electron[0], self.walkers)?;
        let sums = densities.sum_axis(ndarray::Axis(1));
        let odds = |(walker, outcome): (usize, Outcome)| MoveOdds {
            ln_forward: sums[[walker, 0]],
            ln_reverse: sums[[walker, 1]],
            probability: outcome.probability.into(),
        };
        Ok(self.read_outcomes(0)?.enumerate().map(odds).collect())
    }
}
