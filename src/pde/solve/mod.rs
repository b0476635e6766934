//! Solving A x = b to double precision with float32 passes.
//!
//! Each round finds a correction to a few digits on the GPU. The host adds it up in f64, and computes
//! the true residual, whose norm and whose every row decide when to stop.
//!
//! ```
//! use fragmath::pde::solve::{SolveOptions, solve};
//!
//! let gpu = fragmath::Gpu::headless()?;
//! let matrix = fragmath::sparse::generate::poisson(&[20, 20]);
//! let (_method, solution) = solve(&gpu, &matrix, &[1.0; 400], SolveOptions::default(), |_| {})?;
//! assert!(solution.residual <= 1e-10);
//! # anyhow::Ok(())
//! ```

mod amg;
mod attempts;
mod capacity;
mod choice;
mod direct;
mod equilibrate;
mod iterative;
mod methods;
mod outcome;
mod refine;
mod rows;
mod scaled;
mod scaling;

use anyhow::{Result, ensure};
use sprs::CsMat;

use super::lu::MOST_UNKNOWNS;
use crate::pass::{Gpu, Preset};
use crate::sparse::{self, Layout, SparseMatrix};
use attempts::Attempts;
pub use outcome::{Failure, Precision, Progress, Solution, Tolerance, Unsolved};
pub(crate) use refine::{Assessment, MixedPrecision, norm, refine};

/// The float32 solver inside the refinement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[strum(serialize_all = "lowercase")]
pub enum Method {
    /// Conjugate gradients, for symmetric matrices.
    Cg,
    /// Stabilised biconjugate gradients, which needs no symmetry.
    Bicgstab,
    /// Jacobi's method: the simplest, and slow. It needs a dominant diagonal.
    Jacobi,
    /// Dense LU with partial pivoting, for any matrix of up to 4,096 unknowns that is not singular.
    Lu,
    /// Conjugate gradients with algebraic multigrid, for symmetric matrices that are like a Laplacian.
    Amg,
}

/// How to [`solve`]. The default is the tuned preset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SolveOptions {
    /// `None` takes conjugate gradients for a symmetric matrix, and BiCGSTAB otherwise or if that fails.
    /// It adds multigrid where that suits, and turns to LU where they fail, or would take longer.
    pub method: Option<Method>,
    /// The residual to reach.
    pub tolerance: Tolerance,
    /// The most float32 iterations of a method, over all rounds. With LU, one is a solve with its factors.
    pub max_iterations: usize,
    /// How the matrix lies in textures for an iteration.
    pub layout: Layout,
}

impl SolveOptions {
    /// The layout of a preset, and a residual of 10⁻¹⁰ or the least that f64 allows.
    pub fn preset(preset: Preset) -> Self {
        Self {
            method: None,
            tolerance: Tolerance::OrFloor(1e-10),
            max_iterations: 1_000_000,
            layout: Layout::of(preset),
        }
    }

    /// Whether solving `matrix` is better off with
    /// [`expect_small_draws`](crate::pass::expect_small_draws), as measured on llvmpipe.
    pub fn has_small_draws(&self, matrix: &CsMat<f64>) -> bool {
        match self.is_likely_to_factor(matrix) {
            true => matrix.rows() <= 1000,
            false => SparseMatrix::has_small_draws(matrix),
        }
    }

    /// Whether `matrix` will probably go to LU, whose draws are fewer and larger than an iteration's.
    pub fn is_likely_to_factor(&self, matrix: &CsMat<f64>) -> bool {
        let mut diagonal = matrix.diag_iter();
        match self.method {
            Some(method) => method == Method::Lu,
            None => {
                matrix.rows() <= MOST_UNKNOWNS
                    && diagonal.any(|entry| entry.is_none_or(|&a| a == 0.0))
            }
        }
    }
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self::preset(Preset::Tuned)
    }
}

/// Solves `matrix` x = `b`, and says by which method. Missing the tolerance is an [`Unsolved`] error.
pub fn solve(
    gpu: &Gpu,
    matrix: &CsMat<f64>,
    b: &[f64],
    options: SolveOptions,
    mut on_progress: impl FnMut(Progress),
) -> Result<(Method, Solution)> {
    let (rows, columns) = matrix.shape();
    ensure!(
        rows == columns,
        "the matrix must be square, but it is {rows} × {columns}"
    );
    ensure!(
        b.len() == rows,
        "the matrix has {rows} rows, but the right-hand side has {} values",
        b.len()
    );
    refine::check_goal(b, options.tolerance)?;
    let matrix = sparse::by_rows(matrix);
    let mut attempts = Attempts {
        gpu,
        matrix: &matrix,
        b,
        options,
        on_progress: &mut on_progress,
    };
    match options.method {
        Some(Method::Lu) => attempts.factor(),
        Some(method) => attempts.iterate_only(&[method]),
        None => attempts.choose(),
    }
}
