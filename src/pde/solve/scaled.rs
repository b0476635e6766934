//! A sparse system as refinement sees it: exact on the host, and scaled for a rough solver on the device.

use anyhow::Result;
use sprs::CsMat;

use super::refine::{Assessment, MixedPrecision, norm};
use super::rows::{self, Weights};
use super::scaling::Scaling;

/// An iteration or a factorisation in float32, of the scaled matrix L A R.
pub(super) trait RoughSolver {
    fn scaling(&self) -> &Scaling;

    /// How rows are brought to one weight when a solution is judged.
    fn weights(&self) -> Weights;

    fn iterations_left(&self) -> usize;

    /// Gives about (L A R)⁻¹ `rhs`. Shrinking the residual by the factor `enough` would finish the whole
    /// solve. It may call `report` with its iterations and its factor so far.
    fn solve_roughly(
        &mut self,
        rhs: Vec<f64>,
        enough: f64,
        report: &mut dyn FnMut(usize, f64),
    ) -> Result<Vec<f64>>;
}

pub(super) struct ScaledSystem<'a> {
    matrix: &'a CsMat<f64>,
    b: &'a [f64],
    solver: &'a mut dyn RoughSolver,
    /// The part of b − A x that the next round should remove.
    pending: Vec<f64>,
}

impl<'a> ScaledSystem<'a> {
    pub(super) fn new(
        matrix: &'a CsMat<f64>,
        b: &'a [f64],
        solver: &'a mut dyn RoughSolver,
    ) -> Self {
        Self {
            matrix,
            b,
            solver,
            pending: b.to_vec(),
        }
    }
}

impl MixedPrecision for ScaledSystem<'_> {
    const CAN_WORSEN: bool = true;

    fn assess(&mut self, x: &[f64], target: f64) -> Assessment {
        let (left, weights) = (&self.solver.scaling().left[..], self.solver.weights());
        rows::assess(
            (self.matrix, left, weights),
            self.b,
            x,
            &mut self.pending,
            target,
        )
    }

    fn correct(
        &mut self,
        x: &mut [f64],
        enough: f64,
        report: &mut dyn FnMut(usize, f64),
    ) -> Result<usize> {
        // At norm 1 the residual can be scaled without overflow, however small or large it is.
        let (size, before) = (norm(&self.pending), self.solver.iterations_left());
        let rows = self.pending.iter().zip(&self.solver.scaling().left);
        let rhs = rows.map(|(pending, left)| pending / size * left).collect();
        let mut report = |iterations, factor| report(iterations, size * factor);
        let y = self.solver.solve_roughly(rhs, enough, &mut report)?;
        for ((x, y), right) in x.iter_mut().zip(y).zip(&self.solver.scaling().right) {
            *x += size * (y * right);
        }
        Ok(before - self.solver.iterations_left())
    }
}
