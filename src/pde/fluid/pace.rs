//! How long a step may be. Lengths are in cells.
//!
//! A step is one or more *substeps* of Runge–Kutta stages, and then a projection. Each stage starts
//! again from u, with the rate of change that the stage before it found:
//!
//! ```text
//!   u₁ = u + c₁ dt · rate(u)      u₂ = u + c₂ dt · rate(u₁)      …      u ← u + dt · rate(uₙ₋₁)
//! ```

use crate::pass::Preset;

/// A choice of the c's, and where it is stable. The limits leave a margin for flow that speeds up.
#[derive(Clone, Copy)]
struct Scheme {
    stages: &'static [f64],
    /// (|u| + |v|) dt / `advective` + 8 ν dt / `viscous` must stay below 1.
    advective: f64,
    viscous: f64,
    /// The least ν / (|u| + |v|) for which that holds, and the grid resolves the flow well enough.
    least_viscosity: f64,
    /// In a step of the usual length, which moves the fluid by about a cell. In creeping flow this is
    /// what keeps viscosity from running far ahead of the pressure.
    most_substeps: f64,
}

/// Of third order, and the best where advection limits the step.
const CLASSIC: Scheme = Scheme {
    stages: &[1.0 / 3.0, 0.5, 1.0],
    advective: 1.3,
    viscous: 2.4,
    least_viscosity: 0.0,
    most_substeps: 8.0,
};

/// The tuned preset's schemes for ever more viscous flow. Their last two stages make them of second
/// order. The others were found by a search for stability far along the real axis, where viscosity's
/// eigenvalues lie, so each scheme goes further for a stage than the one before.
const STABILISED: [Scheme; 3] = [
    Scheme {
        stages: &[1.0 / 7.0, 0.5, 1.0],
        advective: 1.75,
        viscous: 5.1,
        least_viscosity: 0.15,
        most_substeps: 8.0,
    },
    Scheme {
        stages: &[0.0582, 0.1845, 0.5, 1.0],
        advective: 3.0,
        viscous: 9.2,
        least_viscosity: 0.5,
        most_substeps: 8.0,
    },
    Scheme {
        stages: &[0.0102, 0.033, 0.0793, 0.1881, 0.5, 1.0],
        advective: 6.0,
        viscous: 18.0,
        least_viscosity: 1.75,
        most_substeps: 1.0,
    },
];

/// Between projections the pressure is stale, and a projection's change to the velocity shows how
/// much that has mattered. Steps grow, by up to `MOST_STRIDE`, while it is below this share of the speed.
const SMALL_CORRECTION: f64 = 2e-3;
const MOST_STRIDE: f64 = 8.0;
const LONG_STEP_SLACK: f64 = 8.0;

impl Scheme {
    fn stable_substep(self, speed: f64, viscosity: f64) -> f64 {
        (speed / self.advective + 8.0 * viscosity / self.viscous).recip()
    }
}

/// The substeps that make up a step.
pub(super) struct Substeps {
    pub(super) count: usize,
    /// How far each stage moves on from the start of its substep.
    pub(super) stages: Vec<f64>,
}

pub(super) struct Pace {
    viscosity: f64,
    /// The greatest |u| + |v| after the last projection, and at least that of the lid or stream.
    pub(super) speed: f64,
    is_tuned: bool,
    /// The length of the next step, in usual ones.
    stride: f64,
    most_stride: f64,
}

impl Pace {
    /// Dye is moved once a step, so a flow that `carries_dye` keeps to the usual length.
    pub(super) fn new(viscosity: f64, preset: Preset, carries_dye: bool) -> Self {
        let is_tuned = preset == Preset::Tuned;
        Self {
            viscosity,
            speed: 1.0,
            is_tuned,
            stride: 1.0,
            most_stride: if is_tuned && !carries_dye {
                MOST_STRIDE
            } else {
                1.0
            },
        }
    }

    fn scheme(&self) -> Scheme {
        let suits = |scheme: &Scheme| self.viscosity >= scheme.least_viscosity * self.speed;
        let stabilised = STABILISED.into_iter().rfind(suits);
        stabilised.filter(|_| self.is_tuned).unwrap_or(CLASSIC)
    }

    pub(super) fn longest_substep(&self) -> f64 {
        self.scheme().stable_substep(self.speed, self.viscosity)
    }

    /// How many times the usual divergence a step may leave. Its own error grows as the square of its
    /// length, and a long step's is large enough to hide what a single cycle leaves.
    pub(super) fn slack(&self) -> f64 {
        (LONG_STEP_SLACK * self.stride.powi(2)).min(self.most_stride.powi(2))
    }

    pub(super) fn longest_step(&self) -> f64 {
        let substep = self.longest_substep();
        let usual = (CLASSIC.advective / self.speed / substep).min(self.scheme().most_substeps);
        substep * (self.stride * usual).floor().max(1.0)
    }

    pub(super) fn substeps(&self, duration: f64) -> Substeps {
        let (scheme, longest) = (self.scheme(), self.longest_substep());
        let count = (duration / longest - 1e-9).ceil().max(1.0);
        Substeps {
            count: count as usize,
            stages: Vec::from_iter(scheme.stages.iter().map(|c| c * duration / count)),
        }
    }

    /// Takes note of what a projection found after a step of `duration`, which is 0 after a push.
    pub(super) fn observe(&mut self, duration: f64, speed: f64, correction: f64) {
        let taken = self.stride * duration / self.longest_step();
        self.speed = speed.max(1.0);
        // The correction grows as the square of the step.
        let allowed = taken * (SMALL_CORRECTION * self.speed / correction.max(1e-30)).sqrt();
        self.stride = allowed.min(1.5 * self.stride).clamp(1.0, self.most_stride);
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use num_complex::Complex64;

    use super::{CLASSIC, STABILISED};

    /// A Fourier mode is multiplied by a polynomial of its eigenvalue in `momentum.frag`.
    #[test]
    fn no_wave_grows_even_if_the_flow_speeds_up_by_a_twentieth() {
        let upwind = |k: f64| {
            Complex64::new(
                (1.0 - k.cos()).powi(2) / 3.0,
                (8.0 * k.sin() - (2.0 * k).sin()) / 6.0,
            )
        };
        let waves = || (-16..=16).map(|k| f64::from(k) * PI / 16.0);
        for scheme in STABILISED.into_iter().chain([CLASSIC]) {
            for viscosity in (-16..8).map(|power| scheme.least_viscosity + 1.5_f64.powi(power)) {
                let dt = scheme.stable_substep(1.0, viscosity);
                for (kx, ky) in waves().flat_map(|kx| waves().map(move |ky| (kx, ky))) {
                    for [u, v] in [[0.0, 0.0], [1.05, 0.0], [0.525, 0.525], [0.25, 0.25]] {
                        let diffusion = viscosity * (4.0 - 2.0 * kx.cos() - 2.0 * ky.cos());
                        let z = -dt * (u * upwind(kx) + v * upwind(ky) + diffusion);
                        let stage = |growth: Complex64, c: &f64| 1.0 + c * z * growth;
                        let growth = scheme.stages.iter().fold(Complex64::ONE, stage);
                        assert!(
                            growth.norm() <= 1.0 + 1e-12,
                            "{viscosity} {kx} {ky} {u} {v}"
                        );
                    }
                }
            }
        }
    }
}
