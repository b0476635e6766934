//! Ψ and its local energy at given positions.

use fragmath::formats::input;
use fragmath::jastrow::PairFunctions;
use fragmath::qmc::{Energy, EnergyValues, Wavefunction, reference};
use fragmath::{Gpu, Preset};
use ndarray::{Array1, Array3, Axis, aview1, s};

use super::{SINGLE, assert_agree, bundled, everything, numbers, positions, presets};
use crate::support::{gpu, gpu_with, message};

fn evaluate(gpu: &Gpu, psi: &Wavefunction, preset: Preset, at: &Array3<f64>) -> EnergyValues {
    let mut energy = Energy::new(gpu, psi, preset).unwrap();
    energy.evaluate(at.view()).unwrap()
}

#[track_caller]
fn assert_presets_match_reference(psi: &Wavefunction, at: &Array3<f64>) {
    let (gpu, expected) = (gpu(), reference(psi, at.view()).unwrap());
    for preset in presets() {
        let found = evaluate(&gpu, psi, preset, at);
        assert_agree(&found, &expected, SINGLE, &preset.to_string());
    }
}

#[test]
fn the_references_derivatives_match_finite_differences() {
    const STEP: f64 = 2e-5;
    let psi = everything();
    let mut at = positions(&psi, 6);
    // One electron inside each cusp.
    at.slice_mut(s![0, 0, ..])
        .assign(&aview1(&[0.3, -0.4, 0.2]));
    at.slice_mut(s![1, 4, ..]).assign(&aview1(&[0.7, 0.1, 2.2]));
    let here = reference(&psi, at.view()).unwrap();
    let mut kinetic = ndarray::Array1::<f64>::zeros(6);
    for (electron, axis) in ndarray::indices((5, 3)) {
        let [before, after] = [-STEP, STEP].map(|step| {
            let mut moved = at.clone();
            (moved.slice_mut(s![.., electron, axis])).mapv_inplace(|x| x + step);
            (reference(&psi, moved.view()).unwrap().ln_abs_psi - &here.ln_abs_psi).exp()
        });
        let slopes = (&after - &before) / (2.0 * STEP);
        for (slope, exact) in slopes
            .iter()
            .zip(here.grad_ln_psi.slice(s![.., electron, axis]))
        {
            approx::assert_relative_eq!(slope, exact, epsilon = 1e-6, max_relative = 1e-6);
        }
        kinetic -= &((after + before - 2.0) / (2.0 * STEP * STEP));
    }
    for (estimate, exact) in kinetic.iter().zip(&here.kinetic) {
        approx::assert_abs_diff_eq!(estimate, exact, epsilon = 2e-3);
    }
}

#[test]
fn every_feature_matches_the_reference() {
    let psi = everything();
    assert_presets_match_reference(&psi, &positions(&psi, 37));
}

#[test]
fn open_shells_and_one_electron_match_the_reference() {
    for (name, walkers) in [("h", 1), ("li", 13), ("water", 7)] {
        let psi = bundled(name).wavefunction;
        assert_presets_match_reference(&psi, &positions(&psi, walkers));
    }
}

/// They get a Jastrow factor and cusps of forms that the program of 2005 never read.
#[test]
fn molden_files_match_the_reference() {
    for path in ["examples/data/water.molden", "tests/data/spherical.molden"] {
        let psi = input::read(path, &Default::default()).unwrap().wavefunction;
        assert_presets_match_reference(&psi, &positions(&psi, 7));
    }
}

#[test]
fn synthetic_molecules_have_their_size_and_match_the_reference() {
    for (electrons, functions) in [(1, 1), (23, 47)] {
        let psi = Wavefunction::synthetic(electrons, functions).unwrap();
        assert_eq!((psi.spins.total(), psi.basis.len()), (electrons, functions));
        assert_presets_match_reference(&psi, &positions(&psi, 3));
    }
}

/// Its 34 electrons of each spin take two blocks of the inverse. `scripts/pyscf_values.py` made the values.
#[test]
fn naphthalene_has_the_values_that_pyscf_gives() {
    let walkers: Vec<serde_json::Value> =
        serde_json::from_str(include_str!("../../data/naphthalene.json")).unwrap();
    let list = |name: &str| Array1::from_iter(walkers.iter().flat_map(|w| numbers(&w[name])));
    let vectors = |name| list(name).into_shape_with_order((4, 68, 3)).unwrap();
    let expected = EnergyValues {
        ln_abs_psi: list("ln_abs_psi"),
        sign: list("sign"),
        grad_ln_psi: vectors("grad_ln_psi"),
        kinetic: list("kinetic"),
        potential: list("potential"),
        local_energy: list("kinetic") + list("potential"),
    };
    let mut psi = bundled("naphthalene").wavefunction;
    psi.cusps.clear();
    for preset in presets() {
        let found = evaluate(&gpu(), &psi, preset, &vectors("positions"));
        assert_agree(&found, &expected, SINGLE, &preset.to_string());
    }
}

