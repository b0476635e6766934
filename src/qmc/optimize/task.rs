//! Drawing one sample of one Ψ, a little at a time.

use anyhow::Result;

use super::walk::{Tally, Walk};
use crate::qmc::tuned::Moments;

/// The steps between two tunings of the time step, and those in one piece of a plain measurement.
const PIECE: usize = 4;
/// The pieces in which new walkers settle.
const SETTLING: usize = 8;
/// The fewest times that an iteration takes the derivatives of every walker.
const FEWEST_SWEEPS: usize = 4;

pub(super) struct Task {
    /// The pieces of settling that are left.
    settling: usize,
    /// The steps to take after those, the steps that are taken, and those in each piece.
    pub steps: usize,
    taken: usize,
    stride: usize,
    pub tally: Tally,
    derivatives: Derivatives,
}

enum Derivatives {
    Unwanted,
    /// Their means, and whether those are more than a guess.
    Expected(Vec<f64>, bool),
    Summed(Moments),
}

impl Task {
    /// Adds `steps` to `tally`.
    pub fn measure(tally: Tally, steps: usize) -> Self {
        Self {
            settling: SETTLING,
            steps,
            taken: 0,
            stride: PIECE,
            tally,
            derivatives: Derivatives::Unwanted,
        }
    }

    /// Takes `samples` of the derivatives by `parameters`, with their `means` if those are known.
    pub fn differentiate(
        walk: &Walk,
        samples: usize,
        means: Option<Vec<f64>>,
        parameters: usize,
    ) -> Self {
        // Local energies are worth taking again after about this much time.
        let stride = (0.5 / walk.step.time_step).round().clamp(2.0, 10.0) as usize;
        let is_known = means.is_some();
        Self {
            settling: if is_known { stride.max(3) } else { SETTLING },
            steps: stride * samples.div_ceil(walk.walkers).max(FEWEST_SWEEPS),
            taken: 0,
            stride,
            tally: Tally::new(walk.walkers),
            derivatives: Derivatives::Expected(means.unwrap_or(vec![0.0; parameters]), is_known),
        }
    }

    /// Does one piece. `differentiate` adds the walkers as they stand to some moments.
    pub fn work(
        &mut self,
        walk: &mut Walk,
        mut differentiate: impl FnMut(&mut Walk, &mut Moments) -> Result<()>,
    ) -> Result<()> {
        if self.settling == 0 {
            walk.take_steps(self.stride, &mut self.tally)?;
            self.taken += self.stride;
            return match &mut self.derivatives {
                Derivatives::Summed(moments) => differentiate(walk, moments),
                _ => Ok(()),
            };
        }
        let rough = walk.settle(PIECE)?;
        self.settling -= 1;
        if let (0, Derivatives::Expected(means, is_known)) = (self.settling, &self.derivatives) {
            // An exact Ψ has no variance, but float32 has.
            let deviation = rough.variance.sqrt().max(1e-5);
            let about = |means| Moments::new(means, rough.energy, deviation);
            let mut moments = about(means.clone());
            if !is_known {
                differentiate(walk, &mut moments)?;
                moments = about(moments.means());
            }
            self.derivatives = Derivatives::Summed(moments);
        }
        Ok(())
    }

    pub fn is_done(&self) -> bool {
        self.taken >= self.steps
    }

    pub fn share_done(&self) -> f64 {
        (self.taken as f64 / self.steps.max(1) as f64).min(1.0)
    }

    pub fn shorten(&mut self, most_steps: usize) {
        self.steps = self.steps.min(most_steps);
    }

    /// The moments once they are complete, and how many samples they hold of each walker.
    pub fn moments(&self) -> Option<(&Moments, usize)> {
        match &self.derivatives {
            Derivatives::Summed(moments) if self.is_done() => {
                Some((moments, self.taken / self.stride))
            }
            _ => None,
        }
    }
}
