//! How a checkpoint recognises its wavefunction. Files hold the result, so it must never change.

use xxhash_rust::xxh3::Xxh3;

use crate::jastrow::Correlation;
use crate::qmc::Wavefunction;

/// A hash of every number in Ψ, so that comments and spacing in its file do not matter.
pub(super) fn fingerprint(psi: &Wavefunction) -> u64 {
    let mut hash = Hash(Xxh3::new());
    for nucleus in &psi.nuclei {
        hash.list(nucleus.position.into_iter().chain([nucleus.charge]));
        if let Some(potential) = &nucleus.pseudopotential {
            hash.list([potential.core_electrons.into()]);
            for terms in potential.parts() {
                hash.list((terms.iter()).flat_map(|t| [t.power.into(), t.exponent, t.coefficient]));
            }
        }
        for function in &nucleus.correlations {
            hash.correlation(function);
        }
        for term in &nucleus.three_body {
            hash.list(term.iter().flat_map(|t| [t.inverse_cutoff, t.power.into()]));
            hash.list(term.iter().flat_map(|t| &t.coefficients).copied());
        }
    }
    for function in &psi.basis {
        hash.list([function.atom as f64]);
        hash.list(function.powers.map(f64::from));
        hash.list((function.primitives.iter()).flat_map(|p| [p.exponent, p.coefficient]));
    }
    hash.list(psi.orbitals.iter().copied());
    for term in &psi.determinants {
        hash.list([term.coefficient]);
        for spin in 0..2 {
            hash.list(term.occupied(spin).iter().map(|&orbital| orbital as f64));
        }
    }
    for function in psi.pair_functions.by_spins() {
        hash.correlation(function);
    }
    // The last digits of a fit depend on the machine, and the rest on the numbers above.
    for cusp in &psi.cusps {
        hash.list([cusp.atom as f64, cusp.orbital as f64]);
        hash.list([cusp.radius, cusp.polynomial[0]].map(|value| (value * 1e4).round() + 0.0));
    }
    hash.0.digest()
}

struct Hash(Xxh3);

impl Hash {
    fn list(&mut self, numbers: impl IntoIterator<Item = f64>) {
        for number in numbers.into_iter().chain([f64::INFINITY]) {
            self.0.update(&number.to_le_bytes());
        }
    }

    /// A function is known by its values.
    fn correlation(&mut self, function: &Correlation) {
        self.list([0.0, 0.01, 0.3, 1.0, 3.0].map(|r| function.at(r).value));
    }
}
