//! Judging a solution row by row, so that a few huge rows cannot hide the residual of the rest.
//!
//! The backward error of row i is |b − A x|ᵢ / (|A| |x| + |b|)ᵢ: the least relative change to the
//! row's numbers that makes x satisfy it exactly (Oettli and Prager). No scaling of A changes it.

use sprs::CsMat;

use super::refine::{Assessment, HIGHEST_FLOOR, norm};

/// Where the exact solution is zero, a row's terms are all noise, and its backward error stays near
/// 1 however small they get. So in a row with no right-hand side, the unknowns count as at least
/// this fraction of those in the smallest row that has one.
const NEGLIGIBLE: f64 = 1e-6;

/// Float32 sees only the largest part of a residual. So the rounding noise of solved rows is left
/// out once the rest is down to this fraction of it. Any sooner, an ill-conditioned system would
/// suffer, because a part of the noise can call for a far larger correction than the whole.
const DROWNED: f64 = 0.03;

/// What brings the rows to one weight.
#[derive(Clone, Copy)]
pub(super) enum Weights {
    /// Dividing each by the sum of its |aᵢⱼ|.
    RowSums,
    /// The solver's own scaling. An equilibration allows for the units of the unknowns as well, but
    /// lets a huge row hide more, so this is for a matrix that is known not to be singular.
    Scaling,
}

struct Row {
    /// (|A| |x| + |b|)ᵢ.
    terms: f64,
    /// The sum and the least of its nonzero |aᵢⱼ|.
    weight: f64,
    least_entry: f64,
    /// The backward error that rounding in f64 can explain.
    rounding: f64,
}

impl Row {
    fn noise(&self) -> f64 {
        self.rounding * self.terms
    }
}

fn measure(matrix: &CsMat<f64>, b: &[f64], x: &[f64]) -> Vec<Row> {
    let mut rows = Vec::with_capacity(b.len());
    let mut smallest_driven = f64::INFINITY;
    for (entries, &b) in matrix.outer_iterator().zip(b) {
        let mut row = Row {
            terms: b.abs(),
            weight: 0.0,
            least_entry: f64::INFINITY,
            rounding: (entries.nnz() + 1) as f64 * f64::EPSILON,
        };
        for (column, value) in entries.iter().filter(|(_, value)| **value != 0.0) {
            row.terms += (value * x[column]).abs();
            row.weight += value.abs();
            row.least_entry = row.least_entry.min(value.abs());
        }
        // Below this, f64 itself runs out of digits.
        row.terms += row.weight.max(1.0) * f64::MIN_POSITIVE;
        if b != 0.0 {
            smallest_driven = smallest_driven.min(row.terms / row.weight);
        }
        rows.push(row);
    }
    for (row, _) in rows.iter_mut().zip(b).filter(|(_, b)| **b == 0.0) {
        row.terms += NEGLIGIBLE * smallest_driven * row.least_entry;
    }
    rows
}

/// Judges x by its residual, and leaves in `residual` what the next round should remove.
///
/// That round's solver sees each row times its factor in `left`.
pub(super) fn assess(
    (matrix, left, weights): (&CsMat<f64>, &[f64], Weights),
    b: &[f64],
    x: &[f64],
    residual: &mut [f64],
    target: f64,
) -> Assessment {
    for ((residual, b), row) in residual.iter_mut().zip(b).zip(matrix.outer_iterator()) {
        let terms = row.iter().map(|(column, value)| value * x[column]);
        *residual = b - terms.sum::<f64>();
    }
    let rows = measure(matrix, b, x);
    let norm_of = |value: &dyn Fn(usize) -> f64| norm(&Vec::from_iter((0..b.len()).map(value)));
    let (mut backward_error, mut shortfall) = (0.0_f64, 0.0_f64);
    for (row, residual) in rows.iter().zip(&*residual) {
        let error = residual.abs() / row.terms;
        backward_error = backward_error.max(error);
        shortfall = shortfall.max(error / target.max(row.rounding));
    }

    // A singular system has a small backward error at a huge x. The relative residual shows that,
    // once every row has been brought to the same weight.
    let even = |value: &dyn Fn(usize) -> f64| match weights {
        Weights::RowSums => norm_of(&|i| value(i) / rows[i].weight),
        Weights::Scaling => norm_of(&|i| value(i) * left[i]),
    };
    let even_b = even(&|i| b[i]);
    let even_residual = even(&|i| residual[i]) / even_b;
    let even_floor = even(&|i| rows[i].noise()) / even_b;
    shortfall = shortfall.max(even_residual / target.max(even_floor.min(HIGHEST_FLOOR)));

    let b_norm = norm(b);
    let relative = norm(&*residual) / b_norm;
    let floor = norm_of(&|i| rows[i].noise()) / b_norm;
    let is_noise: Vec<_> = (rows.iter().zip(&*residual))
        .map(|(row, residual)| residual.abs() <= row.noise())
        .collect();
    let [noise, pending] = [true, false].map(|part| {
        norm_of(&|i| {
            if is_noise[i] == part {
                left[i] * residual[i]
            } else {
                0.0
            }
        })
    });
    if 0.0 < pending && pending < DROWNED * noise && (shortfall > 1.0 || relative > floor) {
        for (residual, _) in residual
            .iter_mut()
            .zip(is_noise)
            .filter(|(_, noise)| *noise)
        {
            *residual = 0.0;
        }
    }
    Assessment {
        residual: relative,
        floor,
        backward_error: Some(backward_error),
        shortfall,
        pending: if pending > 0.0 { pending } else { noise },
    }
}
