//! The statistics of the production steps.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::blocking::{Blocking, Moments};
use super::team::Team;

/// Enough independent walkers for their scatter to give an error on its own.
const ENOUGH_WALKERS: u64 = 16;
/// Until walkers have moved this often on average, a run shows little more than their start.
const ENOUGH_MOVES: f64 = 16.0;

/// The result of a run so far, in hartree.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean local energy.
    pub energy: f64,
    /// Its standard error, allowing for the correlation between steps. One sample has none.
    pub error: Option<f64>,
    /// Whether the run has equilibrated, and is long enough for that error to be trusted.
    pub error_is_settled: bool,
    /// The variance of the local energy, which is 0 for an exact wavefunction.
    pub variance: f64,
    /// The mean probability that a move is accepted.
    pub acceptance: f64,
}

/// How often a run has departed from its plain algorithm, equilibration included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Interventions {
    /// Starting walkers whose energy was not finite, each replaced by a copy of another.
    pub replaced: u64,
    /// Samples beyond `rel_cutoff`, which are left out of the mean.
    pub outliers: u64,
    /// In DMC, steps of a walker whose energy was clamped before it changed the walker's weight.
    pub clamped: u64,
    /// In DMC, steps of a walker that was stuck, and so was pushed and lost weight.
    pub pushed: u64,
}

impl std::ops::AddAssign for Interventions {
    fn add_assign(&mut self, other: Self) {
        self.replaced += other.replaced;
        self.outliers += other.outliers;
        self.clamped += other.clamped;
        self.pushed += other.pushed;
    }
}

/// Energies here are relative to the run's typical one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Tally {
    energy: Moments,
    acceptance: Moments,
    steps: Blocking,
    /// In VMC, where walkers never meet, the sum of the samples of each on this rank.
    pub walker_sums: Vec<f64>,
    /// Of those sums, on all ranks.
    #[serde(default)]
    scatter: Moments,
}

impl Tally {
    /// `walkers` holds the samples of one step.
    pub fn add(&mut self, walkers: &Moments, acceptance: f64) {
        let (mean, weight) = (walkers.mean(), walkers.weight);
        self.energy.add_spread(mean, walkers.mean_square(), weight);
        self.steps.add(mean, weight);
        self.acceptance.add(acceptance, 1.0);
    }

    /// Brings the scatter of the walkers up to date.
    pub fn pool_walkers(&mut self, team: &Team) -> Result<()> {
        if !self.walker_sums.is_empty() {
            let mut own = Moments::default();
            self.walker_sums.iter().for_each(|&sum| own.add(sum, 1.0));
            self.scatter = team.merge(own, Moments::merged)?;
        }
        Ok(())
    }

    pub fn has_many_independent_walkers(&self) -> bool {
        self.scatter.count >= ENOUGH_WALKERS
    }

    pub fn mean(&self) -> Option<f64> {
        (self.energy.count > 0).then(|| self.energy.mean())
    }

    /// Blocks of steps show a drift that all the walkers share, but need a long run. The scatter of
    /// independent walkers is right however short the run. Where there are both, the larger counts.
    pub fn estimate(&self, typical: f64) -> Option<Estimate> {
        let of_walkers = (self.scatter.error()).map(|error| error / self.energy.count as f64);
        let many_walkers = self.has_many_independent_walkers();
        let moves = self.acceptance.mean() * self.acceptance.count as f64;
        let settled = self.steps.settled_error();
        let errors = match (many_walkers, settled) {
            (true, _) => [settled, of_walkers],
            (false, Some(_)) => [settled, None],
            (false, None) => [self.steps.largest_error(), of_walkers],
        };
        Some(Estimate {
            energy: typical + self.mean()?,
            error: errors.into_iter().flatten().reduce(f64::max),
            error_is_settled: moves >= ENOUGH_MOVES && (many_walkers || settled.is_some()),
            variance: self.energy.variance(),
            acceptance: self.acceptance.mean(),
        })
    }
}
