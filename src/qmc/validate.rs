//! Checking a wavefunction, whether it came from a file or from a caller.

use anyhow::{Context, Result, ensure};

use super::{BasisFunction, Cusp, Determinant, Nucleus, ThreeBody, Wavefunction};
use crate::jastrow::Correlation;

/// The highest power of one coordinate in a basis function.
const MAX_POWER: u32 = 16;

impl Wavefunction {
    /// Checks that the parts fit together and that every number is usable.
    pub fn validate(&self) -> Result<()> {
        ensure!(!self.nuclei.is_empty(), "there are no nuclei");
        ensure!(self.spins.up > 0, "there are no spin-up electrons");
        ensure!(
            self.orbitals.ncols() == self.basis.len(),
            "the orbitals have {} coefficients each, but there are {} basis functions",
            self.orbitals.ncols(),
            self.basis.len()
        );
        finite(&self.orbitals).context("in the orbitals")?;
        ensure!(
            self.determinants.iter().any(|term| term.coefficient != 0.0),
            "no determinant has a coefficient other than 0"
        );
        let pairs = self.pair_functions.by_spins();
        each("electron pair function", pairs, check_correlation)?;
        each("atom", &self.nuclei, |n| self.check_nucleus(n))?;
        each("basis function", &self.basis, |f| self.check_function(f))?;
        each("determinant", &self.determinants, |d| self.check_term(d))?;
        each("link", &self.freedom.weight_links, |link| {
            within(
                "determinant",
                link.follower.max(link.leader),
                self.determinants.len(),
            )
        })?;
        each("cusp", &self.cusps, |cusp| self.check_cusp(cusp))
    }

    fn check_nucleus(&self, nucleus: &Nucleus) -> Result<()> {
        finite(&nucleus.position)?;
        let charge = nucleus.charge;
        ensure!(
            (0.0..=200.0).contains(&charge),
            "its charge is {charge}, but must be from 0 to 200"
        );
        if let Some(potential) = &nucleus.pseudopotential {
            potential.validate(charge).context("its pseudopotential")?;
        }
        let coincides = |other: &&Nucleus| other.position == nucleus.position;
        let here = self.nuclei.iter().filter(coincides);
        ensure!(
            here.filter(|other| nucleus.repels(other)).count() <= 1,
            "another atom is in the same place"
        );
        nucleus
            .correlations
            .iter()
            .try_for_each(check_correlation)?;
        let mut terms = nucleus.three_body.iter().flatten();
        terms.try_for_each(check_three_body)
    }

    fn check_function(&self, function: &BasisFunction) -> Result<()> {
        within("atom", function.atom, self.nuclei.len())?;
        ensure!(
            function.powers.iter().all(|&power| power <= MAX_POWER),
            "it has a power above the limit of {MAX_POWER}"
        );
        ensure!(!function.primitives.is_empty(), "it has no primitives");
        for primitive in &function.primitives {
            let exponent = primitive.exponent;
            finite(&[exponent, primitive.coefficient])?;
            ensure!(exponent > 0.0, "the exponent {exponent} is not positive");
        }
        Ok(())
    }

    fn check_term(&self, term: &Determinant) -> Result<()> {
        finite(&[term.coefficient])?;
        for (occupied, electrons) in [(&term.up, self.spins.up), (&term.down, self.spins.down)] {
            ensure!(
                occupied.len() == electrons,
                "it occupies {} orbitals with a spin that has {electrons} electrons",
                occupied.len()
            );
            ensure!(
                occupied.is_sorted_by(|a, b| a < b),
                "its orbitals are not in increasing order"
            );
            if let Some(&last) = occupied.last() {
                within("orbital", last, self.orbitals.nrows())?;
            }
        }
        Ok(())
    }

    fn check_cusp(&self, cusp: &Cusp) -> Result<()> {
        within("atom", cusp.atom, self.nuclei.len())?;
        within("orbital", cusp.orbital, self.orbitals.nrows())?;
        finite(cusp.polynomial.iter().chain([&cusp.radius, &cusp.shift]))?;
        ensure!(cusp.sign.abs() == 1.0, "its sign is not 1 or -1");
        let same = |other: &&Cusp| (other.atom, other.orbital) == (cusp.atom, cusp.orbital);
        ensure!(
            self.cusps.iter().filter(same).count() == 1,
            "another cusp has the same atom and orbital"
        );
        Ok(())
    }
}

fn check_correlation(correlation: &Correlation) -> Result<()> {
    match correlation {
        Correlation::None => Ok(()),
        Correlation::Pade {
            numerator,
            denominator,
        } => finite(numerator.iter().chain(denominator)),
        Correlation::Cambridge {
            inverse_cutoff,
            polynomial,
            ..
        } => check_cutoff(*inverse_cutoff).and(finite(polynomial)),
        Correlation::Rounded { outer, radius } => {
            check_cutoff(radius.recip()).and(check_correlation(outer))
        }
    }
}

fn check_three_body(term: &ThreeBody) -> Result<()> {
    check_cutoff(term.inverse_cutoff)?;
    let gamma = &term.coefficients;
    finite(gamma)?;
    let symmetric = gamma.indexed_iter().all(|((l, m, n), &value)| {
        let mirror = gamma.get((m, l, n));
        mirror.is_some_and(|mirror| (value - mirror).abs() <= 1e-9 * value.abs().max(1.0))
    });
    ensure!(
        symmetric,
        "its three-body coefficients are not symmetric in the two electrons"
    );
    Ok(())
}

fn check_cutoff(inverse: f64) -> Result<()> {
    ensure!(
        inverse > 0.0 && inverse.is_finite(),
        "the inverse cutoff of a Jastrow term is {inverse}, but must be positive"
    );
    Ok(())
}

fn each<T>(
    name: &str,
    items: impl IntoIterator<Item = T>,
    check: impl Fn(T) -> Result<()>,
) -> Result<()> {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        check(item).with_context(|| format!("{name} {index} (counting from 0)"))
    })
}

fn within(name: &str, index: usize, count: usize) -> Result<()> {
    ensure!(index < count, "it names {name} {index} of only {count}");
    Ok(())
}

fn finite<'a>(values: impl IntoIterator<Item = &'a f64>) -> Result<()> {
    let mut values = values.into_iter();
    ensure!(values.all(|v| v.is_finite()), "a number is not finite");
    Ok(())
}
