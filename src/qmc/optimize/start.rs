//! The Ψ that optimisation starts from: the given one, with its cusps, and with more parameters.

use anyhow::Result;
use ndarray::Array3;

use crate::jastrow::Correlation;
use crate::qmc::cusp::FLAT;
use crate::qmc::jastrow::{Function, Place, Subshell, times_linear};
use crate::qmc::{Nucleus, ThreeBody, ThreeBodyLink, Wavefunction};

/// The least number of factors in the denominator of a ratio, and of terms in a polynomial.
const DEGREE: usize = 9;
/// One over the longest length that the factors of a ratio resolve, in bohr.
const COARSEST: f64 = 0.4;
/// A weight of 0 starts as this share of the largest, because the passes leave out those that are 0.
const SEED_WEIGHT: f64 = 1e-6;

/// `given` with every cusp, and with the default Jastrow factor if it has none to speak of.
pub(super) fn with_cusps(given: &Wavefunction) -> Result<Wavefunction> {
    let (mut psi, mut default) = (given.clone(), given.clone());
    default.set_default_jastrow();
    let places = || {
        given
            .places()
            .filter(|&place| given.has_electrons_for(place))
    };
    let is_plain = places().all(|place| is_plain(given.function(place)));
    let is_default = |place| match place {
        _ if is_plain && given.freedom.pairs && given.freedom.nuclear => true,
        Place::Pair { .. } => given.freedom.pairs && given.function(place).is_none(),
        _ => false,
    };
    for place in places().filter(|&place| is_default(place)) {
        psi.set_function(place, default.function(place));
    }

    // Cusps in the orbitals are smoother, and the fit of those depends on no term that is flat at 0.
    let has_own_cusp = |place| match (place, psi.function(place)) {
        (Place::Nuclear { atom, .. }, function) if psi.nuclei[atom].has_cusp() => {
            let slope = slope(function.as_ref());
            (slope + psi.nuclei[atom].charge).abs() < 1e-6 && !self::is_plain(function)
        }
        _ => true,
    };
    if !psi.cusps.is_empty() || !places().all(has_own_cusp) {
        psi.clear_cusps();
        for place in places().filter(|&place| given.is_free(place)) {
            let is_at_cusp = place.atom().is_some_and(|atom| psi.nuclei[atom].has_cusp());
            if is_at_cusp && slope(psi.function(place).as_ref()).abs() > FLAT {
                psi.set_function(place, None);
            }
        }
        psi.fit_cusps()?;
    }
    Ok(psi)
}

/// Whether it has one parameter at most.
fn is_plain(function: Option<Function>) -> bool {
    function.is_none_or(|function| {
        matches!(function, Function::TwoBody(u) if matches!(u.unrounded(),
            Correlation::Pade { numerator, denominator } if numerator.len().max(denominator.len()) <= 2))
    })
}

fn slope(function: Option<&Function>) -> f64 {
    match function {
        Some(Function::TwoBody(u)) => u.at(0.0).slope,
        _ => 0.0,
    }
}

/// The same Ψ, with more coefficients in its free terms, and terms of 0 where it had none.
pub(super) fn enlarged(psi: &Wavefunction) -> Wavefunction {
    let mut enlarged = psi.clone();
    let terms = psi.nuclei.iter().flat_map(|nucleus| &nucleus.three_body);
    if psi.freedom.three_body && terms.flatten().count() == 0 {
        enlarged.freedom.three_body_link = match psi.freedom.links_spins {
            true => ThreeBodyLink::LikeSpins,
            false => ThreeBodyLink::None,
        };
    }
    let heaviest = psi.nuclei.iter().map(core_scale).fold(0.0, f64::max);
    for place in psi
        .places()
        .filter(|&p| psi.has_electrons_for(p) && psi.is_free(p))
    {
        let nucleus = place.atom().map(|atom| &psi.nuclei[atom]);
        let function = match (place, psi.function(place), nucleus) {
            (_, None, Some(ghost)) if ghost.effective_charge() == 0.0 => continue,
            (_, Some(Function::ThreeBody(_)), _) => continue,
            (Place::ThreeBody { .. }, _, Some(nucleus)) => {
                Function::ThreeBody(three_body(nucleus, psi))
            }
            (_, Some(Function::TwoBody(u)), _) => {
                Function::TwoBody(raised(u, nucleus.map_or(heaviest, core_scale)))
            }
            _ => Function::TwoBody(raised(
                Correlation::None,
                nucleus.map_or(heaviest, core_scale),
            )),
        };
        enlarged.set_function(place, Some(function));
    }
    if psi.freedom.weights {
        seed_weights(&mut enlarged);
    }
    enlarged
}

/// One over the size of an atom's innermost shell.
fn core_scale(nucleus: &Nucleus) -> f64 {
    let innermost = Subshell::all(nucleus).into_iter().next();
    innermost.map_or(1.0, |shell| 1.0 / shell.radius()).max(1.0)
}

/// The same function with a higher degree. A ratio gets factors 1 + b r above and below the line,
/// whose lengths 1/b run from several bohr down to one over `finest`.
fn raised(u: Correlation, finest: f64) -> Correlation {
    match u {
        Correlation::None => raised(
            Correlation::Pade {
                numerator: vec![0.0],
                denominator: vec![1.0],
            },
            finest,
        ),
        Correlation::Pade {
            mut numerator,
            mut denominator,
        } => {
            let factors = (DEGREE + 1).saturating_sub(denominator.len());
            for k in 0..factors {
                let b = COARSEST * (finest / COARSEST).powf(k as f64 / (factors - 1).max(1) as f64);
                (numerator, denominator) =
                    (times_linear(&numerator, b), times_linear(&denominator, b));
            }
            numerator.resize(numerator.len().max(denominator.len()), 0.0);
            Correlation::Pade {
                numerator,
                denominator,
            }
        }
        Correlation::Cambridge {
            inverse_cutoff,
            power,
            mut polynomial,
        } => {
            polynomial.resize(polynomial.len().max(DEGREE), 0.0);
            Correlation::Cambridge {
                inverse_cutoff,
                power,
                polynomial,
            }
        }
        rounded => rounded,
    }
}

/// A term of 0 that reaches past the atom's outermost shell.
fn three_body(nucleus: &Nucleus, psi: &Wavefunction) -> ThreeBody {
    let outermost = Subshell::all(nucleus)
        .iter()
        .map(Subshell::radius)
        .fold(0.0, f64::max);
    // Beside other atoms, hydrogen seldom has two electrons near it.
    let is_minor = nucleus.charge < 2.0 && psi.nuclei.iter().any(|other| other.charge > 2.0);
    let size = if is_minor { 3 } else { 4 };
    let cutoff = 2.2 + 1.4 * outermost;
    ThreeBody {
        inverse_cutoff: (1e3 / cutoff).round() / 1e3,
        power: 3,
        coefficients: Array3::zeros([size; 3]),
    }
}

fn seed_weights(psi: &mut Wavefunction) {
    let terms = &mut psi.determinants;
    let largest = terms
        .iter()
        .map(|term| term.coefficient.abs())
        .fold(0.0, f64::max);
    let were_zero: Vec<bool> = terms.iter().map(|term| term.coefficient == 0.0).collect();
    for term in terms.iter_mut().filter(|term| term.coefficient == 0.0) {
        term.coefficient = SEED_WEIGHT * largest;
    }
    for link in psi
        .freedom
        .weight_links
        .iter()
        .filter(|link| were_zero[link.follower])
    {
        terms[link.follower].coefficient = link.factor * terms[link.leader].coefficient;
    }
}
