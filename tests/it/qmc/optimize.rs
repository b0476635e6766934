//! The default Jastrow factor, and optimisation.

use fragmath::formats::ckmf;
use fragmath::qmc::{Estimate, Method, Optimizer, OptimizerOptions, Sampler, Wavefunction};
use fragmath::{Gpu, Preset};

use super::{bundled, settings};
use crate::support::{failure, fragmath, gpu, json};

fn optimizer(gpu: &Gpu, psi: &Wavefunction) -> Optimizer {
    let mut options = OptimizerOptions::default();
    options.seed = Some(1);
    Optimizer::new(gpu, psi, &options, Preset::Tuned).unwrap()
}

fn iterate(optimizer: &mut Optimizer, iterations: usize) {
    while optimizer.status().iteration < iterations && !optimizer.is_finished() {
        optimizer.advance().unwrap();
    }
}

fn vmc(psi: &Wavefunction) -> Estimate {
    let settings = settings(Method::Vmc, 1024, 200, 0.5);
    Sampler::new(&gpu(), psi, &settings, Preset::Tuned)
        .unwrap()
        .finish()
        .unwrap()
}

#[test]
fn the_default_jastrow_factor_lowers_the_energy_and_its_variance() {
    let mut psi = bundled("he").wavefunction;
    psi.remove_jastrow();
    psi.fit_cusps().unwrap();
    let without = vmc(&psi);
    psi.set_default_jastrow();
    psi.fit_cusps().unwrap();
    let with = vmc(&psi);
    // The gain is 0.03, and each error about 0.002.
    assert!(
        with.energy < without.energy - 0.015 && with.variance < without.variance / 2.0,
        "{with:?} {without:?}"
    );
}

#[test]
fn the_command_brings_helium_near_its_exact_energy() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| fragmath(folder.path(), arguments);
    std::fs::copy("examples/data/he.ckmf", folder.path().join("he.ckmf")).unwrap();
    let found = json(&mut run("optimize he.ckmf -o out.ckmf --seed 1"));
    assert!(
        found["improved"] == true && found["converged"] == true,
        "{found}"
    );
    let again = json(&mut run("qmc out.ckmf --seed 2 --steps 200"));
    for result in [found, again] {
        let [energy, error, variance] =
            ["energy", "error", "variance"].map(|key| result[key].as_f64().unwrap());
        assert!(
            (energy + 2.9035).abs() < 5e-4 + 5.0 * error && error < 1e-3 && variance < 0.03,
            "{result}"
        );
    }

    assert!(failure(&mut run("optimize he.ckmf -o new.ckmf --preset 2005")).contains("2005"));
    assert!(failure(&mut run("optimize he.ckmf -o he.ckmf")).contains("he.ckmf"));
    assert!(
        failure(&mut run("optimize he.ckmf -o new.ckmf --max-seconds -1")).contains("positive")
    );
    assert!(!folder.path().join("new.ckmf").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_ends_the_iterations_and_still_writes_the_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy("examples/data/li.ckmf", folder.path().join("li.ckmf")).unwrap();
    let mut command = fragmath(
        folder.path(),
        "optimize li.ckmf -o out.ckmf --seed 1 --json",
    );
    let mut child = command
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    // It begins to catch SIGTERM just after SIGINT, and just before its first sample.
    let status = format!("/proc/{}/status", child.id());
    let catches_sigterm = || {
        let status = std::fs::read_to_string(&status).unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:"));
        u128::from_str_radix(mask.unwrap().trim(), 16).unwrap() & 1 << 14 != 0
    };
    while !catches_sigterm() {
        assert_eq!(child.try_wait().unwrap(), None, "it ended by itself");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    crate::support::send_signal(&child, "INT");

    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let result: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(result["converged"], false);
    let written = ckmf::read(folder.path().join("out.ckmf")).unwrap();
    assert!((written.energy.unwrap() + 7.46).abs() < 0.2, "{result}");
}

#[test]
fn stopping_before_any_step_gives_back_what_was_given() {
    let psi = bundled("he").wavefunction;
    let best = optimizer(&gpu(), &psi).best().unwrap();
    assert!(!best.is_improved && best.iterations == 0 && best.measured == best.given);
    assert_eq!(best.input.wavefunction, psi);
    assert!((best.measured.energy + 2.88).abs() < 0.05);
}

#[test]
fn weights_are_optimised_and_links_and_fixed_terms_are_kept() {
    // Far apart, the bonding and antibonding determinants of H₂ have weights of nearly equal size.
    let mut h2 = bundled("h2");
    let psi = &mut h2.wavefunction;
    psi.nuclei[1].position = psi.nuclei[0].position.map(|x| x + 2.0);
    let sign = |function: usize| [1.0_f64, -1.0][psi.basis[function].atom];
    let bonding = psi.orbitals.row(0).to_owned();
    let shape = (2, bonding.len());
    psi.orbitals =
        ndarray::Array2::from_shape_fn(shape, |(m, j)| bonding[j] * sign(j).powi(m as i32));
    let mut second = psi.determinants[0].clone();
    (second.coefficient, second.up, second.down) = (0.0, vec![1], vec![1]);
    psi.determinants.extend([second.clone(), second]);
    let text = ckmf::to_text(&h2)
        .unwrap()
        .replace("CI Coeffs\n1\n0\n0\n", "CI Coeffs\n1\n0\nc 1 0.5\n");
    let text = text.replace("EE_Jastrows 1", "EE_Jastrows 0");
    let given = ckmf::parse(&text).unwrap().wavefunction;

    let gpu = gpu();
    let mut optimizer = optimizer(&gpu, &given);
    let programs = gpu.program_counts();
    iterate(&mut optimizer, 5);
    let best = optimizer.best().unwrap();
    assert_eq!(
        gpu.program_counts(),
        programs,
        "something was compiled again"
    );
    assert!(
        best.is_improved && best.measured.energy < best.given.energy - 0.05,
        "{best:?}"
    );
    let found = ckmf::parse(&ckmf::to_text(&best.input).unwrap())
        .unwrap()
        .wavefunction;
    let weights: Vec<_> = found
        .determinants
        .iter()
        .map(|term| term.coefficient)
        .collect();
    assert!(
        weights[0] == 1.0 && (-1.0..-0.2).contains(&(weights[1] + weights[2])),
        "{weights:?}"
    );
    assert_eq!(found.freedom.weight_links, given.freedom.weight_links);
    assert_eq!(found.pair_functions.up_down, given.pair_functions.up_down);
    assert!(
        found
            .nuclei
            .iter()
            .all(|nucleus| nucleus.three_body == [None, None, None])
    );
    assert_eq!(
        found.nuclei[0].correlations[0],
        found.nuclei[1].correlations[1]
    );
}
