//! Trying one method after another, and saying why none worked.

use anyhow::{Context, Error, Result, bail};
use sprs::CsMat;

use super::choice::{Allowance, Weakness};
use super::direct::{Direct, Rank};
use super::iterative::Iterative;
use super::outcome::{Failure, Precision, Progress, Solution, Unsolved};
use super::refine::refine;
use super::scaled::{RoughSolver, ScaledSystem};
use super::scaling::{self, Scaling};
use super::{Method, SolveOptions};
use super::{amg, capacity, equilibrate};
use crate::pass::{Gpu, Preset};

/// An iteration that got the residual down to this was on its way when it was stopped.
const UNDER_WAY: f64 = 1e-3;

type Outcome = Result<(Method, Solution)>;

pub(super) struct Attempts<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) matrix: &'a CsMat<f64>,
    pub(super) b: &'a [f64],
    pub(super) options: SolveOptions,
    pub(super) on_progress: &'a mut dyn FnMut(Progress),
}

impl Attempts<'_> {
    /// The default: iteration for as long as it is worth trying, and then LU.
    pub(super) fn choose(&mut self) -> Outcome {
        let methods = self.iterations();
        if capacity::check_lu(self.gpu, self.matrix.rows()).is_err() {
            return self.iterate_only(methods);
        }
        let Allowance { first, usual } = Allowance::of(self.matrix.view());
        // What iteration gets if LU fails too. It can solve a singular system that has solutions.
        let mut last = if first < usual { usual } else { 0 };
        if first > 0 {
            let mut left = first;
            let error = match self.iterate(methods, &mut left) {
                Err(error) if lost_its_way(&error) || (left == 0 && ran_out(&error)) => error,
                outcome => return outcome,
            };
            let is_under_way = |it: &Unsolved| it.best.residual < UNDER_WAY;
            if left > 0 {
                last = 0;
            } else if error.downcast_ref().is_some_and(is_under_way) {
                last = usize::MAX;
            }
        }
        match self.factor() {
            Err(error) if last > 0 && (lost_its_way(&error) || is_singular(&error)) => {
                self.iterate(methods, &mut last).map_err(|_| error)
            }
            outcome => outcome,
        }
    }

    /// LU, and if that fails, LU with another scaling.
    pub(super) fn factor(&mut self) -> Outcome {
        capacity::check_lu(self.gpu, self.matrix.rows())?;
        let mut outcome = self.factor_scaled(equilibrate::first(self.matrix.view())?);
        if outcome.as_ref().is_err_and(lost_its_way)
            && let Some(scaling) = equilibrate::second(self.matrix.view())
        {
            outcome = self.factor_scaled(scaling);
        }
        if outcome.as_ref().is_err_and(lost_its_way) {
            let cause = "The matrix is singular, or too ill-conditioned for LU in float32";
            amend(&mut outcome, |it| it.cause = Some(cause.into()));
        }
        outcome
    }

    fn factor_scaled(&mut self, scaling: Scaling) -> Outcome {
        let mut solver = Direct::new(self.gpu, self.matrix, scaling, self.options.max_iterations)?;
        if solver.rank == Rank::Deficient {
            bail!(Unsolved::singular(self.b, self.options.tolerance));
        }
        let mut outcome = self.refine(&mut solver, Method::Lu);
        if outcome.as_ref().is_err_and(lost_its_way) {
            solver.combines = true;
            outcome = self.refine(&mut solver, Method::Lu);
        }
        outcome
    }

    /// Iterates with no LU to follow. A failure says what is known of its cause.
    pub(super) fn iterate_only(&mut self, methods: &[Method]) -> Outcome {
        let mut unlimited = usize::MAX;
        let mut outcome = self.iterate(methods, &mut unlimited);
        if outcome.as_ref().is_err_and(lost_its_way) {
            amend(&mut outcome, |it| it.cause = Some(self.cause()));
        }
        outcome
    }

    fn cause(&self) -> String {
        let obstacle = match Weakness::of(self.matrix.view()) {
            Some(weakness) => format!("Iteration relies on the matrix's diagonal, which {weakness}"),
            None => "The matrix may be singular, too ill-conditioned for float32, or unsuited to the method".into(),
        };
        match capacity::check_lu(self.gpu, self.matrix.rows()) {
            Ok(()) => format!("{obstacle}; try the method `lu`"),
            Err(too_large) => format!("{obstacle}; and {too_large}"),
        }
    }

    fn iterations(&self) -> &'static [Method] {
        // Symmetry does not prove the matrix definite, which conjugate gradients may need.
        let matrix = self.matrix.view();
        if !scaling::is_symmetric(matrix) {
            &[Method::Bicgstab]
        } else if self.options.layout.preset() == Preset::Tuned && amg::suits(matrix, self.gpu) {
            &[Method::Amg, Method::Cg, Method::Bicgstab]
        } else {
            &[Method::Cg, Method::Bicgstab]
        }
    }

    /// Tries each method with each of its scalings, while they have iterations `left` between them.
    fn iterate(&mut self, methods: &[Method], left: &mut usize) -> Outcome {
        let mut first_error = None;
        for &method in methods {
            for scaling in Scaling::candidates(self.matrix.view(), method)? {
                let options = SolveOptions {
                    max_iterations: self.options.max_iterations.min(*left),
                    ..self.options
                };
                let mut solver = Iterative::new(self.gpu, self.matrix, (method, scaling), options)?;
                let outcome = self.refine(&mut solver, method);
                *left -= options.max_iterations - solver.iterations_left();
                match outcome {
                    Err(error) if lost_its_way(&error) => first_error.get_or_insert(error),
                    outcome => return outcome.map_err(|error| first_error.unwrap_or(error)),
                };
            }
        }
        Err(first_error.context("there is no method to try")?)
    }

    fn refine(&mut self, solver: &mut dyn RoughSolver, method: Method) -> Outcome {
        let system = ScaledSystem::new(self.matrix, self.b, solver);
        let goal = (self.options.tolerance, Precision::Mixed);
        let solution = refine(system, self.b, goal, &mut self.on_progress);
        let mut outcome = solution.map(|solution| (method, solution));
        if solver.iterations_left() == 0 {
            amend(&mut outcome, |it| it.failure = Failure::OutOfIterations);
        }
        outcome
    }
}

fn failure(error: &Error) -> Option<Failure> {
    error.downcast_ref().map(|it: &Unsolved| it.failure)
}

fn lost_its_way(error: &Error) -> bool {
    matches!(failure(error), Some(Failure::Diverged | Failure::Stalled))
}

fn is_singular(error: &Error) -> bool {
    failure(error) == Some(Failure::Singular)
}

fn ran_out(error: &Error) -> bool {
    failure(error) == Some(Failure::OutOfIterations)
}

fn amend(outcome: &mut Outcome, change: impl FnOnce(&mut Unsolved)) {
    if let Some(unsolved) = outcome.as_mut().err().and_then(Error::downcast_mut) {
        change(unsolved);
    }
}