/// A short job shares one shader among like atoms, and a long one pastes its coefficients.
#[test]
fn short_and_long_jobs_on_a_large_molecule_match_the_reference() {
    let (gpu, psi) = (gpu(), bundled("naphthalene").wavefunction);
    assert!(!psi.cusps.is_empty());
    let at = positions(&psi, 5);
    let expected = reference(&psi, at.view()).unwrap();
    let programs = || gpu.program_counts().compiled + gpu.program_counts().cached;
    let mut energy = Energy::new(&gpu, &psi, Preset::Tuned).unwrap();
    let short = energy.evaluate(at.view()).unwrap();
    assert_agree(&short, &expected, SINGLE, "short");
    let shared = programs();
    let (long, _) = energy.time(at.view(), 1).unwrap();
    assert_agree(&long, &expected, SINGLE, "long");
    assert!(programs() > shared);
}

/// Its 34 columns leave the last block with spare ones, which a singular walker fills with NaN.
#[test]
fn a_singular_walker_leaves_no_trace_in_the_next_evaluation() {
    let psi = bundled("naphthalene").wavefunction;
    let at = positions(&psi, 2);
    let mut energy = Energy::new(&gpu(), &psi, Preset::Tuned).unwrap();
    let first = energy.evaluate(at.view()).unwrap();
    let heaped = energy.evaluate(Array3::zeros(at.dim()).view()).unwrap();
    assert!(heaped.local_energy.iter().all(|energy| !energy.is_finite()));
    let again = energy.evaluate(at.view()).unwrap();
    assert_eq!(again.local_energy, first.local_energy);
}

#[test]
fn each_spin_has_its_own_guard_against_underflow() {
    // Only spin up uses the widest Gaussian, and spin down is far away.
    let mut psi = bundled("li").wavefunction;
    psi.cusps.clear();
    psi.orbitals.slice_mut(s![0, 1..]).fill(0.0);
    let mut at = positions(&psi, 3);
    at.slice_mut(s![.., 2, 0])
        .assign(&aview1(&[12.0, 30.0, -45.0]));
    assert_presets_match_reference(&psi, &at);
}

#[test]
fn weights_orbitals_and_basis_functions_may_have_any_scale() {
    let (usual, gpu) = (everything(), gpu());
    let at = positions(&usual, 5);
    for (weights, orbital, function) in [(1e-60, 1.0, 1.0), (1e50, 1e-45, 1.0), (1.0, 1e70, 1e-80)]
    {
        let mut psi = usual.clone();
        (psi.determinants.iter_mut()).for_each(|term| term.coefficient *= weights);
        psi.orbitals.row_mut(0).mapv_inplace(|c| c * orbital);
        psi.orbitals.column_mut(1).mapv_inplace(|c| c / function);
        psi.basis[1].primitives[0].coefficient *= function;
        for cusp in psi.cusps.iter_mut().filter(|cusp| cusp.orbital == 0) {
            cusp.shift *= orbital;
            cusp.polynomial[0] += f64::ln(orbital);
        }
        // Orbital 0 is in every matrix.
        let mut expected = reference(&usual, at.view()).unwrap();
        expected.ln_abs_psi += f64::ln(weights) + 2.0 * f64::ln(orbital);
        for preset in presets() {
            let found = evaluate(&gpu, &psi, preset, &at);
            assert_agree(&found, &expected, SINGLE, &preset.to_string());
        }
    }
}

#[test]
fn a_file_may_have_a_power_of_sixteen() {
    let text = std::fs::read_to_string("examples/data/he.ckmf").unwrap();
    let text = text.replacen(
        "1 dxx\n    1.965",
        &format!("1 v{}\n    1.965", "x".repeat(16)),
        1,
    );
    let psi = fragmath::formats::ckmf::parse(&text).unwrap().wavefunction;
    assert_eq!(psi.basis[9].powers, [16, 0, 0]);
    assert_presets_match_reference(&psi, &positions(&psi, 9));
}

#[test]
fn an_electron_on_a_coordinate_plane_or_far_away_has_finite_values() {
    let psi = everything();
    let mut at = positions(&psi, 7);
    let nucleus = psi.nuclei[0].position;
    for axis in 0..3 {
        at[[axis, 1, axis]] = nucleus[axis];
    }
    at.slice_mut(s![3, 3, ..2]).assign(&aview1(&nucleus[..2]));
    for (walker, distance) in [(4, 12.0), (5, 40.0), (6, 150.0)] {
        at[[walker, 2, 0]] = distance;
    }
    assert_presets_match_reference(&psi, &at);

    at[[6, 2, 0]] = 3000.0;
    for preset in presets() {
        let values = evaluate(&gpu(), &psi, preset, &at);
        let all = [&values.ln_abs_psi, &values.local_energy].into_iter();
        let mut all = all.flatten().chain(&values.grad_ln_psi);
        assert!(all.all(|value| value.is_finite()), "{preset}");
    }
}

