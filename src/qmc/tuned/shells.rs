//! The basis regrouped by atom and shell, so that a shader computes each exponential once.

use std::f64::consts::LOG2_E;

use anyhow::Result;

use super::constants::Constants;
use super::layout::Layout;
use crate::pass::{Rgba, Source, Template, Values, glsl};
use crate::qmc::headroom::Headroom;
use crate::qmc::wavefunction::intern;
use crate::qmc::{BasisFunction, Cusp, Wavefunction};

/// The part of the occupied orbitals that is centred on one nucleus.
pub(super) struct Atom {
    /// An index into the nuclei.
    pub nucleus: usize,
    centre_and_rest: [[f32; 3]; 2],
    exponents: Vec<f64>,
    /// An exponent below this is wider than one spin uses, so the headroom could make it overflow.
    least_safe_exponent: f64,
    pub shells: Vec<Shell>,
    pub functions: Vec<Function>,
    /// By pack: the replacements near this nucleus.
    cusps: Vec<CuspPack>,
}

/// The cusps of four orbitals at one nucleus. One with no cusp has a radius of 0, which nothing is inside.
pub(super) struct CuspPack {
    radius: Rgba,
    shift: Rgba,
    sign: Rgba,
    polynomial: [Rgba; 5],
}

/// A sum of Gaussians that several functions of one order share.
#[derive(PartialEq)]
pub(super) struct Shell {
    pub order: u32,
    /// An index into the atom's exponents, and a coefficient. The largest is 1.
    primitives: Vec<(usize, f32)>,
}

pub(super) struct Function {
    pub shell: usize,
    pub powers: [u32; 3],
    /// Its coefficient in each orbital, by pack.
    pub coefficients: Vec<Rgba>,
}

impl Atom {
    /// The atoms that `orbitals` have any part on.
    pub fn all(
        layout: &Layout,
        psi: &Wavefunction,
        orbitals: &[usize],
        headroom: &[Headroom; 2],
    ) -> Vec<Self> {
        let atom = |(index, nucleus)| {
            let [up, down] = (headroom.each_ref())
                .map(|spin| spin.least_exponent(index).unwrap_or(f64::INFINITY));
            let mut atom = Self {
                nucleus: index,
                centre_and_rest: layout.centre_and_rest(nucleus),
                exponents: Vec::new(),
                least_safe_exponent: up.max(down),
                shells: Vec::new(),
                functions: Vec::new(),
                cusps: orbitals
                    .chunks(4)
                    .map(|pack| CuspPack::new(psi, index, pack))
                    .collect(),
            };
            for (function, column) in psi.basis.iter().zip(psi.orbitals.columns()) {
                if function.atom == index {
                    atom.add(
                        function,
                        &orbitals.iter().map(|&m| column[m]).collect::<Vec<_>>(),
                    );
                }
            }
            atom
        };
        let matters = |atom: &Self| !atom.functions.is_empty() || atom.has_cusps();
        psi.nuclei
            .iter()
            .enumerate()
            .map(atom)
            .filter(matters)
            .collect()
    }

    fn add(&mut self, function: &BasisFunction, coefficients: &[f64]) {
        // Functions of one shell differ by a factor, which goes into their coefficients.
        let factors = function
            .primitives
            .iter()
            .map(|primitive| primitive.coefficient);
        let factor = factors
            .max_by(|a, b| a.abs().total_cmp(&b.abs()))
            .unwrap_or(0.0);
        if coefficients
            .iter()
            .all(|coefficient| coefficient * factor == 0.0)
        {
            return;
        }
        let primitives = function
            .primitives
            .iter()
            .filter(|p| p.coefficient != 0.0)
            .map(|p| {
                (
                    intern(&mut self.exponents, p.exponent),
                    (p.coefficient / factor) as f32,
                )
            });
        let shell = Shell {
            order: function.powers.iter().sum(),
            primitives: primitives.collect(),
        };
        let pack = |pack: &[f64]| {
            std::array::from_fn(|i| pack.get(i).map_or(0.0, |c| (c * factor) as f32))
        };
        self.functions.push(Function {
            shell: intern(&mut self.shells, shell),
            powers: function.powers,
            coefficients: coefficients.chunks(4).map(pack).collect(),
        });
    }

    fn has_cusps(&self) -> bool {
        self.cusps.iter().any(|pack| pack.radius != [0.0; 4])
    }

