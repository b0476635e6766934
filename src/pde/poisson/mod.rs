//! Poisson's equation, −∇²u = f, on the unit square or cube with u = 0 on the boundary.
//!
//! An axis with n unknowns has spacing h = 1 / (n + 1), and the stencil has five or seven points.
//! Multigrid finds corrections in float32, and [refinement](super::solve) adds them up in f64.
//!
//! ```
//! use fragmath::pde::poisson::{Poisson, PoissonOptions};
//!
//! let gpu = fragmath::Gpu::headless()?;
//! let f = ndarray::Array2::ones((99, 99));
//! let solved = Poisson::new(&gpu, f.shape(), PoissonOptions::default())?.solve(&f, |_| {})?;
//! assert!(solved.residual <= 1e-8);
//! assert!((solved.x[[49, 49]] - 0.0737).abs() < 1e-4);
//! # anyhow::Ok(())
//! ```

mod coarsest;
mod hierarchy;
mod interpolation;
mod lattice;
mod level;
mod multigrid;
mod operator;
pub mod reference;
mod stencil;
mod system;
mod walled;

use anyhow::{Result, ensure};
use ndarray::{Array, ArrayRef, Dimension};
use sprs::CsMat;

use super::solve::{self, Method, Precision, Progress, Solution, SolveOptions, Tolerance, refine};
use crate::pass::{Gpu, Preset};
use crate::sparse::generate;
use multigrid::Multigrid;
use system::System;
pub(super) use walled::WalledPoisson;

/// The float32 iteration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
pub enum Solver {
    /// Multigrid, whose number of cycles does not grow with the grid.
    #[default]
    Multigrid,
    /// Conjugate gradients on the sparse matrix: iterations grow as the side of the grid.
    Cg,
    /// Jacobi's method on the sparse matrix: iterations grow as the square of the side.
    Jacobi,
}

/// How to solve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PoissonOptions {
    /// The iteration.
    pub solver: Solver,
    /// The arithmetic. Only multigrid can do without refinement.
    pub precision: Precision,
    /// The relative residual to reach.
    pub tolerance: Tolerance,
    /// The 2005 preset takes three equal Jacobi sweeps each way, interpolates linearly, and writes
    /// the stencil as 4u − Σ neighbours. The tuned one takes four Chebyshev sweeps on the way up,
    /// interpolates along curves, and sums differences between neighbours.
    pub preset: Preset,
}

impl Default for PoissonOptions {
    fn default() -> Self {
        Self {
            solver: Solver::default(),
            precision: Precision::default(),
            tolerance: Tolerance::OrFloor(1e-8),
            preset: Preset::default(),
        }
    }
}

/// A solver for one shape of grid, which can be used for many right-hand sides.
pub struct Poisson {
    shape: Vec<usize>,
    options: PoissonOptions,
    means: Means,
}

enum Means {
    Multigrid(Box<Multigrid>),
    Matrix(Gpu, CsMat<f64>, Method),
}

impl Poisson {
    /// `shape` counts the interior nodes along two or three axes, as f's own shape does.
    pub fn new(gpu: &Gpu, shape: &[usize], options: PoissonOptions) -> Result<Self> {
        ensure!(
            matches!(shape.len(), 2 | 3) && !shape.contains(&0),
            "a grid needs two or three axes of at least one node each, but the shape is {shape:?}"
        );
        ensure!(
            options.solver == Solver::Multigrid || options.precision == Precision::Mixed,
            "only multigrid can run in single precision"
        );
        let by_matrix = |method| Means::Matrix(gpu.clone(), generate::poisson(shape), method);
        Ok(Self {
            shape: shape.to_vec(),
            options,
            means: match options.solver {
                Solver::Multigrid => {
                    Means::Multigrid(Box::new(Multigrid::new(gpu, shape, &options)?))
                }
                Solver::Cg => by_matrix(Method::Cg),
                Solver::Jacobi => by_matrix(Method::Jacobi),
            },
        })
    }

    /// Whether a grid of `shape` is better off with
    /// [`expect_small_draws`](crate::pass::expect_small_draws), as measured on llvmpipe.
    pub fn has_small_draws(shape: &[usize]) -> bool {
        shape.iter().product::<usize>() <= 120_000
    }

    /// Finds u in the shape of `f`, and tells `on_progress` of each iteration.
    pub fn solve<D: Dimension>(
        &mut self,
        f: &ArrayRef<f64, D>,
        on_progress: impl FnMut(Progress),
    ) -> Result<Solution<Array<f64, D>>> {
        ensure!(
            f.shape() == self.shape,
            "f has shape {:?}, but the solver was made for {:?}",
            f.shape(),
            self.shape
        );
        let values = f.as_standard_layout();
        let values = values.as_slice().unwrap_or_default();
        let PoissonOptions {
            tolerance,
            precision,
            preset,
            ..
        } = self.options;
        let solution = match &mut self.means {
            Means::Multigrid(multigrid) => {
                let system = System::new(multigrid, values);
                refine(system, values, (tolerance, precision), on_progress)?
            }
            Means::Matrix(gpu, matrix, method) => {
                let options = SolveOptions {
                    method: Some(*method),
                    tolerance,
                    ..SolveOptions::preset(preset)
                };
                solve::solve(gpu, matrix, values, options, on_progress)?.1
            }
        };
        solution.shaped(f.raw_dim())
    }
}

impl std::fmt::Debug for Poisson {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Poisson solver for {:?}", self.shape)
    }
}
