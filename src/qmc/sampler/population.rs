//! Weights, branching and population control in diffusion Monte Carlo, after Umrigar, Nightingale
//! and Runge, J. Chem. Phys. 99, 2865 (1993). No walker is ever deleted: weights only split and merge.

use std::collections::VecDeque;

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::census::Census;
use super::molecule::Molecule;
use super::schedule::Schedule;
use super::vitals::{UnsoundTimeStep, Vitals, energy_limit};
use crate::qmc::engine::{Outcome, Step};
use crate::qmc::{Branching, Settings};

/// A population this many times its target, give or take a few walkers, has run away.
const RUNAWAY: usize = 10;

// These are QMcBeaver's.
/// What a step does to the weight of a walker that is being pushed.
const STUCK_FACTOR: f64 = 0.9;
/// With `limit_branching`, a walker does not split if it is older, or has grown more since it moved.
const OLDEST_TO_SPLIT: u32 = 4;
const MOST_GROWTH_TO_SPLIT: f64 = 5.0;
/// Walkers lighter than this merge, whatever `fusion_threshold` says.
const LIGHTEST: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Population {
    pub weights: Vec<f64>,
    /// E_est, the running mean of the energy.
    estimate: f64,
    /// E_T − E_est.
    offset: f64,
    /// Running means of p ΔR² and of ΔR².
    squared_moves: [f64; 2],
    /// τ_eff (E_T − E_est) over the latest unit of time, and the sum of those.
    feedback: VecDeque<f64>,
    feedback_sum: f64,
    /// Of all ranks.
    #[serde(default)]
    pub vitals: Vitals,
    /// On any one rank, at the latest step.
    #[serde(default)]
    pub most_walkers: usize,
}

impl Population {
    pub fn new(walkers: usize, energy: f64) -> Self {
        Self {
            weights: vec![1.0; walkers],
            estimate: energy,
            offset: 0.0,
            squared_moves: [0.0; 2],
            feedback: VecDeque::new(),
            feedback_sum: 0.0,
            vitals: Vitals::default(),
            most_walkers: walkers,
        }
    }

    /// τ_eff = τ ⟨p ΔR²⟩/⟨ΔR²⟩, since rejections slow the diffusion.
    fn effective_time_step(&self, step: &Step) -> f64 {
        match self.squared_moves {
            [accepted, proposed] if accepted > 0.0 => step.time_step * accepted / proposed,
            _ => step.time_step,
        }
    }

    /// w ← w · exp(τ_eff [p (s(R) + s(R′))/2 + (1 − p) s(R)]), where
    /// s = (E_T − E_est) + (E_est − E_L) |V̄|/|V|. Gives each walker's factor.
    pub fn reweigh(
        &mut self,
        outcomes: &[Outcome],
        step: &Step,
        schedule: &Schedule,
        molecule: &Molecule,
        census: &mut Census,
    ) -> Vec<f64> {
        // The long moves of equilibration would outweigh all later ones, so production starts afresh.
        let measured = 1 + step.index.saturating_sub(schedule.equilibration);
        self.measure_moves(outcomes, 1.0 / measured as f64);
        let tau = self.effective_time_step(step);
        let limit = energy_limit(molecule, step.time_step);
        let mut factors = Vec::with_capacity(outcomes.len());
        for (outcome, weight) in outcomes.iter().zip(&mut self.weights) {
            let excess = |end: usize| {
                let energy = f64::from(outcome.energy[end]);
                (energy - self.estimate) * f64::from(outcome.drift_ratio[end])
            };
            let whole = outcome.expected(|end| (excess(0) + excess(end)) / 2.0);
            let limited = whole.clamp(-limit, limit);
            let is_stuck = outcome.age > step.max_age;
            census.interventions.clamped += u64::from(limited != whole && !is_stuck);
            census.interventions.pushed += u64::from(is_stuck);
            let factor = match is_stuck {
                true => STUCK_FACTOR,
                false => (tau * (self.offset - limited)).exp(),
            };
            if step.time_step == schedule.time_step {
                census.vitals.add(outcome, limited != whole, self.estimate);
            }
            *weight *= factor;
            factors.push(factor);
        }
        if step.index >= schedule.equilibration {
            self.remember_feedback(tau * self.offset, step);
        }
        factors
    }

    /// Why the time step is too long, if the population shows that it is.
    pub fn unsound(
        &self,
        schedule: &Schedule,
        settings: &Settings,
        molecule: &Molecule,
    ) -> Option<UnsoundTimeStep> {
        let has_run_away = self.most_walkers > RUNAWAY * (settings.walkers + 10);
        self.vitals
            .verdict(schedule.time_step, has_run_away, molecule)
    }

