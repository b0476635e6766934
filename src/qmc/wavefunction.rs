//! A Slater-Jastrow wavefunction as plain data, in bohr and hartree.

use std::ops::Range;

use ndarray::{Array2, Array3};

use super::Point;
use super::basis::{BasisFunction, Primitive};
use super::freedom::Freedom;
use super::pseudopotential::Pseudopotential;
use crate::jastrow::{Correlation, PairFunctions, Radial, Spins};

/// Ψ = exp(U) · Σₖ dₖ det(Aₖ) det(Bₖ), where Aₖ and Bₖ hold orbitals at the electrons of each spin.
///
/// U sums two-body terms over electron pairs and electron-nucleus pairs, and three-body terms over
/// electron pairs and nuclei.
#[derive(Clone, Debug, PartialEq)]
pub struct Wavefunction {
    /// The nuclei, each with its Jastrow terms.
    pub nuclei: Vec<Nucleus>,
    /// The functions χ that orbitals are made of.
    pub basis: Vec<BasisFunction>,
    /// C in φₘ = Σⱼ Cₘⱼ χⱼ, `[orbital, basis]`. Some orbitals may be unoccupied.
    pub orbitals: Array2<f64>,
    /// The terms of the sum.
    pub determinants: Vec<Determinant>,
    /// The electrons.
    pub spins: Spins,
    /// The electron-electron Jastrow terms.
    pub pair_functions: PairFunctions,
    /// Replacements of orbitals near nuclei; empty for none.
    pub cusps: Vec<Cusp>,
    /// Which of the parameters may be optimised.
    pub freedom: Freedom,
}

/// A nucleus, and the Jastrow terms centred on it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Nucleus {
    /// Its name in the input.
    pub label: String,
    /// Z, whether or not a pseudopotential screens it. A ghost atom, which only carries basis
    /// functions, has 0.
    pub charge: f64,
    /// What stands in for its core electrons.
    pub pseudopotential: Option<Pseudopotential>,
    /// Where it is.
    pub position: [f64; 3],
    /// The electron-nucleus term for spin up and for spin down.
    pub correlations: [Correlation; 2],
    /// The three-body term for pairs that are up-up, up-down and down-down.
    pub three_body: [Option<ThreeBody>; 3],
}

/// f = (x − 1)^power (y − 1)^power Σ γₗₘₙ xˡ yᵐ zⁿ while x and y are below 1, and 0 beyond.
///
/// x and y are the distances of two electrons from the nucleus and z is their distance apart, each
/// times `inverse_cutoff`.
#[derive(Clone, Debug, PartialEq)]
pub struct ThreeBody {
    /// One over the distance from the nucleus at which f ends.
    pub inverse_cutoff: f64,
    /// How smoothly it ends.
    pub power: u32,
    /// γ, `[l, m, n]`, symmetric in l and m.
    pub coefficients: Array3<f64>,
}

/// One product of a spin-up and a spin-down determinant.
#[derive(Clone, Debug, PartialEq)]
pub struct Determinant {
    /// d.
    pub coefficient: f64,
    /// The orbitals occupied with spin up, in increasing order.
    pub up: Vec<usize>,
    /// The same for spin down.
    pub down: Vec<usize>,
}

/// Within `radius` of `atom`, the part of `orbital` that comes from that atom's s functions is
/// replaced by shift + sign · exp(p(r)).
#[derive(Clone, Debug, PartialEq)]
pub struct Cusp {
    /// An index into the nuclei.
    pub atom: usize,
    /// An index into the orbitals.
    pub orbital: usize,
    /// Where the replacement ends.
    pub radius: f64,
    /// The constant term.
    pub shift: f64,
    /// 1 or −1.
    pub sign: f64,
    /// The coefficients of p, constant term first.
    pub polynomial: [f64; 5],
}

impl Cusp {
    /// shift + sign · exp(p(r)), and its derivatives.
    pub fn at(&self, r: f64) -> Radial {
        let p = Radial::polynomial(&self.polynomial, r);
        let exponential = self.sign * p.value.exp();
        Radial {
            value: self.shift + exponential,
            slope: exponential * p.slope,
            curvature: exponential * (p.curvature + p.slope * p.slope),
        }
    }
}

impl ThreeBody {
    /// f, given the distances of the two electrons from the nucleus and from each other.
    pub(crate) fn value(&self, distances: [f64; 3]) -> f64 {
        let [x, y, z] = distances.map(|distance| distance * self.inverse_cutoff);
        if x >= 1.0 || y >= 1.0 {
            return 0.0;
        }
        let (degrees, _, mutual_degrees) = self.coefficients.dim();
        let gamma = |l, m, n| self.coefficients[[l, m, n]];
        let in_z = |l, m| (0..mutual_degrees).rfold(0.0, |sum, n| sum * z + gamma(l, m, n));
        let in_y = |l| (0..degrees).rfold(0.0, |sum, m| sum * y + in_z(l, m));
        let in_x = (0..degrees).rfold(0.0, |sum, l| sum * x + in_y(l));
        ((x - 1.0) * (y - 1.0)).powi(self.power as i32) * in_x
    }
}

