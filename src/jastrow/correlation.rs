//! The radial functions u(r) that a Jastrow factor sums over pairs of particles.

/// A correlation function u(r), with r in bohr.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Correlation {
    /// u = 0.
    #[default]
    None,
    /// A ratio of polynomials, u = N(r) / D(r). The two may differ in degree.
    Pade {
        /// The coefficients of N, constant term first.
        numerator: Vec<f64>,
        /// The coefficients of D, constant term first.
        denominator: Vec<f64>,
    },
    /// u = (x − 1)^power · P(x) for x = r · inverse_cutoff below 1, and 0 beyond.
    Cambridge {
        /// One over the distance at which u ends.
        inverse_cutoff: f64,
        /// How smoothly it ends.
        power: u32,
        /// The coefficients of P, constant term first.
        polynomial: Vec<f64>,
    },
    /// Another function without its cusp: within `radius` it gives way to a + b r² + c r⁴, which
    /// joins it with the same value, slope and curvature.
    Rounded {
        /// The function beyond the radius.
        outer: Box<Correlation>,
        /// Where the two join.
        radius: f64,
    },
}

/// A function of r with its first two derivatives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Radial {
    /// f(r).
    pub value: f64,
    /// f′(r).
    pub slope: f64,
    /// f″(r).
    pub curvature: f64,
}

impl Radial {
    /// A polynomial, constant term first, at `x`, by Horner's rule.
    pub(crate) fn polynomial(coefficients: &[f64], x: f64) -> Self {
        let step = |p: Self, coefficient: &f64| Self {
            value: p.value * x + coefficient,
            slope: p.slope * x + p.value,
            curvature: p.curvature * x + 2.0 * p.slope,
        };
        coefficients.iter().rev().fold(Self::default(), step)
    }

    /// This function of `x` times (x − 1)^power.
    pub(crate) fn tapered(self, x: f64, power: u32) -> Self {
        (0..power).fold(self, |p, _| Self {
            value: p.value * (x - 1.0),
            slope: p.slope * (x - 1.0) + p.value,
            curvature: p.curvature * (x - 1.0) + 2.0 * p.slope,
        })
    }

    /// ∇²f = f″ + 2f′/r.
    pub fn laplacian(self, r: f64) -> f64 {
        self.curvature + 2.0 * self.slope / r
    }
}

impl Correlation {
    /// u = cusp · r / (1 + b r), the form that every input of 2005 uses.
    pub fn simple_pade(cusp: f64, b: f64) -> Self {
        Self::Pade {
            numerator: vec![0.0, cusp],
            denominator: vec![1.0, b],
        }
    }

    /// u and its derivatives at distance `r`, in double precision.
    pub fn at(&self, r: f64) -> Radial {
        match self {
            Self::Pade {
                numerator,
                denominator,
            } => {
                let n = Radial::polynomial(numerator, r);
                let d = Radial::polynomial(denominator, r);
                let value = n.value / d.value;
                let slope = (n.slope - value * d.slope) / d.value;
                let curvature =
                    (n.curvature - 2.0 * slope * d.slope - value * d.curvature) / d.value;
                Radial {
                    value,
                    slope,
                    curvature,
                }
            }
            Self::Cambridge {
                inverse_cutoff,
                power,
                polynomial,
            } if r * inverse_cutoff < 1.0 => {
                let x = r * inverse_cutoff;
                let u = Radial::polynomial(polynomial, x).tapered(x, *power);
                Radial {
                    value: u.value,
                    slope: u.slope * inverse_cutoff,
                    curvature: u.curvature * inverse_cutoff.powi(2),
                }
            }
            Self::Rounded { outer, radius } if r < *radius => {
                let [a, b, c] = outer.cap(*radius);
                Radial::polynomial(&[a, 0.0, b, 0.0, c], r)
            }
            Self::Rounded { outer, .. } => outer.at(r),
            _ => Radial::default(),
        }
    }

    /// The function as it was before any rounding.
    pub(crate) fn unrounded(&self) -> &Self {
        match self {
            Self::Rounded { outer, .. } => outer.unrounded(),
            other => other,
        }
    }

    /// a, b and c of the even quartic that joins u at `radius`.
    pub(super) fn cap(&self, radius: f64) -> [f64; 3] {
        let (u, square) = (self.at(radius), radius * radius);
        let c = (u.curvature - u.slope / radius) / (8.0 * square);
        let b = u.slope / (2.0 * radius) - 2.0 * c * square;
        [u.value - (b + c * square) * square, b, c]
    }
}

/// How many electrons have each spin. In any list of positions, spin up comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spins {
    /// Electrons of spin up.
    pub up: usize,
    /// Electrons of spin down.
    pub down: usize,
}

impl Spins {
    /// All the electrons.
    pub fn total(self) -> usize {
        self.up + self.down
    }
}

/// The correlation function of each kind of electron pair.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PairFunctions {
    /// Between two electrons of spin up.
    pub up_up: Correlation,
    /// Between two electrons of spin down.
    pub down_down: Correlation,
    /// Between electrons of opposite spin.
    pub up_down: Correlation,
}

impl PairFunctions {
    /// The functions for pairs of which 0, 1 and 2 electrons have spin down.
    pub(crate) fn by_spins(&self) -> [&Correlation; 3] {
        [&self.up_up, &self.up_down, &self.down_down]
    }

    /// The same, to change.
    pub(crate) fn by_spins_mut(&mut self) -> [&mut Correlation; 3] {
        [&mut self.up_up, &mut self.up_down, &mut self.down_down]
    }
}
