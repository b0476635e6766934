//! From one iteration to the next: how far to step, how many samples to draw, and when to end.

use super::linear;
use super::walk::Measured;
use crate::qmc::Wavefunction;
use crate::qmc::jastrow::Space;
use crate::qmc::tuned::Moments;

/// The longest step, as a share of the norm of Ψ.
const FIRST_TRUST_RADIUS: f64 = 0.5;
/// A step is taken back if the energy rises by this many errors, or the variance by this factor.
const MOST_RISE: f64 = 4.0;
const MOST_VARIANCE_GROWTH: f64 = 2.0;
/// The iterations end once a step would lower the energy by less than this share of the local
/// energy's standard deviation: on a CPU, and on a GPU.
const TOLERANCES: [f64; 2] = [2e-3, 3e-4];
/// With fewer electrons than this, samples are cheap and the tolerance is less in proportion.
const FEW_ELECTRONS: f64 = 8.0;
/// The first sample has this many for each parameter.
const SAMPLES_PER_PARAMETER: usize = 20;
const MOST_SAMPLES: usize = 1 << 22;
const MOST_ITERATIONS: usize = 40;

pub(super) struct Iterations {
    /// The Ψ to sample next.
    pub psi: Wavefunction,
    pub space: Space,
    /// How many samples of its derivatives to take.
    pub samples: usize,
    /// Their latest means. After a bad step there are none, and the walkers too should be new.
    pub means: Option<Vec<f64>>,
    /// The steps that have been taken, with those that were taken back.
    pub count: usize,
    pub is_converged: bool,
    /// Where each step began.
    path: Vec<(Wavefunction, Measured)>,
    trust_radius: f64,
    latest_drop: f64,
    tolerance: f64,
    attempts: usize,
}

impl Iterations {
    pub fn new(psi: Wavefunction, space: Space, is_software: bool) -> Self {
        let smallness = (psi.spins.total() as f64 / FEW_ELECTRONS).min(1.0);
        Self {
            psi,
            samples: SAMPLES_PER_PARAMETER * space.len(),
            space,
            means: None,
            count: 0,
            is_converged: false,
            path: Vec::new(),
            trust_radius: FIRST_TRUST_RADIUS,
            latest_drop: f64::INFINITY,
            tolerance: smallness * TOLERANCES[usize::from(!is_software)],
            attempts: 0,
        }
    }

    pub fn is_over(&self) -> bool {
        self.is_converged || self.attempts >= MOST_ITERATIONS || self.samples > MOST_SAMPLES
    }

    /// Takes a step, given what `samples` samples of [`psi`](Self::psi) have shown.
    pub fn update(&mut self, measured: Measured, moments: &Moments, samples: usize) {
        self.attempts += 1;
        self.samples = 2 * samples;
        if let Some((earlier, _)) = self.path.pop_if(|(_, before)| is_worse(*before, measured)) {
            // It will be measured again, and taken back in its turn if the harm began there.
            (self.psi, self.means) = (earlier, None);
            self.trust_radius /= 2.0;
            return;
        }
        self.means = Some(moments.means());
        let Some(step) = linear::step(moments, self.space.weights.len(), self.trust_radius) else {
            return;
        };
        let moved = self.space.moved(&self.psi, &step.lengths);
        self.path
            .push((std::mem::replace(&mut self.psi, moved), measured));
        self.count += 1;
        // While the drops shrink fast they are real. After that they are noise, which samples cure.
        if step.energy_drop < self.latest_drop / 3.0 {
            self.samples = samples;
        }
        let enough = self.tolerance * measured.variance.sqrt().max(1e-3);
        self.is_converged = !step.is_cut_short && step.energy_drop < enough;
        self.latest_drop = step.energy_drop;
    }
}

fn is_worse(before: Measured, after: Measured) -> bool {
    let holds = after.lead_over(before) > -MOST_RISE
        && after.variance < MOST_VARIANCE_GROWTH * before.variance;
    !holds
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::qmc::optimize::start;

    fn measured(energy: f64, variance: f64) -> Measured {
        Measured {
            energy,
            error: 0.001,
            variance,
        }
    }

    /// Orthonormal derivatives, of which only the first is coupled to Ψ, and strongly.
    fn moments(parameters: usize) -> Moments {
        let mut moments = Moments::new(vec![0.0; parameters], 0.0, 1.0);
        moments.overlap.fill_with_identity();
        moments.hamiltonian.fill_with_identity();
        moments.hamiltonian[(0, 0)] = 0.0;
        moments.hamiltonian[(1, 0)] = 0.4;
        moments
    }

    #[test]
    fn a_step_that_does_harm_is_taken_back_and_tried_again_shorter() {
        let psi = start::enlarged(&Wavefunction::synthetic(2, 3).unwrap());
        let before = measured(-3.0, 0.1);
        for (after, is_harmful) in [
            (measured(-3.1, 0.1), false),
            (measured(-2.997, 0.15), false),
            (measured(-2.99, 0.1), true),
            (measured(-3.1, 0.3), true),
            (measured(f64::NAN, f64::NAN), true),
        ] {
            let mut iterations = Iterations::new(psi.clone(), Space::of(&psi), true);
            let moments = moments(iterations.space.len());
            iterations.update(before, &moments, 100);
            let (first_try, first_drop) = (iterations.psi.clone(), iterations.latest_drop);
            assert!(first_try != psi);

            iterations.update(after, &moments, 100);
            assert_eq!(iterations.psi == psi, is_harmful, "{after:?}");
            assert_eq!(iterations.means.is_none(), is_harmful);
            if is_harmful {
                iterations.update(before, &moments, 100);
                assert!(iterations.psi != psi && iterations.psi != first_try);
                assert!(iterations.latest_drop < 0.7 * first_drop && !iterations.is_over());
            }
        }
    }
}
