//! Smoothed aggregation (Vaněk, Mandel and Brezina, 1996), done once on the host.
//!
//! Unknowns that are strongly coupled are gathered into small *aggregates*, and each aggregate is
//! one unknown of a coarser matrix. The *prolongation* P spreads its value over its members, and one
//! Jacobi sweep rounds off the steps between neighbours. The coarse matrix is then Pᵀ A P.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use sprs::{CsMat, CsMatView};

/// A coupling is strong if it is at least this share of the strongest in its row.
const STRONG: f64 = 0.2;
/// A row whose couplings are all below this, beside its diagonal, is solved by Jacobi's method alone.
const NEGLIGIBLE: f64 = 1e-3;
/// The most multiplications in a product of matrices, for each nonzero of the fine one. A row that
/// is coupled to very many others would pass it, and make the coarse matrix dense.
const MOST_WORK: usize = 16;
const POWER_STEPS: usize = 6;

/// A matrix, and what its smoothing and coarsening need to know of it.
pub(super) struct Graph<'a> {
    matrix: CsMatView<'a, f64>,
    diagonal: Vec<f64>,
    /// 1/√|aᵢᵢ|, which scales the diagonal to ±1.
    pub(super) scales: Vec<f64>,
    /// The weight of a Jacobi sweep that best damps what the coarse level cannot hold.
    pub(super) weight: f64,
}

impl<'a> Graph<'a> {
    pub(super) fn new(matrix: CsMatView<'a, f64>) -> Self {
        // An aggregate that is a whole free body has an empty row.
        let entry = |entry: Option<&f64>| entry.copied().filter(|&a| a != 0.0).unwrap_or(1.0);
        let diagonal: Vec<_> = matrix.diag_iter().map(entry).collect();
        Self {
            scales: diagonal.iter().map(|d| d.abs().sqrt().recip()).collect(),
            weight: 4.0 / 3.0 / largest_eigenvalue(matrix, &diagonal),
            diagonal,
            matrix,
        }
    }

    fn row(&self, i: usize) -> impl Iterator<Item = (usize, f64)> + Clone {
        let range = self.matrix.indptr().outer_inds_sz(i);
        let values = self.matrix.data()[range.clone()].iter().copied();
        self.matrix.indices()[range].iter().copied().zip(values)
    }

    /// Whether each nonzero is a strong coupling.
    fn strengths(&self) -> Vec<bool> {
        let mut is_strong = Vec::with_capacity(self.matrix.nnz());
        for (i, diagonal) in self.diagonal.iter().enumerate() {
            // It is positive where unknowns i and j pull each other the same way, and −1 for j = i.
            let scale = -diagonal.signum() * self.scales[i];
            let couplings = self.row(i).map(|(j, a)| scale * a * self.scales[j]);
            let least = (STRONG * couplings.clone().fold(0.0, f64::max)).max(NEGLIGIBLE);
            is_strong.extend(couplings.map(|coupling| coupling >= least));
        }
        is_strong
    }

    /// The aggregate of each unknown that has strong couplings, and the number of aggregates.
    fn aggregates(&self, is_strong: &[bool]) -> (Vec<Option<u32>>, usize) {
        let neighbours = |i: usize| {
            let places = self.matrix.indptr().outer_inds_sz(i);
            places
                .filter(|&place| is_strong[place])
                .map(|place| self.matrix.indices()[place])
        };
        let (mut of, mut count) = (vec![None; self.diagonal.len()], 0);
        // An unknown whose neighbours are all still free gathers them.
        for i in 0..of.len() {
            let is_free = of[i].is_none() && neighbours(i).all(|j| of[j].is_none());
            if is_free && neighbours(i).next().is_some() {
                neighbours(i).chain([i]).for_each(|j| of[j] = Some(count));
                count += 1;
            }
        }
        // Each of the others has a neighbour in one of those, and joins it.
        let joined = |i: usize| of[i].or_else(|| neighbours(i).find_map(|j| of[j]));
        ((0..of.len()).map(joined).collect(), count as usize)
    }