    fn measure_moves(&mut self, outcomes: &[Outcome], share: f64) {
        let mut sums = [0.0; 2];
        for outcome in outcomes.iter().filter(|o| o.squared_move.is_finite()) {
            sums[0] += f64::from(outcome.probability * outcome.squared_move);
            sums[1] += f64::from(outcome.squared_move);
        }
        for (mean, sum) in self.squared_moves.iter_mut().zip(sums) {
            *mean += share * (sum / outcomes.len() as f64 - *mean);
        }
    }

    fn remember_feedback(&mut self, exponent: f64, step: &Step) {
        self.feedback.push_back(exponent);
        self.feedback_sum += exponent;
        if self.feedback.len() as f64 > 1.0 / step.time_step {
            self.feedback_sum -= self.feedback.pop_front().unwrap_or_default();
        }
    }

    /// Population control favours walks of high energy. This factor on a step's weight undoes it.
    pub fn feedback_undone(&self) -> f64 {
        (-self.feedback_sum).exp()
    }

    /// E_T = E_est − g ln(W/W₀). While equilibrating, g is strong enough to restore W in one step.
    pub fn steer(
        &mut self,
        energy: Option<f64>,
        step: &Step,
        schedule: &Schedule,
        settings: &Settings,
    ) {
        if let Some(energy) = energy {
            self.estimate += share(step, schedule) * (energy - self.estimate);
        }
        let strongest = 1.0 / self.effective_time_step(step);
        let strength = if step.index + 1 < schedule.equilibration {
            strongest
        } else {
            settings.branching.feedback.min(strongest)
        };
        let total: f64 = self.weights.iter().sum();
        self.offset = -strength * (total / settings.walkers as f64).ln();
    }

    /// Splits heavy walkers and merges light ones, and gives the parent of each walker after that.
    pub fn branch(
        &mut self,
        outcomes: &[Outcome],
        factors: &[f64],
        settings: &Settings,
        random: &mut impl Rng,
    ) -> Vec<usize> {
        let Branching {
            split_above,
            merge_below,
            limit_splits,
            ..
        } = settings.branching;
        let mut children: Vec<(usize, f64)> = Vec::with_capacity(self.weights.len() + 8);
        let mut unmerged: Option<usize> = None;
        for (parent, &weight) in self.weights.iter().enumerate() {
            let outcome = &outcomes[parent];
            let looks_stuck = || {
                outcome.age > OLDEST_TO_SPLIT
                    || factors[parent].powi(outcome.age as i32 + 1) > MOST_GROWTH_TO_SPLIT
            };
            if weight > split_above && !(limit_splits && looks_stuck()) {
                children.extend([(parent, weight / 2.0); 2]);
            } else if weight >= merge_below.max(LIGHTEST) {
                children.push((parent, weight));
            } else if let Some(partner) = unmerged.take() {
                let (survivor, total) = &mut children[partner];
                *total += weight;
                if random.random::<f64>() * *total < weight {
                    *survivor = parent;
                }
            } else {
                unmerged = Some(children.len());
                children.push((parent, weight));
            }
        }
        let parents;
        (parents, self.weights) = children.into_iter().unzip();
        parents
    }
}

/// The share of one step in a running mean, which forgets the start and then averages production.
fn share(step: &Step, schedule: &Schedule) -> f64 {
    let equilibrating = step.index.min(schedule.equilibration);
    1.0 / (1 + equilibrating / 8 + (step.index - equilibrating)) as f64
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::{Census, Molecule, Outcome, Population, Schedule, Settings, Step};

    #[test]
    fn walkers_at_the_mean_energy_keep_their_weight_however_heavy_or_light() {
        let mut settings = Settings::default();
        settings.branching.split_above = 60.0;
        let mut population = Population::new(5, 0.0);
        population.weights = vec![55.0, 1000.0, 0.001, 0.25, 1.0];
        let (schedule, outcomes) = (Schedule::new(&settings), [Outcome::default(); 5]);
        let step = Step {
            seed: 0,
            index: schedule.equilibration,
            time_step: schedule.time_step,
            fixed_node: true,
            max_age: settings.max_age,
        };
        let molecule = Molecule {
            electrons: 2,
            largest_charge: 2.0,
            is_in_fragments: false,
        };
        let census = &mut Census::default();
        let factors = population.reweigh(&outcomes, &step, &schedule, &molecule, census);
        let random = &mut rand_pcg::Pcg64Mcg::seed_from_u64(0);
        population.branch(&outcomes, &factors, &settings, random);
        assert_eq!(population.weights, [55.0, 500.0, 500.0, 0.251, 1.0]);
    }
}
