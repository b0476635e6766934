//! The derivatives from passes, which the public interface does not show.

use nalgebra::DMatrix;

use super::start;
use crate::formats::ckmf;
use crate::qmc::engine::{Ensemble, Walkers};
use crate::qmc::jastrow::Space;
use crate::qmc::tuned::{MomentPasses, Moments, TunedEnsemble};
use crate::qmc::{Wavefunction, reference};
use crate::{Backend, Gpu, GpuOptions};

const WALKERS: usize = 64;
const ENERGY: f64 = -15.0;

/// Ψ and its derivatives over Ψ, and H − E on those, as `[function, walker]`, by central differences.
fn by_differences(psi: &Wavefunction, space: &Space, walkers: &Walkers) -> [DMatrix<f64>; 2] {
    const STEP: f64 = 1e-5;
    let at = |parameter: usize, length: f64| {
        let step: Vec<_> = (0..space.len())
            .map(|k| f64::from(k == parameter) * length)
            .collect();
        reference(&space.moved(psi, &step), walkers.positions.view()).unwrap()
    };
    let energies = at(0, 0.0).local_energy - ENERGY;
    let (mut functions, mut applied) = (vec![1.0; WALKERS], energies.to_vec());
    for parameter in 0..space.len() {
        let (ahead, behind) = (at(parameter, STEP), at(parameter, -STEP));
        let of_ln_psi = (ahead.ln_abs_psi - behind.ln_abs_psi) / (2.0 * STEP);
        let of_energy = (ahead.local_energy - behind.local_energy) / (2.0 * STEP);
        applied.extend(of_energy + &energies * &of_ln_psi);
        functions.extend(of_ln_psi);
    }
    [functions, applied].map(|rows| DMatrix::from_row_slice(space.len() + 1, WALKERS, &rows))
}

#[test]
fn the_moments_match_finite_differences_of_the_reference() {
    let given = ckmf::read("tests/data/everything.ckmf")
        .unwrap()
        .wavefunction;
    let start = start::enlarged(&start::with_cusps(&given).unwrap());
    let space = Space::of(&start);
    assert!(space.terms.len() > 8 && !space.weights.is_empty());
    // The shaders are made for one Ψ, and must follow it to another.
    let step: Vec<_> = (0..space.len()).map(|k| 0.01 * (k as f64).sin()).collect();
    let psi = space.moved(&start, &step);
    let positions = psi.starting_positions(WALKERS, 1);
    let walkers = Walkers::newborn(positions.mapv(|x| f64::from(x as f32)));
    let [functions, applied] = by_differences(&psi, &space, &walkers);

    let is_compute = std::env::var("FRAGMATH_TEST_BACKEND").is_ok_and(|name| name == "compute");
    let backend = if is_compute {
        Backend::Compute
    } else {
        Backend::Fragment
    };
    let gpu = Gpu::new(GpuOptions {
        backend,
        cache: None,
        ..GpuOptions::default()
    })
    .unwrap();
    let mut ensemble = TunedEnsemble::adjustable(&gpu, &start).unwrap();
    let mut passes = MomentPasses::new(&ensemble, &start, &space, WALKERS).unwrap();
    ensemble.adjust(&psi).unwrap();
    ensemble.place(&walkers).unwrap();
    let mut moments = Moments::new(vec![0.0; space.len()], ENERGY, 1e9);
    passes
        .add(&mut ensemble, &psi, &space, &mut moments)
        .unwrap();

    for (found, right) in [
        (&moments.overlap, &functions),
        (&moments.hamiltonian, &applied),
    ] {
        let wrong = found - &functions * right.transpose();
        for (row, column) in ndarray::indices(wrong.shape()) {
            // A direction's coefficients are up to 1e4 times its values, and float32 has 7 digits.
            let allowed = 5e-3 * functions.row(row).norm() * right.row(column).norm();
            assert!(
                wrong[(row, column)].abs() <= allowed,
                "{row}, {column}: {} of {allowed}",
                wrong[(row, column)]
            );
        }
    }
}
