//! A pair of LU factors as the rough solver of refinement.

use anyhow::Result;
use ndarray::Array1;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use sprs::CsMat;

use super::refine::norm;
use super::rows::Weights;
use super::scaled::RoughSolver;
use super::scaling::Scaling;
use crate::pass::Gpu;
use crate::pde::lu::Factors;

/// The most corrections that a round combines, and the cut in the residual at which it stops sooner.
const MOST_COMBINED: usize = 10;
const COMBINED_CUT: f64 = 1e-3;

/// The search for a vector that A takes to zero ends after so many steps, or when so little is left.
const NULL_STEPS: usize = 8;
const NULL_FADED: f64 = 1e-6;

/// A sum that is this fraction of its terms, or an entry of the largest, is rounding in f64.
const ROUNDING: f64 = 1e-14;

type Vector = Array1<f64>;

/// What the search for a vector that A takes to zero has shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rank {
    /// There is none.
    Full,
    /// There is one, so A is singular.
    Deficient,
    Unknown,
}

pub(super) struct Direct<'a> {
    matrix: &'a CsMat<f64>,
    scaling: Scaling,
    factors: Factors,
    pub(super) rank: Rank,
    iterations_left: usize,
    /// Whether a round is the best combination of several corrections, and not just one.
    pub(super) combines: bool,
}

impl<'a> Direct<'a> {
    pub(super) fn new(
        gpu: &Gpu,
        matrix: &'a CsMat<f64>,
        scaling: Scaling,
        max_iterations: usize,
    ) -> Result<Self> {
        let entry = |row, column, value| scaling.apply(row, column, value) as f32;
        let mut system = Self {
            matrix,
            factors: Factors::new(gpu, matrix.view(), entry)?,
            scaling,
            iterations_left: max_iterations,
            rank: Rank::Unknown,
            combines: false,
        };
        system.rank = system.find_rank()?;
        Ok(system)
    }

    /// The terms of each row of the scaled matrix times y.
    fn terms(&self, y: &Vector) -> impl Iterator<Item = impl Iterator<Item = f64> + Clone> {
        (0..y.len()).map(move |i| {
            let span = self.matrix.indptr().outer_inds_sz(i);
            let entries = self.matrix.indices()[span.clone()]
                .iter()
                .zip(&self.matrix.data()[span]);
            entries.map(move |(&j, &value)| self.scaling.apply(i, j, value) * y[j])
        })
    }

    fn multiply(&self, y: &Vector) -> Vector {
        self.terms(y).map(Iterator::sum).collect()
    }

    /// Roughly the inverse of the scaled matrix times `vector`, by the factors.
    fn divide(&mut self, vector: &Vector) -> Result<Vector> {
        let size = norm(vector).max(f64::MIN_POSITIVE);
        let unit: Vec<_> = vector.iter().map(|value| (value / size) as f32).collect();
        let solution = self.factors.solve(&unit)?.into_iter();
        Ok(solution.map(|y| f64::from(y) * size).collect())
    }

    /// At the limit of float32, the factors are wrong in a few directions, in which one correction
    /// overshoots. The combination of several with the least residual does not (GMRES).
    fn divide_and_combine(&mut self, mut residual: Vector) -> Result<Vector> {
        let goal = COMBINED_CUT * norm(&residual);
        let (mut solution, mut next) = (Vector::zeros(residual.len()), residual.clone());
        // Corrections, each with its product. The products are orthonormal.
        let mut basis: Vec<(Vector, Vector)> = Vec::new();
        while basis.len() < MOST_COMBINED && self.iterations_left > 0 && norm(&residual) > goal {
            self.iterations_left -= 1;
            let mut correction = self.divide(&next)?;
            let mut product = self.multiply(&correction);
            for (earlier, earlier_product) in &basis {
                let overlap = product.dot(earlier_product);
                correction.scaled_add(-overlap, earlier);
                product.scaled_add(-overlap, earlier_product);
            }
            let size = norm(&product);
            if !size.is_normal() {
                break;
            }
            let (correction, product) = (correction / size, product / size);
            let share = product.dot(&residual);
            solution.scaled_add(share, &correction);
            residual.scaled_add(-share, &product);
            // A residual that has hardly changed would give the same correction again.
            let has_changed = share.abs() > norm(&residual) / 2.0;
            next.assign(if has_changed { &residual } else { &product });
            basis.push((correction, product));
        }
        Ok(solution)
    }

    /// Looks for a z for which every row of A z is zero, but for rounding in f64.
    ///
    /// Small pivots prove nothing in float32. But refining a guess at A z = 0 leaves only such a z.
    fn find_rank(&mut self) -> Result<Rank> {
        let mut random = Pcg32::seed_from_u64(0);
        let mut z =
            Vector::from_shape_simple_fn(self.matrix.rows(), || random.random_range(0.5..1.5));
        for _ in 0..NULL_STEPS {
            z -= &self.divide(&self.multiply(&z))?;
            let size = norm(&z);
            if size < NULL_FADED {
                return Ok(Rank::Full);
            } else if !size.is_finite() {
                break;
            }
            z.mapv_inplace(|value| {
                if value.abs() < ROUNDING * size {
                    0.0
                } else {
                    value
                }
            });
            let cancels = self.terms(&z).all(|terms| {
                terms.clone().sum::<f64>().abs() <= ROUNDING * terms.map(f64::abs).sum::<f64>()
            });
            if cancels {
                return Ok(Rank::Deficient);
            }
        }
        Ok(Rank::Unknown)
    }
}

impl RoughSolver for Direct<'_> {
    fn scaling(&self) -> &Scaling {
        &self.scaling
    }

    fn weights(&self) -> Weights {
        match self.rank {
            Rank::Full => Weights::Scaling,
            Rank::Deficient | Rank::Unknown => Weights::RowSums,
        }
    }

    fn iterations_left(&self) -> usize {
        self.iterations_left
    }

    fn solve_roughly(
        &mut self,
        rhs: Vec<f64>,
        _enough: f64,
        _report: &mut dyn FnMut(usize, f64),
    ) -> Result<Vec<f64>> {
        let y = if self.combines || self.iterations_left == 0 {
            self.divide_and_combine(rhs.into())?
        } else {
            self.iterations_left -= 1;
            self.divide(&rhs.into())?
        };
        Ok(y.to_vec())
    }
}
