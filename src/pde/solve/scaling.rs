//! Scaling, done once on the host: the device solves (L A R) y = L b, and x = R y.
//!
//! For an iteration, this is Jacobi preconditioning. With D the diagonal of A, conjugate gradients
//! takes L = R = |D|^−½, which keeps the symmetry, and the others L = D⁻¹. Either way the entries come
//! near 1, whatever the units of A were. Unknowns in very different units are first brought to one size.

use anyhow::{Result, bail, ensure};
use sprs::CsMatView;

use super::Method;

/// Entries that differ from their mirror images by less than this fraction are equal in float32.
const ASYMMETRY: f64 = 1e-8;

/// A scaled entry beyond this shows a diagonal too small to be the measure of its row.
const LARGEST_ENTRY: f64 = 1e12;

/// A scaled entry beyond this suggests unknowns in different units.
const UNBALANCED: f64 = 100.0;
const MOST_SWEEPS: usize = 200;

/// The diagonals of L and R.
#[derive(Clone)]
pub(super) struct Scaling {
    pub(super) left: Vec<f64>,
    pub(super) right: Vec<f64>,
}

impl Scaling {
    /// The scalings that are worth trying, the most promising first.
    pub(super) fn candidates(matrix: CsMatView<f64>, method: Method) -> Result<Vec<Self>> {
        let (mut diagonal, largest) = (Vec::new(), largest_in_rows(matrix)?);
        for (row, (entries, &most)) in matrix.outer_iterator().zip(&largest).enumerate() {
            diagonal.push(match entries.get(row) {
                Some(&value) if value != 0.0 => value,
                _ if !matches!(method, Method::Jacobi | Method::Amg) => most,
                _ => bail!(
                    "Jacobi's method divides by the diagonal, which is zero in {}",
                    place("row", row)
                ),
            });
        }
        let scaling = Self::by(&diagonal, method, sign(matrix));
        let sizes = matrix
            .iter()
            .map(|(&value, (i, j))| scaling.apply(i, j, value).abs());
        let most = sizes.fold(0.0, f64::max);
        let balanced =
            (!keeps_symmetry(method) && most > UNBALANCED).then(|| scaling.balanced(matrix));
        let plain = if matches!(method, Method::Jacobi | Method::Amg) || most < LARGEST_ENTRY {
            scaling
        } else {
            Self::by(&largest, method, sign(matrix))
        };
        Ok(balanced.into_iter().chain([plain]).collect())
    }

    /// Osborne's balancing: each unknown in turn is rescaled, and its equation the other way, until
    /// its row and its column have the same sum off the diagonal. The diagonal stays as it is.
    fn balanced(&self, matrix: CsMatView<f64>) -> Self {
        let (mut scaling, by_columns) = (self.clone(), matrix.to_csc());
        for _ in 0..MOST_SWEEPS {
            let mut settled = true;
            let lines = matrix.outer_iterator().zip(by_columns.outer_iterator());
            for (i, (row, column)) in lines.enumerate() {
                let size = |i, j, &value| {
                    if i == j {
                        0.0
                    } else {
                        scaling.apply(i, j, value).abs()
                    }
                };
                let row_sum: f64 = row.iter().map(|(j, value)| size(i, j, value)).sum();
                let column_sum: f64 = column.iter().map(|(j, value)| size(j, i, value)).sum();
                // A row or a column with nothing else in it asks only that the other be moderate.
                let factor = match (row_sum > 0.0, column_sum > 0.0) {
                    (true, true) => row_sum.sqrt() / column_sum.sqrt(),
                    _ => row_sum.max(1.0) / column_sum.max(1.0),
                };
                scaling.left[i] /= factor;
                scaling.right[i] *= factor;
                settled &= (factor - 1.0).abs() < 0.01;
            }
            if settled {
                break;
            }
        }
        scaling
    }

    fn by(sizes: &[f64], method: Method, sign: f64) -> Self {
        if keeps_symmetry(method) {
            let right: Vec<_> = sizes.iter().map(|size| size.abs().sqrt().recip()).collect();
            Self {
                left: right.iter().map(|scale| sign * scale).collect(),
                right,
            }
        } else {
            let left = sizes.iter().map(|size| size.recip()).collect();
            Self {
                left,
                right: vec![1.0; sizes.len()],
            }
        }
    }

    /// An entry of L A R.
    pub(super) fn apply(&self, row: usize, column: usize, value: f64) -> f64 {
        self.left[row] * value * self.right[column]
    }
}

/// −1 for a matrix that is written the other way round, as ∇² is. Times this it is positive definite.
pub(super) fn sign(matrix: CsMatView<f64>) -> f64 {
    match matrix.get(0, 0) {
        Some(&first) if first < 0.0 => -1.0,
        _ => 1.0,
    }
}

fn keeps_symmetry(method: Method) -> bool {
    matches!(method, Method::Cg | Method::Amg)
}

pub(super) fn place(line: &str, index: usize) -> String {
    format!("{line} {} (counting from 1)", index + 1)
}

/// The size of the largest entry in each row, which must be finite and not zero.
pub(super) fn largest_in_rows(matrix: CsMatView<f64>) -> Result<Vec<f64>> {
    let mut largest = Vec::new();
    for (row, entries) in matrix.outer_iterator().enumerate() {
        let values = entries.data().iter();
        ensure!(
            values.clone().all(|value| value.is_finite()),
            "{} of the matrix holds an infinity or a NaN",
            place("row", row)
        );
        let most = values.fold(0.0, |most: f64, value| most.max(value.abs()));
        ensure!(
            most > 0.0,
            "the matrix is singular: {} is all zeros",
            place("row", row)
        );
        largest.push(most);
    }
    Ok(largest)
}

/// Whether `matrix` is symmetric, but for the rounding that its assembly may have left.
pub(super) fn is_symmetric(matrix: CsMatView<f64>) -> bool {
    let entry = |row, column| matrix.get(row, column).copied().unwrap_or(0.0);
    matrix.iter().all(|(&value, (row, column))| {
        let difference = (value - entry(column, row)).abs();
        // An entry that cancelled to almost nothing is judged by the diagonal.
        let diagonal = || entry(row, row).abs().sqrt() * entry(column, column).abs().sqrt();
        difference <= ASYMMETRY * value.abs() || difference <= ASYMMETRY * diagonal()
    })
}
