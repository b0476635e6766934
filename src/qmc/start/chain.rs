//! A Markov chain for Ψ², in which one electron at a time jumps anywhere.
//!
//! A jump draws a candidate point, and then chooses which electron it replaces, or none, with odds
//! in proportion to S² after that exchange. This is a heat-bath move for the Slater part S. The
//! Jastrow factor then accepts or rejects it, by Metropolis's rule.

use ndarray::{Array1, Array2, Axis};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

use super::candidates::{Candidate, Orbitals};
use crate::qmc::{Point, Wavefunction};

/// Each matrix starts as this times the identity, whose rows any real electron soon displaces.
const PLACEHOLDER: f64 = 1e-4;
/// Orbitals get this much noise. A matrix that was exactly singular could not be updated.
const NOISE: f64 = 1e-8;
/// Where Ψ is zero everywhere no jump succeeds, so a warm-up ends after this many tries a jump.
const MOST_TRIES: usize = 50;

/// What all the chains of one wavefunction share.
pub(super) struct Model<'a> {
    psi: &'a Wavefunction,
    orbitals: [Orbitals<'a>; 2],
    /// For each spin and each of its different matrices, the columns of `orbitals` in it.
    matrices: [Vec<Vec<usize>>; 2],
    /// Each term of S: its matrix of each spin, and its weight.
    terms: Vec<([usize; 2], f64)>,
}

impl<'a> Model<'a> {
    pub fn new(psi: &'a Wavefunction) -> Self {
        let (occupations, terms) = psi.distinct_matrices();
        let occupied = occupations.each_ref().map(|lists| {
            let mut all = lists.concat();
            all.sort_unstable();
            all.dedup();
            all
        });
        let orbitals = occupied.each_ref().map(|all| Orbitals::new(psi, all));
        let matrices = [0, 1].map(|spin| {
            let column = |orbital: &usize| occupied[spin].partition_point(|m| m < orbital);
            let columns = |list: &&[usize]| list.iter().map(column).collect::<Vec<_>>();
            occupations[spin].iter().map(columns).collect::<Vec<_>>()
        });

        // The orbitals were scaled, so the weights make up for that.
        let ln_size = |&(pair, weight): &([usize; 2], f64)| {
            let of_spin = |spin: usize| {
                let columns = &matrices[spin][pair[spin]];
                orbitals[spin].sizes.select(Axis(0), columns).ln().sum()
            };
            weight.abs().ln() + of_spin(0) + of_spin(1)
        };
        let largest = terms.iter().map(ln_size).fold(f64::MIN, f64::max);
        let scaled =
            |term: &([usize; 2], f64)| (term.0, (ln_size(term) - largest).exp().copysign(term.1));
        Self {
            psi,
            terms: terms.iter().map(scaled).collect(),
            orbitals,
            matrices,
        }
    }
}

/// One Slater matrix M of a chain.
#[derive(Clone)]
struct Matrix {
    /// Up to a factor that all the matrices of its spin share.
    determinant: f64,
    /// M⁻¹ transposed, `[electron, orbital]`.
    inverse: Array2<f64>,
}

pub(super) struct Chain<'a> {
    model: &'a Model<'a>,
    random: Pcg64Mcg,
    electrons: Vec<Point>,
    /// Which electrons have yet to displace their placeholder.
    waiting: Vec<bool>,
    matrices: [Vec<Matrix>; 2],
    candidates: [Vec<Candidate>; 2],
}

impl<'a> Chain<'a> {
    pub fn new(model: &'a Model, mut random: Pcg64Mcg) -> Self {
        let psi = model.psi;
        let spins = (0..psi.spins.total()).map(|electron| psi.spin_of(electron));
        let electrons = spins.map(|spin| model.orbitals[spin].draw_point(&mut random));
        let electrons: Vec<_> = electrons.collect();
        let matrices = [0, 1].map(|spin| {
            let placeholder = Matrix {
                determinant: 1.0,
                inverse: Array2::eye(psi.electrons_of(spin).len()) / PLACEHOLDER,
            };
            vec![placeholder; model.matrices[spin].len()]
        });
        Self {
            model,
            random,
            waiting: vec![true; electrons.len()],
            electrons,
            matrices,
            candidates: Default::default(),
        }
    }

    pub fn electrons(&self) -> &[Point] {
        &self.electrons
    }