/// For each spin, the different lists of occupied orbitals; and for each term of Ψ, its two places
/// among those and its weight.
pub(crate) type DistinctMatrices<'a> = ([Vec<&'a [usize]>; 2], Vec<([usize; 2], f64)>);

impl Determinant {
    /// The occupied orbitals of spin 0 (up) or 1 (down).
    pub(crate) fn occupied(&self, spin: usize) -> &[usize] {
        [&self.up, &self.down][spin]
    }
}

impl Wavefunction {
    /// The orbitals that some determinant occupies with either spin, in increasing order.
    pub fn occupied_orbitals(&self) -> Vec<usize> {
        let lists = self.determinants.iter().flat_map(|d| [&d.up, &d.down]);
        let mut orbitals: Vec<_> = lists.flatten().copied().collect();
        orbitals.sort_unstable();
        orbitals.dedup();
        orbitals
    }

    /// Leaves only the determinants. Cusps that were fitted beside the Jastrow factor go too.
    pub fn remove_jastrow(&mut self) {
        self.pair_functions = PairFunctions::default();
        for nucleus in &mut self.nuclei {
            (nucleus.correlations, nucleus.three_body) = Default::default();
        }
        self.clear_cusps();
        self.freedom = Default::default();
    }

    /// A round point near the nuclei, from which positions lose little in single precision.
    pub(crate) fn origin(&self) -> Point {
        const GRID: f64 = 16.0;
        let sum: Point = self.nuclei.iter().map(Nucleus::centre).sum();
        sum.map(|total| (total / self.nuclei.len() as f64 / GRID).round() * GRID)
    }

    /// The electrons of spin 0 (up) or 1 (down).
    pub(crate) fn electrons_of(&self, spin: usize) -> Range<usize> {
        [0..self.spins.up, self.spins.up..self.spins.total()][spin].clone()
    }

    /// 0 for an electron of spin up, and 1 for one of spin down.
    pub(crate) fn spin_of(&self, electron: usize) -> usize {
        usize::from(electron >= self.spins.up)
    }

    /// Terms that occupy the same orbitals with one spin share that matrix.
    pub(crate) fn distinct_matrices(&self) -> DistinctMatrices<'_> {
        let mut matrices = [Vec::new(), Vec::new()];
        let terms = self.determinants.iter().filter(|d| d.coefficient != 0.0);
        let terms = terms.map(|term| {
            let places = [0, 1].map(|spin| intern(&mut matrices[spin], term.occupied(spin)));
            (places, term.coefficient)
        });
        let terms = terms.collect();
        (matrices, terms)
    }

    /// C for one spin, `[determinant, occupied orbital, basis]`.
    pub(crate) fn coefficients(&self, spin: usize) -> Array3<f64> {
        let electrons = self.electrons_of(spin).len();
        let shape = (self.determinants.len(), electrons, self.basis.len());
        Array3::from_shape_fn(shape, |(term, n, j)| {
            self.orbitals[[self.determinants[term].occupied(spin)[n], j]]
        })
    }

    /// The part of `orbital` that comes from the s functions of `atom`, as one sum of Gaussians.
    pub(crate) fn s_part(&self, atom: usize, orbital: usize) -> Vec<Primitive> {
        let mut primitives = Vec::new();
        for (function, weight) in self.basis.iter().zip(self.orbitals.row(orbital)) {
            if function.atom == atom && function.powers == [0; 3] {
                primitives.extend(function.primitives.iter().map(|primitive| Primitive {
                    coefficient: weight * primitive.coefficient,
                    ..*primitive
                }));
            }
        }
        primitives
    }
}

impl Nucleus {
    /// The charge that the electrons of Ψ see: Z, less the core electrons of a pseudopotential.
    pub fn effective_charge(&self) -> f64 {
        let core = self.pseudopotential.as_ref().map(|p| p.core_electrons);
        self.charge - f64::from(core.unwrap_or(0))
    }

    /// Whether the exact Ψ has a cusp here, as it has at a bare charge.
    pub fn has_cusp(&self) -> bool {
        self.charge != 0.0 && self.pseudopotential.is_none()
    }

    /// Its place from `origin`, as the sum of two floats.
    pub(crate) fn centre_and_rest(&self, origin: Point) -> [[f32; 3]; 2] {
        let exact = self.centre() - origin;
        let centre = exact.cast::<f32>();
        [centre.into(), (exact - centre.cast()).cast::<f32>().into()]
    }

    pub(crate) fn centre(&self) -> Point {
        self.position.into()
    }

    /// Ghost atoms carry basis functions but no charge.
    pub(super) fn repels(&self, other: &Self) -> bool {
        self.charge * other.charge != 0.0
    }
}

/// The index of `item` in `known`, to which it is added if it is new.
pub(super) fn intern<T: PartialEq>(known: &mut Vec<T>, item: T) -> usize {
    known
        .iter()
        .position(|other| *other == item)
        .unwrap_or_else(|| {
            known.push(item);
            known.len() - 1
        })
}
