//! A step of the linear method (Toulouse and Umrigar, J. Chem. Phys. 126, 084102 (2007)).
//!
//! Ψ + Σ cₖΨₖ has the least energy, E − ΔE, where (H − E S + ΔE S) c = −g. Here Ψₖ is a
//! derivative of Ψ made orthogonal to it, S and H are the matrices of those, and gₖ = ⟨Ψₖ|H|Ψ⟩.
//! H is left unsymmetric, as it was sampled, which cancels most of its noise against that of g.

use nalgebra::{DMatrix, DVector};

use crate::qmc::tuned::Moments;

/// A change of a term counts for this much of its mean square even where no walker has been.
const UNSEEN: f64 = 1e-3;
/// The least shift of the derivatives' energies, in hartree, and how often it may be doubled.
const LEAST_SHIFT: f64 = 0.05;
const MOST_DOUBLINGS: usize = 40;

pub(super) struct Step {
    /// By parameter.
    pub lengths: Vec<f64>,
    /// ΔE, how far the energy should fall.
    pub energy_drop: f64,
    /// Whether it would have been longer, but for the trust radius.
    pub is_cut_short: bool,
}

/// The best step that changes Ψ by no more than `radius` of its norm. The last `weights` parameters
/// are weights of determinants. There is none if the samples make no sense.
pub(super) fn step(moments: &Moments, weights: usize, radius: f64) -> Option<Step> {
    let count = moments.offsets.len();
    let [overlap, hamiltonian] = [&moments.overlap, &moments.hamiltonian].map(|sums| {
        let mut matrix = sums / moments.overlap[(0, 0)];
        let mut means = moments.overlap.column(0) / moments.overlap[(0, 0)];
        means[0] = 0.0;
        matrix -= matrix.column(0) * means.transpose();
        matrix -= means * matrix.row(0);
        matrix
    });
    let of_derivatives = |matrix: &DMatrix<f64>| matrix.view((1, 1), (count, count)).into_owned();
    let gradient: DVector<f64> = hamiltonian.column(0).rows(1, count).into_owned();
    let overlap = of_derivatives(&overlap);
    let excess = of_derivatives(&hamiltonian) - hamiltonian[(0, 0)] * &overlap;
    let metric = &overlap + UNSEEN * DMatrix::identity(count, count);

    // A shift stands for ΔE, and more of it shortens the step and turns it downhill.
    (0..MOST_DOUBLINGS).find_map(|doublings| {
        let shift = LEAST_SHIFT * 2.0_f64.powi(doublings as i32);
        let mut lengths = (&excess + shift * &metric).lu().solve(&-&gradient)?;
        let (energy_drop, square) = (-gradient.dot(&lengths), lengths.dot(&(&metric * &lengths)));

        // S is linear in its weights, so the multiple of Ψ that was taken out can be put back.
        let means = moments.means();
        let taken = (count - weights..count).map(|k| lengths[k] * means[k]);
        let rest = 1.0 - taken.sum::<f64>();
        lengths.rows_mut(count - weights, weights).unscale_mut(rest);
        (energy_drop >= 0.0 && square <= radius * radius && rest > 0.3).then(|| Step {
            lengths: lengths.data.into(),
            energy_drop,
            is_cut_short: doublings > 0,
        })
    })
}
