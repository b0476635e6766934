//! What a preset must provide: an [`Evaluator`] of Ψ, and an [`Ensemble`] of walkers that it moves.
//!
//! Both take any number of walkers, and work through them in batches so that memory stays bounded.
//! A walker's values depend on its positions alone: not on its neighbours, which may be singular,
//! nor on its place in the list.

use anyhow::{Result, ensure};
use ndarray::{Array3, ArrayView3};

use super::values::{EnergyValues, MoveOdds};

/// Evaluates Ψ and the local energy at given positions.
pub(crate) trait Evaluator {
    /// Takes `[walkers, electrons, 3]`, with at least one walker.
    fn load(&mut self, positions: ArrayView3<f64>) -> Result<()>;

    /// Says that this many more walkers will be evaluated, so that it can weigh compile time.
    fn expect(&mut self, _evaluations: u64) -> Result<()> {
        Ok(())
    }

    /// Evaluates what was loaded. It may be called again and again, for timing.
    fn run(&mut self) -> Result<()>;

    /// The results of the latest run. A singular walker has a local energy that is not finite.
    fn read(&mut self) -> Result<EnergyValues>;

    fn evaluate(&mut self, positions: ArrayView3<f64>) -> Result<EnergyValues> {
        self.expect(positions.dim().0 as u64)?;
        self.load(positions)?;
        self.run()?;
        self.read()
    }
}

/// Walkers that stay wherever the engine keeps them. Weights and statistics are the sampler's.
pub(crate) trait Ensemble {
    /// Makes room for this many walkers, or says why there is none.
    fn reserve(&mut self, walkers: usize) -> Result<()>;

    /// Replaces all the walkers, and gives their local energies: not finite for a singular one.
    fn place(&mut self, walkers: &Walkers) -> Result<Vec<f64>>;

    /// Places the walkers, and puts copies of the others in the stead of those that are singular. It
    /// gives the local energies of those others.
    fn place_sound(&mut self, walkers: &Walkers) -> Result<Vec<f64>> {
        let energies = self.place(walkers)?;
        let is_sound = |&walker: &usize| energies[walker].is_finite();
        let sound: Vec<usize> = (0..energies.len()).filter(is_sound).collect();
        ensure!(
            !sound.is_empty(),
            "the local energy is not finite wherever the electrons start; \
             are two occupied orbitals the same, or is one of them zero?"
        );
        if sound.len() < energies.len() {
            let parents: Vec<usize> = sound.iter().copied().cycle().take(energies.len()).collect();
            self.resample(&parents)?;
        }
        Ok(sound.iter().map(|&walker| energies[walker]).collect())
    }

    /// Proposes one all-electron move to each walker, and accepts or rejects it.
    fn step(&mut self, step: &Step) -> Result<Vec<Outcome>>;

    /// Takes several steps, and lists the outcomes of the first, then of the second, and so on.
    /// An engine can save the round trips in between, but must give what single steps give.
    fn steps(&mut self, steps: &[Step]) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for step in steps {
            outcomes.extend(self.step(step)?);
        }
        Ok(outcomes)
    }

    /// Makes walker `i` a copy of the former walker `parents[i]`, age included. The count may change.
    fn resample(&mut self, parents: &[usize]) -> Result<()>;

    /// The walkers as they stand. Placing them again must continue the run bit for bit.
    fn snapshot(&mut self) -> Result<Walkers>;

    /// What [`step`](Self::step) would make of a proposal of `trial`. No walker needs to move.
    fn assess(&mut self, trial: ArrayView3<f64>, step: &Step) -> Result<Vec<MoveOdds>>;
}

/// All that an engine knows about its walkers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Walkers {
    /// `[walkers, electrons, 3]`.
    pub positions: Array3<f64>,
    /// How many moves in a row each has rejected.
    pub ages: Vec<u32>,
}

impl Walkers {
    pub fn newborn(positions: Array3<f64>) -> Self {
        let ages = vec![0; positions.dim().0];
        Self { positions, ages }
    }
}

/// One step. Its random numbers are a pure function of `seed`, `index` and the walker's number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Step {
    pub seed: u64,
    pub index: u64,
    /// τ.
    pub time_step: f64,
    /// Whether a move that changes the sign of Ψ is rejected, and pseudopotentials make T-moves.
    pub fixed_node: bool,
    /// The odds of acceptance are multiplied by 1.1 for each rejection in a row beyond this many.
    pub max_age: u32,
}

/// What one step did to one walker, at R with a trial at R′.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Outcome {
    /// The probability of acceptance, or 0 for a T-move. Where it is 0, the values at the trial may
    /// be NaN.
    pub probability: f32,
    /// The local energy at R and at R′.
    pub energy: [f32; 2],
    /// |V̄|/|V| at R and at R′: the length of the limited drift of all electrons over that of ∇ln Ψ.
    pub drift_ratio: [f32; 2],
    /// |R′ − R|².
    pub squared_move: f32,
    /// The age after the step: 0 if the move was accepted, and else one more than before.
    pub age: u32,
}

impl Outcome {
    /// p f(R′) + (1 − p) f(R), which has less noise than f at whichever was chosen.
    pub fn expected(&self, at: impl Fn(usize) -> f64) -> f64 {
        match f64::from(self.probability) {
            p if p > 0.0 => p * at(1) + (1.0 - p) * at(0),
            _ => at(0),
        }
    }
}