    /// The cusps of one pack, unless a shader can do without them.
    pub fn cusps(&self, pack: usize, constants: &Constants) -> Option<&CuspPack> {
        let cusps = &self.cusps[pack];
        (self.has_cusps() && constants.needs(cusps.radius)).then_some(cusps)
    }

    /// Statements that define the displacement `d`, its square `r2`, and `g_0`, `g_1`… by shell:
    /// Σ c exp(−αr²), and with `moments` also the sums with c α and c α² that derivatives need.
    pub fn gaussians(&self, moments: bool, constants: &Constants) -> Result<Source> {
        let primitive = |&(exponent, c): &(usize, f32)| {
            let values = Values::new().replace("EXPONENT", exponent);
            let moment = |n| (f64::from(c) * self.exponents[exponent].powi(n)) as f32;
            if moments {
                values.replace("WEIGHT", constants.vec3([0, 1, 2].map(moment)))
            } else {
                values.replace("WEIGHT", constants.float(c))
            }
        };
        let shell = |shell: &Shell| {
            Values::new().list("PRIMITIVES", shell.primitives.iter().map(primitive))
        };
        let rate = |&exponent: &f64| {
            let may_overflow = usize::from(exponent < self.least_safe_exponent);
            Values::new()
                .replace("RATE", constants.float((exponent * LOG2_E) as f32))
                .replace("MAY_OVERFLOW", may_overflow)
        };
        Template::new(glsl!("qmc/tuned/gaussians.glsl"))
            .replace("CENTRE", constants.vec3(self.centre_and_rest[0]))
            .replace("REST", constants.vec3(self.centre_and_rest[1]))
            .replace("REAL", if moments { "vec3" } else { "float" })
            .list("EXPONENTS", self.exponents.iter().map(rate))
            .list("SHELLS", self.shells.iter().map(shell))
            .finish()
    }
}

impl CuspPack {
    fn new(psi: &Wavefunction, atom: usize, pack: &[usize]) -> Self {
        let find = |&orbital| {
            psi.cusps
                .iter()
                .find(|cusp| (cusp.atom, cusp.orbital) == (atom, orbital))
        };
        let cusps: [Option<&Cusp>; 4] = std::array::from_fn(|i| pack.get(i).and_then(find));
        let vector = |part: &dyn Fn(&Cusp) -> f64| cusps.map(|cusp| cusp.map_or(0.0, part) as f32);
        Self {
            radius: vector(&|cusp| cusp.radius),
            shift: vector(&|cusp| cusp.shift),
            sign: vector(&|cusp| cusp.sign),
            polynomial: std::array::from_fn(|n| vector(&|cusp| cusp.polynomial[n])),
        }
    }

    pub fn values(&self, constants: &Constants) -> Values {
        let values = Values::new()
            .replace("RADIUS", constants.vec4(self.radius))
            .replace("SHIFT", constants.vec4(self.shift))
            .replace("SIGN", constants.vec4(self.sign));
        let terms = self.polynomial.iter().enumerate();
        terms.fold(values, |values, (n, &term)| {
            values.replace(&format!("P{n}"), constants.vec4(term))
        })
    }
}

impl Function {
    pub fn is_spherical(&self) -> bool {
        self.powers == [0; 3]
    }

    /// xᵃ yᵇ zᶜ as a product, since `pow` is undefined for a negative base.
    pub fn monomial(&self) -> String {
        self.derivative(0, 0)
    }

    /// The gradient and the Laplacian of the monomial, as a `vec4`.
    pub fn slopes(&self) -> String {
        let [first, second] =
            [1, 2].map(|times| [0, 1, 2].map(|axis| self.derivative(axis, times)));
        format!("vec4({}, {})", first.join(", "), second.join(" + "))
    }

    fn derivative(&self, axis: usize, times: u32) -> String {
        let mut powers = self.powers;
        let Some(lowered) = powers[axis].checked_sub(times) else {
            return "0.0".to_owned();
        };
        let factor: u32 = (lowered + 1..=powers[axis]).product();
        powers[axis] = lowered;
        let axes = ["d.x", "d.y", "d.z"].into_iter().zip(powers);
        let factors: String = axes
            .map(|(name, power)| format!(" * {name}").repeat(power as usize))
            .collect();
        format!("({factor}.0{factors})")
    }
}
