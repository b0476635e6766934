//! Molden files from six programs, against values that were computed apart from this project.

use fragmath::Preset;
use fragmath::formats::{input, nwchem};
use fragmath::qmc::{Energy, Method, Sampler, Settings, Wavefunction};
use ndarray::Array3;
use serde_json::Value;

use super::{assert_near, numbers, settings};
use crate::support::{gpu, message, presets, shared};

fn json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(shared(&format!("molden/{name}"))).unwrap()).unwrap()
}

fn cases() -> Vec<Value> {
    let lists = [json("molden.json"), json("ecp.json")["systems"].take()];
    let cases = lists.iter().flat_map(|list| list.as_array().unwrap());
    cases.cloned().collect()
}

fn read(case: &Value, with_potentials: bool) -> anyhow::Result<Wavefunction> {
    let path = |key: &str| Some(shared(&format!("molden/{}", case[key].as_str()?)));
    let potentials = path("ecp").filter(|_| with_potentials);
    let options = input::Options {
        pseudopotentials: potentials.map(nwchem::read).transpose()?,
        bare: true,
        cusps: None,
    };
    Ok(input::read(path("path").or(path("molden")).unwrap(), &options)?.wavefunction)
}

#[test]
#[ignore = "needs ../shared"]
fn every_file_gives_its_values_or_is_refused() {
    let (gpu, mut checked) = (gpu(), 0);
    for case in cases() {
        let Some(configurations) = case["configurations"].as_array() else {
            assert!(message(read(&case, true)).contains("fractional"));
            continue;
        };
        let has_potentials = case["ecp"].is_string();
        if has_potentials {
            assert!(message(read(&case, false)).contains("--ecp"));
        }
        let psi = read(&case, true).unwrap();
        let presets = presets().into_iter();
        let presets = presets.filter(|&preset| preset == Preset::Tuned || !has_potentials);
        let mut energies: Vec<_> = presets
            .map(|p| Energy::new(&gpu, &psi, p).unwrap())
            .collect();
        for expected in configurations {
            let shape = (1, psi.spins.total(), 3);
            let at = Array3::from_shape_vec(shape, numbers(&expected["positions"])).unwrap();
            let number = |key: &str| expected[key].as_f64().unwrap();
            let (kinetic, total) = (number("kinetic"), number("local_energy"));
            let tolerance = 1e-5 * (kinetic.abs() + (total - kinetic).abs());
            // That leaves out the quadrature, which is itself to be within 1e-3.
            let of_total = if has_potentials { 1e-3 } else { f64::MAX };
            for energy in &mut energies {
                let found = energy.evaluate(at.view()).unwrap();
                for (found, expected, tolerance) in [
                    (found.sign[0], number("sign"), 0.0),
                    (found.ln_abs_psi[0], number("ln_abs_psi"), 1e-3),
                    (found.kinetic[0], kinetic, tolerance),
                    (found.local_energy[0], total, tolerance.min(of_total)),
                ] {
                    assert!((found - expected).abs() <= tolerance, "{found}: {case}");
                }
            }
            checked += 1;
        }
    }
    assert_eq!(checked, 32);
}

/// `scripts/hartree_fock.py` takes longer runs, and of every file.
#[test]
#[ignore = "needs ../shared"]
fn bare_vmc_with_pseudopotentials_gives_the_hartree_fock_energies() {
    for case in json("ecp.json")["systems"].as_array().unwrap() {
        let psi = read(case, true).unwrap();
        let exact = case["hartree_fock_energy"].as_f64().unwrap();
        let settings = Settings {
            equilibration: 10,
            ..settings(Method::Vmc, 512, 200, 2.0 / exact.abs())
        };
        let mut sampler = Sampler::new(&gpu(), &psi, &settings, Preset::Tuned).unwrap();
        assert_near(sampler.finish().unwrap(), exact, 0.002 * exact.abs());
    }
}
