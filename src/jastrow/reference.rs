//! The Jastrow sums in double precision, pair by pair, for tests and error plots.

use nalgebra::Vector3;
use ndarray::ArrayView3;

use super::{JastrowValues, PairFunctions, Spins};

/// Evaluates `positions`, which are `[walkers, electrons, 3]`, on the host.
pub fn reference(
    functions: &PairFunctions,
    spins: Spins,
    positions: ArrayView3<f64>,
) -> JastrowValues {
    let (walkers, electrons, _) = positions.dim();
    let mut values = JastrowValues::zeros(walkers, electrons);
    for walker in 0..walkers {
        let at = |electron| Vector3::from_fn(|axis, _| positions[[walker, electron, axis]]);
        for i in 0..electrons {
            for j in 0..i {
                let function = match (i < spins.up, j < spins.up) {
                    (true, true) => &functions.up_up,
                    (false, false) => &functions.down_down,
                    _ => &functions.up_down,
                };
                let apart = at(i) - at(j);
                let r = apart.norm();
                let u = function.at(r);
                values.ln_jastrow[walker] += u.value;
                values.laplacian[walker] += 2.0 * u.laplacian(r);
                for axis in 0..3 {
                    let component = u.slope * apart[axis] / r;
                    values.gradient[[walker, i, axis]] += component;
                    values.gradient[[walker, j, axis]] -= component;
                }
            }
        }
    }
    values
}