    /// Forgets the start, and says how many tries it takes for each electron to jump about once.
    pub fn warm_up(&mut self) -> usize {
        // It takes N ln N jumps, among N electrons, for the last of them to have had one.
        let sweeps = 3 + self.electrons.len().ilog(3) as usize;
        let wanted = sweeps * (self.electrons.len() + 2);
        let (mut tries, mut jumps) = (0, 0);
        while (jumps < wanted || self.waiting.contains(&true)) && tries < MOST_TRIES * wanted {
            tries += 1;
            jumps += usize::from(self.jump());
        }
        tries.div_ceil(sweeps)
    }

    /// Tries one jump, and says whether it was made.
    pub fn jump(&mut self) -> bool {
        let psi = self.model.psi;
        let spin = psi.spin_of(self.random.random_range(0..self.electrons.len()));
        let Candidate { point, orbitals } = self.next_candidate(spin);

        // Replacing row i of a matrix multiplies its determinant by ratio i.
        let columns = self.model.matrices[spin].iter();
        let ratios: Vec<Array1<f64>> = (self.matrices[spin].iter().zip(columns))
            .map(|(matrix, columns)| matrix.inverse.dot(&orbitals.select(Axis(0), columns)))
            .collect();
        let Some(row) = self.choose_row(spin, &ratios) else {
            return false;
        };
        let electron = psi.electrons_of(spin).start + row;
        let [before, after] =
            [self.electrons[electron], point].map(|at| self.jastrow_exponent(electron, at));
        if self.random.random::<f64>() >= (2.0 * (after - before)).exp() {
            return false;
        }

        (self.electrons[electron], self.waiting[electron]) = (point, false);
        let matrices = &mut self.matrices[spin];
        for (matrix, ratios) in matrices.iter_mut().zip(&ratios) {
            matrix.replace_row(row, ratios);
        }
        let sizes = matrices.iter().map(|matrix| matrix.determinant.abs());
        let largest = sizes.fold(0.0, f64::max);
        matrices.iter_mut().for_each(|m| m.determinant /= largest);
        true
    }

    fn next_candidate(&mut self, spin: usize) -> Candidate {
        loop {
            if let Some(mut candidate) = self.candidates[spin].pop() {
                for value in &mut candidate.orbitals {
                    *value += NOISE * (self.random.random::<f64>() - 0.5);
                }
                return candidate;
            }
            self.candidates[spin] = self.model.orbitals[spin].draw_candidates(&mut self.random);
        }
    }

    /// The row that the candidate takes, if any.
    fn choose_row(&mut self, spin: usize, ratios: &[Array1<f64>]) -> Option<usize> {
        let mut shares = vec![0.0; ratios.len()];
        for &(pair, weight) in &self.model.terms {
            let [up, down] = [0, 1].map(|spin| self.matrices[spin][pair[spin]].determinant);
            shares[pair[spin]] += weight * up * down;
        }
        let mut exchanged = Array1::zeros(ratios[0].len());
        for (&share, ratios) in shares.iter().zip(ratios) {
            exchanged.scaled_add(share, ratios);
        }
        let total = exchanged.dot(&exchanged) + shares.iter().sum::<f64>().powi(2);
        let mut left = total * self.random.random::<f64>();
        exchanged.iter().position(|s| {
            left -= s * s;
            left < 0.0
        })
    }

    /// The terms of U that involve `electron`, were it `at` this place.
    fn jastrow_exponent(&self, electron: usize, at: Point) -> f64 {
        let psi = self.model.psi;
        let spin = psi.spin_of(electron);
        let others = || {
            let numbered = self.electrons.iter().enumerate();
            let others = numbered.filter(|&(other, _)| other != electron);
            others.map(|(other, place)| (spin + psi.spin_of(other), place))
        };
        let pairs = psi.pair_functions.by_spins();
        let mut u = 0.0;
        for (kind, place) in others() {
            u += pairs[kind].at((at - place).norm()).value;
        }
        for nucleus in &psi.nuclei {
            let r = (at - nucleus.centre()).norm();
            u += nucleus.correlations[spin].at(r).value;
            if nucleus.three_body.iter().any(Option::is_some) {
                for (kind, place) in others() {
                    let sides = [r, (place - nucleus.centre()).norm(), (at - place).norm()];
                    u += (nucleus.three_body[kind].as_ref()).map_or(0.0, |f| f.value(sides));
                }
            }
        }
        u
    }
}

impl Matrix {
    /// Sherman and Morrison's update, given the new row times the old inverse.
    fn replace_row(&mut self, row: usize, ratios: &Array1<f64>) {
        let replaced = &self.inverse.row(row) / ratios[row];
        for (mut other, &ratio) in self.inverse.rows_mut().into_iter().zip(ratios) {
            other.scaled_add(-ratio, &replaced);
        }
        self.inverse.row_mut(row).assign(&replaced);
        self.determinant *= ratios[row];
    }
}