#[test]
fn a_determinant_that_is_zero_still_adds_to_the_gradient() {
    let mut psi = everything();
    psi.cusps.clear();
    // Orbital 3, which only one determinant has, becomes a pure p function with a plane of nodes.
    psi.orbitals.row_mut(3).fill(0.0);
    psi.orbitals[[3, 2]] = 1.0;
    let mut at = positions(&psi, 2);
    at.slice_mut(s![.., ..3, 0]).fill(psi.nuclei[0].position[0]);
    let beside = reference(&psi, (&at + 1e-10).view()).unwrap();
    assert_agree(&reference(&psi, at.view()).unwrap(), &beside, 1e-2, "f64");
    assert_presets_match_reference(&psi, &at);
}

#[test]
fn a_molecule_far_from_the_origin_keeps_its_accuracy() {
    let mut psi = bundled("li").wavefunction;
    let offset = [1000.1, -70_000.3, 0.0];
    let at = positions(&psi, 5) + aview1(&offset);
    psi.nuclei[0].position = offset;
    assert_presets_match_reference(&psi, &at);
}

#[test]
fn singular_walkers_harm_no_others() {
    let psi = everything();
    let healthy = positions(&psi, 9);
    let mut at = healthy.clone();
    (at.slice_mut(s![1, 0, ..])).assign(&healthy.slice(s![1, 1, ..]));
    (at.slice_mut(s![3, 4, ..])).assign(&aview1(&psi.nuclei[1].position));
    at[[5, 2, 1]] = f64::NAN;
    at[[7, 3, 2]] = f64::INFINITY;
    for preset in presets() {
        let mut energy = Energy::new(&gpu(), &psi, preset).unwrap();
        let [before, after] = [&healthy, &at].map(|at| energy.evaluate(at.view()).unwrap());
        for (walker, found) in after.local_energy.iter().enumerate() {
            match walker % 2 {
                0 => assert_eq!(*found, before.local_energy[walker], "{preset}"),
                _ => assert!(!found.is_finite(), "{preset}, walker {walker}: {found}"),
            }
        }
    }
}

#[test]
fn a_walkers_values_do_not_depend_on_its_batch() {
    let psi = everything();
    let at = positions(&psi, 301);
    for preset in presets() {
        let mut energy = Energy::new(&gpu(), &psi, preset).unwrap();
        let all = energy.evaluate(at.view()).unwrap();
        for walkers in [300..301, 7..20, 5..5, 11..300] {
            let some = at.slice(s![walkers.clone(), .., ..]);
            let found = energy.evaluate(some).unwrap().local_energy;
            assert_eq!(found, all.local_energy.slice(s![walkers]), "{preset}");
        }
        let small_card = gpu_with(|options| options.max_texture_size = Some(64));
        let split = evaluate(&small_card, &psi, preset, &at);
        assert_agree(&split, &all, SINGLE, &format!("{preset}, split"));
    }
}

#[test]
fn a_molecule_beyond_the_texture_limit_is_split_or_refused_by_name() {
    let psi = bundled("water").wavefunction;
    let at = positions(&psi, 3);
    let tiny_card = gpu_with(|options| options.max_texture_size = Some(16));
    for preset in presets() {
        match Energy::new(&tiny_card, &psi, preset).and_then(|mut e| e.evaluate(at.view())) {
            Ok(found) => {
                let expected = reference(&psi, at.view()).unwrap();
                assert_agree(&found, &expected, SINGLE, &preset.to_string());
            }
            refusal => assert!(message(refusal).contains("16")),
        }
    }
}

#[test]
fn exchanging_like_spins_changes_only_the_sign() {
    let psi = Wavefunction {
        pair_functions: PairFunctions::default(),
        ..bundled("li").wavefunction
    };
    let at = positions(&psi, 5);
    let exchanged = at.select(Axis(1), &[1, 0, 2]);
    for preset in presets() {
        let mut energy = Energy::new(&gpu(), &psi, preset).unwrap();
        let [mut a, b] = [&at, &exchanged].map(|at| energy.evaluate(at.view()).unwrap());
        a.sign *= -1.0;
        a.grad_ln_psi = a.grad_ln_psi.select(Axis(1), &[1, 0, 2]);
        assert_agree(&a, &b, SINGLE, &preset.to_string());
    }
}

#[test]
fn wrong_shapes_and_broken_wavefunctions_are_refused() {
    let mut psi = bundled("he").wavefunction;
    let refusal = message(reference(&psi, Array3::zeros((4, 3, 3)).view()));
    assert!(refusal.contains("[walkers, 2, 3]"), "{refusal}");
    psi.determinants[0].up = vec![7];
    for preset in presets() {
        let refusal = message(Energy::new(&gpu(), &psi, preset));
        assert!(refusal.contains("orbital 7 of only 1"), "{refusal}");
    }
}