    /// P = (I − `weight` D⁻¹ A) T, where T has a 1 for each unknown's aggregate. A weak coupling
    /// counts towards the row's own aggregate, which keeps P narrow.
    fn prolongation(
        &self,
        is_strong: &[bool],
        of: &[Option<u32>],
        count: usize,
        weight: f64,
    ) -> CsMat<f64> {
        let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        let (mut terms, mut strengths) = (Vec::new(), is_strong.iter());
        for (i, diagonal) in self.diagonal.iter().enumerate() {
            terms.extend(of[i].map(|own| (own, 1.0)));
            for ((j, a), &is_strong) in self.row(i).zip(&mut strengths) {
                let aggregate = if is_strong { of[j] } else { of[j].and(of[i]) };
                let term = aggregate.map(|aggregate| (aggregate, -weight * a / diagonal));
                terms.extend(term.filter(|_| weight > 0.0));
            }
            terms.sort_unstable_by_key(|&(aggregate, _)| aggregate);
            for same in terms.chunk_by(|a, b| a.0 == b.0) {
                columns.push(same[0].0 as usize);
                values.push(same.iter().map(|(_, value)| value).sum());
            }
            terms.clear();
            starts.push(values.len());
        }
        CsMat::new((self.diagonal.len(), count), starts, columns, values)
    }

    /// The next level, unless too few couplings are strong for it to be much smaller.
    pub(super) fn coarsen(&self) -> Option<Coarsening> {
        let is_strong = self.strengths();
        let (of, count) = self.aggregates(&is_strong);
        if count == 0 || 3 * count > 2 * of.len() {
            return None;
        }
        let product = |left: CsMatView<f64>, right: &CsMat<f64>| {
            let terms = |&row: &usize| right.indptr().nnz_in_outer_sz(row);
            let work: usize = left.indices().iter().map(terms).sum();
            (work <= MOST_WORK * self.matrix.nnz()).then(|| &left * right)
        };
        // With no smoothing, the coarse matrix is never denser than the fine one.
        [self.weight, 0.0].into_iter().find_map(|weight| {
            let prolongation = self.prolongation(&is_strong, &of, count, weight);
            let restriction = prolongation.transpose_view().to_csr();
            Some(Coarsening {
                matrix: product(restriction.view(), &product(self.matrix, &prolongation)?)?,
                prolongation,
                restriction,
            })
        })
    }
}

pub(super) struct Coarsening {
    pub(super) prolongation: CsMat<f64>,
    /// Its transpose.
    pub(super) restriction: CsMat<f64>,
    pub(super) matrix: CsMat<f64>,
}

/// Of D⁻¹ A, roughly. The power method falls short of it, and the greatest row sum lies above it.
fn largest_eigenvalue(matrix: CsMatView<f64>, diagonal: &[f64]) -> f64 {
    let rows = || matrix.outer_iterator().zip(diagonal);
    let sums = rows().map(|(row, d)| row.data().iter().map(|a| a.abs()).sum::<f64>() / d.abs());
    let bound = sums.fold(1.0, f64::max);
    // A diagonally dominant matrix stays within this, and a Laplacian reaches it.
    if bound <= 2.001 && matrix.nnz() <= 7 * matrix.rows() {
        return bound;
    }
    let length = |x: &[f64]| {
        x.iter()
            .zip(diagonal)
            .map(|(x, d)| d.abs() * x * x)
            .sum::<f64>()
            .sqrt()
    };
    let mut random = Pcg32::seed_from_u64(0);
    let start = (diagonal.iter()).map(|d| random.random_range(-1.0..1.0) / d.abs().sqrt());
    let (mut x, mut growth) = (Vec::from_iter(start), bound);
    for _ in 0..POWER_STEPS {
        let next: Vec<f64> = rows().map(|(row, d)| row.dot_dense(&x) / d).collect();
        (growth, x) = (length(&next) / length(&x), next);
    }
    bound.min(1.15 * growth)
}
