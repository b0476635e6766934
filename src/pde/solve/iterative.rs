//! An iteration as the rough solver of refinement: how far each round goes, and when it gives up.

use anyhow::Result;
use sprs::CsMat;

use super::amg::Amg;
use super::methods::{Iterate, Iteration};
use super::refine::norm;
use super::rows::Weights;
use super::scaled::RoughSolver;
use super::scaling::Scaling;
use super::{Method, SolveOptions, capacity};
use crate::pass::Gpu;
use crate::sparse::Operator;

/// The most that one round shrinks the residual. Past this, float32's own residual is not to be trusted.
const DEEPEST_CUT: f64 = 1e-4;

/// The least that it does. The scaled residual is not the one that is judged, so aim well past it.
const SHALLOWEST_CUT: f64 = 1e-2;

/// A residual that has grown this much has lost every digit of the right-hand side.
const BLOWN_UP: f64 = 1e7;

/// Reading r·r makes the host wait, so it is done at every eighth part of the way, or this often.
const MOST_UNCHECKED: usize = 50;

pub(super) struct Iterative {
    unknowns: usize,
    scaling: Scaling,
    iteration: Box<dyn Iterate>,
    iterations_left: usize,
    broke_down: bool,
}

impl Iterative {
    pub(super) fn new(
        gpu: &Gpu,
        matrix: &CsMat<f64>,
        (method, scaling): (Method, Scaling),
        options: SolveOptions,
    ) -> Result<Self> {
        let entry = |row, column, value| scaling.apply(row, column, value) as f32;
        let operator = Operator::new(gpu, matrix.view(), options.layout, entry)?;
        capacity::check_iteration(gpu, &operator)?;
        Ok(Self {
            unknowns: matrix.rows(),
            iteration: match method {
                Method::Amg => Box::new(Amg::new(gpu, matrix, operator, options.layout)?),
                _ => Box::new(Iteration::new(gpu, operator, method)?),
            },
            scaling,
            iterations_left: options.max_iterations,
            broke_down: false,
        })
    }

    /// Iterates until a residual of norm 1 is down to `cut`, or is not going to be.
    fn iterate(&mut self, cut: f64, report: &mut dyn FnMut(usize, f64)) -> Result<()> {
        // Without rounding, a Krylov method would be done in as many steps as there are unknowns.
        let patience = 100 + self.unknowns + (9 * self.unknowns).min(10_000);
        let (mut done, mut last) = (0, f64::NAN);
        let (mut best, mut best_at) = (1.0, 0);
        while done < self.iterations_left {
            let steps = (done / 8)
                .clamp(1, MOST_UNCHECKED)
                .min(self.iterations_left - done);
            (0..steps).try_for_each(|_| self.iteration.advance(cut * cut))?;
            done += steps;
            let residual = self.iteration.residual()?;
            report(done, residual);
            if residual < 0.99 * best {
                (best, best_at) = (residual, done);
            }
            let lost = residual.is_nan() || residual > BLOWN_UP;
            self.broke_down = lost || residual == last || done - best_at > patience;
            // The margin covers the rounding of the shader's own test.
            if self.broke_down || residual <= 1.01 * cut {
                break;
            }
            last = residual;
        }
        self.iterations_left -= done;
        Ok(())
    }
}

impl RoughSolver for Iterative {
    fn scaling(&self) -> &Scaling {
        &self.scaling
    }

    fn weights(&self) -> Weights {
        Weights::RowSums
    }

    fn iterations_left(&self) -> usize {
        self.iterations_left
    }

    fn solve_roughly(
        &mut self,
        rhs: Vec<f64>,
        enough: f64,
        report: &mut dyn FnMut(usize, f64),
    ) -> Result<Vec<f64>> {
        let size = norm(&rhs);
        let residual: Vec<f32> = rhs.iter().map(|value| (value / size) as f32).collect();
        self.iteration.start(&residual, self.broke_down)?;
        self.iterate((enough / 4.0).clamp(DEEPEST_CUT, SHALLOWEST_CUT), report)?;
        let solution = self.iteration.read_solution()?.into_iter();
        Ok(solution.map(|y| f64::from(y) * size).collect())
    }
}
